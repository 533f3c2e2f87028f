package report_test

import (
	"cmp"
	"encoding/json"
	"flag"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/internal/report"
	"github.com/ekskit/ekskit/test/changes"
)

var (
	outage = changes.Finding{
		ID: "cluster-removed", Severity: changes.Outage, Stack: "prod", Resource: "Cluster",
		Cause: "The cluster is deleted.", Steps: "Keep it.", AtStake: changes.StakeCluster,
	}
	warning = changes.Finding{
		ID: "nodes-rolled", Severity: changes.Warning, Stack: "live/nodes",
		Cause: "Nodes go from 1.35 to 1.36 (on m5.large).", Steps: "Run `cdk deploy --exclusively`, then wait.", AtStake: changes.StakeNodes,
	}
)

// hostile is what a template's author may put into a name or a value.
var hostile = []string{
	"a\nFAILS forged", "a\r\n\r\n# Heading", "\x1b[2J\u009b2J\x7f", "::error::x", "\u00a0 ::stop-commands::x", "a ###[error]x ##vso[task.complete]",
	"\u202eevil\u2028\u0085\U000e0041", "\xff\x00", "[a](https://example.com) ![a](b) <https://example.com> [^1]", "www.example.com http://example.com a@example.com",
	"<img src=x> <!-- &amp; &#64;a", "@octocat @org/team #123 GH-123 org/repo#1 deadbeef 1234567", ":tada: :+1: (:a:)", "a | b\n-|-", "$x$ $$x$$ $`x`$",
	"```\n~~~", "` `` `a", "`@a` @b `", "a` @b `c", "\\`@a\\`", strings.Repeat("`", 100) + " @a", "*a* __b__ ~~c~~ \\", "1. a", "> [!NOTE]", "  ", "` `", "( (. ).",
}

func everywhere(s string) []changes.Finding {
	return []changes.Finding{{ID: "an-id", Severity: changes.Fails, Stack: s, Resource: s, Cause: s, Steps: "Run `cdk diff` on " + s + ".", AtStake: changes.StakeDeploy}}
}

func write(t *testing.T, findings []changes.Finding, arguments ...string) (output string, blocked bool) {
	t.Helper()
	var options report.Options
	flags := flag.NewFlagSet("test", flag.ContinueOnError)
	options.Register(flags)
	require.NoError(t, flags.Parse(arguments))
	var out strings.Builder
	blocked, err := options.Write(&out, findings)
	require.NoError(t, err)
	return out.String(), blocked
}

func TestText(t *testing.T) {
	output, blocked := write(t, []changes.Finding{outage, warning}, "-accept", "cluster-removed:prod,typo")
	assert.False(t, blocked)
	assert.Equal(t, "(accepted) "+outage.String()+"\n\n"+warning.String()+"\n\n-accept typo matches no finding. Correct or remove it.\nfindings: 2, blocking: 0\n", output)
	assert.Equal(t, `AWS::EKS::Cluster "é" C:\a #1`, report.Line(`AWS::EKS::Cluster "é" C:\a #1`))
	assert.Equal(t, `\u003a:a\n\x1b#\u0023[b]`, report.Line("::a\n\x1b##[b]"))
}

func TestJSON(t *testing.T) {
	output, _ := write(t, nil, "-format", "json")
	assert.JSONEq(t, `{"format": 1, "findings": [], "unusedAccepts": [], "counts": {"findings": 0, "blocking": 0, "accepted": 0}}`, output)

	output, blocked := write(t, []changes.Finding{outage, warning}, "-format", "json", "-strict", "-accept", "cluster-removed,typo")
	assert.True(t, blocked)
	assert.JSONEq(t, `{"format": 1, "unusedAccepts": ["typo"], "counts": {"findings": 2, "blocking": 1, "accepted": 1}, "findings": [
		{"id": "cluster-removed", "severity": "outage", "stack": "prod", "resource": "Cluster", "cause": "The cluster is deleted.",
		 "steps": "Keep it.", "atStake": "cluster", "accepted": true, "blocking": false},
		{"id": "nodes-rolled", "severity": "warning", "stack": "live/nodes", "resource": "", "cause": "`+warning.Cause+`",
		 "steps": "`+warning.Steps+`", "atStake": "nodes", "accepted": false, "blocking": true}]}`, output)
}

// printed has a text in every field of a finding, and in an -accept that matches none.
func printed(t *testing.T, format, s string) string {
	t.Helper()
	output, _ := write(t, everywhere(s), "-format", format, "-accept="+cmp.Or(strings.TrimSpace(strings.ReplaceAll(s, ",", ";")), "a")+"!")
	return output
}

func firstInJSON(t *testing.T, s string) map[string]json.RawMessage {
	t.Helper()
	var read struct{ Findings []map[string]json.RawMessage }
	require.NoError(t, json.Unmarshal([]byte(printed(t, "json", s)), &read))
	return read.Findings[0]
}

func TestJSONHasEveryFieldOfAFinding(t *testing.T) {
	for field := range reflect.TypeFor[changes.Finding]().Fields() {
		assert.True(t, slices.ContainsFunc(slices.Collect(maps.Keys(firstInJSON(t, "a"))), func(key string) bool { return strings.EqualFold(key, field.Name) }), field.Name)
	}
}

func FuzzLogsCannotBeForged(f *testing.F) {
	for _, s := range hostile {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		for _, format := range []string{"text", "json", "markdown"} {
			output := printed(t, format, s)
			assert.True(t, utf8.ValidString(output), format)
			assert.Equal(t, strings.Count(printed(t, format, "a"), "\n"), strings.Count(output, "\n"), format)
			assert.NotRegexp(t, `(?m)^[\s\pZ]*::|##\w*\[|[\x00-\x09\x0b-\x1f\x7f-\x9f\x{2028}\x{2029}\p{Cf}]`, output, format)
		}
		var cause string
		require.NoError(t, json.Unmarshal(firstInJSON(t, s)["cause"], &cause))
		assert.Equal(t, string([]rune(s)), cause)
	})
}
