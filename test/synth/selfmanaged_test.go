package synth_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseks"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsssm"
	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/awsauth"
	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/stacks"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

const (
	scalingGroup = "AutoScaling::AutoScalingGroup"
	profileArn   = "arn:aws:iam::111122223333:instance-profile/Nodes"
	pinned       = "1.35.2-20260714"
	nodeTemplate = "k8s.io/cluster-autoscaler/node-template/"
)

func synthSelfManaged(t *testing.T, props eks.SelfManagedGroupProps) (group, launch st.Resource, template st.Template) {
	t.Helper()
	app, stack, cluster := workers(t)
	eks.NewSelfManagedGroup(stack, "Nodes", cluster, &props)
	template = st.Synth(t, app).Templates["workers"]
	return template.One(t, scalingGroup), template.One(t, "EC2::LaunchTemplate"), template
}

// groupTags marks with a + the values that reach the instances.
func groupTags(group st.Resource) map[string]string {
	tags := map[string]string{}
	for i := range group.List("Tags") {
		tag := fmt.Sprintf("Tags.%d.", i)
		tags[group.Text(tag+"Key")] = map[string]string{"true": "+"}[group.Text(tag+"PropagateAtLaunch")] + group.Text(tag+"Value")
	}
	return tags
}

func updatePolicy(t *testing.T, template st.Template, group st.Resource) string {
	t.Helper()
	var read struct {
		Resources map[string]struct{ UpdatePolicy json.RawMessage }
	}
	require.NoError(t, json.Unmarshal([]byte(template.Text), &read))
	return string(read.Resources[group.ID].UpdatePolicy)
}

func TestSelfManagedDefaults(t *testing.T) {
	group, launch, template := synthSelfManaged(t, eks.SelfManagedGroupProps{})
	assert.Equal(t, []string{"2", "2", ""}, []string{group.Text("MinSize"), group.Text("MaxSize"), group.Text("DesiredCapacity")})
	assert.Equal(t, "${"+launch.ID+".LatestVersionNumber}", group.Text("LaunchTemplate.Version"))
	assert.Equal(t, "Split(, ${ssm:/ekskit/prod/subnets/private})", group.Text("VPCZoneIdentifier"))
	assert.Equal(t, map[string]string{"kubernetes.io/cluster/prod": "+owned", "k8s.io/cluster-autoscaler/enabled": "true", "k8s.io/cluster-autoscaler/prod": "owned"}, groupTags(group))
	assert.JSONEq(t, `{"AutoScalingInstanceRefresh": {"Strategy": "Rolling", "Preferences": {"MinHealthyPercentage": 100, "MaxHealthyPercentage": 110, "SkipMatching": false}}}`, updatePolicy(t, template, group))
	assert.JSONEq(t, `{"MinHealthyPercentage": 100, "MaxHealthyPercentage": 110}`, group.JSON("InstanceMaintenancePolicy"))

	profile := template.One(t, "IAM::InstanceProfile")
	assert.Equal(t, []string{"${import:ekskit:prod:node-role-name}"}, profile.List("Roles"))
	assert.Equal(t, "${"+profile.ID+".Arn}", launch.Text("LaunchTemplateData.IamInstanceProfile.Arn"))
	assert.Equal(t, []string{"${import:ekskit:prod:security-group-id}"}, launch.List("LaunchTemplateData.SecurityGroupIds"))
	assert.Equal(t, "m6i.large", launch.Text("LaunchTemplateData.InstanceType"))
	assert.Equal(t, "1", launch.Text("LaunchTemplateData.MetadataOptions.HttpPutResponseHopLimit"))
}

func TestNoDeployLooksUpAMovingImage(t *testing.T) {
	_, launch, template := synthSelfManaged(t, eks.SelfManagedGroupProps{InstanceTypes: []string{"g5g.xlarge"}})
	assert.Equal(t, "resolve:ssm:/aws/service/eks/optimized-ami/1.35/amazon-linux-2023/arm64/nvidia/recommended/image_id", launch.Text("LaunchTemplateData.ImageId"))
	assert.NotContains(t, fmt.Sprint(template.Parameters), "/aws/service/")

	group, launch, template := synthSelfManaged(t, eks.SelfManagedGroupProps{OS: eks.Bottlerocket, ReleaseVersion: "1.50.0", Version: "1.34"})
	assert.Equal(t, "${ssm:/aws/service/bottlerocket/aws-k8s-1.34/x86_64/1.50.0/image_id}", launch.Text("LaunchTemplateData.ImageId"))
	assert.Regexp(t, `"SkipMatching": true`, updatePolicy(t, template, group))

	for name, want := range map[string][]string{"/aws/service/eks/optimized-ami/1.35/amazon-linux-2023/x86_64/standard/recommended/image_id": {"image-follows-latest"}, "/images/nodes": nil} {
		app, stack, cluster := workers(t)
		image := awsssm.StringParameter_ValueForTypedStringParameterV2(stack, &name, awsssm.ParameterValueType_AWS_EC2_IMAGE_ID, nil)
		eks.NewSelfManagedGroup(stack, "Nodes", cluster, &eks.SelfManagedGroupProps{ImageID: *image})
		st.Warned(t, app, want...)
	}
}

func TestEveryOSGetsTheWholeBootstrap(t *testing.T) {
	for os, marker := range map[eks.OS]string{eks.AL2023: `kind: "NodeConfig"`, eks.Bottlerocket: "[settings.kubernetes]", eks.AL2: "/etc/eks/bootstrap.sh", eks.WindowsCore2022: "Start-EKSBootstrap.ps1"} {
		group, launch, _ := synthSelfManaged(t, eks.SelfManagedGroupProps{
			OS: os, Version: "1.32", Labels: map[string]string{"team": "data"}, Taints: []eks.Taint{{Key: "batch", Effect: eks.NoSchedule}}, Kubelet: eks.Kubelet{MaxPods: 77},
		})
		data := launch.Text("LaunchTemplateData.UserData")
		for _, want := range []string{marker, "${import:ekskit:prod:cluster-name}", "${ssm:/ekskit/prod/endpoint}", "${ssm:/ekskit/prod/certificate-authority}", "data", ":NoSchedule", "77"} {
			assert.Contains(t, data, want, os)
		}
		assert.Equal(t, map[bool]string{false: "300", true: "900"}[os == eks.WindowsCore2022], group.Text("DefaultInstanceWarmup"))
		assert.Equal(t, map[bool]string{true: "windows"}[os == eks.WindowsCore2022], groupTags(group)[nodeTemplate+"label/kubernetes.io/os"])
	}
}

func TestTheAutoscalerCanPictureAnEmptyGroup(t *testing.T) {
	props := eks.SelfManagedGroupProps{
		Scaling: eks.Scaling{Max: 10}, Labels: map[string]string{"team": "data"}, ResourceHints: map[string]string{"ephemeral-storage": "40Gi"},
		Taints:  []eks.Taint{{Key: "bare", Effect: eks.NoSchedule}, {Key: "both", Value: "x", Effect: eks.NoExecute}, {Key: "both", Value: "x", Effect: eks.PreferNoSchedule}},
		Kubelet: eks.Kubelet{Flags: []string{"--node-labels=flag=yes"}}, Tags: map[string]string{"owner": "ops"},
	}
	app, stack, cluster := workers(t)
	eks.NewSelfManagedGroup(stack, "Nodes", cluster, &props)
	awscdk.Tags_Of(app).Add(jsii.String("cost-center"), jsii.String("42"), nil)
	group := st.Synth(t, app).Templates["workers"].One(t, scalingGroup)
	assert.Equal(t, map[string]string{
		"kubernetes.io/cluster/prod": "+owned", "owner": "+ops", "cost-center": "+42", "k8s.io/cluster-autoscaler/enabled": "true", "k8s.io/cluster-autoscaler/prod": "owned",
		nodeTemplate + "label/team": "data", nodeTemplate + "label/flag": "yes", nodeTemplate + "taint/bare": ":NoSchedule", nodeTemplate + "taint/both": "x:NoExecute",
		nodeTemplate + "resources/ephemeral-storage": "40Gi",
	}, groupTags(group))
	assert.Equal(t, []string{"0", "10", ""}, []string{group.Text("MinSize"), group.Text("MaxSize"), group.Text("DesiredCapacity")})

	props.NoAutoscaler, props.ResourceHints = true, nil
	group, _, _ = synthSelfManaged(t, props)
	assert.Equal(t, map[string]string{"kubernetes.io/cluster/prod": "+owned", "owner": "+ops"}, groupTags(group))
}

func TestMixedInstancesAndTheGroupsOptions(t *testing.T) {
	const target = "arn:aws:elasticloadbalancing:us-east-1:111122223333:targetgroup/web/0123456789abcdef"
	types := []string{"m7i.large", "m6i.large"}
	group, launch, template := synthSelfManaged(t, eks.SelfManagedGroupProps{
		InstanceTypes: types, Capacity: eks.Spot, Spot: eks.SpotOptions{OnDemandBase: 1, Rebalance: true}, Scaling: eks.Scaling{Min: 1, Desired: 2, Max: 3},
		TargetGroupArns: []string{target}, MaxLifetimeDays: 7, Refresh: eks.Refresh{UnavailablePercent: 25, Alarms: []string{"not-ready"}},
	})
	assert.Nil(t, group.Get("LaunchTemplate"))
	assert.Nil(t, launch.Get("LaunchTemplateData.InstanceType"))
	assert.JSONEq(t, `[{"InstanceType": "m7i.large"}, {"InstanceType": "m6i.large"}]`, group.JSON("MixedInstancesPolicy.LaunchTemplate.Overrides"))
	assert.JSONEq(t, `{"OnDemandAllocationStrategy": "prioritized", "OnDemandBaseCapacity": 1, "OnDemandPercentageAboveBaseCapacity": 0, "SpotAllocationStrategy": "price-capacity-optimized"}`,
		group.JSON("MixedInstancesPolicy.InstancesDistribution"))
	assert.Equal(t, []string{"2", "604800", "true"}, []string{group.Text("DesiredCapacity"), group.Text("MaxInstanceLifetime"), group.Text("CapacityRebalance")})
	assert.Equal(t, []string{target}, group.List("TargetGroupARNs"))
	assert.JSONEq(t, `{"AutoScalingInstanceRefresh": {"Strategy": "Rolling", "Preferences": {
		"MinHealthyPercentage": 75, "MaxHealthyPercentage": 100, "SkipMatching": false, "AlarmSpecification": {"Alarms": ["not-ready"]}}}}`, updatePolicy(t, template, group))

	group, _, template = synthSelfManaged(t, eks.SelfManagedGroupProps{InstanceTypes: types, Refresh: eks.Refresh{Disabled: true}})
	assert.Equal(t, "100", group.Text("MixedInstancesPolicy.InstancesDistribution.OnDemandPercentageAboveBaseCapacity"))
	assert.Empty(t, updatePolicy(t, template, group))
}

func TestASelfManagedGroupsRoleMustBeAdmitted(t *testing.T) {
	for _, c := range []struct {
		role    eks.NodeRoleProps
		profile string
		want    []string
	}{
		{eks.NodeRoleProps{}, "", nil},
		{eks.NodeRoleProps{AccessEntry: eks.AccessEntryNone}, "", []string{"role-not-admitted"}},
		{eks.NodeRoleProps{ExistingRoleArn: pathedRole}, "", []string{"role-not-admitted"}},
		{eks.NodeRoleProps{ExistingRoleArn: pathedRole, AccessEntry: eks.AccessEntryNone}, profileArn, nil},
		{eks.NodeRoleProps{ExistingRoleArn: pathedRole, AccessEntry: eks.AccessEntryCreate}, profileArn, nil},
		{eks.NodeRoleProps{Windows: true}, "", []string{"role-os-mismatch"}},
	} {
		app, stack, cluster := workers(t)
		role := eks.NewNodeRole(stack, "Role", cluster, &c.role)
		eks.NewSelfManagedGroup(stack, "Here", cluster, &eks.SelfManagedGroupProps{NodeRole: role, InstanceProfileArn: c.profile, ReleaseVersion: pinned})
		eks.NewSelfManagedGroup(st.Stack(app, "other"), "There", cluster, &eks.SelfManagedGroupProps{NodeRole: role, InstanceProfileArn: c.profile, ReleaseVersion: pinned})
		assembly := st.Synth(t, app)
		assert.Equal(t, c.want, assembly.WarningIDs(), "%+v", c)
		assert.Equal(t, []string{"workers"}, assembly.Dependencies["other"])
		template := assembly.Templates["workers"]
		assert.Equal(t, c.profile == "", len(template.All("IAM::InstanceProfile")) == 1)
		for _, entry := range template.All("EKS::AccessEntry") {
			assert.True(t, template.ComesAfter(template.One(t, scalingGroup), entry))
		}
	}

	app, stack, cluster := workers(t)
	eks.NewAccessEntry(stack, "Entry", cluster, &eks.AccessEntryProps{PrincipalArn: pathedRole, Type: eks.EntryLinux})
	eks.NewSelfManagedGroup(stack, "Nodes", cluster, &eks.SelfManagedGroupProps{NodeRole: eks.NewNodeRole(stack, "Role", cluster, &eks.NodeRoleProps{ExistingRoleArn: pathedRole}), ReleaseVersion: pinned})
	st.Warned(t, app)

	app, stack, cluster = workers(t)
	role := eks.NewNodeRole(stack, "Role", cluster, &eks.NodeRoleProps{ExistingRoleArn: pathedRole})
	eks.NewSelfManagedGroup(stack, "Nodes", cluster, &eks.SelfManagedGroupProps{NodeRole: role, ReleaseVersion: pinned})
	eks.NewNodegroup(stack, "Managed", cluster, &eks.NodegroupProps{NodeRole: role}) // EKS admits the role for its sake
	st.Warned(t, app)
}

func TestASelfManagedGroupJoinsThroughAwsAuth(t *testing.T) {
	app := st.App(t)
	stack, props := st.Stack(app, "cluster"), legacyProps
	props.ServiceCIDR = "172.20.0.0/16"
	cluster := awsauth.ClusterFromCDK(stack, "Shared", legacyCluster(stack, awseks.AuthenticationMode_CONFIG_MAP), &props)
	existing := awsauth.NewNodeRole(stack, "Existing", cluster, &eks.NodeRoleProps{ExistingRoleArn: pathedRole})
	nodes := st.Stack(app, "nodes")
	eks.NewSelfManagedGroup(nodes, "Shared", cluster, nil)
	eks.NewSelfManagedGroup(nodes, "Own", cluster, &eks.SelfManagedGroupProps{NodeRole: existing, InstanceProfileArn: profileArn})
	assembly := st.Synth(t, app)
	assert.NotContains(t, assembly.WarningIDs(), "role-not-admitted")
	assert.NotContains(t, assembly.WarningIDs(), "aws-auth-shared-role")
	assert.Contains(t, assembly.Templates["cluster"].One(t, "Custom::AWSCDK-EKS-KubernetesResource", "AwsAuth").Text("Manifest"), ":role/nodes")
}

func TestASelfManagedGroupIsComputeLikeANodegroup(t *testing.T) {
	build := func(group eks.SelfManagedGroupProps) awscdk.App {
		app := st.App(t)
		group.Refresh.Disabled = true
		stacks.NewPlatform(app, "prod", &stacks.PlatformProps{
			Cluster: eks.ClusterProps{Name: "prod", Version: "1.35", Admins: []string{adminArn}}, Addons: map[string]eks.AddonProps{"coredns": {}},
			NodegroupStacks: map[string]stacks.NodegroupStackProps{"nodes": {SelfManagedGroups: map[string]eks.SelfManagedGroupProps{"general": group}}},
		})
		return app
	}
	assembly := st.Synth(t, build(eks.SelfManagedGroupProps{}))
	assert.Empty(t, assembly.Warnings)
	assert.Contains(t, assembly.Dependencies["prod/addons"], "prod/nodes")
	st.Warned(t, build(eks.SelfManagedGroupProps{Scaling: eks.Scaling{Max: 3}}), "may-need-nodes")
	st.Warned(t, build(eks.SelfManagedGroupProps{Taints: []eks.Taint{{Key: "a", Effect: eks.NoSchedule}}}), "may-need-nodes")
	st.Refused(t, build(eks.SelfManagedGroupProps{Version: "1.36"}), "version-skew")
}

func TestOnlyTheClusterSecurityGroupHasTheClustersTag(t *testing.T) {
	for key, want := range map[string][]string{"kubernetes.io/cluster/prod": {"cluster-tag-on-second-group"}, "team": nil} {
		app, stack, cluster := workers(t)
		group := awsec2.NewSecurityGroup(stack, jsii.String("Own"), &awsec2.SecurityGroupProps{Vpc: cluster.Vpc(stack)})
		eks.NewSelfManagedGroup(stack, "Nodes", cluster, &eks.SelfManagedGroupProps{SecurityGroups: []awsec2.ISecurityGroup{group}, ReleaseVersion: pinned})
		awscdk.Tags_Of(stack).Add(&key, jsii.String("owned"), nil)
		st.Warned(t, app, want...)
	}
}

func TestANodegroupWouldTakeASharedRoleOutOfAwsAuth(t *testing.T) {
	for mode, warns := range map[awseks.AuthenticationMode]bool{awseks.AuthenticationMode_CONFIG_MAP: true, awseks.AuthenticationMode_API_AND_CONFIG_MAP: false} {
		app := st.App(t)
		stack, props := st.Stack(app, "cluster"), legacyProps
		props.ServiceCIDR, props.AuthenticationMode = "172.20.0.0/16", eks.AuthenticationMode(mode)
		cluster := awsauth.ClusterFromCDK(stack, "Shared", legacyCluster(stack, mode), &props)
		eks.NewSelfManagedGroup(stack, "Own", cluster, nil)
		eks.NewNodegroup(stack, "Managed", cluster, nil)
		assert.Equal(t, warns, slices.Contains(st.Synth(t, app).WarningIDs(), "aws-auth-shared-role"), mode)
	}
}

func TestAnUnpinnedImageSaysWhereToFindOne(t *testing.T) {
	for os, parameter := range map[eks.OS]string{
		eks.AL2023: "/1.35/amazon-linux-2023/x86_64/standard/recommended/release_version", eks.Bottlerocket: "/aws-k8s-1.35/x86_64/latest/image_version",
	} {
		app, stack, cluster := workers(t)
		eks.NewSelfManagedGroup(stack, "Nodes", cluster, &eks.SelfManagedGroupProps{OS: os})
		assert.Contains(t, st.Warned(t, app, "image-resolved-at-launch"), parameter)
	}
}

func TestABootstrapThatWouldGuessTheDNSAddress(t *testing.T) {
	for serviceRange, warns := range map[string]bool{"": true, "172.29.0.0/16": false} {
		app := st.App(t)
		stack := st.Stack(app, "nodes")
		cluster := eks.ClusterFromAttributes(stack, "Cluster", &eks.ClusterAttributes{
			Name: "prod", Version: "1.32", NodeRoleArn: pathedRole, PrivateSubnets: twoSubnets, SecurityGroupID: "sg-0123456789abcdef0",
			Endpoint: "https://example.com", CertificateAuthority: "Q0E=", ServiceCIDR: serviceRange,
		})
		eks.NewSelfManagedGroup(stack, "Nodes", cluster, &eks.SelfManagedGroupProps{OS: eks.AL2})
		assert.Equal(t, warns, slices.Contains(st.Synth(t, app).WarningIDs(), "service-cidr-unknown"), serviceRange)
	}
}

func TestAnEmptyWindowsGroupHasAnAddressForEachPod(t *testing.T) {
	for size, want := range map[string]string{"large": "9", "2xlarge": "14", "4xlarge": "29"} {
		group, _, _ := synthSelfManaged(t, eks.SelfManagedGroupProps{OS: eks.WindowsCore2022, InstanceTypes: []string{"m6i." + size}})
		assert.Equal(t, want, groupTags(group)[nodeTemplate+"resources/vpc.amazonaws.com/PrivateIPv4Address"], size)
	}
}

func TestTagsOfCountTowardsAGroupsLimit(t *testing.T) {
	build := func(count int) awscdk.App {
		app, stack, cluster := workers(t)
		labels := map[string]string{}
		for i := range 20 {
			labels[fmt.Sprint("label", i)] = "value"
		}
		group := eks.NewSelfManagedGroup(stack, "Nodes", cluster, &eks.SelfManagedGroupProps{ReleaseVersion: pinned, Labels: labels})
		for i := range count {
			awscdk.Tags_Of(group.CfnAutoScalingGroup()).Add(jsii.Sprintf("key%d", i), jsii.String("value"), nil)
		}
		return app
	}
	st.Warned(t, build(27))
	st.Refused(t, build(28), "tags")
}

func TestAStackHasOneInstanceProfileForEachRole(t *testing.T) {
	app, stack, cluster := workers(t)
	define := func(id string, role eks.INodeRole) string {
		return *eks.NewSelfManagedGroup(stack, id, cluster, &eks.SelfManagedGroupProps{NodeRole: role}).CfnInstanceProfile().Node().Path()
	}
	existing := func(id string) eks.INodeRole {
		return eks.NewNodeRole(stack, id, cluster, &eks.NodeRoleProps{
			ExistingRoleArn: *awscdk.Fn_ImportValue(jsii.String("arn")), Name: *awscdk.Fn_ImportValue(jsii.String("role")),
		})
	}
	assert.Equal(t, define("A", nil), define("B", nil))
	assert.Equal(t, define("C", existing("First")), define("D", existing("Second")))
	assert.NotEqual(t, define("E", nil), define("F", eks.NewNodeRole(stack, "Own", cluster, nil)))
	assert.Len(t, st.Synth(t, app).Templates["workers"].All("IAM::InstanceProfile"), 3)
}
