package eksctl_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/stacks/eksctl"
)

func TestSelfManagedDefaults(t *testing.T) {
	config := parse(t, withSelfManaged(""))
	assert.Empty(t, config.Warnings)
	assert.Equal(t, eks.SelfManagedGroupProps{
		InstanceTypes: []string{"m5.large"}, OS: eks.AL2023, Scaling: eks.Scaling{Min: 2, Max: 2}, NoAutoscaler: true,
		DiskGiB: 80, IMDS: eks.IMDSPods, Subnets: eks.SubnetSelection{Public: true}, Tags: map[string]string{},
		Labels:       map[string]string{"alpha.eksctl.io/cluster-name": "shop", "alpha.eksctl.io/nodegroup-name": "a"},
		InstanceTags: map[string]string{"Name": "shop-a-Node"},
	}, selfManagedOf(config))
	assert.Equal(t, &eks.NodeRoleProps{SSM: true}, roleOf(config, "a"))
	assert.Contains(t, config.Platform.Addons, "coredns")
}

// The props of the two kinds have different types, so a shared field can be lost between them.
func TestSharedFieldsReachASelfManagedGroup(t *testing.T) {
	const fields = "instanceType: r7i.xlarge, privateNetworking: true, volumeSize: 120, volumeType: io2, volumeIOPS: 8000, disablePodIMDS: true, " +
		"additionalVolumes: [{volumeName: /dev/xvdf}], placement: {groupName: close}, enableDetailedMonitoring: true, securityGroups: {attachIDs: [sg-0a]}, " +
		"taints: {k: 'v:NoExecute'}, tags: {job: etl}, instancePrefix: p, instanceName: n, preBootstrapCommands: [a], maxPodsPerNode: 20"
	group := selfManagedOf(parse(t, withSelfManaged(fields)))
	group.Labels = nil
	assert.Equal(t, eks.SelfManagedGroupProps{
		InstanceTypes: []string{"r7i.xlarge"}, OS: eks.AL2023, Scaling: eks.Scaling{Min: 2, Max: 2}, NoAutoscaler: true,
		DiskGiB: 120, Disk: eks.Disk{Type: eks.IO2, IOPS: 8000}, ExtraDisks: []eks.ExtraDisk{{DiskGiB: 80, Disk: eks.Disk{Device: "/dev/xvdf"}}},
		IMDS: eks.IMDSHostOnly, PlacementGroup: "close", DetailedMonitoring: true, SecurityGroupIDs: []string{"sg-0a"},
		Taints: []eks.Taint{{Key: "k", Value: "v", Effect: eks.NoExecute}}, Tags: map[string]string{"job": "etl"},
		InstanceTags: map[string]string{"Name": "p-n", "job": "etl"}, Scripts: []string{"a"}, Kubelet: eks.Kubelet{MaxPods: 20},
	}, group)
}

func TestSelfManagedSizes(t *testing.T) {
	for fields, want := range map[string]eks.Scaling{
		"desiredCapacity: 5":                         {Min: 5, Desired: 5, Max: 5},
		"minSize: 3":                                 {Min: 3, Max: 3},
		"maxSize: 4":                                 {Min: 2, Max: 4},
		"minSize: 0, maxSize: 8":                     {Max: 8},
		"minSize: 1, desiredCapacity: 3":             {Min: 1, Desired: 3, Max: 3},
		"minSize: 1, desiredCapacity: 3, maxSize: 9": {Min: 1, Desired: 3, Max: 9},
		"desiredCapacity: 0":                         {Max: 1},
	} {
		assert.Equal(t, want, selfManagedOf(parse(t, withSelfManaged(fields))).Scaling, fields)
	}
	assertWarnings(t, finding{withSelfManaged("}, {name: b, desiredCapacity: 0"), "4 nodeGroups[1].maxSize eksctl-differs", "would be 0, and is 1 here"})
	assertErrors(t,
		finding{withSelfManaged("maxSize: 0"), "4 self.maxSize file-value", "below the group's size of 2"},
		finding{withSelfManaged("minSize: 5, maxSize: 2"), "4 self.minSize scaling-range", "minSize 5 is above maxSize 2"},
	)
}

func TestInstancesDistribution(t *testing.T) {
	file := func(fields string) string {
		return withSelfManaged("instanceType: mixed, instancesDistribution: {instanceTypes: [m5.large, m5a.large], " + fields + "}")
	}
	const spot = "onDemandPercentageAboveBaseCapacity: 0"
	for fields, want := range map[string]eks.SpotOptions{
		spot:                               {Strategy: eks.SpotLowestPrice},
		spot + ", spotInstancePools: 3":    {Strategy: eks.SpotLowestPrice, Pools: 3},
		spot + ", maxPrice: 1.7e-2":        {Strategy: eks.SpotLowestPrice, MaxPrice: "0.017"},
		spot + ", capacityRebalance: true": {Strategy: eks.SpotLowestPrice, Rebalance: true},
		spot + ", spotAllocationStrategy: capacity-optimized":              {Strategy: "capacity-optimized"},
		"onDemandBaseCapacity: 1, onDemandPercentageAboveBaseCapacity: 50": {Strategy: eks.SpotLowestPrice, OnDemandBase: 1, OnDemandPercent: 50},
	} {
		group := selfManagedOf(parse(t, file(fields)))
		assert.Equal(t, eks.Spot, group.Capacity, fields)
		assert.Equal(t, want, group.Spot, fields)
		assert.Equal(t, []string{"m5.large", "m5a.large"}, group.InstanceTypes, fields)
	}
	for fields, warnings := range map[string]string{
		"": "", "onDemandPercentageAboveBaseCapacity: 100": "", "maxPrice: 0.1": "4 self.instancesDistribution eksctl-ignored",
	} {
		config := parse(t, file(fields))
		assert.Empty(t, selfManagedOf(config).Capacity, "on-demand: %s", fields)
		assert.Zero(t, selfManagedOf(config).Spot, fields)
		assert.Equal(t, warnings, places(config.Warnings), fields)
	}
	const at = "4 self.instancesDistribution."
	const block = "instanceType: p5.48xlarge, availabilityZones: [eu-west-1a], instanceMarketOptions: {marketType: capacity-block}, " +
		"capacityReservation: {capacityReservationTarget: {capacityReservationID: cr-0123456789abcdef0}}"
	assertErrors(t,
		finding{file("onDemandPercentageAboveBaseCapacity: 101"), at + "onDemandPercentageAboveBaseCapacity out-of-range", "101"},
		finding{file(spot + ", maxPrice: cheap"), at + "maxPrice out-of-range", "cheap"},
		finding{file(spot + ", spotAllocationStrategy: any"), at + "spotAllocationStrategy unknown-value", "any"},
		finding{file(spot + ", spotAllocationStrategy: capacity-optimized, spotInstancePools: 2"), at + "spotInstancePools conflicting-props", "lowest-price"},
		finding{withSelfManaged("instanceType: m5.large, instancesDistribution: {instanceTypes: [c5.large]}"), "4 self.instanceType file-value", "Keep one"},
		finding{withSelfManaged(block + ", instancesDistribution: {" + spot + "}"), at + "onDemandPercentageAboveBaseCapacity file-value", "instanceMarketOptions"},
		finding{withGroup(block + ", spot: true"), "4 group.spot file-value", "instanceMarketOptions"},
		finding{withGroup("instancesDistribution: {" + spot + "}"), "4 group.instancesDistribution field-unsupported", "move the group to nodeGroups"},
	)
}

func TestFieldsThatOnlySelfManagedGroupsHave(t *testing.T) {
	const target = "arn:aws:elasticloadbalancing:eu-west-1:111122223333:targetgroup/t/0123456789abcdef"
	group := selfManagedOf(parse(t, withSelfManaged("instanceType: t3.large, cpuCredits: Unlimited, targetGroupARNs: ['"+target+"'], classicLoadBalancerNames: [web], "+
		"maxInstanceLifetime: 604800, clusterDNS: 169.254.20.10, containerRuntime: containerd, "+
		"asgMetricsCollection: [{granularity: 1Minute, metrics: [GroupMinSize]}, {granularity: 1Minute, metrics: [GroupMaxSize, GroupMinSize]}]")))
	assert.Equal(t, eks.CreditsUnlimited, group.CPUCredits)
	assert.Equal(t, []string{target}, group.TargetGroupArns)
	assert.Equal(t, []string{"web"}, group.LoadBalancerNames)
	assert.Equal(t, 7, group.MaxLifetimeDays)
	assert.Equal(t, []string{"169.254.20.10"}, group.Kubelet.ClusterDNS)
	assert.ElementsMatch(t, []string{"GroupMinSize", "GroupMaxSize"}, group.Metrics)

	group = selfManagedOf(parse(t, withSelfManaged("instanceType: m5.xlarge, enclaveEnabled: true, maxInstanceLifetime: 200000, asgMetricsCollection: [{granularity: 1Minute}]")))
	assert.True(t, group.Enclaves)
	assert.Equal(t, 2, group.MaxLifetimeDays)
	assert.Equal(t, []string{eks.AllMetrics}, group.Metrics)

	assertWarnings(t,
		finding{withSelfManaged("maxInstanceLifetime: 200000"), "4 self.maxInstanceLifetime eksctl-differs", "replaced after 2."},
		finding{withSelfManaged("asgSuspendProcesses: [AZRebalance, Launch]"), "4 self.asgSuspendProcesses eksctl-run-command", "--scaling-processes AZRebalance Launch`"},
	)
	assertErrors(t,
		finding{withSelfManaged("maxInstanceLifetime: 3600"), "4 self.maxInstanceLifetime file-value", "from 86400 to 31536000"},
		finding{withSelfManaged("containerRuntime: dockerd"), "4 self.containerRuntime file-value", "only containerd"},
		finding{withSections("nodeGroups: [{name: a b}]"), "4 self.name file-value", "is not a group's name"},
		finding{withSections("nodeGroups: [{minSize: 1}]"), "4 self.name file-value", "is missing"},
	)
}

func TestSharedNodeSecurityGroup(t *testing.T) {
	const shared = "vpc: {sharedNodeSecurityGroup: sg-0b, manageSharedNodeSecurityGroupRules: false}"
	config := parse(t, withSelfManaged("securityGroups: {attachIDs: [sg-0a]}", shared))
	assert.Equal(t, []string{"sg-0a", "sg-0b"}, selfManagedOf(config).SecurityGroupIDs)
	assert.Empty(t, config.Warnings)
	assert.Empty(t, selfManagedOf(parse(t, withSelfManaged("securityGroups: {withShared: false}", shared))).SecurityGroupIDs)
	assert.Empty(t, managedOf(parse(t, withGroup("", shared))).SecurityGroupIDs)
	assertWarnings(t, finding{withSelfManaged("", "vpc: {sharedNodeSecurityGroup: sg-0b}"), "5 vpc.sharedNodeSecurityGroup eksctl-differs", "gets no rules"})
}

func TestSelfManagedNodesInAnExistingVpcGetAServiceRange(t *testing.T) {
	assertWarnings(t,
		finding{withSelfManaged(privateNodes, existingVpc), "4 self eksctl-service-range", "the cluster gets 172.20.0.0/16"},
		finding{withSelfManaged(privateNodes, strings.Replace(existingVpc, "10.0.0.0", "172.20.0.0", 1)), "4 self eksctl-service-range", "the cluster gets 10.100.0.0/16"},
		finding{withSelfManaged(privateNodes+"}, {name: b, "+privateNodes, keyedByZone), "4 self eksctl-service-range", "the cluster gets 172.20.0.0/16"},
		finding{withSelfManaged(privateNodes, existingVpc, serviceRange), "", ""},
		finding{withGroup(privateNodes, existingVpc), "", ""},
	)
}

// The range is create-only.
func TestServiceRangeMovesOnlyForAnOverlap(t *testing.T) {
	for cidr, want := range map[string]string{
		"": "172.20.0.0/16", "10.0.0.0/16": "172.20.0.0/16", "192.168.0.0/16": "172.20.0.0/16", "172.31.0.0/16": "172.20.0.0/16", "172.20.8.0/22": "10.100.0.0/16",
	} {
		for _, before := range []string{"id: vpc-", "id: subnet-0b", "id: subnet-1c"} {
			config := parse(t, withSelfManaged("", strings.Replace(keyedByZone, before, "cidr: '"+cidr+"', "+before, 1)))
			assert.Equal(t, want, extra(config, "serviceRange").String(), "%s beside %s", cidr, before)
		}
		config := parseWith(t, eksctl.Options{VpcCIDR: cidr}, withSelfManaged("", keyedByZone))
		assert.Equal(t, want, extra(config, "serviceRange").String(), "%s as an option", cidr)
	}
}

func TestTagsForTheAutoscaler(t *testing.T) {
	const (
		prefix    = "k8s.io/cluster-autoscaler/"
		discovery = prefix + "enabled: 'true', " + prefix + "shop: owned"
		switchOn  = "iam: {withAddonPolicies: {autoScaler: true}}"
	)
	for _, test := range []struct {
		fields     string
		discovered bool
		tags       map[string]string
	}{
		{switchOn, true, map[string]string{}},
		{"tags: {a: b, " + discovery + "}", true, map[string]string{"a": "b"}},
		{switchOn + ", propagateASGTags: true, labels: {k: v}, tags: {" + prefix + "node-template/label/k: v}", true, map[string]string{}},
		{"tags: {" + prefix + "enabled: 'true'}", false, map[string]string{prefix + "enabled": "true"}},
		{"tags: {" + prefix + "enabled: 'false', " + prefix + "shop: owned}", false, map[string]string{prefix + "enabled": "false", prefix + "shop": "owned"}},
		{"tags: {kubernetes.io/cluster/shop: owned}", false, map[string]string{}},
		{"propagateASGTags: true, taints: {k: 'v:NoSchedule'}", false, map[string]string{
			prefix + "node-template/label/alpha.eksctl.io/cluster-name": "shop", prefix + "node-template/label/alpha.eksctl.io/nodegroup-name": "a",
			prefix + "node-template/taint/k": "v:NoSchedule",
		}},
	} {
		config := parse(t, withSelfManaged(test.fields))
		assert.Equal(t, test.discovered, !selfManagedOf(config).NoAutoscaler, test.fields)
		assert.Equal(t, test.tags, selfManagedOf(config).Tags, test.fields)
		assert.Empty(t, config.Warnings, test.fields)
	}
	assertWarnings(t,
		finding{withSelfManaged(switchOn + ", tags: {" + prefix + "shop: 'true'}"), "4 self.tags." + prefix + "shop eksctl-differs", `becomes "owned"`},
		finding{withSelfManaged(switchOn + "}, {name: b, maxSize: 5}, {name: fixed"), "4 nodeGroups[1] eksctl-narrower-policy", "lacks Cluster Autoscaler's two tags"},
		finding{withSelfManaged("maxSize: 5"), "", ""},
	)
}

// A cluster's tags go on the instances, where the group's own ownership tag is too.
func TestClusterTagsDoNotClashWithThoseOfAGroup(t *testing.T) {
	file := strings.Replace(withSelfManaged(""), "1.35", "1.35, tags: {team: a, kubernetes.io/cluster/shop: owned}", 1)
	assert.Equal(t, map[string]string{"Name": "shop-a-Node", "team": "a"}, selfManagedOf(parse(t, file)).InstanceTags)
}
