package karpenter

import (
	"fmt"
	"strconv"

	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/contract"
	"github.com/ekskit/ekskit/internal/values"
)

// defaultReplicas is the chart's. Its anti-affinity keeps each replica on a node of its own.
const defaultReplicas = 2

// expectRoomForReplicas warns when the nodes that come before the chart are too few for its pods.
func (k *Karpenter) expectRoomForReplicas() {
	replicas := defaultReplicas
	if given, set := k.plan.values["replicas"]; set {
		replicas, _ = strconv.Atoi(fmt.Sprint(given)) // zero when a token hides it
	}
	if values.Has(k.plan.values, "affinity.podAntiAffinity") || values.Has(k.plan.values, "affinity") && k.plan.values["affinity"] == nil {
		return // the user has decided where the pods go
	}
	tolerates := values.Has(k.plan.values, "tolerations")
	k.site.Later(func(l *check.List) {
		if _, made := cdkapp.First[contract.Traits](k.site, k.cluster.Name()); !made {
			return // a cluster from elsewhere may have nodes that this app cannot see
		}
		nodes := 0
		for _, group := range k.site.NodesBefore(k.cluster.Name()) {
			if tolerates || !group.Tainted {
				nodes += group.Count
			}
		}
		if nodes > 0 && nodes < replicas { // with none, WaitForNodes has warned
			l.Warnf("karpenter-needs-nodes", "ExtraHelmValues", "Karpenter runs %d replicas that cannot share a node, and the nodegroups before it give them %d. Helm 4 waits for all, and fails the deploy. Start more nodes, or set \"replicas: %[2]d\" here.", replicas, nodes)
		}
	})
}
