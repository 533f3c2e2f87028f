// Package karpenter sets up Karpenter so that upgrades and rollbacks do not stop it from launching nodes.
//
// Each release needs its own IAM policy, and some policies block another release's controller: under the 1.0 policy, a
// 0.37 controller can terminate nodes but cannot launch any. So several releases can be allowed at once:
//
//	karpenter.New(stack, "Karpenter", cluster, &karpenter.Props{Version: "1.14.1", AlsoAllow: []string{"1.12.2"}})
//
// To upgrade, change Version and list the old one in AlsoAllow. To roll back, swap the two versions. Empty AlsoAllow in
// a later deploy, once you no longer need to roll back.
package karpenter

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseksv2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssqs"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/internal/controller"
	"github.com/ekskit/ekskit/constructs/internal/required"
	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/iamdoc"
	releases "github.com/ekskit/ekskit/internal/karpenter"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/token"
	"github.com/ekskit/ekskit/internal/values"
)

// name is the service account, the Helm release and the start of resource names.
const name = "karpenter"

// Karpenter is the controller's role and policies, the nodes' role, the interruption queue and, on request, the charts.
type Karpenter struct {
	constructs.Construct
	site    cdkapp.Site
	cluster eks.ICluster
	plan    plan

	namespace, queueName, profileName string
	annotations                       map[string]string
	pools, classes                    []manifest
	manifestsTaken                    bool

	nodeRole *eks.NodeRole
	queue    awssqs.CfnQueue
	identity *eks.PodIdentity
	policies []awsiam.CfnManagedPolicy
	chart    awseksv2.HelmChart
	crdChart awseksv2.HelmChart
	kubectl  awseksv2.ICluster
	// needs is what must exist for as long as the controller runs.
	needs []constructs.IDependable
}

// New defines Karpenter for a cluster, in any stack. The controller itself needs nodes from a nodegroup.
func New(scope constructs.Construct, id string, cluster eks.ICluster, props *Props) *Karpenter {
	k := &Karpenter{}
	k.site = cdkapp.Init(k, scope, id)
	k.cluster = required.Cluster(k, cluster)
	p := cdkapp.Props(props)
	if !k.site.Check(func(l *check.List) {
		k.plan = p.plan(l, kube.ParseMinor(k.cluster.Version()))
		if arn, _ := iamdoc.ParseARN(p.ExistingRoleArn); cdkapp.Differ(arn.Account, k.site.Stack.Account) {
			l.Report(check.OtherAccount, "ExistingRoleArn", "%s is in another account than this stack's, %s. Use one from the same account.", p.ExistingRoleArn, k.site.Stack.Account)
		}
	}) {
		p = Props{Version: releases.Newest().String()} // build something, so that the rest of the program runs
		k.plan = p.plan(new(check.List), 0)
	}
	cdkapp.Claim(k.site, "Karpenter for "+k.cluster.Name(), "A cluster has one: use AlsoAllow for a second version.")
	k.namespace = p.identity().Namespace

	k.buildNodeRole(p)
	k.buildQueue()
	k.buildPolicies(k.buildController(p))
	k.renderManifests(p)
	controller.WarnOfReplaced(k.site, k.plan.values, reservedValues(k.cluster.Name(), k.queueName, k.plan.version.Chart()))
	if p.Kubectl != nil {
		k.install(p.Kubectl)
		k.expectRoomForReplicas()
	}
	// Also what lets test/changes see an upgrade when GitOps installs the chart.
	awscdk.NewCfnOutput(k, jsii.String("KarpenterVersion"), &awscdk.CfnOutputProps{Value: jsii.String(k.plan.version.String())})
	return k
}

// buildNodeRole makes the instance profile too: one that Karpenter made would keep the role from being deleted.
func (k *Karpenter) buildNodeRole(p Props) {
	role := p.NodeRole
	role.InstanceProfileName = cmp.Or(role.InstanceProfileName, controller.Name(name, k.cluster.Name(), 128))
	if role.ExistingRole == nil && role.ExistingRoleArn == "" {
		role.PermissionsBoundary = cmp.Or(role.PermissionsBoundary, p.PermissionsBoundary)
	} else if role.AccessEntry == "" {
		k.site.Check(func(l *check.List) {
			l.Report(check.EntryUnstated, "NodeRole.AccessEntry", "EKS makes no access entry for Karpenter's nodes, and they join only if the role has one. Set AccessEntryCreate, or AccessEntryNone if it has one.")
		})
	}
	k.profileName, k.nodeRole = role.InstanceProfileName, eks.NewNodeRole(k, "NodeRole", k.cluster, &role)
	k.needs = append(k.needs, k.nodeRole)
}

// buildController returns the name of the controller's role.
func (k *Karpenter) buildController(p Props) string {
	if p.ExistingRoleArn == "" {
		k.identity, k.annotations = controller.NewIdentity(k.site, k.cluster, p.identity())
		k.needs = append(k.needs, k.identity)
		return k.identity.RoleName()
	}
	arn, _ := iamdoc.ParseARN(p.ExistingRoleArn)
	role := cmp.Or(arn.Name(), token.Placeholder)
	if len(p.Statements) > 0 {
		document := awsiam.NewPolicyDocument(&awsiam.PolicyDocumentProps{Statements: &p.Statements})
		k.addPolicy("Statements", role, &awsiam.CfnManagedPolicyProps{PolicyDocument: document})
	}
	return role
}

// buildPolicies gives each generation resources of its own, so that a step of an upgrade only adds or only removes.
func (k *Karpenter) buildPolicies(role string) {
	scope := releases.Scope{
		Partition: k.site.Partition(), Region: *awscdk.Aws_REGION(), Account: *awscdk.Aws_ACCOUNT_ID(),
		ClusterName: k.cluster.Name(), NodeRoleArn: k.nodeRole.Arn(k), QueueArn: *k.queue.AttrArn(),
	}
	for _, generation := range k.plan.generations {
		ec2, other := releases.Policies(generation, scope)
		for i, document := range []iamdoc.Document{ec2, other} {
			part := []string{"Ec2", "Other"}[i]
			k.addPolicy("Policy"+logicalName(generation)+part, role, &awsiam.CfnManagedPolicyProps{
				PolicyDocument: values.Of(document),
				Description:    jsii.String("Karpenter controller, policy of " + generation), // create-only
			})
		}
	}
	count := len(k.policies)
	k.site.Check(func(l *check.List) { k.site.CheckManagedPolicyCount(l, "the controller's role", count) })
}

// logicalName keeps 1.11 apart from 11.1 in a logical id, which drops the dot.
func logicalName(generation string) string {
	version, _ := releases.Parse(generation)
	return fmt.Sprintf("%dv%d", version.Major, version.Minor)
}

func (k *Karpenter) addPolicy(id, role string, props *awsiam.CfnManagedPolicyProps) {
	props.Roles = cdkapp.Union([]string{role})
	policy := awsiam.NewCfnManagedPolicy(k, &id, props)
	k.policies, k.needs = append(k.policies, policy), append(k.needs, policy)
}

// NodeRole returns the role of the nodes that Karpenter launches.
func (k *Karpenter) NodeRole() *eks.NodeRole { return k.nodeRole }

// Controller returns the controller's identity, or nil with ExistingRoleArn.
func (k *Karpenter) Controller() *eks.PodIdentity { return k.identity }

// CfnManagedPolicies returns the controller's policies.
func (k *Karpenter) CfnManagedPolicies() []awsiam.CfnManagedPolicy { return slices.Clone(k.policies) }

// CfnQueue returns the interruption queue.
func (k *Karpenter) CfnQueue() awssqs.CfnQueue { return k.queue }

// Chart returns the controller's chart, or nil without Kubectl.
func (k *Karpenter) Chart() awseksv2.HelmChart { return k.chart }

// CRDChart returns the chart of the CRDs, or nil without Kubectl.
func (k *Karpenter) CRDChart() awseksv2.HelmChart { return k.crdChart }

// Kubectl returns the CDK cluster that installs the charts, or nil without Props.Kubectl. Use it to add more manifests
// in the same stack.
func (k *Karpenter) Kubectl() awseksv2.ICluster { return k.kubectl }

// QueueName returns the interruption queue's name, as a literal.
func (k *Karpenter) QueueName() string { return k.queueName }

// InstanceProfileName returns the name that an EC2NodeClass gives as its instanceProfile.
func (k *Karpenter) InstanceProfileName() string { return k.profileName }

// ToString returns the construct's path.
func (k *Karpenter) ToString() *string { return k.Node().Path() }
