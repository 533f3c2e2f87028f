package eks

import (
	"cmp"
	"testing"
)

func checkClusters(t *testing.T, cases []checked[ClusterProps]) {
	t.Helper()
	for i := range cases {
		p := &cases[i].props
		p.Name, p.Version = cmp.Or(p.Name, "prod"), cmp.Or(p.Version, "1.35")
	}
	runChecks(t, ClusterProps.check, cases)
}

func TestClusterIdentity(t *testing.T) {
	type c = ClusterProps
	runChecks(t, ClusterProps.check, []checked[c]{{"required", c{}}})
	checkClusters(t, []checked[c]{
		{"", c{Name: "0_a-" + times(59)}},
		{"?cluster-name-long", c{Name: times(64)}},
		{"?cluster-name-long", c{Name: times(100)}},
		{"cluster-name", c{Name: times(101)}},
		{"cluster-name", c{Name: "_a"}},
		{"cluster-name", c{Name: "a.b"}},
		{"literal-needed", c{Name: aToken}},
		{"?version-retired", c{Version: "1.31"}},
		{"?version-retired", c{Version: "1.30"}},
		{"?extended-support", c{Version: "1.32"}},
		{"", c{Version: "1.37"}},
		{"?version-unknown", c{Version: "1.38"}},
		{"version-format", c{Version: "v1.35"}},
		{"literal-needed", c{Version: aToken}},
		{"unknown-value", c{IPFamily: "IPv6"}},
		{"unknown-value", c{UpgradePolicy: "never"}},
		{"needs-access-entries", c{AuthenticationMode: AuthConfigMap}},
	})
}

func TestClusterNetwork(t *testing.T) {
	type c = ClusterProps
	const vpc, services = "vpc-0123456789abcdef0", "172.20.0.0/16"
	a, b := Subnet{"subnet-0a", "us-east-1a"}, Subnet{"subnet-0b", "us-east-1b"}
	checkClusters(t, []checked[c]{
		{"", c{NewVpc: VpcProps{CIDR: "192.168.0.0/20", ZoneCount: 6}}},
		{"cidr", c{NewVpc: VpcProps{CIDR: "192.168.0.0/21"}}},
		{"cidr", c{NewVpc: VpcProps{CIDR: "10.0.0.0/15"}}},
		{"cidr", c{NewVpc: VpcProps{CIDR: "10.0.0.1/16"}}},
		{"out-of-range", c{NewVpc: VpcProps{ZoneCount: 1}}},
		{"out-of-range", c{NewVpc: VpcProps{ZoneCount: 7}}},
		{"out-of-range", c{NewVpc: VpcProps{Zones: list("us-east-1a")}}},
		{"duplicate", c{NewVpc: VpcProps{Zones: list("us-east-1a", "us-east-1a")}}},
		{"zone-name", c{NewVpc: VpcProps{Zones: list("us-east-1a", "use1-az3")}}},
		{"", c{ServiceCIDR: services, VpcID: vpc, PrivateSubnets: list(a, b)}},
		{"", c{ServiceCIDR: services, VpcID: vpc, PublicSubnets: list(Subnet{ID: a.ID}, Subnet{ID: b.ID})}},
		{"", c{ServiceCIDR: services, VpcID: vpc, PrivateSubnets: list(a), ControlPlaneSubnets: list(a, b)}},
		{"control-plane-zones", c{ServiceCIDR: services, VpcID: vpc, PrivateSubnets: list(a)}},
		{"control-plane-zones", c{ServiceCIDR: services, VpcID: vpc, PrivateSubnets: list(a, Subnet{b.ID, a.Zone})}},
		{"required", c{ServiceCIDR: services, VpcID: vpc}},
		{"?service-cidr-unknown", c{VpcID: vpc, PrivateSubnets: list(a, b)}},
		{"required", c{PrivateSubnets: list(a, b)}},
		{"id-syntax", c{ServiceCIDR: services, VpcID: "main", PrivateSubnets: list(a, b)}},
		{"conflicting-props", c{ServiceCIDR: services, VpcID: vpc, PrivateSubnets: list(a, b), NewVpc: VpcProps{NAT: NATSingle}}},
		{"", c{ServiceCIDR: "172.16.0.0/12"}},
		{"", c{ServiceCIDR: "10.1.0.0/24"}},
		{"cidr", c{ServiceCIDR: "10.32.0.0/11"}},
		{"cidr", c{ServiceCIDR: "10.1.0.0/25"}},
		{"cidr", c{ServiceCIDR: "100.64.0.0/16"}},
		{"cidr-overlap", c{ServiceCIDR: "10.0.255.0/24"}},
		{"conflicting-props", c{ServiceCIDR: "10.1.0.0/24", IPFamily: IPv6}},
		{"", c{PublicCIDRs: formatted(40, "203.0.113.%d/32")}},
		{"out-of-range", c{PublicCIDRs: formatted(41, "203.0.113.%d/32")}},
		{"cidr", c{PublicCIDRs: list("203.0.113.1")}},
		{"cidr", c{PublicCIDRs: list("10.0.0.0/8")}},
		{"", c{PublicCIDRs: list("203.0.113.0/24"), EndpointAccess: EndpointPrivateOnly}},
		{"?empty-list", c{PublicCIDRs: []string{}}},
		{"?nodes-locked-out", c{PublicCIDRs: list("203.0.113.0/24"), EndpointAccess: EndpointPublicOnly}},
		{"", c{SecurityGroupIDs: formatted(4, "sg-0%d")}},
		{"?eks-quota", c{SecurityGroupIDs: formatted(5, "sg-0%d")}},
		{"out-of-range", c{SecurityGroupIDs: formatted(6, "sg-0%d")}},
	})
}

func TestClusterAccessLogsAndAddons(t *testing.T) {
	type c = ClusterProps
	checkClusters(t, []checked[c]{
		{"", c{Admins: list(roleARN, "arn:aws-cn:iam::111122223333:user/ops", aToken, "arn:"+aToken+":iam::"+aToken+":role/Admin")}},
		{"arn-syntax", c{Admins: list("Admin")}},
		{"principal-unfit", c{Admins: list("arn:aws:sts::111122223333:assumed-role/Admin/me")}},
		{"principal-unfit", c{Admins: list("arn:aws:iam::111122223333:role/aws-service-role/eks.amazonaws.com/AWSServiceRoleForAmazonEKS")}},
		{"duplicate", c{Admins: list(roleARN, roleARN)}},
		{"?role-shared", c{ExistingRoleArn: roleARN, NodeRole: NodeRoleProps{ExistingRoleArn: roleARN}}},
		{"conflicting-props", c{NodeRole: NodeRoleProps{Windows: true}}},
		{"conflicting-props", c{NodeRole: NodeRoleProps{ExportKey: "mine"}}},
		{"arn-syntax", c{EncryptionKeyArn: roleARN}},
		{"", c{EncryptionKeyArn: "alias/eks"}},
		{"", c{Logs: ControlPlaneLogs{NoLogGroup: true, Types: list(LogAPI, LogAudit, LogAuthenticator, LogControllerManager, LogScheduler)}}},
		{"conflicting-props", c{Logs: ControlPlaneLogs{NoLogGroup: true, RetentionDays: 7}}},
		{"", c{Logs: ControlPlaneLogs{RetentionDays: 3653, Types: list(LogAPI, LogAudit, LogAuthenticator, LogControllerManager, LogScheduler)}}},
		{"unknown-value", c{Logs: ControlPlaneLogs{RetentionDays: 10}}},
		{"unknown-value", c{Logs: ControlPlaneLogs{Types: []LogType{"all"}}}},
		{"conflicting-props", c{Logs: ControlPlaneLogs{Types: list(LogAPI, LogAudit, LogAuthenticator, LogControllerManager, LogScheduler), Disabled: true}}},
		{"", c{Tags: pair("cost center", "Zürich: a/b")}},
		{"tags", c{Tags: pair("a", "")}},
		{"tags", c{Tags: pair("a", "b,c")}},
		{"ipv6-unsupported", c{Windows: true, IPFamily: IPv6}},
		{"conflicting-props", c{Windows: true, CoreAddons: CoreAddons{VpcCNI: CoreAddon{Disabled: true}}}},
		{"conflicting-props", c{CoreAddons: CoreAddons{VpcCNIRole: true, PodIdentityAgent: CoreAddon{Disabled: true}}}},
		{"settings-syntax", c{Windows: true, CoreAddons: CoreAddons{VpcCNI: CoreAddon{Configuration: aToken}}}},
		{"addon-version", c{CoreAddons: CoreAddons{KubeProxy: CoreAddon{Version: "latest"}}}},
	})
}

func TestImports(t *testing.T) {
	runChecks(t, ImportProps.check, []checked[ImportProps]{
		{"", ImportProps{Name: "old", Version: "1.24", AuthenticationMode: AuthConfigMap}},
		{"required", ImportProps{Name: "old"}},
	})
	with := func(a ClusterAttributes) ClusterAttributes { a.Name, a.Version = "old", "1.30"; return a }
	runChecks(t, ClusterAttributes.check, []checked[ClusterAttributes]{
		{"", with(ClusterAttributes{Endpoint: "https://A1.gr7.example.com", CertificateAuthority: "Q0E=", ServiceCIDR: "10.100.0.0/16"})},
		{"attribute-syntax", with(ClusterAttributes{Endpoint: "example.com"})},
		{"attribute-syntax", with(ClusterAttributes{CertificateAuthority: "-----BEGIN CERTIFICATE-----"})},
		{"cidr", with(ClusterAttributes{ServiceCIDR: "10.100.0.0/16", IPFamily: IPv6})},
		{"arn-syntax", with(ClusterAttributes{NodeRoleArn: "nodes"})},
	})
	runChecks(t, ImportNodeRoleProps.check, []checked[ImportNodeRoleProps]{
		{"", ImportNodeRoleProps{ExportKey: "team-1"}},
		{"required", ImportNodeRoleProps{}},
	})
}
