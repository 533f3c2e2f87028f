package stored

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseksv2"
	"github.com/aws/jsii-runtime-go"

	"github.com/ekskit/ekskit/constructs/autoscaler"
	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/karpenter"
	"github.com/ekskit/ekskit/constructs/kubectl"
	"github.com/ekskit/ekskit/stacks"
)

const (
	vpcID    = "vpc-0123456789abcdef0"
	registry = "111122223333.dkr.ecr.eu-west-1.amazonaws.com"
)

// networks has endpoints, subnet groups, and pods with addresses of their own.
func networks(app awscdk.App) {
	withoutNAT(app)
	subnetGroups(app)
	podSubnets(app)
	retiringRange(app)
	groupsOfCDKCluster(app)
}

// withoutNAT has no Env, so its endpoints' names depend on the partition.
func withoutNAT(app awscdk.App) {
	mirror := eks.Mirror{Charts: "oci://" + registry + "/charts", Images: registry + "/public"}
	stacks.NewPlatform(app, "closed", &stacks.PlatformProps{
		Cluster: eks.ClusterProps{
			Name: "closed", Version: "1.35", Admins: list{iam + "role/Admin"}, NodeRole: eks.NodeRoleProps{SSM: true},
			NewVpc:     eks.VpcProps{ZoneCount: 2, NAT: eks.NATNone, Endpoints: true, MoreEndpoints: list{"logs", "dynamodb"}},
			PodNetwork: eks.PodNetwork{PrefixDelegation: true, CIDR: "100.64.0.0/16", NetworkPolicy: true},
		},
		NodegroupStacks: map[string]stacks.NodegroupStackProps{"nodes": {
			Nodegroups:        map[string]eks.NodegroupProps{"plain": {}, "custom": {ImageID: imageID}},
			SelfManagedGroups: map[string]eks.SelfManagedGroupProps{"own": {OS: eks.Bottlerocket}},
		}},
		Autoscaler: &autoscaler.Props{Mirror: mirror, RolePath: "/scaling/", Kubectl: &kubectl.Props{NewLayer: layer, RolePath: "/kubectl/"}},
		Karpenter: &karpenter.Props{
			Version: "1.14.1", Mirror: mirror, IsolatedVpc: true, RolePath: "/karpenter/", Kubectl: &kubectl.Props{NewLayer: layer, InVpc: true},
			NodeClasses: map[string]karpenter.NodeClass{"default": {ImageAlias: "al2023@v20260714"}},
			NodePools:   map[string]karpenter.NodePool{"general": {}},
		},
	})
}

// groupedVpc has the private groups nodes, control and pods, and the public groups public and edge.
func groupedVpc(stack awscdk.Stack) awsec2.IVpc {
	ids := func(prefix string, digits ...string) (all []*string) {
		for _, digit := range digits {
			all = append(all, new(prefix+"-0123456789abcde"+digit+"0"), new(prefix+"-0123456789abcde"+digit+"1"))
		}
		return all
	}
	return awsec2.Vpc_FromVpcAttributes(stack, new("Vpc"), &awsec2.VpcAttributes{
		VpcId: new(vpcID), VpcCidrBlock: new("10.20.0.0/16"), AvailabilityZones: jsii.Strings("eu-west-1a", "eu-west-1b"),
		PrivateSubnetNames: jsii.Strings("nodes", "control", "pods"), PublicSubnetNames: jsii.Strings("public", "edge"),
		PrivateSubnetIds: new(ids("subnet", "a", "b", "c")), PrivateSubnetRouteTableIds: new(ids("rtb", "a", "b", "c")),
		PublicSubnetIds: new(ids("subnet", "d", "e")), PublicSubnetRouteTableIds: new(ids("rtb", "d", "e")),
	})
}

func subnetGroups(app awscdk.App) {
	stack := newStack(app, "grouped")
	vpc := groupedVpc(stack)
	eks.NewVpcEndpoints(stack, "Endpoints", &eks.VpcEndpointsProps{
		Vpc: vpc, SubnetGroup: "nodes", GatewaySubnetGroups: list{"nodes", "pods"}, MoreEndpoints: list{"sqs"}, Except: list{"sts"}, CIDRs: list{"10.20.0.0/16", "100.64.0.0/16"},
	})
	cluster := eks.NewCluster(stack, "Cluster", &eks.ClusterProps{
		Name: "grouped", Version: "1.35", Admins: list{iam + "role/Admin"}, RolePath: "/platform/", CoreAddons: eks.CoreAddons{VpcCNIRole: true},
		Vpc: vpc, ControlPlaneSubnetGroup: "control", PrivateSubnetGroup: "nodes", PublicSubnetGroup: "edge",
		PodNetwork: eks.PodNetwork{SubnetGroup: "pods"}, EndpointAccess: eks.EndpointPrivateOnly,
		APIClients: eks.APIClients{
			CIDRs: list{"192.168.0.0/20", "2001:db8::/32"}, PrefixListIDs: list{"pl-0123456789abcdef0"}, SecurityGroups: groups(stack), SecurityGroupIDs: list{groupID},
		},
	})
	eks.NewNodegroup(stack, "Nodes", cluster, nil)
}

func podSubnets(app awscdk.App) {
	eks.NewCluster(newStack(app, "pod-subnets"), "Cluster", &eks.ClusterProps{
		Name: "pod-subnets", Version: "1.35", Admins: list{iam + "role/Admin"}, VpcID: "vpc-0123456789abcdef1", VpcCIDR: "10.30.0.0/16", PrivateSubnets: private,
		VpcEgress:  eks.VpcEgress{Routed: true, Endpoints: list{"ecr.api"}},
		PodNetwork: eks.PodNetwork{Subnets: []eks.Subnet{{ID: "subnet-0123456789abcdef8", Zone: "eu-west-1a"}, {ID: "subnet-0123456789abcdef9", Zone: "eu-west-1b"}}},
	})
}

func retiringRange(app awscdk.App) {
	eks.NewCluster(newStack(app, "retiring"), "Cluster", &eks.ClusterProps{
		Name: "retiring", Version: "1.35", Admins: list{iam + "role/Admin"}, NewVpc: eks.VpcProps{ZoneCount: 2, NAT: eks.NATSingle},
		PodNetwork: eks.PodNetwork{CIDR: "100.64.0.0/18", Retiring: true},
	})
}

// groupsOfCDKCluster also has endpoints at their defaults, in a stage so that no other stack waits for them.
func groupsOfCDKCluster(app awscdk.App) {
	stack := awscdk.NewStack(awscdk.NewStage(app, new("adopted"), &awscdk.StageProps{Env: env()}), new("cluster"), nil)
	vpc := groupedVpc(stack)
	eks.NewVpcEndpoints(stack, "Endpoints", &eks.VpcEndpointsProps{Vpc: vpc})
	made := awseksv2.Cluster_FromClusterAttributes(stack, new("Made"), &awseksv2.ClusterAttributes{
		ClusterName: new("adopted"), Vpc: vpc, ClusterSecurityGroupId: new(groupID), ClusterEndpoint: new("https://example.com"), ClusterCertificateAuthorityData: new("Q0E="),
	})
	cluster := eks.ClusterFromCDK(stack, "Cluster", made, &eks.FromCDKProps{
		Name: "adopted", Version: "1.35", ServiceCIDR: "172.20.0.0/16",
		PrivateSubnetGroup: "nodes", PublicSubnetGroup: "edge", PrefixDelegation: true, CustomNetworking: true,
	})
	eks.NewNodegroup(stack, "Nodes", cluster, &eks.NodegroupProps{ImageID: imageID})
}
