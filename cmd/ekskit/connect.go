package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"slices"
	"time"

	"github.com/ekskit/ekskit/cmd/ekskit/internal/account"
	"github.com/ekskit/ekskit/internal/assembly"
)

// accountFlags registers the flags of the commands that read AWS.
func accountFlags(flags *flag.FlagSet) *account.Options {
	o := &account.Options{}
	flags.StringVar(&o.Profile, "profile", "", "the AWS `profile` to use, in place of AWS_PROFILE")
	flags.StringVar(&o.Region, "region", "", "the `region` of stacks that state none, in place of AWS_REGION or the profile's")
	flags.DurationVar(&o.Timeout, "timeout", 8*time.Second, "how long to wait for credentials, and for each answer, such as 30s")
	return o
}

// connect signs in, and fails unless all of some stacks deploy to that account.
func connect(ctx context.Context, o account.Options, stacks []assembly.Stack) (*account.Session, error) {
	if o.Timeout <= 0 {
		return nil, errors.New("-timeout must be above zero, such as 30s")
	}
	for _, stack := range stacks {
		o.FallbackRegion = cmp.Or(o.FallbackRegion, stack.Region)
	}
	session, err := account.Connect(ctx, o)
	if err != nil {
		return nil, err
	}
	fix := "Use credentials of that account"
	if slices.ContainsFunc(stacks, func(stack assembly.Stack) bool { return stack.Account != stacks[0].Account }) {
		fix = "One run reads one account, so name the stacks of one, as in 'stage/**', and pass -exclusively if they depend on the others"
	}
	return session, checkReach(session, stacks, " ("+session.Caller+"). "+fix)
}

// checkReach fails for a stack of another account or of no region. advice ends the message about the former.
func checkReach(session *account.Session, stacks []assembly.Stack, advice string) error {
	for _, stack := range stacks {
		switch {
		case stack.Account != "" && stack.Account != session.ID:
			return fmt.Errorf("the stack %s deploys to the account %s, and the credentials are for %s%s", stack.Path, stack.Account, session.ID, advice)
		case regionOf(stack, session) == "":
			return fmt.Errorf("the stack %s states no region, and none is configured; set AWS_REGION, or pass -region", stack.Path)
		}
	}
	return nil
}

func regionOf(stack assembly.Stack, session *account.Session) string {
	return cmp.Or(stack.Region, session.Region)
}

// showProgress writes a line now and then, until its result is called.
func showProgress(out streams, session *account.Session) (stop func()) {
	ticker, stopped, done := time.NewTicker(2*time.Second), make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		for {
			select {
			case <-ticker.C:
				out.notef("  %d calls so far", session.Calls())
			case <-stopped:
				return
			}
		}
	}()
	return func() {
		ticker.Stop()
		close(stopped)
		<-done
	}
}
