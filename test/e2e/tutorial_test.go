package e2e_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A reader follows the tutorial's blocks in order: it runs sh, saves go, applies diff, and finds text in the last output.
type reader struct {
	t           *testing.T
	env         []string
	dir, output string
}

var (
	tutorialBlock = regexp.MustCompile("(?ms)(.*?)^```(\\w+)\n(.*?)^```\n")
	namedFile     = regexp.MustCompile("`([\\w./]+\\.go)`")
)

func TestTutorial(t *testing.T) {
	t.Parallel()
	cdk, aws := startEmulator(t, usual)
	r := newReader(t, cdk.sharingTheValidator())
	page, err := os.ReadFile(filepath.Join(root(t), "docs", "tutorial.md"))
	require.NoError(t, err)

	// Each is checked through the service APIs when the reader comes to the heading after it.
	results := map[string]func(){
		"## 3.": func() {
			assert.Equal(t, aws.export("ekskit:tutorial:node-role-arn"), *aws.nodegroup("tutorial", "team-").NodeRole)
		},
		"## 4.": func() {
			_, inline := aws.policyNames(aws.export("ekskit:tutorial:node-role-name"))
			assert.Len(t, inline, 1)
		},
		"## 7.": func() {
			assert.Equal(t, "1.36", *aws.cluster("tutorial").Version)
			assert.Regexp(t, `^1\.36\.`, *aws.nodegroup("tutorial", "system-").ReleaseVersion)
			assert.Equal(t, "1.36", *aws.nodegroup("tutorial", "team-").Version)
			assert.Equal(t, map[string]string{"team": "batch"}, aws.nodegroup("tutorial", "team-").Labels)
		},
	}
	for _, block := range tutorialBlock.FindAllStringSubmatch(string(page), -1) {
		for heading, check := range results {
			if strings.Contains(block[1], "\n"+heading) {
				check()
				delete(results, heading)
			}
		}
		r.follow(block[1], block[2], block[3])
	}
	assert.Empty(t, results)
	aws.assertOnlyBootstrapIsLeft()

	readme, err := os.ReadFile(filepath.Join(root(t), "README.md"))
	require.NoError(t, err)
	finding := regexp.MustCompile("(?s)```text\n(.*?)```").FindSubmatch(readme)
	require.NotNil(t, finding)
	assert.Contains(t, strings.Join(strings.Fields(string(page)), " "), strings.Join(strings.Fields(string(finding[1])), " "), "the README's finding is one that the tutorial gets")
}

func newReader(t *testing.T, cdk cli) *reader {
	t.Helper()
	dir, bin := t.TempDir(), t.TempDir()
	require.NoError(t, os.Symlink(root(t), filepath.Join(dir, "ekskit")))
	wrapper := "#!/bin/sh\nexec '" + tool(t, "node_modules/aws-cdk/bin/cdk") + "' --no-notices \"$@\"\n"
	require.NoError(t, os.WriteFile(filepath.Join(bin, "cdk"), []byte(wrapper), 0o700))
	return &reader{t: t, dir: dir, env: slices.Concat(cdk.env, sealedEnv(cdk.port, cdk.at), []string{
		"PATH=" + bin + string(os.PathListSeparator) + os.Getenv("PATH"), "CDK_HOME=" + t.TempDir(), "CI=", "GOWORK=off",
		"CDK_REQUIRE_APPROVAL=never", "CDK_FORCE=true", // in place of the reader's answers to the CLI's questions
	})}
}

func (r *reader) follow(prose, language, block string) {
	r.t.Helper()
	file := ""
	for _, name := range namedFile.FindAllStringSubmatch(prose, -1) {
		file = filepath.Join(r.dir, name[1])
	}
	switch language {
	case "sh":
		r.run(block)
	case "go":
		require.NoError(r.t, os.WriteFile(file, []byte(block), 0o600))
	case "diff":
		r.edit(file, block)
	case "text":
		for line := range strings.Lines(block) {
			require.Regexp(r.t, strings.ReplaceAll(regexp.QuoteMeta(line), `\.\.\.`, `\w*`), r.output)
		}
	default:
		r.t.Fatalf("the tutorial has a block of %s, which no test follows", language)
	}
}

// run requires that a line which ends in "# fails" exits with 1, and that every other succeeds.
func (r *reader) run(script string) {
	r.t.Helper()
	place := filepath.Join(r.t.TempDir(), "place")
	script = regexp.MustCompile(`(?m)^(.*)# fails$`).ReplaceAllString(script, "code=0; $1 || code=$$?; test $$code = 1")
	command := exec.CommandContext(r.t.Context(), "bash", "-ec", script+"pwd > '"+place+"'")
	command.Dir, command.Env = r.dir, r.env
	output, err := command.CombinedOutput()
	require.NoError(r.t, err, "%s\n%s", script, output)
	dir, err := os.ReadFile(place)
	require.NoError(r.t, err)
	r.dir, r.output = strings.TrimSpace(string(dir)), string(output)
	assert.NotContains(r.t, r.output, "[ack: ekskit:", "the tutorial raises no warning at synthesis")
}

func (r *reader) edit(file, diff string) {
	r.t.Helper()
	var before, after string
	for line := range strings.Lines(diff) {
		if line[0] != '+' {
			before += line[1:]
		}
		if line[0] != '-' {
			after += line[1:]
		}
	}
	content, err := os.ReadFile(file)
	require.NoError(r.t, err)
	require.Equal(r.t, 1, strings.Count(string(content), before), "%s:\n%s", file, diff)
	require.NoError(r.t, os.WriteFile(file, []byte(strings.Replace(string(content), before, after, 1)), 0o600))
}
