package hazards

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/cfn"
	"github.com/ekskit/ekskit/internal/iamdoc"
	"github.com/ekskit/ekskit/internal/live"
)

var (
	roleUntrustingRule = declareForPlan("role-trust-missing", "Fails", access, "An existing role does not trust the service that must assume it")
	roleUnfitRule      = declareForPlan("role-policy-missing", "Fails; a warning if a policy of your own may stand in", access, "An existing role of a cluster, a group of nodes or a Fargate profile lacks a policy that it needs")
)

var (
	usedRolePaths = map[string]string{
		clusterKind: "RoleArn", nodegroupKind: "NodeRole", fargateKind: "PodExecutionRoleArn", podRoleKind: "RoleArn", entryKind: "PrincipalArn",
		addonKind: associationsPath + ".*.RoleArn",
	}
	roleNeeds = map[string][]need{clusterKind: {needControlPlane}, nodegroupKind: {needJoin, needPull}, scalingKind: {needJoin, needPull}, fargateKind: {needPull}}
)

// existingRoles judges the roles that get a new use or new nodes, unless this deploy writes them.
func (p *plan) existingRoles() {
	for _, r := range p.own(clusterKind, nodegroupKind, scalingKind, fargateKind, podRoleKind, entryKind, addonKind) {
		for _, written := range sortedSet(append(r.get(usedRolePaths[r.Type]).Strings(), r.nodeRoleArn())) {
			declared := p.after.roleWithArn(r.stack, written)
			arn, isARN := iamdoc.ParseARN(p.literal(written))
			if (r.updates(usedRolePaths[r.Type]) || p.launches(r) > 0) && isARN && arn.IsIAM("role") && arn.Account == p.Account.ID && !p.RolesElsewhere[arn.Name()] && (declared == nil || !declared.updates()) {
				p.existingRole(r, arn, written)
			}
		}
	}
}

func (p *plan) existingRole(r *resource, arn iamdoc.ARN, written string) {
	ask(p, "the role "+arn.Name(), p.Account.Role, arn.Name(), func(role *live.Role) {
		switch {
		case role == nil:
			p.reportFor(access, resourceMissingRule, Fails, r.place, fmt.Sprintf("The account has no role %s.", arn.Name()), "Correct the ARN, or create the role first.")
		case !strings.EqualFold(role.ARN, arn.String()):
			p.reportFor(access, resourceMissingRule, Fails, r.place, fmt.Sprintf("No role has the ARN %s, because the role's path differs.", arn), "Write "+role.ARN+".")
		case r.Type != entryKind:
			p.trustOf(r, arn.Name(), r.Stack.Document(cfn.TextOf(role.Trust)))
			p.policiesOf(r, arn.Name(), path.Base(written))
		}
	})
}

func (p *plan) trustOf(r *resource, name string, trust cfn.Value) {
	service, needed := assumedBy[r.Type], []string{"sts:AssumeRole"}
	if service == assumedBy[podRoleKind] && r.text("DisableSessionTags") != "true" {
		needed = append(needed, "sts:TagSession")
	}
	var allowed []string
	for _, statement := range trusting(trust, service) {
		allowed = append(allowed, statement.Field("Action").Strings()...)
	}
	if lacking := slices.DeleteFunc(needed, func(action string) bool { return iamdoc.Covers(allowed, action) }); len(lacking) > 0 {
		p.report(roleUntrustingRule, Fails, r.place, fmt.Sprintf("The trust policy of the role %s does not allow %s.amazonaws.com %s.", name, service, strings.Join(lacking, " and ")),
			"Add that to the role's trust policy first.")
	}
}

// policiesOf takes the role's name both as the account and as the templates have it.
func (p *plan) policiesOf(r *resource, name, written string) {
	if len(roleNeeds[r.Type]) == 0 {
		return
	}
	declared := p.after.policiesOn(r.stack, written)
	ask(p, "the policies of the role "+name, p.Account.RolePolicies, name, func(policies live.RolePolicies) {
		for _, n := range roleNeeds[r.Type] {
			if slices.ContainsFunc(policies.Managed, func(arn string) bool {
				return n.isGivenBy(cfn.TextOf(arn)) || strings.HasSuffix(arn, ":aws:policy/AdministratorAccess")
			}) ||
				slices.ContainsFunc(declared, func(policy *policy) bool { return slices.ContainsFunc(n.actions, policy.mayAllow) }) {
				continue
			}
			severity, unless := Fails, ""
			if len(policies.Inline) > 0 || slices.ContainsFunc(policies.Managed, func(arn string) bool { return isCustomPolicy(cfn.TextOf(arn)) }) {
				severity, unless = Warning, " It has policies of your own, which the plan does not read."
			}
			policy := n.policies[0]
			if r.Type == fargateKind {
				policy = iamdoc.FargatePolicy
			}
			p.report(roleUnfitRule, severity, r.place, fmt.Sprintf("The role %s has none of AWS's policies that let it %s.%s", name, n.what, unless), "Attach "+policy+" to the role first.")
		}
	})
}
