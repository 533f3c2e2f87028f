package hazards

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/assembly"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/iamdoc"
	"github.com/ekskit/ekskit/internal/karpenter"
	"github.com/ekskit/ekskit/internal/values"
)

var (
	karpenterPermissionsRemovedRule = declare("karpenter-permissions-removed", "Outage if launches are lost, else a warning", "The old version's permissions are removed in the deploy that changes Karpenter's version")
	karpenterStopSkippedRule        = declare("karpenter-stop-skipped", "Outage", "Karpenter skips a mandatory stop")
)

// karpenterVersion returns the version that a stack installs with CDK's HelmChart, or else names in an output.
func (s *stack) karpenterVersion() (at place, version karpenter.Version, found bool) {
	for _, r := range s.resources {
		if r.kind == chartKind && r.text("Chart") == "karpenter" {
			version, found = karpenter.Parse(r.text("Version"))
			return r.place, version, found
		}
	}
	for _, id := range check.SortedKeys(assembly.Object(s.Template["Outputs"])) {
		if strings.Contains(id, "KarpenterVersion") {
			value, _ := s.output(id)
			version, found = karpenter.Parse(textOf(value))
			return place{s, id}, version, found
		}
	}
	return at, version, false
}

func (c *comparison) karpenter() {
	for _, old := range c.before.stacks {
		_, from, had := old.karpenterVersion()
		if !had || old.counterpart == nil {
			continue
		}
		at, to, has := old.counterpart.karpenterVersion()
		if !has || from == to {
			continue
		}
		if stop := karpenter.SkippedStop(from, to); stop != "" {
			c.report(karpenterStopSkippedRule, Outage, at, fmt.Sprintf("Karpenter goes straight from %s to %s, which cannot read the objects that the other stored.", from, to),
				fmt.Sprintf("Deploy %s first, and follow its migration steps.", stop))
		}
		lost := lostActions(from, controllerPolicies(old), controllerPolicies(old.counterpart))
		steps := fmt.Sprintf("Deploy %s with the policy of %s still attached (AlsoAllow), and remove that in a later deploy.", to, from)
		switch {
		case slices.Contains(lost, "ec2:RunInstances"):
			c.report(karpenterPermissionsRemovedRule, Outage, at,
				fmt.Sprintf("The deploy that moves Karpenter from %s to %s takes away what %[1]s needs to launch nodes. If the chart lags behind or is rolled back, nodes can go but not come.", from, to), steps)
		case len(lost) > 0:
			c.report(karpenterPermissionsRemovedRule, Warning, at,
				fmt.Sprintf("The deploy that moves Karpenter from %s to %s takes away or narrows %s, which the policy of %[1]s has.", from, to, listed(lost)), steps)
		}
	}
}

// controllerPolicies returns the Karpenter policies nearest to a stack, and the others on the same roles.
func controllerPolicies(s *stack) []policy {
	all := s.set.policies()
	own := slices.DeleteFunc(slices.Clone(all), func(p policy) bool { return !strings.Contains(textOf(p.document), "karpenter.sh/nodepool") })
	closest, found := nearest(s, own, func(p policy) *stack { return p.owner.stack })
	return slices.DeleteFunc(all, func(p policy) bool {
		if !found {
			return true
		}
		unattached := len(p.roles) == 0 && p.owner.stack == closest.owner.stack // as in upstream's template
		return !unattached && !slices.ContainsFunc(p.roles, func(role string) bool { return slices.Contains(closest.roles, role) })
	})
}

// lostActions returns the actions of a release's own policy that the old policies cover and the new ones do not.
func lostActions(version karpenter.Version, before, after []policy) (lost []string) {
	generation := karpenter.Generation(version)
	if version.Compare(karpenter.Newest()) > 0 {
		generation = karpenter.Generation(karpenter.Newest())
	}
	if generation == "" {
		return nil
	}
	ec2, other := karpenter.Policies(generation, karpenter.Scope{})
	for _, needed := range slices.Concat(ec2.Statement, other.Statement) {
		for _, action := range needed.Action {
			for _, resource := range needed.Resource {
				if covers(before, needed, action, resource) && !covers(after, needed, action, resource) {
					lost = append(lost, action)
				}
			}
		}
	}
	slices.Sort(lost)
	return slices.Compact(lost)
}

// covers reports whether a statement allows the action on that type of resource, and asks for no key that the
// needed one does not. Names and values are left aside, since every template spells them differently.
func covers(policies []policy, needed iamdoc.Statement, action, resource string) bool {
	neededKeys := conditionKeys(values.Of(needed))
	for _, p := range policies {
		for _, statement := range p.allowing(action) {
			sameType := slices.ContainsFunc(textsOf(statement["Resource"]), func(r string) bool { return r == "*" || ec2Type(r) == ec2Type(resource) })
			if sameType && !slices.ContainsFunc(conditionKeys(statement), func(key string) bool { return !slices.Contains(neededKeys, key) }) {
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

func conditionKeys(statement values.Tree) (keys []string) {
	for operator, tests := range assembly.Object(statement["Condition"]) {
		for key := range assembly.Object(tests) {
			if general, _, _ := strings.Cut(key, "/cluster/"); !strings.HasSuffix(operator, "IfExists") {
				keys = append(keys, general)
			}
		}
	}
	return keys
}
