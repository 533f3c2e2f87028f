package karpenter

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2/awseksv2"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/findings"
	"github.com/ekskit/ekskit/constructs/internal/controller"
	"github.com/ekskit/ekskit/constructs/internal/nodes"
	"github.com/ekskit/ekskit/constructs/internal/required"
	"github.com/ekskit/ekskit/constructs/internal/roles"
	"github.com/ekskit/ekskit/constructs/internal/sequence"
	"github.com/ekskit/ekskit/constructs/kubectl"
	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/facts"
	releases "github.com/ekskit/ekskit/internal/karpenter"
	"github.com/ekskit/ekskit/internal/nils"
	"github.com/ekskit/ekskit/internal/rules"
	"github.com/ekskit/ekskit/internal/spec"
)

// AutoModePoolsProps describes custom pools and classes for a cluster that has Auto Mode on.
type AutoModePoolsProps struct {
	// NodePools describes pools by name. Auto Mode's instance labels begin with eks.amazonaws.com/. It needs Kubectl or
	// a call of Manifests. Default: none. Adding a pool is in place, but deleting one terminates its nodes. A new name
	// replaces the pool and so its nodes too, and the comparison blocks both.
	NodePools map[string]NodePool
	// NodeClasses describes classes by name. It needs Kubectl or a call of Manifests. Default: none, so pools use the
	// class of the built-in pools. A new name replaces the class, and rolls the nodes of the pools that use it.
	NodeClasses map[string]AutoModeClass
	// NodeRole describes the role of the nodes of NodeClasses. Manifests needs the role to have a Name. A class cannot
	// change its role, so use a second construct to move to another role.
	NodeRole eks.NodeRoleProps
	// Kubectl applies the pools and classes. Default: you apply the text of Manifests. In place, but removing Kubectl
	// deletes them all, which terminates the pools' nodes.
	Kubectl *kubectl.Props
}

// Validate returns every error that can be found without an app or the cluster.
func (p AutoModePoolsProps) Validate() error { return check.Props(p, AutoModePoolsProps.check) }

// Findings returns the errors of Validate and the warnings, as values.
func (p AutoModePoolsProps) Findings() []findings.Finding {
	return check.Found[findings.Finding](p, AutoModePoolsProps.check)
}

func (p AutoModePoolsProps) check(l *check.List) { p.plan(l, l, spec.Controller{}) }

func (p AutoModePoolsProps) plan(l, parts *check.List, in spec.Controller) *spec.AutoModePools {
	s := &spec.AutoModePools{Cluster: in.Cluster, Env: in.Env, NodePools: poolSpecs(l, p.NodePools), NodeClasses: map[string]*spec.AutoModeClass{}}
	for _, name := range check.SortedKeys(p.NodeClasses) {
		s.NodeClasses[name] = p.NodeClasses[name].spec(l.In(check.Key("NodeClasses", name)))
	}
	rules.AutoModePools(l, s)
	check.AddPublic(parts.In("NodeRole"), p.role().Findings())
	if len(p.NodeClasses) == 0 && !reflect.ValueOf(p.NodeRole).IsZero() {
		l.Report(check.Required, "NodeClasses", "is missing, and only its classes run under NodeRole. Add a class, or set AutoMode.NodeRole on the cluster for the built-in one.")
	}
	if p.Kubectl != nil {
		check.AddPublic(parts.In("Kubectl"), p.Kubectl.Findings())
	}
	return s
}

func (p AutoModePoolsProps) role() eks.NodeRoleProps {
	p.NodeRole.AutoMode = true
	return p.NodeRole
}

// AutoModePools is custom pools and classes for Auto Mode, and the role of the classes' nodes.
type AutoModePools struct {
	constructs.Construct
	installer controller.Installer
	manifests manifests
	nodeRole  *eks.NodeRole
}

// NewAutoModePools defines custom pools and classes for Auto Mode, in any stack. They need no running node.
func NewAutoModePools(scope constructs.Construct, id string, cluster eks.ICluster, props *AutoModePoolsProps) *AutoModePools {
	a, p := &AutoModePools{}, cdkapp.Props(props)
	a.installer = controller.Installer{Site: cdkapp.Init(a, scope, id), Cluster: required.Cluster(a, cluster), Turn: sequence.Turn{Tier: sequence.Groundwork}}
	i, in := &a.installer, a.installer.Spec()
	if nils.IsEmpty(cluster) {
		in.Cluster = spec.ClusterIdentity{}
	}
	var s *spec.AutoModePools
	if !i.Site.Check(func(l *check.List) { s = p.plan(l, l.ErrorsOnly(), in) }) {
		p, s = AutoModePoolsProps{}, &spec.AutoModePools{}
	}

	if len(s.NodeClasses) > 0 {
		a.nodeRole = eks.NewNodeRole(a, "NodeRole", i.Cluster, new(p.role()))
		i.Needs = append(i.Needs, a.nodeRole)
	}
	for _, name := range check.SortedKeys(s.NodeClasses) {
		role := cmp.Or(p.NodeRole.Name, a.nodeRole.Name(a))
		a.manifests.classes = append(a.manifests.classes, autoModeClassManifest(name, s.NodeClasses[name], i.Cluster.Name(), role))
	}
	a.manifests.addPools(s.NodePools, releases.AutoModeDomain, autoModeClassKind)
	a.manifests.inheritTags(i)
	if p.Kubectl != nil {
		i.AddKubectl(*p.Kubectl, "")
		for _, pool := range a.manifests.apply(i, i.Needs...) {
			nodes.Provide(i.Site, i.ClusterRef(), pool, true)
		}
	}
	a.declare(s)
	return a
}

func (a *AutoModePools) declare(s *spec.AutoModePools) {
	site, cluster := a.installer.Site, a.installer.ClusterRef()
	fact := cdkapp.Declare(site, &facts.Karpenter{ClusterRef: cluster, ManifestsUnused: a.manifests.unused})
	for _, object := range slices.Concat(a.manifests.classes, a.manifests.pools) {
		cdkapp.Declare(site, &facts.AutoModeObject{Named: facts.Named{Cluster: cluster.Name, Name: object.kind + " " + object.name}})
	}
	uses := map[string]*facts.NodeRoleUse{}
	for _, name := range check.SortedKeys(s.NodeClasses) {
		class := &s.NodeClasses[name].NodeClass
		fact.DiscoversSubnets = fact.DiscoversSubnets || class.DiscoversSubnets()
		declareClassNetwork(site, cluster, check.Key("NodeClasses", name), class)
		if !class.HasOwnRole() {
			uses[name] = cdkapp.Declare(site, &facts.NodeRoleUse{
				Role: roles.Identify(site, a.nodeRole.Arn(a)), Exists: a.nodeRole.CfnRole() == nil, PodsReachRole: func() bool { return false }, FixedHopLimit: true,
			})
		}
	}
	for _, name := range check.SortedKeys(s.NodePools) {
		class, labels, taints := s.NodePools[name].Effective()
		compute := &facts.Compute{
			ClusterRef: cluster, Kind: facts.AutoModePool, Labels: labels, Taints: slices.Clone(taints), Role: uses[class],
			InPrivateSubnets: s.NodeClasses[class] != nil && s.NodeClasses[class].DiscoversSubnets(),
		}
		if own := s.NodeClasses[class]; own != nil {
			compute.SubnetIDs = slices.Clone(own.SubnetIDs)
		}
		if a.installer.Kubectl != nil { // otherwise nothing here says when the pool exists
			compute.Nodes = facts.Unlimited
		}
		cdkapp.Declare(site, compute)
		cdkapp.Declare(site, &facts.AutoModeClassUse{ClusterRef: cluster, Class: class, Field: check.Key("NodePools", name) + ".NodeClass"})
	}
}

// NodeRole returns the role of the classes' nodes, or nil when there is no class.
func (a *AutoModePools) NodeRole() *eks.NodeRole { return a.nodeRole }

// Kubectl returns the CDK cluster that applies the manifests, or nil without AutoModePoolsProps.Kubectl. Use it to add more
// manifests in the same stack, such as a StorageClass.
func (a *AutoModePools) Kubectl() awseksv2.ICluster { return a.installer.Kubectl }

// Manifests returns the classes and pools as YAML documents with no tokens. Without Kubectl, synthesis warns unless you
// call Manifests, because nothing else would apply the documents.
func (a *AutoModePools) Manifests() string {
	if a.nodeRole != nil && a.nodeRole.CfnRole() != nil && a.nodeRole.CfnRole().RoleName() == nil {
		a.installer.Site.Check(func(l *check.List) {
			l.Report(check.Required, "NodeRole.Name", "is missing, and a class outside CloudFormation needs its role's name as a literal. Name the role.")
		})
		a.manifests.used = true
		return ""
	}
	return a.manifests.text(&a.installer)
}

// ToString returns the construct's path.
func (a *AutoModePools) ToString() *string { return a.Node().Path() }
