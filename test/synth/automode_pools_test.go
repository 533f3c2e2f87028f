package synth_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseks"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/karpenter"
	"github.com/ekskit/ekskit/stacks"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

type (
	autoPools   = map[string]karpenter.NodePool
	autoClasses = map[string]karpenter.AutoModeClass
)

func TestCustomPoolsForAutoMode(t *testing.T) {
	app := st.App(t)
	platform := stacks.NewPlatform(app, "prod", &stacks.PlatformProps{
		Cluster: eks.ClusterProps{Name: "prod", Version: "1.35", Admins: []string{adminArn}, AutoMode: eks.AutoMode{Enabled: true, NoBuiltInPools: true}},
		Addons:  map[string]eks.AddonProps{"cert-manager": {}},
		NodegroupStacks: map[string]stacks.NodegroupStackProps{"pools": {AutoModePools: &karpenter.AutoModePoolsProps{
			Kubectl: withKubectl(), NodePools: autoPools{"general": {NodeClass: "own"}},
			NodeClasses: autoClasses{"own": {DiskGiB: 200, DiskIOPS: 4000, NoSNAT: true, DefaultDeny: true, InstanceTags: map[string]string{"team": "data"}, Spec: "networkPolicyEventLogs: Enabled"}},
		}}},
	})
	require.NotNil(t, platform.NodegroupStack("pools").AutoModePools().NodeRole())
	assembly := st.Synth(t, app)
	assert.Empty(t, assembly.Warnings)
	assert.Contains(t, assembly.Dependencies["prod/addons"], "prod/pools")

	template := assembly.Templates["prod/pools"]
	const manifest = "Custom::AWSCDK-EKS-KubernetesResource"
	role, entry, class, pool := template.One(t, "IAM::Role", "NodeRole"), template.One(t, "EKS::AccessEntry", "NodeRole"), template.One(t, manifest, "NodeClass"), template.One(t, manifest, "NodePool")
	assert.Equal(t, "EC2", entry.Text("Type"))
	assert.JSONEq(t, `[{"PolicyArn": "arn:${AWS::Partition}:eks::aws:cluster-access-policy/AmazonEKSAutoNodePolicy", "AccessScope": {"Type": "cluster"}}]`, entry.JSON("AccessPolicies"))
	assert.JSONEq(t, `[{"apiVersion": "eks.amazonaws.com/v1", "kind": "NodeClass", "metadata": {"name": "own"}, "spec": {
		"role": "${`+role.ID+`}", "subnetSelectorTerms": [{"tags": {"karpenter.sh/discovery": "prod"}}], "securityGroupSelectorTerms": [{"tags": {"aws:eks:cluster-name": "prod"}}],
		"ephemeralStorage": {"size": "200Gi", "iops": 4000}, "snatPolicy": "Disabled", "networkPolicy": "DefaultDeny", "networkPolicyEventLogs": "Enabled", "tags": {"team": "data"}}}]`, class.Text("Manifest"))
	assert.Contains(t, pool.Text("Manifest"), `"nodeClassRef":{"group":"eks.amazonaws.com","kind":"NodeClass","name":"own"}`)
	assert.True(t, template.ComesAfter(class, entry))
	assert.True(t, template.ComesAfter(pool, class))
}

func TestAutoModePoolsForGitOps(t *testing.T) {
	build := func(role eks.NodeRoleProps) (awscdk.App, *karpenter.AutoModePools) {
		app := st.App(t)
		stack := st.Stack(app, "pools")
		awscdk.NewCfnWaitConditionHandle(stack, new("Other"), nil) // an existing role may leave the stack empty
		return app, karpenter.NewAutoModePools(stack, "Pools", importAuto(stack), &karpenter.AutoModePoolsProps{
			NodeRole: role, NodeClasses: autoClasses{"own": {}}, NodePools: autoPools{"general": {NodeClass: "own"}},
		})
	}
	app, _ := build(eks.NodeRoleProps{})
	st.Warned(t, app, "manifests-unused")

	app, pools := build(eks.NodeRoleProps{})
	pools.Manifests()
	assert.Contains(t, st.Refused(t, app, "required"), "NodeRole.Name")

	for _, role := range []eks.NodeRoleProps{{Name: "nodes"}, {ExistingRoleArn: pathedRole, AccessEntry: eks.AccessEntryCreate}} {
		app, pools = build(role)
		assert.Regexp(t, `(?s)kind: "?NodeClass.*role: "?nodes.*kind: "?NodePool`, pools.Manifests())
		st.Warned(t, app)
	}
	app, pools = build(eks.NodeRoleProps{ExistingRoleArn: pathedRole})
	pools.Manifests()
	st.Warned(t, app, "entry-unstated")
}

func TestAutoModePoolsAcrossTheApp(t *testing.T) {
	build := func(auto eks.AutoMode, names ...string) awscdk.App {
		app := st.App(t)
		cluster := prod(st.Stack(app, "cluster"), withAutoMode(auto))
		for i, name := range names {
			karpenter.NewAutoModePools(st.Stack(app, fmt.Sprint("pools", i)), "Pools", cluster, &karpenter.AutoModePoolsProps{Kubectl: withKubectl(), NodePools: autoPools{name: {}}})
		}
		return app
	}
	st.Warned(t, build(eks.AutoMode{Enabled: true}, "a", "b"))
	st.Refused(t, build(eks.AutoMode{Enabled: true}, "a", "a"), "already-declared")
	st.Warned(t, build(eks.AutoMode{Enabled: true, NoBuiltInPools: true}, "a"), "node-class-unknown")
	st.Refused(t, build(eks.AutoMode{Disabled: true}, "a"), "auto-mode-off")
}

func TestAutoModePoolChecks(t *testing.T) {
	pool := func(p karpenter.NodePool) karpenter.AutoModePoolsProps {
		return karpenter.AutoModePoolsProps{NodePools: autoPools{"a": p}}
	}
	class := func(c karpenter.AutoModeClass) karpenter.AutoModePoolsProps {
		return karpenter.AutoModePoolsProps{NodeClasses: autoClasses{"a": c}}
	}
	requiring := func(key, value string) karpenter.AutoModePoolsProps {
		return pool(karpenter.NodePool{Requirements: []karpenter.Requirement{{Key: key, Values: []string{value}}}})
	}
	grace := func(period string) string { return "template: {spec: {terminationGracePeriod: " + period + "}}" }
	for i, c := range []struct {
		want  string
		props karpenter.AutoModePoolsProps
	}{
		{"required", karpenter.AutoModePoolsProps{}},
		{"", pool(karpenter.NodePool{ExpireAfter: "480h"})},
		{"node-lifetime", pool(karpenter.NodePool{ExpireAfter: "481h"})},
		{"node-lifetime", pool(karpenter.NodePool{ExpireAfter: "Never"})},
		{"", pool(karpenter.NodePool{ExpireAfter: "503h", Spec: grace("1h")})},
		{"?node-lifetime", pool(karpenter.NodePool{Spec: grace("200h")})},
		{"?node-lifetime", pool(karpenter.NodePool{Spec: "template: {spec: {expireAfter: 720h}}"})},
		{"", requiring("eks.amazonaws.com/instance-family", "m7i")},
		{"?requirement-ineffective", requiring("karpenter.k8s.aws/instance-family", "m7i")},
		{"?requirement-ineffective", requiring("eks.amazonaws.com/capacityType", "SPOT")},
		{"?requirement-ineffective", requiring("kubernetes.io/os", "windows")},
		{"taint-syntax", pool(karpenter.NodePool{Taints: []eks.Taint{{Key: "a"}}})},
		{"?node-class-unknown", pool(karpenter.NodePool{NodeClass: "other"})},
		{"?built-in-name", karpenter.AutoModePoolsProps{NodePools: autoPools{"system": {}}}},
		{"built-in-name", karpenter.AutoModePoolsProps{NodeClasses: autoClasses{"default": {}}}},
		{"required", karpenter.AutoModePoolsProps{NodePools: autoPools{"a": {}}, NodeRole: eks.NodeRoleProps{Name: "nodes"}}},
		{"conflicting-props", karpenter.AutoModePoolsProps{NodeClasses: autoClasses{"a": {}}, NodeRole: eks.NodeRoleProps{SSM: true}}},
		{"", class(karpenter.AutoModeClass{DiskGiB: 59000, DiskIOPS: 16000, DiskThroughputMiBps: 1000})},
		{"out-of-range", class(karpenter.AutoModeClass{DiskIOPS: 16001})},
		{"out-of-range", class(karpenter.AutoModeClass{DiskThroughputMiBps: 751})},
		{"?out-of-range", class(karpenter.AutoModeClass{Spec: "ephemeralStorage: {iops: 100}"})},
		{"?disk-key-policy", class(karpenter.AutoModeClass{DiskKeyArn: keyArn})},
		{"tags", class(karpenter.AutoModeClass{InstanceTags: map[string]string{"kubernetes.io/cluster/prod": "owned"}})},
		{"id-syntax", class(karpenter.AutoModeClass{SubnetIDs: []string{"vpc-1"}})},
		{"?settings-doubtful", class(karpenter.AutoModeClass{Spec: "amiSelectorTerms: [{alias: al2023@latest}]"})},
		{"?settings-doubtful", class(karpenter.AutoModeClass{Spec: "metadataOptions: {httpPutResponseHopLimit: 2}"})},
	} {
		var ids []string
		for _, finding := range c.props.Findings() {
			ids = append(ids, map[bool]string{true: "?"}[finding.Warning]+finding.ID)
		}
		assert.Equal(t, c.want, strings.Join(ids, " "), "case %d: %v", i, c.props.Findings())
	}
}

func TestAPoolMayUseTheClassOfAnotherConstruct(t *testing.T) {
	for class, want := range map[string][]string{"own": nil, "other": {"node-class-unknown"}} {
		app := st.App(t)
		pools, classes := st.Stack(app, "pools"), st.Stack(app, "classes")
		karpenter.NewAutoModePools(pools, "Pools", importAuto(pools), &karpenter.AutoModePoolsProps{Kubectl: withKubectl(), NodePools: autoPools{"a": {NodeClass: class}}})
		karpenter.NewAutoModePools(classes, "Classes", importAuto(classes), &karpenter.AutoModePoolsProps{Kubectl: withKubectl(), NodeClasses: autoClasses{"own": {}}})
		st.Warned(t, app, want...)
	}
}

func TestAClassOnAClusterOfCDKMayFindNoSubnets(t *testing.T) {
	for warns, class := range map[bool]karpenter.AutoModeClass{true: {}, false: {SubnetIDs: []string{twoSubnets[0].ID}}} {
		app := st.App(t)
		stack, props := st.Stack(app, "cluster"), legacyProps
		props.AutoMode, props.AuthenticationMode = true, eks.AuthAPI
		cluster := eks.ClusterFromCDK(stack, "Shared", legacyCluster(stack, awseks.AuthenticationMode_API), &props)
		karpenter.NewAutoModePools(st.Stack(app, "pools"), "Pools", cluster, &karpenter.AutoModePoolsProps{Kubectl: withKubectl(), NodeClasses: autoClasses{"own": class}})
		assert.Equal(t, warns, slices.Contains(st.Synth(t, app).WarningIDs(), "subnets-untagged"))
	}
}
