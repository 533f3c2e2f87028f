package hazards

import (
	"slices"

	"github.com/ekskit/ekskit/internal/cfn"
)

// statements is all that one role's policies say.
type statements struct {
	all     []cfn.Value
	digests map[string]bool
	// checksLeft keeps the comparison linear. It covers a role at IAM's quotas; past it, a changed grant counts as lost.
	checksLeft int
}

func statementsOf(policies []*policy) *statements {
	s := &statements{digests: map[string]bool{}, checksLeft: 1_000_000}
	for _, p := range policies {
		for _, statement := range p.statements() {
			s.all, s.digests[statement.Digest()] = append(s.all, statement), true
		}
	}
	return s
}

// lacking returns the actions that an old policy allows somewhere, and these statements do not.
func (s *statements) lacking(old *policy) (actions []string) {
	for _, statement := range old.statements() {
		if s.digests[statement.Digest()] || isDenial(statement) || old.judged["*"] {
			continue
		}
		resources := statement.Field("Resource").Strings()
		if statement.Field("Action").IsAbsent() || len(resources) == 0 {
			actions = append(actions, "a statement")
			continue
		}
		for _, action := range statement.Field("Action").Strings() {
			if !old.judged[action] && slices.ContainsFunc(resources, func(resource string) bool { return !s.allow(action, resource, statement.Field("Condition")) }) {
				actions = append(actions, action)
			}
		}
	}
	return actions
}

func (s *statements) allow(action, resource string, condition cfn.Value) bool {
	for _, statement := range s.all {
		if s.checksLeft -= len(statement.Field("Action").Items()) + len(statement.Field("Resource").Items()); s.checksLeft < 0 {
			return false
		}
		if grants(statement, action, resource, condition) {
			return true
		}
	}
	return false
}

func grants(statement cfn.Value, action, resource string, condition cfn.Value) bool {
	own := statement.Field("Condition")
	return (own.IsAbsent() || own.Equal(condition)) && allows(statement, action) &&
		slices.ContainsFunc(statement.Field("Resource").Strings(), func(pattern string) bool { return matches(pattern, resource) })
}
