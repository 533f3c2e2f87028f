package rules

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/machine"
	"github.com/ekskit/ekskit/internal/spec"
	"github.com/ekskit/ekskit/internal/token"
)

var (
	scalingRange = check.Nodegroups.Error("scaling-range", "Not 0 ≤ Min ≤ Desired ≤ Max")
	resourceHint = check.Nodegroups.Error("resource-hint", "Not a resource name and an amount")
)

// nodegroup is a managed nodegroup and its plan.
type nodegroup struct {
	*spec.Nodegroup
	plan *machine.Plan
	size spec.Scaling // with its defaults
}

var nodegroupRules check.Set[nodegroup]

// Nodegroup plans a managed nodegroup and judges it.
func Nodegroup(l *check.List, g *spec.Nodegroup, cluster machine.Cluster) *machine.Plan {
	checkScaling(l.In("Scaling"), g.Scaling)
	if g.Version != "" {
		checkVersion(l, "Version", g.Version)
	}
	plan := machine.ForNodegroup(l, g, cluster)
	Machine(l, plan)
	nodegroupRules.Run(l, nodegroup{g, plan, g.Scaling.Resolved()})
	checkNodegroupTags(l, g)
	SubnetSelection(l.In("Subnets"), g.Subnets, cluster.Env)
	check.OneOf(l, "Capacity", g.Capacity, "ON_DEMAND", spec.Spot, spec.CapacityBlock)
	check.ID(l, "CapacityReservationID", g.CapacityReservationID, "cr")
	check.Exclusive(l, "CapacityReservationID", g.CapacityReservationID != "", "Spot", g.Capacity == spec.Spot)
	checkUpdate(l.In("Update"), g.Update)
	checkRepair(l.In("Repair"), g.Repair)
	if g.HasOwnTemplate() {
		checkOwnTemplateProps(l, g)
	} else {
		checkInstanceProps(l, &g.Machine, plan)
	}
	if g.Role != nil {
		roleChoiceRules.Run(l, *g.Role)
	}
	return plan
}

func checkScaling(l *check.List, given spec.Scaling) {
	check.Exclusive(l, "Desired", given.Desired != 0, "OmitDesired", given.OmitDesired)
	switch s := given.Resolved(); {
	case min(s.Min, s.Max, s.Desired) < 0:
		l.Report(scalingRange, "", "Min %d, Desired %d and Max %d cannot be negative. Use zero or more.", s.Min, s.Desired, s.Max)
	case s.Min > s.Max:
		l.Report(scalingRange, "", "Min %d is above Max %d. Raise Max or lower Min.", s.Min, s.Max)
	case s.Desired < s.Min || s.Desired > s.Max:
		l.Report(scalingRange, "Desired", "%d is outside Min %d to Max %d. Move it between them.", s.Desired, s.Min, s.Max)
	case s.Max > 450:
		l.Report(eksQuota, "Max", "%d is over EKS's default quota of 450 nodes in a group. Have it raised, or split the group.", s.Max)
	}
}

func checkNodegroupTags(l *check.List, g *spec.Nodegroup) {
	for _, resource := range check.SortedKeys(g.ResourceHints) {
		field, amount := check.Key("ResourceHints", resource), g.ResourceHints[resource]
		if !l.AwaitsLookup(resource) && (!kube.IsQualifiedName(resource) || !kube.IsQuantity(amount) && !token.In(amount)) {
			l.Report(resourceHint, field, "%q is not an amount of a Kubernetes resource. Give a pair such as ephemeral-storage and 90Gi.", amount)
		}
		_, taken := g.Tags[spec.HintTagPrefix+resource]
		check.Exclusive(l, field, true, "the same hint in Tags", taken)
	}
	check.Tags(l, "Tags", g.AllTags())
}

func checkUpdate(l *check.List, u spec.Update) {
	check.Exclusive(l, "MaxUnavailable", u.MaxUnavailable != 0, "MaxUnavailablePercent", u.MaxUnavailablePercent != 0)
	check.Between(l, "MaxUnavailable", u.MaxUnavailable, 1, 100)
	check.Between(l, "MaxUnavailablePercent", u.MaxUnavailablePercent, 1, 100)
}

func checkRepair(l *check.List, r spec.Repair) {
	check.Exclusive(l, "Disabled", r.Disabled, "Enabled", r.Enabled)
	check.Exclusive(l, "MaxParallel", r.MaxParallel != 0, "MaxParallelPercent", r.MaxParallelPercent != 0)
	check.Exclusive(l, "MaxUnhealthy", r.MaxUnhealthy != 0, "MaxUnhealthyPercent", r.MaxUnhealthyPercent != 0)
	check.Between(l, "MaxParallel", r.MaxParallel, 1, math.MaxInt32)
	check.Between(l, "MaxUnhealthy", r.MaxUnhealthy, 1, math.MaxInt32)
	check.Between(l, "MaxParallelPercent", r.MaxParallelPercent, 1, 100)
	check.Between(l, "MaxUnhealthyPercent", r.MaxUnhealthyPercent, 1, 100)
	if !r.Enabled && cmp.Or(r.MaxParallel, r.MaxParallelPercent, r.MaxUnhealthy, r.MaxUnhealthyPercent, len(r.Overrides)) != 0 {
		l.Report(check.Required, "Enabled", "is false, so the limits and overrides would do nothing. Remove them, or turn repair on.")
	}
	for i, override := range r.Overrides {
		in := l.In(check.Index("Overrides", i))
		reportSet(in.For(check.Required), "is missing, and an override needs all four fields. Set it.", []prop{
			{"Condition", override.Condition == ""}, {"Reason", override.Reason == ""},
			{"WaitMinutes", override.WaitMinutes == 0}, {"Action", override.Action == ""},
		})
		check.Between(in, "WaitMinutes", override.WaitMinutes, 1, math.MaxInt32)
		check.OneOf(in, "Action", override.Action, "Replace", "Reboot", "NoAction")
	}
}

var _ = nodegroupRules.Add(check.Nodegroups.Error("nodegroup-name", "Not 1 to 63 letters, digits, `-` and `_`"), func(r check.Reporter, g nodegroup) {
	if token.Literal(g.Name) != "" && !kube.IsEKSName(g.Name, 63) {
		r.Report("Name", "EKS refuses %q. Use 1 to 63 letters, digits, '-' and '_', beginning with a letter or digit.", g.Name)
	}
})

var _ = nodegroupRules.Add(check.Nodegroups.Warning("fixed-name", "A name that blocks replacement"), func(r check.Reporter, g nodegroup) {
	if token.In(g.Name) || kube.IsEKSName(g.Name, 63) {
		r.Report("Name", "a fixed name makes every change to instance types, subnets, role, image or capacity fail, since the new group would need the old one's name. Remove it, and select nodes by a label.")
	}
})

var roleOSMismatch = nodegroupRules.Add(check.IAM.Warning("role-os-mismatch", "One role for Linux and Windows"), func(r check.Reporter, g nodegroup) {
	if g.Role != nil {
		checkRoleSuitsOS(r, "NodeRole", g.plan.Image, g.Role.Windows, "Give this group a NewNodeRole with Windows set to "+strconv.FormatBool(!g.Role.Windows)+".")
	}
})

var _ = nodegroupRules.Add(check.Nodegroups.Warning("update-all-at-once", "`MaxUnavailable` above `Max`"), func(r check.Reporter, g nodegroup) {
	if g.Update.MaxUnavailable > g.size.Max && g.size.Max > 0 {
		r.Report("Update.MaxUnavailable", "%d is more than the group's Max of %d, which EKS may refuse. Lower it.", g.Update.MaxUnavailable, g.size.Max)
	}
})

var _ = nodegroupRules.Add(check.Nodegroups.Warning("spot-one-type", "Spot with one instance type"), func(r check.Reporter, g nodegroup) {
	if g.Capacity == spec.Spot && !g.HasOwnTemplate() && len(g.InstanceTypes) < 2 && !slices.ContainsFunc(g.InstanceTypes, token.IsList) {
		r.Report("InstanceTypes", "with one type, the group stops growing whenever that Spot pool is empty. List several of a like size.")
	}
})

var _ = nodegroupRules.Add(check.Nodegroups.Error("capacity-block", "A capacity block without its reservation and one instance type"), func(r check.Reporter, g nodegroup) {
	if g.Capacity == spec.CapacityBlock && !g.HasOwnTemplate() && (g.CapacityReservationID == "" || len(g.InstanceTypes) != 1 || token.IsList(g.InstanceTypes[0])) {
		r.Report("Capacity", "a capacity block is one reservation of one instance type. Set CapacityReservationID, and exactly one of InstanceTypes.")
	}
})

var _ = nodegroupRules.Add(check.Nodegroups.Warning("reservation-zone", "A reservation without exactly one zone or subnet"), func(r check.Reporter, g nodegroup) {
	if g.CapacityReservationID != "" && len(g.Subnets.Zones)+len(g.Subnets.IDs) != 1 {
		r.Report("Subnets", "a reservation is in one zone, and launches in any other fail. Select that zone alone.")
	}
})
