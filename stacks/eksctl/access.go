package eksctl

import (
	"slices"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/internal/rules"
	"github.com/ekskit/ekskit/internal/yamlfile"
)

func (r *reader) readAccess() {
	r.iam = r.root.Get("iam").Object()
	cluster, iam := &r.platform.Cluster, r.iam
	cluster.ExistingRoleArn, cluster.PermissionsBoundary = iam.Get("serviceRoleARN").Text(), iam.Get("serviceRolePermissionsBoundary").Text()
	cluster.OIDCProvider = iam.Get("withOIDC").Bool(false)
	if iam.Get("vpcResourceControllerPolicy").Bool(true) && cluster.ExistingRoleArn == "" {
		cluster.RoleManagedPolicies = []string{"AmazonEKSVPCResourceController"}
	}
	r.readAssociations()

	access := r.root.Get("accessConfig").Object()
	cluster.CreatorIsAdmin = access.Get("bootstrapClusterCreatorAdminPermissions").Bool(true)
	mode := access.Get("authenticationMode")
	cluster.AuthenticationMode = yamlfile.Choice(mode, eks.AuthAPIAndConfigMap, map[string]eks.AuthenticationMode{
		"API": eks.AuthAPI, "API_AND_CONFIG_MAP": eks.AuthAPIAndConfigMap, "CONFIG_MAP": eks.AuthConfigMap,
	})
	if cluster.AuthenticationMode == eks.AuthConfigMap && !r.existing {
		cluster.AuthenticationMode = eks.AuthAPIAndConfigMap
		r.differs(mode, "becomes API_AND_CONFIG_MAP, because nodes are admitted through access entries. aws-auth still works, but the cluster cannot return to CONFIG_MAP. Write that mode here.")
	}
	r.platform.AccessEntries = map[string]eks.AccessEntryProps{}
	for _, item := range access.Get("accessEntries").Items() {
		r.addEntry(item, r.readAccessEntry(item.Object()), entryOrigins)
	}
}

// limitBoundary is for the roles that inherit the cluster's boundary, which eksctl puts on the control plane's alone.
func (r *reader) limitBoundary() {
	cluster := &r.platform.Cluster
	boundary, core, auto := cluster.PermissionsBoundary, cluster.CoreAddons, cluster.AutoMode.NodeRole
	inherits := core.VpcCNIRole || cluster.AutoMode.Enabled && auto.ExistingRoleArn+auto.PermissionsBoundary == "" ||
		slices.ContainsFunc(core.VpcCNI.PodIdentities, func(p eks.PodIdentityProps) bool { return p.ExistingRoleArn+p.PermissionsBoundary == "" })
	switch {
	case boundary == "":
	case r.options.Match.NarrowBoundary: // an account that demands a boundary demands it of the unused shared role too
		r.extras.boundary, cluster.NodeRole.PermissionsBoundary, cluster.PermissionsBoundary = boundary, boundary, ""
	case inherits:
		r.iam.Get("serviceRolePermissionsBoundary").Report(rules.EksctlKept, "also bounds the role of the VPC CNI or of Auto Mode's nodes, and nodes never become ready unless it allows what those need. Check it, or set Options.Match.NarrowBoundary.")
	}
}

var entryOrigins = origins{"PrincipalArn": "principalARN", "Groups": "kubernetesGroups", "Username": "kubernetesUsername", "Policies": "accessPolicies", "Type": "type"}

func (r *reader) addEntry(from field, entry eks.AccessEntryProps, paths origins) {
	key := entryID(entry.PrincipalArn)
	r.report(from, entry.Validate(), paths)
	addOnce(from, r.platform.AccessEntries, key, entry)
	r.places.add("cluster/Access/"+key, from, paths)
	r.principals.entries[identityOf(entry.PrincipalArn)] = declaredEntry{key, from}
}

func (r *reader) readAccessEntry(o object) eks.AccessEntryProps {
	entry := eks.AccessEntryProps{
		PrincipalArn: o.Get("principalARN").Text(), Groups: o.Get("kubernetesGroups").Texts(), Username: o.Get("kubernetesUsername").Text(),
	}
	if kind := eks.EntryType(o.Get("type").Text()); kind != eks.EntryStandard {
		entry.Type = kind
	}
	for _, item := range o.Get("accessPolicies").Items() {
		fields := item.Object()
		scope := fields.Get("accessScope").Object()
		policy := eks.AccessPolicy{Name: fields.Get("policyARN").Text(), Namespaces: scope.Get("namespaces").Texts()}
		// An empty list would grant the whole cluster.
		if kind := scope.Get("type").Text(); (kind != "cluster" || len(policy.Namespaces) > 0) && (kind != "namespace" || len(policy.Namespaces) == 0) {
			scope.Refuse("must have the type cluster and no namespaces, or the type namespace and some. Write one of those.")
		}
		entry.Policies = append(entry.Policies, policy)
	}
	return entry
}
