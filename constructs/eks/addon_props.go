package eks

import (
	"cmp"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/kube"
)

// AddonProps describes an EKS add-on.
type AddonProps struct {
	// Name is the add-on's name, a literal such as coredns. A change replaces the add-on. Required.
	Name string
	// Version is an add-on version such as v1.12.4-eksbuild.1. Default: EKS's default version at creation, which a
	// cluster upgrade does not change. In place; removing Version does not restore the default.
	Version string
	// Configuration is the add-on's settings, as JSON or YAML. Only EKS can check them against the add-on's schema.
	// Default: none. In place, but removing Configuration leaves the old settings in force: set it to "{}" instead.
	Configuration string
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

// Validate returns every problem that can be found without an app.
func (p AddonProps) Validate() error { return check.Props(p, AddonProps.check) }

// addonNamespaces is where add-ons run. A pod role trusts one namespace, so a guess would leave pods without credentials.
var addonNamespaces = map[string]string{
	vpcCNI: "kube-system", "coredns": "kube-system", "aws-ebs-csi-driver": "kube-system", "aws-efs-csi-driver": "kube-system",
	"aws-fsx-csi-driver": "kube-system", "aws-mountpoint-s3-csi-driver": "kube-system",
	"amazon-cloudwatch-observability": "amazon-cloudwatch", "cert-manager": "cert-manager", "external-dns": "external-dns",
}

func (p AddonProps) identities() []PodIdentityProps {
	identities := firstNonEmpty(p.PodIdentities)
	for i := range identities {
		identities[i].Namespace = cmp.Or(identities[i].Namespace, addonNamespaces[p.Name])
	}
	return identities
}

func (p AddonProps) check(l *check.List) {
	if check.Literal(l, "Name", p.Name) && !kube.IsEKSName(p.Name, 100) {
		l.Report(check.AddonName, "Name", "%q is not an add-on's name. Give one that `aws eks describe-addon-versions` lists, such as coredns.", p.Name)
	}
	checkAddonSettings(l, p.Version, p.Configuration)
	check.OneOf(l, "Conflicts", p.Conflicts, ConflictsOverwrite, ConflictsPreserve, ConflictsFail)
	check.Tags(l, "Tags", p.Tags)
	checkExistingRole(l, "ServiceAccountRole", false, p.ServiceAccountRoleArn)
	check.Exclusive(l, "ServiceAccountRoleArn", p.ServiceAccountRoleArn != "", "PodIdentities", len(p.PodIdentities) > 0)
	check.Exclusive(l, "ClearPodIdentities", p.ClearPodIdentities, "PodIdentities that do not use IRSA", len(p.PodIdentities) > 0 && !p.PodIdentities[0].usesIRSA())
	var accounts []string
	for i, identity := range p.identities() {
		in := l.In(check.Index("PodIdentities", i))
		if identity.Namespace == "" {
			in.Report(check.Required, "Namespace", "is missing, and the role must trust the one that %s runs in. Give it, from the add-on's documentation.", p.Name)
			identity.Namespace = placeholder
		}
		identity.check(in)
		check.Literal(in, "ServiceAccount", identity.ServiceAccount)
		check.Exclusive(in, "IRSA", identity.usesIRSA(), "other identities, since an add-on has one IRSA role", len(p.PodIdentities) > 1)
		accounts = append(accounts, identity.ServiceAccount)
	}
	checkDistinct(l, "PodIdentities", accounts)
}
