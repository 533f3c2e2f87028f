package eks

import (
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"

	"github.com/ekskit/ekskit/constructs/findings"
	"github.com/ekskit/ekskit/constructs/internal/objects"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/machine"
	"github.com/ekskit/ekskit/internal/rules"
	"github.com/ekskit/ekskit/internal/spec"
)

// SelfManagedGroupProps describes an Auto Scaling group of nodes. The zero value is two m6i.large AL2023 nodes in the
// cluster's private subnets, under its shared role. A prop that [NodegroupProps] has too means the same here.
//
// "Rolls" means an instance refresh, which launches new nodes and then terminates the old ones. Without DrainSeconds,
// nothing drains a node before it is terminated. Nothing checks that a new node has joined. After a
// change to InstanceTypes, Spot or Subnets alone, a refresh may skip the nodes that still fit.
type SelfManagedGroupProps struct {
	// InstanceTypes lists up to 40 types of one architecture, in order of preference. Default: m6i.large. Rolls.
	InstanceTypes []string
	// Scaling is the number of nodes. Leave Desired unset under an autoscaler: a deploy then keeps the live size, and
	// otherwise every change to the group resets it. Default: two. In place.
	Scaling Scaling
	// Capacity is how the nodes are paid for. Spot never falls back to on-demand. Default: OnDemand. Rolls.
	Capacity Capacity
	// Spot holds the options of a group whose Capacity is Spot.
	Spot SpotOptions
	// CapacityReservationID launches the nodes into one capacity reservation. Default: none, but CapacityBlock requires
	// a reservation. Rolls.
	CapacityReservationID string
	// Subnets selects the nodes' subnets. Default: the cluster's private node subnets. Rolls.
	Subnets SubnetSelection
	// NodeRole is the nodes' IAM role, which needs an access entry or a mapping in aws-auth. With InstanceProfileArn, it
	// names the role inside that profile. Default: the cluster's shared role. Rolls.
	NodeRole INodeRole
	// InstanceProfileArn is an existing instance profile. Default: the stack's own profile for NodeRole. Rolls.
	InstanceProfileArn string

	// OS is the operating system. Default: AL2023. Rolls.
	OS OS
	// FIPS picks Bottlerocket's FIPS variant. Default: false. Rolls.
	FIPS bool
	// AMIType is the image as EKS names it. Default: derived from OS, FIPS and InstanceTypes. Rolls.
	AMIType string
	// Version is the nodes' Kubernetes version. Default: the cluster's, so that nodes follow its upgrades. Rolls.
	Version string
	// ReleaseVersion pins the image's release, a literal such as 1.35.2-20260714 for Amazon Linux or 1.50.0 for
	// Bottlerocket. Default: its pin in the cluster's Pins. Without a pin, each node gets the newest release when it is
	// launched, with a warning, because Auto Scaling may refuse to refresh such a group. Rolls.
	ReleaseVersion string
	// ImageID is your own AMI, built from the EKS image of OS: an id, or resolve:ssm: and a parameter's name.
	// Default: EKS's image. Rolls.
	ImageID string

	// Labels are applied to the Kubernetes nodes, by kubelet. Default: none. Rolls.
	Labels map[string]string
	// Taints are applied to the Kubernetes nodes, by kubelet. Default: none. Rolls.
	Taints []Taint
	// ResourceHints tells Cluster Autoscaler what a node offers while the group has no nodes. Default: none, but for EFA
	// and the addresses of Windows pods. In place.
	ResourceHints map[string]string
	// NoAutoscaler leaves out the tags by which Cluster Autoscaler finds the group and grows it from zero.
	// Default: false. In place.
	NoAutoscaler bool
	// Tags are applied to the group and to the instances that it launches from then on, as are those of awscdk.Tags_Of.
	// Default: none. In place.
	Tags map[string]string
	// InstanceTags are applied to instances, volumes and network interfaces. Default: a Name tag built from the
	// cluster's name and the construct's id. Rolls.
	InstanceTags map[string]string

	// DiskGiB is the size of the disk for images and pods. Default: 50. Rolls.
	DiskGiB int
	// Disk holds the other settings of the disk for images and pods. The disk is always encrypted. Rolls.
	Disk Disk
	// ExtraDisks adds empty, encrypted disks, which Scripts must format. Default: none. Rolls.
	ExtraDisks []ExtraDisk
	// IMDS says who can reach the instance metadata, and so the node role. Default: IMDSHostOnly. Rolls.
	IMDS IMDSAccess
	// SecurityGroups adds security groups to the nodes, which also keep the cluster security group. Default: none.
	// Rolls.
	SecurityGroups []awsec2.ISecurityGroup
	// SecurityGroupIDs is SecurityGroups by id. Default: none. Rolls.
	SecurityGroupIDs []string
	// OwnSecurityGroup gives the nodes a new security group with only the rules that nodes need, instead of the
	// cluster's. Default: false. Rolls.
	OwnSecurityGroup bool
	// KeyPair is the name of an EC2 key pair. It opens no port. Default: none. Rolls.
	KeyPair string
	// SSH imports a key, and opens port 22.
	SSH SSH
	// PlacementGroup is the name of an EC2 placement group. Default: none. Rolls.
	PlacementGroup string
	// DetailedMonitoring sends instance metrics every minute, at a charge. Default: false. Rolls.
	DetailedMonitoring bool
	// CPUCredits is how burstable instance types, such as t3, pay for bursts. Default: the account's setting. Rolls.
	CPUCredits CPUCredits
	// Enclaves turns on Nitro Enclaves, which most types offer from the size xlarge. Default: false. Rolls.
	Enclaves bool

	// EFA gives the nodes Elastic Fabric Adapters. Default: false. Rolls.
	EFA bool
	// EFACards lists the network cards that get an EFA. Default: by the library's table. Rolls.
	EFACards []int
	// EFAOnly creates the adapters with no IP addresses, beside one ordinary interface. Default: false. Rolls.
	EFAOnly bool

	// Scripts run at first boot, before kubelet starts. Default: none. Rolls.
	Scripts []string
	// Kubelet is kubelet's settings, on every OS. Rolls.
	Kubelet Kubelet
	// NodeConfig is your own nodeadm document for AL2023, as YAML. It overrides Kubelet. Default: none. Rolls.
	NodeConfig string
	// BottlerocketSettings is your own settings for Bottlerocket, as TOML. Default: none. Rolls.
	BottlerocketSettings string
	// Bootstrap is a script that joins an AL2 or Windows node, instead of the library's. Default: the library's. Rolls.
	Bootstrap string

	// TargetGroupArns registers the nodes with target groups of the type instance. No port is opened for the load
	// balancer. Default: none. In place.
	TargetGroupArns []string
	// LoadBalancerNames does the same for Classic Load Balancers. Default: none. In place; it is unconfirmed whether
	// removing the last one detaches it.
	LoadBalancerNames []string
	// Metrics names the metrics of the group that Auto Scaling sends to CloudWatch every minute, such as
	// GroupInServiceInstances, or is AllMetrics alone. Default: none. In place; it is unconfirmed whether removing the
	// prop stops them.
	Metrics []string
	// MaxLifetimeDays has Auto Scaling replace each node after that many days, from 1 to 365. Default: no limit. In
	// place, but nodes that are older already are replaced at once.
	MaxLifetimeDays int
	// DrainSeconds holds each node that Auto Scaling terminates for up to that long, from 30 to 7200, while
	// addons.NewTerminationHandler drains it. It adds a lifecycle hook, and the tag by which the handler knows the nodes.
	// Default: no node is drained. In place, but nodes that run already lack the tag. It is unconfirmed whether removing
	// the prop deletes the hook.
	DrainSeconds int
	// Refresh is how nodes are replaced. In place.
	Refresh Refresh
}

// AllMetrics stands for every metric of an Auto Scaling group.
const AllMetrics = "*"

// CPUCredits is what a burstable instance does when it has spent its credits.
type CPUCredits string

// The credit options.
const (
	// CreditsStandard slows the instance down.
	CreditsStandard CPUCredits = "standard"
	// CreditsUnlimited keeps its speed, at a charge.
	CreditsUnlimited CPUCredits = "unlimited"
)

// SpotOptions is how a self-managed group buys Spot capacity.
type SpotOptions struct {
	// OnDemandBase is how many nodes are on-demand before any is Spot. Default: 0. Rolls.
	OnDemandBase int
	// OnDemandPercent is the share of on-demand nodes above OnDemandBase. Default: 0. Rolls.
	OnDemandPercent int
	// Strategy is how Auto Scaling chooses among the instance types and zones. Default: SpotPriceCapacityOptimized. Rolls.
	Strategy SpotStrategy
	// MaxPrice is the most that you pay for a node, in US dollars an hour. Default: the on-demand price. Rolls.
	MaxPrice string
	// Pools is over how many of the cheapest pools in a zone the strategy SpotLowestPrice spreads the nodes, from 1 to 20.
	// Default: 2. Rolls; to go back to the default, set 2.
	Pools int
	// Rebalance has Auto Scaling replace a node as soon as EC2 expects to interrupt it. Default: false. In place.
	Rebalance bool
}

// SpotStrategy is how Auto Scaling chooses among Spot pools.
type SpotStrategy string

// The Spot strategies.
const (
	SpotPriceCapacityOptimized       SpotStrategy = "price-capacity-optimized"
	SpotCapacityOptimized            SpotStrategy = "capacity-optimized"
	SpotCapacityOptimizedPrioritized SpotStrategy = "capacity-optimized-prioritized"
	SpotLowestPrice                  SpotStrategy = "lowest-price"
)

// Refresh is how Auto Scaling replaces the nodes of a self-managed group. The percentages and the warm-up also apply
// when it replaces a node that is unhealthy or too old.
type Refresh struct {
	// SurgePercent is how far the group may grow above its size, so that new nodes are launched first. Auto Scaling
	// rounds up to one node. Default: 10, or 0 when UnavailablePercent is set. In place.
	SurgePercent int
	// UnavailablePercent is how far the group may shrink below its size, for when capacity is scarce. Default: 0.
	// In place.
	UnavailablePercent int
	// WarmupSeconds is how long a new node gets to join before an old one is terminated. Default: 300, or 900 on
	// Windows. In place.
	WarmupSeconds int
	// Alarms names up to 10 CloudWatch alarms. If one fires during a refresh, CloudFormation undoes the deploy.
	// Default: none. In place.
	Alarms []string
	// Disabled starts no refresh when a prop changes, so that you can drain and replace the nodes yourself. A smaller
	// size or fewer zones still terminate nodes. Default: false. In place.
	Disabled bool
}

// Validate returns every error that can be found without an app or the cluster.
func (p SelfManagedGroupProps) Validate() error { return check.Props(p, SelfManagedGroupProps.check) }

// Findings returns the errors of Validate and the warnings, as values.
func (p SelfManagedGroupProps) Findings() []findings.Finding {
	return check.Found[findings.Finding](p, SelfManagedGroupProps.check)
}

func (p SelfManagedGroupProps) check(l *check.List) {
	rules.SelfManagedGroup(l, p.spec(objects.Reader{}), machine.Cluster{})
}

func (p SelfManagedGroupProps) spec(r objects.Reader) *spec.SelfManagedGroup {
	shared := NodegroupProps{
		InstanceTypes: p.InstanceTypes, Scaling: p.Scaling, Capacity: p.Capacity, CapacityReservationID: p.CapacityReservationID, Subnets: p.Subnets,
		OS: p.OS, FIPS: p.FIPS, AMIType: p.AMIType, Version: p.Version, ReleaseVersion: p.ReleaseVersion, ImageID: p.ImageID,
		Labels: p.Labels, Taints: p.Taints, ResourceHints: p.ResourceHints, Tags: p.Tags, InstanceTags: p.InstanceTags,
		DiskGiB: p.DiskGiB, Disk: p.Disk, ExtraDisks: p.ExtraDisks, IMDS: p.IMDS, SecurityGroups: p.SecurityGroups, SecurityGroupIDs: p.SecurityGroupIDs,
		OwnSecurityGroup: p.OwnSecurityGroup, KeyPair: p.KeyPair, PlacementGroup: p.PlacementGroup, DetailedMonitoring: p.DetailedMonitoring, EFA: p.EFA, EFACards: p.EFACards, EFAOnly: p.EFAOnly,
		Scripts: p.Scripts, Kubelet: p.Kubelet, NodeConfig: p.NodeConfig, BottlerocketSettings: p.BottlerocketSettings, Bootstrap: p.Bootstrap, SSH: p.SSH,
	}
	return &spec.SelfManagedGroup{
		Group: shared.group(r), NamesRole: p.NodeRole != nil, InstanceProfileArn: p.InstanceProfileArn, ImageParameter: r.Parameter(p.ImageID),
		Spot: spec.SpotOptions{
			OnDemandBase: p.Spot.OnDemandBase, OnDemandPercent: p.Spot.OnDemandPercent, Strategy: string(p.Spot.Strategy), MaxPrice: p.Spot.MaxPrice, Rebalance: p.Spot.Rebalance,
			Pools: p.Spot.Pools,
		},
		LoadBalancerNames: p.LoadBalancerNames, Metrics: p.Metrics, CPUCredits: string(p.CPUCredits), Enclaves: p.Enclaves,
		TargetGroupArns: p.TargetGroupArns, MaxLifetimeDays: p.MaxLifetimeDays, DrainSeconds: p.DrainSeconds, NoAutoscaler: p.NoAutoscaler, Refresh: spec.Refresh(p.Refresh),
	}
}
