package rules

import (
	"github.com/ekskit/ekskit/internal/catalog"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/facts"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/spec"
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
	switch {
	case c.Name == catalog.Karpenter.Name:
		declaredOnce(r, c, "Karpenter for "+c.Cluster, "A cluster has one: use AlsoAllow for a second version.")
	case c.Name != catalog.Autoscaler.Name && facts.First[*facts.Addon](c.Place, c.Key()) == nil: // an add-on has this rule too
		declaredOnce(r, c, c.Name+" for "+c.Cluster, "A cluster has one: merge their props.")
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

var (
	controllerVersion  = check.Addons.Warning("controller-version", "A chart that is older than those with which the library's values were compared, or of a newer major version")
	chartNotInstalled  = check.Addons.Warning("chart-not-installed", "A controller without `Kubectl` whose `HelmValues` the app never reads")
	existingRolePolicy = check.Addons.Warning("existing-role-policy", "An existing role for a controller that needs an AWS managed policy")
	gitOpsValueMissing = check.Addons.Warning("gitops-value-missing", "A value that `HelmValues` leaves out, because it is only known at deploy time")
)

// ControllerChart checks the props that each chart of package addons has.
func ControllerChart(l *check.List, record catalog.Addon, version, namespace string, installs bool) {
	const field = "ChartVersion"
	if namespace != "" {
		checkNamespace(l, "Namespace", namespace)
	}
	checkChartVersion(l, field, version)
	switch release, newest := catalog.ParseRelease(version), catalog.ParseRelease(record.NewestChart); {
	case version == "" && installs:
		l.Report(check.Required, field, "is missing. Give the chart's version; the newest that the library knows is %s.", record.NewestChart)
	case release.Before(record.OldestChart), release != nil && newest != nil && release[0] > newest[0]:
		l.Report(controllerVersion, field, "the library's values were compared with the charts from %s to %s, and %s may not take them. Check that this is the chart's version and not the program's, and read its release notes.", record.OldestChart, record.NewestChart, version)
	}
}

// ChartNotInstalled is for a controller that nothing in the app installs.
func ChartNotInstalled(l *check.List, chart string) {
	l.Report(chartNotInstalled, "Kubectl", "is not set and the app does not read HelmValues, so nothing here installs %s. Set Kubectl, pass HelmValues on to GitOps, or acknowledge this.", chart)
}

var _ = onFact(check.Fargate.Warning("controller-needs-nodes", "A controller that cannot work on Fargate, on a cluster with no other compute"), func(r check.Reporter, c *facts.Controller) {
	cluster := facts.ClusterRef{Name: c.Cluster}
	if catalog.FindChart(c.Name).NeedsNodes && hasOnlyFargate(c.Place, cluster) && facts.Nth(c.Place, cluster.Key(), 1, func(c *facts.Compute) bool { return !isFargate(c) }) == nil {
		r.Report("", "%s works only on EC2 nodes, and the cluster %s has only Fargate. Remove it, or add nodes.", c.Name, c.Cluster)
	}
})

// ManagedPolicyOnExistingRole says what CloudFormation cannot attach.
func ManagedPolicyOnExistingRole(l *check.List, policy string) {
	l.Report(existingRolePolicy, "Identity.ExistingRole", "CloudFormation cannot attach %s to an existing role, and the controller needs it. Attach it where the role is defined, and acknowledge this.", policy)
}

// MissingForGitOps names a Helm value that the user must add.
func MissingForGitOps(l *check.List, key, source string) {
	l.Report(gitOpsValueMissing, "ExtraHelmValues", "HelmValues has no %s, without which the controller asks the metadata service and may not start. Give it here as a literal, from %s, or add it in your own values and acknowledge this.", key, source)
}

// UnusedIdentity refuses the props of a role that is not created.
func UnusedIdentity(l *check.List, needs string) {
	l.Report(check.Required, needs, "is missing, so the role that Identity describes would allow nothing. Give it, or remove Identity.")
}

var _ = onFact(check.Addons.Warning("controller-isolated", "The Load Balancer Controller with no route to the internet, without `IsolatedVpc`"), func(r check.Reporter, i *facts.Installation) {
	if i.NeedsInternet != "" && cutOffPods(i.ClusterRef, i.Place, i.Pods) != nil {
		r.Report("IsolatedVpc", "the controller has no route to the internet, so its calls to %s time out and hold up every Ingress. Set this.", i.NeedsInternet)
	}
})

var _ = onFact(check.SelfManaged.Warning("drain-incomplete", "`DrainSeconds` without a termination handler, or a handler beside a self-managed group without `DrainSeconds`"), func(r check.Reporter, c *facts.Compute) {
	if c.Kind != facts.SelfManagedGroup {
		return
	}
	switch handler := controllerOf(c, catalog.TerminationHandler); {
	case handler != nil && !c.AwaitsDrain:
		r.Report("DrainSeconds", "%s drains only the groups that set this, so these nodes are terminated with their pods. Set it, such as to 300.", handler.Path)
	case handler == nil && c.AwaitsDrain && c.Created(c.Place) != nil:
		r.Report("DrainSeconds", "this app has no termination handler for %s, so each node would wait that long and then be terminated undrained. Add addons.NewTerminationHandler, or acknowledge this if another app has it.", c.Name)
	}
})
