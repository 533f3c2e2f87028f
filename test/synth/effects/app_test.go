package effects_test

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseks"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseksv2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsrds"

	"github.com/ekskit/ekskit/constructs/addons"
	"github.com/ekskit/ekskit/constructs/autoscaler"
	"github.com/ekskit/ekskit/constructs/awsauth"
	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/karpenter"
	"github.com/ekskit/ekskit/constructs/kubectl"
	"github.com/ekskit/ekskit/stacks"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

// parts describes an app. Each part that is set is built, in this order, and in a stack of its own name.
type parts struct {
	// Stacks moves a part into another part's stack.
	Stacks map[string]string
	// UsesAwsAuth makes the cluster of FromCDK one of package awseks.
	UsesAwsAuth bool
	// RolePath is the app's eks.RolePathContext, and InstanceTags its call of eks.TagInstances.
	RolePath     string
	InstanceTags map[string]string

	// One of these gives the cluster.
	Cluster    *eks.ClusterProps
	Import     *eks.ImportProps
	Attributes *eks.ClusterAttributes
	FromCDK    *eks.FromCDKProps
	Publish    *eks.PublishProps
	Platform   *stacks.PlatformProps

	Endpoints      *eks.VpcEndpointsProps
	TeamVpc        *eks.ImportVpcProps
	Role           *eks.NodeRoleProps
	ImportedRole   *eks.ImportNodeRoleProps
	Nodes          *eks.NodegroupProps
	SelfManaged    *eks.SelfManagedGroupProps
	Fargate        *eks.FargateProfileProps
	Pools          *karpenter.AutoModePoolsProps
	External       *eks.ExternalComputeProps
	Policy         *eks.NodePolicyProps
	Entry          *eks.AccessEntryProps
	Addon          *eks.AddonProps
	Identity       *eks.PodIdentityProps
	Kubectl        *kubectl.Props
	Controllers    *addons.Props
	Chart          *kubectl.ChartProps
	Manifest       *kubectl.ManifestProps
	Autoscaler     *autoscaler.Props
	Karpenter      *karpenter.Props
	NodegroupStack *stacks.NodegroupStackProps
	AddonsStack    *stacks.AddonsStackProps
}

// A site is an app under construction.
type site struct {
	parts
	app     awscdk.App
	stacks  map[string]awscdk.Stack
	part    string
	cluster eks.ICluster
	role    eks.INodeRole // of the part Role or ImportedRole
}

func define(app awscdk.App, settings []setting) {
	s := &site{app: app, stacks: map[string]awscdk.Stack{}}
	for field, part := range reflect.ValueOf(&s.parts).Elem().Fields() {
		s.part = field.Name
		for i, set := range settings {
			// An overridden value must not be resolved, which could add a construct.
			overridden := slices.ContainsFunc(settings[i+1:], func(later setting) bool { return later.path == set.path })
			if path := steps(set.path); path[0] == s.part && !overridden {
				assign(part, path[1:], s.resolve(set.value))
			}
		}
		if !part.IsZero() {
			s.build(part)
		}
	}
	eks.TagInstances(app, s.InstanceTags)
}

func (s *site) resolve(v value) reflect.Value {
	resolved := reflect.ValueOf(v)
	if resolved.Kind() == reflect.Func && resolved.Type().In(0) == reflect.TypeOf(s) {
		return resolved.Call([]reflect.Value{reflect.ValueOf(s)})[0]
	}
	return resolved
}

// stack returns the stack of the part that is being built.
func (s *site) stack() awscdk.Stack {
	name := cmp.Or(s.Stacks[s.part], s.part)
	if s.stacks[name] == nil {
		s.stacks[name] = st.StackIn(s.app, name, account, region)
		s.stacks[name].Node().SetContext(new("availability-zones:account="+account+":region="+region), list{zoneA, zoneB, zoneC}) // in place of a lookup
	}
	return s.stacks[name]
}

func (s *site) build(part reflect.Value) {
	switch id := s.part; p := part.Interface().(type) {
	case string:
		s.app.Node().SetContext(new(eks.RolePathContext), p)
	case *eks.ClusterProps:
		s.cluster = eks.NewCluster(s.stack(), id, p)
	case *eks.ImportProps:
		s.cluster = eks.ImportCluster(s.stack(), id, p)
	case *eks.ClusterAttributes:
		s.cluster = eks.ClusterFromAttributes(s.stack(), id, p)
	case *eks.FromCDKProps:
		s.cluster = s.cdkCluster(p)
	case *eks.PublishProps:
		s.cluster = eks.PublishCluster(s.stack(), id, p)
	case *stacks.PlatformProps:
		s.cluster = stacks.NewPlatform(s.app, id, p).Cluster()
	case *eks.VpcEndpointsProps:
		eks.NewVpcEndpoints(s.stack(), id, p)
	case *eks.ImportVpcProps:
		useVpc(s.stack(), eks.ImportVpc(s.stack(), id, s.cluster, p))
	case *eks.NodeRoleProps:
		s.role = eks.NewNodeRole(s.stack(), id, s.cluster, p)
	case *eks.ImportNodeRoleProps:
		s.role = eks.ImportNodeRole(s.stack(), id, s.cluster, p)
	case *eks.NodegroupProps:
		eks.NewNodegroup(s.stack(), id, s.cluster, p)
	case *eks.SelfManagedGroupProps:
		eks.NewSelfManagedGroup(s.stack(), id, s.cluster, p)
	case *eks.FargateProfileProps:
		eks.NewFargateProfile(s.stack(), id, s.cluster, p)
	case *karpenter.AutoModePoolsProps:
		if pools := karpenter.NewAutoModePools(s.stack(), id, s.cluster, p); p.Kubectl == nil {
			pools.Manifests()
		}
	case *eks.ExternalComputeProps:
		eks.DeclareExternalCompute(s.stack(), id, s.cluster, p)
	case *eks.NodePolicyProps:
		eks.NewNodePolicy(s.stack(), id, s.cluster, p)
	case *eks.AccessEntryProps:
		eks.NewAccessEntry(s.stack(), id, s.cluster, p)
	case *eks.AddonProps:
		eks.NewAddon(s.stack(), id, s.cluster, p)
	case *eks.PodIdentityProps:
		eks.NewPodIdentity(s.stack(), id, s.cluster, p)
	case *kubectl.Props:
		useKubectl(kubectl.New(s.stack(), id, s.cluster, p), p)
	case *addons.Props:
		addons.New(s.stack(), id, s.cluster, p)
	case *kubectl.ChartProps:
		kubectl.NewChart(s.stack(), id, s.cluster, p)
	case *kubectl.ManifestProps:
		kubectl.NewManifest(s.stack(), id, s.cluster, p)
	case *autoscaler.Props:
		autoscaler.New(s.stack(), id, s.cluster, p)
	case *karpenter.Props:
		if k := karpenter.New(s.stack(), id, s.cluster, p); p.Kubectl == nil {
			k.Manifests()
		}
	case *stacks.NodegroupStackProps:
		stacks.NewNodegroupStack(s.app, id, s.cluster, p)
	case *stacks.AddonsStackProps:
		stacks.NewAddonsStack(s.app, id, s.cluster, p)
	}
}

// cdkCluster follows the props, which must agree with it.
func (s *site) cdkCluster(p *eks.FromCDKProps) eks.ICluster {
	if s.UsesAwsAuth {
		return awsauth.ClusterFromCDK(s.stack(), s.part, awseks.NewCluster(s.stack(), new("Made"), &awseks.ClusterProps{
			ClusterName: &p.Name, Version: awseks.KubernetesVersion_Of(&p.Version), Vpc: existingVpc(s), DefaultCapacity: new(0.0),
			AuthenticationMode: awseks.AuthenticationMode(p.AuthenticationMode), KubectlLayer: layer(s.stack()),
		}), p)
	}
	vpcOf := existingVpc
	if p.PrivateSubnetGroup+p.PublicSubnetGroup != "" {
		vpcOf = groupedVpc
	}
	return eks.ClusterFromCDK(s.stack(), s.part, awseksv2.NewCluster(s.stack(), new("Made"), &awseksv2.ClusterProps{
		ClusterName: &p.Name, Version: awseksv2.KubernetesVersion_Of(&p.Version), Vpc: vpcOf(s), DefaultCapacity: new(0.0),
		DefaultCapacityType: awseksv2.DefaultCapacityType_NODEGROUP,
	}), p)
}

// useKubectl adds what the props are there for.
func useKubectl(cluster awseksv2.ICluster, p *kubectl.Props) {
	cluster.AddHelmChart(new("Chart"), &awseksv2.HelmChartOptions{Chart: new("web"), Repository: new("https://example.com/charts")})
	if p.IRSA || p.OIDCProviderArn != "" {
		cluster.AddServiceAccount(new("Account"), nil)
	}
}

// useVpc reads the VPC's subnets and its range.
func useVpc(stack awscdk.Stack, vpc awsec2.IVpc) {
	awsrds.NewSubnetGroup(stack, new("Subnets"), &awsrds.SubnetGroupProps{Vpc: vpc, Description: new("database")})
	group := awsec2.NewSecurityGroup(stack, new("Database"), &awsec2.SecurityGroupProps{Vpc: vpc})
	group.AddIngressRule(awsec2.Peer_Ipv4(vpc.VpcCidrBlock()), awsec2.Port_POSTGRES(), nil, nil)
}
