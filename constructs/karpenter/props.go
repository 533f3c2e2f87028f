package karpenter

import (
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/findings"
	"github.com/ekskit/ekskit/constructs/internal/controller"
	"github.com/ekskit/ekskit/constructs/kubectl"
	"github.com/ekskit/ekskit/internal/catalog"
	"github.com/ekskit/ekskit/internal/check"
	releases "github.com/ekskit/ekskit/internal/karpenter"
	"github.com/ekskit/ekskit/internal/machine"
	"github.com/ekskit/ekskit/internal/rules"
	"github.com/ekskit/ekskit/internal/spec"
	"github.com/ekskit/ekskit/internal/values"
)

// Props describes a Karpenter installation. Only Version is required.
type Props struct {
	// Version is the release that runs, a literal such as "1.14.1". It picks the IAM policy and the charts. Without
	// Kubectl, major and minor are enough. Required. In place; list the old version in AlsoAllow for that deploy.
	Version string
	// AlsoAllow lists other releases whose controllers must work too: keep the release that you upgraded from here for
	// as long as you may roll back. Removing an entry removes exactly its policies. Default: none. In place.
	AlsoAllow []string
	// PolicyVersion picks the policy for a Version that is newer than this library knows. Default: Version. In place:
	// the role gets other policies if the grants differ, so an older PolicyVersion may take away what the controller
	// needs.
	PolicyVersion string
	// Statements gives the controller more permissions: those that a release newer than this library needs, PassRole
	// for other node roles, or your own SSM parameters. Default: none. In place.
	Statements []awsiam.PolicyStatement

	// Namespace is where the controller runs. Default: kube-system. Create-only with Kubectl, because Helm would
	// install a second release and leave the first. Without Kubectl, replaces the Pod Identity association.
	Namespace string
	// IRSA gives the controller its role through IRSA, as in eks.PodIdentityProps. Default: Pod Identity. Replaces the
	// role; in place if RoleName is set.
	IRSA bool
	// OIDCProviderArn turns on IRSA with this IAM OIDC provider. Default: none. Setting or clearing it replaces the
	// role, as IRSA does.
	OIDCProviderArn string
	// RoleName names the controller's role. Default: karpenter-<cluster> under IRSA; otherwise CloudFormation generates
	// a name. Replaces the role.
	RoleName string
	// PermissionsBoundary is the ARN of a permissions boundary for the controller's role and the node role.
	// Default: none. In place.
	PermissionsBoundary string
	// RolePath is the IAM path of the controller's role and policies, the node role and the roles of Kubectl, with '/' at
	// both ends. Default: eks.RolePathContext, or else "/". Create-only, because the instance profile has a fixed name.
	RolePath string
	// ExistingRoleArn attaches the policies to a role that the controller already uses, and creates no role or
	// association. The role's name must be readable from the ARN. Default: a new role. In place: the policies move to
	// this role, and a role that the library created is deleted.
	ExistingRoleArn string
	// NodeRole describes the role of the nodes that Karpenter launches. Its InstanceProfileName defaults to
	// karpenter-<cluster>; set it when one account has clusters with the same name in several regions.
	NodeRole eks.NodeRoleProps

	// Kubectl installs the charts, NodePools and NodeClasses. Default: only the AWS resources are created, and you
	// install the rest with HelmValues and Manifests. In place, but removing Kubectl uninstalls all of them, which
	// terminates the pools' nodes.
	Kubectl *kubectl.Props
	// ExtraHelmValues adds Helm values for the controller, as YAML or JSON. Default: none. In place; with Kubectl, the
	// controller's pods restart.
	ExtraHelmValues string
	// Mirror is your own copy of the charts karpenter and karpenter-crd, and of the image.
	Mirror eks.Mirror
	// IsolatedVpc keeps the controller from calling the price list and IAM, which nodes without internet access cannot
	// reach. It then uses the prices that its release was built with. Default: false. In place; with Kubectl, the
	// controller's pods restart.
	IsolatedVpc bool
	// NodePools describes NodePools by name. It needs Kubectl or a call of Manifests. Default: none. Adding a pool is
	// in place, but deleting one terminates its nodes. A new name replaces the pool and so its nodes too, and the
	// comparison blocks both.
	NodePools map[string]NodePool
	// NodeClasses describes EC2NodeClasses by name. It needs Kubectl or a call of Manifests. Default: none. A new name
	// replaces the class, and rolls the nodes of the pools that use it.
	NodeClasses map[string]NodeClass
}

// Validate returns every error that can be found without an app or the cluster.
func (p Props) Validate() error { return check.Props(p, Props.check) }

// Findings returns the errors of Validate and the warnings, as values.
func (p Props) Findings() []findings.Finding { return check.Found[findings.Finding](p, Props.check) }

func (p Props) check(l *check.List) { p.plan(l, l, spec.Controller{}) }

func (p Props) shared() controller.Props {
	return controller.Props{
		Namespace: p.Namespace, IRSA: p.IRSA, OIDCProviderArn: p.OIDCProviderArn, RoleName: p.RoleName, PermissionsBoundary: p.PermissionsBoundary,
		RolePath: p.RolePath, Mirror: p.Mirror, Statements: p.Statements, Kubectl: p.Kubectl, ExtraHelmValues: p.ExtraHelmValues,
	}
}

func (p Props) hasExistingNodeRole() bool {
	return p.NodeRole.ExistingRole != nil || p.NodeRole.ExistingRoleArn != ""
}

// plan is what the props come to.
type plan struct {
	releases.Plan
	spec      *spec.Karpenter
	machines  map[string]*machine.Plan // by class
	overrides values.Tree
}

func (p Props) plan(l, parts *check.List, in spec.Controller) plan {
	in.Version, in.InstallsChart, in.UsesPodIdentity = p.Version, p.Kubectl != nil, !p.shared().UsesIRSA() && p.ExistingRoleArn == ""
	pl := plan{spec: &spec.Karpenter{
		Controller: in, AlsoAllow: p.AlsoAllow, PolicyVersion: p.PolicyVersion, ExistingRoleArn: p.ExistingRoleArn,
		NamesOwnRole: p.shared().UsesIRSA() || p.RoleName != "", WindowsRole: p.NodeRole.Windows,
		NodeEntryUnstated: p.hasExistingNodeRole() && p.NodeRole.AccessEntry == "",
		NodeClasses:       map[string]*spec.NodeClass{},
	}}
	for _, name := range check.SortedKeys(p.NodeClasses) {
		pl.spec.NodeClasses[name] = p.NodeClasses[name].spec(l.In(check.Key("NodeClasses", name)))
	}
	pl.spec.NodePools = poolSpecs(l, p.NodePools)
	pl.Plan, pl.machines = rules.Karpenter(l, pl.spec)
	check.AddPublic(parts.In("NodeRole"), p.NodeRole.Findings())
	check.Exclusive(l, "NodeRole.AutoMode", p.NodeRole.AutoMode, "Karpenter's own nodes, which are outside Auto Mode", true)
	pl.overrides = p.shared().Check(l, parts, catalog.Karpenter, reservedValues("", "", ""))
	return pl
}
