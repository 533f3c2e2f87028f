package eksctl

import (
	"regexp"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/internal/catalog"
	"github.com/ekskit/ekskit/internal/values"
	"github.com/ekskit/ekskit/internal/yamlfile"
)

var addonOrigins = origins{
	"Name": "name", "Version": "version", "Configuration": "configurationValues", "Tags": "tags", "ServiceAccountRoleArn": "serviceAccountRoleARN",
}

func (r *reader) readAddons() {
	addons, section := map[string]eks.AddonProps{}, r.root.Get("addons")
	core := &r.platform.Cluster.CoreAddons
	core.VpcCNIRole = r.platform.Cluster.OIDCProvider
	for _, item := range section.Items() {
		addon := r.readAddon(item.Object())
		addOnce(item, addons, addon.Name, addon)
	}
	for name, slot := range map[string]*eks.CoreAddon{catalog.VPCCNI: &core.VpcCNI, catalog.KubeProxy: &core.KubeProxy, catalog.PodIdentityAgent: &core.PodIdentityAgent} {
		if a := addons[name]; a.Validate() == nil { // otherwise it is absent, or has been reported
			*slot = eks.CoreAddon{
				Version: a.Version, Configuration: a.Configuration, Conflicts: a.Conflicts,
				PodIdentities: a.PodIdentities, ServiceAccountRoleArn: a.ServiceAccountRoleArn, Tags: a.Tags,
			}
		}
		delete(addons, name)
	}
	if len(core.VpcCNI.PodIdentities) > 0 || core.VpcCNI.ServiceAccountRoleArn != "" {
		core.VpcCNIRole = false
	}
	for _, name := range r.defaultAddons() {
		if _, listed := addons[name]; !listed && r.hasNodes {
			addons[name] = eks.AddonProps{Name: name}
		} else if !listed {
			r.differs(r.root.Get("managedNodeGroups"), "starts no Linux node, so eksctl's default add-on %s is left out. Add such a group.", name)
		}
	}
	r.platform.Addons = addons
}

var withoutMetricsServer = regexp.MustCompile(`^cn-|-gov-|-iso`)

func (r *reader) defaultAddons() []string {
	if withoutMetricsServer.MatchString(*r.platform.Env.Region) {
		return []string{catalog.CoreDNS}
	}
	return []string{catalog.CoreDNS, catalog.MetricsServer}
}

func (r *reader) readAddon(o object) eks.AddonProps {
	addon := eks.AddonProps{
		Name: o.Get("name").Text(), Version: o.Get("version").Text(), Tags: o.Get("tags").TextMap(),
		ServiceAccountRoleArn: o.Get("serviceAccountRoleARN").Text(),
		Conflicts: yamlfile.Choice(o.Get("resolveConflicts"), "", map[string]eks.ConflictMode{
			"overwrite": eks.ConflictsOverwrite, "preserve": eks.ConflictsPreserve, "none": eks.ConflictsFail,
		}),
	}
	if configuration := o.Get("configurationValues"); configuration.IsMap() {
		addon.Configuration = configuration.JSON(true)
	} else {
		addon.Configuration = embedded(configuration, values.CheckAddon)
	}
	if addon.Version == "latest" {
		addon.Version = ""
		r.differs(o.Get("version"), "latest is not looked up, so the add-on gets EKS's default version. Pin one from `aws eks describe-addon-versions`.")
	}
	r.report(o.Field, addon.Validate(), addonOrigins)
	for _, item := range o.Get("podIdentityAssociations").Items() {
		addon.PodIdentities = append(addon.PodIdentities, r.readPodIdentity(item, catalog.Find(addon.Name).Namespace != ""))
	}
	r.readAddonRole(o, &addon)
	return addon
}

// readAddonRole makes with Pod Identity the role that eksctl would make with IRSA.
func (r *reader) readAddonRole(o object, addon *eks.AddonProps) {
	record := catalog.Find(addon.Name)
	identity := eks.PodIdentityProps{ServiceAccount: record.ServiceAccount(), PermissionsBoundary: o.Get("permissionsBoundary").Text()}
	granted := readPodPolicies(&identity, o, "attachPolicyARNs", "attachPolicy")
	useDefault := o.Get("useDefaultPodIdentityAssociations")
	wantsDefault, hasRole := useDefault.Bool(false), addon.ServiceAccountRoleArn != "" || len(addon.PodIdentities) > 0
	switch {
	case hasRole && (granted || wantsDefault), addon.ServiceAccountRoleArn != "" && len(addon.PodIdentities) > 0:
		o.Refuse("gives the add-on a role in two ways. Keep one of serviceAccountRoleARN, podIdentityAssociations and the policy fields.")
		return
	case granted && record.ServiceAccount() == "":
		o.Refuse("has policies, and the service account of %.80q is not known. Move them to an entry of its podIdentityAssociations.", addon.Name)
		return
	case granted:
		r.differs(o.Field, "gets its role through Pod Identity, where eksctl uses IRSA. Check that its version supports that, or move the policies to its podIdentityAssociations.")
	case !hasRole && record.EksctlAttachesPolicy && (wantsDefault || r.platform.Cluster.OIDCProvider):
		identity.ManagedPolicies = []string{record.Policy}
	default:
		if wantsDefault && addon.Name == catalog.VPCCNI {
			r.platform.Cluster.CoreAddons.VpcCNIRole = true
		} else if wantsDefault {
			useDefault.Refuse("no recommended policy is known for %.80q. Give podIdentityAssociations instead.", addon.Name)
		}
		if identity.PermissionsBoundary != "" {
			o.Get("permissionsBoundary").Refuse("has no role to go on. Give the add-on's policies too, or remove it.")
		}
		return
	}
	addon.PodIdentities = []eks.PodIdentityProps{identity}
	identity.Namespace = addonsNamespace
	r.report(o.Field, identity.Validate(), origins{"ManagedPolicies": "attachPolicyARNs", "InlinePolicies": "attachPolicy", "PermissionsBoundary": "permissionsBoundary"})
}

// addonsNamespace stands in during checks for the namespace that an add-on supplies.
const addonsNamespace = "unchecked"
