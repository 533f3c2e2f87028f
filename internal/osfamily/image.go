package osfamily

import (
	"cmp"
	"slices"
	"strings"
	"sync"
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
