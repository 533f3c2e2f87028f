package synth_test

import (
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseksv2"
	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/karpenter"
	"github.com/ekskit/ekskit/constructs/kubectl"
	"github.com/ekskit/ekskit/stacks"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

// These props would deploy and then not work, because they do not fit what they are used with.

func TestAddonRoleTrustsTheAddonsNamespace(t *testing.T) {
	app, stack, cluster := workers(t)
	agent := []eks.PodIdentityProps{{ServiceAccount: "cloudwatch-agent"}}
	eks.NewAddon(stack, "Watch", cluster, &eks.AddonProps{Name: "amazon-cloudwatch-observability", PodIdentities: agent})
	assert.Contains(t, st.Synth(t, app).Templates["workers"].One(t, "IAM::Role").PropertiesJSON(), `kubernetes-namespace":"amazon-cloudwatch"`)
	assert.ErrorContains(t, eks.AddonProps{Name: "vendor_agent", PodIdentities: agent}.Validate(), "PodIdentities[0].Namespace")
}

func TestFromCDKPropsMustFitTheCluster(t *testing.T) {
	app := st.App(t)
	v2, legacy := st.Stack(app, "v2"), st.Stack(app, "legacy")
	eks.ClusterFromCDK(v2, "Cluster", v2Cluster(v2), &eks.FromCDKProps{Name: "other", Version: "1.34"})
	eks.ClusterFromCDK(legacy, "Cluster", legacyCluster(legacy, "API"), &eks.FromCDKProps{Name: "third", Version: "1.35"})
	report := st.Refused(t, app, "import-mismatch")
	for _, want := range []string{`named "prod"`, "runs 1.35", `named "legacy"`} {
		assert.Contains(t, report, want)
	}

	app = st.App(t)
	stack := st.Stack(app, "v2")
	unnamed := awseksv2.NewCluster(stack, jsii.String("V2"), &awseksv2.ClusterProps{Version: awseksv2.KubernetesVersion_V1_35()})
	cluster := eks.ClusterFromCDK(stack, "Cluster", unnamed, &eks.FromCDKProps{Name: "prod", Version: "1.35"})
	eks.NewPodIdentity(stack, "Pod", cluster, &eks.PodIdentityProps{Namespace: "a", ServiceAccount: "b"})
	assert.Subset(t, st.Synth(t, app).WarningIDs(), []string{"name-generated", "agent-unseen"})
}

func TestBareNamesAreAWSsOwn(t *testing.T) {
	require.ErrorContains(t, eks.NodeRoleProps{PermissionsBoundary: "TeamBoundary"}.Validate(), "is not an ARN")
	_, assembly := synthCluster(t, func(p *eks.ClusterProps) { p.NodeRole.ManagedPolicies = []string{"my-team-policy"} })
	assert.Equal(t, []string{"policy-not-aws"}, assembly.WarningIDs())
}

func TestDefaultZonesWarnWhereEKSRefusesOne(t *testing.T) {
	app := st.App(t)
	prod(st.StackIn(app, "cluster", account, "ca-central-1"))
	assert.Equal(t, []string{"zones-unnamed"}, st.Synth(t, app).WarningIDs())
}

func TestTokenHidesTheNodeRolesName(t *testing.T) {
	app := st.App(t)
	stack := st.Stack(app, "workers")
	cluster := eks.ClusterFromAttributes(stack, "Cluster", &eks.ClusterAttributes{Name: "prod", Version: "1.35", NodeRoleArn: *awscdk.Fn_ImportValue(jsii.String("role"))})
	eks.NewNodePolicy(stack, "Read", cluster, &eks.NodePolicyProps{InlinePolicies: map[string]string{"read": readObjects}})
	assert.Contains(t, st.Refused(t, app, "attribute-missing"), "hidden by the token")
}

func TestKarpenterPropsMustFit(t *testing.T) {
	class := func(c karpenter.NodeClass) karpenter.Props {
		return karpenter.Props{NodeClasses: map[string]karpenter.NodeClass{"default": c}}
	}
	build := func(props karpenter.Props) awscdk.App {
		app := st.App(t)
		stack := st.StackIn(app, "workers", account, "eu-west-1")
		props.Version = "1.14.1"
		karpenter.New(stack, "Karpenter", importProd(stack), &props).Manifests()
		return app
	}
	st.Refused(t, build(class(karpenter.NodeClass{ImageAlias: "al2@latest"})), "image-version")
	st.Warned(t, build(class(karpenter.NodeClass{ImageAlias: "windows2022@latest"})), "role-os-mismatch")
	st.Refused(t, build(karpenter.Props{ExistingRoleArn: "arn:aws:iam::999999999999:role/karpenter"}), "other-account")
	assert.Equal(t, []string{"disk-small"}, st.Synth(t, build(class(karpenter.NodeClass{ImageAlias: "al2023@latest", DiskGiB: 5}))).WarningIDs())
	assert.Equal(t, []string{"entry-unstated"}, st.Synth(t, build(karpenter.Props{NodeRole: eks.NodeRoleProps{ExistingRoleArn: pathedRole}})).WarningIDs())
}

func TestKarpenterDefaultsSurviveYourSettings(t *testing.T) {
	app := st.App(t)
	stack := st.StackIn(app, "workers", account, "eu-west-1")
	k := karpenter.New(stack, "Karpenter", importProd(stack), &karpenter.Props{
		Version: "1.14.1", ExtraHelmValues: "controller: {env: [{name: MINE, value: x}]}",
		NodePools: map[string]karpenter.NodePool{"arm": {Requirements: []karpenter.Requirement{{Key: "kubernetes.io/arch", Values: []string{"arm64"}}}}},
	})
	assert.Regexp(t, `(?s)MINE.*AWS_REGION`, k.HelmValues())
	assert.Regexp(t, `(?s)arm64.*capacity-type.*on-demand`, k.Manifests())
}

func TestPlatformStackPropsReachEveryStack(t *testing.T) {
	app := st.App(t)
	platform := stacks.NewPlatform(app, "demo", &stacks.PlatformProps{
		StackProps: awscdk.StackProps{
			StackName: jsii.String("live"), TerminationProtection: jsii.Bool(true), PermissionsBoundary: awscdk.PermissionsBoundary_FromName(jsii.String("Limit")),
		},
		Cluster: eks.ClusterProps{Name: "prod", Version: "1.35"},
		NodegroupStacks: map[string]stacks.NodegroupStackProps{
			"system": {StackProps: awscdk.StackProps{TerminationProtection: jsii.Bool(false)}, Nodegroups: map[string]eks.NodegroupProps{"Nodes": {}}},
		},
		Karpenter: &karpenter.Props{Version: "1.14.1", Kubectl: &kubectl.Props{NewLayer: kubectlLayer}},
	})
	assert.Equal(t, "live-karpenter", *platform.KarpenterStack().StackName())
	assert.True(t, *platform.ClusterStack().TerminationProtection())
	assert.False(t, *platform.NodegroupStack("system").TerminationProtection())
	assert.NotNil(t, platform.Cluster().CfnVpc())
	assert.NotNil(t, platform.KarpenterStack().Karpenter().Kubectl())
	roles := st.Synth(t, app).Templates["demo/karpenter"].All("IAM::Role")
	require.Len(t, roles, 4)
	for _, role := range roles {
		assert.Contains(t, role.Text("PermissionsBoundary"), "policy/Limit", role.ID)
	}

	app = st.App(t)
	stacks.NewPlatform(app, "", &stacks.PlatformProps{Cluster: eks.ClusterProps{Name: "prod", Version: "1.35"}})
	st.Refused(t, app, "stack-name")
}
