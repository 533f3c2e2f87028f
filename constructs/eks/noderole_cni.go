package eks

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"

	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/iamdoc"
)

// expectCNIRole is for a node role that lacks the VPC CNI's policy. Nodes become ready only if the CNI has a role of
// its own when they start, so one from NewPodIdentity comes before the node role where it can.
func (r *NodeRole) expectCNIRole(site cdkapp.Site, cluster *clusterView) {
	needsIdentity := func() bool {
		owned := cluster.owned()
		return owned != nil && !owned.props.CoreAddons.VpcCNIRole && !owned.props.CoreAddons.VpcCNI.hasRole() && !owned.props.CoreAddons.VpcCNI.Disabled
	}
	account := serviceAccountKey(cluster, "kube-system", "aws-node")
	cdkapp.Watch(site, account, func(identity cdkapp.Declared[*PodIdentity]) {
		if needsIdentity() && identity.Site.Stack == site.Stack {
			for _, resource := range identity.Value.resources() {
				site.CreateAfterIfPossible(r.resource, resource)
			}
		}
	})
	site.Later(func(l *check.List) {
		switch identity, declared := cdkapp.First[*PodIdentity](site, account); {
		case !needsIdentity() || r.role.target().mayGrant(site, iamdoc.CNIPolicy):
		case !declared:
			l.Report(check.CNIWithoutPermissions, "", "neither this role nor the VPC CNI seems to have the CNI's policy, without which nodes never become ready. Set CoreAddons.VpcCNIRole on the cluster, or keep the policy here.")
		case identity.Site.Stack != site.Stack && identity.Site.Stack != cluster.owned().cluster.feed.site.Stack && !site.Stack.Top.DeploysAfter()[identity.Site.Stack.Top.Path]:
			l.Report(check.CNIWithoutPermissions, "", "the VPC CNI gets its role at %s, which may deploy after these nodes, and they are not ready until then. Move it to the cluster's stack, or set CoreAddons.VpcCNIRole instead.", identity.Site.Path)
		}
	})
}

// resources returns what must exist before the service account's pods can call AWS.
func (i *PodIdentity) resources() (all []awscdk.CfnResource) {
	for _, resource := range []awscdk.CfnResource{i.role, i.association} {
		if resource != nil {
			all = append(all, resource)
		}
	}
	for _, policy := range i.policies {
		all = append(all, policy)
	}
	return all
}
