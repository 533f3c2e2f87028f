package hazards

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/cfn"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/iamdoc"
	"github.com/ekskit/ekskit/internal/live"
)

// inlinePolicies totals what all apps have attached to an existing role, which no one synthesis can do.
func (p *plan) inlinePolicies() {
	written := map[string][]*resource{}
	for _, r := range p.own("AWS::IAM::Policy", "AWS::IAM::RolePolicy") {
		for _, role := range append(r.get("Roles").Strings(), r.get("RoleName").Strings()...) {
			declared := p.after.withRef(r.stack, roleKind, role)
			if name := p.literal(role); name != "" && !p.RolesElsewhere[name] && r.updates() && (declared == nil || declared.stays()) {
				written[name] = append(written[name], r)
			}
		}
	}
	for _, role := range check.SortedKeys(written) {
		ask(p, "the role "+role, p.Account.Role, role, func(found *live.Role) {
			if found == nil {
				p.reportFor(access, resourceMissingRule, Fails, written[role][0].place, fmt.Sprintf("The policy is attached to the role %s, which the account does not have.", role), "Correct the name, or create the role first.")
			} else {
				p.inlineTotal(role, written[role])
			}
		})
	}
}

func (p *plan) inlineTotal(role string, written []*resource) {
	what := "the size of the inline policies of " + role
	ask(p, what, p.Account.RolePolicies, role, func(policies live.RolePolicies) {
		var keys []live.InlinePolicy
		for _, name := range policies.Inline {
			keys = append(keys, live.InlinePolicy{Role: role, Name: name})
		}
		askAll(p, what, p.Account.InlinePolicy, keys, func(documents []string) {
			sizes, present, total := map[string]int{}, 0, 0
			for i, document := range documents {
				sizes[keys[i].Name] = leastSize(document)
				present += sizes[keys[i].Name]
			}
			// What a stack removes still counts for its own additions, since CloudFormation deletes last.
			for _, name := range p.removedEarlier(role, written) {
				delete(sizes, name)
			}
			for _, r := range written {
				sizes[cfn.Fill(r.text("PolicyName"), p.known).String()] = leastSize(cfn.Fill(r.text("PolicyDocument"), p.known).String())
			}
			for _, size := range sizes {
				total += size
			}
			if total > iamdoc.MaxInlinePerRole && total > present {
				p.report(quotaRule, Fails, written[0].place, fmt.Sprintf("The inline policies of the role %s have %d characters, and would have %d or more. IAM allows %d.", role, present, total, iamdoc.MaxInlinePerRole),
					"Give the pods a role of their own, or move a policy into a managed one.")
			}
		})
	})
}

// removedEarlier returns the names of the inline policies that a role has lost by the time that some others are written.
func (p *plan) removedEarlier(role string, written []*resource) (names []string) {
	for _, policy := range p.before.policies {
		old := policy.owner
		switch {
		case !slices.ContainsFunc(policy.roles, func(name string) bool { return p.literal(name) == role }):
		case old.goesBefore(written...):
			names = append(names, p.literal(old.text("PolicyName")))
		case old.Type == roleKind && old.stays(): // an earlier stack's update of the role, or the same stack's, which the policy waits for
			for _, name := range cfn.Lost(old.get("Policies.*.PolicyName"), old.counterpart.get("Policies.*.PolicyName")) {
				names = append(names, p.literal(name.String()))
			}
		}
	}
	return names
}

// leastSize counts as IAM does, without white space. A part that only the deploy knows counts as nothing.
func leastSize(policy string) int {
	return len(strings.Join(strings.Fields(cfn.Without(policy)), ""))
}
