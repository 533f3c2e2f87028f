package hazards

import (
	"slices"
	"strings"
)

// Rule is one kind of finding. It is declared once, and the table in docs/comparison.md is generated from the declarations.
type Rule struct {
	ID       string
	Severity string // in words, because it may depend on the case
	AtStake  Stake  // empty when it depends on the resource
	Change   string // what raises it, as Markdown
}

var declared []*Rule

func declare(id, severity string, stake Stake, change string) *Rule {
	rule := &Rule{id, severity, stake, change}
	declared = append(declared, rule)
	return rule
}

// Rules returns every rule, by id.
func Rules() []*Rule {
	return slices.SortedFunc(slices.Values(declared), func(a, b *Rule) int { return strings.Compare(a.ID, b.ID) })
}
