package eks

import (
	"cmp"
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseksv2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslogs"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"github.com/ekskit/ekskit/constructs/internal/crossstack"
	"github.com/ekskit/ekskit/constructs/internal/loggroup"
	"github.com/ekskit/ekskit/constructs/internal/nodes"
	"github.com/ekskit/ekskit/constructs/internal/objects"
	"github.com/ekskit/ekskit/constructs/internal/pinned"
	"github.com/ekskit/ekskit/constructs/internal/roles"
	"github.com/ekskit/ekskit/internal/catalog"
	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/contract"
	"github.com/ekskit/ekskit/internal/facts"
	"github.com/ekskit/ekskit/internal/iamdoc"
	"github.com/ekskit/ekskit/internal/rules"
	"github.com/ekskit/ekskit/internal/spec"
	"github.com/ekskit/ekskit/internal/text"
	"github.com/ekskit/ekskit/internal/token"
	"github.com/ekskit/ekskit/internal/values"
)

// Cluster is an EKS control plane with its VPC, the shared node role and the add-ons that nodes need.
// Unless it has Auto Mode, it runs no pods: compute comes from NewNodegroup, NewSelfManagedGroup or NewFargateProfile, in
// this stack or any other.
//
// The ICluster methods are safe to use from any stack. The other methods return live CDK objects. If another stack uses
// such an object, CDK adds its own exports to the cluster's stack.
type Cluster struct {
	constructs.Construct
	cluster  *clusterView
	network  clusterNetwork
	resource awseksv2.CfnCluster
	role     awsiam.CfnRole
	provider awsiam.CfnOIDCProvider
	logGroup awslogs.CfnLogGroup
	apiGroup awsec2.CfnSecurityGroup
	nodeRole *NodeRole
	autoRole *NodeRole
	addons   map[string]*Addon
}

// NewCluster defines a cluster and publishes what other stacks need to add nodes to it.
func NewCluster(scope constructs.Construct, id string, props *ClusterProps) *Cluster {
	c := &Cluster{}
	site, p := cdkapp.Init(c, scope, id), cdkapp.Props(props)
	s := p.spec(objects.ReaderAt(site))
	c.cluster = newClusterView(site, s.ClusterIdentity)
	s.PinnedCNI = pinned.Addon(site, c.cluster, catalog.VPCCNI).Value()
	valid := site.Check(func(l *check.List) { rules.Cluster(l, s) })
	if !valid { // build something, so that the rest of the program runs and reports its own problems
		p, s = ClusterProps{}, &spec.Cluster{}
	}
	if s.CreatesVpc() {
		c.network = newVpc(site, c.cluster, s)
	} else {
		c.network = existingNetwork(site, c.cluster, s, p.Vpc)
	}
	c.buildControlPlane(site, &p, s)
	c.recordZones(site, s.StatedControlPlaneSubnets())
	c.publish(site, &p, s, valid)
	objects.DeclareNetwork(site, c.cluster.ref(), map[string][]string{"SecurityGroups": s.SecurityGroups.All()})
	c.nodeRole = newSharedNodeRole(c, c.cluster, p.withRoleDefaults(p.NodeRole))
	c.cluster.nodeRole = c.nodeRole
	c.buildAddons(&p, s)
	c.declareBuiltInPools(site, &s.Auto)
	c.buildAdmins(site, p.Admins)
	cdkapp.TagAll(c, p.Tags)
	return c
}

func (c *Cluster) buildControlPlane(site cdkapp.Site, p *ClusterProps, s *spec.Cluster) {
	network := &awseksv2.CfnCluster_KubernetesNetworkConfigProperty{IpFamily: cdkapp.Optional(c.IPFamily()), ServiceIpv4Cidr: cdkapp.Optional(s.ServiceRange())}
	props := &awseksv2.CfnClusterProps{
		Name:    jsii.String(c.Name()),
		Version: cdkapp.Optional(c.cluster.Version()),
		RoleArn: c.buildRole(site, s),
		ResourcesVpcConfig: &awseksv2.CfnCluster_ResourcesVpcConfigProperty{
			SubnetIds:             jsii.Strings(spec.SubnetIDs(c.network.controlPlane)...),
			SecurityGroupIds:      cdkapp.OptionalList(c.controlPlaneGroups(s)),
			EndpointPublicAccess:  p.EndpointAccess != EndpointPrivateOnly,
			EndpointPrivateAccess: p.EndpointAccess != EndpointPublicOnly,
			PublicAccessCidrs:     cdkapp.OptionalList(p.PublicCIDRs),
		},
		KubernetesNetworkConfig: network,
		AccessConfig: &awseksv2.CfnCluster_AccessConfigProperty{
			AuthenticationMode:                      cdkapp.Optional(c.AuthenticationMode()),
			BootstrapClusterCreatorAdminPermissions: p.CreatorIsAdmin,
		},
		// Create-only. It brings CoreDNS, whose managed add-on cannot go in before there are nodes.
		BootstrapSelfManagedAddons: s.HasUnmanagedAddons(),
		DeletionProtection:         p.DeletionProtection,
		UpgradePolicy:              &awseksv2.CfnCluster_UpgradePolicyProperty{SupportType: cdkapp.Optional(cmp.Or(p.UpgradePolicy, ExtendedSupport))},
		Logging:                    loggingProperty(s.Logs),
	}
	c.buildAutoMode(p, &s.Auto, props, network)
	p.addSwitches(props)
	if key := s.EncryptionKey.Value(); key != "" {
		props.EncryptionConfig = []any{&awseksv2.CfnCluster_EncryptionConfigProperty{
			Provider: &awseksv2.CfnCluster_ProviderProperty{KeyArn: &key}, Resources: jsii.Strings("secrets"),
		}}
	}
	c.resource = awseksv2.NewCfnCluster(c, jsii.String("Resource"), props)
	if c.network.podRange != nil { // the control plane learns of a range that comes later only after hours
		c.resource.AddResourceDependency(c.network.podRange, nil)
	}
	if props.EncryptionConfig != nil {
		cdkapp.Acknowledge(c.resource, "W9009", "EKS ignores the deprecated Resources list; that CloudFormation takes a key without it is unconfirmed")
	}
	if !p.Logs.NoLogGroup {
		c.buildLogGroup(s.Logs)
	}
	if p.OIDCProvider {
		c.provider = awsiam.NewCfnOIDCProvider(c, jsii.String("OidcProvider"), &awsiam.CfnOIDCProviderProps{
			Url: c.resource.AttrOpenIdConnectIssuerUrl(), ClientIdList: jsii.Strings("sts.amazonaws.com"),
		})
	}
	awscdk.NewCfnOutput(c, jsii.String("KubeconfigCommand"), &awscdk.CfnOutputProps{
		Description: jsii.String("Run this as one of the cluster's admins to set up kubectl"),
		Value:       jsii.String("aws eks update-kubeconfig --name " + c.Name() + " --region " + *awscdk.Aws_REGION()),
	})
}

// addSwitches writes only what is set, so that the clusters that were deployed without these keep their templates.
func (p *ClusterProps) addSwitches(cluster *awseksv2.CfnClusterProps) {
	if p.ForceUpgrade {
		cluster.Force = true
	}
	if p.ControlPlaneTier != "" {
		cluster.ControlPlaneScalingConfig = &awseksv2.CfnCluster_ControlPlaneScalingConfigProperty{Tier: cdkapp.Optional(p.ControlPlaneTier)}
	}
	if p.ZonalShift != nil {
		cluster.ZonalShiftConfig = &awseksv2.CfnCluster_ZonalShiftConfigProperty{Enabled: *p.ZonalShift}
	}
}

// Policy compared with eksctl-io/eksctl v0.230.0.
func (c *Cluster) buildRole(site cdkapp.Site, s *spec.Cluster) string {
	policies, use, inline := []string{iamdoc.ClusterPolicy}, facts.ForControlPlane, []*awsiam.CfnRole_PolicyProperty(nil)
	if s.Auto.IsPrepared() {
		policies, use = append(policies, iamdoc.AutoModePolicies()...), facts.ForAutoMode
		inline = append(inline, &awsiam.CfnRole_PolicyProperty{
			PolicyName: jsii.String(spec.ReservedPolicyPrefix + "auto-mode-tags"), PolicyDocument: values.Of(iamdoc.AutoModeTags(site.Partition())),
		})
	}
	if existing := s.ExistingRole.Value(); existing != "" {
		objects.DeclareRole(site, s.ExistingRole, roles.Identify(site, existing), use)
		return existing
	}
	if s.Windows {
		policies = append(policies, "AmazonEKSVPCResourceController")
	}
	policies = roles.ManagedARNs(site, policies, s.RoleManagedPolicies)
	c.role = awsiam.NewCfnRole(c, jsii.String("Role"), &awsiam.CfnRoleProps{
		AssumeRolePolicyDocument: values.Of(iamdoc.New(iamdoc.Trust(iamdoc.Values{"eks.amazonaws.com"}, "sts:AssumeRole", "sts:TagSession"))),
		ManagedPolicyArns:        cdkapp.Union(policies),
		PermissionsBoundary:      roles.Boundary(site, s.PermissionsBoundary),
		Path:                     roles.Path(site, s.RolePath),
	})
	if inline != nil {
		c.role.SetPolicies(cdkapp.Union(inline))
	}
	for _, arn := range policies {
		roles.Record(site, facts.Policy{Role: facts.Role{Path: site.Path}, Managed: arn})
	}
	return *c.role.AttrArn()
}

func loggingProperty(logs spec.Logs) *awseksv2.CfnCluster_LoggingProperty {
	wanted := spec.FirstNonEmpty(logs.Types, spec.Strings([]LogType{LogAPI, LogAudit, LogAuthenticator}))
	enabled := []any{}
	for _, logType := range spec.LogTypes {
		if !logs.Disabled && slices.Contains(wanted, logType) {
			enabled = append(enabled, &awseksv2.CfnCluster_LoggingTypeConfigProperty{Type: cdkapp.Optional(logType)})
		}
	}
	return &awseksv2.CfnCluster_LoggingProperty{ClusterLogging: &awseksv2.CfnCluster_ClusterLoggingProperty{EnabledTypes: enabled}}
}

// buildLogGroup makes the group before EKS would, which is the only way to give it a retention.
func (c *Cluster) buildLogGroup(logs spec.Logs) {
	c.logGroup = loggroup.New(c, "Logs", "/aws/eks/"+c.Name()+"/cluster", logs.RetentionDays, logs.RetainOnDelete)
	c.resource.AddResourceDependency(c.logGroup, nil)
}

func (c *Cluster) publish(site cdkapp.Site, p *ClusterProps, s *spec.Cluster, valid bool) {
	v := crossstack.NewValues(map[contract.Entry]string{
		contract.ClusterName:          *c.resource.Ref(),
		contract.ClusterARN:           *c.resource.AttrArn(),
		contract.SecurityGroup:        *c.resource.AttrClusterSecurityGroupId(),
		contract.VPC:                  c.network.vpcID,
		contract.Endpoint:             *c.resource.AttrEndpoint(),
		contract.CertificateAuthority: *c.resource.AttrCertificateAuthorityData(),
		contract.OIDCIssuer:           *c.resource.AttrOpenIdConnectIssuerUrl(),
	})
	if c.IPFamily() == IPv6 {
		v.AddServices(*c.resource.AttrKubernetesNetworkConfigServiceIpv6Cidr(), true)
	} else {
		v.AddServices(s.ServiceRange(), false)
	}
	v.AddSubnets(c.network.nodes, s.CreatesVpc())
	v.AddRange(s.VpcCIDR, s.Block())
	v.Vpc, v.Routes, c.network.fact.PublicEndpointOnly = c.network.vpc, c.network.routes, p.EndpointAccess == EndpointPublicOnly
	addons := s.CoreAddons
	c.cluster.setValues(site, v, facts.Cluster{
		Source: facts.Created, Invalid: !valid, Network: c.network.fact, Windows: p.Windows, OIDCProvider: p.OIDCProvider, CreatorIsAdmin: p.CreatorIsAdmin,
		EndpointClosed: p.EndpointAccess == EndpointPrivateOnly || s.LimitsPublicEndpoint(), DiscoveryTags: s.CreatesVpc(),
		NoUnmanagedAddons: !s.HasUnmanagedAddons(), OnlyAutoMode: !s.Auto.NeedsCoreAddons(), BuiltInPools: s.Auto.BuiltInPools(), OwnNetworking: addons.NoUnmanaged,
		CNIUsesNodeRole: s.Auto.NeedsCoreAddons() && !addons.VpcCNIRole && !addons.VpcCNI.HasRole() && !addons.VpcCNI.Disabled,
	})
	cdkapp.Declare(site, &nodes.Egress{ClusterRef: c.cluster.ref(), Routes: c.network.routes})
}

// withRoleDefaults gives a new role of the cluster's nodes the cluster's permissions boundary and path, unless it has its own.
func (p *ClusterProps) withRoleDefaults(role NodeRoleProps) NodeRoleProps {
	if !role.isExisting() {
		role.PermissionsBoundary, role.Path = cmp.Or(role.PermissionsBoundary, p.PermissionsBoundary), cmp.Or(role.Path, p.RolePath)
	}
	return role
}

func (c *Cluster) buildAdmins(site cdkapp.Site, admins []string) {
	for _, admin := range admins {
		// Named by the principal, because a second entry for one principal fails: none may move to another id.
		arn, _ := iamdoc.ParseARN(admin)
		id := "Admin" + text.Alphanumeric(token.Strip(arn.Name()), 40) + text.Hash(site.Stable(admin))
		if c.Node().TryFindChild(&id) != nil {
			continue // another token for the same principal
		}
		NewAccessEntry(c, id, c, &AccessEntryProps{PrincipalArn: admin, Policies: []AccessPolicy{{Name: ClusterAdminPolicy}}})
	}
}

// CfnCluster returns the control plane.
func (c *Cluster) CfnCluster() awseksv2.CfnCluster { return c.resource }

// CfnRole returns the control plane's role, or nil when the cluster uses an existing role.
func (c *Cluster) CfnRole() awsiam.CfnRole { return c.role }

// CfnOIDCProvider returns the IAM OIDC provider, or nil without OIDCProvider.
func (c *Cluster) CfnOIDCProvider() awsiam.CfnOIDCProvider { return c.provider }

// CfnLogGroup returns the log group of the control plane, or nil with Logs.NoLogGroup.
func (c *Cluster) CfnLogGroup() awslogs.CfnLogGroup { return c.logGroup }

// CfnVpc returns the cluster's own VPC, or nil when the cluster uses an existing VPC. The subnets and gateways are
// under the returned VPC's scope.
func (c *Cluster) CfnVpc() awsec2.CfnVPC { return c.network.resource }

// SharedNodeRole returns the construct behind NodeRole.
func (c *Cluster) SharedNodeRole() *NodeRole { return c.nodeRole }

// CoreAddon returns vpc-cni, kube-proxy or eks-pod-identity-agent, or nil when the cluster does not install that one.
func (c *Cluster) CoreAddon(name string) *Addon { return c.addons[name] }

// ToString returns the construct's path.
func (c *Cluster) ToString() *string { return c.Node().Path() }
