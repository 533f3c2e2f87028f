package changes_test

import (
	"testing"

	"github.com/ekskit/ekskit/internal/live"
)

func TestPlanOfATeardown(t *testing.T) {
	tagged := func(resource string, tags map[string]string) func(*world) {
		return func(w *world) {
			w.tagged = []live.TaggedResource{{ARN: "arn:aws:ec2:us-east-1:111122223333:" + resource, Tags: tags}}
		}
	}
	occupied := func(description string) func(*world) {
		return func(w *world) { w.interfaces = []live.Interface{{ID: "eni-1", Description: description}} }
	}
	const reader = `database = {"Parameters": {"Subnets": {"Type": "AWS::SSM::Parameter::Value<String>", "Default": "/prod/subnets"}}, "Resources": {"Group": {"Type": "AWS::RDS::DBSubnetGroup"}}}`
	cases := []liveCase{
		{name: "everything"},
		{name: "what was never deployed", edit: edits(`more.Group = {"Type": "AWS::EKS::Nodegroup"}`)},
		{name: "under another app's nodes", only: "cluster", want: "FAILS export-in-use", says: []string{"Destroy nodes first", "fails only then"}},
		{name: "under another app's reader", both: edits(noNodes, reader), only: "cluster", want: "FAILS parameter-removed"},
		{name: "only the nodes", only: "nodes", want: "WARNING nodegroup-removed"},
		{name: "termination protection", meanwhile: func(w *world) { w.stacks["cluster"].TerminationProtection = true }, want: "FAILS destroy-refused"},
		{name: "deletion protection", meanwhile: func(w *world) { w.clusters["prod"].DeletionProtection = true }, want: "FAILS destroy-refused"},
		{
			name: "another tool's nodegroup", want: "FAILS destroy-refused", says: []string{"leaves these: legacy."},
			meanwhile: func(w *world) { w.groups[live.InCluster{Cluster: "prod", Name: "legacy"}] = &live.Nodegroup{} },
		},
		{name: "its own Fargate profile", both: added("EKS::FargateProfile", `"ClusterName": "prod"`)},
		{name: "another tool's", meanwhile: func(w *world) { w.has("prod", "profiles", "legacy") }, want: "FAILS destroy-refused"},
		{name: "GuardDuty's endpoint", meanwhile: occupied("VPC Endpoint Interface vpce-1"), want: "FAILS destroy-refused"},
		{name: "its own endpoint", both: added("EC2::VPCEndpoint", ""), meanwhile: occupied("VPC Endpoint Interface nodes-New")},
		{name: "a leaked interface", meanwhile: occupied("aws-K8S-i-1"), want: "FAILS destroy-refused"},
		{
			name: "one that holds a security group", both: added("EC2::SecurityGroup", ""), only: "nodes", meanwhile: occupied("aws-K8S-i-1"),
			want: "FAILS destroy-refused, WARNING nodegroup-removed", says: []string{"nodes-New cannot be deleted while eni-1"},
		},
		{name: "GuardDuty's security group", both: added("EC2::VPC", ""), want: "WARNING left-behind", says: []string{"does not own: GuardDuty."}, meanwhile: func(w *world) {
			w.securityGroups = []live.SecurityGroup{{Name: "default"}, {Name: "eks-cluster-sg-prod-1"}, {Name: "GuardDuty"}}
		}},
		{name: "a load balancer", meanwhile: tagged("loadbalancer/net/shop/1", nil), want: "WARNING left-behind", says: []string{"net/shop/1"}},
		{name: "a claim's volume", meanwhile: tagged("volume/vol-1", map[string]string{"kubernetes.io/created-for/pvc/name": "data"}), want: "WARNING left-behind"},
		{name: "a node's disk", meanwhile: tagged("volume/vol-1", nil)},
		{name: "Karpenter's node", meanwhile: tagged("instance/i-1", map[string]string{"karpenter.sh/nodepool": "a"}), want: "WARNING left-behind"},
		{name: "EKS's log group", meanwhile: func(w *world) { w.has("", "log groups", "/aws/eks/prod/cluster") }, want: "WARNING left-behind"},
		{name: "a retained key", both: append(added("KMS::Key", ""), `nodes.Resources.New.DeletionPolicy = "Retain"`), want: "WARNING left-behind", says: []string{"nodes-New (AWS::KMS::Key)"}},
		{name: "an instance of Aurora", both: added("RDS::DBInstance", `"DBClusterIdentifier": "shop"`)},
		{name: "a retained add-on", both: append(added("EKS::Addon", `"ClusterName": "prod", "AddonName": "coredns"`), `nodes.Resources.New.DeletionPolicy = "Retain"`)},
		{
			name: "a surviving cluster's nodes", want: "WARNING nodegroup-removed",
			both: edits(`other.Own = {"Type": "AWS::AutoScaling::AutoScalingGroup", "Properties": {"Tags": [{"Key": "kubernetes.io/cluster/live", "Value": "owned"}]}}`),
		},
		{name: "a file system", both: added("EFS::FileSystem", ""), want: "WARNING data-deleted"},
	}
	for i := range cases {
		cases[i].destroy = true
	}
	runLive(t, cases)
}
