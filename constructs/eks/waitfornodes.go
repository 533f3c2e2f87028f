package eks

import (
	"slices"
	"strings"

	"github.com/aws/constructs-go/constructs/v10"

	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
)

// WaitForNodes makes waiter, a stack or construct that needs running pods, deploy after the cluster's nodes and be
// destroyed before them. The waiter waits for Linux nodegroups that start with a node. It also waits for those that
// leave their size to an autoscaler (Scaling.OmitDesired), unless your app orders them after the waiter. The nodegroups
// may be defined before or after the call.
//
// A stack deploys after every stack of its stage that has such a nodegroup. Any other construct waits for those
// nodegroups in its own stack, and synthesis checks that some nodes are created before the construct.
func WaitForNodes(waiter constructs.Construct, cluster ICluster) {
	site := cdkapp.At(waiter)
	if site.Stack.CDK == nil {
		site.Check(func(l *check.List) {
			l.Report(check.CannotWait, "", "WaitForNodes was given something outside any stack. Call it for each stack that must wait.")
		})
		return
	}
	c := viewOf(site, cluster)
	if site.Path != site.Stack.Top.Path {
		waitForNodes(site, waiter, c, true)
		return
	}
	cdkapp.Watch(site, c.name, func(nodes cdkapp.Declared[cdkapp.Nodes]) {
		if nodes.Value.MayBeEmpty {
			site.DeployAfterIfPossible(nodes.Site)
		} else {
			site.DeployAfter(nodes.Site)
		}
	})
}

// waitForNodes warns when no node of this app comes first. certain says that the waiter is known to need one.
func waitForNodes(site cdkapp.Site, waiter constructs.IConstruct, cluster *clusterView, certain bool) {
	cdkapp.Watch(site, cluster.name, func(nodes cdkapp.Declared[cdkapp.Nodes]) {
		switch inside := strings.HasPrefix(nodes.Site.Path+"/", site.Path+"/"); {
		case !nodes.Site.DeploysWith(site), inside && nodes.Value.MayBeEmpty:
		case inside:
			site.Check(func(l *check.List) {
				l.Report(check.CannotWait, "", "this holds the nodegroup %s, so it would wait for itself. Call WaitForNodes on the part that needs nodes.", nodes.Site.Path)
			})
		case nodes.Value.MayBeEmpty:
			site.CreateAfterIfPossible(waiter, nodes.Value.Resource)
		default:
			waiter.Node().AddDependency(nodes.Value.Resource)
		}
	})
	site.Later(func(l *check.List) {
		owned := cluster.owned()
		if owned == nil { // a cluster from elsewhere may have nodes that this app cannot see
			return
		}
		switch first := site.NodesBefore(cluster.name); {
		case slices.ContainsFunc(first, func(nodes cdkapp.Nodes) bool { return !nodes.RepelsAddons() }):
		case len(first) > 0:
			l.Report(check.MayNeedNodes, "", "every running node that comes before this is tainted, so its pods may find none. Add an untainted nodegroup, or give them tolerations and acknowledge this.")
		case certain && owned.cluster.feed.site.DeploysWith(site):
			l.Report(check.NeedsNodes, "", "this needs running nodes, and the cluster's stack has no Linux nodegroup that starts with one, so the first deploy may hang and fail. Move it to a stacks.AddonsStack or to a nodegroup's stack.")
		default:
			l.Report(check.MayNeedNodes, "", "no running node of this app is sure to come before this, and without one it may never become healthy. Move it to a stacks.AddonsStack, or call eks.WaitForNodes on its stack.")
		}
	})
}
