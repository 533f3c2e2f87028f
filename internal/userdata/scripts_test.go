package userdata

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/internal/ami"
	"github.com/ekskit/ekskit/internal/check"
)

// warningsOf returns the ids that an input raises, none of which may be an error.
func warningsOf(t *testing.T, family ami.Family, in Input) string {
	t.Helper()
	var l check.List
	Render(&l, family, in)
	require.NoError(t, l.Err())
	var ids []string
	for _, finding := range l.Findings() {
		ids = append(ids, finding.ID)
	}
	return strings.Join(ids, " ")
}

func TestOnlyCommandsThatRunAreNamed(t *testing.T) {
	const restart = "systemctl restart kubelet\n"
	for script, want := range map[string]string{
		"cat > /usr/local/bin/fix <<'EOF'\n" + restart + "EOF\n":                  "",
		"sudo tee /etc/cron.daily/fix <<-END\n\t" + restart + "\tEND\n":           "",
		"echo 'sleep 1; systemctl restart kubelet' > /usr/local/bin/fix":          "",
		"echo \"#!/bin/sh\n" + restart + "\" > /usr/local/bin/fix":                "",
		"#cloud-config\nwrite_files:\n- path: /fix\n  content: |\n    " + restart: "",
		"#cloud-config\nwrite_files: []\nruncmd:\n- |\n  " + restart:              "script-bootstraps",
		"cat > /etc/motd <<EOF\nhello\nEOF\n" + restart:                           "script-bootstraps",
		"sudo bash <<EOF\n" + restart + "EOF\n":                                   "script-bootstraps",
		"cat <<EOF | sh\n" + restart + "EOF\n":                                    "script-bootstraps",
		"grep a <<< word\n" + restart:                                             "script-bootstraps",
		"echo 'restarting' && " + restart:                                         "script-bootstraps",
	} {
		assert.Equal(t, want, warningsOf(t, ami.AL2023, Input{Scripts: []string{script}}), script)
	}
}

func TestTextThatIsNoScriptIsNamed(t *testing.T) {
	for _, script := range []string{
		ownNodeConfig, "# mine\nkind: NodeConfig\napiVersion: node.eks.aws/v1alpha1", `{"apiVersion": "node.eks.aws/v1alpha1"}`,
		"## template: jinja\n#!/bin/sh\necho {{ v1.region }}", "#include\nhttps://example.com/a", "#include-once\nhttps://example.com/a",
		"#cloud-config-archive\n- a", "#part-handler\ndef list_types(): pass",
		"<powershell>\nWrite-Host a\n</powershell>", "Write-Host hello", "$ErrorActionPreference = 'Stop'",
		"[settings.kubernetes]\nmax-pods = 1",
	} {
		assert.Equal(t, "script-format", warningsOf(t, ami.AL2023, Input{Scripts: []string{script}}), script)
	}
	for _, script := range []string{
		"#!/bin/bash\ncat > /etc/eks/nodeadm.d/a.yaml <<EOF\n" + ownNodeConfig + "EOF", "#include the tools\nyum install -y jq",
		"#!/usr/bin/pwsh\nWrite-Host hello", "#cloud-config\npackages: [jq]", "[ -d /data ] || mkdir /data",
	} {
		assert.Empty(t, warningsOf(t, ami.AL2023, Input{Scripts: []string{script}}), script)
	}
	assert.Equal(t, "script-format", warningsOf(t, ami.Windows, Input{Scripts: []string{"#!/bin/bash\necho a"}}))
}

func TestScriptWithATokenIsEncodedAtDeploy(t *testing.T) {
	const script, token = "#!/bin/sh\necho größe ${Token[a.1]}\n", "${Token[encoded.2]}"
	var deferred string
	data := Render(new(check.List), ami.AL2023, Input{Scripts: []string{script}, Base64: func(text string) string { deferred = text; return token }})
	assert.True(t, isASCII(data), data)
	deployed := strings.Replace(data, token, base64.StdEncoding.EncodeToString([]byte(deferred)), 1)
	assert.Equal(t, []part{{shellScript, script}}, parseMIME(t, deployed))
}

func TestEvictionThresholdsThatTurnOthersOff(t *testing.T) {
	memory := Kubelet{EvictionHard: map[string]string{"memory.available": "5%"}}
	both := Kubelet{EvictionHard: map[string]string{"memory.available": "5%", "nodefs.available": "10%"}}
	const diskSetting = `settings.kubernetes.eviction-hard."nodefs.available" = "10%"`
	for _, family := range []ami.Family{ami.Bottlerocket, ami.AL2, ami.Windows} {
		assert.Equal(t, "eviction-partial", warningsOf(t, family, Input{Join: join, Kubelet: memory}), family)
		assert.Empty(t, warningsOf(t, family, Input{Join: join, Kubelet: both}), family)
	}
	assert.Empty(t, warningsOf(t, ami.AL2023, Input{Kubelet: memory}), "nodeadm keeps the image's other thresholds")
	assert.Equal(t, "eviction-partial", warningsOf(t, ami.AL2023, Input{Kubelet: Kubelet{Flags: []string{"--eviction-hard=memory.available<5%"}}}))
	assert.Equal(t, "eviction-partial", warningsOf(t, ami.Bottlerocket, Input{BottlerocketSettings: diskSetting}))
	assert.Empty(t, warningsOf(t, ami.Bottlerocket, Input{Kubelet: memory, BottlerocketSettings: diskSetting}))
}
