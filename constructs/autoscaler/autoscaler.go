// Package autoscaler sets up Cluster Autoscaler, with the permissions that it needs to grow a nodegroup from zero.
//
//	autoscaler.New(stack, "Autoscaler", cluster, nil)
//
// The autoscaler discovers managed nodegroups by itself. To scale from zero, a group needs Scaling.Min 0, its labels
// and taints in its props, and ResourceHints for any other resources that pods request.
package autoscaler

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseksv2"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/internal/controller"
	"github.com/ekskit/ekskit/constructs/internal/required"
	"github.com/ekskit/ekskit/constructs/kubectl"
	releases "github.com/ekskit/ekskit/internal/autoscaler"
	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/values"
)

// name is the chart, the Helm release and the service account.
const name = "cluster-autoscaler"

// Props describes a Cluster Autoscaler installation. The zero value creates a role that uses Pod Identity, and installs
// no chart.
type Props struct {
	// Version is the autoscaler's release, a literal such as "1.35.2" that matches the cluster's minor version.
	// Default: a release for that minor version, which does not change when you upgrade this library. In place; with
	// Kubectl, the autoscaler's pods restart.
	Version string
	// ChartVersion is the version of the Helm chart. Default: a chart that suits Version, which does not change when
	// you upgrade this library. In place; with Kubectl, the autoscaler's pods restart.
	ChartVersion string
	// Namespace is where the autoscaler runs. Default: kube-system. Create-only with Kubectl, because Helm would
	// install a second release and leave the first.
	Namespace string

	// IRSA gives the autoscaler its role through IRSA, as in eks.PodIdentityProps. Default: Pod Identity. Replaces the
	// role, unless RoleName is set.
	IRSA bool
	// OIDCProviderArn turns on IRSA with this IAM OIDC provider. Default: none. Setting or clearing it replaces the
	// role, as IRSA does.
	OIDCProviderArn string
	// RoleName names the autoscaler's role. Default: cluster-autoscaler-<cluster> under IRSA; otherwise CloudFormation
	// generates a name. Replaces the role.
	RoleName string
	// PermissionsBoundary is the ARN of a permissions boundary for the autoscaler's role. Default: none. In place.
	PermissionsBoundary string
	// AttachToNodeRole attaches the policy to this node role instead of creating a role. The autoscaler must then run
	// on nodes that have this role and eks.IMDSPods, where every other pod gets the same permissions. Default: the
	// autoscaler has its own role. Setting or clearing this prop replaces that role.
	AttachToNodeRole eks.INodeRole

	// Kubectl installs the chart. Default: only IAM is set up, and you install the chart with HelmValues. In place;
	// removing Kubectl uninstalls the chart.
	Kubectl *kubectl.Props
	// ExtraHelmValues adds Helm values, as YAML or JSON. Default: none. In place; with Kubectl, the autoscaler's pods
	// restart.
	ExtraHelmValues string
}

// Validate returns every problem that can be found without an app or the cluster.
func (p Props) Validate() error {
	return check.Props(p, func(p Props, l *check.List) { p.check(l) })
}

var releasePattern = regexp.MustCompile(`^v?(1\.\d+)\.\d+$`)

func (p Props) identity() eks.PodIdentityProps {
	return eks.PodIdentityProps{
		Namespace: cmp.Or(p.Namespace, controller.Namespace), ServiceAccount: name,
		IRSA: p.IRSA, OIDCProviderArn: p.OIDCProviderArn, RoleName: p.RoleName, PermissionsBoundary: p.PermissionsBoundary,
	}
}

func (p Props) check(l *check.List) values.Tree {
	if p.Version != "" && !releasePattern.MatchString(p.Version) && !l.AwaitsLookup(p.Version) {
		l.Report(check.VersionFormat, "Version", "%q is not a release of Cluster Autoscaler. Give a literal such as 1.35.2.", p.Version)
	}
	l.Include(p.identity().Validate())
	check.Exclusive(l, "AttachToNodeRole", p.AttachToNodeRole != nil, "the props of a role of its own", p.IRSA || p.OIDCProviderArn+p.RoleName+p.PermissionsBoundary != "")
	if p.Kubectl != nil {
		l.In("Kubectl").Include(p.Kubectl.Validate())
	}
	return controller.CheckValues(l, p.ExtraHelmValues, check.SortedKeys(reservedValues("", "", "")))
}

// reservedValues are the Helm values that must match the AWS resources.
func reservedValues(cluster, region, version string) map[string]string {
	return map[string]string{"autoDiscovery.clusterName": cluster, "awsRegion": region, "rbac.serviceAccount.name": name, "image.tag": "v" + version}
}

func (p Props) release(l *check.List, cluster kube.Minor) string {
	version, known := releases.Release(cluster)
	switch match := releasePattern.FindStringSubmatch(p.Version); {
	case cluster == 0:
		return version // the cluster's own error has been reported
	case match != nil:
		version = strings.TrimPrefix(p.Version, "v")
		if kube.ParseMinor(match[1]) != cluster {
			l.Report(check.AutoscalerVersion, "Version", "%s simulates the scheduler of Kubernetes %s, and the cluster runs %s. Use a release of that minor.", version, match[1], cluster)
		}
	case !known:
		l.Report(check.AutoscalerVersion, "Version", "no release is known for Kubernetes %s, so %s is a guess. Set Version to one that exists.", cluster, version)
	}
	if cluster < 31 {
		l.Report(check.AutoscalerMisreadsTaints, "Version", "before 1.31 the autoscaler ignores the taints of an empty nodegroup, and may grow it in vain. Upgrade the cluster, or keep tainted groups above zero.")
	}
	return version
}

// Autoscaler is Cluster Autoscaler's IAM permissions and, on request, its chart.
type Autoscaler struct {
	constructs.Construct
	site                           cdkapp.Site
	cluster, version, chartVersion string
	annotations                    map[string]string
	overrides                      values.Tree
	identity                       *eks.PodIdentity
	policy                         *eks.NodePolicy
	chart                          awseksv2.HelmChart
	kubectl                        awseksv2.ICluster
}

// New defines Cluster Autoscaler for a cluster, in any stack. The autoscaler can resize only that cluster's nodegroups.
func New(scope constructs.Construct, id string, cluster eks.ICluster, props *Props) *Autoscaler {
	a := &Autoscaler{}
	a.site = cdkapp.Init(a, scope, id)
	cluster = required.Cluster(a, cluster)
	p := cdkapp.Props(props)
	if !a.site.Check(func(l *check.List) {
		a.overrides, a.version = p.check(l), p.release(l, kube.ParseMinor(cluster.Version()))
	}) {
		p = Props{} // build something, so that the rest of the program runs
	}
	a.cluster, a.chartVersion = cluster.Name(), cmp.Or(p.ChartVersion, releases.Chart)
	if other, taken := cdkapp.First[*Autoscaler](a.site, a.cluster); taken {
		a.site.Check(func(l *check.List) {
			l.Report(check.DeclaredTwice, "", "%s also sets up Cluster Autoscaler for %s, and two that run fight over the same groups. Remove one.", other.Site.Path, a.cluster)
		})
	}
	cdkapp.Declare(a.site, a.cluster, a)
	controller.WarnOfReplaced(a.site, a.overrides, reservedValues(a.cluster, a.site.Stack.Region, a.version))

	identity := p.identity()
	identity.InlinePolicies = map[string]string{name: releases.Policy(a.site.Partition(), *awscdk.Aws_REGION(), *awscdk.Aws_ACCOUNT_ID(), a.cluster).JSON()}
	var permissions constructs.IDependable
	if p.AttachToNodeRole != nil {
		a.policy = eks.NewNodePolicy(a, "Policy", cluster, &eks.NodePolicyProps{NodeRole: p.AttachToNodeRole, InlinePolicies: identity.InlinePolicies})
		permissions = a.policy
	} else {
		a.identity, a.annotations = controller.NewIdentity(a.site, cluster, identity)
		permissions = a.identity
	}
	if p.Kubectl != nil {
		a.kubectl = kubectl.New(a, "Kubectl", cluster, p.Kubectl)
		a.chart = controller.Chart{
			Name: name, Repository: "https://kubernetes.github.io/autoscaler", Version: a.chartVersion, Namespace: identity.Namespace,
			Values: a.values(*awscdk.Aws_REGION()),
		}.Install(a.site, "Chart", a.kubectl)
		a.chart.Node().AddDependency(permissions)
		eks.WaitForNodes(a.chart, cluster)
	}
	return a
}

type helmValues struct {
	AutoDiscovery map[string]string                    `json:"autoDiscovery"`
	Region        string                               `json:"awsRegion,omitempty"`
	Image         map[string]string                    `json:"image"`
	RBAC          map[string]controller.ServiceAccount `json:"rbac"`
}

func (a *Autoscaler) values(region string) values.Tree {
	return values.Merge(values.Of(helmValues{
		AutoDiscovery: map[string]string{"clusterName": a.cluster},
		Region:        region,
		Image:         map[string]string{"tag": "v" + a.version},
		RBAC:          map[string]controller.ServiceAccount{"serviceAccount": {Name: name, Annotations: a.annotations}},
	}), a.overrides)
}

// HelmValues returns the values for the cluster-autoscaler chart as YAML with no tokens. The values include awsRegion
// only when the stack has a region; otherwise add awsRegion yourself.
func (a *Autoscaler) HelmValues() string {
	return controller.ForGitOps(a.site, a.values(a.site.Stack.Region))
}

// ChartVersion returns the version of the chart that HelmValues is written for.
func (a *Autoscaler) ChartVersion() string { return a.chartVersion }

// Controller returns the autoscaler's identity, or nil with AttachToNodeRole.
func (a *Autoscaler) Controller() *eks.PodIdentity { return a.identity }

// NodePolicy returns the policy on AttachToNodeRole, or nil without one.
func (a *Autoscaler) NodePolicy() *eks.NodePolicy { return a.policy }

// Chart returns the chart, or nil without Kubectl.
func (a *Autoscaler) Chart() awseksv2.HelmChart { return a.chart }

// Kubectl returns the CDK cluster that installs the chart, or nil without Props.Kubectl. Use it to add more charts and
// manifests in the same stack.
func (a *Autoscaler) Kubectl() awseksv2.ICluster { return a.kubectl }

// ToString returns the construct's path.
func (a *Autoscaler) ToString() *string { return a.Node().Path() }
