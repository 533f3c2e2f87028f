package rules_test

import (
	"cmp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/machine"
	"github.com/ekskit/ekskit/internal/osfamily"
	"github.com/ekskit/ekskit/internal/rules"
)

const (
	ec2Limit      = 16 * 1024
	ownNodeConfig = "---\napiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec:\n  instance: {localStorage: {strategy: RAID0}}\n"
)

var (
	join    = &osfamily.Join{Name: "prod", Endpoint: "https://example.com", CertificateAuthority: "Q0E=", ServiceCIDR: "172.20.0.0/16"}
	kubelet = kube.Kubelet{MaxPods: 58, KubeReserved: map[string]string{"cpu": "1", "memory": "1Gi"}, EvictionHard: map[string]string{"memory.available": "5%"}}
)

// judgeUserData renders an input, and runs the rules on what it says.
func judgeUserData(l *check.List, family *osfamily.Family, in osfamily.Input) (data string) {
	plan := &machine.Plan{Image: osfamily.Image{OS: family.Name}}
	if in.Join != nil {
		plan.Bootstrapper = osfamily.ByLibrary
	}
	data, plan.Settings = family.Render(l, in)
	rules.Machine(l, plan)
	return data
}

// warningsOf returns the ids that an input raises, none of which may be an error.
func warningsOf(t *testing.T, family *osfamily.Family, in osfamily.Input) string {
	t.Helper()
	var l check.List
	judgeUserData(&l, family, in)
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
		assert.Equal(t, want, warningsOf(t, osfamily.AL2023, osfamily.Input{Scripts: []string{script}}), script)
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
		assert.Equal(t, "script-format", warningsOf(t, osfamily.AL2023, osfamily.Input{Scripts: []string{script}}), script)
	}
	for _, script := range []string{
		"#!/bin/bash\ncat > /etc/eks/nodeadm.d/a.yaml <<EOF\n" + ownNodeConfig + "EOF", "#include the tools\nyum install -y jq",
		"#!/usr/bin/pwsh\nWrite-Host hello", "#cloud-config\npackages: [jq]", "[ -d /data ] || mkdir /data",
	} {
		assert.Empty(t, warningsOf(t, osfamily.AL2023, osfamily.Input{Scripts: []string{script}}), script)
	}
	assert.Equal(t, "script-format", warningsOf(t, osfamily.Windows, osfamily.Input{Scripts: []string{"#!/bin/bash\necho a"}}))
}

func TestEvictionThresholdsThatTurnOthersOff(t *testing.T) {
	memory := kube.Kubelet{EvictionHard: map[string]string{"memory.available": "5%"}}
	both := kube.Kubelet{EvictionHard: map[string]string{"memory.available": "5%", "nodefs.available": "10%"}}
	const diskSetting = `settings.kubernetes.eviction-hard."nodefs.available" = "10%"`
	for _, family := range []*osfamily.Family{osfamily.Bottlerocket, osfamily.AL2, osfamily.Windows} {
		assert.Equal(t, "eviction-partial", warningsOf(t, family, osfamily.Input{Join: join, Kubelet: memory}), family)
		assert.Empty(t, warningsOf(t, family, osfamily.Input{Join: join, Kubelet: both}), family)
	}
	assert.Empty(t, warningsOf(t, osfamily.AL2023, osfamily.Input{Kubelet: memory}), "nodeadm keeps the image's other thresholds")
	assert.Equal(t, "eviction-partial", warningsOf(t, osfamily.AL2023, osfamily.Input{Kubelet: kube.Kubelet{Flags: []string{"--eviction-hard=memory.available<5%"}}}))
	assert.Equal(t, "eviction-partial", warningsOf(t, osfamily.Bottlerocket, osfamily.Input{BottlerocketSettings: diskSetting}))
	assert.Empty(t, warningsOf(t, osfamily.Bottlerocket, osfamily.Input{Kubelet: memory, BottlerocketSettings: diskSetting}))
}

func TestChecks(t *testing.T) {
	script := func(s string) osfamily.Input { return osfamily.Input{Scripts: []string{s}} }
	settings := func(s string) osfamily.Input { return osfamily.Input{BottlerocketSettings: s} }
	frame := len(judgeUserData(new(check.List), osfamily.AL2023, script("x"))) - 1
	for i, test := range []struct {
		want   string
		family *osfamily.Family
		in     osfamily.Input
	}{
		{"", nil, script(strings.Repeat("x", osfamily.MaxSize-frame))},
		{"user-data-size-likely", nil, script(strings.Repeat("x", osfamily.MaxSize-frame+1))},
		{"user-data-size-likely", nil, script(strings.Repeat("x", ec2Limit-frame))},
		{"user-data-size", nil, script(strings.Repeat("x", ec2Limit-frame+1))},
		{"user-data-size", nil, script("echo é ${Token[a.1]} " + strings.Repeat("x", osfamily.MaxSize))},
		{"user-data-size", nil, script(strings.Repeat("x", 2<<20))},
		{"required", nil, script(" \n")},
		{"user-data-syntax", nil, script("echo \xe9")},
		{"user-data-syntax", nil, script("MIME-Version: 1.0\n")},
		{"script-bootstraps", nil, script("set -e\n  sudo /etc/eks/bootstrap.sh prod")},
		{"script-bootstraps", nil, script("true && systemctl restart kubelet")},
		{"", nil, osfamily.Input{Join: join, Scripts: []string{"systemctl restart kubelet"}}},
		{"", nil, script("# /etc/eks/bootstrap.sh is gone\necho nodeadm init")},
		{"", osfamily.AL2, script("sed -i s/a/b/ /etc/eks/bootstrap.sh")},
		{"script-bootstraps", osfamily.Windows, script(`& "$env:ProgramFiles\Amazon\EKS\Start-EKSBootstrap.ps1"`)},
		{"user-data-syntax", osfamily.Windows, script("a\n</powershell>\nb")},
		{"user-data-os", osfamily.Windows, osfamily.Input{Kubelet: kube.Kubelet{MaxPods: 58}}},
		{"user-data-os", osfamily.AL2, osfamily.Input{Kubelet: kube.Kubelet{MaxPods: 58}}},
		{"user-data-os", osfamily.Bottlerocket, osfamily.Input{NodeConfig: ownNodeConfig}},
		{"user-data-os", osfamily.Bottlerocket, osfamily.Input{Kubelet: kube.Kubelet{Flags: []string{"--v=2"}}}},
		{"user-data-os", nil, settings("settings.motd = 'a'")},
		{"max-pods-overridden", nil, osfamily.Input{Kubelet: kubelet}},
		{"", nil, osfamily.Input{NodeConfig: ownNodeConfig + "---\n"}},
		{"yaml-ambiguous", nil, osfamily.Input{NodeConfig: ownNodeConfig + ownNodeConfig}},
		{"user-data-syntax", nil, osfamily.Input{NodeConfig: "spec: {}"}},
		{"user-data-syntax", nil, osfamily.Input{NodeConfig: "a:\n\tb"}},
		{"kubelet-setting", nil, osfamily.Input{Kubelet: kube.Kubelet{KubeReserved: map[string]string{"memory": "1GB"}}}},
		{"kubelet-setting", nil, osfamily.Input{Kubelet: kube.Kubelet{EvictionHard: map[string]string{"memory": "5%"}}}},
		{"kubelet-setting", nil, osfamily.Input{Kubelet: kube.Kubelet{ClusterDNS: []string{"dns"}}}},
		{"settings-doubtful", nil, osfamily.Input{Kubelet: kube.Kubelet{Flags: []string{"--v 2"}}}},
		{"", nil, osfamily.Input{Kubelet: kube.Kubelet{Flags: []string{"-v=2"}}}},
		{"kubelet-setting", nil, osfamily.Input{Kubelet: kube.Kubelet{Flags: []string{"--v=2\n--a"}}}},
		{"kubelet-setting", osfamily.AL2, osfamily.Input{Join: join, Kubelet: kube.Kubelet{Flags: []string{"--a=b c"}}}},
		{"user-data-syntax", osfamily.Bottlerocket, settings("[settings")},
		{"settings-doubtful", osfamily.Bottlerocket, settings("[kubernetes]\nmax-pods = 1")},
		{"user-data-syntax", osfamily.Bottlerocket, settings("settings.a = " + strings.Repeat("[", 3000) + strings.Repeat("]", 3000))},
		{"conflicting-props", osfamily.Bottlerocket, osfamily.Input{Kubelet: kube.Kubelet{MaxPods: 58}, BottlerocketSettings: "settings.kubernetes.max-pods = 1"}},
		{"", osfamily.Bottlerocket, settings(`settings.kernel.sysctl."vm.max_map_count" = "262144"`)},
		{"toml-unsupported", osfamily.Bottlerocket, settings(`settings.kernel.'a "b"' = 1`)},
		{"toml-unsupported", osfamily.Bottlerocket, settings(`settings.motd = "I'm \"quoted\""`)},
		{"toml-unsupported", osfamily.Bottlerocket, settings(`settings.kernel.a = [0.5, 1]`)},
		{"toml-unsupported", osfamily.Bottlerocket, settings("[settings.container-registry.\"docker.io\"]\na = 1")},
		{"", osfamily.Bottlerocket, osfamily.Input{Join: join, BottlerocketSettings: "[settings.container-registry.\"docker.io\"]\na = 1"}},
	} {
		var l check.List
		judgeUserData(&l, cmp.Or(test.family, osfamily.AL2023), test.in)
		var ids []string
		for _, finding := range l.Findings() {
			ids = append(ids, finding.ID)
		}
		assert.Equal(t, test.want, strings.Join(ids, " "), "case %d: %.300v", i, l.Findings())
	}
}
