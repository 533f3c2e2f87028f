package ami

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/token"
)

const (
	maxInstanceTypes            = 20
	lastAL2          kube.Minor = 32
	firstWindows2025 kube.Minor = 35
)

// Request is what a nodegroup says about its image. Findings name the nodegroup's props.
type Request struct {
	OS            string // empty means what Override says, or AL2023
	FIPS          bool
	Override      string // an AMI type
	Custom        bool   // the user's own image, about which only the OS is known
	InstanceTypes []string
	Version       kube.Minor
	IPv6          bool
}

// Choose returns the image for r. After an error, the image is still good enough for further checks.
func Choose(l *check.List, r Request) Image {
	instances := checkInstances(l, r)
	image := Image{OS: cmp.Or(r.OS, string(AL2023)), Arch: X86, FIPS: r.FIPS}
	if len(instances) > 0 {
		image.Arch = instances[max(slices.IndexFunc(instances, Instance.archIsKnown), 0)].Arch
	}
	switch {
	case r.Custom:
		return image
	case r.Override != "":
		image = overridden(l, r, image, instances)
	default:
		image = derived(l, r, image, instances)
	}
	checkFit(l, image, instances)
	CheckVersion(l, "OS", image, r.Version)
	return image
}

func checkInstances(l *check.List, r Request) []Instance {
	if len(r.InstanceTypes) > maxInstanceTypes {
		l.Report(check.InstanceTypeCount, "InstanceTypes", "has %d types, and EKS allows %d. Remove some.", len(r.InstanceTypes), maxInstanceTypes)
	}
	check.WholeList(l, "InstanceTypes", r.InstanceTypes)
	var instances []Instance
	for i, name := range r.InstanceTypes {
		if token.In(name) {
			l.AwaitsLookup(name)
			continue
		}
		field := check.Index("InstanceTypes", i)
		instance, ok := ParseInstance(name)
		known := slices.IndexFunc(instances, Instance.archIsKnown)
		switch {
		case !ok:
			l.Report(check.InstanceTypeSyntax, field, "%q is not an instance type. Give family and size in lower case, such as m7i.large.", name)
			continue
		case slices.Contains(r.InstanceTypes[:i], name):
			l.Report(check.Duplicate, field, "%s is listed twice. Remove one.", name)
		case !slices.Contains(knownSeries, instance.Series):
			l.Report(check.InstanceTypeUnknown, field, "the family of %s is unknown, so it is taken for %s with no accelerator. Check the spelling, or set AMIType.", name, instance.Arch)
		case instance.Series == "mac" || instance.Family == "p2" && !r.Custom:
			l.Report(check.InstanceTypeUnsupported, field, "EKS's images do not support %s. Choose another family.", name)
		case known >= 0 && instance.Arch != instances[known].Arch:
			l.Report(check.ArchitectureMismatch, field, "%s is %s and %s is %s, but a nodegroup has one image. Make a nodegroup for each architecture.",
				name, instance.Arch, instances[known].Name, instances[known].Arch)
			continue
		case r.IPv6 && !instance.Nitro():
			l.Report(check.IPv6NeedsNitro, field, "%s is not built on Nitro, which an IPv6 cluster needs. Choose a newer family.", name)
		}
		instances = append(instances, instance)
	}
	return instances
}

func derived(l *check.List, r Request, want Image, instances []Instance) Image {
	if len(instances) == 0 && slices.ContainsFunc(r.InstanceTypes, token.In) {
		l.Report(check.AMITypeGuessed, "InstanceTypes", "is only known at deploy time, so the image is x86 with no accelerator. Set AMIType to be sure.")
	}
	for _, instance := range instances {
		want.Accelerator = cmp.Or(want.Accelerator, acceleratorFor(want.Family(), instance.Accelerator))
	}
	for _, image := range images {
		want.Type = image.Type
		if image == want {
			return image
		}
	}
	want.Type = ""
	if r.FIPS && want.Family() != Bottlerocket {
		l.Report(check.NoSuchImage, "FIPS", "EKS publishes FIPS images for Bottlerocket only. Set OS to eks.Bottlerocket, or bring your own ImageID.")
	} else {
		l.Report(check.NoSuchImage, "OS", "EKS publishes no %s image for %s. Choose another OS or other instance types.",
			want.OS, strings.TrimSpace(string(want.Arch)+" "+string(want.Accelerator)))
	}
	return want
}

func overridden(l *check.List, r Request, fallback Image, instances []Instance) Image {
	if !check.Literal(l, "AMIType", r.Override) {
		return fallback
	}
	image := parseType(r.Override)
	spelt := slices.IndexFunc(images, func(known Image) bool { return strings.EqualFold(known.Type, r.Override) })
	switch {
	case strings.EqualFold(r.Override, "CUSTOM"):
		l.Report(check.AMITypeInvalid, "AMIType", "CUSTOM follows from the image. Remove it and set ImageID.")
		return fallback
	case spelt >= 0 && images[spelt].Type != r.Override:
		l.Report(check.AMITypeInvalid, "AMIType", "EKS refuses %q because of its letter case. Write %q.", r.Override, images[spelt].Type)
		return images[spelt]
	case spelt < 0:
		l.Report(check.AMITypeUnknown, "AMIType", "%q is not a known AMI type and is passed on as it is. Check the spelling.", r.Override)
		if !slices.Contains([]Family{AL2023, AL2, Bottlerocket, Windows}, image.Family()) {
			image.OS = fallback.OS
		}
	case r.OS != "" && r.OS != image.OS:
		l.Report(check.ConflictingProps, "AMIType", "%s is not an image of the OS %s. Remove one of them.", r.Override, r.OS)
	case r.FIPS && !image.FIPS:
		l.Report(check.ConflictingProps, "AMIType", "%s is not a FIPS image, yet FIPS is set. Remove one of them.", r.Override)
	}
	if known := slices.IndexFunc(instances, Instance.archIsKnown); known >= 0 && image.Arch != "" && image.Arch != instances[known].Arch {
		l.Report(check.ArchitectureMismatch, "AMIType", "%s does not run on %s, which is %s. Set InstanceTypes to match, or remove AMIType.",
			r.Override, instances[known].Name, instances[known].Arch)
	}
	return image
}

func checkFit(l *check.List, image Image, instances []Instance) {
	for _, instance := range instances {
		if instance.Family == "a1" && image.Family() == AL2023 {
			l.Report(check.InstanceTypeUnsupported, "InstanceTypes", "AL2023 does not support %s, so the nodes may never start. Choose a newer Graviton family.", instance.Name)
		}
		if image.Type != "" && image.Arch != "" && image.Accelerator != acceleratorFor(image.Family(), instance.Accelerator) {
			l.Report(check.AcceleratorMismatch, "InstanceTypes", "the image %s does not match the hardware of %s, which EKS does not support. Give each kind of hardware its own nodegroup.",
				image.Type, instance.Name)
		}
	}
}

// CheckVersion refuses an OS that has no image for a Kubernetes version.
func CheckVersion(l *check.List, field string, image Image, version kube.Minor) {
	switch {
	case version == 0:
	case image.Family() == AL2 && version > lastAL2:
		l.Report(check.ImageVersion, field, "AL2 images end at Kubernetes %s, and these nodes run %s. Use AL2023 or Bottlerocket.", lastAL2, version)
	case image.Family() == Windows && strings.HasSuffix(image.OS, "_2025") && version < firstWindows2025:
		l.Report(check.ImageVersion, field, "Windows 2025 images begin at Kubernetes %s, and these nodes run %s. Use Windows 2022, or upgrade first.", firstWindows2025, version)
	}
}

// CheckDiskSize warns of a disk that may be too small for EKS's image.
func CheckDiskSize(l *check.List, family Family, gib int) {
	imageGiB := 20
	if family == Windows {
		imageGiB = 50
	}
	if gib > 0 && gib < imageGiB {
		l.Report(check.DiskSmall, "DiskGiB", "%d is below the %d GiB that EKS gives this image, and a disk smaller than its snapshot cannot launch. Raise it.", gib, imageGiB)
	}
}
