package cdkapp

import (
	"slices"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/rules"
)

type deferredCheck struct {
	site Site
	run  func(*check.List)
}

// warning is a finding that has become an annotation.
type warning struct {
	check.Finding
	target  constructs.Construct
	message string
}

// Check runs a check at once and reports what it finds. It returns false after an error.
func (s Site) Check(run func(*check.List)) bool {
	var l check.List
	run(&l)
	if found := l.Findings(); s.Stack.CDK != nil {
		s.registry.errors = append(s.registry.errors, s.report(found, true)...)
	} else if len(found) > 0 { // its warnings need a stack to show in
		s.Later(func(later *check.List) { later.Add(found...) })
	}
	return !l.Failed()
}

// Later runs a check at synthesis, when the whole app is known. It may run more than once and must change nothing.
func (s Site) Later(run func(*check.List)) {
	s.registry.deferred = append(s.registry.deferred, deferredCheck{s, run})
}

// judge runs all that waits for the whole app, and returns the app's errors. It shows the warnings of some sites.
func (r *registry) judge(warns func(Site) bool) check.Problems {
	problems := slices.Clone(r.errors)
	for _, deferred := range r.deferred {
		var l check.List
		deferred.run(&l)
		problems = append(problems, deferred.site.report(l.Findings(), warns(deferred.site))...)
	}
	for _, verdict := range rules.App(&r.facts) {
		site := r.sites[verdict.Place.Path]
		problems = append(problems, site.report(verdict.Findings, warns(site))...)
	}
	return inOrder(problems)
}

// inOrder sorts findings by path, and drops repeats.
func inOrder(findings []check.Finding) []check.Finding {
	slices.SortStableFunc(findings, func(a, b check.Finding) int { return strings.Compare(a.Path, b.Path) })
	seen := map[check.Finding]bool{}
	return slices.DeleteFunc(findings, func(f check.Finding) bool {
		repeated := seen[f]
		seen[f] = true
		return repeated
	})
}

// report returns the errors among some findings, and turns the warnings into CDK's own.
func (s Site) report(findings []check.Finding, warns bool) (errors []check.Finding) {
	for _, finding := range findings {
		if finding.Path = s.Path; !finding.Warning {
			errors = append(errors, finding)
		} else if warns {
			s.warn(finding)
		}
	}
	return errors
}

func (s Site) warn(finding check.Finding) {
	target, message := s.Construct, finding.Message()
	if stacks := s.registry.stacks; s.Stack.CDK == nil && len(stacks) > 0 { // the CLI prints only those in stacks
		target, message = stacks[check.SortedKeys(stacks)[0]].CDK, s.Path+": "+message
	}
	awscdk.Annotations_Of(target).AddWarningV2(jsii.String("ekskit:"+finding.ID), &message, nil)
	s.registry.warnings = append(s.registry.warnings, warning{finding, target, message})
}

// Findings returns the errors of the app around scope, and the warnings that it has shown and nobody acknowledged.
func Findings(scope constructs.IConstruct) []check.Finding {
	r := findRegistry(scope.Node().Root())
	if r == nil {
		return nil
	}
	found, shown := r.judge(func(Site) bool { return false }), map[constructs.Construct]string{}
	for _, w := range r.warnings {
		if _, read := shown[w.target]; !read {
			shown[w.target] = annotationsOf(w.target)
		}
		if strings.Contains(shown[w.target], w.message+" [ack: ekskit:"+w.ID+"]") { // CDK removes an acknowledged one
			found = append(found, w.Finding)
		}
	}
	return inOrder(found)
}

func annotationsOf(construct constructs.Construct) string {
	var all strings.Builder
	for _, entry := range *construct.Node().Metadata() {
		if message, isText := entry.Data.(string); isText {
			all.WriteString(message + "\n")
		}
	}
	return all.String()
}

// Acknowledge silences a rule of CDK's template validator for something that the library writes on purpose.
func Acknowledge(scope constructs.IConstruct, rule, reason string) {
	awscdk.Validations_Of(scope).Acknowledge(&awscdk.Acknowledgment{Id: jsii.String("CloudFormation-Validate::" + rule), Reason: &reason})
}
