package eks

import (
	"cmp"

	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseksv2"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"github.com/ekskit/ekskit/constructs/internal/instancetags"
	"github.com/ekskit/ekskit/constructs/internal/objects"
	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/contract"
	"github.com/ekskit/ekskit/internal/facts"
	"github.com/ekskit/ekskit/internal/machine"
	"github.com/ekskit/ekskit/internal/rules"
	"github.com/ekskit/ekskit/internal/spec"
	"github.com/ekskit/ekskit/internal/text"
)

// Nodegroup is an EKS managed nodegroup and its launch template.
type Nodegroup struct {
	constructs.Construct
	ssh      sshResources
	role     INodeRole
	resource awseksv2.CfnNodegroup
	template awsec2.CfnLaunchTemplate
	ownGroup *ownSecurityGroup

	efaSecurityGroup awsec2.CfnSecurityGroup
	placementGroup   awsec2.CfnPlacementGroup
}

// nodegroupBuilder holds what the steps of NewNodegroup share.
type nodegroupBuilder struct {
	*spec.Nodegroup
	groupBuilder
	// ownTemplate is set when the user's own code in this app creates the launch template.
	ownTemplate *objects.Template
}

// NewNodegroup defines a managed nodegroup, in the cluster's stack or any other of the same account and region.
func NewNodegroup(scope constructs.Construct, id string, cluster ICluster, props *NodegroupProps) *Nodegroup {
	n := &Nodegroup{}
	site, p := cdkapp.Init(n, scope, id), cdkapp.Props(props)
	s := p.spec(objects.ReaderAt(site))
	b := nodegroupBuilder{Nodegroup: s, groupBuilder: newGroupBuilder(site, id, cluster, &s.Group, p.NodeRole)}
	valid := site.Check(func(l *check.List) { b.plan = rules.Nodegroup(l, s, b.machineCluster()) })
	subnets, compute := b.subnets(valid), b.compute(facts.ManagedNodegroup)
	if !valid { // build something, so that the rest of the program runs and reports its own problems
		*s = spec.Nodegroup{Group: spec.Group{OwnSecurityGroup: s.OwnSecurityGroup}}
		b.plan = machine.ForNodegroup(new(check.List), s, machine.Cluster{})
	}

	template := b.LaunchTemplate
	if b.HasOwnTemplate() {
		b.ownTemplate = objects.OwnTemplate(template.ID)
		instancetags.CannotReach(site, "the group has your own launch template. Put the tags in its TagSpecifications, and acknowledge this.")
	} else {
		n.template = b.buildLaunchTemplate(b.templateData(b.ImageID, b.typeInTemplate()))
		template = spec.LaunchTemplate{ID: *n.template.Ref(), Version: *n.template.AttrLatestVersionNumber()}
	}
	n.role, n.resource = b.role, b.buildNodegroup(template, subnets)
	n.ownGroup, n.efaSecurityGroup, n.placementGroup = b.ownGroup, b.efa.securityGroup, b.efa.placementGroup
	n.ssh = b.ssh
	b.declareNodegroup(n.resource, compute)
	return n
}

func (b *nodegroupBuilder) buildNodegroup(template spec.LaunchTemplate, subnets []string) awseksv2.CfnNodegroup {
	props := &awseksv2.CfnNodegroupProps{
		ClusterName:    b.cluster.source.Read(b.site, contract.ClusterName),
		NodeRole:       b.role.readARN(b.site),
		Subnets:        cdkapp.Union(subnets),
		NodegroupName:  cdkapp.Optional(b.Name),
		AmiType:        b.amiType(),
		ReleaseVersion: b.releaseVersion(),
		CapacityType:   cdkapp.Optional(cmp.Or(Capacity(b.Capacity), OnDemand)),
		LaunchTemplate: &awseksv2.CfnNodegroup_LaunchTemplateSpecificationProperty{Id: &template.ID, Version: cdkapp.Optional(template.Version)},
		ScalingConfig:  scalingProperty(b.Scaling.Resolved()),
		UpdateConfig:   updateProperty(b.Update),
		Tags:           cdkapp.OptionalMap(b.TagsWithHints()),

		ForceUpdateEnabled: b.Update.Force,
	}
	if b.plan.Version != 0 && !b.HasOwnImage() {
		props.Version = jsii.String(b.plan.Version.String())
	}
	if !b.typeInTemplate() {
		props.InstanceTypes = cdkapp.OptionalList(b.plan.InstanceTypes)
	}
	if len(b.Labels) > 0 {
		props.Labels = cdkapp.OptionalMap(b.Labels)
	}
	if len(b.Taints) > 0 {
		props.Taints = b.taintProperties()
	}
	if b.Repair.Enabled || b.Repair.Disabled {
		props.NodeRepairConfig = repairProperty(b.Repair)
	}
	id := b.resourceID()
	resource := awseksv2.NewCfnNodegroup(b.site.Construct, &id, props)
	if id != "Resource" {
		b.site.Construct.Node().SetDefaultChild(resource)
	}
	return resource
}

func (b *nodegroupBuilder) typeInTemplate() bool {
	return b.Capacity == spec.CapacityBlock && !b.HasOwnTemplate()
}

// resourceID changes with the edits that CloudFormation would try in place and EKS would refuse: another launch
// template, a switch to or from a custom image, and labels or taints that the template holds too.
func (b *nodegroupBuilder) resourceID() string {
	switch {
	case b.LaunchTemplate.CustomImage:
		return "OwnImage" + text.Hash(b.site.Stable(b.LaunchTemplate.ID))
	case b.HasOwnTemplate():
		return "OwnTemplate" + text.Hash(b.site.Stable(b.LaunchTemplate.ID))
	case b.ImageID != "":
		var parts []string
		for _, key := range check.SortedKeys(b.Labels) {
			parts = append(parts, key, b.site.Stable(b.Labels[key]))
		}
		for _, taint := range b.Taints {
			parts = append(parts, b.site.Stable(taint.String()))
		}
		return "CustomImage" + text.Hash(parts...)
	default:
		return "Resource"
	}
}

func (b *nodegroupBuilder) taintProperties() (taints []*awseksv2.CfnNodegroup_TaintProperty) {
	for _, taint := range b.Taints {
		taints = append(taints, &awseksv2.CfnNodegroup_TaintProperty{
			Key: &taint.Key, Value: cdkapp.Optional(taint.Value), Effect: jsii.String(taint.APIEffect()),
		})
	}
	return taints
}

func scalingProperty(s spec.Scaling) *awseksv2.CfnNodegroup_ScalingConfigProperty {
	property := &awseksv2.CfnNodegroup_ScalingConfigProperty{MinSize: jsii.Number(s.Min), MaxSize: jsii.Number(s.Max)}
	if !s.OmitDesired {
		property.DesiredSize = jsii.Number(s.Desired)
	}
	return property
}

// updateProperty spells the defaults out, so that removing a setting undoes it.
func updateProperty(u spec.Update) *awseksv2.CfnNodegroup_UpdateConfigProperty {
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

func repairProperty(r spec.Repair) *awseksv2.CfnNodegroup_NodeRepairConfigProperty {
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

// NodeRole returns the role under which the nodes run.
func (n *Nodegroup) NodeRole() INodeRole { return n.role }

// CfnNodegroup returns the nodegroup. Its name is AttrNodegroupName, not Ref.
func (n *Nodegroup) CfnNodegroup() awseksv2.CfnNodegroup { return n.resource }

// CfnLaunchTemplate returns the generated launch template, or nil when the group uses your own template.
func (n *Nodegroup) CfnLaunchTemplate() awsec2.CfnLaunchTemplate { return n.template }

// SecurityGroup returns the nodes' security group, or nil without OwnSecurityGroup. A connection to it or from it, as in
// database.Connections().AllowDefaultPortFrom(group.SecurityGroup(), nil), opens both directions.
func (n *Nodegroup) SecurityGroup() awsec2.ISecurityGroup { return n.ownGroup.asObject() }

// CfnEFASecurityGroup returns the security group for EFA traffic, or nil without EFA.
func (n *Nodegroup) CfnEFASecurityGroup() awsec2.CfnSecurityGroup { return n.efaSecurityGroup }

// CfnPlacementGroup returns the placement group that EFA brings, or nil when the library creates none.
func (n *Nodegroup) CfnPlacementGroup() awsec2.CfnPlacementGroup { return n.placementGroup }

// CfnKeyPair returns the key pair that imports SSH.PublicKey, or nil.
func (n *Nodegroup) CfnKeyPair() awsec2.CfnKeyPair { return n.ssh.keyPair }

// CfnSSHSecurityGroup returns the security group that opens port 22, or nil when SSH admits nobody.
func (n *Nodegroup) CfnSSHSecurityGroup() awsec2.CfnSecurityGroup { return n.ssh.securityGroup }

// ToString returns the construct's path.
func (n *Nodegroup) ToString() *string { return n.Node().Path() }
