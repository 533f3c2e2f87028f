package snapshot

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWordsForYesAndNo(t *testing.T) {
	for want, values := range map[bool][]string{
		true:  {"1", "1 ", "true", "TRUE", "yes", "Y", "on", "always", "all"},
		false: {"", " ", "0", "0 ", "false", "False", "no", "n", "off", "OFF", "never", "none", "disabled"},
	} {
		for _, value := range values {
			t.Setenv("UPDATE_SNAPSHOTS", value)
			t.Setenv("CI", value)
			run, err := readSettings()
			require.NoError(t, err)
			assert.Equal(t, settings{update: want, ci: want}, run, "%q", value)
		}
	}
}

func TestACISystemsOwnNameCountsAsCI(t *testing.T) {
	t.Setenv("UPDATE_SNAPSHOTS", "")
	t.Setenv("CI", "woodpecker")
	run, err := readSettings()
	require.NoError(t, err)
	assert.Equal(t, settings{ci: true}, run)
}
