package hazards

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/assembly"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/live"
)

var (
	stackStuckRule = declareForPlan("stack-stuck", "Fails", theDeploy, "A stack is in a state in which CloudFormation takes no update")
	busyRule       = declareForPlan("update-under-way", "Warning", theDeploy, "A stack, a cluster or a nodegroup is being changed, or its last change was left half done")
	notGivenRule   = declareForPlan("parameter-not-given", "Fails", theDeploy, "A template parameter has no default, no deployed value and none in `-parameters`")
	degradedRule   = declareForPlan("nodegroup-degraded", "Fails if the nodes are rolled and EKS does not excuse the issue; otherwise a warning", nodes, "A nodegroup that the deploy updates has a health issue")
)

func (p *plan) stackStates() {
	const deleteSteps = "Delete what the stack's events name as the cause, and destroy the stack."
	for _, s := range p.after.stacks {
		deployed, at := p.Stacks[s.Path], place{s, ""}
		if s.Parent != "" || !p.isOwn(s) {
			continue
		}
		if p.parametersGiven(s, deployed); deployed == nil {
			continue
		}
		switch status := deployed.Status; {
		case strings.HasSuffix(status, "_IN_PROGRESS"):
			p.report(busyRule, Warning, at, fmt.Sprintf("The stack is in %s, so the plan may have read a state that will not last.", status), "Wait until that has ended, and run the plan again.")
		case p.Destroys || !strings.HasSuffix(status, "_FAILED"):
		case status == "UPDATE_ROLLBACK_FAILED":
			p.report(stackStuckRule, Fails, at, "The stack is in UPDATE_ROLLBACK_FAILED, and takes no update until its rollback has ended.",
				"Mend what the stack's events name, and run `cdk rollback`. Its --orphan skips a resource that cannot go back.")
		case status == "DELETE_FAILED":
			p.report(stackStuckRule, Fails, at, "The stack is in DELETE_FAILED, and can only be deleted.", deleteSteps)
		case status == "ROLLBACK_FAILED":
			p.report(busyRule, Warning, at, "The stack is in ROLLBACK_FAILED. The CDK CLI deletes it and creates it anew, which the plan has not judged.", deleteSteps+" Then run the plan again.")
		default:
			p.report(busyRule, Warning, at, fmt.Sprintf("The stack is in %s, so its resources may not be what its template says.", status), "Run `cdk rollback`, and then the plan again.")
		}
	}
}

func (p *plan) parametersGiven(s *stack, deployed *Deployed) {
	declared := assembly.Object(s.Template["Parameters"])
	for _, name := range check.SortedKeys(declared) {
		isHidden := deployed != nil && slices.Contains(deployed.Hidden, name)
		if assembly.Object(declared[name])["Default"] == nil && !isHidden && p.templateParameter(p.after, s.Stack, name).IsAbsent() {
			p.report(notGivenRule, Fails, place{s, name}, "The parameter has no value. The CDK CLI stops at this stack, after it has deployed those before it.",
				fmt.Sprintf("Give both the plan and the deploy --parameters %s:%s=VALUE.", s.Name, name))
		}
	}
}

func (p *plan) underWay(r *resource, status string) {
	if r.updates() && slices.Contains([]string{"CREATING", "UPDATING", "DELETING"}, status) {
		p.report(busyRule, Warning, r.place, fmt.Sprintf("The status of %s is %s, and EKS refuses a second change meanwhile.", r.title(), status), "Wait until it is ACTIVE.")
	}
}

// excusedIssues are those with which EKS still rolls a nodegroup, as its refusal lists them.
var excusedIssues = []string{"AsgInstanceLaunchFailures", "InstanceLimitExceeded", "InsufficientFreeAddresses", "ClusterUnreachable", "Ec2LaunchTemplateVersionMismatch"}

func (p *plan) degraded(r *resource, issues []live.HealthIssue) {
	for _, issue := range issues {
		severity := Warning
		if p.compared[keyOf(nodesRolledRule, r.place)] && !slices.Contains(excusedIssues, issue.Code) {
			severity = Fails
		}
		if r.updates() {
			p.report(degradedRule, severity, r.place, fmt.Sprintf("The group has the health issue %s, which can stop its update. EKS says: %s", issue.Code, short(issue.Message)),
				"Mend that first, or add a new group and remove this one.")
		}
	}
}
