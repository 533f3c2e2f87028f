package synth_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/assertions"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssqs"
	"github.com/aws/aws-cdk-go/awscdk/v2/pipelines"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/findings"
	"github.com/ekskit/ekskit/constructs/karpenter"
	"github.com/ekskit/ekskit/internal/values"
	"github.com/ekskit/ekskit/stacks"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

func TestFindingsOfAnApp(t *testing.T) {
	app, stack, cluster := workers(t)
	eks.NewNodegroup(stack, "Named", cluster, &props{Name: "a"})
	eks.NewNodegroup(stack, "Sized", cluster, &props{Scaling: eks.Scaling{Min: 5, Max: 2}})
	acknowledged := eks.NewNodegroup(stack, "Known", cluster, &props{Name: "b"})
	awscdk.Validations_Of(acknowledged).Acknowledge(&awscdk.Acknowledgment{Id: jsii.String("ekskit:fixed-name"), Reason: jsii.String("a dashboard")})

	own := st.Stack(app, "own")
	findings.Report(own, findings.Finding{ID: "cost-center", Field: "Tags", Text: "is missing. Add it."})
	findings.Report(own, props{DiskGiB: 10}.Findings()...)
	findings.ReportAtSynthesis(own, func() []findings.Finding { return []findings.Finding{{Text: "has no owner. Name one."}} })

	err := stacks.Synth(app)
	assert.Equal(t, `ekskit found 3 problems:
  own: Tags: is missing. Add it. [cost-center]
  own: has no owner. Name one. [custom]
  workers/Sized: Scaling: Min 5 is above Max 2. Raise Max or lower Min. [scaling-range]`, fmt.Sprint(err))
	failed := findings.InError(fmt.Errorf("deploy: %w", err))
	require.Len(t, failed, 3)
	assert.Equal(t, findings.Finding{ID: "scaling-range", Path: "workers/Sized", Field: "Scaling", Text: "Min 5 is above Max 2. Raise Max or lower Min."}, failed[2])
	assert.ElementsMatch(t, []string{
		"own Tags cost-center", "own custom", "own DiskGiB disk-small", "workers/Named Name fixed-name", "workers/Sized Scaling scaling-range",
	}, idsAt(app))
	assert.Nil(t, findings.InError(nil))
}

func TestFindingsOfNestedProps(t *testing.T) {
	p := stacks.PlatformProps{
		Cluster:         eks.ClusterProps{Name: "prod", Version: "1.32", NodeRole: eks.NodeRoleProps{NoDefaultPolicies: true}},
		NodegroupStacks: map[string]stacks.NodegroupStackProps{"a": {Nodegroups: map[string]props{"b": {Name: "c", DiskGiB: -1}}}},
		Karpenter:       &karpenter.Props{Version: "1.14", NodeRole: eks.NodeRoleProps{ManagedPolicies: []string{"NoSuchPolicy"}}},
	}
	got := map[string]bool{}
	for _, f := range p.Findings() {
		got[f.Field+" "+f.ID] = f.Warning
	}
	assert.Equal(t, map[string]bool{
		"Cluster.Version extended-support": true, "Cluster.NodeRole.NoDefaultPolicies node-policies-missing": true,
		`NodegroupStacks["a"].Nodegroups["b"].Name fixed-name`: true, `NodegroupStacks["a"].Nodegroups["b"].DiskGiB out-of-range`: false,
		"Karpenter.NodeRole.ManagedPolicies[0] policy-not-aws": true,
	}, got)
	require.Len(t, findings.InError(p.Validate()), 1)
}

func TestAPipelineGetsOneReport(t *testing.T) {
	app := st.App(t)
	env := &awscdk.Environment{Account: jsii.String(account), Region: jsii.String("eu-west-1")}
	stack := awscdk.NewStack(app, jsii.String("pipeline"), &awscdk.StackProps{Env: env})
	pipeline := pipelines.NewCodePipeline(stack, jsii.String("Pipeline"), &pipelines.CodePipelineProps{Synth: pipelines.NewShellStep(jsii.String("Synth"), &pipelines.ShellStepProps{
		Input:    pipelines.CodePipelineSource_Connection(jsii.String("a/b"), jsii.String("main"), &pipelines.ConnectionSourceOptions{ConnectionArn: jsii.String("arn:aws:codeconnections:eu-west-1:111122223333:connection/a")}),
		Commands: jsii.Strings("true"),
	})})
	for _, name := range []string{"dev", "live"} {
		stage := awscdk.NewStage(stack, &name, &awscdk.StageProps{Env: env})
		nodes := st.Stack(stage, "nodes")
		eks.NewNodegroup(nodes, "Nodes", importProd(nodes), &props{OS: eks.AL2})
		require.NotPanics(t, func() { pipeline.AddStage(stage, nil) })
	}
	alone := st.Stack(awscdk.NewStage(app, new("alone"), nil), "nodes")
	eks.NewNodegroup(alone, "Nodes", importProd(alone), &props{OS: eks.AL2})
	assert.Panics(t, func() { assertions.Template_FromStack(alone, nil) }, "only AddStage holds errors back")
	assert.Contains(t, st.Refused(t, app, "image-version"), "found 3 problems")
	assert.Panics(t, func() { app.Synth(nil) })
}

func TestSynthGivesTheCauseWhenCDKsValidatorFails(t *testing.T) {
	app := st.App(t, st.Context{"@aws-cdk/core:failSynthOnValidationErrors": nil})
	awscdk.NewCfnResource(st.Stack(app, "own"), jsii.String("Queue"), &awscdk.CfnResourceProps{
		Type: jsii.String("AWS::SQS::Queue"), Properties: &values.Tree{"NoSuchProperty": 1},
	})
	err := stacks.Synth(app)
	if os.Getenv("CDK_VALIDATION") == "false" {
		require.NoError(t, err)
		return
	}
	require.ErrorContains(t, err, "own/Queue")
	require.ErrorContains(t, err, "NoSuchProperty")
}

func TestAWarningOutsideAStackShowsUnderItsScope(t *testing.T) {
	app := st.App(t)
	awssqs.NewCfnQueue(st.Stack(app, "first"), new("Queue"), nil)
	for _, name := range []string{"known", "shown"} {
		stage := awscdk.NewStage(app, &name, nil)
		awssqs.NewCfnQueue(st.Stack(stage, "own"), new("Queue"), nil)
		findings.Report(stage, findings.Finding{ID: "mine", Text: "Look.", Warning: true})
		if name == "known" {
			awscdk.Validations_Of(stage).Acknowledge(&awscdk.Acknowledgment{Id: new("ekskit:mine"), Reason: new("seen")})
		}
	}
	findings.Report(app, findings.Finding{ID: "whole", Text: "Look.", Warning: true})
	warnings := strings.Join(st.Synth(t, app).Warnings, "\n")
	assert.Contains(t, warnings, "the app: Look.")
	assert.Equal(t, []string{"whole", "shown mine"}, idsAt(app))
}

type aspect struct{ visit func(constructs.IConstruct) }

func (a *aspect) Visit(node constructs.IConstruct) { a.visit(node) }

func TestAUsersCheckCanReadAndReportFindings(t *testing.T) {
	app, stack, cluster := workers(t)
	findings.ReportAtSynthesis(stack, func() []findings.Finding {
		for _, f := range findings.InApp(app) {
			if f.Warning {
				findings.Report(app, findings.Finding{ID: "strict", Text: f.ID})
			}
		}
		return nil
	})
	eks.NewNodegroup(stack, "Named", cluster, &props{Name: "a"})
	awscdk.NewCfnResource(stack, new("Own"), &awscdk.CfnResourceProps{Type: new("AWS::SQS::Queue")})
	awscdk.Aspects_Of(stack).Add(&aspect{func(node constructs.IConstruct) {
		if *node.Node().Id() == "Own" {
			findings.Report(node, findings.Finding{})
		}
	}}, nil)
	assert.Equal(t, []findings.Finding{
		{ID: "strict", Text: "fixed-name"}, {ID: "custom", Path: "workers/Own", Text: "findings.Report was given no Text."},
	}, findings.InError(stacks.Synth(app)))
}
