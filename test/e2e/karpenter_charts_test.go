package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// karpenterKinds is what each release's charts define. It is kept apart from the library's own list.
var karpenterKinds = map[string][]crdKind{
	"1.0.14": {ec2NodeClass, nodeClaim, nodePool},
	"1.12.2": {ec2NodeClass, nodeClaim, nodeOverlay, nodePool},
	"1.14.1": {capacityBuffer, ec2NodeClass, nodeClaim, nodeOverlay, nodePool},
}

const releaseWithWebhook = "1.0.14"

type crdKind struct{ kind, plural, group string }

var (
	capacityBuffer = crdKind{"CapacityBuffer", "capacitybuffers", "autoscaling.x-k8s.io"}
	ec2NodeClass   = crdKind{"EC2NodeClass", "ec2nodeclasses", "karpenter.k8s.aws"}
	nodeClaim      = crdKind{"NodeClaim", "nodeclaims", "karpenter.sh"}
	nodeOverlay    = crdKind{"NodeOverlay", "nodeoverlays", "karpenter.sh"}
	nodePool       = crdKind{"NodePool", "nodepools", "karpenter.sh"}
)

func (k crdKind) name() string { return k.plural + "." + k.group }

// definition has a schema that takes any object and differs by release, so that an upgrade has something to change.
func (k crdKind) definition(release, webhookNamespace string) string {
	definition := fmt.Sprintf(`apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %s}
spec:
  group: %s
  names: {kind: %s, plural: %s}
  scope: Cluster
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, description: %q, x-kubernetes-preserve-unknown-fields: true}
`, k.name(), k.group, k.kind, k.plural, release)
	if release != releaseWithWebhook {
		return definition
	}
	return definition + fmt.Sprintf(`  conversion:
    strategy: Webhook
    webhook:
      conversionReviewVersions: [v1]
      clientConfig:
        service: {name: karpenter, namespace: %q, port: 8443}
`, webhookNamespace)
}

// unreadyDeployment never becomes ready, since the test's cluster has no nodes.
const unreadyDeployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: karpenter}
spec:
  selector: {matchLabels: {app: karpenter}}
  template:
    metadata: {labels: {app: karpenter}}
    spec: {containers: [{name: controller, image: none}]}
`

// writeKarpenterCharts returns a folder of small charts with the layout of Karpenter's: karpenter-crd has the CRDs
// as templates, and karpenter has them again in its crds folder, with the webhook fixed to kube-system.
// The controller of each stuck release never becomes ready.
func writeKarpenterCharts(t *testing.T, stuck ...string) string {
	t.Helper()
	dir := t.TempDir()
	write := func(content string, path ...string) {
		file := filepath.Join(dir, filepath.Join(path...))
		require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o700))
		require.NoError(t, os.WriteFile(file, []byte(content), 0o600))
	}
	for release, kinds := range karpenterKinds {
		for _, chart := range []string{"karpenter", "karpenter-crd"} {
			write(fmt.Sprintf("{apiVersion: v2, name: %s, version: %s}", chart, release), release, chart, "Chart.yaml")
		}
		write("apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: {{ .Values.serviceAccount.name }}", release, "karpenter", "templates", "account.yaml")
		for _, kind := range kinds {
			write(kind.definition(release, "{{ .Values.webhook.serviceNamespace }}"), release, "karpenter-crd", "templates", kind.plural+".yaml")
			write(kind.definition(release, "kube-system"), release, "karpenter", "crds", kind.plural+".yaml")
		}
	}
	for _, release := range stuck {
		write(unreadyDeployment, release, "karpenter", "templates", "deployment.yaml")
	}
	return dir
}
