package rules

import (
	"cmp"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/machine"
	"github.com/ekskit/ekskit/internal/osfamily"
	"github.com/ekskit/ekskit/internal/token"
)

var (
	reservable      = []string{"cpu", "memory", "ephemeral-storage", "pid"}
	evictionSignals = []string{
		"memory.available", "allocatableMemory.available", "pid.available", "nodefs.available", "nodefs.inodesFree",
		"imagefs.available", "imagefs.inodesFree", "containerfs.available", "containerfs.inodesFree",
	}
	percentage  = regexp.MustCompile(`^(100|\d{1,2}(\.\d+)?)%$`)
	flagPattern = regexp.MustCompile(`^--?[a-z][a-z0-9-]*(=.*)?$`)
)

// EKS reports what keeps kubelet from starting only as nodes that did not join.
var _ = nodeRules.Add(check.KubeletSetting, func(r check.Reporter, n node) {
	k := n.Kubelet
	checkAmounts(r, "Kubelet.KubeReserved", k.KubeReserved, reservable, false)
	checkAmounts(r, "Kubelet.SystemReserved", k.SystemReserved, reservable, false)
	checkAmounts(r, "Kubelet.EvictionHard", k.EvictionHard, evictionSignals, true)
	for i, address := range k.ClusterDNS {
		if ip, err := netip.ParseAddr(address); (err != nil || ip.Zone() != "") && !token.In(address) {
			r.Report(check.Index("Kubelet.ClusterDNS", i), "%q is not the IP address of a DNS server. Give one such as 169.254.20.10.", address)
		}
	}
	for i, flag := range k.Flags {
		if !isOneLine(flag) {
			r.Report(check.Index("Kubelet.Flags", i), "%q is not one line of text. Write --name=value, one to an element.", flag)
		}
	}
})

func isOneLine(flag string) bool {
	return flag != "" && utf8.ValidString(flag) && !strings.ContainsFunc(flag, func(r rune) bool { return r < ' ' })
}

func checkAmounts(r check.Reporter, field string, amounts map[string]string, keys []string, percentages bool) {
	for _, key := range check.SortedKeys(amounts) {
		switch amount := amounts[key]; {
		case token.IsPlaceholder(key) || strings.Contains(key, token.Unknown):
		case !slices.Contains(keys, key):
			r.Report(check.Key(field, key), "kubelet does not know this key. Use one of %s.", strings.Join(keys, ", "))
		case token.In(amount), kube.IsQuantity(amount), percentages && percentage.MatchString(amount):
		default:
			r.Report(check.Key(field, key), "%q is not an amount. Write one such as 250m or 1Gi.", amount)
		}
	}
}

var _ = nodeRules.Add(check.SettingsDoubtful, func(r check.Reporter, n node) {
	for i, flag := range n.Kubelet.Flags {
		if isOneLine(flag) && !flagPattern.MatchString(flag) && token.Strip(flag) != "" {
			r.Report(check.Index("Kubelet.Flags", i), "%q may not be one flag, and kubelet does not start with one that it cannot read. Write --name=value, one to an element.", flag)
		}
	}
})

var _ = nodeRules.Add(check.Nodes.Warning("max-pods-overridden", "`MaxPods` on EKS's AL2023 image"), func(r check.Reporter, n node) {
	// A flag wins over the configuration that EKS writes.
	if n.Kubelet.MaxPods > 0 && n.Flag == "" && n.Plan.Bootstrapper == osfamily.ByEKS && n.Plan.Image.Family() == osfamily.AL2023 {
		r.Report("Kubelet.MaxPods", "EKS sets maxPods itself on its AL2023 image, and reports differ on which value wins. Check a node, or set ImageID.")
	}
})

// kubelet turns off the hard thresholds that a flag, or a configuration that is not merged, leaves out.
var _ = machineRules.Add(check.Nodes.Warning("eviction-partial", "Hard eviction thresholds that turn memory or disk eviction off"), func(r check.Reporter, plan *machine.Plan) {
	for _, byFlag := range []bool{true, false} {
		var first *osfamily.Settings
		missing := []string{"memory.available", "nodefs.available"}
		for i, s := range plan.Settings {
			if given := s.Kubelet.EvictionHard; len(given) > 0 && (s.Flag != "") == byFlag && (byFlag || !plan.Image.Family().MergesEviction) {
				first = cmp.Or(first, &plan.Settings[i])
				missing = slices.DeleteFunc(missing, func(signal string) bool {
					return given[signal] != "" || slices.ContainsFunc(check.SortedKeys(given), token.In)
				})
			}
		}
		if first != nil && len(missing) > 0 {
			r.From(first.Origin).Report("Kubelet.EvictionHard", "kubelet turns off every hard eviction signal that this leaves out, so nothing would guard %s. Give all that you want; EKS's Amazon Linux images use memory.available 100Mi, nodefs.available 10 percent and nodefs.inodesFree 5 percent.",
				strings.Join(missing, " or "))
		}
	}
})
