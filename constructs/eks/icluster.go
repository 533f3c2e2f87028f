package eks

import (
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/constructs-go/constructs/v10"
)

// ICluster is a read-only view of a cluster. Nothing done through it changes the cluster's stack or aws-auth.
//
// The methods that take a scope return a value for use in that scope's stack: a direct reference in the cluster's own
// stack, and an export or SSM parameter elsewhere. These methods also make scope's stack deploy after the cluster's
// stack. Only this package implements the interface, so it can gain methods.
type ICluster interface {
	// Name is the cluster's name, as a literal.
	Name() string
	// Version is the control plane's Kubernetes version, as a literal.
	Version() string
	// Pins is the path of the file of pins as it was given, or "".
	Pins() string
	// IPFamily is the address family of pods and services.
	IPFamily() IPFamily
	// AuthenticationMode tells whether the cluster supports access entries.
	AuthenticationMode() AuthenticationMode
	// AutoMode tells whether the cluster has Auto Mode on.
	AutoMode() bool
	// PrefixDelegation tells whether nodes get their pods' addresses in blocks of 16.
	PrefixDelegation() bool
	// CustomNetworking tells whether pods have other subnets than their nodes.
	CustomNetworking() bool
	// NodeRole is the role that nodegroups share unless they are given another.
	NodeRole() INodeRole

	// Ref is the cluster's name as a deploy-time value. A resource that uses Ref waits for the cluster, and keeps the
	// cluster from being deleted.
	Ref(scope constructs.Construct) string
	// Arn is the cluster's ARN.
	Arn(scope constructs.Construct) string
	// SecurityGroupID is the security group that EKS created for the control plane and the nodes.
	SecurityGroupID(scope constructs.Construct) string
	// SecurityGroup is the cluster security group as a CDK object, as in
	// db.Connections().AllowFrom(cluster.SecurityGroup(stack), ...). Rules that are added to it are created in scope's
	// stack.
	SecurityGroup(scope constructs.Construct) awsec2.ISecurityGroup
	// VpcID is the cluster's VPC.
	VpcID(scope constructs.Construct) string
	// Vpc is the cluster's VPC as a CDK object. In the cluster's own stack the object is complete, unless the VPC was
	// given by id. Otherwise the object has only the VPC's id and the private node subnets, which must exist. When the
	// cluster is in another stack, the subnets come as one list, which is enough for a security group, a database
	// instance or a function. Load balancers, Aurora, EFS, endpoints and selecting by zone need [ImportVpc]. A selection
	// by zone or filter that finds no subnet raises a warning, and CDK refuses an absent type or group.
	Vpc(scope constructs.Construct) awsec2.IVpc
	// SubnetIDs is a selection of the node subnets. The result may be a single list token, so pass on the whole slice.
	SubnetIDs(scope constructs.Construct, selection SubnetSelection) []string
	// Endpoint is the URL of the Kubernetes API.
	Endpoint(scope constructs.Construct) string
	// CertificateAuthority is the API's CA certificate, in base64.
	CertificateAuthority(scope constructs.Construct) string
	// ServiceCIDR is the address range of Kubernetes services.
	ServiceCIDR(scope constructs.Construct) string
	// DNSAddress is the address of cluster DNS.
	DNSAddress(scope constructs.Construct) string
	// OIDCIssuer is the URL of the cluster's OpenID Connect issuer.
	OIDCIssuer(scope constructs.Construct) string
	// OIDCProviderArn is the ARN of the issuer's IAM OIDC provider, which exists only if it has been created.
	OIDCProviderArn(scope constructs.Construct) string

	view() *clusterView
}

// IPFamily is the address family of pods and services.
type IPFamily string

// The address families. The zero value means IPv4.
const (
	IPv4 IPFamily = "ipv4"
	IPv6 IPFamily = "ipv6"
)

// AuthenticationMode is where a cluster looks up IAM principals.
type AuthenticationMode string

// The authentication modes. A live cluster can change only from AuthConfigMap toward AuthAPI.
const (
	AuthAPI             AuthenticationMode = "API"
	AuthAPIAndConfigMap AuthenticationMode = "API_AND_CONFIG_MAP"
	AuthConfigMap       AuthenticationMode = "CONFIG_MAP"
)
