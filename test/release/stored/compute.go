package stored

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseks"
	"github.com/aws/jsii-runtime-go"

	"github.com/ekskit/ekskit/constructs/awsauth"
	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/karpenter"
	"github.com/ekskit/ekskit/constructs/kubectl"
	"github.com/ekskit/ekskit/stacks"
)

var (
	oneZone  = eks.SubnetSelection{Zones: list{"eu-west-1a"}}
	smallVpc = eks.VpcProps{ZoneCount: 2, NAT: eks.NATSingle}
)

func inNamespace(name string) []eks.FargateSelector { return []eks.FargateSelector{{Namespace: name}} }

// otherCompute has self-managed groups, Fargate profiles, EFA and Auto Mode, on clusters of their own.
func otherCompute(app awscdk.App) {
	computeDefaults(app)
	cluster := eks.NewCluster(newStack(app, "mixed"), "Cluster", &eks.ClusterProps{
		Name: "mixed", Version: "1.35", Admins: list{iam + "role/Admin"}, Windows: true, NewVpc: eks.VpcProps{Zones: list{"eu-west-1a", "eu-west-1b"}, NAT: eks.NATSingle},
		ForceUpgrade: true, ControlPlaneTier: eks.TierXL, ZonalShift: new(true),
	})
	selfManagedGroups(app, cluster)
	selfManagedImages(app, cluster)
	fabrics(app, cluster)
	fargateProfiles(app, cluster)
	entriesAndNamespaces(app, cluster)
	autoModeClusters(app)
	autoModeElsewhere(app)
	mappedProfile(app)
}

// computeDefaults sets only what it must, and has no Env.
func computeDefaults(app awscdk.App) {
	stacks.NewPlatform(app, "auto", &stacks.PlatformProps{
		Cluster: eks.ClusterProps{Name: "auto", Version: "1.35", AutoMode: eks.AutoMode{Enabled: true}},
		NodegroupStacks: map[string]stacks.NodegroupStackProps{"pools": {AutoModePools: &karpenter.AutoModePoolsProps{
			Kubectl:     &kubectl.Props{NewLayer: layer},
			NodeClasses: map[string]karpenter.AutoModeClass{"plain": {}},
			NodePools:   map[string]karpenter.NodePool{"plain": {NodeClass: "plain"}, "built-in": {}},
		}}},
	})
	stack := awscdk.NewStack(app, jsii.String("compute-import"), nil)
	cluster := eks.ImportCluster(stack, "Cluster", &eks.ImportProps{Name: "compute", Version: "1.35", IPFamily: eks.IPv6})
	eks.NewSelfManagedGroup(stack, "Group", cluster, nil)
	stacks.NewNodegroupStack(app, "compute-nodes", cluster, &stacks.NodegroupStackProps{
		NodeRole:          &eks.NodeRoleProps{},
		SelfManagedGroups: map[string]eks.SelfManagedGroupProps{"plain": {}, "spot": {Capacity: eks.Spot}},
		FargateProfiles:   map[string]eks.FargateProfileProps{"plain": {Selectors: inNamespace("apps")}},
	})
}

func addSelfManagedGroups(stack awscdk.Stack, cluster eks.ICluster, all map[string]eks.SelfManagedGroupProps) {
	for id, props := range all {
		eks.NewSelfManagedGroup(stack, id, cluster, &props)
	}
}

func selfManagedGroups(app awscdk.App, cluster eks.ICluster) {
	stack := newStack(app, "mixed-groups")
	existing := eks.NewNodeRole(stack, "Existing", cluster, &eks.NodeRoleProps{ExistingRoleArn: iam + "role/eks/Fleet", AccessEntry: eks.AccessEntryCreate})
	addSelfManagedGroups(stack, cluster, map[string]eks.SelfManagedGroupProps{
		"Most": {
			InstanceTypes: list{"m7i.large", "m6i.large"}, Scaling: eks.Scaling{Min: 1, Max: 9, Desired: 3}, Capacity: eks.Spot,
			Spot:    eks.SpotOptions{OnDemandBase: 1, OnDemandPercent: 20, Strategy: eks.SpotCapacityOptimizedPrioritized, MaxPrice: "0.25", Rebalance: true},
			Subnets: eks.SubnetSelection{Public: true, Zones: list{"eu-west-1b"}}, Version: "1.34", ReleaseVersion: "1.34.2-20260714",
			Labels: tags, Taints: taints, ResourceHints: text{"ephemeral-storage": "90Gi"}, Tags: tags, InstanceTags: tags,
			DiskGiB: 100, Disk: eks.Disk{Type: eks.GP3, IOPS: 4000, Key: key(stack)}, ExtraDisks: []eks.ExtraDisk{{DiskGiB: 500, Disk: eks.Disk{Device: "/dev/xvdf"}}},
			IMDS: eks.IMDSPods, SecurityGroups: groups(stack), SecurityGroupIDs: list{groupID}, KeyPair: "ops", PlacementGroup: "close", DetailedMonitoring: true,
			Scripts: list{"mkfs.xfs /dev/xvdf"}, Kubelet: kubelet,
			NodeConfig:      "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec: {instance: {localStorage: {strategy: RAID0}}}",
			TargetGroupArns: list{"arn:aws:elasticloadbalancing:eu-west-1:111122223333:targetgroup/web/0123456789abcdef"}, MaxLifetimeDays: 30,
			Refresh: eks.Refresh{SurgePercent: 50, UnavailablePercent: 10, WarmupSeconds: 120, Alarms: list{"errors"}},
		},
		"OnDemandMix": {InstanceTypes: list{"m7i.large", "m6i.large"}, Scaling: eks.Scaling{Max: 9}},
		"Unattended":  {InstanceProfileArn: iam + "instance-profile/Fleet", NodeRole: existing, NoAutoscaler: true, Refresh: eks.Refresh{Disabled: true}},
		"Block": {
			InstanceTypes: list{"p5.48xlarge"}, Capacity: eks.CapacityBlock, CapacityReservationID: "cr-0123456789abcdef0", Subnets: oneZone,
			Refresh: eks.Refresh{UnavailablePercent: 25},
		},
	})
}

// selfManagedImages has each kind of image parameter and of user data, since a change to either rolls every node.
func selfManagedImages(app awscdk.App, cluster eks.ICluster) {
	stack := newStack(app, "mixed-images")
	windows := eks.NewNodeRole(stack, "WindowsRole", cluster, &eks.NodeRoleProps{Windows: true})
	addSelfManagedGroups(stack, cluster, map[string]eks.SelfManagedGroupProps{
		"Arm":                {InstanceTypes: list{"m7g.large"}},
		"Neuron":             {InstanceTypes: list{"inf2.xlarge"}},
		"Named":              {AMIType: "AL2023_x86_64_NVIDIA", InstanceTypes: list{"g6.xlarge"}},
		"Bottlerocket":       {OS: eks.Bottlerocket, FIPS: true, Labels: tags, Taints: taints, Kubelet: kubelet, BottlerocketSettings: `settings.motd = "hello"`},
		"PinnedBottlerocket": {OS: eks.Bottlerocket, InstanceTypes: list{"g5g.xlarge"}, ReleaseVersion: "1.50.0"},
		"AL2":                {OS: eks.AL2, Version: "1.32", Labels: tags, Taints: taints, Scripts: list{"echo hello"}},
		"PinnedAL2":          {OS: eks.AL2, Version: "1.32", ReleaseVersion: "1.32.9-20251120"},
		"Windows":            {OS: eks.WindowsCore2022, NodeRole: windows, Labels: tags, Taints: taints, Scripts: list{"Write-Host hello"}},
		"Custom":             {ImageID: imageID},
		"ByParameter":        {ImageID: "resolve:ssm:/images/nodes"},
	})
}

func fabrics(app awscdk.App, cluster eks.ICluster) {
	stack, types := newStack(app, "mixed-efa"), list{"p4d.24xlarge"}
	addNodegroups(stack, cluster, map[string]eks.NodegroupProps{
		"Managed":      {InstanceTypes: types, EFA: true, Subnets: oneZone},
		"ManagedCards": {InstanceTypes: types, EFA: true, EFACards: []int{0, 2}, EFAOnly: true, Subnets: eks.SubnetSelection{IDs: list{private[0].ID}}},
		"ManagedBlock": {InstanceTypes: list{"p5.48xlarge"}, EFA: true, Capacity: eks.CapacityBlock, CapacityReservationID: "cr-0123456789abcdef1", Subnets: oneZone},
	})
	addSelfManagedGroups(stack, cluster, map[string]eks.SelfManagedGroupProps{
		"Own":      {InstanceTypes: types, EFA: true, Subnets: oneZone},
		"OwnCards": {InstanceTypes: types, EFA: true, EFACards: []int{1, 3}, EFAOnly: true, Subnets: oneZone, PlacementGroup: "close", SecurityGroupIDs: list{groupID}},
	})
}

// fargateProfiles has two stacks, so that the order among profiles and among their stacks is kept too.
func fargateProfiles(app awscdk.App, cluster eks.ICluster) {
	stack := newStack(app, "mixed-fargate")
	most := eks.NewFargateProfile(stack, "Most", cluster, &eks.FargateProfileProps{
		Selectors: []eks.FargateSelector{{Namespace: "web-*", Labels: text{"tier": "front", "team": "data"}}, {Namespace: "batch"}}, Subnets: oneZone,
		ManagedPolicies: list{"CloudWatchAgentServerPolicy"}, InlinePolicies: text{"read": policy}, Statements: statements(), PermissionsBoundary: boundary, Tags: tags,
	})
	key(stack).GrantDecrypt(most.Grantee())
	eks.NewFargateProfile(stack, "ByObject", cluster, &eks.FargateProfileProps{
		Selectors: inNamespace("object"), ExistingRole: role(stack, "Pods"), AccessEntry: eks.AccessEntryCreate,
	})
	eks.NewFargateProfile(newStack(app, "mixed-fargate-later"), "ByArn", cluster, &eks.FargateProfileProps{
		Selectors: inNamespace("arn"), ExistingRoleArn: iam + "role/eks/OlderPods", InlinePolicies: text{"read": policy}, Subnets: eks.SubnetSelection{IDs: list{private[0].ID}},
	})
}

func entriesAndNamespaces(app awscdk.App, cluster eks.ICluster) {
	stack := newStack(app, "mixed-addons")
	eks.NewAccessEntry(stack, "Hybrid", cluster, &eks.AccessEntryProps{PrincipalArn: iam + "role/Hybrid", Type: eks.EntryHybrid, Tags: tags})
	eks.NewAddon(stack, "Dns", cluster, &eks.AddonProps{
		Name: "external-dns", Namespace: "dns", PodIdentities: []eks.PodIdentityProps{{ServiceAccount: "external-dns", Presets: []eks.PolicyPreset{eks.PresetExternalDNS}}},
	})
}

// autoModeClusters lacks only Retrofit with Enabled, in which no new stack can be created.
func autoModeClusters(app awscdk.App) {
	for name, p := range map[string]eks.ClusterProps{
		"auto-beside":   {AutoMode: eks.AutoMode{Enabled: true, OtherNodes: true, Pools: []eks.BuiltInPool{eks.SystemPool}, NodeRole: eks.NodeRoleProps{InlinePolicies: text{"read": policy}}}},
		"auto-custom":   {AutoMode: eks.AutoMode{Enabled: true, NoBuiltInPools: true}},
		"auto-prepared": {AutoMode: eks.AutoMode{Retrofit: true}},
		"auto-undone":   {AutoMode: eks.AutoMode{Disabled: true}, ZonalShift: new(false), ControlPlaneTier: eks.TierStandard},
	} {
		p.Name, p.Version, p.Admins, p.NewVpc = name, "1.35", list{iam + "role/Admin"}, smallVpc
		eks.NewCluster(newStack(app, name), "Cluster", &p)
	}
}

func autoModeElsewhere(app awscdk.App) {
	stack := newStack(app, "auto-imports")
	imported := eks.ImportCluster(stack, "Imported", &eks.ImportProps{Name: "auto-elsewhere", Version: "1.35", AutoMode: true})
	pools := karpenter.NewAutoModePools(stack, "Pools", imported, &karpenter.AutoModePoolsProps{
		NodeRole: eks.NodeRoleProps{Name: "auto-nodes"},
		NodeClasses: map[string]karpenter.AutoModeClass{"most": {
			SubnetIDs: list{private[0].ID}, SecurityGroupIDs: list{groupID}, DiskGiB: 200, DiskIOPS: 4000, DiskThroughputMiBps: 250, DiskKeyArn: keyArn,
			NoSNAT: true, DefaultDeny: true, InstanceTags: tags, Spec: "networkPolicyEventLogs: Enabled",
		}},
		NodePools: map[string]karpenter.NodePool{"batch": {
			NodeClass: "most", Labels: tags, Taints: taints, Limits: text{"cpu": "100"}, ExpireAfter: "240h",
			Requirements: []karpenter.Requirement{{Key: "eks.amazonaws.com/instance-family", Values: list{"m7i", "m6i"}}},
		}},
	})
	awscdk.NewCfnOutput(stack, new("ForGitOps"), &awscdk.CfnOutputProps{Value: new(pools.Manifests())})

	described := eks.ClusterFromAttributes(stack, "Described", &eks.ClusterAttributes{Name: "auto-described", Version: "1.35", AutoMode: true})
	eks.NewNodeRole(stack, "Role", described, &eks.NodeRoleProps{AutoMode: true})
	eks.NewAccessEntry(stack, "Entry", described, &eks.AccessEntryProps{
		PrincipalArn: iam + "role/AutoNodes", Type: eks.EntryAutoMode, Policies: []eks.AccessPolicy{{Name: eks.AutoNodePolicy}},
	})
}

// mappedProfile is on a cluster whose Auto Mode was turned on outside CDK.
func mappedProfile(app awscdk.App) {
	stack := awscdk.NewStack(app, jsii.String("mapped"), nil)
	made := awseks.NewCluster(stack, jsii.String("Cluster"), &awseks.ClusterProps{
		ClusterName: jsii.String("mapped"), Version: awseks.KubernetesVersion_V1_35(), DefaultCapacity: jsii.Number(0), KubectlLayer: layer(stack),
		AuthenticationMode: awseks.AuthenticationMode_API_AND_CONFIG_MAP, Vpc: awsec2.NewVpc(stack, jsii.String("Vpc"), &awsec2.VpcProps{NatGateways: jsii.Number(1)}),
	})
	cluster := awsauth.ClusterFromCDK(stack, "Nodes", made, &eks.FromCDKProps{Name: "mapped", Version: "1.35", AutoMode: true})
	awsauth.NewFargateProfile(stack, "System", cluster, &eks.FargateProfileProps{Selectors: inNamespace("kube-system")})
}
