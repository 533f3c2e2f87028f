package snapshot

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/ekskit/ekskit/test/internal/seams"
)

var (
	testFunction = regexp.MustCompile(`(?m)^[ \t]*func\s+((?:Test|Benchmark|Fuzz)[\p{L}\p{N}_]*)\s*\(`)
	testFolder   = regexp.MustCompile(`^(?:Test|Benchmark|Fuzz)[\p{L}\p{N}_]*(?:-[0-9a-f]{8})?$`)
)

// abandonedFolders returns the folders of test functions that the package no longer has. It reads the source,
// so that -run and build tags hide no test. The names of subtests cannot be known that way.
func abandonedFolders(running string) []folder {
	sources, _ := filepath.Glob("*_test.go") // the pattern is well formed
	var tests []string
	for _, source := range sources {
		code, err := os.ReadFile(source)
		if err != nil {
			return nil
		}
		for _, match := range testFunction.FindAllSubmatch(code, -1) {
			tests = append(tests, string(match[1]))
		}
	}
	if len(tests) == 0 {
		return nil
	}
	present := map[string]bool{}
	for _, test := range tests {
		present[plainName(test)], present[hashedName(test)] = true, true
	}
	return slices.DeleteFunc(root.below(), func(dir folder) bool { return present[dir.levels()[0]] || dir.belongsTo(running) })
}

// couldBeOurs reports whether some test has f for its folder, unlike TestApp.before or TestApp-old.
func (f folder) couldBeOurs() bool {
	names := f.levels()
	return testFolder.MatchString(names[0]) && !slices.ContainsFunc(names, notPlain.MatchString)
}

// sweep deals with folders that no test uses: CI fails on them, and an update deletes what it wrote there.
// The owner is "test" or "subtest".
func sweep(t testing.TB, run settings, folders []folder, owner string) {
	t.Helper()
	if !run.update && !run.ci {
		return
	}
	for _, dir := range folders {
		if !dir.couldBeOurs() {
			continue
		}
		if err := dir.sweep(t, run, owner); err != nil {
			t.Errorf("snapshot: %v", err)
		}
	}
}

func (f folder) sweep(t testing.TB, run settings, owner string) error {
	t.Helper()
	files, err := f.files()
	if err != nil {
		return err
	}
	var ours, doubtful []file
	for _, found := range files {
		switch {
		case found.isRenamed() || found.isFromElsewhere(): // the user's copy
		case found.test == "":
			doubtful = append(doubtful, found)
		default:
			ours = append(ours, found)
		}
	}
	switch {
	case len(doubtful) > 0:
		// All of it stays, because the hazards of a part of an app would be wrong.
		doubt := fmt.Sprintf("%s is left over from a %s that is gone, or is your copy. %s does not say which, so an update keeps the folder. "+
			"Delete it yourself, or move it out of %s", f, owner, doubtful[0].name(), root)
		if !run.update {
			return errors.New(doubt)
		}
		t.Logf("snapshot: %s.", doubt)
		return nil
	case len(ours) == 0:
		return nil
	case !run.update:
		return fmt.Errorf("%s is left over from a %s that is gone.\n%s", f, owner, howToUpdate)
	}
	return f.discard(t, ours)
}

func (f folder) discard(t testing.TB, files []file) error {
	t.Helper()
	findings, err := seams.FindHazards(stacksOf(files), nil)
	if err != nil {
		return unknownHazards(f, err)
	}
	var changes edit
	for _, found := range files {
		changes.remove = append(changes.remove, found.path)
	}
	err = changes.apply(func() error {
		t.Helper()
		return announce(t, "the removal of "+string(f), findings)
	})
	if err != nil {
		return fmt.Errorf("cannot remove %s: %w", f, err)
	}
	t.Logf("snapshot: deleted the snapshots in %s, because %s is gone.", f, files[0].test)
	f.prune()
	return nil
}
