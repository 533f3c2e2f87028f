package snapshot_test

import (
	"testing"

	"github.com/ekskit/ekskit/internal/assembly"
	"github.com/ekskit/ekskit/internal/hazards"
	"github.com/ekskit/ekskit/test/internal/seams"
)

// setVerbose makes the package behave as with or without -v, until the test ends.
func setVerbose(t *testing.T, verbose bool) {
	t.Helper()
	seams.IsVerbose = func() bool { return verbose }
	t.Cleanup(func() { seams.IsVerbose = testing.Verbose })
}

// failToFindHazards makes every comparison fail, until the test ends.
func failToFindHazards(t *testing.T, err error) {
	t.Helper()
	seams.FindHazards = func(_, _ []assembly.Stack) ([]hazards.Finding, error) { return nil, err }
	t.Cleanup(func() { seams.FindHazards = hazards.Find })
}
