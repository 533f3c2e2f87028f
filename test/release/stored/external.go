package stored

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseksv2"
	"github.com/aws/jsii-runtime-go"

	"github.com/ekskit/ekskit/constructs/eks"
)

// externalCompute runs CoreDNS on a Fargate profile that the library does not create.
func externalCompute(app awscdk.App) {
	stack := newStack(app, "external")
	cluster := eks.ImportCluster(stack, "Cluster", &eks.ImportProps{Name: "external", Version: "1.35"})
	profile := awseksv2.NewCfnFargateProfile(stack, jsii.String("Profile"), &awseksv2.CfnFargateProfileProps{
		ClusterName: jsii.String(cluster.Ref(stack)), PodExecutionRoleArn: jsii.String(iam + "role/Fargate"),
		Selectors: []*awseksv2.CfnFargateProfile_SelectorProperty{{Namespace: jsii.String("kube-system")}},
	})
	eks.DeclareExternalCompute(stack, "Fargate", cluster, &eks.ExternalComputeProps{Namespaces: list{"kube-*"}, CreatedBy: profile})
	eks.DeclareExternalCompute(stack, "Batch", cluster, &eks.ExternalComputeProps{
		MinNodes: 3, Labels: tags, Taints: []eks.Taint{{Key: "batch", Effect: eks.NoSchedule}}, HasPodIdentityAgent: true,
	})
	eks.NewAddon(stack, "Dns", cluster, &eks.AddonProps{Name: "coredns"})
}
