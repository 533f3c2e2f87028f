package synth_test

import (
	"io"
	"mime/multipart"
	"os/exec"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/eks"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

const ownBootstrap = `/etc/eks/bootstrap.sh "$CLUSTER_NAME" --kubelet-extra-args "$KUBELET_EXTRA_ARGS"`

// bootstrapped returns the user data of a group with a label and a taint. Both kinds of group must have the same.
func bootstrapped(t *testing.T, family eks.IPFamily, p props) string {
	t.Helper()
	app := st.App(t)
	stack := st.Stack(app, "workers")
	cluster := eks.ClusterFromAttributes(stack, "Cluster", &eks.ClusterAttributes{
		Name: "prod", Version: "1.32", IPFamily: family, PrivateSubnets: twoSubnets, SecurityGroupID: "sg-0123456789abcdef0", Endpoint: "https://example.com",
		CertificateAuthority: "Q0E=", ServiceCIDR: map[eks.IPFamily]string{eks.IPv4: "10.100.0.0/16", eks.IPv6: "fd00::/108"}[family],
	})
	p.NodeRole = eks.NewNodeRole(stack, "Role", cluster, &eks.NodeRoleProps{Windows: p.OS != eks.AL2})
	p.ImageID, p.Labels, p.Taints = imageID, map[string]string{"team": "data"}, []eks.Taint{{Key: "batch", Value: "true", Effect: eks.NoSchedule}}
	eks.NewNodegroup(stack, "Managed", cluster, &p)
	eks.NewSelfManagedGroup(stack, "Own", cluster, &eks.SelfManagedGroupProps{
		NodeRole: p.NodeRole, OS: p.OS, ImageID: p.ImageID, Labels: p.Labels, Taints: p.Taints, Kubelet: p.Kubelet, Scripts: p.Scripts, Bootstrap: p.Bootstrap,
	})
	assembly := st.Synth(t, app)
	assert.NotContains(t, assembly.WarningIDs(), "script-bootstraps")
	dataOf := func(id string) string {
		return assembly.Templates["workers"].One(t, "EC2::LaunchTemplate", id).Text("LaunchTemplateData.UserData")
	}
	assert.Equal(t, dataOf("Managed"), dataOf("Own"))
	return dataOf("Managed")
}

func shellParts(t *testing.T, userData string) (scripts []string) {
	t.Helper()
	for reader := multipart.NewReader(strings.NewReader(userData), "==EKSKIT=="); ; {
		part, err := reader.NextPart()
		if err != nil {
			require.ErrorIs(t, err, io.EOF)
			return scripts
		}
		script, err := io.ReadAll(part)
		require.NoError(t, err)
		scripts = append(scripts, string(script))
	}
}

func TestOwnBootstrapOnAL2(t *testing.T) {
	parts := shellParts(t, bootstrapped(t, eks.IPv4, props{
		OS: eks.AL2, Scripts: []string{"echo first"}, Kubelet: eks.Kubelet{MaxPods: 58}, Bootstrap: "\r\n#!/usr/bin/env bash -ex\r\n" + ownBootstrap + "\r\n",
	}))
	assert.Equal(t, []string{"#!/bin/bash\necho first", `#!/bin/bash
CLUSTER_NAME='prod'
API_SERVER_URL='https://example.com'
B64_CLUSTER_CA='Q0E='
CLUSTER_DNS='10.100.0.10'
NODE_LABELS='team=data'
NODE_TAINTS='batch=true:NoSchedule'
KUBELET_EXTRA_ARGS='--node-labels=team=data --register-with-taints=batch=true:NoSchedule --max-pods=58'
set -ex
` + ownBootstrap + "\n"}, parts)
}

func TestBashReadsTheBootstrapsVariables(t *testing.T) {
	parts := shellParts(t, bootstrapped(t, eks.IPv6, props{
		OS: eks.AL2, Kubelet: eks.Kubelet{ClusterDNS: []string{"fd00::53"}, Flags: []string{"--provider-id=$HOME;id"}},
		Bootstrap: `echo "dns=$CLUSTER_DNS ${KUBELET_EXTRA_ARGS##* }"; bash -c 'echo "exported=$CLUSTER_NAME$IP_FAMILY $SERVICE_IPV6_CIDR"'`,
	}))
	require.Len(t, parts, 1)
	bash := exec.CommandContext(t.Context(), "bash", "-euc", parts[0])
	bash.Env = []string{"PATH=/usr/bin:/bin"}
	out, err := bash.CombinedOutput()
	require.NoError(t, err, "%s", out)
	assert.Equal(t, "dns=fd00::53 --provider-id=$HOME;id\nexported=ipv6 fd00::/108\n", string(out))
}

func TestOwnBootstrapGetsTheGroupsFirstDNSAddress(t *testing.T) {
	kubelet := eks.Kubelet{ClusterDNS: []string{"169.254.20.10", "10.100.0.10"}}
	linux := bootstrapped(t, eks.IPv4, props{OS: eks.AL2, Kubelet: kubelet, Bootstrap: ownBootstrap})
	assert.Contains(t, linux, "\nCLUSTER_DNS='169.254.20.10'\n")
	assert.Contains(t, linux, " --cluster-dns=169.254.20.10,10.100.0.10'\n")
	windows := bootstrapped(t, eks.IPv4, props{OS: eks.WindowsCore2022, Kubelet: kubelet, Bootstrap: "& $EKSBootstrapScriptFile -KubeletExtraArgs $KubeletExtraArgs"})
	assert.Contains(t, windows, "\n$DNSClusterIP = '169.254.20.10'\n")
}

func TestOwnBootstrapOnWindows(t *testing.T) {
	const call = "& $EKSBootstrapScriptFile -EKSClusterName $EKSClusterName -KubeletExtraArgs $KubeletExtraArgs"
	for _, script := range []string{call, "<powershell>\n" + call + "\n</powershell>\n"} {
		assert.Equal(t, `<powershell>
Write-Host first
$EKSBootstrapScriptFile = "$env:ProgramFiles\Amazon\EKS\Start-EKSBootstrap.ps1"
$EKSClusterName = 'prod'
$APIServerEndpoint = 'https://example.com'
$Base64ClusterCA = 'Q0E='
$ServiceCIDR = '10.100.0.0/16'
$DNSClusterIP = '10.100.0.10'
$KubeletExtraArgs = '--node-labels=team=data --register-with-taints=batch=true:NoSchedule'
`+call+"\n</powershell>\n", bootstrapped(t, eks.IPv4, props{OS: eks.WindowsCore2022, Scripts: []string{"Write-Host first"}, Bootstrap: script}))
	}
}

func TestATokenInTheBootstrapReachesTheTemplate(t *testing.T) {
	script := "/opt/join " + *awscdk.Fn_ImportValue(new("options"))
	_, launch, assembly := synthNodegroup(t, props{OS: eks.AL2, ImageID: imageID, Labels: map[string]string{"a": "b"}, Bootstrap: script})
	assert.Contains(t, launch.Text("LaunchTemplateData.UserData"), "\n/opt/join ${import:options}\n")
	assert.NotContains(t, assembly.WarningIDs(), "bootstrap-drops-settings", "the token may pass them on")
}

func TestBootstrapChecks(t *testing.T) {
	const bare, drops = "/etc/eks/bootstrap.sh prod", "?bootstrap-drops-settings"
	var (
		labelled = props{Labels: map[string]string{"a": "b"}}
		tainted  = props{Taints: []eks.Taint{{Key: "a", Effect: eks.NoSchedule}}}
		tuned    = props{Kubelet: eks.Kubelet{MaxPods: 58}}
	)
	on := func(os eks.OS, p props, script string) props {
		p.OS, p.ImageID, p.Bootstrap = os, imageID, script
		return p
	}
	for name, c := range map[string]struct {
		props props
		want  string
	}{
		"nothing to drop":        {on(eks.AL2, props{}, bare), ""},
		"labels dropped":         {on(eks.AL2, labelled, bare), drops},
		"taints dropped":         {on(eks.AL2, tainted, bare+` --kubelet-extra-args "--node-labels=$NODE_LABELS"`), drops},
		"settings dropped":       {on(eks.AL2, tuned, bare+` "$NODE_LABELS" "$NODE_TAINTS"`), drops},
		"only in a comment":      {on(eks.AL2, labelled, "# $KUBELET_EXTRA_ARGS\n"+bare), drops},
		"labels passed":          {on(eks.AL2, labelled, bare+` --kubelet-extra-args "--node-labels=$NODE_LABELS"`), ""},
		"taints passed":          {on(eks.AL2, tainted, bare+` --kubelet-extra-args "--register-with-taints=${NODE_TAINTS}"`), ""},
		"all passed in braces":   {on(eks.AL2, tuned, bare+` --kubelet-extra-args "${KUBELET_EXTRA_ARGS}"`), ""},
		"dropped on Windows":     {on(eks.WindowsCore2022, labelled, "& $EKSBootstrapScriptFile"), drops},
		"bash's name on Windows": {on(eks.WindowsCore2022, labelled, "& $EKSBootstrapScriptFile $NODE_LABELS"), drops},
		"passed on Windows":      {on(eks.WindowsCore2022, labelled, "& $EKSBootstrapScriptFile -KubeletExtraArgs $kubeletextraargs"), ""},

		"AL2023":       {on(eks.AL2023, props{}, bare), "user-data-os"},
		"Bottlerocket": {on(eks.Bottlerocket, props{}, bare), "user-data-os"},
		"EKS's image":  {props{OS: eks.WindowsCore2022, Bootstrap: bare}, "user-data-os"},
		"blank":        {on(eks.AL2, props{}, " \n"), "required"},
		"sh":           {on(eks.AL2, props{}, "#!/bin/sh\n"+bare), ""},
		"Python":       {on(eks.AL2, props{}, "#!/usr/bin/python\nprint()"), "user-data-syntax"},
		"MIME":         {on(eks.AL2, props{}, "MIME-Version: 1.0\n"), "user-data-syntax"},
		"cloud-config": {on(eks.AL2, props{}, "#cloud-config\nruncmd: [join]"), "user-data-syntax"},
		"a stray tag":  {on(eks.WindowsCore2022, props{}, "a\n</powershell>\nb"), "user-data-syntax"},
	} {
		assert.Equal(t, c.want, raisedBy(c.props), name)
	}
	require.ErrorContains(t, props{LaunchTemplate: eks.LaunchTemplate{ID: "lt-0a", Version: "1"}, Bootstrap: bare}.Validate(), "Bootstrap: ")

	app, stack, cluster := workers(t)
	eks.NewNodegroup(stack, "Nodes", cluster, new(on(eks.AL2, props{}, "/etc/eks/bootstrap.sh staging")))
	st.Raises(t, app, "?bootstrap-other-cluster")
}
