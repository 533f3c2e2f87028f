package rules

import (
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/catalog"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/facts"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/spec"
)

var (
	noEgress        = check.Nodes.Warning("no-egress", "Nodes in subnets with no route to the internet, without the VPC endpoints that they need")
	endpointMissing = check.Addons.Warning("endpoint-missing", "A controller, add-on, pod identity or kubectl function that calls a service to which its subnets have no route or endpoint")
)

// networkOf returns that of a cluster which this app creates from valid props, or nil.
func networkOf(cluster facts.ClusterRef, from facts.Place) *facts.Network {
	known := cluster.Resolve(from)
	if known == nil || known.Invalid || known.Network == nil {
		return nil
	}
	n := *known.Network
	for _, endpoints := range facts.All[*facts.VpcEndpoints](from.App()) {
		if endpoints.Serves(known) {
			n.Stated = slices.Concat(n.Stated, endpoints.Except)
		}
	}
	return &n
}

func isCutOff(n *facts.Network, c *facts.Compute) bool {
	return slices.ContainsFunc(n.SubnetsOf(c), n.IsCutOff)
}

func hasCutOffSubnets(n *facts.Network) bool {
	return n != nil && slices.ContainsFunc(spec.SubnetIDs(n.Nodes.Private), n.IsCutOff)
}

// cutOffPods returns the cluster's network if pods may be scheduled on compute with no route to the internet. With no
// compute in sight, it goes by the private subnets.
func cutOffPods(cluster facts.ClusterRef, from facts.Place, pods facts.Pods) *facts.Network {
	n := networkOf(cluster, from)
	if !hasCutOffSubnets(n) {
		return nil
	}
	runs := func(c *facts.Compute) bool {
		return c.Runs(pods) && kube.Tolerates(pods.Tolerations, c.LastingTaints())
	}
	if facts.Nth(from, cluster.Key(), 1, runs) == nil || facts.Nth(from, cluster.Key(), 1, func(c *facts.Compute) bool { return runs(c) && isCutOff(n, c) }) != nil {
		return n
	}
	return nil
}

// endpointFix says how the VPC gets some endpoints.
func endpointFix(n *facts.Network, lacking []string) string {
	isBase := !slices.ContainsFunc(lacking, func(service string) bool { return !slices.Contains(catalog.BaseEndpoints, service) })
	switch {
	case slices.Contains(catalog.GlobalServices, lacking[0]):
		return "That is a global service: create its endpoint with CDK's InterfaceVpcEndpoint and its ServiceRegion, or give the nodes a route out."
	case n.OwnVpc && isBase:
		return "Set NewVpc.Endpoints on the cluster, or give it a NAT gateway."
	case n.OwnVpc:
		return "Add those to the cluster's NewVpc.MoreEndpoints."
	}
	return "Create those with eks.NewVpcEndpoints in the VPC's stack. If the VPC has them, or a way out that the app does not show, say so in the cluster's VpcEgress."
}

var _ = onFact(noEgress, func(r check.Reporter, c *facts.Compute) {
	n := networkOf(c.ClusterRef, c.Place)
	if n == nil || !isCutOff(n, c) {
		return
	}
	needed := append([]string{"ec2"}, catalog.RegistryEndpoints...)
	if isFargate(c) {
		needed[0] = "sts"
	}
	if lacking := n.Lacking(needed, slices.DeleteFunc(slices.Clone(n.SubnetsOf(c)), func(id string) bool { return !n.IsCutOff(id) })...); len(lacking) > 0 {
		r.Report("Subnets", "these subnets have no route to the internet, and the app shows no VPC endpoint for %s that serves them, so the nodes would not join or start pods. %s", strings.Join(lacking, ", "), endpointFix(n, lacking))
	}
	if n.PublicEndpointOnly {
		r.Report("Subnets", "these subnets have no route to the internet, where the only endpoint of %s is, so the nodes would not join. Turn on its private endpoint in EndpointAccess.", c.Name)
	}
})

// checkEndpoints takes a nil network for one that reaches the internet.
func checkEndpoints(r check.Reporter, n *facts.Network, caller string, services []string) {
	if n == nil {
		return
	}
	if lacking := n.Lacking(services); len(lacking) > 0 {
		r.Report("", "%s calls %s from subnets with no route to the internet, and the app shows no VPC endpoint for that. %s", caller, strings.Join(lacking, ", "), endpointFix(n, lacking))
	}
}

var _ = onFact(endpointMissing, func(r check.Reporter, i *facts.PodIdentity) {
	// A pod of the user's may tolerate anything.
	n := cutOffPods(i.Cluster, i.Place, facts.Pods{Namespace: i.Namespace, Tolerations: []kube.Toleration{{Operator: "Exists"}}})
	if i.IRSA {
		checkEndpoints(r, n, "IRSA", []string{"sts"})
	} else {
		checkEndpoints(r, n, "Pod Identity", []string{"eks-auth"})
	}
})

var _ = onFact(endpointMissing, func(r check.Reporter, a *facts.Addon) {
	if len(a.Record.Endpoints) > 0 && !usesOtherCloud(a) {
		checkEndpoints(r, cutOffPods(a.Cluster, a.Place, facts.PodsOf(a.Record, a.Settings)), a.Record.Name, a.Record.Endpoints)
	}
})

var _ = onFact(endpointMissing, func(r check.Reporter, i *facts.Installation) {
	checkEndpoints(r, cutOffPods(i.ClusterRef, i.Place, i.Pods), i.Record.Name, i.Record.Endpoints)
})

var _ = onFact(endpointMissing, func(r check.Reporter, k *facts.Kubectl) {
	if n := networkOf(k.ClusterRef, k.Place); k.InVpc && hasCutOffSubnets(n) {
		checkEndpoints(r, n, "the kubectl function", catalog.KubectlEndpoints)
	}
})

var _ = onFact(check.Karpenter.Warning("karpenter-isolated", "Karpenter with no route to the internet, without `IsolatedVpc` or in a release from 1.7.0 to 1.8.2"), func(r check.Reporter, k *facts.Karpenter) {
	if !k.CallsPricing && k.CallsIAM == "" || cutOffPods(k.ClusterRef, k.Place, facts.PodsOf(catalog.Karpenter, nil)) == nil {
		return
	}
	if k.CallsPricing {
		r.Report("IsolatedVpc", "the controller has no route to the internet, so its calls to the price list and IAM time out. Set this.")
	}
	if k.CallsIAM != "" {
		r.Report("Version", "Karpenter %s calls IAM even in an isolated VPC, so deleting a class may hang. Use 1.8.3 or later.", k.CallsIAM)
	}
})
