package eks

import (
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awskms"
)

// NodegroupProps describes a managed nodegroup. The zero value is two m6i.large AL2023 nodes in the cluster's
// private subnets, under its shared role.
//
// You can deploy a change to any single prop. EKS rejects a deploy that both rolls the nodes (DiskGiB) and updates the
// group in place (Labels). Deploy the two separately.
type NodegroupProps struct {
	// InstanceTypes lists up to 20 types of one architecture, in order of preference. Default: m6i.large. Replaces the
	// group; under CapacityBlock, rolls the nodes instead.
	InstanceTypes []string
	// Scaling is the number of nodes. Default: two. In place.
	Scaling Scaling
	// Capacity is how the nodes are paid for. Default: OnDemand. Replaces.
	Capacity Capacity
	// CapacityReservationID launches the nodes into one capacity reservation. Default: none, but CapacityBlock requires
	// a reservation. Rolls.
	CapacityReservationID string
	// Subnets selects the nodes' subnets. Default: the cluster's private node subnets. Replaces.
	Subnets SubnetSelection
	// NodeRole is the nodes' IAM role. Default: the cluster's shared role. Replaces.
	NodeRole INodeRole
	// Name gives the group a fixed name. Any later change that replaces the group under that name fails.
	// Default: CloudFormation generates a name. Replaces.
	Name string

	// OS is the operating system. The image's variant (Arm, NVIDIA, Neuron) follows from InstanceTypes.
	// Default: AL2023. Replaces the group; with an ImageID, rolls the nodes instead.
	OS OS
	// FIPS picks Bottlerocket's FIPS variant. Default: false. Replaces.
	FIPS bool
	// AMIType is the image as EKS names it, a literal such as AL2023_x86_64_NVIDIA. Default: derived from OS, FIPS and
	// InstanceTypes. Replaces.
	AMIType string
	// Version is the nodes' Kubernetes version, a literal at most three minor versions behind the cluster's.
	// Default: the cluster's, so that nodes follow its upgrades. Rolls.
	Version string
	// ReleaseVersion pins the image's release, such as 1.35.2-20260714. Default: its pin in the cluster's Pins, or else
	// the newest release when the group is created or upgraded. Rolls; removing ReleaseVersion may roll the nodes to the
	// newest release.
	ReleaseVersion string
	// ImageID is your own AMI, built from the EKS image of OS. The library writes the bootstrap user data.
	// Default: EKS's image. A new id rolls the nodes; setting or clearing ImageID replaces the group.
	ImageID string

	// Labels are applied to the Kubernetes nodes. Default: none. In place; with an ImageID, replaces the group.
	Labels map[string]string
	// Taints are applied to the Kubernetes nodes. Default: none. In place; with an ImageID, replaces the group. It is
	// unconfirmed whether removing the last taint takes it off a live group.
	Taints []Taint
	// ResourceHints tells Cluster Autoscaler what a node offers while the group has no nodes, as in
	// {"ephemeral-storage": "90Gi"}. The autoscaler finds CPU, memory and NVIDIA GPUs by itself. Default: none.
	// In place.
	ResourceHints map[string]string
	// Tags are applied to the nodegroup, as do those of awscdk.Tags_Of. They do not reach its instances; see
	// TagInstances. Default: none. In place.
	Tags map[string]string
	// InstanceTags are applied to instances, volumes and network interfaces, and take precedence over those of
	// TagInstances. Default: a Name tag built from the cluster's name and the construct's id. Rolls.
	InstanceTags map[string]string

	// DiskGiB is the size of the disk for images and pods. Default: 50. Rolls.
	DiskGiB int
	// Disk holds the other settings of the disk for images and pods. The disk is always encrypted. Rolls.
	Disk Disk
	// ExtraDisks adds empty, encrypted disks, which Scripts must format. Default: none. Rolls.
	ExtraDisks []ExtraDisk
	// IMDS says who can reach the instance metadata, and so the node role. IMDSv2 is always required.
	// Default: IMDSHostOnly. Rolls.
	IMDS IMDSAccess
	// SecurityGroups adds security groups to the nodes, which also keep the cluster security group. Default: none.
	// Rolls.
	SecurityGroups []awsec2.ISecurityGroup
	// SecurityGroupIDs is SecurityGroups by id. Default: none. Rolls.
	SecurityGroupIDs []string
	// OwnSecurityGroup gives the nodes a new security group instead of the cluster's, which admits all traffic among all
	// nodes. The new group allows traffic among these nodes, HTTPS to anywhere, DNS, and what the control plane calls.
	// Their pods reach no other pods until you add rules to Nodegroup.SecurityGroup. Default: false. Rolls.
	OwnSecurityGroup bool
	// KeyPair is the name of an EC2 key pair. It opens no port. Default: none. Rolls.
	KeyPair string
	// SSH imports a key, and opens port 22.
	SSH SSH
	// PlacementGroup is the name of an EC2 placement group. Default: none. Rolls.
	PlacementGroup string
	// DetailedMonitoring sends instance metrics every minute, at a charge. Default: false. Rolls.
	DetailedMonitoring bool

	// EFA gives each node an Elastic Fabric Adapter on the network cards of EFACards, and a security group for that
	// traffic. It also creates a cluster placement group, unless PlacementGroup or CapacityReservationID is set. Subnets
	// must select one zone. Pods need the EFA device plugin. Default: false. Rolls.
	EFA bool
	// EFACards lists the network cards that get an EFA, counted from 0. Default: those that take one on all of
	// InstanceTypes, by the library's table. Rolls.
	EFACards []int
	// EFAOnly creates the adapters in EC2's efa-only mode, with no IP addresses, beside one ordinary interface. It needs
	// VPC CNI 1.18.5 or later. Default: false, except on p6e-gb200, which has no other mode. Rolls.
	EFAOnly bool

	// Scripts run at first boot, before kubelet starts. On Amazon Linux each is a script (bash unless it begins
	// with #!), #cloud-config or #cloud-boothook; on Windows, PowerShell. Default: none. Rolls.
	Scripts []string
	// Kubelet is kubelet's settings. AL2 and Windows accept these settings only with an ImageID. Rolls.
	Kubelet Kubelet
	// NodeConfig is your own nodeadm document for AL2023, as YAML. It overrides Kubelet. Default: none. Rolls.
	NodeConfig string
	// BottlerocketSettings is your own settings for Bottlerocket, as TOML. Default: none. Rolls.
	BottlerocketSettings string
	// Bootstrap is a script that joins an AL2 or Windows node to the cluster, instead of the library's call of the image's
	// bootstrap script. It runs after Scripts, with the variables that docs/nodegroups.md lists, and needs an ImageID.
	// Default: the library's call. Rolls.
	Bootstrap string

	// LaunchTemplate is your own launch template. Settings whose props say "Rolls", other than Version and
	// ReleaseVersion, must then be in that template. Default: a generated template. A different template replaces the
	// group; a different version of the same template rolls the nodes.
	LaunchTemplate LaunchTemplate
	// Update is how nodes are rolled. In place.
	Update Update
	// Repair is how EKS deals with unhealthy nodes. In place.
	Repair Repair
}

// Scaling is the size of a nodegroup. The zero value means two nodes; otherwise Min is taken as it is,
// so Scaling{Max: 10} starts empty.
type Scaling struct {
	// Min is the minimum number of nodes. Default: 0, or 2 when Max and Desired are zero too. To keep a group empty,
	// use Scaling{Max: 1}. In place.
	Min int
	// Max is the maximum number of nodes. Default: the larger of Min and Desired. In place.
	Max int
	// Desired is the number of nodes to start with. Default: Min. In place: a change resizes a live group without
	// regard to disruption budgets, and a change to Min or Max may reset the group's size to Desired. See OmitDesired.
	Desired int
	// OmitDesired leaves the size to an autoscaler. Set it once the group exists, since CloudFormation cannot create a
	// group without a desired size. Min and Max must then always enclose the live size. For a deploy in which the group
	// is replaced, give the live size as Desired instead. A self-managed group needs only Desired left unset.
	// Default: false. In place.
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

// The operating systems. Windows needs ClusterProps.Windows and a separate role from NewNodeRole.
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
	// Value is the taint's value. Default: none, but Cluster Autoscaler then ignores the taint while a nodegroup has no
	// nodes. In place on a nodegroup without an ImageID.
	Value string
	// Effect is what happens to pods that do not tolerate the taint. Required. In place on a nodegroup without an
	// ImageID.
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
	// Key encrypts the node's disks. The key's policy must allow Auto Scaling's service-linked role. Default: the
	// account's default key for EBS. Rolls.
	Key awskms.IKey
	// KeyArn is Key by ARN. A key id or alias/name of this account works too. Default: the account's default key for
	// EBS. Rolls.
	KeyArn string
	// Device is the disk's device name, for an ImageID that differs from EKS's image. Default: the OS's. Rolls.
	Device string
}

// ExtraDisk is one more disk on each node.
type ExtraDisk struct {
	// DiskGiB is the disk's size. Required. Rolls.
	DiskGiB int
	// Disk holds the disk's other settings. Device is required.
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
	// MaxPods is the maximum number of pods on a node. Default: what the node has addresses for, by the cluster's
	// PodNetwork. Rolls.
	MaxPods int
	// KubeReserved is set aside for Kubernetes' daemons, as in {"memory": "1Gi"}. Default: the image's. Rolls.
	KubeReserved map[string]string
	// SystemReserved is set aside for the operating system. Default: the image's. Rolls.
	SystemReserved map[string]string
	// EvictionHard is the thresholds at which pods are evicted, as in {"memory.available": "5%"}. Except on AL2023, the
	// signals that the map omits are turned off. Default: the image's. Rolls.
	EvictionHard map[string]string
	// ClusterDNS is the DNS servers that pods use. Default: the cluster's. Rolls.
	ClusterDNS []string
	// Flags adds kubelet flags, each as --name=value. Bottlerocket accepts none. Default: none. Rolls.
	Flags []string
}

// LaunchTemplate is a launch template of your own. A template that this app creates is checked against EKS's rules.
type LaunchTemplate struct {
	// ID is the template's id. Required. Replaces.
	ID string
	// Version is a version number, such as the template's LatestVersionNumber. Default: the template's default
	// version at the time, which later edits do not change. Rolls.
	Version string
	// CustomImage says that the template names an AMI. The template must then also contain the bootstrap user data.
	// Default: false. Replaces.
	CustomImage bool
}

// Update is how EKS rolls a group's nodes.
type Update struct {
	// MaxUnavailable is how many nodes can be unavailable at once, from 1 to 100. Default: 1. In place.
	MaxUnavailable int
	// MaxUnavailablePercent is MaxUnavailable as a percentage of the group. Default: none. In place.
	MaxUnavailablePercent int
	// Minimal terminates old nodes before launching new ones, for when capacity is scarce. Default: false. In place.
	Minimal bool
	// Force terminates a node even if a disruption budget still blocks the eviction of its pods after 15 minutes.
	// Without Force, the update fails. Default: false. In place.
	Force bool
}

// Repair is how EKS deals with unhealthy nodes. It is unconfirmed whether removing a limit or the last override
// restores EKS's default, so write the value that you want.
type Repair struct {
	// Enabled turns repair on. The limits and Overrides require it. Default: false. In place; to turn repair off
	// again, set Disabled.
	Enabled bool
	// Disabled turns repair off on a group where it was enabled. Clearing Enabled alone may leave repair on.
	// Default: false. In place.
	Disabled bool
	// MaxParallel is how many nodes are repaired at once. Default: EKS's. In place.
	MaxParallel int
	// MaxParallelPercent is MaxParallel as a percentage of the unhealthy nodes. Default: EKS's. In place.
	MaxParallelPercent int
	// MaxUnhealthy is the threshold of unhealthy nodes that stops all repair. Default: EKS's. In place.
	MaxUnhealthy int
	// MaxUnhealthyPercent is MaxUnhealthy as a percentage of the group. Default: EKS's. In place.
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
