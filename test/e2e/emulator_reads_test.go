package e2e_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	cfntypes "github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	ssmtypes "github.com/aws/aws-sdk-go-v2/service/ssm/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const readTemplate = `
Parameters:
  Team: {Type: "AWS::SSM::Parameter::Value<String>", Default: /team}
Resources:
  Vpc: {Type: "AWS::EC2::VPC", Properties: {CidrBlock: 10.0.0.0/16}}
  Subnet: {Type: "AWS::EC2::Subnet", Properties: {VpcId: {Ref: Vpc}, CidrBlock: 10.0.0.0/24}}
  Role: {Type: "AWS::IAM::Role", Properties: {AssumeRolePolicyDocument: {}}}
  Other: {Type: "AWS::IAM::Role", Properties: {AssumeRolePolicyDocument: {}}}
  Launch: {Type: "AWS::EC2::LaunchTemplate", Properties: {LaunchTemplateData: {InstanceType: m6i.large}}}
  Cluster:
    Type: AWS::EKS::Cluster
    Properties: {Name: read, Version: "1.35", DeletionProtection: true, RoleArn: {"Fn::GetAtt": [Role, Arn]}, ResourcesVpcConfig: {SubnetIds: [{Ref: Subnet}]}}
  Nodes:
    Type: AWS::EKS::Nodegroup
    Properties:
      {ClusterName: {Ref: Cluster}, NodegroupName: nodes, NodeRole: {"Fn::GetAtt": [Role, Arn]}, Subnets: [{Ref: Subnet}], Labels: {team: {Ref: Team}},
       LaunchTemplate: {Id: {Ref: Launch}, Version: "1"}, ScalingConfig: {MinSize: 1, DesiredSize: 2, MaxSize: 9}}
  Dns: {Type: "AWS::EKS::Addon", Properties: {ClusterName: {Ref: Cluster}, AddonName: coredns, ConfigurationValues: "replicaCount: 2"}}
  Cni:
    Type: AWS::EKS::Addon
    Properties: {ClusterName: {Ref: Cluster}, AddonName: vpc-cni, AddonVersion: v1.21.0-eksbuild.1, PodIdentityAssociations: [{ServiceAccount: aws-node}]}
  Pods: {Type: "AWS::EKS::PodIdentityAssociation", DependsOn: Cni, Properties: {ClusterName: {Ref: Cluster}, Namespace: kube-system, ServiceAccount: web}}
Outputs:
  First: {Value: {Ref: Cluster}, Export: {Name: first}}
  Second: {Value: {Ref: Cluster}, Export: {Name: second}}
  Plain: {Value: {Ref: Cluster}}
`

func (c cloud) putParameter(name, value string) {
	c.t.Helper()
	_, err := c.ssm.PutParameter(c.t.Context(), &ssm.PutParameterInput{Name: &name, Value: &value, Type: ssmtypes.ParameterTypeString, Overwrite: new(true)})
	require.NoError(c.t, err)
}

func (c cloud) parameter(name string) string {
	c.t.Helper()
	found, err := c.ssm.GetParameter(c.t.Context(), &ssm.GetParameterInput{Name: &name})
	require.NoError(c.t, err)
	return *found.Parameter.Value
}

func (c cloud) stack(name string) cfntypes.Stack {
	c.t.Helper()
	described, err := c.cfn.DescribeStacks(c.t.Context(), &cloudformation.DescribeStacksInput{StackName: &name})
	require.NoError(c.t, err)
	return described.Stacks[0]
}

func (c cloud) physicalIDs(stack string) map[string]string {
	c.t.Helper()
	list, err := c.cfn.ListStackResources(c.t.Context(), &cloudformation.ListStackResourcesInput{StackName: &stack})
	require.NoError(c.t, err)
	ids := map[string]string{}
	for _, resource := range list.StackResourceSummaries {
		ids[*resource.LogicalResourceId] = *resource.PhysicalResourceId
	}
	return ids
}

// resizeNodegroup plays an autoscaler, of which CloudFormation knows nothing.
func (c cloud) resizeNodegroup(group *ekstypes.Nodegroup, desired int32) {
	c.t.Helper()
	_, err := c.eks.UpdateNodegroupConfig(c.t.Context(), &eks.UpdateNodegroupConfigInput{
		ClusterName: group.ClusterName, NodegroupName: group.NodegroupName, ScalingConfig: &ekstypes.NodegroupScalingConfig{DesiredSize: &desired},
	})
	require.NoError(c.t, err)
}

// upload puts a template in S3, and returns its URL.
func (c cloud) upload(name, template string) string {
	c.t.Helper()
	for _, step := range []struct{ path, body string }{{"/templates", ""}, {"/templates/" + name, template}} {
		status, answer := c.send(http.MethodPut, step.path, []byte(step.body))
		require.Equal(c.t, http.StatusOK, status, "%s", answer)
	}
	return "https://templates.s3.amazonaws.com/" + name
}

func TestEmulatorAnswersWhatAPlanAsks(t *testing.T) {
	t.Parallel()
	const create, update = cfntypes.ChangeSetTypeCreate, cfntypes.ChangeSetTypeUpdate
	_, aws := startEmulator(t, usual)
	ctx, cluster := t.Context(), new("read")
	edit := func(from, to string) error {
		require.Contains(t, readTemplate, from)
		_, err := aws.execute(update, "read", strings.Replace(readTemplate, from, to, 1))
		return err
	}
	aws.putParameter("/team", "web")
	_, err := aws.execute(create, "read", readTemplate)
	require.NoError(t, err)

	t.Log("a stack is described as of its last deploy")
	aws.putParameter("/team", "data")
	stack := aws.stack("read")
	assert.Equal(t, []cfntypes.Parameter{{ParameterKey: new("Team"), ParameterValue: new("/team"), ResolvedValue: new("web")}}, stack.Parameters)
	assert.ElementsMatch(t, []cfntypes.Output{
		{OutputKey: new("First"), OutputValue: cluster, ExportName: new("first")},
		{OutputKey: new("Second"), OutputValue: cluster, ExportName: new("second")},
		{OutputKey: new("Plain"), OutputValue: cluster},
	}, stack.Outputs)
	assert.Subset(t, aws.physicalIDs("read"), map[string]string{"Cluster": "read", "Nodes": "read/nodes", "Dns": "read|coredns"})
	assert.True(t, *aws.cluster("read").DeletionProtection)

	t.Log("nested stacks know their parents, and count as importers")
	nest := func(name, template string) string {
		return fmt.Sprintf(`Resources: {Child: {Type: "AWS::CloudFormation::Stack", Properties: {TemplateURL: %q}}}`, aws.upload(name, template))
	}
	_, err = aws.cfn.CreateStack(ctx, &cloudformation.CreateStackInput{
		StackName: new("outer"), EnableTerminationProtection: new(true), Tags: []cfntypes.Tag{{Key: new("team"), Value: new("web")}},
		TemplateBody: new(nest("middle", nest("inner", `Resources: {Copy: {Type: "AWS::SSM::Parameter", Properties: {Name: copy, Type: String, Value: {"Fn::ImportValue": second}}}}`))),
	})
	require.NoError(t, err)
	outer, middle := aws.stack("outer"), aws.physicalIDs("outer")["Child"]
	inner := aws.stack(aws.physicalIDs(middle)["Child"])
	assert.Equal(t, []*string{nil, nil, &middle, outer.StackId}, []*string{outer.ParentId, outer.RootId, inner.ParentId, inner.RootId})
	assert.Equal(t, []cfntypes.Tag{{Key: new("team"), Value: new("web")}}, outer.Tags)
	imports, err := aws.cfn.ListImports(ctx, &cloudformation.ListImportsInput{ExportName: new("second")})
	require.NoError(t, err)
	assert.Equal(t, []string{*inner.StackName}, imports.Imports)
	_, err = aws.cfn.ListImports(ctx, &cloudformation.ListImportsInput{ExportName: new("first")})
	assert.Equal(t, "ValidationError", errorCode(t, err))
	_, err = aws.cfn.DeleteStack(ctx, &cloudformation.DeleteStackInput{StackName: new("outer")})
	require.ErrorContains(t, err, "has termination protection")

	t.Log("a deploy sends a nodegroup's size only when the template's changes")
	nodes := aws.nodegroup("read", "nodes")
	assert.Equal(t, aws.parameter("/aws/service/eks/optimized-ami/1.35/amazon-linux-2023/x86_64/standard/recommended/release_version"), *nodes.ReleaseVersion)
	aws.resizeNodegroup(nodes, 7)
	require.NoError(t, edit("", ""))
	nodes = aws.nodegroup("read", "nodes")
	assert.Equal(t, "data", nodes.Labels["team"])
	assert.EqualValues(t, 7, *nodes.ScalingConfig.DesiredSize)
	require.ErrorContains(t, edit("DesiredSize: 2, MaxSize: 9", "MaxSize: 6"), "a desired size of 7 is not from 1 to 6")
	require.NoError(t, edit("MaxSize: 9", "MaxSize: 8"))
	assert.EqualValues(t, 2, *aws.nodegroup("read", "nodes").ScalingConfig.DesiredSize)

	t.Log("add-ons follow the catalogue, and own their associations")
	offers, err := aws.eks.DescribeAddonVersions(ctx, &eks.DescribeAddonVersionsInput{AddonName: new("coredns"), KubernetesVersion: new("1.35")})
	require.NoError(t, err)
	dns, err := aws.eks.DescribeAddon(ctx, &eks.DescribeAddonInput{ClusterName: cluster, AddonName: new("coredns")})
	require.NoError(t, err)
	require.Len(t, offers.Addons[0].AddonVersions, 3)
	for _, offer := range offers.Addons[0].AddonVersions {
		assert.Equal(t, *offer.AddonVersion == *dns.Addon.AddonVersion, offer.Compatibilities[0].DefaultVersion, *offer.AddonVersion)
	}
	associations, err := aws.eks.ListPodIdentityAssociations(ctx, &eks.ListPodIdentityAssociationsInput{ClusterName: cluster})
	require.NoError(t, err)
	require.Len(t, associations.Associations, 2)
	assert.Contains(t, *associations.Associations[0].OwnerArn, ":addon/read/vpc-cni/")
	assert.Nil(t, associations.Associations[1].OwnerArn)
	require.ErrorContains(t, edit("v1.21.0", "v1.19.0"), "is not offered for 1.35")
	require.ErrorContains(t, edit("replicaCount", "replicas"), "the schema of coredns refuses")
	require.ErrorContains(t, edit("AddonName: coredns", "AddonName: other"), "has no other")
	require.ErrorContains(t, edit("ServiceAccount: web", "ServiceAccount: aws-node"), "already has an association")

	t.Log("insights are filtered")
	aws.setInsights("read",
		insight{Name: "wanted", Version: "1.36", Status: "ERROR"}, insight{Name: "later", Version: "1.37", Status: "ERROR"},
		insight{Name: "fine", Version: "1.36", Status: "PASSING"}, insight{Name: "other", Version: "1.36", Status: "ERROR", Category: "MISCONFIGURATION"},
	)
	insights, err := aws.eks.ListInsights(ctx, &eks.ListInsightsInput{ClusterName: cluster, Filter: &ekstypes.InsightsFilter{
		Categories: []ekstypes.Category{ekstypes.CategoryUpgradeReadiness}, KubernetesVersions: []string{"1.36"}, Statuses: []ekstypes.InsightStatusValue{ekstypes.InsightStatusValueError},
	}})
	require.NoError(t, err)
	require.Len(t, insights.Insights, 1)
	assert.Equal(t, "wanted", *insights.Insights[0].Name)

	checkFaults(t, aws, "read")
}
