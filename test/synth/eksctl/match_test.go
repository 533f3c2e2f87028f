package eksctl_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/stacks/eksctl"
)

// matched returns a file's result by default and with one field of Match. Only the first may have a warning, which names the field.
func matched(t *testing.T, field string, match eksctl.Match, file, warnings string) (kept, eksctls *eksctl.Config) {
	t.Helper()
	kept, eksctls = parseWhole(t, eksctl.Options{}, file), parseWhole(t, eksctl.Options{Match: match}, file)
	assert.Equal(t, warnings, places(kept.Warnings), file)
	for _, warning := range kept.Warnings {
		assert.Contains(t, warning.Text, "Options.Match."+field)
	}
	assert.Empty(t, eksctls.Warnings, file)
	return kept, eksctls
}

const listsAgent = "addons: [{name: " + agent + "}]"

func TestWarningsThatNearlyEveryFileGets(t *testing.T) {
	file := withGroup("}, {name: b")
	assert.Equal(t, "1 addons eksctl-default-differs, 4 group.privateNetworking eksctl-default-differs", places(parseWhole(t, eksctl.Options{}, file).Warnings))
	assert.Empty(t, parseWhole(t, eksctl.Options{Match: eksctl.MatchV1()}, file).Warnings)
	assert.Empty(t, parseWhole(t, eksctl.Options{}, withGroup(privateNodes, listsAgent)).Warnings)
	assert.Empty(t, parseWhole(t, eksctl.Options{}, withGroup("", listsAgent, keyedByZone)).Warnings)

	kept, _ := matched(t, "AddonRoles", eksctl.Match{AddonRoles: true}, withGroup(privateNodes, listsAgent, withOIDC), "6 iam.withOIDC eksctl-default-differs")
	assert.Contains(t, kept.Warnings[0].Text, "gives vpc-cni a role through Pod Identity, where eksctl uses IRSA")
	assert.Empty(t, parseWhole(t, eksctl.Options{}, withGroup(privateNodes, listsAgent, withOIDC, "addonsConfig: {autoApplyPodIdentityAssociations: true}")).Warnings)
}

func TestMatchV1NeverChanges(t *testing.T) {
	assert.Equal(t, eksctl.Match{Subnets: true, ManagedAddons: true, AddonRoles: true, NodePolicies: true, SSH: true, IMDSv1: true, NarrowBoundary: true, Karpenter: true}, eksctl.MatchV1())
}

func TestMatchSubnets(t *testing.T) {
	kept, eksctls := matched(t, "Subnets", eksctl.Match{Subnets: true}, withGroup("", listsAgent), "4 group.privateNetworking eksctl-default-differs")
	assert.False(t, kept.Platform.Cluster.NewVpc.EvenSubnets)
	assert.True(t, eksctls.Platform.Cluster.NewVpc.EvenSubnets)
}

func TestMatchManagedAddons(t *testing.T) {
	for written, mode := range map[string]eks.ConflictMode{"none": eks.ConflictsFail, "preserve": eks.ConflictsPreserve} {
		file := withGroup(privateNodes, "addons: [{name: coredns, resolveConflicts: "+written+"}, {name: vpc-cni, resolveConflicts: overwrite}, {name: "+agent+", resolveConflicts: none}]")
		kept, eksctls := matched(t, "ManagedAddons", eksctl.Match{ManagedAddons: true}, file, "5 addons[0].resolveConflicts eksctl-default-differs")
		assert.False(t, kept.Platform.Cluster.CoreAddons.NoUnmanaged)
		assert.True(t, eksctls.Platform.Cluster.CoreAddons.NoUnmanaged)
		assert.Equal(t, mode, eksctls.Platform.Addons["coredns"].Conflicts)
	}
}

func TestMatchAddonRoles(t *testing.T) {
	match := eksctl.Match{AddonRoles: true}
	file := withGroup(privateNodes, "addons: [{name: "+ebs+"}, {name: "+cloudWatch+"}]", withOIDC)
	const warnings = "5 addons[1] eksctl-default-differs, 5 addons eksctl-default-differs, 6 iam.withOIDC eksctl-default-differs"
	matched(t, "AddonRoles", match, file, warnings)

	file += "\n" + withKarpenter
	kept, eksctls := parseWhole(t, eksctl.Options{Match: eksctl.Match{Karpenter: true}}, file), parseWhole(t, eksctl.Options{Match: eksctl.Match{AddonRoles: true, Karpenter: true}}, file)
	require.Equal(t, warnings, places(kept.Warnings))
	assert.Contains(t, kept.Warnings[2].Text, "gives aws-ebs-csi-driver and vpc-cni and karpenter a role")
	assert.Empty(t, eksctls.Warnings)
	for irsa, platform := range map[bool]*eksctl.Config{false: kept, true: eksctls} {
		core, addons := platform.Platform.Cluster.CoreAddons, platform.Platform.Addons
		assert.Equal(t, []eks.PodIdentityProps{{ServiceAccount: "ebs-csi-controller-sa", IRSA: irsa, ManagedPolicies: []string{"AmazonEBSCSIDriverPolicy"}}}, addons[ebs].PodIdentities)
		assert.Equal(t, irsa, platform.Platform.Karpenter.IRSA)
		assert.Equal(t, irsa, core.PodIdentityAgent.Disabled)
		assert.Equal(t, !irsa, core.VpcCNIRole)
		assert.Equal(t, irsa, len(addons[cloudWatch].PodIdentities) == 0)
	}
	assert.Equal(t, []eks.PodIdentityProps{{ServiceAccount: "aws-node", IRSA: true, ManagedPolicies: []string{"AmazonEKS_CNI_Policy"}}}, eksctls.Platform.Cluster.CoreAddons.VpcCNI.PodIdentities)

	_, eksctls = matched(t, "AddonRoles", match, withGroup(privateNodes, "addons: [{name: "+ebs+", "+granted+"}, {name: "+agent+"}]", withOIDC), "5 addons[0] eksctl-differs, 6 iam.withOIDC eksctl-default-differs")
	assert.True(t, eksctls.Platform.Addons[ebs].PodIdentities[0].IRSA)
	assert.False(t, eksctls.Platform.Cluster.CoreAddons.PodIdentityAgent.Disabled, "it is listed")
	matched(t, "AddonRoles", match, withPrivateCluster("skipEndpointCreation: true", existingVpc, withOIDC, listsAgent), "5 privateCluster.skipEndpointCreation eksctl-differs, 7 iam.withOIDC eksctl-default-differs")

	assert.False(t, parseWith(t, eksctl.Options{Match: match}, withAssociation("roleARN: ROLE")).Platform.Cluster.CoreAddons.PodIdentityAgent.Disabled, "it is needed")
	cni := parseWith(t, eksctl.Options{Match: match}, withGroup("", withOIDC, "kubernetesNetworkConfig: {ipFamily: IPv6}")).Platform.Cluster.CoreAddons.VpcCNI
	assert.Contains(t, only(t, cni.PodIdentities[0].InlinePolicies), "ec2:AssignIpv6Addresses")
}

func TestMatchNodePolicies(t *testing.T) {
	const fields = privateNodes + ", iam: {" + granted + "}"
	match := eksctl.Match{NodePolicies: true}
	kept, eksctls := matched(t, "NodePolicies", match, withGroup(fields, listsAgent), "4 group.iam.attachPolicyARNs eksctl-differs")
	assert.Equal(t, &eks.NodeRoleProps{SSM: true, ManagedPolicies: []string{policyArn}}, roleOf(kept, "a"))
	assert.Equal(t, &eks.NodeRoleProps{NoDefaultPolicies: true, ManagedPolicies: []string{policyArn}}, roleOf(eksctls, "a"))

	_, eksctls = matched(t, "NodePolicies", match, withSelfManaged(fields, listsAgent), "4 self.iam.attachPolicyARNs eksctl-differs")
	assert.Equal(t, []string{policyArn, "AmazonEC2ContainerRegistryPullOnly"}, roleOf(eksctls, "a").ManagedPolicies)
	assert.Equal(t, &eks.NodeRoleProps{SSM: true}, roleOf(parseWith(t, eksctl.Options{Match: match}, withGroup("")), "a"))
}

func TestMatchSSH(t *testing.T) {
	match := eksctl.Match{SSH: true}
	kept, eksctls := matched(t, "SSH", match, withGroup(privateNodes+", ssh: {publicKeyName: k}", listsAgent), "4 group.ssh eksctl-differs")
	assert.Zero(t, managedOf(kept).SSH)
	assert.Equal(t, eks.SSH{CIDRs: []string{"192.168.0.0/16"}}, managedOf(eksctls).SSH)
	assert.Equal(t, []string{"k", "k"}, []string{managedOf(kept).KeyPair, managedOf(eksctls).KeyPair})

	kept, eksctls = matched(t, "SSH", match, withGroup(privateNodes+", ssh: {allow: false, publicKeyName: k}", listsAgent), "4 group.ssh.publicKeyName eksctl-default-differs")
	assert.Equal(t, []string{"", "k"}, []string{managedOf(kept).KeyPair, managedOf(eksctls).KeyPair})
	assert.Zero(t, managedOf(eksctls).SSH)
}

func TestMatchBoundary(t *testing.T) {
	const bounded, at = "iam: {serviceRolePermissionsBoundary: POLICY}", "5 iam.serviceRolePermissionsBoundary eksctl-default-differs"
	const cniRole = "addons: [{name: " + agent + "}, {name: vpc-cni, podIdentityAssociations: [{serviceAccountName: aws-node, "
	for file, warnings := range map[string]string{
		withGroup(privateNodes, bounded, listsAgent):                                                           "",
		withGroup(privateNodes, bounded, listsAgent, "addonsConfig: {autoApplyPodIdentityAssociations: true}"): at,
		withGroup(privateNodes, bounded, cniRole+"permissionPolicyARNs: [AmazonEKS_CNI_Policy]}]}]"):           at,
		withGroup(privateNodes, bounded, cniRole+"roleARN: ROLE}]}]"):                                          "",
		withSections("autoModeConfig: {enabled: true}", bounded):                                               at,
		withSections("autoModeConfig: {enabled: true, permissionsBoundaryARN: POLICY}", bounded):               "",
	} {
		kept, eksctls := matched(t, "NarrowBoundary", eksctl.Match{NarrowBoundary: true}, file, warnings)
		boundaries := func(config *eksctl.Config) []string {
			return []string{config.Platform.Cluster.PermissionsBoundary, config.Platform.Cluster.NodeRole.PermissionsBoundary, extra(config, "boundary").String()}
		}
		assert.Equal(t, []string{policyArn, "", ""}, boundaries(kept), file)
		assert.Equal(t, []string{"", policyArn, policyArn}, boundaries(eksctls), file)
	}
}

func TestMatchKarpenter(t *testing.T) {
	match := eksctl.Match{Karpenter: true}
	kept, eksctls := matched(t, "Karpenter", match, withGroup(privateNodes, listsAgent, withKarpenter), "6 karpenter eksctl-default-differs")
	role := eks.NodeRoleProps{SSM: true, Name: "eksctl-KarpenterNodeRole-shop"}
	assert.Equal(t, role, kept.Platform.Karpenter.NodeRole)
	role.InstanceProfileName = "eksctl-KarpenterNodeInstanceProfile-shop"
	assert.Equal(t, role, eksctls.Platform.Karpenter.NodeRole)

	long := strings.Replace(withGroup("", withKarpenter), "shop", strings.Repeat("n", 93), 1)
	assert.Equal(t, eks.NodeRoleProps{SSM: true}, parseWith(t, eksctl.Options{Match: match}, long).Platform.Karpenter.NodeRole, "IAM takes neither name")

	for _, queue := range []string{"", ", withSpotInterruptionQueue: false"} {
		config := parseWith(t, eksctl.Options{Match: match}, withGroup("", "karpenter: {version: 1.14.1"+queue+"}"))
		assert.Equal(t, "5 karpenter.withSpotInterruptionQueue eksctl-differs", places(config.Warnings), queue)
	}
}

func TestMatchIMDSv1AndDiscoveryTag(t *testing.T) {
	match := eksctl.Match{IMDSv1: true}
	kept, eksctls := matched(t, "IMDSv1", match, withGroup(privateNodes+", disableIMDSv1: false", listsAgent), "4 group.disableIMDSv1 eksctl-differs")
	assert.NotEqual(t, applied(kept), applied(eksctls))
	hostOnly := parseWith(t, eksctl.Options{Match: match}, withGroup("disableIMDSv1: false, disablePodIMDS: true"))
	assert.Equal(t, applied(kept), applied(hostOnly))
	assert.Equal(t, "4 group.disableIMDSv1 eksctl-differs", places(hostOnly.Warnings))

	const at = "3 metadata.tags.karpenter.sh/discovery eksctl-differs"
	match = eksctl.Match{Karpenter: true}
	tagged := func(value string, rest ...string) string {
		return strings.Replace(withGroup(privateNodes, append(rest, listsAgent)...), "1.35", "1.35, tags: {karpenter.sh/discovery: "+value+"}", 1)
	}
	for value, file := range map[string]string{"shop": tagged("shop"), "other": tagged("other", existingVpc)} {
		kept, eksctls = matched(t, "Karpenter", match, file, at)
		assert.Empty(t, extra(kept, "discoveryTag").String())
		assert.Equal(t, value, extra(eksctls, "discoveryTag").String())
		assert.Empty(t, eksctls.Platform.Cluster.Tags, "only the new security group has the tag")
	}
	assert.Equal(t, at, places(parseWith(t, eksctl.Options{Match: match}, tagged("other")).Warnings), "a new VPC's subnets have the cluster's name")
}

// Auto Mode's Retrofit would otherwise bring the unmanaged add-ons back, which replaces the cluster.
func TestManagedAddonsOutlastAutoMode(t *testing.T) {
	config := parseWith(t, eksctl.Options{Match: eksctl.Match{ManagedAddons: true}}, withGroup("", "autoModeConfig: {enabled: true}"))
	assert.True(t, config.Platform.Cluster.CoreAddons.NoUnmanaged)
}

func TestMatchedSubnetsFitTheZonesOfUsWest1(t *testing.T) {
	file := strings.Replace(withGroup(""), "eu-west-1", "us-west-1", 1)
	matching := eksctl.Options{Match: eksctl.Match{Subnets: true}}
	assert.Equal(t, 2, parseWith(t, matching, file).Platform.Cluster.NewVpc.ZoneCount)
	assert.Zero(t, parse(t, file).Platform.Cluster.NewVpc.ZoneCount, "deployed clusters keep their three")
	assert.Zero(t, parseWith(t, matching, withGroup("")).Platform.Cluster.NewVpc.ZoneCount)
}
