package e2e_test

import (
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func planFailures(t *testing.T, plan *planner) {
	t.Log("a denial blocks a plan that has no other finding")
	denied := plan.under(faults{Deny: []string{"eks:DescribeNodegroup"}}, "platform")
	denied.assertFinds(t, 1, expected{"not-checked not-checked", "was denied in us-east-1, so this was not checked: the live size"})

	t.Log("a plan that cannot begin says why, and prints no report")
	stops := func(run planRun, cause string, actions ...string) {
		t.Helper()
		assert.Equal(t, 2, run.exitCode)
		assert.Contains(t, run.errors, cause)
		assert.Empty(t, run.report)
		assert.ElementsMatch(t, actions, slices.Collect(maps.Keys(countByAction(run.calls))))
	}
	const listStacks = "cloudformation:DescribeStacks"
	stops(plan.under(faults{}, "abroad"), "deploys to the account 210987654321, and the credentials are for "+account, whoAmI)
	stops(plan.under(faults{Ignore: []string{whoAmI}}, "platform", "-timeout", "2s"), "AWS gave no answer", whoAmI)
	stops(plan.under(faults{Ignore: []string{listStacks}}, "platform", "-timeout", "4s"), "CloudFormation cannot be reached", whoAmI, listStacks)
	stranger := *plan
	stranger.env = slices.DeleteFunc(slices.Clone(plan.env), func(variable string) bool {
		return strings.HasPrefix(variable, "AWS_ACCESS_KEY_ID=") || strings.HasPrefix(variable, "AWS_SECRET_ACCESS_KEY=")
	})
	stops(stranger.under(faults{}, "platform"), "no AWS credentials were found")
}

func checkCallsAgainstThePolicy(t *testing.T, plan *planner) {
	t.Log("the manual's policy allows every call, and every action in it has been answered and denied")
	page, err := os.ReadFile(filepath.Join(root(t), "docs", "plan.md"))
	require.NoError(t, err)
	printed := regexp.MustCompile("(?s)<!-- generated: Policy -->\\s*```json(.*?)```").FindSubmatch(page)
	require.NotNil(t, printed)

	var requests []request
	for action := range countByAction(plan.calls) {
		requests = append(requests, call(action, "*"))
	}
	_, denied := simulate(t, []json.RawMessage{printed[1]}, requests)
	assert.Empty(t, denied)

	var policy struct{ Statement []struct{ Action []string } }
	require.NoError(t, json.Unmarshal(printed[1], &policy))
	require.Len(t, policy.Statement, 1)
	answered := countByAction(slices.DeleteFunc(slices.Clone(plan.calls), func(c loggedCall) bool { return c.Status != http.StatusOK }))
	for _, action := range policy.Statement[0].Action {
		if action != "cloudformation:ListStacks" { // DescribeStacks needs it, and nothing calls it
			assert.Positive(t, answered[action], "no plan has had an answer to %s", action)
			assert.True(t, plan.announced[action] || action == whoAmI, "no plan has listed a denial of %s", action)
		}
	}
}
