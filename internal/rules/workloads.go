package rules

import (
	"slices"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/facts"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/osfamily"
)

// tolerated returns the compute whose taints and namespaces admit some pods.
func tolerated(pods facts.Pods, compute []*facts.Compute) []*facts.Compute {
	return slices.DeleteFunc(slices.Clone(compute), func(c *facts.Compute) bool {
		return !c.Runs(pods) || !kube.Tolerates(pods.Tolerations, c.LastingTaints())
	})
}

// computeFor returns what runs before a workload. Only a cluster that this app creates is judged, since any other may
// have nodes that this app cannot see.
func computeFor(w *facts.Workload) (before []*facts.Compute, cluster *facts.Cluster) {
	if cluster = w.Created(w.Place); cluster == nil {
		return nil, nil
	}
	return facts.ComputeBefore(w.Place, w.ClusterRef), cluster
}

func isStuckInClusterStack(w *facts.Workload, cluster *facts.Cluster) bool {
	return w.Certain && cluster.Stack.DeploysWith(w.Stack)
}

var _ = onFact(check.Addons.Warning("needs-nodes", "A Deployment in a cluster's stack that has no running nodes"), func(r check.Reporter, w *facts.Workload) {
	if before, cluster := computeFor(w); cluster != nil && len(before) == 0 && isStuckInClusterStack(w, cluster) {
		r.Report("", "this needs running nodes, and the cluster's stack has no Linux nodegroup that starts with one, so the first deploy may hang and fail. Move it to a stacks.AddonsStack or to a nodegroup's stack, or declare other compute with eks.DeclareExternalCompute.")
	}
})

var _ = onFact(check.Addons.Warning("may-need-nodes", "An add-on or chart with no compute before it that is sure to run its pods"), func(r check.Reporter, w *facts.Workload) {
	const noNode = "no running node of this app is sure to come before this, and without one it may never become healthy."
	switch before, cluster := computeFor(w); {
	case cluster == nil || len(tolerated(w.Pods, before)) > 0:
	case len(before) > 0 && !slices.ContainsFunc(before, func(c *facts.Compute) bool { return c.Runs(w.Pods) }):
		r.Report("", "no compute that comes before this is known to run its pods, in the namespace %s. Add a nodegroup, or select the pods in a Fargate profile or in the compute that you declare.", w.Pods.Namespace)
	case len(before) > 0:
		r.Report("", "every running node that comes before this is tainted in a way that its pods are not known to tolerate, so they may find none. Add an untainted nodegroup, or give the pods tolerations.")
	case isStuckInClusterStack(w, cluster):
	case computeAfter(w) != nil:
		r.Report("", "%s The stack of %s depends on this one, so it deploys later. Move what it uses from here, such as a resource that it is granted, to an earlier stack.", noNode, computeAfter(w).Path)
	case slices.ContainsFunc(facts.Find[*facts.WaitingStack](w.Place, w.Key()), func(s *facts.WaitingStack) bool { return s.Stack.DeploysWith(w.Stack) }):
		r.Report("", "%s Its stack already waits for nodes: add a Linux nodegroup that starts with one, or declare other compute with eks.DeclareExternalCompute.", noNode)
	default:
		r.Report("", "%s Move it to a stacks.AddonsStack, call eks.WaitForNodes on its stack, or declare other compute with eks.DeclareExternalCompute.", noNode)
	}
})

// computeAfter returns compute that could run a workload, but whose stack waits for the workload's, or nil.
func computeAfter(w *facts.Workload) *facts.Compute {
	return facts.Nth(w.Place, w.Key(), 1, func(c *facts.Compute) bool {
		return c.RunsLinuxPods() && c.Kind != facts.KarpenterPool && c.Runs(w.Pods) && c.Stack.Stage == w.Stack.Stage && c.Stack.Before()(w.Stack)
	})
}

// nodesOffered counts a selector's key only if some compute has it among its labels, since EKS and kubelet set others.
func nodesOffered(pods facts.Pods, compute []*facts.Compute) (nodes int) {
	for _, c := range tolerated(pods, compute) {
		fits := true
		for key, value := range pods.NodeSelector {
			if c.Labels[key] != value && slices.ContainsFunc(compute, func(other *facts.Compute) bool { return other.Labels[key] == value }) {
				fits = false
			}
		}
		if fits {
			nodes += c.Nodes
		}
	}
	return nodes
}

var _ = onFact(check.Karpenter.Warning("karpenter-needs-nodes", "Fewer usable nodes before the chart than it has replicas"), func(r check.Reporter, w *facts.Workload) {
	if w.Pods.Spread == 0 {
		return
	}
	before, _ := computeFor(w)
	if nodes := nodesOffered(w.Pods, before); nodes > 0 && nodes < w.Pods.Spread { // with none, another rule warns
		r.Report("", "Karpenter runs %d replicas that cannot share a node, and the nodegroups before it offer them %d. Helm 4 waits for all, and fails the deploy. Start more nodes, or set \"replicas: %[2]d\" in its ExtraHelmValues.", w.Pods.Spread, nodes)
	}
})

var _ = onFact(check.Nodes.Warning("windows-not-enabled", "Windows nodes on a cluster without `Windows`"), func(r check.Reporter, c *facts.Compute) {
	if cluster := c.Created(c.Place); c.Windows && cluster != nil && !cluster.Windows {
		r.Report("OS", "the cluster %s is not prepared for Windows, so pods may get no addresses. Set Windows in its props, or acknowledge this if you prepare its role and the VPC CNI yourself.", cluster.Name)
	}
})

var _ = onFact(check.Nodes.Warning("windows-needs-linux", "No Linux node for CoreDNS"), func(r check.Reporter, c *facts.Compute) {
	if c.Windows && c.Created(c.Place) != nil && !slices.ContainsFunc(facts.Find[*facts.Compute](c.Place, c.Key()), (*facts.Compute).RunsLinuxPods) {
		r.Report("OS", "CoreDNS runs only on Linux, and this app gives %s no Linux node. Add a Linux nodegroup, or declare other compute with eks.DeclareExternalCompute.", c.Name)
	}
})

const nodegroupQuota = 30

var eksQuota = onFact(check.AnyProps.Warning("eks-quota", "Over 30 nodegroups, 450 nodes in a nodegroup, 4 control plane security groups, 10 Fargate profiles, 5 selectors in a profile or 5 labels in a selector"), func(r check.Reporter, c *facts.Compute) {
	if c == facts.Nth(c.Place, c.Key(), nodegroupQuota+1, func(other *facts.Compute) bool { return other.Kind == facts.ManagedNodegroup }) {
		r.Report("", "this is nodegroup %d of %s, and EKS's default quota is %d. Have it raised, or merge some.", nodegroupQuota+1, c.Name, nodegroupQuota)
	}
})

// ExternalCompute judges what a user declares about compute that the library does not see.
func ExternalCompute(l *check.List, c *facts.Compute) {
	check.Between(l, "MinNodes", c.Nodes, 1, facts.Unlimited)
	for i, namespace := range c.Namespaces {
		checkNamespace(l, check.Index("Namespaces", i), withoutWildcards(namespace))
	}
	check.NotEmptied(l, "Namespaces", c.Namespaces, "every namespace")
	nodeRules.Run(l, node{Settings: osfamily.Settings{Receiver: osfamily.ToKubernetes, Labels: c.Labels, Taints: c.Taints}})
}

// ComputeCreator checks that external compute is created by something that can be waited for.
func ComputeCreator(l *check.List, inStackOfApp bool) {
	if !inStackOfApp {
		l.Report(CannotWait, "CreatedBy", "is not a stack of this app, or a construct inside one. Give the one that creates the compute, or leave it out.")
	}
}
