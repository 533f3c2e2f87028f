package synth_test

import (
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awskms"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssecretsmanager"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/assert"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/kubectl"
	"github.com/ekskit/ekskit/stacks"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

func TestGrantInAResourcePolicyIsReadFromThatStack(t *testing.T) {
	app := st.App(t)
	home, data, apps := st.Stack(app, "cluster"), st.Stack(app, "data"), st.Stack(app, "apps")
	cluster := prod(home)
	for _, stack := range []awscdk.Stack{home, data} {
		awssecretsmanager.NewSecret(stack, jsii.String("Secret"), &awssecretsmanager.SecretProps{
			EncryptionKey: awskms.NewKey(stack, jsii.String("Key"), nil),
		}).GrantRead(cluster.NodeRole().Grantee(apps), nil)
	}
	assembly := st.Synth(t, app)
	assert.NotContains(t, assembly.Templates["cluster"].Text, "Fn::ImportValue", "a stack cannot import its own export")
	assert.Contains(t, assembly.Templates["cluster"].One(t, "KMS::Key").JSON("KeyPolicy"), "ClusterNodeRole")
	assert.Contains(t, assembly.Templates["data"].One(t, "KMS::Key").JSON("KeyPolicy"), "${import:ekskit:prod:node-role-arn}")
	assert.Contains(t, assembly.Dependencies["data"], "cluster")
}

func TestKubectlInTheVpcKeepsItsRoutes(t *testing.T) {
	app := st.App(t)
	stack := st.Stack(app, "cluster")
	kubectl.New(stack, "Kubectl", prod(stack), &kubectl.Props{Layer: kubectlLayer(stack), InVpc: true})
	template := st.Synth(t, app).Templates["cluster"]
	assert.True(t, template.ComesAfter(template.One(t, "Lambda::Function", "Handler"), template.One(t, "EC2::Route", "Private1")))
}

func TestWaitForNodesRefusesWhatCannotWait(t *testing.T) {
	app, stack, cluster := workers(t)
	pool := constructs.NewConstruct(stack, jsii.String("Pool"))
	eks.WaitForNodes(pool, cluster)
	eks.NewNodegroup(pool, "Nodes", cluster, nil)
	eks.WaitForNodes(awscdk.NewStage(app, jsii.String("Stage"), nil), cluster)
	report := st.Refused(t, app, "cannot-wait")
	assert.Contains(t, report, "would wait for itself")
	assert.Contains(t, report, "outside any stack")
}

func TestTaintedNodesMayNotRunAddons(t *testing.T) {
	for key, want := range map[string][]string{"gpu": {"may-need-nodes"}, "CriticalAddonsOnly": nil} {
		app := st.App(t)
		stack := st.Stack(app, "cluster")
		cluster := prod(stack)
		eks.NewNodegroup(stack, "Nodes", cluster, &eks.NodegroupProps{Taints: []eks.Taint{{Key: key, Value: "true", Effect: eks.NoSchedule}}})
		eks.NewAddon(stack, "Dns", cluster, &eks.AddonProps{Name: "coredns"})
		assert.ElementsMatch(t, want, st.Synth(t, app).WarningIDs(), key)
	}
}

func TestPodIdentityFindsTheAgentInAnotherStage(t *testing.T) {
	app := st.App(t)
	cluster := prod(st.Stack(awscdk.NewStage(app, jsii.String("A"), nil), "cluster"))
	eks.NewPodIdentity(st.Stack(awscdk.NewStage(app, jsii.String("B"), nil), "apps"), "Pod", cluster, &eks.PodIdentityProps{Namespace: "a", ServiceAccount: "b"})
	assert.NoError(t, stacks.Synth(app))
}

func TestImportOutsideAnyStack(t *testing.T) {
	app := st.App(t)
	cluster := eks.ImportCluster(app, "Prod", &eks.ImportProps{Name: "prod", Version: "1.34"})
	stacks.NewNodegroupStack(app, "workers", cluster, &stacks.NodegroupStackProps{Nodegroups: map[string]eks.NodegroupProps{"Nodes": {}}})
	prod(st.Stack(app, "cluster"))
	assembly := st.Synth(t, app)
	assert.Equal(t, "${import:ekskit:prod:node-role-arn}", assembly.Templates["workers"].One(t, "EKS::Nodegroup").Text("NodeRole"))
	assert.Equal(t, []string{"cluster"}, assembly.Dependencies["workers"])
	assert.Contains(t, assembly.WarningIDs(), "nodes-behind")

	app = st.App(t)
	eks.ClusterFromAttributes(app, "Nameless", &eks.ClusterAttributes{Version: "1.35"})
	st.Refused(t, app, "required")
}
