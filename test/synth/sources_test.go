package synth_test

import (
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseks"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseksv2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/awsauth"
	"github.com/ekskit/ekskit/constructs/eks"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

var _, _ eks.CDKCluster = awseks.ICluster(nil), awseksv2.ICluster(nil)

func kubectlLayer(scope constructs.Construct) awslambda.ILayerVersion {
	return awslambda.LayerVersion_FromLayerVersionArn(scope, jsii.String("Layer"), jsii.String("arn:aws:lambda:us-east-1:111122223333:layer:kubectl:1"))
}

func legacyCluster(stack awscdk.Stack, mode awseks.AuthenticationMode) awseks.Cluster {
	return awseks.NewCluster(stack, jsii.String("Legacy"), &awseks.ClusterProps{
		ClusterName: jsii.String("legacy"), Version: awseks.KubernetesVersion_V1_35(), AuthenticationMode: mode,
		DefaultCapacity: jsii.Number(0), KubectlLayer: kubectlLayer(stack),
	})
}

func v2Cluster(stack awscdk.Stack) awseksv2.Cluster {
	return awseksv2.NewCluster(stack, jsii.String("V2"), &awseksv2.ClusterProps{
		ClusterName: jsii.String("prod"), Version: awseksv2.KubernetesVersion_V1_35(),
		DefaultCapacityType: awseksv2.DefaultCapacityType_NODEGROUP, DefaultCapacity: jsii.Number(0),
	})
}

var legacyProps = eks.FromCDKProps{Name: "legacy", Version: "1.35"}

func TestClusterFromAttributes(t *testing.T) {
	app := st.App(t)
	first := st.Stack(app, "first")
	awscdk.NewCfnWaitConditionHandle(first, jsii.String("NeverEmpty"), nil)
	cluster := eks.ClusterFromAttributes(first, "Cluster", &eks.ClusterAttributes{
		Name: "old", Version: "1.29", NodeRoleArn: pathedRole, PrivateSubnets: twoSubnets, Endpoint: "https://example.com", CertificateAuthority: "Q0E=",
	})
	stack := st.Stack(app, "workers")
	eks.NewNodegroup(stack, "Zonal", cluster, &eks.NodegroupProps{OS: eks.AL2, Subnets: eks.SubnetSelection{Zones: []string{"us-east-1b"}}})
	eks.NewNodegroup(stack, "Custom", cluster, &eks.NodegroupProps{OS: eks.Bottlerocket, ImageID: imageID, IMDS: eks.IMDSPods})
	cluster.NodeRole().Grantee(stack).AddToPrincipalPolicy(allow("eks:DescribeCluster", cluster.Arn(stack)))

	assembly := st.Synth(t, app)
	template := assembly.Templates["workers"]
	zonal := template.One(t, "EKS::Nodegroup", "Zonal")
	assert.Equal(t, "old", zonal.Text("ClusterName"))
	assert.Equal(t, pathedRole, zonal.Text("NodeRole"))
	assert.Equal(t, "1.29", zonal.Text("Version"))
	assert.Equal(t, []string{twoSubnets[1].ID}, zonal.List("Subnets"))
	assert.Equal(t, []string{"nodes"}, template.One(t, "IAM::Policy").List("Roles"))
	assert.Contains(t, template.One(t, "IAM::Policy").JSON("PolicyDocument"), ":${AWS::AccountId}:cluster/old")
	assert.Empty(t, template.All("EKS::AccessEntry"), "a role made elsewhere may have one already")
	assert.Empty(t, assembly.Dependencies["workers"])
}

func TestMissingAttributesComeInOneMessage(t *testing.T) {
	app := st.App(t)
	stack := st.Stack(app, "workers")
	cluster := eks.ClusterFromAttributes(stack, "Cluster", &eks.ClusterAttributes{Name: "old", Version: "1.35"})
	eks.NewNodegroup(stack, "Nodes", cluster, &eks.NodegroupProps{ImageID: imageID, SecurityGroupIDs: []string{"sg-0123456789abcdef0"}})
	report := st.Refused(t, app, "attribute-missing")
	assert.Contains(t, report, "found 1 problem")
	for _, attribute := range []string{"CertificateAuthority", "Endpoint", "NodeRoleArn", "PrivateSubnets", "SecurityGroupID", "ServiceCIDR"} {
		assert.Contains(t, report, attribute+" (for workers/Nodes)")
	}
}

func TestConfigMapClusterTakesNoAccessEntry(t *testing.T) {
	build := func(role eks.NodeRoleProps, entry bool) awscdk.App {
		app := st.App(t)
		stack := st.Stack(app, "workers")
		cluster := eks.ClusterFromAttributes(stack, "Cluster", &eks.ClusterAttributes{Name: "old", Version: "1.35", AuthenticationMode: eks.AuthConfigMap})
		eks.NewNodeRole(stack, "Role", cluster, &role)
		if entry {
			eks.NewAccessEntry(stack, "Entry", cluster, &eks.AccessEntryProps{PrincipalArn: adminArn})
		}
		return app
	}
	assert.Contains(t, st.Refused(t, build(eks.NodeRoleProps{}, true), "needs-access-entries"), "found 2 problems")
	assert.Empty(t, st.Synth(t, build(eks.NodeRoleProps{AccessEntry: eks.AccessEntryNone}, false)).Templates["workers"].All("EKS::AccessEntry"))
}

func TestClusterFromCDKPublishesInTheClustersStack(t *testing.T) {
	build := func(consumers bool) st.Assembly {
		app := st.App(t)
		stack := st.Stack(app, "cluster")
		cluster := eks.ClusterFromCDK(stack, "Nodes", v2Cluster(stack), &eks.FromCDKProps{Name: "prod", Version: "1.35", ServiceCIDR: "172.20.0.0/16"})
		assert.Equal(t, eks.AuthAPI, cluster.AuthenticationMode())
		if consumers {
			consume(t, st.Stack(app, "handed"), cluster, 0)
			named := st.Stack(app, "named")
			consume(t, named, importProd(named), 1)
		}
		return st.Synth(t, app)
	}
	assembly := build(true)
	template := assembly.Templates["cluster"]
	assert.Equal(t, build(false).Templates["cluster"].Text, template.Text)
	assert.Equal(t, "EC2_LINUX", template.One(t, "EKS::AccessEntry", "NodeRole").Text("Type"))
	assert.Equal(t, []string{"cluster"}, assembly.Dependencies["named"])
}

func TestClusterFromCDKElsewhere(t *testing.T) {
	t.Run("an imported cluster without a VPC", func(t *testing.T) {
		app := st.App(t)
		stack := st.Stack(app, "workers")
		imported := awseksv2.Cluster_FromClusterAttributes(stack, jsii.String("V2"), &awseksv2.ClusterAttributes{ClusterName: jsii.String("prod"), IpFamily: awseksv2.IpFamily_IP_V6})
		cluster := eks.ClusterFromCDK(stack, "Cluster", imported, &eks.FromCDKProps{Name: "prod", Version: "1.35", PrivateSubnets: twoSubnets})
		eks.NewNodegroup(stack, "Nodes", cluster, nil)
		assembly := st.Synth(t, app)
		assert.Empty(t, assembly.Warnings)
		assert.Equal(t, eks.IPv6, cluster.IPFamily())
		assert.Equal(t, "prod", assembly.Templates["workers"].One(t, "EKS::Nodegroup").Text("ClusterName"))
		assert.Empty(t, assembly.Templates["workers"].Published(), "the cluster is not this stack's to publish")
	})
	inOtherStack := func(t *testing.T, nodegroup eks.NodegroupProps) awscdk.App {
		app := st.App(t)
		live, stack := v2Cluster(st.Stack(app, "cluster")), st.Stack(app, "workers")
		cluster := eks.ClusterFromCDK(stack, "Cluster", live, &eks.FromCDKProps{Name: "prod", Version: "1.35", ServiceCIDR: "172.20.0.0/16"})
		eks.NewNodegroup(stack, "Nodes", cluster, &nodegroup)
		return app
	}
	t.Run("a live cluster of another stack", func(t *testing.T) {
		assert.Equal(t, []string{"live-reference"}, st.Synth(t, inOtherStack(t, eks.NodegroupProps{})).WarningIDs())
		st.Warned(t, inOtherStack(t, eks.NodegroupProps{ImageID: imageID}), "certificate-export", "live-reference")
	})
	t.Run("another name", func(t *testing.T) {
		app := st.App(t)
		stack := st.Stack(app, "workers")
		imported := awseks.Cluster_FromClusterAttributes(stack, jsii.String("V1"), &awseks.ClusterAttributes{ClusterName: jsii.String("other")})
		eks.ClusterFromCDK(stack, "Cluster", imported, &legacyProps)
		st.Refused(t, app, "import-mismatch")
	})
}

func TestUnmappedLegacyClusterWarns(t *testing.T) {
	app := st.App(t)
	stack := st.Stack(app, "legacy")
	cluster := eks.ClusterFromCDK(stack, "Nodes", legacyCluster(stack, ""), &legacyProps)
	assembly := st.Synth(t, app)
	assert.Equal(t, eks.AuthConfigMap, cluster.AuthenticationMode())
	assert.Equal(t, []string{"aws-auth-unmapped"}, assembly.WarningIDs())
	assert.Contains(t, assembly.Warnings[0], "awsauth.ClusterFromCDK")
	assert.Empty(t, assembly.Templates["legacy"].All("EKS::AccessEntry"))
}

func TestAwsAuthKeepsTheNodeRoleThroughRewrites(t *testing.T) {
	app := st.App(t)
	stack := st.Stack(app, "legacy")
	cdkCluster := legacyCluster(stack, awseks.AuthenticationMode_CONFIG_MAP)
	withPath := legacyProps
	withPath.NodeRole.Path = "/eks/"
	cluster := awsauth.ClusterFromCDK(stack, "Nodes", cdkCluster, &withPath)
	windows := awsauth.NewNodeRole(stack, "Windows", cluster, &eks.NodeRoleProps{Windows: true})
	// The later change that makes CDK write the whole ConfigMap again.
	cdkCluster.AwsAuth().AddMastersRole(awsiam.Role_FromRoleArn(stack, jsii.String("Admin"), jsii.String(adminArn), nil), nil)

	consumer := st.Stack(app, "workers")
	eks.NewNodegroup(consumer, "Linux", cluster, nil)
	eks.NewNodegroup(consumer, "Windows", cluster, &eks.NodegroupProps{OS: eks.WindowsCore2022, NodeRole: windows})

	assembly := st.Synth(t, app)
	assert.Empty(t, assembly.Warnings)
	template := assembly.Templates["legacy"]
	role := template.One(t, "IAM::Role", "NodesNodeRole")
	mappings := strings.ReplaceAll(template.One(t, "Custom::AWSCDK-EKS-KubernetesResource").Text("Manifest"), `\"`, `"`)
	assert.Contains(t, mappings, `{"rolearn":"arn:${AWS::Partition}:iam::${AWS::AccountId}:role/${`+role.ID+`}","username":"system:node:{{EC2PrivateDNSName}}","groups":["system:bootstrappers","system:nodes"]}`,
		"by name, because aws-auth never matches a path")
	assert.Contains(t, mappings, `"system:nodes","eks:kube-proxy-windows"`)
	assert.Contains(t, mappings, adminArn)
	assert.Empty(t, template.All("EKS::AccessEntry"))
	assert.Equal(t, "${"+role.ID+".Arn}", template.Exports()["ekskit:legacy:node-role-arn"])
	assert.Equal(t, "${import:ekskit:legacy:node-role-arn}", assembly.Templates["workers"].One(t, "EKS::Nodegroup", "Linux").Text("NodeRole"))
	assert.Equal(t, []string{"legacy"}, assembly.Dependencies["workers"])
}

func TestAwsAuthByMode(t *testing.T) {
	app := st.App(t)
	stack := st.Stack(app, "legacy")
	awsauth.ClusterFromCDK(stack, "Nodes", legacyCluster(stack, awseks.AuthenticationMode_API_AND_CONFIG_MAP), &legacyProps)
	assert.Equal(t, "EC2_LINUX", st.Synth(t, app).Templates["legacy"].One(t, "EKS::AccessEntry").Text("Type"))

	app = st.App(t)
	stack = st.Stack(app, "legacy")
	awsauth.ClusterFromCDK(stack, "Nodes", legacyCluster(stack, awseks.AuthenticationMode_API), &legacyProps)
	st.Refused(t, app, "aws-auth-unused")

	app = st.App(t)
	awsauth.ClusterFromCDK(st.Stack(app, "workers"), "Nodes", legacyCluster(st.Stack(app, "legacy"), ""), &legacyProps)
	st.Refused(t, app, "aws-auth-other-stack")
}

func TestLeavingAwsAuthReplacesNothing(t *testing.T) {
	ownIDs := func(adapt func(awscdk.Stack)) (ids []string) {
		app := st.App(t)
		adapt(st.Stack(app, "legacy"))
		template := st.Synth(t, app).Templates["legacy"]
		for _, kind := range []string{"IAM::Role", "SSM::Parameter", "EKS::AccessEntry"} {
			for _, resource := range template.All(kind) {
				if strings.HasPrefix(resource.ID, "Nodes") {
					ids = append(ids, resource.ID)
				}
			}
		}
		return ids
	}
	mapped := ownIDs(func(stack awscdk.Stack) {
		cluster := awsauth.ClusterFromCDK(stack, "Nodes", legacyCluster(stack, awseks.AuthenticationMode_API_AND_CONFIG_MAP), &legacyProps)
		awsauth.NewNodeRole(stack, "NodesMore", cluster, nil)
	})
	require.Greater(t, len(mapped), 6)
	assert.ElementsMatch(t, mapped, ownIDs(func(stack awscdk.Stack) {
		cluster := eks.ClusterFromCDK(stack, "Nodes", legacyCluster(stack, awseks.AuthenticationMode_API), &legacyProps)
		eks.NewNodeRole(stack, "NodesMore", cluster, nil)
	}))
}
