package eks

import (
	"maps"
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2"

	"github.com/ekskit/ekskit/constructs/internal/crossstack"
	"github.com/ekskit/ekskit/constructs/internal/nodes"
	"github.com/ekskit/ekskit/constructs/internal/objects"
	"github.com/ekskit/ekskit/constructs/internal/pinned"
	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/contract"
	"github.com/ekskit/ekskit/internal/facts"
	"github.com/ekskit/ekskit/internal/machine"
	"github.com/ekskit/ekskit/internal/osfamily"
	"github.com/ekskit/ekskit/internal/pins"
	"github.com/ekskit/ekskit/internal/rules"
	"github.com/ekskit/ekskit/internal/spec"
)

// groupBuilder has the steps that managed nodegroups and self-managed groups share.
type groupBuilder struct {
	group   *spec.Group
	plan    *machine.Plan
	id      string
	site    cdkapp.Site
	cluster *clusterView
	role    *roleView
	efa     efaResources
	ssh     sshResources
	// ownGroup is nil unless the nodes have a security group in place of the cluster's.
	ownGroup *ownSecurityGroup
}

func newGroupBuilder(site cdkapp.Site, id string, cluster ICluster, group *spec.Group, role INodeRole) groupBuilder {
	b := groupBuilder{group: group, id: id, site: site, cluster: viewOf(site, cluster)}
	view, choice := chooseRole(role, b.cluster)
	b.role, group.Role = view, &choice
	return b
}

func (b *groupBuilder) machineCluster() machine.Cluster {
	return machine.Cluster{
		Env: b.site.Stack.Env, Name: b.cluster.Name(), Version: b.cluster.minor, IPv6: b.cluster.IPFamily() == IPv6, Join: b.join,
		Addressing: b.cluster.identity.Addressing, HasPins: b.cluster.Pins() != "",
		Base64: func(text string) string { return *awscdk.Fn_Base64(&text) },
	}
}

// pin returns the pin of one of EKS's images, unless the group names its own release or image.
func (b *groupBuilder) pin(user pins.User, image osfamily.Image) pinned.Pin {
	if b.group.ReleaseVersion != "" || b.plan.OwnImage {
		return pinned.Pin{}
	}
	return pinned.Image(b.site, b.cluster, user, image, b.plan.Version)
}

// join reads only what the family's bootstrap uses.
func (b *groupBuilder) join(family *osfamily.Family) osfamily.Join {
	source := b.cluster.source
	join := osfamily.Join{
		Name: source.Read(b.site, contract.ClusterName), IPv6: b.cluster.IPFamily() == IPv6,
		Endpoint: source.Read(b.site, contract.Endpoint), CertificateAuthority: source.Read(b.site, contract.CertificateAuthority),
	}
	switch {
	case family == osfamily.AL2023, family == osfamily.AL2 && join.IPv6:
		join.ServiceCIDR = source.Read(b.site, contract.ServiceCIDR)
	case family == osfamily.Windows:
		join.ServiceCIDR = source.ReadOptional(b.site, contract.ServiceCIDR)
	}
	if family != osfamily.AL2023 && len(b.group.Kubelet.ClusterDNS) == 0 {
		join.DNSAddress = source.ReadOptional(b.site, contract.DNSAddress)
		if join.DNSAddress+join.ServiceCIDR == "" && family != osfamily.Bottlerocket { // which asks EKS
			b.site.Check(rules.GuessedDNSAddress)
		}
	}
	return join
}

// subnets reads the subnets even for refused props, since that may find more to report.
func (b *groupBuilder) subnets(valid bool) []string {
	if valid || rules.SubnetSelection(new(check.List), b.group.Subnets, b.site.Stack.Env) {
		if selected := b.cluster.source.SubnetIDs(b.site, b.group.Subnets); valid {
			return selected
		}
	}
	return []string{crossstack.MissingSubnet}
}

// groupCompute is what the rest of the app learns of a group, even when its props are refused.
type groupCompute struct {
	facts.Compute
	mayBeEmpty bool
}

func (b *groupBuilder) compute(kind facts.ComputeKind) *groupCompute {
	g, defined, plan := b.group, b.role.definition(), b.plan
	podsReachRole := plan.PodsReachRole()
	return &groupCompute{mayBeEmpty: g.Scaling.Resolved().Desired == 0, Compute: facts.Compute{
		ClusterRef: b.cluster.ref(), Kind: kind, Windows: plan.Image.Family() == osfamily.Windows, EFAOnly: g.EFAOnly,
		Nodes: g.Scaling.MostRunning(), Labels: maps.Clone(g.Labels), Taints: slices.Concat(g.Taints, plan.KubeletTaints()),
		InPrivateSubnets: !g.Subnets.Public && len(g.Subnets.IDs) == 0, InPublicSubnets: g.Subnets.Public,
		SubnetIDs: slices.Clone(g.Subnets.IDs), Zones: slices.Clone(g.Subnets.Zones), OwnSecurityGroup: g.OwnSecurityGroup, Devices: plan.Devices(),
		Demand: &facts.Demand{Nodes: g.Scaling.Resolved().Max, PerNode: plan.AddressesPerNode, ImageSetsMaxPods: plan.ImageSetsMaxPods},
		Role:   &facts.NodeRoleUse{Role: b.role.identity(), Exists: defined == nil || defined.exists, PodsReachRole: func() bool { return podsReachRole }},
	}}
}

// declare puts the group in order with the rest of the app, and makes it known there. more is the other values that the
// user gave.
func (b *groupBuilder) declare(resource awscdk.CfnResource, compute *groupCompute, more ...string) {
	site, cluster, g := b.site, b.cluster.ref(), b.group
	b.cluster.source.Await(site, resource)
	nodes.AfterEndpoints(site, cluster, resource)
	cdkapp.Declare(site, &compute.Compute)
	if compute.Role != nil {
		b.role.source.Await(site, resource)
		cdkapp.Declare(site, compute.Role)
	}
	if compute.RunsLinuxPods() {
		nodes.Provide(site, cluster, resource, compute.mayBeEmpty)
	}

	groups := g.SecurityGroups.All()
	objects.DeclareNetwork(site, cluster, map[string][]string{"Subnets.IDs": g.Subnets.IDs, "SecurityGroups": groups})
	given := slices.Concat(g.Subnets.IDs, g.Scripts, groups, g.SSH.CIDRs, g.SSH.SecurityGroupIDs, more, []string{g.Bootstrap, g.KeyPair, g.ImageID, g.NodeConfig, g.BottlerocketSettings, g.PlacementGroup})
	for _, disk := range b.plan.Disks {
		given = append(given, disk.Key.Value())
	}
	b.cluster.source.WarnOfAutoExports(site, given...)
}
