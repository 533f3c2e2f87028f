// Package autoscaler sets up Cluster Autoscaler, with the permissions that it needs to grow a nodegroup from zero.
//
//	autoscaler.New(stack, "Autoscaler", cluster, nil)
//
// It finds managed nodegroups by itself. An empty group needs Scaling.Min 0, its labels and taints in its props,
// and ResourceHints for whatever else pods request.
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

// Props describes a Cluster Autoscaler installation. The zero value is a role through Pod Identity, and no chart.
type Props struct {
	// Version is the autoscaler's release, a literal of the cluster's minor such as "1.35.2". Default: one for that
	// minor, which later releases of this library keep. In place; with Kubectl, its pods restart.
	Version string
	// ChartVersion is the version of its Helm chart. Default: one that suits the release, and is kept likewise.
	// In place; with Kubectl, its pods restart.
	ChartVersion string
	// Namespace is where it runs. With Kubectl it is create-only: Helm would make a second release and leave the
	// first. Default: kube-system.
	Namespace string

	// IRSA gives it its role as in eks.PodIdentityProps. Default: Pod Identity. Replaces the role, unless RoleName is set.
	IRSA bool
	// OIDCProviderArn is IRSA through the provider that it names. Default: none. Setting or clearing it replaces the
	// role, as IRSA does.
	OIDCProviderArn string
	// RoleName names its role. A change replaces that. Default: cluster-autoscaler-<cluster> under IRSA, otherwise
	// one from CloudFormation.
	RoleName string
	// PermissionsBoundary is the ARN of a boundary for its role. Default: none. In place.
	PermissionsBoundary string
	// AttachToNodeRole gets the policy instead, and no role is made. The autoscaler must then run on nodes of that role
	// with eks.IMDSPods, where every other pod has its permissions too. Default: a role of its own. Setting or clearing
	// it replaces that role.
	AttachToNodeRole eks.INodeRole

	// Kubectl installs the chart. Default: only IAM is set up, and HelmValues gives you the rest. In place; removing it
	// uninstalls the chart.
	Kubectl *kubectl.Props
	// ExtraHelmValues is more Helm values, as YAML or JSON. Default: none. In place; with Kubectl, its pods restart.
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

// New defines Cluster Autoscaler for a cluster, in any stack. It can resize that cluster's groups and no other's.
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

// HelmValues returns the values for the cluster-autoscaler chart as YAML with no tokens.
// They hold awsRegion only when the stack has a region; otherwise add it.
func (a *Autoscaler) HelmValues() string {
	return controller.ForGitOps(a.site, a.values(a.site.Stack.Region))
}

// ChartVersion returns the version of the chart that the values are for.
func (a *Autoscaler) ChartVersion() string { return a.chartVersion }

// Controller returns the autoscaler's identity, or nil with AttachToNodeRole.
func (a *Autoscaler) Controller() *eks.PodIdentity { return a.identity }

// NodePolicy returns the policy on AttachToNodeRole, or nil without one.
func (a *Autoscaler) NodePolicy() *eks.NodePolicy { return a.policy }

// Chart returns the chart, or nil without Kubectl.
func (a *Autoscaler) Chart() awseksv2.HelmChart { return a.chart }

// Kubectl returns what installs the chart, for more charts and manifests in the same stack, or nil without Kubectl.
func (a *Autoscaler) Kubectl() awseksv2.ICluster { return a.kubectl }

// ToString returns the construct's path.
func (a *Autoscaler) ToString() *string { return a.Node().Path() }
