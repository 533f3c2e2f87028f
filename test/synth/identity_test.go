package synth_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/stretchr/testify/assert"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/karpenter"
	"github.com/ekskit/ekskit/stacks"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

// Two different things never share a memo key, a stack name or an IAM name.

func TestClustersOfOneNameKeepTheirOwnValues(t *testing.T) {
	app := st.App(t)
	stack := st.Stack(app, "workers")
	for i, name := range []string{"web", "payments", "web"} {
		cluster := eks.ClusterFromAttributes(stack, fmt.Sprint("Cluster", i), &eks.ClusterAttributes{
			Name: "prod", Version: "1.35", NodeRoleArn: "arn:aws:iam::" + account + ":role/" + name,
			VpcID: "vpc-0" + name, SecurityGroupID: "sg-0" + name, PrivateSubnets: []eks.Subnet{{ID: "subnet-0" + name, Zone: "us-east-1a"}},
		})
		cluster.NodeRole().Grantee(stack).AddToPrincipalPolicy(allow("s3:GetObject", fmt.Sprint("arn:aws:s3:::", name, i)))
		assert.Equal(t, "sg-0"+name, *cluster.SecurityGroup(stack).SecurityGroupId())
		assert.Equal(t, "vpc-0"+name, *cluster.Vpc(stack).VpcId())
		assert.Equal(t, "subnet-0"+name, *(*cluster.Vpc(stack).PrivateSubnets())[0].SubnetId())
	}
	granted, names := map[string]string{}, map[string]bool{}
	for _, policy := range st.Synth(t, app).Templates["workers"].All("IAM::Policy") {
		granted[policy.Text("Roles.0")] += policy.JSON("PolicyDocument")
		names[policy.Text("PolicyName")] = true
	}
	assert.Len(t, names, 2, "one role has one policy, however many describe it")
	assert.Regexp(t, `web0.*web2`, granted["web"])
	assert.NotContains(t, granted["web"], "payments")
	assert.Contains(t, granted["payments"], "payments1")
}

func TestRolesBehindTokensDoNotShareAQuota(t *testing.T) {
	app := st.App(t)
	stack := st.Stack(app, "workers")
	for _, name := range []string{"web", "payments"} {
		cluster := eks.ClusterFromAttributes(stack, name, &eks.ClusterAttributes{
			Name: "prod", Version: "1.35", NodeRoleArn: "arn:aws:iam::" + *awscdk.Aws_ACCOUNT_ID() + ":role/" + name,
		})
		eks.NewNodePolicy(stack, name+"Policy", cluster, &eks.NodePolicyProps{InlinePolicies: map[string]string{"big": policyOfSize(6000, "arn:")}})
	}
	assert.Len(t, st.Synth(t, app).Templates["workers"].All("IAM::Policy"), 2)
}

func TestPathsWithSpacesKeepTheirOrder(t *testing.T) {
	app := st.App(t)
	for i, pair := range [][2]string{{"a b", "c"}, {"a", "b c"}} {
		named := func(id string) awscdk.Stack {
			return awscdk.NewStack(app, &id, &awscdk.StackProps{StackName: new(strings.ReplaceAll(id, " ", "-"))})
		}
		cluster := prod(named(pair[1]), func(p *eks.ClusterProps) { p.Name = fmt.Sprint("prod", i) })
		eks.NewNodegroup(named(pair[0]), "Nodes", cluster, nil)
		assert.Len(t, *app.Node().FindChild(&pair[0]).(awscdk.Stack).Dependencies(), 1)
	}
}

func inEnv(accountID, region string) awscdk.StackProps {
	env := &awscdk.Environment{Region: &region}
	if accountID != "" {
		env.Account = &accountID
	}
	return awscdk.StackProps{Env: env}
}

func TestTwoStacksNeverShareAName(t *testing.T) {
	platform := func(app awscdk.App, id, key string, stack awscdk.StackProps) {
		stacks.NewPlatform(app, id, &stacks.PlatformProps{
			StackProps: stack, Cluster: eks.ClusterProps{Name: id, Version: "1.35", Admins: []string{adminArn}},
			NodegroupStacks: map[string]stacks.NodegroupStackProps{key: {Nodegroups: map[string]props{"Nodes": {}}}},
		})
	}
	app := st.App(t)
	platform(app, "prod", "eu-gpu", awscdk.StackProps{})
	platform(app, "prod-eu", "gpu", awscdk.StackProps{})
	assert.Contains(t, st.Refused(t, app, "already-declared"), "prod-eu/gpu: the stack prod/eu-gpu is also named prod-eu-gpu")

	app = st.App(t)
	platform(app, "prod", "gpu", awscdk.StackProps{})
	roleFor(st.Stack(app, "prod-gpu"), "Role", "ec2.amazonaws.com")
	st.Refused(t, app, "already-declared")

	app = st.App(t)
	platform(app, "prod", "eu-gpu", inEnv(account, "eu-west-1"))
	platform(app, "prod-eu", "gpu", inEnv(account, "eu-west-2"))
	st.Warned(t, app)

	// One name on purpose suits stacks that are deployed with different credentials.
	for _, stack := range []awscdk.StackProps{{}, inEnv(account, "eu-west-1")} {
		app, stack.StackName = st.App(t), new("eks")
		platform(app, "dev", "gpu", stack)
		platform(app, "live", "gpu", stack)
		st.Warned(t, app, "name-may-collide")
	}
	app = st.App(t)
	prod(st.Stack(app, "eks"))
	roleFor(awscdk.NewStack(app, new("eks-dev"), &awscdk.StackProps{StackName: new("eks")}), "Role", "ec2.amazonaws.com")
	st.Warned(t, app, "name-may-collide")
}

func TestOneProfileNameForStacksWithoutAnAccount(t *testing.T) {
	app := st.App(t)
	for _, name := range []string{"dev", "live"} {
		prod(st.Stack(app, name), func(p *eks.ClusterProps) { p.Name, p.NodeRole.InstanceProfileName = name, "nodes" })
	}
	st.Warned(t, app, "name-may-collide")

	app = st.App(t)
	for _, region := range []string{"eu-west-1", "eu-west-2"} {
		stack := st.Stack(awscdk.NewStage(app, &region, &awscdk.StageProps{Env: inEnv("", region).Env}), "scaling")
		karpenter.New(stack, "Karpenter", importProd(stack), &karpenter.Props{Version: "1.14"})
	}
	st.Warned(t, app, "name-may-collide")
}

func TestTwoHandlesOnOneClusterShareTheirObjects(t *testing.T) {
	app := st.App(t)
	home, other := st.Stack(app, "cluster"), st.Stack(app, "other")
	cluster := prod(home)
	described := func(stack awscdk.Stack, id, group string) eks.ICluster {
		return eks.ClusterFromAttributes(stack, id, &eks.ClusterAttributes{Name: "prod", Version: "1.35", SecurityGroupID: group})
	}
	assert.Same(t, cluster.SecurityGroup(home), described(home, "Same", cluster.SecurityGroupID(home)).SecurityGroup(home))
	assert.Same(t, cluster.SecurityGroup(other), described(other, "Literal", "sg-0a").SecurityGroup(other))
	assert.Same(t, cluster.SecurityGroup(other), described(other, "Partial", "").SecurityGroup(other))
	assert.NoError(t, stacks.Synth(app))
}

func TestIAMNamesAreAccountWideAndIgnoreCase(t *testing.T) {
	for name, build := range map[string]func(stack awscdk.Stack, spelling string){
		"node role": func(s awscdk.Stack, n string) { eks.NewNodeRole(s, "Role", importProd(s), &eks.NodeRoleProps{Name: n}) },
		"instance profile": func(s awscdk.Stack, n string) {
			eks.NewNodeRole(s, "Role", importProd(s), &eks.NodeRoleProps{InstanceProfileName: n})
		},
		"pod role": func(s awscdk.Stack, n string) {
			eks.NewPodIdentity(s, "Pod", importProd(s), &eks.PodIdentityProps{Namespace: "a", ServiceAccount: *s.StackName(), RoleName: n})
		},
		"Karpenter": func(s awscdk.Stack, n string) {
			karpenter.New(s, "Karpenter", eks.ImportCluster(s, "Cluster", &eks.ImportProps{Name: n, Version: "1.35"}), &karpenter.Props{Version: "1.14"})
		},
	} {
		t.Run(name, func(t *testing.T) {
			two := func(first, second awscdk.StackProps) awscdk.App {
				app := st.App(t)
				build(awscdk.NewStack(app, new("a"), &first), "prod")
				build(awscdk.NewStack(app, new("b"), &second), "Prod")
				return app
			}
			st.Refused(t, two(awscdk.StackProps{}, awscdk.StackProps{}), "already-declared")
			assert.Contains(t, st.Refused(t, two(inEnv(account, "eu-west-1"), inEnv(account, "us-west-2")), "already-declared"), "whatever the region")
			st.Warned(t, two(inEnv("", "eu-west-1"), inEnv("", "us-west-2")), "name-may-collide")
			st.Warned(t, two(inEnv(account, "eu-west-1"), inEnv("444455556666", "eu-west-1")))
		})
	}
}

func TestGrantToARoleWhoseNameIsHidden(t *testing.T) {
	app, stack, cluster := workers(t)
	hidden := eks.ClusterFromAttributes(stack, "Hidden", &eks.ClusterAttributes{Name: "prod", Version: "1.35", NodeRoleArn: *awscdk.Fn_ImportValue(new("role"))})
	for _, c := range []eks.ICluster{cluster, hidden} {
		c.NodeRole().Grantee(stack).AddToPrincipalPolicy(allow("s3:GetObject", "arn:aws:s3:::input/*"))
	}
	st.Warned(t, app, "role-unnamed")
}
