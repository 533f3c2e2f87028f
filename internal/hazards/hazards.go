// Package hazards finds the changes between two sets of templates that fail to deploy or harm a live EKS cluster.
//
// It fails closed. Each rule marks what it has judged, and whatever is left among the things that a cluster depends on
// gets a warning.
package hazards

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/assembly"
	"github.com/ekskit/ekskit/internal/cfn"
	"github.com/ekskit/ekskit/internal/text"
)

type comparison struct {
	before, after *side
	findings      []Finding
	// checksLeft keeps the comparison of policies linear, however many roles share one.
	checksLeft int
	plan       *plan // nil unless the account is at hand
}

// Find compares the stacks that are deployed with those that will be, and returns the findings, worst first.
// It fails when the templates pass a limit of the evaluator.
func Find(before, after []assembly.Stack) ([]Finding, error) {
	return new(comparison).find(before, after)
}

func (c *comparison) find(before, after []assembly.Stack) ([]Finding, error) {
	c.checksLeft = 5_000_000
	if err := c.load(before, after); err != nil {
		return nil, err
	}
	c.clusters() // first, because little else matters under a cluster that is lost
	c.before.traceDependencies()
	c.after.traceDependencies()
	for _, judge := range []func(){
		c.stacks, c.nodegroups, c.selfManagedGroups, c.fargateProfiles, c.exports, c.parameters, c.missingValues, c.newerValues,
		c.removedProperties, c.addons, c.podIdentities, c.charts, c.controllers, c.manifests, c.karpenter,
		c.nodeRoles, c.accessEntries, c.retaggedEntries, c.permissions, c.egress, c.endpoints, c.apiEndpoints, c.apiClients, c.podSubnets, c.kubectlFunctions, c.logGroups,
		// These take what the others have left.
		c.resourcesOfAnyType, c.teamSubnets, c.duplicates, c.removedStacks, c.unjudged, c.additions,
	} {
		judge()
	}
	if c.plan != nil {
		c.plan.judge()
	}
	if err := cmp.Or(c.before.Err(), c.after.Err()); err != nil {
		return nil, err
	}
	slices.SortStableFunc(c.findings, func(a, b Finding) int {
		return cmp.Or(int(b.Severity-a.Severity), strings.Compare(a.Stack, b.Stack), strings.Compare(a.Resource, b.Resource))
	})
	return slices.Compact(c.findings), nil
}

// place is a resource, an output or, with no id, a stack.
type place struct {
	stack *stack
	id    string
}

func (p place) String() string { return p.stack.Path + " " + p.id }

func (c *comparison) report(rule *Rule, severity Severity, at place, cause, steps string) {
	c.reportFor(rule.AtStake, rule, severity, at, cause, steps)
}

func (c *comparison) reportFor(stake Stake, rule *Rule, severity Severity, at place, cause, steps string) {
	c.findings = append(c.findings, Finding{rule.ID, severity, at.stack.Path, at.id, cfn.Readable(cause), cfn.Readable(steps), stake})
}

// listed names the first few of some things.
func listed(names []string) string {
	const shown = 4
	var first []string
	for _, name := range names[:min(len(names), shown)] {
		first = append(first, short(name))
	}
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(first, ", "), len(names)-shown)
	}
	return strings.Join(first, ", ")
}

// short keeps a user's text to a length that suits a finding.
func short(value string) string {
	const longest = 200
	value = cfn.Readable(strings.ToValidUTF8(value[:min(len(value), 20*longest)], ""))
	if cut := text.Cut(value, longest); cut != value {
		return cut + "..."
	}
	return value
}

func sortedSet(texts []string) []string { return slices.Compact(slices.Sorted(slices.Values(texts))) }

func hasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}
