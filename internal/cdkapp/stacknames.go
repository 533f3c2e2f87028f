package cdkapp

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/ekskit/ekskit/internal/check"
)

type stackName struct{}

// claimName catches two stacks of one name. That is an error only when a platform arrived at the name by accident:
// a name that was given twice may be for stacks that are deployed with different credentials.
func (s Site) claimName() {
	first, taken := First[stackName](s, s.Stack.Name)
	Declare(s, s.Stack.Name, stackName{})
	if !taken {
		return
	}
	s.Later(func(l *check.List) { // by then a platform has set NamePrefix
		const cause = "the stack %s is also named %s, and whichever deploys second to one account and region deletes the other's resources. %s"
		if here, there := s.Stack, first.Site.Stack; here.Stage == there.Stage && here.NamePrefix != there.NamePrefix {
			l.Report(check.AlreadyDeclared, "", cause, there.Path, here.Name, "Change the id, the key or the StackName of one."+stateEnvironments)
		} else {
			l.Report(check.NameMayCollide, "", cause, there.Path, here.Name, "Give one another StackName, or acknowledge this if they never meet.")
		}
	})
}

// claimOtherNames finds the stacks of a stage that hold nothing of this library's, and have the name of one that does.
func (r *registry) claimOtherNames(scope constructs.Node) {
	for _, child := range *scope.Children() {
		switch child := child.(type) {
		case awscdk.Stack:
			if _, known := located[child]; !known && len(Everywhere[stackName](Site{registry: r}, *child.StackName())) > 0 {
				r.stack(child)
			}
		case awscdk.Stage:
		default:
			r.claimOtherNames(child.Node())
		}
	}
}
