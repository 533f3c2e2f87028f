package synth_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/autoscaler"
	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/karpenter"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

// autoscalerValues returns the chart resource's Values.
func autoscalerValues(t *testing.T, extra func(awscdk.Stack) string) (string, st.Assembly) {
	t.Helper()
	app, stack, cluster := workers(t)
	autoscaler.New(stack, "Autoscaler", cluster, &autoscaler.Props{Kubectl: withKubectl(), ExtraHelmValues: extra(stack)})
	assembly := st.Synth(t, app)
	return assembly.Templates["workers"].One(t, helmChart).Text("Values"), assembly
}

func fixedText(text string) func(awscdk.Stack) string {
	return func(awscdk.Stack) string { return text }
}

func TestHelmGetsWhatTheTextMeans(t *testing.T) {
	const extra = "rbac: {create: no}\naffinity: null\nlist: [1, null]\nseed: 9007199254740993\nword: 'no'"
	got, assembly := autoscalerValues(t, fixedText(extra))
	assert.Empty(t, assembly.Warnings)
	for _, want := range []string{`"rbac":{"create":false,`, `"affinity":null`, `"list":[1,null]`, `"seed":9007199254740993`, `"word":"no"`, `"awsRegion":"${AWS::Region}"`} {
		assert.Contains(t, got, want)
	}

	_, stack, cluster := workers(t)
	written := autoscaler.New(stack, "Autoscaler", cluster, &autoscaler.Props{ExtraHelmValues: extra}).HelmValues()
	for _, want := range []string{"  create: false\n", "affinity: null\n", "seed: 9007199254740993\n", "word: \"no\"\n"} {
		assert.Contains(t, written, want)
	}
}

// CDK writes the values that have no null, and so says what the others must come to.
func TestTokensBesideANullResolveAsWithoutIt(t *testing.T) {
	withTokens := func(rest string) func(awscdk.Stack) string {
		return func(stack awscdk.Stack) string {
			name := awscdk.NewCfnParameter(stack, jsii.String("Name"), nil).ValueAsString()
			count := awscdk.NewCfnParameter(stack, jsii.String("Count"), &awscdk.CfnParameterProps{Type: jsii.String("Number")}).ValueAsNumber()
			quoted := awscdk.Fn_Join(jsii.String(`"`), jsii.Strings(*name, `\`))
			list := awscdk.Fn_GetAzs(nil)
			return fmt.Sprintf("a: 'say \"%s\"'\nb: %v\nc: %s\nd: ['%s']\ne: '{{resolve:ssm:/a}}'\n%s", *name, *count, *quoted, *(*list)[0], rest)
		}
	}
	byCDK, _ := autoscalerValues(t, withTokens(""))
	exact, _ := autoscalerValues(t, withTokens("z: null"))
	require.Contains(t, byCDK, `"b":${Count},"c":"${Name}\"\\","d":${CdkJsonStringify`)
	assert.Equal(t, strings.TrimSuffix(byCDK, "}")+`,"z":null}`, exact)
}

func TestNullCannotDeleteWhatMustMatchAWS(t *testing.T) {
	got, assembly := autoscalerValues(t, fixedText("rbac:\n  serviceAccount:\nimage: null"))
	plain, _ := autoscalerValues(t, fixedText(""))
	assert.Equal(t, plain, got)
	assert.Equal(t, []string{"value-null-ignored"}, assembly.WarningIDs())
}

func TestHelmValuesThatDeployOnlyWarn(t *testing.T) {
	for id, extra := range map[string]string{"unexpanded": "a: !Ref X", "value-unreadable": "a: 🚀", "yaml-ambiguous": "podLabels: {a: yes}"} {
		_, assembly := autoscalerValues(t, fixedText(extra))
		assert.Equal(t, []string{id}, assembly.WarningIDs())
	}
}

func TestSpecKeepsNullsAndLargeNumbers(t *testing.T) {
	app, k := karpenterApp(t, "1.35", karpenter.Props{
		Version: "1.14.1", Kubectl: withKubectl(),
		NodeClasses: map[string]karpenter.NodeClass{"default": {ImageAlias: "al2023@latest", Spec: "instanceProfile: null\nrole: nodes\ndetailedMonitoring: yes"}},
		NodePools:   map[string]karpenter.NodePool{"general": {Spec: "limits: {memory: 9007199254740993}"}},
	})
	written := k.Manifests()
	template := st.Synth(t, app).Templates["karpenter"]
	class := template.One(t, kubeManifest, "EC2NodeClass").Text("Manifest")
	assert.True(t, strings.HasPrefix(class, `[{"apiVersion":"karpenter.k8s.aws/v1",`), class)
	assert.Contains(t, class, `"detailedMonitoring":true,"instanceProfile":null,`)
	assert.Contains(t, template.One(t, kubeManifest, "NodePool").Text("Manifest"), `"limits":{"memory":9007199254740993}`)
	assert.Contains(t, written, "  detailedMonitoring: true\n  instanceProfile: null\n")
	assert.Contains(t, written, "memory: 9007199254740993\n")
}

func TestAddonConfigurationIsPassedOn(t *testing.T) {
	const configuration = "# kept\nenv: {A: no, B: 0x10}\naffinity: null\n"
	template, assembly := synthCluster(t, func(p *eks.ClusterProps) { p.CoreAddons.VpcCNI.Configuration = configuration })
	assert.Equal(t, configuration, template.One(t, "EKS::Addon", "VpcCni").Text("ConfigurationValues"))
	assert.Equal(t, []string{"addon-setting", "yaml-ambiguous"}, assembly.WarningIDs(), "0x10 is a number, and env takes text")

	template, _ = synthCluster(t, func(p *eks.ClusterProps) { p.Windows, p.CoreAddons.VpcCNI.Configuration = true, configuration })
	assert.JSONEq(t, `{"affinity":null,"enableWindowsIpam":"true","env":{"A":"no","B":16}}`, template.One(t, "EKS::Addon", "VpcCni").Text("ConfigurationValues"))
}

func TestLookedUpYAMLPassesTheFirstSynthesis(t *testing.T) {
	const placeholder = "dummy-value-for-/settings"
	app := st.App(t)
	stack := st.Stack(app, "all")
	cluster := prod(stack, func(p *eks.ClusterProps) { p.Windows, p.CoreAddons.VpcCNI.Configuration = true, placeholder })
	eks.NewNodegroup(stack, "Nodes", cluster, &eks.NodegroupProps{NodeConfig: placeholder})
	k := karpenter.New(stack, "Karpenter", cluster, &karpenter.Props{
		Version: "1.14.1", ExtraHelmValues: placeholder,
		NodeClasses: map[string]karpenter.NodeClass{"default": {ImageAlias: "al2023@latest", Spec: placeholder}},
		NodePools:   map[string]karpenter.NodePool{"general": {Spec: placeholder}},
	})
	assert.NotContains(t, k.HelmValues()+k.Manifests()+st.Synth(t, app).Templates["all"].Text, placeholder)
}

func TestPolicyWithAVariableDeploysAsWritten(t *testing.T) {
	app, stack, cluster := workers(t)
	eks.NewPodIdentity(stack, "Reader", cluster, &eks.PodIdentityProps{Namespace: "a", ServiceAccount: "b", InlinePolicies: map[string]string{
		"read": `{"Effect": "Allow", "Action": "s3:GetObject", "Resource": "*", "Condition": {"StringEquals": {"s3:prefix": "${TEAM}", "s3:versionid": []}}}`,
	}})
	assembly := st.Synth(t, app)
	assert.Subset(t, assembly.WarningIDs(), []string{"policy-doubtful", "unexpanded"})
	assert.Contains(t, assembly.Templates["workers"].One(t, "IAM::Policy").PropertiesJSON(), `{"StringEquals":{"s3:prefix":"${TEAM}","s3:versionid":[]}}`)
}

func BenchmarkSynthesizeHelmValues(b *testing.B) {
	for _, value := range []string{"1", "null"} {
		for _, keys := range []int{5_000, 50_000} {
			var extra strings.Builder
			for i := range keys {
				fmt.Fprintf(&extra, "k%d: %s\n", i, value)
			}
			b.Run(fmt.Sprint(keys, " keys of ", value), func(b *testing.B) {
				for b.Loop() {
					app := st.App(b)
					stack := st.Stack(app, "workers")
					autoscaler.New(stack, "Autoscaler", importProd(stack), &autoscaler.Props{Kubectl: withKubectl(), ExtraHelmValues: extra.String()})
					app.Synth(nil)
				}
			})
		}
	}
}
