package eksctl

import (
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/karpenter"
	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/iamdoc"
	"github.com/ekskit/ekskit/internal/rules"
	"github.com/ekskit/ekskit/stacks"
)

const discoveryTag = "karpenter.sh/discovery"

func (r *reader) readKarpenter() {
	section := r.root.Get("karpenter").Object()
	props := karpenter.Props{Version: section.Get("version").Text(), Namespace: "karpenter", NodeRole: eks.NodeRoleProps{SSM: true}}
	section.Get("createServiceAccount").Bool(false) // the chart always creates it
	queue := section.Get("withSpotInterruptionQueue")
	if !queue.Bool(section.IsEmpty()) {
		r.differs(queue, "is not true, but Karpenter always gets its queue here, and drains a node before an interruption. Set it to true.")
	}
	if section.IsEmpty() {
		required(section, "version", "Karpenter is left out")
		return
	}
	if name := "eksctl-KarpenterNodeRole-" + r.platform.Cluster.Name; len(name) <= 64 && r.platform.Cluster.Name != "" {
		props.NodeRole.Name = name // existing EC2NodeClasses name it
		r.principals.create(section.Field, name, true)
	}
	switch profile := "eksctl-KarpenterNodeInstanceProfile-" + r.platform.Cluster.Name; {
	case !r.options.Match.Karpenter:
		section.Report(rules.EksctlKept, "its instance profile is not named %.140s, as eksctl's is. Have each EC2NodeClass name the role, or set Options.Match.Karpenter.", profile)
	case iamdoc.IsName(profile, 128):
		props.NodeRole.InstanceProfileName = profile
	}
	props.Kubectl, props.IRSA, props.IsolatedVpc = r.kubectl, r.usesIRSAForAddons(), r.network.isPrivate
	r.platform.Karpenter, r.compute.hasGroups = &props, true
	if !r.existing {
		paths := origins{"Version": "version"}
		r.report(section.Field, karpenter.Props{Version: props.Version, Kubectl: r.kubectl}.Validate(), paths)
		r.places.add("karpenter", section.Field, nil)
		r.places.addProps("karpenter/Karpenter", section.Field, paths)
	}
}

// readDiscoveryTag keeps the tag off a new VPC's other subnets, where Karpenter would launch nodes with no way out.
func (r *reader) readDiscoveryTag(f field) {
	cluster := &r.platform.Cluster
	value, tagged := cluster.Tags[discoveryTag]
	if !tagged || r.existing {
		return
	}
	inOwnVpc := r.root.Find("vpc", "id").IsEmpty() && r.root.Find("vpc", "subnets").IsOff()
	if inOwnVpc || r.options.Match.Karpenter {
		delete(cluster.Tags, discoveryTag)
	}
	const groups = "Select security groups by the tag aws:eks:cluster-name, or set Options.Match.Karpenter."
	switch match := r.options.Match.Karpenter; {
	case !match && inOwnVpc:
		r.differs(f, "goes only on the private subnets, with the cluster's name as its value, since nodes cannot run in the control plane's. "+groups)
	case !match:
		r.differs(f, "goes on no subnet of an existing VPC, and on no security group that lets nodes join. Tag the subnets yourself. "+groups)
	case inOwnVpc && value != cluster.Name:
		r.differs(f, "the private subnets get the cluster's name as this tag's value. Use that value here, or select the subnets by it.")
		fallthrough
	default:
		r.extras.discoveryTag = value
	}
}

// buildDiscoveredGroup stands in for the cluster security group, which a template cannot tag.
func buildDiscoveredGroup(platform *stacks.Platform, value string) {
	scope, cluster := constructs.NewConstruct(platform.ClusterStack(), jsii.String("KarpenterNodes")), platform.Cluster()
	group := awsec2.NewCfnSecurityGroup(scope, jsii.String("Resource"), &awsec2.CfnSecurityGroupProps{
		GroupDescription: jsii.String("Nodes that Karpenter launches"), VpcId: jsii.String(cluster.VpcID(scope)),
		Tags: cdkapp.CfnTags(map[string]string{discoveryTag: value}),
	})
	own, others := *group.AttrGroupId(), cluster.SecurityGroupID(scope)
	for _, rule := range [][3]string{{"FromItself", own, own}, {"FromCluster", others, own}, {"ToCluster", own, others}} {
		awsec2.NewCfnSecurityGroupIngress(scope, &rule[0], &awsec2.CfnSecurityGroupIngressProps{SourceSecurityGroupId: &rule[1], GroupId: &rule[2], IpProtocol: jsii.String("-1")})
	}
}
