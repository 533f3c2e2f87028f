package snapshot

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ekskit/ekskit/internal/assembly"
	"github.com/ekskit/ekskit/internal/hazards"
	"github.com/ekskit/ekskit/test/internal/seams"
)

const hazardsPerFailure = 10

var hazardLog = filepath.Join("testdata", "snapshot-hazards.txt")

// explain returns the hazards and then the differences, or nothing when the stacks are the same.
func explain(saved, current []assembly.Stack) string {
	difference := diff(saved, current)
	if difference == "" {
		return ""
	}
	findings, err := seams.FindHazards(saved, current)
	if err != nil {
		return fmt.Sprintf("The hazards are unknown: %v\n\n%s", err, difference)
	}
	return describe(findings, hazardsPerFailure) + difference
}

func describe(findings []hazards.Finding, shown int) string {
	var text strings.Builder
	for _, finding := range findings[:min(len(findings), shown)] {
		fmt.Fprintf(&text, "%s\n\n", finding)
	}
	if len(findings) > shown {
		fmt.Fprintf(&text, "... and %d more hazards, none of them worse. An update lists them all.\n\n", len(findings)-shown)
	}
	return text.String()
}

// announce tells every hazard of an update, which is the last time that anyone can be told.
func announce(t testing.TB, what string, findings []hazards.Finding) error {
	t.Helper()
	if len(findings) == 0 {
		return nil
	}
	report := fmt.Sprintf("snapshot: %s accepts these hazards:\n\n%s", what, describe(findings, len(findings)))
	t.Logf("%s", report)
	if seams.IsVerbose() {
		return nil
	}
	// Without -v Go drops the log of a test that passes, and given a list of packages, its other output too.
	fmt.Fprint(os.Stderr, report)
	out, err := os.OpenFile(hazardLog, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err == nil {
		_, err = out.WriteString(report)
		err = errors.Join(err, out.Close())
	}
	if err != nil {
		return fmt.Errorf("the hazards cannot be saved: %w. Update with -v, which shows them", err)
	}
	return nil
}

func unknownHazards(dir folder, cause error) error {
	return fmt.Errorf("%s was left as it is, because the hazards are unknown: %w\nMend the cause, or delete the folder's snapshots to do without their hazards. Then update", dir, cause)
}
