package eks

import (
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awskms"
)

// ClusterProps describes a cluster. Name and Version are required.
//
// "Create-only" marks what EKS cannot change on a live cluster. CloudFormation would try to replace the cluster, and
// fail because the name is taken.
type ClusterProps struct {
	// Name is the cluster's name, a literal. Other stacks and apps find the cluster by it. Required. Create-only.
	Name string
	// Version is the Kubernetes version, a literal such as "1.35". Raise it by one minor version per deploy. Required.
	// In place, and rolls the nodegroups that follow it. To go back, lower the nodegroups' Version first.
	Version string
	// Pins is the path of the file that `ekskit update` writes, such as ekskit.pins.json, from the folder of the nearest
	// cdk.json. Add-ons without a Version and groups without a ReleaseVersion take theirs from that file. Default: no
	// pins. A new pin updates its add-on in place, or rolls the groups that run its image.
	Pins string

	// NewVpc configures the VPC that the cluster creates for itself when neither Vpc nor VpcID is set.
	NewVpc VpcProps
	// Vpc is an existing VPC. Its subnets are not tagged. Default: a new VPC. Create-only.
	Vpc awsec2.IVpc
	// VpcID is an existing VPC by id, with no lookup. It needs PrivateSubnets or PublicSubnets. Default: a new VPC.
	// Create-only.
	VpcID string
	// VpcCIDR is the primary range of an existing VPC, which the cluster publishes for ImportVpc. Default: the Vpc's range
	// if that is known at synthesis, and otherwise none. In place.
	VpcCIDR string
	// ControlPlaneSubnets holds the control plane's network interfaces, in an existing VPC. Default: the private node
	// subnets, or else the public ones. In place within the same zones; the set of zones is create-only.
	ControlPlaneSubnets []Subnet
	// PrivateSubnets lists the default subnets for nodes, in an existing VPC. Default: the Vpc's private subnets, or
	// else its isolated ones. A change replaces the nodegroups of other stacks at their next deploy, though their
	// templates show no difference. Subnets whose zones are tokens must keep their positions, or the deploy fails.
	PrivateSubnets []Subnet
	// PublicSubnets is for the nodegroups that ask for public subnets. These subnets must assign public addresses to
	// instances. Default: the Vpc's public subnets. A change replaces those groups, as with PrivateSubnets.
	PublicSubnets []Subnet
	// ControlPlaneSubnetGroup gives ControlPlaneSubnets as the name of one of the Vpc's subnet groups. Default: none.
	// In place within the same zones.
	ControlPlaneSubnetGroup string
	// PrivateSubnetGroup gives PrivateSubnets as the name of one of the Vpc's subnet groups. Default: none. A change
	// replaces nodegroups, as with PrivateSubnets.
	PrivateSubnetGroup string
	// PublicSubnetGroup does the same for PublicSubnets. Default: none. A change replaces the groups in those subnets.
	PublicSubnetGroup string
	// VpcEgress tells the checks how an existing VPC reaches AWS.
	VpcEgress VpcEgress
	// PodNetwork is how pods get their addresses.
	PodNetwork PodNetwork
	// IPFamily is the address family of pods and services. Default: IPv4. Create-only.
	IPFamily IPFamily
	// ServiceCIDR is the IPv4 range of Kubernetes services. The range must be private, from /12 to /24, and must not
	// overlap the VPC. Default: 172.20.0.0/16 for a VPC in 10.0.0.0/8 and 10.100.0.0/16 for any other; EKS's own choice
	// when the VPC's range is not known at synthesis. Create-only.
	ServiceCIDR string
	// EndpointAccess is where the Kubernetes API can be reached from. Default: EndpointPublicAndPrivate. In place.
	EndpointAccess EndpointAccess
	// PublicCIDRs limits who can reach the public endpoint, with at most 40 blocks. Default: anyone. In place, but
	// CloudFormation rejects removing the list: write 0.0.0.0/0 instead, and keep the list even under
	// EndpointPrivateOnly.
	PublicCIDRs []string
	// APIClients admits others than the nodes to the private endpoint, such as a VPN or a build project.
	APIClients APIClients
	// SecurityGroups adds security groups to the control plane's network interfaces. Default: none. In place. It is
	// unconfirmed whether removing the last group detaches it.
	SecurityGroups []awsec2.ISecurityGroup
	// SecurityGroupIDs is SecurityGroups by id. Default: none. In place.
	SecurityGroupIDs []string

	// Admins lists the ARNs of the IAM roles and users that administer the cluster. Default: nobody, not even whoever
	// deploys. NewAccessEntry gives narrower access. In place, but the comparison blocks removing the last admin, which
	// may lock everyone out.
	Admins []string
	// CreatorIsAdmin makes an admin of whoever creates the cluster, which under `cdk deploy` is CloudFormation's
	// role and not you. Default: false. Create-only.
	CreatorIsAdmin bool
	// OIDCProvider creates the IAM OIDC provider that IRSA needs. Pod Identity needs none. Default: false. In place.
	OIDCProvider bool
	// AuthenticationMode can be AuthAPIAndConfigMap, for tools that still write aws-auth. Default: AuthAPI. In place,
	// but a live cluster can only change toward AuthAPI.
	AuthenticationMode AuthenticationMode
	// ExistingRole is an existing role for the control plane. It must have AmazonEKSClusterPolicy or its equivalent.
	// Default: a new role. Create-only.
	ExistingRole awsiam.IRole
	// ExistingRoleArn is ExistingRole by ARN. Default: a new role. Create-only.
	ExistingRoleArn string
	// RoleManagedPolicies adds managed policies to a new role, such as AmazonEKSVPCResourceController. Default: none.
	// In place.
	RoleManagedPolicies []string
	// PermissionsBoundary is the ARN of a permissions boundary for the control plane's role, the shared node role and
	// the roles of CoreAddons. A stack's own PermissionsBoundary covers every role, including those of CDK's Lambda
	// functions. Default: none. In place.
	PermissionsBoundary string
	// RolePath is the IAM path of the same roles, with '/' at both ends. RolePathContext covers every role.
	// Default: that context, or else "/". Create-only.
	RolePath string
	// NodeRole describes the role that nodegroups share.
	NodeRole NodeRoleProps

	// EncryptionKey is a symmetric key in the cluster's region that encrypts Kubernetes data.
	// Deleting the key ruins the cluster. Default: a key that AWS owns. Create-only.
	EncryptionKey awskms.IKey
	// EncryptionKeyArn is EncryptionKey by ARN, or as alias/name. Default: a key that AWS owns. Create-only.
	EncryptionKeyArn string
	// Logs configures the control plane's logs.
	Logs ControlPlaneLogs
	// DeletionProtection makes EKS refuse to delete the cluster. Turn it on after the first deploy, because it could
	// block that deploy's rollback. Default: false. In place.
	DeletionProtection bool
	// UpgradePolicy says what happens when standard support for the version ends. Default: ExtendedSupport. In place.
	UpgradePolicy UpgradePolicy
	// ForceUpgrade upgrades the cluster even when EKS's upgrade insights find something that will break. Set it for one
	// deploy. Default: false. In place.
	ForceUpgrade bool
	// ControlPlaneTier provisions a larger control plane, at a charge. Default: EKS scales the control plane by itself.
	// In place; to go back, set TierStandard, because it is unconfirmed whether removing the prop does.
	ControlPlaneTier ControlPlaneTier
	// ZonalShift registers the cluster with Application Recovery Controller, so that traffic can be moved away from a
	// zone. Default: off. In place; to turn it off again, set false, because it is unconfirmed whether nil does.
	ZonalShift *bool

	// AutoMode has EKS launch and manage nodes, volumes and load balancers.
	AutoMode AutoMode
	// CoreAddons configures the add-ons that must run before any node can.
	CoreAddons CoreAddons
	// Windows prepares the control plane's role and the VPC CNI for Windows nodegroups. Default: false. In place, but
	// turning it off needs a CoreAddons.VpcCNI.Configuration, such as "{}".
	Windows bool
	// Tags are applied to the cluster and to the resources that this construct creates. Default: none. In place, but
	// the comparison warns, because CloudFormation was reported to fail when the nodes' access entry gets other tags.
	Tags map[string]string
}

// EndpointAccess is where the Kubernetes API can be reached from.
type EndpointAccess string

// The kinds of endpoint access.
const (
	// EndpointPublicAndPrivate keeps the nodes' traffic inside the VPC.
	EndpointPublicAndPrivate EndpointAccess = "PublicAndPrivate"
	// EndpointPublicOnly sends the nodes' traffic over the internet too.
	EndpointPublicOnly EndpointAccess = "PublicOnly"
	// EndpointPrivateOnly admits only the VPC and the networks connected to it.
	EndpointPrivateOnly EndpointAccess = "PrivateOnly"
)

// UpgradePolicy says what happens when standard support for a Kubernetes version ends.
type UpgradePolicy string

// The upgrade policies.
const (
	// ExtendedSupport stays on the version, at a higher price.
	ExtendedSupport UpgradePolicy = "EXTENDED"
	// StandardSupport lets AWS upgrade the cluster, after which Version must be raised to match.
	StandardSupport UpgradePolicy = "STANDARD"
)

// ControlPlaneTier is the capacity of a control plane.
type ControlPlaneTier string

// The tiers. The name of a newer one is passed on, with a warning.
const (
	TierStandard ControlPlaneTier = "standard"
	TierXL       ControlPlaneTier = "tier-xl"
	Tier2XL      ControlPlaneTier = "tier-2xl"
	Tier4XL      ControlPlaneTier = "tier-4xl"
	Tier8XL      ControlPlaneTier = "tier-8xl"
)

// ControlPlaneLogs configures the logs that EKS sends to CloudWatch.
type ControlPlaneLogs struct {
	// Types lists the logs to send. Default: LogAPI, LogAudit and LogAuthenticator. In place.
	Types []LogType
	// Disabled sends no logs. The log group and its existing logs are kept. Default: false. In place.
	Disabled bool
	// RetentionDays is one of the periods that CloudWatch offers, or KeepForever. Default: 90. In place.
	RetentionDays int
	// RetainOnDelete keeps the log group when the cluster is deleted. Creating a cluster of the same name then fails
	// until you delete the group. Default: false. In place.
	RetainOnDelete bool
	// NoLogGroup leaves the log group out of the stack. EKS then uses the group that exists, or creates one whose logs
	// never expire. Set it when an earlier cluster of this name has left its group behind. Default: false. In place, but
	// setting it deletes the group and its logs unless RetainOnDelete was deployed first, and clearing it fails while
	// the group exists.
	NoLogGroup bool
}

// KeepForever is the RetentionDays for logs that never expire.
const KeepForever = -1

// LogType is a log of the control plane.
type LogType string

// The logs of the control plane.
const (
	LogAPI               LogType = "api"
	LogAudit             LogType = "audit"
	LogAuthenticator     LogType = "authenticator"
	LogControllerManager LogType = "controllerManager"
	LogScheduler         LogType = "scheduler"
)

// CoreAddons configures the three add-ons that are installed before any node starts. EKS also installs CoreDNS,
// unmanaged; NewAddon can take over CoreDNS once there are nodes.
type CoreAddons struct {
	// VpcCNI configures vpc-cni.
	VpcCNI CoreAddon
	// KubeProxy configures kube-proxy.
	KubeProxy CoreAddon
	// PodIdentityAgent configures eks-pod-identity-agent.
	PodIdentityAgent CoreAddon
	// VpcCNIRole gives the CNI a role of its own through Pod Identity, so that node roles can do without the CNI
	// policy. Default: false. In place, but turning it off needs VpcCNI.ClearPodIdentities.
	VpcCNIRole bool
	// NoUnmanaged keeps EKS from installing its unmanaged VPC CNI, kube-proxy and CoreDNS, as for Cilium. An add-on that is
	// Disabled then does not run at all, and CoreDNS runs only if you add it. Default: false. Create-only.
	NoUnmanaged bool
}

// CoreAddon configures one of the CoreAddons.
type CoreAddon struct {
	// Version is an add-on version such as v1.20.4-eksbuild.1. Default: its pin in Pins, or else EKS's default version
	// at creation, which a cluster upgrade does not change. In place; removing Version does not restore EKS's default.
	Version string
	// Configuration is the add-on's settings, as JSON or YAML. Default: none. In place, but removing Configuration
	// leaves the old settings in force: set it to "{}" instead.
	Configuration string
	// Conflicts is as in AddonProps. Default: ConflictsOverwrite. In place.
	Conflicts ConflictMode
	// PodIdentities is as in AddonProps. Default: none. In place, but removing the last one needs ClearPodIdentities.
	PodIdentities []PodIdentityProps
	// ClearPodIdentities is as in AddonProps. Default: false. In place; the pods restart.
	ClearPodIdentities bool
	// ServiceAccountRoleArn is as in AddonProps. Default: none. In place. It is unconfirmed whether the add-on stops
	// using the role when you remove this prop.
	ServiceAccountRoleArn string
	// Tags is as in AddonProps. Default: none. In place.
	Tags map[string]string
	// Disabled leaves the add-on out. For vpc-cni and kube-proxy, the unmanaged copy from EKS then runs, unless
	// CoreAddons.NoUnmanaged is set. Default: false. In place: an installed add-on keeps running, so remove its role in an
	// earlier deploy.
	Disabled bool
}
