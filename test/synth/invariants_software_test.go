package synth_test

import (
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseks"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/addons"
	"github.com/ekskit/ekskit/constructs/awsauth"
	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/kubectl"
	"github.com/ekskit/ekskit/stacks"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

// The invariants of invariants_test.go, for controllers, charts and manifests.

// softwareProducer has add-ons of each tier, and an object through CDK's own method, which all take turns with the consumers'.
func softwareProducer(stack awscdk.Stack) eks.ICluster {
	cluster := prod(stack)
	eks.NewAddon(stack, "Dns", cluster, &eks.AddonProps{Name: "coredns"})
	eks.NewAddon(stack, "Snapshots", cluster, &eks.AddonProps{Name: "snapshot-controller"})
	kubectl.New(stack, "Kubectl", cluster, withKubectl()).AddManifest(new("Settings"), &map[string]any{
		"apiVersion": "v1", "kind": "Service", "metadata": map[string]string{"name": "a"},
	})
	return cluster
}

// addOtherSoftware takes the routes that softwareKinds leaves out: the first tier, a function in the VPC, and the preset.
func addOtherSoftware(stack awscdk.Stack, cluster eks.ICluster) {
	chart := softwareChart()
	chart.First, chart.Release, chart.Kubectl.InVpc = true, "network", true
	kubectl.NewChart(stack, "First", cluster, &chart)
	addDrainedGroupAndPreset(stack, cluster)
}

func addDrainedGroupAndPreset(stack awscdk.Stack, cluster eks.ICluster) {
	preset := []eks.PolicyPreset{eks.PresetLoadBalancerController}
	eks.NewSelfManagedGroup(stack, "Drained", cluster, &eks.SelfManagedGroupProps{DrainSeconds: 300})
	eks.NewNodePolicy(stack, "Policy", cluster, &eks.NodePolicyProps{Presets: preset})
	eks.NewPodIdentity(stack, "Pod", cluster, &eks.PodIdentityProps{Namespace: "a", ServiceAccount: "b", Presets: preset})
}

func TestSoftwareNeverChangesTheProducer(t *testing.T) {
	underEachReferenceStrength(t, func(t *testing.T, context st.Context) {
		alone, used := st.App(t, context), st.App(t, context)
		softwareProducer(st.Stack(alone, "cluster"))
		cluster := softwareProducer(st.Stack(used, "cluster"))
		addOtherSoftware(st.Stack(used, "other"), cluster)
		for n, kind := range softwareKinds() {
			if stack := st.Stack(used, kind.id); n%2 == 0 {
				kind.create(stack, cluster, true)
			} else {
				kind.create(stack, importProd(stack), true)
			}
		}
		assembly := st.Synth(t, used)
		assert.Equal(t, st.Synth(t, alone).Templates["cluster"].Text, assembly.Templates["cluster"].Text)
		assert.Empty(t, assembly.Dependencies["cluster"])
		delete(assembly.Templates, "cluster")
		require.Len(t, assembly.Templates, len(softwareKinds())+1)
		for name, template := range assembly.Templates {
			assert.Contains(t, assembly.Dependencies[name], "cluster", name)
			assert.NotContains(t, template.Text, "GetStackOutput", name)
			assert.Empty(t, template.Exports(), "%s takes its turn with no export", name)
		}
	})
}

// A consumer's controller must not put the cluster's own add-ons and objects in order.
func TestSoftwareLeavesTheOrderInOtherStacksAlone(t *testing.T) {
	build := func(withController bool) st.Assembly {
		app := st.App(t)
		home := st.Stack(app, "cluster")
		cluster := softwareProducer(home)
		kubectl.NewChart(home, "Chart", cluster, new(softwareChart()))
		if withController {
			addons.NewLoadBalancerController(st.Stack(app, "ingress"), "Ingress", cluster, softwareProps(withKubectl()).LoadBalancerController)
		}
		return st.Synth(t, app)
	}
	used := build(true)
	assert.Equal(t, build(false).Templates["cluster"].Text, used.Templates["cluster"].Text)
	assert.Empty(t, used.Dependencies["cluster"])
}

// One strength of reference is enough, since TestSoftwareNeverChangesTheProducer finds no automatic one under any.
func TestSoftwareIsTheSameHandedOrImported(t *testing.T) {
	consumers := func(app awscdk.App, clusterFor func(awscdk.Stack) eks.ICluster) (helmValues []string) {
		software, other := st.StackIn(app, "software", account, "us-east-1"), st.StackIn(app, "other", account, "us-east-1")
		cluster := clusterFor(software)
		for _, kind := range softwareKinds() {
			helmValues = append(helmValues, softwareValues(kind.create(software, cluster, true)))
		}
		addOtherSoftware(other, clusterFor(other))
		return helmValues
	}
	imported := func(stack awscdk.Stack) eks.ICluster { return importProd(stack) }
	together, apart, importedFirst := st.App(t), st.App(t), st.App(t)
	cluster := softwareProducer(st.StackIn(together, "cluster", account, "us-east-1"))
	helmValues := consumers(together, func(awscdk.Stack) eks.ICluster { return cluster })
	assert.Equal(t, helmValues, consumers(apart, imported))
	consumers(importedFirst, imported)
	softwareProducer(st.StackIn(importedFirst, "cluster", account, "us-east-1"))

	want, late := st.Synth(t, together), st.Synth(t, importedFirst)
	texts := softwareTexts(want)
	assert.Equal(t, texts, softwareTexts(late))
	assert.Equal(t, want.Dependencies, late.Dependencies)
	assert.Empty(t, late.Dependencies["cluster"])
	delete(texts, "cluster")
	assert.Equal(t, texts, softwareTexts(st.Synth(t, apart)))
}

func TestSoftwareCannotReachAwsAuth(t *testing.T) {
	build := func(consumers bool) st.Assembly {
		app := st.App(t)
		stack := st.Stack(app, "legacy")
		cluster := awsauth.ClusterFromCDK(stack, "Nodes", legacyCluster(stack, awseks.AuthenticationMode_API_AND_CONFIG_MAP), &eks.FromCDKProps{Name: "legacy", Version: "1.35"})
		if consumers {
			everySoftware(st.Stack(app, "software"), cluster, true)
		}
		return st.Synth(t, app)
	}
	alone, used := build(false), build(true)
	require.Contains(t, alone.Templates["legacy"].Text, "aws-auth")
	assert.Equal(t, alone.Templates["legacy"].Text, used.Templates["legacy"].Text)
	assert.NotContains(t, used.Templates["software"].Text, "aws-auth")
}

func TestSoftwareIsPlainCloudFormationWithoutKubectl(t *testing.T) {
	underEachReferenceStrength(t, func(t *testing.T, context st.Context) {
		app, p := st.App(t, context, flagsThatAddAssets), softwareProps(nil)
		p.CertManager.Identity.OIDCProviderArn, p.LoadBalancerController.Identity.OIDCProviderArn = oidcProvider, oidcProvider
		platform := stacks.NewPlatform(app, "prod", &stacks.PlatformProps{
			StackProps: awscdk.StackProps{Env: &awscdk.Environment{Account: new(account), Region: new("us-east-1")}},
			Cluster:    eks.ClusterProps{Name: "prod", Version: "1.35"}, Controllers: p,
		})
		addDrainedGroupAndPreset(st.StackIn(app, "nodes", account, "us-east-1"), platform.Cluster())
		assembly := st.Synth(t, app)
		require.Len(t, assembly.Templates["prod/addons"].All("EKS::Addon"), 10)
		assertPlainCloudFormation(t, assembly, "AutoScaling|EC2|EKS|Events|IAM|Logs|SQS|SSM")
	})
}
