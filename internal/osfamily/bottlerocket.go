package osfamily

import (
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/token"
	"github.com/ekskit/ekskit/internal/values"
)

// Bottlerocket has no shell, and is configured in TOML.
var Bottlerocket = &Family{
	Name: "BOTTLEROCKET",
	AMITypes: []string{
		"BOTTLEROCKET_x86_64", "BOTTLEROCKET_x86_64_FIPS", "BOTTLEROCKET_x86_64_NVIDIA", "BOTTLEROCKET_x86_64_NVIDIA_FIPS",
		"BOTTLEROCKET_ARM_64", "BOTTLEROCKET_ARM_64_FIPS", "BOTTLEROCKET_ARM_64_NVIDIA", "BOTTLEROCKET_ARM_64_NVIDIA_FIPS",
	},
	Aliases:    map[string]Alias{"bottlerocket": {"BOTTLEROCKET", "Bottlerocket"}},
	variantFor: map[Accelerator]Accelerator{Neuron: ""},
	DataDevice: "/dev/xvdb", DataGiB: 20, OSDevice: RootDevice, OSGiB: 4,
	render: renderBottlerocket, read: readBottlerocket, parameter: bottlerocketParameter,
}

// A managed nodegroup's release ends in a commit, which the parameter's name lacks.
var bottlerocketRelease = regexp.MustCompile(`^v?(\d+\.\d+\.\d+)(-[0-9a-f]{7,12})?$`)

func bottlerocketParameter(image Image, minor kube.Minor, release string) string {
	variant, leaf := "aws-k8s-"+minor.String(), "latest"
	if image.Accelerator == NVIDIA {
		variant += "-nvidia"
	}
	if image.FIPS {
		variant += "-fips"
	}
	if release != "" {
		match := bottlerocketRelease.FindStringSubmatch(release)
		if match == nil {
			return ""
		}
		leaf = match[1]
	}
	return "/aws/service/bottlerocket/" + variant + "/" + image.LowerArch() + "/" + leaf + "/image_id"
}

// table is TOML whose shape the user decides.
type table = map[string]any

type bottlerocketKubernetes struct {
	ClusterName        string              `toml:"cluster-name,omitempty"`
	APIServer          string              `toml:"api-server,omitempty"`
	ClusterCertificate string              `toml:"cluster-certificate,omitempty"`
	ClusterDNS         []string            `toml:"cluster-dns-ip,omitempty"`
	MaxPods            int                 `toml:"max-pods,omitempty"`
	KubeReserved       map[string]string   `toml:"kube-reserved,omitempty"`
	SystemReserved     map[string]string   `toml:"system-reserved,omitempty"`
	EvictionHard       map[string]string   `toml:"eviction-hard,omitempty"`
	Labels             map[string]string   `toml:"node-labels,omitempty"`
	Taints             map[string][]string `toml:"node-taints,omitempty"`
}

const settingsField = "BottlerocketSettings"

func renderBottlerocket(l *check.List, in Input) (string, []Settings) {
	if len(in.Scripts) > 0 {
		l.Report(userDataOS, "Scripts", "Bottlerocket has no shell and takes TOML settings. Use BottlerocketSettings, with a bootstrap container for commands.")
	}
	if len(in.Kubelet.Flags) > 0 {
		l.Report(userDataOS, "Kubelet.Flags", "Bottlerocket takes no kubelet flags. Use BottlerocketSettings, under settings.kubernetes.")
	}
	document := readTOML(l, settingsField, in.BottlerocketSettings)
	raw := bottlerocketSettings(check.RawIn(settingsField), document)
	if generated := generatedSettings(in); len(generated) > 0 {
		if in.Join != nil && len(in.Kubelet.ClusterDNS) == 0 && hasOwnDNS(document) {
			delete(generated, "cluster-dns-ip") // only a default
		}
		merge(l, document, table{"settings": table{"kubernetes": generated}}, "")
	}
	if len(document) == 0 {
		return "", nil
	}
	if in.Join == nil {
		checkMergeable(l, settingsField, document, "")
	}
	data, err := toml.Marshal(document)
	if err != nil {
		l.Report(userDataSyntax, settingsField, "cannot be written as TOML again. Simplify it.")
	}
	return string(data), raw
}

func readBottlerocket(l *check.List, data UserData) []Settings {
	if mimeHeader.MatchString(strings.TrimSpace(data.Text)) {
		l.Report(userDataOS, "", mimeForBottlerocket)
		return nil
	}
	if token.In(tomlString.ReplaceAllString(data.Text, "")) {
		return nil // it becomes TOML only at deploy time
	}
	document := readTOML(l, "", data.Text)
	if data.Bootstrapper == ByEKS {
		checkMergeable(l, "", document, "")
	}
	return bottlerocketSettings(data.Origin, document)
}

func bottlerocketSettings(origin check.Origin, document table) []Settings {
	if len(document) == 0 {
		return nil
	}
	type kubernetes struct {
		ClusterName    string                      `json:"cluster-name"`
		ClusterDNS     values.OneOrMany            `json:"cluster-dns-ip"`
		MaxPods        int                         `json:"max-pods"`
		KubeReserved   map[string]values.Text      `json:"kube-reserved"`
		SystemReserved map[string]values.Text      `json:"system-reserved"`
		EvictionHard   map[string]values.Text      `json:"eviction-hard"`
		Labels         map[string]values.Text      `json:"node-labels"`
		Taints         map[string]values.OneOrMany `json:"node-taints"`
	}
	k := values.Decode[struct {
		Settings struct{ Kubernetes kubernetes }
	}](document).Settings.Kubernetes
	s := KubeletConfig{MaxPods: k.MaxPods, KubeReserved: k.KubeReserved, SystemReserved: k.SystemReserved, EvictionHard: k.EvictionHard, ClusterDNS: k.ClusterDNS}.Settings(origin)
	s.Labels, s.Join = values.Texts(k.Labels), &Join{Name: known(k.ClusterName)}
	for _, key := range check.SortedKeys(k.Taints) {
		for _, taint := range k.Taints[key] {
			if !token.In(key + taint) {
				s.Taints = append(s.Taints, kube.ParseTaint(key+"="+taint))
			}
		}
	}
	return []Settings{s}
}

func hasOwnDNS(document table) bool {
	settings, _ := document["settings"].(table)
	kubernetes, _ := settings["kubernetes"].(table)
	return kubernetes["cluster-dns-ip"] != nil
}

func generatedSettings(in Input) table {
	k := in.Kubelet
	settings := bottlerocketKubernetes{
		ClusterDNS: k.ClusterDNS, MaxPods: k.MaxPods,
		KubeReserved: k.KubeReserved, SystemReserved: k.SystemReserved, EvictionHard: k.EvictionHard,
	}
	if join := in.Join; join != nil {
		settings.ClusterName, settings.APIServer, settings.ClusterCertificate = join.Name, join.Endpoint, join.CertificateAuthority
		if len(k.ClusterDNS) == 0 && join.DNSAddress != "" {
			settings.ClusterDNS = []string{join.DNSAddress}
		}
		settings.Labels, settings.Taints = join.Labels, map[string][]string{}
		for _, taint := range join.Taints {
			settings.Taints[taint.Key] = append(settings.Taints[taint.Key], taint.Value+":"+taint.Effect)
		}
	}
	var generated table
	data, err := toml.Marshal(settings)
	if err != nil || toml.Unmarshal(data, &generated) != nil {
		return nil // only labels or taints that are refused elsewhere can cause this
	}
	return generated
}

func merge(l *check.List, into, from table, path string) {
	for _, key := range check.SortedKeys(from) {
		existing, taken := into[key]
		intoTable, bothTables := existing.(table)
		fromTable, isTable := from[key].(table)
		switch {
		case !taken:
			into[key] = from[key]
		case bothTables && isTable:
			merge(l, intoTable, fromTable, path+key+".")
		default:
			l.Report(check.ConflictingProps, settingsField, "%s%s also follows from the group's other props. Set it in one place.", path, key)
		}
	}
}
