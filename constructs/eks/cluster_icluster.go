package eks

import (
	"errors"

	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/constructs-go/constructs/v10"
)

// Cluster forwards ICluster by hand, because jsii cannot subclass a struct that embeds an unexported type.

var _ ICluster = (*Cluster)(nil)

func (c *Cluster) view() *clusterView {
	if c == nil {
		return nil
	}
	return c.cluster
}

func (c *Cluster) made() *clusterView {
	if c.view() == nil {
		panic(errors.New("ekskit: this Cluster is nil or empty. Use the one that eks.NewCluster returns"))
	}
	return c.cluster
}

// Name returns the cluster's name, as a literal.
func (c *Cluster) Name() string { return c.made().Name() }

// Version returns the Kubernetes version, as a literal.
func (c *Cluster) Version() string { return c.made().Version() }

// Pins returns the path of the file of pins as it was given, or "".
func (c *Cluster) Pins() string { return c.made().Pins() }

// IPFamily returns the address family of pods and services.
func (c *Cluster) IPFamily() IPFamily { return c.made().IPFamily() }

// AuthenticationMode returns where the cluster looks up IAM principals.
func (c *Cluster) AuthenticationMode() AuthenticationMode { return c.made().AuthenticationMode() }

// AutoMode reports whether the cluster has Auto Mode on.
func (c *Cluster) AutoMode() bool { return c.made().AutoMode() }

// PrefixDelegation reports whether nodes get their pods' addresses in blocks of 16.
func (c *Cluster) PrefixDelegation() bool { return c.made().PrefixDelegation() }

// CustomNetworking reports whether pods have other subnets than their nodes.
func (c *Cluster) CustomNetworking() bool { return c.made().CustomNetworking() }

// NodeRole returns the role that nodegroups share.
func (c *Cluster) NodeRole() INodeRole { return c.made().NodeRole() }

// Ref returns the name as a deploy-time value, for scope's stack.
func (c *Cluster) Ref(scope constructs.Construct) string { return c.made().Ref(scope) }

// Arn returns the cluster's ARN, for scope's stack.
func (c *Cluster) Arn(scope constructs.Construct) string { return c.made().Arn(scope) }

// SecurityGroupID returns the security group of the control plane and the nodes, for scope's stack.
func (c *Cluster) SecurityGroupID(scope constructs.Construct) string {
	return c.made().SecurityGroupID(scope)
}

// SecurityGroup returns the cluster security group as a CDK object. Rules added to it are created in scope's stack.
func (c *Cluster) SecurityGroup(scope constructs.Construct) awsec2.ISecurityGroup {
	return c.made().SecurityGroup(scope)
}

// Vpc returns the VPC as a CDK object for scope's stack. [ICluster] says which parts of the VPC other stacks can use.
func (c *Cluster) Vpc(scope constructs.Construct) awsec2.IVpc { return c.made().Vpc(scope) }

// VpcID returns the VPC's id, for scope's stack.
func (c *Cluster) VpcID(scope constructs.Construct) string { return c.made().VpcID(scope) }

// Endpoint returns the URL of the Kubernetes API, for scope's stack.
func (c *Cluster) Endpoint(scope constructs.Construct) string { return c.made().Endpoint(scope) }

// CertificateAuthority returns the API's CA certificate in base64, for scope's stack.
func (c *Cluster) CertificateAuthority(scope constructs.Construct) string {
	return c.made().CertificateAuthority(scope)
}

// ServiceCIDR returns the range of Kubernetes services, for scope's stack.
func (c *Cluster) ServiceCIDR(scope constructs.Construct) string { return c.made().ServiceCIDR(scope) }

// DNSAddress returns the address of cluster DNS, for scope's stack.
func (c *Cluster) DNSAddress(scope constructs.Construct) string { return c.made().DNSAddress(scope) }

// OIDCIssuer returns the URL of the OpenID Connect issuer, for scope's stack.
func (c *Cluster) OIDCIssuer(scope constructs.Construct) string { return c.made().OIDCIssuer(scope) }

// OIDCProviderArn returns the ARN of the issuer's IAM OIDC provider, for scope's stack.
func (c *Cluster) OIDCProviderArn(scope constructs.Construct) string {
	return c.made().OIDCProviderArn(scope)
}

// SubnetIDs returns a selection of the node subnets, for scope's stack. The result may be a single list token.
func (c *Cluster) SubnetIDs(scope constructs.Construct, selection SubnetSelection) []string {
	return c.made().SubnetIDs(scope, selection)
}
