package deployed

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/ekskit/ekskit/internal/assembly"
	"github.com/ekskit/ekskit/internal/cfn"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/contract"
	"github.com/ekskit/ekskit/internal/live"
)

// producers returns the stacks whose values the deploy's own stacks read. It also reads their SSM parameters, all at once.
func (r *reader) producers() (stacks []*live.Stack) {
	exporters := map[string]*live.Stack{}
	for _, stack := range r.listed {
		for name := range stack.Exports {
			exporters[name] = stack
		}
	}
	var parameters []string
	for _, read := range slices.Concat(reads(r.Before), reads(r.After)) {
		switch cluster, _, isContract := contract.Parse(read.Name); {
		case read.Source == cfn.FromStackOutput:
			stacks = append(stacks, r.byName[read.Stack])
		case read.Source == cfn.FromExport:
			stacks = append(stacks, exporters[read.Name])
		case cfn.TextOf(read.Name).Kind() == cfn.Text:
			if parameters = append(parameters, read.Name); isContract {
				stacks = append(stacks, exporters[contract.ClusterName.Name(cluster)])
			}
		}
	}
	r.Account.Parameter.Warm(parameters...)
	return r.roots(stacks)
}

func reads(templates []assembly.Stack) (all []cfn.Lookup) {
	var stacks []*cfn.Stack
	for _, template := range templates {
		stacks = append(stacks, &cfn.Stack{Stack: template, Key: template.Path})
	}
	_ = cfn.NewApp(stacks, nil).Evaluate() // the comparison reports a template that passes a limit
	for _, stack := range stacks {
		all = append(all, stack.Reads...)
	}
	return all
}

// consumers returns the stacks that import an export, or read an SSM parameter, of a stack that may change.
func (r *reader) consumers() (stacks []*live.Stack) {
	changing, parameters := r.changing(), map[string]bool{}
	for _, template := range r.Before {
		if stack := r.Stacks[template.Path]; stack != nil && (changing[stack.ID] || template.Parent != "") {
			for _, id := range resourcesOf(template, "AWS::SSM::Parameter") {
				parameters[stack.Resources[id]] = true
			}
		}
	}
	var exports []string
	for _, stack := range r.listed {
		if changing[cmp.Or(stack.RootID, stack.ID)] {
			exports = append(exports, check.SortedKeys(stack.Exports)...)
		}
		for key := range stack.Resolved {
			if name := stack.Parameters[key]; name != "" && parameters[name] {
				stacks = append(stacks, stack)
			}
		}
	}
	r.Account.Importers.Warm(exports...)
	for _, export := range exports {
		names, err := r.Account.Importers(export)
		if err != nil {
			r.unread("the stacks that import "+export, err)
		}
		for _, name := range names {
			stacks = append(stacks, r.byName[name])
		}
	}
	return r.roots(stacks)
}

// changing returns the ids of the deployed stacks that the deploy may update. A nested stack's change shows in its parent.
func (r *reader) changing() map[string]bool {
	updated, changing := map[string]assembly.Stack{}, map[string]bool{}
	for _, template := range r.After {
		updated[template.Path] = template
	}
	for _, template := range r.Before {
		if stack := r.Stacks[template.Path]; stack != nil && !stack.Unread && template.Parent == "" {
			changing[stack.ID] = template.Template["Parameters"] != nil || !reflect.DeepEqual(template.Template, updated[template.Path].Template)
		}
	}
	return changing
}

// roots leaves out nil, and takes each nested stack's root in its place.
func (r *reader) roots(stacks []*live.Stack) (roots []*live.Stack) {
	for _, stack := range stacks {
		if stack != nil {
			roots = append(roots, cmp.Or(r.byID[stack.RootID], stack))
		}
	}
	return roots
}

func namedRoles(stacks []assembly.Stack) map[string]bool {
	names := map[string]bool{}
	for _, stack := range stacks {
		for _, id := range resourcesOf(stack, "AWS::IAM::Role") {
			role := assembly.Object(assembly.Object(stack.Template["Resources"])[id])
			name, _ := assembly.Object(role["Properties"])["RoleName"].(string)
			names[name] = true
		}
	}
	return names
}
