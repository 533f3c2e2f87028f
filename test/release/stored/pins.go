package stored

import (
	"errors"
	"os"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseksv2"

	"github.com/ekskit/ekskit/constructs/addons"
	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/karpenter"
	"github.com/ekskit/ekskit/constructs/kubectl"
)

// pinsFile is of format 1, which every later release must read.
const pinsFile = `{
  "format": 1,
  "clusters": {
    "pinned": {
      "1.34": {
        "images": {
          "AL2023_x86_64_STANDARD": "1.34.6-20260714"
        }
      },
      "1.35": {
        "addons": {
          "coredns": "v1.12.4-eksbuild.1",
          "eks-pod-identity-agent": "v1.3.10-eksbuild.2",
          "kube-proxy": "v1.35.0-eksbuild.2",
          "metrics-server": "v0.8.0-eksbuild.2",
          "vpc-cni": "v1.20.4-eksbuild.1"
        },
        "images": {
          "AL2023_x86_64_STANDARD": "1.35.2-20260714",
          "BOTTLEROCKET_ARM_64": "1.50.0-0a1b2c3d",
          "BOTTLEROCKET_x86_64": "1.50.0-0a1b2c3d"
        }
      }
    }
  }
}
`

// pinnedVersions takes pins through each source of a cluster.
func pinnedVersions(app awscdk.App) error {
	file, err := os.CreateTemp("", "*.pins.json")
	if err != nil {
		return err
	}
	_, err = file.WriteString(pinsFile)
	err, pins := errors.Join(err, file.Close()), file.Name()

	stage := awscdk.NewStage(app, new("pinned"), &awscdk.StageProps{Env: env()})
	cluster := eks.NewCluster(awscdk.NewStack(stage, new("cluster"), nil), "Cluster", &eks.ClusterProps{
		Name: "pinned", Version: "1.35", Pins: pins, Admins: list{iam + "role/Admin"}, VpcID: "vpc-0123456789abcdef0", PrivateSubnets: private,
		ServiceCIDR: "172.20.0.0/16",
	})
	stack := awscdk.NewStack(stage, new("nodes"), nil)
	eks.NewNodegroup(stack, "Nodes", cluster, nil)
	eks.NewNodegroup(stack, "Behind", cluster, &eks.NodegroupProps{Version: "1.34"})
	eks.NewAddon(stack, "Dns", cluster, &eks.AddonProps{Name: "coredns"})

	imported := eks.ImportCluster(stack, "Imported", &eks.ImportProps{Name: "pinned", Version: "1.35", Pins: pins})
	eks.NewSelfManagedGroup(stack, "Own", imported, &eks.SelfManagedGroupProps{OS: eks.Bottlerocket, InstanceTypes: list{"m7g.large"}})
	addons.NewMetricsServer(stack, "Metrics", imported, nil)
	karpenter.New(stack, "Karpenter", imported, &karpenter.Props{
		Version: "1.14.1", Kubectl: &kubectl.Props{Layer: layer(stack)},
		NodeClasses: map[string]karpenter.NodeClass{"default": {ImageAlias: "al2023@pinned"}, "rocket": {ImageAlias: "bottlerocket@pinned"}},
	})

	eks.NewNodegroup(stack, "Described", eks.ClusterFromAttributes(stack, "Attributes", &eks.ClusterAttributes{
		Name: "pinned", Version: "1.35", Pins: pins, NodeRoleArn: iam + "role/Nodes", PrivateSubnets: private,
	}), &eks.NodegroupProps{OS: eks.Bottlerocket})

	stack = awscdk.NewStack(awscdk.NewStage(app, new("pinned-cdk"), &awscdk.StageProps{Env: &awscdk.Environment{Account: env().Account, Region: new("eu-west-2")}}), new("nodes"), nil)
	made := awseksv2.Cluster_FromClusterAttributes(stack, new("Made"), &awseksv2.ClusterAttributes{ClusterName: new("pinned")})
	eks.NewNodegroup(stack, "Nodes", eks.ClusterFromCDK(stack, "Cluster", made, &eks.FromCDKProps{
		Name: "pinned", Version: "1.35", Pins: pins, PrivateSubnets: []eks.Subnet{{ID: private[0].ID}, {ID: private[1].ID}},
	}), nil)
	return errors.Join(err, os.Remove(pins))
}
