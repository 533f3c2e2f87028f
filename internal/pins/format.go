package pins

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/osfamily"
	"github.com/ekskit/ekskit/internal/spec"
	"github.com/ekskit/ekskit/internal/text"
)

// Format is the format that this release writes, and the newest that it reads.
const Format = 1

const (
	runAgain   = "run `" + Command + "`"
	deleteLine = "Delete the line and " + runAgain + "."
)

// Encode returns the text of a file, sorted and with one pin to a line.
func (s Set) Encode() []byte {
	clusters := map[string]map[string]map[Kind]map[string]string{}
	for key, value := range s {
		within(within(within(clusters, key.Cluster), key.Kubernetes.String()), key.Kind)[key.Name] = value
	}
	encoded, _ := json.MarshalIndent(clusters, "  ", "  ") // it has only strings
	return fmt.Appendf(nil, "{\n  \"format\": %d,\n  \"clusters\": %s\n}\n", Format, encoded)
}

func within[K, L comparable, V any](outer map[K]map[L]V, key K) map[L]V {
	if outer[key] == nil {
		outer[key] = map[L]V{}
	}
	return outer[key]
}

// Parse reads the text of a file. An error begins with the line. A blank file has no pins.
func Parse(content []byte) (Set, error) {
	set, source := Set{}, text.Clean(string(content))
	if strings.TrimSpace(source) == "" {
		return set, nil
	}
	root, err := parseJSON(source)
	if err != nil {
		return nil, err
	}
	if err := checkFormat(root); err != nil {
		return nil, err
	}
	return set, root.each(func(section node) error {
		switch section.key {
		case "format":
			return nil
		case "clusters":
			return section.each(set.readCluster)
		}
		return section.unknown("format", "clusters")
	})
}

// checkFormat comes first, because a newer format may have any keys.
func checkFormat(root node) error {
	at := slices.IndexFunc(root.members, func(n node) bool { return n.key == "format" })
	if at < 0 {
		return root.errorf("there is no key \"format\", so this is not a file of pins. Give Pins another path, or add \"format\": %d.", Format)
	}
	switch format, _ := root.members[at].value.(float64); {
	case format > Format:
		return root.members[at].errorf("format %v is newer than this ekskit, which reads format %d. Upgrade ekskit.", format, Format)
	case format != Format:
		return root.members[at].errorf("the format is not a known number. Write \"format\": %d.", Format)
	}
	return nil
}

func (s Set) readCluster(cluster node) error {
	if !kube.IsEKSName(cluster.key, spec.MaxClusterName) {
		return cluster.errorf("%.120q is not a cluster's name. Write the Name of the cluster.", cluster.key)
	}
	return cluster.each(func(version node) error {
		minor := kube.ParseMinor(version.key)
		if minor == 0 {
			return version.errorf("%.80q is not a Kubernetes version. Write one such as \"1.35\".", version.key)
		}
		return version.each(func(section node) error {
			kind := Kind(section.key)
			if kind != Addon && kind != Image {
				return section.unknown(string(Addon), string(Image))
			}
			return section.each(func(pin node) error { return s.readPin(Key{cluster.key, minor, kind, pin.key}, pin) })
		})
	})
}

func (s Set) readPin(key Key, pin node) error {
	value, isText := pin.value.(string)
	switch {
	case key.Kind == Addon && !kube.IsEKSName(key.Name, 100):
		return pin.errorf("%.120q is not an add-on's name. %s", key.Name, deleteLine)
	case key.Kind == Image && key.image().ReleaseParameter(key.Kubernetes) == "":
		return pin.errorf("%.80q is not an AMI type that this ekskit pins. %s", key.Name, text.Suggest(key.Name, pinnedTypes(), "Delete the line, or upgrade ekskit."))
	case !isText:
		return pin.errorf("the pin of %s is not a string. %s", key.Name, deleteLine)
	case !key.accepts(value):
		return pin.errorf("%.80q is not %s. Correct it, or delete the line and %s.", value, key.form(), runAgain)
	}
	s[key] = value
	return nil
}

func pinnedTypes() []string {
	types := map[string]bool{}
	for _, image := range osfamily.Images() {
		if image.Family() != osfamily.Windows {
			types[image.Type] = true
		}
	}
	return check.SortedKeys(types)
}

func (k Key) image() osfamily.Image { return osfamily.ParseType(k.Name) }

// accepts reports whether a value has the form of this pin. Such a value raises no error in the prop that it fills.
func (k Key) accepts(value string) bool {
	if k.Kind == Addon {
		return spec.AddonVersion.MatchString(value)
	}
	return k.image().IsRelease(k.Kubernetes, value)
}

func (k Key) form() string {
	switch {
	case k.Kind == Addon:
		return "a version of the add-on " + k.Name + ", such as v1.12.4-eksbuild.1"
	case k.image().Family().ReleaseNamesKubernetes:
		return fmt.Sprintf("a release of %s for Kubernetes %s, such as %[2]s.2-20260714", k.Name, k.Kubernetes)
	}
	return "a release of " + k.Name + " with its commit, such as 1.50.0-0a1b2c3d"
}
