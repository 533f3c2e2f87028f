// Command ekskit says what a deploy will do to a live EKS cluster, and keeps the versions of add-ons and node images
// fresh. It only reads from AWS. Add it to a module, so that it has the library's version:
//
//	go mod edit -tool github.com/ekskit/ekskit/cmd/ekskit
//	go mod tidy
//	go tool ekskit help
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/report"
	"github.com/ekskit/ekskit/internal/text"
)

// The exit codes.
const (
	exitOK = iota
	exitBlocked
	exitError
)

// A command is one word after ekskit.
type command struct {
	name, arguments, summary, details string
	// define registers the command's flags, and returns what runs it.
	define func(*flag.FlagSet) action
}

// An action returns true to exit with 1, and an error to exit with 2.
type action func(ctx context.Context, arguments []string, out streams) (blocked bool, err error)

// streams keeps results apart from progress and errors.
type streams struct{ results, notes io.Writer }

func (s streams) notef(format string, args ...any) {
	_, _ = fmt.Fprintln(s.notes, report.Line(fmt.Sprintf(format, args...)))
}

func (s streams) print(text string) error {
	_, err := io.WriteString(s.results, text)
	return err
}

// errUsage asks for the command's usage line.
var errUsage = errors.New("wrong number of arguments")

func commands() []command {
	return []command{planCommand, updateCommand, changesCommand, explainCommand, policyCommand, versionCommand, helpCommand()}
}

func main() { os.Exit(run(context.Background(), os.Args[1:], streams{os.Stdout, os.Stderr})) }

func run(ctx context.Context, arguments []string, out streams) int {
	if len(arguments) == 0 {
		_, _ = io.WriteString(out.notes, overview())
		return exitError
	}
	c, err := find(arguments[0])
	if err != nil {
		out.notef("ekskit: %s", err)
		return exitError
	}
	flags := flag.NewFlagSet("ekskit "+c.name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	act, blocked := c.define(flags), false
	switch arguments, err = parse(flags, arguments[1:]); {
	case errors.Is(err, flag.ErrHelp):
		err = out.print(c.help())
	case err != nil:
		err = fmt.Errorf("%w. `ekskit help %s` lists the flags", err, c.name)
	default:
		blocked, err = act(ctx, arguments, out)
	}
	switch {
	case errors.Is(err, errUsage):
		out.notef("%s", c.usage())
		return exitError
	case err != nil:
		out.notef("ekskit %s: %s", c.name, err)
		return exitError
	case blocked:
		return exitBlocked
	}
	return exitOK
}

func find(name string) (command, error) {
	if isFlag := strings.HasPrefix(name, "-"); isFlag && slices.Contains([]string{"h", "help", "version"}, strings.TrimLeft(name, "-")) {
		name = map[byte]string{'h': "help", 'v': "version"}[strings.TrimLeft(name, "-")[0]]
	}
	var names []string
	for _, c := range commands() {
		if names = append(names, c.name); c.name == name {
			return c, nil
		}
	}
	return command{}, fmt.Errorf("%q is not a command. %s", name, text.Suggest(name, names, "`ekskit help` lists them."))
}

// parse also takes flags that follow an argument, as the CDK CLI does.
func parse(flags *flag.FlagSet, words []string) (arguments []string, err error) {
	for len(words) > 0 {
		if err := flags.Parse(words); err != nil {
			return nil, err
		}
		if taken := len(words) - flags.NArg(); flags.NArg() == 0 || taken > 0 && words[taken-1] == "--" {
			return append(arguments, flags.Args()...), nil
		}
		arguments, words = append(arguments, flags.Arg(0)), flags.Args()[1:]
	}
	return arguments, nil
}
