package eks

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/jsii-runtime-go"

	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/contract"
	"github.com/ekskit/ekskit/internal/nils"
	"github.com/ekskit/ekskit/internal/token"
)

// Subnet is an existing subnet.
type Subnet struct {
	// ID is the subnet's id. Required. Replaces the nodegroups in the subnet.
	ID string
	// Zone is the name of the subnet's availability zone. Default: unknown, so selecting by zone does not find the
	// subnet. Replaces the nodegroups that select it by zone.
	Zone string
}

// SubnetsOf describes CDK subnets, such as those of vpc.SelectSubnets(...).Subnets.
func SubnetsOf(subnets *[]awsec2.ISubnet) []Subnet {
	var described []Subnet
	for _, subnet := range cdkapp.OrZero(subnets) {
		if nils.Is(subnet) {
			described = append(described, Subnet{}) // reported where it is used
			continue
		}
		described = append(described, Subnet{ID: *subnet.SubnetId(), Zone: cdkapp.Maybe(subnet.AvailabilityZone)})
	}
	return described
}

// SubnetSelection picks subnets for nodes. The zero value is all of the cluster's private node subnets.
type SubnetSelection struct {
	// Public picks the public node subnets instead. Default: false. Replaces a nodegroup.
	Public bool
	// Zones keeps only the subnets in these zones, given as literal names such as us-east-1a. Default: all zones.
	// Replaces a nodegroup.
	Zones []string
	// IDs names subnets of the cluster's VPC directly. IDs cannot be combined with Public or Zones. Default: none.
	// Replaces a nodegroup.
	IDs []string
}

var (
	// The second form takes CDK's placeholders, and the like of them that people write in tests.
	subnetIDPattern = regexp.MustCompile(`^(subnet-[0-9a-z]+|[a-z]-\d+)$`)
	zonePattern     = regexp.MustCompile(`^[a-z]+(-[a-z]+)+-\d+[a-z0-9-]+$`)
)

func (s SubnetSelection) check(l *check.List) {
	check.Exclusive(l, "IDs", len(s.IDs) > 0, "Public or Zones", s.Public || len(s.Zones) > 0)
	check.WholeList(l, "IDs", s.IDs)
	check.NotEmptied(l, "IDs", s.IDs, "the cluster's subnets")
	check.NotEmptied(l, "Zones", s.Zones, "every zone")
	for i, id := range s.IDs {
		checkSubnetID(l, check.Index("IDs", i), id)
	}
	checkZones(l, "Zones", s.Zones)
	checkDistinct(l, "IDs", s.IDs)
}

func checkSubnetID(l *check.List, field, id string) {
	if !token.In(id) && !subnetIDPattern.MatchString(id) {
		l.Report(check.IDSyntax, field, "%q is not a subnet id. Give one such as subnet-0123456789abcdef0.", id)
	}
}

func checkZones(l *check.List, field string, zones []string) {
	for i, zone := range zones {
		if check.Literal(l, check.Index(field, i), zone) {
			checkZone(l, check.Index(field, i), zone)
		}
	}
	checkDistinct(l, field, zones)
}

func checkZone(l *check.List, field, zone string) {
	switch {
	case token.IsPlaceholder(zone):
	case !zonePattern.MatchString(zone):
		l.Report(check.ZoneName, field, "%q is not the name of an availability zone. Give a name such as us-east-1a, not a zone id or a region.", zone)
	case strings.Contains(zone, "-wlz-"):
		l.Report(check.ZoneName, field, "%s is a Wavelength zone, which EKS does not support here. Use a zone of the region itself.", zone)
	}
}

func checkDistinct(l *check.List, field string, values []string) {
	seen := map[string]bool{}
	for i, value := range values {
		if value != "" && seen[value] && !token.IsPlaceholder(value) {
			l.Report(check.Duplicate, check.Index(field, i), "%q is listed twice. Remove one.", value)
		}
		seen[value] = true
	}
}

func checkSubnets(l *check.List, field string, subnets []Subnet) {
	for i, subnet := range subnets {
		at := check.Index(field, i)
		if token.IsList(subnet.ID) {
			l.Report(check.LiteralNeeded, at, "is a CDK list token. Give each subnet by itself, with awscdk.Fn_Select if need be.")
		}
		checkSubnetID(l, at, subnet.ID)
		if token.Literal(subnet.Zone) != "" {
			checkZone(l, at, subnet.Zone)
		}
	}
	checkDistinct(l, field, idsOf(subnets))
}

func idsOf(subnets []Subnet) []string {
	ids := make([]string, len(subnets))
	for i, subnet := range subnets {
		ids[i] = subnet.ID
	}
	return ids
}

func (c *clusterView) subnetIDs(reader cdkapp.Site, s SubnetSelection) []string {
	if len(s.IDs) > 0 {
		return slices.Clone(s.IDs)
	}
	zones := []string{""}
	if len(s.Zones) > 0 {
		// Sorted, because a new order would replace the nodegroup.
		zones = slices.Sorted(slices.Values(s.Zones))
	}
	var lists []string
	for _, zone := range zones {
		if token.IsPlaceholder(zone) {
			zone = "" // any subnets will do until the lookup has run
		}
		if zone != "" && !zonePattern.MatchString(zone) {
			return []string{placeholder} // already reported
		}
		if zone != "" && !strings.HasPrefix(zone, reader.Stack.Region) {
			reader.Check(func(l *check.List) { refuseForeignZone(l, "Subnets.Zones", zone, reader.Stack.Region) })
			return []string{placeholder}
		}
		lists = append(lists, c.feed.read(reader, contract.Subnets(s.Public, zone)))
	}
	joined := strings.Join(lists, ",")
	if source := c.feed.source(); source != nil && source.inSightOf(reader) {
		return strings.Split(joined, ",")
	}
	return []string{cdkapp.Once(reader, cdkapp.Key("split", joined), func() string {
		return *(*awscdk.Fn_Split(jsii.String(","), &joined, nil))[0]
	})}
}

func refuseForeignZone(l *check.List, field, zone, region string) {
	l.Report(check.ZoneName, field, "%s is not in this stack's region, %s. Name a zone there.", zone, region)
}

// nodeSubnets is where a cluster's nodes may go.
type nodeSubnets struct {
	private, public []Subnet
	// byPosition keeps the logical id of a zone's parameter when the zone turns from a token into its name.
	byPosition bool
}

// addTo adds the subnets to the values of a feed, and returns the aliases that publishing them needs.
func (n nodeSubnets) addTo(v entries) map[contract.Entry]string {
	aliases := map[contract.Entry]string{}
	for _, public := range []bool{false, true} {
		subnets := n.private
		if public {
			subnets = n.public
		}
		v[contract.Subnets(public, "")] = strings.Join(idsOf(subnets), ",")
		for i, subnet := range subnets {
			entry := contract.Subnets(public, subnet.Zone)
			switch {
			case subnet.Zone == "":
			case v[entry] != "":
				v[entry] += "," + subnet.ID
			default:
				v[entry] = subnet.ID
				if n.byPosition || token.In(subnet.Zone) {
					aliases[entry] = contract.Subnets(public, strconv.Itoa(i+1)).Key
				}
			}
		}
	}
	return aliases
}

// nodeSubnetsOf takes a VPC's private subnets, or else its isolated ones, and its public ones.
func nodeSubnetsOf(vpc awsec2.IVpc) nodeSubnets {
	n := nodeSubnets{private: SubnetsOf(vpc.PrivateSubnets()), public: SubnetsOf(vpc.PublicSubnets())}
	if len(n.private) == 0 {
		n.private = SubnetsOf(vpc.IsolatedSubnets())
	}
	return n
}
