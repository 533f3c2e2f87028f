package addons

import (
	"github.com/aws/aws-cdk-go/awscdk/v2/awseksv2"
	"github.com/aws/constructs-go/constructs/v10"
	"slices"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/internal/controller"
	"github.com/ekskit/ekskit/constructs/internal/objects"
	"github.com/ekskit/ekskit/constructs/internal/roles"
	"github.com/ekskit/ekskit/internal/catalog"
	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/facts"
	"github.com/ekskit/ekskit/internal/rules"
	"github.com/ekskit/ekskit/internal/spec"
	"github.com/ekskit/ekskit/internal/values"
)

// Controller has the methods that every controller of this package shares.
type Controller struct {
	constructs.Construct
	installer controller.Installer
	usesIRSA  bool
	// refused says that the props were not used, so that they may have asked for a role.
	refused bool
	// forGitOps returns the upstream chart's values, with literals only.
	forGitOps    func() values.Tree
	valuesRead   bool
	chartVersion string
	chart        awseksv2.HelmChart
	addon        *eks.Addon
}

// judge checks props. parts takes the findings about the constructs that the controller creates, which report their own
// warnings in an app.
type judge struct {
	*check.List
	parts  *check.List
	reader objects.Reader
	// pin is that of the add-on, or "".
	pin string
}

func alone(l *check.List) judge { return judge{List: l, parts: l} }

// names checks a list of names or ids, which may not be empty if it is required.
func (j judge) names(kind rules.Names, field string, names []string, required bool) {
	kind.Check(j.List, field, names, required)
	for i, name := range names {
		rules.ExpectForm(j.List, check.Index(field, i), j.reader.Form(name), spec.NameForm)
	}
}

// arns checks a list of ARNs whose resource begins with kind.
func (j judge) arns(field string, arns []string, service, kind string) {
	rules.ARNs(j.List, field, arns, service, kind, j.reader.Env)
	for i, arn := range arns {
		rules.ExpectForm(j.List, check.Index(field, i), j.reader.Form(arn), spec.ARNForm)
	}
}

func (j judge) keys(arns []string) { j.arns("KeyArns", arns, "kms", "key/") }

// embedder is a type that embeds Controller. jsii gets the whole of it, so that FindChild and Aspects return that type.
type embedder interface {
	constructs.Construct
	embedded() *Controller
}

func (c *Controller) embedded() *Controller { return c }

// begin creates the construct, and returns the props to build from. After an error those are the defaults, so that the
// rest of the program runs.
func begin[P interface{ judge(judge) values.Tree }](made embedder, scope constructs.Construct, id string, cluster eks.ICluster, record catalog.Addon, props *P) (p P) {
	c := made.embedded()
	cdkapp.InitEmbedded(&c.Construct)
	c.installer = controller.New(made, scope, id, cluster, record)
	i, given := &c.installer, cdkapp.Props(props)
	i.Namespace, i.Turn.Insists, i.Atomic = record.Namespace, true, true
	if !i.Site.Check(func(l *check.List) {
		i.Overrides = given.judge(judge{l, l.ErrorsOnly(), objects.ReaderAt(i.Site), c.pin()})
	}) {
		i.Overrides, c.refused = nil, true
		return p
	}
	return given
}

func (c *Controller) scope() catalog.Scope { return roles.Scope(c.installer.Site, c.installer.Cluster) }

// declareGrants lets the rules compare the app's manifests with what the role may use, unless the user adds to that.
func (c *Controller) declareGrants(identity Identity, prop string, granted []string) {
	if i := &c.installer; !identity.NoPolicy && len(identity.Statements) == 0 && !c.refused {
		cdkapp.Declare(i.Site, &facts.Grants{Named: facts.Named{Cluster: i.Cluster.Name(), Name: i.Record.Name}, Prop: prop, Granted: slices.Clone(granted)})
	}
}

// HelmValues returns the values for the upstream Helm chart, as YAML. They include the region only when the stack has
// one. If a prop puts a CDK token into them, synthesis fails.
func (c *Controller) HelmValues() string {
	c.valuesRead = true
	return c.installer.ForGitOps(c.forGitOps())
}

// ChartVersion returns the version of the chart that HelmValues is written for, or "" for an add-on.
func (c *Controller) ChartVersion() string { return c.chartVersion }

// PodIdentity returns the controller's role and association, or nil if it calls no AWS API.
func (c *Controller) PodIdentity() *eks.PodIdentity { return c.installer.Identity }

// Addon returns the EKS add-on, or nil for a chart and with GitOps.
func (c *Controller) Addon() *eks.Addon { return c.addon }

// Chart returns the chart, or nil for an add-on and without Kubectl.
func (c *Controller) Chart() awseksv2.HelmChart { return c.chart }

// ToString returns the construct's path.
func (c *Controller) ToString() *string { return c.Node().Path() }
