package synth_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/addons"
	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/stacks"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

var someZones = []string{"Z0123456789ABCDEFGHIJ", "Z9876543210ABCDEFGHIJ"}

// synthControllers returns the template of a stack in us-east-1 with some controllers, which raise exactly some warnings.
func synthControllers(t *testing.T, props addons.Props, warnings ...string) (st.Template, *addons.Set) {
	t.Helper()
	app := st.App(t)
	stack := st.StackIn(app, "addons", account, "us-east-1")
	set := addons.New(stack, "All", importProd(stack), &props)
	assembly := st.Synth(t, app)
	assert.ElementsMatch(t, warnings, assembly.WarningIDs(), "%v", assembly.Warnings)
	return assembly.Templates["addons"], set
}

func TestAddonsComeAfterTheirIdentityAndNeedNoFunction(t *testing.T) {
	template, _ := synthControllers(t, addons.Props{
		EBS: &addons.EBSProps{}, EFS: &addons.EFSProps{FileSystemIDs: []string{"fs-0123456789abcdef0"}}, FSx: &addons.FSxProps{},
		Mountpoint:  &addons.MountpointProps{Buckets: []addons.Bucket{{Name: "data"}}},
		ExternalDNS: &addons.ExternalDNSProps{HostedZoneIDs: someZones}, CertManager: &addons.CertManagerProps{HostedZoneIDs: someZones},
		CloudWatch: &addons.CloudWatchProps{}, SecretsStore: &addons.SecretsStoreProps{}, MetricsServer: &addons.MetricsServerProps{},
		NodeMonitoringAgent: &addons.NodeMonitoringAgentProps{},
	}, "class-unencrypted")
	accounts := map[string]string{
		"EBS": "kube-system/ebs-csi-controller-sa", "EFS": "kube-system/efs-csi-controller-sa", "FSx": "kube-system/fsx-csi-controller-sa",
		"Mountpoint": "kube-system/s3-csi-driver-sa", "ExternalDNS": "external-dns/external-dns", "CertManager": "cert-manager/cert-manager",
		"CloudWatch": "amazon-cloudwatch/cloudwatch-agent",
	}
	assert.Len(t, template.All("EKS::Addon"), 10)
	assert.Len(t, template.All("IAM::Role"), len(accounts))
	assert.Empty(t, template.All("Lambda::Function"))
	for name, want := range accounts {
		addon, association := template.One(t, "EKS::Addon", "All"+name), template.One(t, "EKS::PodIdentityAssociation", "All"+name)
		assert.Equal(t, want, association.Text("Namespace")+"/"+association.Text("ServiceAccount"))
		assert.True(t, template.ComesAfter(addon, association), name)
		assert.Nil(t, addon.Get("PodIdentityAssociations"), name)
		for _, policy := range template.All("IAM::Policy") {
			assert.Equal(t, strings.HasPrefix(policy.ID, "All"+name), template.ComesAfter(addon, policy), "%s and %s", name, policy.ID)
		}
	}
	assert.JSONEq(t, `{"defaultStorageClass": {"enabled": true}}`, template.One(t, "EKS::Addon", "EBS").Text("ConfigurationValues"))
	assert.Equal(t, "{}", template.One(t, "EKS::Addon", "Metrics").Text("ConfigurationValues"), "so that a removed setting is reset")

	groups := template.All("Logs::LogGroup")
	require.Len(t, groups, 4)
	for _, group := range groups {
		assert.Regexp(t, "^/aws/containerinsights/prod/[a-z]+$", group.Text("LogGroupName"))
		assert.Equal(t, "90", group.Text("RetentionInDays"))
		assert.True(t, template.ComesAfter(template.One(t, "EKS::Addon", "CloudWatch"), group))
	}
}

func TestConfigurationAddsToTheLibrarysLists(t *testing.T) {
	template, _ := synthControllers(t, addons.Props{ExternalDNS: &addons.ExternalDNSProps{
		HostedZoneIDs: someZones, Domains: []string{"apps.example.com"}, DeleteRecords: true,
		Addon: addons.AddonOptions{Configuration: "{extraArgs: [--aws-zone-match-parent, --dry-run], env: [{name: AWS_DEFAULT_REGION, value: eu-west-1}], intervall: 5m}"},
	}}, "addon-setting")
	assert.JSONEq(t, `{
		"txtOwnerId": "prod", "policy": "sync", "domainFilters": ["apps.example.com"], "intervall": "5m", "env": [{"name": "AWS_DEFAULT_REGION", "value": "eu-west-1"}],
		"extraArgs": ["--zone-id-filter=Z0123456789ABCDEFGHIJ", "--zone-id-filter=Z9876543210ABCDEFGHIJ", "--aws-zone-match-parent", "--dry-run"]
	}`, template.One(t, "EKS::Addon").Text("ConfigurationValues"))
}

func TestEachKindOfIdentityReachesThePods(t *testing.T) {
	irsa, existing := addons.Identity{OIDCProviderArn: oidcProvider}, addons.Identity{ExistingRoleArn: pathedRole}
	template, _ := synthControllers(t, addons.Props{
		EBS:                    &addons.EBSProps{NoDefaultClass: true, Volumes: addons.ClusterVolumes, Identity: irsa},
		CertManager:            &addons.CertManagerProps{HostedZoneIDs: someZones, Identity: irsa},
		LoadBalancerController: &addons.LoadBalancerControllerProps{Version: "3.5.0", Kubectl: withKubectl(), Identity: addons.Identity{IRSA: true, ExistingRoleArn: adminArn}},
		CloudWatch:             &addons.CloudWatchProps{Identity: existing},
		FSx:                    &addons.FSxProps{Identity: addons.Identity{ExistingRoleArn: pathedRole, NoPolicy: true}},
	}, "existing-role-policy")

	role := template.One(t, "IAM::Role", "EBS")
	assert.Equal(t, "${"+role.ID+".Arn}", template.One(t, "EKS::Addon", "EBS").Text("ServiceAccountRoleArn"))
	assert.Equal(t, []string{awsPolicy + "AmazonEBSCSIDriverEKSClusterScopedPolicy"}, role.List("ManagedPolicyArns"))
	assert.JSONEq(t, `[{"Key": "eks-cluster-name", "Value": "prod"}]`, role.JSON("Tags"), "which that policy reads")

	certificates := template.One(t, "EKS::Addon", "CertManager")
	assert.Nil(t, certificates.Get("ServiceAccountRoleArn"))
	assert.Contains(t, certificates.Text("ConfigurationValues"), `"AWS_ROLE_ARN","value":"${`+template.One(t, "IAM::Role", "CertManager").ID+`.Arn}"`)

	assert.Contains(t, template.One(t, helmChart).Text("Values"), `"eks.amazonaws.com/role-arn":"`+adminArn+`"`)
	assert.Equal(t, []string{"Admin"}, template.One(t, "IAM::Policy", "AllLoadBalancer").List("Roles"))
	assert.Len(t, template.All("EKS::PodIdentityAssociation"), 2)
	assert.Equal(t, pathedRole, template.One(t, "EKS::PodIdentityAssociation", "CloudWatch").Text("RoleArn"))
	assert.NotContains(t, template.Text, "fsx:CreateFileSystem")
}

func TestARoleThatComesLaterRestartsThePods(t *testing.T) {
	without, set := synthControllers(t, addons.Props{CertManager: &addons.CertManagerProps{}, ExternalSecrets: &addons.ExternalSecretsProps{ChartVersion: "2.9.0", Kubectl: withKubectl()}})
	assert.Nil(t, set.CertManager.PodIdentity())
	assert.Empty(t, without.All("EKS::PodIdentityAssociation"))
	assert.NotContains(t, without.Text, "podAnnotations")
	with, _ := synthControllers(t, addons.Props{
		CertManager:     &addons.CertManagerProps{HostedZoneIDs: someZones},
		ExternalSecrets: &addons.ExternalSecretsProps{ChartVersion: "2.9.0", Kubectl: withKubectl(), Secrets: []string{"prod/db"}},
	})
	assert.Contains(t, with.One(t, "EKS::Addon").Text("ConfigurationValues"), "podAnnotations")
	assert.Contains(t, with.One(t, helmChart).Text("Values"), "podAnnotations")
}

func TestDefaultClassIsEncryptedWithTheGrantedKey(t *testing.T) {
	template, _ := synthControllers(t, addons.Props{EBS: &addons.EBSProps{Kubectl: withKubectl(), DefaultClassKeyArn: keyArn}})
	assert.JSONEq(t, `[{
		"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": {"name": "gp3", "annotations": {"storageclass.kubernetes.io/is-default-class": "true"}},
		"provisioner": "ebs.csi.aws.com", "parameters": {"type": "gp3", "encrypted": "true", "kmsKeyId": "`+keyArn+`"},
		"volumeBindingMode": "WaitForFirstConsumer", "allowVolumeExpansion": true
	}]`, template.One(t, kubeManifest).Text("Manifest"))
	assert.Equal(t, "{}", template.One(t, "EKS::Addon").Text("ConfigurationValues"), "no second default class")
	assert.Contains(t, template.One(t, "IAM::Policy", "AllEBS").JSON("PolicyDocument"), keyArn)
	assert.Equal(t, []string{awsPolicy + "AmazonEBSCSIDriverPolicyV2"}, template.One(t, "IAM::Role", "AllEBS").List("ManagedPolicyArns"))

	app := st.App(t)
	stack := st.StackIn(app, "gov", account, "us-gov-west-1")
	addons.NewEBS(stack, "Ebs", importProd(stack), &addons.EBSProps{NoDefaultClass: true})
	assert.Equal(t, []string{awsPolicy + "service-role/AmazonEBSCSIDriverPolicy"}, st.Synth(t, app).Templates["gov"].One(t, "IAM::Role").List("ManagedPolicyArns"))
}

func TestGitOpsGetsLiteralValuesAndOnlyAWSResources(t *testing.T) {
	app := st.App(t)
	stack, gitOps, irsa := st.StackIn(app, "addons", account, "eu-south-1"), addons.AddonOptions{GitOps: true}, addons.Identity{OIDCProviderArn: oidcProvider}
	set := addons.New(stack, "All", importProd(stack), &addons.Props{
		LoadBalancerController: &addons.LoadBalancerControllerProps{Version: "3.5.0"}, TerminationHandler: &addons.TerminationHandlerProps{},
		EBS: &addons.EBSProps{Addon: gitOps, Identity: irsa}, CertManager: &addons.CertManagerProps{HostedZoneIDs: someZones, Addon: gitOps, Identity: irsa},
		EFADevicePlugin: &addons.DevicePluginProps{},
	})
	assert.NotContains(t, set.LoadBalancerController.HelmValues(), "vpcId")
	assert.Contains(t, set.TerminationHandler.HelmValues(), "queueURL: https://sqs.eu-south-1.amazonaws.com/111122223333/node-termination-prod\n")
	assert.Contains(t, set.EFADevicePlugin.HelmValues(), "590381155156.dkr.ecr.eu-south-1.amazonaws.com/eks/aws-efa-k8s-device-plugin")
	for _, part := range []string{"eks.amazonaws.com/role-arn: arn:aws:iam::111122223333:role/ebs-csi-controller-sa-prod", "k8sTagClusterId: prod", `encrypted: "true"`} {
		assert.Contains(t, set.EBS.HelmValues(), part)
	}
	assert.Contains(t, set.CertManager.HelmValues(), "role/cert-manager-prod")
	assert.NotContains(t, set.CertManager.HelmValues(), "AWS_ROLE_ARN")

	assembly := st.Synth(t, app)
	assert.Equal(t, []string{"gitops-value-missing"}, assembly.WarningIDs())
	template := assembly.Templates["addons"]
	assert.Empty(t, slices.Concat(template.All("EKS::Addon"), template.All("Lambda::Function")))
	assert.Equal(t, "node-termination-prod", template.One(t, "SQS::Queue").Text("QueueName"))
	assert.Equal(t, "ebs-csi-controller-sa-prod", template.One(t, "IAM::Role", "EBS").Text("RoleName"))
}

func TestAControllerIsDeclaredOnce(t *testing.T) {
	app, stack, cluster := workers(t)
	for _, id := range []string{"A", "B"} {
		addons.NewNvidiaDevicePlugin(stack, "Gpu"+id, cluster, nil)
		addons.NewMetricsServer(stack, "Metrics"+id, cluster, nil)
	}
	assert.Equal(t, 2, strings.Count(st.Refused(t, app, "already-declared"), "already-declared"))
}

func TestAutoModeMakesSomeControllersNeedless(t *testing.T) {
	app := st.App(t)
	stacks.NewPlatform(app, "p", &stacks.PlatformProps{
		Cluster: eks.ClusterProps{Name: "prod", Version: "1.35", Admins: []string{adminArn}, AutoMode: eks.AutoMode{Enabled: true}},
		Controllers: addons.Props{
			LoadBalancerController: &addons.LoadBalancerControllerProps{Version: "3.5.0"}, EBS: &addons.EBSProps{NoDefaultClass: true},
			NvidiaDevicePlugin: &addons.DevicePluginProps{}, ExternalDNS: &addons.ExternalDNSProps{HostedZoneIDs: someZones},
		},
	})
	text := st.Warned(t, app, "addon-needless", "chart-not-installed")
	assert.Equal(t, 3, strings.Count(text, "Auto Mode does the job"))
	assert.NotContains(t, text, "external-dns")
}

func TestGovCloudGetsCNAMEs(t *testing.T) {
	app := st.App(t)
	stack := st.StackIn(app, "gov", account, "us-gov-west-1")
	addons.NewExternalDNS(stack, "Dns", importProd(stack), &addons.ExternalDNSProps{HostedZoneIDs: someZones})
	settings := st.Synth(t, app).Templates["gov"].One(t, "EKS::Addon").Text("ConfigurationValues")
	assert.Contains(t, settings, "--aws-prefer-cname")
	assert.Contains(t, settings, `"txtPrefix":"owner-"`)
}

func TestFargateAloneCannotRunSomeControllers(t *testing.T) {
	app := st.App(t)
	stacks.NewPlatform(app, "p", &stacks.PlatformProps{
		Cluster: eks.ClusterProps{Name: "prod", Version: "1.35", Admins: []string{adminArn}},
		NodegroupStacks: map[string]stacks.NodegroupStackProps{"pods": {
			FargateProfiles: map[string]eks.FargateProfileProps{"all": {Selectors: []eks.FargateSelector{{Namespace: "*"}}}},
		}},
		Addons:      map[string]eks.AddonProps{"coredns": {Configuration: `{"computeType": "Fargate"}`}},
		Controllers: addons.Props{SecretsStore: &addons.SecretsStoreProps{}, MetricsServer: &addons.MetricsServerProps{}},
	})
	assert.NotContains(t, st.Warned(t, app, "controller-needs-nodes"), "metrics-server")
}

func TestTwoClustersNeedTwoOwnersOfAZone(t *testing.T) {
	for owner, want := range map[string][]string{"": {"dns-owner-shared"}, "prod-eu": nil} {
		app := st.App(t)
		west, east := st.StackIn(app, "west", account, "eu-west-1"), st.StackIn(app, "east", account, "us-east-1")
		addons.NewExternalDNS(west, "Dns", importProd(west), &addons.ExternalDNSProps{HostedZoneIDs: someZones, OwnerID: owner})
		addons.NewExternalDNS(east, "Dns", importProd(east), &addons.ExternalDNSProps{HostedZoneIDs: someZones})
		st.Warned(t, app, want...)
	}
}
