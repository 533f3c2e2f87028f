package rules

import (
	"cmp"
	"strings"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/machine"
	"github.com/ekskit/ekskit/internal/osfamily"
	"github.com/ekskit/ekskit/internal/token"
)

var _ = machineRules.Add(check.Nodes.Warning("bootstrap-missing", "Your own image and bootstrap, with no user data or with a NodeConfig that does not describe the whole cluster"), func(r check.Reporter, plan *machine.Plan) {
	if plan.Bootstrapper != osfamily.ByUser {
		return
	}
	if plan.BlankUserData != nil {
		r.From(*plan.BlankUserData).Report("", "is empty, and nothing else bootstraps an image of your own, so the nodes would not join. Add the bootstrap, let the library or Karpenter write it, or acknowledge this if the image joins by itself.")
	}
	var first *osfamily.Settings
	var all osfamily.Join // nodeadm merges its configurations
	for i, s := range plan.Settings {
		if join := s.Join; s.IsNodeConfig {
			first = cmp.Or(first, &plan.Settings[i])
			all.Name, all.Endpoint = all.Name+join.Name, all.Endpoint+join.Endpoint
			all.CertificateAuthority, all.ServiceCIDR = all.CertificateAuthority+join.CertificateAuthority, all.ServiceCIDR+join.ServiceCIDR
		}
	}
	var missing []string
	for _, key := range []prop{{"name", all.Name == ""}, {"apiServerEndpoint", all.Endpoint == ""}, {"certificateAuthority", all.CertificateAuthority == ""}, {"cidr", all.ServiceCIDR == ""}} {
		if key.set {
			missing = append(missing, key.name)
		}
	}
	if first != nil && len(missing) > 0 {
		r.From(first.Origin).Report("", "its NodeConfig lacks %s under spec.cluster, and nodeadm then fails on an image of your own. Add that from the methods of ICluster.", strings.Join(missing, ", "))
	}
})

var _ = nodeRules.Add(check.Nodes.Warning("bootstrap-other-cluster", "User data for your own image that names another cluster"), func(r check.Reporter, n node) {
	if n.Join == nil || n.Plan.Bootstrapper == osfamily.ByEKS || n.Plan.Bootstrapper == osfamily.ByKarpenter { // those write the name themselves
		return
	}
	if token.Differ(n.Join.Name, n.Plan.Cluster.Name) {
		r.Report("", "it joins the nodes to the cluster %s, and they belong to %s, so they would not register. Correct the name.", n.Join.Name, n.Plan.Cluster.Name)
	}
})
