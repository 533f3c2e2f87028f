package assembly_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/internal/assembly"
)

func save(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func loose(t *testing.T, name, content string) assembly.Stack {
	t.Helper()
	stack, err := new(assembly.Reader).Loose(save(t, name, content))
	require.NoError(t, err, content)
	return stack
}

func quote(s string) string {
	raw, _ := json.Marshal(s)
	return string(raw)
}

func TestYAMLEqualsItsJSON(t *testing.T) {
	for written, want := range map[string]string{
		"!Ref AWS::Region":                       `{"Ref": "AWS::Region"}`,
		"!Ref 123":                               `{"Ref": "123"}`,
		"!GetAtt A.Outputs.B":                    `{"Fn::GetAtt": ["A", "Outputs.B"]}`,
		"!GetAtt [A, !Ref B]":                    `{"Fn::GetAtt": ["A", {"Ref": "B"}]}`,
		"!GetAZs":                                `{"Fn::GetAZs": ""}`,
		"!Sub ['${a}', {a: !ImportValue b}]":     `{"Fn::Sub": ["${a}", {"a": {"Fn::ImportValue": "b"}}]}`,
		"!Sub |\n  ${AWS::Region}\n":             `{"Fn::Sub": "${AWS::Region}\n"}`,
		"!If [A, 1, !Ref AWS::NoValue]":          `{"Fn::If": ["A", 1, {"Ref": "AWS::NoValue"}]}`,
		"!Not [!Condition A]":                    `{"Fn::Not": [{"Condition": "A"}]}`,
		"!Base64 {Fn::Sub: a}":                   `{"Fn::Base64": {"Fn::Sub": "a"}}`,
		"!Transform {Name: M}":                   `{"Fn::Transform": {"Name": "M"}}`,
		"!GetStackOutput {StackName: a}":         `{"Fn::GetStackOutput": {"StackName": "a"}}`,
		"[2012-10-17, 2001-01-01T00:00:00Z]":     `["2012-10-17", "2001-01-01T00:00:00Z"]`,
		"[1.30, '1.30', !!str 1.30, .5, -0]":     `[1.3, "1.30", "1.30", 0.5, 0]`,
		"[yes, Off, TRUE, 'no', y, N]":           `[true, false, true, "no", "y", "N"]`,
		"[0123, 012345678901, 0x1F, +1_000]":     `[83, "012345678901", 31, 1000]`,
		"[1e3, 1.0e+3, 0o17, 1:30, .inf]":        `["1e3", 1000, "0o17", 90, ".inf"]`,
		"[~, null, '', [], {}, !!int '3']":       `[null, null, "", [], {}, 3]`,
		"[9007199254740993, 9007199254740992]":   `[9007199254740993, 9007199254740992]`,
		"{a: 1, a: 2, on: 3, 1.30: 4, n: 5}":     `{"a": 2, "true": 3, "1.3": 4, "n": 5}`,
		"[&x {a: !Ref A, b: 1}, {b: 2, <<: *x}]": `[{"a": {"Ref": "A"}, "b": 1}, {"a": {"Ref": "A"}, "b": 2}]`,
	} {
		fromJSON := loose(t, "a.template", `{"Resources": {}, "Metadata": `+want+"}")
		assert.Equal(t, fromJSON, loose(t, "a.yml", "Resources: {}\nMetadata: "+written), written)
	}
}

func TestLargeNumbersKeepTheirDigits(t *testing.T) {
	stack, err := assembly.ReadTemplate(save(t, "a.json", `{"Metadata": {"a": [9007199254740993, 9007199254740992, 12345678901234567000, 1e+21]}}`))
	require.NoError(t, err)
	assert.Equal(t, []any{"9007199254740993", 9007199254740992.0, 12345678901234567000.0, 1e21}, assembly.Object(stack.Template["Metadata"])["a"],
		"what JavaScript writes stays a number, so snapshots stay as they are")
}

func powerShell(s string) string {
	raw := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(strings.ReplaceAll(s, "\n", "\r\n"))) {
		raw = append(raw, byte(unit), byte(unit>>8))
	}
	return string(raw)
}

func TestEveryOutputOfGetTemplate(t *testing.T) {
	const (
		asJSON  = `{"Resources": {"A": {"Type": "T", "Properties": {"L": [{"Ref": "B"}, "yes", "1:30", 1e21, true, {}], "S": "a"}}}}`
		asYAML  = "Resources:\n  A:\n    Type: T\n    Properties:\n      L: [!Ref B, 'yes', '1:30', 1.0e+21, on, {}]\n      S: |\n        a"
		ordered = "!!omap\n- Resources: !!omap\n  - A: !!omap\n    - Type: T\n    - Properties: !!omap\n      - L:\n        - !!omap\n          - Ref: B\n" +
			"        - yes\n        - 1:30\n        - 1e+21\n        - true\n        - !!omap []\n      - S: a\n"
		stages = "StagesAvailable:\n- Original\n- Processed\n"
	)
	want := loose(t, "prod.template.json", asJSON)
	assert.Equal(t, assembly.Info{Path: "prod", Name: "prod"}, want.Info)
	for _, output := range []string{
		`{"TemplateBody": ` + asJSON + `, "StagesAvailable": ["Original"]}`, `{"TemplateBody": ` + quote(asJSON) + "}", `{"TemplateBody": ` + quote(asYAML) + "}",
		asJSON, asYAML, quote(asJSON) + "\n", quote(asYAML) + "\n", ordered,
		stages + "TemplateBody: " + ordered, stages + "TemplateBody: " + quote(asYAML) + "\n",
		asYAML + "\nSTAGESAVAILABLE\tOriginal\nSTAGESAVAILABLE\tProcessed\n",
	} {
		for name, content := range map[string]string{"prod.json": output, "prod.yaml": "\ufeff" + output, "prod.template": powerShell(output)} {
			got := loose(t, name, content)
			assert.Equal(t, want.Template, got.Template, output)
			assert.Equal(t, want.Info, got.Info)
		}
	}
}

func aliases(levels int) string {
	bomb := "Resources: {}\na0: &a0 [1, 1, 1, 1, 1, 1, 1, 1, 1, 1]\n"
	for i := range levels {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 10))
	}
	return bomb
}

func TestErrorsNameTheLineAndTheFix(t *testing.T) {
	const loop = "Resources:\n  A: {Type: T}\n  Fn::ForEach::B: [a, [b], {}]\n"
	for content, want := range map[string]string{
		loop: `:3: Fn::ForEach::B in Resources .* --template-stage Processed`,
		"{\"TemplateBody\": {\"Outputs\": {},\n\"Resources\": {\"A\": {\"Type\": \"T\"},\n\"Fn::ForEach::B\": []}}}": `:3: Fn::ForEach::B`,
		`{"TemplateBody": ` + quote(loop) + "}":              `, line 3 of the template in it: Fn::ForEach::B`,
		"Resources:\n  Fn::Transform: {Name: AWS::Include}":  `:2: Fn::Transform in Resources`,
		"Resources:\n  A:\n    type: T":                      `:2: .*without a Type; correct`,
		"Resources:\n  A:\n    Type: T\n    Properties: []":  `:4: .*Properties of A`,
		"Resources: {}\nA: !GetAttr a.b":                     `:2: !GetAttr .* Did you mean !GetAtt\?`,
		"Resources: {}\nA: !Rain::Include a":                 `:2: .*as it is deployed`,
		"Resources: {}\nA: !!binary aGk=":                    `:2: !!binary is not a tag`,
		"Resources: {}\nA: !Base64 !Sub a":                   `:2: .*two tags`,
		"Resources: {}\nA: [!Sub a-${B}]":                    `:2: .*Put the value in quotes`,
		"Resources: {}\nA: [!Ref B\nC: d":                    `:\d: .*\[ is not closed`,
		"Resources: {}\nA: {{resolve:ssm:a}}":                `:2: .*quotes`,
		"Resources: {}\nA: !!omap [a]":                       `:2: .*no key`,
		"Resources: {}\nResources: {}":                       `:2: the section Resources is given twice`,
		"Resources: {}\n---\nResources: {}":                  `:3: a second YAML document`,
		"Resources:\n\tA: b":                                 `:2: .*tab`,
		"version: 0.2":                                       `: .*no Resources; move it away`,
		`{"TemplateBody": null}`:                             `:1: not a CloudFormation template`,
		"":                                                   `: the file is empty`,
		"STAGESAVAILABLE\tOriginal\nTEMPLATEBODY\td\nA\tT\n": `: .*--output json`,
		"d\nA\tAWS::EKS::Cluster\nPROPERTIES\t1.35\n":        `: .*--output json`,
		aliases(9): `:\d+: .*fewer aliases`,
		"Resources: {}\n#" + strings.Repeat("a", 5<<20):         `: the text is over 5 MB`,
		`{"Resources": {}}` + strings.Repeat(" ", maxFileBytes): ` is over 16 MB`,
	} {
		_, err := new(assembly.Reader).Loose(save(t, "prod.yaml", content))
		require.Error(t, err, want)
		assert.Regexp(t, `prod\.yaml`+want, err.Error())
	}
}

const maxFileBytes = 16 << 20

func TestTheTotalIsLimited(t *testing.T) {
	large := save(t, "large.json", "")
	require.NoError(t, os.Truncate(large, maxFileBytes))
	files := strings.Split(strings.Repeat(large+"\n", 8)+large, "\n")
	require.NoError(t, new(assembly.Reader).CheckSizes(files[:8]))
	require.ErrorContains(t, new(assembly.Reader).CheckSizes(files), "past 128 MB")

	var nearlyFull assembly.Reader
	for _, size := range []int64{16, 16, 16, 16, 16, 16, 16, 15} {
		require.NoError(t, os.Truncate(large, size<<20))
		_, err := nearlyFull.Loose(large)
		require.Error(t, err, "it is no template, and counts all the same")
	}
	_, err := nearlyFull.Loose(save(t, "a.yaml", aliases(2)))
	require.NoError(t, err)
	_, err = nearlyFull.Loose(save(t, "a.yaml", aliases(4)))
	require.ErrorContains(t, err, "past 128 MB", "aliases count as written out")
}

func FuzzLoose(f *testing.F) {
	f.Add("Resources: {A: {Type: T, Properties: {a: !GetAtt b.c, 1: [0x1, 1:1, &a {}, {<<: *a}]}}}")
	f.Add("TemplateBody: !!omap\n- Resources: !!omap []")
	f.Add(`{"TemplateBody": "Resources: {A: 1}"}`)
	f.Fuzz(func(t *testing.T, content string) {
		path := save(t, "a.yaml", content)
		stack, err := new(assembly.Reader).Loose(path)
		if err != nil {
			require.ErrorContains(t, err, path)
			return
		}
		converted, err := json.Marshal(stack.Template)
		require.NoError(t, err)
		again, err := assembly.ReadTemplate(save(t, "a.json", string(converted)))
		require.NoError(t, err)
		assert.Equal(t, stack.Template, again.Template)
	})
}

func BenchmarkLoose(b *testing.B) {
	for _, resources := range []int{1000, 10_000} {
		var source strings.Builder
		source.WriteString("Resources:\n")
		for i := range resources {
			fmt.Fprintf(&source, "  R%d:\n    Type: AWS::EKS::Nodegroup\n    Properties: {NodeRole: !GetAtt Role.Arn, DiskSize: 50}\n", i)
		}
		path := save(b, "a.yaml", source.String())
		b.Run(fmt.Sprint(resources), func(b *testing.B) {
			b.SetBytes(int64(source.Len()))
			for b.Loop() {
				_, err := new(assembly.Reader).Loose(path)
				require.NoError(b, err)
			}
		})
	}
}
