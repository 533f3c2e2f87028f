package karpenter

import (
	"encoding/json"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseksv2"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"github.com/ekskit/ekskit/internal/values"
)

// When Helm 4 installs the controller's chart, it applies that chart's own copies of the CRDs over the CRD chart's,
// where Helm 3 skipped them. Both applies have the field manager "helm", so the second removes Helm's ownership
// metadata and resets the conversion webhook. CDK's handler ignores SkipCrds, hence the patches in this file.
// An upgrade of the controller leaves the CRDs alone, so each patch is needed only once.
//
// The patches are children of the charts, so that whatever depends on a chart also waits for them.

const (
	managedByLabel             = "app.kubernetes.io/managed-by"
	releaseNameAnnotation      = "meta.helm.sh/release-name"
	releaseNamespaceAnnotation = "meta.helm.sh/release-namespace"

	// bundledWebhookNamespace is fixed in the controller chart's copies.
	bundledWebhookNamespace = "kube-system"
)

// keepCRDOwnership acts before the controller's chart, since a repair after it would not run when that chart fails.
// From 4.3, Helm does not uninstall a CRD without the metadata, and no Helm installs over one.
func (k *Karpenter) keepCRDOwnership() {
	owned := values.Tree{"metadata": values.Tree{
		"labels":      values.Tree{managedByLabel: "Helm"},
		"annotations": values.Tree{releaseNameAnnotation: crdRelease, releaseNamespaceAnnotation: k.installer.Namespace},
	}}
	// An apply leaves a field that a second manager has. Writing the value that a field already holds does not make
	// one its manager, so the entry is added directly.
	type field = map[string]struct{}
	shared := values.Tree{"op": "add", "path": "/metadata/managedFields/-", "value": values.Tree{
		"manager": "ekskit", "operation": "Apply", "apiVersion": "apiextensions.k8s.io/v1", "fieldsType": "FieldsV1",
		"fieldsV1": values.Tree{"f:metadata": map[string]field{
			"f:labels":      {"f:" + managedByLabel: {}},
			"f:annotations": {"f:" + releaseNameAnnotation: {}, "f:" + releaseNamespaceAnnotation: {}},
		}},
	}}
	release := k.crdChart.Node().DefaultChild()
	for _, crd := range k.release.CRDs() {
		scope := newCRDScope(k.crdChart, crd)
		// This matters only where Helm 4 has already removed the metadata. It comes first because a manager of a
		// missing field would conflict with the CRD chart's next upgrade.
		restore := k.patchCRD(scope, "Restore", crd, awseksv2.PatchType_MERGE, owned)
		restore.Node().AddDependency(release)
		k.jsonPatchCRD(scope, "Share", crd, shared).Node().AddDependency(restore)
	}
}

// restoreWebhookNamespace acts after the controller's chart, which would fail on a value that another manager has.
func (k *Karpenter) restoreWebhookNamespace() {
	if !k.release.HasConversionWebhook() || k.installer.Namespace == bundledWebhookNamespace {
		return
	}
	service := values.Tree{"service": values.Tree{"namespace": k.installer.Namespace}}
	conversion := values.Tree{"spec": values.Tree{"conversion": values.Tree{"webhook": values.Tree{"clientConfig": service}}}}
	release := k.chart.Node().DefaultChild()
	for _, crd := range k.release.CRDs() {
		k.patchCRD(newCRDScope(k.chart, crd), "Webhook", crd, awseksv2.PatchType_MERGE, conversion).Node().AddDependency(release)
	}
}

func newCRDScope(chart awseksv2.HelmChart, crd string) constructs.Construct {
	plural, _, _ := strings.Cut(crd, ".")
	return constructs.NewConstruct(chart, &plural)
}

// patchCRD retains the patch: there is nothing to undo, and a delete would fail on a CRD that a downgrade has removed.
func (k *Karpenter) patchCRD(scope constructs.Construct, id, crd string, kind awseksv2.PatchType, patch values.Tree) awseksv2.KubernetesPatch {
	return awseksv2.NewKubernetesPatch(scope, &id, &awseksv2.KubernetesPatchProps{
		Cluster: k.installer.Kubectl, ResourceName: jsii.String("customresourcedefinition/" + crd),
		PatchType: kind, ApplyPatch: &patch, RestorePatch: &values.Tree{}, RemovalPolicy: awscdk.RemovalPolicy_RETAIN,
	})
}

// jsonPatchCRD goes through the escape hatch, because a JSON patch is a list and CDK's props take only a map.
func (k *Karpenter) jsonPatchCRD(scope constructs.Construct, id, crd string, operation values.Tree) awseksv2.KubernetesPatch {
	operations, err := json.Marshal([]values.Tree{operation})
	if err != nil {
		panic(err) // the operation is made of constants
	}
	patch := k.patchCRD(scope, id, crd, awseksv2.PatchType_JSON, values.Tree{})
	resource := patch.Node().DefaultChild().Node().DefaultChild().(awscdk.CfnResource)
	resource.AddPropertyOverride(jsii.String("ApplyPatchJson"), string(operations))
	resource.AddPropertyOverride(jsii.String("RestorePatchJson"), "[]")
	return patch
}
