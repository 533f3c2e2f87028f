package synth_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awss3"
	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/autoscaler"
	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/karpenter"
	"github.com/ekskit/ekskit/constructs/kubectl"
	"github.com/ekskit/ekskit/internal/rules"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

const targetRole = "arn:aws:iam::444455556666:role/data/reader"

func TestATargetRoleOfAnotherAccount(t *testing.T) {
	app := st.App(t)
	stack, data := st.StackIn(app, "workers", account, "eu-west-1"), st.StackIn(app, "data", "444455556666", "eu-west-1")
	identity := eks.NewPodIdentity(stack, "Reader", importProd(stack), &eks.PodIdentityProps{
		Namespace: "a", ServiceAccount: "b", TargetRoleArn: targetRole, RoleName: "caller", RolePath: "/pods/",
	})
	awsiam.NewRole(data, jsii.String("Reader"), &awsiam.RoleProps{AssumedBy: identity.TargetPrincipal()})
	assembly := st.Synth(t, app)
	template := assembly.Templates["workers"]
	assert.Empty(t, assembly.Warnings)
	association, policy := template.One(t, "EKS::PodIdentityAssociation"), template.One(t, "IAM::Policy")
	assert.Equal(t, targetRole, association.Text("TargetRoleArn"))
	assert.JSONEq(t, `[{"Effect": "Allow", "Action": ["sts:AssumeRole", "sts:TagSession"], "Resource": "`+targetRole+`"}]`, policy.JSON("PolicyDocument.Statement"))
	assert.True(t, template.ComesAfter(association, policy))

	trust := strings.NewReplacer("ROOT", `"Effect": "Allow", "Principal": {"AWS": "arn:aws:iam::111122223333:root"}`, "CALLER", `"ArnEquals": {"aws:PrincipalArn": "arn:aws:iam::111122223333:role/pods/caller"}`).Replace(
		`{"Version": "2012-10-17", "Statement": [
			{ROOT, "Action": "sts:AssumeRole", "Condition": {CALLER, "StringEquals": {"aws:RequestTag/eks-cluster-arn": "arn:aws:eks:eu-west-1:111122223333:cluster/prod",
				"aws:RequestTag/kubernetes-namespace": "a", "aws:RequestTag/kubernetes-service-account": "b"}}},
			{ROOT, "Action": "sts:AssumeRole", "Condition": {CALLER, "StringEquals": {"sts:ExternalId": "eu-west-1/111122223333/prod/a/b"}}},
			{ROOT, "Action": "sts:TagSession", "Condition": {CALLER}}]}`)
	assert.JSONEq(t, trust, identity.TargetTrustPolicy())
	assert.JSONEq(t, trust, assembly.Templates["data"].One(t, "IAM::Role").JSON("AssumeRolePolicyDocument"))
	assert.Empty(t, assembly.Dependencies["data"])
}

func TestTheTargetPrincipalIsNeverTheWholeAccount(t *testing.T) {
	app := st.App(t)
	stack, data := st.StackIn(app, "workers", account, "eu-west-1"), st.StackIn(app, "data", "444455556666", "eu-west-1")
	identity := eks.NewPodIdentity(stack, "Reader", importProd(stack), &eks.PodIdentityProps{Namespace: "a", ServiceAccount: "b", TargetRoleArn: targetRole, RoleName: "caller"})
	role := awsiam.NewRole(data, jsii.String("Reader"), &awsiam.RoleProps{AssumedBy: awsiam.NewCompositePrincipal(awsiam.NewServicePrincipal(jsii.String("ec2.amazonaws.com"), nil), identity.TargetPrincipal())})
	role.AssumeRolePolicy().AddStatements(awsiam.NewPolicyStatement(&awsiam.PolicyStatementProps{
		Actions: jsii.Strings("sts:SetSourceIdentity"), Principals: &[]awsiam.IPrincipal{identity.TargetPrincipal()},
	}))
	awss3.NewBucket(data, jsii.String("Bucket"), nil).GrantRead(identity.TargetPrincipal(), nil)
	template := st.Synth(t, app).Templates["data"]
	for policy, statements := range map[string]int{template.One(t, "IAM::Role").JSON("AssumeRolePolicyDocument"): 4, template.One(t, "S3::BucketPolicy").JSON("PolicyDocument"): 1} {
		assert.Equal(t, statements, strings.Count(policy, "111122223333:root"), policy)
		assert.Equal(t, statements, strings.Count(policy, "111122223333:role/caller"), policy)
	}
}

func TestAGrantBesideATargetWarns(t *testing.T) {
	app, stack, cluster := workers(t)
	identity := eks.NewPodIdentity(stack, "Reader", cluster, &eks.PodIdentityProps{Namespace: "a", ServiceAccount: "b", TargetRoleArn: targetRole})
	awss3.NewBucket(stack, jsii.String("Bucket"), nil).GrantRead(identity.Grantee(), nil)
	assert.Contains(t, st.Warned(t, app, "policies-beside-target"), "Grantee")
}

func TestTheTrustOfATargetIsAnOutput(t *testing.T) {
	app, stack, cluster := workers(t)
	eks.NewPodIdentity(stack, "Reader", cluster, &eks.PodIdentityProps{Namespace: "a", ServiceAccount: "b", TargetRoleArn: targetRole})
	assert.Empty(t, eks.NewPodIdentity(stack, "Plain", cluster, &eks.PodIdentityProps{Namespace: "a", ServiceAccount: "c"}).TargetTrustPolicy())
	template := st.Synth(t, app).Templates["workers"]
	require.Len(t, template.Outputs, 1)
	assert.Contains(t, fmt.Sprint(template.Outputs), template.One(t, "IAM::Role", "Reader").ID)

	for id, props := range map[string]eks.PodIdentityProps{"literal-needed": {TargetRoleArn: targetRole, RoleName: "caller"}, "required": {}} {
		app, stack, cluster = workers(t)
		props.Namespace, props.ServiceAccount = "a", "b"
		awsiam.NewRole(stack, jsii.String("Target"), &awsiam.RoleProps{AssumedBy: eks.NewPodIdentity(stack, "Reader", cluster, &props).TargetPrincipal()})
		assert.Contains(t, st.Refused(t, app, id), "TargetPrincipal")
	}
}

func TestWithoutSessionTagsTheTrustTestsNone(t *testing.T) {
	for disabled, want := range map[bool]string{
		true: `{"ArnEquals": {"aws:SourceArn": "${import:ekskit:prod:cluster-arn}"}, "StringEquals": {"aws:SourceAccount": "${AWS::AccountId}"}}`,
		false: `{"StringEquals": {"aws:RequestTag/eks-cluster-arn": "${import:ekskit:prod:cluster-arn}",
			"aws:RequestTag/kubernetes-namespace": "a", "aws:RequestTag/kubernetes-service-account": "b"}}`,
	} {
		app, stack, cluster := workers(t)
		props := eks.PodIdentityProps{Namespace: "a", ServiceAccount: "b", DisableSessionTags: &disabled}
		if disabled {
			props.SessionPolicy = readObjects
		}
		eks.NewPodIdentity(stack, "Reader", cluster, &props)
		template := st.Synth(t, app).Templates["workers"]
		assert.JSONEq(t, want, template.One(t, "IAM::Role").JSON("AssumeRolePolicyDocument.Statement.0.Condition"))
		association := template.One(t, "EKS::PodIdentityAssociation")
		if assert.Equal(t, disabled, association.Get("DisableSessionTags")); disabled {
			assert.JSONEq(t, `{"Version": "2012-10-17", "Statement": [`+readObjects+`]}`, association.Text("Policy"))
		}
	}
}

func TestSessionPropsAreJudged(t *testing.T) {
	byTag := `{"Effect": "Allow", "Action": "s3:*", "Resource": "arn:aws:s3:::a/${aws:PrincipalTag/kubernetes-namespace}/*"}`
	for _, c := range []struct {
		id    string
		props eks.PodIdentityProps
	}{
		{"required", eks.PodIdentityProps{SessionPolicy: readObjects}},
		{"policy-syntax", eks.PodIdentityProps{SessionPolicy: "{", DisableSessionTags: new(true)}},
		{"out-of-range", eks.PodIdentityProps{SessionPolicy: strings.Replace(readObjects, "input", strings.Repeat("a", 2000), 1), DisableSessionTags: new(true)}},
		{"conflicting-props", eks.PodIdentityProps{TargetRoleArn: targetRole, IRSA: true}},
		{"conflicting-props", eks.PodIdentityProps{TargetRoleArn: pathedRole, ExistingRoleArn: pathedRole}},
		{"target-of-shared-role", eks.PodIdentityProps{TargetRoleArn: targetRole, ExistingRoleArn: pathedRole}},
		{"arn-syntax", eks.PodIdentityProps{TargetRoleArn: "reader"}},
		{"role-path", eks.PodIdentityProps{RolePath: "pods"}},
		{"policies-beside-target", eks.PodIdentityProps{TargetRoleArn: targetRole, InlinePolicies: map[string]string{"read": readObjects}}},
		{"session-tags-needed", eks.PodIdentityProps{DisableSessionTags: new(true), InlinePolicies: map[string]string{"read": byTag}}},
		{"session-tags-needed", eks.PodIdentityProps{DisableSessionTags: new(true), ExistingRoleArn: pathedRole}},
	} {
		c.props.Namespace, c.props.ServiceAccount = "a", "b"
		found := c.props.Findings()
		require.Len(t, found, 1, "%+v", c.props)
		assert.Equal(t, c.id, found[0].ID)
	}
	assert.ErrorContains(t, eks.AddonProps{Name: "aws-ebs-csi-driver", PodIdentities: []eks.PodIdentityProps{{ServiceAccount: "ebs-csi-controller-sa", TargetRoleArn: targetRole}}}.Validate(), "NewPodIdentity instead")
}

func TestChangingASession(t *testing.T) {
	build := func(p eks.PodIdentityProps) version {
		p.Namespace, p.ServiceAccount = "a", cmp.Or(p.ServiceAccount, "b")
		return func(stack awscdk.Stack) { eks.NewPodIdentity(stack, "Reader", importProd(stack), &p) }
	}
	deployInSteps(t, map[string]version{
		"plain": build(eks.PodIdentityProps{}), "target": build(eks.PodIdentityProps{TargetRoleArn: targetRole}),
		"tags": build(eks.PodIdentityProps{DisableSessionTags: new(false)}), "no tags": build(eks.PodIdentityProps{DisableSessionTags: new(true)}),
		"renamed": build(eks.PodIdentityProps{TargetRoleArn: targetRole, RoleName: "other"}), "other account": build(eks.PodIdentityProps{TargetRoleArn: targetRole, ServiceAccount: "c"}),
	}, []step{
		{"target", "renamed", "WARNING identity-changed", naming("must trust the new identity first")},
		{"target", "other account", "WARNING identity-changed", naming("must trust the new identity first")},
		{"plain", "target", "WARNING identity-changed", naming("TargetTrustPolicy")},
		{"target", "plain", "WARNING removal-unconfirmed, WARNING permissions-removed", nil},
		{"plain", "tags", "", nil},
		{"tags", "plain", "", nil},
		{"plain", "no tags", "WARNING identity-changed", nil},
		{"no tags", "tags", "WARNING identity-changed", nil},
		{"no tags", "plain", "WARNING removal-unconfirmed", naming("Set DisableSessionTags to false")},
	})
}

// everyKindOfRole creates each role, profile and managed policy that the library can.
func everyKindOfRole(stack awscdk.Stack, path string) {
	cluster := prod(stack, func(p *eks.ClusterProps) {
		p.RolePath, p.OIDCProvider, p.CoreAddons.VpcCNIRole, p.AutoMode, p.NodeRole.InstanceProfile = path, true, true, eks.AutoMode{Enabled: true, OtherNodes: true}, true
	})
	eks.NewFargateProfile(stack, "Jobs", cluster, &eks.FargateProfileProps{RolePath: path, Selectors: []eks.FargateSelector{{Namespace: "jobs"}}})
	eks.NewNodegroup(stack, "Nodes", cluster, &eks.NodegroupProps{NodeRole: eks.NewNodeRole(stack, "Role", cluster, &eks.NodeRoleProps{Path: path})})
	layer := &kubectl.Props{Layer: kubectlLayer(stack)}
	karpenter.New(stack, "Karpenter", cluster, &karpenter.Props{Version: "1.14.1", RolePath: path, Kubectl: layer})
	autoscaler.New(stack, "Autoscaler", cluster, &autoscaler.Props{RolePath: path, IRSA: true, Kubectl: layer})
	if path == "" { // only the context reaches the profile that groups share
		eks.NewSelfManagedGroup(stack, "Own", cluster, nil)
	}
}

func TestEveryRoleTakesAPath(t *testing.T) {
	for prop, context := range map[string]string{"/eks/": "/other/", "": "/eks/"} {
		app := st.App(t, st.Context{eks.RolePathContext: context})
		everyKindOfRole(st.Stack(app, "cluster"), prop)
		assembly := st.Synth(t, app)
		template := assembly.Templates["cluster"]
		resources := slices.Concat(template.All("IAM::Role"), template.All("IAM::InstanceProfile"), template.All("IAM::ManagedPolicy"))
		assert.GreaterOrEqual(t, len(template.All("IAM::Role")), 14)
		for _, resource := range resources {
			assert.Equal(t, "/eks/", resource.Text("Path"), resource.ID)
		}
		assert.Contains(t, template.One(t, "Custom::AWSCDK-EKS-HelmChart", "Autoscaler").Text("Values"), ":role/eks/cluster-autoscaler-prod")
		assert.Contains(t, assembly.WarningIDs(), "fargate-role-path")
	}
	assert.Equal(t, rules.RolePathContext, eks.RolePathContext)
	app := st.App(t, st.Context{eks.RolePathContext: "eks"})
	everyKindOfRole(st.Stack(app, "cluster"), "")
	assert.Contains(t, st.Refused(t, app, "role-path"), "ekskit found 1 problem")
}
