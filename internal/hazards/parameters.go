package hazards

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/assembly"
	"github.com/ekskit/ekskit/internal/check"
)

var parameterRemovedRule = declare("parameter-removed", "Fails", "An SSM parameter is deleted while a stack reads it")

const ssmParameterType = "AWS::SSM::Parameter::Value"

// A reference with a version number is left alone: its value cannot change.
var dynamicReference = regexp.MustCompile(`\{\{resolve:ssm:([\w./-]+)\}\}`)

func (s *stack) resolveDynamic(text string) string {
	if !strings.Contains(text, "{{resolve:ssm:") {
		return text
	}
	return dynamicReference.ReplaceAllStringFunc(text, func(reference string) string {
		return textOf(s.ssmValue(dynamicReference.FindStringSubmatch(reference)[1]))
	})
}

// parametersRead returns the names of the SSM parameters that a stack reads.
func (s *stack) parametersRead() (names []string) {
	for _, declared := range assembly.Object(s.Template["Parameters"]) {
		if parameter := assembly.Object(declared); strings.HasPrefix(textOf(parameter["Type"]), ssmParameterType) {
			names = append(names, textOf(parameter["Default"]))
		}
	}
	for _, match := range dynamicReference.FindAllStringSubmatch(textOf(s.Template["Resources"]), -1) {
		names = append(names, match[1])
	}
	return names
}

// parameters reports an SSM parameter that goes while it is read. Unlike an export, nothing holds it back.
func (c *comparison) parameters() {
	for _, name := range check.SortedKeys(c.before.parameters) {
		for _, old := range c.before.parameters[name] {
			if _, stays := nearest(old.stack, c.after.parameters[name], stackOfResource); stays || old.stack.counterpart == nil {
				continue
			}
			var readers []string
			for _, reader := range c.after.stacks {
				if reader.mayReach(old.stack) && slices.Contains(reader.parametersRead(), name) {
					readers = append(readers, reader.Path)
				}
			}
			if len(readers) > 0 {
				c.report(parameterRemovedRule, Fails, old.place, fmt.Sprintf("The SSM parameter %s goes, and the next deploy of %s reads it.", name, listed(readers)),
					"Keep the parameter until those stacks no longer read it.")
			}
		}
	}
}
