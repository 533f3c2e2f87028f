// Package deployed reads the stacks of an account that a deploy concerns: its own, and those of any app that they
// exchange values with. The result is what package hazards needs for a plan.
package deployed

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/ekskit/ekskit/internal/assembly"
	"github.com/ekskit/ekskit/internal/hazards"
	"github.com/ekskit/ekskit/internal/live"
	"github.com/ekskit/ekskit/internal/values"
)

// Request is a deploy or a teardown in one region.
type Request struct {
	// Selected holds what is deployed or destroyed. App holds all of the app's stacks, whose paths name them in findings.
	// Elsewhere holds the rest of the selection, in other regions.
	Selected, App, Elsewhere []assembly.Stack
	Destroy                  bool
	// Parameters holds the values that the deploy is given, by Name or stack:Name.
	Parameters map[string]string
}

type reader struct {
	Request
	hazards.Deploy
	// listed is every stack of the region. It is nil when the caller may not list them.
	listed       []*live.Stack
	byID, byName map[string]*live.Stack
	// paths has the path of each top-level stack that is in sight, by name.
	paths map[string]string
}

// Read fails only when CloudFormation gives no answer. What else it cannot read is in the result's Unread.
func Read(account *live.Account, request Request) (hazards.Deploy, error) {
	r := &reader{Request: request, paths: map[string]string{}, byID: map[string]*live.Stack{}, byName: map[string]*live.Stack{}, Deploy: hazards.Deploy{
		Account: account, Destroys: request.Destroy, Given: request.Parameters, Stacks: map[string]*hazards.Deployed{},
	}}
	var err error
	if r.listed, err = account.Stacks(live.All{}); err != nil {
		if failure, _ := errors.AsType[*live.Failure](err); failure != nil && failure.Reason == live.NoAnswer {
			return hazards.Deploy{}, fmt.Errorf("CloudFormation cannot be reached in %s; check the network and the region, or raise -timeout. %w", account.Region, failure)
		}
		r.unread("the stacks of other apps", err)
	}
	for _, stack := range r.listed {
		r.byID[stack.ID], r.byName[stack.Name] = stack, stack
	}
	r.RolesElsewhere = namedRoles(request.Elsewhere)
	r.readOwn()
	r.readOthers(slices.Concat(r.producers(), r.consumers()))
	assembly.Align(r.Before, r.After)
	for _, side := range [][]assembly.Stack{r.Before, r.After} {
		for i := range side { // unlike a loose template, a deployed one comes with its name and tags
			side[i].Format = assembly.Format
		}
	}
	return r.Deploy, nil
}

func (r *reader) unread(what string, err error) {
	r.Unread = append(r.Unread, hazards.Unread{What: what, Err: err})
}

// find returns a stack by its name, from the list if the caller may read that.
func (r *reader) find(name string) (*live.Stack, error) {
	if _, err := r.Account.Stacks(live.All{}); err != nil {
		return r.Account.Stack(name)
	}
	return r.byName[name], nil
}

// isEmpty holds for a stack that never got its resources. The CDK CLI creates it anew.
func isEmpty(stack *live.Stack) bool {
	return stack == nil || slices.Contains([]string{"REVIEW_IN_PROGRESS", "ROLLBACK_COMPLETE"}, stack.Status)
}

func (r *reader) readOwn() {
	var tops []assembly.Stack
	topOf, templates := map[string]string{}, map[string][]assembly.Stack{}
	for _, stack := range r.Selected {
		stack.Account, stack.Region = r.Account.ID, r.Account.Region
		if topOf[stack.Path] = topOf[stack.Parent]; stack.Parent == "" {
			tops, topOf[stack.Path], r.paths[stack.Name] = append(tops, stack), stack.Path, stack.Path
		}
		templates[topOf[stack.Path]] = append(templates[topOf[stack.Path]], stack)
	}
	for i, found := range atOnce(tops, func(top assembly.Stack) tree {
		stack, err := r.find(top.Name)
		if r.Destroy && stack != nil { // the list was seen to leave termination protection out
			stack, err = r.Account.Stack(top.Name)
		}
		if err != nil || isEmpty(stack) {
			return tree{err: err}
		}
		return r.download(top.Info, stack, r.Account.Template)
	}) {
		top := tops[i]
		switch {
		case found.err != nil: // it is taken to be unchanged, so that it raises nothing and its values still resolve
			r.unread("the stack "+top.Path, found.err)
			r.Before, r.After = append(r.Before, templates[top.Path]...), append(r.After, templates[top.Path]...)
			r.Stacks[top.Path] = &hazards.Deployed{Stack: &live.Stack{Name: top.Name}, Unread: true}
			continue
		case !r.Destroy:
			r.After = append(r.After, templates[top.Path]...)
		case len(found.templates) > 0:
			top.Template, top.Tags = values.Tree{}, found.templates[0].Tags
			r.After = append(r.After, top)
		}
		r.add(found)
	}
}

func (r *reader) add(found tree) {
	r.Before, r.Unread = append(r.Before, found.templates...), append(r.Unread, found.unread...)
	maps.Copy(r.Stacks, found.stacks)
}

// readOthers puts stacks on both sides as they are deployed.
func (r *reader) readOthers(stacks []*live.Stack) {
	pathOf, taken := map[string]string{}, map[string]bool{}
	for _, stack := range r.App {
		if taken[stack.Path] = true; stack.Region == "" || stack.Region == r.Account.Region {
			pathOf[stack.Name] = stack.Path
		}
	}
	slices.SortFunc(stacks, func(a, b *live.Stack) int { return strings.Compare(a.Name, b.Name) })
	stacks = slices.DeleteFunc(slices.Compact(stacks), func(stack *live.Stack) bool { return r.paths[stack.Name] != "" || isEmpty(stack) })
	for _, stack := range stacks {
		switch r.paths[stack.Name] = stack.Name; {
		case pathOf[stack.Name] != "" && r.Stacks[pathOf[stack.Name]] == nil:
			r.paths[stack.Name] = pathOf[stack.Name]
		case taken[stack.Name]:
			r.paths[stack.Name] += " (deployed)"
		}
	}
	for i, found := range atOnce(stacks, func(stack *live.Stack) tree {
		return r.download(assembly.Info{Path: r.paths[stack.Name], Name: stack.Name}, stack, r.Account.ExpandedTemplate)
	}) {
		if found.err != nil {
			r.unread("the effect on the stack "+stacks[i].Name, found.err)
			continue
		}
		for _, stack := range found.stacks {
			stack.Bystander = true
		}
		r.add(found)
		r.After = append(r.After, found.templates...)
	}
}

// atOnce keeps the order of its results. The account limits how many calls are under way.
func atOnce[From, To any](items []From, read func(From) To) []To {
	results := make([]To, len(items))
	var group sync.WaitGroup
	for i, item := range items {
		group.Go(func() { results[i] = read(item) })
	}
	group.Wait()
	return results
}
