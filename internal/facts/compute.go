package facts

import (
	"path"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/token"
)

// Compute is something that runs pods.
type Compute struct {
	Place
	ClusterRef
	Kind    ComputeKind
	Windows bool
	// Nodes is how many a deploy can count on at best, or Unlimited.
	Nodes  int
	Labels map[string]string
	Taints []kube.Taint
	// TemplateTaints reads those in a launch template of the user's own. It may be nil.
	TemplateTaints func() []kube.Taint
	// Namespaces limits the pods that it runs. Empty means all.
	Namespaces []string
	// Running is set when it exists before anything of this app is deployed.
	Running bool
	// HasPodIdentityAgent is set when it needs no add-on for that.
	HasPodIdentityAgent bool

	// Role is nil when the nodes' role is not known.
	Role *NodeRoleUse
	// These are set when it takes the cluster's subnets of that kind.
	InPrivateSubnets, InPublicSubnets bool
}

// ComputeKind is who launches the nodes.
type ComputeKind int

// The kinds of compute.
const (
	ManagedNodegroup ComputeKind = iota
	KarpenterPool
	// External is what the user declares, and the library does not see.
	External
)

// Unlimited is the number of nodes of compute that grows as needed.
const Unlimited = 1 << 20

// isDeclaredFor reports whether a declaration on an app or stage reaches a stack of another stage.
func (c *Compute) isDeclaredFor(stack *Stack) bool {
	if c.Known != nil && c.Known.Source != Described {
		return stack.SharesEnvironment(c.Known.Stack)
	}
	return (c.Stack.Stage == "" || strings.HasPrefix(stack.Stage, c.Stack.Stage+"/")) && stack.MayEqual(c.Stack.Env)
}

// LastingTaints returns the taints that keep pods away once a node is up.
func (c *Compute) LastingTaints() []kube.Taint {
	taints := slices.Clone(c.Taints)
	if c.TemplateTaints != nil {
		taints = append(taints, c.TemplateTaints()...)
	}
	return slices.DeleteFunc(taints, kube.Taint.IsStartup)
}

// RunsLinuxPods reports whether add-ons and controllers can count on the compute at all.
func (c *Compute) RunsLinuxPods() bool { return !c.Windows && c.Nodes > 0 }

// Runs reports whether the compute may run the pods of a namespace, which is empty when it is not known.
func (c *Compute) Runs(namespace string) bool {
	return len(c.Namespaces) == 0 || token.Literal(namespace) == "" || slices.ContainsFunc(c.Namespaces, func(pattern string) bool {
		matches, _ := path.Match(pattern, namespace) // a malformed pattern matches nothing
		return matches || token.In(pattern)
	})
}

// ComputeBefore returns the compute that runs Linux pods by the time that something at a place is deployed.
func ComputeBefore(at Place, cluster ClusterRef) []*Compute {
	isEarlier := at.Stack.Before()
	return slices.DeleteFunc(Find[*Compute](at, cluster.Key()), func(c *Compute) bool {
		// What needs nodes is ordered after the compute of its own stack, but not after Karpenter's pools.
		together := c.Stack.DeploysWith(at.Stack) && c.Kind != KarpenterPool
		return !c.RunsLinuxPods() || !c.Running && !together && !isEarlier(c.Stack)
	})
}

// Workload is an add-on, a chart or a construct of the user's that needs running pods.
type Workload struct {
	Place
	ClusterRef
	// Certain is false for an add-on that may have only DaemonSets.
	Certain bool
	Pods    Pods
}

// WaitingStack is a stack that deploys after the stacks of a cluster's compute.
type WaitingStack struct {
	Place
	ClusterRef
}

// NodegroupName is a fixed name of a nodegroup.
type NodegroupName struct {
	Place
	Named
}

// Named is the key of something whose name is unique in a cluster.
type Named struct{ Cluster, Name string }

// Key implements Keyed.
func (n Named) Key() Named { return n }
