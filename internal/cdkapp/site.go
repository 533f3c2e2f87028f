package cdkapp

import (
	"cmp"
	"errors"
	"reflect"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/ekskit/ekskit/internal/iamdoc"
	"github.com/ekskit/ekskit/internal/nils"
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
	CDK             awscdk.Stack
	Path            string
	Top             *Stack // the stack that gets deployed: itself, unless it is nested
	Name            string // of Top
	NamePrefix      string // what a platform joined with a key to make Name
	Stage           string // the stage's path
	Account, Region string // empty when only known at deploy time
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
	site.Stack = &Stack{Path: site.Path, Stage: *stage.Node().Path(), Account: token.Literal(OrZero(stage.Account())), Region: token.Literal(OrZero(stage.Region()))}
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
		s.Name, s.Stage = s.Top.Name, s.Top.Stage
		return s
	}
	stage := awscdk.Stage_Of(stack).Node()
	s.Top, s.Name, s.Stage = s, *stack.StackName(), *stage.Path()
	r.validate(stage, s.Stage)
	Site{stack, path, s, r}.claimName()
	return s
}

func (r *registry) addStack(stack awscdk.Stack, path string) *Stack {
	r.stacks[path] = &Stack{CDK: stack, Path: path, Account: token.Literal(*stack.Account()), Region: token.Literal(*stack.Region())}
	return r.stacks[path]
}

// SameApp reports whether two sites have one root.
func (s Site) SameApp(other Site) bool { return s.registry == other.registry }

// DeploysWith reports whether two sites go out in one deployment, as a stack and its nested stacks do.
func (s Site) DeploysWith(other Site) bool { return s.Stack.Top == other.Stack.Top }

// PathInStack is the path below the deployed stack.
func (s Site) PathInStack() string { return strings.TrimPrefix(s.Path, s.Stack.Top.Path) }

// Partition is the stack's partition, or "" when its region is only known at deploy time.
func (s *Stack) Partition() string {
	if s.Region == "" {
		return ""
	}
	return iamdoc.Partition(s.Region)
}

// Environment describes the account and region for a message.
func (s *Stack) Environment() string {
	return cmp.Or(s.Account, "any account") + "/" + cmp.Or(s.Region, "any region")
}

// MayShareEnvironment is false when the accounts or the regions are known to differ.
func (s *Stack) MayShareEnvironment(other *Stack) bool {
	return !Differ(s.Account, other.Account) && !Differ(s.Region, other.Region)
}

// sharesEnvironment takes stacks of one stage to deploy to one place, and those of two only when they say so.
func (s *Stack) sharesEnvironment(other *Stack) bool {
	return s.knownToShareEnvironment(other) || s.Stage == other.Stage && s.MayShareEnvironment(other)
}

func (s *Stack) knownToShareEnvironment(other *Stack) bool {
	return s.Account != "" && s.Region != "" && s.Account == other.Account && s.Region == other.Region
}

// Differ reports whether two values are both known and unequal.
func Differ(a, b string) bool { return token.Literal(a) != "" && token.Literal(b) != "" && a != b }
