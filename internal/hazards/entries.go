package hazards

import (
	"fmt"
	"strings"
)

var (
	accessEntryRemovedRule  = declare("access-entry-removed", "Outage", "The access entry of a node role is deleted, while the role stays")
	accessEntryReplacedRule = declare("access-entry-replaced", "Fails", "A new type or logical id for an entry")
	accessEntryExistsRule   = declare("access-entry-exists", "Fails", "A new entry for a role that has had a nodegroup")
)

// principal is the key of an entry's principal or a nodegroup's role.
func (r *resource) principal() string {
	return principalKey(r.text("NodeRole") + r.text("PrincipalArn"))
}

// access names a principal on a cluster, for an entry or a nodegroup.
func (r *resource) access() string {
	return r.text("ClusterName") + " " + r.principal()
}

// sameAccess finds, on a side, a resource of a kind that is about the same principal on the same cluster.
func (r *resource) sameAccess(side *set, kind string) *resource {
	found := side.named(r.stack, kind, r.access(), (*resource).access)
	if found == nil || found.cluster() == nil || r.cluster() == nil || found.cluster().stack.key == r.cluster().stack.key {
		return found
	}
	return nil // another stage's cluster of the same name
}

func (c *comparison) accessEntries() {
	for _, old := range c.before.byKind[entryKind] {
		updated := old.counterpart()
		if updated != nil && len(old.replacedBy(updated)) == 0 {
			continue
		}
		twin := old.sameAccess(c.after, entryKind)
		switch {
		case twin != nil && twin.text("PrincipalArn") == old.text("PrincipalArn") && (twin == updated || twin.counterpart() == nil):
			c.report(accessEntryReplacedRule, Fails, twin.place, "The entry is made anew before the old one goes, and a principal can have only one.",
				"Keep its logical id and type. For a person, remove it in one deploy and add it in the next; for nodes, move them to a new role.")
		case twin != nil:
		case old.sameAccess(c.after, nodegroupKind) != nil, old.isNodeEntry() && c.after.named(old.stack, roleKind, old.principal(), (*resource).roleKey) != nil:
			c.report(accessEntryRemovedRule, Outage, old.place, "The entry that admits this role's nodes is deleted while the role stays, which cuts those nodes off.",
				"Keep the entry, or move the nodes to another role first.")
		}
	}
	for _, added := range c.after.byKind[entryKind] {
		if added.counterpart() != nil || added.sameAccess(c.before, entryKind) != nil {
			continue
		}
		if group := added.sameAccess(c.before, nodegroupKind); group != nil && !usedOnlyConfigMap(group.cluster()) {
			c.report(accessEntryExistsRule, Fails, added.place, fmt.Sprintf("EKS has already made an entry for this role, for the nodegroup %s.", group.place),
				"Leave the entry out, or adopt it with `cdk import`.")
		}
	}
}

func usedOnlyConfigMap(cluster *resource) bool {
	return cluster != nil && !strings.HasPrefix(cluster.text(authenticationPath), "API")
}
