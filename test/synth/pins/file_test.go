package pins_test

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/internal/pins"
)

const sample = `{
  "format": 1,
  "clusters": {
    "prod": {
      "1.34": {
        "images": {
          "BOTTLEROCKET_ARM_64": "1.50.0-0a1b2c3d"
        }
      },
      "1.35": {
        "addons": {
          "coredns": "v1.12.4-eksbuild.1",
          "vpc-cni": "v1.20.4-eksbuild.1"
        },
        "images": {
          "AL2023_x86_64_STANDARD": "1.35.2-20260714"
        }
      }
    }
  }
}
`

var sampleSet = pins.Set{
	image(34, "BOTTLEROCKET_ARM_64"): rocket, image(35, standard): july, addon(35, "coredns"): "v1.12.4-eksbuild.1", addon(35, "vpc-cni"): "v1.20.4-eksbuild.1",
}

func TestFormatIsKept(t *testing.T) {
	assert.Equal(t, sample, string(sampleSet.Encode())) //nolint:testifylint // the layout is part of the format
}

func TestFileIsReadAsEditorsSaveIt(t *testing.T) {
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(sample)) {
		wide = binary.LittleEndian.AppendUint16(wide, unit)
	}
	for _, content := range []string{sample, "\ufeff" + sample, strings.ReplaceAll(sample, "\n", "\r\n"), string(wide), strings.Join(strings.Fields(sample), "")} {
		set, err := pins.Parse([]byte(content))
		require.NoError(t, err)
		assert.Equal(t, sampleSet, set)
	}
	for _, content := range []string{"", "\r\n", string(pins.Set{}.Encode())} {
		set, err := pins.Parse([]byte(content))
		require.NoError(t, err)
		assert.Empty(t, set)
	}
}

func TestDamageIsNamedWithItsLine(t *testing.T) {
	const dns = `          "coredns": "v1.12.4-eksbuild.1",` + "\n"
	for _, c := range []struct{ old, new, want string }{
		{dns, "<<<<<<< HEAD\n" + dns + "=======\n" + dns + ">>>>>>> main\n", "line 12: a merge left its conflict markers"},
		{dns, dns + dns, `line 13: "coredns" is already on line 12`},
		{`"1.34"`, `"1.35"`, `line 10: "1.35" is already on line 5`},
		{`"format": 1,`, `"later": [], "format": 2,`, "line 2: format 2 is newer than this ekskit"},
		{`"format": 1`, `"format": "1"`, "line 2: the format is not a known number"},
		{`"format": 1`, `"format": 1e999`, "line 2: the format is not a known number"},
		{`"format": 1,`, ``, `line 1: there is no key "format"`},
		{sample, `[]`, `line 1: there is no key "format"`},
		{`"clusters"`, `"cluster"`, `line 3: the key "cluster" is unknown. Did you mean clusters?`},
		{`"addons"`, `"charts"`, `line 11: the key "charts" is unknown`},
		{`"prod"`, `"my prod"`, `line 4: "my prod" is not a cluster's name`},
		{`"1.34"`, `"v1.34"`, `line 5: "v1.34" is not a Kubernetes version`},
		{`"prod": {`, `"dev": null, "prod": {`, `line 4: the value of "dev" is not an object`},
		{`"coredns"`, `"core dns"`, `line 12: "core dns" is not an add-on's name`},
		{`"v1.12.4-eksbuild.1"`, `"1.12.4"`, `line 12: "1.12.4" is not a version of the add-on coredns`},
		{`"v1.12.4-eksbuild.1"`, `1.12`, "line 12: the pin of coredns is not a string"},
		{july, "1.34.2-20260714", "line 16: \"1.34.2-20260714\" is not a release of AL2023_x86_64_STANDARD for Kubernetes 1.35"},
		{rocket, "1.50.0", `line 7: "1.50.0" is not a release of BOTTLEROCKET_ARM_64 with its commit`},
		{standard, "AL2023_X86_64_STANDARD", "line 16: \"AL2023_X86_64_STANDARD\" is not an AMI type that this ekskit pins. Did you mean " + standard},
		{standard, "WINDOWS_CORE_2022_x86_64", "line 16: \"WINDOWS_CORE_2022_x86_64\" is not an AMI type that this ekskit pins"},
		{`          "vpc-cni": "v1.20.4-eksbuild.1"` + "\n", "", "line 12: a comma follows the last entry"},
		{dns, "// held back\n" + dns, "line 12: JSON has no comments"},
		{sample, sample[:200], "line 12: this is not JSON"},
		{sample, sample + "{}", "line 22: this is not JSON"},
	} {
		_, err := pins.Parse([]byte(strings.Replace(sample, c.old, c.new, 1)))
		assert.ErrorContains(t, err, c.want)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(sample))
	f.Fuzz(func(t *testing.T, content []byte) {
		set, err := pins.Parse(content)
		if err != nil {
			require.Regexp(t, `^line \d+: `, err.Error())
			return
		}
		again, err := pins.Parse(set.Encode())
		require.NoError(t, err)
		require.Equal(t, set, again)
	})
}

func updateTo(t *testing.T, path string, set pins.Set) *pins.Update {
	t.Helper()
	file, err := pins.Read(path)
	require.NoError(t, err)
	return &pins.Update{File: file, Pins: set}
}

func contentOf(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

func TestWritingKeepsLinksAndModes(t *testing.T) {
	target, project := fileOf(t, nil), t.TempDir()
	require.NoError(t, os.Symlink(target, filepath.Join(project, "link.json")))
	require.NoError(t, pins.Write([]*pins.Update{updateTo(t, pins.Locate(project, "link.json"), sampleSet), updateTo(t, pins.Locate(project, "new/pins.json"), sampleSet)}))
	for _, path := range []string{target, filepath.Join(project, "link.json"), filepath.Join(project, "new", "pins.json")} {
		assert.JSONEq(t, sample, contentOf(t, path))
	}
	info, err := os.Stat(target)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())
}

func TestFileWithNoNewPinIsNotRewritten(t *testing.T) {
	path, saved := fileOf(t, nil), strings.ReplaceAll(sample, "\n", "\r\n")
	require.NoError(t, os.WriteFile(path, []byte(saved), 0o600))
	require.NoError(t, pins.Write([]*pins.Update{updateTo(t, path, sampleSet)}))
	assert.Equal(t, saved, contentOf(t, path))
}

func TestNoFileIsWrittenWhenOneChangedMeanwhile(t *testing.T) {
	first, second := fileOf(t, nil), fileOf(t, nil)
	updates, others := []*pins.Update{updateTo(t, first, sampleSet), updateTo(t, second, sampleSet)}, pins.Set{image(35, standard): july}.Encode()
	require.NoError(t, os.WriteFile(second, others, 0o600))
	require.ErrorContains(t, pins.Write(updates), "something else changed it")
	assert.Equal(t, string(pins.Set{}.Encode()), contentOf(t, first))
	assert.Equal(t, string(others), contentOf(t, second))
	left, err := os.ReadDir(filepath.Dir(first))
	require.NoError(t, err)
	assert.Len(t, left, 1, "no draft stays behind")
}
