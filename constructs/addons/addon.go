package addons

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"
	"slices"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/internal/pinned"
	"github.com/ekskit/ekskit/constructs/internal/sequence"
	"github.com/ekskit/ekskit/internal/catalog"
	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/facts"
	"github.com/ekskit/ekskit/internal/rules"
	"github.com/ekskit/ekskit/internal/values"
	"github.com/ekskit/ekskit/internal/yamldoc"
)

// AddonOptions is the settings of a controller that is an EKS add-on.
type AddonOptions struct {
	_ [0]func() // not comparable, so that it can gain a list or a map

	// Version is an add-on version such as v1.64.0-eksbuild.1. Default: its pin in the cluster's Pins, or else EKS's
	// default version at creation, which a cluster upgrade does not change. In place; removing Version does not restore
	// EKS's default.
	Version string
	// Configuration is laid over the library's settings, as YAML or JSON. A list at its top adds to the library's list.
	// Default: none. In place.
	Configuration string
	// Conflicts says what happens to fields that something else has set. Default: eks.ConflictsOverwrite. In place.
	Conflicts eks.ConflictMode
	// PreserveOnDelete leaves the software running when the add-on is removed. Its role is not preserved. Default: false.
	// In place.
	PreserveOnDelete bool
	// GitOps creates the role and no add-on, and you install the upstream chart with HelmValues. Default: false. In place;
	// setting it uninstalls the add-on. Uninstall your own release before you clear it.
	GitOps bool
}

// version returns the version that the add-on gets, or "", and whether that is its pin.
func (o AddonOptions) version(pin string) (version string, isPin bool) {
	if o.Version != "" || o.GitOps {
		return o.Version, false
	}
	return pin, pin != ""
}

// pin only looks, because eks.NewAddon takes the pin.
func (c *Controller) pin() string {
	return pinned.Addon(c.installer.Site, c.installer.Cluster, c.installer.Record.Name).Value()
}

// addon returns the user's configuration.
func (j judge) addon(o AddonOptions) values.Tree {
	l := j.In("Addon")
	check.AddPublic(j.parts.In("Addon"), eks.AddonProps{Name: "any", Version: o.Version, Conflicts: o.Conflicts}.Findings())
	check.Exclusive(l, "GitOps", o.GitOps, "Version, Conflicts or PreserveOnDelete, which belong to the add-on", o.Version != "" || o.Conflicts != "" || o.PreserveOnDelete)
	tree, blanks := values.WithoutBlanks(values.Check(l, "Configuration", o.Configuration, yamldoc.Helm))
	rules.BlankKeys(l, "Configuration", blanks)
	return tree
}

// settings is the library's configuration of an add-on.
type settings struct {
	// both returns what the add-on and its upstream chart share, given the region. It may be nil.
	both func(region string) values.Tree
	// These are what only one of the two takes.
	addon, chart values.Tree
	// carriesRole is set when addon has the IRSA role, because EKS takes none for this add-on.
	carriesRole bool
}

// installAddon keeps the role's association apart from the add-on, because some add-ons refuse to own one, and EKS keeps
// an owned one when it is removed from the template.
func (c *Controller) installAddon(o AddonOptions, s settings) {
	i := &c.installer
	tree := func(region string, own ...values.Tree) values.Tree {
		merged := values.Tree{}
		if s.both != nil {
			merged = values.Of(s.both(region))
		}
		for _, more := range own {
			merged = values.Merge(merged, values.Of(more))
		}
		return values.Extend(merged, i.Overrides)
	}
	c.forGitOps = func() values.Tree { return tree(i.Site.Stack.Region, s.chart, c.serviceAccount()) }
	if o.GitOps || !slices.Equal(i.Record.Endpoints, catalog.Find(i.Record.Name).Endpoints) { // the add-on's own fact has the catalogue's
		cdkapp.Declare(i.Site, &facts.Installation{ClusterRef: i.ClusterRef(), Record: i.Record, Pods: facts.PodsOf(i.Record, i.Overrides)})
	}
	if o.GitOps {
		return
	}
	// Even an empty object is written, because EKS keeps the old settings when the property is removed.
	configuration := values.JSON(tree(*awscdk.Aws_REGION(), s.addon))
	props := &eks.AddonProps{Name: i.Record.Name, Version: o.Version, Configuration: configuration, Conflicts: o.Conflicts, PreserveOnDelete: o.PreserveOnDelete}
	if c.usesIRSA && !s.carriesRole {
		props.ServiceAccountRoleArn = i.Identity.RoleArn()
	}
	c.addon = eks.NewAddon(i.Site.Construct, "Addon", i.Cluster, props)
	c.addon.Node().AddDependency(i.Needs...)
	sequence.Join(i.Site, i.ClusterRef(), c.addon, i.Turn)
}

// regionVariable returns an env list with the region, which a pod cannot get from the metadata service at hop limit 1.
func regionVariable(name, region string) []values.Tree {
	if region == "" {
		return []values.Tree{}
	}
	return []values.Tree{{"name": name, "value": region}}
}
