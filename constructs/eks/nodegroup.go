package eks

import (
	"cmp"
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseksv2"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"github.com/ekskit/ekskit/internal/ami"
	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/contract"
	"github.com/ekskit/ekskit/internal/text"
	"github.com/ekskit/ekskit/internal/userdata"
)

// Nodegroup is an EKS managed nodegroup and its launch template.
type Nodegroup struct {
	constructs.Construct
	role     INodeRole
	resource awseksv2.CfnNodegroup
	template awsec2.CfnLaunchTemplate
}

// nodegroupBuilder holds what the steps of NewNodegroup share.
type nodegroupBuilder struct {
	NodegroupProps
	nodegroupPlan
	id      string
	site    cdkapp.Site
	cluster *clusterView
	role    *roleView
	subnets []string
}

// NewNodegroup defines a managed nodegroup, in the cluster's stack or any other of the same account and region.
func NewNodegroup(scope constructs.Construct, id string, cluster ICluster, props *NodegroupProps) *Nodegroup {
	n := &Nodegroup{}
	b := nodegroupBuilder{NodegroupProps: cdkapp.Props(props), id: id, site: cdkapp.Init(n, scope, id)}
	b.cluster = viewOf(b.site, cluster)

	valid := b.site.Check(b.prepare)
	b.subnets = b.cluster.subnetIDs(b.site, b.Subnets)
	facts := b.facts()
	if !valid { // build something, so that the rest of the program runs and reports its own problems
		b.NodegroupProps, b.subnets = NodegroupProps{}, []string{placeholderSubnet}
		b.nodegroupPlan = b.plan(new(check.List), clusterFacts{})
	}
	template := b.LaunchTemplate
	if !b.ownTemplate() {
		n.template = b.buildLaunchTemplate()
		template = LaunchTemplate{ID: *n.template.Ref(), Version: *n.template.AttrLatestVersionNumber()}
	}
	n.role, n.resource = b.role, b.buildNodegroup(template)
	b.cluster.feed.await(b.site, n.resource)
	b.role.feed.await(b.site, n.resource)
	b.declare(n.resource, facts)
	return n
}

func (b *nodegroupBuilder) prepare(l *check.List) {
	b.nodegroupPlan = b.plan(l, clusterFacts{
		minor: b.cluster.minor, ipv6: b.cluster.family == IPv6, join: b.join,
		base64: func(text string) string { return *awscdk.Fn_Base64(&text) },
	})
	b.role = roleOf(l, b.NodeRole, b.cluster)
	if windows := b.image.Family() == ami.Windows; windows != b.role.windows {
		l.Report(check.RoleOSMismatch, "NodeRole", "a role has one access entry, for Linux or for Windows, and pods on nodes of the other kind may get no network. Give this group a NewNodeRole with Windows set to %t.", windows)
	}
	checkKeyRegion(l, "Disk.Key", keyArn(b.Disk.Key, b.Disk.KeyArn), b.site.Stack)
}

// join reads only what a custom image's bootstrap uses.
func (b *nodegroupBuilder) join(family ami.Family) userdata.Join {
	feed := b.cluster.feed
	join := userdata.Join{
		Name: feed.read(b.site, contract.ClusterName), IPv6: b.cluster.family == IPv6,
		Endpoint: feed.read(b.site, contract.Endpoint), CertificateAuthority: feed.read(b.site, contract.CertificateAuthority),
	}
	switch {
	case family == ami.AL2023, family == ami.AL2 && join.IPv6:
		join.ServiceCIDR = feed.read(b.site, contract.ServiceCIDR)
	case family == ami.Windows:
		join.ServiceCIDR = feed.readIfHeld(b.site, contract.ServiceCIDR)
	}
	if family != ami.AL2023 && len(b.Kubelet.ClusterDNS) == 0 {
		join.DNSAddress = feed.readIfHeld(b.site, contract.DNSAddress)
	}
	return join
}

func (b *nodegroupBuilder) buildNodegroup(template LaunchTemplate) awseksv2.CfnNodegroup {
	props := &awseksv2.CfnNodegroupProps{
		ClusterName:    b.cluster.feed.read(b.site, contract.ClusterName),
		NodeRole:       b.role.arn(b.site),
		Subnets:        cdkapp.Union(b.subnets),
		NodegroupName:  cdkapp.Optional(b.Name),
		AmiType:        b.amiType(),
		Version:        cdkapp.Optional(b.version),
		ReleaseVersion: cdkapp.Optional(b.ReleaseVersion),
		CapacityType:   cdkapp.Optional(cmp.Or(b.Capacity, OnDemand)),
		LaunchTemplate: &awseksv2.CfnNodegroup_LaunchTemplateSpecificationProperty{Id: &template.ID, Version: cdkapp.Optional(template.Version)},
		ScalingConfig:  b.scaling.property(),
		UpdateConfig:   b.Update.property(),
		Tags:           cdkapp.OptionalMap(b.tags),

		ForceUpdateEnabled: b.Update.Force,
	}
	if !b.typeInTemplate() {
		props.InstanceTypes = cdkapp.OptionalList(b.instanceTypes)
	}
	if len(b.Labels) > 0 {
		props.Labels = cdkapp.OptionalMap(b.Labels)
	}
	if len(b.taints) > 0 {
		props.Taints = b.taintProperties()
	}
	if b.Repair.Enabled || b.Repair.Disabled {
		props.NodeRepairConfig = b.Repair.property()
	}
	id := b.resourceID()
	resource := awseksv2.NewCfnNodegroup(b.site.Construct, &id, props)
	if id != "Resource" {
		b.site.Construct.Node().SetDefaultChild(resource)
	}
	return resource
}

func (b *nodegroupBuilder) typeInTemplate() bool {
	return b.Capacity == CapacityBlock && !b.ownTemplate()
}

// resourceID changes with the edits that CloudFormation would try in place and EKS would refuse: another launch
// template, a switch to or from a custom image, and labels or taints that the template holds too.
func (b *nodegroupBuilder) resourceID() string {
	switch {
	case b.LaunchTemplate.CustomImage:
		return "OwnImage" + text.Hash(b.site.Stable(b.LaunchTemplate.ID))
	case b.ownTemplate():
		return "OwnTemplate" + text.Hash(b.site.Stable(b.LaunchTemplate.ID))
	case b.ImageID != "":
		var parts []string
		for _, key := range check.SortedKeys(b.Labels) {
			parts = append(parts, key, b.site.Stable(b.Labels[key]))
		}
		for _, taint := range b.taints {
			parts = append(parts, b.site.Stable(taint.String()))
		}
		return "CustomImage" + text.Hash(parts...)
	default:
		return "Resource"
	}
}

func (b *nodegroupBuilder) taintProperties() (taints []*awseksv2.CfnNodegroup_TaintProperty) {
	for _, taint := range b.taints {
		taints = append(taints, &awseksv2.CfnNodegroup_TaintProperty{
			Key: &taint.Key, Value: cdkapp.Optional(taint.Value), Effect: jsii.String(taint.APIEffect()),
		})
	}
	return taints
}

func (s Scaling) property() *awseksv2.CfnNodegroup_ScalingConfigProperty {
	property := &awseksv2.CfnNodegroup_ScalingConfigProperty{MinSize: jsii.Number(s.Min), MaxSize: jsii.Number(s.Max)}
	if !s.OmitDesired {
		property.DesiredSize = jsii.Number(s.Desired)
	}
	return property
}

// property spells the defaults out, so that removing a setting undoes it.
func (u Update) property() *awseksv2.CfnNodegroup_UpdateConfigProperty {
	property := &awseksv2.CfnNodegroup_UpdateConfigProperty{
		MaxUnavailablePercentage: cdkapp.OptionalNumber(u.MaxUnavailablePercent), UpdateStrategy: jsii.String("DEFAULT"),
	}
	if u.MaxUnavailablePercent == 0 {
		property.MaxUnavailable = jsii.Number(cmp.Or(u.MaxUnavailable, 1))
	}
	if u.Minimal {
		property.UpdateStrategy = jsii.String("MINIMAL")
	}
	return property
}

func (r Repair) property() *awseksv2.CfnNodegroup_NodeRepairConfigProperty {
	property := &awseksv2.CfnNodegroup_NodeRepairConfigProperty{
		Enabled:                             r.Enabled,
		MaxParallelNodesRepairedCount:       cdkapp.OptionalNumber(r.MaxParallel),
		MaxParallelNodesRepairedPercentage:  cdkapp.OptionalNumber(r.MaxParallelPercent),
		MaxUnhealthyNodeThresholdCount:      cdkapp.OptionalNumber(r.MaxUnhealthy),
		MaxUnhealthyNodeThresholdPercentage: cdkapp.OptionalNumber(r.MaxUnhealthyPercent),
	}
	var overrides []*awseksv2.CfnNodegroup_NodeRepairConfigOverridesProperty
	for _, o := range r.Overrides {
		overrides = append(overrides, &awseksv2.CfnNodegroup_NodeRepairConfigOverridesProperty{
			NodeMonitoringCondition: &o.Condition, NodeUnhealthyReason: &o.Reason,
			MinRepairWaitTimeMins: jsii.Number(o.WaitMinutes), RepairAction: cdkapp.Optional(o.Action),
		})
	}
	if len(overrides) > 0 {
		property.NodeRepairConfigOverrides = overrides
	}
	return property
}

// carriedValues lists the props through which a CDK object of another stack can come in.
func (b *nodegroupBuilder) carriedValues() []string {
	return slices.Concat(b.Subnets.IDs, b.Scripts, securityGroupIDs(b.SecurityGroups, b.SecurityGroupIDs),
		[]string{keyArn(b.Disk.Key, b.Disk.KeyArn), b.KeyPair, b.ImageID, b.LaunchTemplate.ID})
}

// NodeRole returns the role under which the nodes run.
func (n *Nodegroup) NodeRole() INodeRole { return n.role }

// CfnNodegroup returns the nodegroup. Its name is AttrNodegroupName, not Ref.
func (n *Nodegroup) CfnNodegroup() awseksv2.CfnNodegroup { return n.resource }

// CfnLaunchTemplate returns the generated launch template, or nil when the group uses your own template.
func (n *Nodegroup) CfnLaunchTemplate() awsec2.CfnLaunchTemplate { return n.template }

// ToString returns the construct's path.
func (n *Nodegroup) ToString() *string { return n.Node().Path() }
