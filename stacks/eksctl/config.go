// Package eksctl deploys an eksctl ClusterConfig with CDK.
//
//	config, err := eksctl.Read("cluster.yaml")
//	if err != nil {
//		log.Fatal(err) // every mistake, with its line
//	}
//	config.Platform.Cluster.Admins = []string{adminArn} // adjust any prop
//	config.NewPlatform(app)
//
// Reading needs no Node process. The package creates new stacks, and does not take over those that eksctl created.
// docs/eksctl.md lists where the result differs from eksctl's.
package eksctl

import (
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/rules"
	"github.com/ekskit/ekskit/stacks"
)

// Config is a ClusterConfig read as a new cluster.
type Config struct {
	// ID is the platform's construct id, and the prefix of its stacks' names. ID comes from the cluster's name in the
	// file, as do the nodes' label alpha.eksctl.io/cluster-name and their Name tag.
	ID string
	// Platform is what the file describes. The key of a group's stack is nodegroup-<name>, and the group's own key
	// in that stack is Nodes.
	Platform stacks.PlatformProps
	// Warnings says where the result differs from eksctl's. NewPlatform passes them on to CDK.
	Warnings []Problem
}

// Read is Parse for a file on disk.
func Read(path string) (*Config, error) {
	content, err := readFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, content)
}

// Parse reads a ClusterConfig in YAML or JSON. filename is for messages. The error is of type Problems.
func Parse(filename string, content []byte) (*Config, error) {
	r := newReader(content, false)
	warnings, err := r.finish(filename)
	if err != nil {
		return nil, err
	}
	return &Config{ID: r.stackPrefix(), Platform: r.platform, Warnings: warnings}, nil
}

// NewPlatform defines the stacks in an app or a stage.
func (c *Config) NewPlatform(scope constructs.Construct) *stacks.Platform {
	platform := stacks.NewPlatform(scope, c.ID, &c.Platform)
	passOn(platform.ClusterStack(), c.Warnings)
	for key := range c.Platform.NodegroupStacks {
		acknowledgeFixedName(platform.NodegroupStack(key))
	}
	if stack := platform.KarpenterStack(); stack != nil && c.Platform.Karpenter.Kubectl == nil {
		cdkapp.At(stack).Check(func(l *check.List) {
			l.Report(rules.EksctlKarpenterChart, "", "eksctl installs Karpenter's chart, and this makes only its AWS resources. Set Platform.Karpenter.Kubectl, or install the chart with HelmValues and acknowledge this.")
		})
	}
	return platform
}
