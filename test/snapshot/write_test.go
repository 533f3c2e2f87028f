package snapshot

import (
	"errors"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnEditThatCannotFinishChangesNothing(t *testing.T) {
	for name, c := range map[string]struct {
		second   string
		announce error
	}{
		"a file cannot be written":   {second: "gone/is not a folder"},
		"the hazards cannot be told": {second: "new", announce: errors.New("disk full")},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			require.NoError(t, errors.Join(os.WriteFile("kept", []byte("old"), 0o600), os.WriteFile("gone", nil, 0o600)))
			changes := edit{remove: []string{"gone"}, write: map[string][]byte{"kept": []byte("new"), c.second: nil}}
			require.Error(t, changes.apply(func() error { return c.announce }))
			names, err := folder(".").names()
			require.NoError(t, err)
			assert.Equal(t, []string{"gone", "kept"}, names)
			content, err := os.ReadFile("kept")
			require.NoError(t, err)
			assert.Equal(t, "old", string(content))
		})
	}
}

func TestAFileIsReplacedWholeAndKeepsItsModeAndLinks(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, errors.Join(os.WriteFile("file", []byte("old"), 0o600), os.Link("file", "reader"), os.Symlink("file", "link")))
	require.NoError(t, edit{write: map[string][]byte{"link": []byte("new")}}.apply(func() error { return nil }))
	for name, want := range map[string]string{"file": "new", "link": "new", "reader": "old"} {
		content, err := os.ReadFile(name)
		require.NoError(t, err)
		assert.Equal(t, want, string(content), name)
	}
	info, err := os.Stat("file")
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())
}
