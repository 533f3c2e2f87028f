// Package cdkapp is the library's view of a CDK app: where a construct stands, what the other constructs
// have declared, and which problems have been found. It is the only internal package that talks to jsii.
package cdkapp

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"github.com/ekskit/ekskit/internal/check"
)

const registryID = "@ekskit"

// registry holds one app's state. It lives under the app's root, so apps in one process share nothing.
type registry struct {
	constructs.Construct
	problems  []problem
	deferred  []deferredCheck
	stacks    map[string]*Stack
	validated map[string]bool     // by stage path
	lastSteps map[string][]func() // by stage path
	memory    map[memoKey]any
}

type problem struct {
	path    string
	finding check.Finding
}

type deferredCheck struct {
	site Site
	run  func(*check.List)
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
	r := &registry{stacks: map[string]*Stack{}, validated: map[string]bool{}, lastSteps: map[string][]func(){}, memory: map[memoKey]any{}}
	constructs.NewConstruct_Override(r, root.(constructs.Construct), jsii.String(registryID))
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

// Validate implements constructs.IValidation.
func (v *validator) Validate() *[]*string {
	for _, step := range v.registry.lastSteps[v.stage] {
		step()
	}
	if err := v.registry.err(v.stage); err != nil {
		return jsii.Strings(err.Error())
	}
	return &[]*string{}
}

// err reports the errors of the whole app, and the warnings of one stage: those of a later one may not hold once CDK
// has ordered its stacks.
func (r *registry) err(stage string) error {
	problems := slices.Clone(r.problems)
	for _, deferred := range r.deferred {
		var l check.List
		deferred.run(&l)
		problems = append(problems, deferred.site.errorsOf(&l)...)
		if stack := deferred.site.Stack; stack.Stage == stage || stack.CDK == nil {
			deferred.site.showWarnings(&l)
		}
	}
	if len(problems) == 0 {
		return nil
	}
	slices.SortStableFunc(problems, func(a, b problem) int { return strings.Compare(a.path, b.path) })
	var lines []string
	seen := map[problem]bool{}
	for _, p := range problems {
		if !seen[p] {
			seen[p] = true
			lines = append(lines, fmt.Sprintf("  %s: %v", p.path, p.finding))
		}
	}
	heading := fmt.Sprintf("ekskit found %d problems:\n", len(lines))
	if len(lines) == 1 {
		heading = "ekskit found 1 problem:\n"
	}
	return errors.New(heading + strings.Join(lines, "\n"))
}

func problemsOf(scope constructs.IConstruct) error {
	if r := findRegistry(scope.Node().Root()); r != nil {
		return r.err("")
	}
	return nil
}

// Report records errors for synthesis to fail on, and turns warnings into CDK's own.
func (s Site) Report(l *check.List) {
	if s.Stack.CDK == nil { // its warnings need a stack to show in
		s.Later(func(later *check.List) {
			for _, finding := range l.Findings() {
				later.Add(finding)
			}
		})
		return
	}
	s.registry.problems = append(s.registry.problems, s.errorsOf(l)...)
	s.showWarnings(l)
}

// Check runs a check at once and reports what it finds. It returns false after an error.
func (s Site) Check(run func(*check.List)) bool {
	var l check.List
	run(&l)
	s.Report(&l)
	return !l.Failed()
}

// Later runs a check at synthesis, when the whole app is known. It may run more than once and must change nothing.
func (s Site) Later(run func(*check.List)) {
	s.registry.deferred = append(s.registry.deferred, deferredCheck{s, run})
}

func (s Site) errorsOf(l *check.List) (problems []problem) {
	for _, finding := range l.Findings() {
		if !finding.Warning {
			problems = append(problems, problem{s.Path, finding})
		}
	}
	return problems
}

func (s Site) showWarnings(l *check.List) {
	for _, finding := range l.Findings() {
		if finding.Warning {
			s.warn(finding)
		}
	}
}

func (s Site) warn(finding check.Finding) {
	target, message := s.Construct, finding.Message()
	if stacks := s.registry.stacks; s.Stack.CDK == nil && len(stacks) > 0 { // the CLI prints only those in stacks
		target, message = stacks[check.SortedKeys(stacks)[0]].CDK, s.Path+": "+message
	}
	awscdk.Annotations_Of(target).AddWarningV2(jsii.String("ekskit:"+finding.ID), &message, nil)
}

// Acknowledge silences a rule of CDK's template validator for something that the library writes on purpose.
func Acknowledge(scope constructs.IConstruct, rule, reason string) {
	awscdk.Validations_Of(scope).Acknowledge(&awscdk.Acknowledgment{Id: jsii.String("CloudFormation-Validate::" + rule), Reason: &reason})
}
