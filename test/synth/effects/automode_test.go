package effects_test

import (
	"slices"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/karpenter"
)

type autoClasses = map[string]karpenter.AutoModeClass

var (
	withAutoMode = []setting{{"/Cluster", smallCluster}, {"/Cluster/AutoMode/Enabled", true}}
	customPools  = karpenter.AutoModePoolsProps{Kubectl: &installs, NodeClasses: autoClasses{"own": {}}, NodePools: pools{"general": {NodeClass: "own"}}}
	withPools    = plus(importedFor("Pools", customPools), setting{"/Import/AutoMode", true})
)

var autoModeEdits = slices.Concat(
	in(withCluster, "/Cluster/AutoMode",
		createOnly("Enabled", true),
		inPlace("Retrofit", true),
		inPlace("Enabled", true).given("Retrofit", true).undoBlocks("removal-ignored", "deploy Disabled in place of Enabled"),
	),
	in(withAutoMode, "/Cluster/AutoMode",
		createOnly("Retrofit", true).raising("cluster-replaced"),
		inPlace("OtherNodes", true),
		blocks("Disabled", true, "auto-mode-disabled", "the comparison blocks").along("Enabled", false),
		inPlace("Disabled", false).from(true).given("Enabled", false).along("Enabled", true).undoBlocks("auto-mode-disabled", "the comparison blocks"),
		inPlace("Pools", nil).from([]eks.BuiltInPool{eks.SystemPool}).undoBlocks("pool-removed", "removing a pool terminates its nodes"),
		inPlace("NoBuiltInPools", false).from(true).undoBlocks("pool-removed", "the comparison blocks"),
		blocks("NodeRole", eks.NodeRoleProps{Name: "auto"}, "auto-mode-refused", "rejects replacing this role"),
	),
	in(withPools, "/Pools",
		inPlace("NodePools", pools{"general": {NodeClass: "own"}, "batch": {NodeClass: "own"}}).undoBlocks("pool-removed", "deleting one terminates its nodes"),
		rejected("NodePools", pools{"other": {NodeClass: "own"}}).raising("pool-removed"),
		replaces("NodeClasses", autoClasses{"other": {}}).along("NodePools/general/NodeClass", "other").raising("object-removed"),
		rolls("NodeClasses", autoClasses{"own": {}, "other": {}}).along("NodePools/general/NodeClass", "other"),
		blocks("NodeRole", eks.NodeRoleProps{Name: "auto"}, "object-immutable", "A class cannot change its role"),
		inPlace("Kubectl", &installs).from(nil).given("NodeRole/Name", "auto").undoBlocks("pool-removed", "removing Kubectl deletes them all"),
	),
	in(withPools, "/Pools/NodeClasses/own",
		rolls("SubnetIDs", list{spare[0].ID}).from(list{private[0].ID}),
		rolls("SecurityGroupIDs", list{groupID}),
		rolls("DiskGiB", 100),
		rolls("DiskIOPS", 4000),
		rolls("DiskThroughputMiBps", 250),
		rolls("DiskKeyArn", keyArn),
		rolls("NoSNAT", true),
		rolls("DefaultDeny", true),
		rolls("InstanceTags", tags),
		rolls("Spec", "networkPolicyEventLogs: Enabled"),
	),
)
