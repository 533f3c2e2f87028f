package eks

import (
	"github.com/ekskit/ekskit/constructs/findings"
	"github.com/ekskit/ekskit/constructs/internal/objects"
	"github.com/ekskit/ekskit/internal/catalog"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/rules"
	"github.com/ekskit/ekskit/internal/spec"
)

// Validate returns every error that can be found without an app.
func (p ClusterProps) Validate() error { return check.Props(p, ClusterProps.check) }

// Findings returns the errors of Validate and the warnings, as values.
func (p ClusterProps) Findings() []findings.Finding {
	return check.Found[findings.Finding](p, ClusterProps.check)
}

func (p ClusterProps) check(l *check.List) { rules.Cluster(l, p.spec(objects.Reader{})) }

func (p ClusterProps) spec(r objects.Reader) *spec.Cluster {
	key, role, addons := r.Key(p.EncryptionKey, p.EncryptionKeyArn), r.Role(p.ExistingRole, p.ExistingRoleArn), p.CoreAddons
	pods, vpc := p.PodNetwork.spec(), p.NewVpc
	identity := ImportProps{
		Name: p.Name, Version: p.Version, Pins: p.Pins, IPFamily: p.IPFamily, AuthenticationMode: p.AuthenticationMode, AutoMode: p.AutoMode.Enabled,
		PrefixDelegation: pods.PrefixDelegation, CustomNetworking: pods.IsCustom(),
	}
	return &spec.Cluster{
		ClusterIdentity: identity.spec(), Env: r.Env, InApp: r.InApp,

		NewVpc: spec.NewVpc{
			CIDR: vpc.CIDR, Zones: vpc.Zones, ZoneCount: vpc.ZoneCount, NAT: string(vpc.NAT), Endpoints: vpc.Endpoints, MoreEndpoints: vpc.MoreEndpoints,
			EvenSubnets: vpc.EvenSubnets, DualStack: vpc.DualStack, ResourceHostnames: vpc.ResourceHostnames,
		},
		VpcID: p.VpcID, VpcCIDR: p.VpcCIDR, ServiceCIDR: p.ServiceCIDR, EndpointAccess: string(p.EndpointAccess), PublicCIDRs: p.PublicCIDRs,

		NodeSubnetChoice: spec.NodeSubnetChoice{
			Vpc: r.Vpc(p.Vpc), PrivateSubnets: subnetSpecs(p.PrivateSubnets), PublicSubnets: subnetSpecs(p.PublicSubnets),
			PrivateSubnetGroup: p.PrivateSubnetGroup, PublicSubnetGroup: p.PublicSubnetGroup,
		},
		ControlPlaneSubnets: subnetSpecs(p.ControlPlaneSubnets), ControlPlaneSubnetGroup: p.ControlPlaneSubnetGroup,
		PodNetwork: pods, VpcEgress: spec.VpcEgress(p.VpcEgress), APIClients: p.APIClients.spec(r),
		SecurityGroups: r.SecurityGroups(p.SecurityGroups, p.SecurityGroupIDs),

		Admins: p.Admins, ExistingRole: role, RoleInApp: r.IsOwnRole(role),
		RoleManagedPolicies: p.RoleManagedPolicies, PermissionsBoundary: p.PermissionsBoundary, RolePath: p.RolePath, NodeRole: *p.NodeRole.spec(r),

		EncryptionKey: key, OwnKey: r.OwnKey(key), UpgradePolicy: string(p.UpgradePolicy), Windows: p.Windows, Tags: p.Tags,
		Auto: p.AutoMode.spec(r), Tier: string(p.ControlPlaneTier),
		Logs: spec.Logs{
			Types: spec.Strings(p.Logs.Types), Disabled: p.Logs.Disabled, RetentionDays: p.Logs.RetentionDays,
			RetainOnDelete: p.Logs.RetainOnDelete, NoLogGroup: p.Logs.NoLogGroup,
		},
		CoreAddons: spec.CoreAddons{
			VpcCNI: addons.VpcCNI.spec(r, catalog.VPCCNI), KubeProxy: addons.KubeProxy.spec(r, catalog.KubeProxy),
			PodIdentityAgent: addons.PodIdentityAgent.spec(r, catalog.PodIdentityAgent), VpcCNIRole: addons.VpcCNIRole, NoUnmanaged: addons.NoUnmanaged,
		},
	}
}

func (a CoreAddon) spec(r objects.Reader, name string) spec.CoreAddon {
	return spec.CoreAddon{Addon: *a.props(name).spec(r), Disabled: a.Disabled}
}
