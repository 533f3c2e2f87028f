package synth_test

import (
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseksv2"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/addons"
	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/karpenter"
	"github.com/ekskit/ekskit/constructs/kubectl"
	"github.com/ekskit/ekskit/stacks"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

func addBalancerController(scope constructs.Construct, cluster eks.ICluster) *addons.LoadBalancerController {
	return addons.NewLoadBalancerController(scope, "Balancer", cluster, &addons.LoadBalancerControllerProps{Version: "3.5.0", Kubectl: withKubectl()})
}

func addIngress(scope constructs.Construct, cluster eks.ICluster) *kubectl.Manifest {
	return kubectl.NewManifest(scope, "Shop", cluster, &kubectl.ManifestProps{Kubectl: withKubectl(), YAML: objectOf("networking.k8s.io/v1", "Ingress", "shop")})
}

func TestSoftwareIsOrderedWhateverTheOrderOfTheProgram(t *testing.T) {
	app, stack, cluster := workers(t)
	shared := &kubectl.Props{NewLayer: kubectlLayer, Shared: true}
	own := kubectl.New(stack, "Own", cluster, shared)
	own.AddHelmChart(jsii.String("Legacy"), &awseksv2.HelmChartOptions{Chart: jsii.String("legacy")})
	own.AddManifest(jsii.String("Priority"), &map[string]any{"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass", "metadata": map[string]any{"name": "a"}})
	addIngress(stack, cluster)
	karpenter.New(stack, "Karpenter", cluster, &karpenter.Props{
		Version: "1.14.1", Kubectl: shared, NodeClasses: map[string]karpenter.NodeClass{"default": {ImageAlias: "al2023@v20260714"}}, NodePools: map[string]karpenter.NodePool{"a": {}},
	})
	eks.NewAddon(stack, "Adot", cluster, &eks.AddonProps{Name: "adot"})
	addons.NewCertManager(stack, "Certificates", cluster, nil)
	addBalancerController(stack, cluster)
	eks.NewAddon(stack, "Dns", cluster, &eks.AddonProps{Name: "coredns"})
	first := webChart()
	first.First = true
	kubectl.NewChart(stack, "Network", cluster, first)

	assembly := st.Synth(t, app)
	assert.Empty(t, assembly.Warnings)
	template := assembly.Templates["workers"]
	steps := [][]st.Resource{
		{template.One(t, helmChart, "Network")},
		{template.One(t, "EKS::Addon", "Dns")},
		{template.One(t, helmChart, "Balancer")},
		{template.One(t, "EKS::Addon", "Adot"), template.One(t, "EKS::Addon", "Certificates"), template.One(t, helmChart, "KarpenterChart"), template.One(t, kubeManifest, "NodePool")},
		{template.One(t, kubeManifest, "Shop")},
	}
	for i := 1; i < len(steps); i++ {
		for _, later := range steps[i] {
			for _, earlier := range steps[i-1] {
				assert.True(t, template.ComesAfter(later, earlier), "%s after %s", later.ID, earlier.ID)
				assert.False(t, template.ComesAfter(earlier, later), "%s after %s", earlier.ID, later.ID)
			}
		}
	}
	legacy := template.One(t, helmChart, "Legacy")
	assert.True(t, template.ComesAfter(legacy, template.One(t, "EKS::Addon", "Certificates")))
	assert.False(t, template.ComesAfter(legacy, template.One(t, "EKS::Addon", "Adot")), "two released constructs keep their order")
	assert.Empty(t, template.One(t, kubeManifest, "Priority").DependsOn, "controllers may need it")
}

func TestYourOwnOrderWins(t *testing.T) {
	app, stack, cluster := workers(t)
	balancer, certificates := addBalancerController(stack, cluster), addons.NewCertManager(stack, "Certificates", cluster, nil)
	balancer.Node().AddDependency(certificates)
	certificates.Node().AddDependency(addIngress(stack, cluster))
	assembly := st.Synth(t, app)
	template := assembly.Templates["workers"]
	chart, addon, ingress := template.One(t, helmChart), template.One(t, "EKS::Addon"), template.One(t, kubeManifest)
	assert.True(t, template.ComesAfter(chart, addon) && template.ComesAfter(addon, ingress))
	assert.False(t, template.ComesAfter(addon, chart) || template.ComesAfter(ingress, addon))
	assert.Equal(t, []string{"load-balancer-outside-stack"}, assembly.WarningIDs())
}

func TestStacksAndNestedStacksAreOrdered(t *testing.T) {
	app := st.App(t)
	cluster := prod(st.Stack(app, "cluster"))
	addIngress(st.Stack(app, "shop"), cluster)
	eks.NewNodegroup(st.Stack(app, "nodes"), "Nodes", cluster, nil)
	platform := stacks.NewAddonsStack(app, "addons", cluster, nil)
	addBalancerController(platform, cluster)
	kubectl.NewChart(awscdk.NewNestedStack(platform, jsii.String("Inner"), nil), "Web", cluster, webChart())
	other := st.Stack(app, "other")
	addIngress(other, eks.ImportCluster(other, "Cluster", &eks.ImportProps{Name: "dev", Version: "1.35"}))

	assembly := st.Synth(t, app)
	assert.Empty(t, assembly.Warnings)
	assert.Contains(t, assembly.Dependencies["shop"], "addons")
	assert.NotContains(t, assembly.Dependencies["other"], "addons")
	template := assembly.Templates["addons"]
	assert.True(t, template.ComesAfter(template.One(t, "CloudFormation::Stack"), template.One(t, helmChart)))
}

func TestAnIngressThatWouldOutliveItsControllerIsNamed(t *testing.T) {
	app := st.App(t)
	cluster, team := prod(st.Stack(app, "cluster")), st.Stack(app, "team")
	eks.NewNodegroup(team, "Nodes", cluster, nil)
	addIngress(team, cluster)
	addBalancerController(st.Stack(app, "addons"), cluster)
	assembly := st.Synth(t, app)
	assert.NotContains(t, assembly.Dependencies["team"], "addons", "the controller needs those nodes")
	assert.Contains(t, strings.Join(assembly.Warnings, "\n"), "asks for an Ingress, and cannot be ordered after addons/Balancer, which may need the nodes")

	for noWait, want := range map[bool][]string{false: nil, true: {"load-balancer-outside-stack"}} {
		app, stack, cluster := workers(t)
		addBalancerController(stack, cluster)
		p := webChart()
		p.Values, p.NoWait = "service: {type: LoadBalancer}", noWait
		kubectl.NewChart(stack, "Web", cluster, p)
		st.Warned(t, app, want...)
	}
}

func TestANamespaceAndItsPodRolesComeBeforeItsContents(t *testing.T) {
	app, stack, cluster := workers(t)
	chart := webChart()
	chart.Namespace = "apps"
	kubectl.NewChart(stack, "Web", cluster, chart)
	addons.NewExternalSecrets(stack, "Secrets", cluster, &addons.ExternalSecretsProps{ChartVersion: "2.9.0", Kubectl: withKubectl(), Namespace: "apps"})
	kubectl.NewManifest(stack, "Worker", cluster, &kubectl.ManifestProps{Kubectl: withKubectl(), Namespace: "apps", YAML: objectOf("apps/v1", "Deployment", "a")})
	kubectl.NewManifest(stack, "Spaces", cluster, &kubectl.ManifestProps{Kubectl: withKubectl(), YAML: objectOf("v1", "Namespace", "apps")})
	for _, namespace := range []string{"apps", "other"} {
		eks.NewPodIdentity(stack, "Role"+namespace, cluster, &eks.PodIdentityProps{Namespace: namespace, ServiceAccount: "a"})
	}
	template := st.Synth(t, app).Templates["workers"]
	namespace := template.One(t, kubeManifest, "Spaces")
	assert.True(t, template.ComesAfter(template.One(t, helmChart, "Secrets"), namespace), "or Helm would create it")
	assert.Contains(t, template.One(t, kubeManifest, "Worker").Text("Manifest"), `"namespace":"apps"`)
	for _, content := range []st.Resource{template.One(t, helmChart, "Web"), template.One(t, kubeManifest, "Worker")} {
		assert.True(t, template.ComesAfter(content, namespace))
		assert.False(t, template.ComesAfter(namespace, content))
		assert.True(t, template.ComesAfter(content, template.One(t, "EKS::PodIdentityAssociation", "Roleapps")))
		assert.False(t, template.ComesAfter(content, template.One(t, "EKS::PodIdentityAssociation", "Roleother")))
	}
}

func TestWhatAPlatformCanAndCannotOrder(t *testing.T) {
	app, network, onPool := st.App(t), *webChart(), *webChart()
	network.Name, network.First = "", true
	onPool.Values = "nodeSelector: {karpenter.sh/nodepool: a}"
	platform := stacks.NewPlatform(app, "p", &stacks.PlatformProps{
		Cluster:         eks.ClusterProps{Name: "prod", Version: "1.35", Admins: []string{adminArn}},
		NodegroupStacks: map[string]stacks.NodegroupStackProps{"nodes": {Nodegroups: map[string]eks.NodegroupProps{"a": {}}}},
		Controllers:     addons.Props{LoadBalancerController: &addons.LoadBalancerControllerProps{Version: "3.5.0", Kubectl: withKubectl()}},
		Charts:          map[string]kubectl.ChartProps{"network": network, "web": onPool},
		Manifests: map[string]kubectl.ManifestProps{"objects": {
			Kubectl: withKubectl(), YAML: objectOf("karpenter.sh/v1", "NodePool", "a") + objectOf("v1", "ConfigMap", "a"),
		}},
		Karpenter: &karpenter.Props{Version: "1.14.1", Kubectl: withKubectl()},
	})
	team := st.Stack(app, "team")
	kubectl.NewManifest(team, "Priority", platform.Cluster(), &kubectl.ManifestProps{Kubectl: withKubectl(), First: true, YAML: objectOf("scheduling.k8s.io/v1", "PriorityClass", "a")})
	addIngress(team, platform.Cluster())
	early := webChart()
	early.Release = "early"
	kubectl.NewChart(platform.NodegroupStack("nodes"), "Early", platform.Cluster(), early)

	assembly := st.Synth(t, app)
	assert.Nil(t, assembly.Templates["p/cluster"].One(t, helmChart, "network").Get("Wait"), "no node exists yet")
	assert.NotNil(t, platform.Chart("network"))
	assert.NotNil(t, platform.Manifest("objects").Object("ConfigMap", "default/a"))
	assert.Subset(t, assembly.Dependencies["team"], []string{"p/addons", "p/karpenter"}, "one object with First does not turn the stacks around")
	assert.Equal(t, []string{"before-controller"}, assembly.WarningIDs())
	text := strings.Join(assembly.Warnings, "\n")
	assert.Equal(t, 2, strings.Count(text, "needs the CRDs, nodes or volumes of karpenter"), text)
	assert.Equal(t, 1, strings.Count(text, "which may need the nodes of this stack"), text)
}

func TestYourOwnChartOfAControllerTakesItsPlace(t *testing.T) {
	app, stack, cluster := workers(t)
	addIngress(stack, cluster)
	own := webChart()
	own.Name = "aws-load-balancer-controller"
	kubectl.NewChart(stack, "Own", cluster, own)
	kubectl.NewManifest(stack, "Early", cluster, &kubectl.ManifestProps{Kubectl: withKubectl(), First: true, YAML: objectOf("networking.k8s.io/v1", "Ingress", "early")})
	assembly := st.Synth(t, app)
	template := assembly.Templates["workers"]
	assert.True(t, template.ComesAfter(template.One(t, kubeManifest, "Shop"), template.One(t, helmChart)))
	require.Len(t, assembly.Warnings, 1)
	assert.Contains(t, assembly.Warnings[0], "without First")
}

func TestNamespacesAndPodRolesInOtherStacks(t *testing.T) {
	chartIn := func(stack awscdk.Stack, cluster eks.ICluster, name string) *kubectl.Chart {
		p := webChart()
		p.Name, p.Namespace = name, "apps"
		return kubectl.NewChart(stack, name, cluster, p)
	}
	namespace := func(stack awscdk.Stack, cluster eks.ICluster, overwrite bool) *kubectl.Manifest {
		return kubectl.NewManifest(stack, "Space", cluster, &kubectl.ManifestProps{Kubectl: withKubectl(), YAML: objectOf("v1", "Namespace", "apps"), Overwrite: overwrite})
	}
	for account, want := range map[string][]string{"web": nil, "other": {"before-controller"}} {
		app, first, cluster := workers(t)
		chartIn(first, cluster, "web")
		eks.NewPodIdentity(first, "Role", cluster, &eks.PodIdentityProps{Namespace: "apps", ServiceAccount: account})
		second := st.Stack(app, "x")
		namespace(second, cluster, false)
		chartIn(second, cluster, "other")
		assembly := st.Synth(t, app)
		assert.Contains(t, assembly.Dependencies["workers"], "x", "the namespace weighs more than the role")
		assert.ElementsMatch(t, want, assembly.WarningIDs(), "%v", assembly.Warnings)
	}
	for overwrite, want := range map[bool][]string{true: nil, false: {"before-namespace"}} {
		app, stack, cluster := workers(t)
		namespace(stack, cluster, overwrite).Node().AddDependency(chartIn(stack, cluster, "web"))
		st.Warned(t, app, want...)
	}
}

func TestOnlyWhatNeedsALaterControllerIsNamed(t *testing.T) {
	app, early, cluster := workers(t)
	karpenter.New(early, "Karpenter", cluster, &karpenter.Props{Version: "1.14.1", Kubectl: &kubectl.Props{NewLayer: kubectlLayer, Shared: true}})
	database := webChart()
	database.Values = "persistence: {storageClass: gp3}"
	kubectl.NewChart(early, "Database", cluster, database)
	late := st.Stack(app, "late")
	late.AddStackDependency(early, nil)
	addBalancerController(late, cluster)
	addons.NewEBS(late, "Ebs", cluster, &addons.EBSProps{Kubectl: withKubectl()})
	text := st.Warned(t, app, "before-controller")
	assert.Contains(t, text, "volumes of aws-ebs-csi-driver")
	assert.NotContains(t, text, "Karpenter")
}
