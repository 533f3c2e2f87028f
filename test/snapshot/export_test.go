package snapshot

import (
	"testing"

	"github.com/ekskit/ekskit/internal/assembly"
	"github.com/ekskit/ekskit/internal/hazards"
)

// SetVerbose makes the package behave as with or without -v, until the test ends.
func SetVerbose(t *testing.T, verbose bool) {
	t.Helper()
	isVerbose = func() bool { return verbose }
	t.Cleanup(func() { isVerbose = testing.Verbose })
}

// FailToFindHazards makes every comparison fail, until the test ends.
func FailToFindHazards(t *testing.T, err error) {
	t.Helper()
	findHazards = func(_, _ []assembly.Stack) ([]hazards.Finding, error) { return nil, err }
	t.Cleanup(func() { findHazards = hazards.Find })
}
