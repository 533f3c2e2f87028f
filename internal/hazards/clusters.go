package hazards

import (
	"fmt"
	"slices"

	"github.com/ekskit/ekskit/internal/kube"
)

var (
	clusterReplacedRule        = declare("cluster-replaced", "Fails under its old name, else outage", "A create-only property or the logical id of a cluster changes")
	clusterRemovedRule         = declare("cluster-removed", "Outage; a warning if it is retained", "A cluster is deleted")
	versionSkippedRule         = declare("version-skipped", "Fails", "Kubernetes moves by more than one minor")
	versionRolledBackRule      = declare("version-rolled-back", "Warning", "Kubernetes goes back one minor")
	authenticationRevertedRule = declare("authentication-reverted", "Fails", "Authentication moves back toward `aws-auth`")
	authenticationSkippedRule  = declare("authentication-skipped", "Fails", "Authentication moves from `aws-auth` alone to access entries alone")
)

const newClusterSteps = "Undo the change. If it is needed, add a second cluster under another name, move the workloads, then remove this one."

func (c *comparison) clusters() {
	for _, old := range c.before.byKind[clusterKind] {
		updated := old.counterpart()
		if updated == nil {
			c.clusterGone(old)
			continue
		}
		switch causes := old.replacedBy(updated); {
		case old.legacy != updated.legacy:
			c.report(clusterReplacedRule, Fails, updated.place, "The cluster's resource changes its type, which CloudFormation refuses.", newClusterSteps)
		case len(causes) > 0 && old.text("Name") != "" && !slices.Contains(causes, "Name"):
			c.report(clusterReplacedRule, Fails, updated.place,
				fmt.Sprintf("A change to %s needs a new cluster, which cannot be made while the old one has its name.", listed(causes)), newClusterSteps)
		case len(causes) > 0:
			c.report(clusterReplacedRule, Outage, updated.place,
				fmt.Sprintf("A change to %s makes a new, empty cluster and deletes the old one.", listed(causes)), newClusterSteps)
		default:
			c.clusterVersion(old, updated)
			c.authenticationMode(old, updated)
		}
	}
}

func (c *comparison) clusterGone(old *resource) {
	if twin := c.after.named(old.stack, clusterKind, old.text("Name"), (*resource).ref); twin != nil && twin.counterpart() == nil {
		c.report(clusterReplacedRule, Fails, twin.place,
			fmt.Sprintf("The cluster moves here from %s. CloudFormation takes it for a new one, whose name is taken.", old.place),
			"Restore the construct's path, or pin the old id with OverrideLogicalId.")
		return
	}
	if old.retained {
		c.report(clusterRemovedRule, Warning, old.place, "The cluster leaves its stack and runs on. What it needs and is not retained is deleted.",
			"Retain its role, network and nodes too, in an earlier deploy.")
		return
	}
	c.report(clusterRemovedRule, Outage, old.place, "The cluster is deleted with all that runs on it, or left behind if its whole stack is gone from the app.",
		"If that is meant, move the workloads, then destroy the stacks that use the cluster, then its own.")
}

func (c *comparison) clusterVersion(old, updated *resource) {
	switch from, to := kube.ParseMinor(old.text("Version")), kube.ParseMinor(updated.text("Version")); {
	case from == 0 || to == 0:
	case to > from+1:
		c.report(versionSkippedRule, Fails, updated.place, fmt.Sprintf("Kubernetes goes from %s to %s, and EKS takes one minor at a time.", from, to),
			fmt.Sprintf("Deploy %s first, nodes included, and go on one minor per deploy.", from+1))
	case to < from-1:
		c.report(versionSkippedRule, Fails, updated.place, fmt.Sprintf("Kubernetes goes back from %s to %s, and EKS rolls back one minor at most.", from, to),
			fmt.Sprintf("Keep %s, or add a second cluster.", from))
	case to < from:
		c.report(versionRolledBackRule, Warning, updated.place, fmt.Sprintf("Kubernetes goes back from %s to %s, which EKS allows only within 7 days of the upgrade.", from, to),
			fmt.Sprintf("Deploy the nodegroups at %s first, then the cluster.", to))
	}
}

const authenticationPath = "AccessConfig.AuthenticationMode"

func (c *comparison) authenticationMode(old, updated *resource) {
	modes := []string{"CONFIG_MAP", "API_AND_CONFIG_MAP", "API"}
	switch from, to := slices.Index(modes, old.text(authenticationPath)), slices.Index(modes, updated.text(authenticationPath)); {
	case to >= 0 && to < from:
		c.report(authenticationRevertedRule, Fails, updated.place, fmt.Sprintf("Authentication goes from %s to %s, and it only ever moves toward API.", modes[from], modes[to]),
			"Keep the mode, and give the principals access entries.")
	case from == 0 && to == 2:
		c.report(authenticationSkippedRule, Fails, updated.place, "Authentication goes straight from CONFIG_MAP to API, so nobody in aws-auth can have an access entry yet.",
			"Deploy API_AND_CONFIG_MAP and the access entries first.")
	}
}

// cluster returns the cluster that a nodegroup, entry or add-on names, when its side has it.
func (r *resource) cluster() *resource {
	return r.stack.set.named(r.stack, clusterKind, r.text("ClusterName"), (*resource).ref)
}
