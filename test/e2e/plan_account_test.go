package e2e_test

import (
	"fmt"
	"strings"
	"testing"

	cfntypes "github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	ec2api "github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/stretchr/testify/require"
)

// Nothing leads out of these subnets, and us-east-1e is the zone that EKS refuses.
const existingTemplate = `
Resources:
  Vpc: {Type: "AWS::EC2::VPC", Properties: {CidrBlock: 10.9.0.0/16}}
  A: {Type: "AWS::EC2::Subnet", Properties: {VpcId: {Ref: Vpc}, CidrBlock: 10.9.0.0/24, AvailabilityZone: us-east-1a}}
  E: {Type: "AWS::EC2::Subnet", Properties: {VpcId: {Ref: Vpc}, CidrBlock: 10.9.1.0/24, AvailabilityZone: us-east-1e}}
  Admin: {Type: "AWS::IAM::Role", Properties: {RoleName: Admin, AssumeRolePolicyDocument: {}}}
  Ops:
    Type: AWS::IAM::Role
    Properties:
      RoleName: Ops
      AssumeRolePolicyDocument: {Statement: [{Effect: Allow, Action: "sts:AssumeRole", Principal: {Service: eks.amazonaws.com}}]}
      ManagedPolicyArns: ["arn:aws:iam::aws:policy/AmazonS3ReadOnlyAccess"]
  Policy: {Type: "AWS::IAM::ManagedPolicy", Properties: {ManagedPolicyName: taken, PolicyDocument: {Version: "2012-10-17", Statement: [{Effect: Allow, Action: "ec2:Describe*", Resource: "*"}]}}}
  Profile: {Type: "AWS::IAM::InstanceProfile", Properties: {InstanceProfileName: taken, Roles: [{Ref: Admin}]}}
  Issuer: {Type: "AWS::IAM::OIDCProvider", Properties: {Url: "https://issuer.example.com", ClientIdList: [sts.amazonaws.com]}}
  Template: {Type: "AWS::EC2::LaunchTemplate", Properties: {LaunchTemplateName: own, LaunchTemplateData: {KeyName: ops}}}
  Logs: {Type: "AWS::Logs::LogGroup", Properties: {LogGroupName: /aws/eks/newcomer/cluster}}
`

// prepareAccount makes what the apps count on or collide with, and returns its ids as their settings.
func prepareAccount(t *testing.T, aws cloud) []string {
	t.Helper()
	_, err := aws.execute(cfntypes.ChangeSetTypeCreate, "existing", existingTemplate)
	require.NoError(t, err)
	_, err = aws.ec2.CreateKeyPair(t.Context(), &ec2api.CreateKeyPairInput{KeyName: new("ops")})
	require.NoError(t, err)
	ids, image := aws.physicalIDs("existing"), aws.parameter("/aws/service/eks/optimized-ami/1.35/amazon-linux-2023/x86_64/standard/recommended/image_id")
	return []string{"vpc=" + ids["Vpc"], "subnetA=" + ids["A"], "subnetE=" + ids["E"], "image=" + image, "template=" + ids["Template"]}
}

func planNewcomer(t *testing.T, plan *planner) {
	t.Log("a new app meets what the account has")
	aws := plan.aws
	_, err := aws.execute(cfntypes.ChangeSetTypeCreate, "shop", `
Resources:
  Web: {Type: "AWS::EKS::PodIdentityAssociation", Properties: {ClusterName: e2e_prod, Namespace: shop, ServiceAccount: web}}
`)
	require.NoError(t, err)
	nearlyFull := `{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"s3:GetObject","Resource":"arn:aws:s3:::a/` + strings.Repeat("a", 10100) + `"}]}`
	_, err = aws.iam.PutRolePolicy(t.Context(), &iam.PutRolePolicyInput{RoleName: new("Ops"), PolicyName: new("own"), PolicyDocument: &nearlyFull})
	require.NoError(t, err)
	aws.setQuota("eks", "L-1194D53C", 1)
	aws.setQuota("ec2", "L-1216C47A", 5)
	ids := aws.physicalIDs("existing")
	plan.run("newcomer").assertFinds(t, 1,
		expected{"fails already-exists guest", "the add-on coredns"},
		expected{"fails already-exists guest", "association for shop/web"},
		expected{"fails already-exists newcomer", "the log group " + ids["Logs"]},
		expected{"fails already-exists newcomer", "the role Admin"},
		expected{"fails already-exists newcomer", "the instance profile taken"},
		expected{"fails already-exists newcomer", ids["Issuer"]},
		expected{"fails already-exists newcomer", ids["Policy"]},
		expected{"fails quota-exceeded newcomer", "quota of clusters is 1"},
		expected{"fails quota-exceeded newcomer", "is 5. This group alone needs 6"},
		expected{"fails quota-exceeded guest", fmt.Sprintf("the role Ops have %d characters", len(nearlyFull))},
		expected{"fails resource-missing guest", "no version 7 of the launch template"},
		expected{"fails resource-missing newcomer", "no key pair gone"},
		expected{"fails resource-missing newcomer", "no security group sg-0123456789abcdef0"},
		expected{"warning subnet-refused newcomer", "DNS hostnames off"},
		expected{"fails image-mismatch newcomer", "is for x86_64, and m7g.large runs arm64"},
		expected{"fails subnet-refused newcomer", ids["E"] + " is in us-east-1e"},
		expected{"warning instance-type-not-offered newcomer", "m7g.large in us-east-1e."},
		expected{"warning subnet-without-way-out newcomer", ids["A"] + " has no default route"},
		expected{"warning subnet-without-way-out newcomer", ids["E"] + " has no default route"},
		expected{"warning role-policy-missing newcomer", "It has policies of your own"},
	)
	aws.setQuota("eks", "L-1194D53C", 100)
	aws.setQuota("ec2", "L-1216C47A", 1024)
}

func planTeardown(t *testing.T, plan *planner) {
	t.Log("a teardown names the other app, and what the cluster's controllers have made")
	aws := plan.aws
	volume, err := aws.ec2.CreateVolume(t.Context(), &ec2api.CreateVolumeInput{
		AvailabilityZone: new("us-east-1a"), Size: new(int32(1)), TagSpecifications: []ec2types.TagSpecification{{ResourceType: ec2types.ResourceTypeVolume, Tags: []ec2types.Tag{
			{Key: new("kubernetes.io/cluster/" + plannedCluster), Value: new("owned")}, {Key: new("kubernetes.io/created-for/pvc/name"), Value: new("data")},
		}}},
	})
	require.NoError(t, err)
	leaked, err := aws.ec2.CreateNetworkInterface(t.Context(), &ec2api.CreateNetworkInterfaceInput{
		SubnetId: &aws.cluster(plannedCluster).ResourcesVpcConfig.SubnetIds[0], Description: new("aws-K8S-i-0123456789abcdef0"),
	})
	require.NoError(t, err)
	plan.run("platform", "-destroy").assertFinds(t, 1,
		expected{"fails export-in-use cluster", "while team imports from it"},
		expected{"fails destroy-refused cluster", *leaked.NetworkInterface.NetworkInterfaceId},
		expected{"warning left-behind cluster", *volume.VolumeId},
	)
}
