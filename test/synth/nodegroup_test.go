package synth_test

import (
	"fmt"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/assert"

	"github.com/ekskit/ekskit/constructs/eks"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

// A change to any of these would replace or roll the nodes that users already run.
func TestNodegroupDefaults(t *testing.T) {
	nodegroup, template, assembly := synthNodegroup(t, props{})
	assert.Empty(t, assembly.Warnings)
	assert.JSONEq(t, `{
		"ClusterName": "${import:ekskit:prod:cluster-name}", "NodeRole": "${import:ekskit:prod:node-role-arn}",
		"Subnets": "Split(, ${ssm:/ekskit/prod/subnets/private})",
		"AmiType": "AL2023_x86_64_STANDARD", "InstanceTypes": ["m6i.large"], "CapacityType": "ON_DEMAND", "Version": "1.35",
		"ScalingConfig": {"MinSize": 2, "DesiredSize": 2, "MaxSize": 2},
		"UpdateConfig": {"MaxUnavailable": 1, "UpdateStrategy": "DEFAULT"}, "ForceUpdateEnabled": false,
		"LaunchTemplate": {"Id": "${`+template.ID+`}", "Version": "${`+template.ID+`.LatestVersionNumber}"}
	}`, nodegroup.PropertiesJSON())
	const name = `"Tags": [{"Key": "Name", "Value": "prod-Nodes"}]`
	assert.JSONEq(t, `{"LaunchTemplateData": {
		"BlockDeviceMappings": [{"DeviceName": "/dev/xvda", "Ebs": {"Encrypted": true, "DeleteOnTermination": true, "VolumeType": "gp3", "VolumeSize": 50}}],
		"MetadataOptions": {"HttpEndpoint": "enabled", "HttpTokens": "required", "HttpPutResponseHopLimit": 1},
		"TagSpecifications": [{"ResourceType": "instance", `+name+`}, {"ResourceType": "volume", `+name+`}, {"ResourceType": "network-interface", `+name+`}]
	}}`, template.PropertiesJSON())
}

func TestScaling(t *testing.T) {
	for want, scaling := range map[string]eks.Scaling{
		`{"MinSize": 0, "DesiredSize": 0, "MaxSize": 10}`: {Max: 10},
		`{"MinSize": 3, "DesiredSize": 3, "MaxSize": 3}`:  {Min: 3},
		`{"MinSize": 1, "DesiredSize": 4, "MaxSize": 9}`:  {Min: 1, Desired: 4, Max: 9},
		`{"MinSize": 1, "MaxSize": 9}`:                    {Min: 1, Max: 9, OmitDesired: true},
	} {
		nodegroup, _, _ := synthNodegroup(t, props{Scaling: scaling})
		assert.JSONEq(t, want, nodegroup.JSON("ScalingConfig"))
	}
}

func TestNodegroupSettings(t *testing.T) {
	nodegroup, template, assembly := synthNodegroup(t, props{
		InstanceTypes: []string{"m7g.large", "m6g.large"}, Capacity: eks.Spot, OS: eks.Bottlerocket, FIPS: true, ReleaseVersion: "1.50.0-80378023",
		Subnets: eks.SubnetSelection{Zones: []string{"us-east-1b", "us-east-1a"}},
		Labels:  map[string]string{"team": "data"}, Taints: []eks.Taint{{Key: "a", Effect: eks.PreferNoSchedule}},
		Tags: map[string]string{"on": "group"}, InstanceTags: map[string]string{"on": "nodes", "Name": "mine"}, ResourceHints: map[string]string{"example.com/fpga": "2"},
		DiskGiB: 200, Disk: eks.Disk{IOPS: 6000, ThroughputMiBps: 500, KeyArn: keyArn},
		IMDS: eks.IMDSPods, KeyPair: "ops", SecurityGroupIDs: []string{"sg-0123456789abcdef0", "sg-0123456789abcdef0"},
		Update: eks.Update{MaxUnavailablePercent: 25, Minimal: true, Force: true},
		Repair: eks.Repair{Enabled: true, MaxParallel: 2, MaxUnhealthyPercent: 30, Overrides: []eks.RepairOverride{{Condition: "Ready", Reason: "Why", WaitMinutes: 5, Action: eks.RepairReboot}}},
	})
	assert.Equal(t, []string{"disk-key-policy"}, assembly.WarningIDs())
	assert.Equal(t, []string{"BOTTLEROCKET_ARM_64_FIPS", "SPOT", "1.50.0-80378023", "data", "true"},
		[]string{nodegroup.Text("AmiType"), nodegroup.Text("CapacityType"), nodegroup.Text("ReleaseVersion"), nodegroup.Text("Labels.team"), nodegroup.Text("ForceUpdateEnabled")})
	assert.Equal(t, "Split(, ${ssm:/ekskit/prod/subnets/private/us-east-1a},${ssm:/ekskit/prod/subnets/private/us-east-1b})", nodegroup.Text("Subnets"))
	assert.JSONEq(t, `[{"Key": "a", "Effect": "PREFER_NO_SCHEDULE"}]`, nodegroup.JSON("Taints"))
	assert.JSONEq(t, `{"on": "group", "k8s.io/cluster-autoscaler/node-template/resources/example.com/fpga": "2"}`, nodegroup.JSON("Tags"))
	assert.JSONEq(t, `{"MaxUnavailablePercentage": 25, "UpdateStrategy": "MINIMAL"}`, nodegroup.JSON("UpdateConfig"))
	assert.JSONEq(t, `{"Enabled": true, "MaxParallelNodesRepairedCount": 2, "MaxUnhealthyNodeThresholdPercentage": 30, "NodeRepairConfigOverrides":
		[{"NodeMonitoringCondition": "Ready", "NodeUnhealthyReason": "Why", "MinRepairWaitTimeMins": 5, "RepairAction": "Reboot"}]}`, nodegroup.JSON("NodeRepairConfig"))

	const encrypted = `"Encrypted": true, "KmsKeyId": "` + keyArn + `", "DeleteOnTermination": true, "VolumeType": "gp3"`
	assert.JSONEq(t, `[{"DeviceName": "/dev/xvdb", "Ebs": {`+encrypted+`, "VolumeSize": 200, "Iops": 6000, "Throughput": 500}},
		{"DeviceName": "/dev/xvda", "Ebs": {`+encrypted+`}}]`, template.JSON("LaunchTemplateData.BlockDeviceMappings"))
	assert.Equal(t, []string{"${import:ekskit:prod:security-group-id}", "sg-0123456789abcdef0"}, template.List("LaunchTemplateData.SecurityGroupIds"))
	assert.Equal(t, "2", template.Text("LaunchTemplateData.MetadataOptions.HttpPutResponseHopLimit"))
	assert.Equal(t, "ops", template.Text("LaunchTemplateData.KeyName"))
	assert.JSONEq(t, `[{"Key": "Name", "Value": "mine"}, {"Key": "on", "Value": "nodes"}]`, template.JSON("LaunchTemplateData.TagSpecifications.2.Tags"))
}

func TestSsmParameterIDFollowsItsName(t *testing.T) {
	ids := map[string]bool{}
	for _, name := range []string{"a-b", "a_b", "ab"} {
		app := st.App(t)
		stack := st.Stack(app, "workers")
		eks.NewNodegroup(stack, "Nodes", eks.ImportCluster(stack, "Cluster", &eks.ImportProps{Name: name, Version: "1.35"}), nil)
		for id, parameter := range st.Synth(t, app).Templates["workers"].Parameters {
			if parameter.Default == "/ekskit/"+name+"/subnets/private" {
				ids[id] = true
			}
		}
	}
	assert.Len(t, ids, 3, "the CLI would keep the previous name under one id")
}

func TestCapacityBlock(t *testing.T) {
	nodegroup, template, assembly := synthNodegroup(t, props{
		Capacity: eks.CapacityBlock, CapacityReservationID: "cr-0123456789abcdef0", InstanceTypes: []string{"p5.48xlarge"},
		Subnets: eks.SubnetSelection{Zones: []string{"us-east-1a"}},
	})
	assert.Empty(t, assembly.Warnings)
	assert.Nil(t, nodegroup.Get("InstanceTypes"))
	assert.Equal(t, []string{"CAPACITY_BLOCK", "AL2023_x86_64_NVIDIA"}, []string{nodegroup.Text("CapacityType"), nodegroup.Text("AmiType")})
	assert.Equal(t, "p5.48xlarge", template.Text("LaunchTemplateData.InstanceType"))
	assert.Equal(t, "capacity-block", template.Text("LaunchTemplateData.InstanceMarketOptions.MarketType"))
	assert.Equal(t, "cr-0123456789abcdef0", template.Text("LaunchTemplateData.CapacityReservationSpecification.CapacityReservationTarget.CapacityReservationId"))
}

func TestCustomImageBootstrapsFromAnotherApp(t *testing.T) {
	for os, lastValue := range map[eks.OS]string{eks.AL2023: "service-cidr", eks.Bottlerocket: "dns-address", eks.AL2: "dns-address"} {
		nodegroup, template, _ := synthNodegroup(t, props{OS: os, ImageID: imageID, Taints: []eks.Taint{{Key: "gpu", Value: "yes", Effect: eks.NoSchedule}}})
		for _, property := range []string{"AmiType", "Version", "ReleaseVersion"} {
			assert.Nil(t, nodegroup.Get(property), property)
		}
		assert.Equal(t, "NO_SCHEDULE", nodegroup.Text("Taints.0.Effect"))
		assert.Equal(t, imageID, template.Text("LaunchTemplateData.ImageId"))
		for _, value := range []string{
			"${import:ekskit:prod:cluster-name}", "${ssm:/ekskit/prod/endpoint}", "${ssm:/ekskit/prod/certificate-authority}", "${ssm:/ekskit/prod/" + lastValue + "}", "yes:NoSchedule",
		} {
			assert.Contains(t, template.Text("LaunchTemplateData.UserData"), value, os)
		}
	}
}

func TestTokensPassThrough(t *testing.T) {
	app, stack, cluster := workers(t)
	text := func(id string) string { return *awscdk.NewCfnParameter(stack, &id, nil).ValueAsString() }
	list := func(id string) []string {
		return []string{*(*awscdk.NewCfnParameter(stack, &id, &awscdk.CfnParameterProps{Type: jsii.String("CommaDelimitedList")}).ValueAsList())[0]}
	}
	eks.NewNodegroup(stack, "Nodes", cluster, &props{
		InstanceTypes: list("Types"), AMIType: "AL2023_ARM_64_STANDARD", Subnets: eks.SubnetSelection{IDs: list("Subnets")},
		Labels: map[string]string{"team": text("Team")}, Scripts: []string{"echo " + text("Greeting")},
	})
	template := st.Synth(t, app).Templates["workers"]
	nodegroup := template.One(t, "EKS::Nodegroup")
	assert.Equal(t, []string{"${Types}", "${Subnets}", "${Team}"}, []string{nodegroup.Text("InstanceTypes"), nodegroup.Text("Subnets"), nodegroup.Text("Labels.team")})
	assert.Contains(t, template.One(t, "EC2::LaunchTemplate").Text("LaunchTemplateData.UserData"), "echo ${Greeting}")
}

func TestWindowsNodes(t *testing.T) {
	build := func(enabled, ownRole bool, linux eks.OS) awscdk.App {
		app := st.App(t)
		cluster, stack := prod(st.Stack(app, "cluster"), func(p *eks.ClusterProps) { p.Windows = enabled }), st.Stack(app, "workers")
		role := eks.NewNodeRole(stack, "Role", cluster, &eks.NodeRoleProps{Windows: ownRole})
		eks.NewNodegroup(stack, "Windows", cluster, &props{OS: eks.WindowsCore2025, NodeRole: role, Scripts: []string{"Write-Host hello"}})
		if linux != "" {
			eks.NewNodegroup(stack, "Linux", cluster, &props{OS: linux})
		}
		return app
	}
	assembly := st.Synth(t, build(true, true, eks.AL2023))
	template := assembly.Templates["workers"]
	assert.Empty(t, assembly.Warnings)
	assert.Equal(t, "EC2_WINDOWS", template.One(t, "EKS::AccessEntry").Text("Type"))
	assert.Equal(t, "WINDOWS_CORE_2025_x86_64", template.One(t, "EKS::Nodegroup", "Windows").Text("AmiType"))
	assert.Equal(t, "/dev/sda1", template.One(t, "EC2::LaunchTemplate", "Windows").Text("LaunchTemplateData.BlockDeviceMappings.0.DeviceName"))

	st.Warned(t, build(true, false, eks.AL2023), "role-os-mismatch")
	st.Warned(t, build(false, true, eks.AL2023), "windows-not-enabled")
	assert.Equal(t, []string{"windows-needs-linux"}, st.Synth(t, build(true, true, "")).WarningIDs())

	app, stack, cluster := workers(t)
	eks.NewNodegroup(stack, "Linux", cluster, &props{NodeRole: eks.NewNodeRole(stack, "Role", cluster, &eks.NodeRoleProps{Windows: true})})
	st.Warned(t, app, "role-os-mismatch")
}

func TestNodegroupAgainstItsCluster(t *testing.T) {
	build := func(cluster eks.ImportProps, nodegroup props) awscdk.App {
		app := st.App(t)
		stack := st.StackIn(app, "workers", account, "eu-west-1")
		cluster.Name = "prod"
		imported := eks.ImportCluster(stack, "Cluster", &cluster)
		nodegroup.NodeRole = eks.NewNodeRole(stack, "Role", imported, &eks.NodeRoleProps{Windows: nodegroup.OS == eks.WindowsFull2025})
		eks.NewNodegroup(stack, "Nodes", imported, &nodegroup)
		return app
	}
	at := func(version string) eks.ImportProps { return eks.ImportProps{Version: version} }
	st.Refused(t, build(at("1.35"), props{Version: "1.36"}), "version-skew")
	st.Refused(t, build(at("1.35"), props{Version: "1.31"}), "version-skew")
	assert.Equal(t, []string{"nodes-behind"}, st.Synth(t, build(at("1.35"), props{Version: "1.32", OS: eks.AL2})).WarningIDs())
	assert.Empty(t, st.Synth(t, build(at("1.35"), props{Version: "1.35", ReleaseVersion: "1.35.2-20260714"})).Warnings)
	st.Refused(t, build(at("1.33"), props{OS: eks.AL2}), "image-version")
	st.Refused(t, build(at("1.34"), props{OS: eks.WindowsFull2025}), "image-version")
	st.Refused(t, build(at("1.36"), props{ReleaseVersion: "1.35.2-20260714"}), "release-version")
	st.Refused(t, build(eks.ImportProps{Version: "1.35", IPFamily: eks.IPv6}, props{OS: eks.WindowsFull2025}), "ipv6-unsupported")
	st.Refused(t, build(at("1.35"), props{Disk: eks.Disk{KeyArn: keyArn}}), "key-unfit")
	st.Refused(t, build(at("1.35"), props{Subnets: eks.SubnetSelection{Zones: []string{"us-east-1a"}}}), "zone-name")
}

func TestNodegroupNetworkChecks(t *testing.T) {
	build := func(public bool, edit func(awscdk.Stack, *eks.ClusterProps)) awscdk.App {
		app := st.App(t)
		stack := st.Stack(app, "cluster")
		eks.NewNodegroup(st.Stack(app, "workers"), "Nodes", prod(stack, func(p *eks.ClusterProps) { edit(stack, p) }), &props{Subnets: eks.SubnetSelection{Public: public}})
		return app
	}
	withoutNAT := func(_ awscdk.Stack, p *eks.ClusterProps) { p.NewVpc.NAT = eks.NATNone }
	assert.Equal(t, []string{"no-egress"}, st.Synth(t, build(false, withoutNAT)).WarningIDs())
	assert.Empty(t, st.Synth(t, build(true, withoutNAT)).Warnings)

	dualStack := func(s awscdk.Stack, p *eks.ClusterProps) { // CDK turns public addresses off in these
		p.IPFamily, p.Vpc = eks.IPv6, awsec2.NewVpc(s, jsii.String("Vpc"), &awsec2.VpcProps{IpProtocol: awsec2.IpProtocol_DUAL_STACK})
	}
	st.Warned(t, build(true, dualStack), "public-subnet-no-address")
	assert.Empty(t, st.Synth(t, build(false, dualStack)).Warnings)
}

func TestNodegroupQuota(t *testing.T) {
	for count, want := range map[int][]string{30: nil, 31: {"eks-quota"}} {
		app, stack, cluster := workers(t)
		for i := range count {
			eks.NewNodegroup(stack, fmt.Sprint("Nodes", i), cluster, nil)
		}
		assert.Equal(t, want, st.Synth(t, app).WarningIDs())
	}
}

func TestOwnLaunchTemplate(t *testing.T) {
	type data = awsec2.CfnLaunchTemplate_LaunchTemplateDataProperty
	build := func(d data, p props) awscdk.App {
		app, stack, cluster := workers(t)
		template := awsec2.NewCfnLaunchTemplate(stack, jsii.String("Mine"), &awsec2.CfnLaunchTemplateProps{LaunchTemplateData: &d})
		p.LaunchTemplate.ID, p.LaunchTemplate.Version = *template.Ref(), *template.AttrLatestVersionNumber()
		eks.NewNodegroup(stack, "Nodes", cluster, &p)
		return app
	}
	group := jsii.Strings("sg-0123456789abcdef0")
	onInterface := func(i awsec2.CfnLaunchTemplate_NetworkInterfaceProperty) []any { return []any{&i} }

	template := st.Synth(t, build(data{InstanceType: jsii.String("m7i.large"), SecurityGroupIds: group}, props{})).Templates["workers"]
	assert.Len(t, template.All("EC2::LaunchTemplate"), 1)
	assert.JSONEq(t, `{"Id": "${Mine}", "Version": "${Mine.LatestVersionNumber}"}`, template.One(t, "EKS::Nodegroup").JSON("LaunchTemplate"))
	assert.Nil(t, template.One(t, "EKS::Nodegroup").Get("InstanceTypes"))
	custom := st.Synth(t, build(data{ImageId: jsii.String(imageID)}, props{LaunchTemplate: eks.LaunchTemplate{CustomImage: true}})).Templates["workers"]
	assert.Nil(t, custom.One(t, "EKS::Nodegroup").Get("AmiType"))

	for field, refused := range map[string]data{
		"IamInstanceProfile":                {IamInstanceProfile: &awsec2.CfnLaunchTemplate_IamInstanceProfileProperty{Name: jsii.String("x")}},
		"InstanceRequirements":              {InstanceRequirements: &awsec2.CfnLaunchTemplate_InstanceRequirementsProperty{}},
		"InstanceInitiatedShutdownBehavior": {InstanceInitiatedShutdownBehavior: jsii.String("stop")},
		"HibernationOptions":                {HibernationOptions: &awsec2.CfnLaunchTemplate_HibernationOptionsProperty{Configured: true}},
		"InstanceMarketOptions":             {InstanceMarketOptions: &awsec2.CfnLaunchTemplate_InstanceMarketOptionsProperty{MarketType: jsii.String("spot")}},
		"InstanceMetadataTags":              {MetadataOptions: &awsec2.CfnLaunchTemplate_MetadataOptionsProperty{InstanceMetadataTags: jsii.String("enabled")}},
		"InstanceType":                      {InstanceType: jsii.String("m7i.large")},
		"SubnetId":                          {NetworkInterfaces: onInterface(awsec2.CfnLaunchTemplate_NetworkInterfaceProperty{SubnetId: jsii.String("subnet-0")})},
		"Groups":                            {SecurityGroupIds: group, NetworkInterfaces: onInterface(awsec2.CfnLaunchTemplate_NetworkInterfaceProperty{Groups: group})},
	} {
		assert.Contains(t, st.Refused(t, build(refused, props{InstanceTypes: []string{"m7i.large"}}), "template-refused"), field)
	}
	st.Refused(t, build(data{ImageId: jsii.String(imageID)}, props{}), "custom-image")
	st.Warned(t, build(data{}, props{Capacity: eks.CapacityBlock}), "template-unfit")
	st.Warned(t, build(data{}, props{LaunchTemplate: eks.LaunchTemplate{CustomImage: true}}), "template-unfit")
}

func TestCDKLaunchTemplateIsInspectedToo(t *testing.T) {
	for id, template := range map[string]awsec2.LaunchTemplateProps{"": {RequireImdsv2: jsii.Bool(true)}, "template-refused": {SpotOptions: &awsec2.LaunchTemplateSpotOptions{}}} {
		app, stack, cluster := workers(t)
		mine := awsec2.NewLaunchTemplate(stack, jsii.String("Mine"), &template)
		eks.NewNodegroup(stack, "Nodes", cluster, &props{LaunchTemplate: eks.LaunchTemplate{ID: *mine.LaunchTemplateId(), Version: *mine.LatestVersionNumber()}})
		if id == "" {
			assert.Empty(t, st.Synth(t, app).Warnings)
		} else {
			st.Refused(t, app, id)
		}
	}
}
