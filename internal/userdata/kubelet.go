package userdata

import (
	"math"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ekskit/ekskit/internal/ami"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/kube"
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

// checkKubelet refuses what would keep kubelet from starting, which EKS only reports as nodes that did not join.
func checkKubelet(l *check.List, k Kubelet) {
	check.Between(l, "MaxPods", k.MaxPods, 1, math.MaxInt32)
	checkAmounts(l, "KubeReserved", k.KubeReserved, reservable, false)
	checkAmounts(l, "SystemReserved", k.SystemReserved, reservable, false)
	checkAmounts(l, "EvictionHard", k.EvictionHard, evictionSignals, true)
	for i, address := range k.ClusterDNS {
		if ip, err := netip.ParseAddr(address); (err != nil || ip.Zone() != "") && !token.In(address) {
			l.Report(check.KubeletSetting, check.Index("ClusterDNS", i), "%q is not an IP address. Give one such as 169.254.20.10.", address)
		}
	}
	for i, flag := range k.Flags {
		switch field := check.Index("Flags", i); {
		case flag == "" || !utf8.ValidString(flag) || strings.ContainsFunc(flag, func(r rune) bool { return r < ' ' }):
			l.Report(check.KubeletSetting, field, "%q is not one line of text. Write --name=value, one to an element.", flag)
		case !flagPattern.MatchString(flag) && token.Strip(flag) != "":
			l.Report(check.SettingsDoubtful, field, "%q may not be one flag, and kubelet does not start with one that it cannot read. Write --name=value, one to an element.", flag)
		}
	}
}

func checkAmounts(l *check.List, field string, amounts map[string]string, keys []string, percentages bool) {
	for _, key := range check.SortedKeys(amounts) {
		switch amount := amounts[key]; {
		case token.IsPlaceholder(key):
		case !slices.Contains(keys, key):
			l.Report(check.KubeletSetting, check.Key(field, key), "kubelet does not know this key. Use one of %s.", strings.Join(keys, ", "))
		case token.In(amount), kube.IsQuantity(amount), percentages && percentage.MatchString(amount):
		default:
			l.Report(check.KubeletSetting, check.Key(field, key), "%q is not an amount. Write one such as 250m or 1Gi.", amount)
		}
	}
}

// checkEviction warns of hard thresholds that leave a signal out, which kubelet then turns off. Only AL2023's nodeadm
// lays them over the image's own, and not even that for a flag.
func checkEviction(l *check.List, family ami.Family, in Input) {
	warn := func(field, thresholds string) {
		missing := slices.DeleteFunc([]string{"memory.available", "nodefs.available"}, func(signal string) bool { return strings.Contains(thresholds, signal) })
		if len(missing) > 0 {
			l.Report(check.EvictionPartial, field, "kubelet turns off every hard eviction signal that this leaves out, so nothing would guard %s. Give all that you want; EKS's Amazon Linux images use memory.available 100Mi, nodefs.available 10 percent and nodefs.inodesFree 5 percent.",
				strings.Join(missing, " or "))
		}
	}
	for i, flag := range in.Kubelet.Flags {
		if strings.HasPrefix(flag, "--eviction-hard=") && !token.In(flag) {
			warn(check.Index("Kubelet.Flags", i), flag)
		}
	}
	switch {
	case family != ami.AL2023 && len(in.Kubelet.EvictionHard) > 0:
		warn("Kubelet.EvictionHard", pairs(in.Kubelet.EvictionHard, "<")+in.BottlerocketSettings)
	case strings.Contains(in.BottlerocketSettings, "eviction-hard"):
		warn(settingsField, in.BottlerocketSettings)
	}
}
