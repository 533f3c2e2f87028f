package eks

import (
	"cmp"
	"errors"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseksv2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/contract"
	"github.com/ekskit/ekskit/internal/iamdoc"
	"github.com/ekskit/ekskit/internal/text"
	"github.com/ekskit/ekskit/internal/values"
)

// NodeRole is an IAM role for nodes, with the access entry that admits the nodes to one cluster. The role's stack
// always exports the role, so nodegroups in other stacks can use it.
type NodeRole struct {
	constructs.Construct
	role     *roleView
	managed  []string
	resource awsiam.CfnRole
	policies []awsiam.CfnPolicy
	entry    awseksv2.CfnAccessEntry
	profile  awsiam.CfnInstanceProfile
}

var _ INodeRole = (*NodeRole)(nil)

const sharedRoleID = "NodeRole"

// NewNodeRole defines a role for some of a cluster's nodes. Pass it as NodegroupProps.NodeRole.
func NewNodeRole(scope constructs.Construct, id string, cluster ICluster, props *NodeRoleProps) *NodeRole {
	r := &NodeRole{}
	site, p := cdkapp.Init(r, scope, id), cdkapp.Props(props)
	key := p.ExportKey
	if key == "" || !exportKeyPattern.MatchString(key) {
		key = text.Alphanumeric(id, 40) + text.Hash(site.Stack.Name, site.PathInStack())
	}
	r.build(site, viewOf(site, cluster), p, key)
	return r
}

func newSharedNodeRole(scope constructs.Construct, cluster *clusterView, p NodeRoleProps) *NodeRole {
	r := &NodeRole{}
	r.build(cdkapp.Init(r, scope, sharedRoleID), cluster, p, "")
	return r
}

func (r *NodeRole) build(site cdkapp.Site, cluster *clusterView, p NodeRoleProps, exportKey string) {
	r.role = importedRole(site, cluster.name, exportKey, p.Windows)
	valid := site.Check(func(l *check.List) {
		p.check(l)
		p.checkInStack(l, site.Stack)
		if p.wantsEntry() && cluster.auth == AuthConfigMap {
			l.Report(check.NeedsAccessEntries, "", "the cluster %s uses CONFIG_MAP authentication and takes no access entry. Switch it to API_AND_CONFIG_MAP, use awsauth.NewNodeRole, or set AccessEntry to AccessEntryNone and map the role yourself.", cluster.name)
		}
	})
	if !valid {
		p = NodeRoleProps{}
	}
	arn, name := r.buildRole(site, cluster, p)
	v := entries{contract.RoleARN(exportKey): arn, contract.RoleName(exportKey): name}
	if p.InstanceProfile || p.InstanceProfileName != "" {
		r.profile = awsiam.NewCfnInstanceProfile(r, jsii.String("InstanceProfile"), &awsiam.CfnInstanceProfileProps{
			Roles: cdkapp.Union([]string{name}), InstanceProfileName: cdkapp.Optional(p.InstanceProfileName), Path: cdkapp.Optional(p.Path),
		})
		v[contract.InstanceProfile(exportKey)] = *r.profile.Ref()
		cdkapp.ClaimProfileName(site, p.InstanceProfileName)
	}
	feed := r.role.feed
	feed.madeRole = r
	feed.publish(v, valid && !cluster.feed.broken, map[contract.Entry]string{
		contract.RoleARN(exportKey): "Arn", contract.RoleName(exportKey): "Name", contract.InstanceProfile(exportKey): "InstanceProfile",
	})

	r.buildPolicies(site, cluster, p)
	feed.ready = dependables(r.policies)
	if p.wantsEntry() {
		r.buildEntry(site, cluster)
		feed.ready = append(feed.ready, r.entry)
	}
	cluster.feed.warnIfCarried(site, append([]string{arn}, r.managed...)...)
}

func (r *NodeRole) buildRole(site cdkapp.Site, cluster *clusterView, p NodeRoleProps) (arn, name string) {
	if p.exists() {
		arn = roleArn(p.ExistingRole, p.ExistingRoleArn)
		// RoleName comes last, because on a role imported by ARN it can be the first part of the path.
		if name = cmp.Or(roleNameIn(arn), p.Name); name == "" {
			name = *p.ExistingRole.RoleName()
		}
		expectTrust(site, p.ExistingRole, "ec2.")
		return arn, name
	}
	policies := p.policies()
	policies.managed = append(p.defaultPolicies(cluster.family), policies.managed...)
	r.managed = policies.managedARNs(site)
	r.resource = awsiam.NewCfnRole(r, jsii.String("Resource"), &awsiam.CfnRoleProps{
		AssumeRolePolicyDocument: values.Of(iamdoc.New(iamdoc.Trust(ec2Principals(site), "sts:AssumeRole"))),
		ManagedPolicyArns:        cdkapp.Union(r.managed),
		RoleName:                 cdkapp.Optional(p.Name),
		Path:                     cdkapp.Optional(p.Path),
		PermissionsBoundary:      boundaryArn(site, p.PermissionsBoundary),
	})
	cdkapp.ClaimRoleName(site, p.Name)
	return *r.resource.AttrArn(), *r.resource.Ref()
}

func (p NodeRoleProps) wantsCNIPolicy() bool {
	return !p.exists() && !p.NoDefaultPolicies && !p.NoCNIPolicy
}

func (p NodeRoleProps) defaultPolicies(family IPFamily) []string {
	var policies []string
	if !p.NoDefaultPolicies {
		policies = append(policies, iamdoc.WorkerNodePolicy, iamdoc.RegistryPolicy)
	}
	if p.wantsCNIPolicy() && family == IPv4 {
		policies = append(policies, iamdoc.CNIPolicy)
	}
	if p.SSM {
		policies = append(policies, iamdoc.SSMPolicy)
	}
	return policies
}

// ec2Principals is what a node role trusts. Without a region, a condition picks China's extra name at deploy time.
// Policy compared with eksctl-io/eksctl v0.230.0.
func ec2Principals(site cdkapp.Site) iamdoc.Values {
	stack := site.Stack
	if stack.Region != "" {
		return iamdoc.EC2Principals(stack.Partition())
	}
	return iamdoc.Values{cdkapp.Once(site, cdkapp.Key("ec2 principals", stack.Path), func() string {
		china := awscdk.NewCfnCondition(stack.CDK, jsii.String("EkskitInChina"), &awscdk.CfnConditionProps{
			Expression: awscdk.Fn_ConditionEquals(site.Partition(), "aws-cn"),
		})
		return *awscdk.Token_AsString(awscdk.Fn_ConditionIf(china.LogicalId(), iamdoc.EC2Principals("aws-cn"), iamdoc.EC2Principals("aws")), nil)
	})}
}

func (r *NodeRole) buildPolicies(site cdkapp.Site, cluster *clusterView, p NodeRoleProps) {
	target := r.role.target()
	target.feed = cluster.feed
	target.recordManaged(site, r.managed)
	r.policies = target.attachInline(site, p.policies(), !p.exists())
	switch {
	case p.wantsCNIPolicy() && cluster.family == IPv6:
		r.policies = append(r.policies, target.attachDocument(site, "Ipv6Cni", reservedPrefix+"ipv6-cni", iamdoc.IPv6CNI(site.Partition()), true))
	case !p.wantsCNIPolicy() && !p.exists() && !p.Windows && !p.mayGrant(iamdoc.CNIPolicy):
		r.expectCNIRole(site, cluster)
	}
}

// buildEntry declares the entry before any nodegroup exists. Otherwise EKS makes one that CloudFormation cannot own,
// and that stays bound to the old role if the role is ever made again.
func (r *NodeRole) buildEntry(site cdkapp.Site, cluster *clusterView) {
	entryType := "EC2_LINUX"
	if r.role.windows {
		entryType = "EC2_WINDOWS"
	}
	arn := r.role.arn(site)
	r.entry = awseksv2.NewCfnAccessEntry(r, jsii.String("AccessEntry"), &awseksv2.CfnAccessEntryProps{
		ClusterName: jsii.String(cluster.feed.read(site, contract.ClusterName)), PrincipalArn: &arn, Type: &entryType,
	})
	claimEntry(site, cluster, arn, true)
}

// addManaged attaches more managed policies, for a NodePolicy in the role's own stack.
func (r *NodeRole) addManaged(arns []string) {
	current := cdkapp.OrZero(r.resource.ManagedPolicyArns()) // with whatever was set through the escape hatch
	known := len(r.managed)
	r.managed = distinct(append(r.managed, arns...))
	r.resource.SetManagedPolicyArns(new(append(current, cdkapp.OrZero(cdkapp.OptionalList(r.managed[known:]))...)))
}

func (r *NodeRole) view() *roleView {
	if r == nil {
		return nil
	}
	return r.role
}

func (r *NodeRole) made() *roleView {
	if r.view() == nil {
		panic(errors.New("ekskit: this NodeRole is nil or empty. Use the one that eks.NewNodeRole returns"))
	}
	return r.role
}

// Arn returns the role's ARN, for scope's stack.
func (r *NodeRole) Arn(scope constructs.Construct) string { return r.made().Arn(scope) }

// Name returns the role's name, for scope's stack.
func (r *NodeRole) Name(scope constructs.Construct) string { return r.made().Name(scope) }

// InstanceProfileName returns the name of the role's instance profile, for scope's stack.
func (r *NodeRole) InstanceProfileName(scope constructs.Construct) string {
	return r.made().InstanceProfileName(scope)
}

// Grantee returns the role as the target of CDK's Grant methods. The policy is created in scope's stack.
func (r *NodeRole) Grantee(scope constructs.Construct) awsiam.IPrincipal {
	return r.made().Grantee(scope)
}

// CfnRole returns the role, or nil when an existing role is used.
func (r *NodeRole) CfnRole() awsiam.CfnRole { return r.resource }

// CfnPolicies returns the inline policies that come from the role's props.
func (r *NodeRole) CfnPolicies() []awsiam.CfnPolicy { return firstNonEmpty(r.policies) }

// CfnAccessEntry returns the access entry, or nil when there is none.
func (r *NodeRole) CfnAccessEntry() awseksv2.CfnAccessEntry { return r.entry }

// CfnInstanceProfile returns the instance profile, or nil when there is none.
func (r *NodeRole) CfnInstanceProfile() awsiam.CfnInstanceProfile { return r.profile }

// ToString returns the construct's path.
func (r *NodeRole) ToString() *string { return r.Node().Path() }
