// Command scalefromzero is a cluster whose GPU nodegroup stays empty until Cluster Autoscaler sees a pod for it.
// It deploys no Lambda function: the chart is left to GitOps, with values from a stack output.
package main

import (
	"log"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/jsii-runtime-go"

	"github.com/ekskit/ekskit/constructs/autoscaler"
	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/stacks"
)

func define(app awscdk.App) {
	platform := stacks.NewPlatform(app, "batch", &stacks.PlatformProps{
		Cluster: eks.ClusterProps{
			Name: "batch", Version: "1.35",
			Admins: []string{"arn:" + *awscdk.Aws_PARTITION() + ":iam::" + *awscdk.Aws_ACCOUNT_ID() + ":role/Admin"}, // yours
		},
		NodegroupStacks: map[string]stacks.NodegroupStackProps{
			"system": {Nodegroups: map[string]eks.NodegroupProps{"system": {}}},
			"gpu": {Nodegroups: map[string]eks.NodegroupProps{"gpu": {
				InstanceTypes: []string{"g6.xlarge"},
				OS:            eks.Bottlerocket, // its NVIDIA image runs the device plugin, which Amazon Linux lacks
				Scaling:       eks.Scaling{Min: 0, Max: 8},
				DiskGiB:       200,
				// With no node to look at, the autoscaler learns these three from the nodegroup.
				// The label also tells it to wait for a new node's GPU, and not to add another node meanwhile.
				Labels:        map[string]string{"k8s.amazonaws.com/accelerator": "nvidia-l4"},
				Taints:        []eks.Taint{{Key: "nvidia.com/gpu", Value: "present", Effect: eks.NoSchedule}},
				ResourceHints: map[string]string{"ephemeral-storage": "180Gi"},
			}}},
		},
		Autoscaler: &autoscaler.Props{ExtraHelmValues: "extraArgs: {expander: least-waste}"},
	})

	addons := platform.AddonsStack()
	awscdk.NewCfnOutput(addons, jsii.String("AutoscalerValues"), &awscdk.CfnOutputProps{Value: jsii.String(addons.Autoscaler().HelmValues())})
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
