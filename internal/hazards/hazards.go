// Package hazards finds the changes between two sets of templates that fail to deploy or harm a live EKS cluster.
package hazards

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/assembly"
)

var stackMovedRule = declare("stack-moved", "Fails", "A stack with EKS resources gets another name, account or region")

// Severity is how bad a finding is. Higher is worse.
type Severity int

// The severities. Package changes has the same numbers.
const (
	Warning Severity = (iota + 1) * 100
	Fails
	Outage
)

func (s Severity) String() string {
	return cmp.Or(map[Severity]string{Warning: "WARNING", Fails: "FAILS", Outage: "OUTAGE"}[s], "NONE")
}

// Finding is one consequence of a change.
type Finding struct {
	ID              string
	Severity        Severity
	Stack, Resource string
	Cause, Steps    string
	AtStake         Stake
}

// Stake is what a finding puts at risk. Package changes has the same words.
type Stake string

func (f Finding) String() string {
	return fmt.Sprintf("%s %s [%s]\n  %s\n  Safe way: %s", f.Severity, strings.TrimSpace(f.Stack+" "+f.Resource), f.ID, f.Cause, f.Steps)
}

type comparison struct {
	before, after *set
	findings      []Finding
}

// Find compares the stacks that are deployed with those that will be, and returns the findings, worst first.
func Find(before, after []assembly.Stack) ([]Finding, error) {
	c := &comparison{before: newSet(before), after: newSet(after)}
	pair(c.before, c.after)
	c.stacks()
	c.clusters()
	c.nodegroups()
	c.exports()
	c.parameters()
	c.installs()
	c.nodeRoles()
	c.accessEntries()
	c.karpenter()
	c.removedProperties()
	c.preservedAddons()
	c.logGroups()
	slices.SortStableFunc(c.findings, func(a, b Finding) int {
		return cmp.Or(int(b.Severity-a.Severity), strings.Compare(a.Stack, b.Stack), strings.Compare(a.Resource, b.Resource))
	})
	return slices.Compact(c.findings), nil
}

// place is a resource or an output.
type place struct {
	stack *stack
	id    string
}

func (p place) String() string { return p.stack.Path + " " + p.id }

func (c *comparison) report(rule *Rule, severity Severity, at place, cause, steps string) {
	c.findings = append(c.findings, Finding{rule.ID, severity, at.stack.Path, at.id, cause, steps, "deploy"})
}

func listed(names []string) string {
	const shown = 4
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}

// stacks reports a stack that now deploys somewhere else, which CloudFormation takes for a new one.
func (c *comparison) stacks() {
	for _, old := range c.before.stacks {
		updated := old.counterpart
		if updated == nil || old.Parent != "" || !slices.ContainsFunc(old.resources, func(r *resource) bool { return strings.Contains(r.kind, "EKS") }) {
			continue
		}
		if was, is := old.address(), updated.address(); was != is && old.Format != 0 && updated.Format != 0 {
			c.report(stackMovedRule, Fails, place{updated, ""},
				fmt.Sprintf("The stack deploys as %s instead of %s. That makes a second copy beside the first, whose names it may need.", is, was),
				"Keep the stack's name, account and region. To move for good, deploy the new stack under another id, move the workloads, then destroy the old one.")
		}
	}
}
