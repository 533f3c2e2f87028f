package rules

import (
	"cmp"
	"strings"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/machine"
	"github.com/ekskit/ekskit/internal/osfamily"
	"github.com/ekskit/ekskit/internal/spec"
	"github.com/ekskit/ekskit/internal/token"
)

var nodeClassImage = check.Karpenter.Error("node-class-image", "An `ImageAlias` in the wrong form")

var pinsNotSet = check.Karpenter.Warning("pins-not-set", "An `ImageAlias` that ends in `@pinned`, on a cluster without `Pins`")

func checkNodeClass(l *check.List, name string, k installation) *machine.Plan {
	c := k.NodeClasses[name]
	checkManifestName(l, name)
	checkImageAlias(l.For(nodeClassImage), c)
	checkIDs(l, "ImageIDs", c.ImageIDs, "ami")
	checkClassNetwork(l, c)
	check.OneOf(l, "IMDS", c.IMDS, spec.IMDSHostOnly, spec.IMDSPods)
	checkOverrides(l, c.Overrides, k.release.NodeClassShape(), "Karpenter")
	if c.WantsPin() && k.Cluster.Version != "" && k.Cluster.Pins == "" {
		l.Report(pinsNotSet, "ImageAlias", "%s takes its release from the cluster's Pins, which is not set, so Karpenter would find no image. Set Pins, or name a release.", c.ImageAlias)
	}

	plan := machine.ForNodeClass(l, c, machine.Cluster{Env: k.Env, Name: k.Cluster.Name, Version: k.cluster, IPv6: k.Cluster.IPFamily == spec.IPv6, Addressing: k.Cluster.Addressing})
	Machine(l, plan)
	if plan.Image.KnownFamily() != nil && !c.HasOwnRole() {
		checkRoleSuitsOS(l.For(roleOSMismatch), "ImageAlias", plan.Image, k.WindowsRole,
			"Change Karpenter's NodeRole.Windows, or give the instanceProfile of another role in Spec and allow passing it in Statements.")
	}
	return plan
}

func checkClassNetwork(l *check.List, c *spec.NodeClass) {
	checkIDs(l, "SubnetIDs", c.SubnetIDs, "subnet")
	checkIDs(l, "SecurityGroupIDs", c.SecurityGroups.IDs, "sg")
	check.NotEmptied(l, "SubnetIDs", c.SubnetIDs, "the subnets with the tag "+spec.DiscoveryTag)
}

func checkImageAlias(r check.Reporter, c *spec.NodeClass) {
	name, release, pinned := strings.Cut(c.ImageAlias, "@")
	switch alias, known := osfamily.Aliases()[name]; {
	case token.IsPlaceholder(c.ImageAlias):
	case !known:
		r.Report("ImageAlias", "%q names no image family. Begin it with one of %s.", c.ImageAlias, strings.Join(check.SortedKeys(osfamily.Aliases()), ", "))
	case len(c.ImageIDs) > 0 && pinned:
		r.Report("ImageAlias", "%q picks a release, and ImageIDs already picks the images. Write %s alone.", c.ImageAlias, name)
	case len(c.ImageIDs) == 0 && release == "":
		r.Report("ImageAlias", "%q picks no release. Add one after an @, @latest, or @pinned for the cluster's Pins.", c.ImageAlias)
	case osfamily.Image{OS: alias.OS}.Family() == osfamily.Windows && pinned && release != "latest":
		r.Report("ImageAlias", "Karpenter takes no release for Windows. Write %s@latest.", name)
	}
}

func checkIDs(l *check.List, field string, ids []string, kind string) {
	for i, id := range ids {
		if token.IsList(id) {
			l.Report(check.LiteralNeeded, check.Index(field, i), "is a CDK list token, and a manifest needs each id by itself. Give them one by one.")
		}
		check.ID(l, check.Index(field, i), cmp.Or(id, "(empty)"), kind)
	}
}
