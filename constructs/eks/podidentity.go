package eks

import (
	"cmp"

	"github.com/aws/aws-cdk-go/awscdk/v2/awseksv2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/contract"
	"github.com/ekskit/ekskit/internal/iamdoc"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/token"
)

// PodIdentityProps gives the pods of one service account an IAM role.
// The policy props mean what they do in [NodeRoleProps], but there are no default policies.
type PodIdentityProps struct {
	// Namespace is the service account's namespace. A change replaces the association. Required, except on the add-ons
	// whose namespace the library knows: the CNI, the CSI drivers, CloudWatch, cert-manager and external-dns. Setting
	// Namespace does not change where an add-on is installed.
	Namespace string
	// ServiceAccount is the service account's name. The service account need not exist yet. A change replaces the
	// association. Required.
	ServiceAccount string

	// ManagedPolicies attaches existing managed policies. Default: none. In place.
	ManagedPolicies []string
	// ManagedPolicyRefs is ManagedPolicies as CDK objects. Default: none. In place.
	ManagedPolicyRefs []awsiam.IManagedPolicy
	// InlinePolicies attaches JSON policies by name. Default: none. In place.
	InlinePolicies map[string]string
	// Statements attaches CDK statements. Default: none. In place.
	Statements []awsiam.PolicyStatement
	// Presets attaches the permissions of well-known workloads. Default: none. In place.
	Presets []PolicyPreset
	// Tags are applied to the new role and the association. Default: none. In place.
	Tags map[string]string
	// RoleName is the new role's name. A change replaces the role. Default: CloudFormation generates a name.
	RoleName string
	// PermissionsBoundary is the ARN of a permissions boundary for the new role. Default: none. In place.
	PermissionsBoundary string

	// ExistingRole uses a role of the cluster's account that trusts pods.eks.amazonaws.com with sts:AssumeRole and
	// sts:TagSession. The role can be given inline policies, but no managed ones. Default: a new role, which only this
	// service account of this cluster can assume. Replaces the role; restart the pods.
	ExistingRole awsiam.IRole
	// ExistingRoleArn is ExistingRole by ARN, with its path. Default: a new role. Replaces the role.
	ExistingRoleArn string

	// IRSA uses the cluster's IAM OIDC provider instead of Pod Identity. No association is created: annotate the
	// service account with the role's ARN. Unless the issuer is a literal, IRSA adds a Lambda function, which computes
	// the trust policy. Default: false. In place; restart the pods, and on an add-on set ClearPodIdentities too.
	IRSA bool
	// OIDCProviderArn turns on IRSA with this IAM OIDC provider. A literal ARN needs no Lambda function. Default: none.
	// In place.
	OIDCProviderArn string
}

// Validate returns every problem that can be found without an app.
func (p PodIdentityProps) Validate() error { return check.Props(p, PodIdentityProps.check) }

func (p PodIdentityProps) exists() bool { return p.ExistingRole != nil || p.ExistingRoleArn != "" }

func (p PodIdentityProps) usesIRSA() bool { return p.IRSA || p.OIDCProviderArn != "" }

func (p PodIdentityProps) policies() policySet {
	return policySet{p.ManagedPolicies, p.ManagedPolicyRefs, p.InlinePolicies, p.Statements, p.Presets}
}

func (p PodIdentityProps) check(l *check.List) {
	kube.CheckNamespace(l, "Namespace", p.Namespace)
	kube.CheckObjectName(l, "ServiceAccount", p.ServiceAccount)
	p.policies().check(l)
	check.Tags(l, "Tags", p.Tags)
	checkRoleName(l, "RoleName", p.RoleName)
	checkBoundary(l, p.PermissionsBoundary)
	checkExistingRole(l, "ExistingRole", p.ExistingRole != nil, p.ExistingRoleArn)
	if arn, visible := iamdoc.ParseARN(p.OIDCProviderArn); (visible || token.Literal(p.OIDCProviderArn) != "") && !arn.IsIAM("oidc-provider") {
		l.Report(check.ARNSyntax, "OIDCProviderArn", "%q is not the ARN of an IAM OIDC provider. Give the one that `aws iam list-open-id-connect-providers` lists for the cluster.", p.OIDCProviderArn)
	} else {
		check.Expanded(l, "OIDCProviderArn", p.OIDCProviderArn)
	}
	if !p.exists() {
		return
	}
	if p.policies().hasManaged() {
		refuseManagedPolicies(l, "an existing role")
	}
	refuseSet(l, check.ConflictingProps, "cannot change an existing role. Remove it, or let the library make the role.", []namedProp{
		{"RoleName", p.RoleName != ""}, {"PermissionsBoundary", p.PermissionsBoundary != ""},
	})
}

func (p PodIdentityProps) checkInStack(l *check.List, stack *cdkapp.Stack) {
	p.policies().checkInStack(l, stack)
	// IRSA reaches a role in another account, which only a policy cannot.
	if !p.usesIRSA() || p.policies().hasInline() || len(p.Presets) > 0 {
		checkSameAccount(l, "ExistingRole", roleArn(p.ExistingRole, p.ExistingRoleArn), stack)
	}
}

// PodIdentity is an IAM role and its association with a Kubernetes service account.
type PodIdentity struct {
	constructs.Construct
	site        cdkapp.Site
	target      policyTarget
	role        awsiam.CfnRole
	policies    []awsiam.CfnPolicy
	association awseksv2.CfnPodIdentityAssociation
}

// NewPodIdentity gives a service account an IAM role through EKS Pod Identity, from any stack and without kubectl. Only
// pods on Linux EC2 nodes receive the role.
func NewPodIdentity(scope constructs.Construct, id string, cluster ICluster, props *PodIdentityProps) *PodIdentity {
	i := &PodIdentity{}
	site, p := cdkapp.Init(i, scope, id), cdkapp.Props(props)
	c := viewOf(site, cluster)
	if !site.Check(func(l *check.List) { p.check(l); p.checkInStack(l, site.Stack) }) {
		p = PodIdentityProps{Namespace: placeholder, ServiceAccount: site.Path}
	}
	if i.buildRole(site, c, p); !p.usesIRSA() {
		i.association = awseksv2.NewCfnPodIdentityAssociation(i, jsii.String("Resource"), &awseksv2.CfnPodIdentityAssociationProps{
			ClusterName: jsii.String(c.feed.read(site, contract.ClusterName)),
			Namespace:   &p.Namespace, ServiceAccount: &p.ServiceAccount, RoleArn: jsii.String(i.RoleArn()),
		})
	}
	i.declare(c, p)
	return i
}

func (i *PodIdentity) buildRole(site cdkapp.Site, cluster *clusterView, p PodIdentityProps) {
	i.site = site
	tagAll(i, p.Tags)
	arn := roleArn(p.ExistingRole, p.ExistingRoleArn)
	name, identity := roleNameIn(arn), arn
	if token.IsPlaceholder(arn) {
		identity = "the role of " + site.Path
	}
	managed := p.policies().managedARNs(site)
	switch {
	case !p.exists():
		i.role = awsiam.NewCfnRole(i, jsii.String("Role"), &awsiam.CfnRoleProps{
			AssumeRolePolicyDocument: p.trustPolicy(site, cluster), ManagedPolicyArns: cdkapp.Union(managed),
			RoleName: cdkapp.Optional(p.RoleName), PermissionsBoundary: boundaryArn(site, p.PermissionsBoundary),
		})
		cdkapp.ClaimRoleName(site, p.RoleName)
		arn, name, identity = *i.role.AttrArn(), *i.role.Ref(), "the role of "+site.Path
	case name == "" && p.ExistingRole != nil:
		name = *p.ExistingRole.RoleName()
	}
	i.target = policyTarget{
		key: "pod " + site.PathInStack(), identity: identity, feed: cluster.feed,
		arn: func(cdkapp.Site) string { return arn },
		name: func(reader cdkapp.Site) string {
			if name == "" {
				reader.Check(func(l *check.List) {
					l.Report(check.LiteralNeeded, "ExistingRoleArn", "is a token, which hides the role's name, and a policy needs that. Pass ExistingRole instead.")
				})
			}
			return cmp.Or(name, placeholder)
		},
	}
	i.target.recordManaged(site, managed)
	i.policies = i.target.attachInline(site, p.policies(), !p.exists())
	cluster.feed.warnIfCarried(site, arn)
}

func serviceAccountKey(cluster *clusterView, namespace, name string) string {
	return namespace + "/" + name + " on " + cluster.name
}

func (i *PodIdentity) declare(cluster *clusterView, p PodIdentityProps) {
	site, account := i.site, serviceAccountKey(cluster, p.Namespace, p.ServiceAccount)
	if other, taken := cdkapp.First[*PodIdentity](site, account); taken && (p.usesIRSA() || !cdkapp.Claimed(site, "the Pod Identity of "+account)) {
		site.Check(func(l *check.List) {
			l.Report(check.DeclaredTwice, "", "the service account %s also gets a role at %s, and its pods use only one. Merge their policies, unless you are moving it from one to the other.", account, other.Site.Path)
		})
	}
	cdkapp.Declare(site, account, i)
	switch {
	case !p.usesIRSA():
		cdkapp.Claim(site, "the Pod Identity of "+account, "A service account has one association: merge their policies.")
		expectTrust(site, p.ExistingRole, "pods.eks.")
		site.Later(func(l *check.List) { checkAgent(l, site, cluster) })
	case p.OIDCProviderArn == "":
		site.ExpectOIDCProvider(cluster.name)
	}
}

func checkAgent(l *check.List, site cdkapp.Site, cluster *clusterView) {
	source, agent := cluster.feed.source(), addonClaim(cluster, podIdentityAgent)
	switch {
	case source == nil || source.broken || cdkapp.Claimed(site, agent) || cdkapp.Claimed(source.site, agent):
	case source.madeCluster != nil:
		l.Report(check.AgentMissing, "", "the cluster %s disables the Pod Identity agent, without which pods get no credentials. Keep CoreAddons.PodIdentityAgent, or acknowledge this if you install the agent yourself.", cluster.name)
	case source.published:
		l.Report(check.AgentUnseen, "", "pods get no credentials without the Pod Identity agent, which CDK's clusters lack at first. Add %s with NewAddon, or acknowledge this if it is there.", podIdentityAgent)
	}
}

// RoleArn returns the role's ARN. If another stack uses the ARN, CDK exports it.
func (i *PodIdentity) RoleArn() string { return i.target.arn(i.site) }

// RoleName returns the role's name. If another stack uses the name, CDK exports it.
func (i *PodIdentity) RoleName() string { return i.target.name(i.site) }

// Grantee returns the role as the target of CDK's Grant methods. The policy is created in the PodIdentity's stack.
func (i *PodIdentity) Grantee() awsiam.IPrincipal { return i.target.grantee(i.site, nil) }

// CfnRole returns the role, or nil when an existing role is used.
func (i *PodIdentity) CfnRole() awsiam.CfnRole { return i.role }

// CfnPolicies returns the inline policies that come from the props.
func (i *PodIdentity) CfnPolicies() []awsiam.CfnPolicy { return firstNonEmpty(i.policies) }

// CfnAssociation returns the association, or nil under IRSA or when an add-on owns it.
func (i *PodIdentity) CfnAssociation() awseksv2.CfnPodIdentityAssociation { return i.association }

// ToString returns the construct's path.
func (i *PodIdentity) ToString() *string { return i.Node().Path() }
