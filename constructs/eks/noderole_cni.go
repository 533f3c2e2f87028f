package eks

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"

	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/facts"
)

// awaitCNIRole is for a node role that lacks the VPC CNI's policy. Nodes become ready only if the CNI has a role of its
// own when they start, so one from NewPodIdentity comes before the node role where it can.
func (r *NodeRole) awaitCNIRole(site cdkapp.Site, cluster *clusterView) {
	facts.Watch(site.Place(), facts.CNIAccount(cluster.Name()), func(cni *identityResources) {
		if created := cluster.ref().Created(site.Place()); created != nil && created.CNIUsesNodeRole && cni.identity.site.Stack == site.Stack {
			for _, resource := range cni.identity.resources() {
				site.CreateAfterIfPossible(r.resource, resource)
			}
		}
	})
}

// identityResources lets a node role wait for the role of a service account.
type identityResources struct {
	facts.Place
	account  facts.ServiceAccount
	identity *PodIdentity
}

func (i *identityResources) Key() facts.ServiceAccount { return i.account }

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
