package eks

import (
	"cmp"
	"regexp"

	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/contract"
	"github.com/ekskit/ekskit/internal/token"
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

// roleView implements INodeRole.
type roleView struct {
	feed        *feed
	clusterName string
	exportKey   string // "" for the shared role
	windows     bool
}

func importedRole(site cdkapp.Site, cluster, exportKey string, windows bool) *roleView {
	subject := "the shared node role of " + cluster
	if exportKey != "" {
		subject = "the node role " + exportKey + " of " + cluster
	}
	return &roleView{feed: &feed{site: site, cluster: cluster, subject: subject}, clusterName: cluster, exportKey: exportKey, windows: windows}
}

// roleOf returns the role that a construct was given, or else the cluster's.
func roleOf(l *check.List, given INodeRole, cluster *clusterView) *roleView {
	if given == nil {
		return cluster.nodeRole.view()
	}
	role := given.view()
	if role == nil {
		l.Report(check.RoleEmpty, "NodeRole", "is an empty NodeRole, so the cluster's shared role is used. Pass the one that NewNodeRole returns, or nil.")
		return cluster.nodeRole.view()
	}
	if role.clusterName != cluster.name && !role.feed.broken && !cluster.feed.broken {
		l.Report(check.RoleOfOtherCluster, "NodeRole", "this is %s, which declares no access entry on %s and keeps its own stack from being deleted. Make a NewNodeRole for this cluster.", role.feed.subject, cluster.name)
	}
	return role
}

func (r *roleView) view() *roleView { return r }

// made returns the NodeRole behind the view, when this app makes it.
func (r *roleView) made() *NodeRole {
	if source := r.feed.source(); source != nil {
		return source.madeRole
	}
	return nil
}

// identity tells roles apart across the app. An existing role is known by its ARN, however many constructs wrap it.
func (r *roleView) identity() string {
	source := r.feed.source()
	if source == nil || source.madeRole != nil && source.madeRole.resource != nil {
		return r.feed.subject
	}
	described := r.feed.subject
	if source.madeRole == nil { // several sets of attributes can have one subject
		described = "the node role of " + source.site.Path
	}
	return cmp.Or(token.Literal(source.values[contract.RoleARN(r.exportKey)]), described)
}

func (r *roleView) arn(reader cdkapp.Site) string {
	arn := r.feed.read(reader, contract.RoleARN(r.exportKey))
	if token.In(arn) {
		principalAliases(reader)[arn] = r.identity()
	}
	return arn
}

func (r *roleView) name(reader cdkapp.Site) string {
	return r.feed.read(reader, contract.RoleName(r.exportKey))
}

func (r *roleView) target() policyTarget {
	return policyTarget{key: r.clusterName + "/" + r.exportKey, identity: r.identity(), name: r.name, arn: r.arn, feed: r.feed}
}

func (r *roleView) Arn(scope constructs.Construct) string  { return r.arn(readerAt(scope)) }
func (r *roleView) Name(scope constructs.Construct) string { return r.name(readerAt(scope)) }

func (r *roleView) InstanceProfileName(scope constructs.Construct) string {
	return r.feed.read(readerAt(scope), contract.InstanceProfile(r.exportKey))
}

func (r *roleView) Grantee(scope constructs.Construct) awsiam.IPrincipal {
	reader := readerAt(scope)
	variant := r.feed.variant(reader, contract.RoleName(r.exportKey))
	if source := r.feed.source(); source == nil || !source.inSightOf(reader) {
		variant[0] = "(imported)" // unlike a cluster's VPC, its role need not be the one that attributes describe
	} else if variant[0] == "" && !source.broken {
		reader.Check(func(l *check.List) {
			l.Report(check.RoleUnnamed, "", "%s gives no role's name, so a grant to it fails, or lands on the role of another description of %s in this stack. Give a NodeRoleArn that shows the name.", source.site.Path, r.clusterName)
		})
	}
	return r.target().grantee(reader, variant)
}

// ImportNodeRoleProps names a role that NewNodeRole created in another app.
type ImportNodeRoleProps struct {
	// ExportKey is the role's NodeRoleProps.ExportKey. Required. A change replaces the nodegroups that use the role.
	ExportKey string
	// Windows is the role's NodeRoleProps.Windows. Default: false. In place: only validation uses it.
	Windows bool
}

// Validate returns every problem that can be found without an app.
func (p ImportNodeRoleProps) Validate() error { return check.Props(p, ImportNodeRoleProps.check) }

func (p ImportNodeRoleProps) check(l *check.List) {
	if p.ExportKey == "" {
		l.Report(check.Required, "ExportKey", "is missing. Give the key under which NewNodeRole exports the role; the shared one is cluster.NodeRole().")
	}
	checkExportKey(l, p.ExportKey)
}

var exportKeyPattern = regexp.MustCompile(`^[0-9A-Za-z-]{0,64}$`)

func checkExportKey(l *check.List, key string) {
	if !exportKeyPattern.MatchString(key) && !l.AwaitsLookup(key) {
		l.Report(check.ExportKey, "ExportKey", "%q cannot be part of an export's name. Use a literal of 1 to 64 letters, digits and hyphens.", key)
	}
}

// ImportNodeRole finds a node role by its export key. Use it for roles other than the cluster's shared one.
func ImportNodeRole(scope constructs.Construct, id string, cluster ICluster, props *ImportNodeRoleProps) INodeRole {
	site, p := cdkapp.NewSite(scope, id), cdkapp.Props(props)
	c := viewOf(site, cluster)
	role := importedRole(site, c.name, p.ExportKey, p.Windows)
	if !site.Check(p.check) {
		role.feed.hold(nil, false)
	}
	site.Later(func(l *check.List) {
		if made := role.made(); made != nil && made.role.windows != p.Windows {
			l.Report(check.ImportMismatch, "Windows", "is %t, unlike that of %s. Make them equal.", p.Windows, made.role.feed.site.Path)
		}
	})
	return role
}
