package eks

import (
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
)

// ImportProps names a cluster that NewCluster or ClusterFromCDK published. It repeats the settings that decide a
// template's structure, because those must be known at synthesis.
type ImportProps struct {
	// Name is the cluster's name, a literal. Required. A change replaces every resource created for the cluster.
	Name string
	// Version is the cluster's Kubernetes version, a literal. Required. Nodegroups follow this version, so raising it
	// after the control plane's upgrade rolls their nodes.
	Version string
	// IPFamily is the cluster's address family. Default: IPv4. A change rolls the groups with an ImageID, and changes
	// the CNI policy of roles that the library creates.
	IPFamily IPFamily
	// AuthenticationMode is the cluster's authentication mode. Default: AuthAPI. In place: it decides only whether
	// access entries are created.
	AuthenticationMode AuthenticationMode
}

// Validate returns every problem that can be found without an app.
func (p ImportProps) Validate() error { return check.Run(p.identity().check) }

func (p ImportProps) identity() identity {
	return identity{p.Name, p.Version, p.IPFamily, p.AuthenticationMode}
}

// ImportCluster reads a cluster by name from the account and region of scope, a stack or an app. It needs no lookup,
// and gives the same templates as passing the Cluster itself. When the same stage creates the cluster, the stacks that
// use it deploy after the cluster's stack.
func ImportCluster(scope constructs.Construct, id string, props *ImportProps) ICluster {
	site, p := cdkapp.NewSite(scope, id), cdkapp.Props(props)
	c := newClusterView(site, p.identity())
	c.nodeRole = importedRole(site, c.name, "", false)
	if site.Check(p.identity().check) {
		site.Later(c.checkAgainstSource)
	}
	return c
}

func (c *clusterView) checkAgainstSource(l *check.List) {
	source := c.feed.source()
	if source == nil {
		c.warnIfElsewhere(l)
		return
	}
	actual := source.clusterView
	switch {
	case source.broken || c.awaitsLookup || actual.awaitsLookup:
		return
	case c.minor > actual.minor:
		l.Report(check.ImportMismatch, "Version", "is %s, but %s runs %s, and nodes may not be ahead of it. Upgrade the cluster first.", c.minor, source.site.Path, actual.minor)
	case c.minor < actual.minor:
		l.Report(check.NodesBehind, "Version", "is %s, but %s runs %s. Raise it when the nodes should follow.", c.minor, source.site.Path, actual.minor)
	}
	if c.family != actual.family {
		l.Report(check.ImportMismatch, "IPFamily", "is %s, but %s uses %s. Make them equal.", c.family, source.site.Path, actual.family)
	}
	if (c.auth == AuthConfigMap) != (actual.auth == AuthConfigMap) {
		l.Report(check.ImportMismatch, "AuthenticationMode", "is %s, but %s uses %s. Make them equal.", c.auth, source.site.Path, actual.auth)
	}
}

func (c *clusterView) warnIfElsewhere(l *check.List) {
	here := c.feed.site
	for _, other := range cdkapp.Everywhere[*feed](here, c.feed.subject) {
		if other.Site.Stack.Stage == here.Stack.Stage {
			l.Report(check.ImportElsewhere, "", "this imports %s in %s, while the one that %s makes is in %s. An import reaches no other account or region: if that one is meant, give both stacks the same Env.",
				c.name, here.Stack.Environment(), other.Site.Path, other.Site.Stack.Environment())
			return
		}
	}
}
