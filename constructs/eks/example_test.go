package eks_test

import (
	"fmt"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssqs"
	"github.com/aws/jsii-runtime-go"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/findings"
)

// A nodegroup in another stack than its cluster's. The library orders the two stacks.
func ExampleNewCluster() {
	app := awscdk.NewApp(nil)
	clusterStack := awscdk.NewStack(app, jsii.String("prod"), nil)
	cluster := eks.NewCluster(clusterStack, "Cluster", &eks.ClusterProps{
		Name: "prod", Version: "1.35", Admins: []string{"arn:aws:iam::111122223333:role/Admin"},
	})

	workerStack := awscdk.NewStack(app, jsii.String("prod-workers"), nil)
	eks.NewNodegroup(workerStack, "Workers", cluster, nil)

	for _, earlier := range *workerStack.Dependencies() {
		fmt.Println("prod-workers deploys after", *earlier.StackName())
	}
	// Output: prod-workers deploys after prod
}

// Another app needs only the cluster's name and version. The rest comes from exports and SSM parameters.
func ExampleImportCluster() {
	stack := awscdk.NewStack(awscdk.NewApp(nil), jsii.String("team"), nil)
	cluster := eks.ImportCluster(stack, "Cluster", &eks.ImportProps{Name: "prod", Version: "1.35"})

	fmt.Println(stack.Resolve(cluster.NodeRole().Arn(stack)))
	// Output: map[Fn::ImportValue:ekskit:prod:node-role-arn]
}

// The image follows from the operating system and the instance types.
func ExampleNewNodegroup() {
	stack := awscdk.NewStack(awscdk.NewApp(nil), jsii.String("batch"), nil)
	cluster := eks.ImportCluster(stack, "Cluster", &eks.ImportProps{Name: "prod", Version: "1.35"})

	group := eks.NewNodegroup(stack, "Batch", cluster, &eks.NodegroupProps{
		OS:            eks.Bottlerocket,
		InstanceTypes: []string{"m7g.large", "m6g.large"},
		Scaling:       eks.Scaling{Min: 0, Max: 10},
		Taints:        []eks.Taint{{Key: "batch", Value: "true", Effect: eks.NoSchedule}},
	})

	fmt.Println(*group.CfnNodegroup().AmiType())
	// Output: BOTTLEROCKET_ARM_64
}

// A role for some groups only, with a managed policy besides the defaults. Its access entry is created with it.
func ExampleNewSelfManagedGroup() {
	stack := awscdk.NewStack(awscdk.NewApp(nil), jsii.String("batch"), nil)
	cluster := eks.ImportCluster(stack, "Cluster", &eks.ImportProps{Name: "prod", Version: "1.35"})

	group := eks.NewSelfManagedGroup(stack, "Spot", cluster, &eks.SelfManagedGroupProps{
		InstanceTypes:  []string{"m7i.2xlarge", "m6i.2xlarge"},
		Capacity:       eks.Spot,
		Scaling:        eks.Scaling{Max: 20},
		ReleaseVersion: "1.35.2-20260714",
	})

	fmt.Println(*group.CfnAutoScalingGroup().MinSize(), "to", *group.CfnAutoScalingGroup().MaxSize())
	// Output: 0 to 20
}

// Pods on Fargate get their credentials through IRSA, so the Pod Identity is reported.
func ExampleNewFargateProfile() {
	app := awscdk.NewApp(nil)
	stack := awscdk.NewStack(app, jsii.String("jobs"), nil)
	cluster := eks.ImportCluster(stack, "Cluster", &eks.ImportProps{Name: "prod", Version: "1.35"})

	eks.NewFargateProfile(stack, "Jobs", cluster, &eks.FargateProfileProps{Selectors: []eks.FargateSelector{{Namespace: "jobs-*"}}})
	eks.NewPodIdentity(stack, "Reports", cluster, &eks.PodIdentityProps{Namespace: "jobs-nightly", ServiceAccount: "reports"})

	app.Synth(nil)
	fmt.Println(findings.InApp(app)[0].ID)
	// Output: fargate-pod-identity
}

func ExampleNewNodeRole() {
	stack := awscdk.NewStack(awscdk.NewApp(nil), jsii.String("data"), nil)
	cluster := eks.ImportCluster(stack, "Cluster", &eks.ImportProps{Name: "prod", Version: "1.35"})

	role := eks.NewNodeRole(stack, "Role", cluster, &eks.NodeRoleProps{ManagedPolicies: []string{"AmazonS3ReadOnlyAccess"}})
	eks.NewNodegroup(stack, "Readers", cluster, &eks.NodegroupProps{NodeRole: role, IMDS: eks.IMDSPods})

	fmt.Println(*role.CfnAccessEntry().Type())
	// Output: EC2_LINUX
}

// A policy on the cluster's shared node role, from a stack that does not own that role.
func ExampleNewNodePolicy() {
	stack := awscdk.NewStack(awscdk.NewApp(nil), jsii.String("team"), nil)
	cluster := eks.ImportCluster(stack, "Cluster", &eks.ImportProps{Name: "prod", Version: "1.35"})

	policy := eks.NewNodePolicy(stack, "Reports", cluster, &eks.NodePolicyProps{InlinePolicies: map[string]string{
		"read": `{"Effect": "Allow", "Action": "s3:GetObject", "Resource": "arn:aws:s3:::amzn-s3-demo-bucket/*"}`,
	}})

	for _, resource := range policy.CfnPolicies() {
		fmt.Println(*resource.CfnResourceType(), "in the stack", *resource.Stack().StackName())
	}
	// Output: AWS::IAM::Policy in the stack team
}

// An add-on with a role of its own. The library knows the namespace of the EBS driver.
func ExampleNewAddon() {
	stack := awscdk.NewStack(awscdk.NewApp(nil), jsii.String("addons"), nil)
	cluster := eks.ImportCluster(stack, "Cluster", &eks.ImportProps{Name: "prod", Version: "1.35"})

	ebs := eks.NewAddon(stack, "Ebs", cluster, &eks.AddonProps{
		Name:          "aws-ebs-csi-driver",
		PodIdentities: []eks.PodIdentityProps{{ServiceAccount: "ebs-csi-controller-sa", ManagedPolicies: []string{"AmazonEBSCSIDriverPolicy"}}},
	})

	fmt.Println(*ebs.PodIdentity("ebs-csi-controller-sa").CfnRole().Node().Path())
	// Output: addons/Ebs/Identity-ebs-csi-controller-sa/Role
}

// A role for the pods of one service account, which takes CDK's grants.
func ExampleNewPodIdentity() {
	stack := awscdk.NewStack(awscdk.NewApp(nil), jsii.String("shop"), nil)
	cluster := eks.ImportCluster(stack, "Cluster", &eks.ImportProps{Name: "prod", Version: "1.35"})
	orders := awssqs.NewQueue(stack, jsii.String("Orders"), nil)

	worker := eks.NewPodIdentity(stack, "Worker", cluster, &eks.PodIdentityProps{Namespace: "shop", ServiceAccount: "worker"})
	grant := orders.GrantConsumeMessages(worker.Grantee())

	fmt.Println(*grant.Success())
	// Output: true
}

// Developers may edit one namespace.
func ExampleNewAccessEntry() {
	stack := awscdk.NewStack(awscdk.NewApp(nil), jsii.String("access"), nil)
	cluster := eks.ImportCluster(stack, "Cluster", &eks.ImportProps{Name: "prod", Version: "1.35"})

	entry := eks.NewAccessEntry(stack, "Developers", cluster, &eks.AccessEntryProps{
		PrincipalArn: "arn:aws:iam::111122223333:role/Developer",
		Policies:     []eks.AccessPolicy{{Name: eks.EditPolicy, Namespaces: []string{"shop"}}},
	})

	fmt.Println(*entry.CfnAccessEntry().PrincipalArn())
	// Output: arn:aws:iam::111122223333:role/Developer
}

// Without the declaration, CoreDNS in a stack with no nodegroup would get the warning needs-nodes.
func ExampleDeclareExternalCompute() {
	app := awscdk.NewApp(nil)
	stack := awscdk.NewStack(app, jsii.String("prod"), nil)
	cluster := eks.NewCluster(stack, "Cluster", &eks.ClusterProps{
		Name: "prod", Version: "1.35", Admins: []string{"arn:aws:iam::111122223333:role/Admin"},
	})

	eks.DeclareExternalCompute(stack, "Terraform", cluster, &eks.ExternalComputeProps{MinNodes: 2})
	eks.NewAddon(stack, "Dns", cluster, &eks.AddonProps{Name: "coredns"})

	app.Synth(nil)
	fmt.Println(len(findings.InApp(app)), "findings")
	// Output: 0 findings
}

func ExampleNodegroupProps_Validate() {
	props := eks.NodegroupProps{Name: "bad name!", Scaling: eks.Scaling{Min: 5, Max: 2}}
	fmt.Println(props.Validate())
	// Output:
	// Scaling: Min 5 is above Max 2. Raise Max or lower Min. [scaling-range]
	// Name: EKS refuses "bad name!". Use 1 to 63 letters, digits, '-' and '_', beginning with a letter or digit. [nodegroup-name]
}

// A mistake in raw text is a warning with the id that the typed prop would give.
func ExampleNodegroupProps_Findings() {
	props := eks.NodegroupProps{Kubelet: eks.Kubelet{Flags: []string{"--node-labels=node-role.kubernetes.io/worker=true"}}}
	for _, finding := range props.Findings() {
		fmt.Println(finding.ID, finding.Field, finding.Warning)
	}
	// Output: label-reserved Kubelet.Flags[0]["node-role.kubernetes.io/worker"] true
}
