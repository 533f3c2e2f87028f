package synth_test

import (
	"fmt"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/assert"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/karpenter"
	"github.com/ekskit/ekskit/constructs/kubectl"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

var costTags = map[string]string{"cost-center": "42", "owner": "platform"}

// everyKindOfCompute has a nodegroup, a self-managed group, a Karpenter class and a class of Auto Mode.
func everyKindOfCompute(stack awscdk.Stack) {
	cluster := eks.ImportCluster(stack, "Cluster", &eks.ImportProps{Name: "prod", Version: "1.35", AutoMode: true})
	own := map[string]string{"owner": "shop"}
	eks.NewNodegroup(stack, "Managed", cluster, &eks.NodegroupProps{InstanceTags: own})
	eks.NewSelfManagedGroup(stack, "Own", cluster, &eks.SelfManagedGroupProps{InstanceTags: own, ImageID: imageID})
	karpenter.New(stack, "Karpenter", cluster, &karpenter.Props{
		Version: "1.14.1", Kubectl: &kubectl.Props{Layer: kubectlLayer(stack)},
		NodeClasses: map[string]karpenter.NodeClass{"default": {ImageAlias: "al2023@v20260714", Spec: "tags: {owner: shop}", UserData: "#!/bin/sh\necho '<&>'"}},
	})
	karpenter.NewAutoModePools(stack, "Auto", cluster, &karpenter.AutoModePoolsProps{
		Kubectl: &kubectl.Props{Layer: kubectlLayer(constructs.NewConstruct(stack, jsii.String("Second")))}, NodeClasses: map[string]karpenter.AutoModeClass{"auto": {InstanceTags: own}},
	})
}

func TestTagInstancesReachesAllComputeBeforeAndAfter(t *testing.T) {
	build := func(tagFirst bool) st.Assembly {
		app := st.App(t)
		stage := awscdk.NewStage(app, jsii.String("prod"), nil)
		stack := st.Stack(stage, "workers")
		tag := func() {
			eks.TagInstances(stack, map[string]string{"tier": "near", "stack": *awscdk.Aws_STACK_NAME()})
			eks.TagInstances(app, map[string]string{"tier": "far", "cost-center": "1", "owner": "platform"})
			eks.TagInstances(app, map[string]string{"cost-center": "42"})
		}
		if tagFirst {
			tag()
		}
		everyKindOfCompute(stack)
		sibling := st.Stack(stage, "workers-2")
		if eks.NewNodegroup(sibling, "Nodes", eks.ImportCluster(sibling, "Cluster", &eks.ImportProps{Name: "other", Version: "1.35"}), nil); !tagFirst {
			tag()
		}
		return st.Synth(t, app)
	}
	before, after := build(true), build(false)
	template := before.Templates["prod/workers"]
	assert.JSONEq(t, template.Text, after.Templates["prod/workers"].Text)
	assert.NotContains(t, before.WarningIDs(), "tags-not-applied")
	assert.NotContains(t, before.Templates["prod/workers-2"].Text, "near")
	for _, id := range []string{"Managed", "Own"} {
		launch := template.One(t, "EC2::LaunchTemplate", id)
		for i, kind := range []string{"instance", "volume", "network-interface"} {
			assert.JSONEq(t, `{"ResourceType": "`+kind+`", "Tags": [{"Key": "Name", "Value": "prod-`+id+`"}, {"Key": "cost-center", "Value": "42"},
				{"Key": "owner", "Value": "shop"}, {"Key": "stack", "Value": "${AWS::StackName}"}, {"Key": "tier", "Value": "near"}]}`, launch.JSON(fmt.Sprint("LaunchTemplateData.TagSpecifications.", i)))
		}
	}
	assert.Nil(t, template.One(t, "EKS::Nodegroup").Get("Tags"), "a change must touch only the launch template")
	for _, id := range []string{"EC2NodeClassdefault", "NodeClassauto"} {
		assert.Contains(t, template.One(t, "Custom::AWSCDK-EKS-KubernetesResource", id).Text("Manifest"), `"tags":{"cost-center":"42","owner":"shop","stack":"${AWS::StackName}","tier":"near"}`)
	}
}

func TestTagInstancesIsNeverLostInSilence(t *testing.T) {
	for want, define := range map[string]func(awscdk.Stack){
		"your own launch template": func(stack awscdk.Stack) {
			eks.NewNodegroup(stack, "Nodes", importProd(stack), &eks.NodegroupProps{LaunchTemplate: eks.LaunchTemplate{ID: "lt-0123456789abcdef0", Version: "1"}})
		},
		"built-in pools": func(stack awscdk.Stack) { prod(stack, func(p *eks.ClusterProps) { p.AutoMode.Enabled = true }) },
		"not among NodeClasses": func(stack awscdk.Stack) {
			karpenter.New(stack, "Karpenter", importProd(stack), &karpenter.Props{Version: "1.14.1"})
		},
		"nothing is tagged": func(stack awscdk.Stack) { prod(stack) },
	} {
		app := st.App(t)
		define(st.Stack(app, "stack"))
		eks.TagInstances(app, costTags)
		warnings := st.Warned(t, app, "tags-not-applied")
		assert.Contains(t, warnings, want)
		assert.NotContains(t, warnings, "\n")
	}

	app, stack, cluster := workers(t)
	karpenter.New(stack, "Karpenter", cluster, &karpenter.Props{Version: "1.14.1", NodeClasses: map[string]karpenter.NodeClass{"default": {ImageAlias: "al2023@v20260714"}}}).Manifests()
	eks.TagInstances(app, costTags)
	assert.Contains(t, st.Refused(t, app, "tags-too-late"), "Manifests")

	app = st.App(t)
	stage := awscdk.NewStage(app, jsii.String("prod"), nil)
	stack = st.Stack(stage, "workers")
	eks.NewNodegroup(stack, "Nodes", importProd(stack), nil)
	stage.Synth(nil)
	eks.TagInstances(app, costTags)
	assert.Contains(t, st.Refused(t, app, "tags-too-late"), "prod has been synthesized")
}

func TestBadInheritedTagsAreRefused(t *testing.T) {
	many := map[string]string{}
	for i := range 44 { // Name is one more
		many[fmt.Sprint("tag", i)] = "x"
	}
	for want, tags := range map[string]map[string]string{"reserves the prefix": {"aws:a": "b"}, "sets this tag itself": {"kubernetes.io/cluster/prod": "shared"}, "over 50 tags": many} {
		app, stack, cluster := workers(t)
		eks.NewNodegroup(stack, "Nodes", cluster, nil)
		eks.TagInstances(app, tags)
		assert.Contains(t, st.Refused(t, app, "tags"), want)
	}
}

func TestAGroupsOwnTagMayOverrideAnInstanceTag(t *testing.T) {
	for propagated, want := range map[bool][]string{true: {"tag-overridden"}, false: nil} {
		app, stack, cluster := workers(t)
		eks.NewSelfManagedGroup(stack, "Own", cluster, &eks.SelfManagedGroupProps{InstanceTags: map[string]string{"cost-center": "57"}, ImageID: imageID})
		eks.NewSelfManagedGroup(stack, "Agreeing", cluster, &eks.SelfManagedGroupProps{ImageID: imageID})
		eks.TagInstances(app, map[string]string{"cost-center": "42"})
		awscdk.Tags_Of(stack).Add(jsii.String("cost-center"), jsii.String("42"), &awscdk.TagProps{ApplyToLaunchedInstances: &propagated})
		assert.Equal(t, want, st.Synth(t, app).WarningIDs())
	}
}

func TestATagFromTheClustersStackWarns(t *testing.T) {
	app := st.App(t)
	cluster := prod(st.Stack(app, "cluster"))
	eks.NewNodegroup(st.Stack(app, "workers"), "Nodes", cluster, nil)
	eks.TagInstances(app, map[string]string{"cluster": *cluster.CfnCluster().Ref()})
	st.Warned(t, app, "live-reference")
}

func TestChangingCostTags(t *testing.T) {
	build := func(resources, instances string, excluded ...string) version {
		return func(stack awscdk.Stack) {
			eks.NewNodegroup(stack, "Nodes", importProd(stack), nil)
			eks.TagInstances(stack, map[string]string{"cost-center": instances})
			awscdk.Tags_Of(stack).Add(jsii.String("cost-center"), &resources, &awscdk.TagProps{ExcludeResourceTypes: jsii.Strings(append(excluded, "aws:cdk:stack")...)})
		}
	}
	withRole := func(value string) version {
		return func(stack awscdk.Stack) {
			eks.NewNodeRole(stack, "Role", importProd(stack), nil)
			awscdk.Tags_Of(stack).Add(jsii.String("cost-center"), &value, nil)
		}
	}
	deployInSteps(t, map[string]version{
		"old": build("1", "1"), "half": build("2", "1"), "new": build("2", "2"),
		"old apart": build("1", "1", "AWS::EKS::Nodegroup"), "new apart": build("2", "2", "AWS::EKS::Nodegroup"),
		"old role": withRole("1"), "new role": withRole("2"),
	}, []step{
		{"old", "new", "FAILS mixed-update", naming("First deploy the change to Tags", "Then deploy the change to those two")},
		{"old", "half", "", nil},
		{"half", "new", "WARNING nodes-rolled", nil},
		{"old apart", "new apart", "WARNING nodes-rolled", nil},
		{"old role", "new role", "WARNING node-entry-retagged", naming("AWS::EKS::AccessEntry")},
	})
}
