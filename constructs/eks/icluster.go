package eks

import (
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/contract"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/nils"
	"github.com/ekskit/ekskit/internal/text"
	"github.com/ekskit/ekskit/internal/token"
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
	// IPFamily is the address family of pods and services.
	IPFamily() IPFamily
	// AuthenticationMode tells whether the cluster supports access entries.
	AuthenticationMode() AuthenticationMode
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
	// instance, a function or an internal load balancer. Selecting by zone then finds no subnets, and Aurora and EFS
	// need subnets picked from SubnetIDs with Fn_Select.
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

// clusterView implements ICluster for all four sources.
type clusterView struct {
	name     string
	minor    kube.Minor // zero after a reported error, and until a lookup has run
	family   IPFamily
	auth     AuthenticationMode
	feed     *feed
	nodeRole INodeRole
	// awaitsLookup is set when the fields above stand in for values that have not been looked up yet.
	awaitsLookup bool
}

// identity is what every source of a cluster states.
type identity struct {
	name, version string
	family        IPFamily
	auth          AuthenticationMode
}

func (i identity) check(l *check.List) {
	switch {
	case i.name == "":
		l.Report(check.Required, "Name", "is missing. Name the cluster: other stacks find it by that name.")
	case !check.Literal(l, "Name", i.name):
	case !kube.IsEKSName(i.name, maxClusterName):
		l.Report(check.ClusterName, "Name", "EKS refuses %q. Use 1 to 100 letters, digits, '-' and '_', beginning with a letter or digit.", i.name)
	}
	kube.CheckVersion(l, "Version", i.version)
	check.OneOf(l, "IPFamily", i.family, IPv4, IPv6)
	check.OneOf(l, "AuthenticationMode", i.auth, AuthAPI, AuthAPIAndConfigMap, AuthConfigMap)
}

const maxClusterName = 100

// newClusterView replaces what check refused, so that one mistake does not cause others.
func newClusterView(site cdkapp.Site, i identity) *clusterView {
	c := &clusterView{name: i.name, minor: kube.ParseMinor(i.version), family: IPv4, auth: AuthAPI}
	c.awaitsLookup = slices.ContainsFunc([]string{i.name, i.version, string(i.family), string(i.auth)}, token.IsPlaceholder)
	if !kube.IsEKSName(i.name, maxClusterName) {
		c.name = "invalid-" + text.Hash(site.Path)
	}
	if i.family == IPv6 {
		c.family = IPv6
	}
	if i.auth == AuthConfigMap || i.auth == AuthAPIAndConfigMap {
		c.auth = i.auth
	}
	c.feed = &feed{site: site, cluster: c.name, subject: "the cluster " + c.name, clusterView: c}
	return c
}

// viewOf opens the cluster argument of a constructor. A nil or empty one is reported and replaced.
func viewOf(site cdkapp.Site, cluster ICluster) *clusterView {
	if !nils.Is(cluster) && cluster.view() != nil {
		return cluster.view()
	}
	site.Check(check.NilCluster)
	c := newClusterView(site, identity{})
	c.feed.hold(nil, false)
	c.nodeRole = &roleView{feed: c.feed, clusterName: c.name}
	return c
}

// owned returns the Cluster behind the view, when this app makes it and its props were accepted.
func (c *clusterView) owned() *Cluster {
	if source := c.feed.source(); source != nil && !source.broken {
		return source.madeCluster
	}
	return nil
}

func (c *clusterView) view() *clusterView                     { return c }
func (c *clusterView) Name() string                           { return c.name }
func (c *clusterView) IPFamily() IPFamily                     { return c.family }
func (c *clusterView) AuthenticationMode() AuthenticationMode { return c.auth }
func (c *clusterView) NodeRole() INodeRole                    { return c.nodeRole }

func (c *clusterView) Version() string {
	if c.minor == 0 {
		return ""
	}
	return c.minor.String()
}

func (c *clusterView) Ref(scope constructs.Construct) string {
	return c.feed.read(readerAt(scope), contract.ClusterName)
}

func (c *clusterView) Arn(scope constructs.Construct) string {
	return c.feed.read(readerAt(scope), contract.ClusterARN)
}

func (c *clusterView) SecurityGroupID(scope constructs.Construct) string {
	return c.feed.read(readerAt(scope), contract.SecurityGroup)
}

func (c *clusterView) VpcID(scope constructs.Construct) string {
	return c.feed.read(readerAt(scope), contract.VPC)
}

func (c *clusterView) SubnetIDs(scope constructs.Construct, selection SubnetSelection) []string {
	site := readerAt(scope)
	site.Check(selection.check)
	return c.subnetIDs(site, selection)
}

func (c *clusterView) Endpoint(scope constructs.Construct) string {
	return c.feed.read(readerAt(scope), contract.Endpoint)
}

func (c *clusterView) CertificateAuthority(scope constructs.Construct) string {
	return c.feed.read(readerAt(scope), contract.CertificateAuthority)
}

func (c *clusterView) ServiceCIDR(scope constructs.Construct) string {
	return c.feed.read(readerAt(scope), contract.ServiceCIDR)
}

func (c *clusterView) DNSAddress(scope constructs.Construct) string {
	return c.feed.read(readerAt(scope), contract.DNSAddress)
}

func (c *clusterView) OIDCIssuer(scope constructs.Construct) string {
	return c.feed.read(readerAt(scope), contract.OIDCIssuer)
}

func (c *clusterView) OIDCProviderArn(scope constructs.Construct) string {
	issuer := readerAt(scope).After(c.OIDCIssuer(scope), "https://")
	return "arn:" + *awscdk.Aws_PARTITION() + ":iam::" + *awscdk.Aws_ACCOUNT_ID() + ":oidc-provider/" + issuer
}
