package synth_test

import (
	"path/filepath"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awss3"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/eks"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

func TestNodegroupInTheClustersOwnStack(t *testing.T) {
	for name, view := range map[string]func(awscdk.Stack, *eks.Cluster) eks.ICluster{
		"handed": func(_ awscdk.Stack, c *eks.Cluster) eks.ICluster { return c },
		"by name": func(s awscdk.Stack, _ *eks.Cluster) eks.ICluster {
			return importProd(constructs.NewConstruct(s, jsii.String("Team")))
		},
	} {
		t.Run(name, func(t *testing.T) {
			app := st.App(t)
			stack := st.Stack(app, "all")
			eks.NewNodegroup(stack, "Nodes", view(stack, prod(stack)), &eks.NodegroupProps{ImageID: imageID})
			template := st.Synth(t, app).Templates["all"]
			assert.NotContains(t, template.Text, "Fn::ImportValue")
			assert.NotContains(t, template.Text, "Ssmprod")

			nodegroup := template.One(t, "EKS::Nodegroup")
			assert.Len(t, nodegroup.List("Subnets"), 3)
			assert.Contains(t, nodegroup.DependsOn, template.One(t, "EKS::AccessEntry", "NodeRole").ID)
			for _, first := range append(template.All("EKS::Addon"), template.All("EC2::Route")...) {
				assert.Contains(t, nodegroup.DependsOn, first.ID)
			}
		})
	}
}

func nestedTemplate(t *testing.T, assembly st.Assembly, stack awscdk.NestedStack) st.Template {
	t.Helper()
	return st.ReadTemplate(t, filepath.Join(assembly.Dir, *stack.TemplateFile()))
}

func TestNestedStacks(t *testing.T) {
	t.Run("of the cluster's stack", func(t *testing.T) {
		app := st.App(t)
		stack := st.Stack(app, "all")
		cluster, nested := prod(stack), awscdk.NewNestedStack(stack, jsii.String("Nested"), nil)
		consume(t, nested, cluster, 0)
		st.Refused(t, app, "zone-unknown")

		app = st.App(t)
		stack = st.Stack(app, "all")
		cluster = prod(stack, func(p *eks.ClusterProps) { p.NewVpc.Zones = []string{"us-east-1a", "us-east-1b"} })
		nested = awscdk.NewNestedStack(stack, jsii.String("Nested"), nil)
		consume(t, nested, cluster, 0)
		assembly := st.Synth(t, app)
		assert.NotContains(t, nestedTemplate(t, assembly, nested).Text, "Fn::ImportValue")
		assert.Contains(t, assembly.Templates["all"].One(t, "CloudFormation::Stack").DependsOn, assembly.Templates["all"].One(t, "EKS::AccessEntry", "NodeRole").ID)
	})
	t.Run("of another stack", func(t *testing.T) {
		app := st.App(t)
		cluster := prod(st.Stack(app, "cluster"))
		nested := awscdk.NewNestedStack(st.Stack(app, "workers"), jsii.String("Nested"), nil)
		eks.NewNodegroup(nested, "Nodes", cluster, nil)
		assembly := st.Synth(t, app)
		alone, _ := synthCluster(t)
		assert.Equal(t, alone.Text, assembly.Templates["cluster"].Text)
		assert.Equal(t, []string{"cluster"}, assembly.Dependencies["workers"])
		assert.Contains(t, assembly.Templates["workers"].One(t, "CloudFormation::Stack").JSON("Parameters"), "${ssm:/ekskit/prod/subnets/private}")
		assert.Equal(t, "${import:ekskit:prod:node-role-arn}", nestedTemplate(t, assembly, nested).One(t, "EKS::Nodegroup").Text("NodeRole"))
	})
	t.Run("with the cluster inside", func(t *testing.T) {
		app := st.App(t)
		stack := st.Stack(app, "all")
		cluster := prod(awscdk.NewNestedStack(stack, jsii.String("Nested"), nil))
		eks.NewNodegroup(stack, "Nodes", cluster, nil)
		eks.NewNodegroup(st.Stack(app, "workers"), "Nodes", cluster, nil)
		assembly := st.Synth(t, app)
		assert.Contains(t, assembly.Templates["all"].One(t, "EKS::Nodegroup").Text("NodeRole"), ".Outputs.")
		assert.Equal(t, []string{"all"}, assembly.Dependencies["workers"])
	})
}

func TestStages(t *testing.T) {
	app := st.App(t)
	var last *eks.Cluster
	for _, name := range []string{"dev", "live"} { // one cluster name in two accounts, which the stages do not state
		stage := awscdk.NewStage(app, &name, nil)
		last = prod(st.Stack(stage, "cluster"))
		named := st.Stack(stage, "workers")
		eks.NewNodegroup(named, "Nodes", importProd(named), nil)
	}
	eks.NewNodegroup(st.Stack(awscdk.NewStage(app, jsii.String("later"), nil), "workers"), "Nodes", last, nil)
	assembly := st.Synth(t, app)
	assert.Empty(t, assembly.Warnings)
	assert.Equal(t, map[string][]string{"dev/workers": {"dev/cluster"}, "live/workers": {"live/cluster"}},
		map[string][]string{"dev/workers": assembly.Dependencies["dev/workers"], "live/workers": assembly.Dependencies["live/workers"]})
	assert.Empty(t, assembly.Dependencies["later/workers"])
	assert.Equal(t, assembly.Templates["live/workers"].Text, assembly.Templates["later/workers"].Text)
}

func TestConsumerInAnotherEnvironment(t *testing.T) {
	for _, env := range [][2]string{{account, "eu-west-1"}, {"444455556666", "us-east-1"}} {
		app := st.App(t)
		cluster := prod(st.StackIn(app, "cluster", account, "us-east-1"))
		eks.NewNodegroup(st.StackIn(app, "workers", env[0], env[1]), "Nodes", cluster, nil)
		report := st.Refused(t, app, "other-environment")
		assert.Contains(t, report, "found 1 problem")
		assert.Contains(t, report, "deploys to "+env[0]+"/"+env[1]+", but the cluster prod is in 111122223333/us-east-1")
	}

	app := st.App(t)
	prod(st.StackIn(app, "cluster", account, "us-east-1"))
	stack := st.StackIn(app, "workers", account, "eu-west-1")
	eks.NewNodegroup(stack, "Nodes", importProd(stack), nil)
	assembly := st.Synth(t, app)
	assert.Equal(t, []string{"import-elsewhere", "zones-unnamed"}, assembly.WarningIDs(), "another app may have a cluster of that name there")
	assert.Empty(t, assembly.Dependencies["workers"])
}

func TestImportIsCheckedAgainstTheAppsOwnCluster(t *testing.T) {
	build := func(props eks.ImportProps, nodegroup eks.NodegroupProps) awscdk.App {
		app := st.App(t)
		stack := st.Stack(app, "workers")
		props.Name = "prod"
		eks.NewNodegroup(stack, "Nodes", eks.ImportCluster(stack, "Cluster", &props), &nodegroup)
		prod(st.Stack(app, "cluster"), func(p *eks.ClusterProps) {
			p.VpcID, p.PrivateSubnets, p.ServiceCIDR = "vpc-0123456789abcdef0", twoSubnets, "172.20.0.0/16"
		})
		return app
	}
	st.Refused(t, build(eks.ImportProps{Version: "1.36"}, props{}), "import-mismatch")
	st.Refused(t, build(eks.ImportProps{Version: "1.35", IPFamily: eks.IPv6}, props{}), "import-mismatch")
	assert.Equal(t, []string{"nodes-behind"}, st.Synth(t, build(eks.ImportProps{Version: "1.34"}, props{})).WarningIDs())
	assert.Contains(t, st.Refused(t, build(eks.ImportProps{Version: "1.35"}, props{Subnets: eks.SubnetSelection{Zones: []string{"us-east-1c"}}}), "attribute-missing"),
		"PrivateSubnets in the zone us-east-1c")
}

func TestAppWideConflicts(t *testing.T) {
	for name, test := range map[string]struct {
		id    string
		build func(a, b awscdk.Stack)
	}{
		"two clusters of one name": {"already-declared", func(a, b awscdk.Stack) { prod(a); prod(b) }},
		"two nodegroups of one name": {"already-declared", func(a, b awscdk.Stack) {
			eks.NewNodegroup(a, "Nodes", prod(a), &props{Name: "x"})
			eks.NewNodegroup(b, "Nodes", importProd(b), &props{Name: "x"})
		}},
		"two roles of one name": {"already-declared", func(a, b awscdk.Stack) {
			eks.NewNodeRole(b, "Role", prod(a, func(p *eks.ClusterProps) { p.NodeRole.Name = "Nodes" }), &eks.NodeRoleProps{Name: "NODES"})
		}},
		"an import before the cluster of the same stack": {"import-in-own-stack", func(a, _ awscdk.Stack) {
			eks.NewNodegroup(a, "Nodes", importProd(constructs.NewConstruct(a, jsii.String("Team"))), nil)
			prod(a)
		}},
		"a role from a stack that needs the cluster": {"stack-cycle", func(a, b awscdk.Stack) {
			cluster := prod(a)
			eks.NewNodegroup(a, "Nodes", cluster, &props{NodeRole: eks.NewNodeRole(b, "Role", cluster, nil)})
		}},
		"a role of another cluster": {"?role-of-other-cluster", func(a, b awscdk.Stack) {
			other := eks.ImportCluster(b, "Other", &eks.ImportProps{Name: "other", Version: "1.35"})
			eks.NewNodegroup(b, "Nodes", other, &props{NodeRole: prod(a).NodeRole()})
		}},
	} {
		t.Run(name, func(t *testing.T) {
			app := st.App(t)
			test.build(st.Stack(app, "a"), st.Stack(app, "b"))
			st.Raises(t, app, test.id)
		})
	}
}

func TestLiveObjectOfTheClustersStackWarns(t *testing.T) {
	app := st.App(t)
	clusterStack, stack := st.Stack(app, "cluster"), st.Stack(app, "workers")
	cluster := prod(clusterStack)
	group := awsec2.NewSecurityGroup(clusterStack, jsii.String("Group"), &awsec2.SecurityGroupProps{Vpc: cluster.Vpc(clusterStack)})
	eks.NewNodegroup(stack, "Nodes", cluster, &props{SecurityGroups: []awsec2.ISecurityGroup{group}, IMDS: eks.IMDSPods})
	awss3.NewBucket(clusterStack, jsii.String("Bucket"), nil).GrantRead(cluster.NodeRole().Grantee(stack), nil)
	awss3.NewBucket(st.Stack(app, "data"), jsii.String("Bucket"), nil).GrantRead(cluster.NodeRole().Grantee(stack), nil)

	assembly := st.Synth(t, app)
	assert.Equal(t, []string{"live-reference"}, assembly.WarningIDs())
	require.Len(t, assembly.Warnings, 2, "a third stack's bucket leaves the cluster's stack alone")
	assert.Contains(t, assembly.Warnings[0]+assembly.Warnings[1], "cluster/Group/Resource")
	assert.Contains(t, assembly.Warnings[0]+assembly.Warnings[1], "cluster/Bucket/Resource")
}
