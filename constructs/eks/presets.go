package eks

import (
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2"

	"github.com/ekskit/ekskit/internal/autoscaler"
	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/iamdoc"
)

// PolicyPreset is the permissions that a well-known workload needs, as in eksctl's withAddonPolicies.
type PolicyPreset string

// The presets. Four are AWS managed policies, which can be attached only in the stack that creates the role.
const (
	// PresetAutoscaler lets Cluster Autoscaler resize this cluster's nodegroups, including from zero.
	PresetAutoscaler PolicyPreset = "autoscaler"
	// PresetImageBuilder is AmazonEC2ContainerRegistryPowerUser.
	PresetImageBuilder PolicyPreset = "image-builder"
	// PresetEBS is AmazonEBSCSIDriverPolicy.
	PresetEBS PolicyPreset = "ebs"
	// PresetCloudWatch is CloudWatchAgentServerPolicy.
	PresetCloudWatch PolicyPreset = "cloudwatch"
	// PresetEFS is AmazonEFSCSIDriverPolicy, which does not cover the driver's S3 Files volumes.
	PresetEFS PolicyPreset = "efs"
	// PresetExternalDNS lets ExternalDNS change the records of every hosted zone.
	PresetExternalDNS PolicyPreset = "external-dns"
	// PresetCertManager lets cert-manager answer DNS challenges in every hosted zone.
	PresetCertManager PolicyPreset = "cert-manager"
	// PresetXRay lets a daemon send traces to X-Ray.
	PresetXRay PolicyPreset = "xray"
)

var managedPresets = map[PolicyPreset]string{
	// Policy compared with eksctl-io/eksctl v0.230.0.
	PresetImageBuilder: "AmazonEC2ContainerRegistryPowerUser",
	PresetCloudWatch:   "CloudWatchAgentServerPolicy",
	// The driver now suggests AmazonEBSCSIDriverPolicyV2, which would cut off volumes that lack the driver's tags.
	// Policy compared with kubernetes-sigs/aws-ebs-csi-driver v1.64.0.
	PresetEBS: "service-role/AmazonEBSCSIDriverPolicy",
	// Policy compared with kubernetes-sigs/aws-efs-csi-driver v3.4.1.
	PresetEFS: "service-role/AmazonEFSCSIDriverPolicy",
}

func (p PolicyPreset) isManaged() bool { return managedPresets[p] != "" }

func checkPresets(l *check.List, presets []PolicyPreset) {
	for i, preset := range presets {
		if preset == "" {
			preset = "(empty)"
		}
		check.OneOf(l, check.Index("Presets", i), preset,
			PresetAutoscaler, PresetImageBuilder, PresetEBS, PresetCloudWatch, PresetEFS, PresetExternalDNS, PresetCertManager, PresetXRay)
	}
}

// inlinePresets returns each preset that is a document once.
func inlinePresets(presets []PolicyPreset) []PolicyPreset {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(presets))), PolicyPreset.isManaged)
}

func (p PolicyPreset) document(site cdkapp.Site, cluster string) iamdoc.Document {
	route53 := "arn:" + site.Partition() + ":route53:::"
	switch p {
	case PresetAutoscaler:
		return autoscaler.Policy(site.Partition(), *awscdk.Aws_REGION(), *awscdk.Aws_ACCOUNT_ID(), cluster)
	case PresetExternalDNS:
		// Releases before 0.16 read a zone's tags with ListTagsForResource.
		// Policy compared with kubernetes-sigs/external-dns v0.22.0.
		return iamdoc.New(
			iamdoc.Allow(route53+"hostedzone/*", "route53:ChangeResourceRecordSets", "route53:ListResourceRecordSets", "route53:ListTagsForResource", "route53:ListTagsForResources"),
			iamdoc.Allow("*", "route53:ListHostedZones"))
	case PresetCertManager:
		// Policy compared with cert-manager/cert-manager v1.21.1.
		return iamdoc.New(iamdoc.Allow(route53+"hostedzone/*", "route53:ChangeResourceRecordSets", "route53:ListResourceRecordSets"),
			iamdoc.Allow(route53+"change/*", "route53:GetChange"), iamdoc.Allow("*", "route53:ListHostedZonesByName"))
	default: // PresetXRay
		// Policy compared with aws/aws-xray-daemon v3.6.6.
		// Policy compared with aws-observability/aws-otel-collector v0.49.0.
		return iamdoc.New(iamdoc.Allow("*", "xray:GetSamplingRules", "xray:GetSamplingStatisticSummaries", "xray:GetSamplingTargets",
			"xray:PutTelemetryRecords", "xray:PutTraceSegments"))
	}
}
