package osfamily

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ekskit/ekskit/internal/kube"
)

// Arch is a CPU architecture, spelt as in AMI types.
type Arch string

// The architectures of EKS nodes.
const (
	X86 Arch = "x86_64"
	Arm Arch = "ARM_64"
)

// Accelerator is the hardware that needs drivers in the image. The zero value is none.
type Accelerator string

// The accelerators for which EKS publishes images.
const (
	NVIDIA Accelerator = "NVIDIA"
	Neuron Accelerator = "NEURON"
)

// Image is one of EKS's AMI types. For an image of the user's own, only OS is known.
type Image struct {
	Type        string
	OS          string // the type up to its architecture, such as WINDOWS_CORE_2022
	Arch        Arch
	Accelerator Accelerator
	FIPS        bool
}

// Images lists the images of every family.
var Images = sync.OnceValue(func() (all []Image) {
	for _, family := range Families {
		for _, amiType := range family.AMITypes {
			all = append(all, ParseType(amiType))
		}
	}
	return all
})

// OperatingSystems lists each OS of Images once.
var OperatingSystems = sync.OnceValue(func() (names []string) {
	for _, image := range Images() {
		names = append(names, image.OS)
	}
	return slices.Compact(names)
})

// ParseType also reads types newer than the table. What the name does not tell stays empty.
func ParseType(amiType string) Image {
	image := Image{Type: amiType}
	for _, arch := range []Arch{X86, Arm} {
		os, variant, found := strings.Cut(amiType, "_"+string(arch))
		if !found {
			continue
		}
		image.OS, image.Arch, image.FIPS = os, arch, strings.Contains(variant, "FIPS")
		switch {
		case strings.Contains(variant, "NVIDIA"), strings.Contains(variant, "GPU"):
			image.Accelerator = NVIDIA
		case strings.Contains(variant, "NEURON"):
			image.Accelerator = Neuron
		}
	}
	return image
}

// KnownFamily returns the family of the image's operating system, or nil.
func (i Image) KnownFamily() *Family {
	name, _, _ := strings.Cut(i.OS, "_")
	for _, family := range Families {
		if family.Name == name {
			return family
		}
	}
	return nil
}

// Family is KnownFamily, or else the default.
func (i Image) Family() *Family { return cmp.Or(i.KnownFamily(), AL2023) }

// RootDevice is the first disk of the Linux images.
const RootDevice = "/dev/xvda"

// Parameter returns the name of the public SSM parameter that holds the image's id. release is spelt as for a managed
// nodegroup, and "" is the newest. The result is "" when no such parameter is known.
func (i Image) Parameter(minor kube.Minor, release string) string {
	if !slices.Contains(Images(), i) {
		return ""
	}
	return i.Family().parameter(i, minor, release)
}

// LowerArch is the architecture as EC2 and SSM parameters spell it.
func (i Image) LowerArch() string {
	return strings.Replace(strings.ToLower(string(i.Arch)), "arm_", "arm", 1)
}

// AmazonLinuxRelease matches a release such as 1.35.2-20260714, and captures its minor and its date.
var AmazonLinuxRelease = regexp.MustCompile(`^(1\.\d+)\.\d+-(\d{8})$`)

// amazonLinuxParameter takes the folder of a variant, and the name that its releases begin with.
func amazonLinuxParameter(folder, name string, minor kube.Minor, release string) string {
	leaf := "recommended"
	if release != "" {
		match := AmazonLinuxRelease.FindStringSubmatch(release)
		if match == nil {
			return ""
		}
		leaf = name + "-" + minor.String() + "-v" + match[2]
	}
	return "/aws/service/eks/optimized-ami/" + minor.String() + "/" + folder + "/" + leaf + "/image_id"
}
