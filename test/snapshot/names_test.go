package snapshot

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ekskit/ekskit/internal/assembly"
	"github.com/ekskit/ekskit/internal/text"
)

func TestFolderNames(t *testing.T) {
	for _, name := range []string{"TestApp", "prod", "Prod", "eu-west_1", "Größe", "本番", "운영", "auxiliary", "com10", "Vendor", strings.Repeat("本", 80)} {
		assert.Equal(t, name, folderName(name, []string{name, "other"}))
	}
	for name, stem := range map[string]string{
		"1.35": "1_35", "..": "__", "a:b": "a_b", strings.Repeat("a", 81): strings.Repeat("a", 80),
		"aux": "aux", "NUL": "NUL", "Con": "Con", "prn": "prn", "com1": "com1", "LPT9": "LPT9", "vendor": "vendor",
		"m²": "m_", "٣": "_", "Ⅳ.1": "__1", "\u1112\u1161": "__", strings.Repeat("𠀀", 70): strings.Repeat("𠀀", 50),
	} {
		assert.Equal(t, stem+"-"+text.Hash(name), folderName(name, nil))
	}
}

func TestFolderNamesThatDifferInCase(t *testing.T) {
	const upper, lower = "Prod-5f56359e", "prod-6754af96"
	for _, c := range []struct{ level, existing, want string }{
		{"Prod", "prod", upper},
		{"prod", "Prod", lower},
		{"Prod", "Prod prod", upper},
		{"prod", "Prod prod", "prod"},
		{"Prod", upper, upper},
		{"prod", upper, "prod"},
	} {
		assert.Equal(t, c.want, folderName(c.level, strings.Fields(c.existing)), "%+v", c)
	}
}

func TestFileNames(t *testing.T) {
	deep := strings.Repeat(strings.Repeat("a", 70)+"/", 3) + strings.Repeat("b", 29)
	hashed := func(stem, path string) string { return stem + "-" + text.Hash(path) }
	want := map[string]string{
		"Alone": "Alone", "live/aux": "live.aux", "vendor": "vendor", "a.b": hashed("a_b", "a.b"), "a/b": "a.b",
		"aux": hashed("aux", "aux"), "con/jobs": hashed("con_jobs", "con/jobs"), "m²": hashed("m_", "m²"),
		"prod": "prod", "Prod": hashed("Prod", "Prod"), "PROD": hashed("PROD", "PROD"),
		deep[:241]: strings.ReplaceAll(deep[:241], "/", "."), deep: hashed(strings.ReplaceAll(deep[:80], "/", "_"), deep),
	}
	var stacks []assembly.Stack
	for path := range want {
		stacks = append(stacks, assembly.Stack{Info: assembly.Info{Path: path}})
		want[path] += ".template.json"
	}
	assert.Equal(t, want, fileNames(stacks))
}
