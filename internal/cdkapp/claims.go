package cdkapp

import (
	"strings"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/token"
)

type claim struct{}

// Claim reports an error when another construct already made the thing that what describes, which AWS holds once in
// an account and region.
func Claim(s Site, what, fix string) {
	if first, taken := First[claim](s, what); taken && !token.IsPlaceholder(what) {
		if !s.DeploysWith(first.Site) && !s.Stack.knownToShareEnvironment(first.Site.Stack) {
			fix += " If the two stacks deploy to different accounts or regions, give each its Env, or a stage of its own."
		}
		s.Check(func(l *check.List) {
			l.Errorf("already-declared", "", "%s is already declared at %s. %s", what, first.Site.Path, fix)
		})
	}
	Declare(s, what, claim{})
}

// Claimed reports whether a construct has claimed what.
func Claimed(s Site, what string) bool {
	_, claimed := First[claim](s, what)
	return claimed
}

// ClaimIAMName is Claim for the name of a role or an instance profile. IAM holds a name once in a whole account,
// and ignores its letter case.
func ClaimIAMName(s Site, kind, name, fix string) {
	if token.Literal(name) == "" {
		return
	}
	const rule = "IAM names are unique in an account, whatever the region and the letter case."
	what := "the " + kind + " name " + strings.ToLower(name)
	s.Check(func(l *check.List) {
		for _, other := range Everywhere[claim](s, what) {
			switch here, there := s.Stack, other.Site.Stack; {
			case here.sharesEnvironment(there) || here.Account != "" && here.Account == there.Account:
				l.Errorf("already-declared", "", "%s is already declared at %s. %s %s", what, other.Site.Path, rule, fix)
				return
			case here.Stage == there.Stage && !Differ(here.Account, there.Account):
				l.Warnf("name-may-collide", "", "%s is also declared at %s, and the second deploy fails if both go to one account. %s %s", what, other.Site.Path, rule, fix)
			}
		}
	})
	Declare(s, what, claim{})
}

type stackName struct{}

// claimName catches two stacks of one name. Each would deploy over the other, and delete its resources.
func (s Site) claimName() {
	first, taken := First[stackName](s, s.Stack.Name)
	Declare(s, s.Stack.Name, stackName{})
	if !taken {
		return
	}
	s.Later(func(l *check.List) { // by then a platform has set NamePrefix
		const cause = "the stack %s is also named %s, and whichever deploys second to one account and region deletes the other's resources. %s"
		here, there := s.Stack, first.Site.Stack
		if here.NamePrefix == there.NamePrefix && here.wasGivenItsName() && there.wasGivenItsName() && !here.knownToShareEnvironment(there) {
			l.Warnf("name-may-collide", "", cause, there.Path, here.Name, "Give each its Env, or another StackName.")
		} else {
			l.Errorf("already-declared", "", cause, there.Path, here.Name, "Change the id, the key or the StackName of one.")
		}
	})
}

func (s *Stack) wasGivenItsName() bool { return s.Name != *s.CDK.ArtifactId() }
