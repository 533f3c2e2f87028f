package cdkapp

import (
	"strings"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/token"
)

type claim struct{}

const stateEnvironments = " If the two stacks deploy to different places, give each its Env, or a stage of its own."

// Claim reports an error when another construct already made the thing that what describes, which AWS holds once in
// an account and region.
func Claim(s Site, what, fix string) {
	if first, taken := First[claim](s, what); taken && !token.IsPlaceholder(what) {
		if !s.DeploysWith(first.Site) && !s.Stack.knownToShareEnvironment(first.Site.Stack) {
			fix += stateEnvironments
		}
		s.Check(func(l *check.List) {
			l.Report(check.AlreadyDeclared, "", "%s is already declared at %s. %s", what, first.Site.Path, fix)
		})
	}
	Declare(s, what, claim{})
}

// Claimed reports whether a construct has claimed what.
func Claimed(s Site, what string) bool {
	_, claimed := First[claim](s, what)
	return claimed
}

// iamName is a name as it was spelt.
type iamName string

// ClaimRoleName is Claim for a role's name, which IAM holds once in a whole account and in any letter case.
func ClaimRoleName(s Site, name string) { s.claimIAMName("role", name, true) }

// ClaimProfileName does the same for an instance profile. Stacks without an account that spell one name alike get
// only a warning, since they may be deployed with different credentials.
func ClaimProfileName(s Site, name string) { s.claimIAMName("instance profile", name, false) }

func (s Site) claimIAMName(kind, name string, refuseRepeats bool) {
	if token.Literal(name) == "" {
		return
	}
	const rule = "IAM names are unique in an account, whatever the region and the letter case. "
	fix := rule + "Give one " + kind + " another name."
	what := "the " + kind + " name " + strings.ToLower(name)
	s.Check(func(l *check.List) {
		for _, other := range Everywhere[iamName](s, what) {
			switch here, there := s.Stack, other.Site.Stack; {
			case here.Top == there.Top || here.Account != "" && here.Account == there.Account:
				l.Report(check.AlreadyDeclared, "", "%s is already declared at %s. %s", what, other.Site.Path, fix)
			case here.sharesEnvironment(there) && (refuseRepeats || other.Value != iamName(name)):
				l.Report(check.AlreadyDeclared, "", "%s is already declared at %s. %s", what, other.Site.Path, fix+stateEnvironments)
			case !Differ(here.Account, there.Account) && (here.Stage == there.Stage || Differ(here.Region, there.Region)):
				l.Report(check.NameMayCollide, "", "%s is also declared at %s, and the second deploy fails if both go to one account. %s", what, other.Site.Path, fix)
			default:
				continue
			}
			return
		}
	})
	Declare(s, what, iamName(name))
}
