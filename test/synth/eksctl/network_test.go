package eksctl_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ekskit/ekskit/constructs/eks"
)

const privateNodes = "privateNetworking: true"

func withPrivateCluster(fields string, rest ...string) string {
	return withGroup(privateNodes, append([]string{"privateCluster: {enabled: true, " + fields + "}"}, rest...)...)
}

func TestPrivateClusterInANewVpc(t *testing.T) {
	config := parse(t, withPrivateCluster(""))
	assert.Equal(t, eks.VpcProps{CIDR: "192.168.0.0/16", NAT: eks.NATNone, Endpoints: true}, config.Platform.Cluster.NewVpc)
	assert.Equal(t, eks.EndpointPrivateOnly, config.Platform.Cluster.EndpointAccess)
	assert.Equal(t, "5 privateCluster.enabled eksctl-differs", places(config.Warnings))

	config = parseWith(t, withKubectl(t), withPrivateCluster("additionalEndpointServices: [autoscaling, logs]", "cloudWatch: {clusterLogging: {enableTypes: [api]}}", "karpenter: {version: 1.14.1}"))
	assert.ElementsMatch(t, []string{"autoscaling", "logs", "eks"}, config.Platform.Cluster.NewVpc.MoreEndpoints)
	assert.True(t, config.Platform.Karpenter.IsolatedVpc)
	assert.True(t, config.Platform.Karpenter.Kubectl.InVpc)

	assert.Equal(t, []string{"logs"}, parse(t, withPrivateCluster("", "cloudWatch: {clusterLogging: {enableTypes: [api]}}")).Platform.Cluster.NewVpc.MoreEndpoints)
	assert.False(t, parse(t, withPrivateCluster("skipEndpointCreation: true")).Platform.Cluster.NewVpc.Endpoints)
}

func TestPrivateClusterFindings(t *testing.T) {
	const kept, skip = "5 privateCluster.enabled eksctl-differs, ", "skipEndpointCreation: true"
	assertWarnings(t,
		finding{withPrivateCluster("", "vpc: {nat: {gateway: Single}}"), kept + "6 vpc.nat.gateway eksctl-ignored", "no NAT gateway"},
		finding{withPrivateCluster("", "vpc: {clusterEndpoints: {publicAccess: true}}"), kept + "6 vpc.clusterEndpoints.publicAccess eksctl-ignored", "only a private endpoint"},
		finding{withPrivateCluster(skip, existingVpc), "", ""},
		finding{withPrivateCluster(skip, existingVpc, withOIDC), "5 privateCluster.skipEndpointCreation eksctl-differs", "eks-auth"},
	)
	assertErrors(t,
		finding{withGroup("", "privateCluster: {enabled: true}"), "4 group.privateNetworking file-value", "must be private"},
		finding{withPrivateCluster(skip + ", additionalEndpointServices: [logs]"), "5 privateCluster.additionalEndpointServices file-value", "Keep one"},
		finding{withPrivateCluster("", existingVpc), "5 privateCluster.enabled eksctl-lookup, 6 vpc.cidr eksctl-lookup", "Options.RouteTableIDs"},
		finding{withPrivateCluster("", strings.Replace(withRange(existingVpc), ", az: eu-west-1b", "", 1)), "5 privateCluster.enabled eksctl-lookup", "Give it an az"},
	)
}

func TestControlPlaneOnPrivateSubnets(t *testing.T) {
	file := func(vpc string) string {
		return withGroup("", strings.Replace(vpc, "{", "{controlPlaneOnPrivateSubnets: true, ", 1))
	}
	cluster := parse(t, file(keyedByZone)).Platform.Cluster
	assert.Equal(t, []eks.Subnet{{ID: "subnet-0a", Zone: "eu-west-1a"}, {ID: "subnet-0b", Zone: "eu-west-1b"}}, cluster.ControlPlaneSubnets)
	assert.Len(t, parse(t, withGroup("", keyedByZone)).Platform.Cluster.ControlPlaneSubnets, 4)
	assert.Equal(t, parse(t, withGroup("")).Platform, parse(t, file("vpc: {}")).Platform, "a new VPC's is never public")
	assertErrors(t, finding{file(strings.Replace(keyedByZone, "{", "{controlPlaneSubnetIDs: [subnet-0a, subnet-0b], ", 1)), "5 vpc.controlPlaneOnPrivateSubnets file-value", "Keep one"})
}

const onlyPublic = "vpc: {id: vpc-0a, subnets: {public: {eu-west-1a: {id: subnet-1a}, eu-west-1b: {id: subnet-1b}}}}"

func TestSettingsThatNeedPrivateSubnets(t *testing.T) {
	assertErrors(t,
		finding{withGroup(privateNodes, onlyPublic), "4 group.privateNetworking file-value", "has no private ones"},
		finding{withSections(withRange(onlyPublic), "privateCluster: {enabled: true}"), "5 privateCluster.enabled file-value", "has no private ones"},
		finding{withSections(strings.Replace(onlyPublic, "{", "{controlPlaneOnPrivateSubnets: true, ", 1)), "4 vpc.controlPlaneOnPrivateSubnets file-value", "has no private ones"},
	)
}

func TestSubnetsThatEksctlRefuses(t *testing.T) {
	assertWarnings(t,
		finding{withGroup("subnets: [subnet-0a]"), "4 group.subnets eksctl-subnet", "creates its own VPC"},
		finding{withGroup("subnets: [subnet-0a]", keyedByZone), "4 group.subnets[0] eksctl-subnet", "is a private subnet"},
	)
}

func TestSmallVpcsAreDividedEvenly(t *testing.T) {
	for bits := 16; bits <= 24; bits++ {
		vpc := parse(t, withGroup("", fmt.Sprintf("vpc: {cidr: 10.0.0.0/%d}", bits))).Platform.Cluster.NewVpc
		assert.Equal(t, bits > 20, vpc.EvenSubnets, "the release took up to /20, and those keep their subnets: /%d", bits)
	}
}

func TestSettingsOfANewVpc(t *testing.T) {
	const settings = "{autoAllocateIPv6: true, hostnameType: resource-name, nat: {gateway: Single}, "
	vpc := parse(t, withGroup("", "vpc: "+settings+"}")).Platform.Cluster.NewVpc
	assert.Equal(t, eks.VpcProps{CIDR: "192.168.0.0/16", NAT: eks.NATSingle, DualStack: true, ResourceHostnames: true}, vpc)

	const ranges = "extraCIDRs: [10.9.0.0/16], extraIPv6CIDRs: ['2001:db8::/32']"
	cluster := parse(t, withGroup("", "vpc: {clusterEndpoints: {privateAccess: true}, "+ranges+"}")).Platform.Cluster
	assert.Equal(t, []string{"10.9.0.0/16", "2001:db8::/32"}, cluster.APIClients.CIDRs)
	assertWarnings(t,
		finding{withGroup("", "vpc: {"+ranges+"}"), "5 vpc.extraCIDRs eksctl-ignored, 5 vpc.extraIPv6CIDRs eksctl-ignored", "needs the private endpoint"},
		finding{
			withGroup("", strings.Replace(keyedByZone, "{", settings, 1)),
			"5 vpc.nat.gateway eksctl-not-applied, 5 vpc.autoAllocateIPv6 eksctl-not-applied, 5 vpc.hostnameType eksctl-not-applied", "existing VPC",
		},
	)
}

func TestExtraCIDRs(t *testing.T) {
	file := func(fields string) string {
		return withGroup("", "vpc: {clusterEndpoints: {privateAccess: true}, "+fields+"}")
	}
	config := parse(t, file("extraCIDRs: [10.9.1.7/16], extraIPv6CIDRs: ['2001:db8::1/32']"))
	assert.Equal(t, []string{"10.9.0.0/16", "2001:db8::/32"}, config.Platform.Cluster.APIClients.CIDRs)
	assert.Empty(t, config.Warnings)

	for _, own := range []string{"securityGroup: sg-0a", "controlPlaneSecurityGroupIDs: [sg-0a]"} {
		config = parse(t, file("extraCIDRs: [10.9.0.0/16], "+own+", "+strings.TrimSuffix(strings.TrimPrefix(keyedByZone, "vpc: {"), "}")))
		assert.Zero(t, config.Platform.Cluster.APIClients, own)
		assert.Equal(t, []string{"sg-0a"}, config.Platform.Cluster.SecurityGroupIDs, own)
		assert.Equal(t, "5 vpc.extraCIDRs eksctl-ignored", places(config.Warnings), own)
	}
	assertErrors(t, finding{file("extraCIDRs: [office]"), "5 vpc.extraCIDRs[0] cidr", "office"})
}

func TestRepeatedZones(t *testing.T) {
	config := parse(t, withGroup("", "availabilityZones: [eu-west-1b, eu-west-1a, eu-west-1b]"))
	assert.Equal(t, []string{"eu-west-1b", "eu-west-1a"}, config.Platform.Cluster.NewVpc.Zones)
	assert.Equal(t, "5 availabilityZones eksctl-differs", places(config.Warnings))
	assertErrors(t, finding{withGroup("", "availabilityZones: [eu-west-1a, eu-west-1a]"), "5 availabilityZones[1] duplicate", "eu-west-1a"})
}
