package pins_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/addons"
	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/karpenter"
	"github.com/ekskit/ekskit/constructs/kubectl"
	"github.com/ekskit/ekskit/internal/catalog"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/live"
	"github.com/ekskit/ekskit/internal/pins"
	"github.com/ekskit/ekskit/stacks/eksctl"
	"github.com/ekskit/ekskit/test/changes"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

func TestGroupsTakeThePinOfTheirImageAndVersion(t *testing.T) {
	app, stack, cluster := workers(t, fileOf(t, pins.Set{
		image(35, standard): july, image(34, standard): "1.34.6-20260701", image(35, "AL2023_ARM_64_NVIDIA"): "1.35.2-20260702", image(35, "BOTTLEROCKET_x86_64_FIPS"): rocket,
	}))
	groups := map[string]struct {
		props eks.NodegroupProps
		want  string
	}{
		"Plain":    {want: july},
		"Behind":   {eks.NodegroupProps{Version: "1.34"}, "1.34.6-20260701"},
		"Graphics": {eks.NodegroupProps{InstanceTypes: list{"g5g.xlarge"}}, "1.35.2-20260702"},
		"Rocket":   {eks.NodegroupProps{OS: eks.Bottlerocket, FIPS: true}, rocket},
		"Template": {eks.NodegroupProps{LaunchTemplate: eks.LaunchTemplate{ID: "lt-0123456789abcdef0", Version: "1"}}, july},
		"Explicit": {eks.NodegroupProps{ReleaseVersion: "1.35.0-20260101"}, "1.35.0-20260101"},
		"Image":    {props: eks.NodegroupProps{ImageID: "ami-0123456789abcdef0"}},
		"Custom":   {props: eks.NodegroupProps{LaunchTemplate: eks.LaunchTemplate{ID: "lt-0123456789abcdef1", Version: "1", CustomImage: true}}},
		"Windows":  {props: eks.NodegroupProps{AMIType: "WINDOWS_CORE_2022_x86_64", NodeRole: eks.NewNodeRole(stack, "Role", cluster, &eks.NodeRoleProps{Windows: true})}},
	}
	for id, group := range groups {
		eks.NewNodegroup(stack, id+"Group", cluster, &group.props)
	}
	assembly := st.Synth(t, app)
	for id, group := range groups {
		release, _ := assembly.Templates["workers"].One(t, "EKS::Nodegroup", id+"Group").Get("ReleaseVersion").(string)
		assert.Equal(t, group.want, release, id)
	}
	assert.NotContains(t, strings.Join(assembly.WarningIDs(), " "), "pins")
	assert.Len(t, wantedKeys(t, assembly.Dir), 5)
}

func TestPinFollowsTheTypeInAnOwnTemplate(t *testing.T) {
	for want, set := range map[string]pins.Set{"1.35.2-20260702": {image(35, "AL2023_ARM_64_STANDARD"): "1.35.2-20260702"}, "": nil} {
		app, stack, cluster := workers(t, fileOf(t, with(set, pins.Set{image(35, standard): july})))
		template := awsec2.NewCfnLaunchTemplate(stack, new("Template"), &awsec2.CfnLaunchTemplateProps{LaunchTemplateData: &awsec2.CfnLaunchTemplate_LaunchTemplateDataProperty{}})
		eks.NewNodegroup(stack, "Nodes", cluster, &eks.NodegroupProps{LaunchTemplate: eks.LaunchTemplate{ID: *template.Ref(), Version: *template.AttrLatestVersionNumber()}})
		template.SetLaunchTemplateData(&awsec2.CfnLaunchTemplate_LaunchTemplateDataProperty{InstanceType: new("m7g.large")})
		assembly := st.Synth(t, app)
		release, _ := assembly.Templates["workers"].One(t, "EKS::Nodegroup").Get("ReleaseVersion").(string)
		assert.Equal(t, want, release)
		assert.Equal(t, []pins.Key{image(35, "AL2023_ARM_64_STANDARD")}, wantedKeys(t, assembly.Dir))
		assert.Equal(t, want == "", strings.Contains(strings.Join(assembly.Warnings, "\n"), "for AL2023_ARM_64_STANDARD"), assembly.Warnings)
	}
}

func TestPinGivesTheTemplateOfTheSameValueInProps(t *testing.T) {
	build := func(file string, value func(string) string) st.Assembly {
		app, stack, cluster := workers(t, file)
		eks.NewNodegroup(stack, "Nodes", cluster, &eks.NodegroupProps{ReleaseVersion: value(july)})
		eks.NewSelfManagedGroup(stack, "Own", cluster, &eks.SelfManagedGroupProps{OS: eks.Bottlerocket, ReleaseVersion: value("1.50.0")})
		eks.NewAddon(stack, "Dns", cluster, &eks.AddonProps{Name: "coredns", Version: value(whole("1.12.4"))})
		addons.NewCloudWatch(stack, "Logs", cluster, &addons.CloudWatchProps{Addon: addons.AddonOptions{Version: value(whole("3.7.0"))}})
		return st.Synth(t, app)
	}
	stated := func(value string) string { return value }
	set := pins.Set{image(35, standard): july, image(35, "BOTTLEROCKET_x86_64"): rocket, addon(35, "coredns"): whole("1.12.4"), addon(35, catalog.CloudWatch): whole("3.7.0")}
	plain, pinned := build("", stated), build(fileOf(t, set), func(string) string { return "" })
	assert.Equal(t, plain.Templates["workers"].Text, pinned.Templates["workers"].Text)
	assert.Equal(t, plain.WarningIDs(), pinned.WarningIDs())
	assert.ElementsMatch(t, set.Keys(), wantedKeys(t, pinned.Dir))
	assert.Empty(t, wantedKeys(t, plain.Dir))

	overridden := build(fileOf(t, pins.Set{image(35, standard): "1.35.9-20261201", addon(35, "coredns"): whole("1.13.0"), addon(35, catalog.CloudWatch): whole("5.0.0")}), stated)
	assert.Equal(t, plain.Templates["workers"].Text, overridden.Templates["workers"].Text)
	assert.Empty(t, wantedKeys(t, overridden.Dir))
}

func TestRulesReadPinsAndNeverStopTheUpdate(t *testing.T) {
	app, stack, cluster := workers(t, fileOf(t, pins.Set{
		addon(35, "kube-proxy"): whole("1.36.0"), addon(35, "aws-ebs-csi-driver"): whole("1.30.0"),
		addon(35, "aws-mountpoint-s3-csi-driver"): whole("1.15.0"), addon(35, catalog.CloudWatch): whole("3.7.0"),
	}))
	eks.NewAddon(stack, "Proxy", cluster, &eks.AddonProps{Name: "kube-proxy"})
	addons.NewEBS(stack, "Ebs", cluster, &addons.EBSProps{Volumes: addons.ClusterVolumes})
	addons.NewMountpoint(stack, "S3", cluster, &addons.MountpointProps{Buckets: []addons.Bucket{{Name: "amzn-s3-demo-bucket"}}})
	addons.NewCloudWatch(stack, "Logs", cluster, &addons.CloudWatchProps{MonitorAllServices: true})
	addons.NewMetricsServer(stack, "Metrics", cluster, &addons.MetricsServerProps{Addon: addons.AddonOptions{GitOps: true}})
	assembly := st.Synth(t, app)
	for _, want := range (list{"ahead of the control plane", "no setting for a default class", "does not tag its volumes", "no credentials from Pod Identity", "before v4"}) {
		assert.Contains(t, strings.Join(assembly.Warnings, "\n"), want)
	}
	assert.Len(t, wantedKeys(t, assembly.Dir), 4, "none for GitOps")
}

// platform has each kind of user, in a stage and in a nested stack too.
func platform(t *testing.T, version, file string) st.Assembly {
	t.Helper()
	app := st.App(t)
	stage := awscdk.NewStage(app, new("live"), nil)
	cluster, stack := newProd(st.Stack(stage, "cluster"), version, file), st.Stack(stage, "nodes")
	eks.NewNodegroup(stack, "Managed", cluster, &eks.NodegroupProps{Labels: map[string]string{"a": "b"}})
	eks.NewNodegroup(stack, "Rocket", cluster, &eks.NodegroupProps{OS: eks.Bottlerocket})
	eks.NewSelfManagedGroup(stack, "Own", cluster, nil)
	eks.NewAddon(awscdk.NewNestedStack(stack, new("Nested"), nil), "Dns", cluster, &eks.AddonProps{Name: "coredns"})
	karpenter.New(stack, "Karpenter", cluster, &karpenter.Props{
		Version: "1.14.1", NodeClasses: map[string]karpenter.NodeClass{"default": {ImageAlias: "al2023@pinned"}}, NodePools: map[string]karpenter.NodePool{"default": {}},
		Kubectl: &kubectl.Props{Layer: awslambda.LayerVersion_FromLayerVersionArn(stack, new("Layer"), new("arn:aws:lambda:eu-west-1:"+account+":layer:kubectl:1"))},
	})
	return st.Synth(t, app)
}

func published(minor kube.Minor, month int) region {
	in := region{name: "eu-west-1", offers: map[live.AddonFor]list{}, parameters: map[string]string{
		strings.Replace(standardParameter, "1.35", minor.String(), 1):                          fmt.Sprintf("%s.2-2026%02d14", minor, month),
		"/aws/service/bottlerocket/aws-k8s-" + minor.String() + "/x86_64/latest/image_version": fmt.Sprintf("1.%d.0-0a1b2c3d", 50+month),
	}}
	for name, version := range map[string]string{"coredns": "1.12.4", "vpc-cni": "1.20.4", "eks-pod-identity-agent": "1.3.10", "kube-proxy": minor.String() + ".0"} {
		in.offers[live.AddonFor{Name: name, Kubernetes: minor}] = list{whole(fmt.Sprintf("%s+%d*", version, month))}
	}
	return in
}

// updated does what the command does.
func updated(t *testing.T, assembly st.Assembly, path string, in region) string {
	t.Helper()
	wants, err := pins.ReadWants(assembly.Dir)
	require.NoError(t, err)
	var uses []pins.Use
	for _, want := range wants {
		require.Contains(t, assembly.Templates, want.Stack)
		uses = append(uses, pins.Use{Want: want, Region: in.account(), Selected: true})
	}
	file, err := pins.Read(path)
	require.NoError(t, err)
	update, err := pins.Resolve(file, uses, pins.Options{})
	require.NoError(t, err)
	require.NoError(t, pins.Write([]*pins.Update{update}))
	return update.String()
}

// requireOnlyRolls requires that the comparison finds the four rolls of the platform, and nothing that blocks.
func requireOnlyRolls(t *testing.T, before, after st.Assembly) {
	t.Helper()
	findings, err := changes.Compare(before.Dir, after.Dir)
	require.NoError(t, err)
	rolls := 0
	for _, finding := range findings {
		require.Equal(t, changes.Warning, finding.Severity, "%v", finding)
		if finding.ID == "nodes-rolled" {
			rolls++
		}
	}
	require.Equal(t, 4, rolls, "%v", findings)
}

func TestFromNoFileThroughAPatchToAnUpgrade(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ekskit.pins.json")
	bare := platform(t, "1.35", path)
	require.Equal(t, list{"pins-missing"}, bare.WarningIDs(), bare.Warnings)
	assert.Len(t, bare.Warnings, 2, "one for each stack")
	assert.Contains(t, strings.Join(bare.Warnings, "\n"), "does not exist, so the cluster prod has no pin for coredns, AL2023_x86_64_STANDARD, BOTTLEROCKET_x86_64 (Kubernetes 1.35), and AWS chooses. Run `go tool ekskit update`")
	assert.Contains(t, bare.Templates["live/nodes"].Text, "al2023@latest")

	updated(t, bare, path, published(35, 7))
	first := platform(t, "1.35", path)
	assert.Empty(t, first.Warnings)
	assert.Contains(t, first.Templates["live/nodes"].Text, "al2023@v20260714")
	assert.Equal(t, "v1.35.0-eksbuild.7", first.Templates["live/cluster"].One(t, "EKS::Addon", "KubeProxy").Text("AddonVersion"))
	assert.Empty(t, updated(t, first, path, published(35, 7)))

	assert.Contains(t, updated(t, first, path, published(35, 8)), `  AL2023_x86_64_STANDARD: 1.35.2-20260714 -> 1.35.2-20260814
    has Karpenter roll the nodes of live/nodes/Karpenter NodeClasses["default"]
    rolls the nodes of live/nodes/Managed
    rolls the self-managed nodes of live/nodes/Own
`)
	patched := platform(t, "1.35", path)
	requireOnlyRolls(t, first, patched)

	stale := platform(t, "1.36", path)
	require.Equal(t, list{"pins-other-minor"}, stale.WarningIDs())
	assert.Contains(t, strings.Join(stale.Warnings, "\n"), "eks-pod-identity-agent, kube-proxy, vpc-cni (pinned for 1.35, needed for 1.36). Run `go tool ekskit update`")
	assert.NotContains(t, stale.Templates["live/cluster"].Text+stale.Templates["live/nodes"].Text, "1.35.")
	requireOnlyRolls(t, patched, stale)

	updated(t, stale, path, published(36, 9))
	upgraded := platform(t, "1.36", path)
	assert.Empty(t, upgraded.Warnings)
	requireOnlyRolls(t, patched, upgraded)
}

func TestPinsKeepTheInvariants(t *testing.T) {
	file := fileOf(t, sampleSet)
	alone := st.App(t)
	newProd(st.Stack(alone, "cluster"), "1.35", file)
	together := st.App(t)
	apart, stack, imported := workers(t, file)
	for stack, cluster := range map[awscdk.Stack]eks.ICluster{stack: imported, st.Stack(together, "workers"): newProd(st.Stack(together, "cluster"), "1.35", file)} {
		eks.NewNodegroup(stack, "Nodes", cluster, nil)
		eks.NewAddon(stack, "Dns", cluster, &eks.AddonProps{Name: "coredns"})
	}
	both := st.Synth(t, together)
	assert.Equal(t, st.Synth(t, alone).Templates["cluster"].Text, both.Templates["cluster"].Text)
	assert.Equal(t, st.Synth(t, apart).Templates["workers"].Text, both.Templates["workers"].Text)
	assert.NotContains(t, both.Templates["workers"].Text, "pins")
	assert.Contains(t, strings.Join(both.Warnings, "\n"), "has no pin of the cluster prod for eks-pod-identity-agent, kube-proxy (Kubernetes 1.35)")
}

func TestKarpenterClassTakesAPinOnlyWhenItAsks(t *testing.T) {
	manifests := func(file string, class karpenter.NodeClass) (string, st.Assembly) {
		app, stack, cluster := workers(t, file)
		text := karpenter.New(stack, "Karpenter", cluster, &karpenter.Props{Version: "1.14.1", NodeClasses: map[string]karpenter.NodeClass{"default": class}}).Manifests()
		return text, st.Synth(t, app)
	}
	file := fileOf(t, pins.Set{image(35, "BOTTLEROCKET_x86_64"): rocket})
	for want, class := range map[string]karpenter.NodeClass{
		"bottlerocket@v1.50.0": {ImageAlias: "bottlerocket@pinned"},
		"bottlerocket@latest":  {ImageAlias: "bottlerocket@latest"},
		"al2023@v20260101":     {ImageAlias: "al2023@pinned", Spec: "amiSelectorTerms: [{alias: al2023@v20260101}]"},
	} {
		text, assembly := manifests(file, class)
		assert.Contains(t, text, "alias: "+want)
		assert.Empty(t, assembly.Warnings)
	}
	_, assembly := manifests("", karpenter.NodeClass{ImageAlias: "al2023@pinned"})
	assert.Equal(t, list{"pins-not-set"}, assembly.WarningIDs())
}

func TestUnusableFileIsOneError(t *testing.T) {
	damaged := fileOf(t, nil)
	require.NoError(t, os.WriteFile(damaged, []byte(strings.Replace(sample, july, "newest", 1)), 0o600))
	for file, want := range map[string][2]string{
		damaged: {"pins-file", "ekskit.pins.json, line 16: "}, t.TempDir(): {"pins-file", "is not a plain file"}, *awscdk.Aws_REGION(): {"literal-needed", "Pins: "},
	} {
		app, stack, cluster := workers(t, file)
		eks.NewNodegroup(stack, "Nodes", cluster, nil)
		eks.NewSelfManagedGroup(stack, "Own", cluster, nil)
		report := st.Refused(t, app, want[0])
		assert.Contains(t, report, "1 problem")
		assert.Contains(t, report, want[1])
	}
}

func TestRelativePathStartsAtTheProject(t *testing.T) {
	project := filepath.Dir(fileOf(t, sampleSet))
	below := filepath.Join(project, "stacks", "nodes")
	require.NoError(t, os.MkdirAll(below, 0o700))
	findsPins := func(dir string) bool {
		t.Chdir(dir)
		app, stack, cluster := workers(t, "ekskit.pins.json")
		eks.NewNodegroup(stack, "Nodes", cluster, nil)
		return strings.Contains(st.Synth(t, app).Templates["workers"].Text, july)
	}
	assert.True(t, findsPins(project))
	assert.False(t, findsPins(below))
	require.NoError(t, os.WriteFile(filepath.Join(project, "cdk.json"), []byte("{}"), 0o600))
	assert.True(t, findsPins(below))
}

func TestEksctlFileOptsIn(t *testing.T) {
	const file = `{apiVersion: eksctl.io/v1alpha5, kind: ClusterConfig, metadata: {name: prod, region: eu-west-1, version: "1.35"},
  addons: [{name: coredns, version: latest}], managedNodeGroups: [{name: a}], nodeGroups: [{name: b}]}`
	options := eksctl.Options{Pins: fileOf(t, sampleSet)}
	config, err := options.Parse("cluster.yaml", []byte(file))
	require.NoError(t, err)
	app := st.App(t)
	config.NewPlatform(app)
	assembly := st.Synth(t, app)
	assert.Equal(t, july, assembly.Templates["prod/nodegroup-a"].One(t, "EKS::Nodegroup").Text("ReleaseVersion"))
	assert.Contains(t, assembly.Templates["prod/nodegroup-b"].Text, "1.35-v20260714")
	assert.Contains(t, assembly.Templates["prod/addons"].Text, "v1.12.4-eksbuild.1")
	assert.Contains(t, strings.Join(assembly.Warnings, "\n"), "so the add-on gets its pin")

	groups, err := options.ParseNodegroups("cluster.yaml", []byte(file))
	require.NoError(t, err)
	assert.Equal(t, options.Pins, groups.Cluster.Pins)
}
