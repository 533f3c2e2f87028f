package hazards

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/cfn"
	"github.com/ekskit/ekskit/internal/live"
)

var (
	destroyRefusedRule = declareForPlan("destroy-refused", "Fails", theDeploy,
		"A teardown meets termination or deletion protection, another owner's nodegroup or Fargate profile, or something that keeps a subnet or a security group from being deleted")
	dataDeletedRule = declareForPlan("data-deleted", "Warning", storage, "A teardown deletes a database, a file system, a volume or a bucket")
)

func (c *comparison) destroys(s *stack) bool {
	return c.plan != nil && c.plan.Destroys && c.plan.isOwn(s)
}

// halfDone is what follows when a teardown fails at one stack.
const halfDone = " `cdk destroy` deletes the stacks that depend on this one first, such as those of nodes and add-ons, and fails only then."

func (p *plan) teardown() {
	var clusters []*resource
	for _, s := range p.before.stacks {
		if !p.destroys(s) {
			continue
		}
		if s.TerminationProtection && s.Parent == "" {
			p.report(destroyRefusedRule, Fails, place{s, ""}, "The stack has termination protection."+halfDone, "Deploy the stack without it first.")
		}
		p.lockedExports(s)
		p.keptAndLost(s)
		for _, r := range s.resources {
			if r.Type == clusterKind && r.isDeleted() {
				clusters = append(clusters, r)
			}
		}
	}
	for _, cluster := range clusters {
		p.clusterDestroyed(cluster)
	}
	p.strandedReaders()
	p.occupiedNetworks()
	p.retractWhatIsMeant(len(clusters) > 0)
}

// retractWhatIsMeant keeps the comparison's findings only where they concern a cluster that stays.
func (p *plan) retractWhatIsMeant(destroysCluster bool) {
	for _, s := range p.before.stacks {
		servesSurvivor := slices.ContainsFunc(s.resources, func(r *resource) bool {
			return (isOfEKS(r.Type) || r.isSelfManaged()) && r.Type != clusterKind && (r.cluster() == nil || !p.destroys(r.cluster().stack))
		})
		if destroysCluster && !servesSurvivor {
			p.retracted[findingAt{"", s.Path, ""}] = true
		}
		for _, r := range s.resources {
			p.retract(r.place, parameterRemovedRule, clusterRemovedRule)
		}
	}
}

// survivors returns those of some stacks' names that the teardown leaves. A nested stack goes with its root.
func (p *plan) survivors(names []string) (left []string) {
	destroyed := map[string]bool{}
	for _, deployed := range p.Stacks {
		destroyed[deployed.Name] = !deployed.Bystander
	}
	return slices.DeleteFunc(sortedSet(names), func(name string) bool { return destroyed[name] })
}

func (p *plan) lockedExports(s *stack) {
	var exports []string
	for _, output := range s.Outputs {
		if name := p.literal(output.Export); name != "" {
			exports = append(exports, name)
		}
	}
	if len(exports) == 0 {
		return
	}
	askAll(p, "the stacks that import from "+s.Path, p.Account.Importers, exports, func(importers [][]string) {
		if left := p.survivors(slices.Concat(importers...)); len(left) > 0 {
			p.report(exportInUseRule, Fails, place{s, ""}, fmt.Sprintf("The stack cannot be deleted while %s imports from it.%s", listed(left), halfDone), "Destroy "+listed(left)+" first.")
		}
	})
}

// strandedReaders reports the stacks that read a deleted SSM parameter. Unlike an import, that locks nothing.
func (p *plan) strandedReaders() {
	for _, reader := range p.before.stacks {
		var names []string
		imports := false
		for _, read := range reader.Reads {
			if old := p.before.resourceOf[p.before.Parameter(reader.Stack, read.Name)]; read.Source == cfn.FromSSM && old != nil && old.isDeleted() {
				names = append(names, read.Name)
			}
			if export := p.before.Export(reader.Stack, read.Name); read.Source == cfn.FromExport && export != nil && p.destroys(p.before.stackOf[export.Stack]) {
				imports = true
			}
		}
		if len(names) > 0 && !imports && !p.isOwn(reader) {
			p.report(parameterRemovedRule, Fails, place{reader, ""}, fmt.Sprintf("The stack reads %s, which the teardown deletes. Its next deploy fails, and what it has in the cluster's subnets keeps them from being deleted.", listed(names)),
				"Destroy this stack first, or deploy it without the cluster's values.")
		}
	}
}

func (p *plan) keptAndLost(s *stack) {
	var kept []string
	for _, r := range s.resources {
		switch {
		case r.Type != clusterKind && r.cluster() != nil && r.cluster().isDeleted(): // it ends with its cluster
		case r.isRetained():
			kept = append(kept, fmt.Sprintf("%s (%s)", cmp.Or(p.physicalID(r), r.ID), r.Type))
		case holdsData(r.Type) && r.Policy("DeletionPolicy") != "Snapshot" && (r.Type != "AWS::RDS::DBInstance" || r.text("DBClusterIdentifier") == ""):
			p.report(dataDeletedRule, Warning, r.place, fmt.Sprintf("The teardown deletes this %s with its data.", r.Type), "Deploy a removal policy of Retain or Snapshot first, if you need the data.")
		}
	}
	if len(kept) > 0 {
		p.reportFor(theDeploy, leftBehindRule, Warning, place{s, ""}, fmt.Sprintf("The stack retains %s. That may be charged, and a fixed name fails the next deploy.", listed(kept)), "Delete it yourself afterwards, unless you need it.")
	}
}

// destroyedIDs returns the physical ids of the resources of a kind that the teardown deletes.
func (p *plan) destroyedIDs(kind string) (ids []string) {
	for _, r := range p.before.byKind[kind] {
		if id := p.physicalID(r); id != "" && r.isDeleted() {
			ids = append(ids, id)
		}
	}
	return ids
}

func (p *plan) clusterDestroyed(r *resource) {
	name := p.literal(r.ref())
	if name == "" {
		return
	}
	ask(p, "the deletion protection of "+r.title(), p.Account.Cluster, name, func(cluster *live.Cluster) {
		if cluster != nil && cluster.DeletionProtection {
			p.report(destroyRefusedRule, Fails, r.place, "The cluster has deletion protection."+halfDone, "Deploy DeletionProtection: false first.")
		}
	})
	for _, compute := range []struct {
		kind, noun string
		list       live.Query[string, []string]
	}{{nodegroupKind, "nodegroups", p.Account.Nodegroups}, {fargateKind, "Fargate profiles", p.Account.FargateProfiles}} {
		// Those of a stack in sight have a finding for that stack's imports.
		inSight := map[string]bool{}
		for _, group := range r.ofSameCluster(compute.kind) {
			id := p.physicalID(group)
			inSight[id[strings.LastIndexAny(id, "/|")+1:]] = !group.isRetained() && (p.isOwn(group.stack) || len(group.Stack.Reads) > 0)
		}
		ask(p, "the "+compute.noun+" of "+r.title(), compute.list, name, func(names []string) {
			if others := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return inSight[name] }); len(others) > 0 {
				p.report(destroyRefusedRule, Fails, r.place, fmt.Sprintf("EKS deletes no cluster that has %s, and the teardown leaves these: %s.%s", compute.noun, listed(others), halfDone),
					"Delete them first, with the tool that created them.")
			}
		})
	}
	p.leftovers(r, name)
}
