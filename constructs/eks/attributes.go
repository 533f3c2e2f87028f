package eks

import (
	"encoding/base64"
	"net/netip"
	"regexp"
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/contract"
	"github.com/ekskit/ekskit/internal/iamdoc"
	"github.com/ekskit/ekskit/internal/token"
)

// ClusterAttributes describes a cluster created by eksctl, Terraform or the console; `aws eks describe-cluster` shows
// the values. Only Name and Version are required. If another field turns out to be needed, synthesis reports which.
type ClusterAttributes struct {
	// Name is the cluster's name, a literal. Required. A change replaces every resource created for the cluster.
	Name string
	// Version is the cluster's Kubernetes version, a literal. Nodegroups follow it. Required. Rolls those nodegroups.
	Version string
	// IPFamily is the cluster's address family. Default: IPv4. A change rolls the groups with an ImageID, and changes
	// the CNI policy of roles that the library creates.
	IPFamily IPFamily
	// AuthenticationMode is the cluster's authentication mode. Default: AuthAPI. In place: it decides only whether
	// access entries are created.
	AuthenticationMode AuthenticationMode
	// NodeRoleArn is the ARN, including the path, of an existing role for nodegroups that set no NodeRole.
	// Default: unknown. Replaces those groups.
	NodeRoleArn string
	// PrivateSubnets lists the default subnets for nodes. Default: unknown. Replaces the nodegroups that use them.
	PrivateSubnets []Subnet
	// PublicSubnets is for the nodegroups that ask for public subnets. Default: unknown. Replaces those groups.
	PublicSubnets []Subnet
	// VpcID is the cluster's VPC. Default: unknown. Replaces the security groups that you create in the VPC.
	VpcID string
	// SecurityGroupID is the cluster security group. Nodegroups with security groups of their own need it.
	// Default: unknown. Rolls those groups.
	SecurityGroupID string
	// Endpoint is the URL of the Kubernetes API. Nodegroups with an ImageID need it. Default: unknown. Rolls those
	// groups.
	Endpoint string
	// CertificateAuthority is the API's CA certificate, in base64. Nodegroups with an ImageID need it.
	// Default: unknown. Rolls those groups.
	CertificateAuthority string
	// ServiceCIDR is the address range of Kubernetes services. AL2023 nodegroups with an ImageID need it.
	// Default: unknown. Rolls those groups.
	ServiceCIDR string
	// OIDCIssuer is the URL of the cluster's OpenID Connect issuer. IRSA needs it. Default: unknown. In place.
	OIDCIssuer string
}

// Validate returns every problem that can be found without an app.
func (a ClusterAttributes) Validate() error { return check.Props(a, ClusterAttributes.check) }

func (a ClusterAttributes) identity() identity {
	return identity{a.Name, a.Version, a.IPFamily, a.AuthenticationMode}
}

var httpsURL = regexp.MustCompile(`^https://[\w.:/-]+$`)

func (a ClusterAttributes) check(l *check.List) {
	a.identity().check(l)
	checkExistingRole(l, "NodeRole", false, a.NodeRoleArn)
	checkSubnets(l, "PrivateSubnets", a.PrivateSubnets)
	checkSubnets(l, "PublicSubnets", a.PublicSubnets)
	check.ID(l, "VpcID", a.VpcID, "vpc")
	check.ID(l, "SecurityGroupID", a.SecurityGroupID, "sg")
	for _, url := range [][2]string{{"Endpoint", a.Endpoint}, {"OIDCIssuer", a.OIDCIssuer}} {
		if token.Literal(url[1]) != "" && !httpsURL.MatchString(url[1]) {
			l.Report(check.AttributeSyntax, url[0], "%q is not an https URL. Copy it from `aws eks describe-cluster`.", url[1])
		}
	}
	if _, err := base64.StdEncoding.DecodeString(token.Literal(a.CertificateAuthority)); err != nil {
		l.Report(check.AttributeSyntax, "CertificateAuthority", "is not base64. Copy certificateAuthority.data from `aws eks describe-cluster`, without decoding it.")
	}
	checkKnownServiceCIDR(l, a.ServiceCIDR, a.IPFamily)
}

// checkKnownServiceCIDR checks the service range of a cluster that already has one.
func checkKnownServiceCIDR(l *check.List, cidr string, family IPFamily) {
	if block, err := netip.ParsePrefix(cidr); token.Literal(cidr) != "" && (err != nil || block.Addr().Is6() != (family == IPv6)) {
		l.Report(check.InvalidCIDR, "ServiceCIDR", "%q is not a CIDR block of the cluster's IPFamily. Copy it from `aws eks describe-cluster`.", cidr)
	}
}

// ClusterFromAttributes describes an existing cluster in the account and region of scope's stack. It creates no
// resources, and the result works from any stack of the app.
func ClusterFromAttributes(scope constructs.Construct, id string, attributes *ClusterAttributes) ICluster {
	site, a := cdkapp.NewSite(scope, id), cdkapp.Props(attributes)
	c := newClusterView(site, a.identity())
	valid := site.Check(func(l *check.List) {
		a.check(l)
		checkSameAccount(l, "NodeRoleArn", a.NodeRoleArn, site.Stack)
	})
	if !valid {
		a = ClusterAttributes{}
	}
	arn := iamdoc.ARN{Partition: site.Partition(), Service: "eks", Region: *awscdk.Aws_REGION(), Account: *awscdk.Aws_ACCOUNT_ID(), Resource: "cluster/" + c.name}
	v := entries{
		contract.ClusterName: c.name, contract.ClusterARN: arn.String(),
		contract.SecurityGroup: a.SecurityGroupID, contract.VPC: a.VpcID, contract.OIDCIssuer: a.OIDCIssuer,
		contract.Endpoint: a.Endpoint, contract.CertificateAuthority: a.CertificateAuthority,
		contract.RoleARN(""): a.NodeRoleArn, contract.RoleName(""): roleNameIn(a.NodeRoleArn),
	}
	v.addServices(a.ServiceCIDR, c.family)
	nodeSubnets{private: a.PrivateSubnets, public: a.PublicSubnets}.addTo(v)
	c.feed.hold(v, valid)
	c.feed.privateSubnets = slices.Clone(a.PrivateSubnets)
	c.nodeRole = &roleView{feed: c.feed, clusterName: c.name}
	return c
}
