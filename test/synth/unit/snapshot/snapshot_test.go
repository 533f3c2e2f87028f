package snapshot_test

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/test/changes"
	"github.com/ekskit/ekskit/test/snapshot"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

func TestMain(m *testing.M) { st.Main(m) }

// userTest stands for a user's TestApp, and keeps what would fail it.
type userTest struct {
	testing.TB
	name, failure, log string
	outer              *testing.T
}

// TempDir outlives the user's test, so that its cdk.out can be read afterwards.
func (u *userTest) TempDir() string { return u.outer.TempDir() }

func (u *userTest) Name() string                      { return cmp.Or(u.name, "TestApp") }
func (u *userTest) Logf(format string, args ...any)   { u.log += fmt.Sprintf(format, args...) }
func (u *userTest) Errorf(format string, args ...any) { u.failure += fmt.Sprintf(format, args...) }

func (u *userTest) Fatalf(format string, args ...any) {
	u.Errorf(format, args...)
	runtime.Goexit()
}

const snapshots = "testdata/snapshots/TestApp"

// project moves the test into an empty CDK project.
func project(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	t.Setenv("CI", "")
	t.Setenv("UPDATE_SNAPSHOTS", "")
	setVerbose(t, true)
	write(t, "cdk.json", `{"context": {"@aws-cdk/core:failSynthOnValidationErrors": false}}`)
	write(t, "app_test.go", "package main\n\nfunc TestApp(t *testing.T) {}\n")
}

func write(t *testing.T, path, content string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o750))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

func files(t *testing.T) (names []string) {
	t.Helper()
	entries, err := os.ReadDir(snapshots)
	require.NoError(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func match(t *testing.T, define func(awscdk.App)) *userTest {
	t.Helper()
	return matchAs(t, "TestApp", define)
}

func matchAs(t *testing.T, name string, define func(awscdk.App)) *userTest {
	t.Helper()
	user := &userTest{name: name}
	user.run(t, func() {
		app := snapshot.NewApp(user)
		define(app)
		snapshot.Match(user, app)
	})
	return user
}

// run runs the body of the user's test, and then its cleanups.
func (u *userTest) run(t *testing.T, body func()) {
	t.Helper()
	u.outer = t
	t.Run("user", func(t *testing.T) {
		u.TB = t
		done := make(chan struct{})
		go func() {
			defer close(done)
			body()
		}()
		<-done
	})
}

// tree returns the content of each file under testdata/snapshots, by its path from there.
func tree(t *testing.T) map[string]string {
	t.Helper()
	contents := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS("testdata/snapshots"), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			contents[path] = read(t, "testdata/snapshots/"+path)
		}
		return err
	}))
	return contents
}

func paths(t *testing.T) []string {
	t.Helper()
	return slices.Sorted(maps.Keys(tree(t)))
}

// asReleased returns a snapshot as the first release wrote it, without the name of its test.
func asReleased(t *testing.T, content string) string {
	t.Helper()
	older := regexp.MustCompile(`,\n *"Test": ".*"`).ReplaceAllString(content, "")
	require.NotEqual(t, content, older)
	return older
}

// topics defines stacks that are quick to synthesize.
func topics(ids ...string) func(awscdk.App) {
	return func(app awscdk.App) {
		for i, id := range ids {
			stack := awscdk.NewStack(app, &id, &awscdk.StackProps{StackName: jsii.String(fmt.Sprint("stack", i))})
			awscdk.NewCfnResource(stack, jsii.String("Topic"), &awscdk.CfnResourceProps{Type: jsii.String("AWS::SNS::Topic")})
		}
	}
}

func workers(props eks.NodegroupProps, ids ...string) func(awscdk.App) {
	return func(app awscdk.App) {
		for _, id := range append(ids, "workers") {
			stack := awscdk.NewStack(app, &id, nil)
			eks.NewNodegroup(stack, "Nodes", eks.ImportCluster(stack, "Cluster", &eks.ImportProps{Name: "prod", Version: "1.35"}), &props)
		}
	}
}

var plain = workers(eks.NodegroupProps{})

func TestMismatchIsWhatTheDocsShow(t *testing.T) {
	docs := read(t, "../../../../docs/testing.md")
	project(t)
	assert.Contains(t, match(t, plain).log, "wrote")
	assert.Empty(t, match(t, plain).failure)

	changed := workers(eks.NodegroupProps{DiskGiB: 100, Labels: map[string]string{"team": "data"}})
	failure := match(t, changed).failure
	assert.Contains(t, failure, "[mixed-update]")
	assert.Less(t, strings.Index(failure, "[mixed-update]"), strings.Index(failure, "VolumeSize: 50 -> 100"))
	assert.Contains(t, docs, "```text\n"+failure+"\n```")
	assert.NotEmpty(t, match(t, changed).failure, "a mismatch writes nothing")

	t.Setenv("UPDATE_SNAPSHOTS", "1")
	updated := match(t, changed)
	assert.Empty(t, updated.failure)
	assert.Contains(t, updated.log, "[mixed-update]")
	t.Setenv("UPDATE_SNAPSHOTS", "0")
	assert.Empty(t, match(t, changed).failure)
	assert.NotEmpty(t, match(t, plain).failure)
}

func TestMissingAndLeftOver(t *testing.T) {
	project(t)
	t.Setenv("CI", "true")
	assert.Contains(t, match(t, plain).failure, "has no snapshots")
	assert.NoDirExists(t, "testdata")

	t.Setenv("CI", "")
	match(t, workers(eks.NodegroupProps{}, "old"))
	failure := match(t, workers(eks.NodegroupProps{}, "new")).failure
	assert.Contains(t, failure, "+ stack new has no snapshot")
	assert.Contains(t, failure, "- stack old is gone")

	require.Empty(t, subtests(t, "TestGone", plain, "case").failure)
	assert.Empty(t, match(t, workers(eks.NodegroupProps{}, "old")).failure)
	t.Setenv("CI", "true")
	assert.Contains(t, match(t, workers(eks.NodegroupProps{}, "old")).failure, "left over from a test that is gone")

	write(t, snapshots+"/notes.md", "mine")
	write(t, snapshots+"/mine.template.json", `{"Resources": {}}`)
	write(t, snapshots+"/backup.template.json", read(t, snapshots+"/old.template.json"))
	t.Setenv("UPDATE_SNAPSHOTS", "1")
	assert.Empty(t, match(t, plain).failure)
	assert.Equal(t, []string{"backup.template.json", "mine.template.json", "notes.md", "workers.template.json"}, files(t))
	assert.NoDirExists(t, "testdata/snapshots/TestGone")

	assert.Contains(t, match(t, workers(eks.NodegroupProps{}, "mine")).failure, "is in the way")
	assert.JSONEq(t, `{"Resources": {}}`, read(t, snapshots+"/mine.template.json"))
}

func TestFilesAsCheckoutsLeaveThem(t *testing.T) {
	project(t)
	match(t, plain)
	const file = snapshots + "/workers.template.json"
	saved := read(t, file)
	write(t, file, "\ufeff"+strings.ReplaceAll(saved, "\n", "\r\n"))
	assert.Empty(t, match(t, plain).failure)

	write(t, file, saved[:len(saved)/2])
	assert.Contains(t, match(t, plain).failure, "workers.template.json:")
	require.NoError(t, os.Remove(file))
	t.Setenv("UPDATE_SNAPSHOTS", "true")
	assert.Empty(t, match(t, plain).failure)
	assert.Equal(t, saved, read(t, file))
}

func TestOnlyCDKsBookkeepingIsMasked(t *testing.T) {
	project(t)
	build := func(code, digest, tag string, likeTheCLI bool) func(awscdk.App) {
		write(t, code+"/index.py", code)
		path, err := filepath.Abs(code)
		require.NoError(t, err)
		return func(app awscdk.App) {
			for _, key := range []string{"aws:cdk:enable-path-metadata", "aws:cdk:enable-asset-metadata", "aws:cdk:version-reporting"} {
				app.Node().SetContext(&key, likeTheCLI)
			}
			stack := awscdk.NewStack(awscdk.NewStage(app, jsii.String("live"), nil), jsii.String("jobs"), &awscdk.StackProps{Tags: &map[string]*string{"team": &tag}})
			awslambda.NewFunction(awscdk.NewNestedStack(stack, jsii.String("Inner"), nil), jsii.String("Job"), &awslambda.FunctionProps{
				Runtime: awslambda.Runtime_PYTHON_3_13(), Handler: jsii.String("index.main"), Code: awslambda.Code_FromAsset(&path, nil),
				Description: jsii.String("sha256:" + strings.Repeat(digest, 64)),
			}).CurrentVersion()
		}
	}
	match(t, build("one", "a", "data", false))
	require.Len(t, files(t), 2)
	assert.Contains(t, files(t), "live.jobs.template.json")
	assert.Empty(t, match(t, build("two", "a", "data", true)).failure)
	assert.Contains(t, match(t, build("one", "b", "data", false)).failure, "Description:", "in the nested stack")
	assert.Contains(t, match(t, build("one", "a", "web", false)).failure, `Tags.team: "data" -> "web"`)
}

func TestHazardsCrossStacks(t *testing.T) {
	project(t)
	var outdir string
	build := func(cidr, stackName string) func(awscdk.App) {
		return func(app awscdk.App) {
			outdir = *app.Outdir()
			for _, name := range []string{"dev", "live"} {
				stage, block := awscdk.NewStage(app, &name, nil), map[string]string{"live": cidr}[name]
				cluster := eks.NewCluster(awscdk.NewStack(stage, jsii.String("cluster"), nil), "Cluster", &eks.ClusterProps{
					Name: "prod", Version: "1.35", NewVpc: eks.VpcProps{CIDR: block},
				})
				stack := awscdk.NewStack(stage, jsii.String("workers"), &awscdk.StackProps{StackName: jsii.String(name + stackName)})
				eks.NewNodegroup(stack, "Zonal", cluster, &eks.NodegroupProps{Subnets: eks.SubnetSelection{Zones: []string{"us-east-1a"}}})
				eks.NewNodegroup(awscdk.NewNestedStack(stack, jsii.String("Inner"), nil), "Nested", cluster, nil)
			}
		}
	}
	match(t, build("", "a"))
	findings, err := changes.Compare(snapshots, outdir)
	require.NoError(t, err)
	assert.Empty(t, findings, "a snapshot folder and a cdk.out read alike")

	assert.Contains(t, match(t, build("10.1.0.0/16", "a")).failure, "~ stack live/cluster")
	findings, err = changes.Compare(snapshots, outdir)
	require.NoError(t, err)
	var replaced []string
	for _, finding := range findings {
		assert.Regexp(t, "^live/", finding.Stack, "the other stage has the same names")
		if finding.ID == "nodegroup-replaced" {
			replaced = append(replaced, finding.Resource[:5])
		}
	}
	assert.Equal(t, []string{"Zonal", "Neste"}, replaced, "though their own templates are unchanged")
	assert.Contains(t, match(t, build("", "b")).failure, "[stack-moved]")
}

func TestStackTagsCountAsAChangeToTheNodegroup(t *testing.T) {
	project(t)
	build := func(tag string, disk int) func(awscdk.App) {
		return func(app awscdk.App) {
			workers(eks.NodegroupProps{DiskGiB: disk})(app)
			app.Node().FindChild(jsii.String("workers")).(awscdk.Stack).AddStackTag(jsii.String("build"), &tag)
		}
	}
	match(t, build("1", 50))
	assert.Contains(t, match(t, build("2", 60)).failure, "together with the stack's tags")
	assert.NotContains(t, match(t, build("2", 50)).failure, "FAILS")
}

func TestNewAppHasTheProjectsContext(t *testing.T) {
	project(t)
	write(t, "cdk.json", "\ufeff"+`{"context": {"both": "cdk.json", "flag": true}}`)
	write(t, "cdk.context.json", `{"both": "cache", "looked-up": ["a"]}`)
	write(t, "infra/deep/keep", "")
	t.Chdir("infra/deep")
	node := snapshot.NewApp(t).Node()
	for key, want := range map[string]any{"both": "cdk.json", "flag": true, "looked-up": []any{"a"}} {
		assert.Equal(t, want, node.TryGetContext(&key))
	}
}

func TestClearFailures(t *testing.T) {
	project(t)
	for want, define := range map[string]func(awscdk.App){
		"[scaling-range]": workers(eks.NodegroupProps{Scaling: eks.Scaling{Min: 2, Max: 1}}),
		"has no stack":    func(awscdk.App) {},
		"made-up values": func(app awscdk.App) {
			stack := awscdk.NewStack(app, jsii.String("a"), &awscdk.StackProps{Env: &awscdk.Environment{Account: jsii.String("111122223333"), Region: jsii.String("us-east-1")}})
			awsec2.Vpc_FromLookup(stack, jsii.String("Vpc"), &awsec2.VpcLookupOptions{IsDefault: jsii.Bool(true)})
		},
	} {
		assert.Contains(t, match(t, define).failure, want)
	}
	assert.NoDirExists(t, "testdata")
	write(t, "cdk.json", "{")
	assert.Contains(t, match(t, plain).failure, "cdk.json: ")
}

func TestParallelTestsTakeTurns(t *testing.T) {
	for i := range 8 {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			snapshot.NewApp(t)
			t.Run("a subtest of the holder", func(t *testing.T) {
				stack := awscdk.NewStack(snapshot.NewApp(t), jsii.String("stack"), nil)
				for n := range 50 {
					id := fmt.Sprint("User", i, "x", n)
					require.Equal(t, "stack/"+id, *awsiam.NewCfnUser(stack, &id, nil).Node().Path())
				}
			})
		})
	}
}
