package hazards

import (
	"fmt"
	"slices"

	"github.com/ekskit/ekskit/internal/assembly"
)

var addonRoleRemovedRule = declare("addon-role-removed", "Outage", "An add-on is removed with `PreserveOnDelete`, and the role that it runs under is deleted")

const associationsPath = "PodIdentityAssociations"

func (r *resource) hasAssociations() bool { return len(listOf(r.get(associationsPath))) > 0 }

// podRoles returns the roles of an add-on's associations, or else its IRSA role, as far as its side defines them.
func (r *resource) podRoles() (roles []*resource) {
	var arns []string
	for _, association := range listOf(r.get(associationsPath)) {
		arns = append(arns, textOf(assembly.Object(association)["RoleArn"]))
	}
	if len(arns) == 0 {
		arns = textsOf(r.get("ServiceAccountRoleArn"))
	}
	for _, arn := range arns {
		if role := r.stack.set.named(r.stack, roleKind, principalKey(arn), (*resource).roleKey); role != nil {
			roles = append(roles, role)
		}
	}
	return roles
}

// isDeleted reports whether the deploy deletes a resource. A stack that leaves the app is not deployed at all.
func (r *resource) isDeleted() bool {
	if updated := r.counterpart(); updated != nil {
		return len(r.replacedBy(updated)) > 0
	}
	return !r.retained && r.stack.counterpart != nil
}

// stopsTrusting reports whether those who assume a role today may be unable to after the deploy.
func (r *resource) stopsTrusting() bool {
	updated := r.counterpart()
	return r.isDeleted() || updated != nil && len(r.changed(updated, "AssumeRolePolicyDocument")) > 0
}

// preservedAddons reports software that is left running under a role that goes. EKS preserves the associations too.
func (c *comparison) preservedAddons() {
	for _, old := range c.before.byKind[addonKind] {
		if old.counterpart() != nil || old.text("PreserveOnDelete") != "true" && !old.retained {
			continue
		}
		cluster, twin := old.cluster(), c.after.named(old.stack, addonKind, old.installed(), (*resource).installed)
		clusterGoes, moved := cluster != nil && cluster.counterpart() == nil, twin != nil && twin.counterpart() == nil
		if !clusterGoes && !moved && slices.ContainsFunc(old.podRoles(), (*resource).isDeleted) {
			c.report(addonRoleRemovedRule, Outage, old.place,
				fmt.Sprintf("The add-on %s is preserved, so its pods run on, bound to a role that this deploy deletes.", old.text("AddonName")),
				"Take the role off the add-on first (ClearPodIdentities), and remove the add-on in a later deploy. Or retain the role.")
		}
	}
}
