package assembly_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/internal/assembly"
)

var (
	oldAsset, newAsset = strings.Repeat("a", 64), strings.Repeat("b", 64)
	checksum           = strings.Repeat("c", 64)
)

// byCDK is a template with CDK's bookkeeping, an asset under its usual names, and hashes that only look like one.
func byCDK(asset, more string) string {
	return strings.NewReplacer("ASSET", asset, "HALF", asset[:32], "SUM", checksum).Replace(`{
		"Parameters": {"BootstrapVersion": {"Type": "String"}}, "Rules": {"CheckBootstrapVersion": {}},
		"Resources": {"CDKMetadata": {"Type": "AWS::CDK::Metadata", "Properties": {"Analytics": "HALF"}},
			"FCurrentVersion0123ABCDHALF": {"Type": "T"},
			"F": {"Type": "T", "Metadata": {"aws:cdk:path": "a", "aws:asset:path": "asset.ASSET"}, "Properties": {
				"S3Key": "ASSET.zip", "Image": "cdk-hnb659fds-container-assets-1-eu-west-1:ASSET", "Digest": "a@sha256:SUM", "Theirs": "SUM.zip",
				"More": ` + more + `}}}}`)
}

func synthesized(t *testing.T, more string) assembly.Stack {
	t.Helper()
	dir := filepath.Dir(save(t, "a.template.json", byCDK(newAsset, more)))
	for name, content := range map[string]string{
		"a.assets.json": `{"files": {"` + newAsset + `": {}}}`,
		assembly.Manifest: `{"artifacts": {"a": {"type": "aws:cloudformation:stack", "properties": {"templateFile": "a.template.json"}},
			"a.assets": {"type": "cdk:asset-manifest", "properties": {"file": "a.assets.json"}}}}`,
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	stacks, err := assembly.ReadCloudAssembly(dir)
	require.NoError(t, err)
	require.Len(t, stacks, 1)
	return stacks[0]
}

func aligned(t *testing.T, before, after assembly.Stack) (was, is string) {
	t.Helper()
	written := func(s assembly.Stack) string {
		raw, err := json.Marshal(s.Template)
		require.NoError(t, err)
		return string(raw)
	}
	old, updated := []assembly.Stack{before}, []assembly.Stack{after}
	assembly.Align(old, updated)
	return written(old[0]), written(updated[0])
}

func TestADownloadEqualsTheAppThatWasDeployed(t *testing.T) {
	for _, test := range []struct {
		deployed, next string
		same           bool
	}{
		{`1`, `1`, true},
		{`"é --hash ASSET SUM"`, `"é --hash ASSET SUM"`, true},
		{`{"é": ["日本", "東京", "😀"]}`, `{"é": ["日本", "東京", "😀"]}`, true},
		{`"café 1"`, `"café 2"`, false},
		{`"a@sha256:` + strings.Repeat("d", 64) + `"`, `"a@sha256:SUM"`, false},
		{`{"LaunchTemplateData": "ASSET.zip"}`, `{"LaunchTemplateData": "ASSET.zip"}`, false},
	} {
		body := regexp.MustCompile(`[^[:ascii:]]`).ReplaceAllString(byCDK(oldAsset, test.deployed), "?")
		for _, download := range []string{`{"TemplateBody": ` + body + "}", body} {
			was, is := aligned(t, loose(t, "a.json", download), synthesized(t, test.next))
			assert.Equal(t, test.same, was == is, "%s\n%s", was, is)
		}
		was, is := aligned(t, synthesized(t, test.next), loose(t, "a.json", `{"TemplateBody": `+body+"}"))
		assert.Equal(t, test.same, was == is, "%s\n%s", was, is)
	}
}

func TestTwoLooseTemplatesKeepTheirAssets(t *testing.T) {
	was, is := aligned(t, loose(t, "a.json", byCDK(oldAsset, "1")), loose(t, "a.json", byCDK(newAsset, "1")))
	assert.Contains(t, was, oldAsset+".zip")
	assert.Contains(t, is, newAsset+".zip")
}

func TestOnlyCDKsTemplatesLoseAHashForItsPlace(t *testing.T) {
	was, _ := aligned(t, loose(t, "a.json", byCDK(oldAsset, `"other/ASSET.tar"`)), synthesized(t, "1"))
	assert.NotContains(t, was, oldAsset)

	plain := `{"Resources": {"F": {"Type": "T", "Properties": {"S3Key": "other/` + oldAsset + `.tar"}}}}`
	was, _ = aligned(t, loose(t, "a.json", plain), synthesized(t, "1"))
	assert.Contains(t, was, oldAsset, "CDK did not write this one")
}

func TestAQuestionMarkThatIsWrittenIsAChange(t *testing.T) {
	was, is := aligned(t, loose(t, "a.json", byCDK(oldAsset, `"é"`)), loose(t, "a.json", byCDK(oldAsset, `"?"`)))
	assert.NotEqual(t, was, is)
}
