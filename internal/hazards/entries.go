package hazards

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/cfn"
)

var (
	accessEntryRemovedRule  = declare("access-entry-removed", "Outage", nodes, "The access entry or `aws-auth` mapping of a node role is deleted, while the role stays")
	accessEntryReplacedRule = declare("access-entry-replaced", "Fails; outage or a warning if the old stack deploys first", theDeploy, "A new type or logical id for an entry")
	accessEntryExistsRule   = declare("access-entry-exists", "Fails", theDeploy, "A new entry for a role that has had a nodegroup, a Fargate profile or a built-in pool")
	accessRemovedRule       = declare("access-removed", "Warning", access, "A principal loses its entry, a policy, a group or its mapping, or the cluster stops reading `aws-auth`")
	lastAdminRemovedRule    = declare("last-admin-removed", "Outage; a warning if the creator or `aws-auth` may still admit someone", access, "A cluster loses its last admin")
)

const accessSteps = "Check that nobody and no pipeline still uses that access."

// principalArn is an entry's principal, or the role of a nodegroup, a Fargate profile or Auto Mode's built-in pools.
func (r *resource) principalArn() string {
	return r.text("NodeRole") + r.text("PrincipalArn") + r.text("PodExecutionRoleArn") + r.text(autoRolePath)
}

func (r *resource) principalRole() *resource {
	return r.stack.side.roleWithArn(r.stack, r.principalArn())
}

func (r *resource) isNodeEntry() bool {
	return strings.HasPrefix(r.text("Type"), "EC2") || strings.HasSuffix(r.text("Type"), "_LINUX")
}

// isHybridEntry is true for nodes that no template holds, so no other rule sees them.
func (r *resource) isHybridEntry() bool { return r.text("Type") == "HYBRID_LINUX" }

// access names a principal on a cluster, for an entry or for compute.
func (r *resource) access() string {
	return r.clusterName() + " " + principalKey(r.principalArn())
}

// sameAccess finds, on the other side, a resource of a kind that is about the same principal on the same cluster.
func (r *resource) sameAccess(kind string) *resource {
	found := r.stack.side.other.nearest(r.stack, kind, "access", (*resource).access, r.access())
	if found == nil || found.cluster() == nil || r.cluster() == nil || found.cluster().Stack.Key == r.cluster().Stack.Key {
		return found
	}
	return nil // another stage's cluster of the same name
}

// computeWithSameAccess is sameAccess for the compute to whose role EKS gives an entry by itself.
func (r *resource) computeWithSameAccess() *resource {
	return cmp.Or(r.sameAccess(nodegroupKind), r.sameAccess(fargateKind), r.sameAccess(clusterKind))
}

func (c *comparison) accessEntries() {
	locked := c.lastAdmins()
	for _, old := range c.installsOf(entryKind) {
		switch {
		case !old.stays():
			c.entryGone(old, locked[old])
		case !locked[old]:
			c.entryUpdated(old)
		}
	}
	for _, added := range c.after.byKind[entryKind] {
		if added.counterpart != nil || added.sameAccess(entryKind) != nil {
			continue
		}
		if group := added.computeWithSameAccess(); group != nil && (group.cluster() == nil || group.cluster().takesEntries()) {
			c.report(accessEntryExistsRule, Fails, added.place, fmt.Sprintf("EKS has already created an entry for this role, for %s in the stack %s.", group.title(), group.stack.Path),
				"Leave the entry out, or adopt it with `cdk import`.")
		}
	}
}

func (c *comparison) entryGone(old *resource, reported bool) {
	twin, role := old.sameAccess(entryKind), old.principalRole()
	switch old.settled = !old.stack.isUnpaired(); {
	case twin != nil && twin.text("PrincipalArn") == old.text("PrincipalArn") && (twin == old.counterpart || twin.counterpart == nil):
		if old.settled = true; !c.leavesGap(accessEntryReplacedRule, old, twin) {
			c.report(accessEntryReplacedRule, Fails, twin.place, "The new entry is created before the old one is deleted, and a principal can have only one.",
				"Keep its logical id and type. For a person, remove it in one deploy and add it in the next; for nodes, move them to a new role.")
		}
	case twin != nil && !inDifferentAccounts(old.principalArn(), twin.principalArn()), old.isRetained():
	case old.computeWithSameAccess() != nil, old.isNodeEntry() && c.after.roleWithArn(old.stack, old.principalArn()) != nil:
		old.settled = true
		c.report(accessEntryRemovedRule, Outage, old.place, "The entry that admits this role's nodes is deleted while the role stays, which cuts those nodes off.",
			"Keep the entry, or move the nodes to another role first.")
	case reported, old.stack.isUnpaired():
	case role != nil && !role.stays() && (old.isNodeEntry() && !old.isHybridEntry() || role.trusts("lambda")): // the role's own rules judge the nodes, and a function goes with its role
	default:
		c.report(accessRemovedRule, Warning, old.place, fmt.Sprintf("The entry of %s is deleted, so that principal, and any node under it, loses access to the cluster.", short(old.principalArn())), accessSteps)
	}
}

var literalAccount = regexp.MustCompile(`:iam::(\d+):`)

func inDifferentAccounts(arn, other string) bool {
	first, second := literalAccount.FindString(arn), literalAccount.FindString(other)
	return first != "" && second != "" && first != second
}

func (c *comparison) entryUpdated(old *resource) {
	var lost []string
	for _, path := range []string{"AccessPolicies", "KubernetesGroups"} {
		if !slices.Contains(old.judged, path) && !keepsAccess(old.get(path), old.counterpart.get(path)) {
			lost = append(lost, path)
		}
	}
	if old.judge("AccessPolicies", "KubernetesGroups"); len(lost) > 0 {
		c.report(accessRemovedRule, Warning, old.counterpart.place, fmt.Sprintf("The change to %s takes access away from %s.", listed(lost), short(old.principalArn())), accessSteps)
	}
}

// keepsAccess reports whether each policy or group stays, with a scope that is at least as wide.
func keepsAccess(before, after cfn.Value) bool {
	scopes := map[string]cfn.Value{}
	for _, policy := range after.Items() {
		if isAdminPolicy(policy) {
			return true
		}
		scopes[policy.Field("PolicyArn").String()] = policy.Field("AccessScope")
	}
	return !slices.ContainsFunc(cfn.Lost(before, after), func(policy cfn.Value) bool {
		was, is := policy.Field("AccessScope"), scopes[policy.Field("PolicyArn").String()]
		widened := was.Field("Type").Equal(is.Field("Type")) && len(cfn.Lost(was.Field("Namespaces"), is.Field("Namespaces"))) == 0
		return is.IsAbsent() || is.Field("Type").String() != "cluster" && !widened
	})
}

func isAdminPolicy(policy cfn.Value) bool {
	return strings.HasSuffix(policy.Field("PolicyArn").String(), "/AmazonEKSClusterAdminPolicy") && policy.Get("AccessScope.Type").String() == "cluster"
}

// isAdmin leaves out a kubectl function, as which nobody can sign in.
func (r *resource) isAdmin() bool {
	role := r.principalRole()
	return slices.ContainsFunc(r.get("AccessPolicies").Possible(), isAdminPolicy) && (role == nil || !role.trusts("lambda"))
}

// lastAdmins reports each cluster that is left with no admin, and returns the entries that it has named.
func (c *comparison) lastAdmins() map[*resource]bool {
	reported := map[*resource]bool{}
	for _, old := range c.before.byKind[clusterKind] {
		if !old.stays() || old.lost || slices.ContainsFunc(old.counterpart.ofSameCluster(entryKind), (*resource).isAdmin) {
			continue
		}
		admins := slices.DeleteFunc(slices.Clone(old.ofSameCluster(entryKind)), func(entry *resource) bool { return !entry.isAdmin() })
		if len(admins) == 0 || slices.ContainsFunc(admins, func(entry *resource) bool { return !entry.stays() && !entry.isDeleted() }) {
			continue
		}
		var arns []string
		for _, entry := range admins {
			arns, reported[entry] = append(arns, entry.principalArn()), true
			entry.judge("AccessPolicies", "KubernetesGroups")
		}
		severity, left := Outage, "No person can then use kubectl, unless another app grants access."
		if old.text("AccessConfig.BootstrapClusterCreatorAdminPermissions") != "false" || old.counterpart.readsAWSAuth() {
			severity, left = Warning, "Only its creator and those in aws-auth may be left."
		}
		c.report(lastAdminRemovedRule, severity, admins[0].place, fmt.Sprintf("The last admin of %s is removed: %s. %s", old.title(), listed(arns), left),
			"Add another admin in the same deploy.")
	}
	return reported
}

var entryRetaggedRule = declare("node-entry-retagged", "Warning", theDeploy, "The tags of a node role's access entry change")

// retaggedEntries goes by aws-cdk issue 29393, which was closed with no word of a fix.
func (c *comparison) retaggedEntries() {
	for _, old := range c.before.byKind[entryKind] {
		if old.stays() && old.isNodeEntry() && !old.tags().Equal(old.counterpart.tags()) {
			c.report(entryRetaggedRule, Warning, old.counterpart.place, "The tags of the nodes' access entry change. CloudFormation was reported to fail on that in 2024, and it is unconfirmed whether it still does.",
				"Try it on another cluster first. If it fails, keep the entry's old tags: exclude "+entryKind+" from the new ones.")
		}
	}
}
