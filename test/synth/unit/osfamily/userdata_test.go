package osfamily_test

import (
	"encoding/base64"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/mail"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/osfamily"
)

const ownNodeConfig = "---\napiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec:\n  instance: {localStorage: {strategy: RAID0}}\n"

var (
	join = &osfamily.Join{
		Name: "no", Endpoint: "https://example.com", CertificateAuthority: "Q0E=", ServiceCIDR: "172.20.0.0/16", DNSAddress: "172.20.0.10",
		Labels: map[string]string{"example.com/team": "data", "tier": "1"},
		Taints: []kube.Taint{{Key: "gpu", Value: "true", Effect: "NoSchedule"}, {Key: "gpu", Effect: "NoExecute"}},
	}
	kubelet = kube.Kubelet{MaxPods: 58, KubeReserved: map[string]string{"cpu": "1", "memory": "1Gi"}, EvictionHard: map[string]string{"memory.available": "5%"}}
)

func render(l *check.List, family *osfamily.Family, in osfamily.Input) string {
	data, _ := family.Render(l, in)
	return data
}

// golden renders an input and compares the result with testdata/<name>.golden.
func golden(t *testing.T, name string, family *osfamily.Family, in osfamily.Input) string {
	t.Helper()
	var l check.List
	data := render(&l, family, in)
	require.NoError(t, l.Err())
	path := filepath.Join("testdata", name+".golden")
	if os.Getenv("UPDATE_SNAPSHOTS") != "" {
		require.NoError(t, os.WriteFile(path, []byte(data), 0o600))
	}
	want, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, string(want), data, "a change here rolls the nodes of every user")
	return data
}

type part struct{ contentType, body string }

const shellScript, nodeConfigType = "text/x-shellscript", "application/node.eks.aws"

func parseMIME(t require.TestingT, data string) []part {
	message, err := mail.ReadMessage(strings.NewReader(data))
	require.NoError(t, err)
	mediaType, parameters, err := mime.ParseMediaType(message.Header.Get("Content-Type"))
	require.NoError(t, err)
	require.Equal(t, "multipart/mixed", mediaType)
	var parts []part
	for reader := multipart.NewReader(message.Body, parameters["boundary"]); ; {
		next, err := reader.NextPart()
		if errors.Is(err, io.EOF) {
			return parts
		}
		require.NoError(t, err)
		var source io.Reader = next
		if next.Header.Get("Content-Transfer-Encoding") == "base64" {
			source = base64.NewDecoder(base64.StdEncoding, next)
		}
		body, err := io.ReadAll(source)
		require.NoError(t, err)
		contentType, _, _ := strings.Cut(next.Header.Get("Content-Type"), ";")
		parts = append(parts, part{contentType, string(body)})
	}
}

func TestNothingToSayIsNoUserData(t *testing.T) {
	for _, family := range osfamily.Families {
		assert.Empty(t, render(new(check.List), family, osfamily.Input{}), family)
	}
}

func TestAL2023(t *testing.T) {
	stock := parseMIME(t, golden(t, "al2023", osfamily.AL2023, osfamily.Input{
		Scripts: []string{"\ufeffecho one\r\necho two\r\n", "\n#!/usr/bin/python3\nprint('größe')\n", "#cloud-config\npackages: [jq]\n"},
		Kubelet: kube.Kubelet{ClusterDNS: []string{"169.254.20.10"}}, NodeConfig: ownNodeConfig,
	}))
	require.Len(t, stock, 5)
	assert.Equal(t, []part{
		{shellScript, "#!/bin/bash\necho one\necho two\n"}, {shellScript, "#!/usr/bin/python3\nprint('größe')\n"}, {"text/cloud-config", "#cloud-config\npackages: [jq]\n"},
	}, stock[:3])
	assert.YAMLEq(t, "{apiVersion: node.eks.aws/v1alpha1, kind: NodeConfig, spec: {kubelet: {config: {clusterDNS: [169.254.20.10]}}}}", stock[3].body)
	assert.Equal(t, part{nodeConfigType, ownNodeConfig}, stock[4])

	custom := parseMIME(t, golden(t, "al2023-custom", osfamily.AL2023, osfamily.Input{Join: join, Kubelet: kubelet}))
	require.Len(t, custom, 1)
	assert.YAMLEq(t, `{apiVersion: node.eks.aws/v1alpha1, kind: NodeConfig, spec: {
		cluster: {name: "no", apiServerEndpoint: "https://example.com", certificateAuthority: Q0E=, cidr: 172.20.0.0/16},
		kubelet: {config: {maxPods: 58, kubeReserved: {cpu: "1", memory: 1Gi}, evictionHard: {memory.available: 5%}},
			flags: ["--node-labels=example.com/team=data,tier=1", "--register-with-taints=gpu=true:NoSchedule,gpu=:NoExecute"]}}}`, custom[0].body)
}

func TestAL2(t *testing.T) {
	assert.Equal(t, []part{{shellScript, "#!/bin/bash\ntrue"}}, parseMIME(t, golden(t, "al2", osfamily.AL2, osfamily.Input{Scripts: []string{"true"}})))

	withFlag := kubelet
	withFlag.Flags = []string{"--root-dir=$(id);x"}
	parts := parseMIME(t, golden(t, "al2-custom", osfamily.AL2, osfamily.Input{Join: join, Kubelet: withFlag}))
	// A shell is the parser of a script: this one prints the arguments that bootstrap.sh would get.
	arguments, err := exec.CommandContext(t.Context(), "sh", "-c", strings.Replace(parts[0].body, "/etc/eks/bootstrap.sh", `printf '%s\n'`, 1)).Output()
	require.NoError(t, err)
	assert.Equal(t, []string{
		"no", "--apiserver-endpoint", "https://example.com", "--b64-cluster-ca", "Q0E=", "--dns-cluster-ip", "172.20.0.10", "--use-max-pods", "false", "--kubelet-extra-args",
		"--node-labels=example.com/team=data,tier=1 --register-with-taints=gpu=true:NoSchedule,gpu=:NoExecute --max-pods=58 --kube-reserved=cpu=1,memory=1Gi --eviction-hard=memory.available<5% --root-dir=$(id);x",
	}, strings.Split(strings.TrimSpace(string(arguments)), "\n"))
}

func parseTOML(t require.TestingT, data string) (parsed map[string]any) {
	require.NoError(t, toml.Unmarshal([]byte(data), &parsed))
	return parsed
}

func TestBottlerocket(t *testing.T) {
	stock := golden(t, "bottlerocket", osfamily.Bottlerocket, osfamily.Input{Kubelet: kubelet, BottlerocketSettings: `
		# a comment
		settings.motd = 'say "hello"'
		[settings.kubernetes.kube-reserved]
		ephemeral-storage = "1Gi"`})
	assert.Equal(t, parseTOML(t, `
		settings.motd = 'say "hello"'
		settings.kubernetes = {max-pods = 58, kube-reserved = {cpu = "1", memory = "1Gi", ephemeral-storage = "1Gi"}, eviction-hard = {"memory.available" = "5%"}}`), parseTOML(t, stock))

	custom := golden(t, "bottlerocket-custom", osfamily.Bottlerocket, osfamily.Input{Join: join})
	assert.Equal(t, parseTOML(t, `
		[settings.kubernetes]
		cluster-name = "no"
		api-server = "https://example.com"
		cluster-certificate = "Q0E="
		cluster-dns-ip = ["172.20.0.10"]
		node-labels = {"example.com/team" = "data", tier = "1"}
		node-taints = {gpu = ["true:NoSchedule", ":NoExecute"]}`), parseTOML(t, custom))

	ownDNS := render(new(check.List), osfamily.Bottlerocket, osfamily.Input{Join: join, BottlerocketSettings: `settings.kubernetes.cluster-dns-ip = "169.254.20.10"`})
	assert.Contains(t, ownDNS, "169.254.20.10")
	assert.NotContains(t, ownDNS, "172.20.0.10")
}

func TestWindows(t *testing.T) {
	assert.Equal(t, "<powershell>\nWrite-Host one\nWrite-Host two\n</powershell>\n",
		golden(t, "windows", osfamily.Windows, osfamily.Input{Scripts: []string{"Write-Host one", "<powershell>\r\nWrite-Host two\r\n</powershell>\r\n"}}))
	custom := golden(t, "windows-custom", osfamily.Windows, osfamily.Input{Join: join, Scripts: []string{"Write-Host first"}, Kubelet: kube.Kubelet{Flags: []string{"--root-dir=$x’y"}}})
	assert.Less(t, strings.Index(custom, "Write-Host first"), strings.Index(custom, "Start-EKSBootstrap.ps1"))
	for _, parameter := range []string{"-EKSClusterName 'no'", "-ServiceCIDR '172.20.0.0/16'", "--root-dir=$x’’y'\n"} {
		assert.Contains(t, custom, parameter)
	}
}

func TestAnyTextStaysText(t *testing.T) {
	fragments := rapid.SampledFrom([]string{"\n--==EKSKIT==--\n", "==EKSKIT1==", "\n", `"`, "'", `\`, ": ", " #", "é", "\u2028", "%", "a"})
	text := rapid.Map(rapid.SliceOf(fragments), func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(t *rapid.T) {
		script, flag := "#!/bin/sh\n"+text.Draw(t, "script"), "--a="+strings.ReplaceAll(text.Draw(t, "flag"), "\n", "")
		var l check.List
		parts := parseMIME(t, render(&l, osfamily.AL2023, osfamily.Input{Scripts: []string{script}, Kubelet: kube.Kubelet{Flags: []string{flag}}}))
		require.NoError(t, l.Err())
		require.Len(t, parts, 2)
		assert.Equal(t, script, parts[0].body)
		var config struct {
			Spec struct{ Kubelet struct{ Flags []string } }
		}
		require.NoError(t, yaml.Unmarshal([]byte(parts[1].body), &config))
		assert.Equal(t, []string{flag}, config.Spec.Kubelet.Flags)
	})
}

func FuzzRender(f *testing.F) {
	f.Add("echo a", ownNodeConfig, "settings.a = [{b = 1}]", "--a=b")
	f.Add("#cloud-config", "a: &a [*a]", "[[settings.a]]\n'b.c' = 1979-05-27", "--a")
	f.Fuzz(func(t *testing.T, script, config, settings, flag string) {
		var l check.List
		if data := render(&l, osfamily.AL2023, osfamily.Input{Scripts: []string{script}, NodeConfig: config, Kubelet: kube.Kubelet{Flags: []string{flag}}}); !l.Failed() {
			assert.GreaterOrEqual(t, len(parseMIME(t, data)), 2)
		}
		l = check.List{}
		if data := render(&l, osfamily.Bottlerocket, osfamily.Input{BottlerocketSettings: settings, Kubelet: kubelet}); !l.Failed() {
			assert.Contains(t, parseTOML(t, data), "settings")
		}
	})
}
