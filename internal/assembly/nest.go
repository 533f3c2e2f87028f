package assembly

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// Nest makes the loose template parent/LogicalId a nested stack of the loose template parent, if that has such a
// resource. It moves nested stacks behind their parents.
func Nest(stacks []Stack) {
	loose := map[string]Stack{}
	for _, stack := range stacks {
		if stack.Format == 0 {
			loose[stack.Path] = stack
		}
	}
	for i, stack := range stacks {
		parent := loose[path.Dir(stack.Path)]
		if resource := Object(Object(parent.Template["Resources"])[path.Base(stack.Path)]); stack.Format == 0 && resource["Type"] == nestedStackType {
			stacks[i].Parent, stacks[i].Name = parent.Path, "" // CloudFormation makes up the name
		}
	}
	depth := func(s Stack) int {
		if s.Format != 0 || s.Parent == "" {
			return 0
		}
		return strings.Count(s.Path, "/")
	}
	slices.SortStableFunc(stacks, func(a, b Stack) int { return cmp.Compare(depth(a), depth(b)) })
}
