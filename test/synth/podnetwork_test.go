package synth_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/karpenter"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

func podNetwork(pods eks.PodNetwork) func(*eks.ClusterProps) {
	return func(p *eks.ClusterProps) { p.PodNetwork = pods }
}

func TestASecondaryRangeGivesPodsSubnetsAndENIConfigs(t *testing.T) {
	build := func() st.Template {
		app := st.App(t)
		stack := st.Stack(app, "cluster")
		eks.NewNodegroup(stack, "Nodes", prod(stack, podNetwork(eks.PodNetwork{CIDR: "100.64.0.0/16", PrefixDelegation: true, NetworkPolicy: true}), func(p *eks.ClusterProps) {
			p.CoreAddons.VpcCNI.Configuration = "env: {WARM_PREFIX_TARGET: '2'}"
		}), nil)
		assembly := st.Synth(t, app)
		assert.Empty(t, assembly.Warnings)
		return assembly.Templates["cluster"]
	}
	template := build()
	block, subnets := template.One(t, "EC2::VPCCidrBlock"), map[string]map[string]string{}
	for i, want := range []string{"100.64.0.0/18", "100.64.64.0/18", "100.64.128.0/18"} {
		zone := strconv.Itoa(i + 1)
		subnet, association := template.One(t, "EC2::Subnet", "Pods"+zone), template.One(t, "EC2::SubnetRouteTableAssociation", "Pods"+zone)
		assert.Equal(t, want, subnet.Text("CidrBlock"))
		assert.Equal(t, template.One(t, "EC2::Subnet", "Private"+zone).Text("AvailabilityZone"), subnet.Text("AvailabilityZone"))
		assert.Contains(t, association.Text("RouteTableId"), "Private"+zone)
		assert.True(t, template.ComesAfter(subnet, block))
		assert.True(t, template.ComesAfter(template.One(t, "EKS::Nodegroup"), association))
		subnets[subnet.Text("AvailabilityZone")] = map[string]string{"id": "${" + subnet.ID + "}"}
	}
	encoded, err := json.Marshal(subnets)
	require.NoError(t, err)
	assert.JSONEq(t, `{"enableNetworkPolicy": "true", "eniConfig": {"create": true, "region": "${AWS::Region}", "subnets": `+string(encoded)+`}, "env": {
		"AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG": "true", "ENI_CONFIG_LABEL_DEF": "topology.kubernetes.io/zone", "ENABLE_PREFIX_DELEGATION": "true", "WARM_PREFIX_TARGET": "2"}}`,
		template.One(t, "EKS::Addon", "VpcCni").Text("ConfigurationValues"))
	assert.True(t, template.ComesAfter(template.One(t, "EKS::Cluster"), block))
	assert.NotContains(t, template.Published()["/ekskit/prod/subnets/private"], "Pods")
	assert.Equal(t, template.Text, build().Text)
}

func TestPodSubnetsOfAnExistingVpc(t *testing.T) {
	app, _, _, _ := inCompanyVpc(t, []string{"nodes"}, podNetwork(eks.PodNetwork{SubnetGroup: "pods"}))
	assembly := st.Synth(t, app)
	assert.Empty(t, assembly.Warnings)
	assert.Equal(t, 2, strings.Count(assembly.Templates["cluster"].One(t, "EKS::Addon", "VpcCni").Text("ConfigurationValues"), "VpcpodsSubnet"))
}

func TestBadPodNetworksAreRefused(t *testing.T) {
	in := func(zones ...string) (subnets []eks.Subnet) {
		for i, zone := range zones {
			subnets = append(subnets, eks.Subnet{ID: fmt.Sprint("subnet-", i), Zone: zone})
		}
		return subnets
	}
	configured := func(text string) func(*eks.ClusterProps) {
		return func(p *eks.ClusterProps) { p.CoreAddons.VpcCNI.Configuration = text }
	}
	for want, c := range map[string]struct {
		pods eks.PodNetwork
		edit func(*eks.ClusterProps)
	}{
		"from /16 to /22":               {eks.PodNetwork{CIDR: "100.64.0.0/10"}, nil},
		"overlaps the VPC's":            {eks.PodNetwork{CIDR: "10.0.128.0/17"}, nil},
		"the service range 172.20":      {eks.PodNetwork{CIDR: "172.20.0.0/16"}, nil},
		"add 192.168.0.0/16":            {eks.PodNetwork{CIDR: "192.168.0.0/16"}, nil},
		"add 198.19.0.0/16":             {eks.PodNetwork{CIDR: "198.19.0.0/16"}, nil},
		"is for an existing VPC":        {eks.PodNetwork{Subnets: twoSubnets}, nil},
		"is for the cluster's own VPC":  {eks.PodNetwork{CIDR: "100.64.0.0/16"}, inExistingVpc},
		"has no subnet in us-east-1b":   {eks.PodNetwork{Subnets: in("us-east-1a", "us-east-1c")}, inExistingVpc},
		"two subnets in one zone":       {eks.PodNetwork{Subnets: in("us-east-1a", "us-east-1b", "us-east-1a")}, inExistingVpc},
		"with no Zone":                  {eks.PodNetwork{Subnets: in("us-east-1a", "")}, inExistingVpc},
		"is for IPv4":                   {eks.PodNetwork{PrefixDelegation: true}, func(p *eks.ClusterProps) { p.IPFamily = eks.IPv6 }},
		"disabling CoreAddons.VpcCNI":   {eks.PodNetwork{NetworkPolicy: true}, func(p *eks.ClusterProps) { p.CoreAddons.VpcCNI.Disabled = true }},
		"set AutoMode.OtherNodes":       {eks.PodNetwork{NetworkPolicy: true}, func(p *eks.ClusterProps) { p.AutoMode.Enabled = true }},
		"env.ENABLE_PREFIX_DELEGATION,": {eks.PodNetwork{PrefixDelegation: true}, configured(`{"env": {"ENABLE_PREFIX_DELEGATION": "false"}}`)},
		"Retiring is for the range":     {eks.PodNetwork{Retiring: true}, nil},
		"sets eniConfig":                {eks.PodNetwork{CIDR: "100.64.0.0/16"}, configured(`eniConfig: {create: false}`)},
	} {
		props := eks.ClusterProps{Name: "prod", Version: "1.35", PodNetwork: c.pods}
		if c.edit != nil {
			c.edit(&props)
		}
		require.ErrorContains(t, props.Validate(), want)
	}
	require.NoError(t, eks.ClusterProps{Name: "prod", Version: "1.35", PodNetwork: eks.PodNetwork{CIDR: "10.1.0.0/16"}}.Validate())
	_, assembly := synthCluster(t, podNetwork(eks.PodNetwork{NetworkPolicy: true}), func(p *eks.ClusterProps) { p.Windows = true })
	assert.Equal(t, []string{"pod-network-skips-windows"}, assembly.WarningIDs())
}

func TestMaxPodsMatchTheAddresses(t *testing.T) {
	prefixes, custom, both := eks.ImportProps{PrefixDelegation: true}, eks.ImportProps{CustomNetworking: true}, eks.ImportProps{PrefixDelegation: true, CustomNetworking: true}
	types := func(names ...string) eks.NodegroupProps {
		return eks.NodegroupProps{ImageID: imageID, InstanceTypes: names}
	}
	for _, c := range []struct {
		cluster       eks.ImportProps
		group         eks.NodegroupProps
		want, warning string
	}{
		{prefixes, types("m5.large"), "maxPods: 110", ""},
		{prefixes, types("m5.12xlarge"), "maxPods: 250", ""},
		{prefixes, types("m5.12xlarge", "t3.nano"), "maxPods: 34", ""},
		{prefixes, types("m4.large"), "maxPods: 20", ""}, // not on Nitro
		{prefixes, types("m9i.large"), "maxPods: 110", ""},
		{custom, types("m5.large"), "maxPods: 20", ""},
		{both, types("t3.nano"), "maxPods: 18", ""},
		{custom, types("m9i.large"), "", "max-pods-unknown"},
		{custom, eks.NodegroupProps{ImageID: imageID, OS: eks.Bottlerocket}, "max-pods = 20", ""},
		{custom, eks.NodegroupProps{ImageID: imageID, OS: eks.Bottlerocket, BottlerocketSettings: "settings.kubernetes.max-pods = 7"}, "max-pods = 7", ""},
		{custom, eks.NodegroupProps{ImageID: imageID, Kubelet: eks.Kubelet{MaxPods: 9}}, "maxPods: 9", ""},
		{custom, eks.NodegroupProps{ImageID: imageID, Kubelet: eks.Kubelet{Flags: []string{"--max-pods=9"}}}, "", ""},
		{custom, eks.NodegroupProps{ImageID: imageID, Kubelet: eks.Kubelet{MaxPods: 21}}, "maxPods: 21", "max-pods-mismatch"},
		{prefixes, eks.NodegroupProps{}, "", ""}, // EKS computes it
		{eks.ImportProps{}, types("m5.large"), "", ""},
	} {
		app := st.App(t)
		stack := st.Stack(app, "workers")
		c.cluster.Name, c.cluster.Version = "prod", "1.35"
		eks.NewNodegroup(stack, "Nodes", eks.ImportCluster(stack, "Cluster", &c.cluster), &c.group)
		assembly := st.Synth(t, app)
		data := assembly.Templates["workers"].One(t, "EC2::LaunchTemplate").Text("LaunchTemplateData.UserData")
		assert.Equal(t, c.want, regexp.MustCompile(`maxPods: \d+|max-pods = \d+`).FindString(data), "%+v", c)
		assert.Equal(t, c.warning, strings.Join(assembly.WarningIDs(), ","), "%+v", c)
	}
}

func TestKarpenterFollowsThePodNetwork(t *testing.T) {
	app := st.App(t)
	stack := st.Stack(app, "cluster")
	cluster := prod(stack, podNetwork(eks.PodNetwork{CIDR: "100.64.0.0/16", PrefixDelegation: true}))
	k := karpenter.New(stack, "Karpenter", cluster, &karpenter.Props{Version: "1.14.1", NodeClasses: map[string]karpenter.NodeClass{
		"default": {ImageAlias: "al2023@v20260714"}, "own": {ImageAlias: "al2023@v20260714", Spec: "kubelet: {maxPods: 50}"},
	}, NodePools: map[string]karpenter.NodePool{"general": {}}})
	assert.Regexp(t, `instance-hypervisor\s+operator: NotIn\s+values:\s+- xen`, k.Manifests())
	assert.Contains(t, k.HelmValues(), `reservedENIs: "1"`)
	assert.Equal(t, []string{"maxPods: 110", "maxPods: 50"}, regexp.MustCompile(`maxPods: \d+`).FindAllString(k.Manifests(), -1))
}

func TestAddressingThatNodesAreNotToldOf(t *testing.T) {
	app := st.App(t)
	prod(st.Stack(app, "cluster"), podNetwork(eks.PodNetwork{PrefixDelegation: true}))
	team := st.Stack(app, "team")
	eks.NewNodegroup(team, "Nodes", importProd(team), nil)
	assert.Contains(t, st.Warned(t, app, "max-pods-mismatch"), "PrefixDelegation true")

	for maxPods, want := range map[int][]string{0: {"max-pods-mismatch"}, 110: nil} {
		app = st.App(t)
		stack := st.Stack(app, "cluster")
		cluster := prod(stack, func(p *eks.ClusterProps) {
			p.CoreAddons.VpcCNI.Configuration = `env: {ENABLE_PREFIX_DELEGATION: "true"}`
		})
		eks.NewNodegroup(stack, "Managed", cluster, nil)
		eks.NewNodegroup(stack, "Custom", cluster, &eks.NodegroupProps{ImageID: imageID, Kubelet: eks.Kubelet{MaxPods: maxPods}})
		assert.NotContains(t, st.Warned(t, app, want...), "Managed")
	}
}

func TestGroupsMustFitTheirSubnets(t *testing.T) {
	// A /20 VPC has three node subnets of 507 addresses, and a full m6i.large takes 30.
	upTo := func(nodes int, zones ...string) eks.NodegroupProps {
		return eks.NodegroupProps{Scaling: eks.Scaling{Min: 1, Max: nodes}, Subnets: eks.SubnetSelection{Zones: zones}}
	}
	for name, c := range map[string]struct {
		pods   eks.PodNetwork
		groups []eks.NodegroupProps
		want   string
	}{
		"fits":                {groups: []eks.NodegroupProps{upTo(25), upTo(25)}},
		"together":            {groups: []eks.NodegroupProps{upTo(26), upTo(25)}, want: "need 1530 addresses, and their subnets have 1521"},
		"one zone":            {groups: []eks.NodegroupProps{upTo(17, "eu-west-1a"), upTo(2)}, want: "Nodes0 need 510 addresses, and their subnets have 507"},
		"a zone and the rest": {groups: []eks.NodegroupProps{upTo(16, "eu-west-1a"), upTo(35)}, want: "need 1530"},
		"prefixes":            {eks.PodNetwork{PrefixDelegation: true}, []eks.NodegroupProps{upTo(14)}, "need 1582"},
		"a range for pods":    {pods: eks.PodNetwork{CIDR: "100.64.0.0/16"}, groups: []eks.NodegroupProps{upTo(400)}},
		"a small such range":  {eks.PodNetwork{CIDR: "100.64.0.0/22"}, []eks.NodegroupProps{upTo(40)}, "need 800 addresses, and their subnets have 753"},
	} {
		app := st.App(t)
		cluster, stack := prod(st.Stack(app, "cluster"), podNetwork(c.pods), func(p *eks.ClusterProps) {
			p.NewVpc = eks.VpcProps{CIDR: "10.0.0.0/20", Zones: []string{"eu-west-1a", "eu-west-1b", "eu-west-1c"}}
		}), st.Stack(app, "nodes")
		for i, group := range c.groups {
			eks.NewNodegroup(stack, fmt.Sprint("Nodes", i), cluster, &group)
		}
		if c.want == "" {
			st.Warned(t, app)
		} else {
			assert.Contains(t, st.Warned(t, app, "subnet-addresses"), c.want, name)
		}
	}
	app, stack, _, cluster := inCompanyVpc(t, []string{"nodes"}, inNodesGroup)
	eks.NewNodegroup(stack, "More", cluster, new(upTo(70)))
	assert.Contains(t, st.Warned(t, app, "subnet-addresses"), "have 2038")
}

func TestRetiringAPodRange(t *testing.T) {
	build := func(pods eks.PodNetwork) version {
		return func(stack awscdk.Stack) {
			eks.NewNodegroup(stack, "Nodes", prod(stack, podNetwork(pods), func(p *eks.ClusterProps) { p.CoreAddons.VpcCNI.Configuration = "{}" }), nil)
		}
	}
	templates := deployInSteps(t, map[string]version{
		"none": build(eks.PodNetwork{}), "first": build(eks.PodNetwork{CIDR: "100.64.0.0/16"}), "second": build(eks.PodNetwork{CIDR: "100.65.0.0/16"}),
		"retiring": build(eks.PodNetwork{CIDR: "100.64.0.0/16", Retiring: true}),
	}, []step{
		{"none", "first", "WARNING cni-reconfigured", naming("has an ENIConfig")},
		{"first", "second", "FAILS pod-subnet-removed", naming("Retiring")},
		{"first", "none", "FAILS pod-subnet-removed, WARNING cni-reconfigured", nil},
		{"first", "retiring", "WARNING cni-reconfigured", naming("nodes' subnets again")},
		{"retiring", "none", "WARNING unjudged-removal", nil},
	})
	assert.Len(t, templates["retiring"].All("EC2::Subnet"), 12)
}

func TestWhatAnExistingVpcsSubnetsReveal(t *testing.T) {
	app := st.App(t)
	stack := st.Stack(app, "cluster")
	cluster := prod(stack, inExistingVpc, func(p *eks.ClusterProps) {
		p.ServiceCIDR, p.PublicSubnets = "172.20.0.0/16", []eks.Subnet{{ID: "subnet-0123456789abcdefc", Zone: "us-east-1c"}}
		p.PodNetwork.Subnets = []eks.Subnet{{ID: "subnet-0123456789abcdefa", Zone: "us-east-1a"}, {ID: "subnet-0123456789abcdefb", Zone: "us-east-1b"}}
	})
	eks.NewNodegroup(stack, "Private", cluster, nil)
	eks.NewNodegroup(stack, "Public", cluster, &eks.NodegroupProps{Subnets: eks.SubnetSelection{Public: true}})
	assert.Equal(t, 1, strings.Count(st.Warned(t, app, "zone-without-pod-subnet"), "no subnet in us-east-1c"))

	app = st.App(t)
	stack = st.Stack(app, "cluster")
	prod(stack, func(p *eks.ClusterProps) {
		p.Vpc = awsec2.Vpc_FromVpcAttributes(stack, jsii.String("Vpc"), &awsec2.VpcAttributes{
			VpcId: jsii.String("vpc-0123456789abcdef0"), VpcCidrBlock: jsii.String("100.64.0.0/16"), AvailabilityZones: jsii.Strings("us-east-1a", "us-east-1b"),
			PrivateSubnetIds: jsii.Strings(twoSubnets[0].ID, twoSubnets[1].ID), PrivateSubnetIpv4CidrBlocks: jsii.Strings("10.100.0.0/24", "10.100.1.0/24"),
			PrivateSubnetRouteTableIds: jsii.Strings("rtb-0123456789abcdef0", "rtb-0123456789abcdef0"),
		})
	})
	assert.Contains(t, st.Warned(t, app, "cidr-overlap"), "10.100.0.0/16 overlaps the subnet 10.100.0.0/24")
}
