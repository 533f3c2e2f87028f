package snapshot

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ekskit/ekskit/internal/assembly"
	"github.com/ekskit/ekskit/test/internal/seams"
)

// update makes the test's folder hold current, and tells the hazards of that before anything is lost.
func (b baseline) update(t testing.TB, current []assembly.Stack) error {
	t.Helper()
	findings, unknown := seams.FindHazards(b.stacks(current), current)
	if unknown != nil {
		if len(b.intact) > 0 {
			return unknownHazards(b.folder(), unknown)
		}
		t.Logf("snapshot: the hazards are unknown: %v", unknown) // a first snapshot replaces nothing
	}
	names := fileNames(current)
	changes, err := b.rewrite(current, names)
	if err != nil {
		return err
	}
	var kept []error
	for _, f := range b.intact {
		switch _, isCurrent := names[f.stack.Path]; {
		case isCurrent:
		case f.isFromElsewhere():
			kept = append(kept, fmt.Errorf("%s is not a stack of this app, and was kept because %s wrote it for another folder. Delete it or move it away", f.path, f.test))
		default:
			changes.remove = append(changes.remove, f.path)
		}
	}
	err = changes.apply(func() error {
		t.Helper()
		return announce(t, "the update of "+string(b.home), findings)
	})
	if err != nil {
		return fmt.Errorf("cannot update %s: %w", b.home, err)
	}
	for _, f := range b.intact {
		f.folder().prune()
	}
	return errors.Join(kept...)
}

// rewrite returns the edit that gives each stack its file. It is empty when the files are right already, so that an
// upgrade of the library alone changes none of them.
func (b baseline) rewrite(current []assembly.Stack, names map[string]string) (edit, error) {
	others, err := b.home.names()
	if err != nil {
		return edit{}, err
	}
	others = slices.DeleteFunc(others, func(name string) bool {
		return slices.ContainsFunc(b.intact, func(f file) bool { return f.path == b.home.path(name) })
	})
	changes := edit{move: map[string]string{}, write: map[string][]byte{}}
	for _, stack := range current {
		path := b.home.path(names[stack.Path])
		changes.write[path] = content(stack, b.test)
		old, isSaved := b.fileOf(stack.Path)
		if old.path == path {
			continue
		}
		if i := slices.IndexFunc(others, func(name string) bool { return strings.EqualFold(name, names[stack.Path]) }); i >= 0 {
			return edit{}, fmt.Errorf("%s is in the way and is not a snapshot of the stack %s. Delete it or move it away", b.home.path(others[i]), stack.Path)
		}
		if isSaved {
			changes.move[old.path] = path
		}
	}
	if len(changes.move) == 0 && diff(b.stacks(current), current) == "" && !slices.ContainsFunc(b.intact, file.isFromElsewhere) {
		return edit{}, nil
	}
	return changes, nil
}
