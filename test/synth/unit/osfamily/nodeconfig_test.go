package osfamily_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/osfamily"
)

type textCase struct{ source, id, says string }

func checkText(t *testing.T, test textCase, family *osfamily.Family, in osfamily.Input) (rendered string) {
	t.Helper()
	var l check.List
	rendered = render(&l, family, in)
	if test.id == "" {
		assert.Empty(t, l.Findings(), test.source)
		return rendered
	}
	require.Len(t, l.Findings(), 1, "%s: %v", test.source, l.Findings())
	assert.Equal(t, test.id, l.Findings()[0].ID, test.source)
	assert.Equal(t, test.id == "user-data-syntax", l.Failed(), test.source)
	assert.Contains(t, l.Findings()[0].Text, test.says)
	assert.NotRegexp(t, `interface|struct |strconv|toml:|yaml:|unmarshal|int64`, l.Findings()[0].Text)
	return rendered
}

// The cases without tokens or variables follow what nodeadm's decoder of July 2026 does with them.
func TestNodeConfigIsPassedOnAsItIs(t *testing.T) {
	const header = "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\n"
	for _, test := range []textCase{
		{header + "spec: {featureGates: {FastImagePull: yes}}", "", ""},
		{header + "spec: {kubelet: {flags: [--node-labels=a=${Token[TOKEN.1]}]}}", "", ""},
		{`{"apiVersion": "node.eks.aws/v1alpha1", "kind": "NodeConfig", "spec": {}}`, "", ""},
		{"#!/bin/bash\n/etc/eks/bootstrap.sh prod", "user-data-syntax", "is a shell script"},
		{"set -ex\necho a: b", "user-data-syntax", "Put commands in Scripts"},
		{"MIME-Version: 1.0\n\n--B\n" + header, "user-data-syntax", "is a whole MIME document"},
		{header + "spec:\n\tkubelet: {}", "user-data-syntax", "line 4: this line is indented with a tab"},
		{header + "spec: [a]", "user-data-syntax", "spec is not a map"},
		{"- a", "user-data-syntax", "the text is a list"},
		{"${NODE_CONFIG}", "user-data-syntax", "${NODE_CONFIG} is a variable"},
		{"---\n---\n" + header, "user-data-syntax", "Begin it with the lines apiVersion"},
		{"${Token[TOKEN.1]}", "settings-doubtful", "the whole text is a CDK token"},
		{header, "settings-doubtful", "has no spec"},
		{"{apiVersion: node.eks.aws/v1alpha1, kind: NodeConfig, spec: {}}", "settings-doubtful", "reads it as JSON"},
		{header + "spec: {instance: {environment: {default: {DEBUG: no}}}}", "settings-doubtful", "reads spec.instance.environment.default.DEBUG as false"},
		{header + "spec: {kubelet: {config: {memoryThrottlingFactor: .inf}}}", "settings-doubtful", "JSON cannot hold"},
		{header + "spec: {}\n---\na: 1", "yaml-ambiguous", "which nodeadm ignores"},
		{header + "spec: {cluster: {name: !Ref Name}}", "unexpanded", "!Ref"},
		{header + "spec:\n  cluster:\n    name: ${NAME}", "unexpanded", "line 5: ${NAME}"},
	} {
		assert.Contains(t, checkText(t, test, osfamily.AL2023, osfamily.Input{NodeConfig: test.source}), test.source)
	}
	assert.Empty(t, checkText(t, textCase{}, osfamily.AL2023, osfamily.Input{NodeConfig: "dummy-value-for-/nodes/config"}))
}

func TestTOMLMessages(t *testing.T) {
	for _, test := range []textCase{
		{"settings.a = 1e999", "user-data-syntax", "line 1: this number"},
		{"settings.a = 99999999999999999999", "user-data-syntax", "line 1"},
		{"[settings]\na = 1\n[settings.a]", "user-data-syntax", "line 3"},
		{"[settings]\na = [1]\n[[settings.a]]", "user-data-syntax", "line 3"},
		{"settings:\n  motd: a", "user-data-syntax", "this is YAML"},
		{"#!/bin/bash\necho a", "user-data-syntax", "is a shell script"},
		{"[settings]\na = ${PODS}", "user-data-syntax", "line 2: ${PODS} is a variable"},
		{"settings.a = ${Token[TOKEN.1]}", "user-data-syntax", "Put it in quotes"},
		{"${Token[TOKEN.1]}", "user-data-syntax", "the whole text is a CDK token"},
		{"settings.a = " + strings.Repeat("[", 20_000), "user-data-syntax", "nested"},
		{"settings.motd = '${TEAM}'", "unexpanded", "${TEAM}"},
		{"[kubernetes]\nmax-pods = 1", "settings-doubtful", `ignores "kubernetes"`},
	} {
		checkText(t, test, osfamily.Bottlerocket, osfamily.Input{BottlerocketSettings: test.source})
	}
}
