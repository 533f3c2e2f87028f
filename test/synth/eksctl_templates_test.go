package synth_test

import (
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/kubectl"
	"github.com/ekskit/ekskit/stacks"
	"github.com/ekskit/ekskit/stacks/eksctl"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

const (
	eksctlHeader = "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata: {name: prod, region: us-east-1, version: '1.35'}"
	oneGroup     = "\nmanagedNodeGroups: [{name: web, privateNetworking: true}]"
	fileBoundary = "arn:aws:iam::111122223333:policy/limit"
	existingVpc  = `
vpc:
  id: vpc-0123456789abcdef0
  cidr: 10.0.0.0/16
  subnets:
    private:
      us-east-1a: {id: subnet-0123456789abcdef0}
      us-east-1b: {id: subnet-0123456789abcdef1}
      more: {id: subnet-0123456789abcdef2, az: us-east-1b}`
)

// synthFile returns the templates by their keys in the platform.
func synthFile(t *testing.T, options eksctl.Options, file string) (map[string]st.Template, st.Assembly) {
	t.Helper()
	config, err := options.Parse("cluster.yaml", []byte(file))
	require.NoError(t, err)
	app := st.App(t)
	config.NewPlatform(app)
	assembly, templates := st.Synth(t, app), map[string]st.Template{}
	for path, template := range assembly.Templates {
		templates[strings.TrimPrefix(path, config.ID+"/")] = template
	}
	return templates, assembly
}

func withTestLayer(t *testing.T) eksctl.Options {
	t.Helper()
	return eksctl.Options{Kubectl: &kubectl.Props{LayerFile: softwareLayerFile(t)}}
}

func textOfEach(resources []st.Resource, path string) (found []string) {
	for _, resource := range resources {
		found = append(found, resource.Text(path))
	}
	return found
}

func TestEksctlSelfManagedGroups(t *testing.T) {
	templates, assembly := synthFile(t, eksctl.Options{}, eksctlHeader+`
nodeGroups:
  - name: mixed
    minSize: 0
    maxSize: 6
    privateNetworking: true
    instancesDistribution:
      instanceTypes: [m7i.large, m6i.large]
      onDemandBaseCapacity: 1
      onDemandPercentageAboveBaseCapacity: 25
      maxPrice: 0.017
      spotInstancePools: 2
      capacityRebalance: true
    labels: {tier: batch}
    taints: {batch: "true:NoSchedule"}
    preBootstrapCommands: [echo before]
    kubeletExtraConfig: {kubeReserved: {cpu: 300m}}
    maxInstanceLifetime: 172800
    iam: {withAddonPolicies: {autoScaler: true}}
  - name: given
    desiredCapacity: 3
    iam:
      instanceProfileARN: arn:aws:iam::111122223333:instance-profile/nodes
      instanceRoleARN: arn:aws:iam::111122223333:role/eks/nodes
  - name: sharing
    iam: {instanceRoleARN: "arn:aws:iam::111122223333:role/eks/nodes"}`)
	assert.Empty(t, templates["nodegroup-mixed"].All("EKS::Nodegroup"))
	assert.Equal(t, []string{"prod/cluster"}, assembly.Dependencies["prod/nodegroup-given"], "the entry comes before the nodes")

	mixed := templates["nodegroup-mixed"]
	group := mixed.One(t, "AutoScaling::AutoScalingGroup")
	assert.Equal(t, []string{"0", "", "6"}, []string{group.Text("MinSize"), group.Text("DesiredCapacity"), group.Text("MaxSize")})
	assert.JSONEq(t, `{"OnDemandAllocationStrategy": "prioritized", "OnDemandBaseCapacity": 1, "OnDemandPercentageAboveBaseCapacity": 25,
		"SpotAllocationStrategy": "lowest-price", "SpotInstancePools": 2, "SpotMaxPrice": "0.017"}`, group.JSON("MixedInstancesPolicy.InstancesDistribution"))
	assert.JSONEq(t, `[{"InstanceType": "m7i.large"}, {"InstanceType": "m6i.large"}]`, group.JSON("MixedInstancesPolicy.LaunchTemplate.Overrides"))
	assert.Equal(t, true, group.Get("CapacityRebalance"))
	assert.Equal(t, "172800", group.Text("MaxInstanceLifetime"))
	assert.Contains(t, group.Text("VPCZoneIdentifier"), "subnets/private")
	assert.Regexp(t, `cluster-autoscaler/enabled.*node-template/label/tier.*node-template/taint/batch.*cluster-autoscaler/prod`, group.JSON("Tags"))
	assert.Regexp(t, `(?s)echo before.*apiServerEndpoint: "\$\{ssm:/ekskit/prod/endpoint}.*nodegroup-name=mixed,tier=batch.*--register-with-taints=batch=true:NoSchedule.*kubeReserved:\s+cpu: 300m`,
		mixed.One(t, "EC2::LaunchTemplate").Text("LaunchTemplateData.UserData"))
	assert.True(t, mixed.ComesAfter(group, mixed.One(t, "EKS::AccessEntry")))

	given, sharing := templates["nodegroup-given"], templates["nodegroup-sharing"]
	assert.Len(t, given.Resources, 2, "a launch template and a group, with no role, profile or entry")
	assert.Equal(t, "arn:aws:iam::111122223333:instance-profile/nodes", given.One(t, "EC2::LaunchTemplate").Text("LaunchTemplateData.IamInstanceProfile.Arn"))
	fixed := given.One(t, "AutoScaling::AutoScalingGroup")
	assert.Equal(t, "3", fixed.Text("DesiredCapacity"))
	assert.Nil(t, fixed.Get("MixedInstancesPolicy"))
	assert.NotContains(t, fixed.JSON("Tags"), "cluster-autoscaler")
	assert.Equal(t, []string{"nodes"}, sharing.One(t, "IAM::InstanceProfile").List("Roles"))
	assert.Empty(t, sharing.All("IAM::Role"))
	assert.Empty(t, sharing.All("EKS::AccessEntry"))
	entry := templates["cluster"].One(t, "EKS::AccessEntry", "Accessnodes")
	assert.Equal(t, []string{pathedRole, "EC2_LINUX"}, []string{entry.Text("PrincipalArn"), entry.Text("Type")})
}

func TestEksctlFargateRunsCoreDNS(t *testing.T) {
	templates, assembly := synthFile(t, eksctl.Options{}, eksctlHeader+`
fargateProfiles:
  - name: system
    selectors: [{namespace: kube-system}]
  - name: shop
    podExecutionRoleARN: arn:aws:iam::111122223333:role/pods
    selectors: [{namespace: shop, labels: {size: small}}]`)
	system, shop := templates["fargate-system"], templates["fargate-shop"]
	profile := system.One(t, "EKS::FargateProfile")
	assert.JSONEq(t, `[{"Namespace": "kube-system"}]`, profile.JSON("Selectors"))
	assert.Contains(t, profile.Text("Subnets"), "subnets/private")
	assert.True(t, system.ComesAfter(profile, system.One(t, "IAM::Role")))
	assert.JSONEq(t, `[{"Namespace": "shop", "Labels": [{"Key": "size", "Value": "small"}]}]`, shop.One(t, "EKS::FargateProfile").JSON("Selectors"))
	assert.Equal(t, "arn:aws:iam::111122223333:role/pods", shop.One(t, "EKS::FargateProfile").Text("PodExecutionRoleArn"))
	assert.Empty(t, shop.All("IAM::Role"))

	assert.JSONEq(t, `{"computeType": "Fargate"}`, templates["addons"].One(t, "EKS::Addon", "coredns").Text("ConfigurationValues"))
	assert.Contains(t, assembly.Dependencies["prod/addons"], "prod/fargate-system")
	assert.Contains(t, assembly.Dependencies["prod/fargate-system"], "prod/fargate-shop", "EKS creates one profile at a time")
	assert.NotContains(t, assembly.WarningIDs(), "may-need-nodes")
}

func TestEksctlAutoMode(t *testing.T) {
	const autoMode = eksctlHeader + "\nautoModeConfig: {enabled: true}"
	for name, c := range map[string]struct {
		file        string
		core, later []string
	}{
		"alone":       {autoMode, nil, []string{"metrics-server"}},
		"with groups": {autoMode + oneGroup, []string{"vpc-cni", "kube-proxy", "eks-pod-identity-agent"}, []string{"coredns", "metrics-server"}},
	} {
		t.Run(name, func(t *testing.T) {
			templates, assembly := synthFile(t, eksctl.Options{}, c.file)
			home := templates["cluster"]
			cluster := home.One(t, "EKS::Cluster")
			assert.JSONEq(t, `{"Enabled": true, "NodePools": ["general-purpose", "system"], "NodeRoleArn": "${`+home.One(t, "IAM::Role", "AutoModeRole").ID+`.Arn}"}`, cluster.JSON("ComputeConfig"))
			assert.Equal(t, false, cluster.Get("BootstrapSelfManagedAddons"))
			assert.ElementsMatch(t, c.core, textOfEach(home.All("EKS::Addon"), "AddonName"))
			assert.ElementsMatch(t, c.later, textOfEach(templates["addons"].All("EKS::Addon"), "AddonName"))
			assert.NotContains(t, assembly.WarningIDs(), "may-need-nodes")
		})
	}
}

const serviceAccounts = eksctlHeader + oneGroup + `
iam:
  withOIDC: true
  serviceAccounts:
    - metadata: {name: reader, namespace: shop, labels: {team: web}}
      attachPolicyARNs: [arn:aws:iam::aws:policy/AmazonS3ReadOnlyAccess]
    - metadata: {name: writer, namespace: shop}
      attachRoleARN: arn:aws:iam::111122223333:role/pods
    - metadata: {name: scaler, namespace: kube-system}
      roleOnly: true
      roleName: scaler
      wellKnownPolicies: {autoScaler: true}`

const kubernetesObject = "Custom::AWSCDK-EKS-KubernetesResource"

// trustedClaims returns what a role's IRSA trust requires, which a custom resource holds.
func trustedClaims(t *testing.T, template st.Template, role st.Resource) string {
	t.Helper()
	statement := "AssumeRolePolicyDocument.Statement.0."
	require.Equal(t, "sts:AssumeRoleWithWebIdentity", role.Text(statement+"Action"))
	claims := strings.TrimSuffix(strings.TrimPrefix(role.Text(statement+"Condition.StringEquals"), "${"), ".Value}")
	return template.Resources[claims].Text("Value")
}

// roleOutputs returns the logical ids of the roles whose ARNs are outputs.
func roleOutputs(template st.Template) (ids []string) {
	for _, role := range template.All("IAM::Role") {
		for _, output := range template.Outputs {
			if strings.Contains(fmt.Sprint(output.Value), role.ID+" Arn") {
				ids = append(ids, role.ID)
			}
		}
	}
	return ids
}

func TestEksctlServiceAccountsFollowTheirNamespaceAndRole(t *testing.T) {
	templates, _ := synthFile(t, withTestLayer(t), serviceAccounts)
	addons := templates["addons"]
	role, scaler := addons.One(t, "IAM::Role", "reader"), addons.One(t, "IAM::Role", "scaler")
	assert.Contains(t, trustedClaims(t, addons, role), `:sub":"system:serviceaccount:shop:reader"`)
	assert.Equal(t, []string{awsPolicy + "AmazonS3ReadOnlyAccess"}, role.List("ManagedPolicyArns"))
	assert.Equal(t, "scaler", scaler.Text("RoleName"))
	assert.Empty(t, addons.All("EKS::PodIdentityAssociation"))

	assert.Len(t, addons.All(kubernetesObject), 3, "one namespace for both accounts, and nothing for roleOnly")
	namespace, reader, writer := addons.One(t, kubernetesObject, "Namespaceshop"), addons.One(t, kubernetesObject, "reader"), addons.One(t, kubernetesObject, "writer")
	assert.JSONEq(t, `[{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop"}}]`, namespace.Text("Manifest"))
	assert.JSONEq(t, `[{"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "reader", "namespace": "shop", "labels": {"team": "web"},
		"annotations": {"eks.amazonaws.com/role-arn": "${`+role.ID+`.Arn}"}}}]`, reader.Text("Manifest"))
	assert.Contains(t, writer.Text("Manifest"), `"eks.amazonaws.com/role-arn":"arn:aws:iam::111122223333:role/pods"`)
	assert.Equal(t, []string{"Retain", "Delete", "Delete"}, []string{namespace.DeletionPolicy, reader.DeletionPolicy, writer.DeletionPolicy})
	assert.True(t, addons.ComesAfter(reader, namespace))
	assert.True(t, addons.ComesAfter(writer, namespace))
	assert.Equal(t, []string{scaler.ID}, roleOutputs(addons))
}

func TestEksctlServiceAccountsGetNoWarningAboutTheirOwnRoles(t *testing.T) {
	_, assembly := synthFile(t, withTestLayer(t), serviceAccounts)
	assert.Equal(t, []string{"eksctl-default-differs", "eksctl-namespace", "no-admin", "zones-unnamed"}, assembly.WarningIDs(), assembly.Warnings)
}

func TestEksctlServiceAccountsWithoutKubectlGiveOutputs(t *testing.T) {
	templates, assembly := synthFile(t, eksctl.Options{}, serviceAccounts)
	addons := templates["addons"]
	assert.Empty(t, addons.All(kubernetesObject))
	assert.Equal(t, []string{addons.One(t, "IAM::Role", "reader").ID, addons.One(t, "IAM::Role", "scaler").ID}, roleOutputs(addons))
	assert.Regexp(t, `(?s)shop/reader is not created.*shop/writer is not created`, strings.Join(assembly.Warnings, "\n"))
}

const accountsOfAddons = eksctlHeader + oneGroup + `
addons: [{name: vpc-cni}, {name: aws-ebs-csi-driver}]
iam:
  withOIDC: true
  serviceAccounts:
    - metadata: {name: aws-node, namespace: kube-system}
      roleName: cni
      attachPolicyARNs: [arn:aws:iam::aws:policy/AmazonEKS_CNI_Policy]
    - metadata: {name: ebs-csi-controller-sa, namespace: kube-system}
      roleName: disks
      wellKnownPolicies: {ebsCSIController: true}`

func TestEksctlAddonsTakeTheRolesOfTheirServiceAccounts(t *testing.T) {
	templates, _ := synthFile(t, withTestLayer(t), accountsOfAddons)
	for _, c := range []struct{ stack, addon, account, role string }{{"cluster", "VpcCni", "aws-node", "cni"}, {"addons", "ebs", "ebs-csi-controller-sa", "disks"}} {
		template := templates[c.stack]
		addon, role := template.One(t, "EKS::Addon", c.addon), template.One(t, "IAM::Role", c.addon)
		assert.Equal(t, c.role, role.Text("RoleName"))
		assert.Equal(t, "${"+role.ID+".Arn}", addon.Text("ServiceAccountRoleArn"))
		assert.Nil(t, addon.Get("PodIdentityAssociations"))
		assert.Contains(t, trustedClaims(t, template, role), "system:serviceaccount:kube-system:"+c.account)
		assert.Empty(t, template.All(kubernetesObject), "the add-on creates the account")
	}
	assert.Empty(t, roleOutputs(templates["addons"]))
	assert.NotContains(t, templates["nodegroup-web"].One(t, "IAM::Role").List("ManagedPolicyArns"), awsPolicy+"AmazonEKS_CNI_Policy")
}

func TestEksctlRoleOfTheCNIFollowsTheOIDCProvider(t *testing.T) {
	for _, file := range []string{accountsOfAddons, eksctlHeader + "\niam: {withOIDC: true}"} {
		templates, _ := synthFile(t, eksctl.Options{Match: eksctl.Match{AddonRoles: true}}, file)
		home := templates["cluster"]
		assert.True(t, home.ComesAfter(home.One(t, "IAM::Role", "VpcCni"), home.One(t, "IAM::OIDCProvider")), file)
	}
}

func TestEksctlPrivateCluster(t *testing.T) {
	const private = eksctlHeader + oneGroup + "\nprivateCluster: {enabled: true, additionalEndpointServices: [autoscaling]}"
	endpoints := func(t *testing.T, home st.Template, cidr string) {
		t.Helper()
		var services []string
		for _, name := range textOfEach(home.All("EC2::VPCEndpoint"), "ServiceName") {
			services = append(services, strings.SplitN(name, ".", 4)[3])
		}
		assert.ElementsMatch(t, []string{"s3", "ec2", "ecr.api", "ecr.dkr", "sts", "eks-auth", "autoscaling"}, services)
		assert.Equal(t, cidr, home.One(t, "EC2::SecurityGroup", "Endpoints").Text("SecurityGroupIngress.0.CidrIp"))
		assert.Empty(t, home.All("EC2::NatGateway"))
		access := home.One(t, "EKS::Cluster")
		assert.Equal(t, []any{true, false}, []any{access.Get("ResourcesVpcConfig.EndpointPrivateAccess"), access.Get("ResourcesVpcConfig.EndpointPublicAccess")})
	}
	t.Run("new VPC", func(t *testing.T) {
		templates, _ := synthFile(t, eksctl.Options{}, private)
		endpoints(t, templates["cluster"], "192.168.0.0/16")
		assert.Len(t, templates["cluster"].One(t, "EC2::VPCEndpoint", "Endpointss3").List("RouteTableIds"), 3)
		assert.Empty(t, templates["cluster"].All("EC2::SecurityGroupIngress"), "the VPC has one range")
	})
	t.Run("existing VPC", func(t *testing.T) {
		tables := []string{"rtb-0123456789abcdef0", "rtb-0123456789abcdef1"}
		templates, _ := synthFile(t, eksctl.Options{RouteTableIDs: map[string]string{
			twoSubnets[0].ID: tables[0], twoSubnets[1].ID: tables[1], "subnet-0123456789abcdef2": tables[1],
		}}, private+existingVpc)
		home := templates["cluster"]
		endpoints(t, home, "10.0.0.0/16")
		assert.Empty(t, home.All("EC2::VPC"))
		assert.Equal(t, tables, home.One(t, "EC2::VPCEndpoint", "Endpointss3").List("RouteTableIds"))
		assert.Equal(t, []string{twoSubnets[0].ID, twoSubnets[1].ID}, home.One(t, "EC2::VPCEndpoint", "sts").List("SubnetIds"), "one in each zone")
		assert.JSONEq(t, `{"GroupId": "${`+home.One(t, "EC2::SecurityGroup", "Endpoints").ID+`.GroupId}", "IpProtocol": "tcp", "FromPort": 443, "ToPort": 443,
			"SourceSecurityGroupId": "${`+home.One(t, "EKS::Cluster").ID+`.ClusterSecurityGroupId}"}`, home.One(t, "EC2::SecurityGroupIngress").PropertiesJSON())
	})
}

func TestEksctlServiceRangeInAnExistingVpc(t *testing.T) {
	const selfManaged = "\nnodeGroups: [{name: own, privateNetworking: true}]"
	for name, c := range map[string]struct{ file, want string }{
		"managed groups leave it to EKS": {existingVpc + oneGroup, ""},
		"self-managed":                   {existingVpc + selfManaged, "172.20.0.0/16"},
		"outside the VPC's range":        {strings.Replace(existingVpc, "10.0.0.0", "172.20.0.0", 1) + selfManaged, "10.100.0.0/16"},
		"whatever the VPC's range":       {strings.Replace(existingVpc, "10.0.0.0", "192.168.0.0", 1) + selfManaged, "172.20.0.0/16"},
		"custom AMI":                     {existingVpc + "\nmanagedNodeGroups: [{name: web, privateNetworking: true, amiFamily: AmazonLinux2023, ami: " + imageID + "}]", "172.20.0.0/16"},
		"written":                        {existingVpc + selfManaged + "\nkubernetesNetworkConfig: {serviceIPv4CIDR: 192.168.0.0/20}", "192.168.0.0/20"},
	} {
		t.Run(name, func(t *testing.T) {
			templates, _ := synthFile(t, eksctl.Options{}, eksctlHeader+c.file)
			assert.Equal(t, c.want, templates["cluster"].One(t, "EKS::Cluster").Text("KubernetesNetworkConfig.ServiceIpv4Cidr"))
			assert.Equal(t, c.want, templates["cluster"].Published()["/ekskit/prod/service-cidr"])
		})
	}
}

func TestEksctlDevicePlugins(t *testing.T) {
	const file = eksctlHeader + `
availabilityZones: [us-east-1a, us-east-1b]
managedNodeGroups:
  - {name: gpu, instanceType: p5.48xlarge, efaEnabled: true, privateNetworking: true}
  - {name: neuron, instanceType: inf2.xlarge, privateNetworking: true}`
	const chart = "Custom::AWSCDK-EKS-HelmChart"
	templates, assembly := synthFile(t, withTestLayer(t), file)
	addons := templates["addons"]
	assert.Equal(t, []string{"aws-efa-k8s-device-plugin", "neuron-helm-chart", "nvidia-device-plugin"}, textOfEach(addons.All(chart), "Chart"))
	assert.Equal(t, []string{"v0.5.30", "1.9.0", "0.20.0"}, textOfEach(addons.All(chart), "Version"), "another version would restart the plugins")
	assert.Contains(t, templates["nodegroup-gpu"].One(t, "EKS::Nodegroup").JSON("Labels"), `"nvidia.com/gpu.present":"true"`)
	assert.NotContains(t, assembly.WarningIDs(), "device-plugin-missing")

	templates, assembly = synthFile(t, eksctl.Options{}, file)
	assert.Empty(t, templates["addons"].All(chart))
	assert.NotContains(t, templates["nodegroup-gpu"].Text, "nvidia.com/gpu.present", "a new label would change deployed groups")
	assert.Regexp(t, `Options.Kubectl installs the plugin.*\(cluster.yaml:7: managedNodeGroups\[1].*device-plugin-missing`, strings.Join(assembly.Warnings, "\n"))
}

func TestEksctlEachFieldOfMatchHasOnlyItsOwnEffect(t *testing.T) {
	const file = `apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: prod, region: us-east-1, version: '1.35', tags: {karpenter.sh/discovery: prod}}
iam: {withOIDC: true, serviceRolePermissionsBoundary: "` + fileBoundary + `"}
karpenter: {version: 1.14.1}
managedNodeGroups:
  - name: web
    privateNetworking: true
    disableIMDSv1: false
    ssh: {publicKeyName: mine}
    iam: {attachPolicyARNs: [arn:aws:iam::aws:policy/AmazonEKSWorkerNodePolicy]}
nodeGroups: [{name: own, disableIMDSv1: false}]`
	type stackTemplates = map[string]st.Template
	launchData := func(s stackTemplates, group, path string) string {
		return s["nodegroup-"+group].One(t, "EC2::LaunchTemplate").Text("LaunchTemplateData." + path)
	}
	effects := map[string]struct {
		read          func(stackTemplates) any
		plain, wanted string
	}{
		"Subnets": {func(s stackTemplates) any {
			return s["cluster"].One(t, "EC2::Subnet", "Public1").Text("CidrBlock")
		}, "192.168.192.0/21", "192.168.0.0/19"},
		"ManagedAddons": {func(s stackTemplates) any {
			return s["cluster"].One(t, "EKS::Cluster").Get("BootstrapSelfManagedAddons")
		}, "true", "false"},
		"AddonRoles": {func(s stackTemplates) any {
			const action = "AssumeRolePolicyDocument.Statement.0.Action"
			return []any{
				s["cluster"].One(t, "IAM::Role", "VpcCni").List(action)[0], s["karpenter"].One(t, "IAM::Role", "KarpenterController").List(action)[0],
				strings.Contains(s["cluster"].Text, `"eks-pod-identity-agent"`),
			}
		}, "[sts:AssumeRole sts:AssumeRole true]", "[sts:AssumeRoleWithWebIdentity sts:AssumeRoleWithWebIdentity false]"},
		"NodePolicies": {func(s stackTemplates) any {
			return strings.ReplaceAll(s["nodegroup-web"].One(t, "IAM::Role").Text("ManagedPolicyArns"), awsPolicy, "")
		}, "[AmazonEKSWorkerNodePolicy AmazonEC2ContainerRegistryPullOnly]", "[AmazonEKSWorkerNodePolicy]"},
		"SSH": {func(s stackTemplates) any {
			return []any{launchData(s, "web", "KeyName"), textOfEach(s["nodegroup-web"].All("EC2::SecurityGroup"), "SecurityGroupIngress.0.CidrIp")}
		}, "[mine []]", "[mine [192.168.0.0/16]]"},
		"IMDSv1": {func(s stackTemplates) any {
			return []any{launchData(s, "web", "MetadataOptions.HttpTokens"), launchData(s, "own", "MetadataOptions.HttpTokens")}
		}, "[required required]", "[optional optional]"},
		"NarrowBoundary": {func(s stackTemplates) any {
			return s["cluster"].One(t, "IAM::Role", "VpcCni").Text("PermissionsBoundary")
		}, fileBoundary, ""},
		"Karpenter": {func(s stackTemplates) any {
			return []any{
				textOfEach(s["cluster"].All("EC2::SecurityGroup"), "Tags"), len(s["cluster"].All("EC2::SecurityGroupIngress")),
				s["karpenter"].One(t, "IAM::InstanceProfile").Text("InstanceProfileName"),
			}
		}, "[[] 0 karpenter-prod]", "[[[map[Key:karpenter.sh/discovery Value:prod]]] 3 eksctl-KarpenterNodeInstanceProfile-prod]"},
	}
	for set := range reflect.TypeFor[eksctl.Match]().Fields() {
		require.Contains(t, effects, set.Name)
		var options eksctl.Options
		reflect.ValueOf(&options.Match).Elem().FieldByIndex(set.Index).SetBool(true)
		templates, _ := synthFile(t, options, file)
		for name, effect := range effects {
			want := effect.plain
			if name == set.Name {
				want = effect.wanted
			}
			assert.Equal(t, want, fmt.Sprint(effect.read(templates)), "the effect of %s under %s", name, set.Name)
		}
	}
}

func TestEksctlBoundaryOfTheControlPlane(t *testing.T) {
	const file = eksctlHeader + oneGroup + "\nautoModeConfig: {enabled: true}\niam: {withOIDC: true, serviceRolePermissionsBoundary: '" + fileBoundary + "'}"
	for match, inherited := range map[bool]string{false: fileBoundary, true: ""} {
		templates, assembly := synthFile(t, eksctl.Options{Match: eksctl.Match{NarrowBoundary: match}}, file)
		home := templates["cluster"]
		for role, want := range map[string]string{"ClusterRole": fileBoundary, "NodeRole": fileBoundary, "VpcCni": inherited, "AutoModeRole": inherited} {
			assert.Equal(t, want, home.One(t, "IAM::Role", role).Text("PermissionsBoundary"), "%s, matched: %t", role, match)
		}
		assert.Len(t, home.All("IAM::Role"), 4)
		assert.Empty(t, templates["nodegroup-web"].One(t, "IAM::Role").Text("PermissionsBoundary"))
		assert.Equal(t, !match, strings.Contains(strings.Join(assembly.Warnings, "\n"), "Options.Match.NarrowBoundary"))
	}
}

func TestEksctlHybridNodes(t *testing.T) {
	const nodes = eksctlHeader + oneGroup + "\nremoteNetworkConfig:\n  remoteNodeNetworks: [{cidrs: [10.80.0.0/16, 10.81.0.0/16]}]"
	t.Run("with a new role and the private endpoint", func(t *testing.T) {
		templates, _ := synthFile(t, eksctl.Options{}, nodes+"\n  remotePodNetworks: [{cidrs: [10.85.0.0/16]}]\nvpc: {clusterEndpoints: {privateAccess: true}}")
		home := templates["cluster"]
		cluster, role, entry := home.One(t, "EKS::Cluster"), home.One(t, "IAM::Role", "HybridNodes"), home.One(t, "EKS::AccessEntry", "HybridNodes")
		assert.JSONEq(t, `{"RemoteNodeNetworks": [{"Cidrs": ["10.80.0.0/16", "10.81.0.0/16"]}], "RemotePodNetworks": [{"Cidrs": ["10.85.0.0/16"]}]}`, cluster.JSON("RemoteNetworkConfig"))
		assert.JSONEq(t, `[{"Effect": "Allow", "Principal": {"Service": "ssm.amazonaws.com"}, "Action": "sts:AssumeRole"}]`, role.JSON("AssumeRolePolicyDocument.Statement"))
		assert.Equal(t, []string{awsPolicy + "AmazonEC2ContainerRegistryPullOnly", awsPolicy + "AmazonSSMManagedInstanceCore"}, role.List("ManagedPolicyArns"))
		assert.JSONEq(t, `[{"Effect": "Allow", "Action": "eks:DescribeCluster", "Resource": "${`+cluster.ID+`.Arn}"},
			{"Effect": "Allow", "Action": ["ssm:DeregisterManagedInstance", "ssm:DescribeInstanceInformation"], "Resource": "*"}]`, role.JSON("Policies.0.PolicyDocument.Statement"))
		assert.Equal(t, []string{"${" + role.ID + ".Arn}", "HYBRID_LINUX"}, []string{entry.Text("PrincipalArn"), entry.Text("Type")})

		group := home.One(t, "EC2::SecurityGroup")
		assert.Equal(t, []string{"${" + group.ID + ".GroupId}"}, cluster.List("ResourcesVpcConfig.SecurityGroupIds"))
		var admitted []string
		for i := range group.List("SecurityGroupIngress") {
			rule := fmt.Sprintf("SecurityGroupIngress.%d.", i)
			admitted = append(admitted, group.Text(rule+"CidrIp")+" "+group.Text(rule+"FromPort")+"-"+group.Text(rule+"ToPort"))
		}
		assert.Equal(t, []string{"10.80.0.0/16 443-443", "10.81.0.0/16 443-443", "10.85.0.0/16 443-443"}, admitted)
	})
	t.Run("with an existing role and the public endpoint", func(t *testing.T) {
		templates, _ := synthFile(t, eksctl.Options{}, nodes+"\n  iam: {provider: IRA, roleARN: '"+pathedRole+"'}")
		home := templates["cluster"]
		assert.JSONEq(t, `{"RemoteNodeNetworks": [{"Cidrs": ["10.80.0.0/16", "10.81.0.0/16"]}]}`, home.One(t, "EKS::Cluster").JSON("RemoteNetworkConfig"))
		entry := home.One(t, "EKS::AccessEntry", "Accessnodes")
		assert.Equal(t, []string{pathedRole, "HYBRID_LINUX"}, []string{entry.Text("PrincipalArn"), entry.Text("Type")})
		assert.NotContains(t, home.Text, "HybridNodes")
		assert.Empty(t, home.All("EC2::SecurityGroup"))
	})
}

func TestEksctlRemovingRemoteNetworks(t *testing.T) {
	const nodes = "\nremoteNetworkConfig:\n  remoteNodeNetworks: [{cidrs: [10.80.0.0/16]}]"
	folders := map[string]string{}
	for name, section := range map[string]string{
		"none": "", "nodes": nodes, "pods": nodes + "\n  remotePodNetworks: [{cidrs: [10.85.0.0/16]}]",
		"own role": nodes + "\n  iam: {roleARN: '" + pathedRole + "'}", "moved": strings.Replace(nodes, "10.80", "10.90", 1),
	} {
		_, assembly := synthFile(t, eksctl.Options{}, eksctlHeader+oneGroup+section)
		folders[name] = assembly.Dir
	}
	compareInSteps(t, folders, []step{
		{"pods", "nodes", "WARNING removal-unconfirmed", naming("RemoteNetworkConfig.RemotePodNetworks", "[]")},
		{"pods", "none", "WARNING removal-unconfirmed, WARNING access-removed", naming(`{"RemoteNodeNetworks": [], "RemotePodNetworks": []}`, "hybrid nodes")},
		{"own role", "none", "WARNING access-removed, WARNING removal-unconfirmed", nil},
		{"nodes", "own role", "WARNING access-removed", naming("any node under it")},
		{"nodes", "moved", "WARNING unjudged-change", naming("RemoteNetworkConfig")},
	})
}

func TestEksctlKubeletConfigOnAL2IsMergedAfterTheBootstrap(t *testing.T) {
	templates, _ := synthFile(t, eksctl.Options{}, strings.Replace(eksctlHeader, "1.35", "1.32", 1)+`
nodeGroups:
  - name: own
    amiFamily: AmazonLinux2
    clusterDNS: 169.254.20.10
    kubeletExtraConfig: {kubeReserved: {cpu: 300m}, providerID: "it's $HOME"}`)
	parts := shellParts(t, templates["nodegroup-own"].One(t, "EC2::LaunchTemplate").Text("LaunchTemplateData.UserData"))
	require.Len(t, parts, 1)
	assert.Contains(t, parts[0], "\nCLUSTER_DNS='169.254.20.10'\n")
	_, script, _ := strings.Cut(parts[0], "set -euo pipefail\n")
	assert.Equal(t, `/etc/eks/bootstrap.sh "$CLUSTER_NAME" --apiserver-endpoint "$API_SERVER_URL" --b64-cluster-ca "$B64_CLUSTER_CA" \
  --dns-cluster-ip "$CLUSTER_DNS" --kubelet-extra-args "$KUBELET_EXTRA_ARGS"
config=/etc/kubernetes/kubelet/kubelet-config.json
merged=$(jq --argjson extra '{"kubeReserved":{"cpu":"300m"},"providerID":"it'\''s $HOME"}' '. * $extra' "$config")
printf '%s\n' "$merged" > "$config"
systemctl restart kubelet
`, script)
}

func TestEksctlResolvesTheProgramsOwnTokens(t *testing.T) {
	imported := func(name string) string { return *awscdk.Fn_ImportValue(&name) }
	templates, _ := synthFile(t, eksctl.Options{}, eksctlHeader+`
managedNodeGroups:
  - name: web
    tags: {team: "`+imported("team")+`"}
    preBootstrapCommands: ["echo `+imported("greeting")+`"]
    iam: {instanceRoleARN: "arn:aws:iam::`+imported("account")+`:role/nodes"}`)
	web := templates["nodegroup-web"]
	group := web.One(t, "EKS::Nodegroup")
	assert.Equal(t, []string{"${import:team}", "arn:aws:iam::${import:account}:role/nodes"}, []string{group.Text("Tags.team"), group.Text("NodeRole")})
	assert.Contains(t, web.One(t, "EC2::LaunchTemplate").Text("LaunchTemplateData.UserData"), "\necho ${import:greeting}\r\n")
}

func TestEksctlMissingAttributeNamesTheGroupThatNeedsIt(t *testing.T) {
	groups, err := eksctl.ParseNodegroups("cluster.yaml", []byte(eksctlHeader+existingVpc+oneGroup+"\nnodeGroups: [{name: own, privateNetworking: true}]"))
	require.NoError(t, err)
	groups.Cluster.CertificateAuthority, groups.Cluster.SecurityGroupID, groups.Cluster.ServiceCIDR = "Q0E=", "sg-0123456789abcdef0", "172.20.0.0/16"
	app := st.App(t)
	groups.NewStacks(app, eks.ClusterFromAttributes(app, "Cluster", &groups.Cluster))
	assert.Regexp(t, `lacks Endpoint \(for prod-nodegroup-own/_SelfManaged/Nodes\)\..* Set it in NodegroupsConfig\.Cluster, .*\(cluster\.yaml:13: nodeGroups\[0]\) \[attribute-missing]`,
		st.Refused(t, app, "attribute-missing"))
}

func TestEksctlEverySwitchFitsOnOneRole(t *testing.T) {
	const region = "us-gov-west-1"
	name, switches := strings.Repeat("c", 100), strings.Join(strings.Fields(nodeSwitchNames), ": true, ")+": true"
	for _, family := range []string{"IPv4", "IPv6"} {
		templates, assembly := synthFile(t, eksctl.Options{}, strings.NewReplacer("prod", name, "us-east-1", region).Replace(eksctlHeader)+
			"\nkubernetesNetworkConfig: {ipFamily: "+family+"}\nmanagedNodeGroups: [{name: web, iam: {withAddonPolicies: {"+switches+"}}}]")
		for _, id := range []string{"inline-policy-size-likely", "managed-policy-count"} {
			assert.NotContains(t, assembly.WarningIDs(), id, family)
		}
		web := templates["nodegroup-web"]
		deployed := strings.NewReplacer("${AWS::Partition}", "aws-us-gov", "${AWS::Region}", region, "${AWS::AccountId}", account)
		size := func(document string) int {
			document = regexp.MustCompile(`\$\{import:[^}]*vpc-id}`).ReplaceAllString(deployed.Replace(document), "vpc-0123456789abcdef0")
			require.NotRegexp(t, `\$\{(import|ssm):`, document, "its length at deploy time is not known")
			return len(document)
		}
		role, inline := web.One(t, "IAM::Role"), 0
		for i := range role.List("Policies") {
			inline += size(role.JSON(fmt.Sprintf("Policies.%d.PolicyDocument", i)))
		}
		for _, policy := range web.All("IAM::Policy") {
			inline += size(policy.JSON("PolicyDocument"))
		}
		for _, policy := range web.All("IAM::ManagedPolicy") {
			assert.LessOrEqual(t, size(policy.JSON("PolicyDocument")), 6144, policy.ID)
		}
		assert.LessOrEqual(t, inline, 10240, family)
		assert.LessOrEqual(t, len(role.List("ManagedPolicyArns"))+len(web.All("IAM::ManagedPolicy")), 10, family)
		for _, granted := range []string{
			"autoscaling:SetDesiredCapacity", "ContainerRegistryPowerUser", "EBSCSIDriverPolicy", "elasticfilesystem:*", "fsx:*", "route53:ListTagsForResource", "route53:GetChange",
			"CloudWatchAgentServerPolicy", "xray:PutTraceSegments", "elasticloadbalancing:CreateLoadBalancer", "appmesh:*", "appmesh-preview:*",
		} {
			assert.Contains(t, web.Text, granted)
		}
	}
}

func TestEksctlFindingsOfSynthesisEndWithTheirLine(t *testing.T) {
	const elsewhere = "arn:aws:kms:ap-south-1:111122223333:key/1234abcd-12ab-34cd-56ef-1234567890ab"
	const file = eksctlHeader + `
secretsEncryption:
  keyARN: ` + elsewhere + `
managedNodeGroups:
  - name: fine
  - name: disk
    volumeKmsKeyID: ` + elsewhere + `
nodeGroups:
  - name: own
    targetGroupARNs: [arn:aws:elasticloadbalancing:ap-south-1:111122223333:targetgroup/web/0123456789abcdef]
    iam:
      instanceRoleARN: arn:aws:iam::111122223333:role/nodes
fargateProfiles:
  - name: pods
    selectors: [{namespace: shop}]
    podExecutionRoleARN: arn:aws-cn:iam::444455556666:role/pods
accessConfig:
  accessEntries:
    - {type: EC2_LINUX, principalARN: "arn:aws-cn:iam::111122223333:role/others"}
iam:
  withOIDC: true
  podIdentityAssociations:
    - namespace: shop
      serviceAccountName: web
      roleARN: arn:aws-cn:iam::111122223333:role/web`
	ofGroups := []string{"9: managedNodeGroups[1].volumeKmsKeyID", "12: nodeGroups[0].targetGroupARNs"}
	ofAll := append([]string{
		"5: secretsEncryption.keyARN", "18: fargateProfiles[0].podExecutionRoleARN", "21: accessConfig.accessEntries[0].principalARN", "27: iam.podIdentityAssociations[0].roleARN",
	}, ofGroups...)
	config, err := eksctl.Parse("cluster.yaml", []byte(file))
	require.NoError(t, err)
	groups, err := eksctl.ParseNodegroups("cluster.yaml", []byte(file))
	require.NoError(t, err)

	for name, c := range map[string]struct {
		define func(constructs.Construct)
		want   []string
	}{
		"cluster":    {func(scope constructs.Construct) { config.NewPlatform(scope) }, ofAll},
		"nodegroups": {func(scope constructs.Construct) { groups.NewStacks(scope, importProd(scope)) }, ofGroups},
	} {
		for _, inStage := range []bool{false, true} {
			t.Run(fmt.Sprint(name, " in a stage: ", inStage), func(t *testing.T) {
				app := st.App(t)
				var scope constructs.Construct = app
				if inStage {
					scope = awscdk.NewStage(app, jsii.String("live"), nil)
				}
				c.define(scope)
				// The program's own mistake gets no line, though its stack's name begins as the file's do.
				own := st.Stack(scope, "prod-own")
				eks.NewNodegroup(own, "Nodes", eks.ImportCluster(own, "Cluster", &eks.ImportProps{Name: "other", Version: "1.35"}), &props{OS: eks.AL2})

				err := stacks.Synth(app)
				require.Error(t, err)
				var got []string
				for _, match := range regexp.MustCompile(`(?m) \(cluster\.yaml:([^()]+)\) \[[\w-]+]$`).FindAllStringSubmatch(err.Error(), -1) {
					got = append(got, match[1])
				}
				assert.ElementsMatch(t, c.want, got, "%v", err)
				assert.Regexp(t, `prod-own/Nodes: .*\. \[image-version]`, err.Error())
			})
		}
	}
}

func TestEksctlOverfullStackNamesALine(t *testing.T) {
	file := eksctlHeader + "\naccessConfig:\n  accessEntries:"
	for _, entry := range numbered(500, "\n    - principalARN: arn:aws:iam::111122223333:role/r%d") {
		file += entry.(string)
	}
	config, err := eksctl.Parse("cluster.yaml", []byte(file))
	require.NoError(t, err)
	app := st.App(t)
	config.NewPlatform(app)
	err = stacks.Synth(app)
	require.Error(t, err)
	assert.Regexp(t, `Number of resources in stack 'prod/cluster'.*\(cluster\.yaml:\d+`, err.Error())
}
