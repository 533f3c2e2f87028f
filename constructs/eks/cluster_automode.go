package eks

import (
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2/awseksv2"
	"github.com/aws/jsii-runtime-go"

	"github.com/ekskit/ekskit/constructs/internal/instancetags"
	"github.com/ekskit/ekskit/constructs/internal/nodes"
	"github.com/ekskit/ekskit/constructs/internal/objects"
	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/facts"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/spec"
)

// AutoMode has EKS launch and manage nodes, volumes and load balancers. For a new cluster, set Enabled.
//
// For a cluster that was deployed without Auto Mode, deploy Retrofit alone, and then Retrofit with Enabled. To turn Auto
// Mode off on either kind of cluster, deploy Disabled in place of Enabled.
type AutoMode struct {
	// Enabled turns on Auto Mode's compute, block storage and load balancing, which only work together. Default: false.
	// Create-only unless Retrofit was deployed first, and then in place.
	Enabled bool
	// Disabled turns Auto Mode off on a cluster where it was on. EKS terminates its nodes and deletes its load balancers,
	// and keeps its volumes. Default: false. In place, but the comparison blocks it.
	Disabled bool
	// Retrofit says that the cluster was created without Auto Mode, and must stay set for as long as Enabled or Disabled
	// is. By itself, it attaches Auto Mode's policies, creates the node role, and moves the control plane of a cluster
	// with its own VPC to the private node subnets. Default: false. In place by itself; create-only beside Enabled.
	Retrofit bool
	// OtherNodes installs CoreAddons on a cluster that is created with Auto Mode, for nodegroups, self-managed groups or
	// Karpenter. Such nodes need the add-on coredns too. Default: false, but CoreAddons are installed anyway with
	// Retrofit or Disabled. In place.
	OtherNodes bool

	// Pools lists the built-in pools. They launch on-demand nodes into the control plane's subnets. Default: both.
	// In place, but removing a pool terminates its nodes, so the comparison blocks that.
	Pools []BuiltInPool
	// NoBuiltInPools leaves only the custom pools of karpenter.NewAutoModePools. Default: false. In place, but it
	// terminates the nodes of the built-in pools, so the comparison blocks it.
	NoBuiltInPools bool
	// NodeRole describes the role of the built-in pools' nodes, whose access entry EKS creates. Other stacks find it under
	// AutoModeRoleKey. EKS rejects replacing this role while a built-in pool runs.
	NodeRole NodeRoleProps
}

// BuiltInPool is a pool that EKS defines for Auto Mode.
type BuiltInPool string

// The built-in pools.
const (
	// SystemPool has the taint CriticalAddonsOnly, and x86 and Arm nodes.
	SystemPool BuiltInPool = "system"
	// GeneralPurposePool has no taint, and x86 nodes.
	GeneralPurposePool BuiltInPool = "general-purpose"
)

// AutoModeRoleKey is the ExportKey by which ImportNodeRole finds the role of the built-in pools.
const AutoModeRoleKey = "auto-mode"

func (a AutoMode) spec(r objects.Reader) spec.AutoMode {
	pools := spec.Strings(a.Pools)
	if a.Pools != nil && pools == nil {
		pools = []string{}
	}
	return spec.AutoMode{
		Enabled: a.Enabled, Disabled: a.Disabled, Retrofit: a.Retrofit, OtherNodes: a.OtherNodes,
		Pools: pools, NoBuiltInPools: a.NoBuiltInPools, NodeRole: *a.NodeRole.spec(r),
	}
}

// buildAutoMode writes all three switches or none, since EKS refuses any other mix.
func (c *Cluster) buildAutoMode(p *ClusterProps, a *spec.AutoMode, cluster *awseksv2.CfnClusterProps, network *awseksv2.CfnCluster_KubernetesNetworkConfigProperty) {
	if !a.IsPrepared() {
		return
	}
	role := p.withRoleDefaults(p.AutoMode.NodeRole)
	role.AutoMode, role.AccessEntry = true, AccessEntryNone
	c.autoRole = &NodeRole{}
	c.autoRole.build(cdkapp.Init(c.autoRole, c, "AutoModeRole"), c.cluster, role, AutoModeRoleKey)
	if !a.Enabled && !a.Disabled {
		return
	}

	compute := &awseksv2.CfnCluster_ComputeConfigProperty{Enabled: a.Enabled}
	if pools := a.BuiltInPools(); len(pools) > 0 {
		compute.NodePools, compute.NodeRoleArn = jsii.Strings(pools...), jsii.String(c.autoRole.Arn(c))
	} else if a.Enabled {
		compute.NodePools = &[]*string{} // an absent list would leave the pools as they are
	}
	cluster.ComputeConfig = compute
	cluster.StorageConfig = &awseksv2.CfnCluster_StorageConfigProperty{BlockStorage: &awseksv2.CfnCluster_BlockStorageProperty{Enabled: a.Enabled}}
	network.ElasticLoadBalancing = &awseksv2.CfnCluster_ElasticLoadBalancingProperty{Enabled: a.Enabled}
}

// declareBuiltInPools lets add-ons count on the pools. Whatever uses the cluster comes after them.
func (c *Cluster) declareBuiltInPools(site cdkapp.Site, a *spec.AutoMode) {
	pools := a.BuiltInPools()
	if len(pools) == 0 {
		return
	}
	c.resource.Node().AddDependency(slices.Concat(c.network.routes, cdkapp.Dependables(c.autoRole.policies))...)
	nodes.AfterEndpoints(site, c.cluster.ref(), c.resource)
	instancetags.CannotReach(site, "the built-in pools of Auto Mode take no tags. Use karpenter.NewAutoModePools with a class of your own, and set NoBuiltInPools.")
	use := cdkapp.Declare(site, &facts.NodeRoleUse{
		Role: c.autoRole.role.identity(), Exists: c.autoRole.role.exists, PodsReachRole: func() bool { return false }, FixedHopLimit: true,
	})
	cdkapp.Declare(site, &facts.Access{AccessKey: facts.AccessKey{Cluster: c.Name(), Principal: use.Role, ByEKS: true}, ForNodes: true})
	for _, pool := range pools {
		compute := &facts.Compute{ClusterRef: c.cluster.ref(), Kind: facts.AutoModePool, Nodes: facts.Unlimited, Role: use, InPrivateSubnets: true}
		if pool == spec.SystemPool {
			compute.Taints = []kube.Taint{{Key: "CriticalAddonsOnly", Effect: string(NoSchedule)}}
		}
		cdkapp.Declare(site, compute)
	}
}

// AutoModeNodeRole returns the role of the built-in pools' nodes, or nil on a cluster that is not prepared for Auto Mode.
func (c *Cluster) AutoModeNodeRole() *NodeRole { return c.autoRole }
