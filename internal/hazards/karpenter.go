package hazards

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/catalog"
	"github.com/ekskit/ekskit/internal/cfn"
	"github.com/ekskit/ekskit/internal/iamdoc"
	"github.com/ekskit/ekskit/internal/karpenter"
)

var (
	karpenterPermissionsRemovedRule = declare("karpenter-permissions-removed", "Outage if launches are lost, else a warning", nodes, "A deploy takes away permissions of the Karpenter version that runs when it begins")
	karpenterStopSkippedRule        = declare("karpenter-stop-skipped", "Outage", nodes, "Karpenter skips a mandatory stop")
)

func isKarpenters(document cfn.Value) bool {
	return strings.Contains(document.String(), "karpenter.sh/nodepool")
}

func (r *resource) isKarpentersPolicy() bool {
	return slices.Contains(policyKinds, r.Type) && isKarpenters(r.get("PolicyDocument"))
}

// isKarpentersPatch holds for the patches that keep Karpenter's CRDs with their chart. They come and go with its version.
func (r *resource) isKarpentersPatch() bool {
	crd, isCRD := strings.CutPrefix(r.text("ResourceName"), "customresourcedefinition/")
	return r.Type == patchKind && isCRD && strings.Contains(r.text("ApplyPatchJson"), "meta.helm.sh/release-name") &&
		(strings.HasSuffix(crd, ".karpenter.sh") || slices.Contains(karpenter.Newest().CRDs(), crd))
}

// karpentersNodeRoles returns the names of the roles that Karpenter may pass to nodes, or that a class names.
func (s *side) karpentersNodeRoles() (names []string) {
	for _, p := range s.policies {
		for _, statement := range p.allowing("iam:PassRole") {
			for _, arn := range statement.Field("Resource").Strings() {
				names = append(names, roleName(arn))
			}
		}
	}
	for _, manifest := range s.byKind[manifestKind] {
		for _, o := range manifest.objects() {
			if o.isClass() {
				names = append(names, o.Get("spec.role").String())
			}
		}
	}
	return names
}

// karpenterVersion returns the version that a stack installs with CDK's HelmChart, or else names in an output.
func (s *stack) karpenterVersion() (at place, version karpenter.Version, found bool) {
	for _, r := range s.resources {
		if r.Type == chartKind && r.text("Chart") == catalog.Karpenter.Name {
			version, found = karpenter.Parse(r.text("Version"))
			return r.place, version, found
		}
	}
	for _, output := range s.Outputs {
		if strings.Contains(output.ID, "KarpenterVersion") {
			version, found = karpenter.Parse(output.Value().String())
			return place{s, output.ID}, version, found
		}
	}
	return at, version, false
}

func (c *comparison) karpenter() {
	before, after := c.before.controllerPolicies(), c.after.controllerPolicies()
	for _, old := range c.before.stacks {
		for _, r := range old.resources {
			r.settled = r.settled || r.isKarpentersPatch()
		}
		_, from, had := old.karpenterVersion()
		if !had || old.counterpart == nil {
			continue
		}
		at, to, has := old.counterpart.karpenterVersion()
		if !has {
			continue
		}
		old.judgeKarpenterCharts(from, to)
		if stop := karpenter.SkippedStop(from, to); stop != "" {
			c.report(karpenterStopSkippedRule, Outage, at, fmt.Sprintf("Karpenter goes straight from %s to %s, which cannot read the objects that the other stored.", from, to),
				fmt.Sprintf("Deploy %s first, and follow its migration steps.", stop))
		}
		c.karpenterPermissions(at, from, to, before(old), after(old.counterpart))
	}
}

// judgeKarpenterCharts leaves the version of a chart unjudged when the library does not know the release.
func (s *stack) judgeKarpenterCharts(from, to karpenter.Version) {
	for _, r := range s.resources {
		if name := r.text("Chart"); r.Type == chartKind && (name == catalog.Karpenter.Name || name == karpenterCRDChart) && karpenter.Generation(to) != "" && from != to {
			r.judge("Version", "Values.webhook")
		}
	}
}

func (c *comparison) karpenterPermissions(at place, from, to karpenter.Version, before, after []*policy) {
	for _, p := range before {
		// The policy of another version may go, and the one that stays is checked here.
		if from != to || p.owner.counterpart == nil {
			p.owner.settled = p.owner.settled || len(p.roles) == 0 // no other rule reads a policy that is attached elsewhere
			for _, action := range karpenter.Actions() {
				p.judged[action] = true
			}
		}
	}
	if slices.EqualFunc(before, after, func(a, b *policy) bool { return a.document.Equal(b.document) }) {
		return
	}
	deploy, steps := fmt.Sprintf("The deploy that moves Karpenter from %s to %s", from, to),
		fmt.Sprintf("Deploy %s with the policy of %s still attached (AlsoAllow), and remove that in a later deploy.", to, from)
	if from == to {
		deploy, steps = "The deploy", fmt.Sprintf("Keep the policy of %s for as long as that version runs.", from)
	}
	switch lost := lostActions(from, before, after); {
	case slices.Contains(lost, "ec2:RunInstances"):
		c.report(karpenterPermissionsRemovedRule, Outage, at,
			fmt.Sprintf("%s takes away what Karpenter %s needs to launch nodes. While that version runs, or after a rollback to it, nodes are terminated and not replaced.", deploy, from), steps)
	case len(lost) > 0:
		c.report(karpenterPermissionsRemovedRule, Warning, at, fmt.Sprintf("%s takes away or narrows %s, which the policy of Karpenter %s has.", deploy, listed(lost), from), steps)
	}
}

// controllerPolicies returns a function that gives the Karpenter policy nearest to a stack, and the others on its roles.
func (s *side) controllerPolicies() func(*stack) []*policy {
	var own cfn.Index[*policy]
	unattached := map[*stack][]*policy{} // as in upstream's template
	for _, p := range s.policies {
		if isKarpenters(p.document) {
			own.Add("", p.owner.Stack, p)
		}
		if len(p.roles) == 0 {
			unattached[p.owner.stack] = append(unattached[p.owner.stack], p)
		}
	}
	return func(reader *stack) []*policy {
		closest := own.Nearest(reader.Stack, "")
		if closest == nil {
			return nil
		}
		found := slices.Clone(unattached[closest.owner.stack])
		for _, role := range closest.roles {
			found = append(found, s.policiesOn(closest.owner.stack, role)...)
		}
		return found
	}
}

// lostActions returns the actions of a release's own policy that the old policies cover and the new ones do not.
func lostActions(version karpenter.Version, before, after []*policy) (lost []string) {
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
	return sortedSet(lost)
}

// covers reports whether a statement allows the action on that type of resource, and asks for no key that the
// needed one does not. Names and values are left aside, since every template spells them differently.
func covers(policies []*policy, needed iamdoc.Statement, action, resource string) bool {
	var neededKeys []string
	for operator, tests := range needed.Condition {
		for key := range tests {
			neededKeys = appendConditionKey(neededKeys, operator, key)
		}
	}
	for _, p := range policies {
		for _, statement := range p.allowing(action) {
			sameType := slices.ContainsFunc(statement.Field("Resource").Strings(), func(r string) bool { return r == "*" || ec2Type(r) == ec2Type(resource) })
			if sameType && !slices.ContainsFunc(conditionKeys(statement.Field("Condition")), func(key string) bool { return !slices.Contains(neededKeys, key) }) {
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
