package synth_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseks"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslogs"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/awsauth"
	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/findings"
	"github.com/ekskit/ekskit/constructs/karpenter"
	"github.com/ekskit/ekskit/constructs/kubectl"
	"github.com/ekskit/ekskit/internal/values"
	"github.com/ekskit/ekskit/internal/yamldoc"
	"github.com/ekskit/ekskit/stacks"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

const fargateProfile = "EKS::FargateProfile"

func selecting(namespaces ...string) *eks.FargateProfileProps {
	props := &eks.FargateProfileProps{}
	for _, namespace := range namespaces {
		props.Selectors = append(props.Selectors, eks.FargateSelector{Namespace: namespace})
	}
	return props
}

func selectingLabel(namespace, key, value string) *eks.FargateProfileProps {
	return &eks.FargateProfileProps{Selectors: []eks.FargateSelector{{Namespace: namespace, Labels: map[string]string{key: value}}}}
}

func TestFargateProfile(t *testing.T) {
	app, stack, cluster := workers(t)
	props := selecting("web", "apps")
	props.Tags, props.InlinePolicies = map[string]string{"team": "data"}, map[string]string{"logs": readObjects}
	eks.NewFargateProfile(stack, "Apps", cluster, props).Grantee().AddToPrincipalPolicy(allow("logs:PutLogEvents", "*"))
	assembly := st.Synth(t, app)
	assert.Empty(t, assembly.Warnings)

	template := assembly.Templates["workers"]
	profile, role, entry := template.One(t, fargateProfile), template.One(t, "IAM::Role"), template.One(t, "EKS::AccessEntry")
	assert.Nil(t, profile.Get("FargateProfileName"), "a fixed name would block every edit")
	assert.Equal(t, "Split(, ${ssm:/ekskit/prod/subnets/private})", profile.Text("Subnets"))
	assert.JSONEq(t, `[{"Namespace": "apps"}, {"Namespace": "web"}]`, profile.JSON("Selectors"), "sorted, since a new order would replace it")
	assert.JSONEq(t, `[{"Action": "sts:AssumeRole", "Effect": "Allow", "Principal": {"Service": "eks-fargate-pods.amazonaws.com"},
		"Condition": {"ArnLike": {"aws:SourceArn": "arn:${AWS::Partition}:eks:${AWS::Region}:${AWS::AccountId}:fargateprofile/prod/*"}}}]`, role.JSON("AssumeRolePolicyDocument.Statement"))
	assert.Equal(t, []string{awsPolicy + "AmazonEKSFargatePodExecutionRolePolicy"}, role.List("ManagedPolicyArns"))
	assert.Equal(t, []string{"FARGATE_LINUX", profile.Text("PodExecutionRoleArn")}, []string{entry.Text("Type"), entry.Text("PrincipalArn")})
	assert.True(t, template.ComesAfter(profile, entry))
	assert.True(t, template.ComesAfter(profile, template.One(t, "IAM::Policy", "logs")))
	assert.Len(t, template.All("IAM::Policy"), 2)
	assert.Equal(t, role.JSON("Tags"), profile.JSON("Tags"))
}

func TestFargateProfileInTheClustersStackWaitsForTheRoutes(t *testing.T) {
	app := st.App(t)
	stack := st.Stack(app, "cluster")
	eks.NewFargateProfile(stack, "Apps", prod(stack), selecting("apps"))
	template := st.Synth(t, app).Templates["cluster"]
	profile := template.One(t, fargateProfile)
	assert.Regexp(t, `^\[\$\{ClusterVpcPrivate1\w+\} \$\{ClusterVpcPrivate2\w+\} \$\{ClusterVpcPrivate3\w+\}\]$`, profile.Text("Subnets"))
	for _, route := range template.All("EC2::Route") {
		assert.True(t, template.ComesAfter(profile, route), route.ID)
	}
}

func TestFargateProfilesTakeTurns(t *testing.T) {
	app := st.App(t)
	first, second, third := st.Stack(app, "first"), st.Stack(app, "second"), st.Stack(app, "third")
	add := func(scope constructs.Construct, id string) *eks.FargateProfile {
		return eks.NewFargateProfile(scope, id, importProd(constructs.NewConstruct(scope, jsii.String("For"+id))), selecting(strings.ToLower(id)))
	}
	a, b := add(first, "A"), add(first, "B")
	add(first, "C")
	add(awscdk.NewNestedStack(first, jsii.String("Inner"), nil), "D")
	a.Node().AddDependency(b) // against the order of declaration
	add(second, "E")
	add(third, "F")
	second.AddStackDependency(third, nil)
	other := st.Stack(app, "other")
	eks.NewFargateProfile(other, "G", eks.ImportCluster(other, "Dev", &eks.ImportProps{Name: "dev", Version: "1.35"}), selecting("a"))

	assembly := st.Synth(t, app)
	template := assembly.Templates["first"]
	line := append(template.All(fargateProfile), template.One(t, "CloudFormation::Stack"))
	require.Len(t, line, 4)
	for i, one := range line {
		for _, another := range line[:i] {
			assert.NotEqual(t, template.ComesAfter(one, another), template.ComesAfter(another, one), "%s and %s", one.ID, another.ID)
		}
	}
	assert.Equal(t, map[string][]string{"first": nil, "third": {"first"}, "second": {"third"}, "other": nil}, assembly.Dependencies)
}

func TestTurnsGiveWayToWaitingForCompute(t *testing.T) {
	app := st.App(t)
	cluster := prod(st.Stack(app, "cluster"))
	addons := stacks.NewAddonsStack(app, "addons", cluster, &stacks.AddonsStackProps{Addons: map[string]eks.AddonProps{"coredns": {Configuration: onFargate}}})
	eks.NewFargateProfile(addons, "Apps", cluster, selecting("apps"))
	eks.NewFargateProfile(st.Stack(app, "system"), "System", cluster, selecting("kube-system"))
	assembly := st.Synth(t, app)
	assert.Empty(t, assembly.Warnings)
	assert.Equal(t, []string{"cluster", "system"}, assembly.Dependencies["addons"])
}

const onFargate = `{"computeType": "Fargate"}`

// fargateOnly is a cluster with profiles and no nodegroup. It returns the stack of the profiles.
func fargateOnly(t *testing.T, profiles ...*eks.FargateProfileProps) (awscdk.App, awscdk.Stack, eks.ICluster) {
	t.Helper()
	app := st.App(t)
	cluster, stack := prod(st.Stack(app, "cluster"), func(p *eks.ClusterProps) { p.OIDCProvider = true }), st.Stack(app, "fargate")
	for i, props := range profiles {
		eks.NewFargateProfile(stack, fmt.Sprint("Profile", i), cluster, props)
	}
	return app, stack, cluster
}

func TestAProfileIsComputeForThePodsThatItSelects(t *testing.T) {
	for _, c := range []struct {
		profile       *eks.FargateProfileProps
		configuration string
		want          []string
	}{
		{selectingLabel("kube-system", "k8s-app", "kube-dns"), onFargate, nil},
		{selecting("kube-*"), "computeType: fargate", nil},
		{selecting("kube-system"), "", []string{"coredns-compute-type"}},
		{selectingLabel("kube-system", "k8s-app", "coredns"), onFargate, []string{"fargate-without-dns", "may-need-nodes"}},
		{selectingLabel("kube-system", "on", "fargate"), "{computeType: Fargate, podLabels: {'on': fargate}}", nil},
		{selecting("apps"), onFargate, []string{"fargate-without-dns", "may-need-nodes"}},
	} {
		app, stack, cluster := fargateOnly(t, c.profile)
		eks.NewAddon(stack, "Dns", cluster, &eks.AddonProps{Name: "coredns", Configuration: c.configuration})
		assembly := st.Synth(t, app)
		assert.Equal(t, c.want, assembly.WarningIDs(), "%+v", c)
		template := assembly.Templates["fargate"]
		assert.True(t, template.ComesAfter(template.One(t, "EKS::Addon"), template.One(t, fargateProfile)))
	}

	app, stack, cluster := fargateOnly(t, selecting("apps"))
	eks.NewNodegroup(stack, "Nodes", cluster, nil)
	st.Warned(t, app)
}

func TestKarpenterOnFargate(t *testing.T) {
	for want, props := range map[string]karpenter.Props{
		"":                     {IRSA: true, ExtraHelmValues: "dnsPolicy: Default"},
		"fargate-without-dns":  {IRSA: true},
		"fargate-pod-identity": {ExtraHelmValues: "dnsPolicy: Default"},
	} {
		app, _, cluster := fargateOnly(t, selectingLabel("kube-system", "app.kubernetes.io/name", "karpenter"))
		props.Version, props.Kubectl = "1.14.1", withKubectl()
		stacks.NewKarpenterStack(app, "karpenter", cluster, &stacks.KarpenterStackProps{Karpenter: props})
		assembly := st.Synth(t, app)
		assert.Equal(t, want, strings.Join(assembly.WarningIDs(), " "))
		assert.Contains(t, assembly.Dependencies["karpenter"], "fargate")
	}
}

func TestPodIdentityOnFargate(t *testing.T) {
	for _, c := range []struct {
		profile  *eks.FargateProfileProps
		identity eks.PodIdentityProps
		warns    bool
	}{
		{selecting("apps"), eks.PodIdentityProps{Namespace: "apps", ServiceAccount: "web"}, true},
		{selecting("app?"), eks.PodIdentityProps{Namespace: "apps", ServiceAccount: "web"}, true},
		{selectingLabel("apps", "on", "fargate"), eks.PodIdentityProps{Namespace: "apps", ServiceAccount: "web"}, true},
		{selecting("apps"), eks.PodIdentityProps{Namespace: "apps", ServiceAccount: "web", IRSA: true}, false},
		{selecting("apps"), eks.PodIdentityProps{Namespace: "jobs", ServiceAccount: "web"}, false},
		{selecting("kube-system"), eks.PodIdentityProps{Namespace: "kube-system", ServiceAccount: "ebs-csi-controller-sa"}, true},
		{selectingLabel("kube-system", "k8s-app", "kube-dns"), eks.PodIdentityProps{Namespace: "kube-system", ServiceAccount: "ebs-csi-controller-sa"}, false},
		{selecting("kube-system"), eks.PodIdentityProps{Namespace: "kube-system", ServiceAccount: "aws-node"}, false},
	} {
		app, stack, cluster := workers(t)
		eks.NewNodegroup(stack, "Nodes", cluster, nil)
		eks.NewPodIdentity(stack, "Identity", cluster, &c.identity)
		eks.NewFargateProfile(stack, "Profile", cluster, c.profile)
		if c.warns {
			assert.Contains(t, st.Warned(t, app, "fargate-pod-identity"), "Set IRSA")
		} else {
			st.Warned(t, app)
		}
	}
}

func TestProfilesAreJudgedTogether(t *testing.T) {
	build := func(profiles ...*eks.FargateProfileProps) awscdk.App {
		app, stack, cluster := workers(t)
		for i, props := range profiles {
			eks.NewFargateProfile(stack, fmt.Sprint("Profile", i), cluster, props)
		}
		return app
	}
	st.Warned(t, build(selecting("team-*"), selectingLabel("team-a", "a", "b")), "fargate-overlap")
	st.Warned(t, build(selectingLabel("apps", "a", "b"), selectingLabel("apps", "a", "c")))

	var many []*eks.FargateProfileProps
	for i := range 11 {
		many = append(many, selecting(fmt.Sprint("team", i)))
	}
	st.Warned(t, build(many[:10]...))
	st.Warned(t, build(many...), "eks-quota")

	sharing := func(namespace string, entry eks.AccessEntryChoice) *eks.FargateProfileProps {
		props := selecting(namespace)
		props.ExistingRoleArn, props.AccessEntry = pathedRole, entry
		return props
	}
	assert.Empty(t, st.Synth(t, build(sharing("a", ""), sharing("b", ""))).Templates["workers"].All("EKS::AccessEntry"))
	st.Refused(t, build(sharing("a", eks.AccessEntryCreate), sharing("b", eks.AccessEntryCreate)), "already-declared")
}

func TestWhereAProfileCannotRun(t *testing.T) {
	for region, want := range map[string][]string{"us-gov-west-1": {"fargate-region"}, "cn-north-1": nil} {
		app := st.App(t)
		stack := st.StackIn(app, "workers", account, region)
		eks.NewFargateProfile(stack, "Apps", importProd(stack), selecting("apps"))
		require.NoError(t, stacks.Synth(app))
		var ids []string // CDK's validator has its own opinion of the region
		for _, finding := range findings.InApp(app) {
			ids = append(ids, finding.ID)
		}
		assert.Equal(t, want, ids, region)
	}
	for i, want := range [][]string{nil, {"fargate-public-subnet"}} {
		app := st.App(t)
		stack, props := st.Stack(app, "workers"), selecting("apps")
		props.Subnets.IDs = []string{twoSubnets[i].ID}
		cluster := eks.ClusterFromAttributes(stack, "Cluster", &eks.ClusterAttributes{Name: "prod", Version: "1.35", PrivateSubnets: twoSubnets[:1], PublicSubnets: twoSubnets[1:]})
		eks.NewFargateProfile(stack, "Apps", cluster, props)
		st.Warned(t, app, want...)
	}

	app, stack, cluster := workers(t)
	props := selecting("apps")
	props.ExistingRole = roleFor(stack, "Own", "ec2.amazonaws.com")
	eks.NewFargateProfile(stack, "Apps", cluster, props)
	st.Warned(t, app, "node-policies-missing", "role-trust")
}

func TestFargateOnAClusterWithOnlyAwsAuth(t *testing.T) {
	build := func(mapped bool) st.Assembly {
		app := st.App(t)
		stack := st.Stack(app, "cluster")
		cluster := awsauth.ClusterFromCDK(stack, "Shared", legacyCluster(stack, awseks.AuthenticationMode_CONFIG_MAP), &legacyProps)
		if mapped {
			awsauth.NewFargateProfile(stack, "Apps", cluster, selecting("apps"))
		} else {
			eks.NewFargateProfile(stack, "Apps", cluster, selecting("apps"))
		}
		return st.Synth(t, app)
	}
	assert.Contains(t, build(false).WarningIDs(), "aws-auth-unmapped")
	mapped := build(true)
	assert.NotContains(t, mapped.WarningIDs(), "aws-auth-unmapped")
	template := mapped.Templates["cluster"]
	assert.Empty(t, template.All("EKS::AccessEntry"))
	assert.Regexp(t, `role/\$\{AppsRole\w+\}.*system:node:\{\{SessionName\}\}.*system:node-proxier`, template.One(t, "Custom::AWSCDK-EKS-KubernetesResource", "AwsAuth").Text("Manifest"))
}

// applied returns the warnings about one manifest, in the stack and on the cluster that are given.
func applied(t *testing.T, app awscdk.App, stack awscdk.Stack, cluster eks.ICluster, yaml string) []string {
	t.Helper()
	object := values.Read(yaml, yamldoc.Kubectl).Tree
	kubectl.New(stack, "Kubectl", cluster, withKubectl()).AddManifest(jsii.String("Object"), &object)
	return st.Synth(t, app).WarningIDs()
}

func TestManifestsThatFargateCannotRun(t *testing.T) {
	deployment := func(namespace, spec string) string {
		return "{apiVersion: apps/v1, kind: Deployment, metadata: {name: a, namespace: " + namespace + "}, spec: {template: {spec: " + spec + "}}}"
	}
	logging := func(data string) string {
		return "{apiVersion: v1, kind: ConfigMap, metadata: {name: aws-logging, namespace: aws-observability}, data: {" + data + "}}"
	}
	for yaml, want := range map[string]string{
		deployment("apps", "{containers: [{ports: [{containerPort: 80}]}]}"):                                           "",
		deployment("apps", "{hostNetwork: true}"):                                                                      "fargate-pod-unfit",
		deployment("jobs", "{hostNetwork: true}"):                                                                      "",
		deployment("apps", "{containers: [{securityContext: {privileged: true}}]}"):                                    "fargate-pod-unfit",
		deployment("apps", "{containers: [{resources: {limits: {nvidia.com/gpu: 1}}}]}"):                               "fargate-pod-unfit",
		"{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: a}}":                                                  "fargate-pod-unfit",
		logging("output.conf: " + strings.Repeat("a", 5300)):                                                           "",
		logging("output.conf: " + strings.Repeat("a", 5301)):                                                           "fargate-logging",
		logging("input.conf: a"):                                                                                       "fargate-logging",
		"{apiVersion: v1, kind: Namespace, metadata: {name: aws-observability}}":                                       "fargate-logging",
		"{apiVersion: v1, kind: Namespace, metadata: {name: aws-observability, labels: {aws-observability: enabled}}}": "",
	} {
		app, stack, cluster := fargateOnly(t, selecting("apps", "kube-system"))
		eks.NewAddon(stack, "Dns", cluster, &eks.AddonProps{Name: "coredns", Configuration: onFargate})
		assert.Equal(t, want, strings.Join(applied(t, app, stack, cluster, yaml), " "), "%.150s", yaml)
	}
}

func TestAProfileCannotShareItsRoleWithNodes(t *testing.T) {
	for arn, shared := range map[string]bool{pathedRole: true, adminArn: false} {
		app, stack, cluster := workers(t)
		props := selecting("apps")
		props.ExistingRoleArn = arn
		eks.NewFargateProfile(stack, "Apps", cluster, props)
		eks.NewNodegroup(stack, "Nodes", cluster, &eks.NodegroupProps{NodeRole: eks.NewNodeRole(stack, "Role", cluster, &eks.NodeRoleProps{ExistingRoleArn: pathedRole})})
		if shared {
			st.Refused(t, app, "fargate-shared-role")
		} else {
			st.Warned(t, app)
		}
	}
}

func TestWhatNeedsComputeWaitsForCoreDNSOnFargate(t *testing.T) {
	app := st.App(t)
	cluster := prod(st.Stack(app, "cluster"), func(p *eks.ClusterProps) { p.OIDCProvider = true })
	stacks.NewKarpenterStack(app, "karpenter", cluster, &stacks.KarpenterStackProps{Karpenter: karpenter.Props{Version: "1.14.1", Namespace: "karpenter", IRSA: true, Kubectl: withKubectl()}})
	stacks.NewAddonsStack(app, "addons", cluster, &stacks.AddonsStackProps{Addons: map[string]eks.AddonProps{"coredns": {Configuration: "computeType: Fargate"}, "metrics-server": {}}})
	stacks.NewNodegroupStack(app, "fargate", cluster, &stacks.NodegroupStackProps{FargateProfiles: map[string]eks.FargateProfileProps{"system": *selecting("kube-system", "karpenter")}})
	assembly := st.Synth(t, app)
	assert.Empty(t, assembly.Warnings)
	assert.Equal(t, []string{"addons", "cluster", "fargate"}, assembly.Dependencies["karpenter"])
	addons := assembly.Templates["addons"]
	assert.True(t, addons.ComesAfter(addons.One(t, "EKS::Addon", "metrics"), addons.One(t, "EKS::Addon", "coredns")))
}

func TestAGrantThatPutsAProfileAfterItsPodsIsNamed(t *testing.T) {
	app := st.App(t)
	cluster := prod(st.Stack(app, "cluster"))
	addons := stacks.NewAddonsStack(app, "addons", cluster, &stacks.AddonsStackProps{Addons: map[string]eks.AddonProps{"coredns": {Configuration: "computeType: Fargate"}}})
	profile := eks.NewFargateProfile(st.Stack(app, "fargate"), "System", cluster, selecting("kube-system"))
	awslogs.NewLogGroup(addons, jsii.String("Logs"), nil).GrantWrite(profile.Grantee())
	assert.Contains(t, st.Warned(t, app, "may-need-nodes"), "The stack of fargate/System depends on this one")
}

func TestAProfilesNameComesFromItsArn(t *testing.T) {
	app, stack, cluster := workers(t)
	name := eks.NewFargateProfile(stack, "Apps", cluster, selecting("apps")).Name()
	awscdk.NewCfnOutput(stack, jsii.String("Name"), &awscdk.CfnOutputProps{Value: &name})
	assert.Regexp(t, `(?s)"Fn::Select": \[\s*2,.*"Fn::Split": \[\s*"/",.*"Arn"`, st.Synth(t, app).Templates["workers"].Text)
}
