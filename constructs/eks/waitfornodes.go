package eks

import (
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/ekskit/ekskit/constructs/internal/nodes"
	"github.com/ekskit/ekskit/internal/catalog"
	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/facts"
	"github.com/ekskit/ekskit/internal/rules"
)

// WaitForNodes makes waiter, a stack or construct that needs running pods, deploy after the cluster's nodes and be
// destroyed before them. The waiter waits for Linux nodegroups that start with a node. It also waits for those that
// leave their size to an autoscaler (Scaling.OmitDesired), unless your app orders them after the waiter. The nodegroups
// may be defined before or after the call.
//
// A stack deploys after every stack of its stage that has such a nodegroup. Any other construct waits for those
// nodegroups in its own stack, and synthesis checks that some nodes are created before the construct.
func WaitForNodes(waiter constructs.Construct, cluster ICluster) {
	switch site := cdkapp.At(waiter); {
	case site.Stack.CDK == nil:
		site.Check(func(l *check.List) {
			l.Report(rules.CannotWait, "", "WaitForNodes was given something outside any stack. Call it for each stack that must wait.")
		})
	case site.Path == site.Stack.Top.Path:
		nodes.StackWaits(site, viewOf(site, cluster).ref())
	default:
		nodes.Wait(site, waiter, facts.Workload{ClusterRef: viewOf(site, cluster).ref(), Certain: true, Pods: facts.PodsOf(catalog.Addon{}, nil)})
	}
}
