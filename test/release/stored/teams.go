package stored

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsrds"

	"github.com/ekskit/ekskit/constructs/autoscaler"
	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/karpenter"
	"github.com/ekskit/ekskit/constructs/kubectl"
)

const targetRole = "arn:aws:iam::444455556666:role/Reports"

// teams has a published cluster, and what the teams that import a cluster add to it.
func teams(app awscdk.App) {
	publishedClusters(app)
	teamNetwork(app)
	teamIdentities(app)
	teamConventions(app)
}

func publishedClusters(app awscdk.App) {
	stack := newStack(app, "published")
	eks.PublishCluster(stack, "NewRole", &eks.PublishProps{NodeRole: eks.NodeRoleProps{SSM: true}, Cluster: eks.ClusterAttributes{
		Name: "published", Version: "1.35", PrefixDelegation: true, CustomNetworking: true,
		VpcID: "vpc-0123456789abcdef2", VpcCIDR: "10.40.0.0/16", SecurityGroupID: groupID, PrivateSubnets: private,
		Endpoint: "https://example.com", CertificateAuthority: "Q0E=", ServiceCIDR: "10.100.0.0/16", OIDCIssuer: "https://example.com/id/2",
	}})
	eks.PublishCluster(stack, "ExistingRole", &eks.PublishProps{Cluster: eks.ClusterAttributes{
		Name: "team-dual", Version: "1.35", IPFamily: eks.IPv6, NodeRoleArn: iam + "role/eks/Published",
		VpcID: "vpc-0123456789abcdef3", SecurityGroupID: groupID, PrivateSubnets: inThreeZones("a"), PublicSubnets: inThreeZones("b"),
	}})
}

func inThreeZones(digit string) (subnets []eks.Subnet) {
	for _, zone := range (list{"a", "b", "c"}) {
		subnets = append(subnets, eks.Subnet{ID: "subnet-0123456789abcd3" + digit + zone, Zone: "eu-west-1" + zone})
	}
	return subnets
}

func importPublished(stack awscdk.Stack) eks.ICluster {
	return eks.ImportCluster(stack, "Cluster", &eks.ImportProps{Name: "published", Version: "1.35", PrefixDelegation: true, CustomNetworking: true})
}

func teamNetwork(app awscdk.App) {
	stack := newStack(app, "team-network")
	cluster, dual := importPublished(stack), eks.ImportCluster(stack, "Dual", &eks.ImportProps{Name: "team-dual", Version: "1.35", IPFamily: eks.IPv6})
	counted := eks.ImportVpc(stack, "Counted", cluster, &eks.ImportVpcProps{ZoneCount: 2})
	named := eks.ImportVpc(stack, "Named", cluster, &eks.ImportVpcProps{Zones: list{"eu-west-1b", "eu-west-1a"}})
	awsrds.NewSubnetGroup(stack, new("InCounted"), &awsrds.SubnetGroupProps{Vpc: counted, Description: new("counted")})
	awsrds.NewSubnetGroup(stack, new("InNamed"), &awsrds.SubnetGroupProps{Vpc: named, Description: new("named")})
	awsrds.NewSubnetGroup(stack, new("InDefault"), &awsrds.SubnetGroupProps{
		Vpc: eks.ImportVpc(stack, "Plain", dual, nil), Description: new("public"), VpcSubnets: &awsec2.SubnetSelection{SubnetType: awsec2.SubnetType_PUBLIC},
	})

	database := awsec2.NewSecurityGroup(stack, new("Database"), &awsec2.SecurityGroupProps{Vpc: counted})
	database.AddIngressRule(awsec2.Peer_Ipv4(counted.VpcCidrBlock()), awsec2.Port_HTTPS(), nil, nil)
	database.Connections().AllowFrom(eks.NewNodegroup(stack, "Managed", cluster, &eks.NodegroupProps{OwnSecurityGroup: true}).SecurityGroup(), awsec2.Port_POSTGRES(), nil)
	own := eks.NewSelfManagedGroup(stack, "Own", cluster, &eks.SelfManagedGroupProps{OwnSecurityGroup: true, SecurityGroupIDs: list{"sg-0123456789abcdef1"}})
	own.SecurityGroup().Connections().AllowFrom(database, awsec2.Port_HTTP(), nil)
	eks.NewNodegroup(stack, "DualNodes", dual, &eks.NodegroupProps{OwnSecurityGroup: true})
}

func teamIdentities(app awscdk.App) {
	stack := newStack(app, "team-identities")
	cluster := importPublished(stack)
	reports := eks.NewPodIdentity(stack, "Reports", cluster, &eks.PodIdentityProps{
		Namespace: "shop", ServiceAccount: "reports", RoleName: "reports", RolePath: "/shop/", TargetRoleArn: targetRole,
	})
	eks.NewPodIdentity(stack, "Narrowed", cluster, &eks.PodIdentityProps{
		Namespace: "shop", ServiceAccount: "narrowed", TargetRoleArn: targetRole, DisableSessionTags: new(true), SessionPolicy: policy,
	})
	eks.NewPodIdentity(stack, "Existing", cluster, &eks.PodIdentityProps{
		Namespace: "shop", ServiceAccount: "existing", ExistingRoleArn: iam + "role/Shop", TargetRoleArn: targetRole, DisableSessionTags: new(false),
	})
	eks.NewFargateProfile(stack, "Jobs", cluster, &eks.FargateProfileProps{Selectors: inNamespace("jobs"), RolePath: "/shop/"})

	data := awscdk.NewStack(app, new("team-target"), &awscdk.StackProps{Env: &awscdk.Environment{Account: new("444455556666"), Region: new("eu-west-1")}})
	awsiam.NewRole(data, new("Reports"), &awsiam.RoleProps{RoleName: new("Reports"), AssumedBy: reports.TargetPrincipal()})
}

// teamConventions has a path and tags for a whole stack. It gives one tag before the compute is defined, and one after.
func teamConventions(app awscdk.App) {
	stack := newStack(app, "team-conventions")
	stack.Node().SetContext(new(eks.RolePathContext), "/team/")
	eks.TagInstances(stack, text{"cost-center": "57"})
	cluster := eks.ImportCluster(stack, "Cluster", &eks.ImportProps{Name: "conventions", Version: "1.35", AutoMode: true})
	eks.NewNodegroup(stack, "Managed", cluster, &eks.NodegroupProps{InstanceTags: tags, NodeRole: eks.NewNodeRole(stack, "Role", cluster, nil)})
	eks.NewSelfManagedGroup(stack, "Own", cluster, nil)
	autoscaler.New(stack, "Autoscaler", cluster, &autoscaler.Props{IRSA: true})
	karpenter.New(stack, "Karpenter", cluster, &karpenter.Props{
		Version: "1.14.1", Kubectl: &kubectl.Props{NewLayer: layer},
		NodeClasses: map[string]karpenter.NodeClass{"default": {ImageAlias: "al2023@v20260714"}},
	})
	pools := karpenter.NewAutoModePools(stack, "Pools", cluster, &karpenter.AutoModePoolsProps{
		NodeRole: eks.NodeRoleProps{Name: "auto"}, NodeClasses: map[string]karpenter.AutoModeClass{"own": {}},
	})
	eks.TagInstances(stack, text{"team": "shop"})
	awscdk.NewCfnOutput(stack, new("Manifests"), &awscdk.CfnOutputProps{Value: new(pools.Manifests())})
}
