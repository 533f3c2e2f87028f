package main

import (
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/karpenter"
	"github.com/ekskit/ekskit/stacks"
)

// autoMode has a cluster that is created with Auto Mode, and one that is created without and has nodes in another stack.
// The setting of each one's name lists the fields of its AutoMode that are true.
func autoMode(s settings) {
	cluster := func(name string) *eks.Cluster {
		set := func(field string) bool { return strings.Contains(s.text(name), field) }
		return stacks.NewClusterStack(s.app, name, &stacks.ClusterStackProps{Cluster: eks.ClusterProps{
			Name: name, Version: "1.35",
			AutoMode: eks.AutoMode{Enabled: set("Enabled"), Disabled: set("Disabled"), Retrofit: set("Retrofit"), NoBuiltInPools: set("NoBuiltInPools")},
		}}).Cluster()
	}
	cluster("auto")
	stacks.NewNodegroupStack(s.app, "nodes", cluster("plain"), &stacks.NodegroupStackProps{Nodegroups: map[string]eks.NodegroupProps{"general": {}}})
}

// autoModeManifests sets every field of Auto Mode's typed manifests somewhere.
func autoModeManifests(s settings) {
	stack := awscdk.NewStack(s.app, new("automode"), nil)
	cluster := eks.ImportCluster(stack, "Cluster", &eks.ImportProps{Name: "auto", Version: "1.35", AutoMode: true})
	karpenter.NewAutoModePools(stack, "Pools", cluster, &karpenter.AutoModePoolsProps{
		Kubectl: withCharts, NodeRole: eks.NodeRoleProps{Name: "auto-nodes"},
		NodeClasses: map[string]karpenter.AutoModeClass{
			"bare": {},
			"custom": {
				SubnetIDs: []string{"subnet-0123456789abcdef0"}, SecurityGroupIDs: []string{"sg-0123456789abcdef0"},
				DiskGiB: 200, DiskIOPS: 6000, DiskThroughputMiBps: 250, NoSNAT: true, DefaultDeny: true, InstanceTags: map[string]string{"team": "data"},
			},
			"encrypted": {DiskKeyArn: "arn:aws:kms:us-east-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab"},
		},
		NodePools: map[string]karpenter.NodePool{
			"builtin": {},
			"full": {
				NodeClass: "custom", Labels: map[string]string{"team": "data"}, Limits: map[string]string{"cpu": "100"}, Weight: 100,
				Taints: []eks.Taint{{Key: "gpu", Value: "yes", Effect: eks.NoSchedule}}, ExpireAfter: "480h", ConsolidateAfter: "Never", OnlyWhenEmpty: true,
				Budgets: []karpenter.Budget{{Nodes: "0", Schedule: "0 9 * * mon-fri", Duration: "8h"}},
				Requirements: []karpenter.Requirement{
					{Key: "eks.amazonaws.com/instance-family", Values: []string{"m7i", "m6i"}, MinValues: 2},
					{Key: "eks.amazonaws.com/instance-cpu", Operator: karpenter.Lt, Values: []string{"33"}},
					{Key: "karpenter.sh/capacity-type", Values: []string{"spot"}},
				},
			},
		},
	})
}
