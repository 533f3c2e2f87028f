package hazards

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/ekskit/ekskit/internal/live"
)

var sizeRefusedRule = declareForPlan("size-refused", "Fails", theDeploy, "A nodegroup gets limits that exclude its live size, and no desired size")

func (p *plan) liveGroups() {
	for _, r := range p.own(nodegroupKind, scalingKind) {
		p.liveSkew(r)
		switch {
		case r.isReplaced():
			p.startsSmaller(r.counterpart, r)
		case r.stays():
			p.withLiveGroup(r.counterpart, func(group *live.Nodegroup) {
				if group == nil {
					p.deletedOutside(r)
					return
				}
				p.underWay(r, group.Status)
				p.degraded(r, group.Issues)
				p.nodegroupDrifted(r, group)
				p.resized(r, group.Size)
			})
		}
	}
	successors := p.successors()
	for _, old := range p.before.byKind[nodegroupKind] {
		if successors[old] != nil {
			p.startsSmaller(old, successors[old])
		}
	}
}

// withLiveGroup reads a deployed nodegroup or Auto Scaling group. Of the latter, the judge gets only the size.
func (p *plan) withLiveGroup(old *resource, judge func(*live.Nodegroup)) {
	if id := p.physicalID(old); id != "" {
		ask(p, "the live size and version of "+old.String(), p.groupQuery(old), id, judge)
	}
}

func (p *plan) groupQuery(old *resource) live.Query[string, *live.Nodegroup] {
	return func(id string) (*live.Nodegroup, error) {
		if cluster, name, _ := strings.Cut(id, "/"); old.Type == nodegroupKind {
			return p.Account.Nodegroup(live.InCluster{Cluster: cluster, Name: name})
		}
		size, err := p.Account.ScalingGroup(id)
		if size == nil {
			return nil, err
		}
		return &live.Nodegroup{Size: *size}, nil
	}
}

// leftOut stands for a desired size that the template does not give.
const leftOut = -1

// size returns what the template says. known is false when only the deploy can tell.
func (r *resource) size() (size live.Size, known bool) {
	minimum, desired, maximum, _ := r.sizePaths()
	known = true
	number := func(text string) int {
		n, err := strconv.Atoi(text)
		known = known && err == nil
		return n
	}
	return live.Size{Min: number(r.text(minimum)), Desired: number(cmp.Or(r.text(desired), strconv.Itoa(leftOut))), Max: number(r.text(maximum))}, known
}

func (p *plan) startsSmaller(old, successor *resource) {
	size, known := successor.size()
	if !known {
		return
	}
	p.withLiveGroup(old, func(group *live.Nodegroup) {
		was, _ := old.size()
		if start := max(size.Desired, size.Min); group != nil && group.Desired > start && group.Desired != max(was.Desired, was.Min) {
			p.report(sizeResetRule, Warning, successor.place, fmt.Sprintf("The group has grown to %s, and the one that replaces it starts with %d.", nodeCount(group.Desired), start),
				fmt.Sprintf("Give the new group a desired size of %d for this deploy, or add it beside the old one.", group.Desired))
		}
	})
}

// resized replaces the comparison's guesses about a group's size with what the live size makes of the update.
func (p *plan) resized(r *resource, actual live.Size) {
	was, wasKnown := r.counterpart.size()
	is, isKnown := r.size()
	if !r.updates() || !wasKnown || !isKnown {
		return
	}
	p.retract(r.place, sizeResetRule)
	if emptied := is.Desired == 0 && was.Desired != 0 && actual.Desired > 0 || is.Min == 0 && was.Min > 0; !emptied {
		p.retract(r.place, scaledDownRule)
	}
	// What is sure to be sent. A nodegroup's size was seen to snap back when only its limits changed.
	sets := "sets"
	if r.Type == nodegroupKind && is.Desired == was.Desired {
		sets = "may set"
	}
	const drainSteps = "Check that the other nodes have room, and drain these first."
	switch drifted := actual.Desired != was.Desired; {
	case is.Desired == leftOut && is != was && (actual.Desired > is.Max || actual.Desired < is.Min) && r.Type == nodegroupKind:
		p.report(sizeRefusedRule, Fails, r.place, fmt.Sprintf("The group has %s, and EKS refuses the limits %d to %d unless the update also gives a size within them.", nodeCount(actual.Desired), is.Min, is.Max),
			"Resize the group with `aws eks update-nodegroup-config` first, or give a desired size for this deploy.")
	case is.Desired == leftOut && actual.Desired > is.Max && r.Type == scalingKind:
		p.report(scaledDownRule, Warning, r.place, fmt.Sprintf("The group has %s, and the deploy makes %d its maximum.%s", nodeCount(actual.Desired), is.Max, losses(actual.Desired, is.Max)), drainSteps)
	case is.Desired != leftOut && drifted && is.Desired != actual.Desired && (is.Desired < actual.Desired || is.Desired == was.Desired):
		steps := "Leave the desired size out (Scaling.OmitDesired) in a deploy of its own first"
		if r.Type == scalingKind {
			steps = "Leave the desired size (Scaling.Desired) out"
		}
		p.report(sizeResetRule, Warning, r.place, fmt.Sprintf("The group has been resized to %s, and this update %s it to %d.%s", nodeCount(actual.Desired), sets, is.Desired, losses(actual.Desired, is.Desired)),
			fmt.Sprintf("%s, or set it to %d.", steps, actual.Desired))
	case is.Desired > 0 && is.Desired < actual.Desired:
		p.report(scaledDownRule, Warning, r.place, fmt.Sprintf("The group shrinks from %s to %d.%s", nodeCount(actual.Desired), is.Desired, losses(actual.Desired, is.Desired)), drainSteps)
	case actual.Max > was.Max && actual.Max > is.Max, actual.Min > was.Min && actual.Min > is.Min:
		p.report(sizeResetRule, Warning, r.place, fmt.Sprintf("The group's limits have been changed to %d and %d, and this update %s them to %d and %d.", actual.Min, actual.Max, sets, is.Min, is.Max),
			"Write the live limits into the app, if they are meant.")
	}
}

func nodeCount(n int) string {
	if n == 1 {
		return "1 node"
	}
	return strconv.Itoa(n) + " nodes"
}

func losses(from, to int) string {
	if to >= from {
		return ""
	}
	return fmt.Sprintf(" That terminates %s, without regard to disruption budgets.", nodeCount(from-to))
}
