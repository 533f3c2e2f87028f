package kube

// Kubelet is the kubelet settings that every operating system understands, and raw flags.
type Kubelet struct {
	MaxPods        int
	KubeReserved   map[string]string
	SystemReserved map[string]string
	EvictionHard   map[string]string
	ClusterDNS     []string
	Flags          []string
}

// IsZero reports whether nothing is set.
func (k Kubelet) IsZero() bool {
	return k.MaxPods == 0 && len(k.KubeReserved)+len(k.SystemReserved)+len(k.EvictionHard)+len(k.ClusterDNS)+len(k.Flags) == 0
}
