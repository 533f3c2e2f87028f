package eks

import (
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
)

// NodePolicyProps describes policies to add to a node role that is defined somewhere else.
// The policy props mean what they do in [NodeRoleProps], and at least one is required.
type NodePolicyProps struct {
	// NodeRole is the role that gets the policies. Default: the cluster's shared role. In place: the policies move to
	// the new role.
	NodeRole INodeRole
	// ManagedPolicies works only in the stack that creates the role, which is a limit of CloudFormation. Default: none.
	// In place.
	ManagedPolicies []string
	// ManagedPolicyRefs works only in the stack that creates the role, like ManagedPolicies. Default: none. In place.
	ManagedPolicyRefs []awsiam.IManagedPolicy
	// InlinePolicies works from any stack or app. Each name gets a suffix that no other stack can take. Default: none.
	// In place.
	InlinePolicies map[string]string
	// Statements works from any stack or app. Default: none. In place.
	Statements []awsiam.PolicyStatement
	// Presets adds the permissions of well-known workloads. Inline presets work from any stack or app. PresetEBS and
	// the other managed ones work only in the stack that creates the role. Default: none. In place.
	Presets []PolicyPreset
}

// Validate returns every problem that can be found without an app.
func (p NodePolicyProps) Validate() error { return check.Props(p, NodePolicyProps.check) }

func (p NodePolicyProps) policies() policySet {
	return policySet{p.ManagedPolicies, p.ManagedPolicyRefs, p.InlinePolicies, p.Statements, p.Presets}
}

func (p NodePolicyProps) check(l *check.List) {
	p.policies().check(l)
	if !p.policies().hasManaged() && !p.policies().hasInline() && len(p.Presets) == 0 {
		l.Report(check.Required, "InlinePolicies", "is missing, and no other policy is given. Give one, or remove the construct.")
	}
}

// NodePolicy is a set of policies on a node role. The policies are created and deleted with the stack that declares
// them.
type NodePolicy struct {
	constructs.Construct
	policies []awsiam.CfnPolicy
}

// NewNodePolicy attaches policies to a node role from any stack or app.
func NewNodePolicy(scope constructs.Construct, id string, cluster ICluster, props *NodePolicyProps) *NodePolicy {
	n := &NodePolicy{}
	site, p := cdkapp.Init(n, scope, id), cdkapp.Props(props)
	c, policies := viewOf(site, cluster), p.policies()
	var role *roleView
	if !site.Check(func(l *check.List) {
		p.check(l)
		policies.checkInStack(l, site.Stack)
		role = roleOf(l, p.NodeRole, c)
		if made := role.made(); policies.hasManaged() && (made == nil || made.resource == nil || !made.role.feed.site.DeploysWith(site)) {
			refuseManagedPolicies(l, "a role that another stack owns")
		}
	}) {
		return n
	}
	target := role.target()
	if policies.hasManaged() {
		arns := policies.managedARNs(site)
		role.made().addManaged(arns)
		target.recordManaged(site, arns)
	}
	n.policies = target.attachInline(site, policies, false)
	return n
}

// CfnPolicies returns the inline policies.
func (n *NodePolicy) CfnPolicies() []awsiam.CfnPolicy { return firstNonEmpty(n.policies) }

// ToString returns the construct's path.
func (n *NodePolicy) ToString() *string { return n.Node().Path() }
