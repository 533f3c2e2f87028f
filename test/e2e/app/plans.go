package main

import (
	"cmp"
	"fmt"
	"log"
	"path/filepath"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/stacks"
)

const roles = "arn:aws:iam::123456789012:role/"

// several writes each app to a folder of the assembly, because starting CDK costs more than an app does.
func (s settings) several(apps map[string]func(settings)) {
	for name, define := range apps {
		app := awscdk.NewApp(&awscdk.AppProps{Outdir: new(filepath.Join(*s.app.Outdir(), name))})
		define(settings{app})
		if err := stacks.Synth(app); err != nil {
			log.Fatal(name, ": ", err)
		}
	}
	awscdk.NewStack(s.app, new("unused"), nil) // the CLI wants one
}

// plans has the apps that `ekskit plan` is run on.
func plans(s settings) {
	s.several(map[string]func(settings){
		"platform": platformEdit{}.define,
		"widened":  platformEdit{max: 12}.define,
		"opened":   platformEdit{max: 12, opened: true}.define,
		"narrowed": platformEdit{max: 12, droppedSubnets: 1}.define,
		"upgraded": platformEdit{version: "1.36", dnsVersion: "v1.12.0-eksbuild.1", metrics: `{"replicas": "two"}`}.define,
		"team":     team,
		"newcomer": newcomer,
		"abroad": func(s settings) {
			awscdk.NewStack(s.app, new("abroad"), &awscdk.StackProps{Env: &awscdk.Environment{Account: new("210987654321")}})
		},
		"fleet": fleet("1.35"),
	})
}

// platformEdit is how an app differs from the one that is deployed first.
type platformEdit struct {
	version, dnsVersion, metrics string
	max, droppedSubnets          int
	opened                       bool
}

func (e platformEdit) define(s settings) {
	stack := awscdk.NewStack(s.app, new("cluster"), nil)
	vpc := awsec2.NewVpc(stack, new("Vpc"), &awsec2.VpcProps{RestrictDefaultSecurityGroup: new(false)})
	private := eks.SubnetsOf(vpc.PrivateSubnets())
	cluster := eks.NewCluster(stack, "Cluster", &eks.ClusterProps{
		Name: "e2e_prod", Version: cmp.Or(e.version, "1.35"), Admins: []string{roles + "Admin"},
		Vpc: vpc, ControlPlaneSubnets: private, PrivateSubnets: private[:len(private)-e.droppedSubnets],
	})

	size := eks.Scaling{Min: 1, Desired: 2, Max: cmp.Or(e.max, 10)}
	nodes := stacks.NewNodegroupStack(s.app, "general", cluster, &stacks.NodegroupStackProps{
		Nodegroups:        map[string]eks.NodegroupProps{"general": {Scaling: size}},
		SelfManagedGroups: map[string]eks.SelfManagedGroupProps{"own": {Scaling: size}},
	})
	eks.NewAddon(nodes, "Dns", cluster, &eks.AddonProps{Name: "coredns", Version: cmp.Or(e.dnsVersion, "v1.13.0-eksbuild.1")})
	eks.NewAddon(nodes, "Metrics", cluster, &eks.AddonProps{Name: "metrics-server", Configuration: cmp.Or(e.metrics, `{"replicas": 2}`)})

	if e.opened {
		eks.NewAccessEntry(awscdk.NewStack(s.app, new("access"), nil), "Ops", cluster, &eks.AccessEntryProps{PrincipalArn: roles + "Ops", Groups: []string{"ops"}})
	}
}

// newcomer is never deployed. It counts on what the test has made, and takes names that the account may have.
func newcomer(s settings) {
	stack := awscdk.NewStack(s.app, new("newcomer"), nil)
	cluster := eks.NewCluster(stack, "Cluster", &eks.ClusterProps{
		Name: "newcomer", Version: "1.35", Admins: []string{roles + "Admin"}, ExistingRoleArn: roles + "Ops", ServiceCIDR: "172.20.0.0/16",
		VpcID: s.text("vpc"), PrivateSubnets: []eks.Subnet{{ID: s.text("subnetA"), Zone: "us-east-1a"}, {ID: s.text("subnetE"), Zone: "us-east-1e"}},
		NodeRole: eks.NodeRoleProps{Name: "Admin", InstanceProfileName: "taken"},
	})
	eks.NewSelfManagedGroup(stack, "Arm", cluster, &eks.SelfManagedGroupProps{InstanceTypes: []string{"m7g.large"}, ImageID: s.text("image"), Scaling: eks.Scaling{Min: 3}, KeyPair: "gone", SecurityGroupIDs: []string{"sg-0123456789abcdef0"}})
	awsiam.NewCfnOIDCProvider(stack, new("Issuer"), &awsiam.CfnOIDCProviderProps{Url: new("https://issuer.example.com")})
	awsiam.NewManagedPolicy(stack, new("Policy"), &awsiam.ManagedPolicyProps{ManagedPolicyName: new("taken"), Statements: harmless()})

	guest := awscdk.NewStack(s.app, new("guest"), nil)
	existing := eks.ImportCluster(guest, "Cluster", &eks.ImportProps{Name: "e2e_prod", Version: "1.35"})
	eks.NewNodegroup(guest, "Public", existing, &eks.NodegroupProps{Subnets: eks.SubnetSelection{Public: true}, KeyPair: "ops"}) // this one is sound
	for _, version := range []string{"1", "7"} {
		eks.NewNodegroup(guest, "Own"+version, existing, &eks.NodegroupProps{InstanceTypes: []string{"m7i.large"}, LaunchTemplate: eks.LaunchTemplate{ID: s.text("template"), Version: version}})
	}
	eks.NewAddon(guest, "Dns", existing, &eks.AddonProps{Name: "coredns"})
	awsiam.NewPolicy(guest, new("More"), &awsiam.PolicyProps{
		Roles: &[]awsiam.IRole{awsiam.Role_FromRoleName(guest, new("Ops"), new("Ops"), nil)}, Statements: harmless(),
	})
	eks.NewPodIdentity(guest, "Web", existing, &eks.PodIdentityProps{Namespace: "shop", ServiceAccount: "web", ManagedPolicies: []string{"AmazonS3ReadOnlyAccess"}})
}

func harmless() *[]awsiam.PolicyStatement {
	return &[]awsiam.PolicyStatement{
		awsiam.NewPolicyStatement(&awsiam.PolicyStatementProps{Actions: &[]*string{new("sts:GetCallerIdentity")}, Resources: &[]*string{new("*")}}),
	}
}

func fleets(s settings) {
	s.several(map[string]func(settings){"fleet": fleet("1.35"), "fleet-upgraded": fleet("1.36")})
}

// fleet has a cluster's stack, and then a stack for each nodegroup. Their names sort in that order.
func fleet(version string) func(settings) {
	return func(s settings) {
		cluster := stacks.NewClusterStack(s.app, "fleet000", &stacks.ClusterStackProps{Cluster: eks.ClusterProps{Name: "fleet", Version: version}}).Cluster()
		for i := 1; i < s.number("stacks"); i++ {
			stacks.NewNodegroupStack(s.app, fmt.Sprintf("fleet%03d", i), cluster, &stacks.NodegroupStackProps{Nodegroups: map[string]eks.NodegroupProps{"nodes": {}}})
		}
	}
}
