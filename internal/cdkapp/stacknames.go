package cdkapp

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/ekskit/ekskit/internal/facts"
)

func (s Site) claimName() { Declare(s, &facts.StackName{Name: s.Stack.Name}) }

// claimOtherNames finds the stacks of a stage that hold nothing of this library's, and have the name of one that does.
func (r *registry) claimOtherNames(scope constructs.Node) {
	for _, child := range *scope.Children() {
		switch child := child.(type) {
		case awscdk.Stack:
			if _, known := located[child]; !known && len(facts.Everywhere[*facts.StackName](r.facts.At(nil, ""), *child.StackName())) > 0 {
				r.stack(child)
			}
		case awscdk.Stage:
		default:
			r.claimOtherNames(child.Node())
		}
	}
}
