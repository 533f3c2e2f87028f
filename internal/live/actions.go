package live

import (
	"encoding/json"

	"github.com/ekskit/ekskit/internal/iamdoc"
)

// Actions lists every call that may answer a query, as IAM names it.
var Actions = []string{
	"autoscaling:DescribeAutoScalingGroups",
	"cloudformation:DescribeStacks", "cloudformation:GetTemplate", "cloudformation:ListImports", "cloudformation:ListStackResources",
	"cloudformation:ListStacks", // never called, but DescribeStacks needs it to list all stacks
	"ec2:DescribeAddresses", "ec2:DescribeAvailabilityZones", "ec2:DescribeImages", "ec2:DescribeInstanceTypeOfferings", "ec2:DescribeInstanceTypes",
	"ec2:DescribeKeyPairs", "ec2:DescribeLaunchTemplateVersions", "ec2:DescribeNetworkInterfaces", "ec2:DescribeRouteTables", "ec2:DescribeSecurityGroups",
	"ec2:DescribeSubnets", "ec2:DescribeVpcAttribute", "ec2:DescribeVpcEndpoints", "ec2:DescribeVpcs",
	"eks:DescribeAddon", "eks:DescribeAddonConfiguration", "eks:DescribeAddonVersions", "eks:DescribeCluster", "eks:DescribeClusterVersions",
	"eks:DescribeNodegroup", "eks:ListAccessEntries", "eks:ListAddons", "eks:ListClusters", "eks:ListFargateProfiles", "eks:ListInsights",
	"eks:ListNodegroups", "eks:ListPodIdentityAssociations",
	"iam:GetInstanceProfile", "iam:GetOpenIDConnectProvider", "iam:GetPolicy", "iam:GetRole", "iam:GetRolePolicy",
	"iam:ListAttachedRolePolicies", "iam:ListRolePolicies",
	"logs:DescribeLogGroups",
	"servicequotas:GetAWSDefaultServiceQuota", "servicequotas:GetServiceQuota",
	"ssm:GetParameter",
	"sts:GetCallerIdentity",
	"tag:GetResources",
}

// Policy returns the IAM policy that allows Actions, as indented JSON.
func Policy() string {
	policy, _ := json.MarshalIndent(iamdoc.New(iamdoc.Allow("*", Actions...)), "", "  ") // it holds only text
	return string(policy) + "\n"
}
