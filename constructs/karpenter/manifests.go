package karpenter

import (
	"slices"

	"github.com/ekskit/ekskit/constructs/internal/controller"
	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/contract"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/token"
	"github.com/ekskit/ekskit/internal/values"
	"github.com/ekskit/ekskit/internal/yamldoc"
)

type manifest struct {
	kind, name string
	nodeClass  string // of a NodePool
	tree       values.Tree
}

func checkSpec(l *check.List, raw string) {
	if spec := values.Check(l, "Spec", raw, yamldoc.Kubectl); values.Has(spec, "spec") || values.Has(spec, "apiVersion") {
		l.Report(check.SettingsDoubtful, "Spec", "looks like a whole manifest, whose fields Karpenter does not read there. Give only what is under its spec.")
	}
}

// readSpec is for a spec whose problems checkSpec reports.
func readSpec(raw string) values.Tree { return values.Read(raw, yamldoc.Kubectl).Tree }

// newManifest lays the user's spec over the typed one. A null stays: Kubernetes takes it as a field that is not set.
func newManifest(apiVersion, kind, name string, spec, overrides values.Tree) manifest {
	return manifest{kind: kind, name: name, tree: values.Tree{
		"apiVersion": apiVersion, "kind": kind, "metadata": values.Tree{"name": name}, "spec": values.Merge(spec, overrides),
	}}
}

func (p Props) checkManifests(l *check.List, cluster kube.Minor) {
	for _, name := range check.SortedKeys(p.NodeClasses) {
		in := l.In(check.Key("NodeClasses", name))
		checkManifestName(in, name)
		p.NodeClasses[name].check(in)
		p.NodeClasses[name].checkFit(in, cluster, p.NodeRole.Windows)
	}
	for _, name := range check.SortedKeys(p.NodePools) {
		in, pool := l.In(check.Key("NodePools", name)), p.NodePools[name]
		checkManifestName(in, name)
		pool.check(in)
		if _, ours := p.NodeClasses[pool.nodeClass()]; !ours {
			in.Report(check.NodeClassUnknown, "NodeClass", "%q is not in NodeClasses, and the pool launches nothing unless the cluster has it. Add it there.", pool.nodeClass())
		}
	}
}

// Karpenter puts both kinds of name in labels.
func checkManifestName(l *check.List, name string) {
	if (!kube.IsSubdomain(name) || !kube.IsLabelValue(name)) && !token.IsPlaceholder(name) {
		l.Report(check.KubernetesName, "", "this cannot name the object. Use a literal of 1 to 63 lower-case letters, digits, and inner hyphens and dots.")
	}
}

func (k *Karpenter) renderManifests(p Props) {
	discovers := false
	for _, name := range check.SortedKeys(p.NodeClasses) {
		class := p.NodeClasses[name]
		k.classes = append(k.classes, class.manifest(name, k.cluster.Name(), k.profileName))
		discovers = discovers || class.discoversSubnets()
	}
	for _, name := range check.SortedKeys(p.NodePools) {
		k.pools = append(k.pools, p.NodePools[name].manifest(name))
	}
	k.site.Later(func(l *check.List) {
		if len(k.classes)+len(k.pools) > 0 && k.chart == nil && !k.manifestsTaken {
			l.Report(check.ManifestsUnused, "Kubectl", "is not set, so nothing applies NodePools and NodeClasses. Set it, or take them from Manifests().")
		}
		if traits, known := cdkapp.First[contract.Traits](k.site, k.cluster.Name()); discovers && known && !traits.Value.DiscoveryTags {
			l.Report(check.SubnetsUntagged, "NodeClasses", "the cluster's VPC is your own, so its subnets may lack the tag %s that a class looks for. Add the tag, or set SubnetIDs.", discoveryTag)
		}
	})
}

// Manifests returns the NodeClasses and NodePools as YAML documents with no tokens. Without Kubectl, synthesis warns
// unless you call Manifests, because nothing else would apply the documents.
func (k *Karpenter) Manifests() string {
	k.manifestsTaken = true
	var trees []values.Tree
	for _, m := range slices.Concat(k.classes, k.pools) {
		trees = append(trees, m.tree)
	}
	return controller.ForGitOps(k.site, trees...)
}
