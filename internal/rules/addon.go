package rules

import (
	"slices"

	"github.com/ekskit/ekskit/internal/catalog"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/facts"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/spec"
	"github.com/ekskit/ekskit/internal/token"
	"github.com/ekskit/ekskit/internal/values"
)

var addonName = check.Addons.Error("addon-name", "Not an add-on's name")

var addonRules check.Set[*spec.Addon]

// Addon judges an EKS add-on.
func Addon(l *check.List, a *spec.Addon) {
	if check.Literal(l, "Name", a.Name) && !kube.IsEKSName(a.Name, 100) {
		l.Report(addonName, "Name", "%q is not an add-on's name. Give one that `aws eks describe-addon-versions` lists, such as coredns.", a.Name)
	}
	addonRules.Run(l, a)
	values.CheckAddon(l, "Configuration", a.Configuration)
	check.OneOf(l, "Conflicts", a.Conflicts, "OVERWRITE", "PRESERVE", "NONE")
	check.Tags(l, "Tags", a.Tags)
	if a.Namespace != "" {
		checkNamespace(l, "Namespace", a.Namespace)
	}
	checkAddonRoles(l, a)
}

func checkAddonRoles(l *check.List, a *spec.Addon) {
	checkRoleARN(l, "ServiceAccountRoleArn", a.ServiceAccountRoleArn)
	checkSameAccount(l.Lenient(), "ServiceAccountRoleArn", a.ServiceAccountRoleArn, a.Env) // EKS passes no role of another account
	check.Exclusive(l, "ServiceAccountRoleArn", a.ServiceAccountRoleArn != "", "PodIdentities", len(a.PodIdentities) > 0)
	check.Exclusive(l, "ClearPodIdentities", a.ClearPodIdentities, "PodIdentities that do not use IRSA", len(a.PodIdentities) > 0 && !a.PodIdentities[0].IRSA)
	var accounts []string
	for i, identity := range a.PodIdentities {
		in := l.In(check.Index("PodIdentities", i))
		if identity.Namespace == "" {
			in.Report(check.Required, "Namespace", "is missing, and the role must trust the one that %s runs in. Give it, from the add-on's documentation.", a.Name)
			identity.Namespace = token.Unknown
		}
		if PodIdentity(in, &identity); identity.IRSA && !in.Failed() {
			checkSameAccount(in.Lenient(), "ExistingRole", identity.Existing.Value(), a.Env)
		}
		if !identity.IRSA {
			reportSet(in.For(check.ConflictingProps), "is not offered for the associations that an add-on owns. Give its service account a NewPodIdentity instead.", sessionProps(&identity))
		}
		check.Literal(in, "ServiceAccount", identity.ServiceAccount)
		check.Exclusive(in, "IRSA", identity.IRSA, "other identities, since an add-on has one IRSA role", len(a.PodIdentities) > 1)
		accounts = append(accounts, identity.ServiceAccount)
	}
	checkDistinct(l, "PodIdentities", accounts)
}

// isAddonBefore compares an add-on's version with one such as 1.2.3. It is false for what it cannot read.
func isAddonBefore(version, least string) bool {
	return spec.AddonVersion.MatchString(version) && catalog.ParseRelease(version).Before(least)
}

var _ = addonRules.Add(check.Addons.Error("addon-version", "Not like `v1.2.3-eksbuild.4`"), func(r check.Reporter, a *spec.Addon) {
	if token.Literal(a.Version) != "" && !spec.AddonVersion.MatchString(a.Version) {
		r.Report("Version", "%q is not an add-on version. Give a whole one, such as v1.12.4-eksbuild.1, from `aws eks describe-addon-versions`.", a.Version)
	}
})

var _ = addonRules.Add(check.Addons.Warning("addon-version-skew", "kube-proxy ahead of the control plane, or over three minors behind"), func(r check.Reporter, a *spec.Addon) {
	match, limit, cluster := spec.AddonVersion.FindStringSubmatch(a.Version), catalog.Find(a.Name).MaxMinorsBehind, a.ClusterVersion
	if match == nil || limit == 0 || cluster == 0 {
		return
	}
	switch minor := kube.ParseMinor(match[1]); {
	case minor > cluster:
		r.Report("Version", "%s is for Kubernetes %s, ahead of the control plane at %s, and EKS refuses it. Upgrade the cluster first, or give a version for %[3]s.", a.Version, minor, cluster)
	case minor < cluster-limit:
		r.Report("Version", "%s is over %d minors behind the control plane at %s, which EKS does not support. Give a version for %[3]s.", a.Version, limit, cluster)
	}
})

var _ = addonRules.Add(check.Addons.Warning("addon-service-account", "A role for a service account or namespace that the add-on is not known to use"), func(r check.Reporter, a *spec.Addon) {
	record := a.Record()
	for i, identity := range a.PodIdentities {
		field := check.Index("PodIdentities", i)
		if account := token.Literal(identity.ServiceAccount); account != "" && record.ServiceAccounts != nil && !slices.Contains(record.ServiceAccounts, account) {
			r.Report(field+".ServiceAccount", "%s is not known to have a service account %s, so no pod would get this role. The one that calls AWS is %s.", a.Name, account, record.ServiceAccount())
		}
		if token.Differ(identity.Namespace, record.Namespace) {
			r.Report(field+".Namespace", "%s runs in %s, and a role that trusts %s refuses its pods. Remove this Namespace, or move the add-on with its own.", a.Name, record.Namespace, identity.Namespace)
		}
	}
})

var _ = addonRules.Add(check.Addons.Warning("addon-setting", "A key or a type in an add-on's configuration that its schema is not known to take"), func(r check.Reporter, a *spec.Addon) {
	for _, misfit := range catalog.Find(a.Name).Settings.Misfits(a.Settings(), a.Name) {
		r.Report("Configuration", "%s", misfit)
	}
})

var _ = onFact(alreadyDeclared, func(r check.Reporter, a *facts.Addon) {
	declaredOnce(r, a, "the add-on "+a.Record.Name+" of "+a.Cluster.Name, "A cluster has each add-on once: configure that one. The cluster's own are in ClusterProps.CoreAddons.")
})

var _ = onFact(check.Addons.Warning("addon-without-role", "An add-on that needs IAM permissions, with no role of its own and no node role that it can use"), func(r check.Reporter, a *facts.Addon) {
	record := a.Record
	account := facts.ServiceAccount{Cluster: a.Cluster.Name, Namespace: record.Namespace, Name: record.ServiceAccount()}
	if !record.NeedsRole || a.HasRole || facts.First[*facts.PodIdentity](a.Place, account) != nil || len(values.Under(a.Settings, "eks.amazonaws.com/role-arn")) > 0 {
		return
	}
	if usesOtherCloud(a) || a.HasAssociation != nil && a.HasAssociation(account.Name) {
		return
	}
	policies := record.ServingPolicies()
	cause := "no node role in this app has such a policy"
	for _, c := range facts.Find[*facts.Compute](a.Place, a.Cluster.Key()) {
		if c.Role == nil || !c.Role.Exists && !mayHave(c.Place, c.Role.Role, policies...) {
			continue
		}
		if record.HostNetwork || c.Role.PodsReachRole() {
			return
		}
		cause = "at hop limit 1 its pods cannot use the node role"
	}
	r.Report("PodIdentities", "%s needs %s or its equivalent. It has no role of its own here, and %s, so its calls to AWS may all fail. Give the service account %s a role, or acknowledge this if it gets one elsewhere or you use nothing of it that calls AWS.",
		record.Name, record.Policy, cause, account.Name)
})

func usesOtherCloud(a *facts.Addon) bool {
	return slices.ContainsFunc(a.Record.ProviderSettings, func(key string) bool {
		value, _ := values.Get(a.Settings, key)
		provider, isText := value.(string)
		return isText && provider != "aws"
	})
}

var _ = onFact(check.Addons.Warning("eni-config-missing", "Custom networking in the VPC CNI with no `ENIConfig` in sight"), func(r check.Reporter, a *facts.Addon) {
	creates, _ := values.Get(a.Settings, spec.ENIConfigSetting+".create")
	if a.Record.Name != catalog.VPCCNI || !spec.AddressingIn(a.Settings).CustomNetworking || creates == true {
		return
	}
	for _, manifests := range facts.Find[*facts.Manifests](a.Place, a.Cluster.Key()) {
		// A later stage cannot be read yet.
		if manifests.Stack.Stage != a.Stack.Stage || slices.ContainsFunc(manifests.Read(), func(o spec.KubernetesObject) bool { return o.Tree["kind"] == "ENIConfig" }) {
			return
		}
	}
	r.Report("Configuration", "custom networking is on, and this app creates no ENIConfig, without which new nodes never become ready. Use ClusterProps.PodNetwork, add eniConfig with create, region and subnets to this configuration, or acknowledge this if the cluster has them.")
})
