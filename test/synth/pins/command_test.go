package pins_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/internal/pins"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

// endpoint answers the calls of the update on loopback. Its Asian region is a release behind.
type endpoint struct {
	deniesSSM atomic.Bool
}

func (e *endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	answer := func(status int, errorType, body string) {
		w.Header().Set("X-Amzn-Errortype", errorType)
		w.WriteHeader(status)
		_, _ = w.Write([]byte(body))
	}
	var call struct{ Name string }
	switch signature := r.Header.Get("Authorization"); {
	case strings.Contains(signature, "/sts/"):
		answer(200, "", "<GetCallerIdentityResponse><GetCallerIdentityResult><Account>"+account+"</Account></GetCallerIdentityResult></GetCallerIdentityResponse>")
	case r.URL.Path == "/addons/supported-versions":
		const offer = `{"addonVersion": %q, "compatibilities": [{"clusterVersion": "1.35", "defaultVersion": %t}]}`
		answer(200, "", fmt.Sprintf(`{"addons": [{"addonName": "coredns", "addonVersions": [`+offer+`,`+offer+`,`+offer+`]}]}`, whole("1.3.0"), false, whole("1.2.0"), false, whole("1.1.0"), true))
	case r.URL.Path == "/clusters/prod/addons/coredns":
		answer(200, "", fmt.Sprintf(`{"addon": {"addonVersion": %q}}`, whole("1.2.0")))
	case strings.Contains(signature, "/eks/"):
		answer(404, "ResourceNotFoundException", "{}")
	case e.deniesSSM.Load():
		answer(400, "AccessDeniedException", "{}")
	case json.NewDecoder(r.Body).Decode(&call) != nil || call.Name != standardParameter:
		answer(400, "ParameterNotFound", "{}")
	case strings.Contains(signature, "/ap-south-1/"):
		answer(200, "", `{"Parameter": {"Value": "1.35.1-20260601"}}`)
	default:
		answer(200, "", `{"Parameter": {"Value": "`+july+`"}}`)
	}
}

func build(t *testing.T, module, pkg string) string {
	t.Helper()
	binary := filepath.Join(t.TempDir(), "program")
	output, err := exec.CommandContext(t.Context(), "go", "build", "-C", module, "-o", binary, pkg).CombinedOutput()
	require.NoError(t, err, string(output))
	return binary
}

func save(t *testing.T, folder, name, content string) {
	t.Helper()
	require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600))
}

func TestCommand(t *testing.T) {
	ekskit, aws := build(t, st.Root(), "./cmd/ekskit"), &endpoint{}
	server := httptest.NewServer(aws)
	defer server.Close()
	update := func(t *testing.T, dir string, wantCode int, arguments ...string) string {
		t.Helper()
		command := exec.CommandContext(t.Context(), ekskit, append(list{"update"}, arguments...)...)
		command.Dir, command.Env = dir, append(slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "AWS_") }),
			"AWS_ENDPOINT_URL="+server.URL, "AWS_EC2_METADATA_DISABLED=true", "AWS_CONFIG_FILE="+os.DevNull, "AWS_SHARED_CREDENTIALS_FILE="+os.DevNull,
			"AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test", "AWS_REGION=eu-west-1", "CDK_VALIDATION=false", "HOME="+t.TempDir())
		output, _ := command.CombinedOutput()
		require.Equal(t, wantCode, command.ProcessState.ExitCode(), string(output))
		return string(output)
	}

	t.Run("runs the app", func(t *testing.T) {
		project := t.TempDir()
		below, file := filepath.Join(project, "below"), filepath.Join(project, "ekskit.pins.json")
		require.NoError(t, os.Mkdir(below, 0o700))
		assert.Contains(t, update(t, project, 2), "no cdk.json with an app")
		save(t, project, "cdk.json", `{"app": "true"}`)
		assert.Contains(t, update(t, project, 2), "wrote no manifest.json")

		save(t, project, "cdk.json", fmt.Sprintf(`{"build": "cp %s app", "app": "./app", "context": {"version": "1.35"}}`, build(t, ".", "./testdata/app")))
		save(t, project, "cdk.context.json", `{"version": "1.34", "cluster": "prod", "large": "`+strings.Repeat("x", 200_000)+`"}`)
		assert.Contains(t, update(t, below, 0), "coredns: not pinned (runs v1.2.0-eksbuild.1) -> v1.2.0-eksbuild.1\n    keeps the live version of nodes/Dns")
		assert.Equal(t, string(pins.Set{addon(35, "coredns"): whole("1.2.0"), image(35, standard): july}.Encode()), contentOf(t, file))
		assert.NoDirExists(t, filepath.Join(project, "cdk.out"))

		save(t, project, "ekskit.pins.json", "<<<<<<< HEAD\n")
		assert.Contains(t, update(t, project, 2), "line 1: a merge left its conflict markers")
		assert.Equal(t, "<<<<<<< HEAD\n", contentOf(t, file))
	})

	t.Run("reads an assembly", func(t *testing.T) {
		project, app := t.TempDir(), st.App(t)
		for name, env := range map[string][2]string{"dev": {account, "eu-west-1"}, "prod": {account, "ap-south-1"}, "foreign": {"444455556666", "eu-west-1"}} {
			stack := st.StackIn(awscdk.NewStage(app, &name, nil), "nodes", env[0], env[1])
			cluster := eks.ImportCluster(stack, "Cluster", &eks.ImportProps{Name: name, Version: "1.35", Pins: "pins/all.json"})
			eks.NewNodegroup(stack, "Nodes", cluster, nil)
			eks.NewAddon(stack, "Dns", cluster, &eks.AddonProps{Name: "coredns"})
		}
		awscdk.NewCfnWaitConditionHandle(st.Stack(app, "other"), new("Handle"), nil)
		out, file := st.Synth(t, app).Dir, filepath.Join(project, "pins", "all.json")

		assert.Contains(t, update(t, project, 2, out), "deploys to the account 444455556666")
		assert.Contains(t, update(t, project, 2, out, "other"), "none of the selected stacks takes a pin")
		assert.Contains(t, update(t, project, 1, out, "dev/**", "-check"), "pins/all.json would change")
		aws.deniesSSM.Store(true)
		assert.Contains(t, update(t, project, 2, out, "dev/**"), "ssm:GetParameter was denied")
		aws.deniesSSM.Store(false)
		require.NoFileExists(t, file)

		assert.Contains(t, update(t, project, 0, out, "dev/**"), "rolls the nodes of dev/nodes/Nodes\nWrote pins/all.json")
		assert.NotContains(t, contentOf(t, file), "prod")
		assert.Contains(t, update(t, project, 0, "-check", out, "dev/**"), "is up to date")
		update(t, project, 0, "-latest", out, "prod/**")
		assert.JSONEq(t, `{"format": 1, "clusters": {
			"dev": {"1.35": {"addons": {"coredns": "v1.1.0-eksbuild.1"}, "images": {"AL2023_x86_64_STANDARD": "1.35.2-20260714"}}},
			"prod": {"1.35": {"addons": {"coredns": "v1.3.0-eksbuild.1"}, "images": {"AL2023_x86_64_STANDARD": "1.35.1-20260601"}}}}}`, contentOf(t, file))

		save(t, project, "pins/all.json", strings.ReplaceAll(strings.ReplaceAll(contentOf(t, file), `"1.35"`, `"1.34"`), `"1.35.`, `"1.34.`))
		assert.Contains(t, update(t, project, 0, "-prune", out, "dev/**"), "-prune deletes these")
		assert.Equal(t, 1, strings.Count(contentOf(t, file), `"1.34"`), "only prod keeps its old pins")
	})
}
