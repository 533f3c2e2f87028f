package hazards

import (
	"fmt"
	"path"
	"slices"

	"github.com/ekskit/ekskit/internal/cfn"
	"github.com/ekskit/ekskit/internal/iamdoc"
)

var (
	permissionsRemovedRule   = declare("permissions-removed", "Warning", access, "The role of a cluster, its nodes or its pods loses a policy or a permission, or gains a denial")
	clusterPolicyRemovedRule = declare("cluster-policy-removed", "Outage; a warning if something may stand in", theCluster, "The control plane's role loses `AmazonEKSClusterPolicy`")
	trustRemovedRule         = declare("trust-removed", "Outage", varies, "A role stops trusting EKS, EC2 or Pod Identity while a cluster, nodegroup or association uses it")
)

var needControlPlane = need{"manage the cluster", []string{iamdoc.ClusterPolicy, "AdministratorAccess"}, []string{"ec2:DescribeSubnets"}}

func (c *comparison) permissions() {
	for _, user := range slices.Concat(c.installsOf(clusterKind), c.installsOf(nodegroupKind), c.installsOf(podRoleKind)) {
		if role := c.before.roleWithArn(user.stack, user.text("RoleArn")+user.text("NodeRole")); user.stays() && len(user.changed("RoleArn")) == 0 && role != nil && role.stays() {
			c.serviceRole(role, user)
		}
	}
	for _, role := range c.before.byKind[roleKind] {
		if role.stays() && (role.isNeeded() || role.counterpart.isNeeded()) {
			role.judge("ManagedPolicyArns", "Policies")
			c.compareGrants(role.counterpart.place, role.ref(), role)
		}
	}
	// A role that is out of sight is known by what is attached to it.
	seen := map[roleID]bool{}
	for _, p := range c.before.policies {
		for _, name := range p.roles {
			if id := c.before.roleID(p.owner.stack, name); id.resource == nil && !seen[id] && p.owner.isNeeded() && !p.owner.stack.isUnpaired() {
				seen[id] = true
				c.compareGrants(p.owner.place, name, nil)
			}
		}
	}
}

func (c *comparison) serviceRole(role, user *resource) {
	updated := role.counterpart
	service := map[string]string{clusterKind: "eks", nodegroupKind: "ec2", podRoleKind: "pods.eks"}[user.Type]
	if !slices.Contains(role.judged, trustPath) && len(role.changed(trustPath)) > 0 && role.trusts(service) && !updated.trusts(service) {
		role.judge(trustPath)
		c.reportFor(user.stake(), trustRemovedRule, Outage, updated.place,
			fmt.Sprintf("The role stops trusting %s.amazonaws.com, so %s gets no more credentials.", service, user.title()), "Keep that principal in the trust policy.")
	}
	if user.Type == clusterKind && role.loses(needControlPlane) {
		severity := Outage
		if role.gainsUnseenPolicy() {
			severity = Warning
		}
		c.report(clusterPolicyRemovedRule, severity, updated.place, fmt.Sprintf("The role loses the policy with which EKS manages %s.", user.title()),
			"Keep the policy, or attach its equivalent in an earlier deploy.")
	}
}

// compareGrants reports what the role of a name may do before the deploy and not after it. role is nil if it is out of sight.
func (c *comparison) compareGrants(at place, name string, role *resource) {
	oldStack, newStack := at.stack, at.stack.top().counterpart
	if role != nil {
		oldStack, newStack = role.stack, role.counterpart.stack
	}
	before, after := c.before.policiesOn(oldStack, name), c.after.policiesOn(newStack, name)
	had, has := statementsOf(before), statementsOf(after)
	var lost []string
	for _, p := range before {
		if !p.owner.stack.isUnpaired() { // otherwise it stays attached until its stack is destroyed
			p.owner.settled = p.owner.settled || p.owner != role
			lost = append(lost, has.lacking(p)...)
		}
	}
	if role != nil {
		lost = append(lost, role.lostManagedPolicies()...)
	}
	if len(lost) > 0 {
		c.report(permissionsRemovedRule, Warning, at, fmt.Sprintf("The role %s loses or narrows %s.", short(name), listed(sortedSet(lost))), "Check that no pod or controller still needs that.")
	}
	if slices.ContainsFunc(has.all, func(statement cfn.Value) bool { return isDenial(statement) && !had.digests[statement.Digest()] }) {
		c.report(permissionsRemovedRule, Warning, at, fmt.Sprintf("The role %s gains a statement that denies actions.", short(name)), "Check that no pod or controller needs those actions.")
	}
}

// lostManagedPolicies leaves out those that are in sight, whose content counts, and those that have a rule of their own.
func (r *resource) lostManagedPolicies() (names []string) {
	for _, arn := range cfn.Lost(r.get("ManagedPolicyArns"), r.counterpart.get("ManagedPolicyArns")) {
		isJudged := slices.ContainsFunc(r.needs, func(n need) bool { return n.isGivenBy(arn) })
		if !isJudged && r.stack.side.withRef(r.stack, "AWS::IAM::ManagedPolicy", arn.String()) == nil {
			names = append(names, path.Base(arn.String()))
		}
	}
	return names
}
