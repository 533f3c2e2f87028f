package hazards

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/cfn"
)

var (
	objectRemovedRule   = declare("object-removed", "Warning", varies, "A Kubernetes object leaves the manifests, or gets another kind, name or namespace")
	objectImmutableRule = declare("object-immutable", "Fails", theDeploy, "A field changes that Kubernetes does not let change, such as a StorageClass's parameters or a Deployment's selector")
)

// object is a Kubernetes object in a manifest.
type object struct {
	cfn.Value
	manifest                     *resource
	group, kind, namespace, name string
}

func (o *object) key() string {
	return strings.Join([]string{o.manifest.text("ClusterName"), o.group, o.kind, cmp.Or(o.namespace, "default"), o.name}, " ")
}

func (o *object) title() string {
	return short(o.kind + " " + strings.TrimPrefix(o.namespace+"/"+o.name, "/"))
}

// objects returns what a manifest holds, and nil for one that cannot be read.
func (r *resource) objects() []*object {
	if r.Type != manifestKind || r.parsed != nil {
		return r.parsed
	}
	var found []*object
	for _, entry := range r.get("Manifest").Document().Items() {
		items := []cfn.Value{entry}
		if entry.Field("kind").String() == "List" {
			items = entry.Field("items").Items()
		}
		for _, item := range items {
			if item.Kind() != cfn.Object {
				return nil
			}
			version := item.Field("apiVersion").String()
			found = append(found, &object{
				item, r, version[:max(strings.LastIndex(version, "/"), 0)], item.Field("kind").String(), item.Get("metadata.namespace").String(), item.Get("metadata.name").String(),
			})
		}
	}
	r.parsed = found
	return found
}

func (c *comparison) manifests() {
	type inManifest struct {
		manifest *resource
		key      string
	}
	var nearest, deployed cfn.Index[*object]
	holds := map[inManifest]*object{}
	for _, r := range slices.Concat(c.before.byKind[manifestKind], c.after.byKind[manifestKind]) {
		for _, o := range r.objects() {
			if holds[inManifest{r, o.key()}] = o; !r.stack.side.isAfter {
				deployed.Add(o.key(), r.Stack, o)
				continue
			}
			if nearest.Add(o.key(), r.Stack, o); deployed.Nearest(r.Stack, o.key()) == nil {
				c.overwrittenObject(o)
			}
		}
	}
	for _, old := range c.installsOf(manifestKind) {
		updated := old.counterpart
		if len(old.objects()) == 0 || updated != nil && len(updated.objects()) == 0 && updated.get("Manifest").Kind() == cfn.Unknown {
			continue // what cannot be read stays unjudged
		}
		old.judge("Manifest", "ClusterName")
		for _, o := range old.objects() {
			switch same, twin := holds[inManifest{updated, o.key()}], nearest.Nearest(old.Stack, o.key()); {
			case same != nil:
				c.objectUpdated(o, same)
			case twin != nil && holds[inManifest{twin.manifest.counterpart, o.key()}] == nil:
				c.objectMoved(o, twin)
			case !old.stack.isUnpaired() && (updated != nil || !old.isRetained()):
				c.objectRemoved(o)
			}
		}
		old.settled = old.settled && updated == nil || updated == nil && !old.stack.isUnpaired()
	}
}

func (c *comparison) objectMoved(old, twin *object) {
	// CDK's handler uses `kubectl create` for a new manifest, unless it may overwrite, and `kubectl apply` for an update.
	overwrites := twin.manifest.counterpart != nil || twin.manifest.text("Overwrite") == "true"
	if overwrites && old.manifest.counterpart != nil && !old.isPruned() {
		c.objectUpdated(old, twin)
		return
	}
	c.reportMove(old.manifest, twin.manifest, "The "+old.title(), overwrites)
}

// prunable lists the kinds that `kubectl apply --prune` deletes by default. CDK's handler names no others.
var prunable = []string{
	"ConfigMap", "CronJob", "DaemonSet", "Deployment", "Endpoints", "Ingress", "Job", "Namespace", "PersistentVolume", "PersistentVolumeClaim",
	"Pod", "ReplicaSet", "ReplicationController", "Secret", "Service", "StatefulSet",
}

// isPruned reports whether the object is deleted when it leaves a manifest that stays.
func (o *object) isPruned() bool {
	return o.manifest.counterpart.text("PruneLabel") != "" && slices.Contains(prunable, o.kind)
}

func (c *comparison) objectRemoved(old *object) {
	at, deleted := old.manifest.place, old.manifest.counterpart == nil || old.isPruned()
	switch {
	case old.isPool():
		c.poolRemoved(old, deleted)
	case old.isAWSAuth() && deleted:
		c.awsAuthRemoved(old)
	case !deleted:
		c.reportFor(old.stake(), objectRemovedRule, Warning, at, fmt.Sprintf("The %s leaves its manifest, and stays in the cluster with nothing to manage it.", old.title()),
			"Delete it yourself once nothing uses it.")
	default:
		more := map[string]string{
			"Namespace": ", with all that is in it", "CustomResourceDefinition": ", with every object of its kind",
			"PersistentVolumeClaim": ", and its volume may be deleted too", "EC2NodeClass": ". Pools that name it launch no more nodes, and the deletion waits until their nodes are gone",
		}[old.kind]
		c.reportFor(old.stake(), objectRemovedRule, Warning, at, fmt.Sprintf("The %s is deleted%s.", old.title(), more),
			"Move what uses it first. To keep it, deploy a removal policy of Retain on its manifest first.")
	}
}

func (o *object) stake() Stake {
	switch {
	case o.isPool(), o.isClass():
		return nodes
	case o.group == "storage.k8s.io", strings.HasPrefix(o.kind, "PersistentVolume"):
		return storage
	case o.group == "rbac.authorization.k8s.io", o.kind == "ServiceAccount", o.isAWSAuth():
		return access
	case o.group == "networking.k8s.io", o.kind == "Service", o.kind == "ENIConfig":
		return network
	}
	return workloads
}

// immutableFields follows the validation in Kubernetes 1.34 and in Karpenter's CRDs.
var immutableFields = map[string][]string{
	"apps Deployment":             {"spec.selector"},
	"apps DaemonSet":              {"spec.selector"},
	"apps StatefulSet":            {"spec.selector", "spec.serviceName", "spec.volumeClaimTemplates"},
	"batch Job":                   {"spec.template"},
	"storage.k8s.io StorageClass": {"provisioner", "parameters"},
	"karpenter.sh NodePool":       {"spec.template.spec.nodeClassRef.group", "spec.template.spec.nodeClassRef.kind"},

	"rbac.authorization.k8s.io RoleBinding":        {"roleRef.kind", "roleRef.name"},
	"rbac.authorization.k8s.io ClusterRoleBinding": {"roleRef.kind", "roleRef.name"},
}

func (c *comparison) objectUpdated(old, updated *object) {
	paths := slices.DeleteFunc(cfn.Diff(old.Value, updated.Value), func(path string) bool {
		return isUnder(path, []string{"metadata.labels"}) && !strings.Contains(path, "pod-security.kubernetes.io/enforce")
	})
	fixed := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !isUnder(path, immutableFields[old.group+" "+old.kind]) })
	switch {
	case len(fixed) > 0 && !slices.Contains(paths, "apiVersion"):
		c.report(objectImmutableRule, Fails, updated.manifest.place, fmt.Sprintf("Kubernetes refuses the change to %s in the %s.", listed(fixed), old.title()),
			"Add the object under a new name, and remove the old one later.")
		return
	case old.isPool(), old.isClass():
		paths = c.drift(old, updated, paths)
	case old.isAWSAuth():
		paths = c.awsAuthUpdated(old, updated, paths)
	case old.isApplication():
		return
	}
	if len(paths) > 0 {
		c.reportFor(old.stake(), unjudgedChangeRule, Warning, updated.manifest.place, fmt.Sprintf("No rule judges the change to %s in the %s.", describe(paths, old.Value, updated.Value), old.title()), checkSteps)
	}
}

// isApplication holds for a workload or its settings, outside the namespaces in which a cluster's own parts run.
func (o *object) isApplication() bool {
	isSystem := strings.HasSuffix(o.namespace, "-system") || hasAnyPrefix(o.namespace, "kube-", "amazon-", "aws-") || slices.ContainsFunc(
		[]string{"karpenter", "autoscaler", "cert-manager", "external-", "ingress"}, func(word string) bool { return strings.Contains(o.namespace+" "+o.name, word) })
	return !isSystem && slices.Contains([]string{"Deployment", "StatefulSet", "CronJob", "Job", "Pod", "ConfigMap", "Secret", "HorizontalPodAutoscaler"}, o.kind)
}
