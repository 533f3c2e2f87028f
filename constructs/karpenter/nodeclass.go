package karpenter

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/internal/controller"
	"github.com/ekskit/ekskit/constructs/internal/pinned"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/machine"
	"github.com/ekskit/ekskit/internal/osfamily"
	"github.com/ekskit/ekskit/internal/pins"
	"github.com/ekskit/ekskit/internal/spec"
	"github.com/ekskit/ekskit/internal/text"
	"github.com/ekskit/ekskit/internal/values"
)

// NodeClass is an EC2NodeClass: how the nodes of a pool are launched. The nodes get Karpenter's instance profile, the
// cluster security group, encrypted gp3 disks and IMDSv2. "Rolls" means that Karpenter replaces the nodes as drifted.
type NodeClass struct {
	// ImageAlias is an alias of EKS's images: al2023, al2, bottlerocket or windows2022, then @ and a release such as
	// v20260714, or @pinned for the release in the cluster's Pins. Required. Rolls; with @latest, the nodes also roll
	// whenever AWS publishes an image.
	ImageAlias string
	// ImageIDs uses your own AMIs instead. ImageAlias then only names their family, with no @. Default: none. Rolls.
	ImageIDs []string
	// SubnetIDs names the subnets. Default: the subnets whose karpenter.sh/discovery tag is the cluster's name. The
	// private subnets of a cluster's own VPC have that tag. Rolls the nodes in subnets that you remove.
	SubnetIDs []string
	// SecurityGroupIDs adds security groups to the nodes, which also keep the cluster security group. Default: none.
	// Rolls.
	SecurityGroupIDs []string
	// DiskGiB is the size of the disk for images and pods. Default: 50. Rolls.
	DiskGiB int
	// IMDS says who can reach the instance metadata. Default: eks.IMDSHostOnly. Rolls.
	IMDS eks.IMDSAccess
	// InstanceTags are applied to the instances and their volumes. Default: none. Rolls.
	InstanceTags map[string]string
	// UserData is merged with Karpenter's own, in the format of the image's family. Default: none. Rolls.
	UserData string
	// Spec is YAML or JSON that is merged over the generated spec, for settings that have no field here. A mistake in it
	// is a warning. A role in Spec is used instead of the instance profile, and Props.Statements must allow passing that
	// role. Default: none. Rolls, for most fields.
	Spec string
}

const (
	nodeClassGroup = "karpenter.k8s.aws"
	nodeClassKind  = "EC2NodeClass"
)

func (c NodeClass) spec(l *check.List) *spec.NodeClass {
	return &spec.NodeClass{
		Machine: spec.Machine{
			Disk: spec.Disk{GiB: c.DiskGiB}, IMDS: string(c.IMDS), InstanceTags: c.InstanceTags, SecurityGroups: spec.SecurityGroups{IDs: c.SecurityGroupIDs},
		},
		ImageAlias: c.ImageAlias, ImageIDs: c.ImageIDs, SubnetIDs: c.SubnetIDs, UserData: c.UserData, Overrides: readSpec(l, c.Spec),
	}
}

// takePin puts the pinned release in the place of @pinned. Without a pin the class gets the newest, as a group does.
func takePin(i *controller.Installer, name string, c *spec.NodeClass) {
	if !c.WantsPin() || i.Cluster.Pins() == "" {
		return
	}
	image, release := osfamily.PlainImage(machine.AliasOf(c).OS), "latest"
	pin := pinned.Image(i.Site, i.Cluster, pins.ForKarpenter, image, kube.ParseMinor(i.Cluster.Version()))
	if value := pin.Part(check.Key("NodeClasses", name)).Take(); value != "" {
		release = image.AliasRelease(value)
	}
	family, _, _ := strings.Cut(c.ImageAlias, "@")
	c.ImageAlias = family + "@" + release
}

type selector struct {
	Alias string            `json:"alias,omitempty"`
	ID    string            `json:"id,omitempty"`
	Tags  map[string]string `json:"tags,omitempty"`
}

func byID(ids []string) []selector {
	selectors := make([]selector, len(ids))
	for i, id := range ids {
		selectors[i].ID = id
	}
	return selectors
}

type blockDevice struct {
	DeviceName string `json:"deviceName"`
	EBS        struct {
		VolumeSize string `json:"volumeSize"`
		VolumeType string `json:"volumeType"`
		Encrypted  bool   `json:"encrypted"`
	} `json:"ebs"`
}

func encryptedDisk(d machine.Disk, family *osfamily.Family) blockDevice {
	disk := blockDevice{DeviceName: d.Device}
	disk.EBS.VolumeSize, disk.EBS.VolumeType, disk.EBS.Encrypted = strconv.Itoa(cmp.Or(d.GiB, family.OSGiB))+"Gi", d.Type, true
	return disk
}

// classNetwork is how both kinds of class select subnets and security groups.
type classNetwork struct {
	Subnets        []selector `json:"subnetSelectorTerms"`
	SecurityGroups []selector `json:"securityGroupSelectorTerms"`
}

func networkOf(c *spec.NodeClass, cluster string) classNetwork {
	return classNetwork{
		Subnets: spec.FirstNonEmpty(byID(c.SubnetIDs), []selector{{Tags: map[string]string{spec.DiscoveryTag: cluster}}}),
		// EKS tags the cluster security group so, which keeps a token out of the manifest.
		SecurityGroups: slices.Concat([]selector{{Tags: map[string]string{"aws:eks:cluster-name": cluster}}}, byID(c.SecurityGroups.IDs)),
	}
}

type nodeClassSpec struct {
	AMIFamily string     `json:"amiFamily,omitempty"`
	Images    []selector `json:"amiSelectorTerms"`
	classNetwork
	InstanceProfile string        `json:"instanceProfile,omitempty"`
	Disks           []blockDevice `json:"blockDeviceMappings"`
	Metadata        struct {
		HTTPTokens string `json:"httpTokens"`
		HopLimit   int    `json:"httpPutResponseHopLimit"`
	} `json:"metadataOptions"`
	Kubelet struct {
		MaxPods int `json:"maxPods"`
	} `json:"kubelet,omitzero"`
	Tags     map[string]string `json:"tags,omitempty"`
	UserData string            `json:"userData,omitempty"`
}

func classManifest(name string, c *spec.NodeClass, plan *machine.Plan, cluster, instanceProfile string) manifest {
	typed := nodeClassSpec{
		Images: []selector{{Alias: c.ImageAlias}}, classNetwork: networkOf(c, cluster),
		InstanceProfile: instanceProfile, Tags: c.InstanceTags, UserData: text.Clean(c.UserData),
	}
	if !values.IsNull(c.Overrides["role"]) { // the CRD takes exactly one of the two
		typed.InstanceProfile = ""
	}
	alias := machine.AliasOf(c)
	if len(c.ImageIDs) > 0 {
		typed.AMIFamily, typed.Images = alias.AMIFamily, byID(c.ImageIDs)
	}
	for _, disk := range plan.Disks {
		typed.Disks = append(typed.Disks, encryptedDisk(disk, osfamily.Image{OS: alias.OS}.Family()))
	}
	if plan.Cluster.Addressing.PrefixDelegation && plan.Image.Family() != osfamily.Windows { // Karpenter counts single addresses
		typed.Kubelet.MaxPods = machine.PodCap
	}
	typed.Metadata.HTTPTokens, typed.Metadata.HopLimit = "required", plan.HopLimit
	return newManifest(nodeClassGroup+"/v1", nodeClassKind, name, values.Of(typed), c.Overrides)
}
