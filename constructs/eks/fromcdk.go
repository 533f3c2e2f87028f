package eks

import (
	"cmp"
	"reflect"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseksv2"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/contract"
	"github.com/ekskit/ekskit/internal/nils"
	"github.com/ekskit/ekskit/internal/token"
)

// CDKCluster is what ClusterFromCDK needs. Both awseks.ICluster and awseksv2.ICluster satisfy it.
type CDKCluster interface {
	constructs.IConstruct
	ClusterName() *string
	ClusterArn() *string
	ClusterEndpoint() *string
	ClusterCertificateAuthorityData() *string
	ClusterSecurityGroupId() *string
	Vpc() awsec2.IVpc
}

// madeCDKCluster is what the Cluster of either package has, and an imported one lacks.
type madeCDKCluster interface {
	ClusterOpenIdConnectIssuerUrl() *string
	PhysicalName() *string
}

// FromCDKProps supplies the values that cannot be read from a CDK cluster at synthesis.
type FromCDKProps struct {
	// Name is the cluster's name, a literal. Other stacks and apps find the cluster by it. Required. Create-only once
	// another stack reads the cluster, because the export names contain the cluster's name.
	Name string
	// Version is the cluster's Kubernetes version, a literal. Nodegroups follow it. Required. Rolls those nodegroups.
	Version string
	// AuthenticationMode is the cluster's authentication mode. Default: for awseks, the cluster's own setting, or else
	// AuthConfigMap as in CDK; for awseksv2, AuthAPI. In place: it decides only whether access entries are created.
	AuthenticationMode AuthenticationMode
	// ServiceCIDR is the address range of Kubernetes services. Nodegroups with an ImageID need it. Default: unknown.
	// Rolls those groups.
	ServiceCIDR string
	// PrivateSubnets lists the default subnets for nodes. Default: the VPC's private subnets, or else its isolated
	// ones. Replaces the nodegroups that use them.
	PrivateSubnets []Subnet
	// PublicSubnets is for the nodegroups that ask for public subnets. Default: the VPC's public subnets. Replaces
	// those groups.
	PublicSubnets []Subnet
	// NodeRole describes the role that nodegroups share, which is created in scope's stack.
	NodeRole NodeRoleProps
}

// Validate returns every problem that can be found without an app.
func (p FromCDKProps) Validate() error {
	return check.Props(p, func(p FromCDKProps, l *check.List) {
		family := IPv4
		if strings.Contains(p.ServiceCIDR, "::") {
			family = IPv6 // only the cluster can tell
		}
		p.check(l, identity{p.Name, p.Version, family, p.AuthenticationMode})
	})
}

func (p FromCDKProps) check(l *check.List, cluster identity) {
	cluster.check(l)
	checkKnownServiceCIDR(l, p.ServiceCIDR, cluster.family)
	checkSubnets(l, "PrivateSubnets", p.PrivateSubnets)
	checkSubnets(l, "PublicSubnets", p.PublicSubnets)
	p.NodeRole.check(l.In("NodeRole"))
	p.NodeRole.checkShared(l.In("NodeRole"))
}

// ClusterFromCDK adapts a cluster from CDK's own constructs, and creates a shared node role for it.
//
// Call ClusterFromCDK in the stack that creates the cluster. It then publishes the same values as NewCluster, so other
// stacks can add nodegroups and other apps can call ImportCluster. For a cluster that uses only aws-auth, see package
// awsauth.
func ClusterFromCDK(scope constructs.Construct, id string, cluster CDKCluster, props *FromCDKProps) ICluster {
	site, p := cdkapp.NewSiteInStack(scope, id), cdkapp.Props(props)
	cluster = nils.Plain(cluster)
	stated := identity{p.Name, p.Version, IPv4, cmp.Or(p.AuthenticationMode, authenticationModeOf(cluster))}
	if family, _ := enumOf(cluster, "IpFamily"); family == "IP_V6" {
		stated.family = IPv6
	}
	c := newClusterView(site, stated)
	_, made := cluster.(madeCDKCluster)
	publishes := made && cdkapp.At(awscdk.Stack_Of(cluster)).DeploysWith(site)
	valid := site.Check(func(l *check.List) {
		p.check(l, stated)
		p.checkAgainst(l, cluster, made && !publishes)
	})
	v, subnets := entries{}, nodeSubnets{}
	if valid {
		if v, subnets = p.valuesOf(cluster, c.family); v[contract.VPC] != "" {
			c.feed.vpc = cluster.Vpc
		}
	} else {
		p = FromCDKProps{}
	}
	aliases := subnets.addTo(v)
	c.feed.privateSubnets = subnets.private
	if c.auth == AuthConfigMap && p.NodeRole.AccessEntry == "" {
		p.NodeRole.AccessEntry = AccessEntryNone
		site.Check(func(l *check.List) {
			l.Report(check.AWSAuthUnmapped, "", "the cluster %s uses only aws-auth, and the node role is not mapped there. EKS maps it, and CDK's next rewrite of aws-auth cuts the nodes off. Use awsauth.ClusterFromCDK in the cluster's stack, or switch to API_AND_CONFIG_MAP.", c.name)
		})
	}
	if publishes {
		c.feed.publish(v, valid, aliases)
		c.nodeRole = newSharedNodeRole(site.Construct, c, p.NodeRole)
	} else {
		c.feed.hold(v, valid)
		c.nodeRole = NewNodeRole(site.Construct, sharedRoleID, c, &p.NodeRole)
	}
	return c
}

func (p FromCDKProps) checkAgainst(l *check.List, cluster CDKCluster, inOtherStack bool) {
	if cluster == nil {
		l.Report(check.Required, "", "the cluster is nil. Pass an awseks or awseksv2 cluster.")
		return
	}
	name := *cluster.ClusterName()
	if made, ok := cluster.(madeCDKCluster); ok {
		name = cdkapp.Maybe(made.PhysicalName) // ClusterName is a token there
		if token.Literal(name) == "" {
			l.Report(check.NameGenerated, "Name", "the cluster's own name is only known at deploy time. Nodegroups work, but Karpenter and Cluster Autoscaler would look for %q. Give a new cluster that ClusterName; for a live one, make this its real name and acknowledge this.", p.Name)
		}
	}
	if cdkapp.Differ(name, p.Name) {
		l.Report(check.ImportMismatch, "Name", "is %q, but the cluster is named %q. Make them equal.", p.Name, name)
	}
	if resource, plain := cdkapp.ChildOf[awseksv2.CfnCluster](cluster); plain && cdkapp.Differ(cdkapp.Maybe(resource.Version), p.Version) {
		l.Report(check.ImportMismatch, "Version", "is %s, but the cluster runs %s. Make them equal.", p.Version, *resource.Version())
	}
	if inOtherStack {
		l.Report(check.LiveReference, "", "%s is in another stack, so CDK adds outputs there for as long as this one reads them. Call ClusterFromCDK in the cluster's stack and pass on the result.", *cluster.Node().Path())
	}
}

func (p FromCDKProps) valuesOf(cluster CDKCluster, family IPFamily) (entries, nodeSubnets) {
	v := entries{
		contract.ClusterName:          *cluster.ClusterName(),
		contract.ClusterARN:           *cluster.ClusterArn(),
		contract.SecurityGroup:        cdkapp.Maybe(cluster.ClusterSecurityGroupId),
		contract.Endpoint:             cdkapp.Maybe(cluster.ClusterEndpoint),
		contract.CertificateAuthority: cdkapp.Maybe(cluster.ClusterCertificateAuthorityData),
	}
	if made, ok := cluster.(madeCDKCluster); ok {
		v[contract.OIDCIssuer] = *made.ClusterOpenIdConnectIssuerUrl()
	}
	v.addServices(p.ServiceCIDR, family)
	var subnets nodeSubnets
	v[contract.VPC] = cdkapp.Maybe(func() *string {
		subnets = nodeSubnetsOf(cluster.Vpc())
		return cluster.Vpc().VpcId()
	})
	return v, nodeSubnets{private: firstNonEmpty(p.PrivateSubnets, subnets.private), public: firstNonEmpty(p.PublicSubnets, subnets.public)}
}

func authenticationModeOf(cluster CDKCluster) AuthenticationMode {
	if mode, legacy := enumOf(cluster, "AuthenticationMode"); legacy {
		return cmp.Or(AuthenticationMode(mode), AuthConfigMap)
	}
	return AuthAPI
}

// enumOf calls a getter by name, because its type is in awseks, which users of this package should not have to compile.
func enumOf(cluster CDKCluster, getter string) (value string, exists bool) {
	if cluster == nil {
		return "", false
	}
	method := reflect.ValueOf(cluster).MethodByName(getter)
	if !method.IsValid() {
		return "", false
	}
	return cdkapp.Maybe(func() *string { return new(method.Call(nil)[0].String()) }), true
}
