package eks

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2/awseksv2"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/contract"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/token"
)

// AccessEntryProps describes what an IAM role or user may do in a cluster.
type AccessEntryProps struct {
	// PrincipalArn is the role or user, with its path. A principal has one entry per cluster. A change replaces
	// the entry. Required.
	PrincipalArn string
	// Policies grants up to 20 EKS access policies. Default: none. In place. It is unconfirmed whether removing the
	// last policy revokes it; removing the whole entry does.
	Policies []AccessPolicy
	// Groups puts the principal in Kubernetes groups, for your own RBAC rules. Default: none. In place.
	Groups []string
	// Username is the principal's name in Kubernetes. Default: EKS derives a name that distinguishes role sessions.
	// In place.
	Username string
}

// AccessPolicy is one of EKS's sets of Kubernetes permissions.
type AccessPolicy struct {
	// Name is the policy's name, such as ViewPolicy, or its ARN. Required. In place.
	Name string
	// Namespaces limits the policy to these namespaces; a name may end in '*'. Default: the whole cluster. In place.
	Namespaces []string
}

// The names of the general access policies. `aws eks list-access-policies` shows the rest.
const (
	ClusterAdminPolicy = "AmazonEKSClusterAdminPolicy"
	AdminPolicy        = "AmazonEKSAdminPolicy"
	EditPolicy         = "AmazonEKSEditPolicy"
	ViewPolicy         = "AmazonEKSViewPolicy"
)

// Validate returns every problem that can be found without an app.
func (p AccessEntryProps) Validate() error { return check.Props(p, AccessEntryProps.check) }

var (
	accessPolicyPattern = regexp.MustCompile(`^(?:arn:[a-z-]+:eks::aws:cluster-access-policy/)?([0-9A-Za-z]+)$`)
	reservedIdentity    = regexp.MustCompile(`^(system|eks|aws|amazon|iam):`)
)

// shortName returns the policy's name without the rest of its ARN, or "" when it is neither.
func (a AccessPolicy) shortName() string {
	if match := accessPolicyPattern.FindStringSubmatch(a.Name); match != nil {
		return match[1]
	}
	return ""
}

func (p AccessEntryProps) check(l *check.List) {
	checkPrincipal(l, "PrincipalArn", p.PrincipalArn)
	if len(p.Policies) > 20 {
		l.Report(check.OutOfRange, "Policies", "has %d policies, and EKS allows 20. Remove some.", len(p.Policies))
	}
	var names []string
	for i, policy := range p.Policies {
		policy.check(l.In(check.Index("Policies", i)))
		names = append(names, policy.shortName())
	}
	checkDistinct(l, "Policies", names)
	check.WholeList(l, "Groups", p.Groups)
	for i, group := range p.Groups {
		if group == "" || reservedIdentity.MatchString(group) {
			l.Report(check.KubernetesIdentity, check.Index("Groups", i), "EKS refuses %q: a group may not be empty or begin with system:, eks:, aws:, amazon: or iam:. For system:masters, use ClusterAdminPolicy.", group)
		}
	}
	if reservedIdentity.MatchString(p.Username) {
		l.Report(check.KubernetesIdentity, "Username", "EKS refuses %q: it may not begin with system:, eks:, aws:, amazon: or iam:. Choose another.", p.Username)
	}
	if before, _, templated := strings.Cut(p.Username, "{{SessionName"); templated && !strings.Contains(before, ":") && !token.In(before) {
		l.Report(check.KubernetesIdentity, "Username", "EKS refuses %q. Put a colon before the session name, as in admin:{{SessionName}}.", p.Username)
	}
}

func (a AccessPolicy) check(l *check.List) {
	if a.shortName() == "" && check.Literal(l, "Name", a.Name) {
		l.Report(check.ARNSyntax, "Name", "%q is not an EKS access policy, which is not an IAM policy. Give a name such as eks.ViewPolicy.", a.Name)
	}
	check.WholeList(l, "Namespaces", a.Namespaces)
	check.NotEmptied(l, "Namespaces", a.Namespaces, "the whole cluster")
	for i, namespace := range a.Namespaces {
		kube.CheckNamespace(l, check.Index("Namespaces", i), strings.ReplaceAll(namespace, "*", "x"))
	}
}

// AccessEntry lets an IAM role or user into a cluster.
type AccessEntry struct {
	constructs.Construct
	resource awseksv2.CfnAccessEntry
}

// userEntry marks a cluster that someone can log in to.
type userEntry struct{}

// NewAccessEntry defines an access entry, in any stack. Node roles get their entries from NewNodeRole.
func NewAccessEntry(scope constructs.Construct, id string, cluster ICluster, props *AccessEntryProps) *AccessEntry {
	e := &AccessEntry{}
	site, p := cdkapp.Init(e, scope, id), cdkapp.Props(props)
	c := viewOf(site, cluster)
	if site.Check(func(l *check.List) {
		p.check(l)
		if c.auth == AuthConfigMap {
			l.Report(check.NeedsAccessEntries, "", "the cluster %s uses CONFIG_MAP authentication and takes no access entry. Switch it to API_AND_CONFIG_MAP, or map the principal in aws-auth yourself.", c.name)
		}
	}) {
		claimEntry(site, c, p.PrincipalArn, true)
		c.feed.warnIfCarried(site, p.PrincipalArn)
	} else {
		p = AccessEntryProps{PrincipalArn: placeholder}
	}
	resource := &awseksv2.CfnAccessEntryProps{
		ClusterName: jsii.String(c.feed.read(site, contract.ClusterName)), PrincipalArn: &p.PrincipalArn, Type: jsii.String("STANDARD"),
		KubernetesGroups: cdkapp.OptionalList(distinct(p.Groups)), Username: cdkapp.Optional(p.Username),
	}
	if len(p.Policies) > 0 {
		resource.AccessPolicies = accessPolicies(site, p.Policies)
	}
	e.resource = awseksv2.NewCfnAccessEntry(e, jsii.String("Resource"), resource)
	cdkapp.Declare(site, c.name, userEntry{})
	return e
}

func accessPolicies(site cdkapp.Site, policies []AccessPolicy) (properties []*awseksv2.CfnAccessEntry_AccessPolicyProperty) {
	for _, policy := range policies {
		scope := &awseksv2.CfnAccessEntry_AccessScopeProperty{Type: jsii.String("cluster")}
		if len(policy.Namespaces) > 0 {
			scope = &awseksv2.CfnAccessEntry_AccessScopeProperty{Type: jsii.String("namespace"), Namespaces: jsii.Strings(distinct(policy.Namespaces)...)}
		}
		properties = append(properties, &awseksv2.CfnAccessEntry_AccessPolicyProperty{
			PolicyArn: jsii.String("arn:" + site.Partition() + ":eks::aws:cluster-access-policy/" + policy.shortName()), AccessScope: scope,
		})
	}
	return properties
}

// principalAliases maps the tokens for node roles' ARNs, which differ from stack to stack, to the roles.
func principalAliases(site cdkapp.Site) map[string]string {
	return cdkapp.Once(site, "principals", func() map[string]string { return map[string]string{} })
}

// entryClaim is an access entry: a declared one, or the one that EKS makes for a nodegroup whose role has none.
type entryClaim struct{ declared bool }

func claimEntry(site cdkapp.Site, cluster *clusterView, principalArn string, declared bool) {
	principal := cmp.Or(principalAliases(site)[principalArn], principalArn)
	key := cdkapp.Key(cluster.name, principal)
	claims := cdkapp.Find[entryClaim](site, key)
	i := slices.IndexFunc(claims, func(c cdkapp.Declared[entryClaim]) bool { return c.Value.declared })
	switch {
	case token.IsPlaceholder(principalArn):
	case i >= 0 && declared:
		site.Check(func(l *check.List) {
			l.Report(check.AlreadyDeclared, "", "%s already gets an access entry on the cluster %s through %s, and a principal can have only one. Merge the two, or share one NodeRole.",
				cmp.Or(token.Literal(principal), "this principal"), cluster.name, claims[i].Site.Path)
		})
	case i >= 0 || declared && len(claims) > 0:
		site.Check(func(l *check.List) {
			l.Report(check.EntryMayExist, "", "this and %s both admit %s to the cluster %s. EKS creates an entry for a nodegroup whose role has none, and a declared entry fails after that. Share one NodeRole, or deploy the entry first.",
				claims[max(i, 0)].Site.Path, cmp.Or(token.Literal(principal), "one role"), cluster.name)
		})
	}
	if declared || len(claims) == 0 {
		cdkapp.Declare(site, key, entryClaim{declared})
	}
}

// CfnAccessEntry returns the entry.
func (e *AccessEntry) CfnAccessEntry() awseksv2.CfnAccessEntry { return e.resource }

// ToString returns the construct's path.
func (e *AccessEntry) ToString() *string { return e.Node().Path() }
