package synth_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseksv2"
	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/assert"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/karpenter"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

// companyVpc has a subnet group for each purpose, and a NAT gateway for those named in egress.
func companyVpc(stack awscdk.Stack, egress ...string) awsec2.Vpc {
	var groups []*awsec2.SubnetConfiguration
	add := func(name string, mask int, kind awsec2.SubnetType) {
		if slices.Contains(egress, name) {
			kind = awsec2.SubnetType_PRIVATE_WITH_EGRESS
		}
		groups = append(groups, &awsec2.SubnetConfiguration{Name: &name, CidrMask: jsii.Number(mask), SubnetType: kind})
	}
	add("pods", 19, awsec2.SubnetType_PRIVATE_ISOLATED)
	add("nodes", 22, awsec2.SubnetType_PRIVATE_ISOLATED)
	add("edge", 24, awsec2.SubnetType_PUBLIC)
	add("database", 24, awsec2.SubnetType_PRIVATE_ISOLATED)
	add("transit", 28, awsec2.SubnetType_PRIVATE_ISOLATED)
	return awsec2.NewVpc(stack, jsii.String("Vpc"), &awsec2.VpcProps{SubnetConfiguration: &groups, RestrictDefaultSecurityGroup: jsii.Bool(false)})
}

// inCompanyVpc returns an app with one stack, "cluster", that has the VPC, the cluster and a nodegroup.
func inCompanyVpc(t *testing.T, egress []string, edit func(*eks.ClusterProps)) (awscdk.App, awscdk.Stack, awsec2.Vpc, eks.ICluster) {
	t.Helper()
	app := st.App(t)
	stack := st.Stack(app, "cluster")
	vpc := companyVpc(stack, egress...)
	cluster := prod(stack, func(p *eks.ClusterProps) { p.Vpc = vpc }, edit)
	eks.NewNodegroup(stack, "Nodes", cluster, nil)
	return app, stack, vpc, cluster
}

func inNodesGroup(p *eks.ClusterProps) { p.PrivateSubnetGroup = "nodes" }

func assertAllContain(t *testing.T, texts []string, count int, part string) {
	t.Helper()
	assert.Len(t, texts, count)
	for _, text := range texts {
		assert.Contains(t, text, part)
	}
}

func TestSubnetsByGroupName(t *testing.T) {
	app, _, _, _ := inCompanyVpc(t, []string{"nodes", "database", "transit"}, func(p *eks.ClusterProps) {
		p.PrivateSubnetGroup, p.ControlPlaneSubnetGroup, p.PublicSubnetGroup = "nodes", "transit", "edge"
	})
	assembly := st.Synth(t, app)
	template := assembly.Templates["cluster"]
	assert.Empty(t, assembly.Warnings)
	assertAllContain(t, template.One(t, "EKS::Nodegroup").List("Subnets"), 2, "VpcnodesSubnet")
	assertAllContain(t, template.One(t, "EKS::Cluster").List("ResourcesVpcConfig.SubnetIds"), 2, "VpctransitSubnet")
	assertAllContain(t, strings.Split(template.Published()["/ekskit/prod/vpc/2-zones/public"], ","), 2, "VpcedgeSubnet")
	assert.Equal(t, "10.0.0.0/16", template.Published()["/ekskit/prod/vpc/cidr"])
}

func TestDefaultSubnetsOfACompanyVpcAreQuestioned(t *testing.T) {
	app, _, _, _ := inCompanyVpc(t, []string{"nodes", "database", "transit"}, func(*eks.ClusterProps) {})
	warnings := st.Warned(t, app, "subnets-mixed", "subnets-small")
	assert.Contains(t, warnings, "nodes, database, transit")
	assert.Contains(t, warnings, "/28")

	app, _, _, _ = inCompanyVpc(t, []string{"nodes"}, func(*eks.ClusterProps) {})
	st.Warned(t, app)
}

func TestSubnetGroupsOfACDKCluster(t *testing.T) {
	for group, want := range map[string][]string{"": {"subnets-mixed"}, "nodes": nil} {
		app := st.App(t)
		stack := st.Stack(app, "cluster")
		created := awseksv2.NewCluster(stack, jsii.String("Eks"), &awseksv2.ClusterProps{
			ClusterName: jsii.String("prod"), Version: awseksv2.KubernetesVersion_V1_35(), Vpc: companyVpc(stack, "nodes", "database"),
			VpcSubnets: &[]*awsec2.SubnetSelection{{SubnetGroupName: jsii.String("nodes")}},
		})
		eks.ClusterFromCDK(stack, "Cluster", created, &eks.FromCDKProps{Name: "prod", Version: "1.35", PrivateSubnetGroup: group})
		assembly := st.Synth(t, app)
		assert.Equal(t, want, slices.DeleteFunc(assembly.WarningIDs(), func(id string) bool { return !strings.HasPrefix(id, "subnets-") }), group)
		assert.Equal(t, group == "", strings.Contains(assembly.Templates["cluster"].Published()["/ekskit/prod/subnets/private"], "database"))
	}
}

func TestWrongSubnetGroupsAreRefused(t *testing.T) {
	for _, c := range []struct {
		id, text string
		edit     func(*eks.ClusterProps)
	}{
		{"subnet-group", "nodes, pods, database, transit, edge", func(p *eks.ClusterProps) { p.PrivateSubnetGroup = "Nodes" }},
		{"subnet-group", "are public", func(p *eks.ClusterProps) { p.PrivateSubnetGroup = "edge" }},
		{"subnet-group", "no route to an internet gateway", func(p *eks.ClusterProps) { p.PublicSubnetGroup = "nodes" }},
		{"subnet-group", "ControlPlaneSubnetGroup", func(p *eks.ClusterProps) { p.ControlPlaneSubnetGroup = "control" }},
		{"conflicting-props", "PrivateSubnets", func(p *eks.ClusterProps) { p.PrivateSubnetGroup, p.PrivateSubnets = "nodes", twoSubnets }},
		{"required", "as a CDK object", func(p *eks.ClusterProps) { p.Vpc, p.PrivateSubnetGroup = nil, "nodes" }},
		{"cidr", "the Vpc's range is 10.0.0.0/16", func(p *eks.ClusterProps) { p.VpcCIDR = "10.1.0.0/16" }},
		{"conflicting-props", "NewVpcEndpoints", func(p *eks.ClusterProps) { p.NewVpc.Endpoints = true }},
	} {
		app, _, _, _ := inCompanyVpc(t, []string{"nodes"}, c.edit)
		assert.Contains(t, st.Refused(t, app, c.id), c.text)
	}
}

func TestAPIClientsReachOnlyTheControlPlane(t *testing.T) {
	app := st.App(t)
	stack := st.Stack(app, "cluster")
	builds := awsec2.SecurityGroup_FromSecurityGroupId(stack, jsii.String("Builds"), jsii.String("sg-0123456789abcdefb"), nil)
	cluster := prod(stack, func(p *eks.ClusterProps) {
		p.EndpointAccess, p.SecurityGroupIDs = eks.EndpointPrivateOnly, []string{"sg-0123456789abcdef0"}
		p.APIClients = eks.APIClients{CIDRs: []string{"192.168.0.0/20", "2001:db8::/32"}, PrefixListIDs: []string{"pl-0a"}, SecurityGroups: []awsec2.ISecurityGroup{builds}}
	})
	assert.NotNil(t, cluster.CfnAPISecurityGroup())
	template := st.Synth(t, app).Templates["cluster"]
	group := template.One(t, "EC2::SecurityGroup")
	assert.JSONEq(t, strings.ReplaceAll(`[{"CidrIp": "192.168.0.0/20", HTTPS}, {"CidrIpv6": "2001:db8::/32", HTTPS}, {"SourcePrefixListId": "pl-0a", HTTPS}, {"SourceSecurityGroupId": "sg-0123456789abcdefb", HTTPS}]`,
		"HTTPS", `"IpProtocol": "tcp", "FromPort": 443, "ToPort": 443`), group.JSON("SecurityGroupIngress"))
	assert.Equal(t, []string{"sg-0123456789abcdef0", "${" + group.ID + ".GroupId}"}, template.One(t, "EKS::Cluster").List("ResourcesVpcConfig.SecurityGroupIds"))
	assert.Empty(t, template.All("EC2::SecurityGroupIngress"), "the cluster security group is on the nodes too")

	for want, props := range map[string]eks.ClusterProps{
		"[cidr]":              {APIClients: eks.APIClients{CIDRs: []string{"10.0.0.1/8"}}},
		"[id-syntax]":         {APIClients: eks.APIClients{PrefixListIDs: []string{"sg-0a"}}},
		"no private endpoint": {APIClients: eks.APIClients{CIDRs: []string{"10.0.0.0/8"}}, EndpointAccess: eks.EndpointPublicOnly},
		"6 groups with":       {APIClients: eks.APIClients{CIDRs: []string{"10.0.0.0/8"}}, SecurityGroupIDs: []string{"sg-1", "sg-2", "sg-3", "sg-4", "sg-5"}},
	} {
		props.Name, props.Version = "prod", "1.35"
		assert.ErrorContains(t, props.Validate(), want)
	}
}

var teamTaint = []eks.Taint{{Key: "team", Value: "shop", Effect: eks.NoSchedule}}

func rulesOf(group st.Resource, property string) (rules []string) {
	for i := range group.List(property) {
		at := fmt.Sprint(property, ".", i, ".")
		peer := group.Text(at+"CidrIp") + group.Text(at+"CidrIpv6") + group.Text(at+"SourceSecurityGroupId") + group.Text(at+"DestinationSecurityGroupId")
		rules = append(rules, group.Text(at+"IpProtocol")+" "+group.Text(at+"ToPort")+" "+strings.ReplaceAll(peer, "${import:ekskit:prod:security-group-id}", "cluster"))
	}
	return rules
}

func TestOwnSecurityGroupTakesThePlaceOfTheClusters(t *testing.T) {
	for name, define := range map[string]func(awscdk.Stack, eks.ICluster) awsec2.ISecurityGroup{
		"managed": func(stack awscdk.Stack, cluster eks.ICluster) awsec2.ISecurityGroup {
			return eks.NewNodegroup(stack, "Nodes", cluster, &eks.NodegroupProps{OwnSecurityGroup: true, Taints: teamTaint, SecurityGroupIDs: []string{"sg-0123456789abcdef0"}}).SecurityGroup()
		},
		"self-managed": func(stack awscdk.Stack, cluster eks.ICluster) awsec2.ISecurityGroup {
			return eks.NewSelfManagedGroup(stack, "Nodes", cluster, &eks.SelfManagedGroupProps{
				OwnSecurityGroup: true, Taints: teamTaint, SecurityGroupIDs: []string{"sg-0123456789abcdef0"}, ImageID: imageID,
			}).SecurityGroup()
		},
	} {
		app, stack, cluster := workers(t)
		database := awsec2.SecurityGroup_FromSecurityGroupId(stack, jsii.String("Database"), jsii.String("sg-0123456789abcdefd"), nil)
		database.Connections().AllowFrom(define(stack, cluster), awsec2.Port_POSTGRES(), nil)
		assembly := st.Synth(t, app)
		template := assembly.Templates["workers"]
		assert.Empty(t, assembly.Warnings, name)

		group, launch := template.One(t, "EC2::SecurityGroup"), template.One(t, "EC2::LaunchTemplate")
		assert.Equal(t, []string{"${" + group.ID + ".GroupId}", "sg-0123456789abcdef0"}, launch.List("LaunchTemplateData.SecurityGroupIds"))
		assert.Equal(t, []string{
			"tcp 10250 cluster", "tcp 10251 cluster", "tcp 443 cluster", "tcp 4443 cluster", "tcp 6443 cluster", "tcp 8443 cluster", "tcp 9443 cluster", "tcp 53 cluster", "udp 53 cluster",
		}, rulesOf(group, "SecurityGroupIngress"))
		assert.Equal(t, []string{"tcp 443 0.0.0.0/0", "tcp 53 cluster", "udp 53 cluster"}, rulesOf(group, "SecurityGroupEgress"))
		assert.Equal(t, "kubernetes.io/cluster/prod", group.Text("Tags.0.Key"))
		for _, part := range []string{"FromItself", "tcp443", "tcp53", "udp53"} {
			assert.True(t, template.ComesAfter(launch, template.One(t, "EC2::SecurityGroupIngress", part)), part)
		}
		assert.Equal(t, "${import:ekskit:prod:security-group-id}", template.One(t, "EC2::SecurityGroupIngress", "tcp443").Text("GroupId"))
		assert.Equal(t, "sg-0123456789abcdefd", template.One(t, "EC2::SecurityGroupEgress", "5432").Text("DestinationSecurityGroupId"), "a connection opens both directions")
	}
}

func TestOwnSecurityGroupOnEveryEFAInterfaceAndOverIPv6(t *testing.T) {
	app := st.App(t)
	stack := st.Stack(app, "workers")
	cluster := eks.ImportCluster(stack, "Cluster", &eks.ImportProps{Name: "prod", Version: "1.35", IPFamily: eks.IPv6})
	eks.NewNodegroup(stack, "Nodes", cluster, &eks.NodegroupProps{
		OwnSecurityGroup: true, Taints: teamTaint, EFA: true, InstanceTypes: []string{"p4d.24xlarge"}, Subnets: eks.SubnetSelection{Zones: []string{"us-east-1a"}},
	})
	assert.Nil(t, eks.NewNodegroup(st.Stack(app, "plain"), "Nodes", cluster, nil).SecurityGroup())
	template := st.Synth(t, app).Templates["workers"]
	assert.NotContains(t, template.One(t, "EC2::LaunchTemplate").PropertiesJSON(), "security-group-id")
	assert.Contains(t, rulesOf(template.One(t, "EC2::SecurityGroup", "NodesSecurityGroup"), "SecurityGroupEgress"), "tcp 443 ::/0")
}

func TestOwnSecurityGroupWarnsWhereOtherPodsWouldLand(t *testing.T) {
	for groups, want := range map[int][]string{1: nil, 2: {"own-security-group-untainted"}} {
		app := st.App(t)
		stack := st.Stack(app, "cluster")
		cluster := prod(stack)
		for i := range groups {
			eks.NewNodegroup(stack, fmt.Sprint("Nodes", i), cluster, &eks.NodegroupProps{OwnSecurityGroup: i == 0})
		}
		st.Warned(t, app, want...)
	}
	app, stack, cluster := workers(t)
	for i := range 20 {
		eks.NewNodegroup(stack, fmt.Sprint("Nodes", i), cluster, &eks.NodegroupProps{OwnSecurityGroup: true, Taints: teamTaint})
	}
	assert.Contains(t, st.Warned(t, app, "security-group-quota"), "Nodes19")
}

func TestChangingToAnOwnSecurityGroup(t *testing.T) {
	group := func(own bool) version {
		return func(stack awscdk.Stack) {
			eks.NewNodegroup(stack, "Nodes", prod(stack), &eks.NodegroupProps{OwnSecurityGroup: own})
		}
	}
	deployInSteps(t, map[string]version{"shared": group(false), "own": group(true)}, []step{
		{"shared", "own", "WARNING nodes-rolled", naming("lack the cluster security group")},
		{"own", "shared", "WARNING nodes-rolled", nil},
	})
}

func TestSubnetDiscoveryOnADescribedCluster(t *testing.T) {
	app := st.App(t)
	stack := st.Stack(app, "workers")
	karpenter.New(stack, "Karpenter", eks.ClusterFromAttributes(stack, "Cluster", new(terraformCluster())), &karpenter.Props{
		Version: "1.14.1", NodeClasses: map[string]karpenter.NodeClass{"default": {ImageAlias: "al2023@v20260714"}},
	}).Manifests()
	st.Warned(t, app, "subnets-untagged")
}
