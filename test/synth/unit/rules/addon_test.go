package rules_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ekskit/ekskit/internal/catalog"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/facts"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/rules"
	"github.com/ekskit/ekskit/internal/spec"
)

func judgeAddon(a spec.Addon) []check.Finding {
	a.ClusterVersion = 35
	return found(func(l *check.List) { rules.Addon(l, &a) })
}

func TestAddonVersionSkew(t *testing.T) {
	for minor, want := range map[string]string{"1.36": "?addon-version-skew", "1.35": "", "1.32": "", "1.31": "?addon-version-skew"} {
		raises(t, want, judgeAddon(spec.Addon{Name: catalog.KubeProxy, Version: "v" + minor + ".0-eksbuild.1"}))
	}
	raises(t, "", judgeAddon(spec.Addon{Name: catalog.VPCCNI, Version: "v1.20.4-eksbuild.1"}))
}

func TestAddonSettings(t *testing.T) {
	for _, test := range []struct{ addon, configuration, says string }{
		{catalog.VPCCNI, `{"env": {"ENABLE_PREFIX_DELEGATION": "true"}, "enableNetworkPolicy": "true", "init": {"env": {"A": "b"}}}`, ""},
		{catalog.VPCCNI, `{"env": {"WARM_IP_TARGET": "` + aToken + `"}, "livenessProbeTimeoutSeconds": ` + aToken + `}`, ""},
		{catalog.VPCCNI, `{"ENABLE_PREFIX_DELEGATION": "true"}`, "not known to take ENABLE_PREFIX_DELEGATION"},
		{catalog.VPCCNI, `{"env": {"ENABLE_PREFIX_DELEGATION": true}}`, "reads env.ENABLE_PREFIX_DELEGATION as true"},
		{catalog.VPCCNI, "env:\n  WARM_IP_TARGET: 5", "Put the value in quotes"},
		{catalog.VPCCNI, `{"enableNetworkPolicy": true}`, "Put the value in quotes"},
		{catalog.CoreDNS, `{"replicas": 3}`, "not known to take replicas"},
		{"vendor_product", `{"anything": true}`, ""},
	} {
		want := map[bool]string{true: "?addon-setting"}[test.says != ""]
		assert.Contains(t, raises(t, want, judgeAddon(spec.Addon{Name: test.addon, Configuration: test.configuration})), test.says)
	}
}

// This covers each record, so a new one needs no test of its own.
func TestEveryRecordOfTheCatalogue(t *testing.T) {
	for _, record := range catalog.Addons {
		t.Run(record.Name, func(t *testing.T) {
			withRole := func(namespace, account string) []check.Finding {
				return judgeAddon(spec.Addon{Name: record.Name, PodIdentities: []spec.PodIdentity{{Namespace: namespace, ServiceAccount: account}}})
			}
			raises(t, "", judgeAddon(spec.Addon{Name: record.Name, Configuration: "{}"}))
			raises(t, map[bool]string{true: "?addon-setting"}[record.Settings != ""], judgeAddon(spec.Addon{Name: record.Name, Configuration: "noSuchKey: 1"}))
			if account := record.ServiceAccount(); account != "" {
				raises(t, "", withRole(record.Namespace, account))
				assert.Contains(t, raises(t, "?addon-service-account", withRole(record.Namespace, account[:len(account)-3]+"x")), account)
				assert.Contains(t, raises(t, "?addon-service-account", withRole("elsewhere", account)), record.Namespace)
			}

			a := newApp()
			a.compute("nodes", facts.Compute{Nodes: 2})
			a.addon("nodes", record.Name, "")
			raises(t, map[bool]string{true: "?addon-without-role"}[record.NeedsRole], a.judge())
		})
	}
}

func TestAddonFindsItsPermissions(t *testing.T) {
	const ebs, cloudWatch = "aws-ebs-csi-driver", "amazon-cloudwatch-observability"
	for _, test := range []struct {
		addon, nodePolicy string
		podsReachRole     bool
		says              string
	}{
		{ebs, "", true, "no node role in this app has such a policy"},
		{ebs, "AmazonEBSCSIDriverPolicy", false, "at hop limit 1"},
		{ebs, "AmazonEBSCSIDriverPolicyV2", true, ""},
		{ebs, "arn:aws:iam::111122223333:policy/mine", true, ""},
		{cloudWatch, "", false, "no node role"},
		{cloudWatch, "CloudWatchAgentServerPolicy", false, ""},
	} {
		a, role := newApp(), facts.Role{Path: "nodes/role"}
		a.compute("nodes", facts.Compute{Nodes: 2, Role: &facts.NodeRoleUse{Role: role, PodsReachRole: func() bool { return test.podsReachRole }}})
		if test.nodePolicy != "" {
			facts.Declare(a.at("nodes"), &facts.Policy{Role: role, Managed: test.nodePolicy, Quota: func() string { return "" }})
		}
		a.addon("nodes", test.addon, "")
		assert.Contains(t, raises(t, map[bool]string{true: "?addon-without-role"}[test.says != ""], a.judge()), test.says)
	}

	a := newApp()
	a.compute("nodes", facts.Compute{Nodes: 2})
	a.addon("nodes", ebs, "")
	a.addon("nodes", "external-dns", `serviceAccount: {annotations: {eks.amazonaws.com/role-arn: a}}`)
	facts.Declare(a.at("other"), &facts.PodIdentity{Cluster: a.cluster, Namespace: "kube-system", ServiceAccount: "ebs-csi-controller-sa", IRSA: true})
	raises(t, "", a.judge())

	for settings, want := range map[string]string{"provider: {name: cloudflare}": "", "provider: google": "", "provider: {name: aws}": "?addon-without-role"} {
		a = newApp()
		a.compute("nodes", facts.Compute{Nodes: 2})
		a.addon("nodes", "external-dns", settings)
		raises(t, want, a.judge())
	}
}

func TestStartupTaintsKeepNoAddonAway(t *testing.T) {
	for key, want := range map[string]string{"node.cilium.io/agent-not-ready": "", "startup-taint.cluster-autoscaler.kubernetes.io/a": "", "gpu": "?may-need-nodes"} {
		a := newApp()
		a.compute("nodes", facts.Compute{Nodes: 2, Taints: list(kube.Taint{Key: key, Effect: "NoExecute"})})
		a.addon("nodes", catalog.CoreDNS, "")
		raises(t, want, a.judge())
	}
}

func TestCustomNetworkingNeedsAnENIConfig(t *testing.T) {
	const custom = `env: {AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG: "true"}`
	judge := func(configuration string, objects ...spec.KubernetesObject) []check.Finding {
		a := newApp()
		a.addon("cluster", catalog.VPCCNI, configuration)
		facts.Declare(a.at("other"), &facts.Manifests{ClusterRef: a.cluster, Read: func() []spec.KubernetesObject { return objects }})
		return a.judge()
	}
	raises(t, "?eni-config-missing", judge(custom))
	raises(t, "", judge(custom+"\neniConfig: {create: true}"))
	raises(t, "", judge(custom, spec.KubernetesObject{Tree: tree("kind: ENIConfig")}))
	raises(t, "", judge(strings.Replace(custom, "true", "false", 1)))
}
