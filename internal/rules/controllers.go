package rules

import (
	"slices"

	"github.com/ekskit/ekskit/internal/catalog"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/facts"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/spec"
	"github.com/ekskit/ekskit/internal/values"
)

var autoscalerRules check.Set[*spec.Autoscaler]

// Autoscaler judges an installation of Cluster Autoscaler.
func Autoscaler(l *check.List, a *spec.Autoscaler) {
	if _, stated := a.StatedMinor(); a.Version != "" && !stated && !l.AwaitsLookup(a.Version) {
		l.Report(check.VersionFormat, "Version", "%q is not a release of Cluster Autoscaler. Give a literal such as 1.35.2.", a.Version)
	}
	check.Exclusive(l, "AttachToNodeRole", a.AttachesToNodeRole, "the props of a role of its own", a.NamesOwnRole)
	if kube.ParseMinor(a.Cluster.Version) != 0 {
		autoscalerRules.Run(l, a)
	}
}

var _ = autoscalerRules.Add(check.Addons.Warning("autoscaler-version", "A Cluster Autoscaler release for another minor, or a guessed one"), func(r check.Reporter, a *spec.Autoscaler) {
	switch minor, stated := a.StatedMinor(); {
	case stated && minor.String() != a.Cluster.Version:
		r.Report("Version", "%s simulates the scheduler of Kubernetes %s, and the cluster runs %s. Use a release of that minor.", a.Release(), minor, a.Cluster.Version)
	case !stated && catalog.Version(kube.ParseMinor(a.Cluster.Version)).Autoscaler == catalog.Unreleased:
		r.Report("Version", "no release is known for Kubernetes %s, so %s is a guess. Set Version to one that exists.", a.Cluster.Version, a.Release())
	}
})

var _ = autoscalerRules.Add(check.Addons.Warning("autoscaler-misreads-taints", "Cluster Autoscaler before Kubernetes 1.31, where it ignores the taints of an empty group"), func(r check.Reporter, a *spec.Autoscaler) {
	if kube.ParseMinor(a.Cluster.Version) < 31 {
		r.Report("Version", "before 1.31 the autoscaler ignores the taints of an empty nodegroup, and may grow it in vain. Upgrade the cluster, or keep tainted groups above zero.")
	}
})

var _ = onFact(alreadyDeclared, func(r check.Reporter, c *facts.Controller) {
	if c.Name == catalog.Karpenter.Name {
		declaredOnce(r, c, "Karpenter for "+c.Cluster, "A cluster has one: use AlsoAllow for a second version.")
	}
})

var _ = onFact(declaredTwice, func(r check.Reporter, c *facts.Controller) {
	if first, repeated := facts.Earlier(c); repeated && c.Name == catalog.Autoscaler.Name {
		r.Report("", "%s also sets up Cluster Autoscaler for %s, and two that run fight over the same groups. Remove one.", first.Path, c.Cluster)
	}
})

var _ = onFact(check.Addons.Warning("endpoint-unreachable", "kubectl outside the VPC of a private or restricted endpoint"), func(r check.Reporter, k *facts.Kubectl) {
	if cluster := k.Created(k.Place); !k.InVpc && cluster != nil && cluster.EndpointClosed {
		r.Report("InVpc", "the endpoint of %s is not open to the internet, where this function would run, so its charts and manifests would time out. Set it to true.", k.Name)
	}
})

var _ = onFact(check.Addons.Warning("load-balancer-outside-stack", "A `LoadBalancer` Service in a manifest or in Helm values, whose balancer can block the deletion of the VPC"), func(r check.Reporter, m *facts.Manifests) {
	for _, object := range m.Read() {
		if serviceType, _ := values.Get(object.Tree, "spec.type"); object.Tree["kind"] == "Service" && serviceType == "LoadBalancer" ||
			object.IsChart && slices.Contains(values.Under(object.Tree, "type"), "LoadBalancer") {
			r.Report("", "%s asks for a Service of the type LoadBalancer. Its load balancer and security group belong to no stack, and if they outlive the cluster or its controller, the VPC cannot be deleted. Delete the Service before you destroy the stacks, and acknowledge this.", object.Path)
		}
	}
})
