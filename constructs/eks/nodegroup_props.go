package eks

import (
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awskms"
)

// NodegroupProps describes a managed nodegroup. The zero value is two m6i.large AL2023 nodes in the cluster's
// private subnets, under its shared role.
//
// Any single change deploys, but EKS refuses one that rolls together with one that is made in place.
type NodegroupProps struct {
	// InstanceTypes lists up to 20 types of one architecture, in order of preference. Default: m6i.large. Replaces;
	// under CapacityBlock, rolls.
	InstanceTypes []string
	// Scaling is the number of nodes. Default: two. In place.
	Scaling Scaling
	// Capacity is how the nodes are paid for. Default: OnDemand. Replaces.
	Capacity Capacity
	// CapacityReservationID launches into one reservation. CapacityBlock requires it. Default: none. Rolls.
	CapacityReservationID string
	// Subnets is where the nodes go. Default: the cluster's private node subnets. Replaces.
	Subnets SubnetSelection
	// NodeRole is the nodes' IAM role. Default: the cluster's shared role. Replaces.
	NodeRole INodeRole
	// Name fixes the group's name, after which every change that replaces it fails.
	// Default: a name from CloudFormation. Replaces.
	Name string

	// OS is the operating system. The image's variant (Arm, NVIDIA, Neuron) follows from InstanceTypes.
	// Default: AL2023. Replaces; with an ImageID, rolls.
	OS OS
	// FIPS picks Bottlerocket's FIPS variant. Default: false. Replaces.
	FIPS bool
	// AMIType is the image as EKS names it, a literal such as AL2023_x86_64_NVIDIA. Default: derived from OS, FIPS and
	// InstanceTypes. Replaces.
	AMIType string
	// Version is the nodes' Kubernetes version, a literal at most three minors behind the cluster's.
	// Default: the cluster's, so that nodes follow its upgrades. Rolls.
	Version string
	// ReleaseVersion pins the image's release, such as 1.35.2-20260714. Default: the newest at the time that the
	// group is made or upgraded. Rolls; removing it may roll the nodes to the newest release.
	ReleaseVersion string
	// ImageID is your own AMI, built from the EKS image of OS. The library writes its bootstrap.
	// Default: EKS's image. A new id rolls; setting or clearing it replaces.
	ImageID string

	// Labels go on the Kubernetes nodes. Default: none. In place; with an ImageID, replaces.
	Labels map[string]string
	// Taints go on the Kubernetes nodes. Default: none. In place; with an ImageID, replaces. That removing the last one
	// takes it off a live group is unconfirmed.
	Taints []Taint
	// ResourceHints tells Cluster Autoscaler what a node offers while the group has none, as in
	// {"ephemeral-storage": "90Gi"}. It finds CPU, memory and NVIDIA GPUs by itself. Default: none. In place.
	ResourceHints map[string]string
	// Tags go on the nodegroup, as do those of awscdk.Tags_Of. They do not reach its instances. Default: none. In place.
	Tags map[string]string
	// InstanceTags go on instances, volumes and network interfaces. Default: Name is the cluster's name and the
	// construct's id. Rolls.
	InstanceTags map[string]string

	// DiskGiB is the size of the disk for images and pods. Default: 50. Rolls.
	DiskGiB int
	// Disk is the rest of that disk's settings. It is always encrypted. Rolls.
	Disk Disk
	// ExtraDisks adds empty, encrypted disks, which Scripts must format. Default: none. Rolls.
	ExtraDisks []ExtraDisk
	// IMDS says who can reach the instance metadata, and so the node role. IMDSv2 is always required.
	// Default: IMDSHostOnly. Rolls.
	IMDS IMDSAccess
	// SecurityGroups adds to the cluster security group, which the nodes keep. Default: none. Rolls.
	SecurityGroups []awsec2.ISecurityGroup
	// SecurityGroupIDs is SecurityGroups by id. Default: none. Rolls.
	SecurityGroupIDs []string
	// KeyPair is the name of an EC2 key pair. No port is opened for it. Default: none. Rolls.
	KeyPair string
	// PlacementGroup is the name of an EC2 placement group. Default: none. Rolls.
	PlacementGroup string
	// DetailedMonitoring sends instance metrics every minute, at a charge. Default: false. Rolls.
	DetailedMonitoring bool

	// Scripts run at first boot, before kubelet starts. On Amazon Linux each is a script (bash unless it begins
	// with #!), #cloud-config or #cloud-boothook; on Windows, PowerShell. Default: none. Rolls.
	Scripts []string
	// Kubelet is kubelet's settings. AL2 and Windows take them only with an ImageID. Rolls.
	Kubelet Kubelet
	// NodeConfig is your own nodeadm document for AL2023, as YAML. It overrides Kubelet. Default: none. Rolls.
	NodeConfig string
	// BottlerocketSettings is your own settings for Bottlerocket, as TOML. Default: none. Rolls.
	BottlerocketSettings string

	// LaunchTemplate is your own template. The props that roll, other than the two versions, then belong in it.
	// Default: a generated one. Another template replaces; another version of it rolls.
	LaunchTemplate LaunchTemplate
	// Update is how nodes are rolled. In place.
	Update Update
	// Repair is how EKS deals with unhealthy nodes. In place.
	Repair Repair
}

// Scaling is the size of a nodegroup. The zero value means two nodes; otherwise Min is taken as it is,
// so Scaling{Max: 10} starts empty.
type Scaling struct {
	// Min is the least number of nodes. Default: 0, or 2 when Max and Desired are zero too. To keep a group empty, use
	// Scaling{Max: 1}. In place.
	Min int
	// Max is the greatest. Default: the larger of Min and Desired. In place.
	Max int
	// Desired is the number to start with. Default: Min. In place: a change resizes a live group without regard to
	// disruption budgets, and one to Min or Max may snap the group back to it. See OmitDesired.
	Desired int
	// OmitDesired leaves the size to an autoscaler. Set it once the group exists, since CloudFormation cannot create a
	// group without a desired size. Min and Max must then always enclose the live size. For a deploy
	// that replaces the group, give the live size as Desired instead. Default: false. In place.
	OmitDesired bool
}

// Capacity is how nodes are paid for.
type Capacity string

// The capacity types.
const (
	OnDemand      Capacity = "ON_DEMAND"
	Spot          Capacity = "SPOT"
	CapacityBlock Capacity = "CAPACITY_BLOCK"
)

// OS is an operating system for which EKS publishes images.
type OS string

// The operating systems. Windows needs ClusterProps.Windows and a NewNodeRole of its own.
const (
	AL2023          OS = "AL2023"
	Bottlerocket    OS = "BOTTLEROCKET"
	AL2             OS = "AL2" // up to Kubernetes 1.32
	WindowsCore2019 OS = "WINDOWS_CORE_2019"
	WindowsFull2019 OS = "WINDOWS_FULL_2019"
	WindowsCore2022 OS = "WINDOWS_CORE_2022"
	WindowsFull2022 OS = "WINDOWS_FULL_2022"
	WindowsCore2025 OS = "WINDOWS_CORE_2025" // from Kubernetes 1.35
	WindowsFull2025 OS = "WINDOWS_FULL_2025" // from Kubernetes 1.35
)

// Taint keeps away the pods that do not tolerate it.
type Taint struct {
	// Key is what a toleration names. Required. In place on a nodegroup without an ImageID.
	Key string
	// Value goes with Key. Default: none, but Cluster Autoscaler then overlooks the taint while the group has no node.
	// In place on a nodegroup without an ImageID.
	Value string
	// Effect is what happens to other pods. Required. In place on a nodegroup without an ImageID.
	Effect TaintEffect
}

// TaintEffect is what a taint does to a pod that does not tolerate it.
type TaintEffect string

// The taint effects.
const (
	NoSchedule       TaintEffect = "NoSchedule"
	PreferNoSchedule TaintEffect = "PreferNoSchedule"
	NoExecute        TaintEffect = "NoExecute"
)

// Disk is the settings of the disk for images and pods.
type Disk struct {
	// Type is the volume type. Default: GP3. Rolls.
	Type DiskType
	// IOPS is required for IO1 and IO2, and not offered for GP2. Default for GP3: 3,000. Rolls.
	IOPS int
	// ThroughputMiBps is for GP3 only. Default: 125. Rolls.
	ThroughputMiBps int
	// Key encrypts the node's disks. Its policy must admit Auto Scaling's service-linked role. Default: the account's
	// default key for EBS. Rolls.
	Key awskms.IKey
	// KeyArn is Key by ARN. A key id or alias/name of this account works too. Default: the account's default key for
	// EBS. Rolls.
	KeyArn string
	// Device is the disk's device name, for an ImageID that differs from EKS's image. Default: the OS's. Rolls.
	Device string
}

// ExtraDisk is one more disk on each node.
type ExtraDisk struct {
	// DiskGiB is its size. Required. Rolls.
	DiskGiB int
	// Disk is its other settings. Device is required.
	Disk Disk
}

// DiskType is an EBS volume type.
type DiskType string

// The volume types.
const (
	GP3 DiskType = "gp3"
	GP2 DiskType = "gp2"
	IO1 DiskType = "io1"
	IO2 DiskType = "io2"
)

// IMDSAccess says who can reach a node's instance metadata.
type IMDSAccess string

// The kinds of access to instance metadata.
const (
	// IMDSHostOnly is hop limit 1: only the host, and pods on its network, can use the node role.
	IMDSHostOnly IMDSAccess = "HostOnly"
	// IMDSPods is hop limit 2: every pod on the node can use the node role.
	IMDSPods IMDSAccess = "Pods"
)

// Kubelet is kubelet's settings.
type Kubelet struct {
	// MaxPods is the most pods on a node. Default: the image's. Rolls.
	MaxPods int
	// KubeReserved is set aside for Kubernetes' daemons, as in {"memory": "1Gi"}. Default: the image's. Rolls.
	KubeReserved map[string]string
	// SystemReserved is set aside for the operating system. Default: the image's. Rolls.
	SystemReserved map[string]string
	// EvictionHard is the thresholds at which pods are evicted, as in {"memory.available": "5%"}. Except on AL2023,
	// the signals that it leaves out are turned off. Default: the image's. Rolls.
	EvictionHard map[string]string
	// ClusterDNS is the DNS servers that pods use. Default: the cluster's. Rolls.
	ClusterDNS []string
	// Flags is further flags, each --name=value. Bottlerocket takes none. Default: none. Rolls.
	Flags []string
}

// LaunchTemplate is a launch template of your own. One that this app makes is checked against EKS's rules.
type LaunchTemplate struct {
	// ID is the template's id. Required. Replaces.
	ID string
	// Version is a version number, such as the template's LatestVersionNumber. Default: the template's default
	// version at the time, which later edits do not change. Rolls.
	Version string
	// CustomImage says that the template names an AMI, for which it must also hold the bootstrap. Default: false.
	// Replaces.
	CustomImage bool
}

// Update is how EKS rolls a group's nodes.
type Update struct {
	// MaxUnavailable is how many nodes go at once, from 1 to 100. Default: 1. In place.
	MaxUnavailable int
	// MaxUnavailablePercent is MaxUnavailable as a share of the group. Default: none. In place.
	MaxUnavailablePercent int
	// Minimal ends old nodes before it starts new ones, for scarce capacity. Default: false. In place.
	Minimal bool
	// Force ends nodes whose pods a disruption budget still holds after 15 minutes, where the update would otherwise
	// fail. Default: false. In place.
	Force bool
}

// Repair is how EKS deals with unhealthy nodes. That removing a limit or the last override restores EKS's default
// is unconfirmed, so write the value that you want.
type Repair struct {
	// Enabled turns repair on. The limits and Overrides require it. Default: false. In place; to turn repair off
	// again, set Disabled.
	Enabled bool
	// Disabled turns repair off on a group that has had it, where only clearing Enabled may leave it on.
	// Default: false. In place.
	Disabled bool
	// MaxParallel is how many nodes are repaired at once. Default: EKS's. In place.
	MaxParallel int
	// MaxParallelPercent is MaxParallel as a share of the unhealthy nodes. Default: EKS's. In place.
	MaxParallelPercent int
	// MaxUnhealthy is how many unhealthy nodes stop all repair. Default: EKS's. In place.
	MaxUnhealthy int
	// MaxUnhealthyPercent is MaxUnhealthy as a share of the group. Default: EKS's. In place.
	MaxUnhealthyPercent int
	// Overrides changes the response to particular faults. Default: none. In place.
	Overrides []RepairOverride
}

// RepairOverride is the response to one fault.
type RepairOverride struct {
	// Condition is the node condition, such as AcceleratedHardwareReady. Required. In place.
	Condition string
	// Reason is the condition's reason, such as NvidiaXID13Error. Required. In place.
	Reason string
	// WaitMinutes is how long the fault must last. Required. In place.
	WaitMinutes int
	// Action is the response. Required. In place.
	Action RepairAction
}

// RepairAction is what EKS does with an unhealthy node.
type RepairAction string

// The repair actions.
const (
	RepairReplace  RepairAction = "Replace"
	RepairReboot   RepairAction = "Reboot"
	RepairNoAction RepairAction = "NoAction"
)
