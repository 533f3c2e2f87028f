package account

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ekskit/ekskit/internal/live"
)

func addSubnets(ctx context.Context, client *ec2.Client, a *live.Account) {
	subnets := func(filters []types.Filter) ([]live.Subnet, error) {
		return everyPage(ctx, ec2.NewDescribeSubnetsPaginator(client, &ec2.DescribeSubnetsInput{Filters: filters}), func(page *ec2.DescribeSubnetsOutput) []live.Subnet {
			return each(page.Subnets, func(s types.Subnet) live.Subnet {
				return live.Subnet{
					ID: orZero(s.SubnetId), VPC: orZero(s.VpcId), Zone: live.Zone{Name: orZero(s.AvailabilityZone), ID: orZero(s.AvailabilityZoneId)},
					Free: int(orZero(s.AvailableIpAddressCount)), AssignsPublicIP: orZero(s.MapPublicIpOnLaunch), HasIPv6: len(s.Ipv6CidrBlockAssociationSet) > 0,
				}
			})
		})
	}
	a.Subnet = live.Remember(func(id string) (*live.Subnet, error) {
		found, err := subnets(where("subnet-id", id))
		return first(found), err
	})
	a.DefaultZones = live.Remember(func(live.All) ([]string, error) {
		found, err := subnets(where("default-for-az", "true"))
		return each(found, func(s live.Subnet) string { return s.Zone.Name }), err
	})
	a.Zones = live.Remember(func(live.All) (zones []live.Zone, err error) {
		out, err := client.DescribeAvailabilityZones(ctx, nil)
		for _, zone := range orZero(out).AvailabilityZones {
			if !strings.HasPrefix(orZero(zone.ZoneType), "local") && !strings.HasPrefix(orZero(zone.ZoneType), "wavelength") {
				zones = append(zones, live.Zone{Name: orZero(zone.ZoneName), ID: orZero(zone.ZoneId)})
			}
		}
		slices.SortFunc(zones, func(a, b live.Zone) int { return strings.Compare(a.Name, b.Name) })
		return zones, err
	})
	a.Interfaces = live.Remember(func(id string) ([]live.Interface, error) {
		filter := map[bool]string{false: "subnet-id", true: "group-id"}[strings.HasPrefix(id, "sg-")]
		pages := ec2.NewDescribeNetworkInterfacesPaginator(client, &ec2.DescribeNetworkInterfacesInput{Filters: where(filter, id), MaxResults: aws.Int32(1000)})
		return everyPage(ctx, pages, func(page *ec2.DescribeNetworkInterfacesOutput) []live.Interface {
			return each(page.NetworkInterfaces, func(i types.NetworkInterface) live.Interface {
				return live.Interface{ID: orZero(i.NetworkInterfaceId), Description: orZero(i.Description), Attached: i.Status != types.NetworkInterfaceStatusAvailable}
			})
		})
	})
}

func addVPCs(ctx context.Context, client *ec2.Client, a *live.Account) {
	a.VPCs = live.Remember(func(live.All) ([]string, error) {
		return everyPage(ctx, ec2.NewDescribeVpcsPaginator(client, nil), func(page *ec2.DescribeVpcsOutput) (own []string) {
			for _, vpc := range page.Vpcs {
				if owner := orZero(vpc.OwnerId); owner == a.ID || owner == "" { // a shared VPC counts against its owner's quota
					own = append(own, orZero(vpc.VpcId))
				}
			}
			return own
		})
	})
	a.ElasticIPs = live.Remember(func(live.All) (amazons []string, err error) {
		out, err := client.DescribeAddresses(ctx, nil)
		for _, address := range orZero(out).Addresses {
			// Those of the account's own pools, and those that a service manages, are not known to count against the quota.
			if pool := orZero(address.PublicIpv4Pool); (pool == "amazon" || pool == "") && address.ServiceManaged == "" {
				amazons = append(amazons, orZero(address.PublicIp))
			}
		}
		return amazons, err
	})
	a.HasDNS = live.Remember(func(vpc string) (bool, error) {
		for _, attribute := range []types.VpcAttributeName{types.VpcAttributeNameEnableDnsSupport, types.VpcAttributeNameEnableDnsHostnames} {
			out, err := client.DescribeVpcAttribute(ctx, &ec2.DescribeVpcAttributeInput{VpcId: &vpc, Attribute: attribute})
			if err != nil || !orZero(orZero(cmp.Or(out.EnableDnsSupport, out.EnableDnsHostnames)).Value) {
				return false, err
			}
		}
		return true, nil
	})
	a.SecurityGroups = live.Remember(func(vpc string) ([]live.SecurityGroup, error) {
		pages := ec2.NewDescribeSecurityGroupsPaginator(client, &ec2.DescribeSecurityGroupsInput{Filters: where("vpc-id", vpc), MaxResults: aws.Int32(1000)})
		return everyPage(ctx, pages, func(page *ec2.DescribeSecurityGroupsOutput) []live.SecurityGroup {
			return each(page.SecurityGroups, func(g types.SecurityGroup) live.SecurityGroup {
				return live.SecurityGroup{ID: orZero(g.GroupId), Name: orZero(g.GroupName)}
			})
		})
	})
	a.RouteTables = live.Remember(func(vpc string) ([]live.RouteTable, error) {
		pages := ec2.NewDescribeRouteTablesPaginator(client, &ec2.DescribeRouteTablesInput{Filters: where("vpc-id", vpc)})
		return everyPage(ctx, pages, func(page *ec2.DescribeRouteTablesOutput) []live.RouteTable {
			return each(page.RouteTables, routeTableOf)
		})
	})
	a.Endpoints = live.Remember(func(vpc string) ([]live.Endpoint, error) {
		pages := ec2.NewDescribeVpcEndpointsPaginator(client, &ec2.DescribeVpcEndpointsInput{Filters: where("vpc-id", vpc)})
		return everyPage(ctx, pages, func(page *ec2.DescribeVpcEndpointsOutput) (endpoints []live.Endpoint) {
			for _, e := range page.VpcEndpoints {
				if !strings.EqualFold(string(e.State), string(types.StateDeleted)) {
					endpoints = append(endpoints, live.Endpoint{ID: orZero(e.VpcEndpointId), Service: orZero(e.ServiceName), PrivateDNS: orZero(e.PrivateDnsEnabled)})
				}
			}
			return endpoints
		})
	})
}

func routeTableOf(t types.RouteTable) (table live.RouteTable) {
	for _, association := range t.Associations {
		if table.Main = table.Main || orZero(association.Main); association.SubnetId != nil {
			table.Subnets = append(table.Subnets, *association.SubnetId)
		}
	}
	for _, r := range t.Routes {
		if orZero(r.DestinationCidrBlock) != "0.0.0.0/0" {
			continue
		}
		table.DefaultTarget, table.Blackhole = "a gateway", r.State == types.RouteStateBlackhole
		for _, target := range []*string{r.GatewayId, r.NatGatewayId, r.TransitGatewayId, r.NetworkInterfaceId} {
			if orZero(target) != "" {
				table.DefaultTarget = *target
			}
		}
	}
	return table
}
