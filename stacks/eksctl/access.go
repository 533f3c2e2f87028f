package eksctl

import (
	"cmp"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/iamdoc"
	"github.com/ekskit/ekskit/internal/text"
	"github.com/ekskit/ekskit/internal/yamlfile"
)

func (r *reader) readAccess() {
	cluster, iam := &r.platform.Cluster, r.root.Get("iam").Object()
	cluster.ExistingRoleArn, cluster.PermissionsBoundary = iam.Get("serviceRoleARN").Text(), iam.Get("serviceRolePermissionsBoundary").Text()
	cluster.OIDCProvider = iam.Get("withOIDC").Bool(false)
	if iam.Get("vpcResourceControllerPolicy").Bool(true) && cluster.ExistingRoleArn == "" {
		cluster.RoleManagedPolicies = []string{"AmazonEKSVPCResourceController"}
	}
	r.platform.PodIdentities = map[string]eks.PodIdentityProps{}
	for _, item := range iam.Get("podIdentityAssociations").Items() {
		identity := r.readPodIdentity(item, false)
		addOnce(item, r.platform.PodIdentities, constructID(identity.ServiceAccount, identity.Namespace+"/"+identity.ServiceAccount), identity)
	}

	access := r.root.Get("accessConfig").Object()
	cluster.CreatorIsAdmin = access.Get("bootstrapClusterCreatorAdminPermissions").Bool(true)
	mode := access.Get("authenticationMode")
	cluster.AuthenticationMode = yamlfile.Choice(mode, eks.AuthAPIAndConfigMap, map[string]eks.AuthenticationMode{
		"API": eks.AuthAPI, "API_AND_CONFIG_MAP": eks.AuthAPIAndConfigMap, "CONFIG_MAP": eks.AuthConfigMap,
	})
	if cluster.AuthenticationMode == eks.AuthConfigMap && !r.existing {
		mode.Refuse("is CONFIG_MAP, and a new cluster admits its nodes through access entries. Use API_AND_CONFIG_MAP or API.")
	}
	r.platform.AccessEntries = map[string]eks.AccessEntryProps{}
	for _, item := range access.Get("accessEntries").Items() {
		entry := r.readAccessEntry(item.Object())
		principal, _ := iamdoc.ParseARN(entry.PrincipalArn)
		addOnce(item, r.platform.AccessEntries, constructID(principal.Name(), entry.PrincipalArn), entry)
	}
}

// constructID follows what a thing is and not its place in a list, so that reordering the file changes nothing.
func constructID(name, identity string) string {
	return text.Alphanumeric(name, 40) + text.Hash(identity)
}

func addOnce[T any](item field, all map[string]T, key string, value T) {
	if _, taken := all[key]; taken && !item.Failed() {
		item.Report(check.Duplicate, "an earlier entry has the same name. Merge or rename them.")
	}
	all[key] = value
}

func (r *reader) readAccessEntry(o object) eks.AccessEntryProps {
	entry := eks.AccessEntryProps{
		PrincipalArn: o.Get("principalARN").Text(), Groups: o.Get("kubernetesGroups").Texts(), Username: o.Get("kubernetesUsername").Text(),
	}
	if kind := o.Get("type"); kind.Text() != "" && kind.Text() != "STANDARD" {
		kind.Refuse("%.80q is an entry for nodes, and managed nodegroups bring their own. Remove the entry, or use eks.NewNodeRole in Go.", kind.Text())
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
	r.report(o.Field, entry.Validate(), origins{"PrincipalArn": "principalARN", "Groups": "kubernetesGroups", "Username": "kubernetesUsername", "Policies": "accessPolicies"})
	return entry
}

var podIdentityOrigins = origins{
	"Namespace": "namespace", "ServiceAccount": "serviceAccountName", "ExistingRoleArn": "roleARN", "RoleName": "roleName", "Tags": "tags",
	"PermissionsBoundary": "permissionsBoundaryARN", "ManagedPolicies": "permissionPolicyARNs", "InlinePolicies": "permissionPolicy",
}

func (r *reader) readPodIdentity(item field, namespaceKnown bool) eks.PodIdentityProps {
	o := item.Object()
	identity := eks.PodIdentityProps{
		Namespace: o.Get("namespace").Text(), ServiceAccount: o.Get("serviceAccountName").Text(), Tags: o.Get("tags").TextMap(),
		ExistingRoleArn: o.Get("roleARN").Text(), RoleName: o.Get("roleName").Text(), PermissionsBoundary: o.Get("permissionsBoundaryARN").Text(),
	}
	granted := readPodPolicies(&identity, o, "permissionPolicyARNs", "permissionPolicy")
	if create := o.Get("createServiceAccount"); create.Bool(false) {
		r.differs(create, "the service account is not made, since that takes kubectl. Make it with the workload.")
	}
	if granted == (identity.ExistingRoleArn != "") {
		item.Refuse("needs either roleARN or policies for a new role. Give exactly one of the two.")
	}
	checked := identity
	if namespaceKnown {
		checked.Namespace = cmp.Or(identity.Namespace, addonsNamespace)
	}
	r.report(item, checked.Validate(), podIdentityOrigins)
	return identity
}

// readPodPolicies reports whether any policy is given.
func readPodPolicies(identity *eks.PodIdentityProps, o object, managedKey, inlineKey string) bool {
	identity.ManagedPolicies, identity.InlinePolicies = o.Get(managedKey).Texts(), readInlinePolicy(o.Get(inlineKey))
	wellKnown := o.Get("wellKnownPolicies").Object()
	identity.Presets = readPresets(wellKnown, map[string]eks.PolicyPreset{
		"autoScaler": eks.PresetAutoscaler, "imageBuilder": eks.PresetImageBuilder, "ebsCSIController": eks.PresetEBS,
		"efsCSIController": eks.PresetEFS, "externalDNS": eks.PresetExternalDNS, "certManager": eks.PresetCertManager,
	})
	refuseSwitches(wellKnown, "awsLoadBalancerController")
	return len(identity.ManagedPolicies)+len(identity.InlinePolicies)+len(identity.Presets) > 0
}

func readInlinePolicy(f field) map[string]string {
	if f.IsEmpty() {
		return nil
	}
	if !f.IsMap() && !f.IsList() {
		return map[string]string{"policy": embedded(f, func(l *check.List, field, policy string) { iamdoc.Check(l, field, policy) })} // JSON in a string
	}
	return map[string]string{"policy": f.JSON(false)}
}

func readPresets(o object, presets map[string]eks.PolicyPreset) (chosen []eks.PolicyPreset) {
	for _, key := range check.SortedKeys(presets) {
		if o.Get(key).Bool(false) {
			chosen = append(chosen, presets[key])
		}
	}
	return chosen
}

// refuseSwitches is for the policies of eksctl that have no preset. They may be listed as false.
func refuseSwitches(o object, keys ...string) {
	for _, key := range keys {
		if f := o.Get(key); f.Bool(false) {
			f.Report(check.FieldUnsupported, "is not supported. Attach the policy that the software publishes, by its ARN or as a document.")
		}
	}
}
