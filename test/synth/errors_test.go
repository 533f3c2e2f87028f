package synth_test

import (
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/assertions"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/awsauth"
	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/karpenter"
	"github.com/ekskit/ekskit/constructs/kubectl"
	"github.com/ekskit/ekskit/stacks"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

func fiveMistakes(t *testing.T) (awscdk.App, awscdk.Stack) {
	t.Helper()
	app := st.App(t)
	dev, live := awscdk.NewStage(app, jsii.String("dev"), nil), awscdk.NewStage(app, jsii.String("live"), nil)
	cluster := stacks.NewClusterStack(dev, "cluster", &stacks.ClusterStackProps{Cluster: eks.ClusterProps{Name: "bad name!", Version: "1.35"}})
	stacks.NewNodegroupStack(dev, "nodes", cluster.Cluster(), &stacks.NodegroupStackProps{Nodegroups: map[string]props{
		"old": {OS: eks.AL2}, "fine": {Subnets: eks.SubnetSelection{Public: true}},
	}})
	cluster = stacks.NewClusterStack(live, "cluster", &stacks.ClusterStackProps{Cluster: eks.ClusterProps{Name: "live", Version: "1.35"}})
	last := stacks.NewNodegroupStack(live, "gpu_nodes", cluster.Cluster(), &stacks.NodegroupStackProps{Nodegroups: map[string]props{
		"gpu": {Scaling: eks.Scaling{Min: 5, Max: 2}, Labels: map[string]string{"node-role.kubernetes.io/worker": "yes"}},
	}})
	return app, last
}

func TestAllMistakesComeInOneReport(t *testing.T) {
	app, _ := fiveMistakes(t)
	assert.Equal(t, `ekskit found 5 problems:
  dev/cluster/Cluster: Name: EKS refuses "bad name!". Use 1 to 100 letters, digits, '-' and '_', beginning with a letter or digit. [cluster-name]
  dev/nodes/old: OS: AL2 images end at Kubernetes 1.32, and these nodes run 1.35. Use AL2023 or Bottlerocket. [image-version]
  live/gpu_nodes: CloudFormation refuses "gpu_nodes" in a stack's name. Use up to 128 letters, digits and hyphens, beginning with a letter, as the id or as StackName. [stack-name]
  live/gpu_nodes/gpu: Scaling: Min 5 is above Max 2. Raise Max or lower Min. [scaling-range]
  live/gpu_nodes/gpu: Labels["node-role.kubernetes.io/worker"]: kubelet may not set labels under node-role.kubernetes.io and would not start, so no node would join. Use a prefix of your own, or node.kubernetes.io/. [label-reserved]`,
		st.Refused(t, app, "cluster-name", "image-version", "stack-name", "scaling-range", "label-reserved"))
}

func TestMistakesFailPlainSynthesisToo(t *testing.T) {
	failure := func(call func()) (message string) {
		defer func() { message = recover().(error).Error() }()
		call()
		return ""
	}
	app, _ := fiveMistakes(t)
	assert.Contains(t, failure(func() { app.Synth(nil) }), "found 5 problems")
	_, stack := fiveMistakes(t)
	assert.Contains(t, failure(func() { assertions.Template_FromStack(stack, nil) }), "found 5 problems")
}

func TestSynthKeepsTheErrorsOfOtherConstructs(t *testing.T) {
	for _, ours := range []bool{false, true} {
		app, stack, cluster := workers(t)
		awsiam.NewPolicy(stack, jsii.String("Empty"), &awsiam.PolicyProps{Force: jsii.Bool(true)})
		eks.NewNodegroup(stack, "Nodes", cluster, &props{FIPS: ours})
		err := stacks.Synth(app)
		require.ErrorContains(t, err, "[workers/Empty]")
		assert.Equal(t, map[bool]int{true: 1}[ours], strings.Count(err.Error(), "no-such-image"))
		assert.NotContains(t, err.Error(), "    at ")
	}
}

func TestNilNeverPanics(t *testing.T) {
	app := st.App(t)
	stack := st.Stack(app, "nothing")
	for name, cluster := range map[string]eks.ICluster{
		"Nil": nil, "TypedNil": (*eks.Cluster)(nil),
		"New": eks.NewCluster(stack, "New", nil), "Imported": eks.ImportCluster(stack, "Imported", nil),
		"Attributes": eks.ClusterFromAttributes(stack, "Attributes", nil), "CDK": eks.ClusterFromCDK(stack, "CDK", nil, nil),
		"Legacy": awsauth.ClusterFromCDK(stack, "Legacy", nil, nil),
	} {
		for id, made := range everyConstruct(constructs.NewConstruct(stack, jsii.String("On"+name)), cluster, false) {
			assert.NotNil(t, made.Node(), id)
		}
		kubectl.New(stack, name+"Kubectl", cluster, nil)
		eks.ImportNodeRole(stack, name+"Role", cluster, nil)
		nodegroup := eks.NewNodegroup(stack, name+"Nodes", cluster, &props{NodeRole: (*eks.NodeRole)(nil), DiskGiB: -1})
		nodegroup.CfnLaunchTemplate().AddPropertyOverride(jsii.String("VersionDescription"), "the escape hatch works after an error")
		for id, made := range everyStack(awscdk.NewStage(app, &name, nil), cluster, false) {
			assert.NotNil(t, made.Node(), id)
		}
	}
	stacks.NewPlatform(app, "platform", nil)
	awsauth.NewNodeRole(stack, "LegacyNodeRole", nil, nil)
	require.ErrorContains(t, stacks.Synth(app), "[required]")
}

func TestStackKeysMustBeConstructIDs(t *testing.T) {
	for _, key := range []string{"", "a/b", "Default"} {
		app, _, cluster := workers(t)
		p := stacks.NodegroupStackProps{Nodegroups: map[string]props{key: {}}}
		stacks.NewNodegroupStack(app, "nodes", cluster, &p)
		st.Refused(t, app, "construct-id")
		require.ErrorContains(t, p.Validate(), "construct-id")
	}
}

func TestScopeOutsideAnyStackIsReported(t *testing.T) {
	app, _, cluster := workers(t)
	for id, made := range everyConstruct(app, cluster, false) {
		assert.NotNil(t, made.Node(), id)
	}
	eks.NewNodegroup(app, "Loose", cluster, nil)
	eks.NewCluster(app, "LooseCluster", &eks.ClusterProps{Name: "loose", Version: "1.35"})
	eks.ClusterFromCDK(app, "LooseCDK", nil, nil)
	kubectl.New(app, "LooseKubectl", cluster, nil)
	eks.WaitForNodes(app, cluster)
	cluster.Vpc(app)
	cluster.NodeRole().Grantee(app)
	err := stacks.Synth(app)
	require.ErrorContains(t, err, "  Loose: its scope, the app, is in no stack. Pass a stack, or a construct inside one. [needs-stack]")
	require.ErrorContains(t, err, "(a value read from a cluster or role): its scope")
}

// The library works paths out by itself, to spare round trips.
func TestProblemsBearCDKsOwnPaths(t *testing.T) {
	app := st.App(t)
	stage := awscdk.NewStage(app, jsii.String("dev"), nil)
	var paths []string
	for _, scope := range []constructs.Construct{app, stage, constructs.NewConstruct(stage, jsii.String("a/b")), st.Stack(stage, "outer")} {
		stack := stacks.NewNodegroupStack(scope, "nodes", importProd(scope), nil)
		for _, id := range []string{"plain", "with/slash", "with\nbreak"} {
			paths = append(paths, *eks.NewNodegroup(stack, id, importProd(constructs.NewConstruct(stack, jsii.String(id+"Import"))), &props{DiskGiB: -1}).Node().Path())
		}
	}
	err := stacks.Synth(app)
	for _, path := range paths {
		require.ErrorContains(t, err, "  "+path+": DiskGiB")
	}
}

func TestStackPropsValidateWhatTheyHold(t *testing.T) {
	require.NoError(t, stacks.ClusterStackProps{Cluster: eks.ClusterProps{Name: "prod", Version: "1.35"}}.Validate())
	require.ErrorContains(t, stacks.ClusterStackProps{Cluster: eks.ClusterProps{Name: "prod"}}.Validate(), "Cluster.Version: is missing")
	require.NoError(t, stacks.KarpenterStackProps{Karpenter: karpenter.Props{Version: "1.14"}}.Validate())
	require.ErrorContains(t, stacks.KarpenterStackProps{}.Validate(), "Karpenter.Version: is missing")
}
