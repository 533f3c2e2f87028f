package facts

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/catalog"
	"github.com/ekskit/ekskit/internal/spec"
	"github.com/ekskit/ekskit/internal/token"
)

// Network is the subnets of a cluster that this app creates, and how they reach AWS.
type Network struct {
	Nodes spec.NodeSubnets
	// Pods is empty unless pods have subnets of their own.
	Pods []spec.Subnet
	// OwnVpc is set when the cluster creates the VPC.
	OwnVpc bool
	// PublicEndpointOnly is set when nodes reach the Kubernetes API over the internet.
	PublicEndpointOnly bool
	// Block returns a subnet's range, which is invalid when it is not known.
	Block func(subnet string) netip.Prefix
	// IsCutOff reports whether a subnet is known to have no route to the internet.
	IsCutOff func(subnet string) bool
	// RouteTable and Zone return a subnet's, or "".
	RouteTable, Zone func(subnet string) string
	// Endpoints returns the VPC's endpoints that are in sight, and Stated names those that the user says it has.
	Endpoints func() []Endpoint
	Stated    []string
}

// Endpoint is a VPC endpoint that this app creates.
type Endpoint struct {
	ServiceName string
	// RouteTables is empty unless it is a gateway, and those are known.
	RouteTables []string
}

// IsFor reports whether the endpoint is for a service such as ecr.api.
func (e Endpoint) IsFor(service string) bool { return strings.HasSuffix(e.ServiceName, "."+service) }

// VpcEndpoints is the library's endpoints in a VPC that no cluster owns.
type VpcEndpoints struct {
	Place
	// VPC is as in Cluster.
	VPC string
	// CIDRs is who may use them, and Except the services for which the user says that the VPC has one.
	CIDRs, Except []string
}

// Key implements Keyed.
func (e *VpcEndpoints) Key() string { return e.VPC }

// Serves reports whether they are in a cluster's VPC.
func (e *VpcEndpoints) Serves(c *Cluster) bool { return SameVPC(e.VPC, e.Stack, c.VPC, c.Stack) }

// SameVPC compares the VPCs that two stacks name. One that is not known is taken for any of its environment.
func SameVPC(vpc string, stack *Stack, other string, otherStack *Stack) bool {
	if vpc == "" || other == "" {
		return stack.SharesEnvironment(otherStack)
	}
	return vpc == other
}

// SubnetsOf returns the ids of the subnets that some compute launches into, as far as they are known.
func (n *Network) SubnetsOf(c *Compute) []string {
	switch {
	case c.InPrivateSubnets:
		return spec.SubnetIDs(inZones(n.Nodes.Private, c.Zones))
	case c.InPublicSubnets:
		return spec.SubnetIDs(inZones(n.Nodes.Public, c.Zones))
	}
	return c.SubnetIDs
}

// PodSubnetsOf returns the ids of the subnets that hold the pods of some compute.
func (n *Network) PodSubnetsOf(c *Compute) []string { return spec.SubnetIDs(inZones(n.Pods, c.Zones)) }

// inZones keeps a subnet whose zone is not known.
func inZones(subnets []spec.Subnet, zones []string) []spec.Subnet {
	return slices.DeleteFunc(slices.Clone(subnets), func(s spec.Subnet) bool {
		return len(zones) > 0 && token.Literal(s.Zone) != "" && !slices.Contains(zones, s.Zone)
	})
}

// Lacking returns those of some services, such as ecr.api, for which no endpoint is known to serve some subnets.
func (n *Network) Lacking(services []string, subnets ...string) []string {
	serves := func(service, table string) bool {
		return slices.ContainsFunc(n.Endpoints(), func(e Endpoint) bool {
			return e.IsFor(service) && (table == "" || len(e.RouteTables) == 0 || slices.Contains(e.RouteTables, table))
		})
	}
	return slices.DeleteFunc(slices.Clone(services), func(service string) bool {
		return slices.Contains(n.Stated, service) || serves(service, "") && !slices.ContainsFunc(subnets, func(id string) bool { return !serves(service, n.RouteTable(id)) })
	})
}

// Installation is how a controller gets its software.
type Installation struct {
	Place
	ClusterRef
	Record catalog.Addon
	Pods   Pods
	// Image is where its pods pull from, and Chart where a function inside the VPC does. Each is empty when it is not known.
	Image, Chart string
	// ChartField is the prop that gives Chart, if that is not a Mirror.
	ChartField string
	// NeedsInternet names the services without a VPC endpoint that it calls unless IsolatedVpc is set.
	NeedsInternet string
}
