package hazards

// running is how many nodes a group has before the deploy. It waits for the call that liveGroups has begun, which also
// reports a failure.
func (p *plan) running(r *resource) int {
	if !r.stays() {
		return 0
	}
	if id := p.physicalID(r.counterpart); id != "" {
		if group, _ := p.groupQuery(r.counterpart)(id); group != nil {
			return group.Desired
		}
	}
	was, _ := r.counterpart.size()
	return max(was.Desired, was.Min)
}

// target is how many nodes a group has after the deploy.
func (p *plan) target(r *resource) int {
	size, _ := r.size()
	if _, desired, _, _ := r.sizePaths(); size.Desired != leftOut && r.updates(desired) {
		return size.Desired
	}
	return max(p.running(r), size.Min)
}

func (p *plan) rolls(r *resource) bool { return p.compared[keyOf(nodesRolledRule, r.place)] }

// launches is how many nodes the deploy starts in a group at one time, at the least.
func (p *plan) launches(r *resource) int {
	if r.Type != nodegroupKind && r.Type != scalingKind || !r.updates() {
		return 0
	}
	if p.rolls(r) {
		return max(p.surge(r), min(p.running(r), 1))
	}
	return max(p.target(r)-p.running(r), 0)
}

// surge is how many nodes a roll adds to a nodegroup, at the least. EKS waits for a new node in each zone that has an old one.
func (p *plan) surge(r *resource) int {
	if r.Type != nodegroupKind || !p.rolls(r) || r.text("UpdateConfig.UpdateStrategy") == "MINIMAL" {
		return 0
	}
	return min(len(r.get("Subnets").Items()), p.running(r))
}
