package cdkapp

import (
	"errors"
	"reflect"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"github.com/ekskit/ekskit/internal/facts"
	"github.com/ekskit/ekskit/internal/nils"
	"github.com/ekskit/ekskit/internal/spec"
	"github.com/ekskit/ekskit/internal/token"
)

// Site is a construct and its place in the app, read once because every jsii call is a round trip.
type Site struct {
	Construct constructs.Construct
	Path      string
	Stack     *Stack
	registry  *registry
}

// Stack is a stack or a nested stack.
type Stack struct {
	facts.Stack
	CDK awscdk.Stack
	Top *Stack // the stack that gets deployed: itself, unless it is nested
}

// deployAs completes a stack that is not nested.
func (s *Stack) deployAs(name, stage string) {
	s.Top, s.Deployed, s.Name, s.Stage, s.Dependencies = s, s.Path, name, stage, s.deploysAfter
}

// located spares a dozen round trips for each construct. It is keyed by identity and a construct never moves, so
// apps share nothing through it. Like jsii's own table of objects it only grows, and is not safe across goroutines.
var located = map[constructs.Construct]Site{}

// errNilScope is a panic, because without a scope there is no app to report to.
var errNilScope = errors.New("ekskit: the scope is nil. Pass the stack, or a construct inside the stack, that this belongs to")

// At locates a construct. One outside any stack gets a Stack with no CDK stack, in its stage's environment.
func At(construct constructs.Construct) Site {
	if nils.Is(construct) {
		panic(errNilScope)
	}
	if reflect.ValueOf(construct).Kind() != reflect.Pointer { // it may be unfit as a key
		return locate(construct)
	}
	site, known := located[construct]
	if !known {
		site = locate(construct)
		located[construct] = site
	}
	return site
}

// AtAny is At for what an Aspect visits.
func AtAny(node constructs.IConstruct) Site {
	construct, known := node.(constructs.Construct)
	if !known && !nils.Is(node) { // its class is in a Go package that the program does not import
		jsii.UnsafeCast(node, &construct)
	}
	return At(construct)
}

func locate(construct constructs.Construct) Site {
	node := construct.Node()
	site := Site{Construct: construct, Path: *node.Path(), registry: registryOf(node)}
	var stack awscdk.Stack
	if Try(func() { stack = awscdk.Stack_Of(construct) }) == nil {
		site.Stack = site.registry.stack(stack)
		return site
	}
	stage, isStage := construct.(awscdk.Stage)
	if !isStage {
		stage = awscdk.Stage_Of(construct)
	}
	site.Stack = &Stack{Stack: facts.Stack{Path: site.Path, Deployed: site.Path, Stage: *stage.Node().Path(), Env: envOf(stage.Account(), stage.Region())}}
	site.Stack.Top = site.Stack
	site.registry.validate(stage.Node(), site.Stack.Stage)
	return site
}

func (r *registry) stack(stack awscdk.Stack) *Stack {
	path := *stack.Node().Path()
	if known := r.stacks[path]; known != nil {
		return known
	}
	s := r.addStack(stack, path)
	if parent := stack.NestedStackParent(); parent != nil {
		s.Top = r.stack(parent).Top
		s.Deployed, s.Name, s.Stage, s.Dependencies = s.Top.Path, s.Top.Name, s.Top.Stage, s.Top.Dependencies
		return s
	}
	stage := awscdk.Stage_Of(stack).Node()
	s.deployAs(*stack.StackName(), *stage.Path())
	r.validate(stage, s.Stage)
	Site{stack, path, s, r}.claimName()
	return s
}

func (r *registry) addStack(stack awscdk.Stack, path string) *Stack {
	r.stacks[path] = &Stack{CDK: stack, Stack: facts.Stack{Path: path, Env: envOf(stack.Account(), stack.Region())}}
	return r.stacks[path]
}

func envOf(account, region *string) spec.Env {
	return spec.Env{Account: token.Literal(OrZero(account)), Region: token.Literal(OrZero(region))}
}

// SameApp reports whether two sites have one root.
func (s Site) SameApp(other Site) bool { return s.registry == other.registry }

// DeploysWith reports whether two sites go out in one deployment, as a stack and its nested stacks do.
func (s Site) DeploysWith(other Site) bool { return s.Stack.Top == other.Stack.Top }

// PathInStack is the path below the deployed stack.
func (s Site) PathInStack() string { return strings.TrimPrefix(s.Path, s.Stack.Top.Path) }
