package addons

import (
	"cmp"
	"strings"

	"github.com/aws/constructs-go/constructs/v10"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/findings"
	"github.com/ekskit/ekskit/constructs/kubectl"
	"github.com/ekskit/ekskit/internal/catalog"
	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/facts"
	"github.com/ekskit/ekskit/internal/rules"
	"github.com/ekskit/ekskit/internal/token"
	"github.com/ekskit/ekskit/internal/values"
)

// LoadBalancerControllerProps describes the AWS Load Balancer Controller. Version is required.
type LoadBalancerControllerProps struct {
	// Version is the controller's release, a literal from 2.7.0 on. It picks the chart and the policy. Required. In place,
	// but Helm does not upgrade the controller's CRDs.
	Version string
	// PolicyVersion picks the policy of another release. Set it for a Version that the library does not know, or to a newer
	// release before GitOps upgrades the chart. A newer policy serves every older release. Default: Version. In place.
	PolicyVersion string
	// TargetGroupArns lists target groups that the controller did not create, and that a TargetGroupBinding may name. An
	// ARN may hold wildcards. Default: none. In place.
	TargetGroupArns []string
	// IsolatedVpc turns off WAF and Shield, for a controller with no route to the internet. Default: false. In place.
	IsolatedVpc bool
	// Namespace is where the controller runs. Default: kube-system. Create-only with Kubectl, because Helm would install a
	// second release and leave the first. Without Kubectl, replaces the Pod Identity association.
	Namespace string
	// Identity is how the controller gets its role.
	Identity Identity

	// Kubectl installs the chart, with the stack's shared function. Default: you install the chart with HelmValues. In place;
	// removing Kubectl uninstalls the chart.
	Kubectl *kubectl.Props
	// ExtraHelmValues adds Helm values, as YAML or JSON. Default: none. In place.
	ExtraHelmValues string
	// Mirror is your own copy of the chart and the image.
	Mirror eks.Mirror
}

// Validate returns every error that can be found without an app or the cluster.
func (p LoadBalancerControllerProps) Validate() error {
	return check.Props(p, LoadBalancerControllerProps.check)
}

// Findings returns the errors of Validate and the warnings, as values.
func (p LoadBalancerControllerProps) Findings() []findings.Finding {
	return check.Found[findings.Finding](p, LoadBalancerControllerProps.check)
}

func (p LoadBalancerControllerProps) check(l *check.List) { p.judge(alone(l)) }

func (p LoadBalancerControllerProps) judge(j judge) values.Tree {
	rules.LoadBalancerVersion(j.List, p.Version, p.PolicyVersion)
	j.arns("TargetGroupArns", p.TargetGroupArns, "elasticloadbalancing", "targetgroup/")
	j.identity(p.Identity)
	options := p.options()
	options.version = catalog.LoadBalancerController.NewestChart // Version has been judged as a release
	return j.chart(catalog.LoadBalancerController, options, p.reserved(""))
}

func (p LoadBalancerControllerProps) options() chartOptions {
	return chartOptions{version: catalog.LoadBalancerChart(p.Version), namespace: p.Namespace, extraValues: p.ExtraHelmValues, kubectl: p.Kubectl, mirror: p.Mirror}
}

// reserved includes the feature gates that need other permissions than the policy has.
func (p LoadBalancerControllerProps) reserved(cluster string) map[string]string {
	const gate = "controllerConfig.featureGates."
	return map[string]string{
		"clusterName": cluster, "serviceAccount.create": "true", "serviceAccount.name": catalog.LoadBalancerController.ServiceAccount(), "image.tag": "v" + strings.TrimPrefix(p.Version, "v"),
		gate + "ListenerRulesTagging": "true", gate + "EnableRGTAPI": "false", gate + "GlobalAcceleratorController": "false", gate + "EnableCertificateManagement": "false",
	}
}

// LoadBalancerController is the AWS Load Balancer Controller.
type LoadBalancerController struct{ Controller }

// NewLoadBalancerController defines the controller that gives Ingresses, Services and Gateways their load balancers. Apart
// from WAF and Shield, it can change only the balancers that bear this cluster's tag, and only the security groups of its VPC.
// Targets are pods, and not nodes, unless an object says otherwise.
func NewLoadBalancerController(scope constructs.Construct, id string, cluster eks.ICluster, props *LoadBalancerControllerProps) *LoadBalancerController {
	c := &LoadBalancerController{}
	p := begin(c, scope, id, cluster, catalog.LoadBalancerController, props)
	i := &c.installer
	if installation := c.configureChart(p.options(), p.reserved(i.Cluster.Name())); !p.IsolatedVpc {
		installation.NeedsInternet = "WAF and Shield"
	}
	releases := catalog.LoadBalancerUpTo(cmp.Or(p.PolicyVersion, p.Version))
	if releases == nil { // the props were refused
		releases = catalog.LoadBalancerReleases
	}
	grants := catalog.LoadBalancerGrants{Releases: releases, TargetGroups: p.TargetGroupArns, NoFirewalls: p.IsolatedVpc}
	c.addIdentity(p.Identity, catalog.LoadBalancerPolicy(c.scope(), grants), "")
	if i.Overrides["enableCertManager"] == true {
		i.Turn.Needs = catalog.CertManager
	}
	c.installChart(p.options(), func(forGitOps bool) values.Tree { return c.values(p, forGitOps) })

	cdkapp.Declare(i.Site, &facts.LoadBalancerController{ClusterRef: i.ClusterRef(), InstallsChart: c.chart != nil})
	c.declareGrants(p.Identity, "TargetGroupArns", p.TargetGroupArns)
	return c
}

func (c *LoadBalancerController) values(p LoadBalancerControllerProps, forGitOps bool) values.Tree {
	i := &c.installer
	tree := values.Tree{"clusterName": i.Cluster.Name(), "defaultTargetType": "ip"}
	// Otherwise each upgrade issues a certificate that the running pods do not serve yet. One chart lacks the setting.
	if c.chartVersion != "3.0.0" {
		tree["keepTLSSecret"] = true
	}
	if i.Cluster.IPFamily() == eks.IPv6 { // an IPv4 balancer cannot reach the pods
		values.Merge(tree, values.At("ingressClassParams.spec.ipAddressType", "dualstack"))
	}
	if p.IsolatedVpc {
		tree["enableShield"], tree["enableWaf"], tree["enableWafv2"] = false, false, false
	}
	switch vpc := i.Cluster.VpcID(i.Site.Construct); {
	case values.Has(i.Overrides, "vpcId"), values.Has(i.Overrides, "vpcTags"):
	case forGitOps && token.In(vpc):
		i.Site.Check(func(l *check.List) { rules.MissingForGitOps(l, "vpcId", "`aws eks describe-cluster`") })
	default:
		tree["vpcId"] = vpc
	}
	return c.withRegion(tree, "region", forGitOps)
}
