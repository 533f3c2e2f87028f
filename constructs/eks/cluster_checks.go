package eks

import (
	"cmp"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awskms"

	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/iamdoc"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/network"
	"github.com/ekskit/ekskit/internal/token"
)

// Validate returns every problem that can be found without an app.
func (p ClusterProps) Validate() error { return check.Props(p, ClusterProps.check) }

func (p ClusterProps) identity() identity {
	return identity{p.Name, p.Version, p.IPFamily, p.AuthenticationMode}
}

func (p ClusterProps) check(l *check.List) {
	p.identity().check(l)
	p.checkVersion(l)
	p.checkVpc(l)
	p.checkServiceCIDR(l)
	p.checkEndpoint(l)
	p.checkIAM(l)
	p.Logs.check(l.In("Logs"))
	p.checkAddons(l)
	p.checkTags(l)
	checkKey(l, "EncryptionKey", p.EncryptionKey != nil, p.EncryptionKeyArn)
	check.OneOf(l, "UpgradePolicy", p.UpgradePolicy, ExtendedSupport, StandardSupport)
	if len(p.Name) > 63 && kube.IsEKSName(p.Name, maxClusterName) {
		l.Report(check.ClusterNameLong, "Name", "is over 63 characters, so it cannot be a label value, which some tools need. Shorten it before the cluster is made.")
	}
}

func (p ClusterProps) checkVersion(l *check.List) {
	switch minor := kube.ParseMinor(p.Version); {
	case minor == 0:
	case minor < kube.OldestSupported:
		l.Report(check.VersionRetired, "Version", "support for Kubernetes %s has ended, so EKS may refuse to create this cluster, and upgrades a live one by itself. Use %s or later.", minor, kube.OldestStandard)
	case minor < kube.OldestStandard:
		l.Report(check.ExtendedSupport, "Version", "standard support for Kubernetes %s has ended, and extended support costs more. Move toward %s.", minor, kube.OldestStandard)
	case minor > kube.Newest:
		l.Report(check.VersionUnknown, "Version", "Kubernetes %s is newer than this library knows, and is passed on as it is. Check that EKS offers it.", minor)
	}
}

func (p ClusterProps) makesVpc() bool { return p.Vpc == nil && p.VpcID == "" }

func (p ClusterProps) checkVpc(l *check.List) {
	check.Exclusive(l, "Vpc", p.Vpc != nil, "VpcID", p.VpcID != "")
	check.ID(l, "VpcID", p.VpcID, "vpc")
	checkSubnets(l, "ControlPlaneSubnets", p.ControlPlaneSubnets)
	checkSubnets(l, "PrivateSubnets", p.PrivateSubnets)
	checkSubnets(l, "PublicSubnets", p.PublicSubnets)
	nodeSubnets := len(p.PrivateSubnets) + len(p.PublicSubnets)
	v := p.NewVpc
	switch {
	case p.makesVpc() && nodeSubnets+len(p.ControlPlaneSubnets) > 0:
		l.Report(check.Required, "Vpc", "is missing, yet subnets are given. Set Vpc or VpcID to the VPC that they are in.")
	case p.makesVpc():
		v.check(l.In("NewVpc"))
	case p.Vpc == nil && nodeSubnets == 0:
		l.AwaitsLookup(p.VpcID) // a selection from a VPC that has not been looked up can be empty
		l.Report(check.Required, "PrivateSubnets", "is missing, and VpcID does not tell the subnets. Give PrivateSubnets or PublicSubnets.")
	case p.Vpc == nil:
		checkControlPlaneSubnets(l, p.existingSubnets().controlPlane)
	}
	check.Exclusive(l, "NewVpc", v.CIDR != "" || len(v.Zones) > 0 || v.ZoneCount != 0 || v.NAT != "", "Vpc or VpcID", !p.makesVpc())
}

func (v VpcProps) check(l *check.List) {
	if v.CIDR != "" && check.Literal(l, "CIDR", v.CIDR) {
		if block, ok := network.ParseIPv4(v.CIDR); !ok || block.Bits() < network.LargestPrefix || block.Bits() > network.SmallestPrefix {
			l.Report(check.InvalidCIDR, "CIDR", "%q will not do for a new VPC. Give an IPv4 block from /16 to /20, such as 10.1.0.0/16, or bring your own Vpc.", v.CIDR)
		}
	}
	check.Exclusive(l, "Zones", len(v.Zones) > 0, "ZoneCount", v.ZoneCount != 0)
	check.Between(l, "ZoneCount", v.ZoneCount, 2, network.MaxZones)
	if len(v.Zones) == 1 || len(v.Zones) > network.MaxZones {
		l.Report(check.OutOfRange, "Zones", "has %d zones. Name 2 to %d.", len(v.Zones), network.MaxZones)
	}
	checkZones(l, "Zones", v.Zones)
	check.OneOf(l, "NAT", v.NAT, NATPerZone, NATSingle, NATNone)
}

func (v VpcProps) block() (netip.Prefix, bool) {
	return network.ParseIPv4(cmp.Or(token.Literal(v.CIDR), network.DefaultCIDR))
}

func checkControlPlaneSubnets(l *check.List, subnets []Subnet) {
	zones := map[string]bool{}
	for _, subnet := range subnets {
		zones[cmp.Or(subnet.Zone, subnet.ID)] = true // a subnet of unknown zone may be in a new one
	}
	// One looked-up text may be split into several subnets.
	if len(zones) < 2 && !slices.ContainsFunc(subnets, func(s Subnet) bool { return token.IsPlaceholder(s.ID) || token.IsPlaceholder(s.Zone) }) {
		l.Report(check.ControlPlaneZones, "ControlPlaneSubnets", "EKS needs subnets in two availability zones, and these cover %d. Add a subnet in another zone.", len(zones))
	}
}

func (p ClusterProps) checkServiceCIDR(l *check.List) {
	check.Exclusive(l, "ServiceCIDR", p.ServiceCIDR != "", "IPv6, where EKS chooses the range", p.IPFamily == IPv6)
	if p.ServiceCIDR == "" || !check.Literal(l, "ServiceCIDR", p.ServiceCIDR) {
		return
	}
	if block, ok := network.ParseIPv4(p.ServiceCIDR); !ok || !network.IsPrivate(block) || block.Bits() < 12 || block.Bits() > 24 {
		l.Report(check.InvalidCIDR, "ServiceCIDR", "EKS refuses %q. Give a block from /12 to /24 inside 10.0.0.0/8, 172.16.0.0/12 or 192.168.0.0/16.", p.ServiceCIDR)
	}
	if vpc, ok := p.NewVpc.block(); ok && p.makesVpc() {
		p.checkClearOfVpc(l, vpc)
	}
}

func (p ClusterProps) checkClearOfVpc(l *check.List, vpc netip.Prefix) {
	if services, ok := network.ParseIPv4(p.ServiceCIDR); ok && services.Overlaps(vpc) {
		l.Report(check.CIDROverlap, "ServiceCIDR", "%s overlaps the VPC's %s. Choose a range outside it, such as %s.", services, vpc, network.ServiceCIDR(vpc))
	}
}

func (p ClusterProps) limitsPublicEndpoint() bool {
	return len(p.PublicCIDRs) > 0 && !slices.Contains(p.PublicCIDRs, "0.0.0.0/0")
}

func (p ClusterProps) checkEndpoint(l *check.List) {
	check.OneOf(l, "EndpointAccess", p.EndpointAccess, EndpointPublicAndPrivate, EndpointPublicOnly, EndpointPrivateOnly)
	if p.EndpointAccess != EndpointPrivateOnly {
		check.NotEmptied(l, "PublicCIDRs", p.PublicCIDRs, "that anyone can reach the endpoint")
	}
	check.WholeList(l, "PublicCIDRs", p.PublicCIDRs)
	if len(p.PublicCIDRs) > 40 {
		l.Report(check.OutOfRange, "PublicCIDRs", "has %d blocks, and EKS allows 40. Merge some.", len(p.PublicCIDRs))
	}
	for i, cidr := range p.PublicCIDRs {
		switch block, err := netip.ParsePrefix(cidr); {
		case token.In(cidr):
		case err != nil:
			l.Report(check.InvalidCIDR, check.Index("PublicCIDRs", i), "%q is not a CIDR block. Write a single address with /32.", cidr)
		case network.IsPrivate(block):
			l.Report(check.InvalidCIDR, check.Index("PublicCIDRs", i), "%s is a private range, which never reaches the public endpoint. Give the public addresses that its traffic leaves from.", cidr)
		}
	}
	if p.EndpointAccess == EndpointPublicOnly && p.limitsPublicEndpoint() {
		l.Report(check.NodesLockedOut, "PublicCIDRs", "with EndpointPublicOnly, nodes join only if these blocks cover their public addresses. Use EndpointPublicAndPrivate to be safe.")
	}
	checkSecurityGroups(l, p.SecurityGroups, p.SecurityGroupIDs)
	switch count := len(p.SecurityGroups) + len(p.SecurityGroupIDs); {
	case count > 5:
		l.Report(check.OutOfRange, "SecurityGroups", "has %d groups, and EKS takes 5 at the very most. Merge some.", count)
	case count == 5:
		l.Report(check.EKSQuota, "SecurityGroups", "has 5 groups, and EKS's quota is 4. Merge two to be safe.")
	}
}

func (p ClusterProps) checkIAM(l *check.List) {
	if p.AuthenticationMode == AuthConfigMap {
		l.Report(check.NeedsAccessEntries, "AuthenticationMode", "a new cluster admits its nodes through access entries. Use AuthAPI or AuthAPIAndConfigMap.")
	}
	for i, admin := range p.Admins {
		checkPrincipal(l, check.Index("Admins", i), admin)
	}
	checkDistinct(l, "Admins", p.Admins)
	checkExistingRole(l, "ExistingRole", p.ExistingRole != nil, p.ExistingRoleArn)
	checkBoundary(l, p.PermissionsBoundary)
	check.Exclusive(l, "RoleManagedPolicies", len(p.RoleManagedPolicies) > 0, "an existing role", p.ExistingRole != nil || p.ExistingRoleArn != "")
	for i, policy := range p.RoleManagedPolicies {
		checkManagedPolicy(l, check.Index("RoleManagedPolicies", i), policy)
	}

	role := l.In("NodeRole")
	p.NodeRole.check(role)
	p.NodeRole.checkShared(role)
	sameARN := p.ExistingRoleArn != "" && p.ExistingRoleArn == p.NodeRole.ExistingRoleArn && !token.IsPlaceholder(p.ExistingRoleArn)
	if sameARN || p.ExistingRole != nil && p.ExistingRole == p.NodeRole.ExistingRole {
		role.Report(check.RoleShared, "", "the nodes would run under the control plane's role, with all its permissions, which EKS may refuse. Give them another.")
	}
}

var retentionPeriods = []int{1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557, 2922, 3288, 3653}

func (c ControlPlaneLogs) check(l *check.List) {
	check.Exclusive(l, "Types", len(c.Types) > 0, "Disabled", c.Disabled)
	check.Exclusive(l, "NoLogGroup", c.NoLogGroup, "RetentionDays or RetainOnDelete, which belong to the group", c.RetentionDays != 0 || c.RetainOnDelete)
	for i, logType := range c.Types {
		check.OneOf(l, check.Index("Types", i), cmp.Or(logType, "(empty)"), allLogTypes...)
	}
	if c.RetentionDays != 0 && c.RetentionDays != KeepForever && !slices.Contains(retentionPeriods, c.RetentionDays) {
		l.Report(check.UnknownValue, "RetentionDays", "CloudWatch does not offer %d days. Use eks.KeepForever or one of %v.", c.RetentionDays, retentionPeriods)
	}
}

// What IAM, SSM and CloudWatch Logs accept, which is less than EC2 does.
var portableTag = regexp.MustCompile(`^[\p{L}\p{Z}\p{N}_.:/=+@-]*$`)

func (p ClusterProps) checkTags(l *check.List) {
	check.Tags(l, "Tags", p.Tags)
	for _, key := range check.SortedKeys(p.Tags) {
		if value := p.Tags[key]; value == "" || !portableTag.MatchString(token.Strip(key+value)) {
			l.Report(check.InvalidTags, check.Key("Tags", key), "the cluster's roles and add-ons refuse this tag. Give it a value, and use only letters, digits, spaces and _.:/=+@-.")
		}
	}
}

// checkInStack runs the checks that need the stack's environment or a look inside CDK objects.
func (p ClusterProps) checkInStack(l *check.List, site cdkapp.Site) {
	stack := site.Stack
	if p.IPFamily == IPv6 && stack.Partition() == "aws-cn" {
		l.Report(check.IPv6Unseen, "IPFamily", "EKS's documentation says that it does not offer IPv6 in %s. Check that it does by now, or use IPv4.", stack.Region)
	}
	for _, zone := range p.NewVpc.Zones {
		if stack.Region != "" && zonePattern.MatchString(zone) && !strings.HasPrefix(zone, stack.Region) {
			refuseForeignZone(l, "NewVpc.Zones", zone, stack.Region)
		}
	}
	if p.makesVpc() && stack.Region == "us-west-1" && len(p.NewVpc.Zones) == 0 && p.NewVpc.ZoneCount != 2 {
		l.Report(check.ZoneCount, "NewVpc", "most accounts have only two zones in us-west-1. Set ZoneCount to 2.")
	}
	if zone := map[string]string{"us-east-1": "use1-az3", "us-west-1": "usw1-az2", "ca-central-1": "cac1-az3"}[stack.Region]; zone != "" && p.makesVpc() && len(p.NewVpc.Zones) == 0 {
		l.Report(check.ZonesUnnamed, "NewVpc.Zones", "EKS refuses the zone %s, which in some accounts is among the region's first. Name others, from `aws ec2 describe-availability-zones`.", zone)
	}
	checkSameAccount(l, "ExistingRole", roleArn(p.ExistingRole, p.ExistingRoleArn), stack)
	checkKeyRegion(l, "EncryptionKey", keyArn(p.EncryptionKey, p.EncryptionKeyArn), stack)
	if p.EncryptionKey == nil {
		return
	}
	if key, made := cdkapp.ChildOf[awskms.CfnKey](p.EncryptionKey); made {
		if spec := token.Literal(cdkapp.OrZero(key.KeySpec())); spec != "" && spec != "SYMMETRIC_DEFAULT" {
			l.Report(check.KeyUnfit, "EncryptionKey", "the key is %s, and EKS needs a symmetric one. Remove its KeySpec.", spec)
		}
		if !strings.HasPrefix(string(key.CfnOptions().DeletionPolicy()), string(awscdk.CfnDeletionPolicy_RETAIN)) {
			l.Report(check.KeyNotRetained, "EncryptionKey", "the key is deleted with its stack, and a cluster cannot recover from that. Give it RemovalPolicy_RETAIN.")
		}
	}
}

var keyAlias = regexp.MustCompile(`^alias/[\w/-]+$`)

func checkKey(l *check.List, field string, isObject bool, arn string) {
	check.Exclusive(l, field, isObject, field+"Arn", arn != "")
	if parsed, ok := iamdoc.ParseARN(arn); arn != "" && !token.In(arn) && !keyAlias.MatchString(arn) && (!ok || parsed.Service != "kms") {
		l.Report(check.ARNSyntax, field+"Arn", "%q is not the ARN or alias of a KMS key. Give one such as arn:aws:kms:us-east-1:111122223333:key/ID or alias/eks.", arn)
		return
	}
	check.Expanded(l, field+"Arn", arn)
}

func checkKeyRegion(l *check.List, field, arn string, stack *cdkapp.Stack) {
	if parsed, ok := iamdoc.ParseARN(arn); ok && cdkapp.Differ(parsed.Region, stack.Region) {
		l.Report(check.KeyUnfit, field, "the key is in %s and this stack in %s. Use a key of the same region.", parsed.Region, stack.Region)
	}
}

func keyArn(key awskms.IKey, arn string) string {
	if key != nil {
		return *key.KeyArn()
	}
	return arn
}
