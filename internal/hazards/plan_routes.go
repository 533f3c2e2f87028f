package hazards

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/live"
)

var noWayOutRule = declareForPlan("subnet-without-way-out", "Fails; a warning if a proxy or another VPC's endpoints may stand in", network,
	"Nodes are launched in a subnet with no working default route and no endpoints for ECR, or in a public one that assigns no public addresses")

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
	case isPublic && !s.AssignsPublicIP && !r.asksForPublicAddress() && !p.turnsOnPublicAddresses(s):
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

func (p *plan) turnsOnPublicAddresses(s subnet) bool {
	return slices.ContainsFunc(p.own(subnetKind), func(r *resource) bool { return r.updates("MapPublicIpOnLaunch") && p.literal(r.ref()) == s.ID })
}
