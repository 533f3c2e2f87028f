package rules

import (
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/osfamily"
	"github.com/ekskit/ekskit/internal/token"
)

const (
	maxKeyLength = 63 // in the EKS API, prefix included
	maxTaints    = 50
	nameRule     = "1 to 63 letters, digits, '-', '_' and '.', with a letter or digit at both ends"
)

var receiverNames = map[osfamily.Receiver]string{osfamily.ToKubelet: "kubelet", osfamily.ToEKS: "EKS", osfamily.ToKarpenter: "Karpenter", osfamily.ToKubernetes: "Kubernetes"}

// eachLabel calls judge for the labels whose key is well formed.
func (n node) eachLabel(judge func(field, key string)) {
	for _, key := range check.SortedKeys(n.Labels) {
		if kube.IsQualifiedName(key) && !token.In(key) {
			judge(check.Key("Labels", key), key)
		}
	}
}

var _ = nodeRules.Add(check.LiteralNeeded, func(r check.Reporter, n node) {
	for _, key := range check.SortedKeys(n.Labels) {
		if n.Receiver == osfamily.ToEKS && token.In(key) && !r.AwaitsLookup(key) {
			r.Report(check.Key("Labels", key), "is a CDK token, but the value is needed at synthesis. Pass a plain string.")
		}
	}
})

var labelSyntax = nodeRules.Add(check.Nodes.Error("label-syntax", "A label's name or value over 63 characters or in the wrong form, or an empty value on a nodegroup"), func(r check.Reporter, n node) {
	for _, key := range check.SortedKeys(n.Labels) {
		value, receiver := n.Labels[key], receiverNames[n.Receiver]
		if !kube.IsQualifiedName(key) && (!token.In(key) || n.Receiver == osfamily.ToKarpenter && !n.Origin.Raw && !token.IsPlaceholder(key)) {
			r.Report(check.Key("Labels", key), "%s refuses this key. Use %s, after an optional DNS prefix and '/'.", receiver, nameRule)
		}
		if !token.In(value) && !kube.IsLabelValue(value) && (value != "" || n.Receiver == osfamily.ToEKS) {
			r.Report(check.Key("Labels", key), "%s refuses the value %q. Use %s.", receiver, value, nameRule)
		}
	}
})

func eksReserves(key string) bool {
	return slices.Contains([]string{"kubernetes.io", "k8s.io", "eks.amazonaws.com"}, kube.Domain(key))
}

var labelReserved = nodeRules.Add(check.Nodes.Error("label-reserved", "A label or a requirement under a prefix that EKS or Karpenter reserves, or that keeps kubelet from starting"), func(r check.Reporter, n node) {
	n.eachLabel(func(field, key string) {
		switch {
		case n.Receiver == osfamily.ToKubernetes:
		case n.Receiver == osfamily.ToKarpenter:
			checkKarpenterKey(r, field, key, n.Karpenter)
		case n.Receiver == osfamily.ToEKS && eksReserves(key):
			r.Report(field, "EKS reserves the prefix %s/. Use a prefix of your own.", kube.Domain(key))
		case !kube.KubeletMaySet(key):
			r.Report(field, "kubelet may not set labels under %s and would not start, so no node would join. Use a prefix of your own, or node.kubernetes.io/.", kube.Domain(key))
		}
	})
})

var _ = nodeRules.Add(check.Nodegroups.Warning("label-key-long", "A label key over 63 characters with its prefix"), func(r check.Reporter, n node) {
	n.eachLabel(func(field, key string) {
		if n.Receiver == osfamily.ToEKS && len(key) > maxKeyLength && !eksReserves(key) && kube.KubeletMaySet(key) {
			r.Report(field, "the key is over 63 characters with its prefix, which Kubernetes allows and EKS's API model does not. Shorten it to be safe.")
		}
	})
})

var _ = nodeRules.Add(check.Nodegroups.Error("taint-count", "Over 50 taints"), func(r check.Reporter, n node) {
	if n.Receiver == osfamily.ToEKS && len(n.Taints) > maxTaints {
		r.Report("Taints", "has %d taints, and EKS allows %d. Remove some.", len(n.Taints), maxTaints)
	}
})

var _ = nodeRules.Add(check.Nodegroups.Warning("taint-key-long", "A taint key over 63 characters with its prefix"), func(r check.Reporter, n node) {
	for i, taint := range n.Taints {
		if n.Receiver == osfamily.ToEKS && len(taint.Key) > maxKeyLength && kube.IsQualifiedName(taint.Key) {
			r.Report(check.Index("Taints", i), "the key %q is over 63 characters, which the EKS guide allows and the API model does not. Shorten it to be safe.", taint.Key)
		}
	}
})

var _ = nodeRules.Add(check.Nodes.Error("taint-syntax", "A taint's key, value or effect in the wrong form"), func(r check.Reporter, n node) {
	for i, taint := range n.Taints {
		if !token.In(taint.Key) && !kube.IsQualifiedName(taint.Key) {
			r.Report(check.Index("Taints", i), "Kubernetes refuses the taint key %q. Use %s, after an optional DNS prefix and '/'.", taint.Key, nameRule)
		}
		if token.Literal(taint.Value) != "" && !kube.IsLabelValue(taint.Value) {
			r.Report(check.Index("Taints", i), "Kubernetes refuses the taint value %q. Use %s.", taint.Value, nameRule)
		}
		if hidden := n.Origin.Raw && token.In(taint.Effect); taint.APIEffect() == "" && !hidden && !r.AwaitsLookup(taint.Effect) {
			r.Report(check.Index("Taints", i), "%q is not the effect of a taint. Use NoSchedule, PreferNoSchedule or NoExecute.", taint.Effect)
		}
	}
})

var _ = nodeRules.Add(check.Duplicate, func(r check.Reporter, n node) {
	seen := map[kube.Taint]bool{}
	for i, taint := range n.Taints {
		if taint.Value = ""; seen[taint] && !strings.Contains(taint.Key, token.Unknown) {
			r.Report(check.Index("Taints", i), "a node takes one taint with the key %q and the effect %s. Remove one.", taint.Key, taint.Effect)
		}
		seen[taint] = true
	}
})
