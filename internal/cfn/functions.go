package cfn

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ekskit/ekskit/internal/assembly"
)

func (e *evaluation) call(function string, source any) Value {
	sources, isList := source.([]any)
	if !isList {
		sources = []any{source}
	}
	if function == "Fn::If" && len(sources) == 3 {
		return e.choose(sources)
	}
	given := e.each(sources)
	arguments := append(slices.Clone(given), Value{}, Value{}, Value{})
	first, second := arguments[0], arguments[1]
	switch function {
	case "Ref":
		return e.reference(first.String())
	case "Fn::GetAtt":
		if second.IsAbsent() {
			return e.dottedAttribute(first.String())
		}
		return e.attribute(first.String(), second.String())
	case "Fn::ImportValue":
		return e.read(Lookup{Source: FromExport, Name: first.String()})
	case "Fn::GetStackOutput":
		return e.read(Lookup{FromStackOutput, first.Field("OutputName").String(), first.Field("StackName").String()})
	case "Fn::GetAZs":
		if zones := e.stack.ask(Lookup{Source: FromZones}); !zones.IsAbsent() && (first.String() == "" || first.String() == e.stack.Region) {
			return zones
		}
	case "Fn::Base64":
		return first // rules read the plain text, and it changes exactly when the encoded one does
	case "Fn::Sub":
		return e.substitute(first.String(), second)
	case "Fn::Split":
		if second.Kind() == Text || first.String() == "," && !strings.Contains(second.String(), anyShape) {
			return e.split(second.String(), first.String())
		}
	case "Fn::Join":
		if second.Kind() == List {
			return e.join(second.Strings(), first.String())
		}
	case "Fn::Select":
		if i, err := strconv.Atoi(first.String()); err == nil && second.Kind() == List && i >= 0 && i < len(second.items) {
			return second.items[i]
		}
		return unknown(oneID, function, given...)
	case "Fn::FindInMap":
		mapping := e.stack.mapping(first.String())
		if found := mapping.Field(second.String()).Field(arguments[2].String()); !found.IsAbsent() {
			return e.take(&cell{value: found})
		}
		given = append(given, mapping)
	case "Fn::Equals", "Fn::And", "Fn::Or", "Fn::Not":
		if result, settled := logic(function, given); settled {
			return TextOf(strconv.FormatBool(result))
		}
	}
	return unknown(anyShape, function, given...)
}

func (e *evaluation) split(text, delimiter string) Value {
	if !e.stack.spend(size{values: strings.Count(text, delimiter)}) {
		return Value{}
	}
	var items []Value
	for part := range strings.SplitSeq(text, delimiter) {
		items = append(items, TextOf(part))
	}
	return ListOf(items...)
}

func (e *evaluation) join(parts []string, delimiter string) Value {
	cost := size{bytes: len(parts) * len(delimiter)}
	for _, part := range parts {
		cost.bytes += len(part)
	}
	if !e.stack.spend(cost) {
		return Value{}
	}
	return e.resolveDynamic(strings.Join(parts, delimiter))
}

var subVariable = regexp.MustCompile(`\$\{[^${}]+\}`)

func (e *evaluation) substitute(template string, variables Value) Value {
	e.stack.spend(size{bytes: len(template)})
	return e.resolveDynamic(subVariable.ReplaceAllStringFunc(template, func(variable string) string {
		name := variable[2 : len(variable)-1]
		switch given := variables.Field(name); {
		case !given.IsAbsent():
			return e.take(&cell{value: given}).String()
		case name[0] == '!':
			return "${" + name[1:] + "}"
		case strings.Contains(name, "."):
			return e.dottedAttribute(name).String()
		}
		return e.reference(name).String()
	}))
}

func (s *Stack) mapping(name string) Value {
	return s.once(cellName{"Mappings", name}, func(e *evaluation) Value {
		return e.evaluate(assembly.Object(s.Template["Mappings"])[name])
	}).value
}

// holds returns "true", "false" or an Unknown for a condition. No condition is true.
func (s *Stack) holds(condition string) Value {
	if condition == "" {
		return TextOf("true")
	}
	result := s.once(cellName{"Conditions", condition}, func(e *evaluation) Value {
		return e.evaluate(assembly.Object(s.Template["Conditions"])[condition])
	}).value
	if result.String() != "true" && result.String() != "false" {
		return unknown(anyShape, "condition", result)
	}
	return result
}

// logic applies a condition function, when its operands settle it.
func logic(function string, operands []Value) (result, settled bool) {
	has := func(text string) bool { return slices.ContainsFunc(operands, TextOf(text).Equal) }
	switch {
	case function == "Fn::And" && has("false"):
		return false, true
	case function == "Fn::Or" && has("true"):
		return true, true
	case len(operands) == 0 || slices.ContainsFunc(operands, func(v Value) bool { return v.Kind() != Text }):
		return false, false
	case function == "Fn::Equals":
		return operands[0].Equal(operands[len(operands)-1]), true
	case function == "Fn::Not":
		return has("false"), true
	}
	return function == "Fn::And", true
}

// choose is Fn::If. A branch that is not taken reads nothing.
func (e *evaluation) choose(sources []any) Value {
	name, _ := sources[0].(string)
	switch test := e.stack.holds(name); test.String() {
	case "true":
		return e.evaluate(sources[1])
	case "false":
		return e.evaluate(sources[2])
	default:
		return either(test, e.evaluate(sources[1]), e.evaluate(sources[2]))
	}
}
