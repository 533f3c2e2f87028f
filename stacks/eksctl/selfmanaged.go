package eksctl

import (
	"cmp"
	"math"
	"strconv"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/rules"
	"github.com/ekskit/ekskit/internal/spec"
	"github.com/ekskit/ekskit/internal/yamlfile"
	"github.com/ekskit/ekskit/stacks"
)

const secondsPerDay = 24 * 60 * 60

func (r *reader) readSelfManagedGroup(o object) {
	g, iam, distribution := &group{o: o}, o.Get("iam").Object(), o.Get("instancesDistribution").Object()
	r.readGroup(g, distribution.Get("instanceTypes"))
	if g.Name != "" && !kube.IsEKSName(g.Name, 128) {
		o.Get("name").Refuse("%.80q is not a group's name. Use letters, digits, - and _.", g.Name)
	}
	p := g.selfManagedProps()
	p.InstanceProfileArn = iam.Get("instanceProfileARN").Text()
	p.TargetGroupArns, p.LoadBalancerNames = o.Get("targetGroupARNs").Texts(), o.Get("classicLoadBalancerNames").Texts()
	p.Metrics, p.MaxLifetimeDays = readMetrics(o.Get("asgMetricsCollection")), r.readLifetime(o.Get("maxInstanceLifetime"))
	p.CPUCredits = yamlfile.Choice(o.Get("cpuCredits"), "", map[string]eks.CPUCredits{"standard": eks.CreditsStandard, "unlimited": eks.CreditsUnlimited})
	p.Enclaves = o.Get("enclaveEnabled").Bool(false)
	if shared := r.network.sharedGroup; shared != "" && o.Find("securityGroups", "withShared").Bool(true) {
		p.SecurityGroupIDs = append(p.SecurityGroupIDs, shared)
	}
	if runtime := o.Get("containerRuntime"); runtime.Text() != "" && runtime.Text() != "containerd" {
		runtime.Refuse("is %.80q, and EKS's images have had only containerd since Kubernetes 1.24. Remove it.", runtime.Text())
	}
	if g.OS == eks.AL2 {
		r.differs(o.Field, "its nodes lack eksctl's labels node-lifecycle and alpha.eksctl.io/instance-id, which differ from node to node. Select them by the group's own labels.")
	}
	readDistribution(distribution, &p)
	role := r.readNodeRole(g, iam)
	r.tagAutoScalingGroup(g, &p, iam.Find("withAddonPolicies", "autoScaler").Bool(false))

	checked := p
	checked.Version = r.inheritedVersion(g)
	r.addGroup(g, stacks.NodegroupStackProps{SelfManagedGroups: map[string]eks.SelfManagedGroupProps{groupKey: p}, NodeRole: role}, "_SelfManaged/"+groupKey, checked.Validate())
}

func (g *group) selfManagedProps() eks.SelfManagedGroupProps {
	return eks.SelfManagedGroupProps{
		InstanceTypes: g.InstanceTypes, Scaling: g.Scaling, Capacity: g.Capacity, CapacityReservationID: g.CapacityReservationID, Subnets: g.Subnets,
		OS: g.OS, FIPS: g.FIPS, ImageID: g.ImageID, Labels: g.Labels, Taints: g.Taints, Tags: g.Tags, InstanceTags: g.InstanceTags,
		DiskGiB: g.DiskGiB, Disk: g.Disk, ExtraDisks: g.ExtraDisks, IMDS: g.IMDS, SecurityGroupIDs: g.SecurityGroupIDs, KeyPair: g.KeyPair, SSH: g.SSH,
		PlacementGroup: g.PlacementGroup, DetailedMonitoring: g.DetailedMonitoring, EFA: g.EFA,
		Scripts: g.Scripts, Kubelet: g.Kubelet, NodeConfig: g.NodeConfig, BottlerocketSettings: g.BottlerocketSettings, Bootstrap: g.Bootstrap,
	}
}

// readDistribution takes Auto Scaling's defaults, since eksctl sends only what the file says.
func readDistribution(o object, p *eks.SelfManagedGroupProps) {
	percent, price := o.Get("onDemandPercentageAboveBaseCapacity"), o.Get("maxPrice")
	spot := eks.SpotOptions{
		OnDemandBase: o.Get("onDemandBaseCapacity").Int(0, 0), OnDemandPercent: percent.Int(0, 100), MaxPrice: price.Text(),
		Strategy: eks.SpotStrategy(o.Get("spotAllocationStrategy").Text()), Pools: o.Get("spotInstancePools").Int(1, 0),
		Rebalance: o.Get("capacityRebalance").Bool(false),
	}
	if dollars, err := strconv.ParseFloat(spot.MaxPrice, 64); err == nil {
		spot.MaxPrice = strconv.FormatFloat(math.Round(dollars*1e6)/1e6, 'f', -1, 64)
	}
	switch {
	case spot == eks.SpotOptions{OnDemandPercent: 100}:
	case spot.OnDemandPercent == 100:
		o.Report(rules.EksctlIgnored, "buys no Spot capacity while onDemandPercentageAboveBaseCapacity is 100, its default, so the other settings have no effect. Lower that, or remove them.")
	case p.Capacity != "":
		percent.Refuse("asks for Spot capacity, which cannot be set together with instanceMarketOptions. Keep one.")
	default:
		spot.Strategy = cmp.Or(spot.Strategy, eks.SpotLowestPrice)
		p.Capacity, p.Spot = eks.Spot, spot
	}
}

func readMetrics(list field) (metrics []string) {
	all := false
	for _, item := range list.Items() {
		o := item.Object()
		if f := o.Get("granularity"); f.Text() != "1Minute" {
			f.Refuse("is %.80q. Write 1Minute, the only value that Auto Scaling has.", f.Text())
		}
		named := o.Get("metrics").Texts()
		metrics, all = append(metrics, named...), all || len(named) == 0
	}
	if all {
		return []string{eks.AllMetrics}
	}
	return spec.Distinct(metrics)
}

func (r *reader) readLifetime(f field) (days int) {
	seconds := f.Int(0, 0)
	if days = seconds / secondsPerDay; seconds > 0 && (days < 1 || days > 365) {
		f.Refuse("%d is not from a day to 365 days. Give seconds from %d to %d.", seconds, secondsPerDay, 365*secondsPerDay)
	} else if seconds%secondsPerDay != 0 {
		r.differs(f, "is rounded down to whole days, so nodes are replaced after %d. Give a multiple of %d.", days, secondsPerDay)
	}
	return days
}
