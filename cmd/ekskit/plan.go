package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/cmd/ekskit/internal/account"
	"github.com/ekskit/ekskit/internal/assembly"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/deployed"
	"github.com/ekskit/ekskit/internal/hazards"
	"github.com/ekskit/ekskit/internal/report"
	"github.com/ekskit/ekskit/test/changes"
)

var planCommand = command{
	name: "plan", arguments: "[flags] [cdk.out] [STACK...]", summary: "Says what deploying or destroying the app does to the live account",
	details: `
Run ` + "`cdk synth`" + ` first. A STACK is a path, a name, or a pattern such as 'prod/**'; without one, the plan covers all.
The exit code is 1 for a change that will fail or cause an outage, or when something could not be checked.
It is 2 for the wrong account, no credentials, no answer, or input that cannot be read.`,
	define: func(flags *flag.FlagSet) action {
		p := &planner{account: accountFlags(flags), parameters: map[string]string{}}
		p.report.Register(flags)
		flags.BoolVar(&p.destroy, "destroy", false, "plan a teardown of the stacks, in place of a deploy")
		flags.BoolVar(&p.exclusively, "exclusively", false, "leave out the stacks that the CDK CLI adds for their dependencies")
		flags.Func("parameters", "a template parameter of the deploy, as `[stack:]Name=value`; repeat the flag for more", func(setting string) error {
			name, value, found := strings.Cut(setting, "=")
			if p.parameters[name] = value; !found || name == "" {
				return errors.New("write Name=value")
			}
			return nil
		})
		return p.run
	},
}

type planner struct {
	account              *account.Options
	report               report.Options
	destroy, exclusively bool
	parameters           map[string]string
}

func (p *planner) run(ctx context.Context, arguments []string, out streams) (blocked bool, err error) {
	folder, patterns := splitFolder(arguments)
	app, err := readAssembly(cmp.Or(folder, defaultFolder()))
	if err != nil {
		return false, err
	}
	stacks, err := p.selected(app, patterns)
	if err != nil {
		return false, err
	}
	session, err := connect(ctx, *p.account, stacks)
	if err != nil {
		return false, err
	}
	byRegion := map[string][]assembly.Stack{}
	for _, stack := range stacks {
		byRegion[regionOf(stack, session)] = append(byRegion[regionOf(stack, session)], stack)
	}
	var findings []changes.Finding
	for _, region := range check.SortedKeys(byRegion) {
		elsewhere := slices.DeleteFunc(slices.Clone(stacks), func(stack assembly.Stack) bool { return regionOf(stack, session) == region })
		found, err := p.inRegion(session, region, deployed.Request{Selected: byRegion[region], App: app, Elsewhere: elsewhere, Destroy: p.destroy, Parameters: p.parameters}, out)
		if err != nil {
			return false, err
		}
		for _, f := range found {
			findings = append(findings, changes.Finding{
				ID: f.ID, Severity: changes.Severity(f.Severity), Stack: f.Stack, Resource: f.Resource, Cause: f.Cause, Steps: f.Steps, AtStake: changes.Stake(f.AtStake),
			})
		}
	}
	slices.SortStableFunc(findings, func(a, b changes.Finding) int { return int(b.Severity - a.Severity) })
	return p.report.Write(out.results, findings)
}

// selected adds stacks as the CDK CLI does.
func (p *planner) selected(app []assembly.Stack, patterns []string) ([]assembly.Stack, error) {
	stacks, err := assembly.Select(app, patterns)
	switch {
	case err != nil:
		return nil, err
	case p.exclusively:
	case p.destroy:
		stacks = assembly.WithDependents(app, stacks)
	default:
		stacks = assembly.WithDependencies(app, stacks)
	}
	for _, key := range check.SortedKeys(p.parameters) {
		if !slices.ContainsFunc(stacks, func(s assembly.Stack) bool {
			name := strings.TrimPrefix(strings.TrimPrefix(key, s.Name+":"), s.Path+":")
			return s.Parent == "" && assembly.Object(s.Template["Parameters"])[name] != nil
		}) {
			return nil, fmt.Errorf("no stack of the plan has the parameter %s; correct -parameters", key)
		}
	}
	return stacks, nil
}

func (p *planner) inRegion(session *account.Session, region string, request deployed.Request, out streams) ([]hazards.Finding, error) {
	out.notef("Reading the account %s in %s.", session.ID, region)
	stop := showProgress(out, session)
	deploy, err := deployed.Read(session.In(region), request)
	var findings []hazards.Finding
	if err == nil && p.destroy && len(deploy.Before)+len(request.Elsewhere) == 0 {
		err = fmt.Errorf("none of the stacks is deployed in the account %s in %s; check both", session.ID, region)
	} else if err == nil {
		findings, err = hazards.Plan(deploy)
	}
	if stop(); err != nil {
		return nil, err
	}
	out.notef("%s Calls: %d.", tally(request, deploy), session.Calls())
	return findings, nil
}

// tally shows a plan against the wrong account, in which stacks that state none all look new.
func tally(request deployed.Request, deploy hazards.Deploy) string {
	present, absent, bystanders := 0, 0, 0
	for _, stack := range request.Selected {
		switch {
		case stack.Parent != "":
		case deploy.Stacks[stack.Path] != nil:
			present++
		default:
			absent++
		}
	}
	for _, stack := range deploy.Stacks {
		if stack.Bystander && stack.RootID == "" {
			bystanders++
		}
	}
	return fmt.Sprintf("Stacks deployed: %d, not deployed: %d, others that they exchange values with: %d.", present, absent, bystanders)
}
