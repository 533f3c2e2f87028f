package stacks

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/findings"
	"github.com/ekskit/ekskit/constructs/karpenter"
	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/nils"
)

// NodegroupStackProps describes a NodegroupStack.
type NodegroupStackProps struct {
	awscdk.StackProps
	// Nodegroups describes the groups. Keys are construct ids, not nodegroup names. Default: none. A new key replaces
	// the group.
	Nodegroups map[string]eks.NodegroupProps
	// SelfManagedGroups describes Auto Scaling groups of nodes. Default: none. A new key replaces the group.
	SelfManagedGroups map[string]eks.SelfManagedGroupProps
	// FargateProfiles describes Fargate profiles. Default: none. A new key replaces the profile.
	FargateProfiles map[string]eks.FargateProfileProps
	// AutoModePools adds custom pools to a cluster that has Auto Mode on. Default: none. In place, but removing it
	// terminates the pools' nodes.
	AutoModePools *karpenter.AutoModePoolsProps
	// NodeRole creates a role in this stack, for the groups that set no NodeRole. Default: those groups use the
	// cluster's shared role. Setting or clearing this prop replaces those groups.
	NodeRole *eks.NodeRoleProps
}

// These cannot be keys of Nodegroups, which never begin with an underscore.
const (
	roleID        = "_NodeRole"
	selfManagedID = "_SelfManaged"
	fargateID     = "_Fargate"
	autoModeID    = "_AutoMode"
)

// Validate returns every error that can be found without an app or the cluster.
func (p NodegroupStackProps) Validate() error { return check.Props(p, NodegroupStackProps.check) }

// Findings returns the errors of Validate and the warnings, as values.
func (p NodegroupStackProps) Findings() []findings.Finding {
	return check.Found[findings.Finding](p, NodegroupStackProps.check)
}

func (p NodegroupStackProps) check(l *check.List) {
	p.checkKeys(l)
	validateEach(l, "Nodegroups", p.Nodegroups)
	validateEach(l, "SelfManagedGroups", p.SelfManagedGroups)
	validateEach(l, "FargateProfiles", p.FargateProfiles)
	validateOptional(l, "AutoModePools", p.AutoModePools)
	validateOptional(l, "NodeRole", p.NodeRole)
}

func (p NodegroupStackProps) checkKeys(l *check.List) {
	checkIDs(l, "Nodegroups", p.Nodegroups)
	checkIDs(l, "SelfManagedGroups", p.SelfManagedGroups)
	checkIDs(l, "FargateProfiles", p.FargateProfiles)
}

// NodegroupStack holds compute of any kind, which is deployed, and can be destroyed, separately from its cluster.
type NodegroupStack struct {
	awscdk.Stack
	cluster     eks.ICluster
	role        *eks.NodeRole
	nodegroups  map[string]*eks.Nodegroup
	selfManaged map[string]*eks.SelfManagedGroup
	profiles    map[string]*eks.FargateProfile
	pools       *karpenter.AutoModePools
}

// NewNodegroupStack defines a stack of nodegroups or other compute. The stack must deploy to the cluster's account and region.
func NewNodegroupStack(scope constructs.Construct, id string, cluster eks.ICluster, props *NodegroupStackProps) *NodegroupStack {
	s, p := &NodegroupStack{cluster: cluster}, cdkapp.Props(props)
	initStack(s, scope, id, p.StackProps, p.checkKeys)
	if p.NodeRole != nil {
		s.role = eks.NewNodeRole(s, roleID, cluster, p.NodeRole)
	}
	s.nodegroups = makeEach(s, cluster, p.Nodegroups, func(scope constructs.Construct, key string, cluster eks.ICluster, nodegroup *eks.NodegroupProps) *eks.Nodegroup {
		if nodegroup.NodeRole == nil && s.role != nil {
			nodegroup.NodeRole = s.role
		}
		return eks.NewNodegroup(scope, key, cluster, nodegroup)
	})
	if len(p.SelfManagedGroups) > 0 {
		s.selfManaged = makeEach(group(s, selfManagedID), cluster, p.SelfManagedGroups, s.newSelfManagedGroup)
	}
	if len(p.FargateProfiles) > 0 {
		s.profiles = makeEach(group(s, fargateID), cluster, p.FargateProfiles, eks.NewFargateProfile)
	}
	if p.AutoModePools != nil {
		s.pools = karpenter.NewAutoModePools(s, autoModeID, cluster, p.AutoModePools)
	}
	return s
}

func (s *NodegroupStack) newSelfManagedGroup(scope constructs.Construct, key string, cluster eks.ICluster, props *eks.SelfManagedGroupProps) *eks.SelfManagedGroup {
	// Only a role that exists already can be the one inside an existing profile.
	if props.NodeRole == nil && s.role != nil && (props.InstanceProfileArn == "" || s.role.CfnRole() == nil) {
		props.NodeRole = s.role
	}
	return eks.NewSelfManagedGroup(scope, key, cluster, props)
}

// Nodegroup returns the group that has this key in Nodegroups, or nil.
func (s *NodegroupStack) Nodegroup(key string) *eks.Nodegroup { return present(s).nodegroups[key] }

// SelfManagedGroup returns the group that has this key in SelfManagedGroups, or nil.
func (s *NodegroupStack) SelfManagedGroup(key string) *eks.SelfManagedGroup {
	return present(s).selfManaged[key]
}

// FargateProfile returns the profile that has this key in FargateProfiles, or nil.
func (s *NodegroupStack) FargateProfile(key string) *eks.FargateProfile {
	return present(s).profiles[key]
}

// AutoModePools returns the custom pools, or nil.
func (s *NodegroupStack) AutoModePools() *karpenter.AutoModePools { return present(s).pools }

// NodeRole returns the role of the groups that set no NodeRole: the stack's own role, or else the cluster's shared
// role.
func (s *NodegroupStack) NodeRole() eks.INodeRole {
	if present(s).role != nil {
		return s.role
	}
	if nils.IsEmpty(s.cluster) {
		return nil
	}
	return s.cluster.NodeRole()
}

// OwnNodeRole returns the role that the stack creates, or nil when it creates none.
func (s *NodegroupStack) OwnNodeRole() *eks.NodeRole { return present(s).role }

// ToString returns the stack's path.
func (s *NodegroupStack) ToString() *string { return s.Node().Path() }
