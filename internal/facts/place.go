package facts

import (
	"strings"

	"github.com/ekskit/ekskit/internal/spec"
)

// Place is where in the app a fact was declared.
type Place struct {
	Path  string
	Stack *Stack
	app   *App
	order int
}

// Stack is a stack or a nested stack.
type Stack struct {
	spec.Env
	Path string
	// Deployed is the path of the stack that gets deployed: its own, unless it is nested. Name is that stack's.
	Deployed, Name string
	// NamePrefix is what a platform joined with a key to get Name.
	NamePrefix string
	// Stage is the path of its stage.
	Stage string
	// Dependencies returns the paths of the stacks that deploy before it, directly or not. It may be nil.
	Dependencies func() map[string]bool
}

// Where implements Fact.
func (p *Place) Where() *Place { return p }

// App returns the facts that the place is among.
func (p *Place) App() *App { return p.app }

// DeclaredBefore reports whether the program declared this fact before the other.
func (p *Place) DeclaredBefore(other Fact) bool { return p.order < other.Where().order }

// Contains reports whether a path is that of this construct, or of one inside it.
func (p *Place) Contains(path string) bool { return strings.HasPrefix(path+"/", p.Path+"/") }

func (p *Place) sees(fact Fact, key any) bool {
	if compute, is := fact.(*Compute); is && compute.Running && compute.isDeclaredFor(p.Stack) {
		return true
	}
	wide, scoped := key.(AccountWide)
	return scoped && wide.IsAccountWide() || p.Stack.SharesEnvironment(fact.Where().Stack)
}

// SharesEnvironment takes stacks of one stage to deploy to one place, and those of two only when they say so.
func (s *Stack) SharesEnvironment(other *Stack) bool {
	return s.Equals(other.Env) || s.Stage == other.Stage && s.MayEqual(other.Env)
}

// DeploysWith reports whether two stacks go out in one deployment, as a stack and its nested stacks do.
func (s *Stack) DeploysWith(other *Stack) bool { return s.Deployed == other.Deployed }

// Before returns a test for the stacks that are deployed before s. Those of other stages are left to the pipeline.
func (s *Stack) Before() func(*Stack) bool {
	var earlier map[string]bool
	if s.Dependencies != nil {
		earlier = s.Dependencies()
	}
	return func(other *Stack) bool { return other.Stage != s.Stage || earlier[other.Deployed] }
}
