package rules

import (
	"regexp"

	"github.com/ekskit/ekskit/internal/catalog"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/osfamily"
	"github.com/ekskit/ekskit/internal/token"
)

var _ = nodegroupRules.Add(check.Nodegroups.Error("version-skew", "Nodes ahead of the control plane, or over three minors behind"), func(r check.Reporter, g nodegroup) {
	switch nodes, cluster := g.plan.Version, g.plan.Cluster.Version; {
	case nodes == 0 || cluster == 0:
	case nodes > cluster:
		r.Report("Version", "nodes at %s would be newer than the control plane at %s. Upgrade the cluster first.", nodes, cluster)
	case nodes < cluster-kube.MaxSkew:
		r.Report("Version", "nodes at %s would be over %d minors behind the control plane at %s. Use %s or later.", nodes, kube.MaxSkew, cluster, cluster-kube.MaxSkew)
	}
})

var nodesBehind = nodegroupRules.Add(check.Nodegroups.Warning("nodes-behind", "Nodes older than the control plane"), func(r check.Reporter, g nodegroup) {
	if nodes, cluster := g.plan.Version, g.plan.Cluster.Version; nodes != 0 && nodes < cluster && nodes >= cluster-kube.MaxSkew {
		r.Report("Version", "is %s, and the control plane runs %s. Remove it when the nodes should follow.", nodes, cluster)
	}
})

var customImage = nodegroupRules.Add(check.Nodegroups.Error("custom-image", "An AMI type or version with your own image, or a template with an AMI and no `CustomImage`"), func(r check.Reporter, g nodegroup) {
	if g.HasOwnImage() {
		reportSet(r, "belongs to EKS's images, and cannot be set for your own. Remove it.", []prop{
			{"AMIType", g.AMIType != ""}, {"FIPS", g.FIPS}, {"Version", g.Version != ""}, {"ReleaseVersion", g.ReleaseVersion != ""},
		})
	}
})

var _ = nodegroupRules.Add(check.Nodegroups.Warning("image-os-unstated", "An `ImageID` with no `OS`, at a version for which AL2 images exist too"), func(r check.Reporter, g nodegroup) {
	if _, last := catalog.ImageRange(osfamily.AL2.Name); g.ImageID != "" && g.OS == "" && g.plan.Version != 0 && g.plan.Version <= last {
		r.Report("OS", "is not set, so the bootstrap is written for AL2023. At Kubernetes %s the image may well be built on AL2, and its nodes would then never join. Set OS to the image's.", g.plan.Version)
	}
})

var amazonLinuxRelease = regexp.MustCompile(`^(1\.\d+)\.\d+-\d{8}$`)

// pinsRelease reports whether the group names a release of one of EKS's images.
func (g nodegroup) pinsRelease() bool {
	return token.Literal(g.ReleaseVersion) != "" && !g.HasOwnImage()
}

var _ = nodegroupRules.Add(check.Nodegroups.Warning("windows-release-pinned", "A pinned Windows release"), func(r check.Reporter, g nodegroup) {
	if g.pinsRelease() && g.plan.Image.Family() == osfamily.Windows {
		r.Report("ReleaseVersion", "Windows images are withdrawn after four months, and the group can then launch no node. Remove it.")
	}
})

var _ = nodegroupRules.Add(check.Nodegroups.Warning("release-version-unknown", "An Amazon Linux release in an unknown form"), func(r check.Reporter, g nodegroup) {
	if g.pinsRelease() && g.plan.Image.Family().ReleaseNamesKubernetes && !amazonLinuxRelease.MatchString(g.ReleaseVersion) {
		r.Report("ReleaseVersion", "%q does not look like a release of Amazon Linux for EKS, and is passed on as it is. Give one such as 1.35.2-20260714.", g.ReleaseVersion)
	}
})

var _ = nodegroupRules.Add(check.Nodegroups.Error("release-version", "An Amazon Linux release of another minor"), func(r check.Reporter, g nodegroup) {
	if !g.pinsRelease() || !g.plan.Image.Family().ReleaseNamesKubernetes || g.plan.Version == 0 {
		return
	}
	if match := amazonLinuxRelease.FindStringSubmatch(g.ReleaseVersion); match != nil && kube.ParseMinor(match[1]) != g.plan.Version {
		r.Report("ReleaseVersion", "%s is for Kubernetes %s, and these nodes run %s. Pin a release of %[3]s, or set Version to %[2]s.", g.ReleaseVersion, match[1], g.plan.Version)
	}
})
