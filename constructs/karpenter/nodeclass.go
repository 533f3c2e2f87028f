package karpenter

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/internal/ami"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/text"
	"github.com/ekskit/ekskit/internal/token"
	"github.com/ekskit/ekskit/internal/values"
)

// NodeClass is an EC2NodeClass: how the nodes of a pool are launched. The nodes get Karpenter's instance profile, the
// cluster security group, encrypted gp3 disks and IMDSv2. "Rolls" means that Karpenter replaces the nodes as drifted.
type NodeClass struct {
	// ImageAlias is an alias of EKS's images: al2023, al2, bottlerocket or windows2022, then @ and a release such as
	// v20260714. Required. Rolls; with @latest, the nodes also roll whenever AWS publishes an image.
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
	// Spec is YAML or JSON that is merged over the generated spec, unchecked, for settings that have no field here. A
	// role in Spec is used instead of the instance profile, and Props.Statements must allow passing that role.
	// Default: none. Rolls, for most fields.
	Spec string
}

const (
	nodeClassGroup = "karpenter.k8s.aws"
	nodeClassKind  = "EC2NodeClass"
	discoveryTag   = "karpenter.sh/discovery"
	maxDiskGiB     = 59000 // in the CRD's pattern
)

type imageFamily struct {
	name string // as amiFamily spells it
	os   ami.Family
}

var imageFamilies = map[string]imageFamily{
	"al2023": {"AL2023", ami.AL2023}, "al2": {"AL2", ami.AL2}, "bottlerocket": {"Bottlerocket", ami.Bottlerocket},
	"windows2019": {"Windows2019", ami.Windows}, "windows2022": {"Windows2022", ami.Windows}, "windows2025": {"Windows2025", ami.Windows},
}

var reservedTag = regexp.MustCompile(`^(eks:eks-cluster-name$|kubernetes\.io/cluster|karpenter\.sh/node(pool|claim)$|karpenter\.k8s\.aws/ec2nodeclass$)`)

func (c NodeClass) check(l *check.List) {
	alias, release, pinned := strings.Cut(c.ImageAlias, "@")
	switch family, known := imageFamilies[alias]; {
	case token.IsPlaceholder(c.ImageAlias):
	case !known:
		l.Report(check.NodeClassImage, "ImageAlias", "%q names no image family. Begin it with one of %s.", c.ImageAlias, strings.Join(check.SortedKeys(imageFamilies), ", "))
	case len(c.ImageIDs) > 0 && pinned:
		l.Report(check.NodeClassImage, "ImageAlias", "%q picks a release, and ImageIDs already picks the images. Write %s alone.", c.ImageAlias, alias)
	case len(c.ImageIDs) == 0 && release == "":
		l.Report(check.NodeClassImage, "ImageAlias", "%q picks no release. Add one after an @, or @latest.", c.ImageAlias)
	case family.os == ami.Windows && pinned && release != "latest":
		l.Report(check.NodeClassImage, "ImageAlias", "Karpenter takes no release for Windows. Write %s@latest.", alias)
	}
	checkIDs(l, "ImageIDs", c.ImageIDs, "ami")
	checkIDs(l, "SubnetIDs", c.SubnetIDs, "subnet")
	checkIDs(l, "SecurityGroupIDs", c.SecurityGroupIDs, "sg")
	check.NotEmptied(l, "SubnetIDs", c.SubnetIDs, "the subnets with the tag "+discoveryTag)
	check.Between(l, "DiskGiB", c.DiskGiB, 1, maxDiskGiB)
	check.OneOf(l, "IMDS", c.IMDS, eks.IMDSHostOnly, eks.IMDSPods)
	check.Tags(l, "InstanceTags", c.InstanceTags)
	for _, key := range check.SortedKeys(c.InstanceTags) {
		if reservedTag.MatchString(key) {
			l.Report(check.InvalidTags, check.Key("InstanceTags", key), "Karpenter sets this tag itself, and its IAM policy depends on it. Remove it.")
		}
	}
	checkSpec(l, c.Spec)
}

// checkFit compares the image with the cluster's version, the node role and the disk.
func (c NodeClass) checkFit(l *check.List, cluster kube.Minor, windowsRole bool) {
	alias, _, _ := strings.Cut(c.ImageAlias, "@")
	family, known := imageFamilies[alias]
	if !known {
		return
	}
	if spec := readSpec(c.Spec); (family.os == ami.Windows) != windowsRole && !values.Has(spec, "instanceProfile") && !values.Has(spec, "role") {
		l.Report(check.RoleOSMismatch, "ImageAlias", "a role has one access entry, for Linux or for Windows, and Karpenter's NodeRole.Windows is %t. Change that, or give the instanceProfile of another role in Spec and allow passing it in Statements.", windowsRole)
	}
	if len(c.ImageIDs) == 0 {
		image := ami.Image{OS: strings.Replace(strings.ToUpper(alias), "WINDOWS", "WINDOWS_CORE_", 1)}
		ami.CheckVersion(l, "ImageAlias", image, cluster)
		ami.CheckDiskSize(l, image.Family(), c.DiskGiB)
	}
}

func checkIDs(l *check.List, field string, ids []string, kind string) {
	for i, id := range ids {
		if token.IsList(id) {
			l.Report(check.LiteralNeeded, check.Index(field, i), "is a CDK list token, and a manifest needs each id by itself. Give them one by one.")
		}
		check.ID(l, check.Index(field, i), cmp.Or(id, "(empty)"), kind)
	}
}

func (c NodeClass) discoversSubnets() bool {
	spec := readSpec(c.Spec)
	return len(c.SubnetIDs) == 0 && !values.Has(spec, "subnetSelectorTerms")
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

func encryptedDisk(device string, gib int) blockDevice {
	disk := blockDevice{DeviceName: device}
	disk.EBS.VolumeSize, disk.EBS.VolumeType, disk.EBS.Encrypted = strconv.Itoa(gib)+"Gi", "gp3", true
	return disk
}

type nodeClassSpec struct {
	AMIFamily       string        `json:"amiFamily,omitempty"`
	Images          []selector    `json:"amiSelectorTerms"`
	Subnets         []selector    `json:"subnetSelectorTerms"`
	SecurityGroups  []selector    `json:"securityGroupSelectorTerms"`
	InstanceProfile string        `json:"instanceProfile,omitempty"`
	Disks           []blockDevice `json:"blockDeviceMappings"`
	Metadata        struct {
		HTTPTokens string `json:"httpTokens"`
		HopLimit   int    `json:"httpPutResponseHopLimit"`
	} `json:"metadataOptions"`
	Tags     map[string]string `json:"tags,omitempty"`
	UserData string            `json:"userData,omitempty"`
}

func (c NodeClass) manifest(name, cluster, instanceProfile string) manifest {
	alias, _, _ := strings.Cut(c.ImageAlias, "@")
	family := imageFamilies[alias]
	spec := nodeClassSpec{
		Images: []selector{{Alias: c.ImageAlias}}, Subnets: []selector{{Tags: map[string]string{discoveryTag: cluster}}},
		// EKS tags the cluster security group so, which keeps a token out of the manifest.
		SecurityGroups:  slices.Concat([]selector{{Tags: map[string]string{"aws:eks:cluster-name": cluster}}}, byID(c.SecurityGroupIDs)),
		Disks:           []blockDevice{encryptedDisk(ami.Image{OS: string(family.os)}.DataDevice(), cmp.Or(c.DiskGiB, 50))},
		InstanceProfile: instanceProfile, Tags: c.InstanceTags, UserData: text.Clean(c.UserData),
	}
	overrides := readSpec(c.Spec)
	if !values.IsNull(overrides["role"]) { // the CRD takes exactly one of the two
		spec.InstanceProfile = ""
	}
	if len(c.ImageIDs) > 0 {
		spec.AMIFamily, spec.Images = family.name, byID(c.ImageIDs)
	}
	if len(c.SubnetIDs) > 0 {
		spec.Subnets = byID(c.SubnetIDs)
	}
	if family.os == ami.Bottlerocket {
		spec.Disks = append(spec.Disks, encryptedDisk(ami.RootDevice, 4))
	}
	spec.Metadata.HTTPTokens, spec.Metadata.HopLimit = "required", 1
	if c.IMDS == eks.IMDSPods {
		spec.Metadata.HopLimit = 2
	}
	return newManifest(nodeClassGroup+"/v1", nodeClassKind, name, values.Of(spec), overrides)
}
