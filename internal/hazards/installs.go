package hazards

import (
	"fmt"
	"strings"

	"github.com/ekskit/ekskit/internal/catalog"
)

var (
	installMovedRule   = declare("install-moved", "Fails; outage for a chart", "A new logical id for an add-on, pod association, chart or manifest")
	installRemovedRule = declare("install-removed", "Outage", "A network add-on or `aws-auth` is deleted from the cluster")
)

const (
	addonKind    = "AWS::EKS::Addon"
	podRoleKind  = "AWS::EKS::PodIdentityAssociation"
	chartKind    = "Custom::AWSCDK-EKS-HelmChart"
	manifestKind = "Custom::AWSCDK-EKS-KubernetesResource"
)

// installKeys lists, for the things that a cluster holds once, the properties that say which one it is.
var installKeys = map[string][]string{
	addonKind: {"AddonName"}, podRoleKind: {"Namespace", "ServiceAccount"}, chartKind: {"Namespace", "Release"}, manifestKind: {"Manifest"},
}

func (r *resource) installed() string {
	name := r.text("ClusterName")
	for _, key := range installKeys[r.kind] {
		name += " " + r.text(key)
	}
	return name
}

func (c *comparison) installs() {
	for _, kind := range []string{addonKind, podRoleKind, chartKind, manifestKind} {
		for _, old := range c.before.byKind[kind] {
			if old.counterpart() == nil {
				c.installGone(old)
			}
		}
	}
}

func (c *comparison) installGone(old *resource) {
	const steps = "Restore the construct's path, or pin the old id with OverrideLogicalId."
	twin := c.after.named(old.stack, old.kind, old.installed(), (*resource).installed)
	moved := twin != nil && twin.counterpart() == nil
	cluster := old.cluster()
	switch {
	case moved && (old.kind == chartKind || twin.text("Overwrite") == "true"):
		c.report(installMovedRule, Outage, twin.place, fmt.Sprintf("This moves here from %s. The delete of the old resource then takes it out of the cluster.", old.place), steps)
	case moved:
		c.report(installMovedRule, Fails, twin.place, fmt.Sprintf("This moves here from %s. CloudFormation creates it first, and the cluster already has it.", old.place), steps)
	case twin != nil || old.stack.counterpart == nil || cluster != nil && cluster.counterpart() == nil:
	case catalog.Find(old.text("AddonName")).Networking && old.text("PreserveOnDelete") != "true":
		c.report(installRemovedRule, Outage, old.place, fmt.Sprintf("The add-on %s is uninstalled, and the cluster's network needs it.", old.text("AddonName")),
			"Deploy PreserveOnDelete first, or what takes its place.")
	case strings.Contains(old.text("Manifest"), `"name":"aws-auth"`) && (cluster == nil || cluster.counterpart().text(authenticationPath) != "API"):
		c.report(installRemovedRule, Outage, old.place, "The ConfigMap aws-auth is deleted, which cuts off the nodes and people that have no access entry.",
			"Give each an access entry, and move the cluster to API authentication first.")
	}
}
