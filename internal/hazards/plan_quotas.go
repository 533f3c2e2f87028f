package hazards

import (
	"fmt"
	"slices"

	"github.com/ekskit/ekskit/internal/cfn"
	"github.com/ekskit/ekskit/internal/live"
	"github.com/ekskit/ekskit/internal/machine"
)

var quotaRule = declareForPlan("quota-exceeded", "Fails; a warning if only a later scale-up would fail", theDeploy,
	"The deploy passes the quota of clusters, nodegroups, nodes in a group, Fargate profiles, VPCs, Elastic IP addresses or vCPUs, or the size of a role's inline policies")

type quota struct {
	live.Quota
	unit string
}

func quotaOf(service, code, unit string) quota {
	return quota{live.Quota{Service: service, Code: code}, unit}
}

var (
	clusterQuota   = quotaOf("eks", "L-1194D53C", "clusters")
	nodegroupQuota = quotaOf("eks", "L-6D54EA21", "nodegroups in a cluster")
	groupSizeQuota = quotaOf("eks", "L-BD136A63", "nodes in a nodegroup")
	fargateQuota   = quotaOf("eks", "L-33415657", "Fargate profiles in a cluster")
	vpcQuota       = quotaOf("vpc", "L-F678F1CE", "VPCs")
	addressQuota   = quotaOf("ec2", "L-0263D0A3", "Elastic IP addresses")
)

// vcpuQuotas lists EC2's quotas for the series that nodes usually run on.
var vcpuQuotas = []struct {
	series         []string
	name           string
	onDemand, spot string
}{
	{[]string{"a", "c", "d", "h", "i", "im", "is", "m", "r", "t", "z"}, "standard", "L-1216C47A", "L-34B43A08"},
	{[]string{"g", "gr", "vt"}, "G and VT", "L-DB2E81BA", "L-3819A6DF"},
	{[]string{"p"}, "P", "L-417A185B", "L-7212CCBC"},
}

func (p *plan) quotas() {
	a := p.Account
	counted(p, clusterQuota, p.created(clusterKind), a.Clusters, live.All{})
	counted(p, vpcQuota, p.created("AWS::EC2::VPC"), a.VPCs, live.All{})
	counted(p, addressQuota, slices.DeleteFunc(p.created("AWS::EC2::EIP"), func(r *resource) bool {
		return r.text("PublicIpv4Pool")+r.text("IpamPoolId")+r.text("Address") != ""
	}), a.ElasticIPs, live.All{})
	p.countedInClusters(nodegroupQuota, nodegroupKind, a.Nodegroups)
	p.countedInClusters(fargateQuota, fargateKind, a.FargateProfiles)
	for _, r := range p.own(nodegroupKind) {
		if size, known := r.size(); known && r.updates("ScalingConfig.MaxSize") {
			p.withinQuota(groupSizeQuota, r, size.Max, Fails, fmt.Sprintf("The group's maximum is %d.", size.Max))
		}
	}
	p.vcpus()
}

// created counts a replacement too, since CloudFormation creates the new resource before it deletes the old one.
func (p *plan) created(kind string) []*resource {
	return slices.DeleteFunc(p.own(kind), func(r *resource) bool { return r.stays() || r.Exists().Kind() == cfn.Unknown })
}

func (p *plan) countedInClusters(q quota, kind string, list live.Query[string, []string]) {
	byCluster := map[string][]*resource{}
	var names []string
	for _, r := range p.created(kind) {
		if name := p.literal(r.clusterName()); name != "" {
			names, byCluster[name] = append(names, name), append(byCluster[name], r)
		}
	}
	for _, name := range sortedSet(names) {
		counted(p, q, byCluster[name], list, name)
	}
}

func counted[K comparable](p *plan, q quota, created []*resource, list live.Query[K, []string], key K) {
	if len(created) == 0 {
		return
	}
	ask(p, "the quota of "+q.unit, list, key, func(existing []string) {
		// Stacks deploy one after another, and each deletes what it has replaced.
		added, replaced := 0, map[*stack]int{}
		mostReplaced := 0
		for _, r := range created {
			if r.counterpart == nil {
				added++
			} else {
				replaced[r.stack.top()]++
				mostReplaced = max(mostReplaced, replaced[r.stack.top()])
			}
		}
		present := len(existing)
		for _, old := range p.before.byKind[created[0].Type] {
			if old.goesBefore(created...) && (old.Type == clusterKind || old.clusterName() == created[0].clusterName()) {
				present--
			}
		}
		p.withinQuota(q, created[0], present+added+mostReplaced, Fails, fmt.Sprintf("The deploy creates %d beside the present %d.", added+mostReplaced, present))
	})
}

func (p *plan) withinQuota(q quota, r *resource, needed int, severity Severity, cause string) {
	ask(p, "the quota of "+q.unit, p.Account.Quota, q.Quota, func(limit int) {
		if needed > limit {
			p.report(quotaRule, severity, r.place, fmt.Sprintf("The account's quota of %s is %d. %s", q.unit, limit, cause),
				fmt.Sprintf("Raise it first, with `aws service-quotas request-service-quota-increase --service-code %s --quota-code %s --desired-value N`.", q.Service, q.Code))
		}
	})
}

// vcpus judges each group by itself, and does not count what else runs. That finds a quota that was never raised.
func (p *plan) vcpus() {
	for _, r := range p.own(nodegroupKind, scalingKind) {
		names, launched := p.instanceTypes(r), p.launches(r)
		q, hasOne := r.vcpuQuota(names)
		if !hasOne || launched == 0 && r.stays() {
			continue
		}
		askAll(p, "the quota of "+q.unit, p.Account.InstanceType, names, func(types []*live.InstanceType) {
			if slices.Contains(types, nil) {
				return
			}
			each := slices.MinFunc(types, func(a, b *live.InstanceType) int { return a.VCPUs - b.VCPUs }).VCPUs
			if launched > 0 {
				count := p.target(r) + p.surge(r)
				p.withinQuota(q, r, count*each, Fails, fmt.Sprintf("This group alone needs %d for %s.", count*each, nodeCount(count)))
			} else {
				p.withinQuota(q, r, each, Warning, fmt.Sprintf("One node of this group needs %d, so the group cannot scale up.", each))
			}
		})
	}
}

// vcpuQuota returns the one quota that all of a group's nodes count against, if there is one.
func (r *resource) vcpuQuota(names []string) (q quota, found bool) {
	template := r.launchTemplate()
	reserved := template != nil && !template.get("LaunchTemplateData.CapacityReservationSpecification").IsAbsent()
	onDemandShare := r.text("MixedInstancesPolicy.InstancesDistribution.OnDemandPercentageAboveBaseCapacity")
	if len(names) == 0 || reserved || r.text("CapacityType") == "CAPACITY_BLOCK" || onDemandShare != "" && onDemandShare != "100" {
		return q, false
	}
	for _, class := range vcpuQuotas {
		if !slices.ContainsFunc(names, func(name string) bool {
			instance, _ := machine.ParseInstance(name)
			return !slices.Contains(class.series, instance.Series)
		}) {
			if r.text("CapacityType") == "SPOT" {
				return quotaOf("ec2", class.spot, "vCPUs for "+class.name+" Spot instances"), true
			}
			return quotaOf("ec2", class.onDemand, "vCPUs for "+class.name+" on-demand instances"), true
		}
	}
	return q, false
}
