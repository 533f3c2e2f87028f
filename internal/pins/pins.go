// Package pins reads, writes and resolves the file of add-on versions and image releases that users commit.
// Synthesis only reads the file, and records what it wanted of it. `ekskit update` resolves those wants.
package pins

import (
	"cmp"
	"maps"
	"slices"

	"github.com/ekskit/ekskit/internal/kube"
)

// Command is what users run to write the file.
const Command = "go tool ekskit update"

// Kind is a section of the file.
type Kind string

// The kinds of pin. An image goes by its AMI type.
const (
	Addon Kind = "addons"
	Image Kind = "images"
)

// Key names a pin. It has the minor, because a cluster's groups and apps do not all upgrade at once.
type Key struct {
	Cluster    string
	Kubernetes kube.Minor
	Kind       Kind
	Name       string
}

// Compare orders keys as the file does.
func (k Key) Compare(other Key) int {
	return cmp.Or(cmp.Compare(k.Cluster, other.Cluster), cmp.Compare(k.Kubernetes, other.Kubernetes), cmp.Compare(k.Kind, other.Kind), cmp.Compare(k.Name, other.Name))
}

// Set is the pins of one file.
type Set map[Key]string

// Keys returns the keys in the file's order.
func (s Set) Keys() []Key { return slices.SortedFunc(maps.Keys(s), Key.Compare) }

// Nearest returns the pin's key if the set has it. Otherwise it returns that of the same pin for the nearest older
// minor, or else for the nearest newer one.
func (s Set) Nearest(key Key) (nearest Key, found bool) {
	for _, other := range s.Keys() {
		if other.Cluster == key.Cluster && other.Kind == key.Kind && other.Name == key.Name && (!found || other.Kubernetes <= key.Kubernetes) {
			nearest, found = other, true
		}
	}
	return nearest, found
}
