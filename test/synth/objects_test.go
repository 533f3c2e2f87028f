package synth_test

import (
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsefs"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseksv2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awselasticloadbalancingv2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsrds"
	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/assert"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/stacks"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

func admitNodesToADatabase(stack awscdk.Stack, cluster eks.ICluster) {
	database := awsrds.NewDatabaseInstance(stack, jsii.String("Database"), &awsrds.DatabaseInstanceProps{
		Engine: awsrds.DatabaseInstanceEngine_POSTGRES(), Vpc: cluster.Vpc(stack), StorageEncrypted: jsii.Bool(true), PubliclyAccessible: jsii.Bool(false),
	})
	database.Connections().AllowDefaultPortFrom(cluster.SecurityGroup(stack), nil)
}

func TestDatabaseInAnotherStackAdmitsTheNodes(t *testing.T) {
	app, stack, cluster := workers(t)
	admitNodesToADatabase(stack, cluster)
	cluster.SecurityGroup(stack).AddIngressRule(awsec2.Peer_Ipv4(jsii.String("10.9.0.0/16")), awsec2.Port_HTTPS(), nil, nil)
	assembly := st.Synth(t, app)
	assert.Empty(t, assembly.Warnings)
	template := assembly.Templates["workers"]
	assert.Equal(t, "${import:ekskit:prod:vpc-id}", template.One(t, "EC2::SecurityGroup").Text("VpcId"))
	assert.Regexp(t, `^Split\(, .*/ekskit/prod/subnets/private`, template.One(t, "RDS::DBSubnetGroup").Text("SubnetIds"))
	assert.Equal(t, "${import:ekskit:prod:security-group-id}", template.One(t, "EC2::SecurityGroupIngress", "Database").Text("SourceSecurityGroupId"))
	assert.Equal(t, "${import:ekskit:prod:security-group-id}", template.One(t, "EC2::SecurityGroupIngress", "from10900").Text("GroupId"))
}

func TestVpcIsWholeOnlyInTheClustersStack(t *testing.T) {
	app := st.App(t)
	home, other := st.Stack(app, "cluster"), st.Stack(app, "other")
	cluster := prod(home)
	assert.Len(t, *cluster.Vpc(home).PublicSubnets(), 3)
	assert.Empty(t, *cluster.Vpc(other).PublicSubnets())

	awscdk.NewCfnOutput(other, jsii.String("Zone"), &awscdk.CfnOutputProps{Value: (*cluster.Vpc(other).PrivateSubnets())[0].AvailabilityZone()})
	assert.ErrorContains(t, stacks.Synth(app), "list token", "a zone that is not known must not be made up")
}

func TestVpcOfAClusterFromAttributes(t *testing.T) {
	app := st.App(t)
	stack := st.Stack(app, "data")
	admitNodesToADatabase(stack, eks.ClusterFromAttributes(app, "Cluster", &eks.ClusterAttributes{
		Name: "old", Version: "1.35", VpcID: "vpc-0123456789abcdef0", SecurityGroupID: "sg-0123456789abcdef0", PrivateSubnets: twoSubnets,
	}))
	assembly := st.Synth(t, app)
	assert.Empty(t, assembly.Warnings)
	assert.Equal(t, []string{twoSubnets[0].ID, twoSubnets[1].ID}, assembly.Templates["data"].One(t, "RDS::DBSubnetGroup").List("SubnetIds"))

	stack = st.Stack(st.App(t), "data")
	zoned := eks.ClusterFromAttributes(stack, "Cluster", &eks.ClusterAttributes{
		Name: "old", Version: "1.35", VpcID: "vpc-0123456789abcdef0",
		PrivateSubnets: []eks.Subnet{{ID: "subnet-0a", Zone: "eu-west-1a"}, {ID: "subnet-0b", Zone: "eu-west-1b"}, {ID: "subnet-1b", Zone: "eu-west-1b"}},
	})
	assert.Equal(t, jsii.Strings("subnet-0b", "subnet-1b"), zoned.Vpc(stack).SelectSubnets(&awsec2.SubnetSelection{AvailabilityZones: jsii.Strings("eu-west-1b")}).SubnetIds)
}

func TestLoadBalancerInTheClustersStackWaitsForTheRoutes(t *testing.T) {
	app := st.App(t)
	stack := st.Stack(app, "cluster")
	awselasticloadbalancingv2.NewApplicationLoadBalancer(stack, jsii.String("Balancer"), &awselasticloadbalancingv2.ApplicationLoadBalancerProps{
		Vpc: prod(stack).Vpc(stack), InternetFacing: jsii.Bool(true),
	})
	template := st.Synth(t, app).Templates["cluster"]
	assert.Contains(t, template.One(t, "ElasticLoadBalancingV2::LoadBalancer").DependsOn, template.One(t, "EC2::Route", "Public1").ID)
}

func TestWhatIsAddedToAVpcLandsInTheReadersStack(t *testing.T) {
	app := st.App(t)
	first, second := st.Stack(app, "first"), st.Stack(app, "second")
	imported := awseksv2.Cluster_FromClusterAttributes(first, jsii.String("Imported"), &awseksv2.ClusterAttributes{
		ClusterName: jsii.String("old"),
		Vpc:         awsec2.Vpc_FromVpcAttributes(first, jsii.String("Vpc"), &awsec2.VpcAttributes{VpcId: jsii.String("vpc-0123456789abcdef0"), AvailabilityZones: jsii.Strings("eu-west-1a")}),
	})
	eks.ClusterFromCDK(first, "Cluster", imported, &eks.FromCDKProps{Name: "old", Version: "1.35"}).Vpc(second).AddFlowLog(jsii.String("Flows"), nil)
	assert.Len(t, st.Synth(t, app).Templates["second"].All("EC2::FlowLog"), 1)
}

func TestSecurityGroupAloneLeavesNoWarning(t *testing.T) {
	app, stack, cluster := workers(t)
	awsec2.NewSecurityGroup(stack, jsii.String("Group"), &awsec2.SecurityGroupProps{Vpc: cluster.Vpc(stack)})
	assert.Empty(t, st.Synth(t, app).Warnings)
}

func TestAuroraAndEFSTakeSubnetsPickedOneByOne(t *testing.T) {
	app, stack, cluster := workers(t)
	ids := jsii.Strings(cluster.SubnetIDs(stack, eks.SubnetSelection{})...)
	picked := &awsec2.SubnetSelection{Subnets: &[]awsec2.ISubnet{
		awsec2.Subnet_FromSubnetId(stack, jsii.String("First"), awscdk.Fn_Select(jsii.Number(0), ids)),
		awsec2.Subnet_FromSubnetId(stack, jsii.String("Second"), awscdk.Fn_Select(jsii.Number(1), ids)),
	}}
	awsrds.NewDatabaseCluster(stack, jsii.String("Aurora"), &awsrds.DatabaseClusterProps{
		Engine: awsrds.DatabaseClusterEngine_AuroraPostgres(&awsrds.AuroraPostgresClusterEngineProps{
			Version: awsrds.AuroraPostgresEngineVersion_Of(jsii.String("16.8"), jsii.String("16"), nil),
		}),
		Writer: awsrds.ClusterInstance_ServerlessV2(jsii.String("Writer"), nil),
		Vpc:    cluster.Vpc(stack), VpcSubnets: picked,
	})
	awsefs.NewFileSystem(stack, jsii.String("Files"), &awsefs.FileSystemProps{Vpc: cluster.Vpc(stack), VpcSubnets: picked})
	template := st.Synth(t, app).Templates["workers"]
	assert.Len(t, template.One(t, "RDS::DBSubnetGroup").List("SubnetIds"), 2)
	assert.Len(t, template.All("EFS::MountTarget"), 2)
}
