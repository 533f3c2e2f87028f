package eks

import (
	"maps"
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2"

	"github.com/ekskit/ekskit/constructs/internal/nodes"
	"github.com/ekskit/ekskit/constructs/internal/objects"
	"github.com/ekskit/ekskit/constructs/internal/roles"
	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/facts"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/osfamily"
	"github.com/ekskit/ekskit/internal/token"
)

// nodegroupCompute is what the rest of the app learns of a nodegroup, even when its props are refused.
type nodegroupCompute struct {
	facts.Compute
	mayBeEmpty bool
}

func (b *nodegroupBuilder) compute() *nodegroupCompute {
	defined, plan := b.role.definition(), b.plan
	podsReachRole := plan.PodsReachRole()
	return &nodegroupCompute{mayBeEmpty: b.Scaling.Resolved().Desired == 0, Compute: facts.Compute{
		ClusterRef: b.cluster.ref(), Kind: facts.ManagedNodegroup, Windows: plan.Image.Family() == osfamily.Windows,
		Nodes: b.Scaling.MostRunning(), Labels: maps.Clone(b.Labels), Taints: slices.Concat(b.Taints, plan.KubeletTaints()),
		InPrivateSubnets: !b.Subnets.Public && len(b.Subnets.IDs) == 0, InPublicSubnets: b.Subnets.Public,
		Role: &facts.NodeRoleUse{Role: b.role.identity(), Exists: defined == nil || defined.exists, PodsReachRole: func() bool { return podsReachRole }},
	}}
}

// declare makes the nodegroup known to the rest of the app.
func (b *nodegroupBuilder) declare(resource awscdk.CfnResource, compute *nodegroupCompute) {
	site, cluster := b.site, b.cluster.ref()
	if template := b.ownTemplate; template != nil {
		b.judgeOwnTemplate()
		compute.Role.PodsReachRole = func() bool { return template.Read().MetadataOptions.HTTPPutResponseHopLimit != 1 }
		plan, osIsStated := b.plan, b.OS != ""
		compute.TemplateTaints = func() []kube.Taint {
			return plan.WithTemplate(new(check.List), template.Read(), osIsStated).KubeletTaints()
		}
	}
	cdkapp.Declare(site, &compute.Compute)
	cdkapp.Declare(site, compute.Role)
	if compute.RunsLinuxPods() {
		nodes.Provide(site, cluster, resource, compute.mayBeEmpty)
	}
	if token.Literal(b.Name) != "" {
		cdkapp.Declare(site, &facts.NodegroupName{Named: facts.Named{Cluster: cluster.Name, Name: b.Name}})
	}
	if role := b.role.definition(); role != nil && !role.source.Invalid && !role.hasEntry {
		principal := roles.Identify(site, b.role.readARN(site))
		cdkapp.Declare(site, &facts.Access{AccessKey: facts.AccessKey{Cluster: cluster.Name, Principal: principal, ByEKS: true}, ForNodes: true})
	}
	groups := b.SecurityGroups.All()
	objects.DeclareNetwork(site, cluster, map[string][]string{"Subnets.IDs": b.Subnets.IDs, "SecurityGroups": groups})
	given := slices.Concat(b.Subnets.IDs, b.Scripts, groups, []string{b.KeyPair, b.ImageID, b.LaunchTemplate.ID, b.NodeConfig, b.BottlerocketSettings, b.PlacementGroup})
	for _, disk := range b.plan.Disks {
		given = append(given, disk.Key.Value())
	}
	b.cluster.source.WarnOfAutoExports(site, given...)
}
