package rules_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ekskit/ekskit/internal/spec"
)

func TestRequirementsThatMatchNothing(t *testing.T) {
	for _, test := range []struct{ release, key, value, want, says string }{
		{"1.14", "karpenter.sh/capacity-type", "ondemand", "?requirement-ineffective", "on-demand, spot, reserved"},
		{"1.14", "karpenter.sh/capacity-type", "reserved", "", ""},
		{"1.2", "karpenter.sh/capacity-type", "reserved", "?requirement-ineffective", "on-demand, spot."},
		{"1.14", "kubernetes.io/arch", "x86_64", "?requirement-ineffective", "amd64"},
		{"1.14", "kubernetes.io/os", "Linux", "?requirement-ineffective", "linux"},
		{"1.14", "topology.kubernetes.io/zone", "us-east-1a", "?requirement-ineffective", "eu-west-1a"},
		{"1.14", "topology.kubernetes.io/zone", "eu-west-1b", "", ""},
		{"1.14", "karpenter.k8s.aws/instance-type", "m7i.large", "?label-reserved", "node.kubernetes.io/instance-type"},
		{"1.14", "karpenter.k8s.aws/instance-familly", "m7i", "?label-reserved", "karpenter.k8s.aws/instance-family"},
		{"1.14", "karpenter.k8s.aws/instance-tenancy", "default", "", ""},
		{"1.8", "karpenter.k8s.aws/instance-tenancy", "default", "?label-reserved", "restricts"},
		{"1.14", "karpenter.sh/team", "data", "?label-reserved", "karpenter.sh"},
		{"1.8", "node-restriction.kubernetes.io/team", "data", "", ""},
		{"1.14", "example.com/team", "data", "", ""},
	} {
		requirements := []spec.Requirement{{Key: test.key, Operator: "In", Values: list(test.value)}}
		for name, pool := range map[string]spec.NodePool{
			"requirement": {Requirements: requirements}, "label": {Labels: pair(test.key, test.value)},
			"requirement in Spec": {Overrides: tree("template: {spec: {requirements: " + asJSON(requirements) + "}}")},
			"label in Spec":       {Overrides: tree("template: {metadata: {labels: " + asJSON(pair(test.key, test.value)) + "}}")},
		} {
			t.Run(test.key+" as "+name, func(t *testing.T) {
				assert.Contains(t, raises(t, test.want, judgeKarpenter(test.release, spec.NodeClass{}, pool)), test.says)
			})
		}
	}
	raises(t, "?requirement-ineffective", judgePool(spec.NodePool{Requirements: []spec.Requirement{{Key: "eks.amazonaws.com/capacityType", Operator: "In", Values: list("SPOT")}}}))
	raises(t, "", judgePool(spec.NodePool{Labels: pair("eks.amazonaws.com/capacityType", "SPOT")}))
}

func TestSpecsAreReadLikeProps(t *testing.T) {
	for text, want := range map[string]string{
		"limits: {cpu: 1000, memory: 1000Gi}\nweight: 10\ndisruption: {budgets: [{nodes: '0', reasons: [Drifted]}]}": "",
		"template: {spec: {terminationGracePeriod: 48h, startupTaints: [{key: a, effect: NoExecute}]}}":              "",
		"limits: {memory: 1000GB}":                                                "?node-pool-setting",
		"template: {spec: {expireAfter: 30d}}":                                    "?node-pool-setting",
		"disruption: {budgets: [{nodes: '1', schedule: '@daily'}]}":               "?required",
		"template: {spec: {requirements: [{key: a, operator: in, values: [b]}]}}": "?unknown-value",
		"template: {spec: {nodeClassRef: {name: other}}}":                         "?node-class-unknown",
		"template: {spec: {kubelet: {maxPods: 10}}}":                              "?settings-doubtful",
		"disruption: {budgets: [{nodes: 1}]}":                                     "?settings-doubtful",
	} {
		raises(t, want, judgePool(spec.NodePool{Overrides: tree(text)}))
	}
	assert.Contains(t, raises(t, "?settings-doubtful", judgeClass(spec.NodeClass{Overrides: tree("blockDeviceMapping: []")})), "Did you mean blockDeviceMappings?")
	raises(t, "", judgeClass(spec.NodeClass{Overrides: tree("kubelet: {maxPods: 110}\ninstanceStorePolicy: RAID0\nmetadataOptions: {httpPutResponseHopLimit: 2}")}))
}
