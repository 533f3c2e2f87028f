package pins

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/ekskit/ekskit/internal/live"
)

// Use is a want, and where its stack deploys.
type Use struct {
	Want
	// Region is the stack's region, in the account of the credentials.
	Region *live.Account
	// Account is the stack's, or "" when the stack deploys to any.
	Account string
	// Selected is set for the stacks to update. The others still share their pins.
	Selected bool
}

// Options says how to resolve.
type Options struct {
	// Latest takes an add-on's newest version, instead of EKS's default.
	Latest bool
	// Prune deletes the unused pins.
	Prune bool
}

// Update is what becomes of one file.
type Update struct {
	File *File
	Pins Set
	// Outcomes has an element for each pin of the selected stacks, in the file's order.
	Outcomes []Outcome
	// Unused lists the pins of the selected stacks' clusters that no stack of the app wants.
	Unused []Key
	Pruned bool
}

// Outcome is what becomes of one pin.
type Outcome struct {
	Key
	// Old is the present pin, which may be that of another minor. OldKey is zero when there is none.
	OldKey   Key
	Old, New string
	// Running lists the versions of the live add-on, one for each region that has it.
	Running []string
	Notes   []string
	Uses    []Use
}

// Changes reports whether the file gains the pin, or gets another value for it.
func (o Outcome) Changes() bool { return o.OldKey != o.Key || o.Old != o.New }

func (o *Outcome) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(o.Notes, note) {
		o.Notes = append(o.Notes, note)
	}
}

// regions returns each region of the pin's stacks once. The pin must hold in all of them.
func (o *Outcome) regions() (regions []*live.Account) {
	for _, use := range o.Uses {
		if !slices.ContainsFunc(regions, func(known *live.Account) bool { return known.Region == use.Region.Region }) {
			regions = append(regions, use.Region)
		}
	}
	return regions
}

// Differs reports whether the file needs to be written.
func (u *Update) Differs() bool { return !maps.Equal(u.File.Pins, u.Pins) }

// Resolve asks AWS for the pins that the selected stacks want of a file. It takes every use of that file, and writes nothing.
func Resolve(file *File, uses []Use, options Options) (*Update, error) {
	u := &Update{File: file, Pins: maps.Clone(file.Pins), Pruned: options.Prune}
	byKey, clusters := map[Key][]Use{}, map[string]bool{}
	for _, use := range uses {
		byKey[use.Key] = append(byKey[use.Key], use)
	}
	for _, key := range slices.SortedFunc(maps.Keys(byKey), Key.Compare) {
		if slices.ContainsFunc(byKey[key], func(use Use) bool { return use.Selected }) {
			old, _ := file.Pins.Nearest(key)
			u.Outcomes, clusters[key.Cluster] = append(u.Outcomes, Outcome{Key: key, OldKey: old, Old: file.Pins[old], Uses: byKey[key]}), true
		}
	}
	if err := resolveAll(u.Outcomes, options); err != nil {
		return nil, err
	}
	for _, o := range u.Outcomes {
		u.Pins[o.Key] = o.New
	}
	for _, key := range file.Pins.Keys() {
		if clusters[key.Cluster] && byKey[key] == nil {
			if u.Unused = append(u.Unused, key); options.Prune {
				delete(u.Pins, key)
			}
		}
	}
	return u, nil
}

func resolveAll(outcomes []Outcome, options Options) error {
	failures := make([]error, len(outcomes))
	var group sync.WaitGroup
	for i := range outcomes {
		group.Go(func() {
			if o := &outcomes[i]; o.Kind == Addon {
				failures[i] = o.resolveAddon(options.Latest)
			} else {
				failures[i] = o.resolveImage()
			}
		})
	}
	group.Wait()
	return errors.Join(withoutRepeats(failures)...)
}

// withoutRepeats keeps one failure for each action and reason, since a missing permission fails every pin alike.
func withoutRepeats(failures []error) []error {
	seen := map[string]bool{}
	return slices.DeleteFunc(failures, func(err error) bool {
		if err == nil {
			return true
		}
		cause := err.Error()
		if call, isCall := errors.AsType[*live.Failure](err); isCall {
			cause = call.Action + string(call.Reason)
		}
		repeated := seen[cause]
		seen[cause] = true
		return repeated
	})
}
