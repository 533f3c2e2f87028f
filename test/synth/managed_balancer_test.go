package synth_test

import (
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/stretchr/testify/assert"

	"github.com/ekskit/ekskit/constructs/addons"
	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/kubectl"
	"github.com/ekskit/ekskit/stacks"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

func TestVersionPicksChartAndPolicy(t *testing.T) {
	for _, c := range []struct{ version, policy, chart, has, lacks string }{
		{"2.7.0", "", "1.7.0", "DescribeTrustStores", "DescribeListenerAttributes"},
		{"v2.11.0", "", "1.11.0", "ModifyCapacityReservation", "SetRulePriorities"},
		{"2.11.0", "3.5.0", "1.11.0", "DescribeRouteTables", "globalaccelerator"},
		{"3.9.1", "3.5.0", "3.9.1", "SetRulePriorities", "globalaccelerator"},
	} {
		template, _ := synthControllers(t, addons.Props{LoadBalancerController: &addons.LoadBalancerControllerProps{Version: c.version, PolicyVersion: c.policy, Kubectl: withKubectl()}})
		chart, policy := template.One(t, helmChart), template.One(t, "IAM::Policy", "AllLoadBalancer")
		assert.Equal(t, c.chart, chart.Text("Version"))
		assert.Contains(t, policy.JSON("PolicyDocument"), c.has)
		assert.NotContains(t, policy.JSON("PolicyDocument"), c.lacks)
		assert.True(t, template.ComesAfter(chart, policy))
		assert.JSONEq(t, `{
			"clusterName": "prod", "region": "${AWS::Region}", "vpcId": "${import:ekskit:prod:vpc-id}", "defaultTargetType": "ip", "keepTLSSecret": true,
			"serviceAccount": {"name": "aws-load-balancer-controller"}
		}`, chart.Text("Values"))
	}
}

func TestValuesThatNeedAnotherPolicyAreNamed(t *testing.T) {
	synthControllers(t, addons.Props{LoadBalancerController: &addons.LoadBalancerControllerProps{
		Version: "3.5.0", ExtraHelmValues: "controllerConfig: {featureGates: {ListenerRulesTagging: false}}",
	}}, "value-reserved", "chart-not-installed")
}

func TestPresetIsTheControllersNewestPolicy(t *testing.T) {
	app := st.App(t)
	cluster := prod(st.Stack(app, "cluster"), func(p *eks.ClusterProps) { p.NodeRole.Presets = []eks.PolicyPreset{eks.PresetLoadBalancerController} })
	stack := st.Stack(app, "addons")
	addons.NewLoadBalancerController(stack, "Own", cluster, &addons.LoadBalancerControllerProps{Version: "3.5.0"})
	eks.NewPodIdentity(stack, "Pod", cluster, &eks.PodIdentityProps{Namespace: "a", ServiceAccount: "b", Presets: []eks.PolicyPreset{eks.PresetLoadBalancerController}})
	templates := st.Synth(t, app).Templates
	own := templates["addons"].One(t, "IAM::Policy", "Own").JSON("PolicyDocument")
	assert.JSONEq(t, own, templates["addons"].One(t, "IAM::Policy", "Pod").JSON("PolicyDocument"))
	vpc := templates["cluster"].One(t, "EC2::VPC").ID
	assert.JSONEq(t, strings.ReplaceAll(own, "import:ekskit:prod:vpc-id", vpc), templates["cluster"].One(t, "IAM::Policy", "loadbalancer").JSON("PolicyDocument"))
}

func TestControllerWithoutInternet(t *testing.T) {
	const registry = "111122223333.dkr.ecr.us-east-1.amazonaws.com"
	platform := func(p addons.LoadBalancerControllerProps) awscdk.App {
		app := st.App(t)
		p.Version, p.Kubectl = "3.5.0", &kubectl.Props{NewLayer: kubectlLayer, InVpc: true}
		stacks.NewPlatform(app, "p", &stacks.PlatformProps{
			Cluster:         eks.ClusterProps{Name: "prod", Version: "1.35", Admins: []string{adminArn}, NewVpc: eks.VpcProps{NAT: eks.NATNone, Endpoints: true}},
			NodegroupStacks: map[string]stacks.NodegroupStackProps{"nodes": {Nodegroups: map[string]eks.NodegroupProps{"a": {}}}},
			Controllers:     addons.Props{LoadBalancerController: &p},
		})
		return app
	}
	st.Warned(t, platform(addons.LoadBalancerControllerProps{}), "controller-isolated", "public-registry")

	assembly := st.Synth(t, platform(addons.LoadBalancerControllerProps{IsolatedVpc: true, Mirror: eks.Mirror{Charts: "oci://" + registry + "/charts", Images: registry}}))
	assert.Empty(t, assembly.Warnings)
	assert.Contains(t, assembly.Templates["p/cluster"].Text, ".elasticloadbalancing")
	chart := assembly.Templates["p/addons"].One(t, helmChart)
	assert.Equal(t, "oci://"+registry+"/charts/aws-load-balancer-controller", chart.Text("Repository"))
	for _, part := range []string{`"enableShield":false`, `"enableWaf":false`, `"enableWafv2":false`, registry + "/eks/aws-load-balancer-controller"} {
		assert.Contains(t, chart.Text("Values"), part)
	}
	assert.NotContains(t, assembly.Templates["p/addons"].Text, "wafv2:")
}

func TestIPv6GetsDualStackBalancers(t *testing.T) {
	app := st.App(t)
	stack := st.Stack(app, "addons")
	addBalancerController(stack, eks.ImportCluster(stack, "Cluster", &eks.ImportProps{Name: "prod", Version: "1.35", IPFamily: eks.IPv6}))
	assert.Contains(t, st.Synth(t, app).Templates["addons"].One(t, helmChart).Text("Values"), `"ingressClassParams":{"spec":{"ipAddressType":"dualstack"}}`)
}

func TestControllerWaitsForTheCertManagerThatItUses(t *testing.T) {
	template, _ := synthControllers(t, addons.Props{
		LoadBalancerController: &addons.LoadBalancerControllerProps{Version: "3.5.0", Kubectl: withKubectl(), ExtraHelmValues: "enableCertManager: true"},
		CertManager:            &addons.CertManagerProps{}, MetricsServer: &addons.MetricsServerProps{},
	})
	chart, certificates := template.One(t, helmChart), template.One(t, "EKS::Addon", "CertManager")
	assert.True(t, template.ComesAfter(chart, certificates))
	assert.False(t, template.ComesAfter(certificates, chart))
	assert.True(t, template.ComesAfter(template.One(t, "EKS::Addon", "Metrics"), chart))
}
