package osfamily

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/ekskit/ekskit/internal/check"
)

var (
	userDataSize    = check.Nodes.Error("user-data-size", "Over 16 KB")
	tomlUnsupported = check.Nodes.Error("toml-unsupported", "TOML that EKS cannot merge: escaped quotes, mixed arrays, quoted table names")
)

func readTOML(l *check.List, field, source string) table {
	document := table{}
	if len(source) > ec2Limit*4 { // generous, because comments are dropped; and it bounds the nesting
		l.Report(userDataSize, field, "has %d bytes, and EC2 allows %d in all. Shorten it.", len(source), ec2Limit)
		return document
	}
	if err := toml.Unmarshal([]byte(source), &document); err != nil {
		l.Report(userDataSyntax, field, "%s", explainTOML(source, err))
		return table{}
	}
	if depth(document) > 16 {
		l.Report(userDataSyntax, field, "is nested deeper than any Bottlerocket setting. Check that this is the right file.")
		return table{}
	}
	for _, key := range check.SortedKeys(document) {
		if key != "settings" {
			l.Report(check.SettingsDoubtful, field, "Bottlerocket ignores %.80q at the top. Put it under [settings].", key)
		}
	}
	for _, misfit := range bottlerocketShape.Misfits(document, "Bottlerocket") {
		l.Report(check.SettingsDoubtful, field, "%s", misfit)
	}
	check.Expanded(l, field, firstUnexpanded(document))
	return document
}

func depth(value any) int {
	deepest := 0
	switch v := value.(type) {
	case table:
		for _, child := range v {
			deepest = max(deepest, depth(child))
		}
	case []any:
		for _, child := range v {
			deepest = max(deepest, depth(child))
		}
	}
	return deepest + 1
}

var bareKey = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

// checkMergeable refuses the valid TOML that EKS cannot parse when it merges in its own settings.
func checkMergeable(l *check.List, field string, value any, path string) {
	refuse := func(what string) {
		l.Report(tomlUnsupported, field, "%.120s has %s, which EKS cannot merge with its own settings. Rewrite it, or use an image of your own, so that nothing is merged.", path, what)
	}
	switch v := value.(type) {
	case string:
		// The encoder escapes a double quote only where a literal string will not do.
		if strings.Contains(v, `"`) && strings.ContainsFunc(v, func(r rune) bool { return r == '\'' || r < ' ' && r != '\t' || r == 0x7f }) {
			refuse("quotes that need escaping")
		}
	case []any:
		if slices.ContainsFunc(v, func(e any) bool { return fmt.Sprintf("%T", e) != fmt.Sprintf("%T", v[0]) }) {
			refuse("values of mixed types")
		}
		for _, element := range v {
			checkMergeable(l, field, element, path)
		}
	case table:
		for _, key := range check.SortedKeys(v) {
			if strings.ContainsAny(key, `"'`) {
				refuse("a key with quotes in it")
			} else if needsHeader(v[key]) && !bareKey.MatchString(key) {
				refuse(fmt.Sprintf("a table named %.80q that needs quotes", key))
			}
			checkMergeable(l, field, v[key], strings.TrimPrefix(path+"."+key, "."))
		}
	}
}

func needsHeader(value any) bool {
	if list, ok := value.([]any); ok && len(list) > 0 {
		value = list[0]
	}
	_, isTable := value.(table)
	return isTable
}
