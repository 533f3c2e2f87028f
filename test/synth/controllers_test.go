package synth_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseksv2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/autoscaler"
	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/karpenter"
	"github.com/ekskit/ekskit/constructs/kubectl"
	"github.com/ekskit/ekskit/stacks"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

const (
	oidcProvider = "arn:aws:iam::111122223333:oidc-provider/oidc.eks.us-east-1.amazonaws.com/id/EXAMPLE"
	helmChart    = "Custom::AWSCDK-EKS-HelmChart"
	kubeManifest = "Custom::AWSCDK-EKS-KubernetesResource"
)

func withKubectl() *kubectl.Props {
	return &kubectl.Props{NewLayer: kubectlLayer}
}

func karpenterApp(t *testing.T, kubernetes string, p karpenter.Props) (awscdk.App, *karpenter.Karpenter) {
	t.Helper()
	app := st.App(t)
	stack := st.Stack(app, "karpenter")
	return app, karpenter.New(stack, "Karpenter", eks.ImportCluster(stack, "Cluster", &eks.ImportProps{Name: "prod", Version: kubernetes}), &p)
}

func synthKarpenter(t *testing.T, kubernetes string, p karpenter.Props) st.Template {
	t.Helper()
	app, _ := karpenterApp(t, kubernetes, p)
	assembly := st.Synth(t, app)
	assert.Empty(t, assembly.Warnings)
	return assembly.Templates["karpenter"]
}

// differences lists what a deploy would add (+), change (~) and remove (-), by type.
func differences(before, after st.Template) (changes []string) {
	for id, resource := range after.Resources {
		if old, existed := before.Resources[id]; !existed {
			changes = append(changes, "+"+resource.Type)
		} else if old.PropertiesJSON() != resource.PropertiesJSON() {
			changes = append(changes, "~"+resource.Type)
		}
	}
	for id, resource := range before.Resources {
		if _, kept := after.Resources[id]; !kept {
			changes = append(changes, "-"+resource.Type)
		}
	}
	slices.Sort(changes)
	return changes
}

func TestKarpenterUpgradeOnlyAddsOrOnlyRemoves(t *testing.T) {
	step := func(version string, alsoAllow ...string) st.Template {
		return synthKarpenter(t, "1.30", karpenter.Props{Version: version, AlsoAllow: alsoAllow, Kubectl: withKubectl()})
	}
	const policy, chart = "AWS::IAM::ManagedPolicy", "~" + helmChart
	old, both, back, alone := step("v0.37.3"), step("1.0.2", "0.37.3"), step("0.37.3", "1.0.2"), step("1.0.2")
	assert.Equal(t, []string{"+" + policy, "+" + policy, chart, chart}, differences(old, both))
	assert.Equal(t, []string{chart, chart}, differences(both, back))
	assert.Equal(t, []string{"-" + policy, "-" + policy}, differences(both, alone))
	assert.Empty(t, differences(old, step("0.37.3", "0.36.9", "0.34")), "one generation")

	controller := both.One(t, "IAM::Role", "Controller")
	require.Len(t, both.All("IAM::ManagedPolicy"), 4)
	for _, attached := range both.All("IAM::ManagedPolicy") {
		assert.Equal(t, []string{"${" + controller.ID + "}"}, attached.List("Roles"))
		assert.True(t, both.ComesAfter(both.One(t, helmChart, "KarpenterChart"), attached), attached.ID)
	}
	assert.JSONEq(t, `{"webhook": {"enabled": true, "port": 8443, "serviceName": "karpenter", "serviceNamespace": "kube-system"}}`, both.One(t, helmChart, "Crds").Text("Values"))
}

func TestKarpenterResources(t *testing.T) {
	app, k := karpenterApp(t, "1.35", karpenter.Props{
		Version: "1.9", AlsoAllow: []string{"1.10"}, ExtraHelmValues: "replicas: 1\nsettings: {isolatedVPC: true}",
		Statements: []awsiam.PolicyStatement{allow("ssm:GetParameter", "arn:aws:ssm:us-east-1:111122223333:parameter/images/*")},
	})
	assert.YAMLEq(t, `{replicas: 1, settings: {clusterName: prod, interruptionQueue: karpenter-prod, isolatedVPC: true}, serviceAccount: {name: karpenter},
		controller: {resources: {requests: {cpu: "1", memory: 1Gi}, limits: {cpu: "1", memory: 1Gi}}}}`, k.HelmValues())
	template := st.Synth(t, app).Templates["karpenter"]
	assert.Empty(t, template.All("Lambda::Function"))

	queue, nodeRole := template.One(t, "SQS::Queue"), template.One(t, "IAM::Role", "NodeRole")
	assert.Equal(t, k.QueueName(), queue.Text("QueueName"))
	assert.Equal(t, true, queue.Get("SqsManagedSseEnabled"))
	assert.Contains(t, template.One(t, "SQS::QueuePolicy").JSON("PolicyDocument"), `"aws:SecureTransport":"false"`)
	assert.Len(t, template.All("Events::Rule"), 5, "1.10 needs one more than 1.9")
	assert.Equal(t, "${"+queue.ID+".Arn}", template.All("Events::Rule")[0].Text("Targets.0.Arn"))
	assert.Equal(t, k.InstanceProfileName(), template.One(t, "IAM::InstanceProfile").Text("InstanceProfileName"))
	assert.Equal(t, "${"+nodeRole.ID+".Arn}", template.One(t, "EKS::AccessEntry").Text("PrincipalArn"))
	assert.Contains(t, template.One(t, "IAM::ManagedPolicy", "Other").JSON("PolicyDocument"), `"Resource":"${`+nodeRole.ID+`.Arn}"`)
	assert.Contains(t, template.One(t, "IAM::Policy").JSON("PolicyDocument"), "parameter/images/*")
	association := template.One(t, "EKS::PodIdentityAssociation")
	assert.Equal(t, "kube-system/karpenter", association.Text("Namespace")+"/"+association.Text("ServiceAccount"))
}

func TestKarpenterNamesFitALongCluster(t *testing.T) {
	names := map[string]bool{}
	for _, last := range []string{"a", "b"} {
		app := st.App(t)
		stack := st.StackIn(app, "karpenter", account, "us-gov-west-1")
		cluster := eks.ImportCluster(stack, "Cluster", &eks.ImportProps{Name: strings.Repeat("c", 99) + last, Version: "1.35"})
		k := karpenter.New(stack, "Karpenter", cluster, &karpenter.Props{
			Version: "1.14.1", AlsoAllow: []string{"1.12.2"}, OIDCProviderArn: strings.Replace(oidcProvider, "aws", "aws-us-gov", 1),
		})
		assembly := st.Synth(t, app)
		assert.Empty(t, assembly.Warnings)
		assert.Len(t, k.QueueName(), 80)
		assert.Len(t, assembly.Templates["karpenter"].One(t, "IAM::Role", "Controller").Text("RoleName"), 64)
		assert.Contains(t, k.HelmValues(), "us-gov-west-1")
		names[k.QueueName()] = true
	}
	assert.Len(t, names, 2)
}

func TestKarpenterIdentities(t *testing.T) {
	t.Run("IRSA", func(t *testing.T) {
		app, k := karpenterApp(t, "1.35", karpenter.Props{Version: "1.14.1", OIDCProviderArn: oidcProvider, Namespace: "karpenter"})
		assert.Contains(t, k.HelmValues(), "eks.amazonaws.com/role-arn: arn:aws:iam::111122223333:role/karpenter-prod\n")
		template := st.Synth(t, app).Templates["karpenter"]
		role := template.One(t, "IAM::Role", "Controller")
		assert.Equal(t, "karpenter-prod", role.Text("RoleName"))
		assert.JSONEq(t, `{"Effect": "Allow", "Action": "sts:AssumeRoleWithWebIdentity", "Principal": {"Federated": "`+oidcProvider+`"}, "Condition": {"StringEquals": {
			"oidc.eks.us-east-1.amazonaws.com/id/EXAMPLE:aud": "sts.amazonaws.com",
			"oidc.eks.us-east-1.amazonaws.com/id/EXAMPLE:sub": "system:serviceaccount:karpenter:karpenter"}}}`, role.JSON("AssumeRolePolicyDocument.Statement.0"))
		assert.Empty(t, template.All("EKS::PodIdentityAssociation"))
		assert.Empty(t, template.All("Lambda::Function"))
	})
	t.Run("IRSA on a deploy-time issuer", func(t *testing.T) {
		app, stack, cluster := workers(t)
		p := karpenter.Props{Version: "1.14.1", OIDCProviderArn: *awscdk.Fn_ImportValue(jsii.String("provider"))}
		karpenter.New(stack, "Karpenter", cluster, &p)
		assert.Contains(t, st.Synth(t, app).Templates["workers"].One(t, "Custom::AWSCDKCfnJson").Text("Value"), `:sub":"system:serviceaccount:kube-system:karpenter"`)

		app, stack, cluster = workers(t)
		karpenter.New(stack, "Karpenter", cluster, &p).HelmValues()
		st.Refused(t, app, "literal-needed")
	})
	t.Run("policies alone", func(t *testing.T) {
		template := synthKarpenter(t, "1.35", karpenter.Props{Version: "1.14", ExistingRoleArn: pathedRole, Statements: []awsiam.PolicyStatement{allow("kms:Decrypt", keyArn)}})
		assert.Len(t, template.All("IAM::Role"), 1, "only the nodes'")
		assert.Empty(t, template.All("EKS::PodIdentityAssociation"))
		require.Len(t, template.All("IAM::ManagedPolicy"), 3)
		assert.Equal(t, []string{"nodes"}, template.All("IAM::ManagedPolicy")[0].List("Roles"))
	})
}

var (
	aClass = map[string]karpenter.NodeClass{"default": {ImageAlias: "bottlerocket@latest"}}
	aPool  = map[string]karpenter.NodePool{"general": {}}
)

func TestKarpenterIsOrderedForDestroy(t *testing.T) {
	app, stack, cluster := workers(t)
	karpenter.New(stack, "Karpenter", cluster, &karpenter.Props{Version: "1.14.1", Kubectl: withKubectl(), NodeClasses: aClass, NodePools: aPool})
	eks.NewNodegroup(stack, "System", cluster, nil)
	template := st.Synth(t, app).Templates["workers"]

	crds, chart := template.One(t, helmChart, "Crds"), template.One(t, helmChart, "KarpenterChart")
	class, pool := template.One(t, kubeManifest, "EC2NodeClass"), template.One(t, kubeManifest, "NodePool")
	assert.True(t, template.ComesAfter(pool, class))
	assert.True(t, template.ComesAfter(class, chart))
	for _, needed := range append(template.All("EKS::AccessEntry"),
		crds, template.One(t, "EKS::Nodegroup"), template.One(t, "EKS::PodIdentityAssociation"), template.One(t, "IAM::InstanceProfile"), template.One(t, "SQS::Queue")) {
		assert.True(t, template.ComesAfter(chart, needed), needed.ID)
	}
	assert.Equal(t, []string{"oci://public.ecr.aws/karpenter/karpenter-crd", "1.14.1", "oci://public.ecr.aws/karpenter/karpenter", "1.14.1", "karpenter"},
		[]string{crds.Text("Repository"), crds.Text("Version"), chart.Text("Repository"), chart.Text("Version"), chart.Text("Release")})
	assert.Contains(t, chart.Text("Values"), `{"name":"AWS_REGION","value":"${AWS::Region}"}`)
	assert.Contains(t, class.Text("Manifest"), `"instanceProfile":"karpenter-prod"`)
}

func TestKarpenterManifestsForGitOps(t *testing.T) {
	p := karpenter.Props{Version: "1.14", NodeClasses: aClass, NodePools: map[string]karpenter.NodePool{"gpu": {
		Taints: []eks.Taint{{Key: "gpu", Effect: eks.NoSchedule}}, OnlyWhenEmpty: true, Spec: "template: {spec: {terminationGracePeriod: 1h}}",
		Requirements: []karpenter.Requirement{{Key: "kubernetes.io/arch", Values: []string{"arm64"}}},
	}}}
	app, _ := karpenterApp(t, "1.35", p)
	st.Warned(t, app, "manifests-unused")

	app, k := karpenterApp(t, "1.35", p)
	class, pool, _ := strings.Cut(k.Manifests(), "---\n")
	st.Synth(t, app)
	assert.YAMLEq(t, `{apiVersion: karpenter.k8s.aws/v1, kind: EC2NodeClass, metadata: {name: default}, spec: {
		amiSelectorTerms: [{alias: bottlerocket@latest}], instanceProfile: karpenter-prod, metadataOptions: {httpTokens: required, httpPutResponseHopLimit: 1},
		subnetSelectorTerms: [{tags: {karpenter.sh/discovery: prod}}], securityGroupSelectorTerms: [{tags: {"aws:eks:cluster-name": prod}}],
		blockDeviceMappings: [{deviceName: /dev/xvdb, ebs: {volumeSize: 50Gi, volumeType: gp3, encrypted: true}},
			{deviceName: /dev/xvda, ebs: {volumeSize: 4Gi, volumeType: gp3, encrypted: true}}]}}`, class)
	assert.YAMLEq(t, `{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: gpu}, spec: {
		disruption: {consolidationPolicy: WhenEmpty, consolidateAfter: 1m},
		template: {spec: {nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}, terminationGracePeriod: 1h,
			requirements: [{key: kubernetes.io/arch, operator: In, values: [arm64]}, {key: karpenter.sh/capacity-type, operator: In, values: [on-demand]}],
			taints: [{key: gpu, effect: NoSchedule}]}}}}`, pool)
}

func TestKarpenterChecks(t *testing.T) {
	type p = karpenter.Props
	pool := func(pool karpenter.NodePool) p {
		return p{Version: "1.14.1", Kubectl: withKubectl(), NodeClasses: aClass, NodePools: map[string]karpenter.NodePool{"a": pool}}
	}
	class := func(name string, class karpenter.NodeClass) p {
		return p{Version: "1.14.1", NodeClasses: map[string]karpenter.NodeClass{name: class}}
	}
	needs := func(r karpenter.Requirement) p {
		return pool(karpenter.NodePool{Requirements: []karpenter.Requirement{r}})
	}
	for i, refused := range []struct {
		want  string
		props p
	}{
		{"required", p{}},
		{"version-format", p{Version: "latest"}},
		{"version-format", p{Version: "1.14", Kubectl: withKubectl()}},
		{"karpenter-version-unknown", p{Version: "0.31.4"}},
		{"karpenter-version-unknown", p{Version: "1.14.1", AlsoAllow: []string{"1.15.0"}}},
		{"karpenter-needs-irsa", p{Version: "0.32.1"}},
		{"karpenter-needs-v1", p{Version: "0.37.0", NodeClasses: aClass}},
		{"settings-syntax", p{Version: "1.14", ExtraHelmValues: "a:\n\tb: 2"}},
		{"arn-syntax", p{Version: "1.14", OIDCProviderArn: "https://oidc.example.com"}},
		{"required", p{Version: "1.14.1", Kubectl: &kubectl.Props{}}},
		{"node-class-image", class("a", karpenter.NodeClass{})},
		{"node-class-image", class("a", karpenter.NodeClass{ImageAlias: "al2023"})},
		{"node-class-image", class("a", karpenter.NodeClass{ImageAlias: "al2023@latest", ImageIDs: []string{imageID}})},
		{"kubernetes-name", class("My_Class", aClass["default"])},
		{"tags", class("a", karpenter.NodeClass{ImageAlias: "al2023@latest", InstanceTags: map[string]string{"eks:eks-cluster-name": "x"}})},
		{"node-pool-setting", pool(karpenter.NodePool{ExpireAfter: "30d"})},
		{"node-pool-setting", pool(karpenter.NodePool{Budgets: []karpenter.Budget{{Nodes: "101%"}}})},
		{"node-pool-setting", needs(karpenter.Requirement{Key: "a"})},
		{"node-pool-setting", needs(karpenter.Requirement{Key: "a", Operator: karpenter.Gt, Values: []string{"1", "2"}})},
		{"label-syntax", needs(karpenter.Requirement{Key: "karpenter.sh/nodepool", Operator: karpenter.Exists})},
	} {
		require.ErrorContains(t, refused.props.Validate(), "["+refused.want+"]", "case %d", i)
		app, _ := karpenterApp(t, "1.35", refused.props)
		st.Refused(t, app, refused.want)
	}

	app, _ := karpenterApp(t, "1.35", p{Version: "1.15.0"})
	assert.Contains(t, st.Refused(t, app, "karpenter-version-unknown"), `set PolicyVersion to "1.14" and add what its release notes ask for as Statements`)
	assert.Empty(t, differences(synthKarpenter(t, "1.35", p{Version: "1.14.1"}), synthKarpenter(t, "1.37", p{Version: "1.15.0", PolicyVersion: "1.14"})))

	for want, test := range map[string]struct {
		kubernetes string
		props      p
	}{
		"karpenter-kubernetes-range": {"1.36", p{Version: "1.12.2"}},
		"karpenter-bad-release":      {"1.34", p{Version: "v1.8.4"}},
		"karpenter-stop-skipped":     {"1.30", p{Version: "1.1.0", AlsoAllow: []string{"0.37.8"}}},
		"karpenter-policy-pinned":    {"1.35", p{Version: "1.14.1", PolicyVersion: "1.9"}},
		"managed-policy-count":       {"1.35", p{Version: "1.14", AlsoAllow: []string{"1.12", "1.11", "1.9", "1.7", "1.3"}}},
		"node-class-unknown":         {"1.35", pool(karpenter.NodePool{NodeClass: "other"})},
	} {
		app, _ := karpenterApp(t, test.kubernetes, test.props)
		assert.Equal(t, []string{want}, st.Synth(t, app).WarningIDs())
	}

	app = st.App(t)
	cluster := prod(st.Stack(app, "cluster"), func(p *eks.ClusterProps) {
		p.VpcID, p.PrivateSubnets, p.ServiceCIDR = "vpc-0123456789abcdef0", twoSubnets, "172.20.0.0/16"
	})
	karpenter.New(st.Stack(app, "karpenter"), "Karpenter", cluster, &p{Version: "1.14", NodeClasses: aClass}).Manifests()
	assert.Equal(t, []string{"subnets-untagged"}, st.Synth(t, app).WarningIDs())
}

func TestAutoscaler(t *testing.T) {
	t.Run("with a role of its own and the chart", func(t *testing.T) {
		app, stack, cluster := workers(t)
		a := autoscaler.New(stack, "Autoscaler", cluster, &autoscaler.Props{Kubectl: withKubectl(), ExtraHelmValues: `{"extraArgs": {"expander": "priority"}}`})
		assert.YAMLEq(t, `{autoDiscovery: {clusterName: prod}, image: {tag: v1.35.2}, rbac: {serviceAccount: {name: cluster-autoscaler}}, extraArgs: {expander: priority}}`, a.HelmValues())
		assembly := st.Synth(t, app)
		assert.Empty(t, assembly.Warnings)
		template := assembly.Templates["workers"]
		chart, policy := template.One(t, helmChart), template.One(t, "IAM::Policy", "Controller")
		assert.Contains(t, chart.Text("Values"), `"awsRegion":"${AWS::Region}"`)
		assert.Equal(t, a.ChartVersion(), chart.Text("Version"))
		assert.True(t, template.ComesAfter(chart, policy) && template.ComesAfter(chart, template.One(t, "EKS::PodIdentityAssociation")))
		for _, needed := range []string{"ec2:DescribeLaunchTemplateVersions", "eks:DescribeNodegroup", ":nodegroup/prod/*/*", "cluster-autoscaler/prod"} {
			assert.Contains(t, policy.JSON("PolicyDocument"), needed)
		}
	})
	t.Run("on a node role", func(t *testing.T) {
		for imds, warnings := range map[eks.IMDSAccess][]string{eks.IMDSPods: nil, eks.IMDSHostOnly: {"pods-cannot-reach-role"}} {
			app, stack, cluster := workers(t)
			eks.NewNodegroup(stack, "System", cluster, &props{IMDS: imds})
			autoscaler.New(stack, "Autoscaler", cluster, &autoscaler.Props{AttachToNodeRole: cluster.NodeRole()})
			assembly := st.Synth(t, app)
			assert.Equal(t, warnings, assembly.WarningIDs())
			assert.Empty(t, assembly.Templates["workers"].All("IAM::Role"))
			assert.Equal(t, []string{"${import:ekskit:prod:node-role-name}"}, assembly.Templates["workers"].One(t, "IAM::Policy").List("Roles"))
		}
	})
	t.Run("by version", func(t *testing.T) {
		for _, test := range []struct{ kubernetes, version, tag, warning string }{
			{"1.36", "", "v1.36.1", ""}, {"1.36", "v1.36.4", "v1.36.4", ""}, {"1.37", "", "v1.37.0", "autoscaler-version"},
			{"1.36", "1.35.2", "v1.35.2", "autoscaler-version"}, {"1.30", "", "v1.30.7", "autoscaler-misreads-taints"},
		} {
			app := st.App(t)
			stack := st.Stack(app, "addons")
			cluster := eks.ImportCluster(stack, "Cluster", &eks.ImportProps{Name: "prod", Version: test.kubernetes})
			values := autoscaler.New(stack, "Autoscaler", cluster, &autoscaler.Props{Version: test.version, OIDCProviderArn: oidcProvider}).HelmValues()
			assert.Contains(t, values, "tag: "+test.tag+"\n")
			assert.Contains(t, values, "role/cluster-autoscaler-prod\n")
			assert.Equal(t, test.warning, strings.Join(st.Synth(t, app).WarningIDs(), " "), fmt.Sprint(test))
		}
	})
}

func TestKubectlLivesInTheCallersStack(t *testing.T) {
	build := func(p *kubectl.Props) awscdk.App {
		app := st.App(t)
		cluster := prod(st.Stack(app, "cluster"), func(p *eks.ClusterProps) { p.EndpointAccess = eks.EndpointPrivateOnly })
		stack := st.Stack(app, "apps")
		kube := kubectl.New(stack, "Kubectl", cluster, p)
		kube.AddHelmChart(jsii.String("Added"), &awseksv2.HelmChartOptions{Chart: jsii.String("a")})
		// As another library would make it.
		awseksv2.NewKubernetesManifest(stack, jsii.String("Foreign"), &awseksv2.KubernetesManifestProps{Cluster: kube, Manifest: &[]*map[string]any{{"kind": "Namespace"}}})
		if p.WithAttributes {
			awscdk.NewCfnOutput(stack, jsii.String("Endpoint"), &awscdk.CfnOutputProps{Value: kube.ClusterEndpoint()})
			assert.Equal(t, oidcProvider, *kube.OpenIdConnectProvider().OpenIdConnectProviderArn())
		}
		return app
	}
	st.Warned(t, build(withKubectl()), "endpoint-unreachable")

	p := withKubectl()
	p.InVpc, p.WithAttributes, p.OIDCProviderArn = true, true, oidcProvider
	assembly := st.Synth(t, build(p))
	alone, _ := synthCluster(t, func(p *eks.ClusterProps) { p.EndpointAccess = eks.EndpointPrivateOnly })
	assert.Equal(t, alone.Text, assembly.Templates["cluster"].Text)
	assert.Equal(t, []string{"apps", "cluster"}, slices.Sorted(maps.Keys(assembly.Templates)))

	template := assembly.Templates["apps"]
	entry, handler := template.One(t, "EKS::AccessEntry"), template.One(t, "Lambda::Function", "Handler")
	assert.Equal(t, handler.Text("Role"), entry.Text("PrincipalArn"))
	assert.True(t, template.ComesAfter(template.One(t, helmChart), entry))
	assert.True(t, template.ComesAfter(template.One(t, kubeManifest), entry))
	assert.JSONEq(t, `{"SubnetIds": "Split(, ${ssm:/ekskit/prod/subnets/private})", "SecurityGroupIds": ["${import:ekskit:prod:security-group-id}"]}`, handler.JSON("VpcConfig"))
}

func TestIRSAThroughThePlatformsOwnProvider(t *testing.T) {
	build := func(provider bool) st.Assembly {
		app := st.App(t)
		platform := stacks.NewPlatform(app, "p", &stacks.PlatformProps{
			Cluster:         eks.ClusterProps{Name: "prod", Version: "1.35", Admins: []string{adminArn}, OIDCProvider: provider},
			NodegroupStacks: map[string]stacks.NodegroupStackProps{"nodes": {Nodegroups: map[string]props{"a": {}}}},
			Addons:          map[string]eks.AddonProps{"aws-ebs-csi-driver": {PodIdentities: []eks.PodIdentityProps{{ServiceAccount: "ebs-csi-controller-sa", IRSA: true}}}},
			Autoscaler:      &autoscaler.Props{IRSA: true, Kubectl: withKubectl()},
			Karpenter:       &karpenter.Props{Version: "1.14.1", IRSA: true},
		})
		assert.NotNil(t, platform.AddonsStack().Autoscaler().Kubectl())
		assert.Same(t, platform.Cluster().NodeRole(), platform.NodegroupStack("nodes").NodeRole())
		return st.Synth(t, app)
	}
	assembly := build(true)
	assert.Empty(t, assembly.Warnings)
	for _, stack := range []string{"p/addons", "p/karpenter"} {
		template := assembly.Templates[stack]
		assert.Empty(t, template.All("EKS::PodIdentityAssociation"), stack)
		assert.Regexp(t, `AssumeRoleWithWebIdentity.*oidc-provider/.*prod/oidc-issuer`, template.One(t, "IAM::Role", "ControllerRole").JSON("AssumeRolePolicyDocument"), stack)
	}
	assert.NotEmpty(t, assembly.Templates["p/addons"].One(t, "EKS::Addon").Text("ServiceAccountRoleArn"))
	assert.Contains(t, assembly.Templates["p/addons"].One(t, helmChart).Text("Values"), "role/cluster-autoscaler-prod")
	assert.Equal(t, []string{"oidc-provider-unseen"}, build(false).WarningIDs())
}

func TestKubectlWarnsOfAMissingProvider(t *testing.T) {
	app := st.App(t)
	kube := kubectl.New(st.Stack(app, "charts"), "Kubectl", prod(st.Stack(app, "cluster")), &kubectl.Props{NewLayer: withKubectl().NewLayer, IRSA: true})
	kube.AddServiceAccount(jsii.String("app"), nil)
	assert.Equal(t, []string{"oidc-provider-unseen"}, st.Synth(t, app).WarningIDs())
}
