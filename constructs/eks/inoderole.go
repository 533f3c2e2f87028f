package eks

import (
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/ekskit/ekskit/constructs/findings"
	"github.com/ekskit/ekskit/constructs/internal/crossstack"
	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/facts"
	"github.com/ekskit/ekskit/internal/rules"
)

// INodeRole is a read-only view of an IAM role for nodes. Like those of [ICluster], its methods return values for use
// in scope's stack and never change the role's stack. Only this package implements the interface.
type INodeRole interface {
	// Arn is the role's ARN, with its path.
	Arn(scope constructs.Construct) string
	// Name is the role's name.
	Name(scope constructs.Construct) string
	// InstanceProfileName is the name of the role's instance profile, if it was given one.
	InstanceProfileName(scope constructs.Construct) string
	// Grantee is the role as the target of CDK's Grant methods. The policy is created in scope's stack.
	Grantee(scope constructs.Construct) awsiam.IPrincipal

	view() *roleView
}

// ImportNodeRoleProps names a role that NewNodeRole created in another app.
type ImportNodeRoleProps struct {
	// ExportKey is the role's NodeRoleProps.ExportKey. Required. A change replaces the nodegroups that use the role.
	ExportKey string
	// Windows is the role's NodeRoleProps.Windows. Default: false. In place: only validation uses it.
	Windows bool
}

// Validate returns every error that can be found without an app.
func (p ImportNodeRoleProps) Validate() error { return check.Props(p, ImportNodeRoleProps.check) }

// Findings returns the errors of Validate and the warnings, as values.
func (p ImportNodeRoleProps) Findings() []findings.Finding {
	return check.Found[findings.Finding](p, ImportNodeRoleProps.check)
}

func (p ImportNodeRoleProps) check(l *check.List) { rules.NodeRoleImport(l, p.ExportKey) }

// ImportNodeRole finds a node role by its export key. Use it for roles other than the cluster's shared one.
func ImportNodeRole(scope constructs.Construct, id string, cluster ICluster, props *ImportNodeRoleProps) INodeRole {
	site, p := cdkapp.NewSite(scope, id), cdkapp.Props(props)
	role := importedRole(site, facts.NodeRoleName{Cluster: viewOf(site, cluster).Name(), ExportKey: p.ExportKey}, p.Windows)
	if site.Check(p.check) {
		cdkapp.Declare(site, &facts.NodeRoleImport{Name: role.name, Windows: p.Windows})
	} else {
		role.source = crossstack.Give(site, role.source.Subject, crossstack.Values{}, false)
	}
	return role
}
