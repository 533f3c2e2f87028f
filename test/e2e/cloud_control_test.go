package e2e_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"

	"github.com/stretchr/testify/require"
)

// faults is what goes wrong in the emulator. Each action is IAM's name for it.
type faults struct {
	PageSize int            `json:"page_size,omitempty"`
	DelayMS  int            `json:"delay_ms,omitempty"`
	Throttle map[string]int `json:"throttle,omitempty"` // how many calls
	Deny     []string       `json:"deny,omitempty"`
	Ignore   []string       `json:"ignore,omitempty"`
}

// A loggedCall has no status while it has no answer.
type loggedCall struct {
	Action     string  `json:"action"`
	Status     int     `json:"status"`
	CPUSeconds float64 `json:"cpu_seconds"`
}

// An insight is about the upgrade to its Version, unless it has a Category.
type insight struct {
	Name     string `json:"name"`
	Version  string `json:"version"`
	Status   string `json:"status"`
	Reason   string `json:"reason,omitempty"`
	Category string `json:"category,omitempty"`
}

func (c cloud) send(method, path string, body []byte) (status int, answer []byte) {
	c.t.Helper()
	request, err := http.NewRequestWithContext(c.t.Context(), method, "http://127.0.0.1:"+c.port+path, bytes.NewReader(body))
	require.NoError(c.t, err)
	response, err := http.DefaultClient.Do(request)
	require.NoError(c.t, err)
	answer, err = io.ReadAll(response.Body)
	require.NoError(c.t, err)
	require.NoError(c.t, response.Body.Close())
	return response.StatusCode, answer
}

func (c cloud) control(method, path string, body []byte) []byte {
	c.t.Helper()
	status, answer := c.send(method, "/_emulator/"+path, body)
	require.Equal(c.t, http.StatusOK, status, "%s", answer)
	return answer
}

func put[T faults | []insight | int](c cloud, path string, value T) {
	c.t.Helper()
	body, err := json.Marshal(value)
	require.NoError(c.t, err)
	c.control(http.MethodPut, path, body)
}

func (c cloud) setInsights(cluster string, insights ...insight) {
	c.t.Helper()
	put(c, "insights/"+cluster, append([]insight{}, insights...))
}

func (c cloud) setQuota(service, code string, value int) {
	c.t.Helper()
	put(c, "quotas/"+service+"/"+code, value)
}

// under runs a step with some faults, and returns the calls that the emulator got meanwhile.
func (c cloud) under(f faults, step func()) (calls []loggedCall) {
	c.t.Helper()
	put(c, "faults", f)
	defer put(c, "faults", faults{})
	c.control(http.MethodDelete, "calls", nil)
	step()
	require.NoError(c.t, json.Unmarshal(c.control(http.MethodGet, "calls", nil), &calls))
	return calls
}

func countByAction(calls []loggedCall) map[string]int {
	counts := map[string]int{}
	for _, call := range calls {
		counts[call.Action]++
	}
	return counts
}
