package hazards

import (
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/cfn"
	"github.com/ekskit/ekskit/internal/iamdoc"
	"github.com/ekskit/ekskit/internal/karpenter"
)

// launchesForKarpenter holds for the one of Karpenter's policies that can be told by its content.
func (p *policy) launchesForKarpenter() bool {
	return p.mentions("karpenter.sh/nodepool")
}

// siblings returns the policies on the same roles or, for one that is attached elsewhere, those like it in its stack.
func (p *policy) siblings() []*policy {
	s := p.owner.stack
	found := slices.Clone(s.unattached)
	for _, role := range p.roles {
		found = append(found, s.side.policiesOn(s, role)...)
	}
	return found
}

func (s *side) markKarpentersPolicies() {
	for _, p := range s.policies {
		if !p.owner.isKarpenters && p.launchesForKarpenter() {
			for _, sibling := range p.siblings() {
				sibling.owner.isKarpenters = sibling.owner.isKarpenters || len(p.roles) == 0 || len(sibling.roles) > 0
			}
		}
	}
}

// controllerPolicies returns a function that gives the Karpenter policy nearest to a stack, and the others on its roles.
func (s *side) controllerPolicies() func(*stack) []*policy {
	var own cfn.Index[*policy]
	for _, p := range s.policies {
		if p.owner.isKarpenters && p.launchesForKarpenter() {
			own.Add("", p.owner.Stack, p)
		}
	}
	return func(reader *stack) []*policy {
		if closest := own.Nearest(reader.Stack, ""); closest != nil {
			return closest.siblings()
		}
		return nil
	}
}

// nearestGeneration takes a release that is newer than the data to need the newest policy. It is "" for an older one.
func nearestGeneration(version karpenter.Version) string {
	if version.Compare(karpenter.Newest()) > 0 {
		return karpenter.Generation(karpenter.Newest())
	}
	return karpenter.Generation(version)
}

// lostActions returns the actions of a release's own policy that the old policies cover and the new ones do not.
func lostActions(version karpenter.Version, before, after []*policy, exactly bool) []string {
	generation := nearestGeneration(version)
	if generation == "" {
		return nil
	}
	return neededActions(generation, func(needed iamdoc.Statement, action, resource string) bool {
		return covers(before, needed, action, resource, exactly) && !covers(after, needed, action, resource, exactly)
	})
}

// neededActions returns those of a generation's actions for which a test holds on some resource.
func neededActions(generation string, test func(needed iamdoc.Statement, action, resource string) bool) (actions []string) {
	ec2, other := karpenter.Policies(generation, karpenter.Scope{})
	for _, needed := range slices.Concat(ec2.Statement, other.Statement) {
		for _, action := range needed.Action {
			for _, resource := range needed.Resource {
				if test(needed, action, resource) {
					actions = append(actions, action)
				}
			}
		}
	}
	return sortedSet(actions)
}

// covers reports whether a statement allows the action on that type of resource, and asks for no key that the
// needed one does not. Names and values are left aside, since every template spells them differently.
// With exactly, it must ask for all of those keys or none, which tells one generation's statement from another's.
func covers(policies []*policy, needed iamdoc.Statement, action, resource string, exactly bool) bool {
	var neededKeys []string
	for operator, tests := range needed.Condition {
		for key := range tests {
			neededKeys = appendConditionKey(neededKeys, operator, key)
		}
	}
	for _, p := range policies {
		for _, statement := range p.allowing(action) {
			sameType := slices.ContainsFunc(statement.Field("Resource").Strings(), func(r string) bool { return r == "*" || ec2Type(r) == ec2Type(resource) })
			keys := sortedSet(conditionKeys(statement.Field("Condition")))
			if sameType && !slices.ContainsFunc(keys, func(key string) bool { return !slices.Contains(neededKeys, key) }) &&
				(!exactly || len(keys) == 0 || len(keys) == len(sortedSet(neededKeys))) {
				return true
			}
		}
	}
	return false
}

func ec2Type(arn string) string {
	if !strings.Contains(arn, ":ec2:") {
		return ""
	}
	kind, _, _ := strings.Cut(arn[strings.LastIndex(arn, ":")+1:], "/")
	return kind
}

func conditionKeys(condition cfn.Value) (keys []string) {
	for _, operator := range condition.Keys() {
		for _, key := range condition.Field(operator).Keys() {
			keys = appendConditionKey(keys, operator, key)
		}
	}
	return keys
}

func appendConditionKey(keys []string, operator, key string) []string {
	if strings.HasSuffix(operator, "IfExists") {
		return keys
	}
	general, _, _ := strings.Cut(key, "/cluster/")
	return append(keys, general)
}
