// Package karpenter sets up Karpenter so that upgrades and rollbacks do not stop it from launching nodes.
//
// Each release needs its own IAM policy, and some policies block another release's controller: under the 1.0 policy, a
// 0.37 controller can terminate nodes but cannot launch any. So several releases can be allowed at once:
//
//	karpenter.New(stack, "Karpenter", cluster, &karpenter.Props{Version: "1.14.1", AlsoAllow: []string{"1.12.2"}})
//
// To upgrade, change Version and list the old one in AlsoAllow. To roll back, swap the two versions. Empty AlsoAllow in
// a later deploy, once you no longer need to roll back.
//
// EKS Auto Mode runs a Karpenter of its own. [NewAutoModePools] gives it custom pools, with the same [NodePool] type.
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
	"github.com/ekskit/ekskit/constructs/internal/roles"
	"github.com/ekskit/ekskit/internal/catalog"
	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/facts"
	"github.com/ekskit/ekskit/internal/iamdoc"
	releases "github.com/ekskit/ekskit/internal/karpenter"
	"github.com/ekskit/ekskit/internal/spec"
	"github.com/ekskit/ekskit/internal/token"
	"github.com/ekskit/ekskit/internal/values"
)

// name is the Helm release and the start of resource names.
var name = catalog.Karpenter.Name

// Karpenter is the controller's role and policies, the nodes' role, the interruption queue and, on request, the charts.
type Karpenter struct {
	constructs.Construct
	installer controller.Installer
	release   releases.Version

	queueName, profileName, rolePath string
	isolated                         bool
	manifests                        manifests

	nodeRole *eks.NodeRole
	queue    awssqs.CfnQueue
	policies []awsiam.CfnManagedPolicy
	chart    awseksv2.HelmChart
	crdChart awseksv2.HelmChart
}

// New defines Karpenter for a cluster, in any stack. The controller itself needs a group of nodes or a Fargate
// profile.
func New(scope constructs.Construct, id string, cluster eks.ICluster, props *Props) *Karpenter {
	k, p := &Karpenter{}, cdkapp.Props(props)
	k.installer = controller.New(k, scope, id, cluster, catalog.Karpenter)
	i := &k.installer
	var pl plan
	if !i.Site.Check(func(l *check.List) { pl = p.plan(l, l.ErrorsOnly(), i.Spec()) }) {
		p = Props{Version: releases.Newest().String()} // build something, so that the rest of the program runs
		pl = p.plan(new(check.List), new(check.List), spec.Controller{})
	}
	k.release, k.queueName = pl.Version, controller.Name(name, i.Cluster.Name(), 80)
	k.rolePath, k.isolated = p.RolePath, p.IsolatedVpc
	i.Configure(p.shared(), pl.overrides, reservedValues(i.Cluster.Name(), k.queueName, k.release.Chart()))

	k.buildNodeRole(p)
	k.buildQueue(pl.Allowed)
	role := k.buildController(p)
	k.buildPolicies(role, pl.Generations)
	k.renderManifests(pl)
	k.declare(pl, role.identity)
	if p.Kubectl != nil {
		k.install(p.Kubectl)
	}
	// Also what lets test/changes see an upgrade when GitOps installs the chart.
	awscdk.NewCfnOutput(k, jsii.String("KarpenterVersion"), &awscdk.CfnOutputProps{Value: jsii.String(k.release.String())})
	return k
}

// buildNodeRole makes the instance profile too: one that Karpenter made would keep the role from being deleted.
func (k *Karpenter) buildNodeRole(p Props) {
	i, role := &k.installer, p.NodeRole
	role.InstanceProfileName = cmp.Or(role.InstanceProfileName, controller.Name(name, i.Cluster.Name(), 128))
	if !p.hasExistingNodeRole() {
		role.PermissionsBoundary, role.Path = cmp.Or(role.PermissionsBoundary, p.PermissionsBoundary), cmp.Or(role.Path, p.RolePath)
	}
	k.profileName, k.nodeRole = role.InstanceProfileName, eks.NewNodeRole(k, "NodeRole", i.Cluster, &role)
	i.Needs = append(i.Needs, k.nodeRole)
}

func (k *Karpenter) buildQueue(allowed []releases.Version) {
	const retention = 300 // an older warning is about an instance that has already gone
	var events []controller.Event
	for _, event := range releases.Events(allowed) {
		events = append(events, controller.Event{ID: event.ID, Source: event.Source, Type: event.Type})
	}
	k.queue = k.installer.AddQueue(k.queueName, retention, events)
}

// controllerRole is the role that gets the controller's policies.
type controllerRole struct {
	name     string
	identity facts.Role
}

func (k *Karpenter) buildController(p Props) controllerRole {
	i := &k.installer
	if p.ExistingRoleArn == "" {
		i.AddIdentity(p.shared().Identity(i.Record))
		return controllerRole{i.Identity.RoleName(), roles.Identify(i.Site, i.Identity.RoleArn())}
	}
	arn, _ := iamdoc.ParseARN(p.ExistingRoleArn)
	role := controllerRole{cmp.Or(arn.Name(), token.Placeholder), roles.Identify(i.Site, p.ExistingRoleArn)}
	if len(p.Statements) > 0 {
		document := awsiam.NewPolicyDocument(&awsiam.PolicyDocumentProps{Statements: &p.Statements})
		k.addPolicy("Statements", role, &awsiam.CfnManagedPolicyProps{PolicyDocument: document}, roles.Renderer(i.Site, document))
	}
	return role
}

// buildPolicies gives each generation resources of its own, so that a step of an upgrade only adds or only removes.
func (k *Karpenter) buildPolicies(role controllerRole, generations []string) {
	scope := releases.Scope{
		Partition: k.installer.Site.Partition(), Region: *awscdk.Aws_REGION(), Account: *awscdk.Aws_ACCOUNT_ID(),
		ClusterName: k.installer.Cluster.Name(), NodeRoleArn: k.nodeRole.Arn(k), QueueArn: *k.queue.AttrArn(),
	}
	for _, generation := range generations {
		ec2, other := releases.Policies(generation, scope)
		for i, document := range []iamdoc.Document{ec2, other} {
			part := []string{"Ec2", "Other"}[i]
			k.addPolicy("Policy"+logicalName(generation)+part, role, &awsiam.CfnManagedPolicyProps{
				PolicyDocument: values.Of(document),
				Description:    jsii.String("Karpenter controller, policy of " + generation), // create-only
			}, nil)
		}
	}
}

// logicalName keeps 1.11 apart from 11.1 in a logical id, which drops the dot.
func logicalName(generation string) string {
	version, _ := releases.Parse(generation)
	return fmt.Sprintf("%dv%d", version.Major, version.Minor)
}

// addPolicy takes a nil document for a policy that no rule needs to read.
func (k *Karpenter) addPolicy(id string, role controllerRole, props *awsiam.CfnManagedPolicyProps, document func() iamdoc.Rendered) {
	i := &k.installer
	props.Roles, props.Path = cdkapp.Union([]string{role.name}), roles.Path(i.Site, k.rolePath)
	policy := awsiam.NewCfnManagedPolicy(k, &id, props)
	k.policies, i.Needs = append(k.policies, policy), append(i.Needs, policy)
	roles.Record(i.Site, facts.Policy{Role: role.identity, Managed: *policy.Ref(), Document: document})
}

// NodeRole returns the role of the nodes that Karpenter launches.
func (k *Karpenter) NodeRole() *eks.NodeRole { return k.nodeRole }

// Controller returns the controller's identity, or nil with ExistingRoleArn.
func (k *Karpenter) Controller() *eks.PodIdentity { return k.installer.Identity }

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
func (k *Karpenter) Kubectl() awseksv2.ICluster { return k.installer.Kubectl }

// QueueName returns the interruption queue's name, as a literal.
func (k *Karpenter) QueueName() string { return k.queueName }

// InstanceProfileName returns the name that an EC2NodeClass gives as its instanceProfile.
func (k *Karpenter) InstanceProfileName() string { return k.profileName }

// ToString returns the construct's path.
func (k *Karpenter) ToString() *string { return k.Node().Path() }
