package kube

import (
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/token"
)

const (
	maxKeyLength = 63 // in the EKS API, prefix included
	maxTaints    = 50
	nameRule     = "1 to 63 letters, digits, '-', '_' and '.', with a letter or digit at both ends"
)

// The labels outside its own two domains that kubelet may set under kubernetes.io.
var kubeletLabels = []string{
	"beta.kubernetes.io/arch", "beta.kubernetes.io/instance-type", "beta.kubernetes.io/os",
	"failure-domain.beta.kubernetes.io/region", "failure-domain.beta.kubernetes.io/zone",
	"topology.kubernetes.io/region", "topology.kubernetes.io/zone",
}

// CheckNodeLabels refuses the labels that the EKS API or kubelet refuses.
func CheckNodeLabels(l *check.List, field string, labels map[string]string) {
	for _, key := range check.SortedKeys(labels) {
		checkNodeLabel(l, check.Key(field, key), key, labels[key])
	}
}

func checkNodeLabel(l *check.List, field, key, value string) {
	domain, _, prefixed := strings.Cut(key, "/")
	switch {
	case !check.Literal(l, field, key):
	case !IsQualifiedName(key):
		l.Report(check.LabelSyntax, field, "EKS refuses this key. Use %s, after an optional DNS prefix and '/'.", nameRule)
	case !prefixed:
	case domain == "kubernetes.io" || domain == "k8s.io" || domain == "eks.amazonaws.com":
		l.Report(check.LabelReserved, field, "EKS reserves the prefix %s/. Use a prefix of your own.", domain)
	case !kubeletMaySet(domain, key):
		l.Report(check.LabelReserved, field, "kubelet may not set labels under %s and would not start, so no node would join. Use a prefix of your own, or node.kubernetes.io/.", domain)
	case len(key) > maxKeyLength:
		l.Report(check.LabelKeyLong, field, "the key is over 63 characters with its prefix, which Kubernetes allows and EKS's API model does not. Shorten it to be safe.")
	}
	if !token.In(value) && !IsLabelValue(value) {
		l.Report(check.LabelSyntax, field, "EKS refuses the value %q. Use %s.", value, nameRule)
	}
}

func kubeletMaySet(domain, key string) bool {
	under := func(parent string) bool { return domain == parent || strings.HasSuffix(domain, "."+parent) }
	if !under("kubernetes.io") && !under("k8s.io") {
		return true
	}
	return under("node.kubernetes.io") || under("kubelet.kubernetes.io") || slices.Contains(kubeletLabels, key)
}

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

// CheckNodegroupTaints adds the limits of the EKS API to CheckTaints.
func CheckNodegroupTaints(l *check.List, field string, taints []Taint) {
	if len(taints) > maxTaints {
		l.Report(check.TaintCount, field, "has %d taints, and EKS allows %d. Remove some.", len(taints), maxTaints)
	}
	for i, taint := range taints {
		if len(taint.Key) > maxKeyLength && IsQualifiedName(taint.Key) {
			l.Report(check.TaintKeyLong, check.Index(field, i), "the key %q is over 63 characters, which the EKS guide allows and the API model does not. Shorten it to be safe.", taint.Key)
		}
	}
	CheckTaints(l, field, taints)
}

// CheckTaints refuses the taints that Kubernetes refuses.
func CheckTaints(l *check.List, field string, taints []Taint) {
	seen := map[Taint]bool{}
	for i, taint := range taints {
		at := check.Index(field, i)
		if !token.In(taint.Key) && !IsQualifiedName(taint.Key) {
			l.Report(check.TaintSyntax, at, "Kubernetes refuses the key %q. Use %s, after an optional DNS prefix and '/'.", taint.Key, nameRule)
		}
		if taint.Value != "" && !token.In(taint.Value) && !IsLabelValue(taint.Value) {
			l.Report(check.TaintSyntax, at, "Kubernetes refuses the value %q. Use %s.", taint.Value, nameRule)
		}
		if taint.APIEffect() == "" && !l.AwaitsLookup(taint.Effect) {
			l.Report(check.TaintSyntax, at, "%q is not an effect. Use eks.NoSchedule, eks.PreferNoSchedule or eks.NoExecute.", taint.Effect)
		}
		taint.Value = ""
		if seen[taint] {
			l.Report(check.Duplicate, at, "a node takes one taint with the key %q and the effect %s. Remove one.", taint.Key, taint.Effect)
		}
		seen[taint] = true
	}
}
