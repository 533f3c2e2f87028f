package hazards

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/catalog"
	"github.com/ekskit/ekskit/internal/iamdoc"
	"github.com/ekskit/ekskit/internal/karpenter"
)

var (
	karpenterPermissionsRemovedRule = declare("karpenter-permissions-removed", "Outage if launches are lost, else a warning", nodes, "A deploy takes away permissions of the Karpenter version that runs when it begins")
	karpenterPermissionsMissingRule = declare("karpenter-permissions-missing", "Warning", nodes, "Karpenter moves to a version whose policy is not attached")
	karpenterStopSkippedRule        = declare("karpenter-stop-skipped", "Outage", nodes, "Karpenter skips a mandatory stop")
)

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
	for _, class := range s.classes() {
		names = append(names, class.Get("spec.role").String())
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
		if from != to && c.allowsNewVersion(at, from, to, after(old.counterpart)) && (to.Major != from.Major || to.Minor >= from.Minor-1) {
			old.judgeKarpenterVersion()
		}
		if stop := karpenter.SkippedStop(from, to); stop != "" {
			c.report(karpenterStopSkippedRule, Outage, at, fmt.Sprintf("Karpenter goes straight from %s to %s, which cannot read the objects that the other stored.", from, to),
				fmt.Sprintf("Deploy %s first, and follow its migration steps.", stop))
		}
		c.karpenterPermissions(at, from, to, before(old), after(old.counterpart))
	}
}

// allowsNewVersion reports permissions that the new version lacks. It returns false when it cannot tell.
func (c *comparison) allowsNewVersion(at place, from, to karpenter.Version, policies []*policy) bool {
	generation := karpenter.Generation(to)
	if generation == "" || generation == karpenter.Generation(from) || len(policies) == 0 {
		return generation != "" && generation == karpenter.Generation(from)
	}
	lacking := neededActions(generation, func(needed iamdoc.Statement, action, resource string) bool {
		return !covers(policies, needed, action, resource, true)
	})
	if len(lacking) > 0 {
		c.report(karpenterPermissionsMissingRule, Warning, at,
			fmt.Sprintf("Karpenter moves from %s to %s, and its policies lack %s in the form that %[2]s is granted upstream.", from, to, listed(lacking)),
			fmt.Sprintf("Attach the policy of %s in this deploy or an earlier one.", to))
	}
	return true
}

// judgeKarpenterVersion is for an upgrade, or a rollback by one minor version.
func (s *stack) judgeKarpenterVersion() {
	for _, r := range s.resources {
		if name := r.text("Chart"); r.Type == chartKind && (name == catalog.Karpenter.Name || name == karpenterCRDChart) {
			r.judge("Version", "Values.webhook")
		}
	}
}

func (c *comparison) karpenterPermissions(at place, from, to karpenter.Version, before, after []*policy) {
	isKnown := nearestGeneration(from) != ""
	for _, p := range before {
		// The policy of another version may go, and the one that stays is checked here.
		p.versioned = isKnown && p.owner.Type == managedPolicyKind && (from != to || p.owner.counterpart == nil)
	}
	if sameDocuments(before, after) {
		return
	}
	deploy, steps := fmt.Sprintf("The deploy that moves Karpenter from %s to %s", from, to),
		fmt.Sprintf("Deploy %s with the policy of %s still attached (AlsoAllow), and remove that in a later deploy.", to, from)
	if from == to {
		deploy, steps = "The deploy", fmt.Sprintf("Keep the policy of %s for as long as that version runs.", from)
	}
	lost := lostActions(from, before, after, false)
	stopsLaunches := slices.Contains(lost, "ec2:RunInstances")
	if from == to { // another version's policy may allow an action, and still not the tags that this one sends
		lost = sortedSet(slices.Concat(lost, lostActions(from, before, after, true)))
	}
	switch {
	case stopsLaunches:
		c.report(karpenterPermissionsRemovedRule, Outage, at,
			fmt.Sprintf("%s takes away what Karpenter %s needs to launch nodes. While that version runs, or after a rollback to it, nodes are terminated and not replaced.", deploy, from), steps)
	case len(lost) > 0:
		c.report(karpenterPermissionsRemovedRule, Warning, at, fmt.Sprintf("%s takes away or narrows %s, which the policy of Karpenter %s has.", deploy, listed(lost), from), steps)
	}
}
