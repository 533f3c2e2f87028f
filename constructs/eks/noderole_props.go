package eks

import (
	"slices"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"

	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/iamdoc"
	"github.com/ekskit/ekskit/internal/token"
)

// NodeRoleProps describes an IAM role for nodes. The zero value is a new role with what nodes need and no more:
// AmazonEKSWorkerNodePolicy, AmazonEC2ContainerRegistryPullOnly and the VPC CNI's policy.
//
// Policies can change on a live role. Changing Name, Path or the choice of an existing role replaces the role, which
// CloudFormation rejects while another stack's nodegroups use the role.
type NodeRoleProps struct {
	// ManagedPolicies adds existing managed policies, each an ARN or the name of one of AWS's own, such as
	// AmazonS3ReadOnlyAccess or service-role/AmazonEBSCSIDriverPolicy. Default: none. In place.
	ManagedPolicies []string
	// ManagedPolicyRefs is ManagedPolicies as CDK objects. Default: none. In place.
	ManagedPolicyRefs []awsiam.IManagedPolicy
	// InlinePolicies adds policies by name. Each is JSON: a whole document, one statement or a list of them.
	// Default: none. In place.
	InlinePolicies map[string]string
	// Statements adds CDK statements, as one more inline policy. Default: none. In place.
	Statements []awsiam.PolicyStatement
	// Presets adds the permissions of well-known workloads. Default: none. In place.
	Presets []PolicyPreset
	// SSM adds AmazonSSMManagedInstanceCore, for Session Manager. Default: false. In place.
	SSM bool
	// NoCNIPolicy leaves out the VPC CNI's policy, for a CNI that has a role of its own. Default: false. In place.
	NoCNIPolicy bool
	// NoDefaultPolicies leaves out all three default policies. Your own policies must then grant what nodes need.
	// Default: false. In place.
	NoDefaultPolicies bool

	// Name is the role's name. Default: CloudFormation generates a name. When ExistingRoleArn is a single token, Name
	// is required and gives the existing role's name. Replaces the role and its nodegroups.
	Name string
	// Path is the path of the role and its instance profile, with '/' at both ends. Default: "/". Replaces the role and
	// its nodegroups; create-only with a Name or an InstanceProfileName, which Karpenter's role always has.
	Path string
	// PermissionsBoundary is the ARN of a permissions boundary. Default: the cluster's boundary for the shared role,
	// otherwise none. In place.
	PermissionsBoundary string

	// ExistingRole uses a role created elsewhere. The role can be given inline policies, but no managed ones.
	// Default: a new role. Replaces the role and its nodegroups.
	ExistingRole awsiam.IRole
	// ExistingRoleArn is ExistingRole by ARN, with its path. Default: a new role. Replaces the role and its nodegroups.
	ExistingRoleArn string

	// Windows creates the role for Windows nodes, which cannot share a role with Linux nodes. Default: false.
	// Create-only.
	Windows bool
	// AccessEntry says whether to declare the entry that admits the role's nodes to the cluster. Default: for a new
	// role, yes; for an existing one, no, since EKS has created an entry already if the role ever had a nodegroup.
	// Create-only while the role has nodes: deleting the entry disconnects the nodes, and creating a second entry
	// fails.
	AccessEntry AccessEntryChoice
	// InstanceProfile also creates an instance profile. Managed nodegroups need none. Default: false. In place.
	InstanceProfile bool
	// InstanceProfileName names the instance profile, and implies InstanceProfile. Default: CloudFormation generates a
	// name. Replaces the profile.
	InstanceProfileName string
	// ExportKey is the literal by which ImportNodeRole finds the role. The shared role has none. Default: derived from
	// the stack's name and the construct's path. Create-only while other stacks use the role.
	ExportKey string
}

// AccessEntryChoice says whether a node role gets an access entry.
type AccessEntryChoice string

// The choices for a node role's access entry.
const (
	// AccessEntryCreate fails at deploy time if the role already has an entry on the cluster.
	AccessEntryCreate AccessEntryChoice = "Create"
	// AccessEntryNone leaves the entry to EKS, or to a mapping in aws-auth.
	AccessEntryNone AccessEntryChoice = "None"
)

// Validate returns every problem that can be found without an app.
func (p NodeRoleProps) Validate() error { return check.Props(p, NodeRoleProps.check) }

func (p NodeRoleProps) exists() bool { return p.ExistingRole != nil || p.ExistingRoleArn != "" }

func (p NodeRoleProps) policies() policySet {
	return policySet{p.ManagedPolicies, p.ManagedPolicyRefs, p.InlinePolicies, p.Statements, p.Presets}
}

func (p NodeRoleProps) wantsEntry() bool {
	return p.AccessEntry == AccessEntryCreate || p.AccessEntry == "" && !p.exists()
}

func (p NodeRoleProps) check(l *check.List) {
	p.policies().check(l)
	checkRoleName(l, "Name", p.Name)
	if token.Literal(p.Path) != "" && !iamdoc.IsPath(p.Path) {
		l.Report(check.RolePath, "Path", "IAM refuses %q. Use at most 512 printable ASCII characters with '/' at both ends, such as /eks/.", p.Path)
	}
	if name := token.Literal(p.InstanceProfileName); name != "" && !iamdoc.IsName(name, 128) {
		l.Report(check.RoleName, "InstanceProfileName", "IAM refuses %q. Use 1 to 128 letters, digits and _+=,.@-.", name)
	}
	checkBoundary(l, p.PermissionsBoundary)
	checkExportKey(l, p.ExportKey)
	check.OneOf(l, "AccessEntry", p.AccessEntry, AccessEntryCreate, AccessEntryNone)
	checkExistingRole(l, "ExistingRole", p.ExistingRole != nil, p.ExistingRoleArn)
	if p.exists() {
		p.checkExisting(l)
	} else if p.NoDefaultPolicies && !p.mayGrant(iamdoc.WorkerNodePolicy, "AmazonEKSWorkerNodeMinimalPolicy") {
		l.Report(check.NodePoliciesMissing, "NoDefaultPolicies", "nothing here stands in for %s, without which nodes cannot join. Add it or its equivalent, or keep the defaults.", iamdoc.WorkerNodePolicy)
	}
}

func (p NodeRoleProps) checkExisting(l *check.List) {
	if p.policies().hasManaged() || p.SSM {
		refuseManagedPolicies(l, "an existing role")
	}
	nameless := p.ExistingRole == nil && token.In(p.ExistingRoleArn) && roleNameIn(p.ExistingRoleArn) == ""
	if nameless && p.Name == "" {
		l.Report(check.Required, "Name", "is missing, and the role's name cannot be read from an ARN that is a token. Give the name too.")
	}
	if p.Windows && p.AccessEntry == "" {
		l.Report(check.EntryUnstated, "AccessEntry", "Windows nodes join only if the role has an EC2_WINDOWS access entry. Set AccessEntryCreate, or AccessEntryNone if it has one.")
	}
	refuseSet(l, check.ConflictingProps, "cannot change an existing role. Remove it, or let the library make the role.", []namedProp{
		{"Name", p.Name != "" && !nameless && !token.IsPlaceholder(p.ExistingRoleArn)}, {"Path", p.Path != ""}, {"PermissionsBoundary", p.PermissionsBoundary != ""},
		{"NoCNIPolicy", p.NoCNIPolicy}, {"NoDefaultPolicies", p.NoDefaultPolicies},
	})
}

func refuseManagedPolicies(l *check.List, role string) {
	l.Report(check.ManagedPolicyElsewhere, "ManagedPolicies", "CloudFormation cannot attach an existing managed policy to %s. Attach it where the role is defined, give its JSON as an inline policy, or make a NewNodeRole for these nodes.", role)
}

// checkShared is for the role that all of a cluster's nodegroups get by default.
func (p NodeRoleProps) checkShared(l *check.List) {
	if p.Windows {
		l.Report(check.ConflictingProps, "Windows", "the shared role is for Linux nodes, which every cluster needs. Give Windows nodes a NewNodeRole.")
	}
	check.Exclusive(l, "ExportKey", p.ExportKey != "", "the shared role, whose exports have fixed names", true)
}

func (p NodeRoleProps) checkInStack(l *check.List, stack *cdkapp.Stack) {
	p.policies().checkInStack(l, stack)
	checkSameAccount(l, "ExistingRole", roleArn(p.ExistingRole, p.ExistingRoleArn), stack)
}

// mayGrant reports whether the props name one of some AWS managed policies, or a policy that could equal them.
func (p NodeRoleProps) mayGrant(awsPolicies ...string) bool {
	return p.policies().hasInline() || len(p.ManagedPolicyRefs) > 0 || slices.ContainsFunc(p.ManagedPolicies, func(policy string) bool {
		return mayEqual(policy, awsPolicies...)
	})
}

func mayEqual(policy string, awsPolicies ...string) bool {
	arn, _ := iamdoc.ManagedPolicyARN(policy, "aws")
	return !strings.Contains(arn, ":iam::aws:policy/") || slices.Contains(awsPolicies, arn[strings.LastIndex(arn, "/")+1:])
}

// namedProp is a prop and whether it is set.
type namedProp struct {
	name string
	set  bool
}

func refuseSet(l *check.List, rule *check.Rule, why string, props []namedProp) {
	for _, prop := range props {
		if prop.set {
			l.Report(rule, prop.name, "%s", why)
		}
	}
}
