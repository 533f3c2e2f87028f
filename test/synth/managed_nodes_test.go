package synth_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/addons"
	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/karpenter"
	"github.com/ekskit/ekskit/constructs/kubectl"
	"github.com/ekskit/ekskit/stacks"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

// withNodes returns an app with a cluster, a system group, one more stack of nodes, and some controllers.
func withNodes(t *testing.T, nodes stacks.NodegroupStackProps, controllers addons.Props) (awscdk.App, *stacks.Platform) {
	t.Helper()
	app := st.App(t)
	return app, stacks.NewPlatform(app, "p", &stacks.PlatformProps{
		Cluster:         eks.ClusterProps{Name: "prod", Version: "1.35", Admins: []string{adminArn}},
		NodegroupStacks: map[string]stacks.NodegroupStackProps{"system": {Nodegroups: map[string]eks.NodegroupProps{"a": {}}}, "more": nodes}, Controllers: controllers,
	})
}

func TestNodesWithDevicesNeedTheirPlugin(t *testing.T) {
	gpu, plugin := []string{"g6.xlarge"}, &addons.DevicePluginProps{}
	nvidia := addons.Props{NvidiaDevicePlugin: plugin}
	efa := eks.NodegroupProps{InstanceTypes: []string{"trn1.32xlarge"}, EFA: true, Subnets: eks.SubnetSelection{IDs: []string{twoSubnets[0].ID}}}
	for _, c := range []struct {
		group       eks.NodegroupProps
		controllers addons.Props
		want, says  string
	}{
		{eks.NodegroupProps{InstanceTypes: gpu}, addons.Props{}, "device-plugin-missing", "NewNvidiaDevicePlugin"},
		{eks.NodegroupProps{InstanceTypes: gpu}, nvidia, "", ""},
		{eks.NodegroupProps{InstanceTypes: gpu, Version: "1.34"}, nvidia, "device-plugin-placement", "nvidia.com/gpu.present=true"},
		{eks.NodegroupProps{InstanceTypes: gpu, Version: "1.34", Labels: map[string]string{"nvidia.com/gpu.present": "true"}}, nvidia, "", ""},
		{eks.NodegroupProps{InstanceTypes: gpu, OS: eks.Bottlerocket}, addons.Props{}, "", ""},
		{eks.NodegroupProps{InstanceTypes: gpu, OS: eks.Bottlerocket}, nvidia, "", ""},
		{efa, addons.Props{EFADevicePlugin: plugin}, "device-plugin-missing", "NewNeuronDevicePlugin"},
		{efa, addons.Props{NeuronDevicePlugin: plugin}, "device-plugin-missing", "NewEFADevicePlugin"},
	} {
		app, _ := withNodes(t, stacks.NodegroupStackProps{Nodegroups: map[string]eks.NodegroupProps{"a": c.group}}, c.controllers)
		text := strings.Join(slices.DeleteFunc(st.Synth(t, app).Warnings, func(w string) bool { return !strings.Contains(w, "ekskit:device-plugin") }), "\n")
		assert.Equal(t, c.want != "", text != "", "%+v: %s", c.group, text)
		assert.Contains(t, text, c.want)
		assert.Contains(t, text, c.says)
	}
}

func TestAPluginOfYourOwnCounts(t *testing.T) {
	app, platform := withNodes(t, stacks.NodegroupStackProps{Nodegroups: map[string]eks.NodegroupProps{"a": {InstanceTypes: []string{"g6.xlarge"}}}},
		addons.Props{MetricsServer: &addons.MetricsServerProps{}})
	kubectl.NewChart(platform.AddonsStack(), "Gpu", platform.Cluster(), &kubectl.ChartProps{Kubectl: withKubectl(), Name: "gpu-operator", Repository: "https://example.com", Version: "1.0.0"})
	st.Warned(t, app)
}

func TestKarpentersGPUPools(t *testing.T) {
	for _, c := range []struct {
		alias, key, value, optOut string
		plugin                    bool
		want                      []string
	}{
		{"al2023@v20260714", "karpenter.k8s.aws/instance-family", "g6", "true", false, []string{"device-plugin-missing"}},
		{"al2023@v20260714", "karpenter.k8s.aws/instance-category", "inf", "true", false, []string{"device-plugin-missing"}},
		{"al2023@v20260714", "karpenter.k8s.aws/instance-category", "m", "true", false, nil},
		{"al2023@v20260714", "node.kubernetes.io/instance-type", "g6.xlarge", "true", true, nil},
		{"bottlerocket@v1.50.0", "karpenter.k8s.aws/instance-gpu-manufacturer", "nvidia", "true", true, []string{"device-plugin-placement"}},
		{"bottlerocket@v1.50.0", "karpenter.k8s.aws/instance-gpu-manufacturer", "nvidia", "false", true, nil},
	} {
		app, platform := withNodes(t, stacks.NodegroupStackProps{Nodegroups: map[string]eks.NodegroupProps{"a": {}}}, addons.Props{MetricsServer: &addons.MetricsServerProps{}})
		if c.plugin {
			addons.NewNvidiaDevicePlugin(platform.AddonsStack(), "Gpu", platform.Cluster(), nil).HelmValues()
		}
		karpenter.New(platform.AddonsStack(), "Karpenter", platform.Cluster(), &karpenter.Props{
			Version: "1.14.1", NodeClasses: map[string]karpenter.NodeClass{"default": {ImageAlias: c.alias}},
			NodePools: map[string]karpenter.NodePool{"gpu": {
				Requirements: []karpenter.Requirement{{Key: c.key, Values: []string{c.value}}}, Labels: map[string]string{"nvidia.com/gpu.deploy.device-plugin": c.optOut},
			}},
		}).Manifests()
		st.Warned(t, app, c.want...)
	}
}

func TestDevicePluginsTolerateEveryTaintAndAreNotAwaited(t *testing.T) {
	plugin := func(version string) *addons.DevicePluginProps {
		return &addons.DevicePluginProps{ChartVersion: version, Kubectl: withKubectl()}
	}
	template, _ := synthControllers(t, addons.Props{NvidiaDevicePlugin: plugin("0.20.0"), NeuronDevicePlugin: plugin("1.9.0"), EFADevicePlugin: plugin("v0.5.30")})
	require.Len(t, template.All(helmChart), 3)
	for _, chart := range template.All(helmChart) {
		assert.Contains(t, chart.Text("Values"), `"tolerations":[{"operator":"Exists"}]`)
		assert.Nil(t, chart.Get("Wait"))
	}
	assert.Equal(t, "oci://public.ecr.aws/neuron/neuron-helm-chart", template.One(t, helmChart, "Neuron").Text("Repository"))
	assert.Empty(t, template.All("EKS::PodIdentityAssociation"))
}

func TestHookTagRuleAndPolicyOfDrainingAgree(t *testing.T) {
	group := eks.SelfManagedGroupProps{ReleaseVersion: "1.35.2-20260714", DrainSeconds: 600, MaxLifetimeDays: 7}
	handler := addons.Props{TerminationHandler: &addons.TerminationHandlerProps{ChartVersion: "0.27.6", Kubectl: withKubectl()}}
	app := func(group eks.SelfManagedGroupProps, controllers addons.Props) awscdk.App {
		app, _ := withNodes(t, stacks.NodegroupStackProps{SelfManagedGroups: map[string]eks.SelfManagedGroupProps{"a": group}}, controllers)
		return app
	}
	assembly := st.Synth(t, app(group, handler))
	assert.Empty(t, assembly.Warnings)
	scaling, template := assembly.Templates["p/more"].One(t, "AutoScaling::AutoScalingGroup"), assembly.Templates["p/addons"]
	const hook, tag = "ekskit-drain-prod", "node-termination-handler/prod"
	assert.JSONEq(t, `[{"LifecycleHookName": "`+hook+`", "LifecycleTransition": "autoscaling:EC2_INSTANCE_TERMINATING", "HeartbeatTimeout": 600, "DefaultResult": "CONTINUE"}]`,
		scaling.JSON("LifecycleHookSpecificationList"))
	assert.Contains(t, scaling.JSON("Tags"), `{"Key":"`+tag+`","PropagateAtLaunch":true,"Value":"true"}`)
	assert.Equal(t, []string{hook}, template.One(t, "Events::Rule", "Lifecycle").List("EventPattern.detail.LifecycleHookName"))
	assert.Contains(t, template.One(t, "IAM::Policy", "TerminationHandler").JSON("PolicyDocument"), `"aws:ResourceTag/`+tag+`":"true"`)
	queue := template.One(t, "SQS::Queue")
	assert.JSONEq(t, `{"enableSqsTerminationDraining": true, "queueURL": "${`+queue.ID+`}", "managedTag": "`+tag+`", "awsRegion": "${AWS::Region}",
		"serviceAccount": {"name": "aws-node-termination-handler"}}`, template.One(t, helmChart).Text("Values"))
	assert.NotContains(t, template.Text, "Rebalance")

	assert.Contains(t, st.Warned(t, app(group, addons.Props{}), "drain-incomplete"), "has no termination handler")
	assert.Contains(t, st.Warned(t, app(eks.SelfManagedGroupProps{ReleaseVersion: group.ReleaseVersion}, handler), "drain-incomplete"), "drains only the groups that set this")
	assert.ErrorContains(t, eks.SelfManagedGroupProps{DrainSeconds: 5}.Validate(), "DrainSeconds")
}
