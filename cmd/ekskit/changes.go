package main

import (
	"context"
	"flag"

	"github.com/ekskit/ekskit/internal/report"
	"github.com/ekskit/ekskit/test/changes"
)

var changesCommand = command{
	name: "changes", arguments: "[flags] BEFORE AFTER", summary: "Says what a change to templates does to a cluster, without an account",
	details: `
BEFORE and AFTER are two folders or two files. A folder is a cdk.out, a snapshot folder, or holds templates.
The exit code is 1 for a change that will fail or cause an outage, and 2 when the input cannot be read.`,
	define: func(flags *flag.FlagSet) action {
		var options report.Options
		options.Register(flags)
		return func(_ context.Context, arguments []string, out streams) (bool, error) {
			if len(arguments) != 2 {
				return false, errUsage
			}
			findings, err := changes.Compare(arguments[0], arguments[1])
			if err != nil {
				return false, err
			}
			return options.Write(out.results, findings)
		}
	},
}
