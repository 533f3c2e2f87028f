// Package controller installs a controller from the catalogue: its IAM identity, its chart, and their order.
package controller

import (
	"cmp"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseksv2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/internal/required"
	"github.com/ekskit/ekskit/constructs/internal/roles"
	"github.com/ekskit/ekskit/constructs/internal/sequence"
	"github.com/ekskit/ekskit/constructs/kubectl"
	"github.com/ekskit/ekskit/internal/catalog"
	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/facts"
	"github.com/ekskit/ekskit/internal/iamdoc"
	"github.com/ekskit/ekskit/internal/rules"
	"github.com/ekskit/ekskit/internal/spec"
	"github.com/ekskit/ekskit/internal/text"
	"github.com/ekskit/ekskit/internal/token"
	"github.com/ekskit/ekskit/internal/values"
)

// Props is the props that every controller has.
type Props struct {
	Namespace, OIDCProviderArn, RoleName, RolePath, PermissionsBoundary string
	Mirror                                                              eks.Mirror
	IRSA                                                                bool
	Statements                                                          []awsiam.PolicyStatement
	Kubectl                                                             *kubectl.Props
	ExtraHelmValues                                                     string
}

// UsesIRSA reports whether the controller gets its role through an OIDC provider.
func (p Props) UsesIRSA() bool { return p.IRSA || p.OIDCProviderArn != "" }

// Identity returns the props of the controller's own role.
func (p Props) Identity(record catalog.Addon) eks.PodIdentityProps {
	return eks.PodIdentityProps{
		Namespace: cmp.Or(p.Namespace, record.Namespace), ServiceAccount: record.ServiceAccount(), Statements: p.Statements,
		IRSA: p.IRSA, OIDCProviderArn: p.OIDCProviderArn, RoleName: p.RoleName, RolePath: p.RolePath, PermissionsBoundary: p.PermissionsBoundary,
	}
}

// Check judges the shared props, and returns the user's Helm values. parts takes the findings about the constructs that
// the controller creates. reserved has the Helm values that tie the chart to its AWS resources.
func (p Props) Check(l, parts *check.List, record catalog.Addon, reserved map[string]string) values.Tree {
	check.AddPublic(parts, p.Identity(record).Findings())
	return p.CheckChart(l, parts, reserved)
}

// CheckChart is Check without the role.
func (p Props) CheckChart(l, parts *check.List, reserved map[string]string) values.Tree {
	if p.Kubectl != nil {
		check.AddPublic(parts.In("Kubectl"), p.Kubectl.Findings())
	}
	rules.Mirror(l.In("Mirror"), p.Mirror.Charts, p.Mirror.Images, p.Kubectl != nil)
	return rules.HelmValues(l, p.ExtraHelmValues, check.SortedKeys(reserved))
}

// Installer builds what controllers share. A step that a controller does not take leaves its field nil.
type Installer struct {
	Site    cdkapp.Site
	Cluster eks.ICluster
	Record  catalog.Addon

	Namespace string
	// Overrides is the user's Helm values.
	Overrides values.Tree
	// Needs is what must exist for as long as the controller runs.
	Needs []constructs.IDependable

	// Turn is where its charts and objects stand among the cluster's software.
	Turn sequence.Turn
	// Atomic is that of its releases.
	Atomic bool

	Identity *eks.PodIdentity
	Kubectl  awseksv2.ICluster
	mirror   eks.Mirror
	// annotations go on the service account.
	annotations map[string]string
}

// New creates the construct behind a controller.
func New(construct, scope constructs.Construct, id string, cluster eks.ICluster, record catalog.Addon) Installer {
	i := Installer{Site: cdkapp.Init(construct, scope, id), Record: record, Turn: sequence.TurnOf(record)}
	i.Cluster = required.Cluster(construct, cluster)
	cdkapp.Declare(i.Site, &facts.Controller{Named: facts.Named{Cluster: i.Cluster.Name(), Name: record.Name}})
	return i
}

// Spec returns what the rules need of the cluster and the stack.
func (i *Installer) Spec() spec.Controller {
	c := i.Cluster
	return spec.Controller{Env: i.Site.Stack.Env, Cluster: spec.ClusterIdentity{
		Name: c.Name(), Version: c.Version(), Pins: c.Pins(), IPFamily: string(c.IPFamily()), AuthenticationMode: string(c.AuthenticationMode()), AutoMode: c.AutoMode(),
		Addressing: spec.Addressing{PrefixDelegation: c.PrefixDelegation(), CustomNetworking: c.CustomNetworking()},
	}}
}

// ClusterRef names the cluster for facts.
func (i *Installer) ClusterRef() facts.ClusterRef { return facts.ClusterRef{Name: i.Cluster.Name()} }

// Configure takes on props that the rules have accepted, and warns where the user's values replace reserved ones.
func (i *Installer) Configure(p Props, overrides values.Tree, reserved map[string]string) *facts.Installation {
	i.Namespace, i.Overrides, i.mirror = p.Identity(i.Record).Namespace, overrides, p.Mirror
	i.Turn.Namespace = i.Namespace
	i.Site.Check(func(l *check.List) { rules.ReservedValues(l, "ExtraHelmValues", overrides, reserved) })
	pods := facts.PodsOf(i.Record, overrides)
	pods.Namespace = i.Namespace
	own, _ := values.Get(overrides, i.Record.ImageValue)
	fact := &facts.Installation{ClusterRef: i.ClusterRef(), Record: i.Record, Pods: pods, Image: cmp.Or(values.Decode[string](own), i.Mirrored(i.Record.Image), i.Record.Image)}
	if p.Kubectl != nil && p.Kubectl.InVpc {
		fact.Chart = cmp.Or(p.Mirror.Charts, i.Record.Repository)
	}
	return cdkapp.Declare(i.Site, fact)
}

// Mirrored returns the mirror's copy of an upstream image, or "" when there is no mirror.
func (i *Installer) Mirrored(image string) string {
	if i.mirror.Images == "" {
		return ""
	}
	_, path, _ := strings.Cut(image, "/")
	return strings.TrimSuffix(i.mirror.Images, "/") + "/" + path
}

const roleAnnotation = "eks.amazonaws.com/role-arn"

// AddIdentity creates the controller's role. Under IRSA the role gets a name that is known at synthesis, because the
// service account's annotation holds it.
func (i *Installer) AddIdentity(p eks.PodIdentityProps) {
	site := i.Site
	switch irsa := p.IRSA || p.OIDCProviderArn != ""; {
	case irsa && p.ExistingRole != nil:
		i.annotations = map[string]string{roleAnnotation: *p.ExistingRole.RoleArn()}
	case irsa && p.ExistingRoleArn != "":
		i.annotations = map[string]string{roleAnnotation: p.ExistingRoleArn}
	case irsa:
		p.RoleName = cmp.Or(p.RoleName, Name(p.ServiceAccount, i.Cluster.Name(), 64))
		provider, _ := iamdoc.ParseARN(p.OIDCProviderArn)
		role := iamdoc.ARN{
			Partition: cmp.Or(token.Literal(provider.Partition), site.Stack.Partition(), site.Partition()),
			Account:   cmp.Or(token.Literal(provider.Account), site.Stack.Account, *awscdk.Aws_ACCOUNT_ID()),
			Service:   "iam", Resource: roles.Resource(site, p.RolePath, p.RoleName),
		}
		i.annotations = map[string]string{roleAnnotation: role.String()}
	}
	i.Identity = eks.NewPodIdentity(site.Construct, "Controller", i.Cluster, &p)
	i.Needs = append(i.Needs, i.Identity)
}

// Image is how charts take an image.
type Image struct {
	Repository string `json:"repository,omitempty"`
	Tag        string `json:"tag,omitempty"`
}

// ServiceAccount is how charts take their service account.
type ServiceAccount struct {
	Name        string            `json:"name"`
	Annotations map[string]string `json:"annotations,omitempty"`
}

// ServiceAccount returns the Helm values for the account that the controller's role trusts.
func (i *Installer) ServiceAccount() ServiceAccount {
	return ServiceAccount{i.Record.ServiceAccount(), i.annotations}
}

// ForGitOps returns YAML for use outside CloudFormation, where a token would be garbage.
func (i *Installer) ForGitOps(trees ...values.Tree) string {
	yaml := values.YAML(trees...)
	i.Site.Check(func(l *check.List) { rules.TextForGitOps(l, yaml) })
	return yaml
}

// Name joins a prefix and a cluster's name into a name of at most limit characters that no other cluster gets.
func Name(prefix, cluster string, limit int) string {
	name := prefix + "-" + cluster
	if len(name) > limit {
		return text.Cut(name, limit-9) + "-" + text.Hash(name)
	}
	return name
}
