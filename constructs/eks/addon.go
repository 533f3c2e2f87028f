package eks

import (
	"cmp"
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2/awseksv2"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/contract"
	"github.com/ekskit/ekskit/internal/text"
)

// Addon is an EKS add-on.
type Addon struct {
	constructs.Construct
	resource   awseksv2.CfnAddon
	identities map[string]*PodIdentity
}

var (
	// These have only DaemonSets, and are healthy with no nodes.
	daemonSetAddons = []string{
		vpcCNI, kubeProxy, podIdentityAgent, "aws-guardduty-agent", "aws-network-flow-monitoring-agent", "eks-node-monitoring-agent",
	}
	// These have a Deployment, and stay degraded until it runs.
	deploymentAddons = []string{
		"adot", "amazon-cloudwatch-observability", "aws-ebs-csi-driver", "aws-efs-csi-driver", "aws-fsx-csi-driver", "cert-manager",
		"coredns", "external-dns", "kube-state-metrics", "metrics-server", "snapshot-controller",
	}
)

// NewAddon installs an add-on, from any stack. An add-on that needs running nodes waits for the nodegroups of its
// stack, as with WaitForNodes.
func NewAddon(scope constructs.Construct, id string, cluster ICluster, props *AddonProps) *Addon {
	a := &Addon{identities: map[string]*PodIdentity{}}
	site, p := cdkapp.Init(a, scope, id), cdkapp.Props(props)
	c := viewOf(site, cluster)
	valid := site.Check(func(l *check.List) {
		p.check(l)
		for i, identity := range p.PodIdentities {
			identity.checkInStack(l.In(check.Index("PodIdentities", i)), site.Stack)
		}
	})
	if !valid {
		p = AddonProps{Name: placeholder}
	}
	resource := &awseksv2.CfnAddonProps{
		ClusterName: jsii.String(c.feed.read(site, contract.ClusterName)),
		AddonName:   &p.Name, AddonVersion: cdkapp.Optional(p.Version), ConfigurationValues: cdkapp.Optional(text.Clean(p.Configuration)),
		ResolveConflicts: cdkapp.Optional(cmp.Or(p.Conflicts, ConflictsOverwrite)), ServiceAccountRoleArn: cdkapp.Optional(p.ServiceAccountRoleArn),
	}
	tagAll(a, p.Tags)
	// CoreDNS ran before the add-on did, and removing the add-on should not end cluster DNS.
	if p.PreserveOnDelete || p.Name == "coredns" {
		resource.PreserveOnDelete = true
	}
	switch associations := a.buildIdentities(c, p.identities()); {
	case len(associations) == 0:
	case p.PodIdentities[0].usesIRSA():
		resource.ServiceAccountRoleArn = associations[0].RoleArn
	default:
		resource.PodIdentityAssociations = associations
	}
	if p.ClearPodIdentities {
		resource.PodIdentityAssociations = []*awseksv2.CfnAddon_PodIdentityAssociationProperty{}
	}
	a.resource = awseksv2.NewCfnAddon(a, jsii.String("Resource"), resource)
	if valid {
		a.order(site, c, p.Name)
	}
	return a
}

func (a *Addon) buildIdentities(cluster *clusterView, identities []PodIdentityProps) (associations []*awseksv2.CfnAddon_PodIdentityAssociationProperty) {
	for _, p := range identities {
		identity := &PodIdentity{}
		identity.buildRole(cdkapp.Init(identity, a, "Identity-"+p.ServiceAccount), cluster, p)
		identity.declare(cluster, p)
		a.identities[p.ServiceAccount] = identity
		associations = append(associations, &awseksv2.CfnAddon_PodIdentityAssociationProperty{
			ServiceAccount: &p.ServiceAccount, RoleArn: jsii.String(identity.RoleArn()),
		})
	}
	return associations
}

func addonClaim(cluster *clusterView, name string) string {
	return "the add-on " + name + " of " + cluster.name
}

func (a *Addon) order(site cdkapp.Site, cluster *clusterView, name string) {
	cdkapp.Claim(site, addonClaim(cluster, name), "A cluster has each add-on once: configure that one. The cluster's own are in ClusterProps.CoreAddons.")
	cdkapp.Declare(site, addonClaim(cluster, name), a)
	if len(a.identities) > 0 {
		for _, account := range check.SortedKeys(a.identities) {
			a.resource.Node().AddDependency(dependables(a.identities[account].policies)...)
		}
		cdkapp.Watch(site, addonClaim(cluster, podIdentityAgent), func(agent cdkapp.Declared[*Addon]) {
			if agent.Site.DeploysWith(site) && agent.Value != a {
				a.resource.Node().AddDependency(agent.Value.resource)
			}
		})
	}
	if !slices.Contains(daemonSetAddons, name) {
		waitForNodes(site, a.resource, cluster, slices.Contains(deploymentAddons, name))
	}
}

// CfnAddon returns the add-on.
func (a *Addon) CfnAddon() awseksv2.CfnAddon { return a.resource }

// PodIdentity returns the identity of one of the add-on's service accounts, or nil.
func (a *Addon) PodIdentity(serviceAccount string) *PodIdentity { return a.identities[serviceAccount] }

// ToString returns the construct's path.
func (a *Addon) ToString() *string { return a.Node().Path() }
