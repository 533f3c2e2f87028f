package hazards

import (
	"fmt"
	"strings"
)

var (
	installMovedRule   = declare("install-moved", "Fails; outage for a chart; outage or a warning if the old stack deploys first", workloads, "A new logical id for an add-on, pod association, chart or Kubernetes object")
	installRemovedRule = declare("install-removed", "Outage", varies, "A network add-on or `aws-auth` is deleted from the cluster")
)

// installKeys lists, for the things that a cluster holds once, the properties that say which one it is.
var installKeys = map[string][]string{addonKind: {"AddonName"}, podRoleKind: {"Namespace", "ServiceAccount"}, chartKind: {"Release"}}

func (r *resource) installed() string {
	parts := []string{r.text("ClusterName")}
	for _, key := range installKeys[r.Type] {
		parts = append(parts, r.text(key))
	}
	if r.Type == chartKind {
		parts = append(parts, r.namespace())
	}
	return strings.Join(parts, " ")
}

// installsOf returns the old resources of a kind that the deploy acts on, in clusters that survive it.
func (c *comparison) installsOf(kind string) (found []*resource) {
	for _, old := range c.before.byKind[kind] {
		if !old.clusterIsLost() {
			found = append(found, old)
		}
	}
	return found
}

// isUninstalled reports a move to a new logical id, and otherwise tells whether the deploy removes the resource.
func (c *comparison) isUninstalled(old *resource) bool {
	if old.stays() {
		return false
	}
	twin := old.twin("installed", (*resource).installed)
	if moved := twin != nil && twin.counterpart == nil; moved && old.counterpart == nil {
		c.reportMove(old, twin, "This", old.Type == chartKind)
		if changed := old.Changed(twin.Resource, "Chart", "Repository", "Version", "Values"); old.Type == chartKind && old.isRetained() && len(changed) > 0 {
			c.reportFor(workloads, unjudgedChangeRule, Warning, twin.place, fmt.Sprintf("No rule judges the change to %s in %s.", listed(changed), old.title()), checkSteps)
		}
		return false
	}
	return !old.stack.isUnpaired() && (twin == nil || twin.stays())
}

// reportMove is for a thing that is created before its old resource is deleted. overwrites says that creating it again succeeds.
func (c *comparison) reportMove(old, twin *resource, what string, overwrites bool) {
	switch old.settled = true; {
	case overwrites && old.isRetained(), c.leavesGap(installMovedRule, old, twin):
	case overwrites:
		c.report(installMovedRule, Outage, twin.place, fmt.Sprintf("%s moves here from %s. The deletion of the old resource then takes it out of the cluster.", what, old), undoMoveSteps(old, twin))
	default:
		c.reportFor(theDeploy, installMovedRule, Fails, twin.place, fmt.Sprintf("%s moves here from %s. CloudFormation creates it first, and the cluster already has it.", what, old), undoMoveSteps(old, twin))
	}
}
