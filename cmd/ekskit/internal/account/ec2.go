package account

import (
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ekskit/ekskit/internal/live"
)

// where selects by a filter, for which EC2 returns nothing, and no error, when there is no match.
func where(name, value string) []types.Filter {
	return []types.Filter{{Name: &name, Values: []string{value}}}
}

func addEC2(ctx context.Context, config aws.Config, a *live.Account) {
	client := ec2.NewFromConfig(config)
	addSubnets(ctx, client, a)
	addVPCs(ctx, client, a)
	a.Image = live.Remember(func(id string) (*live.Image, error) {
		pages := ec2.NewDescribeImagesPaginator(client, &ec2.DescribeImagesInput{ImageIds: []string{id}, IncludeDisabled: aws.Bool(true)})
		images, err := everyPage(ctx, pages, func(page *ec2.DescribeImagesOutput) []live.Image {
			return each(page.Images, func(i types.Image) live.Image {
				return live.Image{Architecture: string(i.Architecture), State: string(i.State)}
			})
		})
		return first(images), unless(err, absence{code: "InvalidAMIID.NotFound"}, absence{code: "InvalidAMIID.Unavailable"}, absence{code: "InvalidAMIID.Malformed"})
	})
	a.InstanceType = live.Remember(func(name string) (*live.InstanceType, error) {
		pages := ec2.NewDescribeInstanceTypesPaginator(client, &ec2.DescribeInstanceTypesInput{InstanceTypes: []types.InstanceType{types.InstanceType(name)}})
		found, err := everyPage(ctx, pages, func(page *ec2.DescribeInstanceTypesOutput) []live.InstanceType {
			return each(page.InstanceTypes, func(t types.InstanceTypeInfo) live.InstanceType {
				architectures := each(orZero(t.ProcessorInfo).SupportedArchitectures, func(a types.ArchitectureType) string { return string(a) })
				return live.InstanceType{Architectures: architectures, VCPUs: int(orZero(orZero(t.VCpuInfo).DefaultVCpus))}
			})
		})
		return first(found), unless(err, absence{code: "InvalidInstanceType"}, absence{code: "InvalidInstanceType.NotFound"})
	})
	a.OfferedIn = live.Remember(func(name string) ([]string, error) {
		pages := ec2.NewDescribeInstanceTypeOfferingsPaginator(client, &ec2.DescribeInstanceTypeOfferingsInput{
			LocationType: types.LocationTypeAvailabilityZone, Filters: where("instance-type", name),
		})
		return everyPage(ctx, pages, func(page *ec2.DescribeInstanceTypeOfferingsOutput) []string {
			return each(page.InstanceTypeOfferings, func(o types.InstanceTypeOffering) string { return orZero(o.Location) })
		})
	})
}

func addSubnets(ctx context.Context, client *ec2.Client, a *live.Account) {
	subnets := func(filters []types.Filter) ([]live.Subnet, error) {
		return everyPage(ctx, ec2.NewDescribeSubnetsPaginator(client, &ec2.DescribeSubnetsInput{Filters: filters}), func(page *ec2.DescribeSubnetsOutput) []live.Subnet {
			return each(page.Subnets, func(s types.Subnet) live.Subnet {
				return live.Subnet{
					ID: orZero(s.SubnetId), VPC: orZero(s.VpcId), Zone: live.Zone{Name: orZero(s.AvailabilityZone), ID: orZero(s.AvailabilityZoneId)},
					Free: int(orZero(s.AvailableIpAddressCount)), AssignsPublicIP: orZero(s.MapPublicIpOnLaunch),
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
	a.Interfaces = live.Remember(func(subnet string) ([]live.Interface, error) {
		pages := ec2.NewDescribeNetworkInterfacesPaginator(client, &ec2.DescribeNetworkInterfacesInput{Filters: where("subnet-id", subnet), MaxResults: aws.Int32(1000)})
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

func addAutoScaling(ctx context.Context, config aws.Config, a *live.Account) {
	client := autoscaling.NewFromConfig(config)
	a.ScalingGroup = live.Remember(func(name string) (*live.Size, error) {
		out, err := client.DescribeAutoScalingGroups(ctx, &autoscaling.DescribeAutoScalingGroupsInput{AutoScalingGroupNames: []string{name}})
		if group := first(orZero(out).AutoScalingGroups); group != nil {
			return new(sizeOf(group.MinSize, group.DesiredCapacity, group.MaxSize)), nil
		}
		return nil, err
	})
}
