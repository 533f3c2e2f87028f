package kubectl

import (
	"github.com/aws/aws-cdk-go/awscdk/v2/awseksv2"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/findings"
	"github.com/ekskit/ekskit/constructs/internal/install"
	"github.com/ekskit/ekskit/constructs/internal/required"
	"github.com/ekskit/ekskit/constructs/internal/sequence"
	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/facts"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/rules"
	"github.com/ekskit/ekskit/internal/spec"
	"github.com/ekskit/ekskit/internal/text"
)

// ManifestProps describes Kubernetes objects.
type ManifestProps struct {
	_ [0]func() // not comparable, so that it can gain a list or a map

	// Kubectl describes the stack's shared function, which applies the objects. Required. In place.
	Kubectl *Props
	// YAML is the objects, as YAML documents or JSON. A value may hold a CDK token, but a kind, name or namespace may not.
	// Required. In place; an object that leaves the text is deleted, and a new name or namespace replaces its object.
	YAML string
	// Namespace is for the objects that name none, as a literal. Default: default. Replaces those objects.
	Namespace string
	// RetainOnDelete leaves an object in the cluster when it leaves the stack. Default: false. In place.
	RetainOnDelete bool
	// Overwrite takes over objects that the cluster already has. They are then deleted with the manifest. Default: the
	// deploy fails on such an object. In place.
	Overwrite bool
	// First creates the objects before the cluster's add-ons and controllers, as an ENIConfig or a PriorityClass that
	// those use needs. Default: after all of those. In place.
	First bool
}

// Validate returns every error that can be found without an app.
func (p ManifestProps) Validate() error { return check.Props(p, ManifestProps.check) }

// Findings returns the errors of Validate and the warnings, as values.
func (p ManifestProps) Findings() []findings.Finding {
	return check.Found[findings.Finding](p, ManifestProps.check)
}

func (p ManifestProps) check(l *check.List) { p.judge(l, l) }

func (p ManifestProps) judge(l, parts *check.List) []spec.ManifestObject {
	checkRequired(l, parts, p.Kubectl)
	return rules.Manifest(l, p.YAML, p.Namespace)
}

// Manifest is Kubernetes objects, each as a CloudFormation resource of its own.
type Manifest struct {
	constructs.Construct
	objects []spec.ManifestObject
	applied []awseksv2.KubernetesManifest
}

// NewManifest applies Kubernetes objects, from any stack, and does not wait until they are ready. Where the app allows it,
// they are created after the cluster's add-ons and controllers, and are deleted before them. Among themselves they are
// ordered by kind, and the order of the text is ignored; docs/charts.md has both orders.
func NewManifest(scope constructs.Construct, id string, cluster eks.ICluster, props *ManifestProps) *Manifest {
	m := &Manifest{}
	site, p := cdkapp.Init(m, scope, id), cdkapp.Props(props)
	cluster = required.Cluster(m, cluster)
	var objects []spec.ManifestObject
	if !site.Check(func(l *check.List) { objects = p.judge(l, l.ErrorsOnly()) }) {
		return m
	}
	function, ref := shared(site, cluster, *p.Kubectl), facts.ClusterRef{Name: cluster.Name()}
	for _, object := range objects {
		// A logical id keeps only letters and digits, and the hash tells apart what differs in the rest.
		id := text.Alphanumeric(object.Kind+object.Name, 60) + text.Hash(object.Key())
		applied := install.Manifest(site, id, function, install.Object{Tree: object.Tree, Field: "YAML", Overwrite: p.Overwrite})
		m.objects, m.applied = append(m.objects, object), append(m.applied, applied)
		turn := ownTurn(p.First, object.Namespace)
		if object.Kind == "Namespace" {
			turn.Namespace, turn.CreatesNamespace, turn.Overwrites = object.Name, true, p.Overwrite
		}
		sequence.Join(site, ref, applied, turn)
		cdkapp.Declare(site, &facts.Installed{Named: facts.Named{Cluster: ref.Name, Name: object.Key()}, First: p.First})
	}
	m.orderByPhase()
	if p.RetainOnDelete {
		install.Retain(m.applied...)
	}
	return m
}

func (m *Manifest) orderByPhase() {
	var phases [kube.Phases][]awseksv2.KubernetesManifest
	for i, object := range m.objects {
		phase := object.PhaseAmong(m.objects)
		phases[phase] = append(phases[phase], m.applied[i])
	}
	var earlier []constructs.IDependable
	for _, phase := range phases {
		for _, applied := range phase {
			applied.Node().AddDependency(earlier...)
		}
		if len(phase) > 0 {
			earlier = cdkapp.Dependables(phase)
		}
	}
}

// Object returns CDK's manifest of the first object with a kind and a name, or nil. The name may begin with a namespace
// and a slash.
func (m *Manifest) Object(kind, name string) awseksv2.KubernetesManifest {
	for i, object := range m.objects {
		if object.Kind == kind && (name == object.Name || name == object.Namespace+"/"+object.Name) {
			return m.applied[i]
		}
	}
	return nil
}

// ToString returns the construct's path.
func (m *Manifest) ToString() *string { return m.Node().Path() }
