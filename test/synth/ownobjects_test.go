package synth_test

import (
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseksv2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/assert"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/findings"
	"github.com/ekskit/ekskit/constructs/karpenter"
	"github.com/ekskit/ekskit/constructs/kubectl"
	"github.com/ekskit/ekskit/internal/values"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

// These tests show that real CDK objects reach the rules. The rules' own tests are in package rules.

func ownTemplate(stack awscdk.Stack, cluster eks.ICluster, p *awsec2.LaunchTemplateProps) {
	template := awsec2.NewLaunchTemplate(stack, jsii.String("Template"), p)
	eks.NewNodegroup(stack, "Nodes", cluster, &props{LaunchTemplate: eks.LaunchTemplate{ID: *template.LaunchTemplateId(), Version: *template.LatestVersionNumber()}})
}

func groupIn(stack awscdk.Stack, id string, vpc awsec2.IVpc) awsec2.SecurityGroup {
	return awsec2.NewSecurityGroup(stack, &id, &awsec2.SecurityGroupProps{Vpc: vpc})
}

// idsAt returns the ids of an app's findings, each after its path and field.
func idsAt(app awscdk.App) (found []string) {
	for _, f := range findings.InApp(app) {
		found = append(found, strings.Join(strings.Fields(f.Path+" "+f.Field+" "+f.ID), " "))
	}
	return found
}

func TestOwnTemplateIsReadWhole(t *testing.T) {
	app := st.App(t)
	home := st.Stack(app, "cluster")
	cluster := prod(home)
	script := awsec2.UserData_ForLinux(nil)
	script.AddCommands(jsii.String("echo " + *awscdk.Aws_REGION()))

	bad := st.Stack(app, "bad")
	ownTemplate(bad, cluster, &awsec2.LaunchTemplateProps{UserData: script, SecurityGroup: groupIn(bad, "Group", cluster.Vpc(bad))})

	wrapped := awsec2.NewMultipartUserData(nil)
	wrapped.AddUserDataPart(script, nil, nil)
	for _, stack := range []awscdk.Stack{home, st.Stack(app, "good")} {
		ownTemplate(stack, cluster, &awsec2.LaunchTemplateProps{UserData: wrapped, SecurityGroup: groupIn(stack, "Group", cluster.Vpc(stack))})
		stack.Node().FindChild(jsii.String("Template")).(awsec2.LaunchTemplate).AddSecurityGroup(cluster.SecurityGroup(stack))
	}
	st.Warned(t, app, "cluster-group-missing", "user-data-syntax")
	assert.ElementsMatch(t, []string{"bad/Nodes LaunchTemplate cluster-group-missing", "bad/Nodes LaunchTemplate.UserData user-data-syntax"}, idsAt(app))
}

func TestObjectsOfAnotherVpcOnEveryRoute(t *testing.T) {
	app := st.App(t)
	network := st.Stack(app, "network")
	other := awsec2.NewVpc(network, jsii.String("Other"), &awsec2.VpcProps{RestrictDefaultSecurityGroup: jsii.Bool(false), NatGateways: jsii.Number(1)})
	foreign, subnet := groupIn(network, "Foreign", other), *(*other.PrivateSubnets())[0].SubnetId()
	cluster := prod(st.Stack(app, "cluster"), func(p *eks.ClusterProps) { p.SecurityGroups = []awsec2.ISecurityGroup{foreign} })

	stack := st.Stack(app, "nodes")
	near := groupIn(stack, "Near", cluster.Vpc(stack))
	eks.NewNodegroup(stack, "Fine", cluster, &props{SecurityGroups: []awsec2.ISecurityGroup{near}})
	eks.NewNodegroup(stack, "Group", importProd(stack), &props{SecurityGroupIDs: []string{*foreign.SecurityGroupId()}})
	eks.NewNodegroup(stack, "Subnet", cluster, &props{Subnets: eks.SubnetSelection{IDs: []string{subnet}}})
	ownTemplate(stack, cluster, &awsec2.LaunchTemplateProps{SecurityGroup: groupIn(stack, "Far", other)})
	karpenter.New(stack, "Karpenter", cluster, &karpenter.Props{Version: "1.14.1", Kubectl: withKubectl(), NodeClasses: map[string]karpenter.NodeClass{
		"a": {ImageAlias: "al2023@latest", SecurityGroupIDs: []string{*near.SecurityGroupId()}, Spec: "subnetSelectorTerms: [{id: '" + subnet + "'}]"},
	}})
	st.Synth(t, app)
	assert.ElementsMatch(t, []string{
		"cluster/Cluster SecurityGroups other-vpc", "nodes/Group SecurityGroups other-vpc", "nodes/Subnet Subnets.IDs other-vpc",
		"nodes/Nodes LaunchTemplate other-vpc", "nodes/Nodes LaunchTemplate cluster-group-missing", `nodes/Karpenter NodeClasses["a"].Spec other-vpc`,
	}, idsAt(app))
}

const worker, registry, cni = "AmazonEKSWorkerNodePolicy", "AmazonEC2ContainerRegistryReadOnly", "AmazonEKS_CNI_Policy"

func managed(role awsiam.Role, names ...string) awsiam.Role {
	for _, name := range names {
		role.AddManagedPolicy(awsiam.ManagedPolicy_FromAwsManagedPolicyName(&name))
	}
	return role
}

func TestAnOwnNodeRoleGetsItsPermissionsByAnyRoute(t *testing.T) {
	app := st.App(t)
	stack := st.Stack(app, "cluster")
	cluster := prod(stack)
	enough := func() *[]awsiam.PolicyStatement {
		return &[]awsiam.PolicyStatement{allow("ec2:*", "*"), allow("ecr:BatchGetImage", "*")}
	}
	for id, give := range map[string]func(awsiam.Role){
		"Managed": func(r awsiam.Role) { managed(r, worker, registry, cni) },
		"Attached": func(r awsiam.Role) {
			r.AttachInlinePolicy(awsiam.NewPolicy(stack, new("A"), &awsiam.PolicyProps{Statements: enough()}))
		},
		"Named": func(r awsiam.Role) {
			awsiam.NewManagedPolicy(stack, new("B"), &awsiam.ManagedPolicyProps{Statements: enough(), Roles: &[]awsiam.IRole{r}})
		},
		"Granted":    func(r awsiam.Role) { managed(r, worker, cni).AddToPolicy(allow("ecr:*", "*")) },
		"NoRegistry": func(r awsiam.Role) { managed(r, worker, cni).AddToPolicy(allow("s3:GetObject", "*")) },
		"NoCNI":      func(r awsiam.Role) { managed(r, worker, registry) },
		"WrongPath":  func(r awsiam.Role) { managed(r, worker, registry, cni, "AmazonEBSCSIDriverPolicy") },
	} {
		role := roleFor(stack, id+"Role", "ec2.amazonaws.com")
		eks.NewNodeRole(stack, id, cluster, &eks.NodeRoleProps{ExistingRole: role, AccessEntry: eks.AccessEntryCreate})
		give(role)
	}
	st.Synth(t, app)
	assert.ElementsMatch(t, []string{
		"cluster/NoRegistry ExistingRole node-policies-missing", "cluster/NoCNI cni-without-permissions", "cluster/WrongPath ExistingRole policy-not-aws",
	}, idsAt(app))
}

func TestWhatStandsBesideAnObjectIsSeen(t *testing.T) {
	app := st.App(t)
	stack := st.Stack(app, "cluster")
	vpc := awsec2.NewVpc(stack, new("Vpc"), &awsec2.VpcProps{RestrictDefaultSecurityGroup: new(false), SubnetConfiguration: &[]*awsec2.SubnetConfiguration{
		{Name: new("Public"), SubnetType: awsec2.SubnetType_PUBLIC, MapPublicIpOnLaunch: new(false)}, {Name: new("Private"), SubnetType: awsec2.SubnetType_PRIVATE_WITH_EGRESS},
	}})
	for _, subnet := range *vpc.PrivateSubnets() {
		awsec2.NewCfnSubnetCidrBlock(subnet.(awsec2.PrivateSubnet), new("IPv6"), &awsec2.CfnSubnetCidrBlockProps{SubnetId: subnet.SubnetId(), Ipv6CidrBlock: new("2001:db8::/64")})
	}
	cluster := prod(stack, func(p *eks.ClusterProps) { p.Vpc, p.IPFamily = vpc, eks.IPv6 })
	eks.NewNodegroup(stack, "Private", cluster, nil)
	eks.NewNodegroup(stack, "Public", cluster, &props{Subnets: eks.SubnetSelection{IDs: []string{*(*vpc.PublicSubnets())[0].SubnetId()}}})
	eks.NewAddon(stack, "Ebs", cluster, &eks.AddonProps{Name: "aws-ebs-csi-driver"})
	eks.NewAddon(stack, "Efs", cluster, &eks.AddonProps{Name: "aws-efs-csi-driver"})
	awseksv2.NewCfnPodIdentityAssociation(stack, new("Association"), &awseksv2.CfnPodIdentityAssociationProps{
		ClusterName: new(cluster.Ref(stack)), Namespace: new("kube-system"), ServiceAccount: new("ebs-csi-controller-sa"), RoleArn: new(adminArn),
	})
	st.Synth(t, app)
	assert.ElementsMatch(t, []string{
		"cluster/Public Subnets.IDs public-subnet-no-address", "cluster/Public ipv6-unseen", "cluster/Efs PodIdentities addon-without-role",
	}, idsAt(app))
}

func TestAnOwnTemplateCountsForTaintsAndVersions(t *testing.T) {
	app := st.App(t)
	stack := st.Stack(app, "cluster")
	cluster := prod(stack)
	script, wrapped := awsec2.UserData_ForLinux(nil), awsec2.NewMultipartUserData(nil)
	script.AddCommands(new(`export KUBELET_EXTRA_ARGS="--register-with-taints=gpu=true:NoSchedule"`))
	wrapped.AddUserDataPart(script, nil, nil)
	template := awsec2.NewLaunchTemplate(stack, new("Template"), &awsec2.LaunchTemplateProps{UserData: wrapped, InstanceMetadataTags: new(true)})
	eks.NewNodegroup(stack, "Nodes", cluster, &props{LaunchTemplate: eks.LaunchTemplate{ID: *template.LaunchTemplateId(), Version: "1"}})
	eks.NewAddon(stack, "Dns", cluster, &eks.AddonProps{Name: "coredns"})
	st.Warned(t, app, "may-need-nodes", "template-refused") // version 1 need not have the tags
}

func TestOwnRolesAreReadWhole(t *testing.T) {
	app, stack, cluster := workers(t)
	eks.NewNodeRole(stack, "Fine", cluster, &eks.NodeRoleProps{ExistingRole: managed(roleFor(stack, "A", "ec2.amazonaws.com"), worker, registry), AccessEntry: eks.AccessEntryCreate})
	eks.NewNodeRole(stack, "NoEntry", cluster, &eks.NodeRoleProps{ExistingRole: managed(roleFor(stack, "B", "ec2.amazonaws.com"), worker, registry)})
	bare := managed(roleFor(stack, "C", "ec2.amazonaws.com"), "AmazonS3ReadOnlyAccess", registry)
	eks.NewNodeRole(stack, "ByArn", cluster, &eks.NodeRoleProps{ExistingRoleArn: *bare.RoleArn(), Name: *bare.RoleName(), AccessEntry: eks.AccessEntryNone})

	pods := awsiam.NewServicePrincipal(jsii.String("pods.eks.amazonaws.com"), nil)
	tagged := awsiam.NewRole(stack, jsii.String("D"), &awsiam.RoleProps{AssumedBy: pods.WithSessionTags(), RoleName: jsii.String("Web")})
	eks.NewPodIdentity(stack, "Tagged", cluster, &eks.PodIdentityProps{Namespace: "a", ServiceAccount: "a", ExistingRole: tagged})
	eks.NewPodIdentity(stack, "Again", cluster, &eks.PodIdentityProps{Namespace: "a", ServiceAccount: "b", ExistingRole: tagged})
	eks.NewPodIdentity(stack, "SameName", cluster, &eks.PodIdentityProps{Namespace: "a", ServiceAccount: "c", RoleName: "web"})
	untagged := roleFor(stack, "E", "pods.eks.amazonaws.com")
	eks.NewAddon(stack, "Ebs", cluster, &eks.AddonProps{Name: "aws-ebs-csi-driver", PodIdentities: []eks.PodIdentityProps{{ServiceAccount: "ebs-csi-controller-sa", ExistingRoleArn: *untagged.RoleArn()}}})

	assert.Contains(t, strings.Join(st.Synth(t, app).Warnings, "\n"), "workers/E does not seem to allow sts:TagSession")
	assert.ElementsMatch(t, []string{
		"workers/NoEntry AccessEntry entry-unstated", "workers/ByArn ExistingRole node-policies-missing", "workers/SameName name-may-collide",
		"workers/Ebs/Identity-ebs-csi-controller-sa ExistingRole role-trust",
	}, idsAt(app))
}

func TestManifestsAndChartsAreRead(t *testing.T) {
	build := func(add func(awseksv2.ICluster)) awscdk.App {
		app := st.App(t)
		cluster := prod(st.Stack(app, "cluster"), func(p *eks.ClusterProps) {
			p.Admins, p.CoreAddons.VpcCNI.Configuration = nil, `{"env": {"AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG": "true"}}`
		})
		add(kubectl.New(st.Stack(app, "apps"), "Kubectl", cluster, withKubectl()))
		return app
	}
	object := func(kind string, spec values.Tree) *values.Tree {
		return &values.Tree{"apiVersion": "v1", "kind": kind, "metadata": values.Tree{"name": "a", "namespace": *awscdk.Aws_REGION()}, "spec": spec}
	}
	// The function's own entry lets nobody log in.
	st.Warned(t, build(func(kube awseksv2.ICluster) {
		kube.AddManifest(jsii.String("Web"), object("Service", values.Tree{"type": "ClusterIP"}), object("ENIConfig", values.Tree{}))
	}), "no-admin")
	warnings := st.Warned(t, build(func(kube awseksv2.ICluster) {
		kube.AddManifest(jsii.String("Web"), object("Service", values.Tree{"type": "LoadBalancer"}))
		kube.AddHelmChart(jsii.String("Ingress"), &awseksv2.HelmChartOptions{Chart: jsii.String("a"), Values: &values.Tree{"service": values.Tree{"type": "LoadBalancer"}}})
	}), "no-admin", "eni-config-missing", "load-balancer-outside-stack")
	assert.Contains(t, warnings, "manifest-Web asks for a Service")
	assert.Contains(t, warnings, "chart-Ingress asks for a Service")
}

func TestKarpenterNeedsAGrantForItsDiskKey(t *testing.T) {
	const disk = "blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: 50Gi, kmsKeyID: '" + keyArn + "'}}]"
	app := st.App(t)
	build := func(id string, p karpenter.Props) *karpenter.Karpenter {
		stack := st.Stack(awscdk.NewStage(app, &id, nil), "karpenter")
		p.Version, p.NodeClasses = "1.14", map[string]karpenter.NodeClass{"a": {ImageAlias: "al2023@latest", Spec: disk}}
		k := karpenter.New(stack, "Karpenter", importProd(stack), &p)
		k.Manifests()
		return k
	}
	build("none", karpenter.Props{Statements: []awsiam.PolicyStatement{allow("kms:Decrypt", keyArn)}})
	build("statement", karpenter.Props{Statements: []awsiam.PolicyStatement{allow("kms:*", keyArn)}})
	build("existing", karpenter.Props{Statements: []awsiam.PolicyStatement{allow("kms:CreateGrant", keyArn)}, ExistingRoleArn: adminArn})
	build("grant", karpenter.Props{}).Controller().Grantee().AddToPrincipalPolicy(allow("kms:CreateGrant", keyArn))
	st.Synth(t, app)
	assert.Equal(t, []string{`none/karpenter/Karpenter NodeClasses["a"].Spec disk-key-policy`}, idsAt(app))
}
