// Command ipv6 is a cluster whose pods and services have IPv6 addresses, in a dual-stack VPC.
package main

import (
	"log"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/jsii-runtime-go"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/stacks"
)

func define(app awscdk.App) {
	stacks.NewPlatform(app, "wide", &stacks.PlatformProps{
		Cluster: eks.ClusterProps{
			Name: "wide", Version: "1.35", IPFamily: eks.IPv6,
			Admins: []string{"arn:" + *awscdk.Aws_PARTITION() + ":iam::" + *awscdk.Aws_ACCOUNT_ID() + ":role/Admin"}, // yours
			// AWS has no managed policy for the VPC CNI under IPv6, so the library writes one, here on a role of the CNI's own.
			CoreAddons: eks.CoreAddons{VpcCNIRole: true},
			NodeRole:   eks.NodeRoleProps{NoCNIPolicy: true},
		},
		NodegroupStacks: map[string]stacks.NodegroupStackProps{
			"general": {Nodegroups: map[string]eks.NodegroupProps{"general": {InstanceTypes: []string{"m7g.large"}}}},
		},
		Addons: map[string]eks.AddonProps{"coredns": {}},
	})
}

func main() {
	log.SetFlags(0)
	app := awscdk.NewApp(nil)
	define(app)
	err := stacks.Synth(app)
	jsii.Close()
	if err != nil {
		log.Fatal(err)
	}
}
