package rules

import (
	"cmp"
	"fmt"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/facts"
	"github.com/ekskit/ekskit/internal/token"
)

const stateEnvironments = " If the two stacks deploy to different places, give each its Env, or a stage of its own."

// declaredOnce reports a fact whose key another has, for what AWS holds once in an account and region.
func declaredOnce[F facts.Keyed[K], K comparable](r check.Reporter, fact F, what, fix string) {
	if first, repeated := facts.Earlier(fact); repeated {
		reportRepeat(r, first.Where(), fact.Where(), what, fix)
	}
}

func reportRepeat(r check.Reporter, first, second *facts.Place, what, fix string) {
	if !second.Stack.DeploysWith(first.Stack) && !second.Stack.Equals(first.Stack.Env) {
		fix += stateEnvironments
	}
	if !token.IsPlaceholder(what) {
		r.Report("", "%s is already declared at %s. %s", what, first.Path, fix)
	}
}

const chooseAnotherName = "Names are unique in an account and region: choose another."

var alreadyDeclared = onFact(check.Stacks.Error("already-declared", "A second cluster, nodegroup, role or instance profile of one name; a second entry, add-on, association or Karpenter; a platform's stack with another stack's name. Stacks of one stage without an `Env` count as one account and region"), func(r check.Reporter, c *facts.Cluster) {
	declaredOnce(r, c, "the cluster "+c.Name, chooseAnotherName)
})

var _ = onFact(alreadyDeclared, func(r check.Reporter, role *facts.NodeRole) {
	declaredOnce(r, role, role.Name.String(), chooseAnotherName)
})

var _ = onFact(alreadyDeclared, func(r check.Reporter, n *facts.NodegroupName) {
	declaredOnce(r, n, "the nodegroup "+n.Name+" of "+n.Cluster, "Names are unique in a cluster: choose another, or leave it out.")
})

// collision is how sure it is that two things of one name meet.
type collision int

const (
	apart collision = iota
	possible
	assumed // neither stack says where it deploys
	certain
)

// iamCollision returns the first earlier holder of an IAM name that may be in the same account. A role of the user's own
// code counts only when there is no other.
func iamCollision(n *facts.IAMName) (own *facts.IAMName, sure collision) {
	for _, other := range facts.Find[*facts.IAMName](n.Place, n.Key()) {
		// Stacks without an account that spell one profile's name alike may be deployed with different credentials.
		strict := n.Kind == facts.IAMRole || other.Name != n.Name
		switch here, there := n.Stack, other.Stack; {
		case other == n:
			return own, sure
		case token.Differ(here.Account, there.Account):
		case n.Lenient || other.Lenient:
			if here.Account != "" && here.Account == there.Account || here.Stage == there.Stage {
				own, sure = cmp.Or(own, other), possible
			}
		case here.DeploysWith(there) || here.Account != "" && here.Account == there.Account:
			return other, certain
		case here.SharesEnvironment(there) && strict:
			return other, assumed
		case here.Stage == there.Stage || token.Differ(here.Region, there.Region):
			return other, possible
		}
	}
	return own, sure
}

func describeIAMName(n *facts.IAMName) (what, fix string) {
	return "the " + string(n.Kind) + " name " + n.Key().Name, "IAM names are unique in an account, whatever the region and the letter case. Give one " + string(n.Kind) + " another name."
}

var _ = onFact(alreadyDeclared, func(r check.Reporter, n *facts.IAMName) {
	switch other, sure := iamCollision(n); sure {
	case certain, assumed:
		what, fix := describeIAMName(n)
		if sure == assumed {
			fix += stateEnvironments
		}
		r.Report("", "%s is already declared at %s. %s", what, other.Path, fix)
	}
})

var nameMayCollide = onFact(check.Stacks.Warning("name-may-collide", "One stack name given twice, or one IAM name in stacks that may be in different accounts"), func(r check.Reporter, n *facts.IAMName) {
	if other, sure := iamCollision(n); sure == possible {
		what, fix := describeIAMName(n)
		r.Report("", "%s is also declared at %s, and the second deploy fails if both go to one account. %s", what, other.Path, fix)
	}
})

// Two stacks of one name are an error only when a platform arrived at the name by accident. A name that was given twice
// may be for stacks that are deployed with different credentials.
func stackCollision(s *facts.StackName) (cause string, accidental bool) {
	first, repeated := facts.Earlier(s)
	if !repeated {
		return "", false
	}
	return fmt.Sprintf("the stack %s is also named %s, and whichever deploys second to one account and region deletes the other's resources.", first.Stack.Path, s.Name),
		s.Stack.Stage == first.Stack.Stage && s.Stack.NamePrefix != first.Stack.NamePrefix
}

var _ = onFact(alreadyDeclared, func(r check.Reporter, s *facts.StackName) {
	if cause, accidental := stackCollision(s); accidental {
		r.Report("", "%s Change the id, the key or the StackName of one.%s", cause, stateEnvironments)
	}
})

var _ = onFact(nameMayCollide, func(r check.Reporter, s *facts.StackName) {
	if cause, accidental := stackCollision(s); cause != "" && !accidental {
		r.Report("", "%s Give one another StackName, or acknowledge this if they never meet.", cause)
	}
})
