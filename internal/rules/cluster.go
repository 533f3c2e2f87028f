package rules

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/catalog"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/spec"
	"github.com/ekskit/ekskit/internal/token"
)

var clusterName = check.Clusters.Error("cluster-name", "Not 1 to 100 letters, digits, `-` and `_`")

var clusterRules check.Set[*spec.Cluster]

// Cluster judges a cluster that the library creates.
func Cluster(l *check.List, c *spec.Cluster) {
	ClusterIdentity(l, c.ClusterIdentity)
	checkVpc(l, c)
	checkServiceCIDR(l, c)
	checkEndpoint(l, c)
	checkPodNetwork(l, c)
	checkClusterIAM(l, c)
	checkLogs(l.In("Logs"), c.Logs)
	checkCoreAddons(l, c)
	checkPortableTags(l, c.Tags, "the cluster's roles and add-ons")
	checkKey(l, "EncryptionKey", c.EncryptionKey)
	check.OneOf(l, "UpgradePolicy", c.UpgradePolicy, "EXTENDED", "STANDARD")
	checkAutoMode(l, c)
	checkTier(l, c.Tier)
	clusterRules.Run(l, c)
}

var tierUnknown = check.Clusters.Warning("tier-unknown", "A control plane tier that is newer than the library knows")

func checkTier(l *check.List, tier string) {
	if strings.HasPrefix(tier, "tier-") && !slices.Contains(catalog.Tiers, tier) {
		l.Report(tierUnknown, "ControlPlaneTier", "%q is not a known tier, and is passed on as it is. Check that EKS offers it.", tier)
	} else {
		check.OneOf(l, "ControlPlaneTier", tier, catalog.Tiers...)
	}
}

// ClusterIdentity checks what every source of a cluster states.
func ClusterIdentity(l *check.List, i spec.ClusterIdentity) {
	switch {
	case i.Name == "":
		l.Report(check.Required, "Name", "is missing. Name the cluster: other stacks find it by that name.")
	case !check.Literal(l, "Name", i.Name):
	case !kube.IsEKSName(i.Name, spec.MaxClusterName):
		l.Report(clusterName, "Name", "EKS refuses %q. Use 1 to 100 letters, digits, '-' and '_', beginning with a letter or digit.", i.Name)
	}
	checkVersion(l, "Version", i.Version)
	check.Literal(l, "Pins", i.Pins)
	check.OneOf(l, "IPFamily", i.IPFamily, spec.IPv4, spec.IPv6)
	check.OneOf(l, "AuthenticationMode", i.AuthenticationMode, spec.AuthAPI, spec.AuthAPIAndConfigMap, spec.AuthConfigMap)
	check.Exclusive(l, "AutoMode", i.AutoMode, "CONFIG_MAP authentication, since Auto Mode needs access entries", i.AuthenticationMode == spec.AuthConfigMap)
}

// StatedIdentity is ClusterIdentity for a cluster that the library does not create.
func StatedIdentity(l *check.List, i spec.ClusterIdentity) {
	ClusterIdentity(l, i)
	if i.IPFamily == spec.IPv6 {
		reportSet(l.For(check.ConflictingProps), onlyIPv4, []prop{{"PrefixDelegation", i.PrefixDelegation}, {"CustomNetworking", i.CustomNetworking}})
	}
}

var _ = clusterRules.Add(check.Clusters.Warning("cluster-name-long", "A name too long for a label value"), func(r check.Reporter, c *spec.Cluster) {
	if len(c.Name) > 63 && kube.IsEKSName(c.Name, spec.MaxClusterName) {
		r.Report("Name", "is over 63 characters, so it cannot be a label value, which some tools need. Shorten it before the cluster is created.")
	}
})

var _ = clusterRules.Add(check.Clusters.Warning("version-retired", "A [version](#versions) that EKS no longer supports"), func(r check.Reporter, c *spec.Cluster) {
	if minor := kube.ParseMinor(c.Version); minor != 0 && catalog.Version(minor).Support == catalog.Retired {
		r.Report("Version", "support for Kubernetes %s has ended, so EKS may refuse to create this cluster, and upgrades a live one by itself. Use %s or later.", minor, catalog.OldestStandard())
	}
})

var _ = clusterRules.Add(check.Clusters.Warning("extended-support", "A [version](#versions) in extended support"), func(r check.Reporter, c *spec.Cluster) {
	if minor := kube.ParseMinor(c.Version); catalog.Version(minor).Support == catalog.Extended {
		r.Report("Version", "standard support for Kubernetes %s has ended, and extended support costs more. Move toward %s.", minor, catalog.OldestStandard())
	}
})

var _ = clusterRules.Add(check.Clusters.Warning("version-unknown", "A [version](#versions) that is newer than the library knows"), func(r check.Reporter, c *spec.Cluster) {
	if minor := kube.ParseMinor(c.Version); catalog.Version(minor).Support == 0 {
		r.Report("Version", "Kubernetes %s is newer than this library knows, and is passed on as it is. Check that EKS offers it.", minor)
	}
})

var keyUnfit = clusterRules.Add(check.Clusters.Error("key-unfit", "A KMS key of another region, or an asymmetric one"), func(r check.Reporter, c *spec.Cluster) {
	checkKeyRegion(r, "EncryptionKey", c.EncryptionKey, c.Env)
	if key := c.OwnKey; key != nil && key.KeySpec != "" && key.KeySpec != "SYMMETRIC_DEFAULT" {
		r.Report("EncryptionKey", "the key is %s, and EKS needs a symmetric one. Remove its KeySpec.", key.KeySpec)
	}
})

var _ = clusterRules.Add(check.Clusters.Warning("key-not-retained", "An encryption key that is deleted with its stack"), func(r check.Reporter, c *spec.Cluster) {
	if c.OwnKey != nil && !c.OwnKey.Retained {
		r.Report("EncryptionKey", "the key is deleted with its stack, and a cluster cannot recover from that. Give it RemovalPolicy_RETAIN.")
	}
})

var _ = clusterRules.Add(check.IAM.Warning("role-shared", "The control plane's role for nodes"), func(r check.Reporter, c *spec.Cluster) {
	if arn := c.ExistingRole.Value(); arn != "" && arn == c.NodeRole.Existing.Value() && !token.IsPlaceholder(arn) {
		r.Report("NodeRole", "the nodes would run under the control plane's role, with all its permissions, which EKS may refuse. Give them another.")
	}
})

func checkClusterIAM(l *check.List, c *spec.Cluster) {
	if c.AuthenticationMode == spec.AuthConfigMap {
		l.Report(needsAccessEntries, "AuthenticationMode", "a new cluster admits its nodes through access entries. Use AuthAPI or AuthAPIAndConfigMap.")
	}
	for i, admin := range c.Admins {
		checkPrincipal(l, check.Index("Admins", i), admin)
	}
	checkDistinct(l, "Admins", c.Admins)
	checkExistingRole(l, c.ExistingRole)
	checkSameAccount(l, "ExistingRole", c.ExistingRole.Value(), c.Env)
	checkBoundary(l, c.PermissionsBoundary, c.Env)
	RolePath(l, "RolePath", c.RolePath)
	check.Exclusive(l, "RoleManagedPolicies", len(c.RoleManagedPolicies) > 0, "an existing role", c.ExistingRole.Given())
	for i, policy := range c.RoleManagedPolicies {
		checkManagedPolicy(l, check.Index("RoleManagedPolicies", i), policy)
		checkSameAccount(l.Lenient(), check.Index("RoleManagedPolicies", i), policy, c.Env)
	}
	checkSharedRole(partsOf(l, c.InApp).In("NodeRole"), &c.NodeRole)
}

var retentionPeriods = []int{1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557, 2922, 3288, 3653}

func checkLogs(l *check.List, c spec.Logs) {
	check.Exclusive(l, "Types", len(c.Types) > 0, "Disabled", c.Disabled)
	check.Exclusive(l, "NoLogGroup", c.NoLogGroup, "RetentionDays or RetainOnDelete, which belong to the group", c.RetentionDays != 0 || c.RetainOnDelete)
	for i, logType := range c.Types {
		check.OneOf(l, check.Index("Types", i), cmp.Or(logType, "(empty)"), spec.LogTypes...)
	}
	Retention(l, c.RetentionDays)
}

// Retention checks how long a log group keeps its events.
func Retention(l *check.List, days int) {
	if days != 0 && days != spec.KeepForever && !slices.Contains(retentionPeriods, days) {
		l.Report(check.UnknownValue, "RetentionDays", "CloudWatch does not offer %d days. Use eks.KeepForever or one of %v.", days, retentionPeriods)
	}
}

// What IAM, SSM and CloudWatch Logs accept, which is less than EC2 does.
var portableTag = regexp.MustCompile(`^[\p{L}\p{Z}\p{N}_.:/=+@-]*$`)

func checkPortableTags(l *check.List, tags map[string]string, holders string) {
	check.Tags(l, "Tags", tags)
	for _, key := range check.SortedKeys(tags) {
		if value := tags[key]; value == "" || !portableTag.MatchString(token.Strip(key+value)) {
			l.Report(check.InvalidTags, check.Key("Tags", key), "%s refuse this tag. Give it a value, and use only letters, digits, spaces and _.:/=+@-.", holders)
		}
	}
}

func checkCoreAddons(l *check.List, c *spec.Cluster) {
	a, in := &c.CoreAddons, partsOf(l, c.InApp).In("CoreAddons")
	checkCoreAddon(in.In("VpcCNI"), &a.VpcCNI)
	checkCoreAddon(in.In("KubeProxy"), &a.KubeProxy)
	checkCoreAddon(in.In("PodIdentityAgent"), &a.PodIdentityAgent)
	check.Exclusive(in, "VpcCNIRole", a.VpcCNIRole, "a role in VpcCNI", a.VpcCNI.HasRole())
	check.Exclusive(in, "VpcCNIRole", a.VpcCNIRole, "VpcCNI.ClearPodIdentities", a.VpcCNI.ClearPodIdentities)
	check.Exclusive(in, "VpcCNIRole", a.VpcCNIRole, "disabling VpcCNI or PodIdentityAgent", a.VpcCNI.Disabled || a.PodIdentityAgent.Disabled)
	check.Exclusive(l, "Windows", c.Windows, "disabling CoreAddons.VpcCNI, which holds its setting", a.VpcCNI.Disabled)
	if c.Windows && c.IPFamily == spec.IPv6 {
		l.Report(ipv6Unsupported, "Windows", "Windows nodes do not support IPv6. Use IPv4.")
	}
	if _, err := c.CNIConfiguration("", nil); err != nil {
		in.Report(check.SettingsSyntax, "VpcCNI.Configuration", "Windows and PodNetwork add settings to it, which needs its text at synthesis. Give a literal JSON or YAML object.")
	}
}

func checkCoreAddon(l *check.List, a *spec.CoreAddon) {
	check.Exclusive(l, "Disabled", a.Disabled, "the add-on's settings", a.HasSettings())
	Addon(l, &a.Addon)
}
