package hazards

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/catalog"
	"github.com/ekskit/ekskit/internal/iamdoc"
)

var (
	nodeRoleReplacedRule  = declare("node-role-replaced", "Warning within one stack, outage across stacks, fails under its old name", "The role of a nodegroup that stays, or of Karpenter's nodes, is replaced or removed")
	nodePolicyRemovedRule = declare("node-policy-removed", "Outage; a warning if something may stand in", "Nodes lose the worker, registry or CNI policy")
)

// A need is something that nodes cannot do without, and the ways in which a role can have it.
type need struct {
	what     string
	policies []string // AWS's own
	actions  []string // any of which stands for the whole in an inline policy
}

var (
	needJoin = need{"join the cluster", []string{iamdoc.WorkerNodePolicy, "AmazonEKSWorkerNodeMinimalPolicy"}, []string{"eks:DescribeCluster", "eks-auth:AssumeRoleForPodIdentity"}}
	needPull = need{"pull images from ECR", []string{
		iamdoc.RegistryPolicy, "AmazonEC2ContainerRegistryReadOnly", "AmazonEC2ContainerRegistryPowerUser", "AmazonEC2ContainerRegistryFullAccess",
	}, []string{"ecr:BatchGetImage"}}
	needCNI = need{"give pods addresses", []string{iamdoc.CNIPolicy}, []string{"ec2:AssignPrivateIpAddresses", "ec2:AssignIpv6Addresses"}}
)

func (n need) metBy(role *resource, policies []policy) bool {
	return slices.ContainsFunc(textsOf(role.get("ManagedPolicyArns")), func(arn string) bool {
		return slices.ContainsFunc(n.policies, func(name string) bool { return strings.Contains(arn, ":aws:policy/"+name) })
	}) || slices.ContainsFunc(policies, func(p policy) bool {
		return slices.Contains(p.roles, role.ref()) && slices.ContainsFunc(n.actions, func(action string) bool { return len(p.allowing(action)) > 0 })
	})
}

func (r *resource) roleKey() string { return principalKey(r.roleArn()) }

func (r *resource) isNodeEntry() bool { return strings.HasPrefix(r.text("Type"), "EC2") }

// roleUsers maps each role to the nodegroups that run under it, and to its node entries, which stand for nodes
// that no template shows.
func (s *set) roleUsers() map[*resource][]*resource {
	byKey := map[string][]*resource{}
	for _, role := range s.byKind[roleKind] {
		byKey[role.roleKey()] = append(byKey[role.roleKey()], role)
	}
	users := map[*resource][]*resource{}
	for _, user := range slices.Concat(s.byKind[nodegroupKind], s.byKind[entryKind]) {
		if role, found := nearest(user.stack, byKey[user.principal()], stackOfResource); found && (user.kind == nodegroupKind || user.isNodeEntry()) {
			users[role] = append(users[role], user)
		}
	}
	return users
}

func (c *comparison) nodeRoles() {
	users := c.before.roleUsers()
	oldPolicies, newPolicies := c.before.policies(), c.after.policies()
	for _, old := range c.before.byKind[roleKind] {
		staying := slices.DeleteFunc(slices.Clone(users[old]), func(user *resource) bool { return user.counterpart() == nil })
		if updated := old.counterpart(); updated == nil || len(old.replacedBy(updated)) > 0 {
			c.nodeRoleGone(old, slices.DeleteFunc(staying, func(user *resource) bool { return user.kind != nodegroupKind }))
			if old.stack.counterpart != nil && slices.ContainsFunc(users[old], (*resource).isNodeEntry) && old.servesUnmanagedNodes() {
				c.report(nodeRoleReplacedRule, Outage, old.place, "The role is deleted while nodes that Karpenter or you launched may still run under it.",
					"End those nodes first, or move them to a second role. Change or remove this one in a later deploy.")
			}
		} else if len(staying) > 0 {
			for _, n := range []need{needJoin, needPull, needCNI} {
				if n.metBy(old, oldPolicies) && !n.metBy(updated, newPolicies) {
					c.needUnmet(n, old, updated, staying[0])
				}
			}
			if user := staying[0]; cniHasOwnRole(user) && cniGivesUpItsRole(user.counterpart()) && !needCNI.metBy(updated, newPolicies) && !hasUnseenPolicy(updated) {
				c.report(nodePolicyRemovedRule, Outage, updated.place, "The VPC CNI gives up its own role, and this one lacks the policy that lets nodes "+needCNI.what+".",
					"Give the node role the CNI's policy in an earlier deploy.")
			}
		}
	}
}

// servesUnmanagedNodes goes by what managed nodegroups have no use for: an instance profile, or Karpenter.
func (r *resource) servesUnmanagedNodes() bool {
	_, _, karpenter := r.stack.karpenterVersion()
	return karpenter || slices.ContainsFunc(r.stack.set.byKind["AWS::IAM::InstanceProfile"], func(profile *resource) bool {
		return slices.Contains(textsOf(profile.get("Roles")), r.ref())
	})
}

func (c *comparison) nodeRoleGone(old *resource, groups []*resource) {
	if len(groups) == 0 {
		return
	}
	const steps = "Add a second role and move the nodegroups to it. Change or remove this one in a later deploy."
	var names []string
	stranded := false
	for _, group := range groups {
		names = append(names, group.String())
		// Within one stack, CloudFormation replaces the group before it deletes the role.
		stranded = stranded || group.stack.top() != old.stack.top() || group.text("NodeRole") == group.counterpart().text("NodeRole")
	}
	switch {
	case c.after.named(old.stack, roleKind, old.text("RoleName"), (*resource).ref) != nil:
		c.report(nodeRoleReplacedRule, Fails, old.place, fmt.Sprintf("The role of %s is made anew, and the old one still has its fixed name.", listed(names)), steps)
	case stranded:
		c.report(nodeRoleReplacedRule, Outage, old.place, fmt.Sprintf("The role is deleted while the nodes of %s still run under it, unless an export stops the deploy.", listed(names)), steps)
	default:
		c.report(nodeRoleReplacedRule, Warning, old.place, fmt.Sprintf("The role of %s goes, and with it the policies that other stacks have attached.", listed(names)), steps)
	}
}

func (c *comparison) needUnmet(n need, old, updated, user *resource) {
	severity, cause := Outage, "The role loses the policy that lets nodes "+n.what+"."
	steps := "Keep the policy, or attach its equivalent in an earlier deploy."
	isCNI := n.what == needCNI.what
	switch {
	case isCNI && cniHasOwnRole(user):
		return
	case isCNI && cniHasOwnRole(user.counterpart()):
		severity, steps = Warning, "Give the VPC CNI its own role first, and take the policy away in a second deploy."
		cause += " The VPC CNI gets its own role only in this deploy, and has none until its pods restart."
	case slices.ContainsFunc(textsOf(updated.get("ManagedPolicyArns")), func(arn string) bool {
		return !strings.Contains(arn, ":aws:policy/") && !isUnknown(path.Base(arn)) && !slices.Contains(textsOf(old.get("ManagedPolicyArns")), arn)
	}):
		severity = Warning
		cause += " It gains a policy of your own, whose content cannot be seen here."
	}
	c.report(nodePolicyRemovedRule, severity, updated.place, cause, steps)
}

// cniHasOwnRole looks at the cluster of a nodegroup or entry.
func cniHasOwnRole(user *resource) bool {
	s := user.stack.set
	return slices.ContainsFunc(slices.Concat(s.byKind[addonKind], s.byKind[podRoleKind]), func(r *resource) bool {
		ownRole := r.text("AddonName") == catalog.VPCCNI && (r.text("ServiceAccountRoleArn") != "" || r.hasAssociations()) || r.text("ServiceAccount") == catalog.Find(catalog.VPCCNI).ServiceAccount()
		return ownRole && r.text("ClusterName") == user.text("ClusterName") && r.cluster() == user.cluster()
	})
}

// cniGivesUpItsRole leaves out a role that is only dropped from the template, which has a finding of its own.
func cniGivesUpItsRole(user *resource) bool {
	return !cniHasOwnRole(user) && slices.ContainsFunc(user.stack.set.byKind[addonKind], func(r *resource) bool {
		return r.text("AddonName") == catalog.VPCCNI && r.text("ClusterName") == user.text("ClusterName") && r.text(associationsPath) == "[]"
	})
}

func hasUnseenPolicy(role *resource) bool {
	return slices.ContainsFunc(textsOf(role.get("ManagedPolicyArns")), func(arn string) bool { return !strings.Contains(arn, ":aws:policy/") })
}
