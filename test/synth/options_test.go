package synth_test

import (
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/internal/iamdoc"
	"github.com/ekskit/ekskit/test/changes"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

func withNewVpc(v eks.VpcProps) func(*eks.ClusterProps) {
	return func(p *eks.ClusterProps) { p.NewVpc = v }
}

func subnetsOfTier(template st.Template, tier string) (refs, blocks []string) {
	for _, subnet := range template.All("EC2::Subnet") {
		if strings.Contains(subnet.ID, tier) {
			refs, blocks = append(refs, "${"+subnet.ID+"}"), append(blocks, subnet.Text("CidrBlock"))
		}
	}
	return refs, blocks
}

func TestEvenSubnets(t *testing.T) {
	app := st.App(t)
	stack := st.Stack(app, "cluster")
	cluster := prod(stack, withNewVpc(eks.VpcProps{EvenSubnets: true, CIDR: "192.168.0.0/16"}))
	addBalancer(stack, eks.ImportVpc(stack, "Vpc", cluster, nil), false)
	team := st.Stack(app, "team")
	addBalancer(team, eks.ImportVpc(team, "Vpc", cluster, nil), true)
	assembly := st.Synth(t, app)
	assert.Empty(t, assembly.Warnings)
	template := assembly.Templates["cluster"]

	public, publicBlocks := subnetsOfTier(template, "Public")
	private, privateBlocks := subnetsOfTier(template, "Private")
	assert.Equal(t, []string{"192.168.0.0/19", "192.168.32.0/19", "192.168.64.0/19"}, publicBlocks)
	assert.Equal(t, []string{"192.168.96.0/19", "192.168.128.0/19", "192.168.160.0/19"}, privateBlocks)
	assert.Len(t, template.All("EC2::Subnet"), 6)
	assert.Equal(t, private, template.One(t, "EKS::Cluster").List("ResourcesVpcConfig.SubnetIds"))

	const balancer = "ElasticLoadBalancingV2::LoadBalancer"
	assert.Equal(t, private, template.One(t, balancer).List("Subnets"))
	assert.Equal(t, selected("public"), assembly.Templates["team"].One(t, balancer).List("Subnets"))
	assert.Equal(t, strings.Join(public, ","), template.Published()["/ekskit/prod/vpc/3-zones/public"])
}

// The tests of internal/network cover the sizes between.
func TestEvenSubnetsFitTheLargestAndTheSmallestRange(t *testing.T) {
	for _, cidr := range []string{"10.8.0.0/16", "10.8.7.0/24"} {
		for zones, halvings := range map[int]int{2: 3, 3: 3, 4: 3, 5: 4, 6: 4} {
			template, _ := synthCluster(t, withNewVpc(eks.VpcProps{EvenSubnets: true, CIDR: cidr, ZoneCount: zones, NAT: eks.NATSingle}))
			vpc, seen := netip.MustParsePrefix(cidr), map[netip.Prefix]bool{}
			for _, subnet := range template.All("EC2::Subnet") {
				block := netip.MustParsePrefix(subnet.Text("CidrBlock"))
				assert.True(t, vpc.Contains(block.Addr()) && block.Bits() == vpc.Bits()+halvings, "%s in %s", block, vpc)
				seen[block.Masked()] = true
			}
			assert.Len(t, seen, 2*zones, "blocks of one size overlap only if they are equal")
			assert.Len(t, template.One(t, "EKS::Cluster").List("ResourcesVpcConfig.SubnetIds"), zones)
		}
	}
}

func TestNewVpcChecks(t *testing.T) {
	for want, layouts := range map[string][]eks.VpcProps{
		"":     {{CIDR: "10.8.0.0/20"}, {CIDR: "10.8.0.0/21", EvenSubnets: true}, {CIDR: "10.8.0.0/24", EvenSubnets: true}},
		"cidr": {{CIDR: "10.8.0.0/21"}, {CIDR: "10.8.0.0/25", EvenSubnets: true}, {CIDR: "10.8.0.0/15", EvenSubnets: true}},
	} {
		for _, v := range layouts {
			assert.Equal(t, want, raisedBy(eks.ClusterProps{Name: "prod", Version: "1.35", Admins: []string{adminArn}, NewVpc: v}), "%+v", v)
		}
	}
	for _, v := range []eks.VpcProps{{EvenSubnets: true}, {DualStack: true}, {ResourceHostnames: true}} {
		p := eks.ClusterProps{Name: "prod", Version: "1.35", NewVpc: v}
		inExistingVpc(&p)
		assert.ErrorContains(t, p.Validate(), "NewVpc: cannot be set together with Vpc or VpcID")
	}
}

func TestDualStackLeavesTheClusterOnIPv4(t *testing.T) {
	plain, _ := synthCluster(t)
	ipv6, _ := synthCluster(t, func(p *eks.ClusterProps) { p.IPFamily = eks.IPv6 })
	dual, assembly := synthCluster(t, withNewVpc(eks.VpcProps{DualStack: true}))
	assert.Empty(t, assembly.Warnings)
	for _, kind := range []string{"EC2::VPCCidrBlock", "EC2::Subnet", "EC2::Route", "EC2::EgressOnlyInternetGateway"} {
		assert.Equal(t, ipv6.All(kind), dual.All(kind), kind)
		assert.NotEqual(t, plain.All(kind), dual.All(kind), kind)
	}
	assert.Equal(t, plain.One(t, "EKS::Cluster").Properties, dual.One(t, "EKS::Cluster").Properties)
	assert.Equal(t, plain.All("IAM::Role"), dual.All("IAM::Role"))
}

func TestResourceHostnames(t *testing.T) {
	template, assembly := synthCluster(t, withNewVpc(eks.VpcProps{ResourceHostnames: true}))
	assert.Empty(t, assembly.Warnings)
	require.Len(t, template.All("EC2::Subnet"), 9)
	for _, subnet := range template.All("EC2::Subnet") {
		assert.JSONEq(t, `{"HostnameType": "resource-name", "EnableResourceNameDnsARecord": true}`, subnet.JSON("PrivateDnsNameOptionsOnLaunch"))
	}
}

// The subnets each get a finding, so this compares sets of findings.
func TestTheComparisonOfAVpcsOptions(t *testing.T) {
	folders := map[string]string{}
	for name, v := range map[string]eks.VpcProps{
		"plain": {}, "even": {EvenSubnets: true}, "five": {ZoneCount: 5}, "five even": {ZoneCount: 5, EvenSubnets: true},
		"names": {ResourceHostnames: true}, "dual": {DualStack: true}, "dual without NAT": {DualStack: true, NAT: eks.NATNone},
	} {
		app := st.App(t)
		stack := st.Stack(app, "stack")
		eks.NewNodegroup(stack, "Nodes", prod(stack, withNewVpc(v)), nil)
		folders[name] = st.Synth(t, app).Dir
	}
	for _, c := range []struct{ from, to, blocking, says string }{
		{"plain", "even", "name-taken", "10.0.0.0/19"},
		{"even", "plain", "name-taken", "10.0.0.0/19"},
		{"five", "five even", "name-taken", "10.0.0.0/20"},
		{"five even", "five", "name-taken", "10.0.0.0/19"},
		{"plain", "names", "", "PrivateDnsNameOptionsOnLaunch"},
		{"names", "plain", "", "ip-name"},
		{"plain", "dual", "", "Ipv6CidrBlock"},
		{"dual", "plain", "", "Keep NewVpc.DualStack"},
		{"dual", "dual without NAT", "egress-removed", "NAT"},
	} {
		findings, err := changes.Compare(folders[c.from], folders[c.to])
		require.NoError(t, err)
		blocking := map[string]bool{}
		for _, f := range findings {
			if f.Blocks() {
				blocking[f.ID] = true
			}
		}
		assert.ElementsMatch(t, strings.Fields(c.blocking), slices.Collect(maps.Keys(blocking)), "%s to %s", c.from, c.to)
		assert.Contains(t, fmt.Sprint(findings), c.says, "%s to %s", c.from, c.to)
	}
}

func TestNoUnmanaged(t *testing.T) {
	cluster := func(addons eks.CoreAddons, auto eks.AutoMode) version {
		return func(stack awscdk.Stack) {
			prod(stack, func(p *eks.ClusterProps) { p.CoreAddons, p.AutoMode = addons, auto })
		}
	}
	bare, auto, retrofit := eks.CoreAddons{NoUnmanaged: true}, eks.AutoMode{Enabled: true, OtherNodes: true}, eks.AutoMode{Retrofit: true}
	const blocks = "FAILS cluster-replaced, WARNING export-changed, WARNING export-changed"
	templates := deployInSteps(t, map[string]version{
		"default": cluster(eks.CoreAddons{}, eks.AutoMode{}), "bare": cluster(bare, eks.AutoMode{}),
		"auto": cluster(eks.CoreAddons{}, auto), "bare auto": cluster(bare, auto),
		"retrofit": cluster(eks.CoreAddons{}, retrofit), "bare retrofit": cluster(bare, retrofit),
	}, []step{
		{"default", "bare", blocks, naming("BootstrapSelfManagedAddons", "CoreAddons.NoUnmanaged")},
		{"bare", "default", blocks, naming("BootstrapSelfManagedAddons", "CoreAddons.NoUnmanaged")},
		{"retrofit", "bare retrofit", blocks, naming("CoreAddons.NoUnmanaged")},
		{"auto", "bare auto", "", nil},
	})
	for name, want := range map[string]bool{"default": true, "retrofit": true, "bare": false, "bare retrofit": false} {
		assert.Equal(t, want, templates[name].One(t, "EKS::Cluster").Get("BootstrapSelfManagedAddons"), name)
	}
	assert.Equal(t, templates["default"].All("EKS::Addon"), templates["bare"].All("EKS::Addon"))
}

func TestNodesOfAClusterWithNoUnmanagedAddons(t *testing.T) {
	build := func(withCNI, withDNS bool) awscdk.App {
		app := st.App(t)
		stack := st.Stack(app, "stack")
		cluster := prod(stack, func(p *eks.ClusterProps) {
			p.CoreAddons = eks.CoreAddons{NoUnmanaged: true, VpcCNI: eks.CoreAddon{Disabled: !withCNI}}
		})
		if eks.NewNodegroup(stack, "Nodes", cluster, nil); withDNS {
			eks.NewAddon(stack, "Dns", cluster, &eks.AddonProps{Name: "coredns"})
		}
		return app
	}
	st.Warned(t, build(true, true))
	assert.Contains(t, st.Warned(t, build(true, false), "other-nodes-lack-addons"), "has no unmanaged add-ons and has no DNS")
	assert.Contains(t, st.Warned(t, build(false, true), "other-nodes-lack-addons"), "Install the add-ons vpc-cni and kube-proxy")
}

func TestAutoScalingOptions(t *testing.T) {
	const pools = "MixedInstancesPolicy.InstancesDistribution.SpotInstancePools"
	group, launch, _ := synthSelfManaged(t, eks.SelfManagedGroupProps{
		InstanceTypes: []string{"t3.large", "t3a.large"}, CPUCredits: eks.CreditsUnlimited, Capacity: eks.Spot, Spot: eks.SpotOptions{Strategy: eks.SpotLowestPrice, Pools: 4},
		LoadBalancerNames: []string{"web", *awscdk.Fn_ImportValue(new("api"))}, Metrics: []string{"GroupMinSize", "WarmPoolTotalCapacity"},
	})
	assert.Equal(t, []string{"web", "${import:api}"}, group.List("LoadBalancerNames"))
	assert.JSONEq(t, `[{"Granularity": "1Minute", "Metrics": ["GroupMinSize", "WarmPoolTotalCapacity"]}]`, group.JSON("MetricsCollection"))
	assert.Equal(t, "4", group.Text(pools))
	assert.JSONEq(t, `{"CpuCredits": "unlimited"}`, launch.JSON("LaunchTemplateData.CreditSpecification"))
	assert.Nil(t, launch.Get("LaunchTemplateData.EnclaveOptions"))

	group, launch, _ = synthSelfManaged(t, eks.SelfManagedGroupProps{InstanceTypes: []string{"m7i.xlarge"}, Enclaves: true, Capacity: eks.Spot, Metrics: []string{eks.AllMetrics}})
	assert.JSONEq(t, `[{"Granularity": "1Minute"}]`, group.JSON("MetricsCollection"))
	assert.JSONEq(t, `{"Enabled": true}`, launch.JSON("LaunchTemplateData.EnclaveOptions"))
	assert.Equal(t, []any{nil, nil, nil}, []any{group.Get(pools), group.Get("LoadBalancerNames"), launch.Get("LaunchTemplateData.CreditSpecification")})
}

func TestAutoScalingOptionChecks(t *testing.T) {
	type (
		list  = []string
		group = eks.SelfManagedGroupProps
	)
	raised := func(p group) string {
		p.ReleaseVersion = pinned
		return raisedBy(p)
	}
	const unfit = "?instance-option-unfit"
	for want, types := range map[string]list{
		"":    {"m7i.xlarge", "c5.4xlarge", "m7g.large", "m8a.large", "g5.xlarge"},
		unfit: {"m6i.large", "m7a.large", "m7g.medium", "t3.2xlarge", "m4.xlarge", "m7i-flex.xlarge", "m5.metal", "m7i.metal-24xl"},
	} {
		for _, name := range types {
			assert.Equal(t, want, raised(group{Enclaves: true, InstanceTypes: list{name}}), name)
		}
	}
	lowest := func(pools int) group {
		return group{Capacity: eks.Spot, InstanceTypes: list{"m7i.large", "m6i.large"}, Spot: eks.SpotOptions{Strategy: eks.SpotLowestPrice, Pools: pools}}
	}
	for name, c := range map[string]struct {
		props group
		want  string
	}{
		"enclaves on the default type": {group{Enclaves: true}, unfit},
		"credits on burstable types":   {group{CPUCredits: eks.CreditsStandard, InstanceTypes: list{"t3.large", "t3a.large"}}, ""},
		"credits on one other type":    {group{CPUCredits: eks.CreditsStandard, InstanceTypes: list{"t3.large", "m7i.large"}}, unfit},
		"credits on Trainium":          {group{CPUCredits: eks.CreditsStandard, InstanceTypes: list{"trn1.2xlarge"}}, unfit},
		"unknown credits":              {group{CPUCredits: "free", InstanceTypes: list{"t3.large"}}, "unknown-value"},
		"a balancer's address":         {group{LoadBalancerNames: list{"web.example.com"}}, "unknown-value"},
		"the longest name":             {group{LoadBalancerNames: list{strings.Repeat("a", 32)}}, ""},
		"a name too long":              {group{LoadBalancerNames: list{strings.Repeat("a", 33)}}, "unknown-value"},
		"a metric of EC2":              {group{Metrics: list{"CPUUtilization"}}, "unknown-value"},
		"all metrics and one":          {group{Metrics: list{eks.AllMetrics, "GroupMinSize"}}, "unknown-value"},
		"20 pools":                     {lowest(20), ""},
		"21 pools":                     {lowest(21), "out-of-range"},
		"pools under another strategy": {group{Capacity: eks.Spot, InstanceTypes: lowest(0).InstanceTypes, Spot: eks.SpotOptions{Pools: 2}}, "conflicting-props"},
	} {
		assert.Equal(t, c.want, raised(c.props), name)
	}
}

func TestRemovingAutoScalingOptions(t *testing.T) {
	type group = eks.SelfManagedGroupProps
	of := func(p group) version {
		p.ReleaseVersion, p.Capacity = pinned, eks.Spot
		return func(stack awscdk.Stack) { eks.NewSelfManagedGroup(stack, "Nodes", importProd(stack), &p) }
	}
	pools := func(count int) version {
		return of(group{Spot: eks.SpotOptions{Strategy: eks.SpotLowestPrice, Pools: count}})
	}
	deployInSteps(t, map[string]version{
		"default": of(group{}), "balanced": of(group{LoadBalancerNames: []string{"web"}}), "measured": of(group{Metrics: []string{eks.AllMetrics}}),
		"4 pools": pools(4), "2 pools": pools(2), "lowest price": pools(0),
	}, []step{
		{"balanced", "default", "WARNING target-group-removed, WARNING removal-unconfirmed", naming("deregistered from web", "load balancer", "[]")},
		{"measured", "default", "WARNING removal-unconfirmed", naming("disable-metrics-collection")},
		{"4 pools", "lowest price", "WARNING nodes-rolled, WARNING removal-unconfirmed", naming("Spot.Pools")},
		{"2 pools", "lowest price", "WARNING nodes-rolled", nil},
		{"4 pools", "default", "WARNING nodes-rolled", nil},
	})
}

func TestServiceAccountPattern(t *testing.T) {
	const condition = "AssumeRolePolicyDocument.Statement.0.Condition"
	synth := func(p eks.PodIdentityProps) st.Template {
		app, stack, cluster := workers(t)
		p.Namespace, p.ServiceAccount, p.ServiceAccountPattern = "ci", "runner-1", "runner-*"
		eks.NewPodIdentity(stack, "Runners", cluster, &p)
		return st.Synth(t, app).Templates["workers"]
	}
	_, issuer, _ := strings.Cut(oidcProvider, ":oidc-provider/")
	assert.JSONEq(t, fmt.Sprintf(`{"StringLike": {"%s:aud": "sts.amazonaws.com", "%[1]s:sub": "system:serviceaccount:ci:runner-*"}}`, issuer),
		synth(eks.PodIdentityProps{OIDCProviderArn: oidcProvider}).One(t, "IAM::Role").JSON(condition))

	deferred := synth(eks.PodIdentityProps{IRSA: true})
	claims := deferred.One(t, "Custom::AWSCDKCfnJson")
	assert.JSONEq(t, `{"StringLike": "${`+claims.ID+`.Value}"}`, deferred.One(t, "IAM::Role", "Runners").JSON(condition))
	assert.Regexp(t, `^\{".*oidc.*:aud":"sts.amazonaws.com",".*oidc.*:sub":"system:serviceaccount:ci:runner-\*"\}$`, claims.Text("Value"))
}

func TestServiceAccountPatternChecks(t *testing.T) {
	identity := func(pattern string) eks.PodIdentityProps {
		return eks.PodIdentityProps{Namespace: "ci", ServiceAccount: "runner-1", OIDCProviderArn: oidcProvider, ServiceAccountPattern: pattern}
	}
	for want, patterns := range map[string][]string{
		"":                        {"*", "runner-*", "runner-?", "*-1", "runner-1", "runner-1*", *awscdk.Fn_ImportValue(new("pattern"))},
		"?pattern-misses-account": {"runner", "runner-??", "builder-*", "runner.1"},
		"unknown-value":           {"ci:runner-*", "ci/*", "Runner-*", "runner-[0-9]"},
	} {
		for _, pattern := range patterns {
			assert.Equal(t, want, raisedBy(identity(pattern)), pattern)
		}
	}
	associated, existing := identity("*"), identity("*")
	associated.OIDCProviderArn, existing.ExistingRoleArn = "", adminArn
	for _, p := range []eks.PodIdentityProps{associated, existing} {
		assert.Regexp(t, `ServiceAccountPattern: .*\[conflicting-props\]`, p.Validate())
	}
}

// The size of a policy depends on the text in which CDK holds these tokens.
func TestAPseudoParameterIsAsLongAsItsToken(t *testing.T) {
	for name, text := range map[string]*string{
		"Partition": awscdk.Aws_PARTITION(), "Region": awscdk.Aws_REGION(), "AccountId": awscdk.Aws_ACCOUNT_ID(), "URLSuffix": awscdk.Aws_URL_SUFFIX(), "StackName": awscdk.Aws_STACK_NAME(),
	} {
		assert.Equal(t, iamdoc.Render(map[string]string{"Ref": "AWS::" + name}).Size(), iamdoc.Render(*text).Size(), name)
	}
	assert.Equal(t, iamdoc.Render("a:111122223333:b").Size(), iamdoc.Render("a:"+*awscdk.Aws_ACCOUNT_ID()+":b").Size())
}
