// Command automode is a cluster whose nodes, volumes and load balancers EKS manages. It has both built-in pools, a custom
// pool of Arm Spot nodes, and a role for an application's pods, with no nodegroup and no agent.
package main

import (
	"log"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/karpenter"
	"github.com/ekskit/ekskit/constructs/kubectl"
	"github.com/ekskit/ekskit/stacks"
)

// kubectlLayer takes a layer's ARN at deploy time. In your own app, return a layer from awscdk-kubectl-go.
func kubectlLayer(scope constructs.Construct) awslambda.ILayerVersion {
	arn := awscdk.NewCfnParameter(awscdk.Stack_Of(scope), jsii.String("KubectlLayerArn"), nil)
	return awslambda.LayerVersion_FromLayerVersionArn(scope, jsii.String("Layer"), arn.ValueAsString())
}

func define(app awscdk.App) {
	stacks.NewPlatform(app, "auto", &stacks.PlatformProps{
		Cluster: eks.ClusterProps{
			Name: "auto", Version: "1.35", AutoMode: eks.AutoMode{Enabled: true},
			Admins: []string{"arn:" + *awscdk.Aws_PARTITION() + ":iam::" + *awscdk.Aws_ACCOUNT_ID() + ":role/Admin"}, // yours
		},
		NodegroupStacks: map[string]stacks.NodegroupStackProps{"pools": {AutoModePools: &karpenter.AutoModePoolsProps{
			Kubectl:     &kubectl.Props{NewLayer: kubectlLayer},
			NodeClasses: map[string]karpenter.AutoModeClass{"batch": {DiskGiB: 200, InstanceTags: map[string]string{"team": "data"}}},
			NodePools: map[string]karpenter.NodePool{"batch": {
				NodeClass: "batch",
				Requirements: []karpenter.Requirement{
					{Key: "karpenter.sh/capacity-type", Values: []string{"spot"}},
					{Key: "kubernetes.io/arch", Values: []string{"arm64"}},
					{Key: "eks.amazonaws.com/instance-generation", Operator: karpenter.Gt, Values: []string{"6"}},
				},
				Taints: []eks.Taint{{Key: "batch", Value: "true", Effect: eks.NoSchedule}},
				Limits: map[string]string{"cpu": "200"},
			}},
		}}},
		Addons: map[string]eks.AddonProps{"metrics-server": {}},
		PodIdentities: map[string]eks.PodIdentityProps{
			"reports": {Namespace: "batch", ServiceAccount: "reports", ManagedPolicies: []string{"AmazonS3ReadOnlyAccess"}},
		},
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
