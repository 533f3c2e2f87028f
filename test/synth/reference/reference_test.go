// Package reference_test keeps the manual's generated tables equal to the values that they come from. It needs no Node.
package reference_test

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/internal/catalog"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/hazards"
	"github.com/ekskit/ekskit/internal/live"
	_ "github.com/ekskit/ekskit/internal/rules"
	_ "github.com/ekskit/ekskit/internal/yamlfile"
)

var root = filepath.Join("..", "..", "..")

// tables returns the text of each generated table, by the name in its marker.
func tables() map[string]string {
	all := map[string]string{"Policy": "```json\n" + live.Policy() + "```\n"}
	row := func(table, header string, cells ...string) {
		if all[table] == "" {
			all[table] = "| " + header + " |\n" + strings.Repeat("|---", len(cells)) + "|\n"
		}
		all[table] += "| " + strings.Join(cells, " | ") + " |\n"
	}
	for _, rule := range check.Rules() {
		row(string(rule.Subject), "Id | Kind | Raised for", "`"+rule.ID+"`", rule.Kind(), rule.Doc)
	}
	for _, rule := range hazards.Rules() {
		row(map[bool]string{false: "Findings", true: "Findings of the plan"}[rule.OfPlan], "Id | Severity | At stake | Change", "`"+rule.ID+"`", rule.Severity, cmp.Or(string(rule.AtStake), "Depends on the resource"), rule.Change)
	}
	for _, limit := range hazards.Limits {
		row("Limits of EKS", "Limit | Finding | Source", limit.What, code(limit.Rule.ID), limit.Source)
	}
	for _, addon := range catalog.Addons {
		row("Catalogue", "Add-on | Namespace | Service account | Suggested policy | Runs", "`"+addon.Name+"`", code(addon.Namespace), code(addon.ServiceAccount()),
			code(addon.Policy), map[catalog.Workload]string{catalog.DaemonSets: "DaemonSets", catalog.Deployment: "A Deployment"}[addon.Runs])
	}
	for _, chart := range catalog.Charts {
		if chart.OldestChart != "" {
			row("Charts", "Chart | Repository | Namespace | Oldest | Newest | Image", code(chart.Name), code(chart.Repository), code(chart.Namespace), chart.OldestChart, chart.NewestChart, code(chart.Image))
		}
	}
	for _, version := range catalog.Versions {
		support := map[catalog.Support]string{catalog.Retired: "Ended", catalog.Extended: "Extended", catalog.Standard: "Standard"}[version.Support]
		var images []string
		for _, os := range version.FirstFor {
			images = append(images, "First for "+code(os))
		}
		for _, os := range version.LastFor {
			images = append(images, "Last for "+code(os))
		}
		row("Versions", "Kubernetes | EKS support | Cluster Autoscaler | Karpenter from | Images", version.Minor.String(), support, version.Autoscaler, version.Karpenter, strings.Join(images, "; "))
	}
	return all
}

func code(text string) string {
	if text == "" {
		return ""
	}
	return "`" + text + "`"
}

var generated = regexp.MustCompile(`(?s)<!-- generated: (.+?) -->\n.*?<!-- end -->`)

func TestGeneratedTablesAreCurrent(t *testing.T) {
	pages, err := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	require.NoError(t, err)
	unplaced := tables()
	for _, page := range pages {
		content, err := os.ReadFile(page)
		require.NoError(t, err)
		want := generated.ReplaceAllStringFunc(string(content), func(block string) string {
			name := generated.FindStringSubmatch(block)[1]
			table := unplaced[name]
			assert.NotEmpty(t, table, "%s has a marker for %q, which is no table or stands twice", page, name)
			delete(unplaced, name)
			return fmt.Sprintf("<!-- generated: %s -->\n\n%s\n<!-- end -->", name, table)
		})
		if os.Getenv("UPDATE_SNAPSHOTS") != "" {
			require.NoError(t, os.WriteFile(page, []byte(want), 0o600))
		} else {
			assert.Equal(t, want, string(content), "%s is stale: run make snapshots", page)
		}
	}
	assert.Empty(t, check.SortedKeys(unplaced), "no page has a marker for these tables")
}

// sources returns the text of the module's Go files, those of tests apart.
func sources(t *testing.T) (library, tests string) {
	t.Helper()
	for _, folder := range []string{"constructs", "internal", "stacks", "test"} {
		require.NoError(t, filepath.WalkDir(filepath.Join(root, folder), func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.Name() == "node_modules" {
				return fs.SkipDir
			}
			if filepath.Ext(path) != ".go" {
				return nil
			}
			content, err := os.ReadFile(path)
			if strings.HasSuffix(path, "_test.go") {
				tests += string(content)
			} else {
				library += string(content)
			}
			return err
		}))
	}
	return library, tests
}

func TestEveryRuleIsListedAndTested(t *testing.T) {
	library, tests := sources(t)
	var ids, inSource []string
	for _, rule := range check.Rules() {
		ids = append(ids, rule.ID)
	}
	for _, match := range regexp.MustCompile(`\b[A-Z]\w+\.(?:Error|Warning)\("([a-z0-9-]+)",`).FindAllStringSubmatch(library, -1) {
		inSource = append(inSource, match[1])
	}
	require.Greater(t, len(ids), 100)
	assert.ElementsMatch(t, inSource, ids, "a rule is declared in a package that this test does not import")

	for _, rule := range hazards.Rules() {
		ids = append(ids, rule.ID)
	}
	for _, id := range ids {
		assert.True(t, regexp.MustCompile(`["?[ ]`+id+`[]", ]`).MatchString(tests), "no test raises %s", id)
	}
}
