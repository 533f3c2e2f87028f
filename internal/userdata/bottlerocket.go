package userdata

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/ekskit/ekskit/internal/check"
)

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

func renderBottlerocket(l *check.List, in Input) string {
	if len(in.Scripts) > 0 {
		l.Report(check.UserDataOS, "Scripts", "Bottlerocket has no shell and takes TOML settings. Use BottlerocketSettings, with a bootstrap container for commands.")
	}
	if len(in.Kubelet.Flags) > 0 {
		l.Report(check.UserDataOS, "Kubelet.Flags", "Bottlerocket takes no kubelet flags. Use BottlerocketSettings, under settings.kubernetes.")
	}
	document := userSettings(l, in.BottlerocketSettings)
	if generated := generatedSettings(in); len(generated) > 0 {
		if in.Join != nil && len(in.Kubelet.ClusterDNS) == 0 && hasOwnDNS(document) {
			delete(generated, "cluster-dns-ip") // only a default
		}
		merge(l, document, table{"settings": table{"kubernetes": generated}}, "")
	}
	if len(document) == 0 {
		return ""
	}
	if in.Join == nil {
		checkMergeable(l, document, "")
	}
	data, err := toml.Marshal(document)
	if err != nil {
		l.Report(check.UserDataSyntax, settingsField, "cannot be written as TOML again. Simplify it.")
	}
	return string(data)
}

func hasOwnDNS(document table) bool {
	settings, _ := document["settings"].(table)
	kubernetes, _ := settings["kubernetes"].(table)
	return kubernetes["cluster-dns-ip"] != nil
}

func userSettings(l *check.List, source string) table {
	document := table{}
	if len(source) > ec2Limit*4 { // generous, because comments are dropped; and it bounds the nesting
		l.Report(check.UserDataSize, settingsField, "has %d bytes, and EC2 allows %d in all. Shorten it.", len(source), ec2Limit)
		return document
	}
	if err := toml.Unmarshal([]byte(source), &document); err != nil {
		l.Report(check.UserDataSyntax, settingsField, "%s", explainTOML(source, err))
		return table{}
	}
	if depth(document) > 16 {
		l.Report(check.UserDataSyntax, settingsField, "is nested deeper than any Bottlerocket setting. Check that this is the right file.")
		return table{}
	}
	for _, key := range check.SortedKeys(document) {
		if key != "settings" {
			l.Report(check.SettingsDoubtful, settingsField, "Bottlerocket ignores %.80q at the top. Put it under [settings].", key)
		}
	}
	check.Expanded(l, settingsField, firstUnexpanded(document))
	return document
}

func depth(value any) int {
	deepest := 0
	switch v := value.(type) {
	case table:
		for _, child := range v {
			deepest = max(deepest, depth(child))
		}
	case []any:
		for _, child := range v {
			deepest = max(deepest, depth(child))
		}
	}
	return deepest + 1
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
			l.Report(check.ConflictingProps, settingsField, "%s%s also follows from the nodegroup's other props. Set it in one place.", path, key)
		}
	}
}

var bareKey = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

// checkMergeable refuses the valid TOML that EKS cannot parse when it merges in its own settings.
func checkMergeable(l *check.List, value any, path string) {
	refuse := func(what string) {
		l.Report(check.TOMLUnsupported, settingsField, "%.120s has %s, which EKS cannot merge with its own settings. Rewrite it, or set ImageID so that nothing is merged.", path, what)
	}
	switch v := value.(type) {
	case string:
		// The encoder escapes a double quote only where a literal string will not do.
		if strings.Contains(v, `"`) && strings.ContainsFunc(v, func(r rune) bool { return r == '\'' || r < ' ' && r != '\t' || r == 0x7f }) {
			refuse("quotes that need escaping")
		}
	case []any:
		if slices.ContainsFunc(v, func(e any) bool { return fmt.Sprintf("%T", e) != fmt.Sprintf("%T", v[0]) }) {
			refuse("values of mixed types")
		}
		for _, element := range v {
			checkMergeable(l, element, path)
		}
	case table:
		for _, key := range check.SortedKeys(v) {
			if strings.ContainsAny(key, `"'`) {
				refuse("a key with quotes in it")
			} else if needsHeader(v[key]) && !bareKey.MatchString(key) {
				refuse(fmt.Sprintf("a table named %.80q that needs quotes", key))
			}
			checkMergeable(l, v[key], strings.TrimPrefix(path+"."+key, "."))
		}
	}
}

func needsHeader(value any) bool {
	if list, ok := value.([]any); ok && len(list) > 0 {
		value = list[0]
	}
	_, isTable := value.(table)
	return isTable
}
