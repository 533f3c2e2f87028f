package cfn_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/internal/assembly"
	"github.com/ekskit/ekskit/internal/cfn"
)

func stack(t testing.TB, path, template string) *cfn.Stack {
	t.Helper()
	s := &cfn.Stack{Key: path, Stack: assembly.Stack{Info: assembly.Info{Path: path, Name: path}}}
	require.NoError(t, json.Unmarshal([]byte(template), &s.Template), template)
	return s
}

const surroundings = `
	"Parameters": {
		"Size": {"Type": "String", "Default": "large"}, "Open": {"Type": "String"}, "Ids": {"Type": "CommaDelimitedList", "Default": "a,b"},
		"OpenList": {"Type": "CommaDelimitedList"}, "Stored": {"Type": "AWS::SSM::Parameter::Value<String>", "Default": "/live"}
	},
	"Mappings": {"Sizes": {"large": {"Nodes": 9}}},
	"Conditions": {
		"Large": {"Fn::Equals": [{"Ref": "Size"}, "large"]}, "Undecided": {"Fn::Equals": [{"Ref": "Open"}, "x"]},
		"Never": {"Fn::And": [{"Condition": "Undecided"}, {"Fn::Not": [{"Condition": "Large"}]}]}
	},
	"Resources": {
		"Role": {"Type": "AWS::IAM::Role", "Properties": {"RoleName": "nodes"}}, "Subnet": {"Type": "AWS::EC2::Subnet"},
		"Off": {"Type": "AWS::SQS::Queue", "Condition": "Never"}
	}`

func evaluate(t *testing.T, expression string, outside cfn.Outside) cfn.Value {
	t.Helper()
	s := stack(t, "s", `{`+surroundings+`, "Outputs": {"Result": {"Value": `+expression+`}}}`)
	require.NoError(t, cfn.NewApp([]*cfn.Stack{s}, outside).Evaluate())
	assert.Nil(t, s.Resource("Off"))
	return s.Outputs[0].Value()
}

func TestFunctions(t *testing.T) {
	for _, test := range []struct {
		expression, want string
		kind             cfn.Kind
	}{
		{`{"Ref": "Role"}`, "nodes", cfn.Text},
		{`{"Ref": "Subnet"}`, "${Subnet}", cfn.Unknown},
		{`{"Ref": "AWS::NoValue"}`, "", cfn.Absent},
		{`[1.5, true, {"Ref": "AWS::NoValue"}]`, `["1.5","true"]`, cfn.List},
		{`{"Fn::GetAtt": "Role.Arn"}`, "arn:${AWS::Partition}:iam::${AWS::AccountId}:role/nodes", cfn.Unknown},
		{`{"Fn::Sub": ["${Size}-${Own}-${!Size}", {"Own": {"Ref": "Role"}}]}`, "large-nodes-${Size}", cfn.Text},
		{`{"Fn::FindInMap": ["Sizes", {"Ref": "Size"}, "Nodes"]}`, "9", cfn.Text},
		{`{"Fn::Select": [1, {"Ref": "Ids"}]}`, "b", cfn.Text},
		{`{"Fn::Select": [0, {"Ref": "OpenList"}]}`, "${Fn::Select}", cfn.Unknown},
		{`{"Fn::Select": [1, {"Fn::Split": [",", {"Fn::Sub": "a,${Subnet}"}]}]}`, "${Subnet}", cfn.Unknown},
		{`{"Fn::Split": [",", {"Fn::Sub": "a,${Open}"}]}`, "${Fn::Split}", cfn.Unknown}, // the parameter may hold commas
		{`{"Fn::If": ["Large", "a", "b"]}`, "a", cfn.Text},
		{`{"Fn::If": ["Undecided", "a", "b"]}`, "${Fn::If}", cfn.Unknown},
		{`{"Fn::If": ["Undecided", "a", "a"]}`, "a", cfn.Text},
		{`{"Fn::ImportValue": "elsewhere"}`, "${elsewhere}", cfn.Unknown},
		{`"\ufdd0a#00\ufdd2"`, `\uFDD0a#00\uFDD2`, cfn.Text}, // no text passes for an unknown
	} {
		got := evaluate(t, test.expression, nil)
		assert.Equal(t, test.want, cfn.Readable(got.String()), test.expression)
		assert.Equal(t, test.kind, got.Kind(), test.expression)
	}
}

func TestUnknownsAreEqualWhenTheirInputsAre(t *testing.T) {
	choice := func(then string) cfn.Value {
		return evaluate(t, `{"Fn::If": ["Undecided", {"A": "`+then+`", "B": 1}, {"A": "z", "B": 1}]}`, nil)
	}
	assert.True(t, choice("x").Equal(choice("x")))
	assert.False(t, choice("x").Equal(choice("y")))
	assert.Equal(t, cfn.Text, choice("x").Get("B").Kind(), "both branches agree")
	assert.Equal(t, []string{"x", "z"}, cfn.ListOf(choice("x").Get("A").Possible()...).Strings())
}

func TestOutsideSuppliesWhatTemplatesLack(t *testing.T) {
	live := func(_ *cfn.Stack, lookup cfn.Lookup) cfn.Value {
		return map[cfn.Lookup]cfn.Value{
			{Source: cfn.FromParameter, Name: "Open"}: cfn.TextOf("x"), {Source: cfn.FromSSM, Name: "/live"}: cfn.TextOf("ami-1"),
			{Source: cfn.FromParameter, Name: "Ids"}: cfn.TextOf("c,d"), {Source: cfn.FromExport, Name: "elsewhere"}: cfn.TextOf("vpc-1"),
		}[lookup]
	}
	got := evaluate(t, `[{"Fn::If": ["Undecided", "taken", "not"]}, {"Ref": "Stored"}, {"Ref": "Ids"}, {"Fn::ImportValue": "elsewhere"}, {"Ref": "Size"}]`, live)
	assert.JSONEq(t, `["taken", "ami-1", ["c", "d"], "vpc-1", "large"]`, got.String())
}

func TestIndexPrefersTheNearestInReach(t *testing.T) {
	in := func(path, account string) *cfn.Stack {
		s := stack(t, path, "{}")
		s.Account = account
		return s
	}
	stacks := []*cfn.Stack{in("dev/a", ""), in("prod/a", "1"), in("prod/b", "1"), in("prod/c", "2"), in("top", "")}
	cfn.NewApp(stacks, nil)
	var index cfn.Index[string]
	index.Add("name", stacks[0], "dev")
	index.Add("name", stacks[1], "prod")
	assert.Equal(t, "prod", index.Nearest(stacks[2], "name"))
	assert.Equal(t, "dev", index.Nearest(stacks[3], "name"), "the nearer one is in another account")
	assert.Equal(t, "dev", index.Nearest(stacks[4], "name"))
	assert.Empty(t, index.Nearest(stacks[4], "other"))
}

// chain returns the entries of a template's section, each made from its own name and that of the one before.
func chain(length int, first, next string) string {
	entries := []string{`"N0": ` + first}
	for i := 1; i < length; i++ {
		entries = append(entries, fmt.Sprintf(`"N%d": `, i)+strings.ReplaceAll(next, "PREVIOUS", fmt.Sprint("N", i-1)))
	}
	return "{" + strings.Join(entries, ",") + "}"
}

func TestConditionsThatDoubleAreEvaluatedOnce(t *testing.T) {
	conditions := chain(200, `{"Fn::Equals": [{"Ref": "AWS::Region"}, "x"]}`, `{"Fn::And": [{"Condition": "PREVIOUS"}, {"Fn::Not": [{"Condition": "PREVIOUS"}]}]}`)
	s := stack(t, "s", `{"Conditions": `+conditions+`, "Resources": {"A": {"Type": "AWS::SQS::Queue", "Condition": "N199"}}}`)
	require.NoError(t, cfn.NewApp([]*cfn.Stack{s}, nil).Evaluate())
	assert.Equal(t, cfn.Unknown, s.Resource("A").Exists().Kind())
	assert.Less(t, len(s.Resource("A").Exists().String()), 100)
}

func TestLimits(t *testing.T) {
	parameter := func(value string) string {
		return `{"Type": "AWS::SSM::Parameter", "Properties": {"Value": ` + value + `}}`
	}
	const previous = `{"Fn::GetAtt": ["PREVIOUS", "Value"]}`
	for name, test := range map[string]struct{ resources, want string }{
		"text that doubles":     {chain(100, parameter(`"x"`), parameter(`{"Fn::Sub": "${PREVIOUS.Value}${PREVIOUS.Value}"}`)), "128 MB"},
		"a list that doubles":   {chain(100, parameter(`"x"`), parameter(`[`+previous+`,`+previous+`]`)), "2000000 values"},
		"a split of long text":  {chain(100, parameter(`"`+strings.Repeat(",", 50_000)+`"`), parameter(`{"Fn::Split": [",", {"Fn::GetAtt": ["N0", "Value"]}]}`)), "2000000 values"},
		"a delimiter that does": {chain(100, parameter(`"x"`), parameter(`{"Fn::Join": [`+previous+`, ["", "", ""]]}`)), "128 MB"},
		// Resources are evaluated in the order of their ids, so A starts at the far end.
		"a long chain": {strings.Replace(chain(cfn.MaxDepth+1, parameter(`"x"`), parameter(previous)), fmt.Sprintf(`"N%d":`, cfn.MaxDepth), `"A":`, 1), "10000 levels"},
	} {
		err := cfn.NewApp([]*cfn.Stack{stack(t, "big", `{"Resources": `+test.resources+`}`)}, nil).Evaluate()
		require.ErrorContains(t, err, test.want, name)
		assert.ErrorContains(t, err, "the stack big", name)
	}
}

func TestDocuments(t *testing.T) {
	diff := func(before, after string) []string {
		s := stack(t, "s", "{}")
		cfn.NewApp([]*cfn.Stack{s}, nil)
		return cfn.Diff(s.Document(cfn.TextOf(before)), s.Document(cfn.TextOf(after)))
	}
	assert.Empty(t, diff(`{"a": {"b": 1, "c": [true]}}`, "a:\n  c: [true]\n  b: 1"))
	assert.Equal(t, []string{"a.b", "d"}, diff(`{"a": {"b": false}}`, `{"a": {"b": "false"}, "d": null}`))
	assert.Equal(t, []string{"n"}, diff(`{"n": 9007199254740992}`, `{"n": 9007199254740993}`))
	assert.Equal(t, []string{""}, diff(`{"a": `, `{"b": `), "text that cannot be read differs as a whole")
}

func TestDocumentsCountTowardTheLimits(t *testing.T) {
	s := stack(t, "s", "{}")
	app, list := cfn.NewApp([]*cfn.Stack{s}, nil), cfn.TextOf("["+strings.Repeat("1,", cfn.MaxValues/2)+"1]")
	assert.Equal(t, cfn.List, s.Document(list).Kind())
	require.NoError(t, app.Err())
	s.Document(list)
	assert.ErrorContains(t, app.Err(), "2000000 values")
}
