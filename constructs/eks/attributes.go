package eks

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/ekskit/ekskit/constructs/findings"
	"github.com/ekskit/ekskit/constructs/internal/crossstack"
	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/contract"
	"github.com/ekskit/ekskit/internal/facts"
	"github.com/ekskit/ekskit/internal/iamdoc"
	"github.com/ekskit/ekskit/internal/rules"
	"github.com/ekskit/ekskit/internal/spec"
)

// ClusterAttributes describes a cluster created by eksctl, Terraform or the console; `aws eks describe-cluster` shows
// the values. Only Name and Version are required. If another field turns out to be needed, synthesis reports which.
type ClusterAttributes struct {
	// Name is the cluster's name, a literal. Required. A change replaces every resource created for the cluster.
	Name string
	// Version is the cluster's Kubernetes version, a literal. Nodegroups follow it. Required. Rolls those nodegroups.
	Version string
	// Pins is the path of the file that `ekskit update` writes, as in ClusterProps. Default: no pins. A new pin
	// updates its add-on in place, or rolls the groups that run its image.
	Pins string
	// IPFamily is the cluster's address family. Default: IPv4. In place: the roles that the library creates get another
	// CNI policy. Rolls the AL2 groups with an ImageID.
	IPFamily IPFamily
	// AuthenticationMode is the cluster's authentication mode. Default: AuthAPI. In place: only validation uses it.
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
	// NodeRoleArn is the ARN, including the path, of an existing role for nodegroups that set no NodeRole.
	// Default: unknown. Replaces those groups.
	NodeRoleArn string
	// PrivateSubnets lists the default subnets for nodes. Default: unknown. Replaces the nodegroups that use them.
	PrivateSubnets []Subnet
	// PublicSubnets is for the nodegroups that ask for public subnets. Default: unknown. Replaces those groups.
	PublicSubnets []Subnet
	// VpcID is the cluster's VPC. Default: unknown. Replaces the security groups that you create in the VPC.
	VpcID string
	// VpcCIDR is the VPC's primary range, for ImportVpc. Default: unknown. In place.
	VpcCIDR string
	// SecurityGroupID is the cluster security group. Nodegroups with security groups of their own need it.
	// Default: unknown. Rolls those groups.
	SecurityGroupID string
	// Endpoint is the URL of the Kubernetes API. Self-managed groups and nodegroups with an ImageID need it.
	// Default: unknown. Rolls those groups.
	Endpoint string
	// CertificateAuthority is the API's CA certificate, in base64. Self-managed groups and nodegroups with an ImageID
	// need it. Default: unknown. Rolls those groups.
	CertificateAuthority string
	// ServiceCIDR is the address range of Kubernetes services. Self-managed groups and nodegroups with an ImageID need
	// it, unless they run Bottlerocket. Default: unknown. Rolls those groups.
	ServiceCIDR string
	// OIDCIssuer is the URL of the cluster's OpenID Connect issuer. IRSA needs it. Default: unknown. In place.
	OIDCIssuer string
}

// Validate returns every error that can be found without an app.
func (a ClusterAttributes) Validate() error { return check.Props(a, ClusterAttributes.check) }

// Findings returns the errors of Validate and the warnings, as values.
func (a ClusterAttributes) Findings() []findings.Finding {
	return check.Found[findings.Finding](a, ClusterAttributes.check)
}

func (a ClusterAttributes) check(l *check.List) { rules.ClusterAttributes(l, a.spec(spec.Env{})) }

func (a ClusterAttributes) spec(env spec.Env) *spec.ClusterAttributes {
	identity := ImportProps{
		Name: a.Name, Version: a.Version, Pins: a.Pins, IPFamily: a.IPFamily, AuthenticationMode: a.AuthenticationMode, AutoMode: a.AutoMode,
		PrefixDelegation: a.PrefixDelegation, CustomNetworking: a.CustomNetworking,
	}
	return &spec.ClusterAttributes{
		ClusterIdentity: identity.spec(), Env: env, VpcCIDR: a.VpcCIDR,
		NodeRoleArn: a.NodeRoleArn, VpcID: a.VpcID, SecurityGroupID: a.SecurityGroupID, Subnets: nodeSubnets(a.PrivateSubnets, a.PublicSubnets),
		Endpoint: a.Endpoint, CertificateAuthority: a.CertificateAuthority, ServiceCIDR: a.ServiceCIDR, OIDCIssuer: a.OIDCIssuer,
	}
}

// ClusterFromAttributes describes an existing cluster in the account and region of scope's stack. It creates no
// resources, and the result works from any stack of the app.
func ClusterFromAttributes(scope constructs.Construct, id string, attributes *ClusterAttributes) ICluster {
	site := cdkapp.NewSite(scope, id)
	a := cdkapp.Props(attributes).spec(site.Stack.Env)
	c := newClusterView(site, a.ClusterIdentity)
	valid := site.Check(func(l *check.List) { rules.ClusterAttributes(l, a) })
	if !valid {
		a = &spec.ClusterAttributes{}
	}
	v := c.describedValues(site, a)
	v.Entries[contract.RoleARN("")], v.Entries[contract.RoleName("")] = a.NodeRoleArn, iamdoc.RoleName(a.NodeRoleArn)
	c.setValues(site, v, facts.Cluster{Source: facts.Described, Invalid: !valid})
	c.nodeRole = c.describedRole()
	return c
}

func (c *clusterView) describedValues(site cdkapp.Site, a *spec.ClusterAttributes) crossstack.Values {
	arn := iamdoc.ARN{Partition: site.Partition(), Service: "eks", Region: *awscdk.Aws_REGION(), Account: *awscdk.Aws_ACCOUNT_ID(), Resource: "cluster/" + c.Name()}
	v := crossstack.NewValues(map[contract.Entry]string{
		contract.ClusterName: c.Name(), contract.ClusterARN: arn.String(),
		contract.SecurityGroup: a.SecurityGroupID, contract.VPC: a.VpcID, contract.VPCRange: a.VpcCIDR, contract.OIDCIssuer: a.OIDCIssuer,
		contract.Endpoint: a.Endpoint, contract.CertificateAuthority: a.CertificateAuthority,
	})
	v.AddServices(a.ServiceCIDR, c.IPFamily() == IPv6)
	v.AddSubnets(a.Subnets, false)
	return v
}
