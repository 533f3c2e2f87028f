package hazards

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/iamdoc"
	"github.com/ekskit/ekskit/internal/live"
)

var leftBehindRule = declareForPlan("left-behind", "Warning", varies, "A teardown leaves retained resources, or load balancers, security groups, volumes, instances or a log group that the cluster created")

// leftoverKinds lists what controllers create, and no stack deletes.
var leftoverKinds = []struct {
	noun, resource string
	tag            string // that marks it as a controller's; "" is any
	stake          Stake
	effect, steps  string
}{
	{
		"load balancers", "loadbalancer/", "", network, "They are charged, and keep the VPC from being deleted.",
		"Delete their Ingresses and Services first, while the controller runs. A teardown does that only for those of the app's own charts and manifests.",
	},
	{
		"volumes", "volume/", "kubernetes.io/created-for/pvc/name", storage, "They are charged, and still hold their data.",
		"Delete their PersistentVolumeClaims first, unless you need the data.",
	},
	{
		"instances of Karpenter", "instance/", "karpenter.sh/nodepool", nodes, "They are charged, and keep their subnets from being deleted.",
		"Delete the NodePools first, and wait for their nodes. A teardown does that only for the pools that the app installs.",
	},
}

func (p *plan) leftovers(r *resource, name string) {
	tags := []live.Tag{{Key: "kubernetes.io/cluster/" + name, Value: "owned"}, {Key: "elbv2.k8s.aws/cluster", Value: name}, {Key: "eks:eks-cluster-name", Value: name}}
	what := "what " + r.title() + " leaves behind"
	askAll(p, what, p.Account.Tagged, tags, func(tagged [][]live.TaggedResource) {
		for _, kind := range leftoverKinds {
			var ids []string
			for _, found := range slices.Concat(tagged...) {
				arn, _ := iamdoc.ParseARN(found.ARN)
				// Auto Mode deletes its own instances and load balancers with the cluster, and keeps its volumes.
				ofAutoMode := found.Tags["eks:kubernetes-node-pool-name"] != "" || found.Tags["service.eks.amazonaws.com/stack"]+found.Tags["ingress.eks.amazonaws.com/stack"] != ""
				if id, isKind := strings.CutPrefix(arn.Resource, kind.resource); isKind && !ofAutoMode && found.Tags["aws:cloudformation:stack-name"] == "" && (kind.tag == "" || found.Tags[kind.tag] != "") {
					ids = append(ids, id)
				}
			}
			if len(ids) > 0 {
				p.reportFor(kind.stake, leftBehindRule, Warning, r.place, fmt.Sprintf("The cluster has %s that no stack owns: %s. %s", kind.noun, listed(sortedSet(ids)), kind.effect), kind.steps)
			}
		}
	})
	if group := "/aws/eks/" + name + "/cluster"; len(p.before.having(logGroupKind, "LogGroupName", group)) == 0 {
		ask(p, what, p.Account.HasLogGroup, group, func(exists bool) {
			if exists {
				p.reportFor(logs, leftBehindRule, Warning, r.place, fmt.Sprintf("EKS created the log group %s, and no stack owns it.", group), "Delete it afterwards, unless you need the logs.")
			}
		})
	}
}

// occupiedNetworks reports what is known to outlast a teardown and to block it. It cannot tell who owns other interfaces.
func (p *plan) occupiedNetworks() {
	endpoints, groups := p.destroyedIDs(endpointKind), p.destroyedIDs(securityGroupKind)
	const what = "what keeps the network from being deleted"
	for _, r := range slices.Concat(p.before.byKind[subnetKind], p.before.byKind[securityGroupKind]) {
		if id := p.physicalID(r); id != "" && r.isDeleted() {
			ask(p, what, p.Account.Interfaces, id, func(interfaces []live.Interface) {
				for _, found := range interfaces {
					switch endpoint, isEndpoint := strings.CutPrefix(found.Description, "VPC Endpoint Interface "); {
					case isEndpoint && !slices.Contains(endpoints, endpoint):
						p.report(destroyRefusedRule, Fails, r.place, fmt.Sprintf("%s cannot be deleted while the endpoint %s uses it.", id, endpoint), "Delete that first. GuardDuty creates such an endpoint for Runtime Monitoring.")
					case strings.HasPrefix(found.Description, "aws-K8S-") && !found.Attached:
						p.report(destroyRefusedRule, Fails, r.place, fmt.Sprintf("%s cannot be deleted while %s uses it, an interface that the VPC CNI has left behind.", id, found.ID),
							"Run `aws ec2 delete-network-interface --network-interface-id "+found.ID+"` first.")
					}
				}
			})
		}
	}
	for _, r := range p.before.byKind["AWS::EC2::VPC"] {
		if id := p.physicalID(r); id != "" && r.isDeleted() {
			ask(p, what, p.Account.SecurityGroups, id, func(found []live.SecurityGroup) {
				var others []string
				for _, group := range found {
					if !slices.Contains(groups, group.ID) && group.Name != "default" && !hasAnyPrefix(group.Name, "eks-cluster-sg-", "eks-remoteAccess-") {
						others = append(others, group.Name)
					}
				}
				if len(others) > 0 {
					p.reportFor(network, leftBehindRule, Warning, r.place, fmt.Sprintf("The VPC cannot be deleted while it has these security groups, which the teardown does not own: %s.", listed(others)),
						"Delete them first. The Load Balancer Controller deletes its own with its last load balancer.")
				}
			})
		}
	}
}
