package synth_test

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/stacks/eksctl"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

func fullConfig() string {
	return filepath.Join(st.Root(), "test", "synth", "eksctl", "testdata", "full.yaml")
}

func TestEksctlFileReachesTheTemplates(t *testing.T) {
	config, err := eksctl.Read(fullConfig())
	require.NoError(t, err)
	app := st.App(t)
	platform := config.NewPlatform(app)
	assembly := st.Synth(t, app)
	var warned []string
	for _, warning := range assembly.Warnings {
		warned = append(warned, regexp.MustCompile(`.*full\.yaml:(\d+: [^:)]+).*ekskit:([\w-]+)]$`).ReplaceAllString(warning, "$1 $2"))
	}
	assert.Equal(t, []string{
		"21: iam.withOIDC eksctl-default-differs", "22: iam.serviceRolePermissionsBoundary eksctl-default-differs", "37: addons eksctl-default-differs",
		"40: addons[0].resolveConflicts eksctl-default-differs", "48: karpenter.withSpotInterruptionQueue eksctl-differs", "48: karpenter eksctl-default-differs",
		"48: karpenter eksctl-karpenter-chart",
	}, warned)
	require.Len(t, assembly.Templates, 5)
	stack := func(key string) st.Template {
		for path, template := range assembly.Templates {
			if strings.HasPrefix(path, *platform.Node().Path()+"/"+key) {
				return template
			}
		}
		require.Failf(t, "no stack", "%s", key)
		return st.Template{}
	}

	home := stack("cluster")
	cluster := home.One(t, "EKS::Cluster")
	assert.Equal(t, "data_lake", cluster.Text("Name"))
	assert.JSONEq(t, `{"AuthenticationMode": "API", "BootstrapClusterCreatorAdminPermissions": false}`, cluster.JSON("AccessConfig"))
	assert.JSONEq(t, `[{"Type": "api"}, {"Type": "audit"}]`, cluster.JSON("Logging.ClusterLogging.EnabledTypes"))
	assert.Equal(t, "STANDARD", cluster.Text("UpgradePolicy.SupportType"))
	assert.Len(t, home.All("EC2::NatGateway"), 2)
	assert.Contains(t, home.One(t, "IAM::OIDCProvider").Text("Url"), "OpenIdConnectIssuerUrl")
	assert.Contains(t, home.One(t, "IAM::Role", "ClusterRole").List("ManagedPolicyArns"), awsPolicy+"AmazonEKSVPCResourceController")
	cni := home.One(t, "EKS::Addon", "VpcCni")
	assert.Equal(t, "PRESERVE", cni.Text("ResolveConflicts"))
	assert.Regexp(t, `aws-node.*"layer"`, cni.PropertiesJSON())

	etl := stack("nodegroup-etl")
	group, data := etl.One(t, "EKS::Nodegroup"), etl.One(t, "EC2::LaunchTemplate")
	assert.JSONEq(t, `{"MinSize": 3, "DesiredSize": 3, "MaxSize": 9}`, group.JSON("ScalingConfig"))
	assert.JSONEq(t, `{"fast": "true", "tier": "1.10", "alpha.eksctl.io/cluster-name": "data_lake", "alpha.eksctl.io/nodegroup-name": "etl"}`, group.JSON("Labels"))
	assert.JSONEq(t, `[{"Key": "dedicated", "Value": "etl", "Effect": "NO_SCHEDULE"}]`, group.JSON("Taints"))
	assert.JSONEq(t, `{"DeviceName": "/dev/xvdf", "Ebs": {"VolumeType": "io2", "VolumeSize": 500, "Iops": 8000, "Encrypted": true, "DeleteOnTermination": true}}`,
		data.JSON("LaunchTemplateData.BlockDeviceMappings.1"))
	assert.Equal(t, "close", data.Text("LaunchTemplateData.Placement.GroupName"))
	assert.Equal(t, true, data.Get("LaunchTemplateData.Monitoring.Enabled"))
	assert.Equal(t, "AmazonEKSWorkerNodePolicy AmazonEC2ContainerRegistryPullOnly AmazonSSMManagedInstanceCore CloudWatchAgentServerPolicy service-role/AmazonEBSCSIDriverPolicy AmazonEC2ContainerRegistryPowerUser",
		strings.ReplaceAll(strings.Join(etl.One(t, "IAM::Role").List("ManagedPolicyArns"), " "), awsPolicy, ""))
	for id, want := range map[string]string{
		"Policypolicy": `"aws:SecureTransport":"true".*"2012-10-17"`, "Presetautoscaler": "cluster-autoscaler/data_lake.*ec2:DescribeLaunchTemplateVersions",
		"Policyefs": `elasticfilesystem:\*`, "Presetxray": "xray:PutTraceSegments",
	} {
		assert.Regexp(t, want, etl.One(t, "IAM::Policy", id).JSON("PolicyDocument"))
	}

	web := stack("nodegroup-web-1")
	assert.Empty(t, web.All("IAM::Role"))
	assert.Equal(t, "BOTTLEROCKET_x86_64", web.One(t, "EKS::Nodegroup").Text("AmiType"))
	assert.Regexp(t, `(?s)host-containers.admin\]\s+enabled = true.*registry-qps = 20\n`, web.One(t, "EC2::LaunchTemplate").Text("LaunchTemplateData.UserData"))

	addons := stack("addons")
	assert.Len(t, addons.All("EKS::Addon"), 4)
	assert.Contains(t, addons.One(t, "EKS::Addon", "ebs").PropertiesJSON(), "ebs-csi-controller-sa")
	assert.Equal(t, "arn:aws:iam::111122223333:role/efs", addons.One(t, "EKS::Addon", "efs").Text("ServiceAccountRoleArn"))
	assert.Contains(t, addons.One(t, "IAM::Policy", "Presetexternaldns").JSON("PolicyDocument"), "route53:ListTagsForResource")
	assert.Contains(t, addons.One(t, "IAM::Policy", "Presetcertmanager").JSON("PolicyDocument"), "route53:GetChange")
	assert.Contains(t, addons.One(t, "EKS::PodIdentityAssociation").JSON("Tags"), `"app"`)
	assert.Equal(t, "eksctl-KarpenterNodeRole-data_lake", stack("karpenter").One(t, "IAM::Role", "NodeRole").Text("RoleName"))
}

func TestEksctlNodegroupsJoinAnImportedCluster(t *testing.T) {
	groups, err := eksctl.ReadNodegroups(fullConfig())
	require.NoError(t, err)
	app := st.App(t)
	made := groups.NewStacks(app, eks.ImportCluster(app, "Cluster", &eks.ImportProps{Name: "data_lake", Version: "1.35"}))
	assembly := st.Synth(t, app)
	require.Len(t, assembly.Templates, 2)
	assert.Equal(t, []string{"eksctl-not-applied"}, assembly.WarningIDs())
	etl := assembly.Templates[*made["nodegroup-etl"].Node().Path()]
	assert.Equal(t, "${import:ekskit:data:lake:cluster-name}", etl.One(t, "EKS::Nodegroup").Text("ClusterName"))
	assert.Contains(t, etl.One(t, "IAM::Role").List("ManagedPolicyArns"), awsPolicy+"AmazonEKS_CNI_Policy")
}

func TestPresetsAndProviderFromAnotherStack(t *testing.T) {
	app, stack, cluster := workers(t)
	eks.NewNodePolicy(stack, "Scale", cluster, &eks.NodePolicyProps{Presets: []eks.PolicyPreset{eks.PresetAutoscaler, eks.PresetAutoscaler}})
	eks.NewPodIdentity(stack, "Pod", cluster, &eks.PodIdentityProps{Namespace: "a", ServiceAccount: "b", OIDCProviderArn: cluster.OIDCProviderArn(stack)})
	template := st.Synth(t, app).Templates["workers"]
	assert.Contains(t, template.One(t, "IAM::Policy").JSON("PolicyDocument"), "nodegroup/prod/")
	assert.Regexp(t, `oidc-provider/Select\(1 Split\(https:// .*prod/oidc-issuer`, template.One(t, "IAM::Role", "PodRole").JSON("AssumeRolePolicyDocument"))

	app, stack, cluster = workers(t)
	eks.NewNodePolicy(stack, "Disks", cluster, &eks.NodePolicyProps{Presets: []eks.PolicyPreset{eks.PresetEBS, "nope"}})
	st.Refused(t, app, "managed-policy-elsewhere", "unknown-value")
}
