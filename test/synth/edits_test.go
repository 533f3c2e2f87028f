package synth_test

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awskms"
	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/test/changes"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

type editScope struct {
	stack   awscdk.Stack
	cluster eks.ICluster
}

type nodegroupEdit func(*props, editScope)

func set[T any](field func(*props) *T, value T) nodegroupEdit {
	return func(p *props, _ editScope) { *field(p) = value }
}

type props = eks.NodegroupProps

var nodegroupEdits = map[string]nodegroupEdit{
	"InstanceTypes":         set(func(p *props) *[]string { return &p.InstanceTypes }, []string{"c7g.large"}),
	"Scaling":               set(func(p *props) *eks.Scaling { return &p.Scaling }, eks.Scaling{Min: 1, Max: 9}),
	"Capacity":              set(func(p *props) *eks.Capacity { return &p.Capacity }, eks.Spot),
	"CapacityReservationID": set(func(p *props) *string { return &p.CapacityReservationID }, "cr-0123456789abcdef1"),
	"Subnets":               set(func(p *props) *eks.SubnetSelection { return &p.Subnets }, eks.SubnetSelection{Public: true}),
	"Name":                  set(func(p *props) *string { return &p.Name }, "fixed"),
	"OS":                    set(func(p *props) *eks.OS { return &p.OS }, eks.Bottlerocket),
	"FIPS":                  set(func(p *props) *bool { return &p.FIPS }, true),
	"AMIType":               set(func(p *props) *string { return &p.AMIType }, "AL2023_x86_64_NVIDIA"),
	"Version":               set(func(p *props) *string { return &p.Version }, "1.34"),
	"ReleaseVersion":        set(func(p *props) *string { return &p.ReleaseVersion }, "1.35.2-20260714"),
	"ImageID":               set(func(p *props) *string { return &p.ImageID }, "ami-0123456789abcdef1"),
	"Labels":                set(func(p *props) *map[string]string { return &p.Labels }, map[string]string{"team": "data"}),
	"Taints":                set(func(p *props) *[]eks.Taint { return &p.Taints }, []eks.Taint{{Key: "a", Value: "b", Effect: eks.NoExecute}}),
	"ResourceHints":         set(func(p *props) *map[string]string { return &p.ResourceHints }, map[string]string{"ephemeral-storage": "9Gi"}),
	"Tags":                  set(func(p *props) *map[string]string { return &p.Tags }, map[string]string{"a": "b"}),
	"InstanceTags":          set(func(p *props) *map[string]string { return &p.InstanceTags }, map[string]string{"a": "b"}),
	"DiskGiB":               set(func(p *props) *int { return &p.DiskGiB }, 200),
	"IMDS":                  set(func(p *props) *eks.IMDSAccess { return &p.IMDS }, eks.IMDSPods),
	"SecurityGroupIDs":      set(func(p *props) *[]string { return &p.SecurityGroupIDs }, []string{"sg-0123456789abcdef0"}),
	"PlacementGroup":        set(func(p *props) *string { return &p.PlacementGroup }, "close"),
	"DetailedMonitoring":    set(func(p *props) *bool { return &p.DetailedMonitoring }, true),
	"OwnSecurityGroup":      set(func(p *props) *bool { return &p.OwnSecurityGroup }, true),
	"EFACards":              set(func(p *props) *[]int { return &p.EFACards }, []int{0, 1}),
	"EFAOnly":               set(func(p *props) *bool { return &p.EFAOnly }, true),
	"ExtraDisks":            set(func(p *props) *[]eks.ExtraDisk { return &p.ExtraDisks }, []eks.ExtraDisk{{DiskGiB: 100, Disk: eks.Disk{Device: "/dev/xvdf"}}}),
	"KeyPair":               set(func(p *props) *string { return &p.KeyPair }, "ops"),
	"SSH":                   set(func(p *props) *eks.SSH { return &p.SSH }, everySSHProp()),
	"Bootstrap":             set(func(p *props) *string { return &p.Bootstrap }, ownBootstrap),
	"Scripts":               set(func(p *props) *[]string { return &p.Scripts }, []string{"echo hello"}),
	"Kubelet":               set(func(p *props) *eks.Kubelet { return &p.Kubelet }, eks.Kubelet{MaxPods: 58}),
	"NodeConfig":            set(func(p *props) *string { return &p.NodeConfig }, "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec: {instance: {}}"),
	"BottlerocketSettings":  set(func(p *props) *string { return &p.BottlerocketSettings }, `settings.motd = "hello"`),
	"LaunchTemplate":        set(func(p *props) *eks.LaunchTemplate { return &p.LaunchTemplate }, eks.LaunchTemplate{ID: "lt-0123456789abcdef1", Version: "1"}),
	"Update":                set(func(p *props) *eks.Update { return &p.Update }, eks.Update{MaxUnavailable: 2, Minimal: true, Force: true}),
	"Repair":                set(func(p *props) *eks.Repair { return &p.Repair }, eks.Repair{Enabled: true}),

	"LaunchTemplate.Version":     set(func(p *props) *string { return &p.LaunchTemplate.Version }, "2"),
	"LaunchTemplate.CustomImage": set(func(p *props) *bool { return &p.LaunchTemplate.CustomImage }, true),

	"Subnets.Zones": set(func(p *props) *eks.SubnetSelection { return &p.Subnets }, inZone("us-east-1b")),
	"Subnets.IDs":   set(func(p *props) *eks.SubnetSelection { return &p.Subnets }, eks.SubnetSelection{IDs: []string{twoSubnets[1].ID}}),
	// With EFA, another number of network cards changes the launch template as well as the nodegroup.
	"InstanceTypes.FewerCards": set(func(p *props) *[]string { return &p.InstanceTypes }, []string{"p4d.24xlarge"}),

	"EFA":      func(p *props, _ editScope) { p.EFA = !p.EFA },
	"NodeRole": func(p *props, in editScope) { p.NodeRole = eks.NewNodeRole(in.stack, "Role", in.cluster, nil) },
	"Disk": func(p *props, in editScope) {
		p.Disk = eks.Disk{IOPS: 4000, Key: awskms.NewKey(in.stack, jsii.String("Key"), nil)}
	},
	"SecurityGroups": func(p *props, in editScope) {
		p.SecurityGroups = []awsec2.ISecurityGroup{awsec2.SecurityGroup_FromSecurityGroupId(in.stack, jsii.String("Group"), jsii.String("sg-0123456789abcdef1"), nil)}
	},
}

// editsOfTheFabric must apply to every group with EFA.
var editsOfTheFabric = []string{"EFACards", "Subnets.Zones", "Subnets.IDs", "InstanceTypes.FewerCards"}

// findingsOf compares two versions of one stack, wherever they were synthesized.
func findingsOf(t *testing.T, before, after st.Template) []changes.Finding {
	t.Helper()
	folderWith := func(template st.Template) string {
		folder := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(folder, "workers.json"), []byte(template.Text), 0o600))
		return folder
	}
	findings, err := changes.Compare(folderWith(before), folderWith(after))
	require.NoError(t, err)
	return findings
}

// test/synth/effects checks the effect of each edit. This checks that none blocks, on any kind of group.
func TestEverySingleEditOfANodegroupDeploys(t *testing.T) {
	bases := map[string]props{
		"AL2023":              {},
		"Bottlerocket":        {OS: eks.Bottlerocket, Kubelet: eks.Kubelet{MaxPods: 20}},
		"custom AL2023":       {ImageID: imageID},
		"custom Bottlerocket": {ImageID: imageID, OS: eks.Bottlerocket},
		"custom AL2 with SSH": {ImageID: imageID, OS: eks.AL2, SSH: eks.SSH{CIDRs: []string{"10.0.0.0/16"}}}, // a key's name would differ between these stages
		"own template":        {LaunchTemplate: eks.LaunchTemplate{ID: "lt-0123456789abcdef0", Version: "1"}},
		"own security group":  {OwnSecurityGroup: true},
		"capacity block":      {Capacity: eks.CapacityBlock, CapacityReservationID: "cr-0123456789abcdef0", InstanceTypes: []string{"p5.48xlarge"}},
		"EFA":                 {EFA: true, InstanceTypes: []string{"p5.48xlarge"}, Subnets: inZone("us-east-1a")},
		"EFA only":            {EFA: true, EFAOnly: true, ImageID: imageID, InstanceTypes: []string{"p5.48xlarge"}, Subnets: eks.SubnetSelection{IDs: []string{twoSubnets[0].ID}}},
		"EFA in a capacity block": {
			EFA: true, Capacity: eks.CapacityBlock, CapacityReservationID: "cr-0123456789abcdef0", InstanceTypes: []string{"p5.48xlarge"}, Subnets: inZone("us-east-1a"),
		},
	}
	tried := map[string]bool{}
	for baseName, base := range bases {
		// One app for all edits, because synthesis is the cost. Each stack has the same construct ids.
		app := st.App(t)
		var edited []string
		build := func(stackID string, edit nodegroupEdit) bool {
			stack := awscdk.NewStack(awscdk.NewStage(app, &stackID, nil), jsii.String("workers"), nil)
			awscdk.NewCfnWaitConditionHandle(stack, jsii.String("NeverEmpty"), nil)
			in, p := editScope{stack, importProd(stack)}, base
			if edit(&p, in); p.Validate() != nil || reflect.DeepEqual(p, base) && stackID != "base" {
				return false // this prop does not apply to this kind of group
			}
			eks.NewNodegroup(stack, "Nodes", in.cluster, &p)
			return true
		}
		require.True(t, build("base", func(*props, editScope) {}))
		for name, edit := range nodegroupEdits {
			if build(strings.ReplaceAll(name, ".", "-"), edit) {
				edited, tried[name] = append(edited, name), true
			}
		}
		if base.EFA {
			assert.Subset(t, edited, editsOfTheFabric, baseName)
		}
		templates, raised := st.Synth(t, app).Templates, map[string]bool{}
		for _, name := range edited {
			t.Run(baseName+"/"+name, func(t *testing.T) {
				before, after := templates["base/workers"], templates[strings.ReplaceAll(name, ".", "-")+"/workers"]
				found := slices.Concat(findingsOf(t, before, after), findingsOf(t, after, before))
				if base.EFA && slices.Contains(editsOfTheFabric, name) {
					assert.NotEmpty(t, found, "the comparison does not see this edit")
				}
				for _, f := range found {
					raised[f.ID] = true
					assert.False(t, f.Blocks(), "the edit or its undoing: %v", f)
				}
			})
		}
		assert.True(t, raised["nodegroup-replaced"] && raised["nodes-rolled"], "the comparison does not see the %s group", baseName)
	}
	for field := range reflect.TypeFor[props]().Fields() {
		assert.True(t, tried[field.Name], "no edit of %s was tried: add one to nodegroupEdits", field.Name)
	}
}

func TestInheritedTagsReachOnlyTheNodegroup(t *testing.T) {
	build := func(tagged bool) st.Template {
		app, stack, cluster := workers(t)
		eks.NewNodegroup(stack, "Nodes", cluster, nil)
		if tagged {
			awscdk.Tags_Of(app).Add(jsii.String("team"), jsii.String("data"), nil)
		}
		return st.Synth(t, app).Templates["workers"]
	}
	tagged := build(true)
	assert.Empty(t, findingsOf(t, build(false), tagged))
	assert.Equal(t, "data", tagged.One(t, "EKS::Nodegroup").Text("Tags.team"))
}

func TestClusterUpgradeOnlyRollsNodes(t *testing.T) {
	build := func(version string) string {
		app := st.App(t)
		cluster := prod(st.Stack(app, "cluster"), func(p *eks.ClusterProps) { p.Version = version })
		eks.NewNodegroup(st.Stack(app, "workers"), "Nodes", cluster, nil)
		return st.Synth(t, app).Dir
	}
	findings, err := changes.Compare(build("1.35"), build("1.36"))
	require.NoError(t, err)
	require.Len(t, findings, 1)
	assert.Equal(t, "nodes-rolled", findings[0].ID)
}

func TestLogicalIDsDoNotDependOnTokenNumbers(t *testing.T) {
	build := func() string {
		app, stack, cluster := workers(t)
		value := *awscdk.NewCfnParameter(stack, jsii.String("Value"), nil).ValueAsString()
		eks.NewNodegroup(stack, "Custom", cluster, &props{ImageID: imageID, Labels: map[string]string{"a": value}})
		eks.NewNodegroup(stack, "Own", cluster, &props{LaunchTemplate: eks.LaunchTemplate{ID: value, Version: "1"}})
		eks.NewCluster(stack, "Other", &eks.ClusterProps{Name: "other", Version: "1.35", Admins: []string{value}})
		return st.Synth(t, app).Templates["workers"].Text
	}
	first, second := build(), build()
	assert.Equal(t, first, second)
}
