package hazards

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/catalog"
	"github.com/ekskit/ekskit/internal/cfn"
	"github.com/ekskit/ekskit/internal/iamdoc"
	"github.com/ekskit/ekskit/internal/live"
)

var alreadyExistsRule = declareForPlan("already-exists", "Fails", theDeploy,
	"The account already has a new resource's name: that of a cluster, nodegroup, Fargate profile, add-on, access entry, Pod Identity association, log group, role, instance profile, managed policy, OIDC provider, SSM parameter or export")

const (
	oidcProviderKind = "AWS::IAM::OIDCProvider"
	adoptSteps       = "Adopt it with `cdk import`, or delete it if nothing uses it, or leave it out of the app."
	renameSteps      = "Choose another name, or adopt it with `cdk import`, or delete it if nothing uses it."
)

func (p *plan) collisions() {
	for _, r := range p.after.resources {
		// The comparison has judged a name that a resource in sight gives up, and what it refuses needs no second finding.
		if r.stays() || !p.isOwn(r.stack) || r.clusterIsLost() || r.UniqueName() == "" || r.Exists().Kind() == cfn.Unknown {
			continue
		}
		if old := r.namesake(); old == nil || old.stays() {
			p.collision(r)
		}
	}
	for _, r := range p.own(addonKind) {
		p.addonAssociations(r)
	}
	for _, r := range p.created(endpointKind) {
		p.endpointTaken(r)
	}
	for _, s := range p.after.stacks {
		for _, output := range s.Outputs {
			if p.isOwn(s) {
				p.exportTaken(s, output)
			}
		}
	}
}

func (p *plan) collision(r *resource) {
	a, text := p.Account, func(path string) string { return p.literal(r.text(path)) }
	switch r.Type {
	case entryKind:
		p.takenInCluster(r, "an access entry for", text("PrincipalArn"), a.AccessEntries, "Adopt it with `cdk import`, or leave it out of the app. Deleting the entry of a node role cuts its nodes off.")
	case addonKind:
		p.takenInCluster(r, "the add-on", text("AddonName"), a.Addons, "Adopt it with `cdk import`, or hand it over with `aws eks delete-addon --preserve`, which leaves its pods running.")
	case podRoleKind:
		p.takenInCluster(r, "a Pod Identity association for", p.literal(r.text("Namespace")+"/"+r.text("ServiceAccount")), a.Associations, adoptSteps)
	case nodegroupKind:
		p.takenInCluster(r, "the nodegroup", text("NodegroupName"), a.Nodegroups, "Remove or change the name.")
	case fargateKind:
		p.takenInCluster(r, "the Fargate profile", text("FargateProfileName"), a.FargateProfiles, renameSteps)
	case clusterKind:
		taken(p, r, "the cluster", text("Name"), a.Cluster, "Choose another name, or describe the existing cluster with eks.ClusterFromAttributes.")
	case roleKind:
		taken(p, r, "the role", text("RoleName"), a.Role, renameSteps)
	case parameterKind:
		taken(p, r, "the SSM parameter", text("Name"), a.Parameter, adoptSteps)
	case profileKind:
		taken(p, r, "the instance profile", text("InstanceProfileName"), a.HasInstanceProfile, renameSteps)
	case managedPolicyKind:
		taken(p, r, "the policy", p.literal(r.ref()), a.HasManagedPolicy, renameSteps)
	case logGroupKind:
		taken(p, r, "the log group", text("LogGroupName"), a.HasLogGroup, "Delete it with its logs, or adopt it with `cdk import`, or leave it out of the app (Logs.NoLogGroup for a cluster's).")
	case oidcProviderKind:
		if issuer := text("Url"); issuer != "" {
			arn := iamdoc.ARN{Partition: iamdoc.Partition(a.Region), Service: "iam", Account: a.ID, Resource: "oidc-provider/" + strings.TrimPrefix(issuer, "https://")}
			taken(p, r, "the OIDC provider", arn.String(), a.HasOIDCProvider, adoptSteps)
		}
	}
}

// taken judges a name for which a query's zero value means that it is free.
func taken[V comparable](p *plan, r *resource, noun, name string, query live.Query[string, V], steps string) {
	if name == "" {
		return
	}
	ask(p, "that the name "+name+" is free", query, name, func(found V) {
		var none V
		p.judgeName(r, found != none, fmt.Sprintf("The account already has %s %s", noun, name), steps)
	})
}

func (p *plan) takenInCluster(r *resource, noun, name string, list live.Query[string, []string], steps string) {
	cluster := p.literal(r.clusterName())
	if name == "" || cluster == "" || r.cluster() != nil && !r.cluster().stays() {
		return
	}
	ask(p, fmt.Sprintf("whether the cluster %s has %s %s", cluster, noun, name), list, cluster, func(names []string) {
		p.judgeName(r, slices.Contains(names, name), fmt.Sprintf("The cluster %s already has %s %s", cluster, noun, name), steps)
	})
}

func (p *plan) judgeName(r *resource, exists bool, has, steps string) {
	switch {
	case !exists: // these two only infer that EKS has created it
		p.retract(r.place, accessEntryExistsRule, logGroupExistsRule)
	case !p.failing[findingAt{"", r.stack.Path, r.ID}]:
		p.report(alreadyExistsRule, Fails, r.place, has+", so CloudFormation cannot create it.", steps)
	}
}

// addonAssociations judges the associations that an add-on begins to own.
func (p *plan) addonAssociations(r *resource) {
	const accountsPath = associationsPath + ".*.ServiceAccount"
	namespace, before := r.text("NamespaceConfig.Namespace"), cfn.Value{}
	if namespace == "" {
		namespace = catalog.Find(r.text("AddonName")).Namespace
	}
	if old := r.namesake(); old != nil {
		before = old.get(accountsPath)
	}
	for _, account := range cfn.Lost(r.get(accountsPath), before) {
		if namespace != "" {
			p.takenInCluster(r, "a Pod Identity association for", p.literal(namespace+"/"+account.String()), p.Account.Associations,
				"Delete the association just before the deploy, or leave the identity out of the add-on. An association that a stack owns must leave that stack in an earlier deploy.")
		}
	}
}

func (p *plan) exportTaken(s *stack, output *cfn.Output) {
	owner := p.exporters[output.Export]
	if owner == nil {
		return
	}
	if old := p.before.Export(s.Stack, output.Export); old != nil {
		from := p.before.stackOf[old.Stack]
		if from.counterpart == s || p.isOwn(from) && s.deploysAfter(from) {
			return
		}
	}
	p.report(alreadyExistsRule, Fails, place{s, output.ID}, fmt.Sprintf("The stack %s already exports %s, so this stack cannot.", owner.Name, output.Export),
		"Give the cluster or the export another name. If this is that stack under a new id, give it its old StackName.")
}

// endpointTaken goes by private DNS, which a VPC gives to one endpoint of each service.
func (p *plan) endpointTaken(r *resource) {
	vpc, service := p.literal(r.text("VpcId")), p.literal(r.text("ServiceName"))
	if vpc == "" || r.text("PrivateDnsEnabled") != "true" || len(p.before.endpointsFor(r.text("VpcId"), r.service())) > 0 {
		return
	}
	ask(p, "the endpoints of "+vpc, p.Account.Endpoints, vpc, func(endpoints []live.Endpoint) {
		if i := slices.IndexFunc(endpoints, func(e live.Endpoint) bool { return e.Service == service && e.PrivateDNS }); i >= 0 {
			p.report(endpointConflictRule, Fails, r.place, fmt.Sprintf("The VPC already has %s with private DNS for %s, so it takes no second one.", endpoints[i].ID, service),
				"Leave that service out, and let the existing endpoint's security group admit the nodes.")
		}
	})
}
