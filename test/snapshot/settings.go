package snapshot

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

const (
	updateVariable = "UPDATE_SNAPSHOTS"
	howToUpdate    = "If this is meant, run: " + updateVariable + "=1 go test -v ./..."
)

var (
	wordsForYes = []string{"1", "true", "t", "yes", "y", "on", "all", "always", "force", "update", "enable", "enabled"}
	wordsForNo  = []string{"", "0", "false", "f", "no", "n", "off", "none", "never", "disable", "disabled"}
)

// settings is what the environment asks of a run.
type settings struct{ update, ci bool }

func readSettings() (settings, error) {
	update := word(updateVariable)
	if !slices.Contains(wordsForYes, update) && !slices.Contains(wordsForNo, update) {
		return settings{}, fmt.Errorf("%s=%q is neither yes nor no. Set it to 1 to update the snapshots, or unset it to compare them", updateVariable, os.Getenv(updateVariable))
	}
	// Some systems put their own name in CI. Taking an unknown word for yes is safe, because CI writes nothing.
	return settings{update: slices.Contains(wordsForYes, update), ci: !slices.Contains(wordsForNo, word("CI"))}, nil
}

// word trims because cmd.exe keeps the space in `set X=1 && go test`.
func word(variable string) string { return strings.ToLower(strings.TrimSpace(os.Getenv(variable))) }
