// Package snapshot keeps the templates of a CDK app as golden files, and says what a difference will do to a live
// EKS cluster.
//
//	func TestApp(t *testing.T) {
//		app := snapshot.NewApp(t)
//		define(app)
//		snapshot.Match(t, app)
//	}
//
// Accept a change with:
//
//	UPDATE_SNAPSHOTS=1 go test -v ./...
package snapshot

import (
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"

	"github.com/ekskit/ekskit/internal/assembly"
	"github.com/ekskit/ekskit/internal/cdkapp"
)

// Match synthesizes app and compares each stack, those of stages and the nested ones too, with its file in
// testdata/snapshots/<test name>. A test calls it once; for more apps, see [Subtests].
//
// A test that has no snapshots yet writes them, unless the variable CI is set: then it fails. With UPDATE_SNAPSHOTS=1
// it rewrites them, and deletes those that it wrote for stacks and tests that are gone. An update logs every hazard;
// without -v it also adds them to testdata/snapshot-hazards.txt. It refuses to replace a damaged file.
func Match(t testing.TB, app awscdk.App) {
	t.Helper()
	if app == nil {
		t.Fatalf("snapshot: the app is nil. Pass the one from NewApp.")
	}
	run, err := readSettings()
	if err != nil {
		t.Fatalf("snapshot: %v", err)
	}
	requireWatched(t)
	noteRun(t)
	lockKernel(t)
	if _, again := matched.LoadOrStore(t, true); again {
		t.Fatalf("snapshot: Match was already called in %s, and both would use one folder. Give each app a subtest.", t.Name())
	}
	t.Cleanup(func() { matched.Delete(t) })
	if err := cdkapp.Synth(app); err != nil {
		t.Fatalf("snapshot: %v", err)
	}
	stacks, err := assembly.ReadCloudAssembly(*app.Outdir())
	if err == nil && len(stacks) == 0 {
		err = errors.New("the app has no stack. Define its stacks before Match")
	}
	if err == nil {
		err = match(t, run, stacks)
	}
	if err != nil {
		t.Fatalf("snapshot: %v", err)
	}
}

var matched sync.Map

func match(t testing.TB, run settings, current []assembly.Stack) error {
	t.Helper()
	disk.Lock()
	defer disk.Unlock()
	saved, err := readBaseline(t.Name())
	if err != nil {
		return err
	}
	if damage := saved.damageError(); damage != nil {
		if others := explain(saved.stacks(current), current); others != "" {
			return fmt.Errorf("%w.\n\nIf the damaged stacks are unchanged, the others differ in this way:\n\n%s", damage, others)
		}
		return damage
	}
	switch copies := saved.copiesError(); {
	case run.update:
		if err := saved.update(t, current); err != nil {
			return err
		}
		if copies != nil {
			t.Logf("snapshot: %v", copies)
		}
	case copies != nil:
		saved.compare(t, current)
		return copies
	case len(saved.intact) > 0:
		saved.compare(t, current)
	case run.ci:
		return fmt.Errorf("%s has no snapshots, and none are written while the variable CI is set. Run the test locally and commit them", saved.home)
	default:
		if err := saved.update(t, current); err != nil {
			return err
		}
		t.Logf("snapshot: wrote %s. Review and commit it.", saved.home)
	}
	sweep(t, run, abandonedFolders(t.Name()), "test")
	return nil
}

func (b baseline) compare(t testing.TB, current []assembly.Stack) {
	t.Helper()
	if explanation := explain(b.stacks(current), current); explanation != "" {
		t.Errorf("snapshot: the templates differ from %s.\n\n%s\n%s", b.folder(), explanation, howToUpdate)
	}
}
