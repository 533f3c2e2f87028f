package synth_test

import (
	"fmt"
	"regexp"
	"slices"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/karpenter"
	"github.com/ekskit/ekskit/test/changes"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

func withAutoMode(auto eks.AutoMode) func(*eks.ClusterProps) {
	return func(p *eks.ClusterProps) { p.AutoMode = auto }
}

var autoModeOn = withAutoMode(eks.AutoMode{Enabled: true})

func TestANewAutoModeCluster(t *testing.T) {
	template, assembly := synthCluster(t, autoModeOn, func(p *eks.ClusterProps) { p.PermissionsBoundary = "arn:aws:iam::111122223333:policy/Boundary" })
	assert.Empty(t, assembly.Warnings)
	cluster, nodeRole := template.One(t, "EKS::Cluster"), template.One(t, "IAM::Role", "AutoModeRole")
	assert.JSONEq(t, `{"Enabled": true, "NodePools": ["general-purpose", "system"], "NodeRoleArn": "${`+nodeRole.ID+`.Arn}"}`, cluster.JSON("ComputeConfig"))
	assert.Equal(t, []string{awsPolicy + "AmazonEKSWorkerNodeMinimalPolicy", awsPolicy + "AmazonEC2ContainerRegistryPullOnly"}, nodeRole.List("ManagedPolicyArns"))
	assert.NotEmpty(t, nodeRole.Text("PermissionsBoundary"))
	assert.Equal(t, "${"+nodeRole.ID+".Arn}", template.Exports()["ekskit:prod:node-role-arn-"+eks.AutoModeRoleKey])
	for _, entry := range template.All("EKS::AccessEntry") {
		assert.NotContains(t, entry.Text("PrincipalArn"), nodeRole.ID, "EKS creates this entry")
	}
	for _, route := range template.All("EC2::Route") {
		assert.True(t, template.ComesAfter(cluster, route), route.ID)
	}
	role := template.One(t, "IAM::Role", "ClusterRole")
	for _, name := range []string{"Cluster", "Compute", "BlockStorage", "LoadBalancing", "Networking"} {
		assert.Contains(t, role.List("ManagedPolicyArns"), awsPolicy+"AmazonEKS"+name+"Policy")
	}
	assert.Contains(t, role.JSON("AssumeRolePolicyDocument"), "sts:TagSession")
	assert.Equal(t, "ekskit-auto-mode-tags", role.Text("Policies.0.PolicyName"))
}

func TestEachStateOfAutoMode(t *testing.T) {
	for _, c := range []struct {
		auto eks.AutoMode
		// The three switches, the bootstrap flag, the control plane's subnets, the add-ons, and the built-in pools.
		want string
	}{
		{eks.AutoMode{}, "// true ControlPlane 3 <nil>"},
		{eks.AutoMode{Enabled: true}, "true/true/true false Private 0 [general-purpose system]"},
		{eks.AutoMode{Enabled: true, OtherNodes: true, Pools: []eks.BuiltInPool{eks.SystemPool}}, "true/true/true false Private 3 [system]"},
		{eks.AutoMode{Enabled: true, NoBuiltInPools: true}, "true/true/true false Private 0 []"},
		{eks.AutoMode{Disabled: true}, "false/false/false false Private 3 <nil>"},
		{eks.AutoMode{Retrofit: true}, "// true Private 3 <nil>"},
		{eks.AutoMode{Retrofit: true, Enabled: true}, "true/true/true true Private 3 [general-purpose system]"},
		{eks.AutoMode{Retrofit: true, Disabled: true}, "false/false/false true Private 3 <nil>"},
	} {
		template, _ := synthCluster(t, withAutoMode(c.auto))
		cluster := template.One(t, "EKS::Cluster")
		assert.Equal(t, c.want, fmt.Sprintf("%s/%s/%s %s %s %d %v",
			cluster.Text("ComputeConfig.Enabled"), cluster.Text("StorageConfig.BlockStorage.Enabled"), cluster.Text("KubernetesNetworkConfig.ElasticLoadBalancing.Enabled"),
			cluster.Text("BootstrapSelfManagedAddons"), regexp.MustCompile(`Private|ControlPlane`).FindString(cluster.Text("ResourcesVpcConfig.SubnetIds")),
			len(template.All("EKS::Addon")), cluster.Get("ComputeConfig.NodePools")), "%+v", c.auto)
		assert.Equal(t, len(cluster.List("ComputeConfig.NodePools")) > 0, cluster.Get("ComputeConfig.NodeRoleArn") != nil, "EKS refuses a role without a pool")
	}
}

func TestTheComparisonNamesForgottenStepsOfAutoMode(t *testing.T) {
	plain, prepared := eks.AutoMode{}, eks.AutoMode{Retrofit: true}
	born, retrofitted, off := eks.AutoMode{Enabled: true}, eks.AutoMode{Retrofit: true, Enabled: true}, eks.AutoMode{Retrofit: true, Disabled: true}
	for _, c := range []struct {
		from, to    eks.AutoMode
		want, steps string
	}{
		{plain, prepared, "", ""},
		{prepared, retrofitted, "WARNING auto-mode-enabled", ""},
		{retrofitted, off, "OUTAGE auto-mode-disabled", "Move the pods"},
		{off, retrofitted, "WARNING auto-mode-enabled", ""},
		{plain, born, "FAILS cluster-replaced", "Deploy AutoMode.Retrofit alone first"},
		{plain, retrofitted, "FAILS auto-mode-unprepared", "Deploy AutoMode.Retrofit alone first"},
		{retrofitted, born, "FAILS cluster-replaced", "Retrofit must stay set"},
		{retrofitted, prepared, "FAILS removal-ignored", "set AutoMode.Disabled"},
		{retrofitted, plain, "OUTAGE cluster-policy-removed", "Keep the policies"},
		{born, plain, "FAILS cluster-replaced", "keeps Enabled or Disabled for good"},
		{born, eks.AutoMode{Disabled: true}, "OUTAGE auto-mode-disabled", ""},
	} {
		_, before := synthCluster(t, withAutoMode(c.from))
		_, after := synthCluster(t, withAutoMode(c.to))
		findings, err := changes.Compare(before.Dir, after.Dir)
		require.NoError(t, err)
		if c.want == "" {
			assert.Empty(t, findings)
			continue
		}
		require.NotEmpty(t, findings, "%+v", c)
		assert.Equal(t, c.want, fmt.Sprint(findings[0].Severity, " ", findings[0].ID), "%+v\n%v", c, findings)
		assert.Contains(t, findings[0].Steps, c.steps)
	}
}

func TestAutoModeNeedsNoAgentOrNodegroup(t *testing.T) {
	build := func(auto eks.AutoMode, addon eks.AddonProps, compute func(awscdk.Stack, eks.ICluster)) awscdk.App {
		app := st.App(t)
		stack := st.Stack(app, "cluster")
		cluster := prod(stack, withAutoMode(auto))
		eks.NewAddon(stack, "Addon", cluster, &addon)
		eks.NewPodIdentity(stack, "Web", cluster, &eks.PodIdentityProps{Namespace: "apps", ServiceAccount: "web"})
		if compute != nil {
			compute(st.Stack(app, "nodes"), cluster)
		}
		return app
	}
	on, mixed := eks.AutoMode{Enabled: true}, eks.AutoMode{Enabled: true, OtherNodes: true}
	manager, dns := eks.AddonProps{Name: "cert-manager"}, eks.AddonProps{Name: "coredns"}
	nodegroup := func(stack awscdk.Stack, cluster eks.ICluster) { eks.NewNodegroup(stack, "Nodes", cluster, nil) }
	profile := func(stack awscdk.Stack, cluster eks.ICluster) {
		eks.NewFargateProfile(stack, "Jobs", cluster, selecting("jobs"))
	}

	st.Warned(t, build(on, manager, nil))
	system := eks.AutoMode{Enabled: true, Pools: []eks.BuiltInPool{eks.SystemPool}}
	st.Warned(t, build(system, manager, nil)) // it tolerates that pool's taint
	st.Warned(t, build(system, eks.AddonProps{Name: "kube-state-metrics"}, nil), "may-need-nodes")
	st.Warned(t, build(eks.AutoMode{Enabled: true, NoBuiltInPools: true}, manager, nil), "needs-nodes")
	st.Warned(t, build(on, dns, nil), "addon-needless")
	assert.Contains(t, st.Warned(t, build(on, dns, nodegroup), "other-nodes-lack-addons", "agent-missing"), "AutoMode.OtherNodes")
	assert.Contains(t, st.Warned(t, build(mixed, manager, nodegroup), "other-nodes-lack-addons"), "coredns")
	st.Warned(t, build(mixed, dns, nodegroup))
	st.Warned(t, build(on, manager, profile), "other-nodes-lack-addons")
	st.Warned(t, build(on, dns, profile))
	st.Warned(t, build(eks.AutoMode{Enabled: true, Retrofit: true}, manager, nodegroup))
	st.Warned(t, build(on, eks.AddonProps{Name: "snapshot-controller", Version: "v8.0.0-eksbuild.1"}, nil), "addon-too-old-for-auto-mode")
	st.Warned(t, build(on, eks.AddonProps{Name: "snapshot-controller", Version: "v8.1.0-eksbuild.1"}, nil))
}

func TestImportsStateAutoMode(t *testing.T) {
	for _, stated := range []bool{false, true} {
		app := st.App(t)
		stack := st.Stack(app, "cluster")
		cluster := eks.ClusterFromCDK(stack, "Shared", v2Cluster(stack), &eks.FromCDKProps{Name: "prod", Version: "1.35", AutoMode: stated})
		eks.NewPodIdentity(stack, "Web", cluster, &eks.PodIdentityProps{Namespace: "apps", ServiceAccount: "web"})
		assert.Equal(t, stated, cluster.AutoMode())
		assert.Equal(t, !stated, slices.Contains(st.Synth(t, app).WarningIDs(), "agent-unseen"))
	}

	app := st.App(t)
	prod(st.Stack(app, "cluster"))
	eks.ImportCluster(app, "Auto", &eks.ImportProps{Name: "prod", Version: "1.35", AutoMode: true})
	st.Refused(t, app, "import-mismatch")

	app, stack, cluster := workers(t)
	karpenter.NewAutoModePools(stack, "Pools", cluster, &karpenter.AutoModePoolsProps{NodePools: map[string]karpenter.NodePool{"a": {}}})
	assert.Contains(t, st.Refused(t, app, "auto-mode-off"), "where you import it")
}

func TestAutoModeWithYourOwnRoles(t *testing.T) {
	for _, complete := range []bool{false, true} {
		app := st.App(t)
		stack := st.Stack(app, "cluster")
		principal, names := awsiam.NewServicePrincipal(jsii.String("eks.amazonaws.com"), nil), []string{"Cluster"}
		props := &awsiam.RoleProps{AssumedBy: principal}
		if complete {
			props.AssumedBy, names = principal.WithSessionTags(), append(names, "Compute", "BlockStorage", "LoadBalancing", "Networking")
		}
		role := awsiam.NewRole(stack, jsii.String("Own"), props)
		for _, name := range names {
			role.AddManagedPolicy(awsiam.ManagedPolicy_FromAwsManagedPolicyName(jsii.String("AmazonEKS" + name + "Policy")))
		}
		prod(stack, autoModeOn, func(p *eks.ClusterProps) { p.ExistingRole = role })
		st.Warned(t, app, map[bool][]string{false: {"auto-mode-cluster-role", "role-trust"}}[complete]...)
	}

	app := st.App(t)
	cluster, stack := prod(st.Stack(app, "cluster"), autoModeOn), st.Stack(app, "team")
	role := eks.ImportNodeRole(stack, "Auto", cluster, &eks.ImportNodeRoleProps{ExportKey: eks.AutoModeRoleKey})
	eks.NewNodePolicy(stack, "Read", cluster, &eks.NodePolicyProps{NodeRole: role, InlinePolicies: map[string]string{"read": readObjects}})
	assert.NotContains(t, st.Warned(t, app, "pods-cannot-reach-role"), "IMDSPods", "the hop limit is fixed")

	app = st.App(t)
	cluster = prod(st.Stack(app, "cluster"), autoModeOn)
	eks.NewNodegroup(st.Stack(app, "nodes"), "Nodes", cluster, &eks.NodegroupProps{NodeRole: cluster.AutoModeNodeRole()})
	st.Refused(t, app, "role-for-auto-mode")
}

func TestWhatAutoModeDoesNotServe(t *testing.T) {
	for yaml, want := range map[string][]string{
		"{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: a}, provisioner: ebs.csi.aws.com}":               {"class-not-for-auto-mode"},
		"{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: a}, provisioner: ebs.csi.eks.amazonaws.com}":     nil,
		"{apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: a}, spec: {controller: ingress.k8s.aws/alb}}": {"class-not-for-auto-mode"},
	} {
		app := st.App(t)
		cluster := prod(st.Stack(app, "cluster"), autoModeOn)
		assert.Equal(t, want, applied(t, app, st.Stack(app, "classes"), cluster, yaml), yaml)
	}

	for _, c := range []struct {
		props karpenter.Props
		warns bool
	}{{karpenter.Props{Version: "1.1"}, false}, {karpenter.Props{Version: "1.0"}, true}, {karpenter.Props{Version: "1.14.1", Kubectl: withKubectl()}, true}} {
		app := st.App(t)
		stack := st.Stack(app, "karpenter")
		karpenter.New(stack, "Karpenter", importAuto(stack), &c.props)
		assert.Equal(t, c.warns, slices.Contains(st.Synth(t, app).WarningIDs(), "karpenter-beside-auto-mode"), c.props.Version)
	}
}

func importAuto(scope constructs.Construct) eks.ICluster {
	return eks.ImportCluster(scope, "Cluster", &eks.ImportProps{Name: "prod", Version: "1.35", AutoMode: true})
}

func TestTheClustersPlainSwitches(t *testing.T) {
	plain, _ := synthCluster(t)
	set, _ := synthCluster(t, func(p *eks.ClusterProps) {
		p.ZonalShift, p.ControlPlaneTier, p.ForceUpgrade = new(false), eks.Tier2XL, true
	})
	for path, want := range map[string]string{"ZonalShiftConfig.Enabled": "false", "ControlPlaneScalingConfig.Tier": "tier-2xl", "Force": "true"} {
		assert.Equal(t, want, set.One(t, "EKS::Cluster").Text(path))
		assert.Nil(t, plain.One(t, "EKS::Cluster").Get(path))
	}

	app, stack, cluster := workers(t)
	eks.NewAddon(stack, "Dns", cluster, &eks.AddonProps{Name: "external-dns", Namespace: "dns", PodIdentities: []eks.PodIdentityProps{{ServiceAccount: "external-dns"}}})
	eks.NewAccessEntry(stack, "Hybrid", cluster, &eks.AccessEntryProps{PrincipalArn: pathedRole, Type: eks.EntryHybrid, Tags: map[string]string{"site": "north"}})
	template := st.Synth(t, app).Templates["workers"]
	assert.Equal(t, "dns", template.One(t, "EKS::Addon").Text("NamespaceConfig.Namespace"))
	assert.Contains(t, template.One(t, "IAM::Role").JSON("AssumeRolePolicyDocument"), `"aws:RequestTag/kubernetes-namespace":"dns"`)
	entry := template.One(t, "EKS::AccessEntry")
	assert.Equal(t, []string{"HYBRID_LINUX", "north"}, []string{entry.Text("Type"), entry.Text("Tags.0.Value")})

	app = st.App(t)
	stack = st.Stack(app, "cluster")
	eks.NewAccessEntry(stack, "Hybrid", prod(stack, func(p *eks.ClusterProps) { p.Admins = nil }), &eks.AccessEntryProps{PrincipalArn: pathedRole, Type: eks.EntryHybrid})
	st.Warned(t, app, "no-admin")
}

func TestKarpentersCRDsAreRetainedBesideAutoMode(t *testing.T) {
	for _, auto := range []bool{false, true} {
		app := st.App(t)
		stack := st.Stack(app, "karpenter")
		cluster := eks.ImportCluster(stack, "Cluster", &eks.ImportProps{Name: "prod", Version: "1.35", AutoMode: auto})
		karpenter.New(stack, "Karpenter", cluster, &karpenter.Props{Version: "1.14.1", Kubectl: withKubectl()})
		template := st.Synth(t, app).Templates["karpenter"]
		assert.Equal(t, auto, template.One(t, "Custom::AWSCDK-EKS-HelmChart", "Crds").DeletionPolicy == "Retain")
		assert.NotEqual(t, "Retain", template.One(t, "Custom::AWSCDK-EKS-HelmChart", "KarpenterChart").DeletionPolicy)
	}
}

func TestTheBuiltInPoolsRoleServesNothingElse(t *testing.T) {
	app, stack, cluster := workers(t)
	role := eks.ImportNodeRole(stack, "Role", cluster, &eks.ImportNodeRoleProps{ExportKey: eks.AutoModeRoleKey})
	eks.NewNodegroup(stack, "Nodes", cluster, &eks.NodegroupProps{NodeRole: role})
	st.Warned(t, app, "role-for-auto-mode")

	app = st.App(t)
	stack = st.Stack(app, "cluster")
	cluster = prod(stack, withAutoMode(eks.AutoMode{Enabled: true, NodeRole: eks.NodeRoleProps{ExistingRoleArn: pathedRole}}))
	eks.NewAccessEntry(stack, "Entry", cluster, &eks.AccessEntryProps{PrincipalArn: pathedRole, Type: eks.EntryAutoMode, Policies: []eks.AccessPolicy{{Name: eks.AutoNodePolicy}}})
	st.Warned(t, app, "entry-may-exist")
}
