package eks

import (
	"cmp"
	"maps"
	"regexp"
	"slices"

	"github.com/ekskit/ekskit/internal/ami"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/token"
	"github.com/ekskit/ekskit/internal/userdata"
)

const (
	defaultInstanceType = "m6i.large"
	hintTagPrefix       = "k8s.io/cluster-autoscaler/node-template/resources/"
)

// clusterFacts is what planning a nodegroup needs of its cluster. The zero value stands for any cluster.
type clusterFacts struct {
	minor  kube.Minor
	ipv6   bool
	join   func(ami.Family) userdata.Join // asked only for a custom image
	base64 func(string) string            // encodes at deploy time
}

// nodegroupPlan is every decision about a nodegroup, made without jsii.
type nodegroupPlan struct {
	instanceTypes []string
	image         ami.Image
	version       string // empty for a custom image
	scaling       Scaling
	taints        []kube.Taint
	tags          map[string]string
	userData      string
}

// Validate returns every problem that can be found without an app or the cluster.
func (p NodegroupProps) Validate() error {
	return check.Props(p, func(p NodegroupProps, l *check.List) { p.plan(l, clusterFacts{}) })
}

func (p NodegroupProps) ownTemplate() bool { return p.LaunchTemplate != LaunchTemplate{} }
func (p NodegroupProps) customImage() bool { return p.ImageID != "" || p.LaunchTemplate.CustomImage }

func (p NodegroupProps) plan(l *check.List, cluster clusterFacts) nodegroupPlan {
	plan := nodegroupPlan{instanceTypes: p.InstanceTypes, scaling: p.Scaling.resolved(l.In("Scaling")), tags: p.nodegroupTags(l)}
	if len(plan.instanceTypes) == 0 && !p.ownTemplate() { // the user's template may hold the type
		plan.instanceTypes = []string{defaultInstanceType}
	}
	for _, taint := range p.Taints {
		plan.taints = append(plan.taints, kube.Taint{Key: taint.Key, Value: taint.Value, Effect: string(taint.Effect)})
	}
	kube.CheckNodeLabels(l, "Labels", p.Labels)
	kube.CheckNodegroupTaints(l, "Taints", plan.taints)

	minor := p.nodeVersion(l, cluster.minor)
	if minor != 0 && !p.customImage() {
		plan.version = minor.String()
	}
	plan.image = p.chooseImage(l, plan.instanceTypes, minor, cluster.ipv6)
	p.checkRelease(l, plan.image.Family(), minor)
	p.checkGroup(l, plan)
	if p.ownTemplate() {
		p.checkOwnTemplate(l)
	} else {
		p.checkTemplate(l, plan.image)
		plan.userData = p.renderUserData(l, plan, cluster)
	}
	return plan
}

func (s Scaling) resolved(l *check.List) Scaling {
	if s.Min == 0 && s.Max == 0 && s.Desired == 0 {
		s.Min = 2
	} else {
		check.Exclusive(l, "Desired", s.Desired != 0, "OmitDesired", s.OmitDesired)
	}
	s.Desired = cmp.Or(s.Desired, s.Min)
	s.Max = cmp.Or(s.Max, max(s.Min, s.Desired))
	switch {
	case min(s.Min, s.Max, s.Desired) < 0:
		l.Report(check.ScalingRange, "", "Min %d, Desired %d and Max %d cannot be negative. Use zero or more.", s.Min, s.Desired, s.Max)
	case s.Min > s.Max:
		l.Report(check.ScalingRange, "", "Min %d is above Max %d. Raise Max or lower Min.", s.Min, s.Max)
	case s.Desired < s.Min || s.Desired > s.Max:
		l.Report(check.ScalingRange, "Desired", "%d is outside Min %d to Max %d. Move it between them.", s.Desired, s.Min, s.Max)
	case s.Max > 450:
		l.Report(check.EKSQuota, "Max", "%d is over EKS's default quota of 450 nodes in a group. Have it raised, or split the group.", s.Max)
	}
	return s
}

func (p NodegroupProps) nodegroupTags(l *check.List) map[string]string {
	tags := p.Tags
	if len(p.ResourceHints) > 0 {
		tags = make(map[string]string)
		maps.Copy(tags, p.Tags)
	}
	for _, resource := range check.SortedKeys(p.ResourceHints) {
		field, amount := check.Key("ResourceHints", resource), p.ResourceHints[resource]
		if l.AwaitsLookup(resource) {
			continue
		}
		if !kube.IsQualifiedName(resource) || !kube.IsQuantity(amount) && !token.In(amount) {
			l.Report(check.ResourceHint, field, "%q is not an amount of a Kubernetes resource. Give a pair such as ephemeral-storage and 90Gi.", amount)
			continue
		}
		_, taken := tags[hintTagPrefix+resource]
		check.Exclusive(l, field, true, "the same hint in Tags", taken)
		tags[hintTagPrefix+resource] = amount
	}
	check.Tags(l, "Tags", tags)
	return tags
}

// nodeVersion returns the nodes' Kubernetes version, or zero when it is not known.
func (p NodegroupProps) nodeVersion(l *check.List, cluster kube.Minor) kube.Minor {
	if p.Version == "" {
		return cluster
	}
	nodes := kube.CheckVersion(l, "Version", p.Version)
	switch {
	case nodes == 0 || cluster == 0:
	case nodes > cluster:
		l.Report(check.VersionSkew, "Version", "nodes at %s would be newer than the control plane at %s. Upgrade the cluster first.", nodes, cluster)
	case nodes < cluster-kube.MaxSkew:
		l.Report(check.VersionSkew, "Version", "nodes at %s would be over %d minors behind the control plane at %s. Use %s or later.", nodes, kube.MaxSkew, cluster, cluster-kube.MaxSkew)
	case nodes < cluster:
		l.Report(check.NodesBehind, "Version", "is %s, and the control plane runs %s. Remove it when the nodes should follow.", nodes, cluster)
	}
	return nodes
}

var operatingSystems = []OS{
	AL2023, Bottlerocket, AL2, WindowsCore2019, WindowsFull2019, WindowsCore2022, WindowsFull2022, WindowsCore2025, WindowsFull2025,
}

func (p NodegroupProps) chooseImage(l *check.List, instanceTypes []string, minor kube.Minor, ipv6 bool) ami.Image {
	request := ami.Request{FIPS: p.FIPS, Override: p.AMIType, Custom: p.customImage(), InstanceTypes: instanceTypes, Version: minor, IPv6: ipv6}
	if check.OneOf(l, "OS", p.OS, operatingSystems...); slices.Contains(operatingSystems, p.OS) {
		request.OS = string(p.OS)
	}
	if p.customImage() {
		refuseSet(l, check.CustomImage, "belongs to EKS's images, and cannot be set for your own. Remove it.", []namedProp{
			{"AMIType", p.AMIType != ""}, {"FIPS", p.FIPS}, {"Version", p.Version != ""}, {"ReleaseVersion", p.ReleaseVersion != ""},
		})
	}
	image := ami.Choose(l, request)
	if image.Family() == ami.Windows && ipv6 {
		l.Report(check.IPv6Unsupported, "OS", "Windows nodes do not support IPv6. Use Linux, or an IPv4 cluster.")
	}
	return image
}

var amazonLinuxRelease = regexp.MustCompile(`^(1\.\d+)\.\d+-\d{8}$`)

func (p NodegroupProps) checkRelease(l *check.List, family ami.Family, minor kube.Minor) {
	if token.Literal(p.ReleaseVersion) == "" || p.customImage() {
		return
	}
	switch match := amazonLinuxRelease.FindStringSubmatch(p.ReleaseVersion); {
	case family == ami.Windows:
		l.Report(check.WindowsReleasePinned, "ReleaseVersion", "Windows images are withdrawn after four months, and the group can then launch no node. Remove it.")
	case family != ami.AL2023 && family != ami.AL2: // Bottlerocket numbers its releases by itself
	case match == nil:
		l.Report(check.ReleaseVersionUnknown, "ReleaseVersion", "%q does not look like a release of Amazon Linux for EKS, and is passed on as it is. Give one such as 1.35.2-20260714.", p.ReleaseVersion)
	case minor != 0 && kube.ParseMinor(match[1]) != minor:
		l.Report(check.ReleaseVersion, "ReleaseVersion", "%s is for Kubernetes %s, and these nodes run %s. Pin a release of %[3]s, or set Version to %[2]s.", p.ReleaseVersion, match[1], minor)
	}
}

func (p NodegroupProps) renderUserData(l *check.List, plan nodegroupPlan, cluster clusterFacts) string {
	in := userdata.Input{Scripts: p.Scripts, Kubelet: userdata.Kubelet(p.Kubelet), NodeConfig: p.NodeConfig, BottlerocketSettings: p.BottlerocketSettings, Base64: cluster.base64}
	if p.ImageID != "" {
		in.Join = &userdata.Join{}
		if cluster.join != nil {
			*in.Join = cluster.join(plan.image.Family())
		}
		if !l.Failed() { // the encoders need labels and taints that are valid
			in.Join.Labels, in.Join.Taints = p.Labels, plan.taints
		}
	}
	return userdata.Render(l, plan.image.Family(), in)
}

func (k Kubelet) isZero() bool { return userdata.Kubelet(k).IsZero() }
