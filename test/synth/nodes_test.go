package synth_test

import (
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/karpenter"
	"github.com/ekskit/ekskit/stacks"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

func TestImageFollowsTheTypeInYourOwnTemplate(t *testing.T) {
	for _, test := range []struct {
		instanceType, wantImage string
		props                   props
		warnings                []string
	}{
		{"m7i.large", "AL2023_x86_64_STANDARD", props{}, nil},
		{"m7g.large", "AL2023_ARM_64_STANDARD", props{}, nil},
		{"g5g.xlarge", "AL2023_ARM_64_NVIDIA", props{}, nil},
		{"m7g.large", "BOTTLEROCKET_ARM_64_FIPS", props{OS: eks.Bottlerocket, FIPS: true}, nil},
		{"g6.xlarge", "AL2023_x86_64_STANDARD", props{}, []string{"accelerator-mismatch"}}, // another image would replace a live group
		{"g6.xlarge", "AL2023_x86_64_NVIDIA", props{AMIType: "AL2023_x86_64_NVIDIA"}, nil},
		{"m7g.large", "AL2023_x86_64_STANDARD", props{AMIType: "AL2023_x86_64_STANDARD"}, []string{"template-unfit"}},
		{*awscdk.Fn_ImportValue(new("type")), "AL2023_x86_64_STANDARD", props{}, []string{"ami-type-guessed"}},
	} {
		app, stack, cluster := workers(t)
		mine := awsec2.NewLaunchTemplate(stack, new("Mine"), &awsec2.LaunchTemplateProps{InstanceType: awsec2.NewInstanceType(&test.instanceType)})
		test.props.LaunchTemplate = eks.LaunchTemplate{ID: *mine.LaunchTemplateId(), Version: *mine.LatestVersionNumber()}
		eks.NewNodegroup(stack, "Nodes", cluster, &test.props)
		assembly := st.Synth(t, app)
		assert.Equal(t, test.wantImage, assembly.Templates["workers"].One(t, "EKS::Nodegroup").Text("AmiType"), test.instanceType)
		assert.Equal(t, test.warnings, assembly.WarningIDs(), test.instanceType)
	}
}

func TestYourOwnTemplateWithoutAVersion(t *testing.T) {
	app, stack, cluster := workers(t)
	eks.NewNodegroup(stack, "Nodes", cluster, &props{LaunchTemplate: eks.LaunchTemplate{ID: "lt-0123456789abcdef0"}})
	st.Warned(t, app, "template-version")
	assert.JSONEq(t, `{"Id": "lt-0123456789abcdef0"}`, st.Synth(t, app).Templates["workers"].One(t, "EKS::Nodegroup").JSON("LaunchTemplate"))
}

func TestScriptWithATokenAndAnUmlautIsEncodedByCloudFormation(t *testing.T) {
	_, _, assembly := synthNodegroup(t, props{Scripts: []string{"echo größe " + *awscdk.Aws_REGION()}})
	assert.Empty(t, assembly.Warnings)
	compact := strings.Join(strings.Fields(assembly.Templates["workers"].Text), "")
	assert.Contains(t, compact, `Content-Transfer-Encoding:base64`)
	assert.Contains(t, compact, `{"Fn::Base64":{"Fn::Join":["",["#!/bin/bash\nechogröße",{"Ref":"AWS::Region"}]]}}`)
}

func TestKarpenterNeedsANodeForEachReplica(t *testing.T) {
	one, tainted := props{Scaling: eks.Scaling{Min: 1}}, props{Taints: []eks.Taint{{Key: "gpu", Value: "true", Effect: eks.NoSchedule}}}
	for name, test := range map[string]struct {
		groups map[string]props
		values string
		short  bool
	}{
		"one node":                   {map[string]props{"a": one}, "", true},
		"one node and one replica":   {map[string]props{"a": one}, "replicas: 1", false},
		"two groups of one":          {map[string]props{"a": one, "b": one}, "", false},
		"two nodes and three":        {map[string]props{"a": {}}, "replicas: 3", true},
		"the others are tainted":     {map[string]props{"a": one, "b": tainted}, "", true},
		"the taint is tolerated":     {map[string]props{"a": one, "b": tainted}, "tolerations: [{operator: Exists}]", false},
		"another taint is tolerated": {map[string]props{"a": one, "b": tainted}, "tolerations: [{key: CriticalAddonsOnly, operator: Exists}]", true},
		"the default is repeated":    {map[string]props{"a": one}, "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname}]}}", true},
		"a preference is added":      {map[string]props{"a": one}, "affinity: {podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: []}}", true},
		"a selector leaves one":      {map[string]props{"a": {Scaling: one.Scaling, Labels: map[string]string{"role": "system"}}, "b": {}}, "nodeSelector: {role: system}", true},
		"a selector on EKS's label":  {map[string]props{"a": {}}, "nodeSelector: {eks.amazonaws.com/capacityType: ON_DEMAND}", false},
		"replicas may share a node":  {map[string]props{"a": one}, "affinity: {podAntiAffinity: null}", false},
	} {
		app := st.App(t)
		stacks.NewPlatform(app, "prod", &stacks.PlatformProps{
			Cluster:         eks.ClusterProps{Name: "prod", Version: "1.35", Admins: []string{adminArn}},
			NodegroupStacks: map[string]stacks.NodegroupStackProps{"system": {Nodegroups: test.groups}},
			Karpenter:       &karpenter.Props{Version: "1.14.1", Kubectl: withKubectl(), ExtraHelmValues: test.values},
		})
		if assembly := st.Synth(t, app); test.short {
			require.Equal(t, []string{"karpenter-needs-nodes"}, assembly.WarningIDs(), name)
			assert.Regexp(t, `set "replicas: [12]"`, assembly.Warnings[0], name)
		} else {
			assert.Empty(t, assembly.Warnings, name)
		}
	}
}

func TestAnOlderTemplateVersionKeepsItsImage(t *testing.T) {
	app, stack, cluster := workers(t)
	mine := awsec2.NewLaunchTemplate(stack, new("Mine"), &awsec2.LaunchTemplateProps{InstanceType: awsec2.NewInstanceType(new("m7g.large"))})
	for id, version := range map[string]string{"Pinned": "1", "ByDefault": *mine.DefaultVersionNumber()} {
		eks.NewNodegroup(stack, id, cluster, &props{LaunchTemplate: eks.LaunchTemplate{ID: *mine.LaunchTemplateId(), Version: version}})
	}
	st.Warned(t, app, "template-unfit")
	groups := st.Synth(t, app).Templates["workers"].All("EKS::Nodegroup")
	require.Len(t, groups, 2)
	for _, group := range groups {
		assert.Equal(t, "AL2023_x86_64_STANDARD", group.Text("AmiType"))
	}
}
