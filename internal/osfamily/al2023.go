package osfamily

import (
	"cmp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/values"
	"github.com/ekskit/ekskit/internal/yamldoc"
)

var userDataSyntax = check.Nodes.Error("user-data-syntax", "Invalid text, YAML or TOML, or a script that is MIME already")

// AL2023 is Amazon Linux 2023, which joins through nodeadm.
var AL2023 = &Family{
	Name:     "AL2023",
	AMITypes: []string{"AL2023_x86_64_STANDARD", "AL2023_x86_64_NVIDIA", "AL2023_x86_64_NEURON", "AL2023_ARM_64_STANDARD", "AL2023_ARM_64_NVIDIA"},
	Aliases:  map[string]Alias{"al2023": {"AL2023", "AL2023"}}, ReleaseNamesKubernetes: true,
	DataDevice: RootDevice, DataGiB: 20, MergesEviction: true,
	CallsBootstrap: callsBootstrapScript, BootstrapAdvice: "AL2023 has no bootstrap.sh. Remove the line, and give kubelet's settings in a NodeConfig.",
	render: renderAL2023, read: readAL2023, parameter: al2023Parameter,
}

func al2023Parameter(image Image, minor kube.Minor, release string) string {
	arch, variant := image.LowerArch(), strings.ToLower(string(cmp.Or(image.Accelerator, "standard")))
	return amazonLinuxParameter("amazon-linux-2023/"+arch+"/"+variant, "amazon-eks-node-al2023-"+arch+"-"+variant, minor, release)
}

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

func renderAL2023(l *check.List, in Input) (data string, raw []Settings) {
	parts := scriptParts(l, in)
	if in.Join != nil || !in.Kubelet.IsZero() {
		parts = append(parts, part{nodeConfigType, generatedNodeConfig(in)})
	}
	// nodeadm merges the parts in order, so the user's own has the last word.
	if in.NodeConfig != "" {
		raw = nodeConfigSettings(check.RawIn("NodeConfig"), checkNodeConfig(l, "NodeConfig", in.NodeConfig))
		parts = append(parts, part{nodeConfigType, in.NodeConfig})
	}
	return multipartDocument(parts, in.Base64), raw
}

func readAL2023(l *check.List, data UserData) []Settings {
	readNodeConfig := func(source string) []Settings { return nodeConfigSettings(data.Origin, checkNodeConfig(l, "", source)) }
	return readAmazonLinux(l, data, readNodeConfig, func(source string) []Settings {
		isMap := len(values.ReadPassedOn(source, yamldoc.Nodeadm).Tree) > 0
		switch isScript := strings.HasPrefix(strings.TrimSpace(source), "#!") || strings.HasPrefix(strings.TrimSpace(source), "#cloud-"); {
		case isScript && isMap && data.Bootstrapper == ByKarpenter:
			l.Report(userDataSyntax, "", "also reads as a YAML map, so Karpenter passes it on as a NodeConfig, and the node never joins. Put it in a MIME multipart document.")
		case !isScript && (isMap && data.Bootstrapper == ByKarpenter || meansNodeConfig(source)):
			return readNodeConfig(source)
		}
		return data.scripts(source)
	})
}

// meansNodeConfig also holds for one that is damaged, but not for a script that writes one.
func meansNodeConfig(source string) bool {
	return LooksLikeNodeConfig.MatchString(source) || strings.Contains(strings.Join(CommandLines(source), "\n"), nodeConfigVersion)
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
