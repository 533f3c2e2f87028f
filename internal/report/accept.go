package report

import (
	"errors"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/test/changes"
)

// acceptances holds the values of -accept, each id, id:stack or id:stack:resource.
type acceptances []string

func (a *acceptances) String() string { return strings.Join(*a, ",") }

func (a *acceptances) Set(list string) error {
	for entry := range strings.SplitSeq(list, ",") {
		if entry = strings.TrimSpace(entry); entry == "" {
			return errors.New("an entry is empty")
		}
		*a = append(*a, entry)
	}
	return nil
}

// match tells for each finding whether it is accepted. It also returns the entries that match no finding, through a
// typo or because their change is deployed.
func (a *acceptances) match(findings []changes.Finding) (accepted []bool, unused []string) {
	used := map[string]bool{}
	for _, entry := range *a {
		used[entry] = false
	}
	accepted = make([]bool, len(findings))
	for i, f := range findings {
		for _, entry := range []string{f.ID, f.ID + ":" + f.Stack, f.ID + ":" + f.Stack + ":" + f.Resource} {
			if _, given := used[entry]; given {
				accepted[i], used[entry] = true, true
			}
		}
	}
	return accepted, slices.DeleteFunc(slices.Clone(*a), func(entry string) bool { return used[entry] })
}
