package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"regexp"
	"strings"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/hazards"
	_ "github.com/ekskit/ekskit/internal/rules" // these two declare the checks
	"github.com/ekskit/ekskit/internal/text"
	_ "github.com/ekskit/ekskit/internal/yamlfile"
)

var explainCommand = command{
	name: "explain", arguments: "[ID]", summary: "Says what an error, a warning or a finding means",
	details: "\nID is what a message has in square brackets. Without one, the command lists every id.",
	define: func(*flag.FlagSet) action {
		return func(_ context.Context, arguments []string, out streams) (bool, error) {
			all := explanations()
			if len(arguments) == 0 {
				return false, out.print(strings.Join(check.SortedKeys(all), "\n") + "\n")
			} else if len(arguments) > 1 {
				return false, errUsage
			}
			id := decoration.ReplaceAllString(strings.ToLower(arguments[0]), "")
			if all[id] == nil {
				return false, fmt.Errorf("nothing has the id %q. %s", id, text.Suggest(id, check.SortedKeys(all), "`ekskit explain` lists the ids."))
			}
			return false, out.print(link.ReplaceAllString(strings.Join(all[id], "\n"), "$1"))
		}
	},
}

var (
	// decoration is what stands around an id in a message, as in [ack: ekskit:nodes-behind].
	decoration = regexp.MustCompile(`[\[\]\s]|ack:|ekskit:`)
	link       = regexp.MustCompile(`\[([^\]]+)\]\(([^)]+)\)`)
)

// explanations is by id. A check and a finding may share one.
func explanations() map[string][]string {
	all := map[string][]string{}
	for _, rule := range check.Rules() {
		kind, overruling := "An error", "An error cannot be acknowledged. Its message gives the fix."
		if rule.Warning {
			kind, overruling = "A warning", "Acknowledge the id ekskit:"+rule.ID+" with awscdk.Validations_Of(scope).Acknowledge."
		}
		all[rule.ID] = append(all[rule.ID], entry(rule.ID, kind+" at synthesis",
			"Raised for", rule.Doc, "If it is meant", overruling, "Manual", fmt.Sprintf("docs/checks.md, %q", rule.Subject)))
	}
	for _, rule := range hazards.Rules() {
		kind, page := "A finding of `ekskit plan`, `ekskit changes` and snapshot tests", "docs/comparison.md"
		if rule.OfPlan {
			kind, page = "A finding of `ekskit plan`", "docs/plan.md"
		}
		fields := []string{"Raised for", rule.Change, "Severity", rule.Severity, "At stake", cmp.Or(string(rule.AtStake), "depends on the resource")}
		for _, limit := range hazards.Limits {
			if limit.Rule == rule {
				fields = append(fields, "Limit of EKS", limit.What)
			}
		}
		all[rule.ID] = append(all[rule.ID], entry(rule.ID, kind, append(fields, "If it is meant", "-accept "+rule.ID+"[:stack[:resource]]", "Manual", page)...))
	}
	return all
}

// entry takes labels and texts in turn.
func entry(id, kind string, fields ...string) string {
	out := fmt.Sprintf("%s\n  %s.\n", id, kind)
	for i := 0; i < len(fields); i += 2 {
		out += fmt.Sprintf("  %s: %s\n", fields[i], fields[i+1])
	}
	return out
}
