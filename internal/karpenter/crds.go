package karpenter

// crds is what the karpenter-crd chart installs, and what the controller's chart holds again in its crds folder.
// It was compared with both charts at every tag from 0.32.0 to 1.14.1.
var crds = []string{
	"awsnodetemplates.karpenter.k8s.aws since 0.32 before 0.33",
	"capacitybuffers.autoscaling.x-k8s.io since 1.14",
	"ec2nodeclasses.karpenter.k8s.aws since 0.32",
	"machines.karpenter.sh since 0.32 before 0.33",
	"nodeclaims.karpenter.sh since 0.32",
	"nodeoverlays.karpenter.sh since 1.7",
	"nodepools.karpenter.sh since 0.32",
	"provisioners.karpenter.sh since 0.32 before 0.33",
}

// CRDs returns the names of the release's CRDs. A release newer than Newest is taken to have those of Newest, and
// one older than Oldest has none that are known.
func (v Version) CRDs() []string { return pick(crds, v) }
