package snapshot_test

import (
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awss3assets"
	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/test/snapshot"
)

// subtests runs a user's test with subtests, to its end, and returns what they all said.
func subtests(t *testing.T, top string, define func(awscdk.App), names ...string) *userTest {
	t.Helper()
	user := &userTest{name: top}
	user.run(t, func() {
		snapshot.Subtests(user)
		for _, name := range names {
			subtest := matchAs(user.TB.(*testing.T), top+"/"+name, define)
			user.failure += subtest.failure
			user.log += subtest.log
		}
	})
	return user
}

func TestLeftOverSubtests(t *testing.T) {
	project(t)
	assert.Contains(t, matchAs(t, "TestApp/old", plain).failure, "snapshot.Subtests(t)")
	require.Empty(t, subtests(t, "TestApp", plain, "old").failure)
	require.Empty(t, subtests(t, "TestApp", plain, "new").failure)

	t.Setenv("CI", "true")
	assert.Contains(t, subtests(t, "TestApp", plain, "new").failure, "old is left over")
	t.Setenv("UPDATE_SNAPSHOTS", "1")
	require.Empty(t, subtests(t, "TestApp", plain, "new").failure)
	assert.Equal(t, []string{"new"}, files(t))
}

type skippedTest struct{ *userTest }

func (skippedTest) Skipped() bool { return true }

func TestASkippedSubtestKeepsWhatIsBelowIt(t *testing.T) {
	project(t)
	require.Empty(t, subtests(t, "TestApp", topics("a"), "slow", "slow/eu", "gone").failure)
	t.Setenv("UPDATE_SNAPSHOTS", "1")
	top, slow := &userTest{}, &userTest{name: "TestApp/slow"}
	top.run(t, func() {
		snapshot.Subtests(top)
		slow.run(top.TB.(*testing.T), func() { snapshot.NewApp(skippedTest{slow}) })
	})
	assert.Empty(t, top.failure)
	assert.Equal(t, []string{"TestApp/slow/a.template.json", "TestApp/slow/eu/a.template.json"}, paths(t))
}

func TestAssetInUserDataShows(t *testing.T) {
	project(t)
	with := func(content string) string {
		dir := t.TempDir()
		write(t, dir+"/setup.sh", content)
		return match(t, func(app awscdk.App) {
			stack := awscdk.NewStack(app, jsii.String("workers"), nil)
			script := awss3assets.NewAsset(stack, jsii.String("Script"), &awss3assets.AssetProps{Path: jsii.String(dir + "/setup.sh")})
			cluster := eks.ImportCluster(stack, "Cluster", &eks.ImportProps{Name: "prod", Version: "1.35"})
			eks.NewNodegroup(stack, "Nodes", cluster, &eks.NodegroupProps{Scripts: []string{"aws s3 cp " + *script.S3ObjectUrl() + " /tmp"}})
		}).failure
	}
	require.Empty(t, with("true"))
	assert.Contains(t, with("false"), "[nodes-rolled]")
}
