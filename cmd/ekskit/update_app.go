package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/ekskit/ekskit/internal/assembly"
	"github.com/ekskit/ekskit/internal/pins"
	"github.com/ekskit/ekskit/internal/text"
)

type appContext = map[string]json.RawMessage

// cdkSettings is what the CDK CLI reads before it runs an app.
type cdkSettings struct {
	App, Build, Profile string
	Context             appContext
}

// readSettings lays the files over each other in the CDK CLI's order.
func readSettings(project string) (settings cdkSettings, err error) {
	var user cdkSettings
	var lookedUp appContext
	if home, unknown := os.UserHomeDir(); unknown == nil {
		err = readOptionalJSON(filepath.Join(home, ".cdk.json"), &user)
	}
	err = cmp.Or(err, readOptionalJSON(filepath.Join(project, "cdk.context.json"), &lookedUp), readOptionalJSON(filepath.Join(project, pins.ProjectFile), &settings))
	merged := appContext{}
	for _, layer := range []appContext{user.Context, lookedUp, settings.Context} {
		maps.Copy(merged, layer)
	}
	// No asset is deployed from here, and bundling one may need Docker.
	merged["aws:cdk:bundling-stacks"], merged["aws:cdk:disable-asset-staging"] = json.RawMessage("[]"), json.RawMessage("true")
	settings.Context, settings.Profile = merged, cmp.Or(settings.Profile, user.Profile)
	return settings, err
}

func readOptionalJSON[T any](path string, into *T) error {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if err := json.Unmarshal([]byte(text.Clean(string(content))), into); err != nil {
		return fmt.Errorf("%s cannot be read: %w", path, err)
	}
	return nil
}

// synthesize signs in and runs the project's app, so that a stale cdk.out cannot mislead. It returns the assembly's folder.
func (u *updater) synthesize(ctx context.Context, scratch string, out streams) (string, error) {
	settings, err := readSettings(u.project)
	if err != nil {
		return "", err
	}
	if settings.App == "" {
		return "", errors.New("no cdk.json with an app is in this folder or above it. Run this in the project, or give the folder that `cdk synth` wrote")
	}
	u.account.Profile = cmp.Or(u.account.Profile, settings.Profile)
	if err := u.signIn(ctx, nil); err != nil {
		return "", err
	}
	if made := pins.Locate(u.project, settings.App); isAssembly(made) {
		return made, nil
	}

	// The context goes in a file, because lookups can make it too large for a variable.
	folder, contextFile := filepath.Join(scratch, "cdk.out"), filepath.Join(scratch, "context.json")
	encoded, _ := json.Marshal(settings.Context) // it came from JSON
	if err := os.WriteFile(contextFile, encoded, 0o600); err != nil {
		return "", err
	}
	environment := append(os.Environ(), "CDK_OUTDIR="+folder, "CDK_CONTEXT_JSON={}", "CONTEXT_OVERFLOW_LOCATION_ENV="+contextFile, "CDK_DEFAULT_ACCOUNT="+u.session.ID)
	if u.session.Region != "" {
		environment = append(environment, "CDK_DEFAULT_REGION="+u.session.Region)
	}
	for _, line := range []string{settings.Build, settings.App} {
		if err := u.runInProject(ctx, line, environment, out); err != nil {
			return "", err
		}
	}
	if !isAssembly(folder) {
		return "", fmt.Errorf("`%s` wrote no %s to CDK_OUTDIR. Have the app call Synth, with no Outdir of its own, or give the folder that it writes", settings.App, assembly.Manifest)
	}
	return folder, nil
}

// runInProject shows the output only after a failure, since the app warns of the very pins that are being updated.
func (u *updater) runInProject(ctx context.Context, line string, environment []string, out streams) error {
	if line == "" {
		return nil
	}
	out.notef("Running `%s`.", line)
	shell := exec.CommandContext(ctx, "sh", "-c", line)
	if runtime.GOOS == "windows" {
		shell = exec.CommandContext(ctx, "cmd", "/c", line)
	}
	shell.Dir, shell.Env = u.project, environment
	output, err := shell.CombinedOutput()
	if err != nil {
		_, _ = out.notes.Write(output)
		return fmt.Errorf("`%s` failed with %w, so nothing was written", line, err)
	}
	return nil
}
