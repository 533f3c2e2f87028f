package hazards

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/catalog"
	"github.com/ekskit/ekskit/internal/cfn"
	"github.com/ekskit/ekskit/internal/spec"
)

var (
	addonRemovedRule     = declare("addon-removed", "Warning", varies, "Any other add-on is removed, or one is left running unmanaged")
	addonRoleRemovedRule = declare("addon-role-removed", "Outage", access, "An add-on is removed with `PreserveOnDelete`, and the role that it runs under is deleted")
	addonVersionRule     = declare("addon-version-jumped", "Warning", varies, "An add-on goes back or to another major version, or the VPC CNI skips a minor version")
	cniReconfiguredRule  = declare("cni-reconfigured", "Warning", network, "The VPC CNI changes how pods get addresses or reach the network")
)

func addonStake(name string) Stake {
	switch {
	case catalog.Find(name).Networking:
		return network
	case name == catalog.PodIdentityAgent:
		return access
	case strings.HasSuffix(name, "-csi-driver"), name == "snapshot-controller":
		return storage
	}
	return workloads
}

func (c *comparison) addons() {
	for _, old := range c.installsOf(addonKind) {
		if c.isUninstalled(old) {
			c.addonRemoved(old)
		} else if old.stays() {
			c.addonVersion(old, old.text(addonVersionPath))
			if !slices.Contains(old.judged, settingsPath) {
				old.judge(c.cniSettings(old.get(settingsPath), old.counterpart)...)
			}
			c.addonRoles(old, old.counterpart)
		}
	}
	for _, added := range c.after.byKind[addonKind] { // it takes over the unmanaged copy, which has the defaults
		if added.counterpart == nil && added.joinsLiveCluster() && added.twin("installed", (*resource).installed) == nil {
			c.cniSettings(cfn.Value{}, added)
		}
	}
}

func (c *comparison) addonRemoved(old *resource) {
	name, stake := old.text("AddonName"), old.stake()
	preserved := old.text("PreserveOnDelete") == "true" || old.isRetained()
	switch old.settled = true; {
	case preserved && slices.ContainsFunc(old.podRoles(), (*resource).isDeleted): // EKS preserves the associations too
		c.report(addonRoleRemovedRule, Outage, old.place, fmt.Sprintf("The add-on %s is preserved, so its pods run on, bound to a role that this deploy deletes.", name),
			"Take the role off the add-on first (ClearPodIdentities), and remove the add-on in a later deploy. Or retain the role.")
	case preserved:
		c.reportFor(stake, addonRemovedRule, Warning, old.place, fmt.Sprintf("The add-on %s leaves the stack. Its pods run on, and nothing here updates them any more.", name),
			"Manage it in another way, or delete its objects yourself.")
	case stake == network:
		c.reportFor(stake, installRemovedRule, Outage, old.place, fmt.Sprintf("The add-on %s is uninstalled, and the cluster's network needs it.", name),
			"Deploy PreserveOnDelete first, or what takes its place.")
	default:
		loss := map[Stake]string{
			storage: " Its volumes can no longer be created, attached or mounted.",
			access:  " Pods that use Pod Identity lose their credentials.",
		}[stake]
		c.reportFor(stake, addonRemovedRule, Warning, old.place, fmt.Sprintf("The add-on %s is uninstalled.%s", short(name), loss),
			"Move what uses it first. To keep the software running, deploy PreserveOnDelete first.")
	}
	for _, role := range old.podRoles() {
		role.settled = role.settled || role.counterpart == nil && role.isForServiceAccounts()
	}
}

const addonVersionPath = "AddonVersion"

// addonVersion judges the move from the version was.
func (c *comparison) addonVersion(old *resource, was string) {
	updated := old.counterpart
	name, is := old.text("AddonName"), updated.text(addonVersionPath)
	from, to := catalog.ParseRelease(was), catalog.ParseRelease(is)
	cause, steps := "", "Read the release notes of the versions in between, and try it on another cluster first."
	switch {
	case was == is || is == "": // without a version, the live one stays
	case was == "" && name == catalog.VPCCNI:
		cause = fmt.Sprintf("The VPC CNI moves to %s from a version that the templates do not show. EKS supports one minor version at a time.", short(is))
		steps = "Pin the live version first; `aws eks describe-addon` shows it."
	case from == nil || to == nil:
		return
	case name == catalog.VPCCNI && from[0] == to[0] && max(to[1]-from[1], from[1]-to[1]) > 1:
		cause = fmt.Sprintf("The VPC CNI moves from %s to %s. EKS supports one minor version at a time, and has been seen to refuse more.", short(was), short(is))
		steps = "Deploy one minor version at a time."
	case from[0] != to[0] || slices.Compare(to, from) < 0:
		cause = fmt.Sprintf("The add-on %s moves from %s to %s, which may not understand its settings or objects.", name, short(was), short(is))
	}
	if old.judge(addonVersionPath); cause != "" {
		c.reportFor(old.stake(), addonVersionRule, Warning, updated.place, cause, steps)
	}
}

// cniSwitches says what follows from each setting, after the VPC CNI's README and EKS's guide. undone is for a return to
// the default, where that differs.
var cniSwitches = []struct{ path, byDefault, effect, undone string }{
	{
		spec.CustomNetworkingSetting, "false", "With custom networking, a node gives pods no address unless its zone has an ENIConfig. Running nodes keep their old addresses until they are replaced.",
		"New pods take addresses from their nodes' subnets again, which must have room. Running nodes keep their interfaces in the pods' subnets until they are replaced.",
	},
	{
		spec.PrefixDelegationSetting, "false", "Prefix delegation needs free /28 blocks in the subnets, and only new nodes get the matching maximum of pods.",
		"Running nodes keep their higher maximum of pods, and without prefixes lack the addresses for it.",
	},
	{"env.AWS_VPC_K8S_CNI_EXTERNALSNAT", "false", "External SNAT decides the source address of pods' traffic, and cuts pods in public subnets off from the internet.", ""},
	{"env.ENABLE_POD_ENI", "false", "Security groups for pods take a network interface from each node, and apply to new pods only.", ""},
	{"env.NETWORK_POLICY_ENFORCING_MODE", "standard", "In strict mode, a pod that no NetworkPolicy admits has no network.", ""},
	{"enableNetworkPolicy", "false", "The NetworkPolicies that the cluster already has begin or cease to be enforced.", ""},
}

const settingsPath = "ConfigurationValues"

// cniSettings returns the paths that it has judged.
func (c *comparison) cniSettings(oldSettings cfn.Value, updated *resource) (judged []string) {
	if updated.text("AddonName") != catalog.VPCCNI || oldSettings.Equal(updated.get(settingsPath)) {
		return nil
	}
	before, after := updated.Stack.Document(oldSettings), updated.document(settingsPath)
	for _, setting := range cniSwitches {
		was, is := before.Get(setting.path), after.Get(setting.path)
		if was.Kind() == cfn.Unknown || is.Kind() == cfn.Unknown {
			continue
		}
		if judged = append(judged, settingsPath+"."+setting.path); cmp.Or(was.String(), setting.byDefault) == cmp.Or(is.String(), setting.byDefault) {
			continue
		}
		if setting.path == spec.CustomNetworkingSetting {
			judged = append(judged, settingsPath+"."+spec.ENIConfigSetting, settingsPath+"."+spec.ENIConfigLabelSetting)
		}
		effect := setting.effect
		if cmp.Or(is.String(), setting.byDefault) == setting.byDefault {
			effect = cmp.Or(setting.undone, effect)
		}
		c.report(cniReconfiguredRule, Warning, updated.place, fmt.Sprintf("The VPC CNI's %s changes. %s", setting.path, effect),
			"Deploy what the setting needs first, then the setting, and then replace the nodes.")
	}
	return judged
}
