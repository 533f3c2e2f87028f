package eksctl

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/internal/catalog"
	"github.com/ekskit/ekskit/internal/pins"
	"github.com/ekskit/ekskit/internal/rules"
	"github.com/ekskit/ekskit/internal/values"
	"github.com/ekskit/ekskit/internal/yamldoc"
	"github.com/ekskit/ekskit/internal/yamlfile"
)

var addonOrigins = origins{
	"Name": "name", "Version": "version", "Configuration": "configurationValues", "Tags": "tags", "ServiceAccountRoleArn": "serviceAccountRoleARN",
	"Namespace": "namespaceConfig.namespace",
}

// coreAddonIDs has the construct id of each add-on that the cluster installs itself.
var coreAddonIDs = map[string]string{catalog.VPCCNI: "VpcCni", catalog.KubeProxy: "KubeProxy", catalog.PodIdentityAgent: "PodIdentityAgent"}

// addonReader holds what the add-ons of a file share.
type addonReader struct {
	*reader
	addons map[string]eks.AddonProps
	// These are the fields of addonsConfig.
	autoApply, noDefaults bool
	// These index reader.accounts: by accountID, and by the name of a new role in lower case.
	byAccount, byRoleName map[string]*serviceAccount
	// onPodIdentity lists what gets its role through Pod Identity where eksctl would use IRSA.
	onPodIdentity []string
}

func (r *reader) readAddons() {
	config, core := r.root.Get("addonsConfig").Object(), &r.platform.Cluster.CoreAddons
	a := &addonReader{
		reader: r, addons: map[string]eks.AddonProps{},
		autoApply: config.Get("autoApplyPodIdentityAssociations").Bool(false), noDefaults: config.Get("disableDefaultAddons").Bool(false),
	}
	a.indexAccounts()
	core.NoUnmanaged = a.noDefaults || r.options.Match.ManagedAddons
	for _, item := range r.root.Get("addons").Items() {
		addon := a.readAddon(item.Object())
		addOnce(item, a.addons, addon.Name, addon)
		construct := "addons/Addons/" + addon.Name
		if id := coreAddonIDs[addon.Name]; id != "" {
			construct = "cluster/Cluster/" + id
		}
		r.places.add(construct, item, addonOrigins)
	}
	_, listsAgent := a.addons[catalog.PodIdentityAgent]
	a.addDefaults()
	a.addAgent(listsAgent)
	a.moveCoreAddons()
	r.platform.Addons = a.addons
}

func (a *addonReader) readAddon(o object) eks.AddonProps {
	addon := eks.AddonProps{
		Name: o.Get("name").Text(), Tags: o.Get("tags").TextMap(), ServiceAccountRoleArn: o.Get("serviceAccountRoleARN").Text(),
		Conflicts: yamlfile.Choice(o.Get("resolveConflicts"), "", map[string]eks.ConflictMode{
			"overwrite": eks.ConflictsOverwrite, "preserve": eks.ConflictsPreserve, "none": eks.ConflictsFail,
		}),
	}
	addon.Version = a.readVersion(addon.Name, o.Get("version"))
	if configuration := o.Get("configurationValues"); configuration.IsMap() {
		addon.Configuration = configuration.JSON(true)
	} else {
		addon.Configuration = embedded(configuration, values.CheckAddon)
	}
	record, namespace := catalog.Find(addon.Name), o.Get("namespaceConfig").Object().Get("namespace")
	if coreAddonIDs[addon.Name] == "" {
		addon.Namespace = namespace.Text()
	} else if namespace.Text() != "" && namespace.Text() != "kube-system" {
		namespace.Refuse("is not kube-system, where the cluster installs %s. Remove it.", addon.Name)
	}
	if cluster := &a.platform.Cluster; record.Networking && addon.Conflicts != "" && addon.Conflicts != eks.ConflictsOverwrite && !cluster.CoreAddons.NoUnmanaged && !cluster.AutoMode.Enabled {
		o.Get("resolveConflicts").Report(rules.EksctlKept, "holds at creation too, when the add-on takes over EKS's unmanaged copy, so the first deploy may fail. Use overwrite, or set Options.Match.ManagedAddons before the first deploy.")
	}
	a.report(o.Field, addon.Validate(), addonOrigins)
	for _, item := range o.Get("podIdentityAssociations").Items() {
		association := item.Object()
		if create := association.Get("createServiceAccount"); create.Bool(false) {
			a.differs(create, "has no effect, since the add-on creates its own service accounts. Remove it.")
		}
		addon.PodIdentities = append(addon.PodIdentities, a.readAssociation(association, eks.PodIdentityProps{}, cmp.Or(addon.Namespace, record.Namespace)))
	}
	a.readRole(o, &addon)
	return addon
}

var shortVersion = regexp.MustCompile(`^v?\d+(\.\d+){0,2}$`)

func (a *addonReader) readVersion(name string, f field) string {
	written := f.Text()
	if withV := "v" + written; strings.Contains(written, "-eksbuild.") && (eks.AddonProps{Name: "any", Version: withV}).Validate() == nil {
		return withV
	}
	if written != "" && written != "latest" && !shortVersion.MatchString(written) {
		return written
	}
	whole := lookUp(a.reader, "AddonVersions", a.options.AddonVersions, name)
	const command = "`aws eks describe-addon-versions --addon-name %.100[1]s --kubernetes-version %[2]s` lists them."
	switch version := a.platform.Cluster.Version; {
	case written == "latest" && whole == "" && a.options.Pins != "":
		a.differs(f, "latest is not looked up, so the add-on gets its pin. Remove this, and run `%s -latest` for the newest version.", pins.Command)
	case written == "latest" && whole == "":
		a.differs(f, "latest is not looked up, so the add-on gets EKS's default version. Pin one here, or as Options.AddonVersions[%.100[1]q]. "+command, name, version)
	case written == "" || written == "latest":
	case whole == "":
		f.Fail(rules.EksctlLookup, "%[3]s is not completed by a lookup. Write a whole version such as v1.19.2-eksbuild.1, or give it as Options.AddonVersions[%.100[1]q]. "+command, name, version, written)
	case !strings.Contains(whole, written):
		f.Refuse("is %s, but Options.AddonVersions has %.80s. Make them agree.", written, whole)
	}
	return whole
}

var withoutMetricsServer = regexp.MustCompile(`^cn-|-gov-|-iso`)

// addDefaults adds the add-ons that eksctl installs unasked, as far as anything can run them.
func (a *addonReader) addDefaults() {
	auto, onFargate := a.platform.Cluster.AutoMode, len(a.compute.selectors) > 0
	var names []string
	if !auto.Enabled || a.compute.hasGroups {
		names = append(names, catalog.VPCCNI, catalog.KubeProxy)
	}
	if !auto.Enabled || a.compute.hasGroups || onFargate {
		names = append(names, catalog.CoreDNS)
	}
	if !withoutMetricsServer.MatchString(a.region()) {
		names = append(names, catalog.MetricsServer)
	}
	for _, name := range names {
		switch _, listed := a.addons[name]; {
		case listed || a.noDefaults:
		case coreAddonIDs[name] != "" || a.compute.hasNodes || auto.Enabled && !auto.NoBuiltInPools || a.runsOnFargate(name):
			addon := eks.AddonProps{Name: name, Version: lookUp(a.reader, "AddonVersions", a.options.AddonVersions, name)}
			a.giveDefaultRole(a.root.Field, &addon, eks.PodIdentityProps{}, a.autoApply)
			a.report(a.root.Field, eks.AddonProps{Name: name, Version: addon.Version}.Validate(), nil)
			a.addons[name] = addon
		case !a.existing:
			a.warnOfLeftOut(name)
		}
	}
	if dns, installed := a.addons[catalog.CoreDNS]; installed && a.runsOnFargate(catalog.CoreDNS) {
		if given := values.ReadPassedOn(dns.Configuration, yamldoc.Helm); given.Err() == nil && !values.Has(given.Tree, "computeType") {
			dns.Configuration = values.JSON(values.Merge(given.Tree, values.Tree{"computeType": "Fargate"}))
			a.addons[catalog.CoreDNS] = dns
		}
	}
}

func (a *addonReader) warnOfLeftOut(addon string) {
	at, result := a.root.Get("managedNodeGroups"), ""
	if at.IsEmpty() && !a.root.Get("nodeGroups").IsEmpty() {
		at = a.root.Get("nodeGroups")
	}
	if cluster := &a.platform.Cluster; addon == catalog.CoreDNS && (cluster.CoreAddons.NoUnmanaged || cluster.AutoMode.Enabled) {
		result = " The cluster then has no DNS at all, even for nodes that come later from an autoscaler or another file."
	}
	a.differs(at, "no Linux node starts with the cluster, and CloudFormation would wait for the pods of eksctl's default add-on %s, so it is left out.%s Add a group that starts with a node or a Fargate profile for kube-system, or list the add-on once nodes run.", addon, result)
}

// usesPodIdentity reports whether any role of the file needs the agent.
func (a *addonReader) usesPodIdentity() bool {
	identities := slices.Collect(maps.Values(a.platform.PodIdentities))
	for _, addon := range a.addons {
		identities = append(identities, addon.PodIdentities...)
	}
	return a.platform.Cluster.CoreAddons.VpcCNIRole || a.platform.Karpenter != nil && !a.platform.Karpenter.IRSA ||
		slices.ContainsFunc(identities, func(identity eks.PodIdentityProps) bool { return !identity.IRSA })
}

// addAgent installs the Pod Identity agent unasked, unless Auto Mode's nodes are the only ones or the options say no.
func (a *addonReader) addAgent(listed bool) {
	if !listed {
		if a.platform.Cluster.AutoMode.Enabled && !a.compute.hasGroups || a.options.Match.AddonRoles && !a.usesPodIdentity() {
			return
		}
		a.addons[catalog.PodIdentityAgent] = eks.AddonProps{Name: catalog.PodIdentityAgent}
	}
	if !a.compute.hasGroups || a.existing || a.options.Match.AddonRoles {
		return
	}
	if a.platform.Karpenter != nil && a.platform.Cluster.OIDCProvider {
		a.onPodIdentity = append(a.onPodIdentity, catalog.Karpenter.Name)
	}
	if !listed {
		a.root.Get("addons").Report(rules.EksctlKept, "does not list %s, which runs on every node here all the same. List it, or set Options.Match.AddonRoles.", catalog.PodIdentityAgent)
	}
	if len(a.onPodIdentity) > 0 {
		a.iam.Get("withOIDC").Report(rules.EksctlKept, "gives %s a role through Pod Identity, where eksctl uses IRSA, and an old version may not support that. Set Options.Match.AddonRoles, or ask for an add-on's Pod Identity with addonsConfig.autoApplyPodIdentityAssociations.", strings.Join(a.onPodIdentity, " and "))
	}
}

// moveCoreAddons hands the cluster the add-ons that it installs itself.
func (a *addonReader) moveCoreAddons() {
	cluster := &a.platform.Cluster
	core := &cluster.CoreAddons
	slots := map[string]*eks.CoreAddon{catalog.VPCCNI: &core.VpcCNI, catalog.KubeProxy: &core.KubeProxy, catalog.PodIdentityAgent: &core.PodIdentityAgent}
	for name := range slots {
		_, installed := a.addons[name]
		cluster.AutoMode.OtherNodes = cluster.AutoMode.OtherNodes || installed && cluster.AutoMode.Enabled
	}
	for name, slot := range slots {
		switch addon, installed := a.addons[name]; {
		case !installed:
			slot.Disabled = !cluster.AutoMode.Enabled || cluster.AutoMode.OtherNodes
		case addon.Validate() == nil: // otherwise it has been reported
			*slot = eks.CoreAddon{
				Version: addon.Version, Configuration: addon.Configuration, Conflicts: addon.Conflicts,
				PodIdentities: addon.PodIdentities, ServiceAccountRoleArn: addon.ServiceAccountRoleArn, Tags: addon.Tags,
			}
		}
		delete(a.addons, name)
	}
}
