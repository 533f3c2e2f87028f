package network_test

import (
	"net/netip"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ekskit/ekskit/internal/network"
)

func TestSubnetsFitAndNeverOverlap(t *testing.T) {
	for bits := network.LargestPrefix; bits <= network.SmallestPrefix; bits++ {
		vpc := netip.PrefixFrom(netip.MustParseAddr("192.168.0.0"), bits)
		var subnets []netip.Prefix
		for i := range network.MaxZones {
			zone := network.Plan(vpc, i)
			for _, subnet := range []netip.Prefix{zone.Private, zone.Public, zone.ControlPlane} {
				assert.True(t, vpc.Contains(subnet.Addr()) && subnet == subnet.Masked(), "%s in %s", subnet, vpc)
				for _, other := range subnets {
					assert.False(t, subnet.Overlaps(other), "%s and %s", subnet, other)
				}
				subnets = append(subnets, subnet)
			}
		}
	}
}

func TestEvenSubnetsFitAndNeverOverlap(t *testing.T) {
	for bits := network.LargestPrefix; bits <= network.SmallestEvenPrefix; bits++ {
		for zones := 2; zones <= network.MaxZones; zones++ {
			vpc := netip.PrefixFrom(netip.MustParseAddr("192.168.0.0"), bits)
			var subnets []netip.Prefix
			for i := range 2 * zones {
				zone := network.EvenPlan(vpc, zones, i/2)
				subnet := []netip.Prefix{zone.Public, zone.Private}[i%2]
				assert.True(t, network.Holds(vpc, subnet) && subnet == subnet.Masked() && subnet.Bits() <= 28, "%s in %s", subnet, vpc)
				assert.False(t, slices.ContainsFunc(subnets, subnet.Overlaps), "%s and %s", subnet, subnets)
				subnets = append(subnets, subnet)
			}
		}
	}
}

func TestServiceCIDRAvoidsTheVpcsRange(t *testing.T) {
	for vpc, want := range map[string]string{
		"10.100.0.0/16": "172.20.0.0/16", "172.20.0.0/16": "10.100.0.0/16", "192.168.0.0/16": "10.100.0.0/16", "100.64.0.0/16": "10.100.0.0/16",
	} {
		assert.Equal(t, want, network.ServiceCIDR(netip.MustParsePrefix(vpc)))
	}
}

func TestDNSAddress(t *testing.T) {
	assert.Equal(t, "10.1.2.10", network.DNSAddress(netip.MustParsePrefix("10.1.2.0/24")))
	assert.Equal(t, "fd12:3456:789a::a", network.DNSAddress(netip.MustParsePrefix("fd12:3456:789a::/108")))
}
