package eksctl

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/rules"
	"github.com/ekskit/ekskit/internal/yamlfile"
)

// defaultVersion never changes: a file without a version must not upgrade its cluster when the library does.
const defaultVersion = "1.35"

var clusterOrigins = origins{
	"Name": "metadata.name", "Version": "metadata.version", "Tags": "metadata.tags", "Admins": "accessConfig.accessEntries",
	"NewVpc": "vpc", "NewVpc.CIDR": "vpc.cidr", "NewVpc.Zones": "availabilityZones", "NewVpc.NAT": "vpc.nat.gateway", "VpcID": "vpc.id",
	"NewVpc.MoreEndpoints": "privateCluster.additionalEndpointServices", "APIClients": "vpc", "APIClients.CIDRs": "vpc.extraCIDRs",
	"ControlPlaneSubnets": "vpc.subnets", "PrivateSubnets": "vpc.subnets.private", "PublicSubnets": "vpc.subnets.public",
	"EndpointAccess": "vpc.clusterEndpoints", "PublicCIDRs": "vpc.publicAccessCIDRs", "SecurityGroupIDs": "vpc", "SecurityGroups": "vpc",
	"IPFamily": "kubernetesNetworkConfig.ipFamily", "ServiceCIDR": "kubernetesNetworkConfig.serviceIPv4CIDR",
	"ExistingRole": "iam.serviceRoleARN", "ExistingRoleArn": "iam.serviceRoleARN", "PermissionsBoundary": "iam.serviceRolePermissionsBoundary",
	"AuthenticationMode": "accessConfig.authenticationMode", "EncryptionKey": "secretsEncryption.keyARN", "EncryptionKeyArn": "secretsEncryption.keyARN",
	"Logs": "cloudWatch.clusterLogging", "Logs.RetentionDays": "cloudWatch.clusterLogging.logRetentionInDays",
	"CoreAddons": "addons", "Windows": "managedNodeGroups", "ControlPlaneTier": "controlPlaneScalingConfig.tier",
	"AutoMode": "autoModeConfig", "AutoMode.Pools": "autoModeConfig.nodePools", "AutoMode.NodeRole": "autoModeConfig.nodeRoleARN",
	"AutoMode.NodeRole.PermissionsBoundary": "autoModeConfig.permissionsBoundaryARN",
}

var regionPattern = regexp.MustCompile(`^[a-z]+(-[a-z]+)+-\d+$`)

func (r *reader) readMetadata() {
	metadata, cluster := r.root.Get("metadata").Object(), &r.platform.Cluster
	cluster.Name, cluster.ForceUpgrade = metadata.Get("name").Text(), metadata.Get("forceUpdateVersion").Bool(false)
	cluster.Pins = r.options.Pins

	region := metadata.Get("region")
	if !regionPattern.MatchString(region.Text()) {
		region.Refuse("%.80q is not a region. Give one such as eu-west-1.", region.Text())
	}
	r.platform.Env = &awscdk.Environment{Region: new(region.Text())}

	version := metadata.Get("version")
	switch cluster.Version = version.Text(); cluster.Version {
	case "", "default":
		cluster.Version = defaultVersion
		version.Report(rules.EksctlVersionUnpinned, "is not pinned, so the cluster is taken to run Kubernetes %s, now and in later releases. Write its version here.", defaultVersion)
	case "latest", "auto":
		version.Refuse("%q would move from one deploy to the next. Write a version, such as %q.", cluster.Version, defaultVersion)
		cluster.Version = defaultVersion
	}

	cluster.Tags = metadata.Get("tags").TextMap()
	r.readDiscoveryTag(metadata.Find("tags", discoveryTag))
	r.platform.Tags = cdkapp.OptionalMap(cluster.Tags)
}

func (r *reader) readControlPlane() {
	cluster := &r.platform.Cluster
	cluster.EncryptionKeyArn = required(r.root.Get("secretsEncryption").Object(), "keyARN", "the cluster is created without your key"+forGood)
	cluster.DeletionProtection = r.root.Get("deletionProtection").Bool(false)
	cluster.UpgradePolicy = yamlfile.Choice(r.root.Get("upgradePolicy").Object().Get("supportType"), eks.ExtendedSupport,
		map[string]eks.UpgradePolicy{"STANDARD": eks.StandardSupport, "EXTENDED": eks.ExtendedSupport})
	cluster.ControlPlaneTier = eks.ControlPlaneTier(r.root.Get("controlPlaneScalingConfig").Object().Get("tier").Text())
	if r.root.Get("zonalShiftConfig").Object().Get("enabled").Bool(false) { // stacks were deployed from false, without the property
		cluster.ZonalShift = new(true)
	}

	logging := r.root.Get("cloudWatch").Object().Get("clusterLogging").Object()
	all := []eks.LogType{eks.LogAPI, eks.LogAudit, eks.LogAuthenticator, eks.LogControllerManager, eks.LogScheduler}
	options := map[string][]eks.LogType{"*": all, "all": all}
	for _, logType := range all {
		options[string(logType)] = []eks.LogType{logType}
	}
	var types []eks.LogType
	for _, item := range logging.Get("enableTypes").Items() {
		types = append(types, yamlfile.Choice(item, nil, options)...)
	}
	slices.Sort(types)
	// The logs of an eksctl cluster outlive it.
	cluster.Logs = eks.ControlPlaneLogs{Types: slices.Compact(types), Disabled: len(types) == 0, RetainOnDelete: len(types) > 0}
	cluster.Logs.RetentionDays = cmp.Or(logging.Get("logRetentionInDays").Int(0, 0), eks.KeepForever)
}

func (r *reader) readAutoMode() {
	section := r.root.Get("autoModeConfig").Object()
	pools, role, boundary := section.Get("nodePools"), section.Get("nodeRoleARN"), section.Get("permissionsBoundaryARN")
	auto := eks.AutoMode{
		Enabled: section.Get("enabled").Bool(false), NoBuiltInPools: pools.IsList() && pools.IsEmpty(),
		NodeRole: eks.NodeRoleProps{ExistingRoleArn: role.Text(), PermissionsBoundary: boundary.Text()},
	}
	for _, pool := range pools.Texts() {
		auto.Pools = append(auto.Pools, eks.BuiltInPool(pool))
	}
	switch hasRole := !role.IsEmpty() || !boundary.IsEmpty(); {
	case !auto.Enabled && (hasRole || len(auto.Pools) > 0):
		section.Get("enabled").Refuse("is not true, so the other settings would do nothing. Set it to true, or remove them.")
	case auto.NoBuiltInPools && hasRole:
		pools.Refuse("is empty, so no node would have the role or the boundary. List a pool, or remove those.")
	case auto.Enabled:
		r.platform.Cluster.AutoMode = auto
		r.principals.use(role, auto.NodeRole.ExistingRoleArn, roleUse{byEKS: true})
		r.places.add("cluster/Cluster/AutoModeRole", section.Field, nil)
	}
}
