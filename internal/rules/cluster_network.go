package rules

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/ekskit/ekskit/internal/catalog"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/network"
	"github.com/ekskit/ekskit/internal/spec"
	"github.com/ekskit/ekskit/internal/token"
)

var (
	invalidCIDR       = check.Clusters.Error("cidr", "A VPC outside /16 to /20, or to /24 with `EvenSubnets`; a service range that is public or outside /12 to /24; a private block in `PublicCIDRs`; a range for pods that the VPC cannot take")
	controlPlaneZones = check.Clusters.Error("control-plane-zones", "Control plane subnets in fewer than two zones")
)

func checkVpc(l *check.List, c *spec.Cluster) {
	check.Exclusive(l, "Vpc", c.Vpc != nil, "VpcID", c.VpcID != "")
	check.ID(l, "VpcID", c.VpcID, "vpc")
	checkSubnets(l, "ControlPlaneSubnets", c.ControlPlaneSubnets)
	checkNodeSubnets(l, &c.NodeSubnetChoice, knowsVpc(c))
	checkSubnetGroup(l, "ControlPlaneSubnetGroup", c.ControlPlaneSubnetGroup, "ControlPlaneSubnets", c.ControlPlaneSubnets, c.Vpc, knowsVpc(c))
	checkVpcRange(l, c.VpcCIDR)
	checkServices(l, "VpcEgress.Endpoints", c.VpcEgress.Endpoints)
	check.Exclusive(l, "VpcEgress", c.VpcEgress.Routed || len(c.VpcEgress.Endpoints) > 0, "a new VPC, whose routes and endpoints the library sees", c.CreatesVpc())
	check.Exclusive(l, "VpcCIDR", c.VpcCIDR != "", "a new VPC, whose range is NewVpc.CIDR", c.CreatesVpc())
	if c.Vpc != nil && c.Vpc.Block.IsValid() && token.Differ(c.VpcCIDR, c.Vpc.Block.String()) && !token.IsPlaceholder(c.Vpc.ID) {
		l.Report(invalidCIDR, "VpcCIDR", "is %s, but the Vpc's range is %s. Remove it.", c.VpcCIDR, c.Vpc.Block)
	}
	nodeSubnets, v := len(c.PrivateSubnets)+len(c.PublicSubnets), c.NewVpc
	switch {
	case c.CreatesVpc() && nodeSubnets+len(c.ControlPlaneSubnets) > 0:
		l.Report(check.Required, "Vpc", "is missing, yet subnets are given. Set Vpc or VpcID to the VPC that they are in.")
	case c.CreatesVpc():
		checkNewVpc(l.In("NewVpc"), v, c.Env)
	case c.Vpc == nil && nodeSubnets == 0:
		l.AwaitsLookup(c.VpcID) // a selection from a VPC that has not been looked up can be empty
		l.Report(check.Required, "PrivateSubnets", "is missing, and VpcID does not tell the subnets. Give PrivateSubnets or PublicSubnets.")
	case c.Vpc == nil || c.InApp:
		controlPlane, _ := c.ExistingSubnets()
		checkControlPlaneSubnets(l, controlPlane)
	}
	check.Exclusive(l, "NewVpc", v.CIDR != "" || len(v.Zones) > 0 || v.ZoneCount != 0 || v.NAT != "" || v.EvenSubnets || v.DualStack || v.ResourceHostnames, "Vpc or VpcID", !c.CreatesVpc())
	if !c.CreatesVpc() {
		reportSet(l.For(check.ConflictingProps), "is for the cluster's own VPC. For an existing one, call NewVpcEndpoints in its stack.", []prop{
			{"NewVpc.Endpoints", v.Endpoints}, {"NewVpc.MoreEndpoints", len(v.MoreEndpoints) > 0},
		})
	}
}

func checkVpcRange(l *check.List, cidr string) {
	if _, ok := network.ParseIPv4(cidr); !ok && token.Literal(cidr) != "" && !token.IsPlaceholder(cidr) {
		l.Report(invalidCIDR, "VpcCIDR", "%q is not an IPv4 CIDR block. Copy the VPC's primary range from `aws ec2 describe-vpcs`.", cidr)
	}
}

func checkNewVpc(l *check.List, v spec.NewVpc, env spec.Env) {
	if v.CIDR != "" && check.Literal(l, "CIDR", v.CIDR) {
		switch block, ok := network.ParseIPv4(v.CIDR); {
		case !ok || block.Bits() < network.LargestPrefix || block.Bits() > network.SmallestEvenPrefix:
			l.Report(invalidCIDR, "CIDR", "%q will not do for a new VPC. Give an IPv4 block from /16 to /24, such as 10.1.0.0/16, or bring your own Vpc.", v.CIDR)
		case block.Bits() > network.SmallestPrefix && !v.EvenSubnets:
			l.Report(invalidCIDR, "CIDR", "%s is too small for the default subnets. Give a block from /16 to /20, or set EvenSubnets.", v.CIDR)
		}
	}
	check.Exclusive(l, "Zones", len(v.Zones) > 0, "ZoneCount", v.ZoneCount != 0)
	check.Between(l, "ZoneCount", v.ZoneCount, 2, network.MaxZones)
	if len(v.Zones) == 1 || len(v.Zones) > network.MaxZones {
		l.Report(check.OutOfRange, "Zones", "has %d zones. Name 2 to %d.", len(v.Zones), network.MaxZones)
	}
	checkZones(l, "Zones", v.Zones, env)
	check.OneOf(l, "NAT", v.NAT, "PerZone", "Single", "None")
	checkNewServices(l, v.MoreEndpoints)
}

func checkControlPlaneSubnets(l *check.List, subnets []spec.Subnet) {
	zones := map[string]bool{}
	for _, subnet := range subnets {
		zones[cmp.Or(subnet.Zone, subnet.ID)] = true // a subnet of unknown zone may be in a new one
	}
	// One looked-up text may be split into several subnets.
	if len(zones) < 2 && !slices.ContainsFunc(subnets, func(s spec.Subnet) bool { return token.IsPlaceholder(s.ID) || token.IsPlaceholder(s.Zone) }) {
		l.Report(controlPlaneZones, "ControlPlaneSubnets", "EKS needs subnets in two availability zones, and these cover %d. Add a subnet in another zone.", len(zones))
	}
}

func checkServiceCIDR(l *check.List, c *spec.Cluster) {
	check.Exclusive(l, "ServiceCIDR", c.ServiceCIDR != "", "IPv6, where EKS chooses the range", c.IPFamily == spec.IPv6)
	if c.ServiceCIDR == "" || !check.Literal(l, "ServiceCIDR", c.ServiceCIDR) {
		return
	}
	if block, ok := network.ParseIPv4(c.ServiceCIDR); !ok || !network.IsPrivate(block) || block.Bits() < 12 || block.Bits() > 24 {
		l.Report(invalidCIDR, "ServiceCIDR", "EKS refuses %q. Give a block from /12 to /24 inside 10.0.0.0/8, 172.16.0.0/12 or 192.168.0.0/16.", c.ServiceCIDR)
	}
}

func checkEndpoint(l *check.List, c *spec.Cluster) {
	check.OneOf(l, "EndpointAccess", c.EndpointAccess, "PublicAndPrivate", spec.EndpointPublicOnly, spec.EndpointPrivateOnly)
	if c.EndpointAccess != spec.EndpointPrivateOnly {
		check.NotEmptied(l, "PublicCIDRs", c.PublicCIDRs, "that anyone can reach the endpoint")
	}
	check.WholeList(l, "PublicCIDRs", c.PublicCIDRs)
	if len(c.PublicCIDRs) > 40 {
		l.Report(check.OutOfRange, "PublicCIDRs", "has %d blocks, and EKS allows 40. Merge some.", len(c.PublicCIDRs))
	}
	for i, cidr := range c.PublicCIDRs {
		switch block, err := netip.ParsePrefix(cidr); {
		case token.In(cidr):
		case err != nil:
			l.Report(invalidCIDR, check.Index("PublicCIDRs", i), "%q is not a CIDR block. Write a single address with /32.", cidr)
		case network.IsPrivate(block):
			l.Report(invalidCIDR, check.Index("PublicCIDRs", i), "%s is a private range, which never reaches the public endpoint. Give the public addresses that its traffic leaves from.", cidr)
		}
	}
	checkSecurityGroups(l, c.SecurityGroups)
	count, with := len(c.SecurityGroups.Objects)+len(c.SecurityGroups.IDs), ""
	if c.APIClients.Any() {
		count, with = count+1, " with the one for APIClients"
		checkAPIClients(l.In("APIClients"), c.APIClients)
		check.Exclusive(l, "APIClients", true, "EndpointPublicOnly, which has no private endpoint", c.EndpointAccess == spec.EndpointPublicOnly)
	}
	switch {
	case count > 5:
		l.Report(check.OutOfRange, "SecurityGroups", "has %d groups%s, and EKS takes 5 at the very most. Merge some.", count, with)
	case count == 5:
		l.Report(eksQuota, "SecurityGroups", "has 5 groups%s, and EKS's quota is 4. Merge two to be safe.", with)
	}
}

func checkAPIClients(l *check.List, clients spec.APIClients) {
	checkRanges(l, "CIDRs", clients.CIDRs)
	if count := len(clients.CIDRs) + len(clients.PrefixListIDs) + len(clients.SecurityGroups.Objects) + len(clients.SecurityGroups.IDs); count > rulesPerGroup {
		l.Report(securityGroupQuota, "", "has %d clients, and a security group's default quota is %d inbound rules. Merge some ranges, or have it raised.", count, rulesPerGroup)
	}
	checkSecurityGroups(l, clients.SecurityGroups)
	for i, id := range clients.PrefixListIDs {
		checkSingle(l, check.Index("PrefixListIDs", i), id)
		check.ID(l, check.Index("PrefixListIDs", i), id, "pl")
	}
}

// checkRanges checks the sources of a security group's rules.
func checkRanges(l *check.List, field string, cidrs []string) {
	for i, cidr := range cidrs {
		checkSingle(l, check.Index(field, i), cidr)
		if block, err := netip.ParsePrefix(cidr); token.Literal(cidr) != "" && !token.IsPlaceholder(cidr) && (err != nil || block != block.Masked()) {
			l.Report(invalidCIDR, check.Index(field, i), "%q is not a CIDR block. Give the first address of the range and its length, or a single address with /32.", cidr)
		}
	}
}

var _ = clusterRules.Add(check.Clusters.Error("cidr-overlap", "A service range that overlaps the VPC. It is a warning for a secondary range"), func(r check.Reporter, c *spec.Cluster) {
	if services, ok := network.ParseIPv4(c.ServiceCIDR); ok && services.Overlaps(c.Block()) {
		r.Report("ServiceCIDR", "%s overlaps the VPC's %s. Choose a range outside it, such as %s.", services, c.Block(), network.ServiceCIDR(c.Block()))
	} else if services, ok = network.ParseIPv4(c.ServiceRange()); ok && c.Vpc != nil && !token.IsPlaceholder(c.Vpc.ID) {
		if i := slices.IndexFunc(c.Vpc.Subnets, func(s spec.VpcSubnet) bool { return s.Block.Overlaps(services) }); i >= 0 {
			r.Lenient().Report("ServiceCIDR", "the service range %s overlaps the subnet %s, in a secondary range of the VPC. Set another before the cluster is created.", services, c.Vpc.Subnets[i].Block)
		}
	}
})

var serviceRangeUnknown = clusterRules.Add(check.Clusters.Warning("service-cidr-unknown", "A service range left to EKS, or one that is not given for nodes that would guess it"), func(r check.Reporter, c *spec.Cluster) {
	if unread := c.Vpc != nil && !c.InApp; !c.CreatesVpc() && !unread && c.IPFamily != spec.IPv6 && c.ServiceRange() == "" {
		r.Report("ServiceCIDR", "is not set, and no Vpc shows a range to choose it by, so EKS will choose, and CloudFormation cannot read its choice back. Self-managed groups and nodegroups with an ImageID need it: set it before the cluster is created.")
	}
})

// GuessedDNSAddress reports a bootstrap that is not told the cluster's service range.
func GuessedDNSAddress(l *check.List) {
	l.Report(serviceRangeUnknown, "", "the cluster's service range is not known, so the bootstrap guesses CoreDNS's address, and pods resolve no name if the range is not EKS's default. Set ServiceCIDR in ClusterAttributes, or Kubelet.ClusterDNS.")
}

var _ = clusterRules.Add(check.Clusters.Warning("vpc-dns", "A VPC of this app without DNS hostnames"), func(r check.Reporter, c *spec.Cluster) {
	if c.Vpc != nil && c.Vpc.NoDNSHostnames {
		r.Report("Vpc", "nodes may not join from a VPC without DNS hostnames and resolution. Turn both on.")
	}
})

var _ = clusterRules.Add(check.Clusters.Warning("nodes-locked-out", "`PublicCIDRs` on a public-only endpoint"), func(r check.Reporter, c *spec.Cluster) {
	if c.EndpointAccess == spec.EndpointPublicOnly && c.LimitsPublicEndpoint() {
		r.Report("PublicCIDRs", "with EndpointPublicOnly, nodes join only if these blocks cover their public addresses. Use EndpointPublicAndPrivate to be safe.")
	}
})

var ipv6Unseen = clusterRules.Add(check.Clusters.Warning("ipv6-unseen", "IPv6 in China, or in subnets of this app that show no IPv6 range"), func(r check.Reporter, c *spec.Cluster) {
	if c.IPFamily == spec.IPv6 && c.Env.Partition() == "aws-cn" {
		r.Report("IPFamily", "EKS's documentation says that it does not offer IPv6 in %s. Check that it does by now, or use IPv4.", c.Env.Region)
	}
})

var _ = clusterRules.Add(check.Clusters.Warning("zone-count", "More than two zones in us-west-1"), func(r check.Reporter, c *spec.Cluster) {
	if c.CreatesVpc() && c.Env.Region == "us-west-1" && len(c.NewVpc.Zones) == 0 && c.NewVpc.ZoneCount != 2 {
		r.Report("NewVpc", "most accounts have only two zones in us-west-1. Set ZoneCount to 2.")
	}
})

var _ = clusterRules.Add(check.Clusters.Warning("zones-unnamed", "Default zones in a region where EKS refuses one"), func(r check.Reporter, c *spec.Cluster) {
	if zone := catalog.RefusedZones[c.Env.Region]; zone != "" && c.CreatesVpc() && len(c.NewVpc.Zones) == 0 {
		r.Report("NewVpc.Zones", "EKS refuses the zone %s, which in some accounts is among the region's first. Name others, from `aws ec2 describe-availability-zones`.", zone)
	}
})
