package rules

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/ekskit/ekskit/internal/catalog"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/facts"
	"github.com/ekskit/ekskit/internal/iamdoc"
	"github.com/ekskit/ekskit/internal/spec"
)

var (
	policyName             = check.IAM.Error("policy-name", "An inline policy's name that IAM refuses, or that begins with `ekskit-`")
	managedPolicyElsewhere = check.IAM.Error("managed-policy-elsewhere", "A managed policy for a role that the stack does not create")
)

func checkPolicies(l *check.List, p spec.Policies, env spec.Env) {
	for i, policy := range p.Managed {
		checkManagedPolicy(l, check.Index("ManagedPolicies", i), policy)
		checkSameAccount(l, check.Index("ManagedPolicies", i), policy, env)
	}
	checkNotNil(l, "ManagedPolicyRefs", p.Refs)
	for i, ref := range p.Refs {
		if in := l.From(check.RawIn(check.Index("ManagedPolicyRefs", i))); ref.ID != "" {
			checkManagedPolicy(in, "", ref.ID)
			checkSameAccount(in, "", ref.ID, env)
		}
	}
	for i, statement := range p.Statements {
		checkStatement(l, check.Index("Statements", i), statement)
	}
	for i, preset := range p.Presets {
		check.OneOf(l, check.Index("Presets", i), cmp.Or(preset, "(empty)"), catalog.PresetNames()...)
	}
	checkInlinePolicies(l, p)
}

func checkStatement(l *check.List, field string, statement spec.Statement) {
	check.NotNil(l, field, statement.Nil)
	for _, resource := range statement.Resources {
		check.Expanded(l, field, resource)
	}
	for _, problem := range statement.Problems {
		l.Report(check.PolicySyntax, field, "%s", problem)
	}
}

func checkInlinePolicies(l *check.List, p spec.Policies) {
	var size iamdoc.Size
	names := map[string]bool{}
	for _, name := range check.SortedKeys(p.Inline) {
		field, folded := check.Key("InlinePolicies", name), strings.ToLower(name)
		l.AwaitsLookup(name, p.Inline[name])
		switch {
		case !iamdoc.IsName(name, 128) || strings.HasPrefix(folded, spec.ReservedPolicyPrefix):
			l.Report(policyName, field, "this cannot name a policy. Use 1 to 128 letters, digits and _+=,.@-, not beginning with %s.", spec.ReservedPolicyPrefix)
		case names[folded]:
			l.Report(check.Duplicate, field, "IAM ignores the letter case of names, and another policy has this one. Rename one.")
		}
		names[folded] = true
		if document, usable := iamdoc.Check(l, field, p.Inline[name]); usable {
			size = size.Add(iamdoc.Render(document).Size())
		}
	}
	if size.AtLeast > iamdoc.MaxInlinePerRole {
		l.Report(inlinePolicySize, "InlinePolicies", "these come to %d characters, and IAM allows a role %d. Move some into a managed policy.", size.AtLeast, iamdoc.MaxInlinePerRole)
	}
}

func refuseManagedPolicies(l *check.List, role string) {
	l.Report(managedPolicyElsewhere, "ManagedPolicies", "CloudFormation cannot attach an existing managed policy to %s. Attach it where the role is defined, give its JSON as an inline policy, or make a NewNodeRole for these nodes.", role)
}

// NodePolicy judges policies for a node role that is defined elsewhere.
func NodePolicy(l *check.List, p *spec.NodePolicy) {
	checkPolicies(l, p.Policies, p.Env)
	if !p.Policies.HasManaged() && !p.Policies.HasInline() && len(p.Policies.Presets) == 0 {
		l.Report(check.Required, "InlinePolicies", "is missing, and no other policy is given. Give one, or remove the construct.")
	}
	roleChoiceRules.Run(l, p.Role)
	if p.Policies.HasManaged() && p.RoleElsewhere {
		refuseManagedPolicies(l, "a role that another stack owns")
	}
}

// policiesOfRole returns all that the app attaches to a role, but only for the first of them, so that a rule runs once.
func policiesOfRole(p *facts.Policy) []*facts.Policy {
	if _, later := facts.Earlier(p); later {
		return nil
	}
	return facts.Find[*facts.Policy](p.Place, p.Role)
}

// deployedTogether is policiesOfRole within one account and region. Stages elsewhere may be alternatives.
func deployedTogether(p *facts.Policy) []*facts.Policy {
	isHere := func(other *facts.Policy) bool { return p.Stack.SharesEnvironment(other.Stack) }
	if facts.Nth(p.Place, p.Role, 1, isHere) != p {
		return nil
	}
	return slices.DeleteFunc(facts.Find[*facts.Policy](p.Place, p.Role), func(other *facts.Policy) bool { return !isHere(other) })
}

func inlineSize(policies []*facts.Policy) (size iamdoc.Size, sources []string) {
	for _, policy := range policies {
		if policy.Managed == "" {
			size, sources = size.Add(policy.Document().Size()), append(sources, policy.Path)
		}
	}
	return size, sources
}

const shrinkInlinePolicies = "Move some into a managed policy, or onto another role."

var inlinePolicySize = onFact(check.IAM.Error("inline-policy-size", "Over 10,240 characters on one role"), func(r check.Reporter, p *facts.Policy) {
	if size, sources := inlineSize(deployedTogether(p)); size.AtLeast > iamdoc.MaxInlinePerRole {
		r.Report("", "the inline policies of %s come to at least %d characters, and IAM allows %d. They are at %s. %s", p.Role, size.AtLeast, iamdoc.MaxInlinePerRole, abridged(sources), shrinkInlinePolicies)
	}
})

var _ = onFact(check.IAM.Warning("inline-policy-size-likely", "Inline policies that may pass the limit at deploy time"), func(r check.Reporter, p *facts.Policy) {
	size, sources := inlineSize(policiesOfRole(p))
	if size.Likely <= iamdoc.MaxInlinePerRole {
		return
	}
	if sure, _ := inlineSize(deployedTogether(p)); sure.AtLeast <= iamdoc.MaxInlinePerRole {
		r.Report("", "the inline policies of %s may come to %d characters once all are deployed and their tokens are resolved, and IAM allows %d. They are at %s. %s", p.Role, size.Likely, iamdoc.MaxInlinePerRole, abridged(sources), shrinkInlinePolicies)
	}
})

// ManagedPolicyQuotaContext is the context key for an account's raised quota of managed policies per role.
const ManagedPolicyQuotaContext = "ekskit:managedPoliciesPerRole"

func managedPolicyQuota(p *facts.Policy) (quota int, valid bool) {
	quota, err := strconv.Atoi(cmp.Or(p.Quota(), "10"))
	return quota, err == nil && quota > 0
}

var _ = onFact(check.UnknownValue, func(r check.Reporter, p *facts.Policy) {
	if policiesOfRole(p) == nil {
		return
	}
	if _, valid := managedPolicyQuota(p); !valid {
		r.Report("", "the context key %s is %v. Set it to a whole number, such as 20.", ManagedPolicyQuotaContext, p.Quota())
	}
})

var _ = onFact(check.IAM.Warning("managed-policy-count", "More managed policies than the quota"), func(r check.Reporter, p *facts.Policy) {
	managed := map[string]bool{}
	for _, policy := range policiesOfRole(p) {
		managed[policy.Managed] = true
	}
	if delete(managed, ""); len(managed) == 0 {
		return
	}
	if quota, valid := managedPolicyQuota(p); valid && len(managed) > quota {
		r.Report("", "%s has %d managed policies, and the quota is %d. Attach fewer, or have the quota raised and set the context key %s.", p.Role, len(managed), quota, ManagedPolicyQuotaContext)
	}
})

// mayHaveManaged reports whether the app attaches to a role one of some AWS managed policies, or another managed policy
// that could equal them.
func mayHaveManaged(from facts.Place, role facts.Role, awsPolicies ...string) bool {
	return slices.ContainsFunc(facts.Find[*facts.Policy](from, role), func(p *facts.Policy) bool {
		return p.Managed != "" && iamdoc.MayEqual(p.Managed, awsPolicies...)
	})
}

// mayHave is mayHaveManaged, and also holds for a role with an inline policy of the user's.
func mayHave(from facts.Place, role facts.Role, awsPolicies ...string) bool {
	return mayHaveManaged(from, role, awsPolicies...) ||
		slices.ContainsFunc(facts.Find[*facts.Policy](from, role), func(p *facts.Policy) bool { return p.Managed == "" && !p.ForHost })
}
