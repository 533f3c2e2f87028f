package assembly

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/ekskit/ekskit/internal/text"
)

// Select returns the stacks whose path or name matches a pattern, with their nested stacks. No pattern selects all.
// In a pattern, * stands for any text within one level of the path, and ** for any text at all.
func Select(stacks []Stack, patterns []string) ([]Stack, error) {
	if len(patterns) == 0 {
		return stacks, nil
	}
	chosen := map[string]bool{}
	var paths []string
	for _, stack := range stacks {
		if stack.Parent == "" {
			paths = append(paths, stack.Path)
		}
	}
	for _, pattern := range patterns {
		matcher, matched := regexp.MustCompile("^"+wildcards.Replace(regexp.QuoteMeta(strings.ToValidUTF8(pattern, "")))+"$"), false
		for _, stack := range stacks {
			if stack.Parent == "" && (matcher.MatchString(stack.Path) || stack.Name == pattern) {
				chosen[stack.Path], matched = true, true
			}
		}
		if !matched {
			return nil, fmt.Errorf("no stack matches %q. %s", pattern, text.Suggest(pattern, paths, "`cdk list` prints the stacks; those of a stage match 'stage/**'."))
		}
	}
	return within(stacks, chosen), nil
}

var wildcards = strings.NewReplacer(`\*\*`, ".*", `\*`, "[^/]*", `\?`, "[^/]")

// within relies on a parent's coming before its nested stacks.
func within(stacks []Stack, chosen map[string]bool) (kept []Stack) {
	for _, stack := range stacks {
		if chosen[stack.Path] || chosen[stack.Parent] {
			kept, chosen[stack.Path] = append(kept, stack), true
		}
	}
	return kept
}

// WithDependencies adds the stacks that deploy before some, as `cdk deploy` does.
func WithDependencies(stacks, selected []Stack) []Stack {
	next := map[string][]string{}
	for _, stack := range stacks {
		next[stack.Path] = stack.DependsOn
	}
	return reachable(stacks, selected, next)
}

// WithDependents adds the stacks that deploy after some, as `cdk destroy` does.
func WithDependents(stacks, selected []Stack) []Stack {
	next := map[string][]string{}
	for _, stack := range stacks {
		for _, earlier := range stack.DependsOn {
			next[earlier] = append(next[earlier], stack.Path)
		}
	}
	return reachable(stacks, selected, next)
}

func reachable(stacks, from []Stack, next map[string][]string) []Stack {
	var pending []string
	for _, stack := range from {
		pending = append(pending, stack.Path)
	}
	chosen := map[string]bool{}
	for ; len(pending) > 0; pending = pending[1:] {
		if path := pending[0]; !chosen[path] {
			chosen[path], pending = true, append(pending, next[path]...)
		}
	}
	return within(stacks, chosen)
}
