package hazards

import (
	"fmt"
	"slices"
)

// goesBefore reports whether the deploy has deleted a resource by the time that it comes to the stacks of some others.
func (r *resource) goesBefore(others ...*resource) bool {
	return r.counterpart == nil && r.isDeleted() && !slices.ContainsFunc(others, func(other *resource) bool { return !other.stack.deploysAfter(r.stack) })
}

// leavesGap reports a move that succeeds, because the old stack deletes before the new one creates.
func (c *comparison) leavesGap(rule *Rule, old, moved *resource) bool {
	if !old.goesBefore(moved) {
		return false
	}
	severity := Warning
	if old.Type == chartKind || old.Type == manifestKind || old.Type == entryKind && old.isNodeEntry() ||
		old.Type == addonKind && old.stake() == network && old.text("PreserveOnDelete") != "true" {
		severity = Outage
	}
	c.reportFor(old.stake(), rule, severity, moved.place,
		fmt.Sprintf("The stack %s deletes %s, and this one creates it again later. The cluster is without it in between, and for good if this stack fails.", old.stack.Path, old.title()),
		"Put it back. To move it without a gap, retain it, remove it, and adopt it with `cdk import`.")
	return true
}
