package values_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/values"
	"github.com/ekskit/ekskit/internal/yamldoc"
)

const aToken = "${Token[TOKEN.12]}"

var (
	dialects  = []*yamldoc.Dialect{yamldoc.Helm, yamldoc.Kubectl, yamldoc.Nodeadm, yamldoc.EKS, yamldoc.Eksctl}
	internals = regexp.MustCompile(`interface ?\{\}|map\[|unmarshal|yaml: |json: |%!|\bfloat64\b`)
)

func asJSON(t testing.TB, tree values.Tree) string {
	t.Helper()
	raw, err := json.Marshal(tree)
	require.NoError(t, err)
	return string(raw)
}

// read returns the tree as JSON, and the findings one to a line.
func read(t *testing.T, source string, dialect *yamldoc.Dialect) (tree, findings string) {
	t.Helper()
	var l check.List
	tree = asJSON(t, values.Check(&l, "", source, dialect))
	return tree, report(t, &l)
}

func report(t *testing.T, l *check.List) string {
	t.Helper()
	var lines []string
	for _, finding := range l.Findings() {
		assert.NotRegexp(t, internals, finding.Text)
		lines = append(lines, finding.Error())
	}
	return strings.Join(lines, "\n")
}

// The results in this test and the next are those of sigs.k8s.io/yaml 1.6.0.
func TestScalarsMeanWhatTheyDoToKubernetesTools(t *testing.T) {
	for written, want := range map[string]string{
		"no": "false", "No": "false", "NO": "false", "n": "false", "OFF": "false", "y": "true", "on": "true", "!!bool yes": "true",
		"nO": `"nO"`, `"no"`: `"no"`, "'on'": `"on"`, "!!str no": `"no"`, "|-\n  no": `"no"`,
		"0123": "83", "0o17": "15", "089": "89", "0x1F": "31", "0b11": "3", "1_000": "1000", "+1": "1", "!!int '5'": "5",
		"1.10": "1.1", "1.0": "1", "1e3": "1000", ".5": "0.5", "1_0.5": "10.5", "1e400": `"1e400"`, "1:30": `"1:30"`,
		"2024-01-02": `"2024-01-02"`, "2024-01-02T10:00:00Z": `"2024-01-02T10:00:00Z"`, "!!binary aGk=": `"hi"`, "=": `"="`,
		"": "null", "~": "null", "Null": "null", "[null]": "[null]",
		"9007199254740993": "9007199254740993", "18446744073709551615": "18446744073709551615",
	} {
		for _, dialect := range []*yamldoc.Dialect{yamldoc.Helm, yamldoc.Kubectl, yamldoc.Nodeadm} {
			tree, findings := read(t, "a: "+written, dialect)
			assert.Equal(t, `{"a":`+want+`}`, tree, written)
			assert.Empty(t, findings, written)
		}
	}
}

func TestKeysAndMergesMeanWhatTheyDoToHelm(t *testing.T) {
	for _, test := range []struct{ source, want, warning string }{
		{"8080: a\ntrue: b\n2024-01-02: c\n'no': d", `{"2024-01-02":"c","8080":"a","no":"d","true":"b"}`, ""},
		{"on: 1", `{"true":1}`, "line 1: Helm reads the key on as true"},
		{"0x10: 1", `{"16":1}`, "reads the key 0x10 as 16"},
		{"1.10: 1", `{"1.1":1}`, "reads the key 1.10 as 1.1"},
		{"a: {b: 1}\na: {c: 2}", `{"a":{"c":2}}`, `line 2: the key "a" is given twice, here and on line 1`},
		{"a: &a {x: 1, z: 1}\nb: {<<: *a, x: 2}", `{"a":{"x":1,"z":1},"b":{"x":2,"z":1}}`, ""},
		{"a: &a {x: 1}\nb: {<<: [*a, {x: 2, z: 2}, *a]}", `{"a":{"x":1},"b":{"x":1,"z":2}}`, ""},
		{"a: &a {x: 1}\nb: {x: 2, <<: *a}", `{"a":{"x":1},"b":{"x":1}}`, `line 2: Helm lets a << below the key "x" override it`},
		{"a: {b: 1}\n---\na: {c: 2}", `{"a":{"b":1,"c":2}}`, "line 3: a second document begins here. It is merged"},
		{"---\n# none\n---\na: 1\n---\n", `{"a":1}`, ""},
	} {
		tree, findings := read(t, test.source, yamldoc.Helm)
		assert.Equal(t, test.want, tree, test.source)
		if test.warning == "" {
			assert.Empty(t, findings, test.source)
		} else {
			assert.Contains(t, findings, test.warning)
			assert.True(t, strings.HasSuffix(findings, "[yaml-ambiguous]"), findings)
		}
	}
}

func TestWordsStayTextWhereKubernetesTakesNoBoolean(t *testing.T) {
	for source, want := range map[string]string{
		"podAnnotations: {a: yes}":                 `{"podAnnotations":{"a":"yes"}}`,
		"nodeSelector: {on: 'a'}":                  `{"nodeSelector":{"on":"a"}}`,
		"env: [{name: A, value: no}]":              `{"env":[{"name":"A","value":"no"}]}`,
		"requirements: [{key: a, values: [off]}]":  `{"requirements":[{"key":"a","values":["off"]}]}`,
		"flags: &f {a: no}\ntags: *f\nvalue: no\n": `{"flags":{"a":false},"tags":{"a":"no"},"value":false}`,
	} {
		tree, findings := read(t, source, yamldoc.Kubectl)
		assert.Equal(t, want, tree)
		assert.Regexp(t, `^line 1: .* to kubectl, but .* Put it in quotes. \[yaml-ambiguous\]$`, findings)
	}
}

func TestBareDashIsLeftOut(t *testing.T) {
	tree, findings := read(t, "a:\n- 1\n-\n- null", yamldoc.Kubectl)
	assert.JSONEq(t, `{"a":[1,null]}`, tree)
	assert.Contains(t, findings, "line 3: this dash has no value")
}

func TestAddonConfigurationIsRefusedOnlyWhenItIsNoMap(t *testing.T) {
	for source, want := range map[string]string{
		"a: 1.10\nb: 'no'\non: 2024-01-02\nc: 0": "",
		aToken:                                   "",
		"a: [" + aToken + "]\n" + aToken:         "",
		"a: no":                                  "yaml-ambiguous",
		"a: 0644":                                "yaml-ambiguous",
		"a: 1\na: 2":                             "yaml-ambiguous",
		"a: [" + aToken + "]\nb: ${B}":           "unexpanded",
		"a: .inf":                                "settings-doubtful",
		"a: 1\n---\nb: 2":                        "settings-doubtful",
		"- a":                                    "settings-syntax",
	} {
		var l check.List
		values.CheckAddon(&l, "", source)
		assert.Equal(t, want, regexp.MustCompile(`^.*\[|\]$`).ReplaceAllString(report(t, &l), ""), source)
		assert.Equal(t, want == "settings-syntax", l.Failed(), source)
	}
	tree, _ := read(t, "a: &a {x: 1}\nb: {x: no, <<: *a}\non: 0x10", yamldoc.EKS)
	assert.JSONEq(t, `{"a":{"x":1},"b":{"x":"no"},"on":16}`, tree, "what a Windows cluster's CNI has been given so far")
}

func TestVariablesAndFunctionsAreNamed(t *testing.T) {
	for source, want := range map[string]string{
		"a: 1\nb: s3://${BUCKET}/x": "line 2: ${BUCKET} is a variable",
		"${KEY}: 1":                 "${KEY} is a variable",
		"a: !Ref X":                 "!Ref is a CloudFormation function",
		"a: !GetAtt [X, Arn]":       "!GetAtt is a CloudFormation function",
		"a: {Ref: X}":               "Ref is a CloudFormation function",
		`{"a": {"Fn::Sub": "x"}}`:   "Fn::Sub is a CloudFormation function",
		"a: !secret":                "!secret is a YAML tag",
	} {
		for _, dialect := range dialects {
			_, findings := read(t, source, dialect)
			assert.Regexp(t, `^.*`+regexp.QuoteMeta(want)+`.*\[unexpanded\]$`, findings)
		}
	}
	_, findings := read(t, "userData: echo ${HOME}\ncommand: [sh, -c, 'echo $HOME']\nconfig: |\n  [OUTPUT]\n  region ${AWS_REGION}\nrole: "+aToken+"\n# ${OLD}", yamldoc.Helm)
	assert.Empty(t, findings)
}

func TestRefusalsGiveTheCauseAndTheFix(t *testing.T) {
	for _, test := range [][2]string{
		{"a:\n\tb: 1", "line 2: this line is indented with a tab, which YAML forbids. Use spaces."},
		{"replicas=1", `the text is the single value "replicas=1". Give a map`},
		{"values.yaml", "is the name of a file. Read the file"},
		{"- a: 1", "the text is a list. Give a map"},
		{aToken, "the whole text is a CDK token"},
		{"{{resolve:ssm:/values}}", "the whole text is a CDK token"},
		{"a: {b: " + aToken + "}", "a CDK token stands here without quotes"},
		{"a: {{resolve:ssm:/a}}", "a dynamic reference stands here without quotes"},
		{"a: {{ .Values.b }}", "no template is expanded here"},
		{"a: {\n b: 1,\n c: 2,\n d: 3,\n e: ${NAME}}", "line 5: ${NAME} is a variable"},
		{"${VALUES}", "${VALUES} is a variable"},
		{"!Ref Values", "!Ref is a CloudFormation function"},
		{"a: .inf", ".inf is a number that JSON cannot hold"},
		{"a: !!int x", "does not fit its tag"},
		{"a: {<<: 1}", "<< merges maps"},
		{"[a]: 1", "a list stands where a key should"},
		{"a: 1\nb: *c", "line 2: *c is an alias"},
		{"a: *.example.com", "Put the value in quotes"},
		{"// mine\n{\"a\": 1}", "line 1: neither YAML nor JSON has comments that begin with //"},
		{"a: b: c", "put a value that holds a colon in quotes"},
		{`a: "C:\dir"`, "a backslash in double quotes"},
		{`a: "b`, "a quote is not closed"},
		{"a: \x1b[0m", "the control character U+001B"},
		{"a: caf\xe9", "not UTF-8"},
		{"a: 1\n---\nb: 2", "a second document"},
	} {
		tree, findings := read(t, test[0], yamldoc.Kubectl)
		assert.Equal(t, "{}", tree)
		assert.Contains(t, findings, test[1])
		assert.True(t, strings.HasSuffix(findings, "[settings-syntax]"), findings)
	}
}

func TestLookupPlaceholderIsEmpty(t *testing.T) {
	for _, source := range []string{"dummy-value-for-/helm/values", "a: 1\ndummy-value-for-more\n"} {
		tree, findings := read(t, source, yamldoc.Helm)
		assert.Equal(t, "{}", tree+findings)
		var l check.List
		values.CheckAddon(&l, "", source)
		assert.Empty(t, l.Findings())
	}
}

func manyKeys(n int, value string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "k%d: %s\n", i, value)
	}
	return text.String()
}

// doubling makes 40 anchors that each use the one before twice.
func doubling(format string) string {
	text := "a0: &a0 {x: 1}\n"
	for i := 1; i < 40; i++ {
		text += fmt.Sprintf("a%d: &a%[1]d "+format+"\n", i, i-1)
	}
	return text
}

var overLimits = []struct{ name, source, cause string }{
	{"long string aliased", "a: &a " + strings.Repeat("x", 100_000) + "\nb: [" + strings.Repeat("*a,", 20_000) + "]", "once its aliases are written out"},
	{"nested aliases", doubling("[*a%[2]d, *a%[2]d]"), "once its aliases are written out"},
	{"nested merges", doubling("{<<: [*a%[2]d, *a%[2]d]}"), "once its aliases are written out"},
	{"wide merges", "a: &a\n " + strings.ReplaceAll(manyKeys(20_000, "1"), "\n", "\n ") + "\n" + manyKeys(20_000, "{<<: *a}"), "once its aliases are written out"},
	{"nothing but aliases", "a: &a [1, 2]\nb: [" + strings.Repeat("*a,", 340_000) + "]", "once its aliases are written out"},
	{"own anchor", "a: &a {<<: *a}", "inside its own anchor"},
	{"deep", "a: " + strings.Repeat("[", 300) + strings.Repeat("]", 300), "levels deep"},
	{"very deep", "a: " + strings.Repeat("[", 200_000), "levels deep"},
	{"dense", "{" + strings.Repeat("a,", 500_000) + "}", "keys and values"},
	{"long", strings.Repeat("#\n", 3<<20), "MB. Check"},
}

func TestLimits(t *testing.T) {
	for _, test := range overLimits {
		for _, dialect := range []*yamldoc.Dialect{yamldoc.Helm, yamldoc.Eksctl} {
			require.ErrorContains(t, values.Read(test.source, dialect).Err(), test.cause, test.name)
		}
	}
	assert.Len(t, values.Read(manyKeys(50_000, "1"), yamldoc.Helm).Tree, 50_000)
	_, findings := read(t, manyKeys(1000, "${A}"), yamldoc.Helm)
	assert.Equal(t, 10, strings.Count(findings, "[unexpanded]"))
}

func BenchmarkRefuse(b *testing.B) {
	for _, test := range overLimits {
		b.Run(test.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				require.Error(b, values.Read(test.source, yamldoc.Helm).Err())
			}
		})
	}
}

func BenchmarkReadAndWrite(b *testing.B) {
	for _, keys := range []int{5_000, 50_000} {
		source := manyKeys(keys, "value")
		b.Run(fmt.Sprint(keys, " keys"), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				require.NotEmpty(b, values.YAML(values.Merge(values.Tree{}, values.Read(source, yamldoc.Helm).Tree)))
			}
		})
	}
}

// FuzzRead wants a plain message or a tree, which every dialect reads back from the YAML that is written for it.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		"a: &a {on: no, 0x10: [~, 1e3, '0123']}\nb: {x: 1, <<: [*a]}\n---\nlabels: {y: n}", `{"a": "\/\ud83d\ude00", "b": 9007199254740993}`,
		"a: !Ref ${B}\nc:\n- |2\n   d\n  e\n? [f]\n: !!binary aGk=", "a:\n\tb: " + aToken, "!!a", `a: ["\n b", "\tc\nd", "<<"]`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		for _, dialect := range dialects {
			reading := values.Read(source, dialect)
			if err := reading.Err(); err != nil {
				if !internals.MatchString(source) && !strings.ContainsAny(source, `%\`) {
					require.NotRegexp(t, internals, err.Error())
				}
				continue
			}
			written := values.YAML(reading.Tree)
			again := values.Read(written, dialect)
			if len(written) < 1<<19 { // aliases may have grown it past the limit
				require.NoError(t, again.Err(), written)
				require.Equal(t, strings.ReplaceAll(asJSON(t, reading.Tree), "-0", "0"), strings.ReplaceAll(asJSON(t, again.Tree), "-0", "0"), written)
			}
		}
	})
}
