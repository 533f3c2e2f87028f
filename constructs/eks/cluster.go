package eks

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseksv2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslogs"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/contract"
	"github.com/ekskit/ekskit/internal/iamdoc"
	"github.com/ekskit/ekskit/internal/network"
	"github.com/ekskit/ekskit/internal/text"
	"github.com/ekskit/ekskit/internal/token"
	"github.com/ekskit/ekskit/internal/values"
)

// Cluster is an EKS control plane with its VPC, the shared node role and the add-ons that nodes need.
// It has no nodes: those come from NewNodegroup, in this stack or any other.
//
// The ICluster methods are safe to use from any stack. The other methods return live CDK objects. If another stack uses
// such an object, CDK adds its own exports to the cluster's stack.
type Cluster struct {
	constructs.Construct
	cluster  *clusterView
	props    ClusterProps // only its scalar fields may be read after construction
	network  clusterNetwork
	resource awseksv2.CfnCluster
	role     awsiam.CfnRole
	provider awsiam.CfnOIDCProvider
	logGroup awslogs.CfnLogGroup
	nodeRole *NodeRole
	addons   map[string]*Addon
}

// NewCluster defines a cluster and publishes what other stacks need to add nodes to it.
func NewCluster(scope constructs.Construct, id string, props *ClusterProps) *Cluster {
	c := &Cluster{}
	site, p := cdkapp.Init(c, scope, id), cdkapp.Props(props)
	c.cluster = newClusterView(site, p.identity())

	valid := site.Check(func(l *check.List) {
		p.check(l)
		p.checkInStack(l, site)
		if !p.makesVpc() {
			c.network = p.existingNetwork(l)
		}
	})
	if !valid {
		p = ClusterProps{} // build something, so that the rest of the program runs and reports its own problems
	}
	c.props = p
	if p.makesVpc() {
		c.network = newVpc(c, c.cluster, p.NewVpc)
	}
	c.buildControlPlane(site)
	c.publish(valid)
	c.buildNodeRole()
	c.buildAddons()
	c.buildAdmins(site)
	tagAll(c, p.Tags)
	return c
}

func (c *Cluster) buildControlPlane(site cdkapp.Site) {
	p := c.props
	props := &awseksv2.CfnClusterProps{
		Name:    &c.cluster.name,
		Version: cdkapp.Optional(c.cluster.Version()),
		RoleArn: c.buildRole(site),
		ResourcesVpcConfig: &awseksv2.CfnCluster_ResourcesVpcConfigProperty{
			SubnetIds:             jsii.Strings(idsOf(c.network.controlPlane)...),
			SecurityGroupIds:      cdkapp.OptionalList(securityGroupIDs(p.SecurityGroups, p.SecurityGroupIDs)),
			EndpointPublicAccess:  p.EndpointAccess != EndpointPrivateOnly,
			EndpointPrivateAccess: p.EndpointAccess != EndpointPublicOnly,
			PublicAccessCidrs:     cdkapp.OptionalList(p.PublicCIDRs),
		},
		KubernetesNetworkConfig: &awseksv2.CfnCluster_KubernetesNetworkConfigProperty{
			IpFamily:        cdkapp.Optional(c.cluster.family),
			ServiceIpv4Cidr: cdkapp.Optional(p.serviceCIDR(c.network)),
		},
		AccessConfig: &awseksv2.CfnCluster_AccessConfigProperty{
			AuthenticationMode:                      cdkapp.Optional(c.cluster.auth),
			BootstrapClusterCreatorAdminPermissions: p.CreatorIsAdmin,
		},
		// Create-only. It brings CoreDNS, whose managed add-on cannot go in before there are nodes.
		BootstrapSelfManagedAddons: true,
		DeletionProtection:         p.DeletionProtection,
		UpgradePolicy:              &awseksv2.CfnCluster_UpgradePolicyProperty{SupportType: cdkapp.Optional(cmp.Or(p.UpgradePolicy, ExtendedSupport))},
		Logging:                    p.Logs.property(),
	}
	if key := keyArn(p.EncryptionKey, p.EncryptionKeyArn); key != "" {
		props.EncryptionConfig = []any{&awseksv2.CfnCluster_EncryptionConfigProperty{
			Provider: &awseksv2.CfnCluster_ProviderProperty{KeyArn: &key}, Resources: jsii.Strings("secrets"),
		}}
	}
	c.resource = awseksv2.NewCfnCluster(c, jsii.String("Resource"), props)
	if props.EncryptionConfig != nil {
		cdkapp.Acknowledge(c.resource, "W9009", "EKS ignores the deprecated Resources list; that CloudFormation takes a key without it is unconfirmed")
	}
	if !p.Logs.NoLogGroup {
		c.buildLogGroup()
	}
	if p.OIDCProvider {
		c.provider = awsiam.NewCfnOIDCProvider(c, jsii.String("OidcProvider"), &awsiam.CfnOIDCProviderProps{
			Url: c.resource.AttrOpenIdConnectIssuerUrl(), ClientIdList: jsii.Strings("sts.amazonaws.com"),
		})
	}
	awscdk.NewCfnOutput(c, jsii.String("KubeconfigCommand"), &awscdk.CfnOutputProps{
		Description: jsii.String("Run this as one of the cluster's admins to set up kubectl"),
		Value:       jsii.String("aws eks update-kubeconfig --name " + c.cluster.name + " --region " + *awscdk.Aws_REGION()),
	})
}

// Policy compared with eksctl-io/eksctl v0.230.0.
func (c *Cluster) buildRole(site cdkapp.Site) string {
	if existing := roleArn(c.props.ExistingRole, c.props.ExistingRoleArn); existing != "" {
		expectTrust(site, c.props.ExistingRole, "eks.")
		return existing
	}
	policies := []string{"AmazonEKSClusterPolicy"}
	if c.props.Windows {
		policies = append(policies, "AmazonEKSVPCResourceController")
	}
	c.role = awsiam.NewCfnRole(c, jsii.String("Role"), &awsiam.CfnRoleProps{
		AssumeRolePolicyDocument: values.Of(iamdoc.New(iamdoc.Trust(iamdoc.Values{"eks.amazonaws.com"}, "sts:AssumeRole", "sts:TagSession"))),
		ManagedPolicyArns:        cdkapp.Union(policySet{managed: append(policies, c.props.RoleManagedPolicies...)}.managedARNs(site)),
		PermissionsBoundary:      boundaryArn(site, c.props.PermissionsBoundary),
	})
	return *c.role.AttrArn()
}

var allLogTypes = []LogType{LogAPI, LogAudit, LogAuthenticator, LogControllerManager, LogScheduler}

func (c ControlPlaneLogs) property() *awseksv2.CfnCluster_LoggingProperty {
	wanted := firstNonEmpty(c.Types, []LogType{LogAPI, LogAudit, LogAuthenticator})
	enabled := []any{}
	for _, logType := range allLogTypes {
		if !c.Disabled && slices.Contains(wanted, logType) {
			enabled = append(enabled, &awseksv2.CfnCluster_LoggingTypeConfigProperty{Type: cdkapp.Optional(logType)})
		}
	}
	return &awseksv2.CfnCluster_LoggingProperty{ClusterLogging: &awseksv2.CfnCluster_ClusterLoggingProperty{EnabledTypes: enabled}}
}

// buildLogGroup makes the group before EKS would, which is the only way to give it a retention.
func (c *Cluster) buildLogGroup() {
	logs := c.props.Logs
	c.logGroup = awslogs.NewCfnLogGroup(c, jsii.String("Logs"), &awslogs.CfnLogGroupProps{
		LogGroupName:    jsii.String("/aws/eks/" + c.cluster.name + "/cluster"),
		RetentionInDays: cdkapp.OptionalNumber(max(cmp.Or(logs.RetentionDays, 90), 0)),
	})
	policy := awscdk.RemovalPolicy_DESTROY
	if logs.RetainOnDelete {
		policy = awscdk.RemovalPolicy_RETAIN_ON_UPDATE_OR_DELETE
	}
	c.logGroup.ApplyRemovalPolicy(policy, nil)
	c.resource.AddResourceDependency(c.logGroup, nil)
}

func (c *Cluster) publish(valid bool) {
	v := entries{
		contract.ClusterName:          *c.resource.Ref(),
		contract.ClusterARN:           *c.resource.AttrArn(),
		contract.SecurityGroup:        *c.resource.AttrClusterSecurityGroupId(),
		contract.VPC:                  c.network.vpcID,
		contract.Endpoint:             *c.resource.AttrEndpoint(),
		contract.CertificateAuthority: *c.resource.AttrCertificateAuthorityData(),
		contract.OIDCIssuer:           *c.resource.AttrOpenIdConnectIssuerUrl(),
	}
	services := c.props.serviceCIDR(c.network)
	if c.cluster.family == IPv6 {
		services = *c.resource.AttrKubernetesNetworkConfigServiceIpv6Cidr()
	}
	v.addServices(services, c.cluster.family)
	aliases := c.network.addTo(v)
	c.cluster.feed.madeCluster, c.cluster.feed.vpc, c.cluster.feed.privateSubnets = c, c.network.vpc, c.network.private
	c.cluster.feed.publish(v, valid, aliases)
	p := c.props
	cdkapp.Declare(c.cluster.feed.site, c.cluster.name, cdkapp.Egress{Routes: c.network.routes})
	cdkapp.Declare(c.cluster.feed.site, c.cluster.name, contract.Traits{
		PublicEndpointClosed: p.EndpointAccess == EndpointPrivateOnly || p.limitsPublicEndpoint(),
		OIDCProvider:         p.OIDCProvider,
		DiscoveryTags:        p.makesVpc(),
	})
}

// addServices adds the service range and, where it follows from that, the address of cluster DNS.
func (v entries) addServices(cidr string, family IPFamily) {
	v[contract.ServiceCIDR] = cidr
	if block, err := netip.ParsePrefix(cidr); err == nil {
		v[contract.DNSAddress] = network.DNSAddress(block)
	} else if token.In(cidr) && family == IPv6 {
		v[contract.DNSAddress] = *awscdk.Fn_Select(jsii.Number(0), awscdk.Fn_Split(jsii.String("/"), &cidr, nil)) + "a"
	}
}

func (c *Cluster) buildNodeRole() {
	role := c.props.NodeRole
	if !role.exists() {
		role.PermissionsBoundary = cmp.Or(role.PermissionsBoundary, c.props.PermissionsBoundary)
	}
	c.nodeRole = newSharedNodeRole(c, c.cluster, role)
	c.cluster.nodeRole = c.nodeRole
}

func (c *Cluster) buildAdmins(site cdkapp.Site) {
	for _, admin := range c.props.Admins {
		// Named by the principal, because a second entry for one principal fails: none may move to another id.
		arn, _ := iamdoc.ParseARN(admin)
		id := "Admin" + text.Alphanumeric(token.Strip(arn.Name()), 40) + text.Hash(site.Stable(admin))
		if c.Node().TryFindChild(&id) != nil {
			continue // another token for the same principal
		}
		NewAccessEntry(c, id, c, &AccessEntryProps{PrincipalArn: admin, Policies: []AccessPolicy{{Name: ClusterAdminPolicy}}})
	}
	site.Later(func(l *check.List) {
		if _, someone := cdkapp.First[userEntry](site, c.cluster.name); !someone && !c.cluster.feed.broken {
			l.Report(check.NoAdmin, "Admins", "nobody can log in to the cluster %s, not even whoever deploys it. List a role or user here, or use NewAccessEntry.", c.cluster.name)
		}
	})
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

// CoreAddon returns vpc-cni, kube-proxy or eks-pod-identity-agent, or nil when that one is disabled.
func (c *Cluster) CoreAddon(name string) *Addon { return c.addons[name] }

// ToString returns the construct's path.
func (c *Cluster) ToString() *string { return c.Node().Path() }
