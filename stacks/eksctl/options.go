package eksctl

import (
	"slices"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/kubectl"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/rules"
)

// Options is what a file does not say. The zero value suits most files, and an error names the option that a file needs.
// An entry that the file has no use for gets a warning.
type Options struct {
	// Kubectl installs what eksctl puts into the cluster: service accounts and their namespaces, device plugins and
	// Karpenter's chart. It runs in the VPC if the endpoint is private or restricted. Default: a warning for each of those.
	Kubectl *kubectl.Props
	// Match chooses eksctl's behavior where the default differs from it.
	Match Match
	// Pins is eks.ClusterProps.Pins, for the add-ons and groups to which the file gives no version or release. With
	// ReadNodegroups it goes into Cluster, and an import needs its own. Default: no pins.
	Pins string
	// FargateProfiles has ReadNodegroups apply the profiles of a file that has groups too. Default: as in `eksctl create
	// nodegroup`, only the groups are applied.
	FargateProfiles bool

	// VpcID is the VPC of vpc.subnets, for a file without vpc.id.
	VpcID string
	// VpcCIDR is the range of that VPC, for a file without vpc.cidr. SSH to private nodes and a privateCluster need it.
	VpcCIDR string
	// SubnetIDs has the subnets that the file describes without an id, by paths such as vpc.subnets.private.eu-west-1a.
	SubnetIDs map[string]string
	// RouteTableIDs has the route table of each private subnet, by the subnet's id. The S3 endpoint of a privateCluster in an
	// existing VPC needs them.
	RouteTableIDs map[string]string
	// AddonVersions has whole versions such as v1.19.2-eksbuild.1 by add-on name, for those whose version is short, latest
	// or absent. A short version must be part of the whole one.
	AddonVersions map[string]string
	// InstanceTypes has the result of each instanceSelector, by group name.
	InstanceTypes map[string][]string
	// ImageIDs has AMI ids by group name, for groups without one. It pins the image of a self-managed group, and a managed
	// Ubuntu group needs it. On a managed group it counts as a custom image.
	ImageIDs map[string]string
	// PublicKeys has the text of SSH public keys by the path that the file gives, such as ~/.ssh/id_rsa.pub. Default: the
	// keys are read from this machine.
	PublicKeys map[string]string
}

// Match chooses eksctl's behavior where the default differs from it. The warning about each difference
// names its field here. Compare the templates before you change one for a cluster that runs.
type Match struct {
	// Subnets gives a new VPC public subnets as large as its private ones, as in eks.VpcProps.EvenSubnets, and by
	// default two zones in us-west-1. Create-only.
	Subnets bool
	// ManagedAddons keeps EKS from installing its unmanaged VPC CNI, kube-proxy and CoreDNS first, so that resolveConflicts
	// meets no conflict at creation. Create-only.
	ManagedAddons bool
	// AddonRoles gives add-ons and Karpenter their roles through IRSA under iam.withOIDC, and gives CloudWatch none by
	// default. The Pod Identity agent is then installed only if the file lists it or needs it. On a cluster that runs, set
	// ClearPodIdentities on those add-ons for one deploy.
	AddonRoles bool
	// NodePolicies has a group's attachPolicyARNs replace the default policies. In place.
	NodePolicies bool
	// SSH opens port 22 of a managed group that has only a publicKeyName: to the VPC, or for public nodes to the whole
	// internet. It also keeps that key under allow: false. Rolls.
	SSH bool
	// IMDSv1 allows requests without a token on the groups with disableIMDSv1: false. Rolls.
	IMDSv1 bool
	// NarrowBoundary keeps iam.serviceRolePermissionsBoundary off the roles of the VPC CNI and of Auto Mode's nodes. In place.
	NarrowBoundary bool
	// Karpenter provides what an EC2NodeClass that was written for eksctl selects: a security group with the tag
	// karpenter.sh/discovery of metadata.tags, and eksctl's name for the instance profile. Replaces that profile, which cuts
	// off the nodes that have it.
	Karpenter bool
}

// MatchV1 returns a Match with these eight fields set, which suits a new cluster. Its result never changes, so that an
// upgrade of the library changes no stack: a field that a later release adds will come with a MatchV2.
func MatchV1() Match {
	return Match{Subnets: true, ManagedAddons: true, AddonRoles: true, NodePolicies: true, SSH: true, IMDSv1: true, NarrowBoundary: true, Karpenter: true}
}

// lookUp returns an entry of one of the options' maps, and notes that the file has a use for it.
func lookUp[V any](r *reader, option string, entries map[string]V, key string) V {
	r.lookedUp[check.Key(option, key)] = true
	return entries[key]
}

func (r *reader) reportUnusedOptions() {
	o := r.options
	unused := func(option string) {
		r.root.Report(rules.EksctlIgnored, "the file has no use for Options.%s. Check the name, or remove it.", option)
	}
	for _, option := range []struct {
		name string
		keys []string
	}{
		{"SubnetIDs", check.SortedKeys(o.SubnetIDs)}, {"RouteTableIDs", check.SortedKeys(o.RouteTableIDs)}, {"AddonVersions", check.SortedKeys(o.AddonVersions)},
		{"InstanceTypes", check.SortedKeys(o.InstanceTypes)}, {"ImageIDs", check.SortedKeys(o.ImageIDs)}, {"PublicKeys", check.SortedKeys(o.PublicKeys)},
	} {
		for _, key := range option.keys {
			if entry := check.Key(option.name, key); !r.lookedUp[entry] {
				unused(entry)
			}
		}
	}
	if o.VpcID != "" && o.VpcID != r.platform.Cluster.VpcID {
		unused("VpcID")
	}
	if o.VpcCIDR != "" && o.VpcCIDR != r.network.cidr {
		unused("VpcCIDR")
	}
}

// kubectlProps returns the props of the function for this cluster, or nil.
func (r *reader) kubectlProps() *kubectl.Props {
	if r.options.Kubectl == nil || r.existing {
		return nil
	}
	function, cluster := *r.options.Kubectl, &r.platform.Cluster
	restricted := len(cluster.PublicCIDRs) > 0 && !slices.Contains(cluster.PublicCIDRs, "0.0.0.0/0")
	function.InVpc = function.InVpc || cluster.EndpointAccess == eks.EndpointPrivateOnly || restricted && cluster.EndpointAccess == eks.EndpointPublicAndPrivate
	for _, finding := range check.Findings(function.Validate()) {
		r.root.Add(check.Finding{ID: finding.ID, Text: "Options.Kubectl." + finding.Message()})
	}
	return &function
}
