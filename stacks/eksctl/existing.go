package eksctl

import (
	"slices"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/rules"
	"github.com/ekskit/ekskit/internal/yamlfile"
	"github.com/ekskit/ekskit/stacks"
)

// NodegroupsConfig is the groups or the Fargate profiles of a ClusterConfig, read for a cluster that exists.
type NodegroupsConfig struct {
	// ID is the prefix of the stacks' construct ids and names. It comes from the cluster's name in the file.
	ID string
	// Cluster is what the file says about the cluster, for eks.ClusterFromAttributes. Nothing is looked up, so add what
	// the file lacks: usually the subnets, and for self-managed groups what their nodes need to join.
	Cluster eks.ClusterAttributes
	// NodegroupStacks has a stack for each group or profile, under the same keys as in Config.Platform.
	NodegroupStacks map[string]stacks.NodegroupStackProps
	// Warnings is as in Config, and also names the sections that are not applied. NewStacks passes the warnings on to
	// CDK.
	Warnings []Problem

	places places
	extras extras
}

// ReadNodegroups is ParseNodegroups for a file on disk.
func ReadNodegroups(path string) (*NodegroupsConfig, error) { return Options{}.ReadNodegroups(path) }

// ParseNodegroups is Parse for a cluster that exists. It takes the groups of both kinds, as in `eksctl create nodegroup`.
// From a file with no groups it takes the Fargate profiles, as in `eksctl create fargateprofile`.
func ParseNodegroups(filename string, content []byte) (*NodegroupsConfig, error) {
	return Options{}.ParseNodegroups(filename, content)
}

// ReadNodegroups is [ReadNodegroups] with these options.
func (o Options) ReadNodegroups(path string) (*NodegroupsConfig, error) {
	content, err := readFile(path)
	if err != nil {
		return nil, err
	}
	return o.ParseNodegroups(path, content)
}

// ParseNodegroups is [ParseNodegroups] with these options.
func (o Options) ParseNodegroups(filename string, content []byte) (*NodegroupsConfig, error) {
	r := newReader(filename, content, o, true)
	warnings, err := r.finish()
	if err != nil {
		return nil, err
	}
	for key, stack := range r.platform.NodegroupStacks {
		stack.StackProps = awscdk.StackProps{Env: r.platform.Env, Tags: r.platform.Tags}
		r.platform.NodegroupStacks[key] = stack
	}
	return &NodegroupsConfig{
		ID: r.stackPrefix(), Cluster: r.attributes(), NodegroupStacks: r.platform.NodegroupStacks, Warnings: warnings, places: r.places, extras: r.extras,
	}, nil
}

// NewStacks defines the stacks in an app or a stage, and returns them by their keys. cluster comes from
// eks.ImportCluster, or from eks.ClusterFromAttributes with n.Cluster.
func (n *NodegroupsConfig) NewStacks(scope constructs.Construct, cluster eks.ICluster) map[string]*stacks.NodegroupStack {
	n.places.annotate(scope, n.ID+"-", false)
	made := map[string]*stacks.NodegroupStack{}
	for i, key := range check.SortedKeys(n.NodegroupStacks) {
		made[key] = stacks.NewNodegroupStack(scope, n.ID+"-"+key, cluster, new(n.NodegroupStacks[key]))
		if n.extras.addToGroup(key, made[key]); i == 0 {
			passOn(made[key], n.Warnings, rules.SSHOpen)
		}
	}
	return made
}

func (r *reader) attributes() eks.ClusterAttributes {
	c := r.platform.Cluster
	return eks.ClusterAttributes{
		Name: c.Name, Version: c.Version, Pins: c.Pins, IPFamily: c.IPFamily, AuthenticationMode: c.AuthenticationMode,
		VpcID: c.VpcID, PrivateSubnets: c.PrivateSubnets, PublicSubnets: c.PublicSubnets, ServiceCIDR: c.ServiceCIDR,
	}
}

func (r *reader) checkExisting() {
	r.report(r.root.Field, r.attributes().Validate(), clusterOrigins)
	if len(r.platform.NodegroupStacks) == 0 {
		r.root.Get("managedNodeGroups").Refuse("is missing, and only groups and Fargate profiles are applied to a cluster that exists. Add one.")
	}
	for _, path := range ofTheCluster {
		if f := r.root.Find(strings.Split(path, ".")...); !f.IsEmpty() && (path != "iam" || !r.iamIsForProfiles()) {
			f.Report(rules.EksctlNotApplied, "is not applied to a cluster that exists. Change it where the cluster is defined.")
		}
	}
	if f := r.root.Find("fargateProfiles"); !f.IsEmpty() && !r.applies(f.Path) {
		f.Report(rules.EksctlNotApplied, "is not applied beside groups, since the cluster may have these profiles already. Set Options.FargateProfiles to create them.")
	}
}

// iamIsForProfiles reports whether the section iam holds only what the file's Fargate profiles take from it.
func (r *reader) iamIsForProfiles() bool {
	return r.iam.IsMap() && r.applies("fargateProfiles") && !r.root.Find("fargateProfiles").IsEmpty() &&
		!slices.ContainsFunc(r.iam.Entries(), func(e yamlfile.Entry) bool {
			return !strings.HasPrefix(strings.ToLower(e.Key), "fargatepodexecutionrole")
		})
}

// ofTheCluster lists the sections that concern only the cluster itself, whether this package supports them or not.
var ofTheCluster = []string{
	"accessConfig.accessEntries", "addons", "addonsConfig", "autoModeConfig", "capabilities", "cloudWatch", "controlPlaneScalingConfig", "deletionProtection",
	"gitops", "iam", "iamIdentityMappings", "identityProviders", "karpenter", "kubeAPIServerConfig", "kubeControllerManagerConfig", "kubeSchedulerConfig",
	"localZones", "privateCluster", "remoteNetworkConfig", "secretsEncryption", "upgradePolicy", "vpc.clusterEndpoints", "vpc.extraCIDRs", "vpc.extraIPv6CIDRs",
	"vpc.publicAccessCIDRs", "zonalShiftConfig",
}

// applies reports whether a field has any effect on what is deployed.
func (r *reader) applies(path string) bool {
	if r.existing && isUnder(path, "fargateProfiles") {
		return r.options.FargateProfiles || r.root.Find("managedNodeGroups").IsEmpty() && r.root.Get("nodeGroups").IsEmpty()
	}
	return !r.existing || !isUnder(path, ofTheCluster...)
}
