package stacks

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/findings"
	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
)

// ClusterStackProps describes a ClusterStack.
type ClusterStackProps struct {
	awscdk.StackProps
	// Cluster describes the cluster. Its Name and Version are required.
	Cluster eks.ClusterProps
}

// Validate returns every error that can be found without an app.
func (p ClusterStackProps) Validate() error { return check.Props(p, ClusterStackProps.check) }

// Findings returns the errors of Validate and the warnings, as values.
func (p ClusterStackProps) Findings() []findings.Finding {
	return check.Found[findings.Finding](p, ClusterStackProps.check)
}

func (p ClusterStackProps) check(l *check.List) {
	check.AddPublic(l.In("Cluster"), p.Cluster.Findings())
}

// ClusterStack holds a cluster, its VPC and its shared node role.
type ClusterStack struct {
	awscdk.Stack
	cluster *eks.Cluster
}

// NewClusterStack defines a stack with one cluster.
func NewClusterStack(scope constructs.Construct, id string, props *ClusterStackProps) *ClusterStack {
	s, p := &ClusterStack{}, cdkapp.Props(props)
	initStack(s, scope, id, p.StackProps, func(*check.List) {})
	s.cluster = eks.NewCluster(s, "Cluster", &p.Cluster)
	return s
}

// Cluster returns the cluster, to pass to other stacks.
func (s *ClusterStack) Cluster() *eks.Cluster { return present(s).cluster }

// ToString returns the stack's path.
func (s *ClusterStack) ToString() *string { return s.Node().Path() }
