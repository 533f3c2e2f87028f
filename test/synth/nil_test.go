package synth_test

import (
	"errors"
	"reflect"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awskms"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/addons"
	"github.com/ekskit/ekskit/constructs/autoscaler"
	"github.com/ekskit/ekskit/constructs/awsauth"
	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/findings"
	"github.com/ekskit/ekskit/constructs/karpenter"
	"github.com/ekskit/ekskit/constructs/kubectl"
	"github.com/ekskit/ekskit/stacks"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

// A user's own types around CDK's interfaces, of which a pointer can be nil.
type (
	myRole  struct{ awsiam.IRole }
	myVpc   struct{ awsec2.IVpc }
	myKey   struct{ awskms.IKey }
	myGroup struct{ awsec2.ISecurityGroup }
	myLayer struct{ awslambda.ILayerVersion }
)

func TestTypedNilIsNil(t *testing.T) {
	synth := func(nodeRole eks.INodeRole, role awsiam.IRole, vpc awsec2.IVpc, key awskms.IKey, layer awslambda.ILayerVersion) map[string]st.Template {
		app := st.App(t)
		p := stacks.PlatformProps{
			Cluster: eks.ClusterProps{Name: "prod", Version: "1.35", Vpc: vpc, ExistingRole: role, EncryptionKey: key, NodeRole: eks.NodeRoleProps{ExistingRole: role}},
			NodegroupStacks: map[string]stacks.NodegroupStackProps{"nodes": {
				NodeRole: &eks.NodeRoleProps{ExistingRole: role}, Nodegroups: map[string]props{"Nodes": {NodeRole: nodeRole, Disk: eks.Disk{Key: key}}},
			}},
			Addons:     map[string]eks.AddonProps{"external-dns": {PodIdentities: []eks.PodIdentityProps{{ServiceAccount: "dns", ExistingRole: role}}}},
			Autoscaler: &autoscaler.Props{AttachToNodeRole: nodeRole, RoleName: "scaler", Kubectl: &kubectl.Props{Layer: layer, NewLayer: kubectlLayer}},
		}
		require.NoError(t, p.Validate())
		stacks.NewPlatform(app, "prod", &p)
		return st.Synth(t, app).Templates
	}
	typed := synth((*eks.NodeRole)(nil), (*myRole)(nil), (*myVpc)(nil), (*myKey)(nil), (*myLayer)(nil))
	assert.Equal(t, synth(nil, nil, nil, nil, nil), typed)
	nodes := typed["prod/nodes"]
	assert.Equal(t, "${"+nodes.One(t, "IAM::Role").ID+".Arn}", nodes.One(t, "EKS::Nodegroup").Text("NodeRole"), "the stack's own role")

	assert.ErrorContains(t, props{SecurityGroups: []awsec2.ISecurityGroup{(*myGroup)(nil)}}.Validate(), "SecurityGroups[0]: is nil")
}

func TestTypedNilIsNilForOtherCompute(t *testing.T) {
	synth := func(nodeRole eks.INodeRole, role awsiam.IRole, key awskms.IKey, layer awslambda.ILayerVersion) st.Assembly {
		app, profile, pools := st.App(t), profileFor("batch"), poolsNamed("batch")
		profile.ExistingRole, pools.NodeRole.ExistingRole, pools.Kubectl = role, role, &kubectl.Props{Layer: layer, NewLayer: kubectlLayer}
		p := stacks.PlatformProps{
			Cluster: eks.ClusterProps{Name: "prod", Version: "1.35", AutoMode: eks.AutoMode{Enabled: true, OtherNodes: true, NodeRole: eks.NodeRoleProps{ExistingRole: role}}},
			NodegroupStacks: map[string]stacks.NodegroupStackProps{"nodes": {
				NodeRole: &eks.NodeRoleProps{}, FargateProfiles: map[string]eks.FargateProfileProps{"a": profile}, AutoModePools: &pools,
				SelfManagedGroups: map[string]eks.SelfManagedGroupProps{
					"a": {NodeRole: nodeRole, Disk: eks.Disk{Key: key}}, "b": {NodeRole: nodeRole, InstanceProfileArn: existingProfileArn},
				},
			}},
		}
		require.NoError(t, p.Validate())
		stacks.NewPlatform(app, "prod", &p)
		return st.Synth(t, app)
	}
	plain, typed := synth(nil, nil, nil, nil), synth((*eks.NodeRole)(nil), (*myRole)(nil), (*myKey)(nil), (*myLayer)(nil))
	assert.Equal(t, plain.Templates, typed.Templates)
	assert.Equal(t, plain.Warnings, typed.Warnings)

	require.ErrorContains(t, eks.SelfManagedGroupProps{SecurityGroups: []awsec2.ISecurityGroup{(*myGroup)(nil)}}.Validate(), "SecurityGroups[0]: is nil")
	assert.ErrorContains(t, eks.FargateProfileProps{Statements: []awsiam.PolicyStatement{nil}}.Validate(), "Statements[0]: is nil")
}

func TestTypedNilIsNilForSoftware(t *testing.T) {
	layerFile := softwareLayerFile(t)
	synth := func(role awsiam.IRole, layer awslambda.ILayerVersion) st.Assembly {
		app, stack, cluster := workers(t)
		kube, chart, manifest := &kubectl.Props{Layer: layer, LayerFile: layerFile}, softwareChart(), softwareManifest()
		p := softwareProps(kube)
		chart.Kubectl, manifest.Kubectl = kube, kube
		p.CertManager.HostedZoneIDs = nil // so that only the role could ask for an identity
		for _, controller := range reflect.ValueOf(p).Fields() {
			if identity := controller.Elem().FieldByName("Identity"); identity.IsValid() {
				identity.Set(reflect.ValueOf(addons.Identity{ExistingRole: role}))
			}
		}
		require.NoError(t, errors.Join(p.Validate(), chart.Validate(), manifest.Validate()))
		addons.New(stack, "Controllers", cluster, &p)
		kubectl.NewChart(stack, "Chart", cluster, &chart)
		kubectl.NewManifest(stack, "Manifest", cluster, &manifest)
		return st.Synth(t, app)
	}
	plain, typed := synth(nil, nil), synth((*myRole)(nil), (*myLayer)(nil))
	assert.Equal(t, plain.Templates, typed.Templates)
	assert.Equal(t, plain.Warnings, typed.Warnings)

	app, stack, cluster := workers(t)
	addons.NewFSx(stack, "FSx", cluster, &addons.FSxProps{Identity: addons.Identity{Statements: []awsiam.PolicyStatement{nil}}})
	chart := softwareChart()
	chart.Kubectl.NewLayer = func(constructs.Construct) awslambda.ILayerVersion { return (*myLayer)(nil) }
	kubectl.NewChart(stack, "Chart", cluster, &chart)
	report := st.Refused(t, app, "required")
	assert.Contains(t, report, "Identity.Statements[0]: is nil")
	assert.Contains(t, report, "Layer: is missing")
}

// callEachGetter calls a construct's own methods that take no argument, and counts them.
func callEachGetter(t *testing.T, made constructs.Construct) (called int) {
	t.Helper()
	for method, bound := range reflect.ValueOf(made).Methods() {
		if _, inherited := reflect.TypeFor[awscdk.Stack]().MethodByName(method.Name); !inherited && bound.Type().NumIn() == 0 {
			assert.NotPanics(t, func() { bound.Call(nil) }, "%s of %s", method.Name, *made.ToString())
			called++
		}
	}
	return called
}

func TestSoftwareTakesNil(t *testing.T) {
	callGetters := func(id string, made constructs.Construct) {
		if manifest, is := made.(*kubectl.Manifest); is { // its only getter takes arguments
			assert.Nil(t, manifest.Object("Service", "other"))
		} else {
			assert.Positive(t, callEachGetter(t, made), id)
		}
	}
	for name, c := range map[string]struct {
		cluster eks.ICluster
		valid   bool
	}{"nil": {nil, false}, "nil with props": {nil, true}, "typed nil": {(*eks.Cluster)(nil), false}, "empty": {&eks.Cluster{}, false}} {
		app := st.App(t)
		stack := st.Stack(app, "stack")
		all := everySoftware(stack, c.cluster, c.valid)
		for id, made := range all {
			callGetters(id, made)
		}
		all["Set"] = addons.New(stack, "Set", c.cluster, nil)
		err := stacks.Synth(app)
		for id := range all {
			require.ErrorContains(t, err, "stack/"+id+": the cluster is nil or empty", name)
		}
	}

	app, stack, cluster := workers(t)
	for id, made := range everySoftware(stack, cluster, false) {
		callGetters(id, made)
	}
	assert.Nil(t, addons.New(stack, "Set", cluster, nil).EBS)
	empty := stacks.NewAddonsStack(app, "empty", cluster, nil)
	assert.Nil(t, empty.Controllers().EBS)
	assert.Nil(t, empty.Chart("a"))
	assert.Nil(t, empty.Manifest("a"))
	report := st.Refused(t, app, "required", "literal-needed") // the queue's URL is a token in a stack with no Env
	for _, missing := range []string{
		"LoadBalancerController: Version", "ExternalDNS: HostedZoneIDs", "EFS: FileSystemIDs", "Mountpoint: Buckets", "Chart: Kubectl", "Manifest: Kubectl",
	} {
		assert.Contains(t, report, "workers/"+missing+": is missing")
	}
}

func TestSoftwareOutsideAStackIsReported(t *testing.T) {
	app, _, cluster := workers(t)
	all := everySoftware(awscdk.NewStage(app, new("stage"), nil), cluster, true)
	err := stacks.Synth(app)
	for id := range all {
		assert.ErrorContains(t, err, "stage/"+id)
	}
}

// The program goes on after a refusal, so it may call any getter of what was refused.
func TestGettersOfRefusedComputeDoNotPanic(t *testing.T) {
	app, stack, imported := workers(t)
	for name, cluster := range map[string]eks.ICluster{"Nil": nil, "TypedNil": (*eks.Cluster)(nil), "Empty": &eks.Cluster{}, "Imported": imported} {
		scope := constructs.NewConstruct(stack, &name)
		legacy, _ := cluster.(awsauth.Cluster) // nil for each of these
		for _, made := range []constructs.Construct{
			eks.NewFargateProfile(scope, "Profile", cluster, nil),
			awsauth.NewFargateProfile(scope, "Mapped", legacy, nil),
			eks.NewSelfManagedGroup(scope, "Group", cluster, &eks.SelfManagedGroupProps{EFA: true, OwnSecurityGroup: true, SSH: everySSHProp()}),
			eks.NewNodegroup(scope, "Nodegroup", cluster, &props{EFA: true, OwnSecurityGroup: true, SSH: everySSHProp()}),
			eks.NewSelfManagedGroup(scope, "Bootstrapped", cluster, &eks.SelfManagedGroupProps{OS: eks.AL2, ImageID: imageID, Bootstrap: ownBootstrap, SSH: everySSHProp()}),
			eks.NewPodIdentity(scope, "Identity", cluster, &eks.PodIdentityProps{TargetRoleArn: targetArn}),
			karpenter.NewAutoModePools(scope, "Pools", cluster, nil),
			karpenter.NewAutoModePools(scope, "Applied", cluster, &karpenter.AutoModePoolsProps{Kubectl: &kubectl.Props{}}),
			eks.NewCluster(scope, "Auto", &eks.ClusterProps{AutoMode: eks.AutoMode{Enabled: true}}),
			stacks.NewNodegroupStack(app, name, cluster, &stacks.NodegroupStackProps{
				SelfManagedGroups: map[string]eks.SelfManagedGroupProps{"a": {}}, FargateProfiles: map[string]eks.FargateProfileProps{"a": {}},
				AutoModePools: &karpenter.AutoModePoolsProps{},
			}),
		} {
			assert.GreaterOrEqual(t, callEachGetter(t, made), 3, *made.ToString())
		}
	}
	err := stacks.Synth(app)
	for _, id := range []string{"Profile", "Mapped", "Group", "Pools"} {
		assert.ErrorContains(t, err, "workers/Nil/"+id+": the cluster is nil or empty")
	}
}

func TestTeamsAndNetworksTakeNil(t *testing.T) {
	app, stack, _ := workers(t)
	for name, cluster := range map[string]eks.ICluster{"Nil": nil, "TypedNil": (*eks.Cluster)(nil), "Empty": &eks.Cluster{}, "Refused": eks.PublishCluster(stack, "Published", nil)} {
		scope := constructs.NewConstruct(stack, &name)
		readVpc(scope, eks.ImportVpc(scope, "Vpc", cluster, nil))
		readVpc(scope, eks.ImportVpc(scope, "RefusedVpc", cluster, &eks.ImportVpcProps{ZoneCount: -1}))
		assert.NotNil(t, eks.NewNodegroup(scope, "Nodes", cluster, &props{OwnSecurityGroup: true}).SecurityGroup(), name)
		identity := eks.NewPodIdentity(scope, "Identity", cluster, nil)
		assert.Empty(t, identity.TargetTrustPolicy())
		awsiam.NewRole(scope, new("Target"), &awsiam.RoleProps{AssumedBy: identity.TargetPrincipal()})
		eks.TagInstances(scope, nil)
	}
	for name, p := range map[string]*eks.VpcEndpointsProps{"NoProps": nil, "NoVpc": {}, "TypedNilVpc": {Vpc: (*myVpc)(nil)}} {
		endpoints := eks.NewVpcEndpoints(stack, name, p)
		assert.Nil(t, endpoints.CfnEndpoint("s3"))
		assert.Nil(t, endpoints.CfnSecurityGroup())
	}
	prod(st.Stack(app, "cluster"), func(p *eks.ClusterProps) {
		p.Vpc, p.PrivateSubnetGroup, p.PodNetwork.SubnetGroup = (*myVpc)(nil), "nodes", "pods"
	})
	err := stacks.Synth(app)
	for _, problem := range []string{
		"Nil/Vpc: the cluster is nil or empty", "TypedNil/Vpc: the cluster is nil or empty", "Empty/Vpc: the cluster is nil or empty",
		"Published: Cluster.Name: is missing", "NoProps: Vpc: is missing", "NoVpc: Vpc: is missing", "TypedNilVpc: Vpc: is missing",
	} {
		require.ErrorContains(t, err, "workers/"+problem)
	}
	require.ErrorContains(t, err, "cluster/Cluster: PrivateSubnetGroup: needs the VPC")

	require.ErrorContains(t, eks.VpcEndpointsProps{Vpc: (*myVpc)(nil)}.Validate(), "Vpc: is missing")
	for _, group := range []awsec2.ISecurityGroup{nil, (*myGroup)(nil)} {
		clients := eks.APIClients{SecurityGroups: []awsec2.ISecurityGroup{group}}
		app := st.App(t)
		eks.NewCluster(st.Stack(app, "cluster"), "Cluster", &eks.ClusterProps{Name: "prod", Version: "1.35", APIClients: clients})
		assert.Contains(t, st.Refused(t, app, "required"), "APIClients.SecurityGroups[0]: is nil")
	}
}

func TestTypedNilIsNilForAPublishedCluster(t *testing.T) {
	synth := func(role awsiam.IRole) map[string]st.Template {
		app, p := st.App(t), eks.PublishProps{Cluster: describedProd(), NodeRole: eks.NodeRoleProps{ExistingRole: role}}
		p.Cluster.NodeRoleArn = pathedRole
		require.NoError(t, p.Validate())
		eks.PublishCluster(st.Stack(app, "cluster"), "Cluster", &p)
		return st.Synth(t, app).Templates
	}
	assert.Equal(t, synth(nil), synth((*myRole)(nil)))
}

// The documented use of SecurityGroup passes it straight to CDK, which panics on nil.
func TestARefusedGroupKeepsItsOwnSecurityGroup(t *testing.T) {
	app, stack, cluster := workers(t)
	assert.NotNil(t, eks.NewNodegroup(stack, "Managed", cluster, &props{OwnSecurityGroup: true, DiskGiB: -1}).SecurityGroup())
	assert.NotNil(t, eks.NewSelfManagedGroup(stack, "Own", cluster, &eks.SelfManagedGroupProps{OwnSecurityGroup: true, DiskGiB: -1}).SecurityGroup())
	st.Refused(t, app, "out-of-range")
}

func TestEmptyConstructsAreReported(t *testing.T) {
	app, stack, _ := workers(t)
	everyConstruct(stack, &eks.Cluster{}, true)
	everyStack(awscdk.NewStage(app, new("stage"), nil), &eks.Cluster{}, true)
	kubectl.New(stack, "Kubectl", &eks.Cluster{}, withKubectl())
	report := st.Refused(t, app, "required")
	for _, id := range []string{"Nodegroup", "Karpenter", "SelfManagedGroup", "FargateProfile"} {
		assert.Contains(t, report, "workers/"+id+": the cluster is nil or empty")
	}

	type wrapped struct{ *eks.NodeRole }
	for _, role := range []eks.INodeRole{&eks.NodeRole{}, wrapped{}} {
		app, stack, cluster := workers(t)
		eks.NewNodegroup(stack, "Nodes", cluster, &props{NodeRole: role})
		st.Warned(t, app, "role-empty")

		app, stack, cluster = workers(t)
		eks.NewSelfManagedGroup(stack, "Nodes", cluster, &eks.SelfManagedGroupProps{NodeRole: role, ReleaseVersion: pinned})
		st.Warned(t, app, "role-empty")
	}
}

func TestWhatHasNoAppPanicsWithAMessage(t *testing.T) {
	_, stack, cluster := workers(t)
	const nilScope = "ekskit: the scope is nil. Pass the stack, or a construct inside the stack, that this belongs to"
	for _, scope := range []constructs.Construct{nil, (*stacks.ClusterStack)(nil)} {
		for _, call := range []func(){
			func() { prod(scope) }, func() { importProd(scope) }, func() { eks.ClusterFromAttributes(scope, "A", nil) },
			func() { eks.NewNodegroup(scope, "A", cluster, nil) }, func() { eks.WaitForNodes(scope, cluster) },
			func() { karpenter.New(scope, "A", cluster, nil) }, func() { kubectl.New(scope, "A", cluster, nil) },
			func() { stacks.NewPlatform(scope, "a", nil) }, func() { cluster.Vpc(scope) }, func() { cluster.NodeRole().Grantee(scope) },
			func() { eks.DeclareExternalCompute(scope, "A", cluster, nil) }, func() { findings.InApp(scope) }, func() { findings.Report(scope) },
			func() { eks.NewSelfManagedGroup(scope, "A", cluster, nil) }, func() { eks.NewFargateProfile(scope, "A", cluster, nil) },
			func() { karpenter.NewAutoModePools(scope, "A", cluster, nil) }, func() { awsauth.NewFargateProfile(scope, "A", nil, nil) },
			func() { eks.ImportVpc(scope, "A", cluster, nil) }, func() { eks.NewVpcEndpoints(scope, "A", nil) },
			func() { eks.PublishCluster(scope, "A", nil) }, func() { eks.TagInstances(scope, nil) },
		} {
			assert.PanicsWithError(t, nilScope, call)
		}
		for _, kind := range softwareKinds() {
			assert.PanicsWithError(t, nilScope, func() { kind.create(scope, cluster, true) }, kind.id)
		}
		assert.PanicsWithError(t, nilScope, func() { addons.New(scope, "A", cluster, nil) })
		assert.NotNil(t, stacks.NewNodegroupStack(scope, "alone", cluster, nil).Node(), "as in CDK, a stack can do without an app")
	}
	for _, empty := range []*eks.Cluster{nil, {}} {
		assert.PanicsWithError(t, "ekskit: this Cluster is nil or empty. Use the one that eks.NewCluster returns", func() { empty.Arn(stack) })
		assert.PanicsWithError(t, "ekskit: this Cluster is nil or empty. Use the one that eks.NewCluster returns", func() { empty.AutoMode() })
		assert.PanicsWithError(t, "ekskit: this Cluster is nil or empty. Use the one that eks.NewCluster returns", func() { empty.PrefixDelegation() })
		assert.PanicsWithError(t, "ekskit: this Cluster is nil or empty. Use the one that eks.NewCluster returns", func() { empty.CustomNetworking() })
	}
	assert.PanicsWithError(t, "ekskit: this NodeRole is nil or empty. Use the one that eks.NewNodeRole returns", func() { new(eks.NodeRole).Arn(stack) })
	platform := stacks.NewPlatform(st.App(t), "prod", nil)
	const lacking = " is nil. A platform has one only if its props ask for it: check them, and the key"
	assert.PanicsWithError(t, "ekskit: this NodegroupStack"+lacking, func() { platform.NodegroupStack("typo").NodeRole() })
	for _, call := range []func(*stacks.NodegroupStack){
		func(s *stacks.NodegroupStack) { s.SelfManagedGroup("a") }, func(s *stacks.NodegroupStack) { s.FargateProfile("a") }, func(s *stacks.NodegroupStack) { s.AutoModePools() },
	} {
		assert.PanicsWithError(t, "ekskit: this NodegroupStack"+lacking, func() { call(platform.NodegroupStack("typo")) })
	}
	for _, call := range []func(*stacks.AddonsStack){
		func(s *stacks.AddonsStack) { s.Controllers() }, func(s *stacks.AddonsStack) { s.Chart("a") }, func(s *stacks.AddonsStack) { s.Manifest("a") },
	} {
		assert.PanicsWithError(t, "ekskit: this AddonsStack"+lacking, func() { call(platform.AddonsStack()) })
	}
	assert.PanicsWithError(t, "ekskit: this KarpenterStack"+lacking, func() { platform.KarpenterStack().Karpenter() })
	assert.ErrorContains(t, stacks.Synth(nil), "the app is nil")
}
