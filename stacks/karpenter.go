package stacks

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/findings"
	"github.com/ekskit/ekskit/constructs/karpenter"
	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
)

// KarpenterStackProps describes a KarpenterStack.
type KarpenterStackProps struct {
	awscdk.StackProps
	// Karpenter describes the installation. Its Version is required.
	Karpenter karpenter.Props
}

// Validate returns every error that can be found without an app or the cluster.
func (p KarpenterStackProps) Validate() error { return check.Props(p, KarpenterStackProps.check) }

// Findings returns the errors of Validate and the warnings, as values.
func (p KarpenterStackProps) Findings() []findings.Finding {
	return check.Found[findings.Finding](p, KarpenterStackProps.check)
}

func (p KarpenterStackProps) check(l *check.List) {
	check.AddPublic(l.In("Karpenter"), p.Karpenter.Findings())
}

// KarpenterStack holds Karpenter.
type KarpenterStack struct {
	awscdk.Stack
	karpenter *karpenter.Karpenter
}

// NewKarpenterStack defines a stack that deploys after the nodegroup stacks on which the controller runs,
// and is destroyed before them.
func NewKarpenterStack(scope constructs.Construct, id string, cluster eks.ICluster, props *KarpenterStackProps) *KarpenterStack {
	s, p := &KarpenterStack{}, cdkapp.Props(props)
	initStack(s, scope, id, p.StackProps, func(*check.List) {})
	eks.WaitForNodes(s, cluster)
	s.karpenter = karpenter.New(s, "Karpenter", cluster, &p.Karpenter)
	return s
}

// Karpenter returns the construct.
func (s *KarpenterStack) Karpenter() *karpenter.Karpenter { return present(s).karpenter }

// ToString returns the stack's path.
func (s *KarpenterStack) ToString() *string { return s.Node().Path() }
