package kube

import (
	"slices"
	"strings"
)

// The labels outside its own two domains that kubelet may set under kubernetes.io.
var kubeletLabels = []string{
	"beta.kubernetes.io/arch", "beta.kubernetes.io/instance-type", "beta.kubernetes.io/os",
	"failure-domain.beta.kubernetes.io/region", "failure-domain.beta.kubernetes.io/zone",
	"kubernetes.io/arch", "kubernetes.io/hostname", "kubernetes.io/os",
	"topology.kubernetes.io/region", "topology.kubernetes.io/zone",
}

// Domain returns the prefix of a label's key, or "" when it has none.
func Domain(key string) string {
	if domain, _, prefixed := strings.Cut(key, "/"); prefixed {
		return domain
	}
	return ""
}

// IsUnder reports whether the prefix of a label's key is a domain or one of its subdomains.
func IsUnder(key, domain string) bool { return strings.HasSuffix("."+Domain(key), "."+domain) }

// KubeletMaySet reports whether kubelet starts with a label among its own.
func KubeletMaySet(key string) bool {
	if !IsUnder(key, "kubernetes.io") && !IsUnder(key, "k8s.io") {
		return true
	}
	return IsUnder(key, "node.kubernetes.io") || IsUnder(key, "kubelet.kubernetes.io") || slices.Contains(kubeletLabels, key)
}
