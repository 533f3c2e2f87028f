package snapshot

import (
	"flag"
	"slices"
	"strings"
	"sync"
	"testing"
)

// watched holds, for each running test that called Subtests, the subtests that have run and whether they skipped.
var watched = struct {
	sync.Mutex
	tests map[string]map[string]bool
}{tests: map[string]map[string]bool{}}

// Subtests begins a test function whose subtests call Match. When it ends, the snapshots of subtests that did not
// run are left over: CI fails on them and an update deletes those that it wrote. A subtest that skips must call
// NewApp first. Nothing counts as left over when -run or -skip picks subtests, or when the test has failed.
func Subtests(t testing.TB) {
	t.Helper()
	run, err := readSettings()
	if err != nil {
		t.Fatalf("snapshot: %v", err)
	}
	top := t.Name()
	watched.Lock()
	defer watched.Unlock()
	if watched.tests[top] != nil {
		return
	}
	watched.tests[top] = map[string]bool{}
	t.Cleanup(func() {
		t.Helper()
		watched.Lock()
		ran := watched.tests[top]
		delete(watched.tests, top)
		watched.Unlock()
		if t.Failed() || t.Skipped() || picksSubtests() {
			return
		}
		disk.Lock()
		defer disk.Unlock()
		_, folders, err := foldersOf(top)
		if err != nil {
			t.Errorf("snapshot: %v", err)
		}
		for _, dir := range folders {
			sweep(t, run, slices.DeleteFunc(dir.below(), func(below folder) bool { return below.isUsedBy(ran) }), "subtest")
		}
	})
}

// isUsedBy also counts what lies below a test that skipped, whose own subtests had no chance to run.
func (f folder) isUsedBy(ran map[string]bool) bool {
	for test, skipped := range ran {
		if f.belongsTo(test) || skipped && f.isWithin(test) {
			return true
		}
	}
	return false
}

// noteRun keeps a subtest's snapshots from counting as left over.
func noteRun(t testing.TB) {
	t.Helper()
	note := func() {
		watched.Lock()
		defer watched.Unlock()
		for top, ran := range watched.tests {
			if strings.HasPrefix(t.Name(), top+"/") {
				ran[t.Name()] = t.Skipped()
			}
		}
	}
	note()
	t.Cleanup(note) // only then is it known whether the test skipped
}

func requireWatched(t testing.TB) {
	t.Helper()
	top, _, isSubtest := strings.Cut(t.Name(), "/")
	watched.Lock()
	defer watched.Unlock()
	if isSubtest && watched.tests[top] == nil {
		t.Fatalf("snapshot: nothing would notice when a subtest of %s goes. Begin that function with snapshot.Subtests(t).", top)
	}
}

func picksSubtests() bool {
	value := func(name string) string {
		if f := flag.Lookup(name); f != nil {
			return f.Value.String()
		}
		return ""
	}
	return strings.Contains(value("test.run")+value("test.skip"), "/")
}
