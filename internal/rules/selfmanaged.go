package rules

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/ekskit/ekskit/internal/catalog"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/facts"
	"github.com/ekskit/ekskit/internal/iamdoc"
	"github.com/ekskit/ekskit/internal/machine"
	"github.com/ekskit/ekskit/internal/osfamily"
	"github.com/ekskit/ekskit/internal/spec"
	"github.com/ekskit/ekskit/internal/token"
)

// selfManaged is a self-managed group and its plan.
type selfManaged struct {
	*spec.SelfManagedGroup
	plan *machine.Plan
}

var selfManagedRules check.Set[selfManaged]

// SelfManagedGroup plans a self-managed group and judges it.
func SelfManagedGroup(l *check.List, g *spec.SelfManagedGroup, cluster machine.Cluster) *machine.Plan {
	plan := machine.ForSelfManagedGroup(l, g, cluster)
	checkGroup(l, group{Group: &g.Group, plan: plan})
	selfManagedRules.Run(l, selfManaged{g, plan})
	for i, name := range g.InstanceTypes {
		if token.IsList(name) {
			l.Report(check.LiteralNeeded, check.Index("InstanceTypes", i), "is a CDK list token, and Auto Scaling needs each type by itself. Give them one by one.")
		}
	}
	checkGroupTags(l, g, plan)
	checkSpot(l, g)
	checkRefresh(l.In("Refresh"), g.Refresh)
	checkTargetGroups(l, g.TargetGroupArns, cluster.Env)
	checkInstanceProfile(l, g.InstanceProfileArn, cluster.Env)
	checkGroupOptions(l, g, plan)
	check.Between(l, "MaxLifetimeDays", g.MaxLifetimeDays, 1, 365)
	check.Between(l, "DrainSeconds", g.DrainSeconds, 30, catalog.MaxDrainSeconds)
	return plan
}

var pricePattern = regexp.MustCompile(`^\d{1,6}(\.\d{1,6})?$`)

func checkSpot(l *check.List, g *spec.SelfManagedGroup) {
	in, s := l.In("Spot"), g.Spot
	if s != (spec.SpotOptions{}) && g.Capacity != spec.Spot && !l.AwaitsLookup(g.Capacity) {
		in.Report(check.Required, "", "does nothing unless Capacity is eks.Spot. Set that, or remove these options.")
	}
	check.Between(in, "OnDemandBase", s.OnDemandBase, 1, math.MaxInt32)
	check.Between(in, "OnDemandPercent", s.OnDemandPercent, 1, 100)
	check.OneOf(in, "Strategy", s.Strategy, "price-capacity-optimized", "capacity-optimized", "capacity-optimized-prioritized", "lowest-price")
	check.Between(in, "Pools", s.Pools, 1, 20)
	if s.Pools != 0 && s.Strategy != "lowest-price" && !l.AwaitsLookup(s.Strategy) {
		in.Report(check.ConflictingProps, "Pools", "applies only to the strategy SpotLowestPrice. Choose that strategy, or remove this.")
	}
	if price, _ := strconv.ParseFloat(s.MaxPrice, 64); token.Literal(s.MaxPrice) != "" && (!pricePattern.MatchString(s.MaxPrice) || price < 0.001) {
		in.Report(check.OutOfRange, "MaxPrice", "%q is not a price. Give US dollars an hour from 0.001, such as 0.25.", s.MaxPrice)
	}
}

func checkRefresh(l *check.List, r spec.Refresh) {
	check.Between(l, "SurgePercent", r.SurgePercent, 1, 100)
	check.Between(l, "UnavailablePercent", r.UnavailablePercent, 1, 100)
	check.Between(l, "WarmupSeconds", r.WarmupSeconds, 1, math.MaxInt32)
	if r.SurgePercent+r.UnavailablePercent > 100 && max(r.SurgePercent, r.UnavailablePercent) <= 100 {
		l.Report(check.OutOfRange, "", "SurgePercent and UnavailablePercent come to %d, and Auto Scaling allows 100. Lower one.", r.SurgePercent+r.UnavailablePercent)
	}
	check.Exclusive(l, "Alarms", len(r.Alarms) > 0, "Disabled", r.Disabled)
	check.WholeList(l, "Alarms", r.Alarms)
	if len(r.Alarms) > 10 {
		l.Report(check.OutOfRange, "Alarms", "has %d alarms, and a refresh watches 10. Use a composite alarm.", len(r.Alarms))
	}
	for i, alarm := range r.Alarms {
		if alarm == "" || strings.HasPrefix(alarm, "arn:") && !token.IsPlaceholder(alarm) {
			l.Report(check.UnknownValue, check.Index("Alarms", i), "%q is not the name of a CloudWatch alarm. Give the name, not the ARN.", alarm)
		}
	}
}

func checkTargetGroups(l *check.List, arns []string, env spec.Env) {
	check.WholeList(l, "TargetGroupArns", arns)
	checkDistinct(l, "TargetGroupArns", arns)
	if len(arns) > 50 {
		l.Report(check.OutOfRange, "TargetGroupArns", "has %d target groups, and Auto Scaling allows 50. Remove some.", len(arns))
	}
	for i, arn := range arns {
		switch parsed, visible := iamdoc.ParseARN(arn); {
		case !visible && token.In(arn) || token.IsPlaceholder(arn):
		case parsed.Service != "elasticloadbalancing" || !strings.HasPrefix(parsed.Resource, "targetgroup/"):
			l.Report(ARNSyntax, check.Index("TargetGroupArns", i), "%q is not the ARN of a target group. Give one such as arn:aws:elasticloadbalancing:us-east-1:111122223333:targetgroup/web/0123456789abcdef.", arn)
		case token.Differ(parsed.Region, env.Region):
			l.Report(otherAccount, check.Index("TargetGroupArns", i), "the target group is in %s and this stack in %s. Use one of the cluster's VPC.", parsed.Region, env.Region)
		default:
			checkSameAccount(l, check.Index("TargetGroupArns", i), arn, env)
			check.Expanded(l, check.Index("TargetGroupArns", i), arn)
		}
	}
}

func checkInstanceProfile(l *check.List, arn string, env spec.Env) {
	switch parsed, visible := iamdoc.ParseARN(arn); {
	case arn == "", !visible && token.In(arn), token.IsPlaceholder(arn):
	case !parsed.IsIAM("instance-profile"):
		l.Report(ARNSyntax, "InstanceProfileArn", "%q is not the ARN of an instance profile. Give one such as arn:aws:iam::111122223333:instance-profile/Nodes; a role goes in NodeRole.", arn)
	default:
		checkSameAccount(l, "InstanceProfileArn", arn, env)
		check.Expanded(l, "InstanceProfileArn", arn)
	}
}

var _ = selfManagedRules.Add(check.SelfManaged.Error("image-not-found", "A `ReleaseVersion` or `AMIType` for which no public SSM parameter is known"), func(r check.Reporter, g selfManaged) {
	switch image := g.plan.Image; {
	case g.plan.OwnImage || image.Type == "" || r.AwaitsLookup(g.ReleaseVersion):
	case image.Parameter(g.plan.Version, "") == "":
		r.Report("AMIType", "the library does not know where AWS publishes %s. Give the image in ImageID, and its OS.", image.Type)
	case image.Parameter(g.plan.Version, g.ReleaseVersion) != "":
	case image.Family() == osfamily.Windows:
		r.Report("ReleaseVersion", "AWS publishes only the newest Windows image by name. Remove it, or pin an image with ImageID.")
	default:
		r.Report("ReleaseVersion", "%q does not name a release of %s. Give a literal such as 1.35.2-20260714 for Amazon Linux, or 1.50.0 for Bottlerocket.", g.ReleaseVersion, image.OS)
	}
})

var movingParameter = regexp.MustCompile(`/aws/service/(\S*/(recommended|latest)\b|ami-[a-z-]+-latest/)`)

var _ = selfManagedRules.Add(check.SelfManaged.Warning("image-follows-latest", "An `ImageID` that CloudFormation looks up anew at every deploy"), func(r check.Reporter, g selfManaged) {
	if movingParameter.MatchString(g.ImageParameter) {
		r.Report("ImageID", "CloudFormation reads AWS's newest image at every deploy, so an unrelated deploy replaces all the nodes, undrained. Remove ImageID, or give a fixed image.")
	}
})

// memoryClass tells apart the series whose instances of one size have different amounts of memory.
func memoryClass(instance machine.Instance) string {
	if instance.Series == "t" {
		return "m"
	}
	return instance.Series
}

var _ = selfManagedRules.Add(check.SelfManaged.Warning("mixed-sizes", "Instance types of different sizes in a group that Cluster Autoscaler may resize"), func(r check.Reporter, g selfManaged) {
	first, readable := machine.ParseInstance(g.plan.InstanceTypes[0])
	size := g.Scaling.Resolved()
	for i, name := range g.InstanceTypes {
		if other, ok := machine.ParseInstance(name); readable && ok && !g.NoAutoscaler && size.Min < size.Max && (other.Size != first.Size || memoryClass(other) != memoryClass(first)) {
			r.Report(check.Index("InstanceTypes", i), "Cluster Autoscaler takes every node for a %s, the first type, and %s differs in CPU or memory. List types of one size, or set NoAutoscaler.", first.Name, name)
			return
		}
	}
})

var _ = selfManagedRules.Add(check.SelfManaged.Warning("nothing-drains", "A setting by which Auto Scaling terminates nodes between deploys"), func(r check.Reporter, g selfManaged) {
	reportSet(r, "Auto Scaling then terminates nodes by itself, and nothing drains them first, so disruption budgets do not hold. Set DrainSeconds, and add addons.NewTerminationHandler.",
		[]prop{{"MaxLifetimeDays", g.MaxLifetimeDays > 0 && g.DrainSeconds == 0}, {"Spot.Rebalance", g.Spot.Rebalance && g.DrainSeconds == 0}})
})

var _ = selfManagedRules.Add(check.SelfManaged.Warning("refresh-needs-capacity", "A reservation, with a refresh that launches nodes before it terminates any"), func(r check.Reporter, g selfManaged) {
	if g.CapacityReservationID != "" && g.Refresh.UnavailablePercent == 0 && !g.Refresh.Disabled {
		r.Report("Refresh", "a refresh launches new nodes first, and fails when the reservation is full. Set Refresh.UnavailablePercent, or acknowledge this if the reservation has room.")
	}
})

var _ = selfManagedRules.Add(check.SelfManaged.Warning("image-resolved-at-launch", "A group that is refreshed, and whose image is not pinned"), func(r check.Reporter, g selfManaged) {
	const cause = "each node gets the newest image at its launch. Auto Scaling refuses some refreshes of such a group, so a later change may fail to deploy."
	switch parameter := g.plan.Image.Parameter(g.plan.Version, ""); {
	case g.Refresh.Disabled || g.ReleaseVersion != "":
	case strings.HasPrefix(g.ImageID, machine.ResolvedAtLaunch):
		r.Report("ImageID", "%s Give the image's id, or set Refresh.Disabled.", cause)
	case g.ImageID != "" || parameter == "" || g.plan.Version == 0:
	case g.plan.Image.Family() == osfamily.Windows:
		r.Report("ImageID", "is not set, so %s Set it to the value of the SSM parameter %s, or set Refresh.Disabled.", cause, parameter)
	case g.plan.Cluster.HasPins: // a missing pin has a warning of its own
	default:
		parameter = g.plan.Image.ReleaseParameter(g.plan.Version)
		r.Report("ReleaseVersion", "is not set, so %s Give the cluster Pins, or set this to the value of the SSM parameter %s, or set Refresh.Disabled.", cause, parameter)
	}
})

// isCluster holds for the control plane's own security groups, which no node has.
func isCluster(use *facts.NetworkUse) bool { return use.Known != nil && use.Known.Path == use.Path }

var _ = onFact(check.Nodes.Warning("cluster-tag-on-second-group", "A security group of this app that has the cluster's tag, beside the cluster security group"), func(r check.Reporter, use *facts.NetworkUse) {
	for _, object := range use.Objects() {
		if object.HasTag != nil && object.Field == "SecurityGroups" && !isCluster(use) && object.HasTag(machine.ClusterTag(use.Name)) {
			r.Report(object.Field, "%s has the tag %s, as the cluster security group does, and load balancer controllers fail on a node with two such groups. Remove the tag.", object.Path, machine.ClusterTag(use.Name))
		}
	}
})
