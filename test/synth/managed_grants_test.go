package synth_test

import (
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2/awskms"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsroute53"
	"github.com/aws/aws-cdk-go/awscdk/v2/awss3"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssecretsmanager"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsssm"
	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/assert"

	"github.com/ekskit/ekskit/constructs/addons"
	"github.com/ekskit/ekskit/constructs/kubectl"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

func TestNamesAndARNsOfCDKObjectsBecomeARNs(t *testing.T) {
	app, stack, cluster := workers(t)
	byName, byARN := awssecretsmanager.NewSecret(stack, jsii.String("A"), nil), awssecretsmanager.NewSecret(stack, jsii.String("B"), nil)
	parameter := awsssm.NewStringParameter(stack, jsii.String("P"), &awsssm.StringParameterProps{StringValue: jsii.String("a")})
	addons.NewExternalSecrets(stack, "Secrets", cluster, &addons.ExternalSecretsProps{
		Secrets: []string{*byName.SecretName(), *byARN.SecretArn()}, Parameters: []string{*parameter.ParameterName(), *parameter.ParameterArn()},
	})
	template := st.Synth(t, app).Templates["workers"]
	statements := template.One(t, "IAM::Policy").Get("PolicyDocument.Statement").([]any)
	resources := func(i int) []string { return st.Resource{Properties: statements[i].(map[string]any)}.List("Resource") }
	whole := "${" + template.One(t, "SecretsManager::Secret", "B").ID + "}"
	assert.Regexp(t, `^arn:.*:secret:.+-\?{6}$`, resources(0)[0])
	assert.Equal(t, []string{whole, whole + "-??????"}, resources(0)[2:])
	assert.Len(t, resources(1), 3)
	for _, arn := range resources(1) {
		assert.Equal(t, 1, strings.Count(arn, "arn:"), arn)
	}
}

func TestTheWrongAttributeIsRefused(t *testing.T) {
	app, stack, cluster := workers(t)
	zone := awsroute53.NewHostedZone(stack, jsii.String("Zone"), &awsroute53.HostedZoneProps{ZoneName: jsii.String("example.com")})
	key, bucket := awskms.NewKey(stack, jsii.String("Key"), nil), awss3.NewBucket(stack, jsii.String("Bucket"), nil)
	addons.New(stack, "All", cluster, &addons.Props{
		ExternalDNS: &addons.ExternalDNSProps{HostedZoneIDs: []string{*zone.HostedZoneId(), *zone.HostedZoneArn()}},
		Mountpoint:  &addons.MountpointProps{Buckets: []addons.Bucket{{Name: *bucket.BucketName()}, {Name: *bucket.BucketArn()}}, KeyArns: []string{*key.KeyArn(), *key.KeyId()}},
	})
	report := st.Refused(t, app, "arn-syntax", "resource-name")
	assert.Equal(t, 3, strings.Count(report, "[1]"), report)
	assert.NotContains(t, report, "[0]")
}

func TestWhatAManifestNamesMustBeGranted(t *testing.T) {
	const group = "arn:aws:elasticloadbalancing:us-east-1:111122223333:targetgroup/"
	class := func(name, provisioner, parameter string) string {
		return "---\n{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: " + name + "}, provisioner: " + provisioner + ", parameters: {" + parameter + "}}\n"
	}
	binding := func(name, arn string) string {
		return "---\n{apiVersion: elbv2.k8s.aws/v1beta1, kind: TargetGroupBinding, metadata: {name: " + name + "}, spec: {targetGroupARN: '" + arn + "'}}\n"
	}
	app, stack, cluster := workers(t)
	addons.New(stack, "All", cluster, &addons.Props{
		LoadBalancerController: &addons.LoadBalancerControllerProps{Version: "3.5.0", Kubectl: withKubectl(), TargetGroupArns: []string{group + "shop-*/*"}},
		EBS:                    &addons.EBSProps{NoDefaultClass: true, KeyArns: []string{keyArn}},
		EFS:                    &addons.EFSProps{FileSystemIDs: []string{"fs-0123456789abcdef0"}},
	})
	kubectl.NewManifest(stack, "Objects", cluster, &kubectl.ManifestProps{Kubectl: withKubectl(), YAML: binding("good1", group+"shop-a/1") + binding("bad1", group+"other/1") +
		class("good2", "ebs.csi.aws.com", "kmsKeyId: 1234abcd-12ab-34cd-56ef-1234567890ab") + class("good3", "ebs.csi.aws.com", "type: gp3") + class("bad2", "ebs.csi.aws.com", "kmsKeyId: other") +
		class("good4", "efs.csi.aws.com", "fileSystemId: fs-0123456789abcdef0") + class("bad3", "efs.csi.aws.com", "fileSystemId: fs-11111111")})
	text := st.Warned(t, app, "not-granted")
	assert.Equal(t, 3, strings.Count(text, "may not use"), text)
	assert.NotContains(t, text, "good")
}
