package karpenter

import (
	"encoding/json"

	"github.com/ekskit/ekskit/internal/values"
)

// The chart's defaults, which have been the same in every release.
const chartPlacement = `{"replicas": 2,
	"affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [{"topologyKey": "kubernetes.io/hostname"}]}}}`

// Spread returns how many replicas of the controller cannot share a node under the user's Helm values. It is zero when
// they can, and when a token hides the number.
func Spread(overrides values.Tree) int {
	kept, _ := values.WithoutBlanks(overrides)
	merged := values.Merge(values.Of(json.RawMessage(chartPlacement)), kept)
	required, _ := values.Get(merged, "affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution")
	if terms, _ := required.([]any); len(terms) == 0 {
		return 0
	}
	replicas, _ := values.Decode[json.Number](merged["replicas"]).Int64()
	return int(replicas)
}
