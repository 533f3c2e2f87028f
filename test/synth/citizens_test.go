package synth_test

import (
	"maps"
	"reflect"
	"slices"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/assertions"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssqs"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/addons"
	"github.com/ekskit/ekskit/constructs/autoscaler"
	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/karpenter"
	"github.com/ekskit/ekskit/constructs/kubectl"
	"github.com/ekskit/ekskit/stacks"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

func when[T any](valid bool, props T) *T {
	if valid {
		return &props
	}
	return nil
}

// everyConstruct makes one of each, with valid props or with nil.
func everyConstruct(scope constructs.Construct, cluster eks.ICluster, valid bool) map[string]constructs.Construct {
	poolsCluster := cluster
	if valid { // valid pools need Auto Mode, which the given cluster may lack
		poolsCluster = eks.ImportCluster(scope, "Auto", &eks.ImportProps{Name: "auto", Version: "1.35", AutoMode: true})
	}
	return map[string]constructs.Construct{
		"Other":       eks.NewCluster(scope, "Other", when(valid, eks.ClusterProps{Name: "other", Version: "1.35"})),
		"NodeRole":    eks.NewNodeRole(scope, "NodeRole", cluster, nil),
		"Nodegroup":   eks.NewNodegroup(scope, "Nodegroup", cluster, nil),
		"NodePolicy":  eks.NewNodePolicy(scope, "NodePolicy", cluster, when(valid, eks.NodePolicyProps{InlinePolicies: map[string]string{"read": readObjects}})),
		"AccessEntry": eks.NewAccessEntry(scope, "AccessEntry", cluster, when(valid, eks.AccessEntryProps{PrincipalArn: adminArn})),
		"Addon":       eks.NewAddon(scope, "Addon", cluster, when(valid, eks.AddonProps{Name: "coredns"})),
		"PodIdentity": eks.NewPodIdentity(scope, "PodIdentity", cluster, when(valid, eks.PodIdentityProps{Namespace: "a", ServiceAccount: "b"})),
		"Autoscaler":  autoscaler.New(scope, "Autoscaler", cluster, nil),
		"Karpenter":   karpenter.New(scope, "Karpenter", cluster, when(valid, karpenter.Props{Version: "1.14"})),

		"SelfManagedGroup": eks.NewSelfManagedGroup(scope, "SelfManagedGroup", cluster, nil),
		"FargateProfile":   eks.NewFargateProfile(scope, "FargateProfile", cluster, when(valid, profileFor("batch"))),
		"AutoModePools":    karpenter.NewAutoModePools(scope, "AutoModePools", poolsCluster, when(valid, poolsNamed("batch"))),
	}
}

func everyStack(scope constructs.Construct, cluster eks.ICluster, valid bool) map[string]awscdk.Stack {
	compute := stacks.NodegroupStackProps{
		Nodegroups: map[string]props{"a": {}}, SelfManagedGroups: map[string]eks.SelfManagedGroupProps{"a": {}},
		FargateProfiles: map[string]eks.FargateProfileProps{"a": profileFor("batch")},
	}
	return map[string]awscdk.Stack{
		"other":     stacks.NewClusterStack(scope, "other", when(valid, stacks.ClusterStackProps{Cluster: eks.ClusterProps{Name: "other", Version: "1.35"}})),
		"nodes":     stacks.NewNodegroupStack(scope, "nodes", cluster, when(valid, compute)),
		"addons":    stacks.NewAddonsStack(scope, "addons", cluster, nil),
		"karpenter": stacks.NewKarpenterStack(scope, "karpenter", cluster, when(valid, stacks.KarpenterStackProps{Karpenter: karpenter.Props{Version: "1.14"}})),
	}
}

func TestEveryConstructIsAScopeADependencyAndTaggable(t *testing.T) {
	app, stack, cluster := workers(t)
	all := everyConstruct(stack, cluster, true)
	maps.Copy(all, everySoftware(stack, cluster, true))
	all["Set"] = addons.New(stack, "Set", eks.ImportCluster(stack, "Second", &eks.ImportProps{Name: "second", Version: "1.35"}), &addons.Props{FSx: &addons.FSxProps{}})
	for id, made := range all {
		awssqs.NewCfnQueue(made, jsii.String("Inside"), nil)
		awssqs.NewCfnQueue(stack, jsii.String("After"+id), nil).Node().AddDependency(made)
		awscdk.Tags_Of(made).Add(jsii.String("of"), &id, nil)
		assert.Equal(t, "workers/"+id, *made.ToString())
		assert.Same(t, made, stack.Node().FindChild(&id))
	}
	template := st.Synth(t, app).Templates["workers"]
	for id := range all {
		inside := template.One(t, "SQS::Queue", id+"Inside")
		assert.Equal(t, id, inside.Text("Tags.0.Value"))
		assert.Contains(t, template.Resources["After"+id].DependsOn, inside.ID)
		assert.Greater(t, len(template.Resources["After"+id].DependsOn), 1, id)
	}
}

func TestEveryStackIsAnOrdinaryStack(t *testing.T) {
	app := st.App(t)
	all, last := everyStack(app, prod(st.Stack(app, "cluster")), true), st.Stack(app, "last")
	awssqs.NewCfnQueue(last, jsii.String("Queue"), nil)
	for id, stack := range all {
		awssqs.NewCfnQueue(stack, jsii.String("Inside"), nil)
		awscdk.Tags_Of(stack).Add(jsii.String("of"), &id, nil)
		last.AddStackDependency(stack, nil)
		last.Node().AddDependency(stack)
	}
	for id, stack := range all {
		assertions.Template_FromStack(stack, nil).HasResourceProperties(jsii.String("AWS::SQS::Queue"), map[string]any{
			"Tags": []map[string]string{{"Key": "of", "Value": id}},
		})
		assert.Contains(t, st.Synth(t, app).Dependencies["last"], id)
	}
}

func TestNodegroupStackWithItsOwnRole(t *testing.T) {
	app := st.App(t)
	cluster := prod(st.Stack(app, "cluster"))
	stack := stacks.NewNodegroupStack(app, "nodes", cluster, &stacks.NodegroupStackProps{
		NodeRole:   &eks.NodeRoleProps{SSM: true},
		Nodegroups: map[string]props{"own": {}, "shared": {NodeRole: cluster.NodeRole()}},
	})
	template := st.Synth(t, app).Templates["nodes"]
	assert.Equal(t, "${"+template.One(t, "IAM::Role").ID+".Arn}", template.One(t, "EKS::Nodegroup", "own").Text("NodeRole"))
	assert.Equal(t, "${import:ekskit:prod:node-role-arn}", template.One(t, "EKS::Nodegroup", "shared").Text("NodeRole"))
	assert.Equal(t, stack.OwnNodeRole().Arn(stack), stack.Nodegroup("own").NodeRole().Arn(stack))
}

func TestConstructorsLeaveThePropsAlone(t *testing.T) {
	spare := func(values ...string) []string { return append(make([]string, 0, 8), values...) }
	clusterProps := func() eks.ClusterProps {
		return eks.ClusterProps{
			Name: "prod", Version: "1.35", PermissionsBoundary: "arn:aws:iam::aws:policy/PowerUserAccess", Windows: true, SecurityGroupIDs: spare("sg-0123456789abcdef0"),
			NodeRole: eks.NodeRoleProps{ManagedPolicies: spare("AmazonS3ReadOnlyAccess")},
		}
	}
	nodegroupProps := func() props {
		return props{
			Subnets: eks.SubnetSelection{Zones: spare("us-east-1b", "us-east-1a")}, ImageID: imageID, Scripts: spare("a\r\nb"),
			Kubelet: eks.Kubelet{Flags: spare("--v=2")}, Labels: map[string]string{"a": "b"},
			Tags: map[string]string{"a": "b"}, ResourceHints: map[string]string{"cpu": "1"}, InstanceTags: map[string]string{"a": "b"},
		}
	}
	app := st.App(t)
	c, n := clusterProps(), nodegroupProps()
	eks.NewNodegroup(st.Stack(app, "workers"), "Nodes", eks.NewCluster(st.Stack(app, "cluster"), "Cluster", &c), &n)
	st.Synth(t, app)
	assert.Equal(t, clusterProps(), c)
	assert.Equal(t, nodegroupProps(), n)
	for _, list := range [][]string{c.SecurityGroupIDs, c.NodeRole.ManagedPolicies, n.Scripts, n.Kubelet.Flags} {
		assert.Empty(t, slices.Max(list[1:cap(list)]), "spare capacity belongs to the caller too")
	}
}

func TestOtherComputeLeavesThePropsAlone(t *testing.T) {
	// The lists are out of order, and the stack has a role to hand to its groups.
	given := func() (eks.ClusterProps, stacks.NodegroupStackProps) {
		const targetGroup = "arn:aws:elasticloadbalancing:us-east-1:" + account + ":targetgroup/"
		cluster := eks.ClusterProps{
			Name: "prod", Version: "1.35", PermissionsBoundary: "arn:aws:iam::aws:policy/PowerUserAccess", ZonalShift: new(true),
			AutoMode: eks.AutoMode{Enabled: true, OtherNodes: true, Pools: []eks.BuiltInPool{eks.SystemPool, eks.GeneralPurposePool}},
		}
		return cluster, stacks.NodegroupStackProps{
			NodeRole: &eks.NodeRoleProps{},
			SelfManagedGroups: map[string]eks.SelfManagedGroupProps{"a": {
				InstanceTypes: []string{"p5.48xlarge"}, EFA: true, EFACards: []int{4, 0}, Subnets: inZone("us-east-1a"),
				Labels: map[string]string{"a": "b"}, Tags: map[string]string{"a": "b"}, ResourceHints: map[string]string{"cpu": "1"}, InstanceTags: map[string]string{"a": "b"},
				TargetGroupArns: []string{targetGroup + "b/1", targetGroup + "a/1"}, Refresh: eks.Refresh{Alarms: []string{"b", "a"}},
				LoadBalancerNames: []string{"b", "a"}, Metrics: []string{"GroupMinSize", "GroupMaxSize"}, SSH: eks.SSH{PublicKey: edKey + " ops\r\n", CIDRs: []string{"10.2.0.0/16", "10.1.0.0/16"}},
			}},
			FargateProfiles: map[string]eks.FargateProfileProps{"a": {
				Selectors: []eks.FargateSelector{{Namespace: "b"}, {Namespace: "a"}}, Subnets: eks.SubnetSelection{Zones: []string{"us-east-1b", "us-east-1a"}},
			}},
			AutoModePools: new(poolsNamed("batch")),
		}
	}
	app := st.App(t)
	c, n := given()
	stacks.NewNodegroupStack(app, "nodes", eks.NewCluster(st.Stack(app, "cluster"), "Cluster", &c), &n)
	st.Synth(t, app)
	wantCluster, wantCompute := given()
	assert.Equal(t, wantCluster, c)
	assert.Equal(t, wantCompute, n)
}

// addSpareCapacity gives each list under a value one more element, beyond its length, and returns those elements.
func addSpareCapacity(value reflect.Value) (spare []reflect.Value) {
	switch value.Kind() {
	case reflect.Pointer:
		return addSpareCapacity(value.Elem())
	case reflect.Struct:
		for _, field := range value.Fields() {
			spare = append(spare, addSpareCapacity(field)...)
		}
	case reflect.Slice:
		if length := value.Len(); length > 0 {
			value.Grow(1)
			return []reflect.Value{value.Slice(0, length+1).Index(length)}
		}
	}
	return spare
}

func TestSoftwareLeavesThePropsAlone(t *testing.T) {
	layer, statement := softwareLayerFile(t), allow("s3:GetObject", "*")
	// All share one kubectl.Props, which is not Shared, and the chart takes its name from its key.
	given := func() stacks.PlatformProps {
		kube := &kubectl.Props{LayerFile: layer, InVpc: true}
		p := stacks.PlatformProps{
			Cluster:     eks.ClusterProps{Name: "prod", Version: "1.35", NewVpc: eks.VpcProps{Endpoints: true, MoreEndpoints: []string{"xray"}}},
			Controllers: softwareProps(kube),
			Charts:      map[string]kubectl.ChartProps{"podinfo": {Kubectl: kube, Repository: "https://example.com", Version: "1.0.0"}},
			Manifests:   map[string]kubectl.ManifestProps{"shop": {Kubectl: kube, YAML: softwareObjects}},
		}
		p.Controllers.EBS.DefaultClassKeyArn, p.Controllers.EBS.Identity.Statements = keyArn, []awsiam.PolicyStatement{statement}
		return p
	}
	app, p := st.App(t), given()
	spare := addSpareCapacity(reflect.ValueOf(&p))
	require.NoError(t, p.Validate())
	stacks.NewPlatform(app, "prod", &p)
	st.Synth(t, app)
	assert.Equal(t, given(), p)
	require.Greater(t, len(spare), 12)
	for _, element := range spare {
		assert.True(t, element.IsZero(), "spare capacity belongs to the caller too, and holds %v", element)
	}
}
