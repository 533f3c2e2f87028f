package karpenter_test

import (
	"fmt"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/jsii-runtime-go"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/karpenter"
)

// During an upgrade, the controller's role has the policies of both releases, so either release can run.
// 1.14 needs the same grants as 1.13.
func ExampleNew() {
	stack := awscdk.NewStack(awscdk.NewApp(nil), jsii.String("karpenter"), nil)
	cluster := eks.ImportCluster(stack, "Cluster", &eks.ImportProps{Name: "prod", Version: "1.35"})

	k := karpenter.New(stack, "Karpenter", cluster, &karpenter.Props{Version: "1.14.1", AlsoAllow: []string{"1.12.2"}})

	for _, policy := range k.CfnManagedPolicies() {
		fmt.Println(*policy.Node().Id())
	}
	// Output:
	// Policy1v13Ec2
	// Policy1v13Other
	// Policy1v12Ec2
	// Policy1v12Other
}
