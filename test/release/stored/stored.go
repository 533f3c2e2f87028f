// Package stored is a program written against the released library. It sets every prop, and leaves each at its
// default somewhere too. Its templates are in testdata/stored.
//
// Nothing here is ever edited. For a new prop, add a stack.
package stored

import (
	"errors"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awskms"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"
)

const (
	iam      = "arn:aws:iam::111122223333:"
	boundary = iam + "policy/Boundary"
	provider = iam + "oidc-provider/oidc.eks.eu-west-1.amazonaws.com/id/EXAMPLE"
	keyArn   = "arn:aws:kms:eu-west-1:111122223333:key/1234abcd-12ab-34cd-56ef-1234567890ab"
	groupID  = "sg-0123456789abcdef0"
	imageID  = "ami-0123456789abcdef0"
	policy   = `{"Effect": "Allow", "Action": "s3:GetObject", "Resource": "arn:aws:s3:::amzn-s3-demo-bucket/*"}`
)

type (
	list = []string
	text = map[string]string
)

var tags = text{"team": "data"}

// Define adds every stack to app.
func Define(app awscdk.App) error {
	defaults(app)
	cluster := configuredCluster(app)
	nodegroups(app, cluster)
	images(app, cluster)
	roles(app, cluster)
	workloads(app, cluster)
	controllers(app, cluster)
	existingVpcs(app)
	imports(app)
	cdkClusters(app)
	staged(app)
	nested(app, cluster)
	imageVariants(app, cluster)
	autoscalerReleases(app)
	undoneSettings(app)
	externalCompute(app)
	otherCompute(app)
	networks(app)
	teams(app)
	addonControllers(app)
	nodeOptions(app)
	return errors.Join(fromFile(app), chartsAndManifests(app), fromMatchedFile(app), pinnedVersions(app))
}

func newStack(app awscdk.App, id string) awscdk.Stack {
	return awscdk.NewStack(app, &id, &awscdk.StackProps{Env: env()})
}

func env() *awscdk.Environment {
	return &awscdk.Environment{Account: jsii.String("111122223333"), Region: jsii.String("eu-west-1")}
}

func role(scope constructs.Construct, name string) awsiam.IRole {
	return awsiam.Role_FromRoleArn(scope, jsii.String("Existing"+name), jsii.String(iam+"role/"+name), nil)
}

func key(scope constructs.Construct) awskms.IKey {
	return awskms.Key_FromKeyArn(scope, jsii.String("Key"), jsii.String(keyArn))
}

func groups(scope constructs.Construct) []awsec2.ISecurityGroup {
	return []awsec2.ISecurityGroup{awsec2.SecurityGroup_FromSecurityGroupId(scope, jsii.String("Group"), jsii.String("sg-0123456789abcdef1"), nil)}
}

func layer(scope constructs.Construct) awslambda.ILayerVersion {
	return awslambda.LayerVersion_FromLayerVersionArn(scope, jsii.String("Layer"), jsii.String("arn:aws:lambda:eu-west-1:111122223333:layer:kubectl:1"))
}

func managed(name string) []awsiam.IManagedPolicy {
	return []awsiam.IManagedPolicy{awsiam.ManagedPolicy_FromAwsManagedPolicyName(&name)}
}

func statements() []awsiam.PolicyStatement {
	return []awsiam.PolicyStatement{awsiam.NewPolicyStatement(&awsiam.PolicyStatementProps{
		Actions: jsii.Strings("sqs:SendMessage"), Resources: jsii.Strings("arn:aws:sqs:eu-west-1:111122223333:jobs"),
	})}
}
