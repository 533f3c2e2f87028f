package synth_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/assert"

	"github.com/ekskit/ekskit/constructs/karpenter"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

const kubePatch = "Custom::AWSCDK-EKS-KubernetesPatch"

// patchedCRDs returns the plural names of the CRDs that the patches with an id part change.
func patchedCRDs(template st.Template, idPart string) (plurals []string) {
	for _, patch := range template.All(kubePatch) {
		if strings.Contains(patch.ID, idPart) {
			plural, _, _ := strings.Cut(strings.TrimPrefix(patch.Text("ResourceName"), "customresourcedefinition/"), ".")
			plurals = append(plurals, plural)
		}
	}
	return plurals
}

func TestKarpenterPatchesTheCRDsOfItsRelease(t *testing.T) {
	const core, newest = "ec2nodeclasses nodeclaims nodepools", "capacitybuffers ec2nodeclasses nodeclaims nodeoverlays nodepools"
	for _, c := range []struct{ version, policy, namespace, owned, webhooks string }{
		{version: "0.31.4", policy: "0.32"},
		{version: "0.32.10", namespace: "karpenter", owned: "awsnodetemplates ec2nodeclasses machines nodeclaims nodepools provisioners"},
		{version: "0.37.0", namespace: "karpenter", owned: core},
		{version: "0.37.1", namespace: "karpenter", owned: core, webhooks: core},
		{version: "1.0.14", owned: core},
		{version: "1.0.14", namespace: "karpenter", owned: core, webhooks: core},
		{version: "1.6.8", namespace: "karpenter", owned: core},
		{version: "1.7.0", owned: "ec2nodeclasses nodeclaims nodeoverlays nodepools"},
		{version: "1.13.1", policy: "1.14", owned: "ec2nodeclasses nodeclaims nodeoverlays nodepools"},
		{version: "1.14.0", owned: newest},
		{version: "1.99.0", policy: "1.14", owned: newest},
	} {
		app, _ := karpenterApp(t, "1.30", karpenter.Props{Version: c.version, PolicyVersion: c.policy, Namespace: c.namespace, IRSA: true, Kubectl: withKubectl()})
		template := st.Synth(t, app).Templates["karpenter"]
		for idPart, want := range map[string]string{"Restore": c.owned, "Share": c.owned, "Webhook": c.webhooks} {
			assert.ElementsMatch(t, strings.Fields(want), patchedCRDs(template, idPart), "%s of %s in %q", idPart, c.version, c.namespace)
		}
	}
}

func TestKarpenterPatchesSurroundTheController(t *testing.T) {
	app, k := karpenterApp(t, "1.30", karpenter.Props{
		Version: "1.0.14", Namespace: "nodes", Kubectl: withKubectl(),
		NodeClasses: map[string]karpenter.NodeClass{"default": {ImageAlias: "al2023@v20260714"}},
	})
	awscdk.NewCfnWaitConditionHandle(k, jsii.String("Users"), nil).Node().AddDependency(k.Chart())
	template := st.Synth(t, app).Templates["karpenter"]
	crds, chart := template.One(t, helmChart, "Crds"), template.One(t, helmChart, "KarpenterChart")
	for _, plural := range []string{"ec2nodeclasses", "nodeclaims", "nodepools"} {
		restore, share, webhook := template.One(t, kubePatch, plural+"Restore"), template.One(t, kubePatch, plural+"Share"), template.One(t, kubePatch, plural+"Webhook")
		order := []st.Resource{crds, restore, share, chart, webhook, template.One(t, kubeManifest)}
		for i, later := range order[1:] {
			assert.True(t, template.ComesAfter(later, order[i]), "%s after %s", later.ID, order[i].ID)
		}
		assert.True(t, template.ComesAfter(template.One(t, "CloudFormation::WaitConditionHandle"), webhook), "what waits for the chart waits for its webhook")

		assert.JSONEq(t, fmt.Sprintf(`{"metadata": {"labels": {"app.kubernetes.io/managed-by": "Helm"},
			"annotations": {"meta.helm.sh/release-name": %q, "meta.helm.sh/release-namespace": "nodes"}}}`, crds.Text("Release")), restore.Text("ApplyPatchJson"))
		assert.JSONEq(t, `{"spec": {"conversion": {"webhook": {"clientConfig": {"service": {"namespace": "nodes"}}}}}}`, webhook.Text("ApplyPatchJson"))
		assert.JSONEq(t, `[{"op": "add", "path": "/metadata/managedFields/-", "value": {
			"manager": "ekskit", "operation": "Apply", "apiVersion": "apiextensions.k8s.io/v1", "fieldsType": "FieldsV1",
			"fieldsV1": {"f:metadata": {"f:labels": {"f:app.kubernetes.io/managed-by": {}},
				"f:annotations": {"f:meta.helm.sh/release-name": {}, "f:meta.helm.sh/release-namespace": {}}}}}}]`, share.Text("ApplyPatchJson"))
		assert.Equal(t, []string{"merge", "json", "merge"}, []string{restore.Text("PatchType"), share.Text("PatchType"), webhook.Text("PatchType")})
		assert.Equal(t, []string{"{}", "[]", "{}"}, []string{restore.Text("RestorePatchJson"), share.Text("RestorePatchJson"), webhook.Text("RestorePatchJson")})
	}

	for _, patch := range template.All(kubePatch) {
		assert.Equal(t, "Retain", patch.DeletionPolicy, patch.ID)
	}
}

// docs/karpenter.md gives this way out for a future release that drops a CRD.
func TestKarpenterPatchesOfOneCRDCanBeRemoved(t *testing.T) {
	app, k := karpenterApp(t, "1.35", karpenter.Props{Version: "1.99.0", PolicyVersion: "1.14", Kubectl: withKubectl()})
	k.CRDChart().Node().TryRemoveChild(jsii.String("capacitybuffers"))
	template := st.Synth(t, app).Templates["karpenter"]
	assert.NotContains(t, template.Text, "capacitybuffers")
	assert.Len(t, template.All(kubePatch), 8)
}
