package karpenter

import (
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2/awseksv2"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/ekskit/ekskit/constructs/internal/controller"
	"github.com/ekskit/ekskit/constructs/internal/instancetags"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/spec"
	"github.com/ekskit/ekskit/internal/values"
	"github.com/ekskit/ekskit/internal/yamldoc"
)

type manifest struct {
	kind, name string
	nodeClass  string // of a NodePool
	tree       values.Tree
	applied    awseksv2.KubernetesManifest // nil without Kubectl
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

// manifests is the classes and pools of a construct.
type manifests struct {
	classes, pools []manifest
	// used is set once something applies them, or the user has taken their text.
	used      bool
	textTaken bool
}

func (m *manifests) unused() bool { return len(m.classes)+len(m.pools) > 0 && !m.used }

func (m *manifests) addPools(pools map[string]*spec.NodePool, classGroup, classKind string) {
	for _, name := range check.SortedKeys(pools) {
		m.pools = append(m.pools, poolManifest(name, pools[name], classGroup, classKind))
	}
}

// apply puts each pool after its class, so that on destroy a class outlives its nodes. It returns the pools.
func (m *manifests) apply(i *controller.Installer, after ...constructs.IDependable) (pools []awseksv2.KubernetesManifest) {
	m.used = true
	apply := func(object manifest) awseksv2.KubernetesManifest {
		applied := i.Apply(object.kind+"-"+object.name, object.tree)
		applied.Node().AddDependency(after...)
		return applied
	}
	classes := map[string]awseksv2.KubernetesManifest{}
	for at, class := range m.classes {
		classes[class.name] = apply(class)
		m.classes[at].applied = classes[class.name]
	}
	for _, pool := range m.pools {
		applied := apply(pool)
		if class, ours := classes[pool.nodeClass]; ours {
			applied.Node().AddDependency(class)
		}
		pools = append(pools, applied)
	}
	return pools
}

func (m *manifests) text(i *controller.Installer) string {
	m.used, m.textTaken = true, true
	var trees []values.Tree
	for _, object := range slices.Concat(m.classes, m.pools) {
		trees = append(trees, object.tree)
	}
	return i.ForGitOps(trees...)
}

func (k *Karpenter) renderManifests(pl plan) {
	for _, name := range check.SortedKeys(pl.spec.NodeClasses) {
		takePin(&k.installer, name, pl.spec.NodeClasses[name])
		k.manifests.classes = append(k.manifests.classes, classManifest(name, pl.spec.NodeClasses[name], pl.machines[name], k.installer.Cluster.Name(), k.profileName))
	}
	if k.installer.Cluster.PrefixDelegation() {
		for _, pool := range pl.spec.NodePools {
			keepToPrefixes(pool)
		}
	}
	k.manifests.addPools(pl.spec.NodePools, nodeClassGroup, nodeClassKind)
	if k.manifests.inheritTags(&k.installer); len(k.manifests.classes) == 0 {
		instancetags.CannotReach(k.installer.Site, "their classes are not among NodeClasses. Put the tags in spec.tags of each EC2NodeClass, and acknowledge this.")
	}
}

// Manifests returns the NodeClasses and NodePools as YAML documents with no tokens. Without Kubectl, synthesis warns
// unless you call Manifests, because nothing else would apply the documents.
func (k *Karpenter) Manifests() string { return k.manifests.text(&k.installer) }
