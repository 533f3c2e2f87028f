package eks

import (
	"strings"
	"sync"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/ekskit/ekskit/constructs/internal/crossstack"
	"github.com/ekskit/ekskit/constructs/internal/objects"
	"github.com/ekskit/ekskit/constructs/internal/pinned"
	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/contract"
	"github.com/ekskit/ekskit/internal/facts"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/nils"
	"github.com/ekskit/ekskit/internal/rules"
	"github.com/ekskit/ekskit/internal/spec"
	"github.com/ekskit/ekskit/internal/text"
	"github.com/ekskit/ekskit/internal/token"
)

// clusterView implements ICluster for all four sources.
type clusterView struct {
	// identity has the defaults filled in, and a stand-in for what the rules refused.
	identity spec.ClusterIdentity
	minor    kube.Minor // zero after a reported error, and until a lookup has run
	source   *crossstack.Source
	fact     *facts.Cluster // nil for an import
	nodeRole INodeRole
	// awaitsLookup is set when identity stands in for values that have not been looked up yet.
	awaitsLookup bool
}

// newClusterView replaces what the rules refuse, so that one mistake does not cause others. The view is an import
// until setValues is called.
func newClusterView(site cdkapp.Site, stated spec.ClusterIdentity) *clusterView {
	c := &clusterView{identity: stated, minor: kube.ParseMinor(stated.Version), awaitsLookup: stated.AwaitsLookup()}
	if !kube.IsEKSName(stated.Name, spec.MaxClusterName) {
		c.identity.Name = "invalid-" + text.Hash(site.Path)
	}
	if c.minor == 0 {
		c.identity.Version = ""
	}
	if stated.IPFamily != spec.IPv6 {
		c.identity.IPFamily = spec.IPv4
	}
	if stated.AuthenticationMode != spec.AuthConfigMap && stated.AuthenticationMode != spec.AuthAPIAndConfigMap {
		c.identity.AuthenticationMode = spec.AuthAPI
	}
	if token.In(stated.Pins) || c.identity.Name != stated.Name || c.awaitsLookup {
		c.identity.Pins = ""
	}
	if c.Pins() != "" {
		pinned.Open(site, c.Pins()) // so that a damaged file is reported here
	}
	c.source = crossstack.Import(site, crossstack.Subject{Cluster: c.Name()})
	return c
}

// setValues gives the view the cluster's values. Unless the cluster is only described, its stack publishes them.
func (c *clusterView) setValues(site cdkapp.Site, v crossstack.Values, fact facts.Cluster) {
	c.fact = &fact
	fact.ClusterIdentity, fact.LookupPending = c.identity, c.awaitsLookup
	fact.VPC, fact.SecurityGroup = objects.VpcIdentity(site, v.Entries[contract.VPC]), token.Literal(v.Entries[contract.SecurityGroup])
	fact.PublicSubnetIDs = strings.Split(v.Entries[contract.Subnets(true, "")], ",")
	fact.PublicSubnets = sync.OnceValue(func() []spec.OwnNetworkObject { return objects.OwnNetwork("PublicSubnets", fact.PublicSubnetIDs) })
	if fact.Source == facts.Described {
		c.source = crossstack.Give(site, c.source.Subject, v, !fact.Invalid)
		cdkapp.Declare(site, &facts.DescribedCluster{ClusterRef: c.ref()})
		return
	}
	c.source = crossstack.Publish(site, c.source.Subject, v, !fact.Invalid)
	cdkapp.Declare(site, c.fact)
}

// describedRole returns the node role whose ARN is among the cluster's own values.
func (c *clusterView) describedRole() *roleView {
	return &roleView{name: facts.NodeRoleName{Cluster: c.Name()}, source: c.source, exists: true}
}

// viewOf opens the cluster argument of a constructor. A nil or empty one is reported and replaced.
func viewOf(site cdkapp.Site, cluster ICluster) *clusterView {
	if !nils.Is(cluster) && cluster.view() != nil {
		return cluster.view()
	}
	site.Check(check.NilCluster)
	c := newClusterView(site, spec.ClusterIdentity{})
	c.setValues(site, crossstack.Values{}, facts.Cluster{Source: facts.Described, Invalid: true})
	c.nodeRole = c.describedRole()
	return c
}

// readerAt locates the scope that a method of ICluster or INodeRole was given.
func readerAt(scope constructs.Construct) cdkapp.Site {
	return cdkapp.InStack(scope, "(a value read from a cluster or role)")
}

func (c *clusterView) ref() facts.ClusterRef { return facts.ClusterRef{Name: c.Name(), Known: c.fact} }

func (c *clusterView) view() *clusterView  { return c }
func (c *clusterView) Name() string        { return c.identity.Name }
func (c *clusterView) Version() string     { return c.identity.Version }
func (c *clusterView) Pins() string        { return c.identity.Pins }
func (c *clusterView) IPFamily() IPFamily  { return IPFamily(c.identity.IPFamily) }
func (c *clusterView) AutoMode() bool      { return c.identity.AutoMode }
func (c *clusterView) NodeRole() INodeRole { return c.nodeRole }

func (c *clusterView) PrefixDelegation() bool { return c.identity.PrefixDelegation }
func (c *clusterView) CustomNetworking() bool { return c.identity.CustomNetworking }

func (c *clusterView) AuthenticationMode() AuthenticationMode {
	return AuthenticationMode(c.identity.AuthenticationMode)
}

func (c *clusterView) SecurityGroup(scope constructs.Construct) awsec2.ISecurityGroup {
	return c.source.SecurityGroup(readerAt(scope))
}

func (c *clusterView) Vpc(scope constructs.Construct) awsec2.IVpc {
	return c.source.Vpc(readerAt(scope))
}

func (c *clusterView) Ref(scope constructs.Construct) string {
	return c.source.Read(readerAt(scope), contract.ClusterName)
}

func (c *clusterView) Arn(scope constructs.Construct) string {
	return c.source.Read(readerAt(scope), contract.ClusterARN)
}

func (c *clusterView) SecurityGroupID(scope constructs.Construct) string {
	return c.source.Read(readerAt(scope), contract.SecurityGroup)
}

func (c *clusterView) VpcID(scope constructs.Construct) string {
	return c.source.Read(readerAt(scope), contract.VPC)
}

func (c *clusterView) SubnetIDs(scope constructs.Construct, selection SubnetSelection) []string {
	site := readerAt(scope)
	usable := true
	if site.Check(func(l *check.List) {
		usable = rules.SubnetSelection(l, spec.SubnetSelection(selection), site.Stack.Env)
	}); !usable {
		return []string{crossstack.Missing}
	}
	return c.source.SubnetIDs(site, spec.SubnetSelection(selection))
}

func (c *clusterView) Endpoint(scope constructs.Construct) string {
	return c.source.Read(readerAt(scope), contract.Endpoint)
}

func (c *clusterView) CertificateAuthority(scope constructs.Construct) string {
	return c.source.Read(readerAt(scope), contract.CertificateAuthority)
}

func (c *clusterView) ServiceCIDR(scope constructs.Construct) string {
	return c.source.Read(readerAt(scope), contract.ServiceCIDR)
}

func (c *clusterView) DNSAddress(scope constructs.Construct) string {
	return c.source.Read(readerAt(scope), contract.DNSAddress)
}

func (c *clusterView) OIDCIssuer(scope constructs.Construct) string {
	return c.source.Read(readerAt(scope), contract.OIDCIssuer)
}

func (c *clusterView) OIDCProviderArn(scope constructs.Construct) string {
	issuer := readerAt(scope).After(c.OIDCIssuer(scope), "https://")
	return "arn:" + *awscdk.Aws_PARTITION() + ":iam::" + *awscdk.Aws_ACCOUNT_ID() + ":oidc-provider/" + issuer
}
