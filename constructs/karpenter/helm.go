package karpenter

import (
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2"

	"github.com/ekskit/ekskit/constructs/internal/controller"
	"github.com/ekskit/ekskit/constructs/internal/install"
	"github.com/ekskit/ekskit/constructs/kubectl"
	"github.com/ekskit/ekskit/internal/catalog"
	releases "github.com/ekskit/ekskit/internal/karpenter"
	"github.com/ekskit/ekskit/internal/values"
)

var crdRelease = name + "-crd"

type helmValues struct {
	Settings struct {
		ClusterName       string `json:"clusterName"`
		InterruptionQueue string `json:"interruptionQueue"`
		IsolatedVpc       bool   `json:"isolatedVPC,omitempty"`
		ReservedENIs      string `json:"reservedENIs,omitempty"`
	} `json:"settings"`
	ServiceAccount controller.ServiceAccount `json:"serviceAccount"`
	Controller     struct {
		Resources map[string]map[string]string `json:"resources"`
		Image     controller.Image             `json:"image,omitzero"`
	} `json:"controller"`
	PostInstallHook struct {
		Image controller.Image `json:"image"`
	} `json:"postInstallHook,omitzero"`
	Webhook *webhook `json:"webhook,omitempty"`
}

type webhook struct {
	Enabled          bool   `json:"enabled"`
	Port             int    `json:"port"`
	ServiceName      string `json:"serviceName,omitempty"`
	ServiceNamespace string `json:"serviceNamespace,omitempty"`
}

const webhookPort = 8443

// reservedValues are the Helm values that must match the AWS resources. The tag picks the policy that the controller needs.
func reservedValues(cluster, queue, tag string) map[string]string {
	return map[string]string{"settings.clusterName": cluster, "settings.interruptionQueue": queue, "serviceAccount.name": catalog.Karpenter.ServiceAccount(), "controller.image.tag": tag}
}

func (k *Karpenter) values(region string) values.Tree {
	v := helmValues{ServiceAccount: k.installer.ServiceAccount()}
	v.Settings.ClusterName, v.Settings.InterruptionQueue = k.installer.Cluster.Name(), k.queueName
	v.Settings.IsolatedVpc, v.Controller.Image.Repository = k.isolated, k.installer.Mirrored(catalog.Karpenter.Image)
	if k.installer.Cluster.CustomNetworking() { // a node's first interface then holds no pod
		v.Settings.ReservedENIs = "1"
	}
	if k.release.HasPostInstallHook() {
		v.PostInstallHook.Image.Repository = k.installer.Mirrored(releases.HookImage)
	}
	size := map[string]string{"cpu": "1", "memory": "1Gi"}
	v.Controller.Resources = map[string]map[string]string{"requests": size, "limits": size}
	if k.release.HasConversionWebhook() {
		v.Webhook = &webhook{Enabled: true, Port: webhookPort}
	}
	return withRegion(values.Merge(values.Of(v), k.installer.Overrides), region)
}

// withRegion adds AWS_REGION to the user's variables. Without it the controller may ask the metadata service, which
// pods cannot reach.
func withRegion(v values.Tree, region string) values.Tree {
	settings, _ := v["controller"].(values.Tree)
	variables, _ := settings["env"].([]any)
	if region == "" || slices.ContainsFunc(variables, func(variable any) bool {
		pair, _ := variable.(values.Tree)
		return pair["name"] == "AWS_REGION"
	}) {
		return v
	}
	variables = append(slices.Clone(variables), values.Tree{"name": "AWS_REGION", "value": region})
	return values.Merge(v, values.Tree{"controller": values.Tree{"env": variables}})
}

func (k *Karpenter) crdValues() values.Tree {
	if !k.release.HasConversionWebhook() {
		return values.Tree{}
	}
	return values.Of(map[string]webhook{"webhook": {true, webhookPort, name, k.installer.Namespace}})
}

// HelmValues returns the values for the karpenter chart as YAML with no tokens, for a release named karpenter. The
// values include the region only when the stack has one. Install the chart without its CRDs (helm --skip-crds).
func (k *Karpenter) HelmValues() string {
	return k.installer.ForGitOps(k.values(k.installer.Site.Stack.Region))
}

// CRDHelmValues returns the values for the karpenter-crd chart, which must be installed first.
func (k *Karpenter) CRDHelmValues() string { return k.installer.ForGitOps(k.crdValues()) }

// install orders everything so that on destroy the controller outlives the nodes and classes that it must clean up.
func (k *Karpenter) install(props *kubectl.Props) {
	i := &k.installer
	i.AddKubectl(*props, k.rolePath)
	// The controller's chart installs CRDs once and never upgrades them.
	k.crdChart = i.Install("Crds", controller.Chart{Name: crdRelease, Version: k.release.Chart(), Values: k.crdValues()})
	if i.Cluster.AutoMode() { // its pools and nodes are objects of the same CRDs
		install.Retain(k.crdChart)
	}
	k.keepCRDOwnership()
	k.chart = i.InstallController(k.release.Chart(), k.values(*awscdk.Aws_REGION()), releases.Spread(i.Overrides))
	k.chart.Node().AddDependency(k.crdChart)
	k.restoreWebhookNamespace()

	k.manifests.apply(i, k.chart)
}
