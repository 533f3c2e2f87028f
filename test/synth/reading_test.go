package synth_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseksv2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/cloudformationinclude"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/kubectl"
	"github.com/ekskit/ekskit/internal/values"
	"github.com/ekskit/ekskit/stacks"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

// Reading the user's objects must never change or refuse them.

type lazyText struct{ text *string }

func (l *lazyText) Produce() *string { return new(*l.text) }

func TestObjectsAreReadOnlyAfterTheirAspects(t *testing.T) {
	app := st.App(t)
	earlier := st.Stack(awscdk.NewStage(app, new("earlier"), nil), "stack")
	eks.NewNodegroup(earlier, "Nodes", importProd(earlier), nil)

	stack := st.Stack(app, "later")
	cluster, value := importProd(stack), &lazyText{}
	lazy := awscdk.Lazy_String(value, nil)
	statement := allow("ec2:*", "arn:aws:ec2:*:*:volume/*")
	role := awsiam.NewRole(stack, new("Own"), &awsiam.RoleProps{
		AssumedBy: awsiam.NewServicePrincipal(new("ec2.amazonaws.com"), nil), Description: lazy,
		InlinePolicies: &map[string]awsiam.PolicyDocument{"a": awsiam.NewPolicyDocument(&awsiam.PolicyDocumentProps{Statements: &[]awsiam.PolicyStatement{statement}})},
	})
	eks.NewNodeRole(stack, "Role", cluster, &eks.NodeRoleProps{ExistingRole: role, AccessEntry: eks.AccessEntryCreate})
	ownTemplate(stack, cluster, &awsec2.LaunchTemplateProps{KeyPair: awsec2.KeyPair_FromKeyPairName(stack, new("Key"), lazy)})
	kubectl.New(stack, "Kubectl", cluster, withKubectl()).AddHelmChart(new("Chart"), &awseksv2.HelmChartOptions{Chart: new("a"), Values: &values.Tree{"a": lazy}})
	awscdk.Aspects_Of(stack).Add(&aspect{func(node constructs.IConstruct) {
		if *node.Node().Id() == "Own" {
			value.text = new("final")
			statement.AddActions(new("ecr:BatchGetImage"))
		}
	}}, nil)

	assembly := st.Synth(t, app)
	assert.Empty(t, assembly.Warnings)
	assert.Equal(t, 3, strings.Count(assembly.Templates["later"].Text, "final"))
}

func TestFunctionsInAnOwnRoleAreUnknown(t *testing.T) {
	app, stack, cluster := workers(t)
	file := filepath.Join(t.TempDir(), "roles.json")
	const trust = `"AssumeRolePolicyDocument": {"Statement": {"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": "ec2.amazonaws.com"}}}`
	require.NoError(t, os.WriteFile(file, []byte(`{
		"Parameters": {"Arns": {"Type": "CommaDelimitedList"}}, "Conditions": {"Here": {"Fn::Equals": [{"Ref": "AWS::Region"}, "eu-west-1"]}},
		"Resources": {
			"A": {"Type": "AWS::IAM::Role", "Properties": {`+trust+`, "ManagedPolicyArns": {"Ref": "Arns"}}},
			"B": {"Type": "AWS::IAM::Role", "Properties": {`+trust+`, "Policies": [{"Fn::If": ["Here",
				{"PolicyName": "a", "PolicyDocument": {"Statement": `+readObjects+`}}, {"Ref": "AWS::NoValue"}]}]}}
		}}`), 0o600))
	included := cloudformationinclude.NewCfnInclude(stack, new("Included"), &cloudformationinclude.CfnIncludeProps{TemplateFile: &file})
	for _, id := range []string{"A", "B"} {
		role := included.GetResource(&id).(awsiam.CfnRole)
		eks.NewNodeRole(stack, "Role"+id, cluster, &eks.NodeRoleProps{ExistingRoleArn: *role.AttrArn(), Name: *role.Ref(), AccessEntry: eks.AccessEntryCreate})
	}
	require.NoError(t, stacks.Synth(app))
	assert.Empty(t, idsAt(app))
}

func TestAnOwnRolesNameHidesNoCollision(t *testing.T) {
	app, stack, cluster := workers(t)
	own := awsiam.NewRole(stack, new("Own"), &awsiam.RoleProps{AssumedBy: awsiam.NewServicePrincipal(new("pods.eks.amazonaws.com"), nil).WithSessionTags(), RoleName: new("x")})
	eks.NewPodIdentity(stack, "Pod", cluster, &eks.PodIdentityProps{Namespace: "a", ServiceAccount: "a", ExistingRole: own})
	eks.NewNodeRole(stack, "A", cluster, &eks.NodeRoleProps{Name: "x"})
	eks.NewNodeRole(stack, "B", cluster, &eks.NodeRoleProps{Name: "x"})
	st.Refused(t, app, "already-declared")
}

func TestPoliciesOfTwoRegionsOnlyWarnOfTheirSum(t *testing.T) {
	app := st.App(t)
	large := `{"Effect": "Allow", "Action": "s3:GetObject", "Resource": "arn:aws:s3:::` + strings.Repeat("a", 6000) + `"}`
	for _, region := range []string{"eu-west-1", "eu-west-2"} {
		stack := st.StackIn(app, region, account, region)
		eks.NewNodeRole(stack, "Role", importProd(stack), &eks.NodeRoleProps{ExistingRoleArn: adminArn, InlinePolicies: map[string]string{"a": large}})
	}
	st.Warned(t, app, "inline-policy-size-likely")
}

func TestALaterStagesTemplateJoinsAFailingReport(t *testing.T) {
	app := st.App(t)
	for _, name := range []string{"dev", "live"} {
		stack := st.Stack(awscdk.NewStage(app, &name, nil), "nodes")
		ownTemplate(stack, importProd(stack), &awsec2.LaunchTemplateProps{InstanceMetadataTags: new(true)})
	}
	assert.Contains(t, st.Refused(t, app, "template-refused"), "found 2 problems")
}
