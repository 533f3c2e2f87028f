package hazards

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/kube"
)

var (
	clusterReplacedRule        = declare("cluster-replaced", "Fails under its old name, else outage", theCluster, "A create-only property or the logical id of a cluster changes")
	clusterRemovedRule         = declare("cluster-removed", "Outage; a warning if it is retained", theCluster, "A cluster is deleted")
	versionSkippedRule         = declare("version-skipped", "Fails", theDeploy, "Kubernetes moves by more than one minor")
	versionRolledBackRule      = declare("version-rolled-back", "Warning", theCluster, "Kubernetes goes back one minor")
	upgradeForcedRule          = declare("upgrade-forced", "Warning", workloads, "Kubernetes is upgraded with `Force`")
	authenticationRevertedRule = declare("authentication-reverted", "Fails", theDeploy, "Authentication moves back toward `aws-auth`")
	authenticationSkippedRule  = declare("authentication-skipped", "Fails", theDeploy, "Authentication moves from `aws-auth` alone to access entries alone")
)

const newClusterSteps = "Undo the change. If it is needed, add a second cluster under another name, move the workloads, then remove this one."

// isCustom holds for the cluster of CDK's awseks.
func (r *resource) isCustom() bool { return r.DeclaredType != r.Type }

func (c *comparison) clusters() {
	for _, old := range c.before.byKind[clusterKind] {
		updated := old.counterpart
		switch {
		case updated == nil:
			c.clusterGone(old)
		case old.isCustom() != updated.isCustom():
			c.report(clusterReplacedRule, Fails, updated.place, "The cluster's resource changes its type, which CloudFormation refuses.", newClusterSteps)
		case old.isCustom() && slices.Contains(old.replacing, "EncryptionConfig"):
			c.report(clusterReplacedRule, Fails, updated.place, "A change to EncryptionConfig needs a new cluster, and CDK's handler refuses it.", newClusterSteps)
		case old.isReplaced() && old.text("Name") != "" && !slices.Contains(old.replacing, "Name"):
			c.report(clusterReplacedRule, Fails, updated.place,
				old.replacementCause()+" needs a new cluster, which cannot be created while the old one has its name.", cmp.Or(bootstrapSteps(old, updated), newClusterSteps))
		case old.isReplaced():
			c.report(clusterReplacedRule, Outage, updated.place, old.replacementCause()+" creates a new, empty cluster and deletes the old one.", cmp.Or(bootstrapSteps(old, updated), newClusterSteps))
		case c.keepsItsNetwork(old, updated):
			c.clusterVersion(old, updated)
			c.authenticationMode(old, updated)
			c.oneKindOfUpdate(old, updated)
			c.logTypes(old, updated)
			c.autoMode(old, updated)
			c.tier(old, updated)
			continue
		}
		// A retained cluster runs on, so what it loses still matters.
		if old.lost, old.settled = updated != nil || !old.isRetained(), true; updated != nil {
			updated.lost = true
		}
	}
	for _, added := range c.after.byKind[clusterKind] {
		if added.counterpart == nil && !added.lost {
			c.refusesAutoMode(added)
		}
	}
}

func (c *comparison) clusterGone(old *resource) {
	switch twin := old.namesake(); {
	case twin != nil && twin.counterpart == nil:
		twin.lost = true
		c.report(clusterReplacedRule, Fails, twin.place, fmt.Sprintf("The cluster moves here from %s. CloudFormation takes it for a new one, whose name is taken.", old), undoMoveSteps(old, twin))
	case old.isRetained():
		c.report(clusterRemovedRule, Warning, old.place, "The cluster leaves its stack and runs on. What it needs and is not retained is deleted.",
			"Retain its role, network and nodes too, in an earlier deploy.")
	default:
		c.report(clusterRemovedRule, Outage, old.place, "The cluster is deleted with all that runs on it, or left behind if its whole stack is gone from the app.",
			"If that is meant, move the workloads, then destroy the stacks that use the cluster, then its own.")
	}
}

func (c *comparison) clusterVersion(old, updated *resource) {
	from, to := kube.ParseMinor(old.text("Version")), kube.ParseMinor(updated.text("Version"))
	if from == 0 || to == 0 {
		return
	}
	old.judge("Version")
	c.versionStep(updated, from, to)
}

func (c *comparison) versionStep(updated *resource, from, to kube.Minor) {
	switch {
	case to > from+1:
		c.report(versionSkippedRule, Fails, updated.place, fmt.Sprintf("Kubernetes goes from %s to %s, and EKS takes one minor at a time.", from, to),
			fmt.Sprintf("Deploy %s first, nodes included, and go on one minor per deploy.", from+1))
	case to < from-1:
		c.report(versionSkippedRule, Fails, updated.place, fmt.Sprintf("Kubernetes goes back from %s to %s, and EKS rolls back one minor at most.", from, to),
			fmt.Sprintf("Keep %s, or add a second cluster.", from))
	case to > from && updated.text("Force") == "true":
		c.report(upgradeForcedRule, Warning, updated.place, fmt.Sprintf("Kubernetes goes from %s to %s even if EKS's upgrade insights find something that will break.", from, to),
			"Read `aws eks list-insights` first, or leave ForceUpgrade out.")
	case to < from:
		c.report(versionRolledBackRule, Warning, updated.place, fmt.Sprintf("Kubernetes goes back from %s to %s, which EKS allows only within 7 days of the upgrade.", from, to),
			fmt.Sprintf("Deploy the nodegroups at %s first, then the cluster.", to))
	}
}

const authenticationPath = "AccessConfig.AuthenticationMode"

func (r *resource) readsAWSAuth() bool { return r.text(authenticationPath) != "API" }

func (r *resource) takesEntries() bool { return strings.HasPrefix(r.text(authenticationPath), "API") }

func (c *comparison) authenticationMode(old, updated *resource) {
	modes := []string{"CONFIG_MAP", "API_AND_CONFIG_MAP", "API"}
	from, to := slices.Index(modes, old.text(authenticationPath)), slices.Index(modes, updated.text(authenticationPath))
	switch {
	case to >= 0 && to < from:
		c.report(authenticationRevertedRule, Fails, updated.place, fmt.Sprintf("Authentication goes from %s to %s, and it only ever moves toward API.", modes[from], modes[to]),
			"Keep the mode, and give the principals access entries.")
	case from == 0 && to == 2:
		c.report(authenticationSkippedRule, Fails, updated.place, "Authentication goes straight from CONFIG_MAP to API, so nobody in aws-auth can have an access entry yet.",
			"Deploy API_AND_CONFIG_MAP and the access entries first.")
	case to == 2 && from != 2:
		c.report(accessRemovedRule, Warning, updated.place, "The cluster stops reading aws-auth, for good. That cuts off the people and nodes that are only mapped there.",
			"Compare aws-auth with `aws eks list-access-entries` first.")
	case to < 0:
		return
	}
	old.judge(authenticationPath)
}
