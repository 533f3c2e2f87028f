// Package autoscaler holds Cluster Autoscaler's IAM policy and its releases.
package autoscaler

import (
	"github.com/ekskit/ekskit/internal/iamdoc"
	"github.com/ekskit/ekskit/internal/kube"
)

// Chart is a version of the Helm chart whose RBAC rules suit every release below.
const Chart = "9.59.0"

// The release for each Kubernetes minor; the two minors must be equal. Neither an entry nor its chart ever changes,
// because a library upgrade alone must restart nothing.
var releases = map[kube.Minor]string{
	24: "1.24.3", 25: "1.25.3", 26: "1.26.8", 27: "1.27.8", 28: "1.28.7", 29: "1.29.5", 30: "1.30.7",
	31: "1.31.5", 32: "1.32.7", 33: "1.33.6", 34: "1.34.5", 35: "1.35.2", 36: "1.36.1",
}

// Release returns the autoscaler for a Kubernetes minor. For an unknown one it guesses the first patch.
func Release(minor kube.Minor) (version string, known bool) {
	if version, known = releases[minor]; known {
		return version, true
	}
	return minor.String() + ".0", false
}

// Policy lets the autoscaler resize the groups of one cluster, from zero too. Upstream's README also lists
// DescribeAutoScalingInstances, which none of the releases above calls.
//
// Policy compared with kubernetes/autoscaler cluster-autoscaler-1.36.1.
func Policy(partition, region, account, cluster string) iamdoc.Document {
	// EKS puts both tags on the Auto Scaling group of every managed nodegroup.
	resize := iamdoc.Allow("arn:"+partition+":autoscaling:"+region+":"+account+":autoScalingGroup:*:autoScalingGroupName/*",
		"autoscaling:SetDesiredCapacity", "autoscaling:TerminateInstanceInAutoScalingGroup")
	resize.Condition = iamdoc.Condition{"StringEquals": {
		"aws:ResourceTag/k8s.io/cluster-autoscaler/enabled":    {"true"},
		"aws:ResourceTag/k8s.io/cluster-autoscaler/" + cluster: {"owned"},
	}}
	return iamdoc.New(
		resize,
		// An empty group's labels, taints and resource hints.
		iamdoc.Allow("arn:"+partition+":eks:"+region+":"+account+":nodegroup/"+cluster+"/*/*", "eks:DescribeNodegroup"),
		// None of these takes a resource. DescribeLaunchTemplateVersions tells an empty group's instance type.
		iamdoc.Allow("*",
			"autoscaling:DescribeAutoScalingGroups", "autoscaling:DescribeLaunchConfigurations", "autoscaling:DescribeScalingActivities",
			"ec2:DescribeImages", "ec2:DescribeInstanceTypes", "ec2:DescribeLaunchTemplateVersions", "ec2:GetInstanceTypesFromInstanceRequirements"),
	)
}
