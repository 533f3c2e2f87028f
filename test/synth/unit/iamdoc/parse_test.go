package iamdoc_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/ekskit/ekskit/internal/iamdoc"
)

const statement = `{"Effect": "Allow", "Action": "s3:GetObject", "Resource": "*"}`

func utf16LE(s string) string {
	encoded := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(s)) {
		encoded = append(encoded, byte(unit), byte(unit>>8))
	}
	return string(encoded)
}

func TestPolicyAsPeoplePasteIt(t *testing.T) {
	for name, policy := range map[string]string{
		"a statement":       statement,
		"a list":            "[" + statement + "]",
		"a document":        `{"Version": "2012-10-17", "Statement": [` + statement + `]}`,
		"a single one":      `{"Statement": ` + statement + `, "Version": "2012-10-17"}`,
		"no version":        `{"Statement": [` + statement + `]}`,
		"from Notepad":      "\ufeff\r\n\t" + strings.ReplaceAll(statement, ", ", ",\r\n") + "\r\n",
		"from PowerShell":   utf16LE(statement),
		"lists of one":      `{"Effect": "Allow", "Action": ["s3:GetObject"], "Resource": ["*"]}`,
		"console leftovers": `{"Sid": "", "Effect": "Allow", "Action": "s3:GetObject", "Resource": "*", "Condition": {}}`,
	} {
		document, err := iamdoc.Parse(policy)
		require.NoError(t, err, name)
		assert.Equal(t, iamdoc.New(iamdoc.Allow("*", "s3:GetObject")), document, name)
	}
}

func TestNothingIsDroppedOrReordered(t *testing.T) {
	const policy = `{"Version": "2008-10-17", "Id": "mine", "Statement": [
		{"Sid": "Z", "Effect": "Deny", "NotAction": ["s3:Put*", "s3:Get*"], "NotResource": ["arn:aws:s3:::b/${aws:username}/*", "arn:aws:s3:::a"],
		 "Condition": {"ForAnyValue:StringLike": {"aws:TagKeys": ["b", "a<&>"]}, "Null": {"aws:TokenIssueTime": "false"}}},
		{"Sid": "A", "Effect": "Allow", "Action": "*", "Resource": "*"}]}`
	document, err := iamdoc.Parse(policy)
	require.NoError(t, err)
	assert.JSONEq(t, policy, document.JSON())
}

func TestRefusals(t *testing.T) {
	with := func(fields string) string { return strings.TrimSuffix(statement, "}") + ",\n" + fields + "}" }
	for want, policy := range map[string]string{
		"is empty":                          " \n",
		"over 1 MB":                         statement + strings.Repeat(" ", iamdoc.MaxText),
		"nested far deeper":                 strings.Repeat("[", 200_000),
		"must be a JSON object":             strings.Repeat("[", 5000) + strings.Repeat("]", 5000),
		"not UTF-8":                         with(`"Sid": "` + "\xe9" + `"`),
		"line 2: invalid character '}'":     with(""),
		"after top-level value":             statement + statement,
		"curly quotes":                      `{“Effect”: “Allow”}`,
		"belongs in ManagedPolicies":        "arn:aws:iam::aws:policy/ReadOnlyAccess",
		`line 2: "Action" appears twice`:    with(`"Action": "s3:*"`),
		`"StringEquals" appears twice`:      with(`"Condition": {"StringEquals": {"a": "b"}, "StringEquals": {"c": "d"}}`),
		`"Conditions" is not a policy`:      with(`"Conditions": {}`),
		"trust or resource policy":          with(`"Principal": "*"`),
		"nothing null or nested":            `{"Effect": "Allow", "Action": "*", "Resource": {"a": "x"}}`,
		"takes text":                        `{"Effect": "Allow", "Action": 1, "Resource": "*"}`,
		"is an empty list":                  `{"Effect": "Allow", "Action": [], "Resource": "*"}`,
		"has no statement":                  `{"Version": "2012-10-17", "Statement": []}`,
		"stand beside Version":              with(`"Version": "2012-10-17"`),
		`Write "Allow" or "Deny"`:           `{"Effect": "allow", "Action": "*", "Resource": "*"}`,
		"one of Action and NotAction":       with(`"NotAction": "*"`),
		"one of Resource and NotResource":   `{"Effect": "Allow", "Action": "*"}`,
		"is not an action":                  `{"Effect": "Allow", "Action": "GetObject", "Resource": "*"}`,
		"is not a resource":                 `{"Effect": "Allow", "Action": "*", "Resource": "my-bucket"}`,
		"refuses the Sid":                   with(`"Sid": "read objects"`),
		"statement 2: the Sid":              "[" + with(`"Sid": "A"`) + "," + with(`"Sid": "A"`) + "]",
		"not a version of the policy":       `{"Version": "2026-01-01", "Statement": ` + statement + `}`,
		"a CloudFormation variable":         `{"Effect": "Allow", "Action": "*", "Resource": "arn:${AWS::Partition}:s3:::a"}`,
		"CloudFormation cannot compute key": with(`"Condition": {"StringEquals": {"${Token[TOKEN.1]}:sub": "a"}}`),
	} {
		_, err := iamdoc.Parse(policy)
		assert.ErrorContains(t, err, want)
	}
}

func TestPolicySurvivesTheRoundTrip(t *testing.T) {
	text := rapid.StringMatching(`[^$#{e]{0,12}(\$\{aws:username\})?`)
	values := func(element *rapid.Generator[string]) *rapid.Generator[iamdoc.Values] {
		return rapid.Map(rapid.SliceOfN(element, 1, 3), func(s []string) iamdoc.Values { return s })
	}
	statements := rapid.Custom(func(t *rapid.T) iamdoc.Statement {
		s := iamdoc.Statement{Effect: rapid.SampledFrom([]string{"Allow", "Deny"}).Draw(t, "effect")}
		*rapid.SampledFrom([]*iamdoc.Values{&s.Action, &s.NotAction}).Draw(t, "kind") = values(rapid.StringMatching(`[a-z]{1,4}:[A-Z*]{1,4}`)).Draw(t, "actions")
		*rapid.SampledFrom([]*iamdoc.Values{&s.Resource, &s.NotResource}).Draw(t, "kind") = values(rapid.Map(text, func(s string) string { return "arn:" + s })).Draw(t, "resources")
		if rapid.Bool().Draw(t, "conditional") {
			s.Condition = rapid.MapOfN(text, rapid.MapOfN(text, values(text), 1, 3), 1, 3).Draw(t, "condition")
		}
		return s
	})
	rapid.Check(t, func(t *rapid.T) {
		want := iamdoc.New(rapid.SliceOfN(statements, 1, 4).Draw(t, "statements")...)
		saved, err := json.MarshalIndent(want, "", rapid.SampledFrom([]string{"", "  ", "\t"}).Draw(t, "indent"))
		require.NoError(t, err)
		got, err := iamdoc.Parse(rapid.SampledFrom([]string{string(saved), "\ufeff" + strings.ReplaceAll(string(saved), "\n", "\r\n"), utf16LE(string(saved))}).Draw(t, "saved"))
		require.NoError(t, err)
		assert.Equal(t, want, got)
	})
}

func FuzzParse(f *testing.F) {
	f.Add(statement)
	f.Add(`{"Statement": [{"Effect": "Deny", "NotAction": ["a:b"], "Resource": "*", "Condition": {"Bool": {"k": [true, 1.5]}}}]}`)
	f.Add(utf16LE(statement))
	f.Fuzz(func(t *testing.T, policy string) {
		document, err := iamdoc.Parse(policy)
		if err != nil {
			return
		}
		again, err := iamdoc.Parse(document.JSON())
		require.NoError(t, err)
		assert.Equal(t, document, again)
		size := iamdoc.Render(document).Size()
		assert.LessOrEqual(t, size.AtLeast, size.Likely)
	})
}
