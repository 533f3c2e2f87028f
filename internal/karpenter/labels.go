package karpenter

import (
	"slices"
	"strings"
)

// The labels that rules and manifests name.
const (
	CapacityTypeLabel = "karpenter.sh/capacity-type"
	providerDomain    = "karpenter.k8s.aws"
)

// providerLabels is what the NodePool CRD admits under karpenter.k8s.aws, compared at each minor from 1.0 to 1.14.
var providerLabels = []string{
	"instance-accelerator-count", "instance-accelerator-manufacturer", "instance-accelerator-name", "instance-category", "instance-cpu",
	"instance-cpu-manufacturer", "instance-ebs-bandwidth", "instance-encryption-in-transit-supported", "instance-family", "instance-generation",
	"instance-gpu-count", "instance-gpu-manufacturer", "instance-gpu-memory", "instance-gpu-name", "instance-hypervisor", "instance-local-nvme",
	"instance-memory", "instance-network-bandwidth", "instance-size",
	"instance-cpu-sustained-clock-speed-mhz since 1.1", "capacity-reservation-id since 1.3", "capacity-reservation-type since 1.6",
	"instance-capability-flex since 1.7", "instance-tenancy since 1.9", "capacity-reservation-interruptible since 1.10",
	"placement-group-id since 1.11", "placement-group-partition since 1.11",
}

// kubernetesLabels is what releases before 1.9 admit under kubernetes.io, beside two whole domains.
var kubernetesLabels = []string{
	"kubernetes.io/arch", "kubernetes.io/os", "topology.kubernetes.io/region", "topology.kubernetes.io/zone",
	"beta.kubernetes.io/arch", "beta.kubernetes.io/instance-type", "beta.kubernetes.io/os",
	"failure-domain.beta.kubernetes.io/region", "failure-domain.beta.kubernetes.io/zone",
}

// WellKnownLabels lists the labels under Karpenter's own domains that a pool of this release may name.
func (v Version) WellKnownLabels() []string {
	labels := []string{CapacityTypeLabel}
	for _, name := range pick(providerLabels, v) {
		labels = append(labels, providerDomain+"/"+name)
	}
	return labels
}

// RestrictedDomain returns the domain for which this release refuses a key in a pool's labels and requirements, or "".
func (v Version) RestrictedDomain(key string) string {
	prefix, _, _ := strings.Cut(key, "/")
	endsIn := func(domain string) bool { return strings.HasSuffix(prefix, domain) } // as the CRD tests it
	switch {
	case slices.Contains(v.WellKnownLabels(), key):
	case endsIn("karpenter.sh"):
		return "karpenter.sh"
	case endsIn(providerDomain) && Generation(v) != "": // a newer release may have more
		return providerDomain
	case v.AtLeast("1.9"):
	case endsIn("kubernetes.io") && !endsIn("node.kubernetes.io") && !endsIn("node-restriction.kubernetes.io") && !slices.Contains(kubernetesLabels, key):
		return "kubernetes.io"
	case endsIn("k8s.io") && !endsIn("kops.k8s.io"):
		return "k8s.io"
	}
	return ""
}

// LabelValues returns every value that nodes of this release can have for a label, or nil when the set is open.
func (v Version) LabelValues(key string) []string {
	return pick(map[string][]string{
		CapacityTypeLabel:    {"on-demand", "spot", "reserved since 1.3"},
		"kubernetes.io/arch": {"amd64", "arm64"},
		"kubernetes.io/os":   {"linux", "windows"},
	}[key], v)
}
