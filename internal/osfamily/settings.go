package osfamily

import (
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/kube"
)

// Settings is what one route says about a node: the typed props, a kubelet flag, a NodeConfig, Bottlerocket's TOML, a
// script, or a Karpenter manifest. Rules read this, and so guard every route.
type Settings struct {
	Origin check.Origin
	// Receiver is who gets the labels and taints.
	Receiver Receiver
	// Flag is the name of the kubelet flag that these settings come from, without its dashes.
	Flag string

	Labels  map[string]string
	Taints  []kube.Taint
	Kubelet kube.Kubelet
	// Join is what raw text says about the cluster. It is nil for text that has no place for that.
	Join         *Join
	IsNodeConfig bool
	// Scripts run under the shell of Family.
	Scripts []string
	Family  *Family
}

// Receiver is the software that puts labels and taints on a node. Each refuses different ones.
type Receiver int

// The receivers.
const (
	ToKubelet Receiver = iota
	ToEKS
	ToKarpenter
	// ToKubernetes is for nodes that exist, and so have only Kubernetes' own syntax to keep.
	ToKubernetes
)

// withFlags adds to some settings those that their kubelet flags and scripts hold.
func withFlags(all ...Settings) []Settings {
	for _, s := range all {
		originOf := func(field string, i int) check.Origin {
			if s.Origin.Raw {
				return s.Origin
			}
			return check.RawIn(check.Index(field, i))
		}
		for i, flag := range s.Kubelet.Flags {
			all = append(all, readFlags(originOf("Kubelet.Flags", i), flag)...)
		}
		for i, script := range s.Scripts {
			all = append(all, readFlags(originOf("Scripts", i), flagsInScript(script))...)
			if name := clusterInScript(script); name != "" {
				all = append(all, Settings{Origin: originOf("Scripts", i), Join: &Join{Name: name}})
			}
		}
	}
	return all
}
