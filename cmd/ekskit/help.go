package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/ekskit/ekskit/internal/live"
)

func helpCommand() command {
	return command{name: "help", arguments: "[command]", summary: "Prints this list, or a command's flags", define: func(*flag.FlagSet) action {
		return func(_ context.Context, arguments []string, out streams) (bool, error) {
			if len(arguments) == 0 {
				return false, out.print(overview())
			}
			c, err := find(arguments[0])
			if err != nil {
				return false, err
			}
			return false, out.print(c.help())
		}
	}}
}

func overview() string {
	var out strings.Builder
	out.WriteString("usage: ekskit COMMAND [flags] [arguments]\n\n")
	for _, c := range commands() {
		fmt.Fprintf(&out, "  %-9s%s\n", c.name, c.summary)
	}
	return out.String() + "\nNo command changes anything in AWS.\n"
}

func (c command) usage() string {
	return strings.TrimSpace("usage: ekskit " + c.name + " " + c.arguments)
}

func (c command) help() string {
	var defaults strings.Builder
	flags := flag.NewFlagSet(c.name, flag.ContinueOnError)
	flags.SetOutput(&defaults)
	c.define(flags)
	flags.PrintDefaults()
	return strings.TrimSpace(fmt.Sprintf("%s\n\n%s.\n%s\n\n%s", c.usage(), c.summary, c.details, &defaults)) + "\n"
}

// printing defines a command that has no flags and no arguments.
func printing(result func() string) func(*flag.FlagSet) action {
	return func(*flag.FlagSet) action {
		return func(_ context.Context, arguments []string, out streams) (bool, error) {
			if len(arguments) > 0 {
				return false, errUsage
			}
			return false, out.print(result())
		}
	}
}

var policyCommand = command{name: "policy", summary: "Prints the read-only IAM policy that allows every call of plan and update", define: printing(live.Policy)}

var versionCommand = command{name: "version", summary: "Prints the version, which is also the library's", define: printing(func() string {
	build, _ := debug.ReadBuildInfo()
	module := cmp.Or(build, &debug.BuildInfo{}).Main
	if module.Replace != nil {
		return "ekskit " + module.Version + ", replaced by " + strings.TrimSuffix(module.Replace.Path+" "+module.Replace.Version, " (devel)") + "\n"
	}
	return "ekskit " + cmp.Or(module.Version, "(devel)") + "\n"
})}
