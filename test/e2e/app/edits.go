package main

import (
	"cmp"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"

	"github.com/ekskit/ekskit/constructs/eks"
)

// edits has a nodegroup with a generated name and one with a fixed name. Each setting is one edit.
func edits(s settings) {
	stack := awscdk.NewStack(s.app, new("cluster"), nil)
	vpc := awsec2.NewVpc(stack, new("Vpc"), &awsec2.VpcProps{RestrictDefaultSecurityGroup: new(false)})
	private := eks.SubnetsOf(vpc.PrivateSubnets())
	cluster := eks.NewCluster(stack, "Cluster", &eks.ClusterProps{
		Name: "edited", Version: "1.35", Vpc: vpc, ControlPlaneSubnets: private, PrivateSubnets: private[:len(private)-s.number("droppedSubnets")],
	})

	nodes := awscdk.NewStack(s.app, new("nodes"), nil)
	generated := eks.NewNodegroup(nodes, "generated", cluster, &eks.NodegroupProps{
		InstanceTypes: []string{cmp.Or(s.text("generatedType"), "m6i.large")}, Labels: map[string]string{"team": cmp.Or(s.text("team"), "web")},
	})
	fixed := eks.NewNodegroup(nodes, cmp.Or(s.text("fixedID"), "fixed"), cluster, &eks.NodegroupProps{
		Name: "fixed", InstanceTypes: []string{cmp.Or(s.text("fixedType"), "m6i.large")}, Subnets: eks.SubnetSelection{Public: true},
	})
	fixed.Node().AddDependency(generated) // so that a failure of this group has the other's change to roll back
}
