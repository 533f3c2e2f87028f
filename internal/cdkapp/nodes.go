package cdkapp

import (
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2"

	"github.com/ekskit/ekskit/internal/kube"
)

// Nodes is declared under a cluster's name for each Linux nodegroup that may have a running node.
type Nodes struct {
	Resource awscdk.CfnResource
	Count    int // the size that it starts with, or the most that an autoscaler gives it
	Labels   map[string]string
	Taints   []kube.Taint // those that keep pods away
	// MayBeEmpty is set when only an autoscaler knows whether there is a node. Such a group may itself have been put
	// after what waits for nodes, such as that autoscaler.
	MayBeEmpty bool
}

// NodesBefore returns the nodegroups of a cluster that deploy with s or before it.
func (s Site) NodesBefore(cluster string) (before []Nodes) {
	earlier := s.Stack.Top.DeploysAfter()
	for _, nodes := range Find[Nodes](s, cluster) {
		if nodes.Site.DeploysWith(s) || nodes.Site.Stack.Stage != s.Stack.Stage || earlier[nodes.Site.Stack.Top.Path] {
			before = append(before, nodes.Value)
		}
	}
	return before
}

// RepelsAddons reports whether the group has a taint that the pods of add-ons do not tolerate.
func (n Nodes) RepelsAddons() bool {
	return slices.ContainsFunc(n.Taints, func(taint kube.Taint) bool { return taint.Key != "CriticalAddonsOnly" })
}
