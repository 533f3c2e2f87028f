package hazards

import (
	"path"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/cfn"
)

const trustPath = "AssumeRolePolicyDocument"

var policyKinds = []string{"AWS::IAM::Policy", managedPolicyKind, "AWS::IAM::RolePolicy"}

// policy is an IAM policy that a template defines.
type policy struct {
	owner      *resource
	roles      []string // by name
	document   cfn.Value
	statements []cfn.Value

	// versioned marks a policy of Karpenter's whose grants the rule for its version judges, and judged one whose loss
	// another rule has reported.
	versioned, judged bool

	answers map[string]bool // since many roles may share one policy
}

// principalKey drops from an ARN what one template may spell out and another leave to deploy time.
func principalKey(arn string) string {
	if _, role, found := strings.Cut(arn, ":role/"); found {
		return role
	}
	return arn
}

// policyKey is principalKey for a managed policy of the account's own.
func policyKey(arn string) string {
	if _, name, found := strings.Cut(arn, ":policy/"); found && !strings.Contains(arn, ":aws:policy/") {
		return name
	}
	return arn
}

// canonical writes a policy document in one way. IAM reads a list of one as its element, and lists in any order.
func canonical(v cfn.Value) cfn.Value {
	switch v.Kind() {
	case cfn.List:
		var items []cfn.Value
		for _, item := range v.Items() {
			items = append(items, canonical(item))
		}
		if slices.SortFunc(items, func(a, b cfn.Value) int { return strings.Compare(a.Digest(), b.Digest()) }); len(items) == 1 {
			return items[0]
		}
		return cfn.ListOf(items...)
	case cfn.Object:
		fields := map[string]cfn.Value{}
		for _, key := range v.Keys() {
			fields[key] = canonical(v.Field(key))
		}
		return cfn.ObjectOf(fields)
	default:
		return v
	}
}

func roleName(arn string) string { return path.Base(principalKey(arn)) }

func (s *side) roleWithArn(reader *stack, arn string) *resource {
	return s.nearest(reader, roleKind, "arn", func(role *resource) string { return principalKey(role.Attribute("Arn").String()) }, principalKey(arn))
}

func (s *side) managedPolicy(reader *stack, arn string) *resource {
	return s.nearest(reader, managedPolicyKind, "arn", func(r *resource) string { return policyKey(r.ref()) }, policyKey(arn))
}

// trusts reports whether a role may be assumed by a service such as ec2.
func (r *resource) trusts(service string) bool {
	return len(trusting(r.document(trustPath), service)) > 0
}

// trusting returns the statements of a trust policy that may admit a service.
func trusting(trust cfn.Value, service string) (statements []cfn.Value) {
	for _, statement := range trust.Get("Statement").Possible() {
		if !isDenial(statement) && slices.ContainsFunc(statement.Get("Principal.Service").Possible(), func(principal cfn.Value) bool {
			return strings.HasPrefix(principal.String(), service+".") || strings.HasPrefix(cfn.Readable(principal.String()), "${")
		}) {
			statements = append(statements, statement)
		}
	}
	return statements
}

func (s *side) listPolicies() {
	s.policiesByRole = map[roleID][]*policy{}
	add := func(owner *resource, roles []string, document cfn.Value) {
		p := &policy{owner: owner, roles: sortedSet(roles), document: canonical(owner.Stack.Document(document)), answers: map[string]bool{}}
		p.statements = p.document.Get("Statement").Possible()
		s.policies = append(s.policies, p)
		if len(p.roles) == 0 {
			owner.stack.unattached = append(owner.stack.unattached, p)
		}
		for _, name := range p.roles {
			role := s.roleID(owner.stack, name)
			s.policiesByRole[role] = append(s.policiesByRole[role], p)
		}
	}
	attachedTo := map[string][]string{}
	for _, role := range s.byKind[roleKind] {
		for _, embedded := range role.get("Policies").Possible() {
			add(role, []string{role.ref()}, embedded.Get("PolicyDocument"))
		}
		for _, arn := range role.get("ManagedPolicyArns").Possible() {
			attachedTo[policyKey(arn.String())] = append(attachedTo[policyKey(arn.String())], role.ref())
		}
	}
	for _, kind := range policyKinds {
		for _, r := range s.byKind[kind] {
			add(r, slices.Concat(r.get("Roles").Strings(), r.get("RoleName").Strings(), attachedTo[policyKey(r.ref())]), r.get("PolicyDocument"))
		}
	}
	s.markKarpentersPolicies()
}

// roleID tells apart the roles of one name: by resource where that is in sight, and otherwise by environment.
type roleID struct {
	resource               *resource
	name                   string
	account, region, realm string
}

func (s *side) roleID(reader *stack, name string) roleID {
	if role := s.withRef(reader, roleKind, name); role != nil {
		return roleID{resource: role}
	}
	return roleID{nil, name, reader.Account, reader.Region, reader.Realm}
}

// policiesOn returns the policies that the side attaches to a role, which need not be in sight itself.
func (s *side) policiesOn(reader *stack, name string) []*policy {
	return s.policiesByRole[s.roleID(reader, name)]
}

func sameDocuments(before, after []*policy) bool {
	return slices.EqualFunc(before, after, func(a, b *policy) bool { return a.document.Equal(b.document) })
}

func (p *policy) remembered(question string, answer func() bool) bool {
	if _, asked := p.answers[question]; !asked {
		p.answers[question] = answer()
	}
	return p.answers[question]
}

func (p *policy) mentions(text string) bool {
	return p.remembered("mentions "+text, func() bool { return strings.Contains(p.document.String(), text) })
}

func (p *policy) mayAllow(action string) bool {
	return p.remembered(action, func() bool { return len(p.allowing(action)) > 0 })
}

// allowing returns the statements that allow an action, on whatever resource and condition.
func (p *policy) allowing(action string) []cfn.Value {
	return slices.DeleteFunc(slices.Clone(p.statements), func(statement cfn.Value) bool { return !allows(statement, action) })
}

func allows(statement cfn.Value, action string) bool {
	return statement.Field("Effect").String() == "Allow" && slices.ContainsFunc(statement.Field("Action").Possible(), func(pattern cfn.Value) bool {
		return matches(strings.ToLower(pattern.String()), strings.ToLower(action))
	})
}

// matches knows the wildcard at the end of a pattern, and in an action also elsewhere.
func matches(pattern, value string) bool {
	if prefix, open := strings.CutSuffix(pattern, "*"); pattern == value || open && strings.HasPrefix(value, prefix) {
		return true
	}
	matched, _ := path.Match(pattern, value) // a malformed pattern matches nothing
	return matched
}
