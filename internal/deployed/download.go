package deployed

import (
	"cmp"
	"maps"

	"github.com/ekskit/ekskit/internal/assembly"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/hazards"
	"github.com/ekskit/ekskit/internal/live"
)

// tree is a deployed stack and its nested stacks. It is empty for a stack that is not deployed.
type tree struct {
	templates []assembly.Stack
	stacks    map[string]*hazards.Deployed
	// err is set when a template is missing. unread lists the lesser gaps.
	err    error
	unread []hazards.Unread
}

func (r *reader) download(info assembly.Info, stack *live.Stack, read live.Query[string, string]) tree {
	account := r.Account
	info.Account, info.Region, info.Tags, info.TerminationProtection = account.ID, account.Region, stack.Tags, stack.TerminationProtection
	go account.Resources.Warm(stack.ID)
	body, err := read(stack.ID)
	if err != nil {
		return tree{err: err}
	}
	template, err := assembly.Downloaded(info, body)
	if err != nil {
		return tree{err: &live.Failure{Action: "cloudformation:GetTemplate", Reason: live.Unusable, Detail: err.Error()}}
	}
	ids, unlisted := account.Resources(stack.ID)
	found := tree{templates: []assembly.Stack{template}, stacks: map[string]*hazards.Deployed{info.Path: {Stack: stack, Resources: ids}}}
	if unlisted != nil {
		found.unread = []hazards.Unread{{What: "the live resources of the stack " + info.Path, Err: unlisted}}
	}
	for _, id := range resourcesOf(template, "AWS::CloudFormation::Stack") {
		switch {
		case unlisted != nil:
			return tree{err: unlisted}
		case ids[id] == "": // its condition is false
			continue
		}
		nested := r.download(assembly.Info{Path: info.Path + "/" + id, Parent: info.Path}, cmp.Or(r.byID[ids[id]], &live.Stack{ID: ids[id], RootID: stack.ID}), read)
		if nested.err != nil {
			return nested
		}
		found.templates, found.unread = append(found.templates, nested.templates...), append(found.unread, nested.unread...)
		maps.Copy(found.stacks, nested.stacks)
	}
	return found
}

func resourcesOf(stack assembly.Stack, kind string) (ids []string) {
	resources := assembly.Object(stack.Template["Resources"])
	for _, id := range check.SortedKeys(resources) {
		if assembly.Object(resources[id])["Type"] == kind {
			ids = append(ids, id)
		}
	}
	return ids
}
