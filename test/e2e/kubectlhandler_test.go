package e2e_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	kubectlProgram = ".tools/kubectl/bin/kubectl"
	helm3Program   = ".tools/helm3/bin/helm"
	helm4Program   = ".tools/helm4/bin/helm"
)

// kubectlHandler is the code of CDK's Lambda function, with a real kubectl and Helm and a real API server.
// The programs in the folder standins take the place of AWS and of the chart registry.
type kubectlHandler struct {
	t          *testing.T
	kubeconfig string
	helm       string // the program
	charts     string // a folder with <version>/<chart name>
}

// handlerEvent is what CloudFormation sends to a custom resource.
type handlerEvent struct {
	RequestType, ResourceType string
	ResourceProperties        map[string]string
}

// start runs the handler in an asset's folder until stop is called. Like a warm function, it takes one event at a time.
func (h kubectlHandler) start(asset string) (send func(handlerEvent) error, stop func()) {
	t := h.t
	t.Helper()
	scratch := t.TempDir()
	path := []string{filepath.Join(root(t), "test", "e2e", "standins"), filepath.Dir(tool(t, kubectlProgram)), os.Getenv("PATH")}
	process := exec.CommandContext(t.Context(), tool(t, ".tools/python/bin/python"), "-B", filepath.Join("emulator", "kubectl_handler.py"), asset)
	// Of the caller's environment only PATH and HOME are passed on, so that no setting of Helm's or kubectl's names another cluster.
	process.Env = []string{
		"PATH=" + strings.Join(path, string(os.PathListSeparator)), "HOME=" + os.Getenv("HOME"), "TEST_OUTDIR=" + scratch,
		"AWS_REGION=" + region, "AWS_EC2_METADATA_DISABLED=true",
		"STANDIN_KUBECONFIG=" + h.kubeconfig, "STANDIN_HELM=" + h.helm, "STANDIN_CHARTS=" + h.charts,
	}
	var log bytes.Buffer
	process.Stderr = &log
	input, err := process.StdinPipe()
	require.NoError(t, err)
	output, err := process.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, process.Start())

	events, answers := json.NewEncoder(input), json.NewDecoder(output)
	stop = func() {
		require.NoError(t, input.Close())
		err := process.Wait()
		require.NoError(t, err, "%s", &log)
	}
	send = func(event handlerEvent) error {
		require.NoError(t, events.Encode(event))
		var failure string
		require.NoError(t, answers.Decode(&failure))
		if failure != "" {
			return fmt.Errorf("%s failed: %s", event.RequestType, failure)
		}
		return nil
	}
	return send, stop
}
