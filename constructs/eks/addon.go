package eks

import (
	"cmp"
	"sync"

	"github.com/aws/aws-cdk-go/awscdk/v2/awseksv2"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"github.com/ekskit/ekskit/constructs/internal/crossstack"
	"github.com/ekskit/ekskit/constructs/internal/nodes"
	"github.com/ekskit/ekskit/constructs/internal/objects"
	"github.com/ekskit/ekskit/constructs/internal/pinned"
	"github.com/ekskit/ekskit/constructs/internal/sequence"
	"github.com/ekskit/ekskit/internal/catalog"
	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/contract"
	"github.com/ekskit/ekskit/internal/facts"
	"github.com/ekskit/ekskit/internal/rules"
	"github.com/ekskit/ekskit/internal/spec"
	"github.com/ekskit/ekskit/internal/text"
)

// Addon is an EKS add-on.
type Addon struct {
	constructs.Construct
	resource   awseksv2.CfnAddon
	identities map[string]*PodIdentity
}

// NewAddon installs an add-on, from any stack. An add-on that needs running nodes waits for the nodegroups of its
// stack, as with WaitForNodes.
func NewAddon(scope constructs.Construct, id string, cluster ICluster, props *AddonProps) *Addon {
	a := &Addon{identities: map[string]*PodIdentity{}}
	site, p := cdkapp.Init(a, scope, id), cdkapp.Props(props)
	c := viewOf(site, cluster)
	if p.Version == "" {
		p.Version = pinned.Addon(site, c, p.Name).Take()
	}
	addon := p.spec(objects.ReaderAt(site))
	addon.ClusterVersion = c.minor
	valid := site.Check(func(l *check.List) { rules.Addon(l, addon) })
	if !valid {
		p, addon = AddonProps{Name: crossstack.Missing}, &spec.Addon{}
	}
	record := addon.Record()
	resource := &awseksv2.CfnAddonProps{
		ClusterName: jsii.String(c.source.Read(site, contract.ClusterName)),
		AddonName:   &p.Name, AddonVersion: cdkapp.Optional(p.Version), ConfigurationValues: cdkapp.Optional(text.Clean(p.Configuration)),
		ResolveConflicts: cdkapp.Optional(cmp.Or(p.Conflicts, ConflictsOverwrite)), ServiceAccountRoleArn: cdkapp.Optional(p.ServiceAccountRoleArn),
	}
	if p.Namespace != "" {
		resource.NamespaceConfig = &awseksv2.CfnAddon_NamespaceConfigProperty{Namespace: &p.Namespace}
	}
	cdkapp.TagAll(a, p.Tags)
	if p.PreserveOnDelete || record.AlwaysPreserved {
		resource.PreserveOnDelete = true
	}
	switch associations := a.buildIdentities(c, p.PodIdentities, addon.PodIdentities); {
	case len(associations) == 0:
	case addon.PodIdentities[0].IRSA:
		resource.ServiceAccountRoleArn = associations[0].RoleArn
	default:
		resource.PodIdentityAssociations = associations
	}
	if p.ClearPodIdentities {
		resource.PodIdentityAssociations = []*awseksv2.CfnAddon_PodIdentityAssociationProperty{}
	}
	a.resource = awseksv2.NewCfnAddon(a, jsii.String("Resource"), resource)
	if valid {
		c.source.WarnOfAutoExports(site, p.ServiceAccountRoleArn, p.Configuration)
		a.order(site, cdkapp.Declare(site, &facts.Addon{
			Cluster: c.ref(), Record: record, Version: p.Version, HasRole: addon.HasRole(), Settings: addon.Settings(),
			HasAssociation: func(account string) bool { return objects.HasAssociation(site, account) },
		}))
	}
	return a
}

func (a *Addon) buildIdentities(cluster *clusterView, props []PodIdentityProps, specs []spec.PodIdentity) (associations []*awseksv2.CfnAddon_PodIdentityAssociationProperty) {
	for i, s := range specs {
		identity := &PodIdentity{}
		identity.buildRole(cdkapp.Init(identity, a, "Identity-"+s.ServiceAccount), cluster, props[i], &s)
		identity.declare(cluster, &s)
		a.identities[s.ServiceAccount] = identity
		associations = append(associations, &awseksv2.CfnAddon_PodIdentityAssociationProperty{
			ServiceAccount: &s.ServiceAccount, RoleArn: jsii.String(identity.RoleArn()),
		})
	}
	return associations
}

// addonResource lets one add-on wait for another.
type addonResource struct {
	facts.Place
	facts.Named
	resource awseksv2.CfnAddon
}

func (a *Addon) order(site cdkapp.Site, addon *facts.Addon) {
	cdkapp.Declare(site, &addonResource{Named: addon.Key(), resource: a.resource})
	if len(a.identities) > 0 {
		for _, account := range check.SortedKeys(a.identities) {
			a.resource.Node().AddDependency(cdkapp.Dependables(a.identities[account].policies)...)
		}
		facts.Watch(site.Place(), facts.Named{Cluster: addon.Cluster.Name, Name: catalog.PodIdentityAgent}, func(agent *addonResource) {
			if agent.Stack.DeploysWith(addon.Stack) && agent.resource != a.resource {
				a.resource.Node().AddDependency(agent.resource)
			}
		})
	}
	sequence.Join(site, addon.Cluster, a.resource, sequence.TurnOf(addon.Record))
	if addon.Record.Runs != catalog.DaemonSets {
		nodes.Wait(site, a.resource, facts.WorkloadOf(addon.Cluster, addon.Record, addon.Settings))
	}
	if addon.Record.Name == catalog.CoreDNS {
		// On Fargate, CoreDNS starts only with the add-on, and what waits for compute needs DNS too.
		provide := sync.OnceFunc(func() { nodes.Provide(site, addon.Cluster, a.resource, true) })
		facts.Watch(site.Place(), addon.Cluster.Key(), func(c *facts.Compute) {
			if c.Kind == facts.FargateProfile && c.Runs(facts.PodsOf(addon.Record, addon.Settings)) {
				provide()
			}
		})
	}
}

// CfnAddon returns the add-on.
func (a *Addon) CfnAddon() awseksv2.CfnAddon { return a.resource }

// PodIdentity returns the identity of one of the add-on's service accounts, or nil.
func (a *Addon) PodIdentity(serviceAccount string) *PodIdentity { return a.identities[serviceAccount] }

// ToString returns the construct's path.
func (a *Addon) ToString() *string { return a.Node().Path() }
