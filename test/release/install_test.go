package release_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	modules "golang.org/x/mod/module"
	"golang.org/x/mod/zip"
)

const releaseVersion = "v0.1.0"

// workspace is a folder outside the checkout, with a repository of the library in ekskit.
type workspace struct {
	dir string
	env []string
}

func newWorkspace(t *testing.T) workspace {
	t.Helper()
	w := workspace{dir: t.TempDir()}
	w.env = []string{
		"GIT_CONFIG_GLOBAL=" + filepath.Join(w.dir, "gitconfig"), "GIT_ALLOW_PROTOCOL=file", "CDK_HOME=" + filepath.Join(w.dir, "cdk"), "CI=", "GOWORK=off",
		"AWS_EC2_METADATA_DISABLED=true", "AWS_ENDPOINT_URL=http://127.0.0.1:9", "AWS_CONFIG_FILE=" + os.DevNull, "AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull,
		"CDK_DISABLE_CLI_TELEMETRY=true", "CDK_DISABLE_VERSION_CHECK=1",
	}
	write(t, filepath.Join(w.dir, "gitconfig"), "[user]\nname = test\nemail = test@example.com\n[init]\ndefaultBranch = main\n")
	for path := range strings.SplitSeq(strings.Trim(run(t, root, nil, "git", "ls-files", "-zco", "--exclude-standard"), "\x00"), "\x00") {
		if content, err := os.ReadFile(filepath.Join(root, path)); !os.IsNotExist(err) { // deleted, and not yet committed
			require.NoError(t, err)
			write(t, filepath.Join(w.dir, "ekskit", path), string(content))
		}
	}
	w.shell(t, "ekskit", "git init -q; git add -A; git commit -qm release; git tag "+releaseVersion)
	return w
}

func (w workspace) with(env ...string) workspace { return workspace{w.dir, append(env, w.env...)} }

func (w workspace) shell(t *testing.T, folder, script string) string {
	t.Helper()
	return run(t, filepath.Join(w.dir, folder), w.env, "bash", "-ec", script)
}

// commands returns the one shell block of a page that holds some text.
func commands(t *testing.T, page, holding string) string {
	t.Helper()
	var found []string
	for _, block := range codeBlocks("sh", read(t, root, page)) {
		if strings.Contains(block, holding) {
			found = append(found, block)
		}
	}
	require.Len(t, found, 1, "%s: %s", page, holding)
	return found[0]
}

// newProject does what the README says, installs the library with a script, and synthesizes.
func (w workspace) newProject(t *testing.T, name, install string) {
	t.Helper()
	cli := filepath.Join(root, "node_modules", "aws-cdk", "bin", "cdk")
	require.FileExists(t, cli, "run `make release-checks`, which installs it")
	dir := filepath.Join(w.dir, name)
	require.NoError(t, os.Mkdir(dir, 0o755))
	run(t, dir, w.env, cli, "--no-notices", "init", "app", "--language", "go", "--generate-only")
	write(t, filepath.Join(dir, name+".go"), codeBlocks("go", read(t, root, "README.md"))[0])
	w.shell(t, name, install)

	output := run(t, dir, w.env, cli, "--no-notices", "synth", "--quiet", "--strict")
	assert.NotContains(t, output, "WARNING")
	assert.Contains(t, read(t, dir, "cdk.out", "prod.template.json"), `"Name": "ekskit:prod:node-role-arn"`)
	assert.Contains(t, read(t, dir, "cdk.out", "prod-general.template.json"), `"Fn::ImportValue": "ekskit:prod:node-role-arn"`)
	assert.NotRegexp(t, `testify|rapid|cdk-nag|aws-sdk-go`, read(t, dir, "go.mod"))
}

func TestInstallingFromOutside(t *testing.T) {
	w := newWorkspace(t)
	w.newProject(t, "beside", commands(t, "README.md", "-replace"))
	t.Run("snapshots in CI", func(t *testing.T) { w.followTestingPage(t, "beside") })

	// That has downloaded every other module. These two get a cache of their own, which keeps a made-up release out
	// of the developer's, and no proxy but files.
	downloads := "file://" + filepath.Join(strings.TrimSpace(run(t, root, nil, "go", "env", "GOMODCACHE")), "cache", "download")
	cache := filepath.Join(w.dir, "modules")
	w = w.with("GOMODCACHE="+cache, "GOFLAGS=-modcacherw -trimpath -buildvcs=false", "GOSUMDB=off")
	installed := func(project string) string { return w.with("GOPROXY=off").shell(t, project, "go list -m "+module) }

	t.Run("git URL", func(t *testing.T) {
		w.with("GOPROXY="+downloads, "REPOSITORY=file://"+filepath.Join(w.dir, "ekskit"), "VERSION="+releaseVersion).
			newProject(t, "git", commands(t, "docs/releases.md", "insteadOf"))
		assert.Equal(t, module+" "+releaseVersion+"\n", installed("git"))
	})
	t.Run("module zip", func(t *testing.T) {
		const zipped = "v0.2.0" // so that the copy from git cannot stand in
		w.with("GOPROXY=file://"+w.publishZip(t, zipped)+","+downloads).newProject(t, "zip", "go get "+module+"@"+zipped+"; go mod tidy")
		assert.Equal(t, module+" "+zipped+"\n", installed("zip"))
		assert.NoDirExists(t, filepath.Join(cache, module+"@"+zipped, "test", "e2e"))
		assert.FileExists(t, filepath.Join(cache, module+"@"+zipped, "LICENSE"))
	})
}

// publishZip returns the folder of a module proxy that has the library.
func (w workspace) publishZip(t *testing.T, version string) string {
	t.Helper()
	proxy := filepath.Join(w.dir, "proxy")
	var archive strings.Builder
	require.NoError(t, zip.CreateFromVCS(&archive, modules.Version{Path: module, Version: version}, filepath.Join(w.dir, "ekskit"), "HEAD", ""))
	assert.Less(t, archive.Len(), 1<<20, "this is what every user downloads")
	for name, content := range map[string]string{
		"list": version, version + ".info": `{"Version": "` + version + `"}`, version + ".mod": read(t, root, "go.mod"), version + ".zip": archive.String(),
	} {
		write(t, filepath.Join(proxy, module, "@v", name), content)
	}
	return proxy
}

const snapshotTest = `package main

import (
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/stacks"
	"github.com/ekskit/ekskit/test/snapshot"
)

func define(app awscdk.App) {
	stacks.NewClusterStack(app, "prod", &stacks.ClusterStackProps{Cluster: eks.ClusterProps{Name: "prod", Version: "1.35"}})
}

`

// followTestingPage adds a snapshot test, and then a change that its CI recipe must stop.
func (w workspace) followTestingPage(t *testing.T, project string) {
	t.Helper()
	path, test := filepath.Join(w.dir, project, project+"_test.go"), snapshotTest+codeBlocks("go", read(t, root, "docs", "testing.md"))[0]
	write(t, path, test)
	w.shell(t, project, commands(t, "docs/testing.md", "-tool")+"go test ./...; git init -q; git add -A; git commit -qm first; git update-ref refs/remotes/origin/main HEAD")
	recipe := commands(t, "docs/testing.md", "git archive")
	w.shell(t, project, recipe)

	write(t, path, strings.Replace(test, "1.35", "1.37", 1))
	w.shell(t, project, "UPDATE_SNAPSHOTS=1 go test ./...")
	output, err := try(t, filepath.Join(w.dir, project), w.env, "bash", "-ec", recipe)
	require.Error(t, err)
	assert.Contains(t, output, "[version-skipped]")
}

func TestPackagesPullInOnlyWhatTheyNeed(t *testing.T) {
	for _, p := range public(t) {
		dependencies := strings.Fields(run(t, root, nil, "go", "list", "-deps", p.PkgPath))
		for _, dependency := range dependencies {
			assert.NotRegexp(t, `testify|rapid|/assertions$|aws-sdk-go|smithy|jsonschema`, dependency, p.PkgPath)
			assert.False(t, dependency == "testing" && p.Name != "snapshot", "%s imports testing", p.PkgPath)
			assert.False(t, dependency == cdk+"/awseks" && p.Name != "awsauth", "%s imports awseks", p.PkgPath)
		}
		assert.Contains(t, dependencies, p.PkgPath)
	}
}
