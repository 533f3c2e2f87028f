package e2e_test

import (
	"context"
	"encoding/json"
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const whoAmI = "sts:GetCallerIdentity"

// planner is `ekskit plan`, pointed at an emulator.
type planner struct {
	t       testing.TB
	aws     cloud
	program string
	env     []string
	// apps holds a cloud assembly in each folder.
	apps string
	// calls has those of every run so far.
	calls []loggedCall
	// announced has the actions whose denial the command has listed.
	announced map[string]bool
}

func newPlanner(cdk cli, aws cloud, settings ...string) *planner {
	t := cdk.t
	t.Helper()
	program := filepath.Join(t.TempDir(), "ekskit")
	output, err := exec.CommandContext(t.Context(), "go", "build", "-C", root(t), "-o", program, "./cmd/ekskit").CombinedOutput()
	require.NoError(t, err, "%s", output)
	return &planner{
		t: t, aws: aws, program: program, env: sealedEnv(cdk.port, cdk.at), apps: cdk.sharingTheValidator().synth(settings...), announced: map[string]bool{},
	}
}

func (p *planner) app(name string) string { return filepath.Join(p.apps, name) }

type planFinding struct{ ID, Severity, Stack, Resource, Cause, Steps string }

// A planRun has no findings when its exit code is 2.
type planRun struct {
	exitCode       int
	report, errors string
	findings       []planFinding
	calls          []loggedCall
	took           time.Duration
}

// under runs the command once. A later -timeout takes the place of the one for a busy machine.
func (p *planner) under(f faults, app string, arguments ...string) (run planRun) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.t.Context(), 5*time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, p.program, slices.Concat([]string{"plan", "-format", "json", "-timeout", "2m", p.app(app)}, arguments)...)
	var report, notes strings.Builder
	command.Env, command.Stdout, command.Stderr = p.env, &report, &notes
	run.calls = p.aws.under(f, func() {
		started := time.Now()
		if err := command.Run(); err != nil {
			_, exited := errors.AsType[*exec.ExitError](err)
			require.True(p.t, exited && ctx.Err() == nil, "%v\n%s", err, &notes)
		}
		run.took = time.Since(started)
	})
	run.exitCode, run.report, run.errors = command.ProcessState.ExitCode(), report.String(), notes.String()
	if p.calls = append(p.calls, run.calls...); run.exitCode != 2 {
		var document struct{ Findings []planFinding }
		require.NoError(p.t, json.Unmarshal([]byte(run.report), &document), run.errors)
		run.findings = document.Findings
	}
	return run
}

// run also requires the same report from throttled calls and pages of one, and that no denial changes it unannounced.
// Once the command has announced an action's denial, later runs leave that action alone.
func (p *planner) run(app string, arguments ...string) planRun {
	p.t.Helper()
	whole := p.under(faults{}, app, arguments...)
	require.NotEqual(p.t, 2, whole.exitCode, whole.errors)
	throttle := map[string]int{}
	for action := range countByAction(whole.calls) {
		if action == whoAmI || p.announced[action] { // IAM cannot deny the first
			continue
		}
		throttle[action] = 1
		denied := p.under(faults{Deny: []string{action}}, app, arguments...)
		if p.announced[action] = slices.ContainsFunc(denied.findings, func(f planFinding) bool {
			return f.ID == "not-checked" && f.Resource == action && strings.Contains(f.Cause, "was denied")
		}); p.announced[action] {
			assert.Equal(p.t, 1, denied.exitCode, action)
		} else {
			assert.Equal(p.t, whole.report, denied.report, "without %s\n%s", action, denied.errors)
		}
	}
	hindered := p.under(faults{PageSize: 1, Throttle: throttle}, app, arguments...)
	assert.Equal(p.t, whole.report, hindered.report, hindered.errors)
	return whole
}

// expected is a finding by its severity, id and stack, and a part of its cause.
type expected struct{ finding, says string }

// assertFinds holds for exactly these findings.
func (r planRun) assertFinds(t testing.TB, exitCode int, want ...expected) {
	t.Helper()
	left := slices.Clone(r.findings)
	for _, e := range want {
		i := slices.IndexFunc(left, func(f planFinding) bool {
			return strings.TrimSpace(f.Severity+" "+f.ID+" "+f.Stack) == e.finding && strings.Contains(f.Cause, e.says)
		})
		if assert.GreaterOrEqual(t, i, 0, "no %q says %q", e.finding, e.says) {
			left = slices.Delete(left, i, i+1)
		}
	}
	for _, f := range left {
		t.Errorf("unexpected: %s %s %s: %s", f.Severity, f.ID, f.Stack, f.Cause)
	}
	assert.Equal(t, exitCode, r.exitCode, r.errors)
}
