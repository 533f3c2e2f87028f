package kubectl

import (
	"cmp"
	"time"

	"github.com/aws/aws-cdk-go/awscdk/v2/awseksv2"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/findings"
	"github.com/ekskit/ekskit/constructs/internal/install"
	"github.com/ekskit/ekskit/constructs/internal/nodes"
	"github.com/ekskit/ekskit/constructs/internal/required"
	"github.com/ekskit/ekskit/constructs/internal/sequence"
	"github.com/ekskit/ekskit/internal/catalog"
	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/facts"
	"github.com/ekskit/ekskit/internal/rules"
	"github.com/ekskit/ekskit/internal/spec"
	"github.com/ekskit/ekskit/internal/token"
	"github.com/ekskit/ekskit/internal/values"
)

// ChartProps describes a Helm release.
type ChartProps struct {
	_ [0]func() // not comparable, so that it can gain a list or a map

	// Kubectl describes the stack's shared function, which installs the chart. Required. In place.
	Kubectl *Props
	// Name is the chart's name. Required. In place if Release is set; otherwise create-only, as Release is.
	Name string
	// Repository is the https address of a Helm repository, or the whole oci:// address of the chart, which ends with Name.
	// The function can log in to ECR, and to no other registry. Required. In place.
	Repository string
	// Version is the chart's version. Required. In place.
	Version string
	// Release names the Helm release. Default: Name. Create-only, because Helm would install a second release and leave
	// the first.
	Release string
	// Namespace is where the release is installed. Helm creates it if it is missing, and never deletes it. Default: default.
	// Create-only, as Release is.
	Namespace string
	// Values is the Helm values, as YAML or JSON. A null deletes one of the chart's defaults. Default: none. In place, but
	// removing every value leaves the old ones in force: keep one, such as a key at the chart's default.
	Values string

	// NoWait lets the deploy go on before the release's pods are ready, and a destroy before its objects are gone.
	// Default: Helm waits for both, and undoes an install or upgrade that fails. In place.
	NoWait bool
	// Timeout is how long Helm waits, up to 14 minutes. Default: 10 minutes. In place.
	Timeout time.Duration
	// First installs the chart before the cluster's add-ons and controllers. It implies NoWait, because the nodes may come
	// later too. Default: after all of those. In place.
	First bool
	// RetainOnDelete leaves the release in the cluster when it leaves the stack. Default: false. In place.
	RetainOnDelete bool
}

// Validate returns every error that can be found without an app.
func (p ChartProps) Validate() error { return check.Props(p, ChartProps.check) }

// Findings returns the errors of Validate and the warnings, as values.
func (p ChartProps) Findings() []findings.Finding {
	return check.Found[findings.Finding](p, ChartProps.check)
}

func (p ChartProps) check(l *check.List) { p.judge(l, l) }

func (p ChartProps) judge(l, parts *check.List) values.Tree {
	checkRequired(l, parts, p.Kubectl)
	return rules.Chart(l, spec.Chart{Name: p.Name, Repository: p.Repository, Version: p.Version, Release: p.Release, Namespace: p.Namespace, Timeout: p.Timeout}, p.Values)
}

// Chart is a Helm release.
type Chart struct {
	constructs.Construct
	chart awseksv2.HelmChart
}

// NewChart installs a Helm chart, from any stack. Where the app allows it, the chart is installed after the cluster's
// add-ons and controllers and the nodes of its stack, and is uninstalled before them. A chart that bears the name of a
// controller which the library knows takes that controller's place in the order.
func NewChart(scope constructs.Construct, id string, cluster eks.ICluster, props *ChartProps) *Chart {
	c := &Chart{}
	site, p := cdkapp.Init(c, scope, id), cdkapp.Props(props)
	cluster = required.Cluster(c, cluster)
	var tree values.Tree
	if !site.Check(func(l *check.List) { tree = p.judge(l, l.ErrorsOnly()) }) {
		return c
	}
	ref, release := facts.ClusterRef{Name: cluster.Name()}, install.Release{
		Name: cmp.Or(p.Release, p.Name), Namespace: cmp.Or(p.Namespace, "default"), Chart: p.Name, Repository: p.Repository, Version: p.Version,
		Values: tree, ValuesField: "Values", NoWait: p.NoWait || p.First, Atomic: true, Timeout: cmp.Or(p.Timeout, install.DefaultTimeout),
	}
	c.chart = install.Chart(site, "Chart", shared(site, cluster, *p.Kubectl), release)
	turn := ownTurn(p.First, release.Namespace)
	if record := catalog.FindChart(p.Name); record.Name != "" && !p.First {
		turn.Tier, turn.Name = sequence.TurnOf(record).Tier, record.Name
	}
	if sequence.Join(site, ref, c.chart, turn); turn.Tier == sequence.Webhook {
		cdkapp.Declare(site, &facts.LoadBalancerController{ClusterRef: ref, InstallsChart: true})
	}
	if p.RetainOnDelete {
		install.Retain(c.chart)
	}
	if name := "Helm release " + release.Namespace + "/" + release.Name; !token.In(name) {
		cdkapp.Declare(site, &facts.Installed{Named: facts.Named{Cluster: ref.Name, Name: name}, First: p.First})
	}
	pods := facts.PodsOf(catalog.Addon{Namespace: release.Namespace}, tree)
	if p.Kubectl.InVpc {
		cdkapp.Declare(site, &facts.Installation{ClusterRef: ref, Pods: pods, Chart: p.Repository, ChartField: "Repository"})
	}
	if !release.NoWait {
		nodes.Wait(site, c.chart, facts.Workload{ClusterRef: ref, Pods: pods})
	}
	return c
}

func ownTurn(first bool, namespace string) sequence.Turn {
	turn := sequence.Turn{Tier: sequence.Workload, Insists: true, Namespace: namespace}
	if first {
		turn.Tier = sequence.First
	}
	return turn
}

// Chart returns CDK's chart, or nil if the props were refused.
func (c *Chart) Chart() awseksv2.HelmChart { return c.chart }

// ToString returns the construct's path.
func (c *Chart) ToString() *string { return c.Node().Path() }
