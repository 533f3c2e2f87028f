// Command ekskit-changes prints what a change to CloudFormation templates will do to a live EKS cluster.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/ekskit/ekskit/internal/report"
	"github.com/ekskit/ekskit/test/changes"
)

const usage = `usage: ekskit-changes [-accept id[:stack[:resource]]]... [-format text|json|markdown] [-strict] BEFORE AFTER

BEFORE and AFTER are two folders or two files. A folder is a cdk.out, a snapshot folder, or holds templates.
A template is JSON, YAML, or the output of aws cloudformation get-template.
The exit code is 1 for a change that will fail or cause an outage, and 2 when the input cannot be read.
`

func main() { os.Exit(run(os.Args[1:], os.Stdout, os.Stderr)) }

func run(arguments []string, stdout, stderr io.Writer) int {
	flags := flag.NewFlagSet("ekskit-changes", flag.ContinueOnError)
	flags.SetOutput(stderr)
	var options report.Options
	options.Register(flags)
	flags.Usage = func() {
		_, _ = io.WriteString(stderr, usage+"\n")
		flags.PrintDefaults()
	}
	switch err := flags.Parse(arguments); {
	case errors.Is(err, flag.ErrHelp):
		return 0
	case err != nil:
		return 2
	case flags.NArg() != 2:
		flags.Usage()
		return 2
	}
	blocked := false
	findings, err := changes.Compare(flags.Arg(0), flags.Arg(1))
	if err == nil {
		blocked, err = options.Write(stdout, findings)
	}
	switch {
	case err != nil:
		_, _ = fmt.Fprintln(stderr, "ekskit-changes:", report.Line(err.Error()))
		return 2
	case blocked:
		return 1
	}
	return 0
}
