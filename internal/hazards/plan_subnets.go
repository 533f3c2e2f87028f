package hazards

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/assembly"
	"github.com/ekskit/ekskit/internal/catalog"
	"github.com/ekskit/ekskit/internal/cfn"
	"github.com/ekskit/ekskit/internal/live"
)

var (
	subnetRefusedRule = declareForPlan("subnet-refused", "Fails", theDeploy,
		"A subnet is in another VPC than its cluster, or in a zone that the region lacks or EKS refuses; a cluster has one zone; Fargate has a public subnet")
	subnetFullRule = declareForPlan("subnet-full", "Fails; a warning if only pods lack room", network, "Subnets have too few free addresses for a cluster, its upgrade, or the nodes that the deploy launches")
	noWayOutRule   = declareForPlan("subnet-without-way-out", "Fails; a warning if a proxy or another VPC's endpoints may stand in", network,
		"Nodes are launched in a subnet with no working default route and no endpoints for ECR, or in a public one that assigns no public addresses")
)

const (
	// EKS's guide asks for six free addresses in each of a cluster's subnets, and an upgrade takes up to five.
	addressesForCluster, addressesForUpgrade = 6, 5
	// addressesPerNode is what one interface of a large instance takes. The VPC CNI fills one at once.
	addressesPerNode = 10
)

// subnet is a live one, or one that the deploy creates. Of the latter, only the VPC and the zone may be known.
type subnet struct {
	live.Subnet
	isNew bool
}

var subnetsPaths = map[string]string{clusterKind: subnetsPath, nodegroupKind: "Subnets", fargateKind: "Subnets", scalingKind: "VPCZoneIdentifier"}

// placements judges the subnets of what the deploy creates, moves, upgrades or launches nodes in.
func (p *plan) placements() {
	for _, r := range p.own(subnetKind) {
		if !r.stays() && r.reliance != nil {
			p.zoneExists(r)
		}
	}
	reroutes := slices.ContainsFunc(p.own(routeKind, endpointKind, "AWS::EC2::SubnetRouteTableAssociation", subnetKind), func(r *resource) bool { return r.updates() })
	for _, r := range p.own(clusterKind, nodegroupKind, scalingKind, fargateKind) {
		launched := p.launches(r)
		if !r.updates(subnetsPaths[r.Type]) && launched == 0 && (r.Type != clusterKind || !r.updates("Version")) {
			continue
		}
		p.withCluster(r, "the subnets of "+r.String(), func(_ string, cluster *live.Cluster) {
			p.withSubnets(r, func(subnets []subnet) {
				switch {
				case !p.inOneVPC(r, cluster, subnets):
				case r.Type == clusterKind:
					p.controlPlaneSubnets(r, cluster, subnets)
				default:
					p.roomFor(r, launched, cluster, subnets)
					if p.instances(r, subnets); !reroutes {
						p.waysOut(r, subnets)
					}
				}
			})
		})
	}
}

// launches is how many nodes the deploy starts in a group at one time, at the least.
func (p *plan) launches(r *resource) int {
	if r.Type != nodegroupKind && r.Type != scalingKind {
		return 0
	}
	size, _ := r.size()
	count := max(size.Desired, size.Min)
	if !r.stays() {
		return count
	}
	was, _ := r.counterpart.size()
	return max(count-max(was.Desired, was.Min), p.surge(r))
}

// surge is how many nodes a roll adds to a group, at the least. EKS waits for a new node in each zone that has an old one.
func (p *plan) surge(r *resource) int {
	switch size, _ := r.size(); {
	case !p.compared[keyOf(nodesRolledRule, r.place)]:
		return 0
	case r.Type == scalingKind || r.text("UpdateConfig.UpdateStrategy") == "MINIMAL":
		return 1
	default:
		return max(min(len(r.get("Subnets").Items()), max(size.Desired, size.Min)), 1)
	}
}

func (p *plan) zoneExists(r *resource) {
	declared, _ := json.Marshal(assembly.Object(assembly.Object(r.Stack.Template["Resources"])[r.ID])["Properties"]) // it came from JSON
	zone, what := r.get("AvailabilityZone"), "the zones of new subnets"
	ask(p, what, p.Account.DefaultZones, live.All{}, func([]string) {
		ask(p, what, p.Account.Zones, live.All{}, func(zones []live.Zone) {
			var names []string
			for _, known := range zones {
				names = append(names, known.Name)
			}
			steps := "Name zones from " + strings.Join(names, ", ") + " in NewVpc.Zones."
			switch isLocal := strings.Contains(strings.TrimPrefix(zone.String(), p.Account.Region), "-") && strings.HasPrefix(zone.String(), p.Account.Region); {
			case zone.Kind() == cfn.Unknown && strings.Contains(string(declared), `"Fn::GetAZs"`):
				p.report(subnetRefusedRule, Fails, r.place, fmt.Sprintf("The subnet asks for a zone beyond the %d that CloudFormation lists for this account.", len(p.zones().Items())), steps)
			case zone.Kind() == cfn.Text && !isLocal && !slices.Contains(names, zone.String()):
				p.report(subnetRefusedRule, Fails, r.place, fmt.Sprintf("The account has no zone %s in %s.", short(zone.String()), p.Account.Region), steps)
			}
		})
	})
}

// withSubnets does not call the judge when a subnet is missing.
func (p *plan) withSubnets(r *resource, judge func([]subnet)) {
	var ids []string
	var subnets []subnet
	for _, id := range r.get(subnetsPaths[r.Type]).Strings() {
		if literal := p.literal(id); literal != "" {
			ids = append(ids, literal)
		} else if added := p.after.withRef(r.stack, subnetKind, id); added != nil && !added.stays() {
			zone := live.Zone{Name: p.literal(added.text("AvailabilityZone")), ID: p.literal(added.text("AvailabilityZoneId"))}
			subnets = append(subnets, subnet{live.Subnet{ID: added.ID, VPC: p.literal(added.text("VpcId")), Zone: zone}, true})
		} else {
			subnets = append(subnets, subnet{isNew: true})
		}
	}
	askAll(p, "the subnets of "+r.String(), p.Account.Subnet, ids, func(found []*live.Subnet) {
		var missing []string
		for i, existing := range found {
			if existing == nil {
				missing = append(missing, ids[i])
			} else {
				subnets = append(subnets, subnet{Subnet: *existing})
			}
		}
		if len(missing) > 0 {
			p.reportFor(theDeploy, resourceMissingRule, Fails, r.place, fmt.Sprintf("There is no subnet %s in %s.", listed(missing), p.where()), "Correct the ids, or have the subnets shared with this account.")
			return
		}
		judge(subnets)
	})
}

func (p *plan) inOneVPC(r *resource, cluster *live.Cluster, subnets []subnet) bool {
	vpc, owner := "", "its cluster"
	if cluster != nil {
		vpc = cluster.VPC
	}
	for _, s := range subnets {
		if vpc == "" {
			vpc, owner = s.VPC, "the subnet "+s.ID
		}
		if s.VPC != "" && s.VPC != vpc {
			p.report(subnetRefusedRule, Fails, r.place, fmt.Sprintf("The subnet %s is in %s, and %s is in %s.", s.ID, s.VPC, owner, vpc), "Give subnets of the cluster's VPC.")
			return false
		}
	}
	return true
}

func (p *plan) controlPlaneSubnets(r *resource, cluster *live.Cluster, subnets []subnet) {
	needed := addressesForUpgrade
	if r.updates(subnetsPath) {
		needed = addressesForCluster
		p.controlPlaneZones(r, cluster, subnets)
	}
	for _, s := range subnets {
		if !s.isNew && s.Free < needed {
			p.report(subnetFullRule, Fails, r.place, fmt.Sprintf("The subnet %s has %d free addresses, and EKS needs %d for the control plane's interfaces.", s.ID, s.Free, needed),
				"Free some, or give the cluster another subnet in "+s.Zone.Name+" first.")
		}
	}
}

func (p *plan) controlPlaneZones(r *resource, cluster *live.Cluster, subnets []subnet) {
	what := "the zones of " + r.title()
	ask(p, what, p.Account.Zones, live.All{}, func(zones []live.Zone) {
		var ids []string
		for _, s := range subnets {
			if i := slices.IndexFunc(zones, func(zone live.Zone) bool { return zone.Name == s.Zone.Name || zone.ID == s.Zone.ID }); i >= 0 {
				s.Zone = zones[i]
			}
			if ids = append(ids, s.Zone.ID); s.Zone.ID != "" && s.Zone.ID == catalog.RefusedZones[p.Account.Region] {
				p.report(subnetRefusedRule, Fails, r.place, fmt.Sprintf("The subnet %s is in %s, which in this account is the zone %s. EKS places no control plane there.", s.ID, s.Zone.Name, s.Zone.ID),
					"Leave that zone out of NewVpc.Zones or ControlPlaneSubnets.")
			}
		}
		switch ids = sortedSet(ids); {
		case slices.Contains(ids, ""):
		case len(ids) == 1:
			p.report(subnetRefusedRule, Fails, r.place, fmt.Sprintf("All subnets of the cluster are in the zone %s, and EKS needs two.", ids[0]), "Add a subnet of another zone.")
		case cluster != nil && !p.failing[findingAt{"", r.stack.Path, r.ID}]:
			askAll(p, what, p.Account.Subnet, cluster.Subnets, func(present []*live.Subnet) { p.keepsItsZones(r, present, ids) })
		}
	})
}

func (p *plan) keepsItsZones(r *resource, present []*live.Subnet, zoneIDs []string) {
	var was []string
	for _, s := range present {
		if s == nil { // it was deleted, and its zone with it
			return
		}
		was = append(was, s.Zone.ID)
	}
	if len(cfn.Diff(r.counterpart.Properties(), r.Properties())) == 1 { // the warning may be about another property too
		p.retract(r.place, unjudgedChangeRule)
	}
	if was = sortedSet(was); !slices.Equal(was, zoneIDs) {
		p.report(clusterNetworkRule, Fails, r.place, fmt.Sprintf("The subnets move from the zones %s to %s, and EKS keeps a cluster in the zones that it was created in.", listed(was), listed(zoneIDs)), newClusterSteps)
	}
}

func (p *plan) roomFor(r *resource, launched int, cluster *live.Cluster, subnets []subnet) {
	free := 0
	var ids []string
	for _, s := range subnets {
		if s.isNew {
			return
		}
		free, ids = free+s.Free, append(ids, s.ID)
	}
	const steps = "Free some addresses, or give the group larger subnets."
	has := fmt.Sprintf("The deploy launches %s in %s, with %d free addresses in all.", nodeCount(launched), listed(ids), free)
	switch {
	case len(ids) == 0:
	case free < launched:
		p.report(subnetFullRule, Fails, r.place, has, steps)
	case free < launched*addressesPerNode && (cluster == nil || !cluster.IPv6):
		p.report(subnetFullRule, Warning, r.place, fmt.Sprintf("%s The VPC CNI takes %d or more for each node, unless its pods have other subnets.", has, addressesPerNode), steps)
	}
}

func (p *plan) waysOut(r *resource, subnets []subnet) {
	for _, s := range subnets {
		if s.isNew {
			continue
		}
		what := "the way out of the subnet " + s.ID
		ask(p, what, p.Account.RouteTables, s.VPC, func(tables []live.RouteTable) {
			i := slices.IndexFunc(tables, func(table live.RouteTable) bool { return slices.Contains(table.Subnets, s.ID) })
			if i < 0 {
				i = slices.IndexFunc(tables, func(table live.RouteTable) bool { return table.Main })
			}
			if i < 0 {
				p.Unread = append(p.Unread, Unread{what, &live.Failure{Action: "ec2:DescribeRouteTables", Reason: live.Unusable, Detail: "it shows no table of " + s.VPC}})
				return
			}
			p.wayOut(r, s, tables[i], what)
		})
	}
}

func (p *plan) wayOut(r *resource, s subnet, table live.RouteTable, what string) {
	switch isPublic := strings.HasPrefix(table.DefaultTarget, "igw-") && !table.Blackhole; {
	case isPublic && r.Type == fargateKind:
		p.report(subnetRefusedRule, Fails, r.place, fmt.Sprintf("The subnet %s routes to an internet gateway, and Fargate takes only private subnets.", s.ID), "Leave it out.")
	case isPublic && !s.AssignsPublicIP && !r.asksForPublicAddress():
		p.report(noWayOutRule, Fails, r.place, fmt.Sprintf("The subnet %s routes to an internet gateway and assigns no public addresses, so its nodes cannot join.", s.ID),
			"Turn MapPublicIpOnLaunch on, or use private subnets.")
	case table.DefaultTarget == "" || table.Blackhole:
		ask(p, what, p.Account.Endpoints, s.VPC, func(endpoints []live.Endpoint) {
			if slices.ContainsFunc(endpoints, func(endpoint live.Endpoint) bool { return strings.HasSuffix(endpoint.Service, ".ecr.dkr") }) {
				return
			}
			severity, has := Warning, "has no default route"
			if table.Blackhole {
				severity, has = Fails, fmt.Sprintf("routes to %s, which no longer exists", cmp.Or(table.DefaultTarget, "a gateway"))
			}
			p.report(noWayOutRule, severity, r.place, fmt.Sprintf("The subnet %s %s, and its VPC has no endpoint for ECR. New nodes cannot pull images, and so do not join.", s.ID, has),
				"Give the subnet a route to a NAT gateway, or its VPC the endpoints (eks.NewVpcEndpoints).")
		})
	}
}

func (r *resource) asksForPublicAddress() bool {
	template := r.launchTemplate()
	return template != nil && slices.Contains(template.get("LaunchTemplateData.NetworkInterfaces.*.AssociatePublicIpAddress").Strings(), "true")
}
