package hazards

import (
	"fmt"
	"strings"
)

var (
	stackStuckRule = declareForPlan("stack-stuck", "Fails", theDeploy, "A stack is in a state in which CloudFormation takes no update")
	busyRule       = declareForPlan("update-under-way", "Warning", theDeploy, "A stack, a cluster or a nodegroup is being changed, or its last change was left half done")
)

func (p *plan) stackStates() {
	for _, s := range p.after.stacks {
		deployed, at := p.Stacks[s.Path], place{s, ""}
		if deployed == nil || !p.isOwn(s) {
			continue
		}
		switch status := deployed.Status; {
		case strings.HasSuffix(status, "_IN_PROGRESS"):
			p.report(busyRule, Warning, at, fmt.Sprintf("The stack is in %s, so the plan may have read a state that will not last.", status), "Wait until that has ended, and run the plan again.")
		case p.Destroys || !strings.HasSuffix(status, "_FAILED"):
		case status == "UPDATE_ROLLBACK_FAILED":
			p.report(stackStuckRule, Fails, at, "The stack is in UPDATE_ROLLBACK_FAILED, and takes no update until its rollback has ended.",
				"Mend what the stack's events name, and run `cdk rollback`. Its --orphan skips a resource that cannot go back.")
		case status == "DELETE_FAILED", status == "ROLLBACK_FAILED":
			p.report(stackStuckRule, Fails, at, fmt.Sprintf("The stack is in %s, and can only be deleted.", status), "Delete what the stack's events name as the cause, and destroy the stack.")
		default:
			p.report(busyRule, Warning, at, fmt.Sprintf("The stack is in %s, so its resources may not be what its template says.", status), "Run `cdk rollback`, and then the plan again.")
		}
	}
}
