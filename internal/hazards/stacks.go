package hazards

import (
	"fmt"
	"path"
	"reflect"
	"slices"

	"github.com/ekskit/ekskit/internal/assembly"
)

var (
	stackMovedRule   = declare("stack-moved", "Fails", theDeploy, "A stack that a cluster depends on gets another name, account or region")
	stackRemovedRule = declare("stack-removed", "Warning", varies, "A stack leaves the app, and holds something that a cluster still depends on")
)

func (c *comparison) stacks() {
	for _, old := range c.before.stacks {
		if updated := old.counterpart; updated != nil {
			c.stackAddress(old, updated)
			c.unseenParts(old, updated)
		}
	}
}

func (s *stack) address() string { return path.Join(s.Account, s.Region, s.Name) }

// stackAddress reports a stack that now deploys somewhere else, which CloudFormation takes for a new one.
func (c *comparison) stackAddress(old, updated *stack) {
	was, is := old.address(), updated.address()
	if was != is && old.Parent == "" && old.Format != 0 && updated.Format != 0 && slices.ContainsFunc(old.resources, func(r *resource) bool { return isOfEKS(r.Type) || r.isNeeded() }) {
		c.report(stackMovedRule, Fails, place{updated, ""},
			fmt.Sprintf("The stack deploys as %s instead of %s. That creates a second copy beside the first, whose names it may need.", is, was),
			"Keep the stack's name, account and region. To move for good, deploy the new stack under another id, move the workloads, then destroy the old one.")
	}
}

// unseenParts reports a change that may reach a cluster through a template that the comparison does not have.
func (c *comparison) unseenParts(old, updated *stack) {
	const nestedSteps = "Give both sides the nested stack's template."
	if old.borrowed || updated.borrowed {
		c.reportFor(theCluster, unjudgedChangeRule, Warning, place{updated, ""}, "Only one side has this nested stack's template, so it is taken to be unchanged.", nestedSteps)
	}
	for _, r := range old.resources {
		if r.Type != nestedStackKind {
			continue
		}
		if r.settled = true; r.Nested() == nil && r.isDeleted() {
			c.reportFor(theCluster, unjudgedRemovalRule, Warning, r.place, "This nested stack is deleted, and its template is not in sight.", nestedSteps)
		} else if r.Nested() == nil && r.counterpart != nil && len(r.changed("TemplateURL", "Parameters")) > 0 {
			c.reportFor(theCluster, unjudgedChangeRule, Warning, r.counterpart.place, "This nested stack changes, and its template is not in sight.", nestedSteps)
		}
	}
	if (old.hasMacro() || updated.hasMacro()) && !reflect.DeepEqual(old.Template, updated.Template) {
		c.reportFor(theCluster, unjudgedChangeRule, Warning, place{updated, ""}, "The template changes, and a macro rewrites it at deploy time, so the findings may be incomplete.",
			"Compare the processed templates, or read the change set.")
	}
}

// hasMacro leaves out AWS's own transforms, which add functions or resources and change no other.
func (s *stack) hasMacro() bool {
	transforms, isList := s.Template["Transform"].([]any)
	if !isList && s.Template["Transform"] != nil {
		transforms = []any{s.Template["Transform"]}
	}
	return assembly.Object(s.Template["Resources"])["Fn::Transform"] != nil || slices.ContainsFunc(transforms, func(transform any) bool {
		name, _ := transform.(string)
		return !hasAnyPrefix(name, "AWS::LanguageExtensions", "AWS::Serverless", "AWS::SecretsManager")
	})
}

// removedStacks reports what a later `cdk destroy` takes from a cluster that stays.
func (c *comparison) removedStacks() {
	held := map[*stack][]*resource{}
	for _, r := range c.before.resources {
		if r.stack.isUnpaired() && r.reliance != nil && !r.settled {
			held[r.stack.top()] = append(held[r.stack.top()], r)
		}
	}
	for _, old := range c.before.stacks {
		if len(held[old]) == 0 {
			continue
		}
		// What is lost for good comes first: nodes and data, then the parts of the cluster, then what they need.
		rank := func(r *resource) int {
			return slices.Index([]bool{r.hasPool() || holdsData(r.Type), r.Type == chartKind || r.Type == addonKind, isOfEKS(r.Type), true}, true)
		}
		slices.SortStableFunc(held[old], func(a, b *resource) int { return rank(a) - rank(b) })
		var titles []string
		for _, r := range held[old] {
			titles = append(titles, r.title())
		}
		c.reportFor(held[old][0].stake(), stackRemovedRule, Warning, place{old, ""},
			fmt.Sprintf("The stack leaves the app, and runs on until you destroy it. That deletes %s.", listed(titles)),
			"Deploy what takes over first, and move the workloads. Then destroy the stack from the old version of the app.")
	}
}
