package synth_test

import (
	"fmt"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/autoscaler"
	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/karpenter"
	"github.com/ekskit/ekskit/stacks"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

// An error cannot be acknowledged, so these valid programs must get none.

var autoscaled = props{Scaling: eks.Scaling{Max: 10, OmitDesired: true}}

func TestAutoscaledNodesCountAsRunning(t *testing.T) {
	app := st.App(t)
	home := st.Stack(app, "cluster")
	cluster := prod(home)
	eks.NewAddon(home, "Dns", cluster, &eks.AddonProps{Name: "coredns"})
	eks.NewNodegroup(home, "Nodes", cluster, &autoscaled)
	assembly := st.Synth(t, app)
	assert.Empty(t, assembly.Warnings)
	template := assembly.Templates["cluster"]
	assert.True(t, template.ComesAfter(template.One(t, "EKS::Addon", "Dns"), template.One(t, "EKS::Nodegroup")))

	app = st.App(t)
	for _, stage := range []string{"dev", "live"} {
		stacks.NewPlatform(awscdk.NewStage(app, &stage, nil), "prod", &stacks.PlatformProps{
			Cluster:         eks.ClusterProps{Name: "prod", Version: "1.35", Admins: []string{adminArn}},
			NodegroupStacks: map[string]stacks.NodegroupStackProps{"nodes": {Nodegroups: map[string]props{"Nodes": autoscaled}}},
			Addons:          map[string]eks.AddonProps{"coredns": {}},
		})
	}
	assembly = st.Synth(t, app)
	assert.Empty(t, assembly.Warnings)
	assert.Equal(t, []string{"live/prod/cluster", "live/prod/nodes"}, assembly.Dependencies["live/prod/addons"])
}

func TestAutoscaledNodesMayComeAfterTheirAutoscaler(t *testing.T) {
	for name, order := range map[string]func(gpu awscdk.Stack, addons *stacks.AddonsStack){
		"by hand": func(gpu awscdk.Stack, addons *stacks.AddonsStack) { gpu.AddStackDependency(addons, nil) },
		"by a reference": func(gpu awscdk.Stack, addons *stacks.AddonsStack) {
			awscdk.NewCfnOutput(gpu, new("Role"), &awscdk.CfnOutputProps{Value: new(addons.Autoscaler().Controller().RoleArn())})
		},
	} {
		app := st.App(t)
		cluster, gpu := prod(st.Stack(app, "cluster")), st.Stack(app, "gpu")
		eks.NewNodegroup(st.Stack(app, "system"), "Nodes", cluster, nil)
		eks.NewNodegroup(gpu, "Nodes", cluster, &autoscaled)
		order(gpu, stacks.NewAddonsStack(app, "addons", cluster, &stacks.AddonsStackProps{Autoscaler: &autoscaler.Props{}}))
		dependencies := st.Synth(t, app).Dependencies
		assert.Equal(t, []string{"cluster", "system"}, dependencies["addons"], name)
		assert.Contains(t, dependencies["gpu"], "addons", name)
	}

	app, stack, cluster := workers(t)
	addon := eks.NewAddon(stack, "Dns", cluster, &eks.AddonProps{Name: "coredns"})
	eks.NewNodegroup(stack, "Nodes", cluster, &autoscaled).Node().AddDependency(addon)
	template := st.Synth(t, app).Templates["workers"]
	assert.Empty(t, template.One(t, "EKS::Addon").DependsOn)
	assert.True(t, template.ComesAfter(template.One(t, "EKS::Nodegroup"), template.One(t, "EKS::Addon")))
}

func TestWaitingForAutoscaledNodesClosesNoCycle(t *testing.T) {
	dns := &eks.AddonProps{Name: "coredns"}
	nested := func(stack awscdk.Stack) awscdk.NestedStack { return awscdk.NewNestedStack(stack, new("Inner"), nil) }
	for name, build := range map[string]func(awscdk.Stack){
		"the nodes use the waiter's role": func(s awscdk.Stack) {
			cluster, group := importProd(s), autoscaled
			k := karpenter.New(s, "Karpenter", cluster, &karpenter.Props{Version: "1.14"})
			eks.WaitForNodes(k, cluster)
			group.NodeRole = k.NodeRole()
			eks.NewNodegroup(s, "Nodes", cluster, &group)
		},
		"the launch template refers to the waiter": func(s awscdk.Stack) {
			cluster, group := importProd(s), autoscaled
			group.Scripts = []string{"echo " + *eks.NewAddon(s, "Dns", cluster, dns).CfnAddon().AttrArn()}
			eks.NewNodegroup(s, "Nodes", cluster, &group)
		},
		"a tag refers to the waiter": func(s awscdk.Stack) {
			cluster, group := importProd(s), autoscaled
			group.Tags = map[string]string{"dns": *eks.NewAddon(s, "Dns", cluster, dns).CfnAddon().Ref()}
			eks.NewNodegroup(s, "Nodes", cluster, &group)
		},
		"the waiter is nested with the cluster": func(s awscdk.Stack) {
			inner := nested(s)
			cluster := prod(inner)
			eks.NewAddon(inner, "Dns", cluster, dns)
			eks.NewNodegroup(s, "Nodes", cluster, &autoscaled)
		},
		"the nodes are nested after the waiter": func(s awscdk.Stack) {
			cluster, inner := importProd(s), nested(s)
			inner.Node().AddDependency(eks.NewAddon(s, "Dns", cluster, dns))
			eks.NewNodegroup(inner, "Nodes", cluster, &autoscaled)
		},
		"the CNI's role is outside the cluster's nested stack": func(s awscdk.Stack) {
			cluster := prod(nested(s), func(p *eks.ClusterProps) { p.NodeRole.NoCNIPolicy = true })
			eks.NewPodIdentity(s, "Cni", cluster, &eks.PodIdentityProps{Namespace: "kube-system", ServiceAccount: "aws-node"})
		},
	} {
		app := st.App(t)
		build(st.Stack(app, "stack"))
		template := st.Synth(t, app).Templates["stack"]
		for _, resource := range template.Resources {
			assert.False(t, template.ComesAfter(resource, resource), "%s: %s", name, resource.ID)
		}
	}

	app, stack, cluster := workers(t)
	eks.NewAddon(stack, "Dns", cluster, dns)
	eks.NewNodegroup(nested(stack), "Nodes", cluster, &autoscaled)
	template := st.Synth(t, app).Templates["workers"]
	assert.True(t, template.ComesAfter(template.One(t, "EKS::Addon"), template.One(t, "CloudFormation::Stack")))
}

func TestCNIWithAPodIdentityOfItsOwn(t *testing.T) {
	cni := eks.PodIdentityProps{Namespace: "kube-system", ServiceAccount: "aws-node", ManagedPolicies: []string{"AmazonEKS_CNI_Policy"}}
	build := func(add func(app awscdk.App, home awscdk.Stack, cluster eks.ICluster)) awscdk.App {
		app := st.App(t)
		home := st.Stack(app, "cluster")
		cluster := prod(home, func(p *eks.ClusterProps) { p.NodeRole.NoCNIPolicy = true })
		eks.NewNodegroup(home, "Nodes", cluster, nil)
		add(app, home, cluster)
		return app
	}
	assembly := st.Synth(t, build(func(_ awscdk.App, home awscdk.Stack, c eks.ICluster) { eks.NewPodIdentity(home, "Cni", c, &cni) }))
	assert.Empty(t, assembly.Warnings)
	template := assembly.Templates["cluster"]
	assert.True(t, template.ComesAfter(template.One(t, "EKS::Nodegroup"), template.One(t, "EKS::PodIdentityAssociation")))

	st.Warned(t, build(func(_ awscdk.App, home awscdk.Stack, c eks.ICluster) {
		eks.NewNodePolicy(home, "Cni", c, &eks.NodePolicyProps{ManagedPolicies: cni.ManagedPolicies})
	}))
	assert.Contains(t, st.Warned(t, build(func(app awscdk.App, _ awscdk.Stack, c eks.ICluster) {
		eks.NewPodIdentity(st.Stack(app, "later"), "Cni", c, &cni)
	}), "cni-without-permissions"), "may deploy after these nodes")
}

func TestServiceAccountMovesFromIRSAToPodIdentity(t *testing.T) {
	for _, irsaFirst := range []bool{true, false} {
		app, stack, cluster := workers(t)
		for i, irsa := range []bool{irsaFirst, !irsaFirst} {
			eks.NewPodIdentity(stack, fmt.Sprint("Role", i), cluster, &eks.PodIdentityProps{Namespace: "a", ServiceAccount: "b", IRSA: irsa})
		}
		st.Warned(t, app, "declared-twice")
	}
	app, stack, cluster := workers(t)
	autoscaler.New(stack, "Old", cluster, nil)
	autoscaler.New(stack, "New", cluster, &autoscaler.Props{Namespace: "scaling"})
	st.Warned(t, app, "declared-twice")
}

func TestRolesThatOnlySeemUnfit(t *testing.T) {
	app := st.App(t)
	stack := st.StackIn(app, "workers", account, "eu-west-1")
	cluster, role := importProd(stack), roleFor(stack, "Role", "lambda.amazonaws.com")
	eks.NewNodeRole(stack, "Nodes", cluster, &eks.NodeRoleProps{ExistingRole: role, AccessEntry: eks.AccessEntryCreate})
	managed(role, worker, registry)
	role.AssumeRolePolicy().AddStatements(awsiam.NewPolicyStatement(&awsiam.PolicyStatementProps{
		Actions: jsii.Strings("sts:AssumeRole"), Principals: &[]awsiam.IPrincipal{awsiam.NewServicePrincipal(new("ec2.amazonaws.com"), nil)},
	}))
	eks.NewPodIdentity(stack, "Foreign", cluster, &eks.PodIdentityProps{Namespace: "a", ServiceAccount: "b", IRSA: true, ExistingRoleArn: "arn:aws:iam::444455556666:role/app"})
	st.Warned(t, app)
}

func TestClusterSettingsThatAWSTakes(t *testing.T) {
	template, assembly := synthCluster(t, func(p *eks.ClusterProps) {
		p.Version, p.EncryptionKeyArn, p.Logs.NoLogGroup = "1.31", "alias/eks", true
		p.EndpointAccess, p.PublicCIDRs = eks.EndpointPrivateOnly, []string{"203.0.113.0/24"}
	})
	assert.Equal(t, []string{"version-retired"}, assembly.WarningIDs())
	cluster := template.One(t, "EKS::Cluster")
	assert.Equal(t, "alias/eks", cluster.Text("EncryptionConfig.0.Provider.KeyArn"))
	assert.Equal(t, []string{"203.0.113.0/24"}, cluster.List("ResourcesVpcConfig.PublicAccessCidrs"))
	assert.Equal(t, false, cluster.Get("ResourcesVpcConfig.EndpointPublicAccess"))
	assert.Empty(t, template.All("Logs::LogGroup"))
	assert.Equal(t, "api", cluster.Text("Logging.ClusterLogging.EnabledTypes.0.Type"))
}

func TestKarpenterSettingsThatItsCRDsTake(t *testing.T) {
	p := karpenter.Props{
		Version: "1.9.0", NodeClasses: map[string]karpenter.NodeClass{"default": {ImageAlias: "al2023@latest", DiskGiB: 20000}},
		NodePools: map[string]karpenter.NodePool{"general": {
			Budgets: []karpenter.Budget{{Nodes: "0", Schedule: "0  9 * * 1", Duration: "8h0m0s"}},
			Requirements: []karpenter.Requirement{
				{Key: "karpenter.k8s.aws/instance-cpu", Operator: karpenter.Gte, Values: []string{"4"}},
				{Key: "karpenter.k8s.aws/instance-memory", Operator: karpenter.Lte, Values: []string{"65536"}},
			},
		}},
	}
	app, k := karpenterApp(t, "1.35", p)
	assert.Regexp(t, `(?s)volumeSize: 20000Gi.*operator: Gte.*operator: Lte`, k.Manifests())
	st.Warned(t, app)

	p.Version = "1.8.8"
	require.ErrorContains(t, p.Validate(), "refuses the operator Gte, which came with 1.9")
	p.Version, p.NodeClasses = "1.9.0", map[string]karpenter.NodeClass{"default": {ImageAlias: "al2023@latest", DiskGiB: 59001}}
	require.ErrorContains(t, p.Validate(), "out-of-range")
}

func TestYourHelmValuesWinWithAWarning(t *testing.T) {
	app, k := karpenterApp(t, "1.35", karpenter.Props{Version: "1.14", ExtraHelmValues: "settings: {interruptionQueue: mine}"})
	assert.Contains(t, k.HelmValues(), "interruptionQueue: mine")
	st.Warned(t, app, "value-reserved")
}

func TestHelmValuesThatRepeatTheLibrarysAreSilent(t *testing.T) {
	app, _ := karpenterApp(t, "1.35", karpenter.Props{
		Version: "1.14", ExtraHelmValues: "settings: {clusterName: prod, interruptionQueue: karpenter-prod}\nserviceAccount: {name: karpenter}",
	})
	st.Warned(t, app)
	for region, want := range map[string][]string{"eu-west-1": nil, "us-east-1": {"value-reserved"}, "''": {"value-reserved"}} {
		app = st.App(t)
		stack := st.StackIn(app, "addons", account, "eu-west-1")
		autoscaler.New(stack, "Autoscaler", importProd(stack), &autoscaler.Props{ExtraHelmValues: "awsRegion: " + region})
		st.Warned(t, app, want...)
	}
}

func TestSpecsAsKarpentersExamplesHaveThem(t *testing.T) {
	app, k := karpenterApp(t, "1.35", karpenter.Props{
		Version: "1.14", NodeClasses: map[string]karpenter.NodeClass{"default": {ImageAlias: "al2023@latest", Spec: "role: nodes"}},
		NodePools: map[string]karpenter.NodePool{"whole": {Spec: "apiVersion: karpenter.sh/v1\nkind: NodePool\nspec: {weight: 1}"}},
	})
	assert.Contains(t, k.Manifests(), "role: nodes")
	assert.NotContains(t, k.Manifests(), "instanceProfile")
	assert.Contains(t, st.Warned(t, app, "settings-doubtful"), "a whole manifest")
}

func TestKeyWithNothingAfterItLeavesTheChartsDefaults(t *testing.T) {
	app, stack, cluster := workers(t)
	a := autoscaler.New(stack, "Autoscaler", cluster, &autoscaler.Props{Kubectl: withKubectl(), ExtraHelmValues: "extraArgs:\n  # v: 4\naffinity: null"})
	assert.Contains(t, a.HelmValues(), "extraArgs: null\n", "for GitOps, the text keeps its meaning")
	assert.Contains(t, st.Warned(t, app, "yaml-ambiguous"), "nothing follows extraArgs")
	values := st.Synth(t, app).Templates["workers"].One(t, "Custom::AWSCDK-EKS-HelmChart").Text("Values")
	assert.NotContains(t, values, "extraArgs")
	assert.Contains(t, values, `"affinity":null`)
}
