package hazards

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/ekskit/ekskit/internal/assembly"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/live"
)

var notCheckedRule = declareForPlan("not-checked", "Not checked", theDeploy, "A call was denied or failed, so the checks that need it have not run")

// Deploy is a deploy or a teardown in one region of a live account.
type Deploy struct {
	Account *live.Account
	// Before holds what is deployed, and After what will be. A stack that is destroyed has an empty template.
	Before, After []assembly.Stack
	Destroys      bool
	// Given holds the template parameters of the deploy, by Name or stack:Name.
	Given map[string]string
	// Stacks describes those of Before, by path.
	Stacks map[string]*Deployed
	// RolesElsewhere holds the names of the roles that the deploy creates from other regions.
	RolesElsewhere map[string]bool
	Unread         []Unread
}

// Deployed is what the account says about a stack.
type Deployed struct {
	*live.Stack
	// Resources maps logical ids to physical ones.
	Resources map[string]string
	// Bystander marks a stack that the deploy leaves alone, and Unread one whose template is not known.
	Bystander, Unread bool
}

// Unread is something that could not be checked.
type Unread struct {
	What string
	Err  error
}

// plan is a comparison with the account at hand. Its rules run after the others, and may retract their findings.
type plan struct {
	*comparison
	Deploy
	// known maps the Strings of Unknown values to what the account has for them.
	known     map[string]string
	exporters map[string]*live.Stack
	// pending holds the rules that wait for an answer.
	pending []func()
	// compared has the findings of the templates alone, and failing the places of those that block.
	compared, retracted map[findingAt]bool
	failing             map[findingAt]bool
}

type findingAt struct{ id, stack, resource string }

func keyOf(rule *Rule, at place) findingAt { return findingAt{rule.ID, at.stack.Path, at.id} }

// Plan returns the comparison's findings for a deploy, and those that only the account can tell, worst first.
func Plan(d Deploy) ([]Finding, error) {
	p := &plan{
		comparison: &comparison{}, Deploy: d, exporters: map[string]*live.Stack{},
		compared: map[findingAt]bool{}, retracted: map[findingAt]bool{}, failing: map[findingAt]bool{},
	}
	p.plan, p.Unread = p, slices.Clone(d.Unread)
	listed, _ := d.Account.Stacks(live.All{}) // a failure is in Unread
	for _, stack := range listed {
		for name := range stack.Exports {
			p.exporters[name] = stack
		}
	}
	return p.find(d.Before, d.After)
}

func (p *plan) judge() {
	p.learnValues()
	compared := p.findings
	for _, f := range compared {
		p.compared[findingAt{f.ID, f.Stack, f.Resource}] = true
		p.failing[findingAt{"", f.Stack, f.Resource}] = p.failing[findingAt{"", f.Stack, f.Resource}] || f.Severity >= Fails
	}
	p.findings = nil
	rules := []func(){p.stackStates, p.publishedValues, p.teardown}
	if !p.Destroys {
		rules = []func(){p.stackStates, p.publishedValues, p.liveClusters, p.liveGroups, p.liveAddons, p.collisions, p.placements, p.existingRoles, p.prerequisites, p.quotas, p.inlinePolicies}
	}
	for _, rule := range rules {
		rule()
	}
	for ; len(p.pending) > 0; p.pending = p.pending[1:] {
		p.pending[0]()
	}
	stacks := p.after.byPath()
	for _, f := range compared {
		if !p.retracted[findingAt{f.ID, f.Stack, f.Resource}] && !p.retracted[findingAt{"", f.Stack, ""}] {
			p.findings = append(p.findings, p.withItsTime(f, stacks[f.Stack]))
		}
	}
	p.reportUnread()
}

// retract withdraws a finding of the templates alone, once the account has told better.
func (p *plan) retract(at place, rules ...*Rule) {
	for _, rule := range rules {
		p.retracted[keyOf(rule, at)] = true
	}
}

// withItsTime says so when a finding is about the next deploy of a stack that is not part of this one.
func (p *plan) withItsTime(f Finding, s *stack) Finding {
	if s == nil {
		return f
	}
	if r := p.after.resourceOf[s.Resource(f.Resource)]; r != nil && !p.isOwn(s) && r.updates() {
		f.Cause += " This stack is not part of the deploy. It reads a value that changes, and gets the new one at its own next deploy."
	}
	return f
}

// ask begins a call, and has the answer judged once the rules before it are done. So calls overlap, while rules run
// one at a time and in a fixed order. what completes "Not checked: ".
func ask[K comparable, V any](p *plan, what string, query live.Query[K, V], key K, judge func(V)) {
	askAll(p, what, query, []K{key}, func(answers []V) { judge(answers[0]) })
}

func askAll[K comparable, V any](p *plan, what string, query live.Query[K, V], keys []K, judge func([]V)) {
	go query.Warm(keys...)
	p.pending = append(p.pending, func() {
		answers := make([]V, len(keys))
		for i, key := range keys {
			var err error
			if answers[i], err = query(key); err != nil {
				p.Unread = append(p.Unread, Unread{what, err})
				return
			}
		}
		judge(answers)
	})
}

// reportUnread makes one finding of all that one kind of failure has hidden. Its Resource is the action.
func (p *plan) reportUnread() {
	failures, hidden := map[string]*live.Failure{}, map[string][]string{}
	for _, unread := range p.Unread {
		failure, _ := errors.AsType[*live.Failure](unread.Err)
		failure = cmp.Or(failure, &live.Failure{Action: "a call", Reason: live.Failed, Detail: unread.Err.Error()})
		key := failure.Action + " " + string(failure.Reason)
		failures[key], hidden[key] = cmp.Or(failures[key], failure), append(hidden[key], unread.What)
	}
	for _, key := range check.SortedKeys(failures) {
		failure, steps := failures[key], "Run the plan again, or check that yourself."
		if failure.Reason == live.Denied {
			steps = "Allow " + failure.Action + ", as the policy that `ekskit policy` prints does."
		}
		p.findings = append(p.findings, Finding{
			ID: notCheckedRule.ID, Severity: NotChecked, Resource: failure.Action, AtStake: theDeploy,
			Cause: fmt.Sprintf("The call %s in %s, so this was not checked: %s. The reason was: %s", failure.Reason, p.Account.Region, listed(sortedSet(hidden[key])), short(failure.Detail)),
			Steps: steps + " To go on without these checks, pass -accept " + notCheckedRule.ID + "::" + failure.Action + ".",
		})
	}
}

// isOwn holds for a stack that the deploy updates, creates or deletes.
func (p *plan) isOwn(s *stack) bool {
	deployed := p.Stacks[s.top().Path]
	return deployed == nil || !deployed.Bystander && !deployed.Unread
}

// own returns the resources of some kinds in the stacks of the deploy, as they will be.
func (p *plan) own(kinds ...string) (found []*resource) {
	for _, kind := range kinds {
		for _, r := range p.after.byKind[kind] {
			if p.isOwn(r.stack) && !r.clusterIsLost() && (kind != scalingKind || r.isSelfManaged()) {
				found = append(found, r)
			}
		}
	}
	return found
}

// updates reports whether the deploy creates a resource, or changes one of some properties. No paths stand for all.
func (r *resource) updates(paths ...string) bool {
	if !r.stays() {
		return true
	}
	return len(r.changed(paths...)) > 0 || len(paths) == 0 && !r.Properties().Equal(r.counterpart.Properties())
}
