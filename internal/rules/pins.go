package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/facts"
	"github.com/ekskit/ekskit/internal/pins"
)

// PinsFile is raised for a file that exists and cannot be used.
var PinsFile = check.Clusters.Error("pins-file", "A file of [pins](pins.md) that is damaged, or of a newer format")

const updatePins = "Run `" + pins.Command + "`, and commit the file."

var _ = onFact(check.Clusters.Warning("pins-missing", "[Pins](pins.md) that a stack wants, and the file lacks"), func(r check.Reporter, lacking *facts.LackingPins) {
	switch names := listPins(lacking, false); {
	case names == "":
	case lacking.File.Exists:
		r.Report("Pins", "%s has no pin of the cluster %s for %s, so AWS chooses. %s", lacking.Prop, lacking.Name, names, updatePins)
	default:
		r.Report("Pins", "%s does not exist, so the cluster %s has no pin for %s, and AWS chooses. %s", lacking.Prop, lacking.Name, names, updatePins)
	}
})

var _ = onFact(check.Clusters.Warning("pins-other-minor", "[Pins](pins.md) that the file has only for another Kubernetes version"), func(r check.Reporter, lacking *facts.LackingPins) {
	if names := listPins(lacking, true); names != "" {
		r.Report("Pins", "%s has pins of the cluster %s for another Kubernetes version, which are not used: %s. %s", lacking.Prop, lacking.Name, names, updatePins)
	}
})

// listPins names the lacking pins that the file has for another minor, or those that it has for none.
func listPins(lacking *facts.LackingPins, ofOtherMinor bool) string {
	var versions []string
	names := map[string][]string{}
	for _, key := range slices.Compact(slices.SortedFunc(slices.Values(lacking.Wanted), pins.Key.Compare)) {
		other, found := lacking.File.Pins.Nearest(key)
		if found != ofOtherMinor {
			continue
		}
		version := fmt.Sprintf("Kubernetes %s", key.Kubernetes)
		if found {
			version = fmt.Sprintf("pinned for %s, needed for %s", other.Kubernetes, key.Kubernetes)
		}
		if names[version] == nil {
			versions = append(versions, version)
		}
		names[version] = append(names[version], key.Name)
	}
	for i, version := range versions {
		versions[i] = strings.Join(names[version], ", ") + " (" + version + ")"
	}
	return strings.Join(versions, "; ")
}

// ForVersion returns a list for what follows from a version. If that is a pin, an error would stop the app, and with
// it the update that is the fix.
func ForVersion(l *check.List, pinned bool) *check.List {
	if pinned {
		return l.Lenient()
	}
	return l
}
