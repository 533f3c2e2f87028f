package eks

import (
	"net/netip"
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/network"
)

// clusterNetwork is the VPC and subnets of a cluster, whoever made them.
type clusterNetwork struct {
	resource awsec2.CfnVPC // nil in an existing VPC
	nodeSubnets
	controlPlane []Subnet
	vpc          func() awsec2.IVpc // nil when only the id is known
	vpcID        string
	block        netip.Prefix             // invalid when not known at synthesis
	routes       []constructs.IDependable // what nodes need to reach the internet
}

// existingSubnets fills in the subnets that the props leave out.
func (p ClusterProps) existingSubnets() clusterNetwork {
	n := clusterNetwork{vpcID: p.VpcID}
	if p.Vpc != nil {
		n.nodeSubnets, n.vpcID = nodeSubnetsOf(p.Vpc), *p.Vpc.VpcId()
		n.vpc = func() awsec2.IVpc { return p.Vpc }
	}
	n.private = firstNonEmpty(p.PrivateSubnets, n.private)
	n.public = firstNonEmpty(p.PublicSubnets, n.public)
	n.controlPlane = firstNonEmpty(p.ControlPlaneSubnets, n.private, n.public)
	return n
}

func firstNonEmpty[T any](lists ...[]T) []T {
	for _, list := range lists {
		if len(list) > 0 {
			return slices.Clone(list)
		}
	}
	return nil
}

func (p ClusterProps) existingNetwork(l *check.List) clusterNetwork {
	n := p.existingSubnets()
	if p.Vpc != nil {
		checkControlPlaneSubnets(l, n.controlPlane)
		n.block = primaryBlock(l, p.Vpc)
		n.routes = internetRoutes(p.Vpc)
	}
	switch {
	case n.block.IsValid():
		p.checkClearOfVpc(l, n.block)
	case p.ServiceCIDR == "" && p.IPFamily != IPv6:
		l.Report(check.ServiceCIDRUnknown, "ServiceCIDR", "the VPC's range is not known at synthesis, so EKS will choose, and CloudFormation cannot read its choice back. Nodegroups with an ImageID need it: set it before the cluster is made.")
	}
	if p.IPFamily == IPv6 {
		for _, id := range idsOf(slices.Concat(n.controlPlane, n.private)) {
			if subnet, made := cdkapp.Behind[awsec2.CfnSubnet](id); made && subnet.Ipv6CidrBlock() == nil && subnet.Ipv6IpamPoolId() == nil {
				l.Report(check.IPv6Unseen, "Vpc", "%s seems to have no IPv6 range, which an IPv6 cluster needs. Give the VPC IpProtocol_DUAL_STACK, or use IPv4.", *subnet.Node().Path())
				break
			}
		}
	}
	return n
}

func primaryBlock(l *check.List, vpc awsec2.IVpc) netip.Prefix {
	cidr := cdkapp.Maybe(vpc.VpcCidrBlock)
	if made, ok := cdkapp.ChildOf[awsec2.CfnVPC](vpc); ok {
		cidr = cdkapp.OrZero(made.CidrBlock())
		if cdkapp.IsFalse(made.EnableDnsHostnames()) {
			l.Report(check.VPCDNS, "Vpc", "nodes may not join from a VPC without DNS hostnames and resolution. Turn both on.")
		}
	}
	block, _ := netip.ParsePrefix(cidr) // invalid means unknown
	return block
}

func internetRoutes(vpc awsec2.IVpc) []constructs.IDependable {
	var routes []constructs.IDependable
	for _, subnet := range slices.Concat(cdkapp.OrZero(vpc.PrivateSubnets()), cdkapp.OrZero(vpc.PublicSubnets())) {
		routes = append(routes, subnet.InternetConnectivityEstablished())
	}
	return routes
}

// serviceCIDR returns the IPv4 service range to write, or "" to leave it to EKS.
func (p ClusterProps) serviceCIDR(n clusterNetwork) string {
	if p.ServiceCIDR != "" || p.IPFamily == IPv6 || !n.block.IsValid() {
		return p.ServiceCIDR
	}
	return network.ServiceCIDR(n.block)
}
