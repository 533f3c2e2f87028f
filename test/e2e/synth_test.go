package e2e_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// exampleApps returns the folders under examples that hold an app, at any depth.
func exampleApps(t *testing.T) (apps []string) {
	t.Helper()
	require.NoError(t, fs.WalkDir(os.DirFS(filepath.Join(root(t), "examples")), ".", func(file string, _ fs.DirEntry, err error) error {
		if path.Base(file) == "main.go" {
			apps = append(apps, path.Dir(file))
		}
		return err
	}))
	return apps
}

func TestExamplesHaveNoWarningAndPassCfnLint(t *testing.T) {
	t.Parallel()
	examples := exampleApps(t)
	require.Subset(t, examples, []string{"company", "company/shop"})
	for _, example := range examples {
		t.Run(example, func(t *testing.T) {
			// The pattern selects the stacks of stages too.
			assembly, output := offline(t).synthExample(example, "**")
			assert.NotRegexp(t, `WARNING|\[Warning`, output)
			lintTemplates(t, assembly)
		})
	}
}

func TestOneSynthReportsEveryMistake(t *testing.T) {
	t.Parallel()
	output, err := offline(t).try(append(synthArguments([]string{"scenario=mistakes"}), "--output", t.TempDir())...)
	require.Error(t, err)
	assert.Contains(t, output, "ekskit found 5 problems:\n  dev/nodes/named: Name:")
	for _, id := range []string{"image-version", "nodegroup-name", "scaling-range", "architecture-mismatch", "label-reserved"} {
		assert.Contains(t, output, "["+id+"]")
	}
	assert.NotRegexp(t, `goroutine|panic|\.go:\d|\.js:\d`, output)
}

func TestReplacementDataIsCurrent(t *testing.T) {
	t.Parallel()
	folder := filepath.Join(root(t), "internal", "cfnspec")
	generated, err := exec.CommandContext(t.Context(), tool(t, ".tools/python/bin/python"), "-B", filepath.Join("generators", "generate.py")).Output()
	require.NoError(t, err)
	committed, err := os.ReadFile(filepath.Join(folder, "types.tsv"))
	require.NoError(t, err)
	assert.Equal(t, string(generated), string(committed), "run make cfnspec")
}
