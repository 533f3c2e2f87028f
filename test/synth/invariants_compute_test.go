package synth_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseks"
	"github.com/aws/aws-cdk-go/awscdk/v2/awskms"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/awsauth"
	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/karpenter"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

// The invariants of invariants_test.go, for each kind of compute but the plain nodegroup.

const existingProfileArn = "arn:aws:iam::111122223333:instance-profile/Nodes"

func inZone(zone string) eks.SubnetSelection { return eks.SubnetSelection{Zones: []string{zone}} }

func profileFor(namespace string) eks.FargateProfileProps {
	return eks.FargateProfileProps{Selectors: []eks.FargateSelector{{Namespace: namespace}}}
}

// poolsNamed returns a pool, its class and their role, all of one name.
func poolsNamed(name string) karpenter.AutoModePoolsProps {
	return karpenter.AutoModePoolsProps{
		NodeRole:    eks.NodeRoleProps{Name: name},
		NodeClasses: map[string]karpenter.AutoModeClass{name: {}},
		NodePools:   map[string]karpenter.NodePool{name: {NodeClass: name}},
	}
}

func importAutoProd(scope constructs.Construct) eks.ICluster {
	return eks.ImportCluster(scope, "Cluster", &eks.ImportProps{Name: "prod", Version: "1.35", AutoMode: true})
}

// A computeUse adds one kind of compute to a consumer. name is unique in the app.
type computeUse struct {
	id                          string
	needsAutoMode, needsKubectl bool
	add                         func(scope constructs.Construct, name string, cluster eks.ICluster)
}

func selfManagedUse(id string, p eks.SelfManagedGroupProps) computeUse {
	return computeUse{id: id, add: func(scope constructs.Construct, _ string, cluster eks.ICluster) {
		eks.NewSelfManagedGroup(scope, "Group", cluster, &p)
	}}
}

var computeUses = []computeUse{
	{id: "Fargate", add: func(scope constructs.Construct, name string, cluster eks.ICluster) {
		profile := eks.NewFargateProfile(scope, "Profile", cluster, new(profileFor(name)))
		awskms.NewKey(scope, new("Key"), nil).GrantDecrypt(profile.Grantee())
	}},
	{id: "ZonalFargate", add: func(scope constructs.Construct, name string, cluster eks.ICluster) {
		p := profileFor(name)
		p.Subnets, p.ExistingRoleArn = inZone("us-east-1a"), pathedRole+name
		eks.NewFargateProfile(scope, "Profile", cluster, &p)
	}},
	selfManagedUse("SelfManaged", eks.SelfManagedGroupProps{}),
	selfManagedUse("Pinned", eks.SelfManagedGroupProps{OS: eks.Bottlerocket, ReleaseVersion: "1.50.0", Capacity: eks.Spot, Subnets: eks.SubnetSelection{Public: true}}),
	selfManagedUse("OwnImage", eks.SelfManagedGroupProps{ImageID: imageID}),
	selfManagedUse("SelfManagedEFA", eks.SelfManagedGroupProps{InstanceTypes: []string{"p4d.24xlarge"}, EFA: true, Subnets: inZone("us-east-1a")}),
	selfManagedUse("Reachable", eks.SelfManagedGroupProps{
		SSH: everySSHProp(), OS: eks.AL2, ImageID: imageID, Bootstrap: ownBootstrap, LoadBalancerNames: []string{"web"}, Metrics: []string{eks.AllMetrics},
	}),
	selfManagedUse("ExistingProfile", eks.SelfManagedGroupProps{InstanceProfileArn: existingProfileArn}),
	{id: "ExistingProfileOfSharedRole", add: func(scope constructs.Construct, _ string, cluster eks.ICluster) {
		eks.NewSelfManagedGroup(scope, "Group", cluster, &eks.SelfManagedGroupProps{InstanceProfileArn: existingProfileArn, NodeRole: cluster.NodeRole()})
	}},
	{id: "ManagedEFA", add: func(scope constructs.Construct, _ string, cluster eks.ICluster) {
		eks.NewNodegroup(scope, "Group", cluster, &props{InstanceTypes: []string{"p4d.24xlarge"}, EFA: true, EFAOnly: true, Subnets: inZone("us-east-1a")})
	}},
	{id: "Pools", needsAutoMode: true, add: func(scope constructs.Construct, name string, cluster eks.ICluster) {
		manifests := karpenter.NewAutoModePools(scope, "Pools", cluster, new(poolsNamed(name))).Manifests()
		awscdk.NewCfnOutput(scope, new("Manifests"), &awscdk.CfnOutputProps{Value: &manifests})
	}},
	{id: "AppliedPools", needsAutoMode: true, needsKubectl: true, add: func(scope constructs.Construct, name string, cluster eks.ICluster) {
		p := poolsNamed(name)
		p.NodeRole.Name, p.Kubectl, p.NodePools[name+"-built-in"] = "", withKubectl(), karpenter.NodePool{}
		karpenter.NewAutoModePools(scope, "Pools", cluster, &p)
	}},
	{id: "BuiltInRole", needsAutoMode: true, add: func(scope constructs.Construct, _ string, cluster eks.ICluster) {
		role := eks.ImportNodeRole(scope, "Role", cluster, &eks.ImportNodeRoleProps{ExportKey: eks.AutoModeRoleKey})
		awskms.NewKey(scope, new("Key"), nil).GrantDecrypt(role.Grantee(scope))
	}},
}

func addCompute(stack awscdk.Stack, cluster eks.ICluster, uses ...computeUse) {
	for i, use := range uses {
		use.add(constructs.NewConstruct(stack, &use.id), fmt.Sprint(*stack.StackName(), "-", i), cluster)
	}
}

// A computeProducer is a cluster's stack. Each has a Fargate profile, which must take its turn among the consumers'.
type computeProducer struct{ autoMode bool }

func (p computeProducer) create(stack awscdk.Stack) eks.ICluster {
	cluster := prod(stack, func(c *eks.ClusterProps) { c.AutoMode.Enabled = p.autoMode })
	eks.NewFargateProfile(stack, "System", cluster, new(profileFor("kube-system")))
	return cluster
}

func (p computeProducer) importInto(stack awscdk.Stack) eks.ICluster {
	if p.autoMode {
		return importAutoProd(stack)
	}
	return importProd(stack)
}

func (p computeProducer) uses() []computeUse {
	return slices.DeleteFunc(slices.Clone(computeUses), func(use computeUse) bool { return use.needsAutoMode && !p.autoMode })
}

func forEachProducer(t *testing.T, test func(t *testing.T, context st.Context, producer computeProducer)) {
	t.Helper()
	for name, producer := range map[string]computeProducer{"standard": {}, "Auto Mode": {autoMode: true}} {
		t.Run(name, func(t *testing.T) {
			underEachReferenceStrength(t, func(t *testing.T, context st.Context) { test(t, context, producer) })
		})
	}
}

func TestComputeNeverChangesTheProducer(t *testing.T) {
	forEachProducer(t, func(t *testing.T, context st.Context, producer computeProducer) {
		uses := producer.uses()
		withConsumers := func(count int) st.Assembly {
			app := st.App(t, context)
			cluster := producer.create(st.Stack(app, "cluster"))
			for n := range count {
				switch stack, use := st.Stack(app, fmt.Sprint("consumer", n)), uses[n%len(uses)]; {
				case count == 1:
					addCompute(stack, cluster, uses...)
				case n < len(uses): // the single consumer was handed the cluster
					addCompute(stack, producer.importInto(stack), use)
				default:
					addCompute(stack, cluster, use)
				}
			}
			return st.Synth(t, app)
		}
		alone := withConsumers(0).Templates["cluster"].Text
		for _, count := range []int{1, 20} {
			assembly := withConsumers(count)
			assert.Equal(t, alone, assembly.Templates["cluster"].Text, "with %d consumers", count)
			assert.Empty(t, assembly.Dependencies["cluster"])
			for n := range count {
				name := fmt.Sprint("consumer", n)
				assert.Contains(t, assembly.Dependencies[name], "cluster", "%s, with %s", name, uses[n%len(uses)].id)
				assert.NotContains(t, assembly.Templates[name].Text, "GetStackOutput")
				assert.NotContains(t, assembly.Templates[name].Text, "ExportsOutput", "profiles wait for each other with no automatic export")
			}
		}
	})
}

func TestComputeIsTheSameHandedOrImported(t *testing.T) {
	forEachProducer(t, func(t *testing.T, context st.Context, producer computeProducer) {
		together := st.App(t, context)
		cluster := producer.create(st.Stack(together, "cluster"))
		addCompute(st.Stack(together, "consumer"), cluster, producer.uses()...)

		imported := func() awscdk.App {
			app := st.App(t, context)
			stack := st.Stack(app, "consumer")
			addCompute(stack, producer.importInto(stack), producer.uses()...)
			return app
		}
		apart, importedFirst := imported(), imported()
		producer.create(st.Stack(importedFirst, "cluster"))

		want, late := st.Synth(t, together), st.Synth(t, importedFirst)
		require.Len(t, want.Templates["consumer"].All("AutoScaling::AutoScalingGroup"), 7)
		assert.Equal(t, want.Templates["consumer"].Text, st.Synth(t, apart).Templates["consumer"].Text)
		assert.Equal(t, want.Templates["consumer"].Text, late.Templates["consumer"].Text)

		// The consumer's profiles were declared first here, and still come second.
		assert.Equal(t, want.Templates["cluster"].Text, late.Templates["cluster"].Text)
		assert.Equal(t, []string{"cluster"}, late.Dependencies["consumer"])
		assert.Empty(t, late.Dependencies["cluster"])
	})
}

func TestComputeCannotReachAwsAuth(t *testing.T) {
	underEachReferenceStrength(t, func(t *testing.T, context st.Context) {
		build := func(consumers bool) st.Assembly {
			app := st.App(t, context)
			stack := st.Stack(app, "legacy")
			cluster := awsauth.ClusterFromCDK(stack, "Nodes", legacyCluster(stack, awseks.AuthenticationMode_API_AND_CONFIG_MAP), &eks.FromCDKProps{
				Name: "legacy", Version: "1.35", AutoMode: true, ServiceCIDR: "172.20.0.0/16", PrivateSubnets: twoSubnets,
				PublicSubnets: []eks.Subnet{{ID: "subnet-0123456789abcdef2", Zone: "us-east-1a"}},
			})
			awsauth.NewFargateProfile(stack, "System", cluster, new(profileFor("kube-system")))
			if consumers {
				addCompute(st.Stack(app, "workers"), cluster, computeUses...)
			}
			return st.Synth(t, app)
		}
		alone, used := build(false), build(true)
		require.Contains(t, alone.Templates["legacy"].One(t, kubeManifest).Text("Manifest"), "system:node-proxier", "package awsauth maps its own profile")
		assert.Equal(t, alone.Templates["legacy"].Text, used.Templates["legacy"].Text)
		assert.NotContains(t, used.Templates["workers"].Text, "aws-auth")
	})
}

func TestComputeIsPlainCloudFormation(t *testing.T) {
	forEachProducer(t, func(t *testing.T, context st.Context, producer computeProducer) {
		app := st.App(t, context, flagsThatAddAssets)
		cluster := producer.create(st.StackIn(app, "cluster", account, "us-east-1"))
		uses := slices.DeleteFunc(producer.uses(), func(use computeUse) bool { return use.needsKubectl })
		addCompute(st.StackIn(app, "consumer", account, "us-east-1"), cluster, uses...)
		assertPlainCloudFormation(t, st.Synth(t, app), "AutoScaling|EC2|EKS|IAM|SSM|Logs|KMS")
	})
}
