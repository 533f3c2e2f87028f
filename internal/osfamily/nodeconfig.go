package osfamily

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/token"
	"github.com/ekskit/ekskit/internal/values"
	"github.com/ekskit/ekskit/internal/yamldoc"
)

var shellLike = regexp.MustCompile(`^\s*#!|(?m)^\s*(sudo |set -|source |export |echo |yum |dnf |systemctl |/etc/eks/bootstrap\.sh)`)

// CheckNodeConfig checks the user's own NodeConfig, which nodeadm gets as it is.
func CheckNodeConfig(l *check.List, field, source string) { checkNodeConfig(l, field, source) }

func checkNodeConfig(l *check.List, field, source string) values.Tree {
	config := values.ReadPassedOn(source, yamldoc.Nodeadm)
	refusal := nodeadmRefusal(config, source)
	switch {
	case refusal == "":
		config.Warn(l, field)
		for _, doubt := range nodeConfigDoubts(config, source) {
			l.Report(check.SettingsDoubtful, field, "%s", doubt)
		}
	case token.In(source): // what is missing may come at deploy time
		l.Report(check.SettingsDoubtful, field, "%s", refusal)
	default:
		l.Report(userDataSyntax, field, "%s", refusal)
	}
	return config.Tree
}

func nodeadmRefusal(config values.Reading, source string) string {
	header := fmt.Sprintf("Begin it with the lines apiVersion: %s and kind: %s, and put the settings under spec.", nodeConfigVersion, nodeConfigKind)
	_, specIsMap := config.Tree["spec"].(values.Tree)
	switch recognised := config.Tree["apiVersion"] == nodeConfigVersion && config.Tree["kind"] == nodeConfigKind; {
	case recognised && (specIsMap || config.Tree["spec"] == nil):
		return ""
	case recognised:
		return "its spec is not a map, which nodeadm needs. Indent the settings under spec, each as key: value."
	case mimeHeader.MatchString(strings.TrimSpace(source)):
		return "is a whole MIME document. Give only its NodeConfig part here, and put its commands in Scripts."
	case shellLike.MatchString(source) && !strings.Contains(source, nodeConfigVersion) || strings.HasPrefix(source, "#!"):
		return "is a shell script, but AL2023 has no bootstrap.sh and takes only a NodeConfig in YAML here. Put commands in Scripts, and kubelet's settings in a NodeConfig."
	case config.Tree == nil:
		return config.Err().Error()
	}
	for _, key := range []string{"apiVersion", "kind"} {
		if why := check.Unexpanded(fmt.Sprint(config.Tree[key])); why != "" {
			return why
		}
	}
	return "nodeadm does not take it for a NodeConfig. " + header
}

// nodeConfigDoubts returns what keeps a node from joining, or has no effect, but lets a stack with no nodes deploy.
func nodeConfigDoubts(config values.Reading, source string) (doubts []string) {
	if err := config.Err(); err != nil {
		doubts = append(doubts, err.Error())
	}
	if strings.HasPrefix(strings.TrimSpace(source), "{") && !token.In(source) && !json.Valid([]byte(source)) {
		doubts = append(doubts, "begins with {, so nodeadm reads it as JSON, which it is not. Write strict JSON, or YAML without the outer braces.")
	}
	if config.Tree["spec"] == nil {
		doubts = append(doubts, "has no spec, so it sets nothing. Put the settings under spec.")
	}
	return append(doubts, nodeConfigShape.Misfits(config.Tree, "nodeadm")...)
}

// KubeletConfig is the part of kubelet's configuration that rules read. A Karpenter class has the same keys.
type KubeletConfig struct {
	MaxPods                                    int
	KubeReserved, SystemReserved, EvictionHard map[string]values.Text
	ClusterDNS                                 []string
	RegisterWithTaints                         []kube.Taint
}

// Settings converts the configuration.
func (c KubeletConfig) Settings(origin check.Origin) Settings {
	return Settings{Origin: origin, Taints: c.RegisterWithTaints, Kubelet: kube.Kubelet{
		MaxPods: c.MaxPods, ClusterDNS: c.ClusterDNS,
		KubeReserved: values.Texts(c.KubeReserved), SystemReserved: values.Texts(c.SystemReserved), EvictionHard: values.Texts(c.EvictionHard),
	}}
}

func nodeConfigSettings(origin check.Origin, config values.Tree) []Settings {
	type kubelet struct {
		Config KubeletConfig
		Flags  values.OneOrMany
	}
	type spec struct {
		Cluster struct{ Name, APIServerEndpoint, CertificateAuthority, CIDR values.Text }
		Kubelet kubelet
	}
	read := values.Decode[struct{ Spec spec }](config).Spec
	s := read.Kubelet.Config.Settings(origin)
	if cluster := read.Cluster; config != nil {
		s.Join = &Join{
			Name: known(string(cluster.Name)), Endpoint: string(cluster.APIServerEndpoint),
			CertificateAuthority: string(cluster.CertificateAuthority), ServiceCIDR: string(cluster.CIDR),
		}
		s.IsNodeConfig = true
	}
	return append(readFlags(origin, strings.Join(read.Kubelet.Flags, " ")), s)
}
