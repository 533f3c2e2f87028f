// Package live describes what can be read of an AWS account, in plain Go. cmd/ekskit answers these queries with the AWS
// SDK, so that no other package needs the SDK.
package live

import "github.com/ekskit/ekskit/internal/kube"

// A Query reads one thing. What does not exist is a nil result, and no error. Queries are safe for concurrent use and
// remember their results, which callers must not change.
type Query[K comparable, V any] func(K) (V, error)

// All is the key of a query that needs none.
type All struct{}

// Account is one region of an account.
type Account struct {
	ID, Region string

	// Stacks lists every stack that is not deleted, nested ones too. Stack is for callers who may not list them.
	Stacks Query[All, []*Stack]
	Stack  Query[string, *Stack]
	// Template and Resources take a stack's ID. Resources maps logical ids to physical ones. ExpandedTemplate is after
	// macros, for a stack that is compared only with itself.
	Template, ExpandedTemplate Query[string, string]
	Resources                  Query[string, map[string]string]
	// Importers lists the names of the stacks that import an export.
	Importers Query[string, []string]
	Parameter Query[string, *string]

	Clusters  Query[All, []string]
	Cluster   Query[string, *Cluster]
	Nodegroup Query[InCluster, *Nodegroup]
	// AddonVersion is that of an installed add-on, or "".
	AddonVersion Query[InCluster, string]
	// These take a cluster's name, and list names. An entry's is its principal, and an association's is namespace/account.
	Nodegroups, FargateProfiles, Addons, AccessEntries, Associations Query[string, []string]
	Insights                                                         Query[Upgrade, []Insight]
	// KubernetesVersions lists the minors that EKS supports.
	KubernetesVersions Query[All, []kube.Minor]
	AddonOffers        Query[AddonFor, []AddonOffer]
	AddonSchema        Query[AddonRelease, *AddonSchema]

	ScalingGroup Query[string, *Size]
	// Zones lists the region's Availability Zones by name, without Local Zones.
	Zones        Query[All, []Zone]
	Subnet       Query[string, *Subnet]
	Image        Query[string, *Image]
	InstanceType Query[string, *InstanceType]
	// OfferedIn lists the names of the zones that have an instance type.
	OfferedIn Query[string, []string]
	// These take a VPC's id. HasDNS is true when both its DNS resolution and its DNS hostnames are on.
	RouteTables    Query[string, []RouteTable]
	Endpoints      Query[string, []Endpoint]
	SecurityGroups Query[string, []SecurityGroup]
	HasDNS         Query[string, bool]
	// Interfaces takes the id of a subnet or of a security group.
	Interfaces        Query[string, []Interface]
	HasKeyPair        Query[string, bool]
	HasLaunchTemplate Query[TemplateVersion, bool]
	// DefaultZones lists the zones that have a default subnet.
	DefaultZones     Query[All, []string]
	VPCs, ElasticIPs Query[All, []string]

	// Role and RolePolicies take a role's name.
	Role         Query[string, *Role]
	RolePolicies Query[string, RolePolicies]
	// InlinePolicy returns the document, as JSON.
	InlinePolicy Query[InlinePolicy, string]
	// These report whether something exists. A managed policy and an OIDC provider go by ARN, and the others by name.
	HasInstanceProfile, HasManagedPolicy, HasOIDCProvider, HasLogGroup Query[string, bool]

	Quota  Query[Quota, int]
	Tagged Query[Tag, []TaggedResource]
}

// Failure is a call that was denied or went wrong.
type Failure struct {
	// Action is that of IAM, such as eks:DescribeCluster.
	Action string
	// Reason is the same for all calls that fail alike, and Detail is what AWS said about this one.
	Reason Reason
	Detail string
}

// Reason completes a sentence whose subject is a call.
type Reason string

// The reasons.
const (
	Denied    Reason = "was denied"
	Throttled Reason = "was throttled every time"
	NoAnswer  Reason = "got no answer"
	Failed    Reason = "failed"
	Unusable  Reason = "gave an answer that cannot be used"
)

func (f *Failure) Error() string { return f.Action + " " + string(f.Reason) + ": " + f.Detail }
