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
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"

	"github.com/ekskit/ekskit/internal/assembly"
	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/hazards"
)

const (
	updateVariable = "UPDATE_SNAPSHOTS"
	howToUpdate    = "If this is meant, run: " + updateVariable + "=1 go test -v ./..."
)

// Match synthesizes app and compares each stack, those of stages and the nested ones too, with its file in
// testdata/snapshots/<test name>. A test calls it once; for more apps, see [Subtests].
//
// A test that has no snapshots yet writes them, unless the variable CI is set: then it fails. With UPDATE_SNAPSHOTS=1
// it rewrites them, and deletes those that it wrote for stacks and tests that are gone.
func Match(t testing.TB, app awscdk.App) {
	t.Helper()
	if app == nil {
		t.Fatalf("snapshot: the app is nil. Pass the one from NewApp.")
	}
	requireWatched(t)
	visited.Store(folderFor(t.Name()), true)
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
		err = match(t, folderFor(t.Name()), stacks)
	}
	if err != nil {
		t.Fatalf("snapshot: %v", err)
	}
}

var matched sync.Map

func isSet(variable string) bool {
	return !slices.Contains([]string{"", "0", "false", "no"}, strings.ToLower(os.Getenv(variable)))
}

func match(t testing.TB, dir folder, current []assembly.Stack) error {
	t.Helper()
	saved, unreadable := dir.read()
	abandoned := abandonedFolders()
	switch {
	case isSet(updateVariable):
		// This is the last time that anyone can be told.
		if findings := describe(hazards.Find(saved, current)); findings != "" && unreadable == nil {
			t.Logf("snapshot: the update accepts these hazards:\n\n%s", findings)
		}
		for _, other := range abandoned {
			if err := other.write(nil); err != nil {
				return err
			}
		}
		return dir.write(current)
	case unreadable != nil:
		return fmt.Errorf("%w\n%s", unreadable, howToUpdate)
	case len(abandoned) > 0 && isSet("CI"):
		return fmt.Errorf("%s is left over from a test that is gone.\n%s", abandoned[0], howToUpdate)
	case len(saved) == 0 && isSet("CI"):
		return fmt.Errorf("%s has no snapshots, and CI does not write any. Run the test locally and commit them", dir)
	case len(saved) == 0:
		t.Logf("snapshot: wrote %s. Review and commit it.", dir)
		return dir.write(current)
	}
	if difference := diff(saved, current); difference != "" {
		t.Errorf("snapshot: the templates differ from %s.\n\n%s%s\n%s", dir, describe(hazards.Find(saved, current)), difference, howToUpdate)
	}
	return nil
}

func describe(findings []hazards.Finding, err error) string {
	if err != nil {
		return fmt.Sprintf("The hazards are unknown: %v\n\n", err)
	}
	const shown = 10
	var text strings.Builder
	for _, finding := range findings[:min(len(findings), shown)] {
		fmt.Fprintf(&text, "%s\n\n", finding)
	}
	if len(findings) > shown {
		fmt.Fprintf(&text, "... and %d more hazards, none of them worse.\n\n", len(findings)-shown)
	}
	return text.String()
}
