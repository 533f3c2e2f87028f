package karpenter

import (
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseksv2"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/internal/controller"
	"github.com/ekskit/ekskit/constructs/kubectl"
	"github.com/ekskit/ekskit/internal/values"
)

const (
	repository = "oci://public.ecr.aws/karpenter/"
	crdRelease = name + "-crd"
)

type helmValues struct {
	Settings struct {
		ClusterName       string `json:"clusterName"`
		InterruptionQueue string `json:"interruptionQueue"`
	} `json:"settings"`
	ServiceAccount controller.ServiceAccount `json:"serviceAccount"`
	Controller     struct {
		Resources map[string]map[string]string `json:"resources"`
	} `json:"controller"`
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
	return map[string]string{"settings.clusterName": cluster, "settings.interruptionQueue": queue, "serviceAccount.name": name, "controller.image.tag": tag}
}

func (k *Karpenter) values(region string) values.Tree {
	v := helmValues{ServiceAccount: controller.ServiceAccount{Name: name, Annotations: k.annotations}}
	v.Settings.ClusterName, v.Settings.InterruptionQueue = k.cluster.Name(), k.queueName
	size := map[string]string{"cpu": "1", "memory": "1Gi"}
	v.Controller.Resources = map[string]map[string]string{"requests": size, "limits": size}
	if k.plan.version.HasConversionWebhook() {
		v.Webhook = &webhook{Enabled: true, Port: webhookPort}
	}
	return withRegion(values.Merge(values.Of(v), k.plan.values), region)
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
	if !k.plan.version.HasConversionWebhook() {
		return values.Tree{}
	}
	return values.Of(map[string]webhook{"webhook": {true, webhookPort, name, k.namespace}})
}

// HelmValues returns the values for the karpenter chart as YAML with no tokens, for a release named karpenter. The
// values include the region only when the stack has one. Install the chart without its CRDs (helm --skip-crds).
func (k *Karpenter) HelmValues() string {
	return controller.ForGitOps(k.site, k.values(k.site.Stack.Region))
}

// CRDHelmValues returns the values for the karpenter-crd chart, which must be installed first.
func (k *Karpenter) CRDHelmValues() string { return controller.ForGitOps(k.site, k.crdValues()) }

// install orders everything so that on destroy the controller outlives the nodes and classes that it must clean up.
func (k *Karpenter) install(props *kubectl.Props) {
	kube := kubectl.New(k, "Kubectl", k.cluster, props)
	chart := func(id, chartName string, v values.Tree) awseksv2.HelmChart {
		return controller.Chart{
			Name: chartName, Repository: repository + chartName, Version: k.plan.version.Chart(), Namespace: k.namespace, Values: v,
		}.Install(k.site, id, kube)
	}
	// The controller's chart installs CRDs once and never upgrades them.
	k.kubectl, k.crdChart = kube, chart("Crds", crdRelease, k.crdValues())
	k.crdChart.Node().AddDependency(k.needs...)
	k.keepCRDOwnership()
	k.chart = chart("Chart", name, k.values(*awscdk.Aws_REGION()))
	k.chart.Node().AddDependency(append(k.needs, k.crdChart)...)
	eks.WaitForNodes(k.chart, k.cluster)
	k.restoreWebhookNamespace()

	apply := func(m manifest) awseksv2.KubernetesManifest {
		applied := controller.Apply(k.site, m.kind+"-"+m.name, kube, m.tree)
		applied.Node().AddDependency(k.chart)
		return applied
	}
	classes := map[string]awseksv2.KubernetesManifest{}
	for _, class := range k.classes {
		classes[class.name] = apply(class)
	}
	for _, pool := range k.pools {
		applied := apply(pool)
		if class, ours := classes[pool.nodeClass]; ours {
			applied.Node().AddDependency(class)
		}
	}
}
