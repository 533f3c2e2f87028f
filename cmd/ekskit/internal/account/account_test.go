package account

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/internal/live"
)

// serve connects to a server that answers STS itself, and counts what else it is sent.
func serve(t *testing.T, timeout time.Duration, answer http.HandlerFunc) (*Session, *atomic.Int32) {
	t.Helper()
	requests := new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("Action") == "GetCallerIdentity" {
			_, _ = fmt.Fprint(w, "<R><GetCallerIdentityResult><Account>1</Account></GetCallerIdentityResult></R>")
			return
		}
		requests.Add(1)
		answer(w, r)
	}))
	t.Cleanup(server.Close)
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
			require.NoError(t, os.Unsetenv(name))
		}
	}
	for name, value := range map[string]string{
		"ENDPOINT_URL": server.URL, "ACCESS_KEY_ID": "a", "SECRET_ACCESS_KEY": "b", "CONFIG_FILE": os.DevNull, "SHARED_CREDENTIALS_FILE": os.DevNull, "EC2_METADATA_DISABLED": "true",
	} {
		t.Setenv("AWS_"+name, value)
	}
	session, err := Connect(t.Context(), Options{Region: "us-east-1", Timeout: timeout})
	require.NoError(t, err)
	return session, requests
}

func TestACallOutsideThePolicyIsNeverSent(t *testing.T) {
	session, requests := serve(t, time.Minute, func(http.ResponseWriter, *http.Request) {})
	_, err := eks.NewFromConfig(session.guarded("us-east-1", "eks")).DeleteCluster(t.Context(), &eks.DeleteClusterInput{Name: new("prod")})
	require.ErrorContains(t, err, "eks:DeleteCluster is not in the read-only policy")
	assert.Zero(t, requests.Load())
}

func TestFailuresAreToldApart(t *testing.T) {
	for _, c := range []struct {
		status   int
		code     string
		want     live.Reason
		requests int32
	}{{403, "AccessDeniedException", live.Denied, 1}, {500, "ServerException", live.Failed, attemptsOtherwise}, {404, "", live.Failed, 1}} {
		session, requests := serve(t, time.Minute, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("X-Amzn-Errortype", c.code)
			w.WriteHeader(c.status)
		})
		_, err := session.In("us-east-1").Cluster("prod")
		var failure *live.Failure
		require.ErrorAs(t, err, &failure)
		assert.Equal(t, []string{"eks:DescribeCluster", string(c.want)}, []string{failure.Action, string(failure.Reason)})
		assert.Equal(t, c.requests, requests.Load())
	}
}

func TestASilentServiceIsAskedOnce(t *testing.T) {
	session, requests := serve(t, 2*time.Second, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	for _, name := range []string{"a", "b"} {
		_, err := session.In("us-east-1").Addons(name)
		require.ErrorContains(t, err, "eks:ListAddons got no answer")
	}
	assert.EqualValues(t, 1, requests.Load())
}

func TestSchemasNameTheSetting(t *testing.T) {
	validate, err := validator(`{"$ref": "#/definitions/A", "definitions": {"A": {"additionalProperties": false, "properties": {"env": {"additionalProperties": {"type": "string"}}}}}}`)
	require.NoError(t, err)
	assert.Empty(t, validate([]byte(`{"env": {"A": "1"}}`)))
	assert.Equal(t, []live.SettingProblem{{Path: []string{"env", "A"}, Text: "got number, want string"}}, validate([]byte(`{"env": {"A": 1}}`)))
	assert.Contains(t, validate([]byte(`{"evn": {}}`))[0].Text, "'evn' not allowed")
	_, err = validator(`{"$ref": "file:///schema.json"}`)
	require.ErrorContains(t, err, "no URLLoader")
}
