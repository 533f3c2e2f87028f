package rules

import (
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/facts"
	"github.com/ekskit/ekskit/internal/iamdoc"
	"github.com/ekskit/ekskit/internal/token"
)

// assumers has, for each use of a role, the service that assumes it and the actions that the service needs.
var assumers = map[facts.RoleUse]struct {
	service string
	actions []string
}{
	facts.ForControlPlane: {"eks.", []string{"sts:AssumeRole"}},
	facts.ForNodes:        {"ec2.", []string{"sts:AssumeRole"}},
	facts.ForPods:         {"pods.eks.", []string{"sts:AssumeRole", "sts:TagSession"}},
}

var _ = onFact(check.IAM.Warning("role-trust", "A role of this app that does not trust the service that must assume it, or a pod role without `sts:TagSession`"), func(r check.Reporter, given *facts.OwnRole) {
	role, assumer := given.Read(), assumers[given.Use]
	var allowed []string
	for _, statement := range role.Trust {
		if slices.ContainsFunc(statement.Services, func(service string) bool {
			return strings.HasPrefix(service, assumer.service) || service == token.Unknown
		}) {
			allowed = append(allowed, statement.Actions...)
		}
	}
	switch missing := slices.IndexFunc(assumer.actions, func(action string) bool { return !iamdoc.Covers(allowed, action) }); {
	case missing == 0:
		r.Report("ExistingRole", "%s does not seem to trust %samazonaws.com, and EKS refuses such a role. Add that to its AssumedBy.", role.Path, assumer.service)
	case missing > 0:
		r.Report("ExistingRole", "%s does not seem to allow %s in its trust policy, and EKS refuses such a role for Pod Identity. Call WithSessionTags on its principal.", role.Path, assumer.actions[missing])
	}
})

// lacks returns the role's path if nothing in sight could give it one of some AWS managed policies.
func lacks(given *facts.OwnRole, awsPolicies ...string) (path string, lacking bool) {
	role := given.Read()
	return role.Path, !role.HasInline && !mayHave(given.Place, given.Role, awsPolicies...) &&
		!slices.ContainsFunc(role.Managed, func(policy string) bool {
			return iamdoc.MayEqual(policy, append(awsPolicies, "AdministratorAccess", "PowerUserAccess")...)
		})
}

var _ = onFact(nodePoliciesMissing, func(r check.Reporter, given *facts.OwnRole) {
	if path, lacking := lacks(given, workerPolicies...); lacking && given.Use == facts.ForNodes {
		r.Report("ExistingRole", "%s seems to have nothing that stands in for %s, without which nodes cannot join. Add that, %s and %s to its ManagedPolicies.", path, iamdoc.WorkerNodePolicy, iamdoc.RegistryPolicy, iamdoc.CNIPolicy)
	}
})

var _ = onFact(check.IAM.Warning("cluster-policy-missing", "A control plane role of your own code with nothing that could stand in for `AmazonEKSClusterPolicy`"), func(r check.Reporter, given *facts.OwnRole) {
	if path, lacking := lacks(given, iamdoc.ClusterPolicy); lacking && given.Use == facts.ForControlPlane {
		r.Report("ExistingRole", "%s seems to have nothing that stands in for %s, which the control plane needs. Add it to the role's ManagedPolicies.", path, iamdoc.ClusterPolicy)
	}
})
