package eksctl

import (
	"slices"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/rules"
	"github.com/ekskit/ekskit/stacks"
)

// NodegroupsConfig is the managedNodeGroups of a ClusterConfig, read for a cluster that exists.
type NodegroupsConfig struct {
	// ID is the prefix of the stacks' construct ids and names. It comes from the cluster's name in the file.
	ID string
	// Cluster is what the file says about the cluster, for eks.ClusterFromAttributes. Nothing is looked up, so add what
	// the file lacks: usually the subnets.
	Cluster eks.ClusterAttributes
	// NodegroupStacks has a stack for each group, under the same keys as in Config.Platform.
	NodegroupStacks map[string]stacks.NodegroupStackProps
	// Warnings is as in Config, and also names the sections that are not applied. NewStacks passes the warnings on to
	// CDK.
	Warnings []Problem
}

// ReadNodegroups is ParseNodegroups for a file on disk.
func ReadNodegroups(path string) (*NodegroupsConfig, error) {
	content, err := readFile(path)
	if err != nil {
		return nil, err
	}
	return ParseNodegroups(path, content)
}

// ParseNodegroups is Parse for a cluster that exists, as in `eksctl create nodegroup`.
func ParseNodegroups(filename string, content []byte) (*NodegroupsConfig, error) {
	r := newReader(content, true)
	warnings, err := r.finish(filename)
	if err != nil {
		return nil, err
	}
	for key, stack := range r.platform.NodegroupStacks {
		stack.StackProps = awscdk.StackProps{Env: r.platform.Env, Tags: r.platform.Tags}
		r.platform.NodegroupStacks[key] = stack
	}
	return &NodegroupsConfig{ID: r.stackPrefix(), Cluster: r.attributes(), NodegroupStacks: r.platform.NodegroupStacks, Warnings: warnings}, nil
}

// NewStacks defines the stacks in an app or a stage, and returns them by their keys. cluster comes from
// eks.ImportCluster, or from eks.ClusterFromAttributes with n.Cluster.
func (n *NodegroupsConfig) NewStacks(scope constructs.Construct, cluster eks.ICluster) map[string]*stacks.NodegroupStack {
	made := map[string]*stacks.NodegroupStack{}
	for i, key := range check.SortedKeys(n.NodegroupStacks) {
		made[key] = stacks.NewNodegroupStack(scope, n.ID+"-"+key, cluster, new(n.NodegroupStacks[key]))
		if acknowledgeFixedName(made[key]); i == 0 {
			passOn(made[key], n.Warnings)
		}
	}
	return made
}

func (r *reader) attributes() eks.ClusterAttributes {
	c := r.platform.Cluster
	return eks.ClusterAttributes{
		Name: c.Name, Version: c.Version, IPFamily: c.IPFamily, AuthenticationMode: c.AuthenticationMode,
		VpcID: c.VpcID, PrivateSubnets: c.PrivateSubnets, PublicSubnets: c.PublicSubnets, ServiceCIDR: c.ServiceCIDR,
	}
}

func (r *reader) checkExisting() {
	r.report(r.root.Field, r.attributes().Validate(), clusterOrigins)
	if groups := r.root.Get("managedNodeGroups"); groups.IsEmpty() {
		groups.Refuse("is missing, and nothing else is applied to a cluster that exists. Add a group.")
	}
	for _, path := range notApplied {
		if f := r.root.Find(strings.Split(path, ".")...); !f.IsEmpty() {
			f.Report(rules.EksctlNotApplied, "is not applied to a cluster that exists. Change it where the cluster is defined.")
		}
	}
}

// notApplied lists the sections that concern only the cluster itself, whether this package supports them or not.
var notApplied = func() []string {
	paths := []string{
		"iam", "addons", "cloudWatch", "secretsEncryption", "upgradePolicy", "karpenter", "deletionProtection",
		"accessConfig.accessEntries", "vpc.clusterEndpoints", "vpc.publicAccessCIDRs",
	}
	for _, path := range check.SortedKeys(unsupported) {
		if !strings.Contains(path, ".") && !slices.Contains([]string{"nodeGroups", "outpost"}, path) {
			paths = append(paths, path)
		}
	}
	return paths
}()

func isNotApplied(path string) bool {
	return slices.ContainsFunc(notApplied, func(section string) bool {
		return path == section || strings.HasPrefix(path, section+".") || strings.HasPrefix(path, section+"[")
	})
}
