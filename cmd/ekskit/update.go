package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/cmd/ekskit/internal/account"
	"github.com/ekskit/ekskit/internal/assembly"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/pins"
)

var updateCommand = command{
	name: "update", arguments: "[flags] [cdk.out] [STACK...]", summary: "Writes new versions of add-ons and node images to the file that Pins names",
	details: `
Without a folder, it runs the app of cdk.json. A STACK is a path, a name, or a pattern such as 'dev/**'; without one,
the update covers all. The exit code is 1 when -check finds a change, and 2 for a failure, after which nothing is written.`,
	define: func(flags *flag.FlagSet) action {
		u := &updater{account: accountFlags(flags)}
		flags.BoolVar(&u.options.Latest, "latest", false, "take each add-on's newest version, in place of EKS's default")
		flags.BoolVar(&u.options.Prune, "prune", false, "delete the pins of the selected clusters that this app does not use")
		flags.BoolVar(&u.check, "check", false, "write nothing, and exit with 1 if a file would change")
		return u.run
	},
}

type updater struct {
	account *account.Options
	options pins.Options
	check   bool

	session *account.Session
	// project is the folder at which relative paths of Pins start.
	project string
}

func (u *updater) run(ctx context.Context, arguments []string, out streams) (stale bool, err error) {
	folder, patterns := splitFolder(arguments)
	if u.project = projectOf(folder); folder == "" {
		scratch, err := os.MkdirTemp("", "ekskit-update-")
		if err != nil {
			return false, err
		}
		defer func() { _ = os.RemoveAll(scratch) }()
		if folder, err = u.synthesize(ctx, scratch, out); err != nil {
			return false, err
		}
	}
	uses, err := u.readUses(ctx, folder, patterns)
	if err != nil {
		return false, err
	}
	out.notef("Reading versions in the account %s.", u.session.ID)
	stop := showProgress(out, u.session)
	updates, err := u.resolve(uses)
	if stop(); err != nil {
		return false, err
	}
	if !u.check {
		if err := pins.Write(updates); err != nil {
			return false, err
		}
	}
	return u.check && slices.ContainsFunc(updates, (*pins.Update).Differs), out.print(u.summary(updates))
}

// projectOf prefers the project that holds a cdk.out to that of the working directory.
func projectOf(folder string) string {
	project, found := pins.Project(cmp.Or(folder, "."))
	if !found {
		project, _ = pins.Project(".")
	}
	return project
}

// readUses returns the uses of each file by its path, and signs in if a selected stack has any.
func (u *updater) readUses(ctx context.Context, folder string, patterns []string) (map[string][]pins.Use, error) {
	app, err := readAssembly(folder)
	if err != nil {
		return nil, err
	}
	wants, err := pins.ReadWants(folder)
	if err != nil {
		return nil, err
	}
	selected, err := assembly.Select(app, patterns)
	if err != nil {
		return nil, err
	}
	selected = slices.DeleteFunc(slices.Clone(selected), func(stack assembly.Stack) bool {
		return !slices.ContainsFunc(wants, func(want pins.Want) bool { return want.Stack == stack.Path })
	})
	switch {
	case len(wants) == 0:
		return nil, errors.New(`nothing in the app takes a pin. Set Pins: "ekskit.pins.json" in the cluster's props or its import, and leave out the Version of an add-on or the ReleaseVersion of a group`)
	case len(selected) == 0:
		return nil, fmt.Errorf("none of the selected stacks takes a pin. Name one that does, such as %s", wants[0].Stack)
	}
	if err := u.signIn(ctx, selected); err != nil {
		return nil, err
	}
	uses := map[string][]pins.Use{}
	for _, want := range wants {
		isWanting := func(stack assembly.Stack) bool { return stack.Path == want.Stack }
		at := slices.IndexFunc(app, isWanting)
		if at < 0 {
			return nil, fmt.Errorf("%s takes a pin in the stack %s, which %s lacks; synthesize again", want.Path, want.Stack, folder)
		}
		path, region := pins.Locate(u.project, want.File), cmp.Or(regionOf(app[at], u.session), regionOf(selected[0], u.session))
		uses[path] = append(uses[path], pins.Use{Want: want, Region: u.session.In(region), Account: app[at].Account, Selected: slices.ContainsFunc(selected, isWanting)})
	}
	return uses, nil
}

// signIn connects once, and fails unless the live add-ons of some stacks are within reach.
func (u *updater) signIn(ctx context.Context, stacks []assembly.Stack) (err error) {
	if u.session == nil {
		options := *u.account
		if options.FallbackRegion = "us-east-1"; len(stacks) > 0 { // the default is the CDK CLI's
			options.FallbackRegion = stacks[0].Region
		}
		if u.session, err = connect(ctx, options, nil); err != nil {
			return err
		}
	}
	return checkReach(u.session, stacks, ". Use credentials of that account, or name the stacks of this one, as in 'dev/**'")
}

func (u *updater) resolve(uses map[string][]pins.Use) (updates []*pins.Update, err error) {
	for _, path := range check.SortedKeys(uses) {
		if !slices.ContainsFunc(uses[path], func(use pins.Use) bool { return use.Selected }) {
			continue
		}
		file, err := pins.Read(path)
		if err != nil {
			return nil, err
		}
		update, err := pins.Resolve(file, uses[path], u.options)
		if err != nil {
			return nil, errors.New(strings.ReplaceAll(err.Error(), "\n", ". Also, ") + ". Nothing was written")
		}
		updates = append(updates, update)
	}
	return updates, nil
}

func (u *updater) summary(updates []*pins.Update) string {
	var out strings.Builder
	for _, update := range updates {
		outcome := "Wrote %s. Review and commit it.\n"
		if !update.Differs() {
			outcome = "%s is up to date.\n"
		} else if u.check {
			outcome = "%s would change. Run the update without -check to write it.\n"
		}
		out.WriteString(update.String())
		fmt.Fprintf(&out, outcome, nearby(update.File.Path))
	}
	return out.String()
}

// nearby shortens a path below the working directory.
func nearby(path string) string {
	here, _ := os.Getwd() // without one, Rel fails
	if relative, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return path
}
