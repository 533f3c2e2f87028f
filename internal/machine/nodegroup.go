package machine

import (
	"slices"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/osfamily"
	"github.com/ekskit/ekskit/internal/spec"
)

const defaultInstanceType = "m6i.large"

// ForNodegroup plans a managed nodegroup. With a launch template of the user's own, the plan has only what the
// nodegroup itself says, and WithTemplate reads the rest.
func ForNodegroup(l *check.List, g *spec.Nodegroup, cluster Cluster) *Plan {
	p := &Plan{
		Cluster: cluster, InstanceTypes: g.InstanceTypes, ImageOrigin: check.Origin{Field: "OS"}, OwnImage: g.HasOwnImage(), Version: cluster.Version,
		Settings: []osfamily.Settings{{Receiver: osfamily.ToEKS, Labels: g.Labels, Taints: g.Taints}},
	}
	switch {
	case g.LaunchTemplate.CustomImage:
		p.Bootstrapper = osfamily.ByUser
	case g.ImageID != "":
		p.Bootstrapper = osfamily.ByLibrary
	}
	if g.Version != "" {
		p.Version = kube.ParseMinor(g.Version)
	}
	if len(p.InstanceTypes) == 0 && !g.HasOwnTemplate() { // the user's template may hold the type
		p.InstanceTypes = []string{defaultInstanceType}
	}
	request := Request{FIPS: g.FIPS, Override: g.AMIType, Custom: p.OwnImage, InstanceTypes: p.InstanceTypes, IPv6: cluster.IPv6}
	if check.OneOf(l, "OS", g.OS, osfamily.OperatingSystems()...); slices.Contains(osfamily.OperatingSystems(), g.OS) {
		request.OS = g.OS
	}
	if p.Image = Choose(l, request); !g.HasOwnTemplate() {
		p.addInstance(&g.Machine)
		p.addUserData(l, &g.Machine)
	}
	return p
}
