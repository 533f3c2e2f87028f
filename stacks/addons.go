package stacks

import (
	"cmp"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/ekskit/ekskit/constructs/autoscaler"
	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/findings"
	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
)

// AddonsStackProps describes an AddonsStack. The keys of its maps are construct ids.
type AddonsStackProps struct {
	awscdk.StackProps
	// Addons describes add-ons, whose Name defaults to their key. Default: none. Adding one is in place. Changing its
	// key replaces the resource, which EKS rejects within one deploy.
	Addons map[string]eks.AddonProps
	// PodIdentities describes roles for your own service accounts. Default: none. Adding one is in place. Changing its
	// key replaces the resource, which EKS rejects within one deploy.
	PodIdentities map[string]eks.PodIdentityProps
	// Autoscaler sets up Cluster Autoscaler. Default: none. In place.
	Autoscaler *autoscaler.Props
}

// Validate returns every error that can be found without an app or the cluster.
func (p AddonsStackProps) Validate() error { return check.Props(p, AddonsStackProps.check) }

// Findings returns the errors of Validate and the warnings, as values.
func (p AddonsStackProps) Findings() []findings.Finding {
	return check.Found[findings.Finding](p, AddonsStackProps.check)
}

func (p AddonsStackProps) check(l *check.List) {
	p.checkKeys(l)
	validateEach(l, "Addons", p.namedAddons())
	validateEach(l, "PodIdentities", p.PodIdentities)
	validateOptional(l, "Autoscaler", p.Autoscaler)
}

func (p AddonsStackProps) checkKeys(l *check.List) {
	checkIDs(l, "Addons", p.Addons)
	checkIDs(l, "PodIdentities", p.PodIdentities)
}

func (p AddonsStackProps) namedAddons() map[string]eks.AddonProps {
	named := map[string]eks.AddonProps{}
	for key, addon := range p.Addons {
		addon.Name = cmp.Or(addon.Name, key)
		named[key] = addon
	}
	return named
}

// AddonsStack holds the resources that need running nodes.
type AddonsStack struct {
	awscdk.Stack
	addons     map[string]*eks.Addon
	identities map[string]*eks.PodIdentity
	autoscaler *autoscaler.Autoscaler
}

// NewAddonsStack defines a stack that deploys after the cluster's nodegroup stacks, and is destroyed before them.
func NewAddonsStack(scope constructs.Construct, id string, cluster eks.ICluster, props *AddonsStackProps) *AddonsStack {
	s, p := &AddonsStack{}, cdkapp.Props(props)
	initStack(s, scope, id, p.StackProps, p.checkKeys)
	eks.WaitForNodes(s, cluster)
	s.addons = makeEach(group(s, "Addons"), cluster, p.namedAddons(), eks.NewAddon)
	s.identities = makeEach(group(s, "Identities"), cluster, p.PodIdentities, eks.NewPodIdentity)
	if p.Autoscaler != nil {
		s.autoscaler = autoscaler.New(s, "Autoscaler", cluster, p.Autoscaler)
	}
	return s
}

// Addon returns the add-on that has this key in Addons, or nil.
func (s *AddonsStack) Addon(key string) *eks.Addon { return present(s).addons[key] }

// PodIdentity returns the identity that has this key in PodIdentities, or nil.
func (s *AddonsStack) PodIdentity(key string) *eks.PodIdentity { return present(s).identities[key] }

// Autoscaler returns Cluster Autoscaler, or nil.
func (s *AddonsStack) Autoscaler() *autoscaler.Autoscaler { return present(s).autoscaler }

// ToString returns the stack's path.
func (s *AddonsStack) ToString() *string { return s.Node().Path() }
