// Command app is the CDK app that the end-to-end tests deploy. Context picks the scenario and its step.
package main

import (
	"cmp"
	"fmt"
	"log"
	"strconv"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/jsii-runtime-go"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/karpenter"
	"github.com/ekskit/ekskit/stacks"
)

type settings struct{ app awscdk.App }

func (s settings) text(key string) string {
	if value := s.app.Node().TryGetContext(&key); value != nil {
		return fmt.Sprint(value)
	}
	return ""
}

func (s settings) number(key string) int {
	n, _ := strconv.Atoi(s.text(key)) // zero when unset
	return n
}

var scenarios = map[string]func(settings){
	"platform": platform, "team": team, "mistakes": mistakes, "karpenter": upgrade, "policies": policies, "manifests": manifests,
	"grants": grants, "controller-grants": controllerGrants, "lookups": lookups, "network": network, "edits": edits,
	"compute": compute, "automode": autoMode, "rarities": rarities, "eksctl": eksctlFiles,
	"isolated": isolated, "published": published, "tenant": tenant, "podroles": podRoles, "installs": installs,
	"plans": plans, "fleets": fleets,
}

func platform(s settings) {
	cluster := stacks.NewClusterStack(s.app, "cluster", &stacks.ClusterStackProps{Cluster: eks.ClusterProps{
		Name: "e2e_prod", Version: s.text("version"), Admins: []string{"arn:aws:iam::123456789012:role/Admin"},
		NodeRole: eks.NodeRoleProps{Path: "/eks/", SSM: true},
	}}).Cluster()
	stacks.NewNodegroupStack(s.app, "general", cluster, &stacks.NodegroupStackProps{
		Nodegroups: map[string]eks.NodegroupProps{"general": {Scaling: eks.Scaling{Min: s.number("size")}}},
	})
	if s.text("spare") != "" {
		stacks.NewNodegroupStack(s.app, "spare", cluster, &stacks.NodegroupStackProps{
			Nodegroups: map[string]eks.NodegroupProps{"spare": {Subnets: eks.SubnetSelection{Public: true, Zones: []string{"us-east-1b"}}}},
		})
	}
}

func team(s settings) {
	stack := awscdk.NewStack(s.app, jsii.String("team"), nil)
	cluster := eks.ImportCluster(stack, "Cluster", &eks.ImportProps{Name: "e2e_prod", Version: s.text("version")})
	eks.NewNodegroup(stack, "shared", cluster, &eks.NodegroupProps{IMDS: eks.IMDSPods})
	eks.NewNodePolicy(stack, "Policy", cluster, &eks.NodePolicyProps{
		InlinePolicies: map[string]string{"read": `{"Effect": "Allow", "Action": "s3:GetObject", "Resource": "arn:aws:s3:::input/*"}`},
	})
	eks.NewNodegroup(stack, "custom", cluster, &eks.NodegroupProps{
		ImageID: cmp.Or(s.text("image"), "ami-0123456789abcdef0"), NodeRole: eks.NewNodeRole(stack, "Role", cluster, nil),
	})
}

// grants has every policy document that the library writes for current releases.
func grants(s settings) {
	stack := awscdk.NewStack(s.app, jsii.String("grants"), nil)
	cluster := eks.ImportCluster(stack, "Cluster", &eks.ImportProps{Name: "prod", Version: "1.35", IPFamily: eks.IPv6})
	eks.NewNodeRole(stack, "Role", cluster, &eks.NodeRoleProps{
		Presets: []eks.PolicyPreset{eks.PresetAutoscaler, eks.PresetExternalDNS, eks.PresetCertManager, eks.PresetXRay},
	})
	karpenter.New(stack, "Karpenter", cluster, &karpenter.Props{Version: "1.14.1"})
	eks.NewFargateProfile(stack, "Fargate", cluster, &eks.FargateProfileProps{Selectors: []eks.FargateSelector{{Namespace: "jobs"}}})
	eks.NewCluster(stack, "Auto", &eks.ClusterProps{Name: "auto", Version: "1.35", AutoMode: eks.AutoMode{Enabled: true}})
}

func mistakes(s settings) {
	for stage, groups := range map[string]map[string]eks.NodegroupProps{
		"dev":  {"old": {OS: eks.AL2}, "named": {Name: "bad name!"}},
		"live": {"sized": {Scaling: eks.Scaling{Min: 5, Max: 2}}, "mixed": {InstanceTypes: []string{"m7i.large", "m7g.large"}, Labels: map[string]string{"k8s.io/a": "b"}}},
	} {
		scope := awscdk.NewStage(s.app, &stage, nil)
		cluster := stacks.NewClusterStack(scope, "cluster", &stacks.ClusterStackProps{Cluster: eks.ClusterProps{Name: stage, Version: "1.35"}})
		stacks.NewNodegroupStack(scope, "nodes", cluster.Cluster(), &stacks.NodegroupStackProps{Nodegroups: groups})
	}
}

func main() {
	log.SetFlags(0)
	s := settings{awscdk.NewApp(nil)}
	scenarios[s.text("scenario")](s)
	err := stacks.Synth(s.app)
	jsii.Close()
	if err != nil {
		log.Fatal(err)
	}
}
