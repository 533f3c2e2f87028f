// Package e2e_test runs the real CDK CLI against an emulator on loopback. `make e2e` installs its tools.
package e2e_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	account = "123456789012"
	region  = "us-east-1"
)

// An environment is the account and region that an emulator plays.
type environment struct{ account, region string }

var usual = environment{account, region}

func root(t testing.TB) string {
	t.Helper()
	path, err := filepath.Abs(filepath.Join("..", ".."))
	require.NoError(t, err)
	return path
}

// tool returns a program that the Makefile installs. A missing one fails the test.
func tool(t testing.TB, path string) string {
	t.Helper()
	path = filepath.Join(root(t), path)
	require.FileExists(t, path, "run `make e2e`, which installs it")
	return path
}

func freePort(t testing.TB) string {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	_, port, err := net.SplitHostPort(listener.Addr().String())
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	return port
}

// launch runs a program for the length of the test. The channel is closed when the program ends.
func launch(t testing.TB, env []string, program string, arguments ...string) <-chan struct{} {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "server.log"))
	require.NoError(t, err)
	server := exec.CommandContext(t.Context(), program, arguments...)
	server.Env, server.Stdout, server.Stderr = env, log, log
	require.NoError(t, server.Start())
	ended := make(chan struct{})
	go func() {
		_ = server.Wait() // in the end, the test's context kills it
		close(ended)
	}()
	t.Cleanup(func() {
		<-ended
		if output, err := os.ReadFile(log.Name()); err == nil && t.Failed() {
			t.Logf("%s printed:\n%s", filepath.Base(program), output[max(0, len(output)-4000):])
		}
		require.NoError(t, log.Close())
	})
	return ended
}

// serve launches a server, and waits until it listens.
func serve(t testing.TB, port string, env []string, program string, arguments ...string) {
	t.Helper()
	ended := launch(t, env, program, arguments...)
	for deadline := time.After(2 * time.Minute); ; {
		if connection, err := new(net.Dialer).DialContext(t.Context(), "tcp", "127.0.0.1:"+port); err == nil {
			require.NoError(t, connection.Close())
			return
		}
		select {
		case <-ended:
			t.Fatalf("%s ended before it listened", program)
		case <-deadline:
			t.Fatalf("%s did not start", program)
		case <-time.After(100 * time.Millisecond):
		}
	}
}

// sealedEnv leaves out every AWS, CDK, stand-in and proxy setting of the caller's, so that nothing can reach a real account or cluster.
func sealedEnv(port string, at environment) []string {
	var env []string
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(strings.ToUpper(variable), "=")
		if prefix, _, _ := strings.Cut(name, "_"); !slices.Contains([]string{"AWS", "CDK", "STANDIN"}, prefix) && !strings.HasSuffix(name, "_PROXY") {
			env = append(env, variable)
		}
	}
	return append(env,
		"AWS_ENDPOINT_URL=http://127.0.0.1:"+port,
		"AWS_ENDPOINT_URL_S3_FOR_CLOUDFORMATION=http://localhost:"+port, // moto recognises its own S3 by this name
		"AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test", "AWS_REGION="+at.region, "AWS_DEFAULT_REGION="+at.region,
		"AWS_CONFIG_FILE="+os.DevNull, "AWS_SHARED_CREDENTIALS_FILE="+os.DevNull, "AWS_EC2_METADATA_DISABLED=true",
		"CDK_DISABLE_CLI_TELEMETRY=true", "CDK_DISABLE_VERSION_CHECK=1", "CDK_S3_FORCE_PATH_STYLE=1",
		"MOTO_IAM_LOAD_MANAGED_POLICIES=true", "MOTO_ACCOUNT_ID="+at.account, "NO_COLOR=1",
	)
}

// cli is the CDK CLI, pointed at one port.
type cli struct {
	t    testing.TB
	port string
	at   environment
	env  []string // defaults, which the caller's environment overrides
}

// sharingTheValidator is for a test that synthesizes often, since building CDK's validator is most of a synthesis.
func (c cli) sharingTheValidator() cli {
	c.env = []string{"JSII_NODE=" + filepath.Join(root(c.t), "test", "synth", "internal", "synthtest", "fastnode.js")}
	return c
}

// offline returns a CLI whose endpoint has no server.
func offline(t testing.TB) cli {
	t.Helper()
	return cli{t: t, port: freePort(t), at: usual}
}

// startEmulator starts an empty emulator. Each setting is a variable of its environment.
func startEmulator(t testing.TB, at environment, settings ...string) (cli, cloud) {
	t.Helper()
	port := freePort(t)
	serve(t, port, append(sealedEnv(port, at), settings...), tool(t, ".tools/python/bin/python"), "-B", filepath.Join("emulator", "server.py"), port)
	return cli{t: t, port: port, at: at}, newCloud(t, port, at.region)
}

// emulated starts an emulator and bootstraps it.
func emulated(t testing.TB) (cli, cloud) {
	t.Helper()
	return emulatedAt(t, usual)
}

func emulatedAt(t testing.TB, at environment, settings ...string) (cli, cloud) {
	t.Helper()
	cdk, aws := startEmulator(t, at, settings...)
	cdk.run("bootstrap", "--app", "", "aws://"+at.account+"/"+at.region)
	return cdk, aws
}

func (c cli) try(arguments ...string) (string, error) {
	c.t.Helper()
	ctx, cancel := context.WithTimeout(c.t.Context(), 5*time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, tool(c.t, "node_modules/aws-cdk/bin/cdk"), append([]string{"--no-notices"}, arguments...)...)
	command.Dir, command.Env = root(c.t), slices.Concat(c.env, sealedEnv(c.port, c.at), []string{"CDK_HOME=" + c.t.TempDir()})
	output, err := command.CombinedOutput()
	return string(output), err
}

func (c cli) run(arguments ...string) string {
	c.t.Helper()
	output, err := c.try(arguments...)
	require.NoError(c.t, err, "cdk %v\n%s", arguments, output)
	return output
}

// synthArguments runs the app of this folder. Each setting is key=value.
func synthArguments(settings []string) []string {
	arguments := []string{"synth", "--quiet", "--app", "go run -C test/e2e ./app"}
	for _, setting := range settings {
		arguments = append(arguments, "--context", setting)
	}
	return arguments
}

// synth returns the folder of a cloud assembly.
func (c cli) synth(settings ...string) string {
	c.t.Helper()
	dir := c.t.TempDir()
	c.run(append(synthArguments(settings), "--output", dir)...)
	return dir
}

func (c cli) synthExample(name string, arguments ...string) (dir, output string) {
	c.t.Helper()
	dir = c.t.TempDir()
	return dir, c.run(append([]string{"synth", "--quiet", "--strict", "--output", dir, "--app", fmt.Sprint("go run ./examples/", name)}, arguments...)...)
}

// deploy deploys the named stacks, or all.
func (c cli) deploy(assembly string, stacks ...string) {
	c.t.Helper()
	if len(stacks) == 0 {
		stacks = []string{"--all"}
	}
	c.run(append([]string{"deploy", "--app", assembly, "--require-approval", "never"}, stacks...)...)
}

func (c cli) destroy(assembly string, stacks ...string) {
	c.t.Helper()
	if len(stacks) == 0 {
		stacks = []string{"--all"}
	}
	c.run(append([]string{"destroy", "--app", assembly, "--force"}, stacks...)...)
}
