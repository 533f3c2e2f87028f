package synth_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsefs"
	"github.com/aws/aws-cdk-go/awscdk/v2/awselasticache"
	elb "github.com/aws/aws-cdk-go/awscdk/v2/awselasticloadbalancingv2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsrds"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsroute53"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/text"
	"github.com/ekskit/ekskit/stacks"
	"github.com/ekskit/ekskit/test/changes"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

func addAurora(stack awscdk.Stack, vpc awsec2.IVpc) awsrds.DatabaseCluster {
	return awsrds.NewDatabaseCluster(stack, jsii.String("Aurora"), &awsrds.DatabaseClusterProps{
		Engine: awsrds.DatabaseClusterEngine_AuroraPostgres(&awsrds.AuroraPostgresClusterEngineProps{Version: awsrds.AuroraPostgresEngineVersion_VER_17_5()}),
		Writer: awsrds.ClusterInstance_ServerlessV2(jsii.String("Writer"), &awsrds.ServerlessV2ClusterInstanceProps{PubliclyAccessible: jsii.Bool(false)}),
		Vpc:    vpc, StorageEncrypted: jsii.Bool(true),
	})
}

func addBalancer(stack awscdk.Stack, vpc awsec2.IVpc, public bool) {
	elb.NewApplicationLoadBalancer(stack, jsii.String(fmt.Sprint("Alb", public)), &elb.ApplicationLoadBalancerProps{Vpc: vpc, InternetFacing: &public})
}

func addFunction(stack awscdk.Stack, vpc awsec2.IVpc, selection *awsec2.SubnetSelection) {
	awslambda.NewFunction(stack, jsii.String("Function"), &awslambda.FunctionProps{
		Runtime: awslambda.Runtime_PYTHON_3_14(), Handler: jsii.String("index.run"), Code: awslambda.Code_FromInline(jsii.String("def run(*_): pass")), Vpc: vpc, VpcSubnets: selection,
	})
}

// addTeamResources adds each kind of resource that an app team puts beside its pods.
func addTeamResources(stack awscdk.Stack, cluster eks.ICluster, vpc awsec2.IVpc) {
	addAurora(stack, vpc).Connections().AllowDefaultPortFrom(cluster.SecurityGroup(stack), nil)
	awsefs.NewFileSystem(stack, jsii.String("Files"), &awsefs.FileSystemProps{Vpc: vpc})
	awselasticache.NewCfnSubnetGroup(stack, jsii.String("Cache"), &awselasticache.CfnSubnetGroupProps{
		Description: jsii.String("cache"), SubnetIds: cdkapp.Union(*vpc.SelectSubnets(nil).SubnetIds),
	})
	addBalancer(stack, vpc, true)
	addBalancer(stack, vpc, false)
	elb.NewNetworkLoadBalancer(stack, jsii.String("Nlb"), &elb.NetworkLoadBalancerProps{Vpc: vpc})
	vpc.AddInterfaceEndpoint(jsii.String("Secrets"), &awsec2.InterfaceVpcEndpointOptions{Service: awsec2.InterfaceVpcEndpointAwsService_SECRETS_MANAGER()})
	addFunction(stack, vpc, nil)
}

func selected(list string) (ids []string) {
	for i := range 3 {
		ids = append(ids, fmt.Sprintf("Select(%d Split(, ${ssm:/ekskit/prod/vpc/3-zones/%s}))", i, list))
	}
	return ids
}

func parameterNames(template st.Template) (names []string) {
	for _, parameter := range template.Parameters {
		if strings.HasPrefix(parameter.Default, "/ekskit/") {
			names = append(names, parameter.Default)
		}
	}
	return names
}

func TestImportVpcServesATeamsResourcesByOnePath(t *testing.T) {
	alone, _ := synthCluster(t)
	together := st.App(t)
	cluster, handed := prod(st.Stack(together, "cluster")), st.Stack(together, "workers")
	addTeamResources(handed, cluster, eks.ImportVpc(handed, "Vpc", cluster, nil))
	sameApp := st.Synth(t, together)
	assert.Empty(t, sameApp.Warnings)
	assert.Equal(t, alone.Text, sameApp.Templates["cluster"].Text)
	assert.Equal(t, []string{"cluster"}, sameApp.Dependencies["workers"])

	app, stack, imported := workers(t)
	addTeamResources(stack, imported, eks.ImportVpc(stack, "Vpc", imported, nil))
	otherApp := st.Synth(t, app)
	assert.Empty(t, otherApp.Warnings)
	team := otherApp.Templates["workers"]
	assert.Equal(t, sameApp.Templates["workers"].Text, team.Text)

	assert.Equal(t, selected("private"), team.One(t, "RDS::DBSubnetGroup").List("SubnetIds"))
	assert.Equal(t, selected("private"), team.One(t, "ElastiCache::SubnetGroup").List("SubnetIds"))
	assert.Equal(t, selected("private"), team.One(t, "EC2::VPCEndpoint").List("SubnetIds"))
	assert.Equal(t, selected("private"), team.One(t, "ElasticLoadBalancingV2::LoadBalancer", "Albfalse").List("Subnets"))
	assert.Equal(t, selected("public"), team.One(t, "ElasticLoadBalancingV2::LoadBalancer", "Albtrue").List("Subnets"))
	assert.Len(t, team.All("EFS::MountTarget"), 3)
	assert.Equal(t, "${ssm:/ekskit/prod/vpc/cidr}", team.One(t, "EC2::SecurityGroup", "Secrets").Text("SecurityGroupIngress.0.CidrIp"))
	for _, name := range parameterNames(team) {
		assert.Contains(t, alone.Published(), name)
	}
}

func TestAStackReadsOnlyWhatItUsesOfTheVpc(t *testing.T) {
	app := st.App(t)
	cluster, first, second := prod(st.Stack(app, "cluster")), st.Stack(app, "first"), st.Stack(app, "second")
	vpc := eks.ImportVpc(first, "Vpc", cluster, nil)
	awsec2.NewSecurityGroup(first, jsii.String("Group"), &awsec2.SecurityGroupProps{Vpc: vpc}).Node().AddDependency(vpc)
	addBalancer(awscdk.NewNestedStack(second, jsii.String("Nested"), nil), vpc, false)
	assembly := st.Synth(t, app)
	assert.Empty(t, assembly.Warnings)
	assert.Empty(t, parameterNames(assembly.Templates["first"]))
	assert.Empty(t, assembly.Templates["first"].Outputs, "a VPC that is passed on makes no export")
	assert.Equal(t, []string{"/ekskit/prod/vpc/3-zones/private"}, parameterNames(assembly.Templates["second"]))
	assert.Equal(t, []string{"cluster"}, assembly.Dependencies["second"])
}

func TestImportVpcInTheClustersOwnStack(t *testing.T) {
	app := st.App(t)
	stack := st.Stack(app, "cluster")
	cluster := prod(stack)
	addTeamResources(stack, cluster, eks.ImportVpc(stack, "Vpc", cluster, nil))
	assembly := st.Synth(t, app)
	template := assembly.Templates["cluster"]
	assert.Empty(t, assembly.Warnings)
	assert.Empty(t, parameterNames(template))
	balancer := template.One(t, "ElasticLoadBalancingV2::LoadBalancer", "Albtrue")
	assert.Equal(t, template.Published()["/ekskit/prod/subnets/public"], strings.Join(balancer.List("Subnets"), ","))
	assert.True(t, template.ComesAfter(balancer, template.One(t, "EC2::VPCGatewayAttachment")))
}

func TestOneSubnetOfEachZoneIsPublishedInAStableOrder(t *testing.T) {
	template, _ := synthCluster(t, func(p *eks.ClusterProps) {
		p.VpcID, p.VpcCIDR = "vpc-0123456789abcdef0", "10.8.0.0/16"
		p.PrivateSubnets = []eks.Subnet{{ID: "subnet-b1", Zone: "us-east-1b"}, {ID: "subnet-a1", Zone: "us-east-1a"}, {ID: "subnet-b2", Zone: "us-east-1b"}}
		p.PublicSubnets = []eks.Subnet{{ID: "subnet-pb", Zone: "us-east-1b"}, {ID: "subnet-pc", Zone: "us-east-1c"}, {ID: "subnet-pa", Zone: "us-east-1a"}}
	})
	assert.Subset(t, template.Published(), map[string]string{
		"/ekskit/prod/vpc/cidr": "10.8.0.0/16", "/ekskit/prod/vpc/2-zones/names": "us-east-1a,us-east-1b",
		"/ekskit/prod/vpc/2-zones/private": "subnet-a1,subnet-b1", "/ekskit/prod/vpc/2-zones/public": "subnet-pa,subnet-pb",
	})
}

func TestImportVpcNamesWhatTheClusterLacks(t *testing.T) {
	internal := func(stack awscdk.Stack, vpc awsec2.IVpc) { addBalancer(stack, vpc, false) }
	two := &eks.ImportVpcProps{ZoneCount: 2}
	for name, c := range map[string]struct {
		cluster  func(*eks.ClusterProps)
		props    *eks.ImportVpcProps
		use      func(awscdk.Stack, awsec2.IVpc)
		id, text string
	}{
		"too many zones": {func(p *eks.ClusterProps) { p.NewVpc.ZoneCount = 2 }, nil, internal, "import-mismatch", "Set it to 2"},
		"too few zones":  {func(*eks.ClusterProps) {}, two, func(awscdk.Stack, awsec2.IVpc) {}, "import-mismatch", "Set it to 3"},
		"another zone":   {inExistingVpc, &eks.ImportVpcProps{Zones: []string{"us-east-1a", "us-east-1c"}}, internal, "attribute-missing", "in the zone us-east-1c"},
		"no public":      {inExistingVpc, two, func(s awscdk.Stack, vpc awsec2.IVpc) { addBalancer(s, vpc, true) }, "attribute-missing", "PublicSubnets"},
		"no range": {inExistingVpc, two, func(_ awscdk.Stack, vpc awsec2.IVpc) {
			vpc.AddInterfaceEndpoint(jsii.String("Logs"), &awsec2.InterfaceVpcEndpointOptions{Service: awsec2.InterfaceVpcEndpointAwsService_CLOUDWATCH_LOGS()})
		}, "attribute-missing", "VpcCIDR"},
		"no zones": {func(p *eks.ClusterProps) {
			p.VpcID, p.PrivateSubnets = "vpc-0123456789abcdef0", []eks.Subnet{{ID: "subnet-a"}, {ID: "subnet-b"}}
		}, two, internal, "attribute-missing", "a Zone"},
		"both":    {inExistingVpc, &eks.ImportVpcProps{ZoneCount: 2, Zones: []string{"us-east-1a"}}, internal, "conflicting-props", "ZoneCount"},
		"zone id": {inExistingVpc, &eks.ImportVpcProps{Zones: []string{"use1-az1"}}, internal, "zone-name", "use1-az1"},
	} {
		t.Run(name, func(t *testing.T) {
			for _, sameStack := range []bool{false, true} {
				app := st.App(t)
				stack := st.Stack(app, "cluster")
				cluster := prod(stack, c.cluster)
				if !sameStack {
					stack = st.Stack(app, "team")
				}
				c.use(stack, eks.ImportVpc(stack, "Vpc", cluster, c.props))
				assert.Contains(t, st.Refused(t, app, c.id), c.text)
			}
		})
	}
}

func TestAWrongZoneCountIsCaughtBeforeTheClusterIsDefined(t *testing.T) {
	app, stack, imported := workers(t)
	addBalancer(stack, eks.ImportVpc(stack, "Vpc", imported, nil), false)
	prod(st.Stack(app, "cluster"), inExistingVpc)
	st.Refused(t, app, "import-mismatch")
}

func TestSelectingByZone(t *testing.T) {
	inB := &awsec2.SubnetSelection{AvailabilityZones: jsii.Strings("us-east-1b")}
	app, stack, cluster := workers(t)
	addFunction(stack, eks.ImportVpc(stack, "Vpc", cluster, &eks.ImportVpcProps{Zones: []string{"us-east-1b", "us-east-1a"}}), inB)
	assembly := st.Synth(t, app)
	assert.Empty(t, assembly.Warnings)
	assert.Equal(t, []string{"Select(0 Split(, ${ssm:/ekskit/prod/subnets/private/us-east-1b}))"}, assembly.Templates["workers"].One(t, "Lambda::Function").List("VpcConfig.SubnetIds"))

	for fix, vpcOf := range map[string]func(awscdk.Stack, eks.ICluster) awsec2.IVpc{
		"Use eks.ImportVpc":   func(s awscdk.Stack, c eks.ICluster) awsec2.IVpc { return c.Vpc(s) },
		"Name the zones here": func(s awscdk.Stack, c eks.ICluster) awsec2.IVpc { return eks.ImportVpc(s, "Vpc", c, nil) },
		"among its zones": func(s awscdk.Stack, c eks.ICluster) awsec2.IVpc {
			return eks.ImportVpc(s, "Vpc", c, &eks.ImportVpcProps{Zones: []string{"us-east-1a"}})
		},
	} {
		app, stack, cluster := workers(t)
		addFunction(stack, vpcOf(stack, cluster), inB)
		assert.Contains(t, st.Warned(t, app, "empty-selection"), fix, "selected by CDK")

		app, stack, cluster = workers(t)
		vpc := vpcOf(stack, cluster)
		awsec2.NewSecurityGroup(stack, jsii.String("Group"), &awsec2.SecurityGroupProps{Vpc: vpc})
		require.Empty(t, *vpc.SelectSubnets(inB).SubnetIds)
		assert.Contains(t, st.Warned(t, app, "empty-selection"), fix, "selected by the program")
	}
}

func TestSelectingGivenSubnets(t *testing.T) {
	app, stack, cluster := workers(t)
	vpc := eks.ImportVpc(stack, "Vpc", cluster, &eks.ImportVpcProps{Zones: []string{"us-east-1a"}})
	byID := awsec2.Subnet_FromSubnetId(stack, jsii.String("Data"), jsii.String("subnet-0123456789abcdef0"))
	assert.False(t, *vpc.SelectSubnets(&awsec2.SubnetSelection{Subnets: vpc.PrivateSubnets()}).HasPublic)
	mixed := vpc.SelectSubnets(&awsec2.SubnetSelection{Subnets: &[]awsec2.ISubnet{(*vpc.PublicSubnets())[0], byID}})
	assert.True(t, *mixed.HasPublic)
	assert.Equal(t, "us-east-1a", *(*mixed.AvailabilityZones)[0])
	assert.Equal(t, "subnet-0123456789abcdef0", *(*mixed.SubnetIds)[1])

	awscdk.NewCfnOutput(stack, jsii.String("Zone"), &awscdk.CfnOutputProps{Value: (*mixed.AvailabilityZones)[1]})
	assert.ErrorContains(t, stacks.Synth(app), "availability zone if it was not supplied")
}

func TestTheClustersVpcDoesWhatItsCommentSays(t *testing.T) {
	app, stack, cluster := workers(t)
	vpc := cluster.Vpc(stack)
	awsrds.NewDatabaseInstance(stack, jsii.String("Database"), &awsrds.DatabaseInstanceProps{Engine: awsrds.DatabaseInstanceEngine_POSTGRES(), Vpc: vpc, StorageEncrypted: jsii.Bool(true), PubliclyAccessible: jsii.Bool(false)})
	addFunction(stack, vpc, nil)
	assert.Equal(t, "workers", *awscdk.Stack_Of(vpc).StackName())
	assert.Empty(t, st.Synth(t, app).Warnings)

	_, stack, cluster = workers(t)
	require.ErrorContains(t, cdkapp.Try(func() { addBalancer(stack, cluster.Vpc(stack), true) }), "no 'Public' subnet")

	app, stack, cluster = workers(t)
	awsefs.NewFileSystem(stack, jsii.String("Files"), &awsefs.FileSystemProps{Vpc: cluster.Vpc(stack)})
	assert.ErrorContains(t, stacks.Synth(app), "give it eks.ImportVpc")
}

func TestTheComparisonFollowsATeamsSubnets(t *testing.T) {
	a, b, c := eks.Subnet{ID: "subnet-a", Zone: "us-east-1a"}, eks.Subnet{ID: "subnet-b", Zone: "us-east-1b"}, eks.Subnet{ID: "subnet-c", Zone: "us-east-1c"}
	build := func(props eks.ImportVpcProps, subnets ...eks.Subnet) string {
		dir, attributes := t.TempDir(), terraformCluster()
		attributes.PrivateSubnets, attributes.PublicSubnets = subnets, nil
		app := awscdk.NewApp(&awscdk.AppProps{Outdir: jsii.String(dir + "/platform")})
		eks.PublishCluster(st.Stack(app, "contract"), "Cluster", &eks.PublishProps{Cluster: attributes})
		app.Synth(nil)
		app = awscdk.NewApp(&awscdk.AppProps{Outdir: jsii.String(dir + "/team")})
		stack := st.Stack(app, "team")
		vpc := eks.ImportVpc(stack, "Vpc", importProd(stack), &props)
		awsefs.NewFileSystem(stack, jsii.String("Files"), &awsefs.FileSystemProps{Vpc: vpc})
		addAurora(stack, vpc)
		app.Synth(nil)
		return dir
	}
	two := eks.ImportVpcProps{ZoneCount: 2}
	counted := build(two, a, b)
	for name, step := range map[string]struct{ after, want string }{
		"named in any order": {build(eks.ImportVpcProps{Zones: []string{b.Zone, a.Zone}}, a, b), "[]"},
		"another subnet":     {build(two, eks.Subnet{ID: "subnet-a2", Zone: a.Zone}, a, b), "MountTarget"},
		"another zone":       {build(two, a, b, c), "as ImportVpc's Zones"},
	} {
		findings, err := changes.Compare(counted, step.after)
		require.NoError(t, err)
		assert.Contains(t, fmt.Sprint(findings), step.want, name)
		if name == "another subnet" {
			assert.Contains(t, fmt.Sprint(findings), "subnets-followed")
		}
	}
}

func TestTheComparisonKnowsWhatImportVpcNeeds(t *testing.T) {
	synth := func(zones int, team *eks.ImportVpcProps, edit *strings.Replacer) string {
		dir := t.TempDir()
		if zones > 0 {
			app := awscdk.NewApp(&awscdk.AppProps{Outdir: jsii.String(dir + "/platform")})
			prod(st.Stack(app, "cluster"), func(p *eks.ClusterProps) { p.NewVpc.ZoneCount = zones })
			app.Synth(nil)
			if path := dir + "/platform/cluster.template.json"; edit != nil {
				require.NoError(t, os.WriteFile(path, []byte(edit.Replace(st.ReadTemplate(t, path).Text)), 0o600))
			}
		}
		app := awscdk.NewApp(&awscdk.AppProps{Outdir: jsii.String(dir + "/team")})
		stack := st.Stack(app, "team")
		cluster := importProd(stack)
		if eks.NewNodegroup(stack, "Nodes", cluster, nil); team != nil {
			addBalancer(stack, eks.ImportVpc(stack, "Vpc", cluster, team), false)
		}
		app.Synth(nil)
		return dir
	}
	uses, firstRelease := &eks.ImportVpcProps{}, strings.NewReplacer("/ekskit/prod/vpc/", "/other/")
	for name, c := range map[string]struct{ before, after, id, text string }{
		"out of sight":     {synth(0, nil, nil), synth(0, uses, nil), "cluster-stack-first", "deploy the cluster's stack first"},
		"not yet upgraded": {synth(3, nil, firstRelease), synth(3, uses, firstRelease), "parameter-missing", "deploy the cluster's stack first"},
		"upgraded with it": {synth(3, nil, firstRelease), synth(3, uses, nil), "cluster-stack-first", "first release"},
		"wrong count":      {synth(2, nil, nil), synth(2, uses, nil), "parameter-missing", "Set ZoneCount to 2"},
		"published":        {synth(3, nil, nil), synth(3, uses, nil), "", ""},
		"read already":     {synth(0, uses, nil), synth(0, uses, nil), "", ""},
	} {
		findings, err := changes.Compare(c.before, c.after)
		require.NoError(t, err)
		var ids []string
		for _, finding := range findings {
			ids = append(ids, finding.ID)
		}
		assert.Equal(t, c.id, strings.Join(ids, ","), "%s: %v", name, findings)
		assert.Contains(t, fmt.Sprint(findings), c.text, name)
	}
}

func TestCDKTakesTheWatchedVpcForAPlainOne(t *testing.T) {
	build := func(vpcOf func(awscdk.Stack) awsec2.IVpc) string {
		app := st.App(t, st.Context{"@aws-cdk/core:enableAdditionalMetadataCollection": true})
		stack := st.StackIn(app, "workers", account, "eu-west-1")
		vpc := vpcOf(stack)
		addFunction(stack, vpc, nil)
		awsec2.NewSecurityGroup(stack, jsii.String("Group"), &awsec2.SecurityGroupProps{Vpc: vpc}).Node().AddDependency(vpc)
		vpc.AddFlowLog(jsii.String("Flows"), nil)
		awsroute53.NewPrivateHostedZone(stack, jsii.String("Zone"), &awsroute53.PrivateHostedZoneProps{ZoneName: jsii.String("shop.internal"), Vpc: vpc})
		awsrds.NewDatabaseInstance(stack, jsii.String("Database"), &awsrds.DatabaseInstanceProps{Engine: awsrds.DatabaseInstanceEngine_POSTGRES(), Vpc: vpc})
		byID := &awsec2.SubnetSelection{Subnets: &[]awsec2.ISubnet{
			awsec2.Subnet_FromSubnetId(stack, jsii.String("A"), jsii.String("subnet-0123456789abcdef0")), awsec2.Subnet_FromSubnetId(stack, jsii.String("B"), jsii.String("subnet-0123456789abcdef1")),
		}}
		awsefs.NewFileSystem(stack, jsii.String("Files"), &awsefs.FileSystemProps{Vpc: vpc, VpcSubnets: byID})
		elb.NewApplicationLoadBalancer(stack, jsii.String("Alb"), &elb.ApplicationLoadBalancerProps{Vpc: vpc, VpcSubnets: byID, InternetFacing: jsii.Bool(true)})
		awscdk.Tags_Of(vpc).Add(jsii.String("team"), jsii.String("shop"), nil)
		return st.Synth(t, app).Templates["workers"].Text
	}
	plain := build(func(stack awscdk.Stack) awsec2.IVpc {
		cluster := importProd(stack)
		id := "ClusterVpc" + text.Hash("prod")
		return awsec2.Vpc_FromVpcAttributes(constructs.NewConstruct(stack, &id), jsii.String("Default"), &awsec2.VpcAttributes{
			VpcId: jsii.String(cluster.VpcID(stack)), AvailabilityZones: awscdk.Fn_GetAzs(nil), PrivateSubnetIds: jsii.Strings(cluster.SubnetIDs(stack, eks.SubnetSelection{})...),
		})
	})
	assert.JSONEq(t, plain, build(func(stack awscdk.Stack) awsec2.IVpc { return importProd(stack).Vpc(stack) }))
}
