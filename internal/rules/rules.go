// Package rules judges specs and facts, in plain Go and by subject. docs/architecture.md says how to add a rule.
//
// A rule about one spec is added to that spec's check.Set, and one that needs the whole app is declared with onFact.
// The few that many props share, such as required, are values in package check that each subject's function reports.
package rules

import (
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/facts"
)

// Verdict is what a rule found about one construct.
type Verdict struct {
	Place    facts.Place
	Findings []check.Finding
}

var appRules []func(*facts.App) []Verdict

// onFact runs a rule on every fact of a type, once the whole app is known. It may run more than once.
func onFact[F facts.Fact](rule *check.Rule, judge func(check.Reporter, F)) *check.Rule {
	appRules = append(appRules, func(app *facts.App) (verdicts []Verdict) {
		l := new(check.List)
		for _, fact := range facts.All[F](app) {
			if judge(l.For(rule), fact); len(l.Findings()) > 0 {
				verdicts, l = append(verdicts, Verdict{*fact.Where(), l.Findings()}), new(check.List)
			}
		}
		return verdicts
	})
	return rule
}

// App runs the rules that need more than one construct.
func App(app *facts.App) (verdicts []Verdict) {
	for _, rule := range appRules {
		verdicts = append(verdicts, rule(app)...)
	}
	return verdicts
}
