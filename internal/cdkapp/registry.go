// Package cdkapp is the library's view of a CDK app: where a construct stands, which facts the constructs have declared,
// and what the rules have found. It is the only package here that talks to jsii, and it has no rules about EKS.
package cdkapp

import (
	"slices"

	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/facts"
)

const registryID = "@ekskit"

// registry holds one app's state. It lives under the app's root, so apps in one process share nothing.
type registry struct {
	constructs.Construct
	facts     facts.App
	sites     map[string]Site // of the facts, by path
	stacks    map[string]*Stack
	errors    []check.Finding
	warnings  []warning
	deferred  []deferredCheck
	validated map[string]bool     // by stage path
	lastSteps map[string][]func() // by stage path
	memory    map[memoKey]any
}

// ToString exists because jsii only subclasses a type that overrides something.
func (*registry) ToString() *string { return jsii.String(registryID) }

func findRegistry(root constructs.IConstruct) *registry {
	r, _ := root.Node().TryFindChild(jsii.String(registryID)).(*registry)
	return r
}

func registryOf(node constructs.Node) *registry {
	root := node.Root()
	if r := findRegistry(root); r != nil {
		return r
	}
	r := &registry{
		sites: map[string]Site{}, stacks: map[string]*Stack{}, validated: map[string]bool{}, lastSteps: map[string][]func(){}, memory: map[memoKey]any{},
	}
	constructs.NewConstruct_Override(r, root.(constructs.Construct), jsii.String(registryID))
	r.validate(root.Node(), "")
	return r
}

// validate gives a stage a validator that reports the whole app, because synthesis stops at the first stage that fails.
func (r *registry) validate(stage constructs.Node, path string) {
	if r.validated[path] {
		return
	}
	r.validated[path] = true
	root := stage
	r.lastSteps[path] = append(r.lastSteps[path], func() { r.claimOtherNames(root) })
	if path == "" {
		stage = r.Node() // CDK prints the path, and the app has none
	}
	stage.AddValidation(&validator{r, path})
}

type validator struct {
	registry *registry
	stage    string
}

// Validate implements constructs.IValidation. It shows only the warnings of its own stage: those of a later one may not
// hold once CDK has ordered that stage's stacks.
func (v *validator) Validate() *[]*string {
	for _, step := range v.registry.lastSteps[v.stage] {
		step()
	}
	problems := v.registry.judge(func(s Site) bool { return s.Stack.Stage == v.stage || s.Stack.CDK == nil })
	// A pipeline synthesizes each stage as it is added, before the program has defined the others.
	if len(problems) == 0 || v.stage != "" && hasPipeline(v.registry.Node().Root()) {
		return &[]*string{}
	}
	return jsii.Strings(problems.Error())
}

func hasPipeline(root constructs.IConstruct) bool {
	return slices.ContainsFunc(*root.Node().FindAll(constructs.ConstructOrder_PREORDER), func(construct constructs.IConstruct) bool {
		_, isPipeline := construct.(interface{ BuildPipeline() })
		return isPipeline
	})
}
