package karpenter

import (
	"encoding/json"
	"slices"

	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/contract"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/values"
)

// placement is what the Helm values say about where the controller's pods may run.
type placement struct {
	Replicas     json.Number
	NodeSelector map[string]string
	Tolerations  []toleration
	Affinity     *struct {
		PodAntiAffinity *struct {
			Required []antiAffinity `json:"requiredDuringSchedulingIgnoredDuringExecution"`
		}
	}
}

type (
	toleration   struct{ Key, Operator, Value, Effect string }
	antiAffinity struct{ TopologyKey string }
)

// The chart's defaults, which have been the same in every release.
const chartPlacement = `{"replicas": 2, "tolerations": [{"key": "CriticalAddonsOnly", "operator": "Exists"}],
	"affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [{"topologyKey": "kubernetes.io/hostname"}]}}}`

// placementOf lays the user's values over the chart's. It fails when a token or a mistake hides one of them.
func placementOf(overrides values.Tree) (p placement, known bool) {
	kept, _ := values.WithoutBlanks(overrides)
	merged, err := json.Marshal(values.Merge(values.Of(json.RawMessage(chartPlacement)), kept))
	known = err == nil && json.Unmarshal(merged, &p) == nil
	return p, known
}

// nodesNeeded is zero when the replicas may share a node.
func (p placement) nodesNeeded() int {
	if p.Affinity == nil || p.Affinity.PodAntiAffinity == nil || len(p.Affinity.PodAntiAffinity.Required) == 0 {
		return 0
	}
	replicas, _ := p.Replicas.Int64() // zero for a number token
	return int(replicas)
}

func (t toleration) tolerates(taint kube.Taint) bool {
	return (t.Key == "" || t.Key == taint.Key) && (t.Effect == "" || t.Effect == taint.Effect) && (t.Operator == "Exists" || t.Value == taint.Value)
}

// nodesOffered counts a selector's key only if some group has it among its labels, since EKS and kubelet set others.
func (p placement) nodesOffered(groups []cdkapp.Nodes) (nodes int) {
	for _, group := range groups {
		fits := !slices.ContainsFunc(group.Taints, func(taint kube.Taint) bool {
			return !slices.ContainsFunc(p.Tolerations, func(t toleration) bool { return t.tolerates(taint) })
		})
		for key, value := range p.NodeSelector {
			if group.Labels[key] != value && slices.ContainsFunc(groups, func(g cdkapp.Nodes) bool { return g.Labels[key] == value }) {
				fits = false
			}
		}
		if fits {
			nodes += group.Count
		}
	}
	return nodes
}

// expectRoomForReplicas warns when the nodes that come before the chart are too few for its pods.
func (k *Karpenter) expectRoomForReplicas() {
	p, known := placementOf(k.plan.values)
	k.site.Later(func(l *check.List) {
		if _, made := cdkapp.First[contract.Traits](k.site, k.cluster.Name()); !made || !known {
			return // a cluster from elsewhere may have nodes that this app cannot see
		}
		if nodes := p.nodesOffered(k.site.NodesBefore(k.cluster.Name())); nodes > 0 && nodes < p.nodesNeeded() { // with none, WaitForNodes warns
			l.Report(check.KarpenterNeedsNodes, "ExtraHelmValues", "Karpenter runs %d replicas that cannot share a node, and the nodegroups before it offer them %d. Helm 4 waits for all, and fails the deploy. Start more nodes, or set \"replicas: %[2]d\" here.", p.nodesNeeded(), nodes)
		}
	})
}
