package hazards

import (
	"fmt"
	"slices"

	"github.com/ekskit/ekskit/internal/catalog"
	"github.com/ekskit/ekskit/internal/cfn"
	"github.com/ekskit/ekskit/internal/live"
)

func (p *plan) controlPlaneSubnets(r *resource, cluster *live.Cluster, subnets []subnet) {
	needed := addressesForUpgrade
	if r.updates(subnetsPath) {
		needed = addressesForCluster
		p.controlPlaneZones(r, cluster, subnets)
		p.fitForCluster(r, subnets)
	}
	for _, s := range subnets {
		if s.isNew || slices.ContainsFunc(subnets, func(other subnet) bool { return other.Zone.Name == s.Zone.Name && (other.isNew || other.Free > s.Free) }) {
			continue
		}
		severity := Warning
		if s.Free < addressesPerZone {
			severity = Fails
		}
		if s.Free < needed {
			p.report(subnetFullRule, severity, r.place, fmt.Sprintf("The subnet %s has %d free addresses, and EKS may take %d for the control plane's interfaces.", s.ID, s.Free, needed),
				"Free some, or give the cluster another subnet in "+s.Zone.Name+" first.")
		}
	}
}

// fitForCluster leaves alone a network that the deploy may change.
func (p *plan) fitForCluster(r *resource, subnets []subnet) {
	if len(subnets) == 0 || subnets[0].isNew || slices.ContainsFunc(p.own("AWS::EC2::VPC", "AWS::EC2::SubnetCidrBlock", subnetKind), func(r *resource) bool { return r.updates() }) {
		return
	}
	if i := slices.IndexFunc(subnets, func(s subnet) bool { return !s.HasIPv6 }); i >= 0 && r.text("KubernetesNetworkConfig.IpFamily") == "ipv6" {
		p.report(subnetRefusedRule, Fails, r.place, fmt.Sprintf("The cluster is on IPv6, and the subnet %s has no IPv6 range.", subnets[i].ID), "Give the VPC and its subnets IPv6 ranges first.")
	}
	ask(p, "the DNS settings of "+subnets[0].VPC, p.Account.HasDNS, subnets[0].VPC, func(on bool) {
		if !on {
			p.reportFor(network, subnetRefusedRule, Warning, r.place, fmt.Sprintf("The VPC %s has DNS resolution or DNS hostnames off. EKS needs both, or nodes may not join.", subnets[0].VPC), "Turn both on first.")
		}
	})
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
