package findings_test

import (
	"fmt"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/jsii-runtime-go"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/findings"
	"github.com/ekskit/ekskit/stacks"
)

func ExampleInError() {
	err := eks.NodegroupProps{Scaling: eks.Scaling{Min: 5, Max: 2}}.Validate()
	for _, finding := range findings.InError(err) {
		fmt.Println(finding.ID, finding.Field)
	}
	// Output: scaling-range Scaling
}

// Your own check fails synthesis in the same report as the library's.
func ExampleReport() {
	app := awscdk.NewApp(nil)
	stack := awscdk.NewStack(app, jsii.String("shop"), nil)
	findings.Report(stack, findings.Finding{ID: "cost-center", Field: "Tags", Text: "has no cost-center. Add the tag."})

	fmt.Println(stacks.Synth(app))
	// Output:
	// ekskit found 1 problem:
	//   shop: Tags: has no cost-center. Add the tag. [cost-center]
}
