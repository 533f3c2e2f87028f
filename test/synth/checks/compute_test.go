package checks_test

import (
	"fmt"
	"testing"

	"github.com/ekskit/ekskit/constructs/eks"
)

type (
	selfManaged = eks.SelfManagedGroupProps
	profile     = eks.FargateProfileProps
)

var oneZone = eks.SubnetSelection{Zones: list("us-east-1a")}

func TestFargateProfileChecks(t *testing.T) {
	apps := list(eks.FargateSelector{Namespace: "apps"})
	labelled := func(labels map[string]string) []eks.FargateSelector {
		return list(eks.FargateSelector{Namespace: "apps", Labels: labels})
	}
	namespaces := func(n int) []eks.FargateSelector {
		return numbered(n, func(i int) eks.FargateSelector { return eks.FargateSelector{Namespace: fmt.Sprint("team", i)} })
	}
	runChecks(t, []checked[profile]{
		{"required", profile{}},
		{"", profile{Selectors: list(eks.FargateSelector{Namespace: "*"}, eks.FargateSelector{Namespace: "prod-?", Labels: pair("app.kubernetes.io/*", "web*")})}},
		{"", profile{Selectors: list(eks.FargateSelector{Namespace: aToken, Labels: pair("a", aToken)})}},
		{"required", profile{Selectors: list(eks.FargateSelector{Labels: pair("a", "b")})}},
		{"kubernetes-name", profile{Selectors: list(eks.FargateSelector{Namespace: "Apps"})}},
		{"duplicate", profile{Selectors: append(labelled(pair("a", "b")), labelled(pair("a", "b"))...)}},
		{"", profile{Selectors: namespaces(5)}},
		{"?eks-quota", profile{Selectors: namespaces(6)}},
		{"", profile{Selectors: labelled(tags(5))}},
		{"?eks-quota", profile{Selectors: labelled(tags(6))}},
		{"", profile{Selectors: labelled(pair(times(63)+"/"+times(63), times(63)))}},
		{"fargate-selector", profile{Selectors: labelled(pair(times(60)+".abc/"+times(63), "a"))}},
		{"fargate-selector", profile{Selectors: labelled(pair("a", ""))}},
		{"fargate-selector", profile{Selectors: labelled(pair("a", times(64)))}},
		{"fargate-selector", profile{Selectors: labelled(pair("a=b", "c"))}},
		{"", profile{Selectors: apps, Subnets: oneZone}},
		{"fargate-public-subnet", profile{Selectors: apps, Subnets: eks.SubnetSelection{Public: true}}},
		{"", profile{Selectors: apps, ExistingRoleArn: roleARN, InlinePolicies: pair("logs", aStatement)}},
		{"managed-policy-elsewhere", profile{Selectors: apps, ExistingRoleArn: roleARN, ManagedPolicies: list("CloudWatchLogsFullAccess")}},
		{"conflicting-props", profile{Selectors: apps, ExistingRoleArn: roleARN, PermissionsBoundary: "arn:aws:iam::111122223333:policy/B"}},
		{"tags", profile{Selectors: apps, Tags: pair("a", "")}},
	})
}

func TestSelfManagedImageAndTypes(t *testing.T) {
	types := func(n int) []string { return formatted(n, "m%di.large") }
	growing := eks.Scaling{Max: 5}
	runChecks(t, []checked[selfManaged]{
		{"", selfManaged{}},
		{"", selfManaged{InstanceTypes: types(40)}},
		{"instance-type-count", selfManaged{InstanceTypes: types(41)}},
		{"architecture-mismatch", selfManaged{InstanceTypes: list("m7i.large", "m7g.large")}},
		{"?ami-type-guessed literal-needed", selfManaged{InstanceTypes: list(aListToken)}},
		{"", selfManaged{InstanceTypes: list("m7i.large", "t3.large"), Scaling: growing}},
		{"?mixed-sizes", selfManaged{InstanceTypes: list("m7i.large", "m7i.xlarge"), Scaling: growing}},
		{"?mixed-sizes", selfManaged{InstanceTypes: list("m7i.large", "r7i.large"), Scaling: growing}},
		{"", selfManaged{InstanceTypes: list("m7i.large", "m7i.xlarge"), Scaling: growing, NoAutoscaler: true}},
		{"", selfManaged{InstanceTypes: list("m7i.large", "m7i.xlarge")}},
		{"", selfManaged{Scaling: eks.Scaling{Max: 1000}}},

		{"", selfManaged{Version: "1.35", ReleaseVersion: "1.35.2-20260714"}},
		{"release-version", selfManaged{Version: "1.35", ReleaseVersion: "1.34.2-20260714"}},
		{"image-not-found", selfManaged{ReleaseVersion: "v20260714"}},
		{"image-not-found", selfManaged{ReleaseVersion: aToken}},
		{"", selfManaged{OS: eks.Bottlerocket, ReleaseVersion: "1.50.0"}},
		{"image-not-found", selfManaged{OS: eks.WindowsCore2022, ReleaseVersion: "1.35-2026.07.14"}},
		{"?ami-type-unknown image-not-found", selfManaged{AMIType: "AL2027_x86_64_STANDARD"}},
		{"?image-resolved-at-launch", selfManaged{ImageID: "resolve:ssm:/images/nodes"}},
		{"", selfManaged{ImageID: "resolve:ssm:/images/nodes", Refresh: eks.Refresh{Disabled: true}}},
		{"", selfManaged{SecurityGroupIDs: []string{"sg-00000001", "sg-00000002", "sg-00000003", "sg-00000004"}}},
		{"?security-group-quota", selfManaged{SecurityGroupIDs: []string{"sg-00000001", "sg-00000002", "sg-00000003", "sg-00000004", "sg-00000005"}}},
		{"", selfManaged{ImageID: "{{resolve:ssm:/images/nodes}}"}},
		{"?image-follows-latest", selfManaged{ImageID: "{{resolve:ssm:/aws/service/bottlerocket/aws-k8s-1.35/x86_64/latest/image_id}}"}},
		{"custom-image", selfManaged{ImageID: anImage, ReleaseVersion: "1.35.2-20260714"}},
		{"image-version", selfManaged{OS: eks.AL2, Version: "1.33", Refresh: eks.Refresh{Disabled: true}}},
		{"", selfManaged{OS: eks.AL2, Version: "1.32", Kubelet: eks.Kubelet{MaxPods: 110}, Refresh: eks.Refresh{Disabled: true}}},
		{"", selfManaged{OS: eks.WindowsCore2022, Kubelet: eks.Kubelet{MaxPods: 110}, Scaling: growing}},
		// kubelet, and not EKS, takes these labels.
		{"", selfManaged{Labels: map[string]string{"empty": "", "node.kubernetes.io/lifecycle": "spot"}}},
		{"label-reserved", selfManaged{Labels: pair("node-role.kubernetes.io/worker", "true")}},
	})
}

func TestSelfManagedOptions(t *testing.T) {
	spot := func(options eks.SpotOptions) selfManaged {
		return selfManaged{Capacity: eks.Spot, InstanceTypes: list("m7i.large", "m6i.large"), Spot: options}
	}
	const target = "arn:aws:elasticloadbalancing:us-east-1:111122223333:targetgroup/web%d/0123456789abcdef"
	reserved := func(refresh eks.Refresh) selfManaged {
		return selfManaged{CapacityReservationID: "cr-0123", Subnets: oneZone, Refresh: refresh}
	}
	runChecks(t, []checked[selfManaged]{
		{"", spot(eks.SpotOptions{OnDemandBase: 2, OnDemandPercent: 100, Strategy: eks.SpotLowestPrice, MaxPrice: "0.001"})},
		{"out-of-range", spot(eks.SpotOptions{OnDemandPercent: 101})},
		{"out-of-range", spot(eks.SpotOptions{MaxPrice: "$0.25"})},
		{"unknown-value", spot(eks.SpotOptions{Strategy: "cheapest"})},
		{"?nothing-drains", spot(eks.SpotOptions{Rebalance: true})},
		{"?spot-one-type", selfManaged{Capacity: eks.Spot}},
		{"required", selfManaged{Spot: eks.SpotOptions{OnDemandBase: 1}}},
		{"?nothing-drains", selfManaged{MaxLifetimeDays: 365}},
		{"?nothing-drains out-of-range", selfManaged{MaxLifetimeDays: 366}},

		{"", selfManaged{Refresh: eks.Refresh{SurgePercent: 60, UnavailablePercent: 40, WarmupSeconds: 1, Alarms: formatted(10, "a%d")}}},
		{"out-of-range", selfManaged{Refresh: eks.Refresh{SurgePercent: 60, UnavailablePercent: 41}}},
		{"out-of-range", selfManaged{Refresh: eks.Refresh{SurgePercent: 101}}},
		{"out-of-range", selfManaged{Refresh: eks.Refresh{Alarms: formatted(11, "a%d")}}},
		{"unknown-value", selfManaged{Refresh: eks.Refresh{Alarms: list("arn:aws:cloudwatch:us-east-1:111122223333:alarm:a")}}},
		{"conflicting-props", selfManaged{Refresh: eks.Refresh{Alarms: list("a"), Disabled: true}}},
		{"?refresh-needs-capacity", reserved(eks.Refresh{})},
		{"", reserved(eks.Refresh{UnavailablePercent: 10})},

		{"", selfManaged{TargetGroupArns: formatted(50, target)}},
		{"out-of-range", selfManaged{TargetGroupArns: formatted(51, target)}},
		{"arn-syntax", selfManaged{TargetGroupArns: list("arn:aws:elasticloadbalancing:us-east-1:111122223333:loadbalancer/app/web/1")}},
		{"?role-not-admitted", selfManaged{InstanceProfileArn: "arn:aws:iam::111122223333:instance-profile/Nodes"}},
		{"?role-not-admitted arn-syntax", selfManaged{InstanceProfileArn: roleARN}},
	})
}

func TestSelfManagedTagsLeaveRoomForTheLibrarys(t *testing.T) {
	longLabel := func(n int) map[string]string { return pair(times(n-64)+"/"+times(63), "x") }
	runChecks(t, []checked[selfManaged]{
		{"", selfManaged{Tags: tags(47)}},
		{"tags", selfManaged{Tags: tags(48)}},
		{"tags", selfManaged{Tags: tags(47), Labels: pair("a", "b")}},
		{"", selfManaged{Tags: tags(48), NoAutoscaler: true}},
		{"tags", selfManaged{Tags: tags(48), InstanceTags: pair("a", "b"), NoAutoscaler: true}},
		{"", selfManaged{Labels: longLabel(82)}},
		{"tags", selfManaged{Labels: longLabel(83)}},
		{"", selfManaged{Labels: longLabel(83), NoAutoscaler: true}},
		{"", selfManaged{Tags: pair("k8s.io/cluster-autoscaler/enabled", "true")}},
		{"tags", selfManaged{Tags: pair("k8s.io/cluster-autoscaler/enabled", "false")}},
		{"conflicting-props", selfManaged{Tags: pair("team", "a"), InstanceTags: pair("team", "b")}},
		{"conflicting-props", selfManaged{ResourceHints: pair("ephemeral-storage", "1Gi"), NoAutoscaler: true}},
	})
}

func TestEFAChecksHoldForBothKindsOfGroup(t *testing.T) {
	efa := func(edit func(*group), types ...string) group {
		g := group{EFA: true, InstanceTypes: types, Subnets: oneZone}
		if edit != nil {
			edit(&g)
		}
		return g
	}
	cases := []checked[group]{
		{"", efa(nil, "p5.48xlarge", "p5e.48xlarge")},
		{"efa-unsupported", efa(nil)},
		{"efa-unsupported", efa(nil, "c5n.large")},
		{"", efa(func(g *group) { g.EFACards = list(0) }, "c5n.large")},
		{"?efa-cards-guessed", efa(nil, "p9.48xlarge")},
		{"", efa(func(g *group) { g.EFACards = list(1, 2) }, "p9.48xlarge")},
		{"?efa-cards-differ", efa(nil, "p5.48xlarge", "p4d.24xlarge")},
		{"efa-unsupported", efa(nil, "p5.4xlarge", "p6-b300.48xlarge")},
		{"?efa-cards-differ", efa(func(g *group) { g.EFACards = list(0, 1) }, "p6-b300.48xlarge")},
		{"duplicate", efa(func(g *group) { g.EFACards = list(0, 0) }, "p5.48xlarge")},
		{"?efa-cards-differ out-of-range", efa(func(g *group) { g.EFACards = list(-1) }, "p5.48xlarge")},
		{"efa-unsupported", efa(func(g *group) { g.OS = eks.WindowsCore2022 }, "c5n.18xlarge")},
		{"efa-zone", efa(func(g *group) { g.Subnets = eks.SubnetSelection{} }, "c5n.18xlarge")},
		{"efa-zone", efa(func(g *group) { g.Subnets.Zones = list("us-east-1a", "us-east-1b") }, "c5n.18xlarge")},
		{"", efa(func(g *group) { g.Subnets = eks.SubnetSelection{IDs: list("subnet-1")} }, "c5n.18xlarge")},
		{"?efa-zone", efa(func(g *group) { g.Subnets = eks.SubnetSelection{IDs: list("subnet-1", "subnet-2")} }, "c5n.18xlarge")},
		{"", efa(func(g *group) { g.Subnets.Public = true }, "c5n.18xlarge")},
		{"?efa-public-subnet", efa(func(g *group) { g.Subnets.Public = true }, "p5.48xlarge")},
		{"required", group{EFAOnly: true}},
		{"required", group{EFACards: list(0)}},
	}
	checkNodegroups(t, cases)
	for _, c := range cases {
		p := c.props
		runChecks(t, []checked[selfManaged]{{c.want, selfManaged{EFA: p.EFA, EFAOnly: p.EFAOnly, EFACards: p.EFACards, InstanceTypes: p.InstanceTypes, Subnets: p.Subnets, OS: p.OS}}})
	}
	block := func(g *group) { g.Capacity, g.CapacityReservationID = eks.CapacityBlock, "cr-0123" }
	checkNodegroups(t, []checked[group]{
		{"own-template", efa(func(g *group) { g.LaunchTemplate = eks.LaunchTemplate{ID: "lt-0123", Version: "1"} }, "p5.48xlarge")},
		{"", efa(block, "p5.48xlarge")},
		{"?placement-with-capacity-block", efa(func(g *group) { block(g); g.PlacementGroup = "close" }, "p5.48xlarge")},
	})
}

func TestAutoModeAndSwitchChecks(t *testing.T) {
	with := func(auto eks.AutoMode, edits ...func(*eks.ClusterProps)) eks.ClusterProps {
		p := eks.ClusterProps{Name: "prod", Version: "1.35", AutoMode: auto}
		for _, edit := range edits {
			edit(&p)
		}
		return p
	}
	on := eks.AutoMode{Enabled: true}
	pinnedCNI := func(p *eks.ClusterProps) { p.CoreAddons.VpcCNI.Version = "v1.20.4-eksbuild.1" }
	subnets := func(digit string) []eks.Subnet {
		return list(eks.Subnet{ID: "subnet-a" + digit, Zone: "us-east-1a"}, eks.Subnet{ID: "subnet-b" + digit, Zone: "us-east-1b"})
	}
	controlPlaneIn := func(digit string) func(*eks.ClusterProps) {
		return func(p *eks.ClusterProps) {
			p.VpcID, p.ServiceCIDR, p.PrivateSubnets, p.ControlPlaneSubnets = "vpc-1", "172.20.0.0/16", subnets("1"), subnets(digit)
		}
	}
	tier := func(name eks.ControlPlaneTier) eks.ClusterProps {
		return with(eks.AutoMode{}, func(p *eks.ClusterProps) { p.ControlPlaneTier = name })
	}
	runChecks(t, []checked[eks.ClusterProps]{
		{"", with(on)},
		{"", with(eks.AutoMode{Retrofit: true, Pools: list(eks.SystemPool)})},
		{"conflicting-props", with(eks.AutoMode{Enabled: true, Disabled: true})},
		{"required", with(eks.AutoMode{Pools: list(eks.SystemPool)})},
		{"required", with(eks.AutoMode{NodeRole: eks.NodeRoleProps{Name: "auto"}})},
		{"unknown-value", with(eks.AutoMode{Enabled: true, Pools: list[eks.BuiltInPool]("gpu")})},
		{"?empty-list", with(eks.AutoMode{Enabled: true, Pools: []eks.BuiltInPool{}})},
		{"conflicting-props", with(eks.AutoMode{Enabled: true, Pools: list(eks.SystemPool), NoBuiltInPools: true})},
		{"", with(eks.AutoMode{Enabled: true, NodeRole: eks.NodeRoleProps{ExistingRoleArn: roleARN}})},
		{"conflicting-props", with(eks.AutoMode{Enabled: true, NodeRole: eks.NodeRoleProps{AccessEntry: eks.AccessEntryCreate}})},
		{"conflicting-props", with(eks.AutoMode{Enabled: true, NodeRole: eks.NodeRoleProps{SSM: true}})},
		{"auto-mode-shared-role", with(eks.AutoMode{Enabled: true, NodeRole: eks.NodeRoleProps{ExistingRoleArn: roleARN}}, func(p *eks.ClusterProps) { p.NodeRole.ExistingRoleArn = roleARN })},
		{"conflicting-props", with(on, func(p *eks.ClusterProps) { p.NodeRole.AutoMode = true })},
		{"?auto-mode-cluster-role", with(on, func(p *eks.ClusterProps) { p.ExistingRoleArn = roleARN })},
		{"conflicting-props", with(on, pinnedCNI)},
		{"", with(eks.AutoMode{Enabled: true, OtherNodes: true}, pinnedCNI)},
		{"", with(eks.AutoMode{Enabled: true, Retrofit: true}, pinnedCNI)},
		{"conflicting-props", with(on, func(p *eks.ClusterProps) { p.Windows = true })},
		{"", with(on, controlPlaneIn("1"))},
		{"?auto-mode-subnets", with(on, controlPlaneIn("2"))},
		{"", with(eks.AutoMode{Enabled: true, NoBuiltInPools: true}, controlPlaneIn("2"))},

		{"", tier(eks.Tier8XL)},
		{"?tier-unknown", tier("tier-16xl")},
		{"unknown-value", tier("xl")},
	})
	runChecks(t, []checked[eks.ImportProps]{
		{"", eks.ImportProps{Name: "prod", Version: "1.35", AutoMode: true, AuthenticationMode: eks.AuthAPIAndConfigMap}},
		{"conflicting-props", eks.ImportProps{Name: "prod", Version: "1.35", AutoMode: true, AuthenticationMode: eks.AuthConfigMap}},
	})
}

func TestEntryTypesAndAddonNamespaces(t *testing.T) {
	type entry = eks.AccessEntryProps
	view, auto := list(eks.AccessPolicy{Name: eks.ViewPolicy}), list(eks.AccessPolicy{Name: eks.AutoNodePolicy})
	runChecks(t, []checked[entry]{
		{"", entry{PrincipalArn: roleARN, Type: eks.EntryStandard, Policies: view, Groups: list("a"), Tags: pair("a", "b")}},
		{"", entry{PrincipalArn: roleARN, Type: eks.EntryHybrid}},
		{"", entry{PrincipalArn: roleARN, Type: eks.EntryAutoMode, Policies: auto}},
		{"?auto-node-policy-missing", entry{PrincipalArn: roleARN, Type: eks.EntryAutoMode}},
		{"node-entry", entry{PrincipalArn: roleARN, Type: eks.EntryLinux, Policies: view}},
		{"node-entry", entry{PrincipalArn: roleARN, Type: eks.EntryFargate, Groups: list("a")}},
		{"node-entry", entry{PrincipalArn: roleARN, Type: eks.EntryWindows, Username: "a"}},
		{"node-entry", entry{PrincipalArn: "arn:aws:iam::111122223333:user/ops", Type: eks.EntryHyperPod}},
		{"unknown-value", entry{PrincipalArn: roleARN, Type: "EC2_MAC"}},
		{"tags", entry{PrincipalArn: roleARN, Tags: tags(51)}},
	})
	identityIn := func(namespace string) []eks.PodIdentityProps {
		return list(eks.PodIdentityProps{Namespace: namespace, ServiceAccount: "external-dns"})
	}
	runChecks(t, []checked[eks.AddonProps]{
		{"", eks.AddonProps{Name: "external-dns", Namespace: "dns", PodIdentities: identityIn("")}},
		{"?addon-service-account", eks.AddonProps{Name: "external-dns", Namespace: "dns", PodIdentities: identityIn("external-dns")}},
		{"kubernetes-name", eks.AddonProps{Name: "external-dns", Namespace: "DNS"}},
	})
}
