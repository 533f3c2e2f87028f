// Command mixednodes adds five kinds of nodes to the cluster of the multistack example.
package main

import (
	"log"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/jsii-runtime-go"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/stacks"
)

const readModels = `{
  "Version": "2012-10-17",
  "Statement": {
    "Effect": "Allow",
    "Action": "s3:GetObject",
    "Resource": "arn:aws:s3:::amzn-s3-demo-bucket/models/*",
    "Condition": {"Bool": {"aws:SecureTransport": true}}
  }
}`

func define(app awscdk.App) {
	stack := awscdk.NewStack(app, jsii.String("demo-mixed"), nil)
	cluster := eks.ImportCluster(stack, "Cluster", &eks.ImportProps{Name: "demo", Version: "1.35"})

	eks.NewNodegroup(stack, "arm", cluster, &eks.NodegroupProps{
		InstanceTypes: []string{"m7g.large"},
		OS:            eks.Bottlerocket,
		Repair:        eks.Repair{Enabled: true},
		// kubelet turns off the signals that this leaves out.
		Kubelet: eks.Kubelet{EvictionHard: map[string]string{"memory.available": "5%", "nodefs.available": "10%", "nodefs.inodesFree": "5%"}},
	})

	eks.NewNodegroup(stack, "spot", cluster, &eks.NodegroupProps{
		InstanceTypes: []string{"m7i.large", "m6i.large", "m6a.large"},
		Capacity:      eks.Spot,
		Scaling:       eks.Scaling{Min: 1, Max: 20},
		Update:        eks.Update{MaxUnavailablePercent: 25},
		InstanceTags:  map[string]string{"cost-center": "batch"},
	})

	eks.NewNodegroup(stack, "gpu", cluster, &eks.NodegroupProps{
		InstanceTypes: []string{"g6.xlarge"},
		OS:            eks.Bottlerocket,            // its NVIDIA image runs the device plugin, which Amazon Linux lacks
		Scaling:       eks.Scaling{Min: 1, Max: 4}, // that cluster has no autoscaler to add the first node
		DiskGiB:       200,
		Disk:          eks.Disk{ThroughputMiBps: 500},
		Taints:        []eks.Taint{{Key: "nvidia.com/gpu", Value: "present", Effect: eks.NoSchedule}},
		ResourceHints: map[string]string{"ephemeral-storage": "180Gi"},
	})

	eks.NewNodegroup(stack, "hardened", cluster, &eks.NodegroupProps{
		ImageID: "ami-0123456789abcdef0", // yours, built from EKS's AL2023 image
		Labels:  map[string]string{"example.com/hardened": "true"},
		Scripts: []string{"sysctl -w kernel.kptr_restrict=2"},
		Kubelet: eks.Kubelet{MaxPods: 29},
	})

	role := eks.NewNodeRole(stack, "InferenceRole", cluster, &eks.NodeRoleProps{
		SSM:             true,
		ManagedPolicies: []string{"AWSXRayDaemonWriteAccess"},
		InlinePolicies:  map[string]string{"read-models": readModels},
	})
	eks.NewNodegroup(stack, "inference", cluster, &eks.NodegroupProps{NodeRole: role, IMDS: eks.IMDSPods})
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
