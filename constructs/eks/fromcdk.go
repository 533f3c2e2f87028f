package eks

import (
	"cmp"
	"reflect"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseksv2"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/ekskit/ekskit/constructs/findings"
	"github.com/ekskit/ekskit/constructs/internal/crossstack"
	"github.com/ekskit/ekskit/constructs/internal/objects"
	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/contract"
	"github.com/ekskit/ekskit/internal/facts"
	"github.com/ekskit/ekskit/internal/nils"
	"github.com/ekskit/ekskit/internal/rules"
	"github.com/ekskit/ekskit/internal/spec"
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

// createdCDKCluster is what the Cluster of either package has, and an imported one lacks.
type createdCDKCluster interface {
	ClusterOpenIdConnectIssuerUrl() *string
	PhysicalName() *string
}

// FromCDKProps supplies the values that cannot be read from a CDK cluster at synthesis.
type FromCDKProps struct {
	// Name is the cluster's name, a literal. Other stacks and apps find the cluster by it. Required. Create-only once
	// another stack reads the cluster, because the export names contain the cluster's name.
	Name string
	// Version is the cluster's Kubernetes version, a literal. Nodegroups follow it. Required. Rolls those nodegroups.
	// To go back, lower the nodegroups' Version first.
	Version string
	// Pins is the path of the file that `ekskit update` writes, as in ClusterProps. Default: no pins. A new pin
	// updates its add-on in place, or rolls the groups that run its image.
	Pins string
	// AuthenticationMode is the cluster's authentication mode. Default: for awseks, the cluster's own setting, or else
	// AuthConfigMap as in CDK; for awseksv2, AuthAPI. In place: it decides only whether access entries are created. A
	// live cluster can only change toward AuthAPI.
	AuthenticationMode AuthenticationMode
	// AutoMode says that the cluster has Auto Mode on, which custom pools need. It also makes Karpenter retain the
	// chart of its CRDs. Default: false. In place.
	AutoMode bool
	// PrefixDelegation says that the cluster's VPC CNI has prefix delegation on. Default: false. Rolls the nodes whose
	// maximum of pods the library sets: self-managed groups, nodegroups with an ImageID, and Karpenter's.
	PrefixDelegation bool
	// CustomNetworking says that the cluster's pods have other subnets than their nodes. Default: false. Rolls
	// self-managed groups and nodegroups with an ImageID, and restarts Karpenter.
	CustomNetworking bool
	// ServiceCIDR is the address range of Kubernetes services. Self-managed groups and nodegroups with an ImageID need
	// it. Default: unknown. Rolls those groups.
	ServiceCIDR string
	// PrivateSubnets lists the default subnets for nodes. Default: the VPC's private subnets, or else its isolated
	// ones. Replaces the nodegroups that use them.
	PrivateSubnets []Subnet
	// PublicSubnets is for the nodegroups that ask for public subnets. Default: the VPC's public subnets. Replaces
	// those groups.
	PublicSubnets []Subnet
	// PrivateSubnetGroup gives PrivateSubnets as the name of one of the VPC's subnet groups. Default: none. Replaces the
	// nodegroups that use them.
	PrivateSubnetGroup string
	// PublicSubnetGroup does the same for PublicSubnets. Default: none. Replaces the nodegroups that use them.
	PublicSubnetGroup string
	// NodeRole describes the role that nodegroups share, which is created in scope's stack.
	NodeRole NodeRoleProps
}

// Validate returns every error that can be found without an app.
func (p FromCDKProps) Validate() error { return check.Props(p, FromCDKProps.check) }

// Findings returns the errors of Validate and the warnings, as values.
func (p FromCDKProps) Findings() []findings.Finding {
	return check.Found[findings.Finding](p, FromCDKProps.check)
}

func (p FromCDKProps) check(l *check.List) {
	family := IPv4
	if strings.Contains(p.ServiceCIDR, "::") {
		family = IPv6 // only the cluster can tell
	}
	rules.CDKCluster(l, p.spec(objects.Reader{}, family, p.AuthenticationMode))
}

func (p FromCDKProps) spec(r objects.Reader, family IPFamily, mode AuthenticationMode) *spec.CDKCluster {
	identity := ImportProps{
		Name: p.Name, Version: p.Version, Pins: p.Pins, IPFamily: family, AuthenticationMode: mode, AutoMode: p.AutoMode,
		PrefixDelegation: p.PrefixDelegation, CustomNetworking: p.CustomNetworking,
	}
	return &spec.CDKCluster{
		ClusterIdentity: identity.spec(), ServiceCIDR: p.ServiceCIDR, NodeRole: *p.NodeRole.spec(r),
		NodeSubnetChoice: spec.NodeSubnetChoice{
			PrivateSubnets: subnetSpecs(p.PrivateSubnets), PublicSubnets: subnetSpecs(p.PublicSubnets),
			PrivateSubnetGroup: p.PrivateSubnetGroup, PublicSubnetGroup: p.PublicSubnetGroup,
		},
	}
}

// ClusterFromCDK adapts a cluster from CDK's own constructs, and creates a shared node role for it.
//
// Call ClusterFromCDK in the stack that creates the cluster. It then publishes the same values as NewCluster, so other
// stacks can add nodegroups and other apps can call ImportCluster. For a cluster that uses only aws-auth, see package
// awsauth.
func ClusterFromCDK(scope constructs.Construct, id string, cluster CDKCluster, props *FromCDKProps) ICluster {
	site, p := cdkapp.NewSiteInStack(scope, id), cdkapp.Props(props)
	cluster = nils.Plain(cluster)
	family := IPv4
	if stated, _ := enumOf(cluster, "IpFamily"); stated == "IP_V6" {
		family = IPv6
	}
	s := p.spec(objects.ReaderAt(site), family, cmp.Or(p.AuthenticationMode, authenticationModeOf(cluster)))
	if s.Object = describeCDKCluster(site, cluster); cluster != nil {
		_ = cdkapp.Try(func() { s.Vpc = objects.ReaderAt(site).Vpc(cluster.Vpc()) }) // an import may have no VPC
	}
	c := newClusterView(site, s.ClusterIdentity)
	valid := site.Check(func(l *check.List) {
		if rules.CDKCluster(l, s); cluster == nil {
			l.Report(check.Required, "", "the cluster is nil. Pass an awseks or awseksv2 cluster.")
		}
	})
	var v crossstack.Values
	if valid {
		v = valuesOfCDKCluster(cluster, s)
	} else {
		p = FromCDKProps{}
	}
	if c.AuthenticationMode() == AuthConfigMap {
		p.NodeRole.AccessEntry = cmp.Or(p.NodeRole.AccessEntry, AccessEntryNone)
	}
	if s.Object == nil || !s.Object.Created || s.Object.InOtherStack {
		c.setValues(site, v, facts.Cluster{Source: facts.Described, Invalid: !valid})
		c.nodeRole = NewNodeRole(site.Construct, sharedRoleID, c, &p.NodeRole)
		return c
	}
	c.setValues(site, v, facts.Cluster{Source: facts.CreatedByCDK, Invalid: !valid, Network: existingNetworkFact(site, v.Entries[contract.VPC], s.Vpc, s.NodeSubnets())})
	c.nodeRole = newSharedNodeRole(site.Construct, c, p.NodeRole)
	objects.DeclareManifests(site, c.ref(), *cluster.ClusterName())
	return c
}

func describeCDKCluster(site cdkapp.Site, cluster CDKCluster) *spec.CDKClusterObject {
	if cluster == nil {
		return nil
	}
	object := &spec.CDKClusterObject{Path: *cluster.Node().Path(), Name: *cluster.ClusterName()}
	if created, ok := cluster.(createdCDKCluster); ok {
		object.Name = cdkapp.Maybe(created.PhysicalName) // ClusterName is a token there
		object.Created, object.InOtherStack = true, !cdkapp.At(awscdk.Stack_Of(cluster)).DeploysWith(site)
	}
	if resource, plain := cdkapp.ChildOf[awseksv2.CfnCluster](cluster); plain {
		object.Version = cdkapp.Maybe(resource.Version)
	}
	return object
}

func valuesOfCDKCluster(cluster CDKCluster, s *spec.CDKCluster) crossstack.Values {
	v := crossstack.NewValues(map[contract.Entry]string{
		contract.ClusterName:          *cluster.ClusterName(),
		contract.ClusterARN:           *cluster.ClusterArn(),
		contract.SecurityGroup:        cdkapp.Maybe(cluster.ClusterSecurityGroupId),
		contract.Endpoint:             cdkapp.Maybe(cluster.ClusterEndpoint),
		contract.CertificateAuthority: cdkapp.Maybe(cluster.ClusterCertificateAuthorityData),
	})
	if created, ok := cluster.(createdCDKCluster); ok {
		v.Entries[contract.OIDCIssuer] = *created.ClusterOpenIdConnectIssuerUrl()
	}
	v.AddServices(s.ServiceCIDR, s.IPFamily == spec.IPv6)
	if s.Vpc != nil {
		v.Entries[contract.VPC], v.Vpc = s.Vpc.ID, cluster.Vpc
		v.AddRange("", s.Vpc.Block)
	}
	v.AddSubnets(s.NodeSubnets(), false)
	return v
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
