package synth_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awskms"
	"github.com/aws/aws-cdk-go/awscdk/v2/awss3"
	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/eks"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

func TestNodeRolePoliciesAddToTheDefaults(t *testing.T) {
	app, stack, cluster := workers(t)
	own := awsiam.NewManagedPolicy(stack, jsii.String("Own"), &awsiam.ManagedPolicyProps{Statements: &[]awsiam.PolicyStatement{allow("s3:ListAllMyBuckets", "*")}})
	eks.NewNodeRole(stack, "Role", cluster, &eks.NodeRoleProps{
		ManagedPolicies: []string{
			"arn:aws:iam::111122223333:policy/team/extra", "AmazonEBSCSIDriverPolicy", "service-role/AmazonEBSCSIDriverPolicy",
			"arn:aws:iam::aws:policy/AmazonEKS_CNI_Policy",
		},
		ManagedPolicyRefs: []awsiam.IManagedPolicy{own, awsiam.ManagedPolicy_FromAwsManagedPolicyName(jsii.String("AmazonSSMManagedInstanceCore"))},
		InlinePolicies: map[string]string{"home": "\ufeff{\r\n\"Effect\": \"Deny\", \"NotAction\": [\"s3:Get*\", \"ecr:*\"],\r\n" +
			`"Resource": "arn:aws:s3:::home/${aws:username}/*", "Condition": {"NumericGreaterThan": {"s3:max-keys": 12345678901234567890}}}`},
		Statements: []awsiam.PolicyStatement{allow("sqs:SendMessage", "*")},
		SSM:        true, Name: "nodes", Path: "/eks/", PermissionsBoundary: "arn:aws:iam::aws:policy/PowerUserAccess", InstanceProfileName: "nodes",
	})
	template := st.Synth(t, app).Templates["workers"]
	role := template.One(t, "IAM::Role")
	assert.Equal(t, []string{
		awsPolicy + "AmazonEKSWorkerNodePolicy", awsPolicy + "AmazonEC2ContainerRegistryPullOnly", awsPolicy + "AmazonEKS_CNI_Policy",
		awsPolicy + "AmazonSSMManagedInstanceCore", "arn:aws:iam::111122223333:policy/team/extra", awsPolicy + "service-role/AmazonEBSCSIDriverPolicy",
		"${" + template.One(t, "IAM::ManagedPolicy").ID + "}",
	}, role.List("ManagedPolicyArns"))
	assert.Equal(t, []string{"nodes", "/eks/", awsPolicy + "PowerUserAccess"}, []string{role.Text("RoleName"), role.Text("Path"), role.Text("PermissionsBoundary")})

	home := template.One(t, "IAM::Policy", "home")
	assert.Equal(t, "home", home.Text("PolicyName"))
	assert.JSONEq(t, `{"Version": "2012-10-17", "Statement": [{"Effect": "Deny", "NotAction": ["s3:Get*", "ecr:*"],
		"Resource": "arn:aws:s3:::home/${aws:username}/*", "Condition": {"NumericGreaterThan": {"s3:max-keys": "12345678901234567890"}}}]}`, home.JSON("PolicyDocument"))
	assert.Equal(t, "sqs:SendMessage", template.One(t, "IAM::Policy", "Statements").Text("PolicyDocument.Statement.0.Action"))
	assert.Equal(t, []string{"${" + role.ID + "}"}, template.One(t, "IAM::InstanceProfile").List("Roles"))
	assert.Equal(t, "${"+role.ID+".Arn}", template.One(t, "EKS::AccessEntry").Text("PrincipalArn"))
}

func TestNodeRoleWithoutDefaults(t *testing.T) {
	app, stack, cluster := workers(t)
	role := eks.NewNodeRole(stack, "Role", cluster, &eks.NodeRoleProps{NoDefaultPolicies: true, InlinePolicies: map[string]string{"all": readObjects}})
	eks.NewNodegroup(stack, "Nodes", cluster, &props{NodeRole: role})
	template := st.Synth(t, app).Templates["workers"]
	assert.Nil(t, template.One(t, "IAM::Role").Get("ManagedPolicyArns"))
	assert.ElementsMatch(t, []string{template.One(t, "IAM::Policy").ID, template.One(t, "EKS::AccessEntry").ID}, template.One(t, "EKS::Nodegroup").DependsOn)
	assert.NotContains(t, template.Text, `"ekskit:prod:node-role-arn"`, "a group with its own role does not lock the shared one")
}

func TestNodeRoleInEachPartition(t *testing.T) {
	for region, principals := range map[string][]string{
		"us-east-1": {"ec2.amazonaws.com"}, "us-gov-west-1": {"ec2.amazonaws.com"}, "cn-north-1": {"ec2.amazonaws.com", "ec2.amazonaws.com.cn"},
	} {
		app := st.App(t)
		prod(st.StackIn(app, "cluster", account, region), func(p *eks.ClusterProps) {
			p.Admins, p.NodeRole.ManagedPolicies = nil, []string{"arn:aws:iam::aws:policy/AmazonS3ReadOnlyAccess"}
		})
		template := st.Synth(t, app).Templates["cluster"]
		assert.Equal(t, principals, template.One(t, "IAM::Role", "NodeRole").List("AssumeRolePolicyDocument.Statement.0.Principal.Service"), region)
		assert.NotContains(t, template.Text, "arn:aws:", region)
	}
	template, _ := synthCluster(t)
	assert.JSONEq(t, `{"Fn::If": ["EkskitInChina", ["ec2.amazonaws.com", "ec2.amazonaws.com.cn"], ["ec2.amazonaws.com"]]}`,
		template.One(t, "IAM::Role", "NodeRole").JSON("AssumeRolePolicyDocument.Statement.0.Principal.Service"))
}

func TestExistingNodeRole(t *testing.T) {
	for name, existing := range map[string]func(awscdk.Stack) eks.NodeRoleProps{
		"by ARN": func(awscdk.Stack) eks.NodeRoleProps { return eks.NodeRoleProps{ExistingRoleArn: pathedRole} },
		"by IRole": func(s awscdk.Stack) eks.NodeRoleProps {
			return eks.NodeRoleProps{ExistingRole: awsiam.Role_FromRoleArn(s, jsii.String("Existing"), jsii.String(pathedRole), nil)}
		},
	} {
		for choice, entries := range map[eks.AccessEntryChoice]int{"": 0, eks.AccessEntryCreate: 1} {
			app, stack, cluster := workers(t)
			p := existing(stack)
			p.AccessEntry, p.InlinePolicies = choice, map[string]string{"read": readObjects}
			eks.NewNodegroup(stack, "Nodes", cluster, &props{NodeRole: eks.NewNodeRole(stack, "Role", cluster, &p)})
			template := st.Synth(t, app).Templates["workers"]
			assert.Empty(t, template.All("IAM::Role"), name)
			assert.Len(t, template.All("EKS::AccessEntry"), entries, name)
			assert.Equal(t, pathedRole, template.One(t, "EKS::Nodegroup").Text("NodeRole"), name)
			assert.Equal(t, []string{"nodes"}, template.One(t, "IAM::Policy").List("Roles"), name)
			assert.Regexp(t, `^read-workers-\$\{AWS::Region\}-[0-9a-f]{8}$`, template.One(t, "IAM::Policy").Text("PolicyName"), name)
		}
	}
}

func TestNodeRoleAgainstItsStack(t *testing.T) {
	for id, role := range map[string]func(awscdk.Stack) eks.NodeRoleProps{
		"?role-trust": func(s awscdk.Stack) eks.NodeRoleProps {
			return eks.NodeRoleProps{ExistingRole: roleFor(s, "Fargate", "eks-fargate-pods.amazonaws.com")}
		},
		"other-account": func(awscdk.Stack) eks.NodeRoleProps {
			return eks.NodeRoleProps{ExistingRoleArn: "arn:aws:iam::444455556666:role/nodes"}
		},
		"policy-syntax": func(awscdk.Stack) eks.NodeRoleProps {
			return eks.NodeRoleProps{Statements: []awsiam.PolicyStatement{awsiam.NewPolicyStatement(&awsiam.PolicyStatementProps{Actions: jsii.Strings("s3:*")})}}
		},
	} {
		app := st.App(t)
		stack := st.StackIn(app, "workers", account, "us-east-1")
		eks.NewNodeRole(stack, "Role", importProd(stack), new(role(stack)))
		st.Raises(t, app, id)
	}
	app, stack, cluster := workers(t)
	eks.NewNodeRole(stack, "Role", cluster, &eks.NodeRoleProps{ExistingRole: roleFor(stack, "Nodes", "ec2.amazonaws.com")})
	assert.Len(t, st.Synth(t, app).Templates["workers"].All("IAM::Role"), 1)
}

func TestOneAccessEntryPerRole(t *testing.T) {
	build := func(second eks.AccessEntryChoice) awscdk.App {
		app := st.App(t)
		for i, choice := range []eks.AccessEntryChoice{"", second} {
			stack := st.Stack(app, fmt.Sprint("workers", i))
			cluster := importProd(stack)
			role := eks.NewNodeRole(stack, "Role", cluster, &eks.NodeRoleProps{ExistingRoleArn: pathedRole, AccessEntry: choice})
			eks.NewNodegroup(stack, "Nodes", cluster, &props{NodeRole: role})
		}
		return app
	}
	assert.Len(t, st.Synth(t, build("")).Templates, 2, "EKS makes one entry for both")
	assert.Contains(t, st.Warned(t, build(eks.AccessEntryCreate), "entry-may-exist"), "this and workers0/Nodes")

	app := st.App(t)
	cluster, stack := prod(st.Stack(app, "cluster")), st.Stack(app, "people")
	eks.NewAccessEntry(stack, "Nodes", cluster, &eks.AccessEntryProps{PrincipalArn: cluster.NodeRole().Arn(stack)})
	eks.NewAccessEntry(stack, "Admin", cluster, &eks.AccessEntryProps{PrincipalArn: adminArn})
	assert.Contains(t, st.Refused(t, app, "already-declared"), "found 2 problems")
}

func TestRoleOfOneStackServesAnotherStackAndApp(t *testing.T) {
	together := st.App(t)
	roles := st.Stack(together, "roles")
	role := eks.NewNodeRole(roles, "Role", importProd(roles), &eks.NodeRoleProps{ExportKey: "data", InstanceProfile: true})
	stack := st.Stack(together, "workers")
	eks.NewNodegroup(stack, "Nodes", importProd(stack), &props{NodeRole: role})
	awscdk.NewCfnOutput(stack, jsii.String("Profile"), &awscdk.CfnOutputProps{Value: jsii.String(role.InstanceProfileName(stack))})

	apart, stack, cluster := workers(t)
	imported := eks.ImportNodeRole(stack, "Role", cluster, &eks.ImportNodeRoleProps{ExportKey: "data"})
	eks.NewNodegroup(stack, "Nodes", cluster, &props{NodeRole: imported})
	awscdk.NewCfnOutput(stack, jsii.String("Profile"), &awscdk.CfnOutputProps{Value: jsii.String(imported.InstanceProfileName(stack))})

	assembly := st.Synth(t, together)
	assert.Equal(t, assembly.Templates["workers"].Text, st.Synth(t, apart).Templates["workers"].Text)
	assert.Equal(t, "${import:ekskit:prod:node-role-arn-data}", assembly.Templates["workers"].One(t, "EKS::Nodegroup").Text("NodeRole"))
	assert.Contains(t, assembly.Templates["roles"].Exports(), "ekskit:prod:node-role-arn-data")
	assert.Contains(t, assembly.Templates["roles"].Exports(), "ekskit:prod:instance-profile-data")
	assert.Equal(t, []string{"roles"}, assembly.Dependencies["workers"])
}

func TestGrantsLandInTheCallersStack(t *testing.T) {
	app := st.App(t)
	cluster := prod(st.Stack(app, "cluster"), func(p *eks.ClusterProps) { p.NodeRole.Path = "/eks/" })
	names := map[string]bool{}
	for _, id := range []string{"a", "b"} {
		stack := st.Stack(app, id)
		bucket := awss3.NewBucket(stack, jsii.String("Bucket"), &awss3.BucketProps{EncryptionKey: awskms.NewKey(stack, jsii.String("Key"), nil)})
		require.True(t, *bucket.GrantRead(cluster.NodeRole().Grantee(stack), nil).Success())
		bucket.GrantPut(cluster.NodeRole().Grantee(bucket), nil)
	}
	unused := st.Stack(app, "unused")
	cluster.NodeRole().Grantee(unused)
	awscdk.NewCfnWaitConditionHandle(unused, jsii.String("Handle"), nil)

	assembly := st.Synth(t, app)
	assert.Empty(t, assembly.Warnings)
	assert.Empty(t, assembly.Dependencies["cluster"])
	assert.Empty(t, assembly.Templates["unused"].All("IAM::Policy"))
	for _, id := range []string{"a", "b"} {
		template := assembly.Templates[id]
		policy := template.One(t, "IAM::Policy")
		for _, action := range []string{"s3:GetObject*", "s3:PutObject", "kms:Decrypt"} {
			assert.Contains(t, policy.JSON("PolicyDocument"), action)
		}
		assert.Equal(t, []string{"${import:ekskit:prod:node-role-name}"}, policy.List("Roles"))
		assert.Empty(t, template.All("S3::BucketPolicy"))
		names[policy.Text("PolicyName")] = true
	}
	assert.Len(t, names, 2, "policies of one name would overwrite each other")
}

func TestNodePolicy(t *testing.T) {
	app := st.App(t)
	stack := st.Stack(app, "cluster")
	cluster := prod(stack)
	eks.NewNodePolicy(stack, "Here", cluster, &eks.NodePolicyProps{ManagedPolicies: []string{"AmazonS3ReadOnlyAccess", "AmazonEKS_CNI_Policy"}})
	eks.NewNodePolicy(st.Stack(app, "team"), "There", cluster, &eks.NodePolicyProps{InlinePolicies: map[string]string{"read": readObjects}})
	assembly := st.Synth(t, app)
	assert.Equal(t, awsPolicy+"AmazonS3ReadOnlyAccess", strings.Join(assembly.Templates["cluster"].One(t, "IAM::Role", "NodeRole").List("ManagedPolicyArns")[3:], " "))
	assert.Equal(t, []string{"${import:ekskit:prod:node-role-name}"}, assembly.Templates["team"].One(t, "IAM::Policy").List("Roles"))

	app = st.App(t)
	eks.NewNodePolicy(st.Stack(app, "team"), "There", prod(st.Stack(app, "cluster")), &eks.NodePolicyProps{ManagedPolicies: []string{"AmazonS3ReadOnlyAccess"}})
	assert.Contains(t, st.Refused(t, app, "managed-policy-elsewhere"), "NewNodeRole")
}

// policyOfSize returns a statement that IAM counts as size characters once it is a document.
func policyOfSize(size int, resourcePrefix string) string {
	const frame = `{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"s3:GetObject","Resource":"arn:aws:s3:::"}]}`
	return `{"Effect": "Allow", "Action": "s3:GetObject", "Resource": "arn:aws:s3:::` + resourcePrefix + strings.Repeat("x", size-len(frame)) + `"}`
}

func TestInlinePoliciesAreAddedUpOverTheApp(t *testing.T) {
	build := func(last int, withToken bool) awscdk.App {
		app := st.App(t)
		prod(st.Stack(app, "cluster"), func(p *eks.ClusterProps) { p.NodeRole.InlinePolicies = map[string]string{"a": policyOfSize(5000, "")} })
		stack := st.Stack(app, "team")
		cluster, prefix := importProd(stack), ""
		if withToken {
			prefix = *awscdk.NewCfnParameter(stack, jsii.String("Bucket"), nil).ValueAsString()
		}
		eks.NewNodePolicy(stack, "Policy", cluster, &eks.NodePolicyProps{InlinePolicies: map[string]string{"b": policyOfSize(last, prefix)}})
		const frame = `{"Statement":[{"Action":"s3:GetObject","Effect":"Allow","Resource":"arn:aws:s3:::"}],"Version":"2012-10-17"}`
		cluster.NodeRole().Grantee(stack).AddToPrincipalPolicy(allow("s3:GetObject", "arn:aws:s3:::"+strings.Repeat("y", 240-len(frame))))
		return app
	}
	assert.Empty(t, st.Synth(t, build(5000, false)).Warnings)
	report := st.Refused(t, build(5001, false), "inline-policy-size")
	assert.Contains(t, report, "at least 10241 characters")
	assert.Contains(t, report, "cluster/Cluster/NodeRole, team/Policy, team/RoleGrants")
	assert.Equal(t, []string{"inline-policy-size-likely"}, st.Synth(t, build(4990, true)).WarningIDs())
}

func TestManagedPolicyQuota(t *testing.T) {
	build := func(extra int, quota any) awscdk.App {
		app := st.App(t, st.Context{eks.ManagedPolicyQuotaContext: quota})
		prod(st.Stack(app, "cluster"), func(p *eks.ClusterProps) {
			for i := range extra {
				p.NodeRole.ManagedPolicies = append(p.NodeRole.ManagedPolicies, fmt.Sprint("arn:aws:iam::111122223333:policy/p", i))
			}
		})
		return app
	}
	assert.Empty(t, st.Synth(t, build(7, nil)).Warnings)
	assert.Equal(t, []string{"managed-policy-count"}, st.Synth(t, build(8, nil)).WarningIDs())
	assert.Empty(t, st.Synth(t, build(17, 20)).Warnings)
	assert.Empty(t, st.Synth(t, build(8, "20")).Warnings)
	st.Refused(t, build(0, "many"), "unknown-value")
}

func TestWorkloadPoliciesOutOfReach(t *testing.T) {
	warnings := func(role eks.NodeRoleProps, access ...eks.IMDSAccess) []string {
		app := st.App(t)
		cluster := prod(st.Stack(app, "cluster"), func(p *eks.ClusterProps) { p.NodeRole, p.IPFamily = role, eks.IPv6 })
		for i, imds := range access {
			eks.NewNodegroup(st.Stack(app, fmt.Sprint("workers", i)), "Nodes", cluster, &props{IMDS: imds})
		}
		return st.Synth(t, app).WarningIDs()
	}
	workload := eks.NodeRoleProps{InlinePolicies: map[string]string{"read": readObjects}}
	assert.Equal(t, []string{"pods-cannot-reach-role"}, warnings(workload, ""))
	assert.Equal(t, []string{"pods-cannot-reach-role"}, warnings(eks.NodeRoleProps{ManagedPolicies: []string{"AmazonS3ReadOnlyAccess"}}, eks.IMDSHostOnly))
	assert.Empty(t, warnings(workload, "", eks.IMDSPods))
	assert.Empty(t, warnings(eks.NodeRoleProps{SSM: true, InlinePolicies: map[string]string{
		"pull": `{"Effect": "Allow", "Action": "ecr:BatchImportUpstreamImage", "Resource": "*"}`,
	}}, ""))
}
