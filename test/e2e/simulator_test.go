package e2e_test

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// A request is one action on one resource, as IAM sees it.
type request struct {
	Action   string         `json:"action"`
	Resource string         `json:"resource"`
	Context  map[string]any `json:"context"` // a string or a list of them
}

func call(action, resource string) request {
	return request{action, resource, map[string]any{"aws:RequestedRegion": region}}
}

func (r request) with(key string, value any) request {
	r.Context = maps.Clone(r.Context)
	r.Context[key] = value
	return r
}

type tags map[string]string

func (t tags) and(key, value string) tags {
	more := maps.Clone(t)
	more[key] = value
	return more
}

// sending adds the tags that a request sets.
func (r request) sending(t tags) request {
	var keys []string
	for key, value := range t {
		r, keys = r.with("aws:RequestTag/"+key, value), append(keys, key)
	}
	return r.with("aws:TagKeys", keys)
}

// on adds the tags that the resource has.
func (r request) on(t tags) request {
	for key, value := range t {
		r = r.with("aws:ResourceTag/"+key, value)
	}
	return r
}

// simulate asks an evaluator that shares no code with the library, and splits the requests by its verdict.
func simulate(t *testing.T, policies []json.RawMessage, requests []request) (allowed, denied []request) {
	t.Helper()
	require.NotEmpty(t, policies)
	tool(t, "test/e2e/simulator/node_modules/.package-lock.json")
	input, err := json.Marshal(map[string]any{"account": account, "policies": policies, "requests": requests})
	require.NoError(t, err)
	command := exec.CommandContext(t.Context(), "node", filepath.Join("simulator", "simulate.js"))
	command.Stdin, command.Stderr = bytes.NewReader(input), os.Stderr
	output, err := command.Output()
	require.NoError(t, err)
	var verdicts []string
	require.NoError(t, json.Unmarshal(output, &verdicts))
	require.Len(t, verdicts, len(requests))
	for i, verdict := range verdicts {
		require.Contains(t, []string{"allowed", "denied"}, verdict, "%+v", requests[i])
		if verdict == "allowed" {
			allowed = append(allowed, requests[i])
		} else {
			denied = append(denied, requests[i])
		}
	}
	return allowed, denied
}

// policiesIn returns the identity policies of a stage's one stack, with deploy-time values filled in.
func policiesIn(t *testing.T, assembly, stage string) []json.RawMessage {
	t.Helper()
	templates, err := filepath.Glob(filepath.Join(assembly, "assembly-"+stage, "*.template.json"))
	require.NoError(t, err)
	require.Len(t, templates, 1)
	return policiesNamed(t, templates[0], "")
}

// policiesNamed returns those of a template's identity policies whose logical id holds idPart.
func policiesNamed(t *testing.T, templatePath, idPart string) (policies []json.RawMessage) {
	t.Helper()
	raw, err := os.ReadFile(templatePath)
	require.NoError(t, err)
	var template struct {
		Resources map[string]struct {
			Type       string
			Properties struct{ PolicyDocument any }
		}
	}
	require.NoError(t, json.Unmarshal(raw, &template))
	for id, resource := range template.Resources {
		if strings.Contains(id, idPart) && (resource.Type == "AWS::IAM::ManagedPolicy" || resource.Type == "AWS::IAM::Policy") {
			policy, err := json.Marshal(resolved(t, resource.Properties.PolicyDocument))
			require.NoError(t, err)
			policies = append(policies, policy)
		}
	}
	return policies
}

func resolved(t *testing.T, node any) any {
	t.Helper()
	switch value := node.(type) {
	case []any:
		for i := range value {
			value[i] = resolved(t, value[i])
		}
	case map[string]any:
		for key := range value {
			value[key] = resolved(t, value[key])
			if key == "Ref" || strings.HasPrefix(key, "Fn::") {
				return functionValue(t, key, value[key])
			}
		}
	}
	return node
}

func functionValue(t *testing.T, name string, argument any) string {
	t.Helper()
	var value string
	switch name {
	case "Ref":
		value = map[string]string{"AWS::Partition": "aws", "AWS::Region": region, "AWS::AccountId": account}[argument.(string)]
	case "Fn::GetAtt":
		value = nodeRoleArn
		if strings.Contains(argument.([]any)[0].(string), "Queue") {
			value = queueArn
		}
	case "Fn::Join":
		for _, part := range argument.([]any)[1].([]any) {
			value += part.(string)
		}
	}
	require.NotEmpty(t, value, "%s %v", name, argument)
	return value
}
