package effects_test

import (
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseksv2"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/ekskit/ekskit/constructs/eks"
)

var (
	attributes = eks.ClusterAttributes{
		Name: "prod", Version: "1.35", NodeRoleArn: iam + "role/Nodes", VpcID: vpcID, PrivateSubnets: private, PublicSubnets: public,
		SecurityGroupID: "sg-0123456789abcdef1", Endpoint: "https://example.com", CertificateAuthority: "Q0E=", ServiceCIDR: "10.100.0.0/16",
		OIDCIssuer: "https://" + issuer,
	}
	withAttributes = []setting{{"/Nodes", eks.NodegroupProps{}}, {"/Stacks/Attributes", "Nodes"}, {"/Attributes", attributes}}
	withPublished  = []setting{{"/Publish/Cluster", attributes}, {"/Nodes/SecurityGroups", newGroups}}
	withCDKCluster = []setting{{"/FromCDK", eks.FromCDKProps{Name: "prod", Version: "1.35", ServiceCIDR: "172.20.0.0/16"}}, {"/Nodes", eks.NodegroupProps{}}}
	withExternal   = plus(withImport, setting{"/Nodes", nil}, setting{"/Stacks", text{"Import": "Addon", "External": "Addon"}},
		setting{"/External", eks.ExternalComputeProps{}}, setting{"/Addon/Name", "coredns"})
)

const exportsStay = "cannot change while another stack uses them"

var customAL2 = eks.NodegroupProps{OS: eks.AL2, ImageID: imageID}

var importEdits = slices.Concat(
	in(withImport, "/Import", addressingEdits("PrefixDelegation")...),
	in(withImport, "/Import", addressingEdits("CustomNetworking")...),
	in(withAttributes, "/Attributes", addressingEdits("PrefixDelegation")...),
	in(withAttributes, "/Attributes", addressingEdits("CustomNetworking")...),
	in(withCDKCluster, "/FromCDK", addressingEdits("PrefixDelegation")...),
	in(withCDKCluster, "/FromCDK", addressingEdits("CustomNetworking")...),
	in(withImport, "/Import", rolls("PrefixDelegation", true).given("/Karpenter", installedKarpenter)),
	in(withPublished, "/Publish",
		inPlace("Cluster/VpcCIDR", "10.0.0.0/16"),
		blocks("Cluster", attributes, "export-in-use", exportsStay).from(republished(func(a *eks.ClusterAttributes) { a.Name = "other" })),
		blocks("Cluster", attributes, "export-in-use", exportsStay).from(republished(func(a *eks.ClusterAttributes) { a.VpcID = "vpc-0123456789abcdef1" })),
		blocks("Cluster", attributes, "export-in-use", exportsStay).from(republished(func(a *eks.ClusterAttributes) { a.SecurityGroupID = groupID })),
		blocks("Cluster", attributes, "export-in-use", exportsStay).from(republished(func(a *eks.ClusterAttributes) { a.NodeRoleArn = roleArn })),
	),
	in(withImport, "/Import",
		replaces("Name", "other").raising("nodegroup-replaced"),
		rolls("Version", "1.36"),
		inPlace("IPFamily", eks.IPv6).given("/Role", eks.NodeRoleProps{}).given("/Nodes/NodeRole", definedRole),
		rolls("IPFamily", eks.IPv6).given("Version", "1.32").given("/Nodes", customAL2),
		inPlace("AuthenticationMode", eks.AuthAPIAndConfigMap).given("/Role", eks.NodeRoleProps{}).validationOnly(),
		inPlace("AutoMode", true).validationOnly(),
	),
	in(withAttributes, "/Attributes",
		inPlace("AutoMode", true).validationOnly(),
		replaces("Name", "other").raising("nodegroup-replaced"),
		inPlace("VpcCIDR", "10.8.0.0/16").from("10.0.0.0/16").given("/TeamVpc/ZoneCount", 2),
		rolls("Version", "1.36"),
		inPlace("IPFamily", eks.IPv6).given("ServiceCIDR", nil).given("/Role", eks.NodeRoleProps{}).given("/Nodes/NodeRole", definedRole),
		rolls("IPFamily", eks.IPv6).along("ServiceCIDR", "fd00:1::/108").given("Version", "1.32").given("/Nodes", customAL2),
		inPlace("AuthenticationMode", eks.AuthAPIAndConfigMap).given("/Role", eks.NodeRoleProps{}).validationOnly(),
		replaces("NodeRoleArn", roleArn).raising("nodegroup-replaced"),
		replaces("PrivateSubnets", spare).raising("nodegroup-replaced"),
		replaces("PrivateSubnets/1/Zone", zoneA).given("/Nodes/Subnets/Zones", list{zoneA}).raising("nodegroup-replaced"),
		replaces("PublicSubnets", spare).given("/Nodes/Subnets/Public", true).raising("nodegroup-replaced"),
		replaces("VpcID", "vpc-0123456789abcdef1").given("/Nodes/SecurityGroups", newGroups),
		rolls("SecurityGroupID", "sg-0123456789abcdef2").given("/Nodes/SecurityGroupIDs", list{groupID}),
		rolls("Endpoint", "https://example.org").given("/Nodes/ImageID", imageID),
		rolls("CertificateAuthority", "TmV3").given("/Nodes/ImageID", imageID),
		rolls("ServiceCIDR", "172.20.0.0/16").given("/Nodes/ImageID", imageID),
		inPlace("OIDCIssuer", "https://"+issuer+"2").given("/Identity", eks.PodIdentityProps{Namespace: "apps", ServiceAccount: "app", IRSA: true}),
	),
	in(withCDKCluster, "/FromCDK",
		inPlace("AutoMode", true).validationOnly(),
		createOnly("Name", "other").raising("export-in-use"),
		rolls("Version", "1.36").undoBlocks("nodes-ahead", goingBack),
		inPlace("AuthenticationMode", eks.AuthAPIAndConfigMap).from(eks.AuthConfigMap).given("/UsesAwsAuth", true).
			undoBlocks("authentication-reverted", "only change toward AuthAPI"),
		rolls("ServiceCIDR", "10.100.0.0/16").given("/Nodes/ImageID", imageID),
		replaces("PrivateSubnetGroup", "spare").from("nodes").raising("nodegroup-replaced"),
		replaces("PublicSubnetGroup", "edge").from("public").given("/Nodes/Subnets/Public", true).raising("nodegroup-replaced"),
		replaces("PrivateSubnets", spare).raising("nodegroup-replaced"),
		replaces("PublicSubnets", spare).given("/Nodes/Subnets/Public", true).raising("nodegroup-replaced"),
	),
	in(plus(withImport, setting{"/ImportedRole/ExportKey", "team"}, setting{"/Stacks/ImportedRole", "Nodes"}), "/ImportedRole",
		replaces("ExportKey", "other").given("/Nodes/NodeRole", definedRole).raising("nodegroup-replaced"),
		inPlace("Windows", true).given("/Policy/NodeRole", definedRole).given("/Policy/InlinePolicies", inline).validationOnly(),
	),
	in(withExternal, "/External",
		inPlace("MinNodes", 3).validationOnly(),
		inPlace("Labels", tags).validationOnly(),
		inPlace("Taints", []eks.Taint{{Key: "CriticalAddonsOnly", Effect: eks.NoSchedule}}).validationOnly(),
		inPlace("Namespaces", list{"kube-*"}).validationOnly(),
		inPlace("HasPodIdentityAgent", true).validationOnly(),
		inPlace("CreatedBy", fargateProfile),
	),
)

// addressingEdits turns on a setting that changes how many pods a node takes.
func addressingEdits(prop string) []edit {
	return []edit{
		rolls(prop, true).given("/Nodes/ImageID", imageID),
		rolls(prop, true).given("/SelfManaged", eks.SelfManagedGroupProps{}),
	}
}

func republished(change func(*eks.ClusterAttributes)) eks.ClusterAttributes {
	changed := attributes
	change(&changed)
	return changed
}

func newGroups(s *site) []awsec2.ISecurityGroup {
	return []awsec2.ISecurityGroup{awsec2.NewSecurityGroup(s.stack(), new("Group"), &awsec2.SecurityGroupProps{Vpc: s.cluster.Vpc(s.stack())})}
}

func fargateProfile(s *site) constructs.Construct {
	return awseksv2.NewCfnFargateProfile(s.stack(), new("Profile"), &awseksv2.CfnFargateProfileProps{
		ClusterName: new(s.cluster.Ref(s.stack())), PodExecutionRoleArn: new(roleArn),
		Selectors: []*awseksv2.CfnFargateProfile_SelectorProperty{{Namespace: new("kube-system")}},
	})
}
