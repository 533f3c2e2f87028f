package synth_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/autoscaler"
	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/karpenter"
	"github.com/ekskit/ekskit/constructs/kubectl"
	"github.com/ekskit/ekskit/internal/catalog"
	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/values"
	"github.com/ekskit/ekskit/stacks"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

const mirrorHost = "111122223333.dkr.ecr.eu-west-1.amazonaws.com"

var mirror = eks.Mirror{Charts: "oci://" + mirrorHost + "/charts/", Images: mirrorHost + "/public"}

func dark(more ...string) func(*eks.ClusterProps) {
	return func(p *eks.ClusterProps) {
		p.NewVpc = eks.VpcProps{NAT: eks.NATNone, Endpoints: true, MoreEndpoints: more}
	}
}

func serviceNames(template st.Template) (names []string) {
	for _, endpoint := range template.All("EC2::VPCEndpoint") {
		names = append(names, endpoint.Text("ServiceName"))
	}
	return names
}

func TestEndpointsComeBeforeTheNodes(t *testing.T) {
	app := st.App(t)
	stack := st.StackIn(app, "cluster", account, "eu-west-1")
	cluster := prod(stack, dark("dynamodb", "sts"), func(p *eks.ClusterProps) { p.PodNetwork.CIDR, p.NodeRole.SSM = "100.64.0.0/16", true })
	eks.NewNodegroup(stack, "Nodes", cluster, nil)
	eks.NewFargateProfile(stack, "Jobs", cluster, &eks.FargateProfileProps{Selectors: []eks.FargateSelector{{Namespace: "jobs"}}})
	eks.NewPodIdentity(stack, "Reader", cluster, &eks.PodIdentityProps{Namespace: "a", ServiceAccount: "b"})
	assert.NotNil(t, cluster.VpcEndpoints().CfnEndpoint("ecr.api"))
	assembly := st.Synth(t, app)
	template := assembly.Templates["cluster"]
	assert.Empty(t, assembly.Warnings)
	assert.Empty(t, template.All("EC2::NatGateway"))
	want := []string{"com.amazonaws.${AWS::Region}.dynamodb", "com.amazonaws.${AWS::Region}.s3"}
	for _, service := range []string{"ec2", "ecr.api", "ecr.dkr", "eks-auth", "ssm", "ssmmessages", "sts"} {
		want = append(want, "com.amazonaws.eu-west-1."+service)
	}
	assert.ElementsMatch(t, want, serviceNames(template))
	for _, endpoint := range template.All("EC2::VPCEndpoint") {
		assert.True(t, template.ComesAfter(template.One(t, "EKS::Nodegroup"), endpoint), endpoint.ID)
		assert.True(t, template.ComesAfter(template.One(t, "EKS::FargateProfile"), endpoint), endpoint.ID)
		if endpoint.Text("VpcEndpointType") == "Gateway" {
			assertAllContain(t, endpoint.List("RouteTableIds"), 3, "VpcPrivate")
		} else {
			assertAllContain(t, endpoint.List("SubnetIds"), 3, "VpcPrivate")
			assert.Equal(t, true, endpoint.Get("PrivateDnsEnabled"))
		}
	}
	assert.Equal(t, []string{"tcp 443 10.0.0.0/16", "tcp 443 100.64.0.0/16"}, rulesOf(template.One(t, "EC2::SecurityGroup"), "SecurityGroupIngress"))
}

func TestEndpointNamesInEveryPartition(t *testing.T) {
	namesIn := func(region string, services ...string) st.Template {
		app := st.App(t)
		stack := awscdk.NewStack(app, jsii.String("cluster"), &awscdk.StackProps{Env: &awscdk.Environment{Region: cdkapp.Optional(region)}})
		prod(stack, dark(services...), func(p *eks.ClusterProps) { p.Admins, p.CreatorIsAdmin = nil, true })
		return st.Synth(t, app).Templates["cluster"]
	}
	for region, want := range map[string]string{
		"us-gov-west-1": "com.amazonaws", "cn-north-1": "cn.com.amazonaws", "us-iso-east-1": "gov.ic.c2s", "us-isob-east-1": "gov.sgov.sc2s", "eusc-de-east-1": "eu.amazonaws",
	} {
		assert.Subset(t, serviceNames(namesIn(region)), []string{want + "." + region + ".ecr.dkr", "com.amazonaws.${AWS::Region}.s3"})
	}
	// Without a region, the library's list must choose as CDK does in both of China's.
	services := slices.Concat(catalog.ChinaEndpoints, []string{"logs", "ssm", "elasticloadbalancing"})
	anywhere := namesIn("", services...)
	for _, region := range []string{"cn-north-1", "cn-northwest-1"} {
		for _, endpoint := range namesIn(region, services...).All("EC2::VPCEndpoint") {
			inChina := strings.HasPrefix(endpoint.Text("ServiceName"), "cn.")
			assert.Equal(t, inChina, strings.Contains(anywhere.Resources[endpoint.ID].Text("ServiceName"), "EkskitInChina cn.com.amazonaws com.amazonaws"), endpoint.ID)
		}
	}
}

func addEndpoints(vpc awsec2.IVpc, services ...string) {
	for _, service := range services {
		if service == "s3" {
			vpc.AddGatewayEndpoint(&service, &awsec2.GatewayVpcEndpointOptions{Service: awsec2.GatewayVpcEndpointAwsService_S3()})
		} else {
			vpc.AddInterfaceEndpoint(&service, &awsec2.InterfaceVpcEndpointOptions{Service: awsec2.NewInterfaceVpcEndpointAwsService(&service, nil, nil, nil)})
		}
	}
}

func TestNoEgressCountsTheEndpointsThatItSees(t *testing.T) {
	noNAT := func(edits ...func(*eks.ClusterProps)) (awscdk.App, awscdk.Stack, *eks.Cluster) {
		app := st.App(t)
		stack := st.Stack(app, "cluster")
		cluster := prod(stack, append([]func(*eks.ClusterProps){func(p *eks.ClusterProps) { p.NewVpc.NAT = eks.NATNone }}, edits...)...)
		eks.NewNodegroup(st.Stack(app, "nodes"), "Nodes", cluster, nil)
		return app, stack, cluster
	}
	app, _, _ := noNAT()
	assert.Contains(t, st.Warned(t, app, "no-egress"), "ec2, ecr.api, ecr.dkr, s3 that serves them, so the nodes would not join or start pods. Set NewVpc.Endpoints")

	app, stack, cluster := noNAT()
	addEndpoints(cluster.Vpc(stack), "ec2", "ecr.api", "s3")
	addEndpoints(companyVpc(st.Stack(app, "other"), "nodes"), "ecr.dkr")
	assert.Contains(t, st.Warned(t, app, "no-egress"), "endpoint for ecr.dkr that", "another VPC's endpoint does not count")

	app, stack, cluster = noNAT()
	addEndpoints(cluster.Vpc(stack), "ec2", "ecr.api", "s3")
	addEndpoints(eks.ImportVpc(st.Stack(app, "later"), "Vpc", cluster, nil), "ecr.dkr")
	st.Warned(t, app)

	app, _, _ = noNAT(dark(), func(p *eks.ClusterProps) { p.EndpointAccess = eks.EndpointPublicOnly })
	assert.Contains(t, st.Warned(t, app, "no-egress"), "private endpoint")

	app, stack, cluster = noNAT(dark())
	addEndpoints(cluster.Vpc(stack), "sts")
	assert.Contains(t, st.Warned(t, app, "endpoint-repeated"), "for sts in")
}

func TestNoEgressInACompanyVpc(t *testing.T) {
	app, _, _, _ := inCompanyVpc(t, nil, inNodesGroup)
	assert.Contains(t, st.Warned(t, app, "no-egress"), "NewVpcEndpoints")

	for destination, want := range map[string][]string{"0.0.0.0/0": nil, "10.0.0.0/8": {"no-egress"}} {
		app, _, vpc, _ := inCompanyVpc(t, nil, inNodesGroup)
		transit := st.Stack(app, "transit")
		for i, subnet := range *vpc.SelectSubnets(&awsec2.SubnetSelection{SubnetGroupName: jsii.String("nodes")}).Subnets {
			awsec2.NewCfnRoute(transit, jsii.String(fmt.Sprint("Out", i)), &awsec2.CfnRouteProps{
				RouteTableId: subnet.RouteTable().RouteTableId(), DestinationCidrBlock: &destination, TransitGatewayId: jsii.String("tgw-0123456789abcdef0"),
			})
		}
		st.Warned(t, app, want...)
	}

	app, stack, vpc, cluster := inCompanyVpc(t, []string{"nodes"}, inNodesGroup)
	eks.NewNodegroup(stack, "Hidden", cluster, &eks.NodegroupProps{Subnets: eks.SubnetSelection{IDs: []string{*(*vpc.IsolatedSubnets())[0].SubnetId()}}})
	assert.Contains(t, st.Warned(t, app, "no-egress"), "cluster/Hidden")

	app = st.App(t)
	stack = st.Stack(app, "cluster")
	described := awsec2.Vpc_FromVpcAttributes(stack, jsii.String("Vpc"), &awsec2.VpcAttributes{
		VpcId: jsii.String("vpc-0123456789abcdef0"), VpcCidrBlock: jsii.String("10.0.0.0/16"), AvailabilityZones: jsii.Strings("us-east-1a", "us-east-1b"),
		IsolatedSubnetIds: jsii.Strings(twoSubnets[0].ID, twoSubnets[1].ID), IsolatedSubnetRouteTableIds: jsii.Strings("rtb-0123456789abcdef0", "rtb-0123456789abcdef0"),
	})
	eks.NewNodegroup(stack, "Nodes", prod(stack, func(p *eks.ClusterProps) { p.Vpc = described }), nil)
	st.Warned(t, app, "no-egress")
}

func TestNodesWaitForEndpointsOfAnExistingVpc(t *testing.T) {
	app, stack, vpc, _ := inCompanyVpc(t, nil, inNodesGroup)
	eks.NewVpcEndpoints(stack, "Endpoints", &eks.VpcEndpointsProps{Vpc: vpc, SubnetGroup: "nodes", MoreEndpoints: []string{"logs"}, Except: []string{"sts"}})
	assembly := st.Synth(t, app)
	template := assembly.Templates["cluster"]
	assert.Empty(t, assembly.Warnings)
	assert.Len(t, template.All("EC2::VPCEndpoint"), 6)
	assertAllContain(t, template.One(t, "EC2::VPCEndpoint", "logs").List("SubnetIds"), 2, "VpcnodesSubnet")
	assertAllContain(t, template.One(t, "EC2::VPCEndpoint", "Endpointss3").List("RouteTableIds"), 8, "RouteTable")
	assert.True(t, template.ComesAfter(template.One(t, "EKS::Nodegroup"), template.One(t, "EC2::VPCEndpoint", "logs")))

	app = st.App(t)
	vpc = companyVpc(st.Stack(app, "network"))
	cluster := prod(st.Stack(app, "cluster"), inNodesGroup, func(p *eks.ClusterProps) { p.Vpc = vpc })
	eks.NewNodegroup(st.Stack(app, "nodes"), "Nodes", cluster, nil)
	eks.NewVpcEndpoints(st.Stack(app, "endpoints"), "Endpoints", &eks.VpcEndpointsProps{Vpc: vpc})
	assembly = st.Synth(t, app)
	assert.Empty(t, assembly.Warnings)
	assert.Equal(t, []string{"cluster", "endpoints"}, assembly.Dependencies["nodes"])
	assert.Len(t, assembly.Templates["endpoints"].One(t, "EC2::VPCEndpoint", "sts").List("SubnetIds"), 2, "one in each zone")
}

func TestBadEndpointsAreRefused(t *testing.T) {
	for _, c := range []struct {
		id, text string
		props    eks.VpcEndpointsProps
	}{
		{"required", "put s3 in Except", eks.VpcEndpointsProps{}},
		{"endpoint-service", "short name", eks.VpcEndpointsProps{Except: []string{"s3"}, MoreEndpoints: []string{"com.amazonaws.eu-west-1.sqs"}}},
		{"endpoint-service", "Write monitoring", eks.VpcEndpointsProps{Except: []string{"s3"}, MoreEndpoints: []string{"cloudwatch"}}},
		{"endpoint-service", "global service", eks.VpcEndpointsProps{Except: []string{"s3"}, MoreEndpoints: []string{"iam"}}},
		{"unknown-value", "eks-auth", eks.VpcEndpointsProps{Except: []string{"s3", "ecr"}}},
		{"subnet-group", "Private, Public", eks.VpcEndpointsProps{Except: []string{"s3"}, SubnetGroup: "nodes"}},
	} {
		app, stack, cluster := workers(t)
		c.props.Vpc = eks.ImportVpc(stack, "Vpc", cluster, nil)
		eks.NewVpcEndpoints(stack, "Endpoints", &c.props)
		assert.Contains(t, st.Refused(t, app, c.id), c.text)
	}
}

func darkPlatform(t *testing.T, edit func(*stacks.PlatformProps)) awscdk.App {
	t.Helper()
	inVpc := &kubectl.Props{NewLayer: kubectlLayer, InVpc: true}
	props := stacks.PlatformProps{
		Cluster:         eks.ClusterProps{Name: "prod", Version: "1.35", Admins: []string{adminArn}, NewVpc: eks.VpcProps{NAT: eks.NATNone, Endpoints: true}},
		NodegroupStacks: map[string]stacks.NodegroupStackProps{"system": {Nodegroups: map[string]eks.NodegroupProps{"system": {}}}},
		Autoscaler:      &autoscaler.Props{Kubectl: inVpc, Mirror: mirror},
		Karpenter:       &karpenter.Props{Version: "1.14.1", Kubectl: inVpc, Mirror: mirror, IsolatedVpc: true},
	}
	edit(&props)
	app := st.App(t)
	stacks.NewPlatform(app, "dark", &props)
	return app
}

func TestAPlatformWithoutInternet(t *testing.T) {
	assembly := st.Synth(t, darkPlatform(t, func(*stacks.PlatformProps) {}))
	assert.Empty(t, assembly.Warnings)
	assert.Len(t, assembly.Templates["dark/cluster"].All("EC2::VPCEndpoint"), len(catalog.BaseEndpoints)+len([]string{"autoscaling", "eks", "sqs", "ssm"}))
	scaler := assembly.Templates["dark/addons"].One(t, "Custom::AWSCDK-EKS-HelmChart")
	assert.Equal(t, "oci://"+mirrorHost+"/charts/cluster-autoscaler", scaler.Text("Repository"))
	assert.Contains(t, scaler.Text("Values"), `"image":{"repository":"`+mirrorHost+`/public/autoscaling/cluster-autoscaler","tag":"v1.35.2"}`)
	template := assembly.Templates["dark/karpenter"]
	assert.Equal(t, "oci://"+mirrorHost+"/charts/karpenter-crd", template.One(t, "Custom::AWSCDK-EKS-HelmChart", "Crds").Text("Repository"))
	assert.Contains(t, template.Text, mirrorHost+"/public/karpenter/controller")
	assert.Contains(t, template.One(t, "Custom::AWSCDK-EKS-HelmChart", "KarpenterChart").Text("Values"), `"isolatedVPC":true`)
	assert.NotContains(t, template.Text+assembly.Templates["dark/addons"].Text, "public.ecr.aws")
}

func TestControllersWarnWhereTheyWouldReachForTheInternet(t *testing.T) {
	for _, c := range []struct {
		id, text string
		edit     func(*stacks.PlatformProps)
	}{
		{"public-registry", "registry.k8s.io", func(p *stacks.PlatformProps) { p.Autoscaler.Mirror.Images = "" }},
		{"public-registry", "oci://public.ecr.aws", func(p *stacks.PlatformProps) { p.Karpenter.Mirror.Charts = "" }},
		{"public-registry", "docker.io/acme/autoscaling", func(p *stacks.PlatformProps) { p.Autoscaler.Mirror.Images = "docker.io/acme" }},
		{"public-registry", "ECR in this region", func(p *stacks.PlatformProps) { p.Env = &awscdk.Environment{Region: jsii.String("eu-north-1")} }},
		{"endpoint-missing", "global service", func(p *stacks.PlatformProps) {
			p.Addons = map[string]eks.AddonProps{"external-dns": {PodIdentities: []eks.PodIdentityProps{{ServiceAccount: "external-dns"}}}}
		}},
		{"karpenter-isolated", "price list", func(p *stacks.PlatformProps) { p.Karpenter.IsolatedVpc = false }},
		{"karpenter-isolated", "1.8.3", func(p *stacks.PlatformProps) { p.Karpenter.Version, p.Cluster.Version = "1.8.1", "1.34" }},
		{"", "", func(p *stacks.PlatformProps) { // the function is outside the VPC, and the values say the rest
			p.Karpenter = &karpenter.Props{Version: "1.14.1", Kubectl: withKubectl(), ExtraHelmValues: "{settings: {isolatedVPC: true}, controller: {image: {repository: a.example/k}}}"}
		}},
		{"", "", func(p *stacks.PlatformProps) { // the controller runs on public nodes
			p.Autoscaler = &autoscaler.Props{}
			p.NodegroupStacks["system"].Nodegroups["system"] = eks.NodegroupProps{Subnets: eks.SubnetSelection{Public: true}}
		}},
	} {
		assembly := st.Synth(t, darkPlatform(t, c.edit))
		assert.Equal(t, c.id, strings.Join(slices.DeleteFunc(assembly.WarningIDs(), func(id string) bool { return id == "extended-support" }), ","), assembly.Warnings)
		assert.Contains(t, fmt.Sprint(assembly.Warnings), c.text)
	}
}

func TestWhatLacksAnEndpointNamesIt(t *testing.T) {
	for want, define := range map[string]func(awscdk.Stack, eks.ICluster){
		"karpenter calls eks, sqs, ssm": func(stack awscdk.Stack, cluster eks.ICluster) {
			karpenter.New(stack, "Karpenter", cluster, &karpenter.Props{Version: "1.14.1", IsolatedVpc: true, Mirror: eks.Mirror{Images: mirrorHost}})
		},
		"kubectl function calls eks": func(stack awscdk.Stack, cluster eks.ICluster) {
			kubectl.New(stack, "Kubectl", cluster, &kubectl.Props{NewLayer: kubectlLayer, InVpc: true})
		},
		"calls elasticfilesystem": func(stack awscdk.Stack, cluster eks.ICluster) {
			eks.NewAddon(stack, "Efs", cluster, &eks.AddonProps{Name: "aws-efs-csi-driver", PodIdentities: []eks.PodIdentityProps{{ServiceAccount: "efs-csi-controller-sa"}}})
		},
	} {
		app := st.App(t)
		cluster, stack := prod(st.Stack(app, "cluster"), dark()), st.Stack(app, "nodes")
		eks.NewNodegroup(stack, "Nodes", cluster, nil)
		define(stack, cluster)
		warnings := st.Warned(t, app, "endpoint-missing")
		assert.Contains(t, warnings, want)
		assert.Contains(t, warnings, "NewVpc.MoreEndpoints")
	}
	app, stack, vpc, cluster := inCompanyVpc(t, nil, inNodesGroup)
	addEndpoints(vpc, "ec2", "ecr.api", "ecr.dkr", "s3")
	eks.NewPodIdentity(stack, "Reader", cluster, &eks.PodIdentityProps{Namespace: "a", ServiceAccount: "b"})
	assert.Contains(t, st.Warned(t, app, "endpoint-missing"), "Pod Identity calls eks-auth")
}

func TestMirrors(t *testing.T) {
	_, stack, cluster := workers(t)
	hooked := karpenter.New(stack, "Karpenter", cluster, &karpenter.Props{Version: "1.0.0", Mirror: eks.Mirror{Images: "registry.example:5000/"}})
	assert.Contains(t, hooked.HelmValues(), "repository: registry.example:5000/bitnami/kubectl")
	for _, bad := range []eks.Mirror{{Charts: mirrorHost}, {Images: "https://" + mirrorHost}, {Images: mirrorHost + "/controller:1.0"}, {Images: "mirror"}} {
		require.ErrorContains(t, autoscaler.Props{Mirror: bad, Kubectl: withKubectl()}.Validate(), "[mirror]", bad)
	}
	assert.ErrorContains(t, autoscaler.Props{Mirror: mirror}.Validate(), "does nothing without Kubectl")
}

func TestChangingEndpoints(t *testing.T) {
	build := func(vpc eks.VpcProps, own ...string) version {
		return func(stack awscdk.Stack) {
			cluster := prod(stack, func(p *eks.ClusterProps) { p.NewVpc = vpc })
			eks.NewNodegroup(stack, "Nodes", cluster, nil)
			addEndpoints(cluster.Vpc(stack), own...)
		}
	}
	deployInSteps(t, map[string]version{
		"dark": build(eks.VpcProps{NAT: eks.NATNone, Endpoints: true}), "bare": build(eks.VpcProps{NAT: eks.NATNone}),
		"logs": build(eks.VpcProps{NAT: eks.NATNone, Endpoints: true, MoreEndpoints: []string{"logs"}}),
		"both": build(eks.VpcProps{Endpoints: true}), "nat": build(eks.VpcProps{}),
		"own": build(eks.VpcProps{}, "ecr.api"), "more": build(eks.VpcProps{MoreEndpoints: []string{"ecr.api"}}),
	}, []step{
		{"dark", "bare", "OUTAGE endpoint-removed", naming("ec2, ecr.api, ecr.dkr, eks-auth and 2 more")},
		{"logs", "dark", "WARNING endpoint-removed", naming("for logs")},
		{"nat", "both", "WARNING endpoint-added", naming("ec2, ecr.api")},
		{"both", "nat", "WARNING endpoint-removed", nil},
		{"both", "dark", "WARNING egress-removed", nil},
		{"own", "more", "FAILS endpoint-conflict", naming("for ecr.api already")},
	})
}

func TestEndpointsCountForNodesOfAnEarlierStage(t *testing.T) {
	app := st.App(t)
	cluster := prod(st.StackIn(app, "cluster", account, "eu-west-1"), dark())
	eks.NewNodegroup(st.StackIn(awscdk.NewStage(app, jsii.String("team"), nil), "nodes", account, "eu-west-1"), "Nodes", cluster, nil)
	st.Warned(t, app)
}

// lookedUpVpc is 10.8.0.0/16, with isolated groups "nodes" in it, and "pods" in 100.64.0.0/16.
func lookedUpVpc(t *testing.T, owner string) (awscdk.App, awscdk.Stack, awsec2.IVpc) {
	t.Helper()
	group := func(name, id, prefix string) values.Tree {
		var subnets []values.Tree
		for i, zone := range []string{"eu-west-1a", "eu-west-1b"} {
			subnets = append(subnets, values.Tree{
				"subnetId": fmt.Sprint("subnet-0123456789abcde", id, i), "availabilityZone": zone, "routeTableId": "rtb-0123456789abcdef" + id, "cidr": fmt.Sprint(prefix, i, ".0/24"),
			})
		}
		return values.Tree{"name": name, "type": "Isolated", "subnets": subnets}
	}
	app := st.App(t, st.Context{"vpc-provider:account=" + account + ":filter.vpc-id=vpc-0123456789abcdef0:region=eu-west-1:returnAsymmetricSubnets=true": values.Tree{
		"vpcId": "vpc-0123456789abcdef0", "vpcCidrBlock": "10.8.0.0/16", "ownerAccountId": owner, "availabilityZones": []string{},
		"subnetGroups": []values.Tree{group("nodes", "a", "10.8."), group("pods", "b", "100.64.")},
	}})
	stack := st.StackIn(app, "cluster", account, "eu-west-1")
	return app, stack, awsec2.Vpc_FromLookup(stack, jsii.String("Vpc"), &awsec2.VpcLookupOptions{VpcId: jsii.String("vpc-0123456789abcdef0")})
}

func TestEndpointsInALookedUpVpc(t *testing.T) {
	build := func(endpoints *eks.VpcEndpointsProps, egress eks.VpcEgress) awscdk.App {
		app, stack, vpc := lookedUpVpc(t, account)
		eks.NewNodegroup(stack, "Nodes", prod(stack, inNodesGroup, func(p *eks.ClusterProps) { p.Vpc, p.PodNetwork.SubnetGroup, p.VpcEgress = vpc, "pods", egress }), nil)
		if endpoints != nil {
			endpoints.Vpc = vpc
			eks.NewVpcEndpoints(stack, "Endpoints", endpoints)
		}
		return app
	}
	assembly := st.Synth(t, build(&eks.VpcEndpointsProps{CIDRs: []string{"192.168.0.0/20"}, SubnetGroup: "pods"}, eks.VpcEgress{}))
	assert.Empty(t, assembly.Warnings)
	assert.Equal(t, []string{"tcp 443 10.8.0.0/16", "tcp 443 100.64.0.0/24", "tcp 443 100.64.1.0/24", "tcp 443 192.168.0.0/20"},
		rulesOf(assembly.Templates["cluster"].One(t, "EC2::SecurityGroup"), "SecurityGroupIngress"))
	assert.Contains(t, st.Warned(t, build(&eks.VpcEndpointsProps{GatewaySubnetGroups: []string{"pods"}}, eks.VpcEgress{}), "no-egress"), "for s3 that serves them")
	st.Warned(t, build(&eks.VpcEndpointsProps{Except: []string{"s3"}}, eks.VpcEgress{}))
	st.Warned(t, build(nil, eks.VpcEgress{Routed: true}))
	assert.Contains(t, st.Warned(t, build(nil, eks.VpcEgress{Endpoints: []string{"ec2", "ecr.api", "s3"}}), "no-egress"), "for ecr.dkr that")

	app, stack, shared := lookedUpVpc(t, "444455556666")
	eks.NewVpcEndpoints(stack, "Endpoints", &eks.VpcEndpointsProps{Vpc: shared})
	assert.Contains(t, st.Refused(t, app, "other-account"), "VpcEgress.Endpoints")
}

func TestSubnetsThatTheEndpointsDoNotAdmit(t *testing.T) {
	for admitted, want := range map[string][]string{"192.168.0.0/20": {"endpoint-closed"}, "100.64.0.0/16": nil} {
		app := st.App(t)
		stack := st.Stack(app, "cluster")
		vpc := companyVpc(stack)
		var pods []eks.Subnet
		for i, zone := range *vpc.AvailabilityZones() {
			subnet := awsec2.NewCfnSubnet(stack, jsii.String(fmt.Sprint("Pods", i)), &awsec2.CfnSubnetProps{VpcId: vpc.VpcId(), AvailabilityZone: zone, CidrBlock: jsii.String(fmt.Sprint("100.64.", i, ".0/24"))})
			cdkapp.Acknowledge(subnet, "E3059", "the test leaves the secondary range out")
			pods = append(pods, eks.Subnet{ID: *subnet.Ref(), Zone: *zone})
		}
		prod(stack, inNodesGroup, func(p *eks.ClusterProps) { p.Vpc, p.PodNetwork.Subnets = vpc, pods })
		eks.NewVpcEndpoints(stack, "Endpoints", &eks.VpcEndpointsProps{Vpc: vpc, CIDRs: []string{admitted}})
		st.Warned(t, app, want...)
	}
}

func TestCuttingOffNodesWithoutInternet(t *testing.T) {
	gateway := func(groups ...string) version {
		return func(stack awscdk.Stack) {
			vpc := companyVpc(stack)
			eks.NewVpcEndpoints(stack, "Endpoints", &eks.VpcEndpointsProps{Vpc: vpc, GatewaySubnetGroups: groups})
			eks.NewNodegroup(stack, "Nodes", prod(stack, inNodesGroup, func(p *eks.ClusterProps) { p.Vpc = vpc }), nil)
		}
	}
	access := func(endpoint eks.EndpointAccess, clients ...string) version {
		return func(stack awscdk.Stack) {
			eks.NewNodegroup(stack, "Nodes", prod(stack, dark(), func(p *eks.ClusterProps) { p.EndpointAccess, p.APIClients.CIDRs = endpoint, clients }), nil)
		}
	}
	deployInSteps(t, map[string]version{
		"all": gateway(), "nodes": gateway("nodes"), "pods": gateway("pods"),
		"both": access(eks.EndpointPublicAndPrivate), "public": access(eks.EndpointPublicOnly),
		"one": access(eks.EndpointPrivateOnly, "10.9.0.0/16"), "two": access(eks.EndpointPrivateOnly, "10.9.0.0/16", "192.168.0.0/20"),
	}, []step{
		{"all", "pods", "OUTAGE endpoint-removed", naming("pull images")},
		{"all", "nodes", "WARNING endpoint-removed", nil},
		{"nodes", "all", "", nil},
		{"both", "public", "OUTAGE endpoint-restricted", nil},
		{"two", "one", "WARNING endpoint-restricted", naming("192.168.0.0/20")},
		{"one", "two", "", nil},
	})
}

func TestRemovingAnEndpointInANetworksOwnApp(t *testing.T) {
	network := func(except ...string) version {
		return func(stack awscdk.Stack) {
			eks.NewVpcEndpoints(stack, "Endpoints", &eks.VpcEndpointsProps{Vpc: awsec2.NewVpc(stack, jsii.String("Vpc"), nil), Except: except})
		}
	}
	deployInSteps(t, map[string]version{"all": network(), "no s3": network("s3"), "no sts": network("sts")}, []step{
		{"all", "no s3", "WARNING endpoint-removed", naming("s3")},
		{"all", "no sts", "WARNING endpoint-removed", naming("sts")},
	})
}
