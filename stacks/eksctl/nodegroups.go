package eksctl

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/yamlfile"
	"github.com/ekskit/ekskit/stacks"
)

var nodegroupOrigins = origins{
	"Name": "name", "OS": "amiFamily", "ImageID": "ami", "ReleaseVersion": "releaseVersion", "Labels": "labels", "Taints": "taints",
	"Scaling": "minSize", "Scaling.Desired": "desiredCapacity", "Tags": "tags", "InstanceTags": "tags",
	"Subnets": "subnets", "Subnets.IDs": "subnets", "Subnets.Zones": "availabilityZones",
	"Capacity": "instanceMarketOptions", "CapacityReservationID": "capacityReservation",
	"DiskGiB": "volumeSize", "Disk.Type": "volumeType", "Disk.IOPS": "volumeIOPS", "Disk.ThroughputMiBps": "volumeThroughput",
	"Disk.KeyArn": "volumeKmsKeyID", "Disk.Device": "volumeName", "ExtraDisks": "additionalVolumes",
	"SecurityGroupIDs": "securityGroups.attachIDs", "KeyPair": "ssh.publicKeyName", "IMDS": "disablePodIMDS",
	"Scripts": "preBootstrapCommands", "Kubelet": "maxPodsPerNode", "NodeConfig": "overrideBootstrapCommand", "BottlerocketSettings": "bottlerocket",
	"LaunchTemplate": "launchTemplate", "LaunchTemplate.ID": "launchTemplate.id", "LaunchTemplate.Version": "launchTemplate.version",
	"Update": "updateConfig", "Repair": "nodeRepairConfig", "InstanceTypes": "instanceTypes",
	"PlacementGroup": "placement.groupName", "DetailedMonitoring": "enableDetailedMonitoring", "FIPS": "amiFamily",
}

var amiFamilies = map[string]eks.OS{
	"AmazonLinux2023": eks.AL2023, "AmazonLinux2": eks.AL2, "Bottlerocket": eks.Bottlerocket, "BottlerocketFips": eks.Bottlerocket,
	"WindowsServer2019CoreContainer": eks.WindowsCore2019, "WindowsServer2019FullContainer": eks.WindowsFull2019,
	"WindowsServer2022CoreContainer": eks.WindowsCore2022, "WindowsServer2022FullContainer": eks.WindowsFull2022,
	"WindowsServer2025CoreContainer": eks.WindowsCore2025, "WindowsServer2025FullContainer": eks.WindowsFull2025,
}

func (r *reader) readNodegroups() {
	r.platform.NodegroupStacks = map[string]stacks.NodegroupStackProps{}
	for _, item := range r.root.Get("managedNodeGroups").Items() {
		o := item.Object()
		group := r.readNodegroup(o)
		windows := strings.HasPrefix(string(group.OS), "WINDOWS")
		r.platform.Cluster.Windows = r.platform.Cluster.Windows || windows
		r.hasNodes = r.hasNodes || !windows && group.Scaling.Desired > 0
		r.checkNodegroup(o, group)
		addOnce(item, r.platform.NodegroupStacks, "nodegroup-"+stackNamePart(group.Name), stacks.NodegroupStackProps{
			Nodegroups: map[string]eks.NodegroupProps{"Nodes": group}, NodeRole: r.readNodeRole(o.Get("iam").Object(), windows),
		})
	}
}

// checkNodegroup takes a copy, to which it gives the version that the group will get from its cluster.
func (r *reader) checkNodegroup(o object, group eks.NodegroupProps) {
	if version := r.platform.Cluster.Version; group.ImageID == "" && (eks.ImportProps{Name: "any", Version: version}).Validate() == nil {
		group.Version = version
	}
	paths := nodegroupOrigins
	if !o.Get("instanceTypes").Given() {
		paths = origins{}
		for prop, path := range nodegroupOrigins {
			paths[prop] = strings.Replace(path, "instanceTypes", "instanceType", 1)
		}
	}
	r.report(o.Field, group.Validate(), paths)
}

func (r *reader) readNodegroup(o object) eks.NodegroupProps {
	family, template := o.Get("amiFamily"), o.Get("launchTemplate").Object()
	templateID := required(template, "id", "the nodes get none of your template's settings"+replacesGroup)
	g := eks.NodegroupProps{
		Name: o.Get("name").Text(), InstanceTypes: o.Get("instanceTypes").Texts(), Scaling: readScaling(o), Subnets: r.readPlacement(o),
		OS: yamlfile.Choice(family, eks.AL2023, amiFamilies), FIPS: strings.EqualFold(family.Text(), "BottlerocketFips"),
		ImageID: o.Get("ami").Text(), ReleaseVersion: o.Get("releaseVersion").Text(),
		Labels: o.Get("labels").TextMap(), Taints: readTaints(o.Get("taints")), Tags: o.Get("tags").TextMap(),
		LaunchTemplate: eks.LaunchTemplate{ID: templateID, Version: template.Get("version").Text()},
		Update:         readUpdate(o.Get("updateConfig").Object()), Repair: readRepair(o.Get("nodeRepairConfig").Object()),
	}
	if g.Name == "" {
		o.Get("name").Refuse("is missing. Name the group.")
	}
	if g.ImageID == "auto" || g.ImageID == "auto-ssm" { // both mean EKS's image
		g.ImageID = ""
	}
	if g.ImageID != "" && family.IsEmpty() {
		family.Refuse("is missing, and the bootstrap of a custom AMI depends on it. Name the family that the image was built from.")
	}
	switch single := o.Get("instanceType"); {
	case single.Text() != "" && len(g.InstanceTypes) > 0:
		single.Refuse("cannot be set together with instanceTypes. Keep one.")
	case single.Text() != "" || len(g.InstanceTypes) == 0 && template.IsEmpty():
		g.InstanceTypes = []string{cmp.Or(single.Text(), "m5.large")}
	}
	for key, value := range map[string]string{"alpha.eksctl.io/cluster-name": r.platform.Cluster.Name, "alpha.eksctl.io/nodegroup-name": g.Name} {
		if given, set := g.Labels[key]; set && given != value {
			o.Find("labels", key).Refuse("is set by eksctl, to %q. Remove it.", value)
		}
		if kube.IsLabelValue(value) {
			g.Labels[key] = value
		} else {
			r.differs(o.Field, "gets no label %s, because %.120q is not a label value. Select its nodes by another.", key, value)
		}
	}
	if f := o.Get("propagateASGTags"); f.Bool(false) {
		r.differs(f, "nothing tags the Auto Scaling group. Cluster Autoscaler reads labels and taints from EKS instead, so remove it unless another tool needs the tags.")
	}
	readCapacity(o, &g)
	r.readInstances(o, &g)
	return g
}

func readScaling(o object) eks.Scaling {
	desired := o.Get("desiredCapacity")
	s := eks.Scaling{Min: o.Get("minSize").Int(0, desired.Int(0, 2))}
	s.Desired = desired.Int(0, s.Min)
	s.Max = o.Get("maxSize").Int(1, max(s.Desired, s.Min, 1))
	if s.Desired == 0 && s.Min > 0 { // zero would pass for unset
		desired.Refuse("0 is below minSize %d. Raise it, or lower minSize.", s.Min)
	}
	return s
}

func readCapacity(o object, g *eks.NodegroupProps) {
	g.Capacity = yamlfile.Choice(o.Get("instanceMarketOptions").Object().Get("marketType"), "", map[string]eks.Capacity{"capacity-block": eks.CapacityBlock})
	g.CapacityReservationID = o.Get("capacityReservation").Object().Get("capacityReservationTarget").Object().Get("capacityReservationID").Text()
	if spot := o.Get("spot"); spot.Bool(false) && g.Capacity != "" {
		spot.Refuse("cannot be set together with instanceMarketOptions. Keep one.")
	} else if spot.Bool(false) {
		g.Capacity = eks.Spot
	}
}

// readTaints takes a list, or the older map of key to value:Effect.
func readTaints(f field) (taints []eks.Taint) {
	if f.IsMap() {
		for _, entry := range f.Entries() {
			value, effect, hasValue := strings.Cut(entry.Text(), ":")
			if !hasValue {
				value, effect = "", value
			}
			taints = append(taints, eks.Taint{Key: entry.Key, Value: value, Effect: eks.TaintEffect(effect)})
		}
		slices.SortFunc(taints, func(a, b eks.Taint) int { return cmp.Compare(a.Key, b.Key) })
		return taints
	}
	for _, item := range f.Items() {
		o := item.Object()
		taints = append(taints, eks.Taint{Key: o.Get("key").Text(), Value: o.Get("value").Text(), Effect: eks.TaintEffect(o.Get("effect").Text())})
	}
	return taints
}

func readUpdate(o object) eks.Update {
	return eks.Update{MaxUnavailable: o.Get("maxUnavailable").Int(1, 0), MaxUnavailablePercent: o.Get("maxUnavailablePercentage").Int(1, 0)}
}

func readRepair(o object) eks.Repair {
	repair := eks.Repair{
		Enabled:     o.Get("enabled").Bool(false),
		MaxParallel: o.Get("maxParallelNodesRepairedCount").Int(1, 0), MaxParallelPercent: o.Get("maxParallelNodesRepairedPercentage").Int(1, 0),
		MaxUnhealthy: o.Get("maxUnhealthyNodeThresholdCount").Int(1, 0), MaxUnhealthyPercent: o.Get("maxUnhealthyNodeThresholdPercentage").Int(1, 0),
	}
	for _, item := range o.Get("nodeRepairConfigOverrides").Items() {
		override := item.Object()
		repair.Overrides = append(repair.Overrides, eks.RepairOverride{
			Condition: override.Get("nodeMonitoringCondition").Text(), Reason: override.Get("nodeUnhealthyReason").Text(),
			WaitMinutes: override.Get("minRepairWaitTimeMins").Int(1, 0), Action: eks.RepairAction(override.Get("repairAction").Text()),
		})
	}
	return repair
}
