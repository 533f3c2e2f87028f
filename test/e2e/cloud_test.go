package e2e_test

import (
	"context"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	cfntypes "github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	ec2api "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/rds"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// cloud reads the emulator through the service APIs, because a green deploy alone proves nothing.
type cloud struct {
	t           testing.TB
	port        string
	cfn         *cloudformation.Client
	eks         *eks.Client
	iam         *iam.Client
	autoscaling *autoscaling.Client
	ec2         *ec2api.Client
	ssm         *ssm.Client
	rds         *rds.Client
	elb         *elb.Client
}

func newCloud(t testing.TB, port, region string) cloud {
	t.Helper()
	config := aws.Config{
		Region: region, BaseEndpoint: aws.String("http://127.0.0.1:" + port), RetryMaxAttempts: 1,
		Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
			return aws.Credentials{AccessKeyID: "test", SecretAccessKey: "test"}, nil
		}),
	}
	return cloud{
		t, port, cloudformation.NewFromConfig(config), eks.NewFromConfig(config), iam.NewFromConfig(config),
		autoscaling.NewFromConfig(config), ec2api.NewFromConfig(config), ssm.NewFromConfig(config), rds.NewFromConfig(config), elb.NewFromConfig(config),
	}
}

func (c cloud) export(name string) string {
	c.t.Helper()
	list, err := c.cfn.ListExports(c.t.Context(), nil)
	require.NoError(c.t, err)
	i := slices.IndexFunc(list.Exports, func(e cfntypes.Export) bool { return *e.Name == name })
	require.GreaterOrEqual(c.t, i, 0, "no export %s", name)
	return *list.Exports[i].Value
}

// An event is one resource that a deploy created, updated or deleted, or failed to.
type event struct{ action, logicalID, physicalID, resourceType, properties string }

// events returns what has happened to a stack's resources, oldest first.
func (c cloud) events(stack string) []event {
	c.t.Helper()
	list, err := c.cfn.DescribeStackEvents(c.t.Context(), &cloudformation.DescribeStackEventsInput{StackName: &stack})
	require.NoError(c.t, err)
	var events []event
	for _, e := range slices.Backward(list.StackEvents) {
		if kind := *e.ResourceType; kind != "AWS::CloudFormation::Stack" && kind != "AWS::CDK::Metadata" {
			events = append(events, event{
				strings.TrimSuffix(string(e.ResourceStatus), "_COMPLETE"), *e.LogicalResourceId, aws.ToString(e.PhysicalResourceId), kind, aws.ToString(e.ResourceProperties),
			})
		}
	}
	return events
}

// during returns the events that a step adds to a stack.
func (c cloud) during(stack string, step func()) []event {
	c.t.Helper()
	before := len(c.events(stack))
	step()
	return c.events(stack)[before:]
}

func (c cloud) stackStatus(stack string) cfntypes.StackStatus {
	c.t.Helper()
	return c.stack(stack).StackStatus
}

func (c cloud) cluster(name string) *ekstypes.Cluster {
	c.t.Helper()
	described, err := c.eks.DescribeCluster(c.t.Context(), &eks.DescribeClusterInput{Name: &name})
	require.NoError(c.t, err)
	return described.Cluster
}

func (c cloud) nodegroupNames(cluster string) []string {
	c.t.Helper()
	list, err := c.eks.ListNodegroups(c.t.Context(), &eks.ListNodegroupsInput{ClusterName: &cluster})
	require.NoError(c.t, err)
	return list.Nodegroups
}

// nodegroup finds a group by the start of its generated name, which is the stack's name and the logical id.
func (c cloud) nodegroup(cluster, prefix string) *ekstypes.Nodegroup {
	c.t.Helper()
	names := slices.DeleteFunc(c.nodegroupNames(cluster), func(name string) bool { return !strings.HasPrefix(name, prefix) })
	require.Len(c.t, names, 1, prefix)
	described, err := c.eks.DescribeNodegroup(c.t.Context(), &eks.DescribeNodegroupInput{ClusterName: &cluster, NodegroupName: &names[0]})
	require.NoError(c.t, err)
	return described.Nodegroup
}

func (c cloud) policyNames(role string) (managed, inline []string) {
	c.t.Helper()
	attached, err := c.iam.ListAttachedRolePolicies(c.t.Context(), &iam.ListAttachedRolePoliciesInput{RoleName: &role})
	require.NoError(c.t, err)
	for _, policy := range attached.AttachedPolicies {
		managed = append(managed, *policy.PolicyName)
	}
	embedded, err := c.iam.ListRolePolicies(c.t.Context(), &iam.ListRolePoliciesInput{RoleName: &role})
	require.NoError(c.t, err)
	return managed, embedded.PolicyNames
}

func (c cloud) assertOnlyBootstrapIsLeft() {
	c.t.Helper()
	stacks, err := c.cfn.DescribeStacks(c.t.Context(), nil)
	require.NoError(c.t, err)
	assert.Len(c.t, stacks.Stacks, 1)
	clusters, err := c.eks.ListClusters(c.t.Context(), nil)
	require.NoError(c.t, err)
	assert.Empty(c.t, clusters.Clusters)
	assert.Empty(c.t, c.scalingGroups())
	roles, err := c.iam.ListRoles(c.t.Context(), nil)
	require.NoError(c.t, err)
	for _, role := range roles.Roles {
		assert.Regexp(c.t, "^cdk-", *role.RoleName)
	}
}

// managedPolicies returns the documents of the policies attached to a role.
func (c cloud) managedPolicies(role string) (documents []json.RawMessage) {
	c.t.Helper()
	attached, err := c.iam.ListAttachedRolePolicies(c.t.Context(), &iam.ListAttachedRolePoliciesInput{RoleName: &role})
	require.NoError(c.t, err)
	for _, policy := range attached.AttachedPolicies {
		version, err := c.iam.GetPolicyVersion(c.t.Context(), &iam.GetPolicyVersionInput{PolicyArn: policy.PolicyArn, VersionId: aws.String("v1")})
		require.NoError(c.t, err)
		require.True(c.t, version.PolicyVersion.IsDefaultVersion, "no policy is ever edited")
		document, err := url.PathUnescape(*version.PolicyVersion.Document)
		require.NoError(c.t, err)
		documents = append(documents, json.RawMessage(document))
	}
	return documents
}
