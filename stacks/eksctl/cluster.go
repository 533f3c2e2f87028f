package eksctl

import (
	"regexp"
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/karpenter"
	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/rules"
	"github.com/ekskit/ekskit/internal/yamlfile"
)

// defaultVersion never changes: a file without a version must not upgrade its cluster when the library does.
const defaultVersion = "1.35"

var clusterOrigins = origins{
	"Name": "metadata.name", "Version": "metadata.version", "Tags": "metadata.tags",
	"NewVpc": "vpc", "NewVpc.CIDR": "vpc.cidr", "NewVpc.Zones": "availabilityZones", "NewVpc.NAT": "vpc.nat.gateway", "VpcID": "vpc.id",
	"ControlPlaneSubnets": "vpc.subnets", "PrivateSubnets": "vpc.subnets.private", "PublicSubnets": "vpc.subnets.public",
	"EndpointAccess": "vpc.clusterEndpoints", "PublicCIDRs": "vpc.publicAccessCIDRs", "SecurityGroupIDs": "vpc",
	"IPFamily": "kubernetesNetworkConfig.ipFamily", "ServiceCIDR": "kubernetesNetworkConfig.serviceIPv4CIDR",
	"ExistingRoleArn": "iam.serviceRoleARN", "PermissionsBoundary": "iam.serviceRolePermissionsBoundary",
	"AuthenticationMode": "accessConfig.authenticationMode", "EncryptionKeyArn": "secretsEncryption.keyARN",
	"Logs": "cloudWatch.clusterLogging", "Logs.RetentionDays": "cloudWatch.clusterLogging.logRetentionInDays",
	"CoreAddons": "addons", "Windows": "managedNodeGroups",
}

var regionPattern = regexp.MustCompile(`^[a-z]+(-[a-z]+)+-\d+$`)

func (r *reader) readMetadata() {
	metadata, cluster := r.root.Get("metadata").Object(), &r.platform.Cluster
	cluster.Name = metadata.Get("name").Text()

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
	const discovery = "karpenter.sh/discovery"
	if _, tagged := cluster.Tags[discovery]; tagged && !r.root.Find("vpc", "id").IsEmpty() {
		r.differs(metadata.Find("tags", discovery), "goes on no subnet or security group of an existing VPC. Tag the subnets yourself, and select security groups by the tag aws:eks:cluster-name.")
	} else if tagged && !r.existing {
		delete(cluster.Tags, discovery)
		r.differs(metadata.Find("tags", discovery), "goes only on the private subnets, with the cluster's name as its value, since nodes cannot run in the control plane's. Select security groups by the tag aws:eks:cluster-name.")
	}
	r.platform.Tags = cdkapp.OptionalMap(cluster.Tags)
}

func (r *reader) readControlPlane() {
	cluster := &r.platform.Cluster
	cluster.EncryptionKeyArn = required(r.root.Get("secretsEncryption").Object(), "keyARN", "the cluster is created without your key"+forGood)
	cluster.DeletionProtection = r.root.Get("deletionProtection").Bool(false)
	cluster.UpgradePolicy = yamlfile.Choice(r.root.Get("upgradePolicy").Object().Get("supportType"), eks.ExtendedSupport,
		map[string]eks.UpgradePolicy{"STANDARD": eks.StandardSupport, "EXTENDED": eks.ExtendedSupport})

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
	cluster.Logs.RetentionDays = logging.Get("logRetentionInDays").Int(1, eks.KeepForever)
}

func (r *reader) readKarpenter() {
	section := r.root.Get("karpenter").Object()
	props := karpenter.Props{Version: section.Get("version").Text(), Namespace: "karpenter", NodeRole: eks.NodeRoleProps{SSM: true}}
	section.Get("createServiceAccount").Bool(false) // the chart always makes it
	queue := section.Get("withSpotInterruptionQueue")
	if !queue.Bool(true) {
		r.differs(queue, "is false, but Karpenter always gets its queue here. Remove it.")
	}
	if section.IsEmpty() {
		required(section, "version", "Karpenter is left out")
		return
	}
	if name := "eksctl-KarpenterNodeRole-" + r.platform.Cluster.Name; len(name) <= 64 && r.platform.Cluster.Name != "" {
		props.NodeRole.Name = name // existing EC2NodeClasses name it
	}
	r.platform.Karpenter = &props
	if !r.existing {
		r.report(section.Field, karpenter.Props{Version: props.Version}.Validate(), origins{"Version": "version"})
	}
}
