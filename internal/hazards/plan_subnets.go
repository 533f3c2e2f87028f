package hazards

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/assembly"
	"github.com/ekskit/ekskit/internal/cfn"
	"github.com/ekskit/ekskit/internal/live"
)

var (
	subnetRefusedRule = declareForPlan("subnet-refused", "Fails; a warning for DNS", theDeploy,
		"A subnet is in another VPC than its cluster, or in a zone that the region lacks or EKS refuses; a cluster has one zone, or a VPC without the IPv6 or DNS that it needs; Fargate has a public subnet")
	subnetFullRule = declareForPlan("subnet-full", "Fails; a warning if there may be just enough", network, "Subnets have too few free addresses for a cluster, its upgrade, or the nodes that the deploy launches")
)

const (
	// EKS's guide asks for six free addresses in each of a cluster's subnets, and an upgrade takes up to five.
	addressesForCluster, addressesForUpgrade = 6, 5
	// addressesPerZone is what EKS's own refusal asks of one subnet in each zone.
	addressesPerZone = 2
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
	// The live routes say nothing of a deploy that changes some.
	reroutes := len(p.created(endpointKind)) > 0 || slices.ContainsFunc(p.own(routeKind, "AWS::EC2::SubnetRouteTableAssociation"), func(r *resource) bool { return r.updates() })
	for _, r := range p.own(clusterKind, nodegroupKind, scalingKind, fargateKind) {
		launched := p.launches(r)
		if !r.updates(subnetsPaths[r.Type]) && launched == 0 && !p.rolls(r) && (r.Type != clusterKind || !r.updates("Version")) {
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
					if r.Type != fargateKind {
						p.instances(r, subnets)
						p.launchParts(r, cluster, subnets)
					}
					if !reroutes {
						p.waysOut(r, subnets)
					}
				}
			})
		})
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
			p.reportFor(theDeploy, resourceMissingRule, Fails, r.place, fmt.Sprintf("There is no subnet %s in %s.", listed(missing), p.where()),
				"Correct the ids, or have the subnets shared with this account. For a subnet that was deleted, give a new one in the same zone.")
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
