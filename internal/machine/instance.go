package machine

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/osfamily"
	"github.com/ekskit/ekskit/internal/token"
)

var (
	instanceTypeSyntax  = check.Nodes.Error("instance-type-syntax", "Not `family.size`")
	instanceTypeUnknown = check.Nodes.Warning("instance-type-unknown", "An unknown instance series")
	ipv6NeedsNitro      = check.Nodes.Warning("ipv6-needs-nitro", "An older instance family in an IPv6 cluster")
)

// Instance is what an instance type's name tells.
type Instance struct {
	Name        string
	Family      string // m7g
	Series      string // m
	Size        string // large
	Arch        osfamily.Arch
	Accelerator osfamily.Accelerator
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
	instance := Instance{Name: name, Family: match[1], Series: match[2], Size: match[5], Arch: osfamily.X86}
	// g is Graviton; gb is Grace Blackwell.
	if strings.HasPrefix(options, "g") || strings.HasPrefix(suffix, "-gb") || instance.Family == "a1" {
		instance.Arch = osfamily.Arm
	}
	switch instance.Series {
	case "g", "gr", "p":
		if instance.Family != "g4ad" { // an AMD GPU
			instance.Accelerator = osfamily.NVIDIA
		}
	case "inf", "trn":
		instance.Accelerator = osfamily.Neuron
	}
	return instance, true
}

// ArchIsKnown is false where Arch is only what the naming scheme suggests. Macs do not follow that scheme.
func (i Instance) ArchIsKnown() bool {
	return i.Series != "mac" && slices.Contains(knownSeries, i.Series)
}

// Nitro reports whether the instance can join an IPv6 cluster.
func (i Instance) Nitro() bool { return i.Size == "metal" || !slices.Contains(xenFamilies, i.Family) }

// CheckInstanceType reports what is wrong with one type by itself, and returns it if it can be read.
func CheckInstanceType(l *check.List, field, name string, ownImage, ipv6 bool) (Instance, bool) {
	instance, ok := ParseInstance(name)
	switch {
	case token.In(name):
		l.AwaitsLookup(name)
		return Instance{}, false
	case !ok:
		l.Report(instanceTypeSyntax, field, "%q is not an instance type. Give family and size in lower case, such as m7i.large.", name)
	case !slices.Contains(knownSeries, instance.Series):
		l.Report(instanceTypeUnknown, field, "the family of %s is unknown, so it is taken for %s with no accelerator. Check the spelling, or set AMIType.", name, instance.Arch)
	case instance.Series == "mac" || instance.Family == "p2" && !ownImage:
		l.Report(instanceTypeUnsupported, field, "EKS's images do not support %s. Choose another family.", name)
	case ipv6 && !instance.Nitro():
		l.Report(ipv6NeedsNitro, field, "%s is not built on Nitro, which an IPv6 cluster needs. Choose a newer family.", name)
	}
	return instance, ok
}
