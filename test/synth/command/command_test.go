// Package command_test runs what the ekskit command does without an account. test/e2e has the rest.
package command_test

import (
	"errors"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/internal/assembly"
	"github.com/ekskit/ekskit/internal/live"
)

var (
	root     = filepath.Join("..", "..", "..")
	binaries string
)

func TestMain(m *testing.M) {
	var err error
	if binaries, err = os.MkdirTemp("", "ekskit"); err != nil {
		log.Fatal(err)
	}
	if output, err := exec.Command("go", "build", "-C", root, "-o", binaries, "./cmd/ekskit", "./test/changes/cmd/ekskit-changes").CombinedOutput(); err != nil { //nolint:noctx // TestMain has no context
		log.Fatalf("%v\n%s", err, output)
	}
	defer func() { _ = os.RemoveAll(binaries) }()
	m.Run()
}

type result struct {
	stdout, stderr string
	code           int
}

// run gives the program no credentials, and an endpoint with no server.
func run(t *testing.T, dir, program string, arguments ...string) result {
	t.Helper()
	command := exec.CommandContext(t.Context(), filepath.Join(binaries, program), arguments...)
	var stdout, stderr strings.Builder
	command.Dir, command.Stdout, command.Stderr = dir, &stdout, &stderr
	command.Env = []string{"AWS_EC2_METADATA_DISABLED=true", "AWS_ENDPOINT_URL=http://127.0.0.1:9", "AWS_CONFIG_FILE=" + os.DevNull, "AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull}
	if err := command.Run(); !errors.As(err, new(*exec.ExitError)) {
		require.NoError(t, err)
	}
	return result{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

func write(t *testing.T, dir string, files map[string]string) string {
	t.Helper()
	for name, content := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	return dir
}

func TestMistakesNameTheirFix(t *testing.T) {
	project := write(t, t.TempDir(), map[string]string{
		"cdk.json": `{"output": "build"}`, "build/a.json": `{"Resources": {}, "Parameters": {"Size": {"Type": "Number"}}}`,
		"build/manifest.json": `{"artifacts": {"prod": {"type": "aws:cloudformation:stack", "properties": {"templateFile": "a.json"}}}}`,
	})
	for words, want := range map[string]string{
		"":                             "usage: ekskit COMMAND",
		"plna":                         "plan",
		"plan -teardown":               "`ekskit help plan` lists the flags",
		"plan cdk.out":                 "cdk.out has no manifest.json; run `cdk synth` first",
		"plan prd":                     `no stack matches "prd". Did you mean prod`,
		"plan prod -format xml":        "give text, json or markdown",
		"plan -parameters Count=1":     "no stack of the plan has the parameter Count",
		"plan -parameters prod:Size=1": "no AWS region is configured",
		"plan build -region us-east-1": "no AWS credentials were found",
		"plan -profile absent":         "absent",
		"plan -timeout 0":              "above zero",
		"changes build":                "usage: ekskit changes",
		"explain size-rest":            "size-reset",
		"version now":                  "usage: ekskit version",
	} {
		got := run(t, project, "ekskit", strings.Fields(words)...)
		assert.Equal(t, 2, got.code, words)
		assert.Empty(t, got.stdout, words)
		assert.Contains(t, got.stderr, want, words)
	}
}

func TestChangesIsTheComparison(t *testing.T) {
	const cluster = `{"Resources": {"Cluster": {"Type": "AWS::EKS::Cluster", "Properties": {"Name": "prod", "Version": "1.35"}}}}`
	dir := write(t, t.TempDir(), map[string]string{"a.json": cluster, "b.json": strings.Replace(cluster, "1.35", "1.37", 1)})
	for flags, code := range map[string]int{"": 1, "-format json": 1, "-format markdown -accept version-skipped": 0} {
		arguments := append(strings.Fields(flags), "a.json", "b.json")
		got := run(t, dir, "ekskit", append([]string{"changes"}, arguments...)...)
		assert.Equal(t, run(t, dir, "ekskit-changes", arguments...), got)
		assert.Equal(t, code, got.code)
		assert.Contains(t, got.stdout, "version-skipped")
	}
}

func TestEveryListedIdIsExplained(t *testing.T) {
	ids := strings.Fields(run(t, ".", "ekskit", "explain").stdout)
	for _, page := range []string{"checks.md", "comparison.md", "plan.md"} {
		content, err := os.ReadFile(filepath.Join(root, "docs", page))
		require.NoError(t, err)
		rows := regexp.MustCompile("(?m)^\\| `([a-z0-9-]+)` \\| (?:Error|Warning|Fails|Outage|Not checked)").FindAllStringSubmatch(string(content), -1)
		require.Greater(t, len(rows), 20, page)
		for _, row := range rows {
			assert.Contains(t, ids, row[1])
		}
	}
	for id, want := range map[string]string{
		"[mixed-update]": "only one of these per update", "[ack: ekskit:nodes-behind]": "Nodes older than the control plane", "already-exists": "docs/plan.md", "scaling-range": "cannot be acknowledged",
	} {
		assert.Contains(t, run(t, ".", "ekskit", "explain", id).stdout, want)
	}
}

func TestEveryCommandHasHelp(t *testing.T) {
	listed := regexp.MustCompile(`(?m)^  (\w+) `).FindAllStringSubmatch(run(t, ".", "ekskit", "--help").stdout, -1)
	require.GreaterOrEqual(t, len(listed), 6)
	for _, name := range listed {
		got := run(t, ".", "ekskit", "help", name[1])
		assert.Equal(t, run(t, ".", "ekskit", name[1], "-h"), got)
		assert.Regexp(t, "^usage: ekskit "+name[1], got.stdout)
	}
	assert.Regexp(t, `^ekskit \S+\n$`, run(t, ".", "ekskit", "--version").stdout)
}

// The manual's copy of the policy is generated from the same list.
func TestThePolicyOnlyReadsAndHasEveryCall(t *testing.T) {
	assert.Equal(t, live.Policy(), run(t, ".", "ekskit", "policy").stdout)
	files, err := filepath.Glob(filepath.Join(root, "cmd", "ekskit", "internal", "account", "*.go"))
	require.NoError(t, err)
	called, allowed := []string{"ListStacks"}, []string(nil)
	for _, file := range slices.DeleteFunc(files, func(file string) bool { return strings.HasSuffix(file, "_test.go") }) {
		source, err := os.ReadFile(file)
		require.NoError(t, err)
		for _, call := range regexp.MustCompile(`\.New(\w+)Paginator\(|\.([A-Z]\w+)\(ctx, (?:nil|&\w+\.\w+Input)`).FindAllStringSubmatch(string(source), -1) {
			called = append(called, call[1]+call[2])
		}
	}
	for _, action := range live.Actions {
		assert.Regexp(t, `^\w+:(Describe|Get|List)\w+$`, action)
		allowed = append(allowed, action[strings.Index(action, ":")+1:])
	}
	assert.ElementsMatch(t, allowed, slices.Compact(slices.Sorted(slices.Values(called))))
}

func TestStacksAreSelectedAsByTheCDK(t *testing.T) {
	var app []assembly.Stack
	for _, info := range []assembly.Info{
		{Path: "network"}, {Path: "prod/cluster", Name: "prod-cluster", DependsOn: []string{"network"}}, {Path: "prod/cluster/Nested", Parent: "prod/cluster"},
		{Path: "prod/eu/nodes", DependsOn: []string{"prod/cluster"}},
	} {
		app = append(app, assembly.Stack{Info: info})
	}
	paths := func(stacks []assembly.Stack) (all string) {
		for _, stack := range stacks {
			all += " " + stack.Path
		}
		return all
	}
	const cluster = " prod/cluster prod/cluster/Nested"
	for pattern, want := range map[string]string{"*": " network", "prod/*": cluster, "prod-cluster": cluster, "prod/**": cluster + " prod/eu/nodes"} {
		selected, err := assembly.Select(app, []string{pattern})
		require.NoError(t, err)
		assert.Equal(t, want, paths(selected), pattern)
	}
	assert.Equal(t, " network"+cluster, paths(assembly.WithDependencies(app, app[1:2])))
	assert.Equal(t, cluster+" prod/eu/nodes", paths(assembly.WithDependents(app, app[1:2])))
}
