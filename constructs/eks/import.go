package eks

import (
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/ekskit/ekskit/constructs/findings"
	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/facts"
	"github.com/ekskit/ekskit/internal/rules"
	"github.com/ekskit/ekskit/internal/spec"
)

// ImportProps names a cluster that NewCluster, ClusterFromCDK or PublishCluster published. It repeats the settings that
// decide a template's structure, because those must be known at synthesis.
type ImportProps struct {
	// Name is the cluster's name, a literal. Required. A change replaces every resource created for the cluster.
	Name string
	// Version is the cluster's Kubernetes version, a literal. Required. Nodegroups follow this version, so raising it
	// after the control plane's upgrade rolls their nodes.
	Version string
	// Pins is the path of the file that `ekskit update` writes, as in ClusterProps. An import does not inherit the
	// cluster's. Default: no pins. A new pin updates its add-on in place, or rolls the groups that run its image.
	Pins string
	// IPFamily is the cluster's address family. Default: IPv4. In place: the roles that the library creates get another
	// CNI policy. Rolls the AL2 groups with an ImageID.
	IPFamily IPFamily
	// AuthenticationMode is the cluster's authentication mode. Default: AuthAPI. In place: only validation uses it.
	AuthenticationMode AuthenticationMode
	// AutoMode says that the cluster has Auto Mode on, which custom pools need. It also makes Karpenter retain the
	// chart of its CRDs. Default: false. In place.
	AutoMode bool
	// PrefixDelegation says that the cluster's VPC CNI has prefix delegation on. Default: false. Rolls the nodes whose
	// maximum of pods the library sets: self-managed groups, nodegroups with an ImageID, and Karpenter's.
	PrefixDelegation bool
	// CustomNetworking says that the cluster's pods have other subnets than their nodes. Default: false. Rolls
	// self-managed groups and nodegroups with an ImageID, and restarts Karpenter.
	CustomNetworking bool
}

// Validate returns every error that can be found without an app.
func (p ImportProps) Validate() error { return check.Props(p, ImportProps.check) }

// Findings returns the errors of Validate and the warnings, as values.
func (p ImportProps) Findings() []findings.Finding {
	return check.Found[findings.Finding](p, ImportProps.check)
}

func (p ImportProps) check(l *check.List) { rules.StatedIdentity(l, p.spec()) }

func (p ImportProps) spec() spec.ClusterIdentity {
	return spec.ClusterIdentity{
		Name: p.Name, Version: p.Version, Pins: p.Pins, IPFamily: string(p.IPFamily), AuthenticationMode: string(p.AuthenticationMode), AutoMode: p.AutoMode,
		Addressing: spec.Addressing{PrefixDelegation: p.PrefixDelegation, CustomNetworking: p.CustomNetworking},
	}
}

// ImportCluster reads a cluster by name from the account and region of scope, a stack or an app. It needs no lookup,
// and gives the same templates as passing the Cluster itself. When the same stage creates the cluster, the stacks that
// use it deploy after the cluster's stack.
func ImportCluster(scope constructs.Construct, id string, props *ImportProps) ICluster {
	site, p := cdkapp.NewSite(scope, id), cdkapp.Props(props)
	c := newClusterView(site, p.spec())
	c.nodeRole = importedRole(site, facts.NodeRoleName{Cluster: c.Name()}, false)
	if site.Check(p.check) && !c.awaitsLookup {
		cdkapp.Declare(site, &facts.ClusterImport{ClusterIdentity: c.identity})
	}
	return c
}
