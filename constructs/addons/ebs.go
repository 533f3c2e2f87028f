package addons

import (
	"cmp"
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2/awseksv2"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/findings"
	"github.com/ekskit/ekskit/constructs/kubectl"
	"github.com/ekskit/ekskit/internal/catalog"
	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/facts"
	"github.com/ekskit/ekskit/internal/rules"
	"github.com/ekskit/ekskit/internal/spec"
	"github.com/ekskit/ekskit/internal/values"
)

// EBSProps describes the EBS CSI driver. The zero value has a default gp3 StorageClass.
type EBSProps struct {
	// Volumes is which volumes and snapshots the driver may use. Default: DriverVolumes in a stack of the aws partition or
	// with no region, and AnyVolumes elsewhere, where the newer policies may not exist. In place, but the driver can no
	// longer attach the volumes that a narrower choice leaves out: tag them first.
	Volumes EBSVolumes
	// KeyArns lists your own KMS keys that StorageClasses may name. Default: none. In place.
	KeyArns []string

	// Kubectl creates the default class, named gp3, with encryption, using the stack's shared function. Default: the add-on
	// creates ebs-csi-default-sc, which encrypts only if the account has EBS encryption by default, and synthesis warns. In
	// place; volumes keep the class that they have.
	Kubectl *kubectl.Props
	// DefaultClassKeyArn is the KMS key of the default class, which the driver is granted too. It needs Kubectl or GitOps.
	// Default: the account's key for EBS. Create-only, because Kubernetes rejects a change to a class's parameters.
	DefaultClassKeyArn string
	// NoDefaultClass creates no StorageClass. Default: false. In place.
	NoDefaultClass bool

	// Identity is how the controller gets its role.
	Identity Identity
	// Addon is the settings of the add-on.
	Addon AddonOptions
}

// EBSVolumes chooses among the driver's AWS managed policies.
type EBSVolumes string

// The volumes and snapshots that the driver may use.
const (
	// DriverVolumes is those that the driver of any cluster has created, or that have the tag ebs.csi.aws.com/cluster=true.
	DriverVolumes EBSVolumes = "driver"
	// ClusterVolumes is those whose tag ebs.csi.aws.com/cluster-name names this cluster. The driver sets it from 1.58.
	ClusterVolumes EBSVolumes = "cluster"
	// AnyVolumes is all of the account's.
	AnyVolumes EBSVolumes = "any"
)

// Validate returns every error that can be found without an app or the cluster.
func (p EBSProps) Validate() error { return check.Props(p, EBSProps.check) }

// Findings returns the errors of Validate and the warnings, as values.
func (p EBSProps) Findings() []findings.Finding {
	return check.Found[findings.Finding](p, EBSProps.check)
}

func (p EBSProps) check(l *check.List) { p.judge(alone(l)) }

func (p EBSProps) judge(j judge) values.Tree {
	check.OneOf(j.List, "Volumes", p.Volumes, DriverVolumes, ClusterVolumes, AnyVolumes)
	j.keys(p.KeyArns)
	rules.ExpectForm(j.List, "DefaultClassKeyArn", j.reader.Form(p.DefaultClassKeyArn), spec.ARNForm)
	settings := j.addon(p.Addon)
	ownClass, _ := values.Get(settings, "defaultStorageClass.enabled")
	version, isPin := p.Addon.version(j.pin)
	rules.EBS(j.List, spec.EBS{
		Env: j.reader.Env, KeyArn: p.DefaultClassKeyArn, NoDefaultClass: p.NoDefaultClass, HasKubectl: p.Kubectl != nil, GitOps: p.Addon.GitOps,
		Version: version, Pinned: isPin, OnlyThisCluster: p.Volumes == ClusterVolumes, AsksForOwnClass: ownClass == true,
	})
	if p.Kubectl != nil {
		check.AddPublic(j.parts.In("Kubectl"), p.Kubectl.Findings())
	}
	j.identity(p.Identity)
	return settings
}

func (p EBSProps) options() chartOptions { return chartOptions{kubectl: p.Kubectl} }

func (p EBSProps) managedPolicy(env spec.Env) string {
	switch {
	case p.Volumes == ClusterVolumes:
		return catalog.EBSClusterVolumePolicy
	case p.Volumes == AnyVolumes, p.Volumes == "" && cmp.Or(env.Partition(), "aws") != "aws":
		return catalog.EBSAnyVolumePolicy
	}
	return catalog.EBSDriverVolumePolicy
}

// class returns the fields that a StorageClass and an entry of the chart's storageClasses share, and the metadata.
func (p EBSProps) class() (fields, metadata values.Tree) {
	parameters := values.Tree{"type": "gp3", "encrypted": "true"}
	if p.DefaultClassKeyArn != "" {
		parameters["kmsKeyId"] = p.DefaultClassKeyArn
	}
	return values.Tree{"parameters": parameters, "volumeBindingMode": "WaitForFirstConsumer", "allowVolumeExpansion": true},
		values.Tree{"name": "gp3", "annotations": values.Tree{"storageclass.kubernetes.io/is-default-class": "true"}}
}

// EBS is the EBS CSI driver.
type EBS struct {
	Controller
	class awseksv2.KubernetesManifest
}

// NewEBS defines the driver of EBS volumes, and a default StorageClass. Volumes outlive the cluster unless their claims are
// deleted first.
func NewEBS(scope constructs.Construct, id string, cluster eks.ICluster, props *EBSProps) *EBS {
	c := &EBS{}
	p := begin(c, scope, id, cluster, catalog.Find(catalog.EBS), props)
	i := &c.installer
	managed, keys := p.managedPolicy(i.Site.Stack.Env), slices.DeleteFunc(append([]string{p.DefaultClassKeyArn}, p.KeyArns...), func(arn string) bool { return arn == "" })
	c.addIdentity(p.Identity, catalog.EBSPolicy(c.scope(), managed, spec.Distinct(keys)), managed)
	c.declareGrants(p.Identity, "KeyArns", keys)
	s := settings{chart: values.Tree{"controller": values.Tree{"k8sTagClusterId": i.Cluster.Name()}}}
	if p.Volumes == ClusterVolumes && c.usesIRSA { // the policy reads a tag that Pod Identity would put on the session
		cdkapp.TagAll(i.Identity, map[string]string{"eks-cluster-name": i.Cluster.Name()})
	}
	switch fields, metadata := p.class(); {
	case p.NoDefaultClass:
	case p.Kubectl == nil:
		s.addon, s.chart["storageClasses"] = values.At("defaultStorageClass.enabled", true), []values.Tree{values.Merge(fields, metadata)}
	default:
		c.addKubectl(*p.Kubectl)
		c.class = i.Apply("DefaultClass", values.Merge(fields, values.Tree{"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": metadata, "provisioner": "ebs.csi.aws.com"}))
		cdkapp.Declare(i.Site, &facts.Installed{Named: facts.Named{Cluster: i.Cluster.Name(), Name: spec.ManifestObject{APIVersion: "storage.k8s.io/v1", Kind: "StorageClass", Name: "gp3"}.Key()}})
	}
	c.installAddon(p.Addon, s)
	return c
}

// DefaultClass returns the manifest of the default StorageClass, or nil without Kubectl.
func (c *EBS) DefaultClass() awseksv2.KubernetesManifest { return c.class }
