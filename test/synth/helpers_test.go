// Package synth_test checks the templates that the constructs make. It is one package because each starts Node.
package synth_test

import (
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"github.com/ekskit/ekskit/constructs/eks"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

func TestMain(m *testing.M) { st.Main(m) }

const (
	account     = "111122223333"
	adminArn    = "arn:aws:iam::111122223333:role/Admin"
	pathedRole  = "arn:aws:iam::111122223333:role/eks/nodes"
	keyArn      = "arn:aws:kms:us-east-1:111122223333:key/1234abcd-12ab-34cd-56ef-1234567890ab"
	imageID     = "ami-0123456789abcdef0"
	readObjects = `{"Effect": "Allow", "Action": "s3:GetObject", "Resource": "arn:aws:s3:::input/*"}`
	awsPolicy   = "arn:${AWS::Partition}:iam::aws:policy/"
)

var twoSubnets = []eks.Subnet{{ID: "subnet-0123456789abcdef0", Zone: "us-east-1a"}, {ID: "subnet-0123456789abcdef1", Zone: "us-east-1b"}}

// prod makes a cluster that raises no warning, after any edits to its props.
func prod(scope constructs.Construct, edits ...func(*eks.ClusterProps)) *eks.Cluster {
	props := eks.ClusterProps{Name: "prod", Version: "1.35", Admins: []string{adminArn}}
	for _, edit := range edits {
		edit(&props)
	}
	return eks.NewCluster(scope, "Cluster", &props)
}

func importProd(scope constructs.Construct) eks.ICluster {
	return eks.ImportCluster(scope, "Cluster", &eks.ImportProps{Name: "prod", Version: "1.35"})
}

// workers returns an app with one stack, "workers", and a cluster imported into it.
func workers(t *testing.T) (awscdk.App, awscdk.Stack, eks.ICluster) {
	t.Helper()
	app := st.App(t)
	stack := st.Stack(app, "workers")
	return app, stack, importProd(stack)
}

func synthNodegroup(t *testing.T, props eks.NodegroupProps) (nodegroup, template st.Resource, assembly st.Assembly) {
	t.Helper()
	app, stack, cluster := workers(t)
	eks.NewNodegroup(stack, "Nodes", cluster, &props)
	assembly = st.Synth(t, app)
	return assembly.Templates["workers"].One(t, "EKS::Nodegroup"), assembly.Templates["workers"].One(t, "EC2::LaunchTemplate"), assembly
}

func synthCluster(t *testing.T, edits ...func(*eks.ClusterProps)) (st.Template, st.Assembly) {
	t.Helper()
	app := st.App(t)
	prod(st.Stack(app, "cluster"), edits...)
	assembly := st.Synth(t, app)
	return assembly.Templates["cluster"], assembly
}

func allow(action, resource string) awsiam.PolicyStatement {
	return awsiam.NewPolicyStatement(&awsiam.PolicyStatementProps{Actions: jsii.Strings(action), Resources: jsii.Strings(resource)})
}

func roleFor(scope constructs.Construct, id, service string) awsiam.Role {
	return awsiam.NewRole(scope, &id, &awsiam.RoleProps{AssumedBy: awsiam.NewServicePrincipal(&service, nil)})
}
