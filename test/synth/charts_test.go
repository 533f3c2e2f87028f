package synth_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/addons"
	"github.com/ekskit/ekskit/constructs/autoscaler"
	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/karpenter"
	"github.com/ekskit/ekskit/constructs/kubectl"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

func webChart() *kubectl.ChartProps {
	return &kubectl.ChartProps{Kubectl: withKubectl(), Name: "web", Repository: "https://example.com/charts", Version: "1.0.0"}
}

func objectOf(apiVersion, kind, name string) string {
	return fmt.Sprintf("---\n{apiVersion: %s, kind: %s, metadata: {name: %s}}\n", apiVersion, kind, name)
}

func TestChartIsWrittenAsGiven(t *testing.T) {
	app, stack, cluster := workers(t)
	kubectl.NewChart(stack, "Plain", cluster, webChart())
	p := webChart()
	p.Release, p.Namespace, p.NoWait, p.Timeout = "shop", "apps", true, 90*time.Second
	p.Values = "limits: null\nid: 9007199254740993\nregion: " + *awscdk.Aws_REGION()
	kubectl.NewChart(stack, "Full", cluster, p)
	assembly := st.Synth(t, app)
	assert.Empty(t, assembly.Warnings)
	settings := func(id string) (texts []string) {
		for _, key := range []string{"Release", "Namespace", "Wait", "Atomic", "Timeout", "Values"} {
			texts = append(texts, assembly.Templates["workers"].One(t, helmChart, id).Text(key))
		}
		return texts
	}
	assert.Equal(t, []string{"web", "default", "true", "true", "600s", ""}, settings("Plain"))
	assert.Equal(t, []string{"shop", "apps", "", "", "90s", `{"id":9007199254740993,"limits":null,"region":"${AWS::Region}"}`}, settings("Full"))
}

func TestEachObjectIsAResourceInAnOrderThatApplies(t *testing.T) {
	documents := []string{
		objectOf("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "check"), objectOf("apps/v1", "Deployment", "a.b"),
		objectOf("apps/v1", "Deployment", "a-b"), objectOf("v1", "ServiceAccount", "a"), objectOf("v1", "Namespace", "a"),
	}
	synth := func() st.Template {
		app, stack, cluster := workers(t)
		kubectl.NewManifest(stack, "Shop", cluster, &kubectl.ManifestProps{Kubectl: withKubectl(), YAML: strings.Join(documents, "")})
		return st.Synth(t, app).Templates["workers"]
	}
	template := synth()
	require.Len(t, template.All(kubeManifest), len(documents))
	webhook, account, namespace := template.One(t, kubeManifest, "Webhook"), template.One(t, kubeManifest, "ServiceAccount"), template.One(t, kubeManifest, "Namespace")
	assert.True(t, template.ComesAfter(account, namespace))
	for _, deployment := range template.All(kubeManifest) {
		if strings.Contains(deployment.ID, "Deployment") {
			assert.True(t, template.ComesAfter(deployment, account))
			assert.True(t, template.ComesAfter(webhook, deployment))
		}
	}
	slices.Reverse(documents)
	assert.JSONEq(t, template.Text, synth().Text, "the order of the text changes nothing")
}

func TestAReleaseOrObjectIsInstalledOnce(t *testing.T) {
	for _, install := range []func(awscdk.Stack, eks.ICluster){
		func(stack awscdk.Stack, cluster eks.ICluster) { kubectl.NewChart(stack, "Web", cluster, webChart()) },
		func(stack awscdk.Stack, cluster eks.ICluster) {
			kubectl.NewManifest(stack, "Web", cluster, &kubectl.ManifestProps{Kubectl: withKubectl(), YAML: objectOf("v1", "Namespace", "a")})
		},
	} {
		app, stack, cluster := workers(t)
		install(stack, cluster)
		install(st.Stack(app, "other"), cluster)
		st.Refused(t, app, "already-declared")
	}
}

func TestAStackSharesOneFunction(t *testing.T) {
	shared := &kubectl.Props{NewLayer: kubectlLayer, Shared: true}
	synth := func(withBalancer bool) st.Template {
		app, stack, cluster := workers(t)
		if withBalancer {
			addons.NewLoadBalancerController(stack, "Ingress", cluster, &addons.LoadBalancerControllerProps{Version: "3.5.0", Kubectl: withKubectl()})
		}
		kubectl.NewChart(stack, "Web", cluster, webChart())
		autoscaler.New(stack, "Autoscaler", cluster, &autoscaler.Props{Kubectl: shared, RolePath: "/own/"})
		karpenter.New(stack, "Karpenter", cluster, &karpenter.Props{Version: "1.14.1", Kubectl: shared})
		assembly := st.Synth(t, app)
		assert.Empty(t, assembly.Warnings)
		return assembly.Templates["workers"]
	}
	with, without := synth(true), synth(false)
	token := without.One(t, helmChart, "Web").Text("ServiceToken")
	require.Len(t, with.All(helmChart), 5)
	for _, chart := range with.All(helmChart) {
		assert.Equal(t, token, chart.Text("ServiceToken"), "the function stays when its first user is removed")
		assert.True(t, with.ComesAfter(chart, with.One(t, "EKS::AccessEntry", "Kubectl")))
	}
	assert.Len(t, with.All("Lambda::Function"), 2, "the handler and CDK's framework")
}

func TestUsersOfTheSharedFunctionMustAgree(t *testing.T) {
	otherLayer := func(scope constructs.Construct) awslambda.ILayerVersion { return kubectlLayer(awscdk.Stack_Of(scope)) }
	for want, second := range map[string]*kubectl.Props{"kubectl-differs": {NewLayer: kubectlLayer, InVpc: true}, "?layer-differs": {NewLayer: otherLayer}} {
		app, stack, cluster := workers(t)
		kubectl.NewChart(stack, "Web", cluster, webChart())
		kubectl.NewManifest(stack, "Objects", cluster, &kubectl.ManifestProps{Kubectl: second, YAML: objectOf("v1", "Namespace", "a")})
		st.Raises(t, app, want)
	}
}

func TestLayerFromAFile(t *testing.T) {
	for minor, warnings := range map[string][]string{"36": nil, "33": {"layer-version"}} {
		file := filepath.Join(t.TempDir(), "lambda-layer-kubectl-v"+minor, "layer.zip")
		require.NoError(t, os.Mkdir(filepath.Dir(file), 0o700))
		require.NoError(t, os.WriteFile(file, []byte("PK"), 0o600))
		app, stack, cluster := workers(t)
		p := webChart()
		p.Kubectl = &kubectl.Props{LayerFile: file}
		kubectl.NewChart(stack, "Web", cluster, p)
		assembly := st.Synth(t, app)
		assert.ElementsMatch(t, warnings, assembly.WarningIDs())
		template := assembly.Templates["workers"]
		layers := slices.DeleteFunc(template.All("Lambda::LayerVersion"), func(r st.Resource) bool { return strings.Contains(r.ID, "AwsCli") })
		require.Len(t, layers, 1)
		assert.Contains(t, template.One(t, "Lambda::Function", "Handler").List("Layers"), "${"+layers[0].ID+"}")
		assets, err := os.ReadFile(filepath.Join(assembly.Dir, "workers.assets.json"))
		require.NoError(t, err)
		assert.Contains(t, string(assets), "lambda-layer-kubectl-v"+minor+"/layer.zip")
		assert.Contains(t, string(assets), layers[0].Text("Content.S3Key"))
	}
}

func TestAnOperatorOutlivesItsObjects(t *testing.T) {
	synth := func(strayNamespace string) st.Template {
		app, stack, cluster := workers(t)
		kubectl.NewManifest(stack, "Operator", cluster, &kubectl.ManifestProps{Kubectl: withKubectl(), RetainOnDelete: true, YAML: objectOf("example.com/v1", "Issuer", "a") +
			objectOf("apps/v1", "Deployment", "operator") + objectOf("rbac.authorization.k8s.io/v1", "ClusterRole", "a"+strayNamespace) +
			"---\n{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: a.example.com}, spec: {names: {kind: Issuer}}}"})
		return st.Synth(t, app).Templates["workers"]
	}
	template := synth("")
	assert.True(t, template.ComesAfter(template.One(t, kubeManifest, "Issuer"), template.One(t, kubeManifest, "Deployment")))
	assert.Equal(t, "Retain", template.One(t, kubeManifest, "Issuer").DeletionPolicy)
	assert.Equal(t, template.One(t, kubeManifest, "ClusterRole").ID, synth(", namespace: b").One(t, kubeManifest, "ClusterRole").ID, "kubectl ignores that namespace")
}
