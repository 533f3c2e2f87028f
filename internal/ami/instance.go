package ami

import (
	"regexp"
	"slices"
	"strings"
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

// Instance is what an instance type's name tells.
type Instance struct {
	Name        string
	Family      string // m7g
	Series      string // m
	Size        string // large
	Arch        Arch
	Accelerator Accelerator
}

// Series, then generation, options and suffix (m7i-flex), or a suffix alone (u-6tb1); then the size.
var instancePattern = regexp.MustCompile(`^(([a-z]+)(?:\d+([a-z]*))?(-[a-z0-9]+)?)\.([a-z0-9][a-z0-9-]*)$`)

var knownSeries = []string{
	"a", "c", "cc", "d", "dl", "f", "g", "gr", "h", "hpc", "i", "im", "inf", "is", "m", "mac", "p", "r", "t", "trn", "u", "vt", "x", "z",
}

var xenFamilies = []string{
	"c1", "c3", "c4", "d2", "f1", "g2", "g3", "g3s", "h1", "i2", "i3", "m1", "m2", "m3", "m4", "p2", "p3", "r3", "r4", "t1", "t2", "x1", "x1e",
}

// ParseInstance reads a name by EC2's naming scheme, so that families newer than this code come out right.
func ParseInstance(name string) (Instance, bool) {
	match := instancePattern.FindStringSubmatch(name)
	if match == nil || match[1] == match[2] {
		return Instance{}, false
	}
	options, suffix := match[3], match[4]
	instance := Instance{Name: name, Family: match[1], Series: match[2], Size: match[5], Arch: X86}
	// g is Graviton; gb is Grace Blackwell.
	if strings.HasPrefix(options, "g") || strings.HasPrefix(suffix, "-gb") || instance.Family == "a1" {
		instance.Arch = Arm
	}
	switch instance.Series {
	case "g", "gr", "p":
		if instance.Family != "g4ad" { // an AMD GPU
			instance.Accelerator = NVIDIA
		}
	case "inf", "trn":
		instance.Accelerator = Neuron
	}
	return instance, true
}

// archIsKnown is false where Arch is only what the naming scheme suggests. Macs do not follow that scheme.
func (i Instance) archIsKnown() bool {
	return i.Series != "mac" && slices.Contains(knownSeries, i.Series)
}

// Nitro reports whether the instance can join an IPv6 cluster.
func (i Instance) Nitro() bool { return i.Size == "metal" || !slices.Contains(xenFamilies, i.Family) }
