// Package synthtest synthesizes apps for this project's own tests and reads the results back.
package synthtest

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/cxapi"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/stacks"
)

// Context is CDK context. A nil value removes a key.
type Context = map[string]any

// Root returns the folder of this repository.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..", "..")
}

// Main is the TestMain of a package that uses CDK. Unless JSII_NODE is set, it runs CDK through fastnode.js.
func Main(m *testing.M) {
	fastNode, err := exec.LookPath(filepath.Join(Root(), "test", "synth", "internal", "synthtest", "fastnode.js"))
	if err == nil && runtime.GOOS != "windows" && os.Getenv("JSII_NODE") == "" {
		if err := os.Setenv("JSII_NODE", fastNode); err != nil {
			panic(err)
		}
		jsii.Close() // jsii read the environment before main, and reads it again after this
	}
	defer jsii.Close()
	m.Run()
}

// App makes an app with the feature flags of cdk.json, which are the ones that CDK recommends.
func App(t testing.TB, overrides ...Context) awscdk.App {
	t.Helper()
	raw, err := os.ReadFile(filepath.Join(Root(), "cdk.json"))
	require.NoError(t, err)
	var config struct{ Context Context }
	require.NoError(t, json.Unmarshal(raw, &config))
	config.Context["@aws-cdk/core:failSynthOnValidationErrors"] = false // Synth reads the report, which need not be printed
	// No test reads stack traces, copies of assets or tree.json, and none of them changes a template.
	config.Context["aws:cdk:disable-creation-stack-traces"] = true
	config.Context["aws:cdk:disable-asset-staging"] = true
	for _, override := range overrides {
		maps.Copy(config.Context, override)
	}
	maps.DeleteFunc(config.Context, func(_ string, value any) bool { return value == nil })
	return awscdk.NewApp(&awscdk.AppProps{Context: &config.Context, Outdir: jsii.String(t.TempDir()), TreeMetadata: jsii.Bool(false)})
}

// Stack makes a stack with no environment.
func Stack(scope constructs.Construct, id string) awscdk.Stack {
	return awscdk.NewStack(scope, &id, nil)
}

// StackIn makes a stack in an account and region.
func StackIn(scope constructs.Construct, id, account, region string) awscdk.Stack {
	return awscdk.NewStack(scope, &id, &awscdk.StackProps{Env: &awscdk.Environment{Account: &account, Region: &region}})
}

// Assembly is a synthesized app. Its maps are by stack path.
type Assembly struct {
	Dir          string
	Templates    map[string]Template
	Dependencies map[string][]string
	Warnings     []string // each is "path: text", from the library, CDK or CDK's template validator
}

// Synth synthesizes an app that must have no error.
func Synth(t testing.TB, app awscdk.App) Assembly {
	t.Helper()
	require.NoError(t, stacks.Synth(app))
	a := Assembly{Dir: *app.Outdir(), Templates: map[string]Template{}, Dependencies: map[string][]string{}}
	for _, stack := range *app.Synth(nil).StacksRecursively() {
		path := strings.Fields(*stack.DisplayName())[0]
		a.Templates[path] = ReadTemplate(t, *stack.TemplateFullPath())
		for _, dependency := range *stack.Dependencies() {
			if other, ok := dependency.(cxapi.CloudFormationStackArtifact); ok {
				a.Dependencies[path] = append(a.Dependencies[path], strings.Fields(*other.DisplayName())[0])
			}
		}
		a.Dependencies[path] = slices.Sorted(slices.Values(a.Dependencies[path]))
	}
	a.Warnings = reportedViolations(t, a.Dir)
	return a
}

// reportedViolations reads CDK's report, which under the recommended flags holds the annotations too.
func reportedViolations(t testing.TB, dir string) []string {
	t.Helper()
	raw, err := os.ReadFile(filepath.Join(dir, "validation-report.json"))
	if errors.Is(err, fs.ErrNotExist) && os.Getenv("CDK_VALIDATION") == "false" {
		return nil // with the validator off, CDK writes a report only when there is an annotation
	}
	require.NoError(t, err)
	var report struct {
		PluginReports []struct {
			Violations []struct {
				RuleName, Description, Severity string
				ViolatingConstructs             []struct{ ConstructPath string }
			}
		}
	}
	require.NoError(t, json.Unmarshal(raw, &report))
	var warnings []string
	for _, plugin := range report.PluginReports {
		for _, violation := range plugin.Violations {
			require.Equal(t, "warning", violation.Severity, "%+v", violation)
			for _, construct := range violation.ViolatingConstructs {
				warnings = append(warnings, construct.ConstructPath+": "+violation.Description+" ["+violation.RuleName+"]")
			}
		}
	}
	return warnings
}

// WarningIDs returns the ids of the warnings, sorted and each once. The library's own lose their prefix.
func (a Assembly) WarningIDs() []string {
	return ids(strings.ReplaceAll(strings.Join(a.Warnings, "\n"), "ekskit:", ""))
}

var idAtLineEnd = regexp.MustCompile(`(?m)\[(?:Annotation::)?([^\[\] ]+)\]$`)

func ids(report string) []string {
	var found []string
	for _, match := range idAtLineEnd.FindAllStringSubmatch(report, -1) {
		found = append(found, match[1])
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// Refused requires that synthesis fails with errors of exactly these ids, and returns the report.
func Refused(t testing.TB, app awscdk.App, want ...string) string {
	t.Helper()
	err := stacks.Synth(app)
	require.Error(t, err)
	require.ElementsMatch(t, want, ids(err.Error()), "%v", err)
	require.True(t, strings.HasPrefix(err.Error(), "ekskit found "), "%v", err)
	return err.Error()
}

// Warned requires that synthesis succeeds with warnings of exactly these ids, and returns their texts.
func Warned(t testing.TB, app awscdk.App, want ...string) string {
	t.Helper()
	assembly := Synth(t, app)
	require.ElementsMatch(t, want, assembly.WarningIDs(), "%v", assembly.Warnings)
	return strings.Join(assembly.Warnings, "\n")
}

// Raises is Refused, but an id that begins with '?' must be among the warnings of a synthesis that succeeds.
func Raises(t testing.TB, app awscdk.App, id string) {
	t.Helper()
	if warning, isWarning := strings.CutPrefix(id, "?"); isWarning {
		require.Contains(t, Synth(t, app).WarningIDs(), warning)
	} else {
		Refused(t, app, id)
	}
}
