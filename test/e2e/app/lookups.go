package main

import (
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsssm"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/karpenter"
)

// lookups takes its version, network and admins from the account.
func lookups(s settings) {
	stack := awscdk.NewStack(s.app, new("lookups"), &awscdk.StackProps{Env: &awscdk.Environment{Account: new("123456789012"), Region: new("us-east-1")}})
	parameter := func(name string) string {
		return *awsssm.StringParameter_ValueFromLookup(stack, new("/platform/"+name), nil, nil)
	}
	vpc := awsec2.Vpc_FromLookup(stack, new("Vpc"), &awsec2.VpcLookupOptions{VpcName: new("network/Vpc")})

	cluster := eks.NewCluster(stack, "Cluster", &eks.ClusterProps{
		Name: parameter("name"), Version: parameter("version"), Vpc: vpc, Admins: strings.Split(parameter("admins"), ","),
	})
	eks.NewNodegroup(stack, "Nodes", cluster, &eks.NodegroupProps{
		ReleaseVersion: parameter("release"), Subnets: eks.SubnetSelection{Zones: []string{"us-east-1b"}},
	})
	var class karpenter.NodeClass
	for _, subnet := range eks.SubnetsOf(vpc.PrivateSubnets()) {
		class.ImageAlias, class.SubnetIDs = "al2023@latest", append(class.SubnetIDs, subnet.ID)
	}
	k := karpenter.New(stack, "Karpenter", cluster, &karpenter.Props{Version: "1.14.1", NodeClasses: map[string]karpenter.NodeClass{"default": class}})
	awscdk.NewCfnOutput(stack, new("Manifests"), &awscdk.CfnOutputProps{Value: new(k.Manifests())})
}

// network is what another team has deployed for lookups to find.
func network(s settings) {
	stack := awscdk.NewStack(s.app, new("network"), nil)
	vpc := awsec2.NewVpc(stack, new("Vpc"), &awsec2.VpcProps{RestrictDefaultSecurityGroup: new(false)})
	awscdk.NewCfnOutput(stack, new("Second"), &awscdk.CfnOutputProps{ExportName: new("second-subnet"), Value: (*vpc.PrivateSubnets())[1].SubnetId()})
	for name, value := range map[string]string{
		"name": "found", "version": "1.35", "release": "1.35.2-20260714",
		"admins": "arn:aws:iam::123456789012:role/Ops,arn:aws:iam::123456789012:role/Dev",
	} {
		awsssm.NewStringParameter(stack, &name, &awsssm.StringParameterProps{ParameterName: new("/platform/" + name), StringValue: &value})
	}
}
