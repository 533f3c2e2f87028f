package snapshot_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/eks"
)

const hazardLog = "testdata/snapshot-hazards.txt"

var biggerDisk = eks.NodegroupProps{DiskGiB: 100}

func TestAnUnknownWordUpdatesNothing(t *testing.T) {
	project(t)
	match(t, topics("a"))
	before := tree(t)
	t.Setenv("UPDATE_SNAPSHOTS", "off")
	assert.Contains(t, match(t, topics("b")).failure, "the templates differ")
	t.Setenv("UPDATE_SNAPSHOTS", "flase")
	assert.Contains(t, match(t, topics("b")).failure, `UPDATE_SNAPSHOTS="flase" is neither yes nor no`)
	assert.Contains(t, subtests(t, "TestApp", nil).failure, "is neither yes nor no")
	assert.Equal(t, before, tree(t))
}

func TestADamagedFileHidesNothing(t *testing.T) {
	project(t)
	match(t, workers(eks.NodegroupProps{}, "other"))
	const file = snapshots + "/other.template.json"
	saved := read(t, file)
	for name, damaged := range map[string]string{
		"merge marker":        "<<<<<<< HEAD\n" + saved,
		"empty":               "",
		"zeros":               "\x00\x00\x00",
		"cut before the mark": saved[:10],
		"cut after the mark":  saved[:len(saved)/2],
		"a later format":      strings.Replace(saved, `"Format": 1`, `"Format": 2`, 1),
	} {
		write(t, file, damaged)
		before := tree(t)
		for _, update := range []string{"0", "1"} {
			t.Setenv("UPDATE_SNAPSHOTS", update)
			failure := match(t, workers(biggerDisk, "other")).failure
			for _, want := range []string{"other.template.json", "Restore the file", "[nodes-rolled]", "~ stack workers"} {
				assert.Contains(t, failure, want, name)
			}
			assert.NotContains(t, failure, "stack other", name)
			assert.Equal(t, before, tree(t), name)
		}
	}

	require.NoError(t, os.Remove(file))
	updated := match(t, workers(biggerDisk, "other"))
	assert.Empty(t, updated.failure)
	assert.Contains(t, updated.log, "[nodes-rolled]")
}

func TestAnEmptyFileIsNotTakenForNone(t *testing.T) {
	project(t)
	write(t, snapshots+"/a.template.json", "")
	assert.Contains(t, match(t, topics("a")).failure, "a.template.json: the file is empty or cut short")
	assert.Contains(t, match(t, topics("b")).failure, "a.template.json: the file is empty or cut short", "its stack is gone")
	assert.Equal(t, map[string]string{"TestApp/a.template.json": ""}, tree(t))
}

func TestADamagedFileThatOthersDependOn(t *testing.T) {
	project(t)
	define := func(props eks.NodegroupProps) func(awscdk.App) {
		return func(app awscdk.App) {
			stack := awscdk.NewStack(app, jsii.String("cluster"), nil)
			cluster := eks.NewCluster(stack, "Cluster", &eks.ClusterProps{Name: "prod", Version: "1.35"})
			eks.NewNodegroup(awscdk.NewNestedStack(stack, jsii.String("Inner"), nil), "Nested", cluster, nil)
			eks.NewNodegroup(awscdk.NewStack(app, jsii.String("workers"), nil), "Nodes", cluster, &props)
		}
	}
	match(t, define(eks.NodegroupProps{}))
	write(t, snapshots+"/cluster.template.json", "")
	failure := match(t, define(biggerDisk)).failure
	assert.Contains(t, failure, "[nodes-rolled]")
	assert.NotContains(t, failure, "[nodegroup-replaced]")
	assert.Contains(t, match(t, topics("a")).failure, "- stack cluster/Inner", "a nested stack without its parent")
}

func TestACopiedFileHidesNothing(t *testing.T) {
	project(t)
	match(t, plain)
	saved := read(t, snapshots+"/workers.template.json")
	write(t, snapshots+"/backup.template.json", saved)
	failure := match(t, workers(biggerDisk)).failure
	assert.Contains(t, failure, "backup.template.json is a copy")
	assert.Contains(t, failure, "[nodes-rolled]")

	t.Setenv("UPDATE_SNAPSHOTS", "1")
	assert.Contains(t, match(t, workers(biggerDisk)).log, "[nodes-rolled]")
	assert.Contains(t, match(t, topics("backup")).failure, "backup.template.json is in the way")
	assert.Contains(t, match(t, topics("Backup")).failure, "backup.template.json is in the way")
	assert.Equal(t, saved, read(t, snapshots+"/backup.template.json"))
}

func TestAnUpdateListsEveryHazard(t *testing.T) {
	project(t)
	var ids []string
	for i := range 11 {
		ids = append(ids, fmt.Sprint("group", i))
	}
	match(t, workers(eks.NodegroupProps{}, ids...))
	assert.Contains(t, match(t, workers(biggerDisk, ids...)).failure, "more hazards")
	t.Setenv("UPDATE_SNAPSHOTS", "1")
	assert.Equal(t, 12, strings.Count(match(t, workers(biggerDisk, ids...)).log, "[nodes-rolled]"))
	assert.NoFileExists(t, hazardLog, "-v has shown them")
}

func TestWithoutVerboseTheHazardsAreSaved(t *testing.T) {
	project(t)
	setVerbose(t, false)
	t.Setenv("UPDATE_SNAPSHOTS", "1")
	match(t, plain)
	assert.NoFileExists(t, hazardLog)

	require.NoError(t, os.Mkdir(hazardLog, 0o750))
	before := tree(t)
	assert.Contains(t, match(t, workers(biggerDisk)).failure, "Update with -v")
	assert.Equal(t, before, tree(t))
	require.NoError(t, os.Remove(hazardLog))

	for _, define := range []func(awscdk.App){workers(biggerDisk), workers(biggerDisk), plain} {
		assert.Empty(t, match(t, define).failure)
	}
	assert.Equal(t, 2, strings.Count(read(t, hazardLog), "[nodes-rolled]"), "a later update erases nothing")
}

func TestUnknownHazardsStopAnUpdate(t *testing.T) {
	project(t)
	failToFindHazards(t, errors.New("too tangled"))
	first := match(t, topics("a"))
	assert.Empty(t, first.failure)
	assert.Contains(t, first.log, "too tangled")
	require.Empty(t, subtests(t, "TestApp", topics("a"), "gone").failure)
	before := tree(t)

	assert.Contains(t, match(t, topics("b")).failure, "too tangled")
	t.Setenv("UPDATE_SNAPSHOTS", "1")
	assert.Contains(t, match(t, topics("b")).failure, "too tangled")
	assert.Contains(t, subtests(t, "TestApp", nil).failure, "too tangled")
	assert.Equal(t, before, tree(t))
}

func TestAnUpgradeAloneChangesNoFile(t *testing.T) {
	project(t)
	match(t, topics("a", "b"))
	for path, content := range tree(t) {
		write(t, "testdata/snapshots/"+path, asReleased(t, content))
	}
	before := tree(t)
	t.Setenv("CI", "true")
	assert.Empty(t, match(t, topics("a", "b")).failure)
	t.Setenv("UPDATE_SNAPSHOTS", "1")
	assert.Empty(t, match(t, topics("a", "b")).failure)
	assert.Equal(t, before, tree(t))

	assert.Empty(t, match(t, topics("a")).failure)
	assert.Equal(t, []string{"a.template.json"}, files(t))
	assert.Contains(t, read(t, snapshots+"/a.template.json"), `"Test": "TestApp"`, "a real change names the test in every file")
}

func TestALinkedFolderStaysALink(t *testing.T) {
	project(t)
	require.NoError(t, errors.Join(os.MkdirAll("testdata/snapshots", 0o750), os.Symlink(t.TempDir(), snapshots)))
	t.Setenv("UPDATE_SNAPSHOTS", "1")
	for _, id := range []string{"a", "b"} {
		assert.Empty(t, match(t, topics(id)).failure)
	}
	assert.Equal(t, []string{"b.template.json"}, files(t))
}
