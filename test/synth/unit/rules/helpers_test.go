package rules_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/machine"
	"github.com/ekskit/ekskit/internal/rules"
	"github.com/ekskit/ekskit/internal/spec"
	"github.com/ekskit/ekskit/internal/values"
	"github.com/ekskit/ekskit/internal/yamldoc"
)

// These tests start no Node process. What needs real CDK objects is in test/synth.

const (
	account = "111122223333"
	anImage = "ami-0123456789abcdef0"
	aToken  = "${Token[TOKEN.1]}"
)

var (
	here = spec.Env{Account: account, Region: "eu-west-1"}
	prod = spec.ClusterIdentity{Name: "prod", Version: "1.35", IPFamily: spec.IPv4, AuthenticationMode: spec.AuthAPI}
)

// idsOf returns the ids of findings, sorted, each once and separated by spaces. A warning's id begins with '?'.
func idsOf(t *testing.T, findings []check.Finding) string {
	t.Helper()
	var ids []string
	for _, finding := range findings {
		assert.Regexp(t, `(?s)^.*[.:] .*[.?]$`, finding.Text, "a cause, then a fix")
		assert.NotContains(t, finding.Text, "%!")
		ids = append(ids, map[bool]string{true: "?"}[finding.Warning]+finding.ID)
	}
	slices.Sort(ids)
	return strings.Join(slices.Compact(ids), " ")
}

func found(run func(*check.List)) []check.Finding {
	var l check.List
	run(&l)
	return l.Findings()
}

// raises requires exactly some ids, and returns the texts.
func raises(t *testing.T, want string, findings []check.Finding) string {
	t.Helper()
	assert.Equal(t, want, idsOf(t, findings), "%v", findings)
	return fmt.Sprint(findings)
}

func asJSON[T any](value T) string {
	raw, _ := json.Marshal(value) // the tests' own values
	return string(raw)
}

func tree(text string) values.Tree { return values.Read(text, yamldoc.Kubectl).Tree }

func pair(key, value string) map[string]string { return map[string]string{key: value} }

func list[T any](elements ...T) []T { return elements }

var inCluster = machine.Cluster{Env: here, Name: "prod", Version: 35}

func judgeNodegroup(g spec.Nodegroup) []check.Finding {
	return found(func(l *check.List) { rules.Nodegroup(l, &g, inCluster) })
}

func judgeMachine(m spec.Machine) []check.Finding {
	return judgeNodegroup(spec.Nodegroup{Group: spec.Group{Machine: m}})
}

func judgeSelfManaged(m spec.Machine) []check.Finding {
	return found(func(l *check.List) {
		rules.SelfManagedGroup(l, &spec.SelfManagedGroup{Group: spec.Group{Machine: m}, Refresh: spec.Refresh{Disabled: true}}, inCluster)
	})
}

// judgeTemplate takes LaunchTemplateData as CDK resolves it.
func judgeTemplate(os, data string) []check.Finding {
	template := machine.ReadTemplate([]byte(data))
	g := &spec.Nodegroup{Group: spec.Group{Machine: spec.Machine{OS: os}}, LaunchTemplate: spec.LaunchTemplate{ID: "lt-0123", Version: "1", CustomImage: template.ImageID != ""}}
	return found(func(l *check.List) {
		plan := rules.Nodegroup(l, g, inCluster)
		rules.OwnTemplate{Template: template, Group: g, Plan: plan, Image: plan.Image, IsOwnGroup: func(id string) bool { return strings.Contains(id, "Own") }}.Judge(l)
	})
}

func judgeKarpenter(version string, class spec.NodeClass, pool spec.NodePool) []check.Finding {
	class.ImageAlias, pool.NodeClass = cmp.Or(class.ImageAlias, "al2023@latest"), "default"
	return found(func(l *check.List) {
		rules.Karpenter(l, &spec.Karpenter{
			Controller:  spec.Controller{Env: here, Version: version, Cluster: spec.ClusterIdentity{Name: "prod", Version: "1.32"}},
			NodeClasses: map[string]*spec.NodeClass{"default": &class}, NodePools: map[string]*spec.NodePool{"default": &pool},
			WindowsRole: strings.HasPrefix(class.ImageAlias, "windows"),
		})
	})
}

func judgeClass(class spec.NodeClass) []check.Finding {
	return judgeKarpenter("1.14", class, spec.NodePool{})
}
func judgePool(pool spec.NodePool) []check.Finding {
	return judgeKarpenter("1.14", spec.NodeClass{}, pool)
}
