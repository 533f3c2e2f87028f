package live

import "github.com/ekskit/ekskit/internal/kube"

// Stack is a deployed CloudFormation stack.
type Stack struct {
	// RootID is set for a nested stack.
	ID, Name, RootID, Status string
	// Parameters holds what the stack was given, and Resolved what its SSM parameters held at its last deploy.
	Parameters, Resolved map[string]string
	// Outputs is by logical id, and Exports by name.
	Outputs, Exports, Tags map[string]string
	TerminationProtection  bool
	// Hidden lists the parameters with NoEcho, whose values are not in Parameters.
	Hidden []string
}

// InCluster names something that belongs to a cluster.
type InCluster struct{ Cluster, Name string }

// Cluster is an EKS cluster.
type Cluster struct {
	Version                  kube.Minor
	Status, VPC              string
	Subnets                  []string
	IPv6, DeletionProtection bool
	// These are what a node needs in order to join.
	Endpoint, CertificateAuthority, ServiceRange string
	// OnlyAWSAuth is set for the authentication mode CONFIG_MAP.
	OnlyAWSAuth bool
}

// Size is that of a group of nodes.
type Size struct{ Min, Desired, Max int }

// Nodegroup is a managed nodegroup.
type Nodegroup struct {
	Size
	Version         kube.Minor
	Release, Status string
	Issues          []HealthIssue
}

// HealthIssue is something that EKS finds wrong with a nodegroup.
type HealthIssue struct{ Code, Message string }

// Upgrade is a cluster and the version that it moves to.
type Upgrade struct {
	Cluster string
	To      kube.Minor
	// Back is set for a rollback.
	Back bool
}

// Insight is one of EKS's checks before an upgrade. Its Status is PASSING, WARNING, ERROR or UNKNOWN.
type Insight struct{ ID, Name, Status, Reason string }

// AddonFor is an add-on and a version of Kubernetes.
type AddonFor struct {
	Name       string
	Kubernetes kube.Minor
}

// AddonOffer is a version of an add-on that EKS offers for a version of Kubernetes.
type AddonOffer struct {
	Version string
	Default bool
}

// AddonRelease is an add-on and one of its versions.
type AddonRelease struct{ Name, Version string }

// AddonSchema is what one version of an add-on accepts.
type AddonSchema struct {
	// Validate judges settings that are written as JSON.
	Validate func(settings []byte) []SettingProblem
	// ServiceAccounts lists those that can have a Pod Identity.
	ServiceAccounts []string
}

// SettingProblem is a setting that a schema refuses.
type SettingProblem struct {
	Path []string
	Text string
}

// Zone is an Availability Zone. Its ID is the same in every account, and its Name is not.
type Zone struct{ Name, ID string }

// Subnet is a subnet of a VPC.
type Subnet struct {
	ID, VPC                  string
	Zone                     Zone
	Free                     int // IPv4 addresses
	AssignsPublicIP, HasIPv6 bool
}

// RouteTable is a route table. Main is set for the one that serves the subnets which no other lists.
type RouteTable struct {
	Main    bool
	Subnets []string
	// DefaultTarget is the id of what 0.0.0.0/0 is routed to, or "". Blackhole is set when that no longer exists.
	DefaultTarget string
	Blackhole     bool
}

// Endpoint is a VPC endpoint.
type Endpoint struct {
	ID, Service string
	PrivateDNS  bool
}

// SecurityGroup is a security group.
type SecurityGroup struct{ ID, Name string }

// TemplateVersion names a version of a launch template.
type TemplateVersion struct{ ID, Version string }

// Interface is a network interface.
type Interface struct {
	ID, Description string
	Attached        bool
}

// Image is an AMI. Its Architecture is spelt as in EC2: x86_64 or arm64.
type Image struct{ Architecture, State string }

// InstanceType is an EC2 instance type.
type InstanceType struct {
	Architectures []string
	VCPUs         int
}

// Role is an IAM role. Trust is a JSON policy.
type Role struct{ ARN, Trust string }

// RolePolicies has the ARNs of a role's managed policies, and the names of its inline ones.
type RolePolicies struct{ Managed, Inline []string }

// InlinePolicy names a policy of a role.
type InlinePolicy struct{ Role, Name string }

// Quota names a quota as Service Quotas does.
type Quota struct{ Service, Code string }

// Tag is a tag of a resource.
type Tag struct{ Key, Value string }

// TaggedResource is a resource of any service.
type TaggedResource struct {
	ARN  string
	Tags map[string]string
}
