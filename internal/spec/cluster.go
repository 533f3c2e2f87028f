package spec

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/ekskit/ekskit/internal/network"
	"github.com/ekskit/ekskit/internal/token"
)

// The values of the cluster's enums that rules and builders tell apart.
const (
	IPv4 = "ipv4"
	IPv6 = "ipv6"

	AuthAPI             = "API"
	AuthAPIAndConfigMap = "API_AND_CONFIG_MAP"
	AuthConfigMap       = "CONFIG_MAP"

	EndpointPublicOnly  = "PublicOnly"
	EndpointPrivateOnly = "PrivateOnly"

	KeepForever = -1
)

// MaxClusterName is the length of the longest name.
const MaxClusterName = 100

// LogTypes lists the logs of the control plane, in the order that templates have them.
var LogTypes = []string{"api", "audit", "authenticator", "controllerManager", "scheduler"}

// ClusterIdentity is what every source of a cluster states.
type ClusterIdentity struct {
	Name, Version, IPFamily, AuthenticationMode string
	AutoMode                                    bool
	// Pins is the path of the file of pins, or "".
	Pins string
	Addressing
}

// AwaitsLookup reports whether one of the values has not been looked up yet.
func (i ClusterIdentity) AwaitsLookup() bool {
	return slices.ContainsFunc([]string{i.Name, i.Version, i.IPFamily, i.AuthenticationMode}, token.IsPlaceholder)
}

// Cluster is a cluster that the library creates.
type Cluster struct {
	ClusterIdentity
	Env Env
	// InApp is false when props are validated alone.
	InApp bool
	// PinnedCNI is the pin of the VPC CNI, or "".
	PinnedCNI string

	NewVpc         NewVpc
	VpcID, VpcCIDR string
	NodeSubnetChoice
	ControlPlaneSubnets     []Subnet
	ControlPlaneSubnetGroup string
	VpcEgress               VpcEgress
	APIClients              APIClients
	PodNetwork              PodNetwork
	ServiceCIDR             string
	EndpointAccess          string
	PublicCIDRs             []string
	SecurityGroups          SecurityGroups

	Admins       []string
	ExistingRole Ref
	// RoleInApp is set when the user's own code in this app creates the existing role.
	RoleInApp                     bool
	RoleManagedPolicies           []string
	PermissionsBoundary, RolePath string
	NodeRole                      NodeRole

	EncryptionKey Ref
	// OwnKey is set when this app creates that key.
	OwnKey        *OwnKey
	Logs          Logs
	UpgradePolicy string
	CoreAddons    CoreAddons
	Windows       bool
	Auto          AutoMode
	Tier          string
	Tags          map[string]string
}

// CreatesVpc reports whether the cluster gets a VPC of its own.
func (c *Cluster) CreatesVpc() bool { return c.Vpc == nil && c.VpcID == "" }

// HasUnmanagedAddons reports whether EKS installs the VPC CNI, kube-proxy and CoreDNS when it creates the cluster.
func (c *Cluster) HasUnmanagedAddons() bool {
	return !c.CoreAddons.NoUnmanaged && (c.Auto.Retrofit || !c.Auto.IsPrepared())
}

// LimitsPublicEndpoint reports whether PublicCIDRs keeps anyone out.
func (c *Cluster) LimitsPublicEndpoint() bool {
	return len(c.PublicCIDRs) > 0 && !slices.Contains(c.PublicCIDRs, "0.0.0.0/0")
}

// ExistingSubnets fills in the subnets of an existing VPC that the props leave out.
func (c *Cluster) ExistingSubnets() (controlPlane []Subnet, nodes NodeSubnets) {
	nodes = c.NodeSubnets()
	return FirstNonEmpty(c.StatedControlPlaneSubnets(), nodes.Private, nodes.Public), nodes
}

// StatedControlPlaneSubnets returns those that the props choose for the control plane alone.
func (c *Cluster) StatedControlPlaneSubnets() []Subnet {
	return FirstNonEmpty(c.ControlPlaneSubnets, c.Vpc.Group(c.ControlPlaneSubnetGroup))
}

// Block returns the VPC's primary range. It is invalid when that is not known at synthesis.
func (c *Cluster) Block() netip.Prefix {
	if c.Vpc != nil {
		return c.Vpc.Block
	}
	if block, ok := network.ParseIPv4(cmp.Or(token.Literal(c.NewVpc.CIDR), network.DefaultCIDR)); ok && c.CreatesVpc() {
		return block
	}
	return netip.Prefix{}
}

// ServiceRange returns the IPv4 range of services to write, or "" to leave it to EKS.
func (c *Cluster) ServiceRange() string {
	if c.ServiceCIDR != "" || c.IPFamily == IPv6 || !c.Block().IsValid() {
		return c.ServiceCIDR
	}
	return network.ServiceCIDR(c.Block())
}

// NewVpc is the VPC that a cluster creates for itself.
type NewVpc struct {
	CIDR          string
	Zones         []string
	ZoneCount     int
	NAT           string
	Endpoints     bool
	MoreEndpoints []string

	EvenSubnets, DualStack, ResourceHostnames bool
}

// APIClients is who can reach the private endpoint, beside the nodes.
type APIClients struct {
	CIDRs, PrefixListIDs []string
	SecurityGroups       SecurityGroups
}

// Any reports whether there is a client.
func (a APIClients) Any() bool {
	return len(a.CIDRs)+len(a.PrefixListIDs)+len(a.SecurityGroups.Objects)+len(a.SecurityGroups.IDs) > 0
}

// Logs is the control plane's logs.
type Logs struct {
	Types                                []string
	Disabled, RetainOnDelete, NoLogGroup bool
	RetentionDays                        int
}

// CoreAddons is the add-ons that are installed before any node.
type CoreAddons struct {
	VpcCNI, KubeProxy, PodIdentityAgent CoreAddon
	VpcCNIRole, NoUnmanaged             bool
}

// CoreAddon is one of them.
type CoreAddon struct {
	Addon
	Disabled bool
}

// HasSettings reports whether the props say anything about the add-on but that it is disabled.
func (a *CoreAddon) HasSettings() bool {
	return a.Version+a.Configuration+a.Conflicts != "" || a.HasRole() || a.ClearPodIdentities || len(a.Tags) > 0
}

// ClusterAttributes is a cluster that another tool created.
type ClusterAttributes struct {
	ClusterIdentity
	Env                                                     Env
	NodeRoleArn, VpcID, VpcCIDR, SecurityGroupID            string
	Subnets                                                 NodeSubnets
	Endpoint, CertificateAuthority, ServiceCIDR, OIDCIssuer string
}

// PublishedCluster is such a cluster, with the node role that is published for it.
type PublishedCluster struct {
	Cluster  *ClusterAttributes
	NodeRole NodeRole
	// InApp is false when props are validated alone.
	InApp bool
}

// CDKCluster is a cluster from CDK's own constructs.
type CDKCluster struct {
	ClusterIdentity
	ServiceCIDR string
	NodeSubnetChoice
	NodeRole NodeRole
	// Object is nil when props are validated alone.
	Object *CDKClusterObject
}

// CDKClusterObject is what the CDK object says about itself.
type CDKClusterObject struct {
	Path, Name, Version string
	// Created is false for an import.
	Created, InOtherStack bool
}
