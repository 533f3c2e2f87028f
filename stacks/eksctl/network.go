package eksctl

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/internal/rules"
	"github.com/ekskit/ekskit/internal/yamlfile"
)

func (r *reader) readNetwork() {
	cluster, vpc := &r.platform.Cluster, r.root.Get("vpc").Object()
	kubernetes := r.root.Get("kubernetesNetworkConfig").Object()
	cluster.IPFamily = yamlfile.Choice(kubernetes.Get("ipFamily"), eks.IPv4, map[string]eks.IPFamily{"IPv4": eks.IPv4, "IPv6": eks.IPv6})
	cluster.ServiceCIDR = kubernetes.Get("serviceIPv4CIDR").Text()
	cluster.PublicCIDRs = vpc.Get("publicAccessCIDRs").Texts()
	cluster.SecurityGroupIDs = vpc.Get("controlPlaneSecurityGroupIDs").Texts()
	if id := vpc.Get("securityGroup").Text(); id != "" {
		cluster.SecurityGroupIDs = append(cluster.SecurityGroupIDs, id)
	}
	cluster.EndpointAccess = readEndpoints(vpc.Get("clusterEndpoints").Object())
	vpc.Get("manageSharedNodeSecurityGroupRules").Bool(true) // it concerns only sharedNodeSecurityGroup, which is refused

	subnets := vpc.Get("subnets").Object()
	cluster.VpcID = vpc.Get("id").Text()
	cluster.PrivateSubnets, cluster.PublicSubnets = r.readSubnets(subnets.Get("private"), false), r.readSubnets(subnets.Get("public"), true)
	for _, id := range vpc.Get("controlPlaneSubnetIDs").Texts() {
		cluster.ControlPlaneSubnets = append(cluster.ControlPlaneSubnets, eks.Subnet{ID: id})
	}
	zones, nat := r.root.Get("availabilityZones"), vpc.Get("nat").Object().Get("gateway")
	own := eks.VpcProps{
		CIDR: cmp.Or(vpc.Get("cidr").Text(), "192.168.0.0/16"), Zones: zones.Texts(),
		NAT: yamlfile.Choice(nat, eks.NATSingle, map[string]eks.NAT{"HighlyAvailable": eks.NATPerZone, "Single": eks.NATSingle, "Disable": eks.NATNone}),
	}
	given := slices.Concat(cluster.PrivateSubnets, cluster.PublicSubnets)
	if cluster.VpcID == "" && len(given)+len(cluster.ControlPlaneSubnets) == 0 {
		cluster.NewVpc = own
		return
	}
	if cluster.VpcID == "" && !r.existing {
		vpc.Get("id").Refuse("is missing, and it is not looked up from the subnets. Give their VPC's id.")
		cluster.VpcID = "vpc-00000000" // so that the subnets are checked too
	}
	if len(cluster.ControlPlaneSubnets) == 0 {
		cluster.ControlPlaneSubnets = given
	}
	if len(own.Zones) > 0 {
		zones.Refuse("cannot be set for an existing VPC, whose subnets decide the zones. Remove it.")
	}
	if nat.Given() && own.NAT != eks.NATNone {
		nat.Report(rules.EksctlNotApplied, "is not applied to an existing VPC. Remove it.")
	}
}

func readEndpoints(endpoints object) eks.EndpointAccess {
	switch public, private := endpoints.Get("publicAccess").Bool(true), endpoints.Get("privateAccess").Bool(false); {
	case public && private:
		return eks.EndpointPublicAndPrivate
	case private:
		return eks.EndpointPrivateOnly
	case !public:
		endpoints.Refuse("turns both endpoints off. Set privateAccess or publicAccess to true.")
	}
	return eks.EndpointPublicOnly
}

var zonePattern = regexp.MustCompile(`^[a-z]{2,4}(-[a-z]+)+-\d+[a-z]$`)

// subnetKey is a place in vpc.subnets. The private and the public map often have the same keys.
type subnetKey struct {
	public bool
	key    string
}

func (r *reader) readSubnets(list field, public bool) (subnets []eks.Subnet) {
	for _, entry := range list.Entries() {
		fields := entry.Object()
		subnet := eks.Subnet{ID: fields.Get("id").Text(), Zone: fields.Get("az").Text()}
		fields.Get("cidr").Text() // beside an id, it only describes the subnet
		if subnet.Zone == "" && zonePattern.MatchString(entry.Key) {
			subnet.Zone = entry.Key
		}
		if subnet.ID == "" {
			entry.Refuse("has no id, and subnets are neither looked up nor made to order. Give the id, or remove vpc.subnets for a new VPC.")
			continue
		}
		r.subnetIDs[subnetKey{public, entry.Key}], subnets = subnet.ID, append(subnets, subnet)
		r.zones[subnetKey{public, subnet.Zone}], r.publicIDs[subnet.ID] = true, r.publicIDs[subnet.ID] || public
	}
	// The order of a map means nothing, and another order would replace the nodegroups.
	slices.SortFunc(subnets, func(a, b eks.Subnet) int { return cmp.Or(cmp.Compare(a.Zone, b.Zone), cmp.Compare(a.ID, b.ID)) })
	return subnets
}
