package eksctl

import (
	"cmp"
	"slices"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/internal/network"
	"github.com/ekskit/ekskit/internal/rules"
)

// readPlacement reads the subnets of a nodegroup.
func (r *reader) readPlacement(o object) eks.SubnetSelection {
	private, zones := o.Get("privateNetworking"), o.Get("availabilityZones")
	public := !private.Bool(false)
	selection := eks.SubnetSelection{Zones: zones.Texts()}
	for _, item := range o.Get("subnets").Items() {
		selection.IDs = append(selection.IDs, r.readSubnet(item, public))
	}
	if len(selection.IDs) > 0 {
		return selection
	}
	selection.Public = public
	switch cluster := r.platform.Cluster; {
	case len(cluster.PrivateSubnets)+len(cluster.PublicSubnets) == 0:
		r.checkZonesOfNewVpc(zones)
	case public && len(cluster.PublicSubnets) == 0:
		private.Refuse("is not true, so the nodes need public subnets, and vpc.subnets has none. Set it to true.")
	case !public && len(cluster.PrivateSubnets) == 0:
		private.Refuse("is true, and vpc.subnets has no private ones. Add them.")
	case public:
		r.checkZonesHaveSubnets(zones, "public")
	default:
		r.checkZonesHaveSubnets(zones, "private")
	}
	return selection
}

// readSubnet takes an id, or a key of vpc.subnets: first of the map that suits the group.
func (r *reader) readSubnet(item field, public bool) string {
	name := item.Text()
	id := cmp.Or(r.subnetIDs[subnetKey{public, name}], r.subnetIDs[subnetKey{!public, name}], name)
	if !public && r.publicIDs[id] {
		item.Report(rules.EksctlPublicSubnet, "is a public subnet, though the group has privateNetworking. Name a private one, unless this is meant.")
	}
	return id
}

func (r *reader) checkZonesOfNewVpc(zones field) {
	if r.existing || r.platform.Cluster.VpcID != "" || len(r.platform.Cluster.NewVpc.Zones) > network.MaxZones { // too many have their own error
		return
	}
	named := r.platform.Cluster.NewVpc.Zones
	if len(named) == 0 && !zones.IsEmpty() {
		r.differs(zones, "must be among the region's first three zones, or the group's deploy fails. Name the cluster's own availabilityZones to be sure.")
		return
	}
	for _, zone := range zones.Items() {
		if !slices.Contains(named, zone.Text()) {
			zone.Refuse("%.80q is not one of the cluster's availabilityZones. Choose one of those.", zone.Text())
		}
	}
}

func (r *reader) checkZonesHaveSubnets(zones field, kind string) {
	for _, zone := range zones.Items() {
		if !r.zones[subnetKey{kind == "public", zone.Text()}] {
			zone.Refuse("no subnet of vpc.subnets.%s is known to be in %.80q. Add one, give it an az, or choose another zone.", kind, zone.Text())
		}
	}
}
