package snapshot

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/jsii-runtime-go"

	"github.com/ekskit/ekskit/internal/text"
	"github.com/ekskit/ekskit/internal/values"
)

// NewApp makes an app with the context that `cdk deploy` would give it: that of the nearest cdk.json, and of the
// cdk.context.json beside it. Set more with app.Node().SetContext before you add a stack.
//
// jsii is not safe across goroutines, so the test has it to itself from here until it ends. That makes t.Parallel
// safe, provided that it comes first, and that every test that uses CDK starts with NewApp. With parallel subtests,
// make the apps in the subtests.
func NewApp(t testing.TB) awscdk.App {
	t.Helper()
	context, err := projectContext()
	if err != nil {
		t.Fatalf("snapshot: %v", err)
	}
	noteRun(t)
	lockKernel(t)
	return awscdk.NewApp(&awscdk.AppProps{Context: &context, Outdir: jsii.String(t.TempDir())})
}

func projectContext() (values.Tree, error) {
	dir, err := projectFolder()
	if err != nil {
		return nil, err
	}
	var config struct{ Context values.Tree }
	context := values.Tree{}
	if err := errors.Join(readIfPresent(filepath.Join(dir, "cdk.context.json"), &context), readIfPresent(filepath.Join(dir, "cdk.json"), &config)); err != nil {
		return nil, err
	}
	merged := values.Tree{}
	maps.Copy(merged, context)
	maps.Copy(merged, config.Context) // as in the CLI, cdk.json wins
	return merged, nil
}

func projectFolder() (string, error) {
	start, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for dir := start; ; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "cdk.json")); err == nil {
			return dir, nil
		}
		if dir == filepath.Dir(dir) {
			return "", fmt.Errorf("no cdk.json in %s or above it. Add one, or make the app with awscdk.NewApp", start)
		}
	}
}

func readIfPresent[T any](path string, into *T) error {
	raw, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		err = json.Unmarshal([]byte(text.Clean(string(raw))), into)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
