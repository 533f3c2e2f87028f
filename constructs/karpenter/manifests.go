package karpenter

import (
	"slices"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/values"
	"github.com/ekskit/ekskit/internal/yamldoc"
)

type manifest struct {
	kind, name string
	nodeClass  string // of a NodePool
	tree       values.Tree
}

func readSpec(l *check.List, raw string) values.Tree {
	return values.Check(l, "Spec", raw, yamldoc.Kubectl)
}

// newManifest lays the user's spec over the typed one. A null stays: Kubernetes takes it as a field that is not set.
func newManifest(apiVersion, kind, name string, typed, overrides values.Tree) manifest {
	return manifest{kind: kind, name: name, tree: values.Tree{
		"apiVersion": apiVersion, "kind": kind, "metadata": values.Tree{"name": name}, "spec": values.Merge(typed, overrides),
	}}
}

func (k *Karpenter) renderManifests(pl plan) {
	for _, name := range check.SortedKeys(pl.spec.NodeClasses) {
		k.classes = append(k.classes, classManifest(name, pl.spec.NodeClasses[name], pl.machines[name], k.installer.Cluster.Name(), k.profileName))
	}
	for _, name := range check.SortedKeys(pl.spec.NodePools) {
		k.pools = append(k.pools, poolManifest(name, pl.spec.NodePools[name]))
	}
}

// Manifests returns the NodeClasses and NodePools as YAML documents with no tokens. Without Kubectl, synthesis warns
// unless you call Manifests, because nothing else would apply the documents.
func (k *Karpenter) Manifests() string {
	k.manifestsTaken = true
	var trees []values.Tree
	for _, m := range slices.Concat(k.classes, k.pools) {
		trees = append(trees, m.tree)
	}
	return k.installer.ForGitOps(trees...)
}
