package userdata

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ekskit/ekskit/internal/check"
)

const (
	nodeConfigType    = "application/node.eks.aws"
	nodeConfigVersion = "node.eks.aws/v1alpha1"
	nodeConfigKind    = "NodeConfig"
)

type nodeConfig struct {
	APIVersion string `yaml:"apiVersion"`
	Kind       string `yaml:"kind"`
	Spec       struct {
		Cluster nodeConfigCluster `yaml:"cluster,omitempty"`
		Kubelet struct {
			Config nodeConfigKubelet `yaml:"config,omitempty"`
			Flags  []string          `yaml:"flags,omitempty"`
		} `yaml:"kubelet,omitempty"`
	} `yaml:"spec"`
}

type nodeConfigCluster struct {
	Name                 string `yaml:"name"`
	Endpoint             string `yaml:"apiServerEndpoint"`
	CertificateAuthority string `yaml:"certificateAuthority"`
	CIDR                 string `yaml:"cidr"`
}

type nodeConfigKubelet struct {
	MaxPods        int               `yaml:"maxPods,omitempty"`
	KubeReserved   map[string]string `yaml:"kubeReserved,omitempty"`
	SystemReserved map[string]string `yaml:"systemReserved,omitempty"`
	EvictionHard   map[string]string `yaml:"evictionHard,omitempty"`
	ClusterDNS     []string          `yaml:"clusterDNS,omitempty"`
}

func renderAL2023(l *check.List, in Input) string {
	checkScripts(l, in.Scripts, callsBootstrapScript, "AL2023 has no bootstrap.sh. Remove the line, and use Kubelet or NodeConfig for settings.")
	if in.Join == nil && in.Kubelet.MaxPods != 0 {
		l.Report(check.MaxPodsOverridden, "Kubelet.MaxPods", "EKS sets maxPods itself on its AL2023 image, and reports differ on which value wins. Check a node, or set ImageID.")
	}
	parts := scriptParts(l, in)
	if in.Join != nil || !in.Kubelet.IsZero() {
		parts = append(parts, part{nodeConfigType, generatedNodeConfig(in)})
	}
	// nodeadm merges the parts in order, so the user's own has the last word.
	if in.NodeConfig != "" {
		CheckNodeConfig(l, "NodeConfig", in.NodeConfig)
		parts = append(parts, part{nodeConfigType, in.NodeConfig})
	}
	return multipartDocument(parts, in.Base64)
}

func generatedNodeConfig(in Input) string {
	config := nodeConfig{APIVersion: nodeConfigVersion, Kind: nodeConfigKind}
	if join := in.Join; join != nil {
		config.Spec.Cluster = nodeConfigCluster{join.Name, join.Endpoint, join.CertificateAuthority, join.ServiceCIDR}
	}
	k := in.Kubelet
	config.Spec.Kubelet.Config = nodeConfigKubelet{k.MaxPods, k.KubeReserved, k.SystemReserved, k.EvictionHard, k.ClusterDNS}
	config.Spec.Kubelet.Flags = append(joinFlags(in.Join), k.Flags...)

	var tree yaml.Node
	must(tree.Encode(config))
	quoteValues(&tree)
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	must(encoder.Encode(&tree))
	must(encoder.Close())
	return out.String()
}

// quoteValues keeps text as text whatever a token turns into: a cluster may be named 123 or no.
func quoteValues(node *yaml.Node) {
	if node.Kind == yaml.ScalarNode && node.Tag != "!!int" {
		node.Style = yaml.DoubleQuotedStyle
	}
	for i, child := range node.Content {
		if node.Kind != yaml.MappingNode || i%2 == 1 {
			quoteValues(child)
		}
	}
}
