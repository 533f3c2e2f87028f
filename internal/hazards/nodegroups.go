package hazards

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/cfn"
	"github.com/ekskit/ekskit/internal/contract"
	"github.com/ekskit/ekskit/internal/kube"
)

var (
	nodesAheadRule            = declare("nodes-ahead", "Fails", theDeploy, "Nodes would be newer than the control plane")
	nodesTooOldRule           = declare("nodes-too-old", "Fails", theDeploy, "Nodes would be over three minors behind")
	nodegroupReplacedRule     = declare("nodegroup-replaced", "Warning", nodes, "A create-only property or the logical id of a nodegroup or self-managed group changes")
	nodegroupNameTakenRule    = declare("nodegroup-name-taken", "Fails", theDeploy, "A nodegroup with a fixed name is replaced")
	nodegroupRemovedRule      = declare("nodegroup-removed", "Warning; outage if that leaves Fargate without CoreDNS", nodes, "A nodegroup or self-managed group is deleted")
	nodesRolledRule           = declare("nodes-rolled", "Warning", nodes, "A nodegroup or self-managed group gets a new version or launch template version, or nodes drift from their pool or class")
	mixedUpdateRule           = declare("mixed-update", "Fails", theDeploy, "A nodegroup's version or template changes together with anything else, or an `awseks` cluster gets two kinds of update")
	launchTemplateSwappedRule = declare("launch-template-swapped", "Fails", theDeploy, "A template added, removed or swapped, or a switch to or from a custom image")
)

func (c *comparison) nodegroups() {
	successors := c.successors()
	for _, old := range c.before.byKind[nodegroupKind] {
		switch old.settled = !old.stays(); {
		case old.stays():
			c.nodegroupUpdated(old, old.counterpart)
		case old.isReplaced():
			c.nodegroupReplaced(old, old.counterpart, old.replacementCause())
		case successors[old] != nil:
			c.nodegroupReplaced(old, successors[old], fmt.Sprintf("The move from %s", old))
		case old.isRetained():
			c.report(nodegroupRemovedRule, Warning, old.place, "The group leaves its stack, and runs on with nothing to update it.", "Retain its launch template and role too, or delete the group yourself.")
		default:
			c.groupRemoved(old, "The group is deleted and its pods are evicted.")
		}
		c.sharedMappingRemoved(old)
	}
	for _, updated := range c.after.byKind[nodegroupKind] {
		c.versionSkew(updated)
	}
}

func (c *comparison) groupRemoved(old *resource, cause string) {
	old.settled = true
	old.launchTemplate().settleLaunchParts()
	severity, stranded := old.leavesFargateWithoutDNS()
	if cause += stranded; c.plan == nil {
		cause += " If its whole stack is gone from the app, that waits for `cdk destroy`."
	}
	c.report(nodegroupRemovedRule, severity, old.place, cause, "Deploy the capacity that takes over first, and drain these nodes.")
}

// idSuffix matches what the library and CDK add to a nodegroup's construct path.
var idSuffix = regexp.MustCompile(`((OwnImage|OwnTemplate|CustomImage)[0-9a-f]{8})?[0-9A-F]{8}$`)

// successors finds the groups that are an old one under a new logical id: by fixed name, or within a stack by launch
// template, by construct, or by what the nodes are.
func (c *comparison) successors() map[*resource]*resource {
	likenesses := func(r *resource) []string {
		return []string{
			r.Stack.Key + " template " + cmp.Or(r.templateID(), r.ID), r.Stack.Key + " construct " + idSuffix.ReplaceAllString(r.ID, ""), r.Stack.Key + r.nodeLikeness(),
		}
	}
	added, successors := map[string][]*resource{}, map[*resource]*resource{}
	for _, r := range c.after.byKind[nodegroupKind] {
		for _, likeness := range likenesses(r) {
			if r.counterpart == nil {
				added[likeness] = append(added[likeness], r)
			}
		}
	}
	for _, old := range c.before.byKind[nodegroupKind] {
		if twin := old.namesake(); old.counterpart == nil && twin != nil && twin.counterpart == nil {
			successors[old] = twin
		}
		for _, likeness := range likenesses(old) {
			if candidates := added[likeness]; old.counterpart == nil && successors[old] == nil && len(candidates) > 0 {
				successors[old], added[likeness] = candidates[0], candidates[1:]
			}
		}
	}
	return successors
}

// nodeLikeness is equal for two groups whose nodes take the same pods.
func (r *resource) nodeLikeness() string {
	var digests []string
	for _, path := range []string{"ClusterName", "AmiType", "InstanceTypes", "Labels", "Taints"} {
		digests = append(digests, r.get(path).Digest())
	}
	return " " + strings.Join(digests, " ")
}

func (c *comparison) nodegroupReplaced(old, updated *resource, cause string) {
	if c.leavesGap(nodegroupReplacedRule, old, updated) {
		old.launchTemplate().settleLaunchParts()
		return
	}
	if name := old.UniqueName(); name != "" && name == updated.UniqueName() {
		c.report(nodegroupNameTakenRule, Fails, updated.place, cause+" needs a new group, which cannot be created while the old one has its fixed name.",
			"Remove or change the name in the same deploy.")
		return
	}
	old.launchTemplate().settleLaunchParts()
	c.report(nodegroupReplacedRule, Warning, updated.place, cause+" creates a new group at the template's size, and then deletes the old one with its nodes.",
		"If the live group has grown, add the new one beside it, drain the old nodes, and remove the old group in a second deploy.")
}

func (r *resource) templateSpecification() cfn.Value {
	return cmp.Or(r.get("LaunchTemplate"), r.get("MixedInstancesPolicy.LaunchTemplate.LaunchTemplateSpecification"))
}

// templateReference returns the id or the name by which a nodegroup or an Auto Scaling group names its launch template.
func (r *resource) templateReference() (id, name string) {
	reference := r.templateSpecification()
	if r.Type == scalingKind {
		return reference.Get("LaunchTemplateId").String(), reference.Get("LaunchTemplateName").String()
	}
	return reference.Get("Id").String(), reference.Get("Name").String()
}

func (r *resource) templateID() string {
	id, name := r.templateReference()
	return id + name
}

const imagePath = "LaunchTemplateData.ImageId"

// launchTemplate returns the group's template, where it can be seen.
func (r *resource) launchTemplate() *resource {
	if _, name := r.templateReference(); name != "" {
		return r.stack.side.nearest(r.stack, templateKind, "name", func(template *resource) string { return template.text("LaunchTemplateName") }, name)
	}
	return r.stack.side.withRef(r.stack, templateKind, r.templateID())
}

func (c *comparison) nodegroupUpdated(old, updated *resource) {
	const newGroupSteps = "Give the nodegroup a new logical id, so that it is replaced."
	old.judge("LaunchTemplate", "Version", "ReleaseVersion")
	c.scaling(old, updated)
	c.taints(old, updated)
	was, is := old.launchTemplate(), updated.launchTemplate()
	if old.templateID() != updated.templateID() {
		if was != nil {
			was.settled = true
		}
		c.report(launchTemplateSwappedRule, Fails, updated.place, "A live group cannot gain, lose or swap its launch template.", newGroupSteps)
		return
	}
	template := old.changed("LaunchTemplate.Version")
	if len(template) > 0 {
		isPlain := func(template *resource) bool {
			return template != nil && template.get("LaunchTemplateData").Kind() != cfn.Unknown
		}
		if isPlain(was) && isPlain(is) && was.get(imagePath).IsAbsent() != is.get(imagePath).IsAbsent() {
			c.report(launchTemplateSwappedRule, Fails, updated.place, "A live group cannot switch between EKS's image and a custom one.", newGroupSteps)
			return
		}
		template = []string{"the launch template"}
		was.settleLaunchParts()
	}
	version := old.changed("Version", "ReleaseVersion")
	if updated.text("Version")+updated.text("ReleaseVersion") == "" {
		version = nil // dropping them leaves the nodes as they are
	}
	other := old.changed("ScalingConfig", "Labels", "Taints", "Tags", "UpdateConfig", "NodeRepairConfig", "WarmPoolConfig")
	if was, is := old.stack.top(), updated.stack.top(); was.Format != 0 && is.Format != 0 && !maps.Equal(was.Tags, is.Tags) {
		other = append(other, stackTags)
	}
	switch rolling := slices.Concat(version, template); {
	case len(version) == 0 && len(template) > 0 && len(other) > 0 && retagsOnly(was, is) && !slices.ContainsFunc(other, func(path string) bool { return path != "Tags" && path != stackTags }):
		c.report(mixedUpdateRule, Fails, updated.place, fmt.Sprintf("One update cannot change the instances' tags together with %s.", strings.ReplaceAll(listed(other), "Tags", "the nodegroup's own tags")),
			"First deploy the change to Tags, Tags_Of or the stack's tags, with TagInstances and InstanceTags as they were; no node is replaced. Then deploy the change to those two, which rolls the nodes.")
	case len(rolling) > 0 && len(other) > 0:
		c.reportMixed(updated, rolling, other)
	case len(version) > 0 && len(template) > 0:
		c.reportMixed(updated, version, template)
	case len(rolling) > 0:
		c.report(nodesRolledRule, Warning, updated.place, fmt.Sprintf("A change to %s replaces every node, a few at a time.%s", listed(rolling), podLosses(was, is)),
			"Check that disruption budgets let each node drain within 15 minutes, then deploy.")
	}
	if from, to := kube.ParseMinor(old.text("Version")), kube.ParseMinor(updated.text("Version")); to != 0 && to < from-1 {
		c.report(versionSkippedRule, Fails, updated.place, fmt.Sprintf("The nodes go back from Kubernetes %s to %s, and EKS rolls back one minor at most.", from, to), newGroupSteps)
	}
}

const stackTags = "the stack's tags"

// retagsOnly reports whether two versions of a launch template differ in nothing but the tags of what they launch.
func retagsOnly(was, is *resource) bool {
	untagged := func(template *resource) cfn.Value {
		return template.get("LaunchTemplateData").With("TagSpecifications", cfn.Value{})
	}
	return was != nil && is != nil && untagged(was).Equal(untagged(is))
}

// podLosses is a sentence for each of the changes to a launch template that pods notice most.
func podLosses(was, is *resource) (sentences string) {
	const hopLimit = "LaunchTemplateData.MetadataOptions.HttpPutResponseHopLimit"
	if was == nil || is == nil {
		return ""
	}
	if was.text(hopLimit) != "1" && is.text(hopLimit) == "1" {
		sentences += " Pods on the new nodes cannot use the node role, so each needs a role of its own."
	}
	if !was.usesOwnSecurityGroup() && is.usesOwnSecurityGroup() {
		sentences += " The new nodes lack the cluster security group, so their pods lose the pods of other nodes, and all that admits only that group."
	}
	return sentences
}

func (r *resource) usesOwnSecurityGroup() bool {
	return slices.ContainsFunc(r.Uses(), func(use cfn.Use) bool {
		return r.stack.side.resourceOf[use.Resource].text("GroupDescription") == contract.OwnGroupDescription
	})
}

func (c *comparison) reportMixed(updated *resource, first, second []string) {
	c.report(mixedUpdateRule, Fails, updated.place, fmt.Sprintf("One update cannot change %s together with %s.", listed(first), listed(second)),
		fmt.Sprintf("Deploy the change to %s first, and the one to %s after it.", listed(second), listed(first)))
}

// imageVersion matches the Kubernetes version in the name of a public SSM parameter for EKS's images.
var imageVersion = regexp.MustCompile(`/aws/service/\S*(?:optimized-ami/|aws-k8s-|EKS_Optimized-)(1\.\d+)`)

// nodeVersion is zero where the templates do not tell.
func (r *resource) nodeVersion() kube.Minor {
	if template := r.launchTemplate(); r.Type == scalingKind && template != nil {
		if match := imageVersion.FindStringSubmatch(template.text(imagePath)); match != nil {
			return kube.ParseMinor(match[1])
		}
	}
	return kube.ParseMinor(r.text("Version"))
}

func (c *comparison) versionSkew(updated *resource) {
	skew := func(group *resource) (nodes, controlPlane kube.Minor) {
		if group == nil || group.cluster() == nil {
			return 0, 0
		}
		return group.nodeVersion(), kube.ParseMinor(group.cluster().text("Version"))
	}
	nodes, controlPlane := skew(updated)
	oldNodes, oldControlPlane := skew(updated.counterpart)
	switch {
	case nodes == 0 || controlPlane == 0 || nodes == oldNodes && controlPlane == oldControlPlane:
	case nodes <= controlPlane && controlPlane < oldControlPlane && oldNodes > controlPlane:
		c.report(nodesAheadRule, Fails, updated.place, fmt.Sprintf("The control plane would go back to %s first, while these nodes still run %s.", controlPlane, oldNodes),
			fmt.Sprintf("Deploy the nodegroups at %s first, then the cluster.", controlPlane))
	default:
		c.skew(updated, nodes, controlPlane)
	}
}

func (c *comparison) skew(updated *resource, nodes, controlPlane kube.Minor) {
	switch {
	case nodes > controlPlane:
		c.report(nodesAheadRule, Fails, updated.place, fmt.Sprintf("The nodes would run Kubernetes %s, ahead of the control plane at %s.", nodes, controlPlane),
			"Upgrade the cluster before its nodes, and roll nodes back before their cluster.")
	case nodes < controlPlane-kube.MaxSkew:
		c.report(nodesTooOldRule, Fails, updated.place, fmt.Sprintf("The nodes at %s would be over %d minors behind the control plane at %s.", nodes, kube.MaxSkew, controlPlane),
			"Upgrade the nodes first.")
	}
}
