package eks

import (
	"cmp"

	"github.com/ekskit/ekskit/constructs/findings"
	"github.com/ekskit/ekskit/constructs/internal/objects"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/rules"
	"github.com/ekskit/ekskit/internal/spec"
)

// AddonProps describes an EKS add-on.
type AddonProps struct {
	// Name is the add-on's name, a literal such as coredns. A change replaces the add-on. Required.
	Name string
	// Version is an add-on version such as v1.12.4-eksbuild.1. Default: its pin in the cluster's Pins, or else EKS's
	// default version at creation, which a cluster upgrade does not change. In place; removing Version does not restore
	// EKS's default.
	Version string
	// Configuration is the add-on's settings, as JSON or YAML. Only EKS has the add-on's schema, but the library warns
	// about unknown keys for the VPC CNI, kube-proxy and CoreDNS.
	// Default: none. In place, but removing Configuration leaves the old settings in force: set it to "{}" instead.
	Configuration string
	// Namespace is where EKS installs the add-on, for the add-ons that allow a choice. Default: the add-on's own.
	// Create-only: to move an add-on, remove it in one deploy and add it in the next.
	Namespace string
	// Conflicts says what happens to fields that something else has set. Default: ConflictsOverwrite, which is needed
	// to take over the unmanaged CoreDNS. In place.
	Conflicts ConflictMode
	// PodIdentities gives the add-on's service accounts IAM roles. Default: none. In place, but removing the last one,
	// or moving it to IRSA, needs ClearPodIdentities.
	PodIdentities []PodIdentityProps
	// ClearPodIdentities deletes the add-on's Pod Identity associations. EKS keeps them if you only remove them from
	// PodIdentities. You can combine this prop with an IRSA role, and remove it after one deploy. Default: false.
	// In place; the pods restart.
	ClearPodIdentities bool
	// ServiceAccountRoleArn is an existing role for IRSA, instead of PodIdentities. Default: none. In place. It is
	// unconfirmed whether the add-on returns to the node role when you remove this prop.
	ServiceAccountRoleArn string
	// Tags are applied to the add-on and its new roles. Default: none. In place.
	Tags map[string]string
	// PreserveOnDelete leaves the software running, unmanaged, when the add-on is removed. Default: false, but coredns
	// is always preserved. In place. Roles created for the add-on are not preserved, so remove them from the add-on in
	// an earlier deploy.
	PreserveOnDelete bool
}

// ConflictMode says what an add-on does with Kubernetes fields that something else has set.
type ConflictMode string

// The conflict modes.
const (
	// ConflictsOverwrite sets the add-on's values.
	ConflictsOverwrite ConflictMode = "OVERWRITE"
	// ConflictsPreserve keeps the cluster's values on update, and fails on creation.
	ConflictsPreserve ConflictMode = "PRESERVE"
	// ConflictsFail fails the deploy.
	ConflictsFail ConflictMode = "NONE"
)

// Validate returns every error that can be found without an app.
func (p AddonProps) Validate() error { return check.Props(p, AddonProps.check) }

// Findings returns the errors of Validate and the warnings, as values.
func (p AddonProps) Findings() []findings.Finding {
	return check.Found[findings.Finding](p, AddonProps.check)
}

func (p AddonProps) check(l *check.List) { rules.Addon(l, p.spec(objects.Reader{})) }

func (p AddonProps) spec(r objects.Reader) *spec.Addon {
	addon := &spec.Addon{
		Env: r.Env, Name: p.Name, Namespace: p.Namespace, Version: p.Version, Configuration: p.Configuration, Conflicts: string(p.Conflicts),
		ClearPodIdentities: p.ClearPodIdentities, ServiceAccountRoleArn: p.ServiceAccountRoleArn, Tags: p.Tags,
	}
	for _, identity := range p.PodIdentities {
		identity.Namespace = cmp.Or(identity.Namespace, addon.Record().Namespace)
		addon.PodIdentities = append(addon.PodIdentities, *identity.spec(r))
	}
	return addon
}
