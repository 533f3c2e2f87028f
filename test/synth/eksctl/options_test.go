package eksctl_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/kubectl"
	"github.com/ekskit/ekskit/stacks/eksctl"
)

// lookedUp wants a file to be refused with the name of an option, and returns its result with that option.
func lookedUp(t *testing.T, options eksctl.Options, want finding) *eksctl.Config {
	t.Helper()
	assertErrors(t, want)
	config := parseWith(t, options, want.file)
	assert.Empty(t, config.Warnings)
	return config
}

func TestOptionsForTheNetwork(t *testing.T) {
	file := withGroup(privateNodes, "vpc: {subnets: {private: {eu-west-1a: {cidr: 10.0.0.0/24}, two: {id: subnet-0b, az: eu-west-1b}}}}")
	cluster := lookedUp(t, eksctl.Options{VpcID: "vpc-0a", SubnetIDs: map[string]string{"vpc.subnets.private.eu-west-1a": "subnet-0a"}},
		finding{file, "5 vpc.subnets.private.eu-west-1a eksctl-lookup, 5 vpc.id eksctl-lookup", `Options.SubnetIDs["vpc.subnets.private.eu-west-1a"]`}).Platform.Cluster
	assert.Equal(t, "vpc-0a", cluster.VpcID)
	assert.Equal(t, []eks.Subnet{{ID: "subnet-0a", Zone: "eu-west-1a"}, {ID: "subnet-0b", Zone: "eu-west-1b"}}, cluster.PrivateSubnets)
	require.ErrorContains(t, refused(t, file), "--subnet-ids subnet-0b ")
	require.ErrorContains(t, refused(t, strings.Replace(file, "id: subnet-0b, ", "", 1)), "--subnet-ids <id> ")

	tables := map[string]string{"subnet-0a": "rtb-0a", "subnet-0b": "rtb-0b"}
	private := finding{withPrivateCluster("", withRange(keyedByZone)), "5 privateCluster.enabled eksctl-lookup", "Options.RouteTableIDs"}
	assert.Equal(t, eks.EndpointPrivateOnly, lookedUp(t, eksctl.Options{RouteTableIDs: tables}, private).Platform.Cluster.EndpointAccess)
	delete(tables, "subnet-0b")
	assert.ErrorContains(t, refusedWith(t, eksctl.Options{RouteTableIDs: tables}, private.file), "that of subnet-0b is not looked up")
}

func TestOptionsVpcCIDR(t *testing.T) {
	const ssh = privateNodes + ", ssh: {publicKeyName: k}"
	options, want := eksctl.Options{VpcCIDR: "10.7.0.0/16"}, eks.SSH{CIDRs: []string{"10.7.0.0/16"}}
	file := withSelfManaged(ssh, existingVpc, serviceRange)
	assertWarnings(t, finding{file, "4 self.ssh eksctl-differs", "Options.VpcCIDR"})
	config := parseWith(t, options, file)
	assert.Equal(t, want, selfManagedOf(config).SSH)
	assert.Empty(t, config.Warnings)
	assert.Equal(t, want, parseNodegroups(t, options, withSelfManaged(ssh)).NodegroupStacks["nodegroup-a"].SelfManagedGroups["Nodes"].SSH)

	for cidr, file := range map[string]string{"10.0.0.0/16": withSelfManaged(ssh, withRange(existingVpc), serviceRange), "192.168.0.0/16": withSelfManaged(ssh)} {
		config = parseWith(t, options, file)
		assert.Equal(t, []string{cidr}, selfManagedOf(config).SSH.CIDRs, "the file wins")
		require.Equal(t, "1  eksctl-ignored", places(config.Warnings))
		assert.Contains(t, config.Warnings[0].Text, "Options.VpcCIDR")
	}

	options.RouteTableIDs = map[string]string{"subnet-0a": "rtb-0a", "subnet-0b": "rtb-0b"}
	config = lookedUp(t, options, finding{withPrivateCluster("", keyedByZone), "5 privateCluster.enabled eksctl-lookup, 6 vpc.cidr eksctl-lookup", "Options.VpcCIDR"})
	assert.Equal(t, "10.7.0.0/16", extra(config, "endpoints").Elem().FieldByName("cidr").String())
}

func TestOptionsAddonVersions(t *testing.T) {
	options := eksctl.Options{AddonVersions: map[string]string{"vpc-cni": "v1.19.2-eksbuild.1", "coredns": "v1.12.1-eksbuild.2", "metrics-server": "v0.8.0-eksbuild.1"}}
	file := func(version string) string {
		return withGroup("", "addons: [{name: vpc-cni, version: "+version+"}, {name: coredns, version: latest}]")
	}
	for _, short := range []string{"1.19.2", "v1.19"} {
		platform := lookedUp(t, options, finding{file(short), "5 addons[0].version eksctl-lookup", "--addon-name vpc-cni --kubernetes-version 1.35`"}).Platform
		pinned := map[string]string{
			"vpc-cni": platform.Cluster.CoreAddons.VpcCNI.Version, "coredns": platform.Addons["coredns"].Version, "metrics-server": platform.Addons["metrics-server"].Version,
		}
		assert.Equal(t, options.AddonVersions, pinned)
	}
	require.ErrorContains(t, refusedWith(t, options, file("1.20")), "is 1.20, but Options.AddonVersions has v1.19.2-eksbuild.1")

	config := parseWith(t, options, file("v1.20.4-eksbuild.1"))
	assert.Equal(t, "v1.20.4-eksbuild.1", config.Platform.Cluster.CoreAddons.VpcCNI.Version, "the file wins")
	assert.Equal(t, "1  eksctl-ignored", places(config.Warnings))
}

func TestOptionsInstanceTypes(t *testing.T) {
	const selector = "instanceSelector: {vCPUs: 2, memory: 8GiB}"
	types := []string{"m5.large", "m6i.large"}
	options := eksctl.Options{InstanceTypes: map[string][]string{"a": types}}
	assert.Equal(t, types, managedOf(lookedUp(t, options, finding{withGroup(selector), "4 group.instanceSelector eksctl-lookup", `in instanceTypes, or give them as Options.InstanceTypes["a"]`})).InstanceTypes)
	assert.Equal(t, types, selfManagedOf(lookedUp(t, options, finding{withSelfManaged(selector), "4 self.instanceSelector eksctl-lookup", "in instancesDistribution.instanceTypes"})).InstanceTypes)

	config := parse(t, withGroup(selector+", instanceTypes: [m5.large, m6i.large]"))
	assert.Equal(t, types, managedOf(config).InstanceTypes)
	assert.Equal(t, "4 group.instanceSelector eksctl-ignored", places(config.Warnings))
	assertErrors(t, finding{withGroup(selector + ", instanceType: m5.large"), "4 group.instanceType file-value", "instanceSelector"})
}

func TestOptionsImages(t *testing.T) {
	options := eksctl.Options{ImageIDs: map[string]string{"a": imageID}}
	assert.Equal(t, imageID, managedOf(lookedUp(t, options, finding{withGroup("amiFamily: Ubuntu2404"), "4 group.amiFamily eksctl-lookup", `Options.ImageIDs["a"]`})).ImageID)
	for _, fields := range []string{"", "ami: auto", "amiFamily: Ubuntu2404"} {
		assert.Equal(t, imageID, selfManagedOf(parseWith(t, options, withSelfManaged(fields))).ImageID, fields)
	}
	assert.Equal(t, "ami-0fedcba987654321f", selfManagedOf(parseWith(t, options, withSelfManaged("amiFamily: AmazonLinux2023, ami: ami-0fedcba987654321f"))).ImageID, "the file wins")
}

func TestOptionsPublicKeys(t *testing.T) {
	key := newKey(t).public
	options := eksctl.Options{PublicKeys: map[string]string{"~/.ssh/id_rsa.pub": key + " me\n"}}
	want := finding{withGroup(privateNodes + ", ssh: {allow: true}"), "4 group.ssh.allow eksctl-lookup", "Options.PublicKeys"}
	assert.Equal(t, key, managedOf(lookedUp(t, options, want)).SSH.PublicKey)

	writeInHome(t, map[string]string{".ssh/id_rsa.pub": newKey(t).public})
	assert.Equal(t, key, managedOf(parseWith(t, options, want.file)).SSH.PublicKey, "the option wins")
}

func TestOptionsKubectl(t *testing.T) {
	options := withKubectl(t)
	for vpc, inVpc := range map[string]bool{
		"": false,
		"clusterEndpoints: {privateAccess: true}":                                      false,
		"clusterEndpoints: {privateAccess: true}, publicAccessCIDRs: [0.0.0.0/0]":      false,
		"clusterEndpoints: {privateAccess: true}, publicAccessCIDRs: [203.0.113.0/24]": true,
		"clusterEndpoints: {privateAccess: true, publicAccess: false}":                 true,
	} {
		function := parseWith(t, options, withGroup("", "karpenter: {version: 1.14.1}", "vpc: {"+vpc+"}")).Platform.Karpenter.Kubectl
		assert.Equal(t, &kubectl.Props{LayerFile: options.Kubectl.LayerFile, InVpc: inVpc}, function, vpc)
		assert.False(t, options.Kubectl.InVpc, "the caller's props stay as they are")
	}
	assert.ErrorContains(t, refusedWith(t, eksctl.Options{Kubectl: &kubectl.Props{}}, withGroup("")), "c.yaml:1: Options.Kubectl.Layer: is missing")
}

func TestOptionsThatTheFileHasNoUseFor(t *testing.T) {
	entry := map[string]string{"b": "x"}
	config := parseWith(t, eksctl.Options{
		VpcID: "vpc-0a", SubnetIDs: entry, RouteTableIDs: entry, AddonVersions: entry, ImageIDs: entry, PublicKeys: entry, InstanceTypes: map[string][]string{"b": {"x"}},
	}, withGroup(""))
	assert.Equal(t, parse(t, withGroup("")).Platform, config.Platform)
	var named []string
	for _, warning := range config.Warnings {
		assert.Equal(t, "eksctl-ignored", warning.ID)
		_, rest, _ := strings.Cut(warning.Text, "Options.")
		option, _, _ := strings.Cut(rest, ". ")
		named = append(named, option)
	}
	assert.ElementsMatch(t, []string{"VpcID", `SubnetIDs["b"]`, `RouteTableIDs["b"]`, `AddonVersions["b"]`, `ImageIDs["b"]`, `PublicKeys["b"]`, `InstanceTypes["b"]`}, named)
}

func TestOptionsReadFromDisk(t *testing.T) {
	path := filepath.Join(t.TempDir(), "c.yaml")
	require.NoError(t, os.WriteFile(path, []byte(withSelfManaged("")), 0o600))
	options := eksctl.Options{ImageIDs: map[string]string{"a": imageID}}
	config, err := options.Read(path)
	require.NoError(t, err)
	assert.Equal(t, imageID, selfManagedOf(config).ImageID)
	groups, err := options.ReadNodegroups(path)
	require.NoError(t, err)
	assert.Equal(t, imageID, groups.NodegroupStacks["nodegroup-a"].SelfManagedGroups["Nodes"].ImageID)
}
