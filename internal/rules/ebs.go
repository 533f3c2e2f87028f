package rules

import (
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/spec"
)

var ebsRules check.Set[spec.EBS]

// EBS judges the default class and the policy of the EBS driver.
func EBS(l *check.List, e spec.EBS) {
	if e.KeyArn != "" {
		ARN(l, "DefaultClassKeyArn", e.KeyArn, "kms", "key/", e.Env)
		if !e.HasKubectl && !e.GitOps && !e.NoDefaultClass {
			l.Report(check.Required, "Kubectl", "is missing, and the add-on's own class takes no key. Set it, or move DefaultClassKeyArn to KeyArns and create the class yourself.")
		}
	}
	check.Exclusive(l, "NoDefaultClass", e.NoDefaultClass, "Kubectl or DefaultClassKeyArn, which are for the class", e.HasKubectl || e.KeyArn != "")
	check.Exclusive(l, "Kubectl", e.HasKubectl, "defaultStorageClass in Addon.Configuration, which is a second default class", e.AsksForOwnClass)
	if !e.NoDefaultClass && !e.HasKubectl && isAddonBefore(e.Version, "1.31.0") {
		ForVersion(l, e.Pinned).Report(check.ConflictingProps, "Addon.Version", "the add-on %s has no setting for a default class. Use v1.31.0 or later, or set Kubectl or NoDefaultClass.", e.Version)
	}
	ebsRules.Run(l, e)
}

var _ = ebsRules.Add(check.Addons.Warning("class-unencrypted", "The EBS add-on's own default StorageClass, which does not ask for encryption"), func(r check.Reporter, e spec.EBS) {
	if !e.NoDefaultClass && !e.HasKubectl && !e.GitOps && e.KeyArn == "" {
		r.Report("Kubectl", "the add-on's own default StorageClass cannot ask for encryption, so its volumes are encrypted only if the account has EBS encryption by default. Set Kubectl for an encrypted class, set NoDefaultClass, or acknowledge this if the account has that.")
	}
})

var _ = ebsRules.Add(check.Addons.Warning("ebs-tag-missing", "`ClusterVolumes` with an EBS driver before 1.58"), func(r check.Reporter, e spec.EBS) {
	if e.OnlyThisCluster && isAddonBefore(e.Version, "1.58.0") {
		r.Report("Volumes", "the driver %s does not tag its volumes with the cluster's name, so this policy would let it create none. Use v1.58.0 or later.", e.Version)
	}
})
