package hazards

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/ekskit/ekskit/internal/cfn"
	"github.com/ekskit/ekskit/internal/iamdoc"
)

var (
	permissionsRemovedRule   = declare("permissions-removed", "Warning", access, "The role of a cluster, its nodes or its pods loses a policy or a permission, or gains a denial")
	clusterPolicyRemovedRule = declare("cluster-policy-removed", "Outage; a warning if something may stand in", theCluster, "The control plane's role loses `AmazonEKSClusterPolicy`, or a policy of Auto Mode while that is on")
	trustRemovedRule         = declare("trust-removed", "Outage", varies, "A role stops trusting EKS, EC2, Fargate or Pod Identity while a cluster, nodegroup, profile or association uses it")
)

var needControlPlane = need{"manage the cluster", []string{iamdoc.ClusterPolicy, "AdministratorAccess"}, []string{"ec2:DescribeSubnets"}}

// assumedBy names the service that assumes the role of each kind of resource.
var assumedBy = map[string]string{clusterKind: "eks", nodegroupKind: "ec2", scalingKind: "ec2", fargateKind: "eks-fargate-pods", podRoleKind: "pods.eks", addonKind: "pods.eks"}

func (c *comparison) permissions() {
	for _, user := range slices.Concat(c.installsOf(clusterKind), c.installsOf(nodegroupKind), c.installsOf(fargateKind), c.installsOf(podRoleKind)) {
		if role := c.before.roleWithArn(user.stack, cmp.Or(user.text("RoleArn"), user.principalArn())); user.stays() && len(user.changed("RoleArn")) == 0 && role != nil && role.stays() {
			c.serviceRole(role, user)
		}
	}
	for _, role := range c.before.byKind[roleKind] {
		if role.stays() && (role.isNeeded() || role.counterpart.isNeeded()) {
			role.judge("ManagedPolicyArns", "Policies")
			c.compareGrants(role.counterpart.place, role.title(), role.policies(), role.counterpart.policies(), role.lostManagedPolicies())
		}
	}
	// A role that is out of sight is known by what is attached to it.
	seen := map[roleID]bool{}
	for _, p := range c.before.policies {
		for _, name := range p.roles {
			if id := c.before.roleID(p.owner.stack, name); id.resource == nil && !seen[id] && p.owner.isNeeded() && !p.owner.stack.isUnpaired() {
				seen[id] = true
				after := c.after.policiesOn(p.owner.stack.top().counterpart, name)
				c.compareGrants(p.owner.place, "the role "+short(name), c.before.policiesByRole[id], after, nil)
			}
		}
	}
	for _, s := range c.before.stacks {
		if i := slices.IndexFunc(s.unattached, func(p *policy) bool { return p.owner.isKarpenters }); i >= 0 && s.counterpart != nil {
			before, after := s.unattached, s.counterpart.unattached
			c.compareGrants(s.unattached[i].owner.place, "Karpenter's role", before, after, nil)
			for _, p := range before { // whoever attaches one of these names it
				p.owner.settled = p.owner.stays() || p.versioned
			}
		}
	}
}

func (c *comparison) serviceRole(role, user *resource) {
	updated := role.counterpart
	service := assumedBy[user.Type]
	if !slices.Contains(role.judged, trustPath) && len(role.changed(trustPath)) > 0 && role.trusts(service) && !updated.trusts(service) {
		role.judge(trustPath)
		c.reportFor(user.stake(), trustRemovedRule, Outage, updated.place,
			fmt.Sprintf("The role stops trusting %s.amazonaws.com, so %s gets no more credentials.", service, user.title()), "Keep that principal in the trust policy.")
	}
	if user.Type != clusterKind {
		return
	}
	severity := Outage
	if role.gainsUnseenPolicy() {
		severity = Warning
	}
	if role.loses(needControlPlane) {
		c.report(clusterPolicyRemovedRule, severity, updated.place, fmt.Sprintf("The role loses the policy with which EKS manages %s.", user.title()),
			"Keep the policy, or attach its equivalent in an earlier deploy.")
	}
	if lost := slices.DeleteFunc(autoModeNeeds(), func(n need) bool { return !user.hasAutoMode() || !role.loses(n) }); len(lost) > 0 {
		c.report(clusterPolicyRemovedRule, severity, updated.place, fmt.Sprintf("The role loses the policies with which Auto Mode can %s, and later delete them.", listedNeeds(lost)),
			"Keep the policies until a deploy after the one that turns Auto Mode off.")
	}
}

// compareGrants reports what a role may do before the deploy and not after it. lost names what is known to be lost.
func (c *comparison) compareGrants(at place, role string, before, after []*policy, lost []string) {
	for _, p := range before {
		p.owner.settled = p.owner.settled || p.owner.Type != roleKind && !p.owner.stack.isUnpaired()
	}
	if sameDocuments(before, after) {
		before, after = nil, nil
	}
	had, has := c.statementsOf(before), c.statementsOf(after)
	if len(before)+len(after) > 0 && c.checksLeft < 0 {
		c.reportFor(access, unjudgedChangeRule, Warning, at, fmt.Sprintf("The policies of %s change, and the templates hold too many statements to compare.", role), "Compare fewer stacks at a time.")
		return
	}
	for _, p := range before {
		if !p.owner.stack.isUnpaired() && !p.owner.isLeftRunning() { // otherwise it stays attached
			lost = append(lost, has.lacking(p)...)
		}
	}
	if len(lost) > 0 {
		c.report(permissionsRemovedRule, Warning, at, fmt.Sprintf("The deploy takes away or narrows %s for %s.", listed(sortedSet(lost)), role), "Check that no pod or controller still needs that.")
	}
	for _, p := range after {
		var denied []string
		for _, statement := range p.statements {
			if isDenial(statement) && !had.digests[statement.Digest()] {
				denied = append(denied, cmp.Or(statement.Field("Action"), cfn.TextOf("most actions")).Strings()...)
			}
		}
		if len(denied) > 0 {
			c.report(permissionsRemovedRule, Warning, p.owner.place, fmt.Sprintf("A new statement denies %s to %s.", listed(denied), role), "Check that no pod or controller needs that.")
		}
	}
}

// lostManagedPolicies leaves out those that are in sight, whose content counts, and those that another rule has judged.
func (r *resource) lostManagedPolicies() (names []string) {
	for _, arn := range cfn.Lost(r.get("ManagedPolicyArns"), r.counterpart.get("ManagedPolicyArns")) {
		isJudged := slices.ContainsFunc(r.needs, func(n need) bool { return n.isGivenBy(arn) })
		if !isJudged && r.stack.side.managedPolicy(r.stack, arn.String()) == nil {
			names = append(names, path.Base(arn.String()))
		}
	}
	return names
}
