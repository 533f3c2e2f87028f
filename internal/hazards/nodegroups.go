package hazards

import (
	"fmt"
	"maps"
	"slices"

	"github.com/ekskit/ekskit/internal/kube"
)

var (
	nodesAheadRule            = declare("nodes-ahead", "Fails", "Nodes would be newer than the control plane")
	nodesTooOldRule           = declare("nodes-too-old", "Fails", "Nodes would be over three minors behind")
	nodegroupReplacedRule     = declare("nodegroup-replaced", "Warning", "A create-only property or the logical id of a nodegroup changes")
	nodegroupNameTakenRule    = declare("nodegroup-name-taken", "Fails", "A nodegroup with a fixed name is replaced")
	nodegroupRemovedRule      = declare("nodegroup-removed", "Warning", "A nodegroup is deleted")
	nodesRolledRule           = declare("nodes-rolled", "Warning", "A new version or launch template version")
	sizeResetRule             = declare("size-reset", "Warning", "New sizes for a group that an autoscaler may have resized")
	mixedUpdateRule           = declare("mixed-update", "Fails", "A version or template change together with anything else on the group")
	launchTemplateSwappedRule = declare("launch-template-swapped", "Fails", "A template added, removed or swapped, or a switch to or from a custom image")
)

func (c *comparison) nodegroups() {
	for _, old := range c.before.byKind[nodegroupKind] {
		if updated := old.counterpart(); updated == nil {
			c.nodegroupGone(old)
		} else if causes := old.replacedBy(updated); len(causes) > 0 {
			c.nodegroupReplaced(old, updated, "A change to "+listed(causes))
		} else {
			c.nodegroupUpdated(old, updated)
		}
	}
	for _, updated := range c.after.byKind[nodegroupKind] {
		c.versionSkew(updated)
	}
}

func (r *resource) fullName() string {
	if r.text("NodegroupName") == "" {
		return ""
	}
	return r.text("ClusterName") + "/" + r.text("NodegroupName")
}

func (c *comparison) nodegroupGone(old *resource) {
	successor := c.after.named(old.stack, nodegroupKind, old.fullName(), (*resource).fullName)
	if stack := old.stack.counterpart; successor == nil && stack != nil {
		// One that takes over the launch template is the same group under a new id.
		i := slices.IndexFunc(stack.resources, func(r *resource) bool {
			return r.kind == nodegroupKind && r.counterpart() == nil && r.templateID() != "" && r.templateID() == old.templateID()
		})
		if i >= 0 {
			successor = stack.resources[i]
		}
	}
	if successor != nil && successor.counterpart() == nil {
		c.nodegroupReplaced(old, successor, fmt.Sprintf("The move from %s", old.place))
		return
	}
	c.report(nodegroupRemovedRule, Warning, old.place, "The group is deleted and its pods are evicted. If its whole stack is gone from the app, that waits for `cdk destroy`.",
		"Deploy the capacity that takes over first, and drain these nodes.")
}

func (c *comparison) nodegroupReplaced(old, updated *resource, cause string) {
	if name := old.fullName(); name != "" && name == updated.fullName() {
		c.report(nodegroupNameTakenRule, Fails, updated.place, cause+" needs a new group, which cannot be made while the old one has its fixed name.",
			"Remove or change the name in the same deploy.")
		return
	}
	c.report(nodegroupReplacedRule, Warning, updated.place, cause+" makes a new group at the template's size, and then deletes the old one with its nodes.",
		"If the live group has grown, add the new one beside it, drain the old nodes, and remove the old group in a second deploy.")
}

func (r *resource) templateID() string {
	return r.text("LaunchTemplate.Id") + r.text("LaunchTemplate.Name")
}

// customImage reports whether the group's template, where it can be seen, names an AMI.
func (r *resource) customImage() (custom, known bool) {
	template := r.stack.set.named(r.stack, templateKind, r.templateID(), func(template *resource) string {
		if r.text("LaunchTemplate.Name") != "" {
			return template.text("LaunchTemplateName")
		}
		return template.ref()
	})
	return template != nil && template.get("LaunchTemplateData.ImageId") != nil, template != nil
}

func (c *comparison) nodegroupUpdated(old, updated *resource) {
	const newGroupSteps = "Give the nodegroup a new logical id, so that it is replaced."
	if old.templateID() != updated.templateID() {
		c.report(launchTemplateSwappedRule, Fails, updated.place, "A live group cannot gain, lose or swap its launch template.", newGroupSteps)
		return
	}
	template := old.changed(updated, "LaunchTemplate.Version")
	if len(template) > 0 {
		wasCustom, knewBefore := old.customImage()
		if isCustom, knows := updated.customImage(); knewBefore && knows && wasCustom != isCustom {
			c.report(launchTemplateSwappedRule, Fails, updated.place, "A live group cannot switch between EKS's image and a custom one.", newGroupSteps)
			return
		}
		template = []string{"the launch template"}
	}
	version := old.changed(updated, "Version", "ReleaseVersion")
	if updated.text("Version")+updated.text("ReleaseVersion") == "" {
		version = nil // dropping them leaves the nodes as they are
	}
	other := old.changed(updated, "ScalingConfig", "Labels", "Taints", "Tags", "UpdateConfig", "NodeRepairConfig", "WarmPoolConfig")
	if was, is := old.stack.top(), updated.stack.top(); was.Format != 0 && is.Format != 0 && !maps.Equal(was.Tags, is.Tags) {
		other = append(other, "the stack's tags")
	}
	switch rolling := slices.Concat(version, template); {
	case len(rolling) > 0 && len(other) > 0:
		c.reportMixed(updated, rolling, other)
	case len(version) > 0 && len(template) > 0:
		c.reportMixed(updated, version, template)
	case len(rolling) > 0:
		c.report(nodesRolledRule, Warning, updated.place, fmt.Sprintf("A change to %s swaps every node, a few at a time.", listed(rolling)),
			"Check that disruption budgets let each node drain within 15 minutes, then deploy.")
	}
	if from, to := kube.ParseMinor(old.text("Version")), kube.ParseMinor(updated.text("Version")); to != 0 && to < from-1 {
		c.report(versionSkippedRule, Fails, updated.place, fmt.Sprintf("The nodes go back from Kubernetes %s to %s, and EKS rolls back one minor at most.", from, to), newGroupSteps)
	}
	c.liveSize(old, updated)
}

func (c *comparison) reportMixed(updated *resource, first, second []string) {
	c.report(mixedUpdateRule, Fails, updated.place, fmt.Sprintf("One update cannot change %s together with %s.", listed(first), listed(second)),
		fmt.Sprintf("Deploy the change to %s first, and the one to %s after it.", listed(second), listed(first)))
}

func (c *comparison) liveSize(old, updated *resource) {
	const minimum, desired, maximum = "ScalingConfig.MinSize", "ScalingConfig.DesiredSize", "ScalingConfig.MaxSize"
	autoscaled := old.text(minimum) != old.text(maximum)
	if size := updated.text(desired); size != "" && autoscaled && len(old.changed(updated, minimum, desired, maximum)) > 0 {
		c.report(sizeResetRule, Warning, updated.place, fmt.Sprintf("The group may be set to %s nodes, whatever an autoscaler has made of it, without regard to disruption budgets.", size),
			"Leave the desired size out (Scaling.OmitDesired) in one deploy, and change the limits in the next.")
	}
}

func (c *comparison) versionSkew(updated *resource) {
	skew := func(group *resource) (nodes, controlPlane kube.Minor) {
		if group == nil || group.cluster() == nil {
			return 0, 0
		}
		return kube.ParseMinor(group.text("Version")), kube.ParseMinor(group.cluster().text("Version"))
	}
	nodes, controlPlane := skew(updated)
	oldNodes, oldControlPlane := skew(updated.counterpart())
	switch {
	case nodes == 0 || controlPlane == 0 || nodes == oldNodes && controlPlane == oldControlPlane:
	case nodes > controlPlane:
		c.report(nodesAheadRule, Fails, updated.place, fmt.Sprintf("The nodes would run Kubernetes %s, ahead of the control plane at %s.", nodes, controlPlane),
			"Upgrade the cluster before its nodes, and roll nodes back before their cluster.")
	case controlPlane < oldControlPlane && oldNodes > controlPlane:
		c.report(nodesAheadRule, Fails, updated.place, fmt.Sprintf("The control plane would go back to %s first, while these nodes still run %s.", controlPlane, oldNodes),
			fmt.Sprintf("Deploy the nodegroups at %s first, then the cluster.", controlPlane))
	case nodes < controlPlane-kube.MaxSkew:
		c.report(nodesTooOldRule, Fails, updated.place, fmt.Sprintf("The nodes at %s would be over %d minors behind the control plane at %s.", nodes, kube.MaxSkew, controlPlane),
			"Upgrade the nodes first.")
	}
}
