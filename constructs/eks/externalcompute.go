package eks

import (
	"cmp"
	"maps"
	"slices"

	"github.com/aws/constructs-go/constructs/v10"

	"github.com/ekskit/ekskit/constructs/findings"
	"github.com/ekskit/ekskit/constructs/internal/nodes"
	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/facts"
	"github.com/ekskit/ekskit/internal/rules"
)

// ExternalComputeProps describes compute that runs a cluster's pods and that this library does not create, such as
// the nodegroups or Fargate profiles of another app or tool. The zero value is Linux nodes with no taints that already
// run.
//
// These props feed the checks and the order of deployment. A change is in place, and never touches the compute.
type ExternalComputeProps struct {
	// MinNodes is how many nodes run at least. Default: as many as are needed. In place.
	MinNodes int
	// Labels is the nodes' labels, for a controller's nodeSelector. Default: none. In place.
	Labels map[string]string
	// Taints is the nodes' taints. Default: none. In place.
	Taints []Taint
	// Namespaces limits the compute to the pods of these namespaces, as a Fargate profile does. A name may hold * and ?.
	// Default: all namespaces. In place.
	Namespaces []string
	// HasPodIdentityAgent says that Pod Identity works there without the add-on, as it does in Auto Mode.
	// Default: false. In place.
	HasPodIdentityAgent bool
	// CreatedBy is the construct or stack of this app that creates the compute. What needs nodes then waits for it, as it
	// does for a nodegroup. Default: the compute runs before anything of this app is deployed. In place.
	CreatedBy constructs.Construct
}

// Validate returns every error that can be found without an app.
func (p ExternalComputeProps) Validate() error { return check.Props(p, ExternalComputeProps.check) }

// Findings returns the errors of Validate and the warnings, as values.
func (p ExternalComputeProps) Findings() []findings.Finding {
	return check.Found[findings.Finding](p, ExternalComputeProps.check)
}

func (p ExternalComputeProps) check(l *check.List) { rules.ExternalCompute(l, p.fact()) }

func (p ExternalComputeProps) fact() *facts.Compute {
	return &facts.Compute{
		Kind: facts.External, Nodes: p.MinNodes, Labels: maps.Clone(p.Labels), Taints: taintSpecs(p.Taints),
		Namespaces: slices.Clone(p.Namespaces), HasPodIdentityAgent: p.HasPodIdentityAgent,
	}
}

// DeclareExternalCompute tells the library that pods run on compute which it does not see. The checks about nodes and
// about the Pod Identity agent then count that compute. It creates no resource, and scope may be an app or a stage.
func DeclareExternalCompute(scope constructs.Construct, id string, cluster ICluster, props *ExternalComputeProps) {
	site, p := cdkapp.NewSite(scope, id), cdkapp.Props(props)
	compute := p.fact()
	if compute.ClusterRef = viewOf(site, cluster).ref(); !site.Check(p.check) {
		return
	}
	compute.Nodes = cmp.Or(p.MinNodes, facts.Unlimited)
	if compute.Running = p.CreatedBy == nil; !compute.Running {
		creator := cdkapp.At(p.CreatedBy)
		if !site.Check(func(l *check.List) { rules.ComputeCreator(l, creator.SameApp(site) && creator.Stack.CDK != nil) }) {
			return
		}
		site = creator
		nodes.Provide(site, compute.ClusterRef, p.CreatedBy, true)
	}
	cdkapp.Declare(site, compute)
}
