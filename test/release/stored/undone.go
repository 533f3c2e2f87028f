package stored

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"

	"github.com/ekskit/ekskit/constructs/eks"
)

// undoneSettings writes the values that take back what leaving a prop out would not.
func undoneSettings(app awscdk.App) {
	stack := newStack(app, "undone")
	cluster := eks.NewCluster(stack, "Cluster", &eks.ClusterProps{
		Name: "undone", Version: "1.35", Admins: list{iam + "role/Admin"}, NewVpc: eks.VpcProps{ZoneCount: 2, NAT: eks.NATSingle},
		CoreAddons: eks.CoreAddons{VpcCNI: eks.CoreAddon{ClearPodIdentities: true, Configuration: "{}"}},
		Logs:       eks.ControlPlaneLogs{NoLogGroup: true},
	})
	eks.NewNodegroup(stack, "Nodes", cluster, &eks.NodegroupProps{Repair: eks.Repair{Disabled: true}})
	eks.NewAddon(stack, "Ebs", cluster, &eks.AddonProps{Name: "aws-ebs-csi-driver", ClearPodIdentities: true, ServiceAccountRoleArn: iam + "role/Ebs"})
}
