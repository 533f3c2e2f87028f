package addons

import (
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/findings"
	"github.com/ekskit/ekskit/constructs/kubectl"
	"github.com/ekskit/ekskit/internal/catalog"
	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/spec"
	"github.com/ekskit/ekskit/internal/values"
)

// DevicePluginProps describes the device plugin for NVIDIA GPUs, for Neuron devices or for EFA. Each tolerates every taint,
// and needs no IAM role. The deploy does not wait for its pods.
type DevicePluginProps struct {
	_ [0]func() // not comparable, so that it can gain a list or a map

	// ChartVersion is the version of the Helm chart. docs/addons.md has the newest that the library knows. Required with Kubectl.
	// In place.
	ChartVersion string
	// Kubectl installs the chart, with the stack's shared function. Default: you install the chart with HelmValues. In place;
	// removing Kubectl uninstalls the chart.
	Kubectl *kubectl.Props
	// ExtraHelmValues adds Helm values, as YAML or JSON. Default: none. In place.
	ExtraHelmValues string
	// Mirror is your own copy of the chart and the image.
	Mirror eks.Mirror
}

// Validate returns every error that can be found without an app or the cluster.
func (p DevicePluginProps) Validate() error { return check.Props(p, DevicePluginProps.check) }

// Findings returns the errors of Validate and the warnings, as values.
func (p DevicePluginProps) Findings() []findings.Finding {
	return check.Found[findings.Finding](p, DevicePluginProps.check)
}

func (p DevicePluginProps) check(l *check.List) {
	pluginProps{p, catalog.Addon{NewestChart: "in docs/addons.md"}}.judge(alone(l))
}

func (p DevicePluginProps) options() chartOptions {
	return chartOptions{version: p.ChartVersion, extraValues: p.ExtraHelmValues, kubectl: p.Kubectl, mirror: p.Mirror}
}

// pluginProps is the props of one plugin.
type pluginProps struct {
	DevicePluginProps
	record catalog.Addon
}

func (p pluginProps) judge(j judge) values.Tree { return j.chart(p.record, p.options(), nil) }

// DevicePlugin is a DaemonSet that offers a node's devices to pods.
type DevicePlugin struct{ Controller }

func newDevicePlugin(scope constructs.Construct, id string, cluster eks.ICluster, props *DevicePluginProps, record catalog.Addon, own values.Tree) *DevicePlugin {
	c := &DevicePlugin{}
	p := begin(c, scope, id, cluster, record, &pluginProps{cdkapp.Props(props), record})
	c.configureChart(p.options(), nil)
	c.installChart(p.options(), func(bool) values.Tree { return own })
	return c
}

var everyTaint = []values.Tree{{"operator": "Exists"}}

// NewNvidiaDevicePlugin offers nvidia.com/gpu. It runs on Karpenter's NVIDIA nodes, and on nodes with the label
// nvidia.com/gpu.present=true, which AL2023 sets from Kubernetes 1.35. Bottlerocket has the plugin already, and its nodes
// keep this one away with the label nvidia.com/gpu.deploy.device-plugin=false. Synthesis names a missing label.
func NewNvidiaDevicePlugin(scope constructs.Construct, id string, cluster eks.ICluster, props *DevicePluginProps) *DevicePlugin {
	term := func(label, value string) values.Tree {
		return values.Tree{"matchExpressions": []spec.Requirement{
			{Key: label, Operator: "In", Values: []string{value}},
			{Key: catalog.GPUPluginLabel, Operator: "NotIn", Values: []string{"false"}},
			{Key: "eks.amazonaws.com/compute-type", Operator: "NotIn", Values: []string{"auto", "fargate"}},
		}}
	}
	own := values.At("affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms",
		[]values.Tree{term(catalog.GPUPresentLabel, "true"), term(catalog.GPUMakerLabel, "nvidia")})
	own["tolerations"], own["mofedEnabled"] = everyTaint, false // with MOFED, every GPU pod would get the node's EFA devices
	return newDevicePlugin(scope, id, cluster, props, catalog.NvidiaPlugin, own)
}

// NewNeuronDevicePlugin offers aws.amazon.com/neuron on the Inferentia and Trainium types that its chart lists. The chart's
// problem detector, which needs a role, is turned off.
func NewNeuronDevicePlugin(scope constructs.Construct, id string, cluster eks.ICluster, props *DevicePluginProps) *DevicePlugin {
	own := values.Tree{"devicePlugin": values.Tree{"tolerations": everyTaint}, "npd": values.Tree{"enabled": false}}
	return newDevicePlugin(scope, id, cluster, props, catalog.NeuronPlugin, own)
}

// NewEFADevicePlugin offers vpc.amazonaws.com/efa on the instance types that its chart lists. The image comes from the
// stack's region, or from us-west-2 when the stack has none.
func NewEFADevicePlugin(scope constructs.Construct, id string, cluster eks.ICluster, props *DevicePluginProps) *DevicePlugin {
	record, own := catalog.EFAPlugin, values.Tree{"tolerations": everyTaint}
	if image := catalog.EKSImage(cdkapp.At(scope).Stack.Region, record.Name); image != "" {
		record.Image, own["image"] = image, values.Tree{"repository": image}
	}
	return newDevicePlugin(scope, id, cluster, props, record, own)
}
