package snapshot_test

import (
	"os"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/eks"
)

func TestCopiesOfFoldersAreLeftAlone(t *testing.T) {
	project(t)
	require.Empty(t, subtests(t, "TestApp", topics("a"), "prod").failure)
	saved := read(t, snapshots+"/prod/a.template.json")
	for _, folder := range []string{"TestApp.before/prod", "TestApp-old/prod", "backup/TestApp/prod", "TestApp/prod.bak", "TestApp/prod copy/prod"} {
		write(t, "testdata/snapshots/"+folder+"/a.template.json", saved)
		write(t, "testdata/snapshots/"+folder+"/released/a.template.json", asReleased(t, saved))
	}
	for _, folder := range []string{"TestApp_old/prod", "TestApp2", "TestApp/prod-old", "TestApp/prod/before"} {
		write(t, "testdata/snapshots/"+folder+"/a.template.json", saved)
	}
	before := tree(t)
	t.Setenv("CI", "true")
	assert.Empty(t, subtests(t, "TestApp", topics("a"), "prod").failure)
	t.Setenv("UPDATE_SNAPSHOTS", "1")
	assert.Empty(t, subtests(t, "TestApp", topics("a"), "prod").failure)
	assert.Equal(t, before, tree(t))
}

func TestAFolderThatMayBeACopyIsKept(t *testing.T) {
	project(t)
	require.Empty(t, subtests(t, "TestApp", topics("a", "b"), "prod", "broken").failure)
	older := asReleased(t, read(t, snapshots+"/prod/a.template.json"))
	write(t, "testdata/snapshots/TestGone/a.template.json", older)
	write(t, snapshots+"/old/a.template.json", older)
	write(t, snapshots+"/broken/a.template.json", "")
	before := tree(t)
	assert.Empty(t, subtests(t, "TestApp", topics("a", "b"), "prod").failure)

	t.Setenv("CI", "true")
	failure := subtests(t, "TestApp", topics("a", "b"), "prod").failure
	t.Setenv("UPDATE_SNAPSHOTS", "1")
	updated := subtests(t, "TestApp", topics("a", "b"), "prod")
	assert.Empty(t, updated.failure)
	for _, want := range []string{"TestGone is left over from a test", "old is left over from a subtest", "broken is left over", "Delete it yourself"} {
		assert.Contains(t, failure, want)
		assert.Contains(t, updated.log, want)
	}
	assert.Equal(t, before, tree(t))
}

func TestRemovingSnapshotsTellsTheirHazards(t *testing.T) {
	project(t)
	cluster := func(app awscdk.App) {
		eks.NewCluster(awscdk.NewStack(app, jsii.String("cluster"), nil), "Cluster", &eks.ClusterProps{Name: "prod", Version: "1.35"})
	}
	require.Empty(t, matchAs(t, "TestGone", cluster).failure)
	require.Empty(t, subtests(t, "TestApp", cluster, "gone").failure)
	write(t, "testdata/snapshots/TestGone/notes.md", "mine")
	write(t, "testdata/snapshots/TestGone/backup.template.json", read(t, "testdata/snapshots/TestGone/cluster.template.json"))

	t.Setenv("UPDATE_SNAPSHOTS", "1")
	updated := subtests(t, "TestApp", topics("a"), "new")
	assert.Empty(t, updated.failure)
	for _, folder := range []string{"TestGone", "TestApp/gone"} {
		assert.Regexp(t, "the removal of testdata/snapshots/"+folder+" accepts these hazards:\n\n.* cluster ", updated.log)
	}
	assert.Equal(t, []string{"TestApp/new/a.template.json", "TestGone/backup.template.json", "TestGone/notes.md"}, paths(t))
}

func TestAFolderRenamedWithItsTest(t *testing.T) {
	project(t)
	matchAs(t, "TestBefore", topics("a", "b"))
	require.NoError(t, os.Rename("testdata/snapshots/TestBefore", snapshots))
	assert.Empty(t, match(t, topics("a", "b")).failure)

	t.Setenv("UPDATE_SNAPSHOTS", "1")
	assert.Contains(t, match(t, topics("a")).failure, "b.template.json is not a stack of this app, and was kept because TestBefore wrote it")
	assert.Equal(t, []string{"a.template.json", "b.template.json"}, files(t))
	assert.Contains(t, read(t, snapshots+"/a.template.json"), `"Test": "TestApp"`)
}

func TestAnUnformattedTestIsNotGone(t *testing.T) {
	project(t)
	write(t, "other_test.go", "package main\n\n  func  TestOther (t *testing.T) {}\n")
	matchAs(t, "TestOther", topics("a"))
	t.Setenv("UPDATE_SNAPSHOTS", "1")
	match(t, topics("a"))
	assert.Equal(t, []string{"TestApp/a.template.json", "TestOther/a.template.json"}, paths(t))
}
