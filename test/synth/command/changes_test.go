package command_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestExitCodes(t *testing.T) {
	at := func(version string) string {
		dir := t.TempDir()
		template := `{"Resources": {"Cluster": {"Type": "AWS::EKS::Cluster", "Properties": {"Version": "` + version + `"}}}}`
		require.NoError(t, os.WriteFile(filepath.Join(dir, "prod.template.json"), []byte(template), 0o600))
		return dir
	}
	deployed := at("1.35")
	for _, test := range []struct {
		code      int
		output    string
		arguments []string
	}{
		{0, "findings: 0, blocking: 0", []string{deployed, at("1.36")}},
		{0, "WARNING prod Cluster [version-rolled-back]", []string{deployed, at("1.34")}},
		{1, "FAILS prod Cluster [version-skipped]", []string{deployed, at("1.37")}},
		{0, "findings: 1, blocking: 0", []string{"-accept", "a,version-skipped", deployed, at("1.37")}},
		{0, "(accepted) FAILS", []string{"-accept", "version-skipped:prod:Cluster", "-accept", "a, b", deployed, at("1.37")}},
		{1, "-accept version-skipped:dev matches no finding", []string{"-accept", "version-skipped:dev", deployed, at("1.37")}},
		{1, "blocking: 1", []string{"-strict", deployed, at("1.34")}},
		{0, "blocking: 0", []string{"-strict", "-accept", "version-rolled-back", deployed, at("1.34")}},
		{0, "blocking: 0", []string{"-strict", deployed, deployed}},
		{1, `"id": "version-skipped"`, []string{"-format", "json", deployed, at("1.37")}},
		{1, "#### FAILS `prod` `Cluster`: `version-skipped`", []string{"-format", "markdown", deployed, at("1.37")}},
		{2, "give text, json or markdown", []string{"-format", "xml", deployed, deployed}},
		{2, `absent\n::error::`, []string{deployed, "absent\n::error::"}},
		{2, "holds no template", []string{deployed, t.TempDir()}},
		{2, "usage:", []string{deployed}},
		{0, "usage:", []string{"-h"}},
	} {
		got := run(t, ".", "ekskit-changes", test.arguments...)
		assert.Equal(t, test.code, got.code, test.arguments)
		assert.Contains(t, got.stdout+got.stderr, test.output)
	}
}
