package rules

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/catalog"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/facts"
	"github.com/ekskit/ekskit/internal/machine"
	"github.com/ekskit/ekskit/internal/network"
	"github.com/ekskit/ekskit/internal/spec"
	"github.com/ekskit/ekskit/internal/token"
	"github.com/ekskit/ekskit/internal/values"
)

const onlyIPv4 = "is for IPv4. An IPv6 cluster always uses prefixes, and its pods take no IPv4 address from the VPC. Remove it."

func checkPodNetwork(l *check.List, c *spec.Cluster) {
	p, in := &c.PodNetwork, l.In("PodNetwork")
	if p.Retiring && p.CIDR == "" {
		in.Report(check.Required, "CIDR", "is missing, and Retiring is for the range that it names. Keep it until the nodes are replaced, and then remove both.")
	}
	if !p.IsSet() {
		return
	}
	if version := cmp.Or(c.CoreAddons.VpcCNI.Version, c.PinnedCNI); p.NetworkPolicy && isAddonBefore(version, "1.14.0") {
		in.Report(check.SettingsDoubtful, "NetworkPolicy", "the VPC CNI is pinned to %s, and enforces policies only from 1.14. Upgrade it first.", version)
	}
	check.Exclusive(l, "PodNetwork", true, "disabling CoreAddons.VpcCNI, which holds its settings", c.CoreAddons.VpcCNI.Disabled)
	if c.IPFamily == spec.IPv6 {
		reportSet(in.For(check.ConflictingProps), onlyIPv4, []prop{
			{"PrefixDelegation", p.PrefixDelegation}, {"CIDR", p.CIDR != ""}, {"Subnets", len(p.Subnets) > 0}, {"SubnetGroup", p.SubnetGroup != ""},
		})
	}
	if c.CreatesVpc() {
		reportSet(in.For(check.ConflictingProps), "is for an existing VPC. Give CIDR, and the cluster creates the subnets.", []prop{{"Subnets", len(p.Subnets) > 0}, {"SubnetGroup", p.SubnetGroup != ""}})
		checkPodRange(in, c)
	} else {
		reportSet(in.For(check.ConflictingProps), "is for the cluster's own VPC. Add the range and its subnets to your VPC, and give Subnets or SubnetGroup.", []prop{{"CIDR", p.CIDR != ""}})
		checkPodSubnets(in, c)
	}
	checkCNISettings(l, c)
}

func checkPodRange(l *check.List, c *spec.Cluster) {
	cidr := c.PodNetwork.CIDR
	if cidr == "" || !check.Literal(l, "CIDR", cidr) {
		return
	}
	fix := "Give one such as 100.64.0.0/16."
	if c.Block().Overlaps(netip.MustParsePrefix("100.64.0.0/16")) {
		fix = "Give one such as 100.65.0.0/16."
	}
	services, _ := network.ParseIPv4(c.ServiceRange())
	switch block, ok := network.ParseIPv4(cidr); {
	case !ok || block.Bits() < network.LargestPrefix || block.Bits() > network.SmallestPodPrefix:
		l.Report(invalidCIDR, "CIDR", "%q is not an IPv4 block from /16 to /22. %s", cidr, fix)
	case block.Overlaps(c.Block()) || block.Overlaps(services):
		l.Report(invalidCIDR, "CIDR", "%s overlaps the VPC's %s or the service range %s. %s", block, c.Block(), services, fix)
	case c.Block().IsValid() && !network.MayJoin(c.Block(), block):
		l.Report(invalidCIDR, "CIDR", "AWS does not let a VPC in %s add %s. %s", c.Block(), block, fix)
	}
}

func checkPodSubnets(l *check.List, c *spec.Cluster) {
	p, field := &c.PodNetwork, "Subnets"
	checkSubnets(l, field, p.Subnets)
	for i, subnet := range p.Subnets {
		if token.Literal(subnet.Zone) != "" && !l.Failed() {
			checkZone(l, check.Index(field, i), subnet.Zone, c.Env)
		}
	}
	checkSubnetGroup(l, "SubnetGroup", p.SubnetGroup, field, p.Subnets, c.Vpc, knowsVpc(c))
	if p.SubnetGroup != "" {
		field = "SubnetGroup"
	}
	subnets := c.ExistingPodSubnets()
	zones := spec.ZonesOf(subnets)
	switch {
	case len(subnets) == 0 || slices.ContainsFunc(subnets, func(s spec.Subnet) bool { return token.IsPlaceholder(s.ID) || token.IsPlaceholder(s.Zone) }):
	case len(zones) == 0:
		l.Report(check.Required, field, "has a subnet with no Zone, and a node finds its pods' subnet by zone. Give each one's.")
	case len(zones) < len(subnets):
		l.Report(check.Duplicate, field, "has two subnets in one zone, and the VPC CNI takes one. Give one for each zone.")
	default:
		nodes := c.NodeSubnets()
		for _, zone := range spec.ZonesOf(spec.FirstNonEmpty(nodes.Private, nodes.Public)) {
			if !token.IsPlaceholder(zone) && !slices.ContainsFunc(zones, func(other string) bool { return !token.Differ(zone, other) }) {
				l.Report(check.Required, field, "has no subnet in %s, so nodes there would never become ready. Give one for each zone of the node subnets.", zone)
			}
		}
	}
}

// checkCNISettings refuses a configuration that says something else than the typed props.
func checkCNISettings(l *check.List, c *spec.Cluster) {
	given, added := c.CoreAddons.VpcCNI.Settings(), c.CNISettings()
	delete(added, spec.WindowsSetting) // Windows has always won
	if c.PodNetwork.IsCustom() {
		added[spec.ENIConfigSetting] = ""
	}
	for _, path := range check.SortedKeys(added) {
		if value, set := values.Get(given, path); set && fmt.Sprint(value) != added[path] {
			l.Report(check.ConflictingProps, "CoreAddons.VpcCNI.Configuration", "sets %s, and PodNetwork gives it another value. Remove it here.", path)
		}
	}
}

var _ = clusterRules.Add(check.Clusters.Warning("pod-network-skips-windows", "`PodNetwork` on a cluster with `Windows`"), func(r check.Reporter, c *spec.Cluster) {
	if c.Windows && c.PodNetwork.IsSet() {
		r.Report("PodNetwork", "applies to Linux nodes only. Windows pods take single addresses from their nodes' subnets, and no NetworkPolicy is enforced on them. Acknowledge this if that is meant.")
	}
})

// addressingOf reads the VPC CNI's configuration too, since the user may have written the settings there.
func addressingOf(cluster *facts.Cluster) spec.Addressing {
	if cni := facts.First[*facts.Addon](cluster.Place, facts.Named{Cluster: cluster.Name, Name: catalog.VPCCNI}); cni != nil && cluster.Addressing == (spec.Addressing{}) {
		return spec.AddressingIn(cni.Settings)
	}
	return cluster.Addressing
}

var maxPodsMismatch = onFact(check.Nodes.Warning("max-pods-mismatch", "Prefix delegation or custom networking that an import or a group's bootstrap is not told of, or that has too few addresses for `MaxPods`"), func(r check.Reporter, c *facts.Compute) {
	cluster := c.Resolve(c.Place)
	if c.Demand == nil || !c.Demand.ImageSetsMaxPods || cluster == nil || cluster.Source == facts.Described || cluster.IPFamily == spec.IPv6 || cluster.Addressing != (spec.Addressing{}) {
		return
	}
	if addressingOf(cluster) != (spec.Addressing{}) {
		r.Report("Kubelet.MaxPods", "the VPC CNI's configuration turns on prefix delegation or custom networking, and these nodes keep a maximum of pods that does not match their addresses. Use PodNetwork on the cluster, or set this.")
	}
})

var _ = onFact(maxPodsMismatch, func(r check.Reporter, i *facts.ClusterImport) {
	if actual := importedCluster(i); actual != nil && i.Addressing != addressingOf(actual) && (i.Addressing != spec.Addressing{} || actual.Addressing != spec.Addressing{}) {
		want := addressingOf(actual)
		r.Report("", "%s has PrefixDelegation %t and CustomNetworking %t, and this import does not. Make them equal, or self-managed groups, nodegroups with an ImageID and Karpenter get a wrong maximum of pods.", actual.Path, want.PrefixDelegation, want.CustomNetworking)
	}
})

var _ = onFact(check.Nodes.Warning("zone-without-pod-subnet", "Nodes in a zone that `PodNetwork` has no subnet for"), func(r check.Reporter, c *facts.Compute) {
	n := networkOf(c.ClusterRef, c.Place)
	if n == nil || len(n.Pods) == 0 || !needsNetworkAddons(c) || c.Windows {
		return
	}
	for _, id := range n.SubnetsOf(c) {
		if zone := n.Zone(id); !token.IsPlaceholder(zone) && !slices.ContainsFunc(n.Pods, func(pods spec.Subnet) bool { return !token.Differ(zone, pods.Zone) }) {
			r.Report("Subnets", "the cluster's PodNetwork has no subnet in %s, so nodes there never become ready. Select other zones, or give the pods a subnet there.", zone)
		}
	}
})

var _ = machineRules.Add(maxPodsMismatch, func(r check.Reporter, plan *machine.Plan) {
	if plan.Cluster.Addressing == (spec.Addressing{}) { // another CNI may have addresses to spare
		return
	}
	name, most := plan.SmallestType()
	for _, s := range plan.Settings {
		if most > 0 && s.Kubelet.MaxPods > most {
			r.From(s.Origin).Report("Kubelet.MaxPods", "is %d, and under the cluster's PodNetwork %s has addresses for %d pods. The others would never start. Lower it, or turn on prefix delegation.", s.Kubelet.MaxPods, name, most)
		}
	}
})

// claim is what some groups take of one set of subnets.
type claim struct {
	subnets   []string
	addresses int
	groups    []string
}

func claimsOn(cluster *facts.Cluster) (claims []*claim) {
	addressing, bySubnets := addressingOf(cluster), map[string]*claim{}
	add := func(c *facts.Compute, subnets []string, perNode int) {
		key := strings.Join(subnets, ",")
		if perNode == 0 || key == "" {
			return
		}
		if bySubnets[key] == nil {
			bySubnets[key] = &claim{subnets: subnets}
			claims = append(claims, bySubnets[key])
		}
		bySubnets[key].addresses += perNode * c.Demand.Nodes
		bySubnets[key].groups = append(bySubnets[key].groups, c.Path)
	}
	for _, c := range facts.Find[*facts.Compute](cluster.Place, cluster.Key()) {
		if c.Demand != nil {
			own, pods := c.Demand.PerNode(addressing)
			if cluster.IPFamily == spec.IPv6 {
				own = 1
			}
			add(c, cluster.Network.SubnetsOf(c), own)
			add(c, cluster.Network.PodSubnetsOf(c), pods)
		}
	}
	return claims
}

var _ = onFact(check.Nodes.Warning("subnet-addresses", "Groups that at their maximum sizes, full of pods, need more addresses than their subnets have"), func(r check.Reporter, cluster *facts.Cluster) {
	if cluster.Network == nil || cluster.Invalid {
		return
	}
	claims := claimsOn(cluster)
	for _, outer := range claims {
		offered, needed, groups := addressesIn(cluster.Network, outer.subnets), 0, []string(nil)
		for _, inner := range claims { // a group that has other subnets too can go there
			if !slices.ContainsFunc(inner.subnets, func(id string) bool { return !slices.Contains(outer.subnets, id) }) {
				needed, groups = needed+inner.addresses, append(groups, inner.groups...)
			}
		}
		if offered > 0 && needed > offered {
			r.Report("", "at their maximum sizes and full of pods, %s need %d addresses, and their subnets have %d. Lower Scaling.Max or Kubelet.MaxPods, use larger subnets, or give pods a range of their own in PodNetwork.", abridged(groups), needed, offered)
		}
	}
})

// addressesIn is zero unless the range of every subnet is known.
func addressesIn(n *facts.Network, subnets []string) (total int) {
	for _, id := range subnets {
		block := n.Block(id)
		if !block.IsValid() || token.IsPlaceholder(id) {
			return 0
		}
		total += network.Usable(block)
	}
	return total
}
