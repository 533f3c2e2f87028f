package karpenter

import (
	"cmp"
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/internal/controller"
	"github.com/ekskit/ekskit/constructs/kubectl"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/iamdoc"
	releases "github.com/ekskit/ekskit/internal/karpenter"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/token"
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
	// PolicyVersion picks the policy for a Version that is newer than this library knows. Default: Version. Replaces
	// the policies, if the grants differ.
	PolicyVersion string
	// Statements gives the controller more permissions: those that a release newer than this library needs, PassRole
	// for other node roles, or your own SSM parameters. Default: none. In place.
	Statements []awsiam.PolicyStatement

	// Namespace is where the controller runs. Default: kube-system. Create-only with Kubectl, because Helm would
	// install a second release and leave the first.
	Namespace string
	// IRSA gives the controller its role through IRSA, as in eks.PodIdentityProps. Default: Pod Identity. Replaces the
	// role, unless RoleName is set.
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
	// NodePools describes NodePools by name. It needs Kubectl or a call of Manifests. Default: none. A new name
	// replaces the pool, and deleting a pool terminates its nodes.
	NodePools map[string]NodePool
	// NodeClasses describes EC2NodeClasses by name. It needs Kubectl or a call of Manifests. Default: none. A new name
	// replaces the class.
	NodeClasses map[string]NodeClass
}

// plan is what the props come to.
type plan struct {
	version     releases.Version
	allowed     []releases.Version // by which the policies and events are chosen
	generations []string
	values      values.Tree
}

// Validate returns every problem that can be found without an app or the cluster.
func (p Props) Validate() error { return check.Run(func(l *check.List) { p.plan(l, 0) }) }

func (p Props) identity() eks.PodIdentityProps {
	return eks.PodIdentityProps{
		Namespace: cmp.Or(p.Namespace, controller.Namespace), ServiceAccount: name, Statements: p.Statements,
		IRSA: p.IRSA, OIDCProviderArn: p.OIDCProviderArn, RoleName: p.RoleName, PermissionsBoundary: p.PermissionsBoundary,
	}
}

func (p Props) plan(l *check.List, cluster kube.Minor) plan {
	pl := p.planVersions(l)
	l.Include(p.identity().Validate())
	l.In("NodeRole").Include(p.NodeRole.Validate())
	if p.ExistingRoleArn != "" {
		check.Exclusive(l, "ExistingRoleArn", true, "IRSA or RoleName", p.IRSA || p.OIDCProviderArn != "" || p.RoleName != "")
		if arn, _ := iamdoc.ParseARN(p.ExistingRoleArn); !arn.IsIAM("role") && !token.IsPlaceholder(p.ExistingRoleArn) {
			l.Report(check.ARNSyntax, "ExistingRoleArn", "%q is not the ARN of an IAM role with its name in sight. Give one such as arn:aws:iam::111122223333:role/karpenter.", p.ExistingRoleArn)
		}
	}
	if p.Kubectl != nil {
		l.In("Kubectl").Include(p.Kubectl.Validate())
	}
	pl.values = controller.CheckValues(l, p.ExtraHelmValues, check.SortedKeys(reservedValues("", "", "")))
	p.checkManifests(l, cluster)
	if len(pl.allowed) > 0 {
		p.checkRelease(l, pl.version, cluster)
	}
	return pl
}

func parseVersion(l *check.List, field, text string) (releases.Version, bool) {
	if l.AwaitsLookup(text) {
		text = releases.Newest().String() + ".0"
	}
	version, ok := releases.Parse(text)
	switch {
	case text == "":
		l.Report(check.Required, field, "is missing. Name a Karpenter release, such as %q.", releases.Newest().String()+".0")
	case !ok:
		l.Report(check.VersionFormat, field, "%q is not a Karpenter release. Give a literal such as 1.2.3.", text)
	}
	return version, ok
}

func (p Props) planVersions(l *check.List) (pl plan) {
	allow := func(field string, version releases.Version, wayOut string) {
		switch generation := releases.Generation(version); {
		case generation != "":
			pl.allowed = append(pl.allowed, version)
			if !slices.Contains(pl.generations, generation) {
				pl.generations = append(pl.generations, generation)
			}
		case version.Compare(releases.Newest()) > 0:
			l.Report(check.KarpenterVersionUnknown, field, "no policy is known for Karpenter %s. Upgrade this library, or "+wayOut+" and add what its release notes ask for as Statements.", version, releases.Newest())
		default:
			l.Report(check.KarpenterVersionUnknown, field, "no policy is known for Karpenter %s. Use a release from %s to %s.", version, releases.Oldest(), releases.Newest())
		}
	}
	version, ok := parseVersion(l, "Version", p.Version)
	if !ok {
		return pl
	}
	pl.version = version
	if p.PolicyVersion == "" {
		allow("Version", version, "set PolicyVersion to %q")
	} else if policy, ok := parseVersion(l, "PolicyVersion", p.PolicyVersion); ok {
		allow("PolicyVersion", policy, "set it to %q")
		if own := releases.Generation(version); own != "" && own != releases.Generation(policy) {
			l.Report(check.KarpenterPolicyPinned, "PolicyVersion", "the policy of Karpenter %s is known, and differs from this one. Move this to AlsoAllow, and remove it a deploy later.", version)
		}
	}
	path := []releases.Version{version}
	for i, text := range p.AlsoAllow {
		if other, ok := parseVersion(l, check.Index("AlsoAllow", i), text); ok {
			allow(check.Index("AlsoAllow", i), other, "list %q instead")
			path = append(path, other)
		}
	}
	checkPath(l, path)
	return pl
}

func checkPath(l *check.List, versions []releases.Version) {
	slices.SortFunc(versions, releases.Version.Compare)
	for i := range len(versions) - 1 {
		if stop := releases.SkippedStop(versions[i], versions[i+1]); stop != "" {
			l.Report(check.KarpenterStopSkipped, "AlsoAllow", "Karpenter cannot move straight between %s and %s, since its stored objects would not be converted. Stop at %s.", versions[i], versions[i+1], stop)
		}
	}
}

func (p Props) checkRelease(l *check.List, version releases.Version, cluster kube.Minor) {
	if oldest, newest := version.KubernetesRange(); cluster != 0 && releases.Generation(version) != "" && (cluster < oldest || cluster > newest) {
		l.Report(check.KarpenterKubernetesRange, "Version", "Karpenter %s is built for Kubernetes %s to %s, and the cluster runs %s. Choose a release that covers it.", version, oldest, newest, cluster)
	}
	if version.String() == "1.8.4" {
		l.Report(check.KarpenterBadRelease, "Version", "Karpenter's maintainers advise against 1.8.4, which schedules topology spread wrongly. Use a later 1.8.")
	}
	if p.Kubectl != nil && !version.IsRelease() {
		l.Report(check.VersionFormat, "Version", "%s names no chart. Add the patch number.", version)
	}
	if !version.AtLeast("0.32.2") && !p.IRSA && p.OIDCProviderArn == "" && p.ExistingRoleArn == "" {
		l.Report(check.KarpenterNeedsIRSA, "Version", "Karpenter %s is too old for Pod Identity. Use 0.32.2 or later, or set IRSA.", version)
	}
	for _, name := range check.SortedKeys(p.NodePools) {
		p.NodePools[name].checkRelease(l.In(check.Key("NodePools", name)), version)
	}
	if len(p.NodePools)+len(p.NodeClasses) > 0 && !version.ServesV1() {
		l.Report(check.KarpenterNeedsV1, "Version", "Karpenter %s does not take the v1 manifests that NodePools and NodeClasses make. Use the newest patch of its minor from 0.33 on, or write v1beta1 manifests yourself.", version)
	}
}
