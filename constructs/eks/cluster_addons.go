package eks

import (
	"cmp"
	"slices"

	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/iamdoc"
)

const (
	vpcCNI           = "vpc-cni"
	kubeProxy        = "kube-proxy"
	podIdentityAgent = "eks-pod-identity-agent"
)

func (a CoreAddon) props(name string) AddonProps {
	return AddonProps{
		Name: name, Version: a.Version, Configuration: a.Configuration, Conflicts: a.Conflicts,
		PodIdentities: a.PodIdentities, ClearPodIdentities: a.ClearPodIdentities, ServiceAccountRoleArn: a.ServiceAccountRoleArn, Tags: a.Tags,
		PreserveOnDelete: true, // skipping one later must not take the network from under live nodes
	}
}

func (a CoreAddon) hasRole() bool { return len(a.PodIdentities) > 0 || a.ServiceAccountRoleArn != "" }

func (a CoreAddon) check(l *check.List, name string) {
	check.Exclusive(l, "Disabled", a.Disabled, "the add-on's settings", a.Version+a.Configuration+string(a.Conflicts) != "" || a.hasRole() || a.ClearPodIdentities || len(a.Tags) > 0)
	a.props(name).check(l)
}

func (p ClusterProps) checkAddons(l *check.List) {
	a, in := p.CoreAddons, l.In("CoreAddons")
	a.VpcCNI.check(in.In("VpcCNI"), vpcCNI)
	a.KubeProxy.check(in.In("KubeProxy"), kubeProxy)
	a.PodIdentityAgent.check(in.In("PodIdentityAgent"), podIdentityAgent)
	check.Exclusive(in, "VpcCNIRole", a.VpcCNIRole, "a role in VpcCNI", a.VpcCNI.hasRole())
	check.Exclusive(in, "VpcCNIRole", a.VpcCNIRole, "VpcCNI.ClearPodIdentities", a.VpcCNI.ClearPodIdentities)
	check.Exclusive(in, "VpcCNIRole", a.VpcCNIRole, "disabling VpcCNI or PodIdentityAgent", a.VpcCNI.Disabled || a.PodIdentityAgent.Disabled)
	if !p.Windows {
		return
	}
	check.Exclusive(l, "Windows", true, "disabling CoreAddons.VpcCNI, which holds its setting", a.VpcCNI.Disabled)
	if p.IPFamily == IPv6 {
		l.Report(check.IPv6Unsupported, "Windows", "Windows nodes do not support IPv6. Use IPv4.")
	}
	if _, err := withWindowsIPAM(a.VpcCNI.Configuration); err != nil {
		in.Report(check.SettingsSyntax, "VpcCNI.Configuration", "Windows adds a setting to it, which needs its text at synthesis. Give a literal JSON or YAML object.")
	}
}

func (c *Cluster) buildAddons() {
	p := c.props
	c.addons = map[string]*Addon{}
	feed := c.cluster.feed
	feed.ready = c.network.routes
	add := func(id, name string, addon CoreAddon) {
		if addon.Disabled {
			return
		}
		addon.PodIdentities = slices.Clone(addon.PodIdentities)
		for i, identity := range addon.PodIdentities {
			if !identity.exists() {
				addon.PodIdentities[i].PermissionsBoundary = cmp.Or(identity.PermissionsBoundary, p.PermissionsBoundary)
			}
		}
		c.addons[name] = NewAddon(c, id, c, new(addon.props(name)))
		feed.ready = append(feed.ready, c.addons[name].resource)
	}
	add("PodIdentityAgent", podIdentityAgent, p.CoreAddons.PodIdentityAgent)
	add("KubeProxy", kubeProxy, p.CoreAddons.KubeProxy)

	cni := p.CoreAddons.VpcCNI
	if p.Windows {
		cni.Configuration, _ = withWindowsIPAM(cni.Configuration) // checked with the props
	}
	if p.CoreAddons.VpcCNIRole {
		cni.PodIdentities = []PodIdentityProps{c.cniIdentity(feed.site)}
	}
	add("VpcCni", vpcCNI, cni)
}

func (c *Cluster) cniIdentity(site cdkapp.Site) PodIdentityProps {
	cni := PodIdentityProps{ServiceAccount: "aws-node"}
	if c.cluster.family == IPv6 {
		cni.InlinePolicies = map[string]string{"ipv6-cni": iamdoc.IPv6CNI(site.Partition()).JSON()}
	} else {
		cni.ManagedPolicies = []string{iamdoc.CNIPolicy}
	}
	return cni
}
