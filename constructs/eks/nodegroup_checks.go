package eks

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/ami"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/token"
)

// checkGroup checks the props that land on the nodegroup itself.
func (p NodegroupProps) checkGroup(l *check.List, plan nodegroupPlan) {
	switch {
	case p.Name == "":
	case !token.In(p.Name) && !kube.IsEKSName(p.Name, 63):
		l.Report(check.NodegroupName, "Name", "EKS refuses %q. Use 1 to 63 letters, digits, '-' and '_', beginning with a letter or digit.", p.Name)
	default:
		l.Report(check.FixedName, "Name", "a fixed name makes every change to instance types, subnets, role, image or capacity fail, since the new group would need the old one's name. Remove it, and select nodes by a label.")
	}
	p.Subnets.check(l.In("Subnets"))
	p.checkCapacity(l)
	p.Update.check(l.In("Update"), plan.scaling.Max)
	p.Repair.check(l.In("Repair"))
	if plan.scaling.Min == 0 {
		p.warnOfTrapsAtZero(l, plan.image.Family())
	}
}

func (p NodegroupProps) checkCapacity(l *check.List) {
	check.OneOf(l, "Capacity", p.Capacity, OnDemand, Spot, CapacityBlock)
	check.ID(l, "CapacityReservationID", p.CapacityReservationID, "cr")
	check.Exclusive(l, "CapacityReservationID", p.CapacityReservationID != "", "Spot", p.Capacity == Spot)
	switch {
	case p.ownTemplate():
	case p.Capacity == Spot && len(p.InstanceTypes) < 2 && !token.IsList(strings.Join(p.InstanceTypes, "")):
		l.Report(check.SpotOneType, "InstanceTypes", "with one type, the group stops growing whenever that Spot pool is empty. List several of a like size.")
	case p.Capacity == CapacityBlock && (p.CapacityReservationID == "" || len(p.InstanceTypes) != 1 || token.IsList(p.InstanceTypes[0])):
		l.Report(check.CapacityBlock, "Capacity", "a capacity block is one reservation of one instance type. Set CapacityReservationID, and exactly one of InstanceTypes.")
	}
	if p.CapacityReservationID != "" && len(p.Subnets.Zones)+len(p.Subnets.IDs) != 1 {
		l.Report(check.ReservationZone, "Subnets", "a reservation is in one zone, and launches in any other fail. Select that zone alone.")
	}
}

func (u Update) check(l *check.List, maxSize int) {
	check.Exclusive(l, "MaxUnavailable", u.MaxUnavailable != 0, "MaxUnavailablePercent", u.MaxUnavailablePercent != 0)
	check.Between(l, "MaxUnavailable", u.MaxUnavailable, 1, 100)
	check.Between(l, "MaxUnavailablePercent", u.MaxUnavailablePercent, 1, 100)
	if u.MaxUnavailable > maxSize && maxSize > 0 {
		l.Report(check.UpdateAllAtOnce, "MaxUnavailable", "%d is more than the group's Max of %d, which EKS may refuse. Lower it.", u.MaxUnavailable, maxSize)
	}
}

func (r Repair) check(l *check.List) {
	check.Exclusive(l, "Disabled", r.Disabled, "Enabled", r.Enabled)
	check.Exclusive(l, "MaxParallel", r.MaxParallel != 0, "MaxParallelPercent", r.MaxParallelPercent != 0)
	check.Exclusive(l, "MaxUnhealthy", r.MaxUnhealthy != 0, "MaxUnhealthyPercent", r.MaxUnhealthyPercent != 0)
	check.Between(l, "MaxParallel", r.MaxParallel, 1, math.MaxInt32)
	check.Between(l, "MaxUnhealthy", r.MaxUnhealthy, 1, math.MaxInt32)
	check.Between(l, "MaxParallelPercent", r.MaxParallelPercent, 1, 100)
	check.Between(l, "MaxUnhealthyPercent", r.MaxUnhealthyPercent, 1, 100)
	if !r.Enabled && cmp.Or(r.MaxParallel, r.MaxParallelPercent, r.MaxUnhealthy, r.MaxUnhealthyPercent, len(r.Overrides)) != 0 {
		l.Report(check.Required, "Enabled", "is false, so the limits and overrides would do nothing. Remove them, or turn repair on.")
	}
	for i, override := range r.Overrides {
		in := l.In(check.Index("Overrides", i))
		refuseSet(in, check.Required, "is missing, and an override needs all four fields. Set it.", []namedProp{
			{"Condition", override.Condition == ""}, {"Reason", override.Reason == ""},
			{"WaitMinutes", override.WaitMinutes == 0}, {"Action", override.Action == ""},
		})
		check.Between(in, "WaitMinutes", override.WaitMinutes, 1, math.MaxInt32)
		check.OneOf(in, "Action", override.Action, RepairReplace, RepairReboot, RepairNoAction)
	}
}

// warnOfTrapsAtZero is about how Cluster Autoscaler pictures a group that has no node to look at.
func (p NodegroupProps) warnOfTrapsAtZero(l *check.List, family ami.Family) {
	for i, taint := range p.Taints {
		if taint.Value == "" {
			l.Report(check.TaintWithoutValue, check.Index("Taints", i), "Cluster Autoscaler overlooks a taint without a value while the group is empty, and grows it for pods that cannot run there. Give %q a value.", taint.Key)
		}
	}
	if family == ami.Windows {
		l.Report(check.WindowsFromZero, "Scaling.Min", "Cluster Autoscaler takes an empty group for Linux, so Windows pods would not grow it. Keep Min at 1 or more.")
	}
	for _, key := range check.SortedKeys(p.Tags) {
		if strings.HasPrefix(key, "k8s.io/cluster-autoscaler/node-template/") && !strings.HasPrefix(key, hintTagPrefix) {
			l.Report(check.HintIgnored, check.Key("Tags", key), "Cluster Autoscaler reads this only from the Auto Scaling group, which a nodegroup's tags do not reach. Use Labels and Taints.")
		}
	}
}

var devicePattern = regexp.MustCompile(`^(/dev/)?[a-z][a-z0-9]*$`)

// checkTemplate checks the props that land on the generated launch template.
func (p NodegroupProps) checkTemplate(l *check.List, image ami.Image) {
	if strings.HasPrefix(p.ImageID, "resolve:ssm:") {
		l.Report(check.IDSyntax, "ImageID", "EKS refuses a launch template that looks its image up. Give the AMI's id, or a token that CloudFormation resolves.")
	} else {
		check.ID(l, "ImageID", p.ImageID, "ami")
	}
	check.OneOf(l, "IMDS", p.IMDS, IMDSHostOnly, IMDSPods)
	checkSecurityGroups(l, p.SecurityGroups, p.SecurityGroupIDs)
	check.Tags(l, "InstanceTags", p.InstanceTags)
	if _, named := p.InstanceTags["Name"]; !named && len(p.InstanceTags) == check.MaxTags {
		l.Report(check.InvalidTags, "InstanceTags", "has %d tags, which leaves no room for Name. Remove some.", check.MaxTags)
	}
	if len(p.KeyPair) > 255 {
		l.Report(check.OutOfRange, "KeyPair", "is over 255 characters. Give the name of an EC2 key pair, not the key.")
	}
	p.checkDisk(l, image.Family())
	p.checkExtraDisks(l, image)
}

func (p NodegroupProps) checkExtraDisks(l *check.List, image ami.Image) {
	taken := []string{cmp.Or(p.Disk.Device, image.DataDevice()), ami.RootDevice}
	for i, extra := range p.ExtraDisks {
		in := l.In(check.Index("ExtraDisks", i))
		refuseSet(in, check.Required, "is missing, and an extra disk has no default for it. Set it.", []namedProp{{"DiskGiB", extra.DiskGiB == 0}, {"Disk.Device", extra.Disk.Device == ""}})
		if extra.Disk.Device != "" && slices.Contains(taken, extra.Disk.Device) {
			in.Report(check.Duplicate, "Disk.Device", "another disk is at %s. Choose a free name, such as /dev/xvdf.", extra.Disk.Device)
		}
		taken = append(taken, extra.Disk.Device)
		NodegroupProps{DiskGiB: extra.DiskGiB, Disk: extra.Disk, ImageID: placeholder}.checkDisk(in, image.Family()) // no image sets its size
	}
}

type diskLimits struct{ minGiB, maxGiB, minIOPS, maxIOPS, iopsPerGiB int }

var limitsOfDisk = map[DiskType]diskLimits{
	GP3: {1, 65536, 3000, 80000, 500},
	GP2: {1, 16384, 0, 0, 0},
	IO1: {4, 16384, 100, 64000, 50},
	IO2: {4, 65536, 100, 256000, 1000},
}

const defaultDiskGiB = 50

func (p NodegroupProps) checkDisk(l *check.List, family ami.Family) {
	d, in := p.Disk, l.In("Disk")
	check.OneOf(in, "Type", d.Type, GP3, GP2, IO1, IO2)
	diskType, size := cmp.Or(d.Type, GP3), cmp.Or(p.DiskGiB, defaultDiskGiB)
	if limits, known := limitsOfDisk[diskType]; known {
		check.Between(l, "DiskGiB", size, limits.minGiB, limits.maxGiB)
		d.checkSpeed(in, diskType, size, limits)
	}
	if p.ImageID == "" {
		ami.CheckDiskSize(l, family, size)
	}
	if keyID.MatchString(d.KeyArn) { // EBS takes this too
		check.Exclusive(in, "Key", d.Key != nil, "KeyArn", true)
	} else {
		checkKey(in, "Key", d.Key != nil, d.KeyArn)
	}
	if d.Key != nil || d.KeyArn != "" {
		in.Report(check.DiskKeyPolicy, "Key", "instances end at launch unless the key's policy admits the role AWSServiceRoleForAutoScaling. Check the policy, then acknowledge this.")
	}
	if token.Literal(d.Device) != "" && !devicePattern.MatchString(d.Device) {
		in.Report(check.DiskSetting, "Device", "%q is not a device name. Give one such as /dev/sda1.", d.Device)
	}
	if d.Device != "" && p.ImageID == "" && d.Device != (ami.Image{OS: string(family)}).DataDevice() && !token.IsPlaceholder(d.Device) {
		in.Report(check.DiskSetting, "Device", "EKS's images use a fixed device, and any other would be a spare disk. Remove it, or set ImageID.")
	}
}

func (d Disk) checkSpeed(l *check.List, diskType DiskType, size int, limits diskLimits) {
	switch {
	case d.IOPS != 0 && diskType == GP2:
		l.Report(check.DiskSetting, "IOPS", "gp2 has no IOPS setting. Remove it, or use GP3.")
	case d.IOPS == 0 && (diskType == IO1 || diskType == IO2):
		l.Report(check.Required, "IOPS", "is missing, and %s has no default. Set it.", diskType)
	case size > 0 && size <= limits.maxGiB:
		check.Between(l, "IOPS", d.IOPS, limits.minIOPS, min(limits.maxIOPS, max(limits.minIOPS, size*limits.iopsPerGiB)))
	}
	if diskType != GP3 && d.ThroughputMiBps != 0 {
		l.Report(check.DiskSetting, "ThroughputMiBps", "only gp3 has a throughput setting. Remove it, or use GP3.")
		return
	}
	check.Between(l, "ThroughputMiBps", d.ThroughputMiBps, 125, min(2000, max(d.IOPS, 3000)/4))
}

// checkOwnTemplate refuses the props that the user's template would silently override.
func (p NodegroupProps) checkOwnTemplate(l *check.List) {
	t, in := p.LaunchTemplate, l.In("LaunchTemplate")
	if t.ID == "" {
		in.Report(check.Required, "ID", "is missing. Give the template's id.")
	}
	check.ID(in, "ID", t.ID, "lt")
	const fix = "Pass a number, or the template's LatestVersionNumber."
	switch {
	case t.Version == "" || t.Version == "$Latest" || t.Version == "$Default":
		in.Report(check.TemplateVersion, "Version", "%q is not a version number, and without one that changes, edits of the template never reach the nodes. %s", t.Version, fix)
	case !token.In(t.Version) && strings.Trim(t.Version, "0123456789") != "":
		in.Report(check.VersionFormat, "Version", "%q is not a version of a launch template. %s", t.Version, fix)
	}
	refuseSet(l, check.OwnTemplate, "cannot apply to your own launch template. Set it there, or remove LaunchTemplate.", []namedProp{
		{"ImageID", p.ImageID != ""}, {"CapacityReservationID", p.CapacityReservationID != ""}, {"InstanceTags", len(p.InstanceTags) > 0},
		{"DiskGiB", p.DiskGiB != 0}, {"Disk", p.Disk != Disk{}}, {"IMDS", p.IMDS != ""}, {"KeyPair", p.KeyPair != ""},
		{"ExtraDisks", len(p.ExtraDisks) > 0}, {"PlacementGroup", p.PlacementGroup != ""}, {"DetailedMonitoring", p.DetailedMonitoring},
		{"SecurityGroups", len(p.SecurityGroups) > 0}, {"SecurityGroupIDs", len(p.SecurityGroupIDs) > 0},
		{"Scripts", len(p.Scripts) > 0}, {"Kubelet", !p.Kubelet.isZero()}, {"NodeConfig", p.NodeConfig != ""}, {"BottlerocketSettings", p.BottlerocketSettings != ""},
	})
}

var keyID = regexp.MustCompile(`^([0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|mrk-[0-9a-f]{32})$`)
