// Package machine plans how any kind of compute launches its instances. Typed props, raw text and the user's own launch
// template are all read into one Plan, which rules judge and builders write out.
package machine

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/osfamily"
	"github.com/ekskit/ekskit/internal/spec"
	"github.com/ekskit/ekskit/internal/values"
)

// Plan is how the instances of a group or a Karpenter class are launched.
type Plan struct {
	Cluster      Cluster
	Launcher     Launcher
	Bootstrapper osfamily.Bootstrapper

	InstanceTypes []string
	// Image is what ImageOrigin chose. Of an image of the user's own, only the OS is known.
	Image       osfamily.Image
	ImageOrigin check.Origin
	OwnImage    bool
	// ImageJudged is set when another plan of the same compute has this image, so that rules about it alone are done.
	ImageJudged bool
	// Version is the nodes' Kubernetes version, or zero when it is not known.
	Version kube.Minor

	Disks []Disk
	// Interfaces is empty unless the nodes have EFA.
	Interfaces []Interface
	// HopLimit is that of the instance metadata service, or zero when it is not known.
	HopLimit int
	Tags     []Tags
	// Settings has an element for each route by which a label, a taint, a kubelet setting or a script arrives.
	Settings []osfamily.Settings
	// ImageSetsMaxPods is set when the library writes the bootstrap, and nothing in it gives a maximum of pods.
	ImageSetsMaxPods bool
	// UserData is set when the library writes it.
	UserData string
	// These say where raw user data holds nothing, and where the metadata service is turned off. Nil is nowhere.
	BlankUserData, IMDSDisabled *check.Origin
}

// Cluster is what a plan needs of the cluster and the stack. The zero value stands for any.
type Cluster struct {
	Env        spec.Env
	Name       string
	Version    kube.Minor
	IPv6       bool
	Addressing spec.Addressing
	HasPins    bool
	// Join is asked only for an image of the user's own.
	Join func(*osfamily.Family) osfamily.Join
	// Base64 encodes text at deploy time.
	Base64 func(string) string
}

// Launcher is the service that calls EC2.
type Launcher int

// The launchers.
const (
	AutoScaling Launcher = iota
	Karpenter
)

// Disk is one volume. Under a raw origin, what was not given stays zero.
type Disk struct {
	spec.Disk
	Origin check.Origin
	Use    DiskUse
}

// HasOwnKey reports whether the disk is encrypted with a key whose policy the user controls.
func (d Disk) HasOwnKey() bool {
	return d.Key.Given() && !strings.HasSuffix(d.Key.Value(), "alias/aws/ebs")
}

// DiskUse is what a disk holds.
type DiskUse int

// The uses of a disk.
const (
	ForPods DiskUse = iota
	ForOS
	Extra
)

// Tags is the instance tags that one route gives.
type Tags struct {
	Origin check.Origin
	Values map[string]string
}

// PodsReachRole is false when only the host's network reaches the node role.
func (p *Plan) PodsReachRole() bool { return p.HopLimit != 1 }

// KubeletTaints returns the taints that user data gives the nodes.
func (p *Plan) KubeletTaints() (taints []kube.Taint) {
	for _, s := range p.Settings {
		if s.Receiver == osfamily.ToKubelet {
			taints = append(taints, s.Taints...)
		}
	}
	return taints
}

// These are deployed, and a change would roll every node.
const (
	defaultDiskGiB  = 50
	defaultDiskType = "gp3"
)

// addInstance fills in what every kind of compute takes alike from its typed props. The image must have been chosen.
func (p *Plan) addInstance(m *spec.Machine) {
	family, data := p.Image.Family(), m.Disk
	data.GiB, data.Device = cmp.Or(data.GiB, defaultDiskGiB), cmp.Or(data.Device, family.DataDevice)
	p.Disks = []Disk{{Disk: data}}
	if family.OSDevice != "" && family.OSDevice != data.Device {
		p.Disks = append(p.Disks, Disk{Disk: spec.Disk{Device: family.OSDevice, Key: data.Key}, Use: ForOS})
	}
	for i, extra := range m.ExtraDisks {
		p.Disks = append(p.Disks, Disk{extra, check.Origin{Field: check.Index("ExtraDisks", i)}, Extra})
	}
	for i := range p.Disks {
		p.Disks[i].Type = cmp.Or(p.Disks[i].Type, defaultDiskType)
	}
	if p.HopLimit = 1; m.IMDS == spec.IMDSPods {
		p.HopLimit = 2
	}
	p.Tags = []Tags{{Values: m.InstanceTags}}
}

// addUserData writes the user data of compute whose launch template the library generates.
func (p *Plan) addUserData(l *check.List, m *spec.Machine) {
	family := p.Image.Family()
	in := osfamily.Input{Scripts: m.Scripts, Kubelet: m.Kubelet, NodeConfig: m.NodeConfig, BottlerocketSettings: m.BottlerocketSettings, Bootstrap: m.Bootstrap, Base64: p.Cluster.Base64}
	if p.Bootstrapper == osfamily.ByLibrary {
		in.Join = &osfamily.Join{}
		if p.Cluster.Join != nil {
			*in.Join = p.Cluster.Join(family)
		}
		in.Join.Labels, in.Join.Taints = m.Labels, m.Taints
	}
	matches := p.Bootstrapper == osfamily.ByLibrary && family != osfamily.Windows
	if matches && p.Cluster.Addressing != (spec.Addressing{}) {
		if _, stated := family.Render(new(check.List), in); !statesMaxPods(in, stated) {
			in.Kubelet.MaxPods = p.matchingMaxPods(l)
		}
	}
	data, settings := family.Render(l, in)
	p.ImageSetsMaxPods = matches && !statesMaxPods(in, settings)
	p.UserData, p.Settings = data, append(p.Settings, settings...)
}

// rawDisk is a block device mapping, as both a launch template and a Karpenter class write it.
type rawDisk struct {
	DeviceName string
	EBS        *struct {
		VolumeType, KMSKeyID string
		VolumeSize           values.Text
		IOPS, Throughput     int
	}
}

func (p *Plan) readDisks(origin check.Origin, mappings []rawDisk) {
	p.Disks = nil
	for i, mapping := range mappings {
		ebs := mapping.EBS
		if ebs == nil {
			continue
		}
		gib, _ := strconv.Atoi(strings.TrimSuffix(string(ebs.VolumeSize), "Gi")) // zero in any other unit
		disk := Disk{Origin: origin.At(check.Index("", i)), Use: Extra, Disk: spec.Disk{
			GiB: gib, IOPS: ebs.IOPS, ThroughputMiBps: ebs.Throughput, Type: ebs.VolumeType, Device: mapping.DeviceName, Key: spec.Ref{ARN: ebs.KMSKeyID},
		}}
		if mapping.DeviceName == p.Image.Family().DataDevice {
			disk.Use = ForPods
		}
		p.Disks = append(p.Disks, disk)
	}
}

type rawMetadataOptions struct {
	HTTPEndpoint            string
	HTTPPutResponseHopLimit int
}

func (p *Plan) readMetadataOptions(origin check.Origin, options rawMetadataOptions) {
	if p.HopLimit = cmp.Or(options.HTTPPutResponseHopLimit, p.HopLimit); options.HTTPEndpoint == "disabled" {
		p.IMDSDisabled = &origin
	}
}

func (p *Plan) readUserData(l *check.List, family *osfamily.Family, data osfamily.UserData) {
	if p.Settings = family.Read(l, data); data.IsBlank() {
		p.BlankUserData = &data.Origin
	}
}
