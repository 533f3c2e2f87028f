package synth_test

import (
	"fmt"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/karpenter"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

// The invariants of invariants_test.go, for what a team adds to a private or a published cluster.

const targetArn = "arn:aws:iam::444455556666:role/Target"

// vpcWithGroups has the private groups nodes, control and pods, and the public group edge, in two zones.
func vpcWithGroups(scope constructs.Construct, region string) awsec2.IVpc {
	ids := func(prefix string, groups ...string) (all []*string) {
		for _, group := range groups {
			all = append(all, new(prefix+"-0123456789abcde"+group+"0"), new(prefix+"-0123456789abcde"+group+"1"))
		}
		return all
	}
	return awsec2.Vpc_FromVpcAttributes(scope, new("Grouped"), &awsec2.VpcAttributes{
		VpcId: new("vpc-0123456789abcdef0"), VpcCidrBlock: new("10.0.0.0/16"), AvailabilityZones: jsii.Strings(region+"a", region+"b"),
		PrivateSubnetNames: jsii.Strings("nodes", "control", "pods"), PublicSubnetNames: jsii.Strings("edge"),
		PrivateSubnetIds: new(ids("subnet", "a", "b", "c")), PrivateSubnetRouteTableIds: new(ids("rtb", "a", "b", "c")),
		PublicSubnetIds: new(ids("subnet", "d")), PublicSubnetRouteTableIds: new(ids("rtb", "d")),
	})
}

// describedProd has every value that PublishCluster publishes.
func describedProd() eks.ClusterAttributes {
	return eks.ClusterAttributes{
		Name: "prod", Version: "1.35", VpcID: "vpc-0123456789abcdef0", VpcCIDR: "10.0.0.0/16", SecurityGroupID: "sg-0123456789abcdef0", PrivateSubnets: twoSubnets,
		PublicSubnets: []eks.Subnet{{ID: "subnet-0123456789abcdef2", Zone: "us-east-1a"}, {ID: "subnet-0123456789abcdef3", Zone: "us-east-1b"}},
		Endpoint:      "https://example.com", CertificateAuthority: "Q0E=", ServiceCIDR: "10.100.0.0/16", OIDCIssuer: "https://example.com/id/1",
	}
}

// readVpc puts every value of a VPC in a template, since ImportVpc reads only what lands there.
func readVpc(scope constructs.Construct, vpc awsec2.IVpc) {
	values := append([]*string{vpc.VpcId(), vpc.VpcCidrBlock()}, *vpc.AvailabilityZones()...)
	for _, subnet := range append(*vpc.PrivateSubnets(), *vpc.PublicSubnets()...) {
		values = append(values, subnet.SubnetId())
	}
	id := "Read" + *vpc.Node().Id()
	awscdk.NewCfnOutput(scope, &id, &awscdk.CfnOutputProps{Value: awscdk.Fn_Join(new(" "), &values)})
	awscdk.NewCfnWaitConditionHandle(scope, new(id+"NeverEmpty"), nil)
}

// teamProducers each make a cluster in two zones, whose pods have prefixes in subnets of their own.
var teamProducers = map[string]func(awscdk.Stack) eks.ICluster{
	"own VPC": func(stack awscdk.Stack) eks.ICluster {
		return prod(stack, func(p *eks.ClusterProps) {
			p.NewVpc = eks.VpcProps{Zones: []string{"us-east-1a", "us-east-1b"}, NAT: eks.NATNone, Endpoints: true, MoreEndpoints: []string{"sqs"}}
			p.PodNetwork, p.RolePath = eks.PodNetwork{PrefixDelegation: true, CIDR: "100.64.0.0/16", NetworkPolicy: true}, "/platform/"
			p.APIClients.CIDRs = []string{"192.168.0.0/20"}
		})
	},
	"subnet groups": func(stack awscdk.Stack) eks.ICluster {
		vpc := vpcWithGroups(stack, "us-east-1")
		eks.NewVpcEndpoints(stack, "Endpoints", &eks.VpcEndpointsProps{Vpc: vpc, SubnetGroup: "nodes"})
		return prod(stack, func(p *eks.ClusterProps) {
			p.Vpc, p.PrivateSubnetGroup, p.ControlPlaneSubnetGroup, p.ServiceCIDR = vpc, "nodes", "control", "172.20.0.0/16"
			p.PodNetwork = eks.PodNetwork{PrefixDelegation: true, SubnetGroup: "pods"}
		})
	},
	"published": func(stack awscdk.Stack) eks.ICluster {
		attributes := describedProd()
		attributes.PrefixDelegation, attributes.CustomNetworking = true, true
		return eks.PublishCluster(stack, "Cluster", &eks.PublishProps{Cluster: attributes})
	},
}

func importForTeam(stack awscdk.Stack) eks.ICluster {
	return eks.ImportCluster(stack, "Cluster", &eks.ImportProps{Name: "prod", Version: "1.35", PrefixDelegation: true, CustomNetworking: true})
}

// addTeam tags the stack's instances both before and after it defines them.
func addTeam(stack awscdk.Stack, cluster eks.ICluster, n int) {
	eks.TagInstances(stack, map[string]string{"cost-center": "57"})
	vpc := eks.ImportVpc(stack, "Counted", cluster, &eks.ImportVpcProps{ZoneCount: 2})
	readVpc(stack, vpc)
	readVpc(stack, eks.ImportVpc(stack, "Named", cluster, &eks.ImportVpcProps{Zones: []string{"us-east-1b", "us-east-1a"}}))

	database := addAurora(stack, vpc).Connections()
	managed := eks.NewNodegroup(stack, "Managed", cluster, &props{OwnSecurityGroup: true, ImageID: imageID}).SecurityGroup()
	database.AllowDefaultPortFrom(managed, nil)
	database.AllowDefaultPortFrom(eks.NewSelfManagedGroup(stack, "Own", cluster, &eks.SelfManagedGroupProps{OwnSecurityGroup: true}).SecurityGroup(), nil)
	cluster.SecurityGroup(stack).Connections().AllowFrom(managed, awsec2.Port_HTTP(), nil)

	eks.NewPodIdentity(stack, "Identity", cluster, &eks.PodIdentityProps{
		Namespace: "apps", ServiceAccount: fmt.Sprint("app", n), RolePath: "/shop/", TargetRoleArn: targetArn, DisableSessionTags: new(true), SessionPolicy: readObjects,
	})
	if n == 0 {
		karpenter.New(stack, "Karpenter", cluster, &karpenter.Props{
			Version: "1.14.1", IsolatedVpc: true, RolePath: "/shop/", Mirror: eks.Mirror{Images: "registry.example.com/public"},
		})
	}
	eks.TagInstances(stack, map[string]string{"team": "shop"})
}

func forEachTeamProducer(t *testing.T, test func(t *testing.T, context st.Context, create func(awscdk.Stack) eks.ICluster)) {
	t.Helper()
	for name, create := range teamProducers {
		t.Run(name, func(t *testing.T) {
			underEachReferenceStrength(t, func(t *testing.T, context st.Context) { test(t, context, create) })
		})
	}
}

func TestTeamsNeverChangeTheProducer(t *testing.T) {
	forEachTeamProducer(t, func(t *testing.T, context st.Context, create func(awscdk.Stack) eks.ICluster) {
		alone, used := st.App(t, context), st.App(t, context)
		create(st.Stack(alone, "cluster"))
		addTeam(st.Stack(used, "handed"), create(st.Stack(used, "cluster")), 0)
		importer := st.Stack(used, "importer")
		addTeam(importer, importForTeam(importer), 1)

		assembly := st.Synth(t, used)
		producer := assembly.Templates["cluster"]
		assert.Equal(t, st.Synth(t, alone).Templates["cluster"].Text, producer.Text)
		assert.Empty(t, assembly.Dependencies["cluster"])
		for _, name := range []string{"handed", "importer"} {
			assert.Equal(t, []string{"cluster"}, assembly.Dependencies[name])
			assert.NotContains(t, assembly.Templates[name].Text, "GetStackOutput")
			require.Contains(t, parameterNames(assembly.Templates[name]), "/ekskit/prod/vpc/2-zones/private")
			for _, parameter := range parameterNames(assembly.Templates[name]) {
				assert.Contains(t, producer.Published(), parameter)
			}
		}
	})
}

func TestTeamIsTheSameHandedOrImported(t *testing.T) {
	forEachTeamProducer(t, func(t *testing.T, context st.Context, create func(awscdk.Stack) eks.ICluster) {
		together := st.App(t, context)
		cluster := create(st.Stack(together, "cluster"))
		addTeam(st.Stack(together, "team"), cluster, 0)

		imported := func() awscdk.App {
			app := st.App(t, context)
			stack := st.Stack(app, "team")
			addTeam(stack, importForTeam(stack), 0)
			return app
		}
		apart, importedFirst := imported(), imported()
		create(st.Stack(importedFirst, "cluster"))

		want, late := st.Synth(t, together), st.Synth(t, importedFirst)
		require.Contains(t, want.Templates["team"].One(t, "EC2::LaunchTemplate", "Managed").JSON("LaunchTemplateData.TagSpecifications"), "shop")
		assert.Equal(t, want.Templates["team"].Text, st.Synth(t, apart).Templates["team"].Text)
		assert.Equal(t, want.Templates["team"].Text, late.Templates["team"].Text)
		assert.Equal(t, want.Templates["cluster"].Text, late.Templates["cluster"].Text)
		assert.Equal(t, []string{"cluster"}, late.Dependencies["team"])
	})
}

func TestTeamsArePlainCloudFormation(t *testing.T) {
	forEachTeamProducer(t, func(t *testing.T, context st.Context, create func(awscdk.Stack) eks.ICluster) {
		app := st.App(t, context, flagsThatAddAssets, st.Context{eks.RolePathContext: "/company/"})
		addTeam(st.StackIn(app, "team", account, "us-east-1"), create(st.StackIn(app, "cluster", account, "us-east-1")), 0)
		assertPlainCloudFormation(t, st.Synth(t, app), "AutoScaling|CloudFormation|EC2|EKS|Events|IAM|Logs|RDS|SecretsManager|SQS|SSM")
	})
}

// The target's stack is in another account, where it can read nothing of the identity's.
func TestATargetRoleNeverChangesTheIdentitysStack(t *testing.T) {
	underEachReferenceStrength(t, func(t *testing.T, context st.Context) {
		build := func(withTarget bool) st.Assembly {
			app := st.App(t, context)
			stack := st.StackIn(app, "team", account, "us-east-1")
			identity := eks.NewPodIdentity(stack, "Identity", importProd(stack), &eks.PodIdentityProps{Namespace: "a", ServiceAccount: "b", RoleName: "app", TargetRoleArn: targetArn})
			if withTarget {
				awsiam.NewRole(st.StackIn(app, "data", "444455556666", "us-east-1"), new("Target"), &awsiam.RoleProps{AssumedBy: identity.TargetPrincipal()})
			}
			return st.Synth(t, app)
		}
		both := build(true)
		assert.Equal(t, build(false).Templates["team"].Text, both.Templates["team"].Text)
		assert.Empty(t, both.Dependencies["data"])
		assert.Contains(t, both.Templates["data"].One(t, "IAM::Role").JSON("AssumeRolePolicyDocument"), "arn:aws:iam::"+account+":role/app")
	})
}
