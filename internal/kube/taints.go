package kube

import (
	"slices"
	"strings"
)

// Taint is a node taint, with its effect as Kubernetes spells it.
type Taint struct {
	Key    string `json:"key"`
	Value  string `json:"value,omitempty"`
	Effect string `json:"effect"`
}

var apiEffects = map[string]string{"NoSchedule": "NO_SCHEDULE", "NoExecute": "NO_EXECUTE", "PreferNoSchedule": "PREFER_NO_SCHEDULE"}

// APIEffect is the effect as the EKS API spells it.
func (t Taint) APIEffect() string { return apiEffects[t.Effect] }

// String is the taint as kubelet's flag takes it.
func (t Taint) String() string { return t.Key + "=" + t.Value + ":" + t.Effect }

// IsStartup reports whether an agent removes the taint once it runs on the node, as Cilium and the CSI drivers do.
func (t Taint) IsStartup() bool {
	prefix, name, _ := strings.Cut(t.Key, "/")
	return name == "agent-not-ready" || t.Key == "cni.istio.io/not-ready" ||
		prefix == "startup-taint.cluster-autoscaler.kubernetes.io" || prefix == "ignore-taint.cluster-autoscaler.kubernetes.io"
}

// ParseTaint reads key=value:effect or key:effect.
func ParseTaint(text string) Taint {
	pair, effect, _ := strings.Cut(text, ":")
	key, value, _ := strings.Cut(pair, "=")
	return Taint{key, value, effect}
}

// Toleration lets a pod run on nodes with a taint.
type Toleration struct{ Key, Operator, Value, Effect string }

// Tolerates reports whether pods with these tolerations can be scheduled on a node with these taints.
func Tolerates(tolerations []Toleration, taints []Taint) bool {
	return !slices.ContainsFunc(taints, func(taint Taint) bool {
		return taint.Effect != "PreferNoSchedule" && !slices.ContainsFunc(tolerations, func(t Toleration) bool {
			return (t.Key == "" || t.Key == taint.Key) && (t.Effect == "" || t.Effect == taint.Effect) && (t.Operator == "Exists" || t.Value == taint.Value)
		})
	})
}
