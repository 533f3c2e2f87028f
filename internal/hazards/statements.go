package hazards

import (
	"slices"
	"sync"

	"github.com/ekskit/ekskit/internal/cfn"
	"github.com/ekskit/ekskit/internal/karpenter"
)

// statements is all that one role's policies say.
type statements struct {
	all        []cfn.Value
	digests    map[string]bool
	checksLeft *int
}

// statementsOf returns nil once the comparison has run out of checks.
func (c *comparison) statementsOf(policies []*policy) *statements {
	s := &statements{digests: map[string]bool{}, checksLeft: &c.checksLeft}
	for _, p := range policies {
		if c.checksLeft -= len(p.statements); c.checksLeft < 0 {
			return nil
		}
		for _, statement := range p.statements {
			s.all, s.digests[statement.Digest()] = append(s.all, statement), true
		}
	}
	return s
}

var karpentersActions = sync.OnceValue(karpenter.Actions)

// lacking returns the actions that an old policy allows somewhere, and these statements do not.
func (s *statements) lacking(old *policy) (actions []string) {
	for _, statement := range old.statements {
		if s.digests[statement.Digest()] || isDenial(statement) || old.judged {
			continue
		}
		resources := statement.Field("Resource").Items()
		if statement.Field("Action").IsAbsent() || len(resources) == 0 {
			actions = append(actions, "a statement")
			continue
		}
		for _, action := range statement.Field("Action").Items() {
			// The rule for Karpenter's version does not look at which role or queue a policy names.
			namesOwn := action.String() == "iam:PassRole" || action.String() == "sqs:ReceiveMessage"
			if *s.checksLeft--; *s.checksLeft < 0 {
				return append(actions, action.String())
			}
			if old.versioned && !namesOwn && slices.Contains(karpentersActions(), action.String()) {
				continue
			}
			if slices.ContainsFunc(resources, func(resource cfn.Value) bool {
				return !s.allow(action.String(), resource.String(), statement.Field("Condition"), old.versioned)
			}) {
				actions = append(actions, action.String())
			}
		}
	}
	return actions
}

func (s *statements) allow(action, resource string, condition cfn.Value, anyCondition bool) bool {
	for _, statement := range s.all {
		if *s.checksLeft -= 1 + len(statement.Field("Action").Items()) + len(statement.Field("Resource").Items()); *s.checksLeft < 0 {
			return false
		}
		if own := statement.Field("Condition"); (anyCondition || own.IsAbsent() || own.Equal(condition)) && allows(statement, action) &&
			slices.ContainsFunc(statement.Field("Resource").Items(), func(pattern cfn.Value) bool { return matches(pattern.String(), resource) }) {
			return true
		}
	}
	return false
}
