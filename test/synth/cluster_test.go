package synth_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awskms"
	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/stacks"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

// A change to any of these would replace the clusters that users already run.
func TestCreateOnlyDefaults(t *testing.T) {
	template, assembly := synthCluster(t)
	cluster := template.One(t, "EKS::Cluster")
	assert.Empty(t, assembly.Warnings)
	assert.Equal(t, "ClusterEB0386A7", cluster.ID)
	assert.Equal(t, "prod", cluster.Text("Name"))
	assert.Equal(t, "${ClusterRole98F7AEAC.Arn}", cluster.Text("RoleArn"))
	assert.JSONEq(t, `{"AuthenticationMode": "API", "BootstrapClusterCreatorAdminPermissions": false}`, cluster.JSON("AccessConfig"))
	assert.JSONEq(t, `{"IpFamily": "ipv4", "ServiceIpv4Cidr": "172.20.0.0/16"}`, cluster.JSON("KubernetesNetworkConfig"))
	assert.Equal(t, true, cluster.Get("BootstrapSelfManagedAddons"))
	assert.Nil(t, cluster.Get("EncryptionConfig"))

	blocks := map[string]string{}
	for _, subnet := range template.All("EC2::Subnet") {
		blocks[subnet.ID[len("ClusterVpc"):len(subnet.ID)-len("Subnet12345678")]] = subnet.Text("CidrBlock")
	}
	assert.Equal(t, map[string]string{
		"Private1": "10.0.0.0/19", "Private2": "10.0.32.0/19", "Private3": "10.0.64.0/19",
		"Public1": "10.0.192.0/21", "Public2": "10.0.200.0/21", "Public3": "10.0.208.0/21",
		"ControlPlane1": "10.0.240.0/27", "ControlPlane2": "10.0.240.32/27", "ControlPlane3": "10.0.240.64/27",
	}, blocks)
}

// Deployed stacks read these names. Add to them; never change or remove one.
func TestContract(t *testing.T) {
	template, _ := synthCluster(t, func(p *eks.ClusterProps) {
		p.Name, p.NewVpc.Zones, p.NodeRole.InstanceProfile = "aws_prod", []string{"us-east-1a", "us-east-1c"}, true
	})
	assert.Equal(t, map[string]string{
		"ekskit:aws:prod:cluster-name":      "${ClusterEB0386A7}",
		"ekskit:aws:prod:cluster-arn":       "${ClusterEB0386A7.Arn}",
		"ekskit:aws:prod:security-group-id": "${ClusterEB0386A7.ClusterSecurityGroupId}",
		"ekskit:aws:prod:vpc-id":            "${ClusterVpcFAA3CEDF}",
		"ekskit:aws:prod:node-role-arn":     "${ClusterNodeRole687A61BB.Arn}",
		"ekskit:aws:prod:node-role-name":    "${ClusterNodeRole687A61BB}",
		"ekskit:aws:prod:instance-profile":  "${" + template.One(t, "IAM::InstanceProfile").ID + "}",
	}, template.Exports())
	assert.Equal(t, map[string]string{
		"/ekskit/aws_prod/endpoint":                   "${ClusterEB0386A7.Endpoint}",
		"/ekskit/aws_prod/certificate-authority":      "${ClusterEB0386A7.CertificateAuthorityData}",
		"/ekskit/aws_prod/oidc-issuer":                "${ClusterEB0386A7.OpenIdConnectIssuerUrl}",
		"/ekskit/aws_prod/service-cidr":               "172.20.0.0/16",
		"/ekskit/aws_prod/dns-address":                "172.20.0.10",
		"/ekskit/aws_prod/subnets/private":            "${ClusterVpcPrivate1SubnetBE3F2ED3},${ClusterVpcPrivate2Subnet7CA2D9F8}",
		"/ekskit/aws_prod/subnets/private/us-east-1a": "${ClusterVpcPrivate1SubnetBE3F2ED3}",
		"/ekskit/aws_prod/subnets/private/us-east-1c": "${ClusterVpcPrivate2Subnet7CA2D9F8}",
		"/ekskit/aws_prod/subnets/public":             "${ClusterVpcPublic1Subnet8509282F},${ClusterVpcPublic2SubnetC4927801}",
		"/ekskit/aws_prod/subnets/public/us-east-1a":  "${ClusterVpcPublic1Subnet8509282F}",
		"/ekskit/aws_prod/subnets/public/us-east-1c":  "${ClusterVpcPublic2SubnetC4927801}",
		"/ekskit/aws_prod/vpc/cidr":                   "10.0.0.0/16",
		"/ekskit/aws_prod/vpc/2-zones/names":          "us-east-1a,us-east-1c",
		"/ekskit/aws_prod/vpc/2-zones/private":        "${ClusterVpcPrivate1SubnetBE3F2ED3},${ClusterVpcPrivate2Subnet7CA2D9F8}",
		"/ekskit/aws_prod/vpc/2-zones/public":         "${ClusterVpcPublic1Subnet8509282F},${ClusterVpcPublic2SubnetC4927801}",
	}, template.Published())
}

func TestOwnVpcKeepsItsResourcesWhenTheStackGainsAnEnv(t *testing.T) {
	agnostic, _ := synthCluster(t)
	app := st.App(t)
	prod(st.StackIn(app, "cluster", account, "eu-west-1"))
	placed := st.Synth(t, app).Templates["cluster"]
	assert.Equal(t, agnostic.All("EC2::Subnet"), placed.All("EC2::Subnet"))
	assert.ElementsMatch(t, slices.Collect(maps.Keys(agnostic.Resources)), slices.Collect(maps.Keys(placed.Resources)))

	named, _ := synthCluster(t, func(p *eks.ClusterProps) { p.NewVpc.Zones = []string{"eu-west-1a", "eu-west-1b", "eu-west-1c"} })
	assert.ElementsMatch(t, slices.Collect(maps.Keys(agnostic.Resources)), slices.Collect(maps.Keys(named.Resources)))
}

func TestOwnVpcRoutesAndTags(t *testing.T) {
	for layout, gateways := range map[eks.NAT]int{"": 3, eks.NATSingle: 1, eks.NATNone: 0} {
		template, _ := synthCluster(t, func(p *eks.ClusterProps) { p.NewVpc.NAT = layout })
		assert.Len(t, template.All("EC2::NatGateway"), gateways)
		assert.Len(t, template.All("EC2::Route"), 3+3*min(gateways, 1))
		if gateways == 3 {
			assert.Contains(t, template.One(t, "EC2::Route", "Private2").Text("NatGatewayId"), "Public2Nat")
		}
	}
	template, _ := synthCluster(t)
	public, private := template.One(t, "EC2::Subnet", "Public1"), template.One(t, "EC2::Subnet", "Private1")
	assert.Equal(t, true, public.Get("MapPublicIpOnLaunch"))
	assert.Equal(t, false, private.Get("MapPublicIpOnLaunch"))
	assert.Contains(t, public.JSON("Tags"), `"kubernetes.io/role/elb"`)
	assert.NotContains(t, public.JSON("Tags"), "karpenter")
	assert.Contains(t, private.JSON("Tags"), `"kubernetes.io/role/internal-elb"`)
	assert.Contains(t, private.JSON("Tags"), `{"Key":"karpenter.sh/discovery","Value":"prod"}`)
}

func TestIPv6Cluster(t *testing.T) {
	template, assembly := synthCluster(t, func(p *eks.ClusterProps) { p.IPFamily = eks.IPv6 })
	assert.Empty(t, assembly.Warnings)
	assert.JSONEq(t, `{"IpFamily": "ipv6"}`, template.One(t, "EKS::Cluster").JSON("KubernetesNetworkConfig"))
	ranges := map[string]bool{}
	for _, subnet := range template.All("EC2::Subnet") {
		assert.Equal(t, true, subnet.Get("AssignIpv6AddressOnCreation"))
		assert.Contains(t, subnet.DependsOn, template.One(t, "EC2::VPCCidrBlock").ID)
		ranges[subnet.Text("Ipv6CidrBlock")] = true
	}
	assert.Len(t, ranges, 9)
	assert.NotEmpty(t, template.One(t, "EC2::Route", "Private1Ipv6").Text("EgressOnlyInternetGatewayId"))
	assert.NotContains(t, template.One(t, "IAM::Role", "NodeRole").JSON("ManagedPolicyArns"), "CNI")
	assert.Contains(t, template.One(t, "IAM::Policy").JSON("PolicyDocument"), "ec2:AssignIpv6Addresses")
	assert.Equal(t, "Select(0 Split(/ ${ClusterEB0386A7.KubernetesNetworkConfig.ServiceIpv6Cidr}))a", template.Published()["/ekskit/prod/dns-address"])
}

func TestClusterSettings(t *testing.T) {
	template, assembly := synthCluster(t, func(p *eks.ClusterProps) {
		p.ServiceCIDR, p.PublicCIDRs, p.SecurityGroupIDs = "192.168.0.0/20", []string{"203.0.113.0/24"}, []string{"sg-0123456789abcdef0"}
		p.EncryptionKeyArn, p.DeletionProtection, p.UpgradePolicy = keyArn, true, eks.StandardSupport
		p.Logs = eks.ControlPlaneLogs{Types: []eks.LogType{eks.LogScheduler, eks.LogAPI}, RetentionDays: 365, RetainOnDelete: true}
		p.PermissionsBoundary, p.CoreAddons.VpcCNIRole = "arn:aws:iam::111122223333:policy/boundary", true
		p.Tags = map[string]string{"team": "platform"}
		p.Admins = []string{adminArn, "arn:aws:iam::111122223333:user/ops/Admin"}
		p.AuthenticationMode = eks.AuthAPIAndConfigMap
	})
	assert.Empty(t, assembly.Warnings)
	cluster := template.One(t, "EKS::Cluster")
	assert.Equal(t, "192.168.0.0/20", cluster.Text("KubernetesNetworkConfig.ServiceIpv4Cidr"))
	assert.Equal(t, "192.168.0.10", template.Published()["/ekskit/prod/dns-address"])
	assert.Equal(t, []string{"203.0.113.0/24"}, cluster.List("ResourcesVpcConfig.PublicAccessCidrs"))
	assert.Equal(t, []string{"sg-0123456789abcdef0"}, cluster.List("ResourcesVpcConfig.SecurityGroupIds"))
	assert.Equal(t, keyArn, cluster.Text("EncryptionConfig.0.Provider.KeyArn"))
	assert.Equal(t, true, cluster.Get("DeletionProtection"))
	assert.Equal(t, "STANDARD", cluster.Text("UpgradePolicy.SupportType"))
	assert.Equal(t, "API_AND_CONFIG_MAP", cluster.Text("AccessConfig.AuthenticationMode"))
	assert.JSONEq(t, `[{"Type": "api"}, {"Type": "scheduler"}]`, cluster.JSON("Logging.ClusterLogging.EnabledTypes"))

	logs := template.One(t, "Logs::LogGroup")
	assert.Equal(t, "365", logs.Text("RetentionInDays"))
	assert.Equal(t, "RetainExceptOnCreate", logs.DeletionPolicy)
	assert.Contains(t, cluster.DependsOn, logs.ID)

	require.Len(t, template.All("IAM::Role"), 3)
	for _, role := range template.All("IAM::Role") {
		assert.Equal(t, "arn:aws:iam::111122223333:policy/boundary", role.Text("PermissionsBoundary"), role.ID)
	}
	for _, kind := range []string{"EKS::Cluster", "EKS::Addon", "IAM::Role", "EC2::VPC", "Logs::LogGroup"} {
		assert.Contains(t, template.All(kind)[0].JSON("Tags"), "platform", kind)
	}
	var admins []string
	for _, entry := range template.All("EKS::AccessEntry") {
		if entry.Text("Type") == "STANDARD" {
			admins = append(admins, entry.Text("PrincipalArn"))
			assert.Contains(t, entry.Text("AccessPolicies.0.PolicyArn"), "/AmazonEKSClusterAdminPolicy")
		}
	}
	assert.ElementsMatch(t, []string{adminArn, "arn:aws:iam::111122223333:user/ops/Admin"}, admins)
	assert.Contains(t, template.Text, "aws eks update-kubeconfig --name prod --region ")
}

func TestEndpointAccessAndLogsOff(t *testing.T) {
	for access, want := range map[eks.EndpointAccess][2]bool{"": {true, true}, eks.EndpointPublicOnly: {true, false}, eks.EndpointPrivateOnly: {false, true}} {
		template, _ := synthCluster(t, func(p *eks.ClusterProps) {
			p.EndpointAccess, p.Logs = access, eks.ControlPlaneLogs{Disabled: true, RetentionDays: eks.KeepForever}
		})
		cluster := template.One(t, "EKS::Cluster")
		assert.Equal(t, want[0], cluster.Get("ResourcesVpcConfig.EndpointPublicAccess"))
		assert.Equal(t, want[1], cluster.Get("ResourcesVpcConfig.EndpointPrivateAccess"))
		assert.Equal(t, "[]", cluster.JSON("Logging.ClusterLogging.EnabledTypes"))
		assert.Nil(t, template.One(t, "Logs::LogGroup").Get("RetentionInDays"))
	}
}

func TestCoreAddons(t *testing.T) {
	template, _ := synthCluster(t, func(p *eks.ClusterProps) {
		p.Windows, p.NodeRole.NoCNIPolicy = true, true
		p.CoreAddons = eks.CoreAddons{
			VpcCNI:     eks.CoreAddon{Version: "v1.20.4-eksbuild.1", Configuration: "env:\n  WARM_IP_TARGET: \"2\"\n"},
			KubeProxy:  eks.CoreAddon{Disabled: true},
			VpcCNIRole: true,
		}
	})
	require.Len(t, template.All("EKS::Addon"), 2)
	cni, role := template.One(t, "EKS::Addon", "VpcCni"), template.One(t, "IAM::Role", "VpcCni")
	assert.JSONEq(t, `{"enableWindowsIpam": "true", "env": {"WARM_IP_TARGET": "2"}}`, cni.Text("ConfigurationValues"))
	assert.Equal(t, "v1.20.4-eksbuild.1", cni.Text("AddonVersion"))
	assert.JSONEq(t, `[{"ServiceAccount": "aws-node", "RoleArn": "${`+role.ID+`.Arn}"}]`, cni.JSON("PodIdentityAssociations"))
	assert.Contains(t, cni.DependsOn, template.One(t, "EKS::Addon", "Agent").ID)
	assert.Equal(t, []string{awsPolicy + "AmazonEKS_CNI_Policy"}, role.List("ManagedPolicyArns"))
	assert.NotContains(t, template.One(t, "IAM::Role", "NodeRole").JSON("ManagedPolicyArns"), "CNI")
	assert.Contains(t, template.One(t, "IAM::Role", "ClusterRole").List("ManagedPolicyArns"), awsPolicy+"AmazonEKSVPCResourceController")
}

func TestExistingVpc(t *testing.T) {
	t.Run("a CDK VPC in another stack is left alone", func(t *testing.T) {
		app := st.App(t)
		vpc := awsec2.NewVpc(st.Stack(app, "network"), jsii.String("Vpc"), &awsec2.VpcProps{IpAddresses: awsec2.IpAddresses_Cidr(jsii.String("172.20.0.0/16"))})
		prod(st.Stack(app, "cluster"), func(p *eks.ClusterProps) { p.Vpc = vpc })
		assembly := st.Synth(t, app)
		template := assembly.Templates["cluster"]
		assert.Empty(t, template.All("EC2::VPC"))
		assert.Equal(t, "10.100.0.0/16", template.One(t, "EKS::Cluster").Text("KubernetesNetworkConfig.ServiceIpv4Cidr"))
		assert.Contains(t, template.One(t, "EKS::Cluster").Text("ResourcesVpcConfig.SubnetIds.1"), "PrivateSubnet2")
		assert.Contains(t, template.Published()["/ekskit/prod/subnets/public"], "PublicSubnet1")
		assert.NotContains(t, assembly.Templates["network"].Text, "kubernetes.io")
	})
	t.Run("by id, with separate subnets for the control plane", func(t *testing.T) {
		template, assembly := synthCluster(t, func(p *eks.ClusterProps) {
			p.VpcID, p.ControlPlaneSubnets, p.ExistingRoleArn = "vpc-0123456789abcdef0", twoSubnets, pathedRole
			p.PrivateSubnets = []eks.Subnet{{ID: "subnet-0000000a", Zone: "us-east-1a"}, {ID: "subnet-0000000b", Zone: "us-east-1a"}}
		})
		cluster := template.One(t, "EKS::Cluster")
		assert.Equal(t, []string{"service-cidr-unknown"}, assembly.WarningIDs())
		assert.Nil(t, cluster.Get("KubernetesNetworkConfig.ServiceIpv4Cidr"))
		assert.Equal(t, pathedRole, cluster.Text("RoleArn"))
		assert.Equal(t, []string{twoSubnets[0].ID, twoSubnets[1].ID}, cluster.List("ResourcesVpcConfig.SubnetIds"))
		assert.Equal(t, "subnet-0000000a,subnet-0000000b", template.Published()["/ekskit/prod/subnets/private/us-east-1a"])
		assert.NotContains(t, template.Published(), "/ekskit/prod/subnets/public", "SSM refuses an empty value")
	})
	t.Run("a lookup that has not run yet", func(t *testing.T) {
		app := st.App(t)
		stack := st.StackIn(app, "cluster", account, "us-east-1")
		vpc := awsec2.Vpc_FromLookup(stack, jsii.String("Vpc"), &awsec2.VpcLookupOptions{VpcName: jsii.String("main")})
		cluster := prod(stack, func(p *eks.ClusterProps) { p.Vpc = vpc })
		eks.NewNodegroup(stack, "Nodes", cluster, &eks.NodegroupProps{Subnets: eks.SubnetSelection{Zones: []string{"us-east-1a"}}})
		eks.NewNodegroup(stack, "ByID", cluster, &eks.NodegroupProps{Subnets: eks.SubnetSelection{IDs: []string{eks.SubnetsOf(vpc.PrivateSubnets())[0].ID}}})
		assert.NoError(t, stacks.Synth(app), "an error now would keep the CLI from looking it up")
	})
}

func TestClusterAgainstItsStack(t *testing.T) {
	vpc := func(stack awscdk.Stack, props awsec2.VpcProps) awsec2.IVpc {
		return awsec2.NewVpc(stack, jsii.String("Vpc"), &props)
	}
	for name, test := range map[string]struct {
		id, region string
		edit       func(awscdk.Stack, *eks.ClusterProps)
	}{
		"one zone": {id: "control-plane-zones", edit: func(s awscdk.Stack, p *eks.ClusterProps) { p.Vpc = vpc(s, awsec2.VpcProps{MaxAzs: jsii.Number(1)}) }},
		"no DNS": {id: "?vpc-dns", edit: func(s awscdk.Stack, p *eks.ClusterProps) {
			p.Vpc = vpc(s, awsec2.VpcProps{EnableDnsHostnames: jsii.Bool(false)})
		}},
		"services in the VPC": {id: "cidr-overlap", edit: func(s awscdk.Stack, p *eks.ClusterProps) {
			p.Vpc, p.ServiceCIDR = vpc(s, awsec2.VpcProps{}), "10.0.0.0/20"
		}},
		"IPv6 in an IPv4 VPC":  {id: "?ipv6-unseen", edit: func(s awscdk.Stack, p *eks.ClusterProps) { p.Vpc, p.IPFamily = vpc(s, awsec2.VpcProps{}), eks.IPv6 }},
		"IPv6 in China":        {id: "?ipv6-unseen", region: "cn-north-1", edit: func(_ awscdk.Stack, p *eks.ClusterProps) { p.IPFamily = eks.IPv6 }},
		"zones of elsewhere":   {id: "zone-name", region: "eu-west-1", edit: func(_ awscdk.Stack, p *eks.ClusterProps) { p.NewVpc.Zones = []string{"us-east-1a", "us-east-1b"} }},
		"key of elsewhere":     {id: "key-unfit", region: "eu-west-1", edit: func(_ awscdk.Stack, p *eks.ClusterProps) { p.EncryptionKeyArn = keyArn }},
		"role of elsewhere":    {id: "other-account", region: "eu-west-1", edit: func(_ awscdk.Stack, p *eks.ClusterProps) { p.ExistingRoleArn = "arn:aws:iam::444455556666:role/eks" }},
		"role that trusts EC2": {id: "?role-trust", edit: func(s awscdk.Stack, p *eks.ClusterProps) { p.ExistingRole = roleFor(s, "Role", "ec2.amazonaws.com") }},
		"no CNI permissions":   {id: "?cni-without-permissions", edit: func(_ awscdk.Stack, p *eks.ClusterProps) { p.NodeRole.NoCNIPolicy = true }},
		"asymmetric key": {id: "key-unfit", edit: func(s awscdk.Stack, p *eks.ClusterProps) {
			p.EncryptionKey = awskms.NewKey(s, jsii.String("Key"), &awskms.KeyProps{KeySpec: awskms.KeySpec_RSA_2048})
		}},
	} {
		t.Run(name, func(t *testing.T) {
			app := st.App(t)
			var stack awscdk.Stack
			if test.region == "" {
				stack = st.Stack(app, "cluster")
			} else {
				stack = st.StackIn(app, "cluster", account, test.region)
			}
			cluster := prod(stack, func(p *eks.ClusterProps) { test.edit(stack, p) })
			eks.NewNodegroup(stack, "Nodes", cluster, nil)
			st.Raises(t, app, test.id)
		})
	}
}

func TestClusterWarnings(t *testing.T) {
	_, assembly := synthCluster(t, func(p *eks.ClusterProps) { p.Admins = nil })
	assert.Equal(t, []string{"no-admin"}, assembly.WarningIDs())

	app := st.App(t)
	stack := st.StackIn(app, "cluster", account, "us-west-1")
	cluster := prod(stack, func(p *eks.ClusterProps) {
		p.Admins, p.ExistingRole = nil, roleFor(stack, "Role", "eks.amazonaws.com")
		p.EncryptionKey = awskms.NewKey(stack, jsii.String("Key"), &awskms.KeyProps{RemovalPolicy: awscdk.RemovalPolicy_DESTROY})
	})
	eks.NewAccessEntry(st.StackIn(app, "people", account, "us-west-1"), "Ops", cluster, &eks.AccessEntryProps{PrincipalArn: adminArn})
	assert.Equal(t, []string{"cluster-policy-missing", "key-not-retained", "zone-count", "zones-unnamed"}, st.Synth(t, app).WarningIDs(), "an entry in another stack lets someone in")
}

func TestWarningsCanBeAcknowledged(t *testing.T) {
	for name, acknowledge := range map[string]func(awscdk.Stack){
		"Validations": func(s awscdk.Stack) {
			awscdk.Validations_Of(s).Acknowledge(&awscdk.Acknowledgment{Id: jsii.String("ekskit:no-admin"), Reason: jsii.String("test")},
				&awscdk.Acknowledgment{Id: jsii.String("ekskit:extended-support"), Reason: jsii.String("test")})
		},
		"Annotations": func(s awscdk.Stack) {
			awscdk.Annotations_Of(s).AcknowledgeWarning(jsii.String("ekskit:no-admin"), nil)
			awscdk.Annotations_Of(s).AcknowledgeWarning(jsii.String("ekskit:extended-support"), nil)
		},
	} {
		app := st.App(t)
		stack := st.Stack(app, "cluster")
		eks.NewCluster(stack, "Cluster", &eks.ClusterProps{Name: "prod", Version: "1.34"})
		acknowledge(stack)
		assert.Empty(t, st.Synth(t, app).Warnings, name)
	}
}

func TestBoundaryReachesTheRolesOfCoreAddons(t *testing.T) {
	const boundary = "arn:aws:iam::111122223333:policy/boundary"
	identities := []eks.PodIdentityProps{{ServiceAccount: "aws-node", ManagedPolicies: []string{"AmazonEKS_CNI_Policy"}}}
	template, _ := synthCluster(t, func(p *eks.ClusterProps) {
		p.PermissionsBoundary, p.CoreAddons.VpcCNI.PodIdentities = boundary, identities
	})
	assert.Equal(t, boundary, template.One(t, "IAM::Role", "VpcCni").Text("PermissionsBoundary"))
	assert.Empty(t, identities[0].PermissionsBoundary, "the caller's props stay as they are")
}
