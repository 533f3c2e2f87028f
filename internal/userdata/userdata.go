// Package userdata renders the user data of EKS nodes. Findings name the nodegroup's props.
package userdata

import (
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ekskit/ekskit/internal/ami"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/text"
	"github.com/ekskit/ekskit/internal/token"
)

// Input is all that user data can say.
type Input struct {
	Scripts              []string
	Kubelet              Kubelet
	NodeConfig           string // AL2023: the user's own NodeConfig, as YAML
	BottlerocketSettings string // the user's own settings, as TOML

	// Join is set for a custom image, to which EKS adds nothing.
	Join *Join
	// Base64 returns a token that encodes text at deploy time. Only a check that discards the result may leave it nil.
	Base64 func(text string) string
}

// Join is what a node needs to join by itself.
type Join struct {
	Name, Endpoint, CertificateAuthority string
	ServiceCIDR, DNSAddress              string // only AL2023 and IPv6 cannot do without them
	IPv6                                 bool

	// EKS applies these only after the node has joined, and pods could slip in before.
	Labels map[string]string
	Taints []kube.Taint
}

// Kubelet is the kubelet settings that every operating system understands, and raw flags.
type Kubelet struct {
	MaxPods        int
	KubeReserved   map[string]string
	SystemReserved map[string]string
	EvictionHard   map[string]string
	ClusterDNS     []string
	Flags          []string
}

// IsZero reports whether nothing is set.
func (k Kubelet) IsZero() bool {
	return k.MaxPods == 0 && len(k.KubeReserved)+len(k.SystemReserved)+len(k.EvictionHard)+len(k.ClusterDNS)+len(k.Flags) == 0
}

const (
	ec2Limit = 16 * 1024
	// Room for the cluster's certificates, two of them during a rotation, and for EKS's own part.
	reserved = 4 * 1024
	// MaxSize is how much of EC2's limit is left for the user.
	MaxSize = ec2Limit - reserved
	maxText = 1 << 20
)

var renderers = map[ami.Family]func(*check.List, Input) string{
	ami.AL2023:       renderAL2023,
	ami.AL2:          renderAL2,
	ami.Bottlerocket: renderBottlerocket,
	ami.Windows:      renderWindows,
}

// Render returns the user data, or "" when there is nothing to say.
func Render(l *check.List, family ami.Family, in Input) string {
	own := l.In("")
	in = cleaned(own, in)
	checkKubelet(own.In("Kubelet"), in.Kubelet)
	if in.NodeConfig != "" && family != ami.AL2023 {
		own.Report(check.UserDataOS, "NodeConfig", "only AL2023 reads a NodeConfig. Remove it, or change OS.")
	}
	if in.BottlerocketSettings != "" && family != ami.Bottlerocket {
		own.Report(check.UserDataOS, "BottlerocketSettings", "only Bottlerocket reads these. Remove them, or set OS to eks.Bottlerocket.")
	}
	render, known := renderers[family]
	if own.Failed() || !known {
		return ""
	}
	checkEviction(l, family, in)
	deferredBytes, encode := 0, in.Base64
	in.Base64 = func(text string) string {
		deferredBytes += base64.StdEncoding.EncodedLen(len(token.Strip(text)))
		if encode == nil {
			return ""
		}
		return encode(text)
	}
	data := render(l, in)
	checkSize(l, len(token.Strip(data))+deferredBytes)
	return data
}

func checkSize(l *check.List, size int) {
	const fix = "Fetch large scripts at boot, or bake them into an image."
	switch {
	case size > ec2Limit:
		l.Report(check.UserDataSize, "", "the user data has %d bytes, and EC2 allows %d. %s", size, ec2Limit, fix)
	case size > MaxSize:
		l.Report(check.UserDataSizeLikely, "", "the user data has %d bytes. EC2 allows %d, of which the cluster's certificates and bootstrap may need %d. %s", size, ec2Limit, reserved, fix)
	}
}

func cleaned(l *check.List, in Input) Input {
	clean := func(field, s string) string {
		if len(s) > maxText {
			l.Report(check.UserDataSize, field, "has %d bytes, and EC2 allows %d in all. Check that this is the right file.", len(s), ec2Limit)
			return ""
		}
		if s = text.Clean(s); !utf8.ValidString(s) || strings.ContainsRune(s, 0) {
			l.Report(check.UserDataSyntax, field, "is not UTF-8 text. Save it as UTF-8.")
		}
		return s
	}
	scripts := make([]string, len(in.Scripts))
	for i, script := range in.Scripts {
		if scripts[i] = clean(check.Index("Scripts", i), script); strings.TrimSpace(scripts[i]) == "" && len(script) <= maxText {
			l.Report(check.Required, check.Index("Scripts", i), "is empty. Remove it or give it a script.")
		}
	}
	in.Scripts = scripts
	for _, settings := range []*string{&in.NodeConfig, &in.BottlerocketSettings} {
		if l.AwaitsLookup(*settings) && token.Only(*settings) {
			*settings = ""
		}
	}
	in.NodeConfig = clean("NodeConfig", in.NodeConfig)
	in.BottlerocketSettings = clean("BottlerocketSettings", in.BottlerocketSettings)
	return in
}

// refuseKubelet is for the images on which EKS runs the bootstrap itself and takes no settings.
func refuseKubelet(l *check.List, family ami.Family, in Input) {
	if in.Join == nil && !in.Kubelet.IsZero() {
		l.Report(check.UserDataOS, "Kubelet", "EKS starts kubelet on its own %s image and takes no settings for it. Set ImageID, or choose another OS.", family)
	}
}

// joinFlags returns the flags that register the node with its labels and taints.
func joinFlags(join *Join) []string {
	var flags []string
	if join == nil {
		return nil
	}
	if len(join.Labels) > 0 {
		flags = append(flags, "--node-labels="+pairs(join.Labels, "="))
	}
	if len(join.Taints) > 0 {
		taints := make([]string, len(join.Taints))
		for i, taint := range join.Taints {
			taints[i] = taint.String()
		}
		flags = append(flags, "--register-with-taints="+strings.Join(taints, ","))
	}
	return flags
}

// allFlags returns every setting as a flag, for the bootstrap scripts that take nothing else.
func allFlags(l *check.List, in Input) string {
	k := in.Kubelet
	flags := joinFlags(in.Join)
	for _, setting := range [][2]string{
		{"--max-pods", strings.TrimPrefix(strconv.Itoa(k.MaxPods), "0")},
		{"--kube-reserved", pairs(k.KubeReserved, "=")},
		{"--system-reserved", pairs(k.SystemReserved, "=")},
		{"--eviction-hard", pairs(k.EvictionHard, "<")},
		{"--cluster-dns", strings.Join(k.ClusterDNS, ",")},
	} {
		if setting[1] != "" {
			flags = append(flags, setting[0]+"="+setting[1])
		}
	}
	for i, flag := range k.Flags {
		if strings.ContainsAny(flag, " \t'\"") {
			l.Report(check.KubeletSetting, check.Index("Kubelet.Flags", i), "%q would be split or unquoted by this OS's bootstrap script. Remove its spaces and quotes.", flag)
		}
	}
	return strings.Join(append(flags, k.Flags...), " ")
}

func pairs(m map[string]string, operator string) string {
	var list []string
	for _, key := range check.SortedKeys(m) {
		list = append(list, fmt.Sprint(key, operator, m[key]))
	}
	return strings.Join(list, ",")
}
