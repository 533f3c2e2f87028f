package autoscaler_test

import (
	"fmt"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/jsii-runtime-go"

	"github.com/ekskit/ekskit/constructs/autoscaler"
	"github.com/ekskit/ekskit/constructs/eks"
)

// The stack creates the autoscaler's role, and GitOps installs the chart with these values.
func ExampleNew() {
	stack := awscdk.NewStack(awscdk.NewApp(nil), jsii.String("addons"), &awscdk.StackProps{Env: &awscdk.Environment{Region: jsii.String("eu-west-1")}})
	cluster := eks.ImportCluster(stack, "Cluster", &eks.ImportProps{Name: "prod", Version: "1.35"})

	fmt.Print(autoscaler.New(stack, "Autoscaler", cluster, nil).HelmValues())
	// Output:
	// autoDiscovery:
	//   clusterName: prod
	// awsRegion: eu-west-1
	// image:
	//   tag: v1.35.2
	// rbac:
	//   serviceAccount:
	//     name: cluster-autoscaler
}
