package stored

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"

	"github.com/ekskit/ekskit/constructs/addons"
	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/kubectl"
	"github.com/ekskit/ekskit/stacks"
)

const (
	hostedZone = "Z0123456789ABCDEFGHIJ"
	fileSystem = "fs-0123456789abcdef0"
	bucket     = "amzn-s3-demo-bucket"
	mirrors    = "111122223333.dkr.ecr.eu-west-1.amazonaws.com"
)

// addonControllers has the controllers of package addons: with their defaults, with every prop, and for GitOps.
func addonControllers(app awscdk.App) {
	defaultControllers(app)
	configuredAddons(app)
	configuredCharts(app)
	gitOpsControllers(app)
	drainedGroups(app)
}

// importNamed gives each stack a cluster of its own, because a cluster has each controller once.
func importNamed(app awscdk.App, name string) (awscdk.Stack, eks.ICluster) {
	stack := newStack(app, name)
	return stack, eks.ImportCluster(stack, "Cluster", &eks.ImportProps{Name: name, Version: "1.35"})
}

// defaultControllers has nodes and a workload too, so that it records what waits for what.
func defaultControllers(app awscdk.App) {
	kube := &kubectl.Props{NewLayer: layer}
	stacks.NewPlatform(app, "controlled", &stacks.PlatformProps{
		Cluster:         eks.ClusterProps{Name: "controlled", Version: "1.35", Admins: list{iam + "role/Admin"}, VpcID: "vpc-0123456789abcdef0", PrivateSubnets: private},
		NodegroupStacks: map[string]stacks.NodegroupStackProps{"nodes": {Nodegroups: map[string]eks.NodegroupProps{"general": {}}}},
		Addons:          map[string]eks.AddonProps{"coredns": {}},
		Controllers: addons.Props{
			LoadBalancerController: &addons.LoadBalancerControllerProps{Version: "3.5.0", Kubectl: kube},
			ExternalDNS:            &addons.ExternalDNSProps{HostedZoneIDs: list{hostedZone}},
			CertManager:            &addons.CertManagerProps{},
			EBS:                    &addons.EBSProps{},
			EFS:                    &addons.EFSProps{FileSystemIDs: list{fileSystem}},
			FSx:                    &addons.FSxProps{},
			Mountpoint:             &addons.MountpointProps{Buckets: []addons.Bucket{{Name: bucket}}},
			ExternalSecrets:        &addons.ExternalSecretsProps{ChartVersion: "2.9.0", Kubectl: kube},
			SecretsStore:           &addons.SecretsStoreProps{},
			CloudWatch:             &addons.CloudWatchProps{},
			MetricsServer:          &addons.MetricsServerProps{},
			NodeMonitoringAgent:    &addons.NodeMonitoringAgentProps{},
			NvidiaDevicePlugin:     &addons.DevicePluginProps{ChartVersion: "0.20.0", Kubectl: kube},
			NeuronDevicePlugin:     &addons.DevicePluginProps{ChartVersion: "1.9.0", Kubectl: kube},
			EFADevicePlugin:        &addons.DevicePluginProps{ChartVersion: "v0.5.30", Kubectl: kube},
			TerminationHandler:     &addons.TerminationHandlerProps{ChartVersion: "0.27.6", Kubectl: kube},
		},
		Charts: map[string]kubectl.ChartProps{
			"web":     {Kubectl: kube, Repository: chartRepository, Version: "1.2.3"},
			"network": {Kubectl: kube, Repository: chartRepository, Version: "1.2.3", First: true},
		},
		Manifests: map[string]kubectl.ManifestProps{"apps": {Kubectl: kube, YAML: appObjects}},
	})
}

func configuredAddons(app awscdk.App) {
	stack, cluster := importNamed(app, "addons-configured")
	options := addons.AddonOptions{Conflicts: eks.ConflictsFail}
	addons.NewEBS(stack, "Ebs", cluster, &addons.EBSProps{
		Volumes: addons.ClusterVolumes, KeyArns: list{keyArn}, Kubectl: &kubectl.Props{NewLayer: layer}, DefaultClassKeyArn: keyArn,
		Identity: addons.Identity{OIDCProviderArn: provider},
		Addon:    addons.AddonOptions{Version: "v1.64.0-eksbuild.1", Configuration: "controller: {replicaCount: 1}", PreserveOnDelete: true},
	})
	addons.NewEFS(stack, "Efs", cluster, &addons.EFSProps{
		FileSystemIDs: list{fileSystem}, Addon: options,
		Identity: addons.Identity{RoleName: "efs", RolePath: "/storage/", PermissionsBoundary: boundary, Statements: statements()},
	})
	addons.NewFSx(stack, "Fsx", cluster, &addons.FSxProps{Buckets: list{bucket}, Identity: addons.Identity{ExistingRole: role(stack, "Fsx")}, Addon: options})
	addons.NewMountpoint(stack, "Mountpoint", cluster, &addons.MountpointProps{
		Buckets: []addons.Bucket{{Name: bucket, Prefix: "data/", Write: true, Delete: true}}, KeyArns: list{keyArn},
		Identity: addons.Identity{ExistingRoleArn: iam + "role/Mountpoint"}, Addon: options,
	})
	addons.NewExternalDNS(stack, "Dns", cluster, &addons.ExternalDNSProps{
		HostedZoneIDs: list{hostedZone}, Domains: list{"example.com"}, OwnerID: "blue", TXTPrefix: "owner-", DeleteRecords: true,
		Identity: addons.Identity{NoPolicy: true}, Addon: addons.AddonOptions{Configuration: "extraArgs: [--aws-prefer-cname]"},
	})
	addons.NewCertManager(stack, "Certificates", cluster, &addons.CertManagerProps{HostedZoneIDs: list{hostedZone}, Identity: addons.Identity{IRSA: true}, Addon: options})
	addons.NewCloudWatch(stack, "CloudWatch", cluster, &addons.CloudWatchProps{
		RetentionDays: 30, RetainOnDelete: true, NoContainerLogs: true, MonitorAllServices: true, Identity: addons.Identity{IRSA: true}, Addon: options,
	})
	addons.NewSecretsStore(stack, "SecretsStore", cluster, &addons.SecretsStoreProps{SyncSecrets: true, Rotate: true, Addon: options})
	addons.NewMetricsServer(stack, "Metrics", cluster, &addons.MetricsServerProps{Addon: options})
	addons.NewNodeMonitoringAgent(stack, "Monitoring", cluster, &addons.NodeMonitoringAgentProps{Addon: options})

	stack, cluster = importNamed(app, "addons-bare")
	addons.NewEBS(stack, "Ebs", cluster, &addons.EBSProps{Volumes: addons.AnyVolumes, NoDefaultClass: true})
	addons.NewCloudWatch(stack, "CloudWatch", cluster, &addons.CloudWatchProps{NoLogGroups: true})
	addons.NewCertManager(stack, "Certificates", cluster, &addons.CertManagerProps{HostedZoneIDs: list{hostedZone}})
}

func configuredCharts(app awscdk.App) {
	stack, cluster := importNamed(app, "addons-charts")
	kube, mirror := &kubectl.Props{NewLayer: layer}, eks.Mirror{Charts: "oci://" + mirrors + "/charts", Images: mirrors + "/public"}
	addons.NewLoadBalancerController(stack, "Ingress", cluster, &addons.LoadBalancerControllerProps{
		Version: "2.11.0", PolicyVersion: "3.5.0", TargetGroupArns: list{"arn:aws:elasticloadbalancing:eu-west-1:111122223333:targetgroup/web/*"},
		IsolatedVpc: true, Namespace: "ingress", Identity: addons.Identity{IRSA: true}, Kubectl: kube, ExtraHelmValues: "replicaCount: 3", Mirror: mirror,
	})
	addons.NewExternalSecrets(stack, "Secrets", cluster, &addons.ExternalSecretsProps{
		Secrets: list{"prod/*"}, Parameters: list{"/prod/*"}, KeyArns: list{keyArn}, Find: true,
		ChartVersion: "1.1.0", Namespace: "secrets", Identity: addons.Identity{RoleName: "secrets"}, Kubectl: kube, ExtraHelmValues: "replicaCount: 2", Mirror: mirror,
	})
	addons.NewTerminationHandler(stack, "Drain", cluster, &addons.TerminationHandlerProps{
		ChartVersion: "0.27.0", Namespace: "drain", Identity: addons.Identity{OIDCProviderArn: provider}, Kubectl: kube, ExtraHelmValues: "replicas: 2", Mirror: mirror,
	})
	addons.NewNvidiaDevicePlugin(stack, "Nvidia", cluster, &addons.DevicePluginProps{ChartVersion: "0.17.1", Kubectl: kube, ExtraHelmValues: "failOnInitError: false", Mirror: mirror})
	addons.NewNeuronDevicePlugin(stack, "Neuron", cluster, &addons.DevicePluginProps{ChartVersion: "1.9.0", Kubectl: kube, Mirror: mirror})
	addons.NewEFADevicePlugin(stack, "Efa", cluster, &addons.DevicePluginProps{ChartVersion: "v0.5.17", Kubectl: kube, Mirror: mirror})
}

// gitOpsControllers puts the values in outputs, because a change to them reaches a cluster too.
func gitOpsControllers(app awscdk.App) {
	stack, cluster := importNamed(app, "addons-gitops")
	gitOps := addons.AddonOptions{GitOps: true}
	set := addons.New(stack, "Controllers", cluster, &addons.Props{
		LoadBalancerController: &addons.LoadBalancerControllerProps{Version: "3.5.0", ExtraHelmValues: "vpcId: vpc-0123456789abcdef0"},
		ExternalDNS:            &addons.ExternalDNSProps{HostedZoneIDs: list{hostedZone}, Addon: gitOps},
		CertManager:            &addons.CertManagerProps{HostedZoneIDs: list{hostedZone}, Addon: gitOps},
		EBS:                    &addons.EBSProps{DefaultClassKeyArn: keyArn, Identity: addons.Identity{IRSA: true}, Addon: gitOps},
		EFS:                    &addons.EFSProps{FileSystemIDs: list{fileSystem}, Addon: gitOps},
		FSx:                    &addons.FSxProps{Addon: gitOps},
		Mountpoint:             &addons.MountpointProps{Buckets: []addons.Bucket{{Name: bucket}}, Addon: gitOps},
		ExternalSecrets:        &addons.ExternalSecretsProps{Secrets: list{"prod/*"}},
		SecretsStore:           &addons.SecretsStoreProps{Addon: gitOps},
		CloudWatch:             &addons.CloudWatchProps{Addon: gitOps},
		TerminationHandler:     &addons.TerminationHandlerProps{},
	})
	for _, controller := range []*addons.Controller{
		&set.LoadBalancerController.Controller, &set.ExternalDNS.Controller, &set.CertManager.Controller, &set.EBS.Controller, &set.EFS.Controller, &set.FSx.Controller,
		&set.Mountpoint.Controller, &set.ExternalSecrets.Controller, &set.SecretsStore.Controller, &set.CloudWatch.Controller, &set.TerminationHandler.Controller,
	} {
		awscdk.NewCfnOutput(stack, controller.Node().Id(), &awscdk.CfnOutputProps{Value: new(controller.HelmValues())})
	}
}

func drainedGroups(app awscdk.App) {
	stack, cluster := importNamed(app, "addons-drained")
	presets := []eks.PolicyPreset{eks.PresetLoadBalancerController}
	eks.NewSelfManagedGroup(stack, "Own", cluster, &eks.SelfManagedGroupProps{
		DrainSeconds: 300, NodeRole: eks.NewNodeRole(stack, "Role", cluster, &eks.NodeRoleProps{Presets: presets}),
	})
	addons.NewTerminationHandler(stack, "Drain", cluster, &addons.TerminationHandlerProps{ChartVersion: "0.27.6", Kubectl: &kubectl.Props{NewLayer: layer}})
	eks.NewPodIdentity(stack, "Ingress", cluster, &eks.PodIdentityProps{Namespace: "kube-system", ServiceAccount: "aws-load-balancer-controller", Presets: presets})
}
