package rules_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ekskit/ekskit/internal/spec"
)

func TestYourOwnBootstrapOnEveryRoute(t *testing.T) {
	const cluster = nodeConfigHeader + "spec: {cluster: {name: prod, apiServerEndpoint: 'https://a', certificateAuthority: YQ==, cidr: 10.100.0.0/16}}"
	for data, want := range map[string]string{
		"": "?bootstrap-missing", "#!/bin/bash\n": "?bootstrap-missing", "<powershell></powershell>": "?bootstrap-missing",
		cluster: "",
		strings.Replace(cluster, ", cidr: 10.100.0.0/16", "", 1):                                                                                "?bootstrap-missing",
		inMIME("application/node.eks.aws", cluster+"\n--//\nContent-Type: application/node.eks.aws\n\n"+nodeConfigHeader+"spec: {kubelet: {}}"): "",
		strings.Replace(cluster, "prod", "dev", 1):                                                                                              "?bootstrap-other-cluster",
		"#!/bin/bash\n/etc/eks/bootstrap.sh prod":                                                                                               "",
		"#!/bin/bash\n/etc/eks/bootstrap.sh $NAME":                                                                                              "",
		"#!/bin/bash\n/etc/eks/bootstrap.sh eks-$ENV":                                                                                           "",
		"#!/bin/bash\n/etc/eks/bootstrap.sh --use-max-pods false prod":                                                                          "",
		"#!/bin/bash\nchmod +x /etc/eks/bootstrap.sh other":                                                                                     "",
		"#!/bin/bash\n/etc/eks/bootstrap.sh 'dev' --use-max-pods false":                                                                         "?bootstrap-other-cluster",
		"<powershell>\n& $Script -EKSClusterName dev\n</powershell>":                                                                            "?bootstrap-other-cluster",
		"[settings.kubernetes]\ncluster-name = 'dev'":                                                                                           "?bootstrap-other-cluster",
	} {
		t.Run(data, func(t *testing.T) {
			raises(t, want, judgeTemplate("", withUserData(data, withImage)))
			raises(t, want, judgeClass(spec.NodeClass{UserData: data, Overrides: tree("{amiFamily: Custom, amiSelectorTerms: [{id: " + anImage + "}]}")}))
		})
	}
	raises(t, "", judgeTemplate("", `{"imageId": "`+anImage+`", "userData": {"Ref": "Whole"}}`))
	raises(t, "", judgeTemplate("", "{}"))
	other := strings.Replace(cluster, "prod", "dev", 1)
	raises(t, "?bootstrap-other-cluster", judgeMachine(spec.Machine{ImageID: anImage, NodeConfig: other}))
	raises(t, "", judgeClass(spec.NodeClass{UserData: other}))
}

func TestIMDSDisabledOnEveryRoute(t *testing.T) {
	for state, want := range map[string]string{"disabled": "?imds-disabled", "enabled": ""} {
		options := `{"metadataOptions": {"httpEndpoint": "` + state + `"}}`
		raises(t, want, judgeTemplate("", options))
		raises(t, want, judgeClass(spec.NodeClass{Overrides: tree(options)}))
	}
}

func TestKarpenterTakesAnOpenLastBoundary(t *testing.T) {
	whole := inMIME("text/x-shellscript", "#!/bin/bash\nid")
	for _, end := range []string{"--//", "--//\n"} {
		raises(t, "", judgeClass(spec.NodeClass{UserData: strings.Replace(whole, "--//--\n", end, 1)}))
	}
	raises(t, "?user-data-syntax", judgeClass(spec.NodeClass{UserData: strings.Replace(whole, "--//--\n", "", 1)}))
}

func TestADamagedNodeConfigIsNoScript(t *testing.T) {
	config := nodeConfigHeader + "spec: {}\n"
	for _, damaged := range []string{"```yaml\n" + config + "```\n", strings.Replace(config, ": ", ":\u00a0", 1)} {
		raises(t, "?user-data-syntax", judgeClass(spec.NodeClass{UserData: damaged}))
	}
	raises(t, "", judgeClass(spec.NodeClass{UserData: "cat > /etc/eks/nodeadm.d/a.yaml <<EOF\n" + config + "EOF\n"}))
}

func TestShapesOfOtherSettings(t *testing.T) {
	raises(t, "?settings-doubtful", judgeMachine(spec.Machine{OS: "BOTTLEROCKET", BottlerocketSettings: "[settings.kernel.sysctl]\n'vm.max_map_count' = 1"}))
	raises(t, "", judgeMachine(spec.Machine{OS: "BOTTLEROCKET", BottlerocketSettings: "[settings.kernel]\nlockdown = 'none'\nsysctl = {'vm.max_map_count' = '1'}"}))
	assert.Contains(t, raises(t, "user-data-syntax", judgeMachine(spec.Machine{OS: "BOTTLEROCKET", BottlerocketSettings: inMIME("a", "b")})), "is a MIME document")
	raises(t, "?settings-doubtful", judgeClass(spec.NodeClass{Overrides: tree("kubelet: {registryPullQPS: 10}")}))
}
