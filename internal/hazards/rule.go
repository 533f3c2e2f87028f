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
	// OfPlan is set for a rule that needs the live account. Its table is in docs/plan.md.
	OfPlan bool
}

var declared []*Rule

func declare(id, severity string, stake Stake, change string) *Rule {
	rule := &Rule{ID: id, Severity: severity, AtStake: stake, Change: change}
	declared = append(declared, rule)
	return rule
}

func declareForPlan(id, severity string, stake Stake, change string) *Rule {
	rule := declare(id, severity, stake, change)
	rule.OfPlan = true
	return rule
}

// Rules returns every rule, by id.
func Rules() []*Rule {
	return slices.SortedFunc(slices.Values(declared), func(a, b *Rule) int { return strings.Compare(a.ID, b.ID) })
}
