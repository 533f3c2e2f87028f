package cdkapp

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/nils"
	"github.com/ekskit/ekskit/internal/text"
)

// Init makes the CDK construct behind a Go struct that needs a stack, and locates it.
func Init(construct, scope constructs.Construct, id string) Site {
	parent := InStack(scope, id)
	constructs.NewConstruct_Override(construct, parent.Construct, &id)
	return parent.child(construct, id)
}

// InitStack is Init for a stack.
func InitStack(stack awscdk.Stack, scope constructs.Construct, id string, props *awscdk.StackProps) Site {
	scope = nils.Plain(scope) // CDK gives a stack without a scope an app of its own
	awscdk.NewStack_Override(stack, scope, Optional(id), props)
	if scope == nil || At(scope).Stack.CDK != nil || !keptAsItIs(id) {
		return At(stack)
	}
	site := At(scope)
	site.Construct, site.Path = stack, strings.TrimPrefix(site.Path+"/"+id, "/")
	top := site.registry.addStack(stack, site.Path)
	top.Top, top.Name, top.Stage = top, *stack.StackName(), site.Stack.Stage
	site.Stack = top
	located[stack] = site
	site.claimName()
	return site
}

// keptAsItIs reports whether CDK puts an id into a path unchanged.
func keptAsItIs(id string) bool { return id != "" && !strings.ContainsAny(id, "/\n") }

// NewSite makes a plain construct, in a stack or outside any, and locates it.
func NewSite(scope constructs.Construct, id string) Site {
	return At(scope).child(constructs.NewConstruct(scope, &id), id)
}

// NewSiteInStack is NewSite for what needs a stack.
func NewSiteInStack(scope constructs.Construct, id string) Site {
	return NewSite(InStack(scope, id).Construct, id)
}

func (s Site) child(construct constructs.Construct, id string) Site {
	if s.Stack.CDK == nil || s.Path == "" || !keptAsItIs(id) {
		return At(construct)
	}
	s.Construct, s.Path = construct, s.Path+"/"+id
	located[construct] = s
	return s
}

// InStack locates a scope that must be in a stack. For one that is not, it reports that about user, and returns a
// stand-in so that the program goes on.
func InStack(scope constructs.Construct, user string) Site {
	site := At(scope)
	if site.Stack.CDK != nil {
		return site
	}
	id := fmt.Sprint("NoStack", len(site.registry.stacks))
	standIn := At(awscdk.NewStack(scope, &id, &awscdk.StackProps{StackName: jsii.String("invalid-" + text.Hash(site.Path, id))}))
	blamed := standIn
	blamed.Path = strings.TrimPrefix(site.Path+"/"+user, "/")
	blamed.Check(func(l *check.List) {
		l.Report(check.NeedsStack, "", "its scope, %s, is in no stack. Pass a stack, or a construct inside one.", cmp.Or(site.Path, "the app"))
	})
	return standIn
}

// A Variant is the values that tell apart things of one name. An empty one is not known, and matches any.
type Variant []string

func (v Variant) matches(other Variant) bool {
	for i := range min(len(v), len(other)) {
		if v[i] != "" && other[i] != "" && v[i] != other[i] {
			return false
		}
	}
	return true
}

// OncePerStack returns the one object of a kind that a stack has for a name and a variant, and makes it at the top of
// that stack. Its path is part of logical ids, which hold the variant only from the second one on.
func OncePerStack[T any](reader Site, kind, name string, variant Variant, create func(Site) T) T {
	type object struct {
		variant Variant
		value   T
	}
	made := Once(reader, Key(reader.Stack.Path, kind, name), func() *[]object { return new([]object) })
	if i := slices.IndexFunc(*made, func(o object) bool { return o.variant.matches(variant) }); i >= 0 {
		return (*made)[i].value
	}
	id := kind + text.Hash(name)
	if len(*made) > 0 {
		id += text.Hash(variant...)
	}
	value := create(NewSite(reader.Stack.CDK, id))
	*made = append(*made, object{variant, value})
	return value
}
