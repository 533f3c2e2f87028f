package snapshot_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const hashedProd, hashedAux = "Prod-5f56359e", "aux-321f6814"

func TestSubtestsGetPortableFolders(t *testing.T) {
	project(t)
	require.Empty(t, subtests(t, "TestApp", topics("a"), "prod", "Prod", "aux").failure)
	want := []string{hashedProd, hashedAux, "prod"}
	assert.Equal(t, want, files(t))
	t.Setenv("CI", "true")
	assert.Empty(t, subtests(t, "TestApp", topics("a"), "aux", "Prod", "prod").failure)
	t.Setenv("UPDATE_SNAPSHOTS", "1")
	assert.Empty(t, subtests(t, "TestApp", topics("a"), "aux", "Prod", "prod").failure)
	assert.Equal(t, want, files(t))
	assert.Empty(t, subtests(t, "TestApp", topics("a"), "Prod").failure)
	assert.Equal(t, []string{hashedProd}, files(t))
}

func TestReleasedFolderNamesOpenAndMoveOnUpdate(t *testing.T) {
	project(t)
	match(t, plain)
	older := asReleased(t, read(t, snapshots+"/workers.template.json"))
	require.NoError(t, os.RemoveAll(snapshots))
	names := []string{"Prod", "Prod/eu", "Prod/us", "aux", "prod"}
	for _, name := range names {
		write(t, snapshots+"/"+name+"/workers.template.json", older)
	}
	require.Len(t, files(t), 3, "this test needs a file system that tells prod from Prod")
	before := tree(t)
	for _, ci := range []string{"", "true"} {
		t.Setenv("CI", ci)
		assert.Empty(t, subtests(t, "TestApp", plain, names...).failure)
	}
	assert.Contains(t, subtests(t, "TestApp", workers(biggerDisk), "aux").failure, "differ from "+snapshots+"/aux.")
	assert.Equal(t, before, tree(t))

	t.Setenv("UPDATE_SNAPSHOTS", "1")
	updated := subtests(t, "TestApp", workers(biggerDisk), names...)
	assert.Empty(t, updated.failure)
	for _, folder := range []string{hashedProd, hashedProd + "/eu", hashedProd + "/us", hashedAux, "prod"} {
		assert.FileExists(t, snapshots+"/"+folder+"/workers.template.json")
		assert.Contains(t, updated.log, folder+" accepts these hazards")
	}
	assert.Equal(t, []string{hashedProd, hashedAux, "prod"}, files(t))
	t.Setenv("UPDATE_SNAPSHOTS", "")
	assert.Empty(t, subtests(t, "TestApp", workers(biggerDisk), names...).failure)
}

func TestReleasedFileNamesOpenAndMoveOnUpdate(t *testing.T) {
	project(t)
	define := topics("Prod", "prod", "aux")
	require.Empty(t, match(t, define).failure)
	require.Equal(t, []string{hashedProd + ".template.json", hashedAux + ".template.json", "prod.template.json"}, files(t))
	portable := tree(t)
	for hashed, released := range map[string]string{hashedProd: "Prod", hashedAux: "aux"} {
		write(t, snapshots+"/"+released+".template.json", asReleased(t, portable["TestApp/"+hashed+".template.json"]))
		assert.Contains(t, match(t, define).failure, "are both snapshots of the stack "+released)
		require.NoError(t, os.Remove(snapshots+"/"+hashed+".template.json"))
	}
	assert.Empty(t, match(t, define).failure)
	assert.Equal(t, []string{"Prod.template.json", "aux.template.json", "prod.template.json"}, files(t))

	t.Setenv("UPDATE_SNAPSHOTS", "1")
	assert.Empty(t, match(t, define).failure)
	assert.Equal(t, portable, tree(t))
}
