package hazards

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/ekskit/ekskit/internal/assembly"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/iamdoc"
	"github.com/ekskit/ekskit/internal/values"
)

// textOf writes a value so that equal values, and numbers and their spellings as text, come out equal.
func textOf(node any) string {
	switch value := node.(type) {
	case nil:
		return ""
	case string:
		return value
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	raw, _ := json.Marshal(node) // it came from JSON
	return string(raw)
}

func listOf(node any) []any {
	if list, ok := node.([]any); ok || node == nil {
		return list
	}
	return []any{node}
}

func textsOf(node any) (texts []string) {
	for _, element := range listOf(node) {
		texts = append(texts, textOf(element))
	}
	return texts
}

// evaluate replaces CloudFormation's functions with what they stand for. What is only known at deploy time becomes
// text that differs between the two sides exactly when the value will.
func (s *stack) evaluate(node any) any {
	switch value := node.(type) {
	case nil:
		return nil
	case string:
		return s.resolveDynamic(value)
	case []any:
		list := make([]any, 0, len(value))
		for _, element := range value {
			if evaluated := s.evaluate(element); evaluated != nil {
				list = append(list, evaluated)
			}
		}
		return list
	case values.Tree:
		tree := make(values.Tree, len(value))
		for key, element := range value {
			switch name, isName := element.(string); {
			case len(value) > 1:
			case key == "Condition" && isName:
				return s.condition(name)
			case key == "Fn::If":
				return s.choose(element)
			case check.IsFunctionKey(key):
				return s.call(key, s.evaluate(element))
			}
			if evaluated := s.evaluate(element); evaluated != nil {
				tree[key] = evaluated
			}
		}
		return tree
	default:
		return textOf(node)
	}
}

func (s *stack) call(function string, argument any) any {
	arguments := append(listOf(argument), nil, nil, nil)
	first, second := textOf(arguments[0]), arguments[1]
	list, isList := second.([]any)
	switch function {
	case "Ref":
		return s.reference(first)
	case "Fn::GetAtt":
		if second == nil {
			first, second, _ = strings.Cut(first, ".")
		}
		return s.attribute(first, textOf(second))
	case "Fn::ImportValue":
		return s.imported(first)
	case "Fn::GetStackOutput":
		return s.stackOutput(assembly.Object(argument))
	case "Fn::Base64":
		return argument
	case "Fn::Sub":
		return s.substitute(first, assembly.Object(second))
	case "Fn::Split":
		return anyList(strings.Split(textOf(second), first))
	case "Fn::Join":
		if isList {
			return strings.Join(textsOf(list), first)
		}
	case "Fn::Select":
		if i, err := strconv.Atoi(first); err == nil && i >= 0 && i < len(list) && (len(list) > 1 || !isUnknown(textOf(list[0]))) {
			return list[i]
		}
	case "Fn::FindInMap":
		mapping := assembly.Object(assembly.Object(s.Template["Mappings"])[first])
		if found := assembly.Object(mapping[textOf(second)])[textOf(arguments[2])]; found != nil {
			return found
		}
		argument = []any{argument, mapping}
	case "Fn::Equals", "Fn::And", "Fn::Or", "Fn::Not":
		if result, settled := logic(function, textsOf(argument)); settled {
			return result
		}
	}
	return unknown(function, textOf(argument))
}

// unknown stands for a deploy-time value. It holds no comma, so that splitting a list leaves it whole.
func unknown(parts ...string) string {
	return "‹" + strings.ReplaceAll(strings.Join(parts, " "), ",", ";") + "›"
}

func isUnknown(value string) bool { return strings.Contains(value, "‹") }

func anyList(texts []string) []any {
	list := make([]any, len(texts))
	for i, text := range texts {
		list[i] = text
	}
	return list
}

// guarded evaluates a node that a reference leads to. A broken template may lead back to it.
func (s *stack) guarded(key string, node any) any {
	if s.resolving[key] {
		return unknown("cycle")
	}
	s.resolving[key] = true
	defer delete(s.resolving, key)
	return s.evaluate(node)
}

var subVariable = regexp.MustCompile(`\$\{[^}]+\}`)

func (s *stack) substitute(template string, variables values.Tree) string {
	return subVariable.ReplaceAllStringFunc(template, func(variable string) string {
		name := variable[2 : len(variable)-1]
		switch value, given := variables[name]; {
		case given:
			return textOf(value)
		case name[0] == '!':
			return "${" + name[1:] + "}"
		case strings.Contains(name, "."):
			return textOf(s.call("Fn::GetAtt", name))
		}
		return textOf(s.reference(name))
	})
}

func (s *stack) reference(name string) any {
	if r := s.byID[name]; r != nil {
		return r.ref()
	}
	if parameter := assembly.Object(assembly.Object(s.Template["Parameters"])[name]); parameter != nil {
		return s.parameter(name, parameter)
	}
	if name == "AWS::NoValue" {
		return nil
	}
	known := map[string]string{"AWS::Region": s.Region, "AWS::AccountId": s.Account, "AWS::StackName": s.Name}
	if s.Region != "" {
		known["AWS::Partition"] = iamdoc.Partition(s.Region)
	}
	return cmp.Or(known[name], unknown(name))
}

func (s *stack) parameter(name string, declared values.Tree) any {
	value, kind := declared["Default"], textOf(declared["Type"])
	if parent := s.parent(); parent != nil && parent.byID[path.Base(s.Path)] != nil {
		if passed := assembly.Object(parent.byID[path.Base(s.Path)].properties["Parameters"])[name]; passed != nil {
			value = parent.guarded("passed "+s.Path+" "+name, passed)
		}
	}
	switch {
	case value == nil:
		return unknown("parameter", name)
	case strings.HasPrefix(kind, ssmParameterType):
		value = s.ssmValue(textOf(value))
	}
	if strings.Contains(kind, "List") {
		return anyList(strings.Split(textOf(value), ","))
	}
	return textOf(value)
}

// sides returns where to look a name up. A producer that only one side has is taken to be unchanged.
func (s *stack) sides() []*set { return []*set{s.set, s.set.other} }

func (s *stack) ssmValue(name string) any {
	for _, side := range s.sides() {
		if parameter, found := nearest(s, side.parameters[name], stackOfResource); found {
			return parameter.get("Value")
		}
	}
	// The name of a zone's parameter may itself be computed at deploy time, so any parameter in its folder could be it.
	for _, side := range s.sides() {
		if all, found := nearest(s, side.parameters[path.Dir(name)], stackOfResource); found && side.hasComputedNameIn(path.Dir(name)) {
			return unknown(path.Base(name), "of", all.text("Value"))
		}
	}
	return unknown("ssm", name)
}

func (s *set) hasComputedNameIn(folder string) bool {
	for name := range s.parameters {
		if strings.HasPrefix(name, folder+"/‹") {
			return true
		}
	}
	return false
}

func (s *stack) imported(name string) any {
	for _, side := range s.sides() {
		if export, found := nearest(s, side.exports[name], stackOfOutput); found {
			return export.evaluate()
		}
	}
	return unknown("import", name)
}

func (o output) evaluate() any { return o.stack.guarded("output "+o.id, o.value) }

func (s *stack) output(id string) (any, bool) {
	declared := assembly.Object(assembly.Object(s.Template["Outputs"])[id])
	return output{place{s, id}, declared["Value"]}.evaluate(), declared != nil
}

func (s *stack) stackOutput(argument values.Tree) any {
	for _, side := range s.sides() {
		var named []*stack
		for _, other := range side.stacks {
			if other.Name == argument["StackName"] {
				named = append(named, other)
			}
		}
		if producer, found := nearest(s, named, func(s *stack) *stack { return s }); found {
			if value, declared := producer.output(textOf(argument["OutputName"])); declared {
				return value
			}
		}
	}
	return unknown("output", fmt.Sprint(argument["StackName"], " ", argument["OutputName"]))
}

func (s *stack) attribute(id, name string) any {
	r := s.byID[id]
	if r == nil {
		return unknown(id, name)
	}
	if nested := s.set.byPath[s.Path+"/"+id]; nested != nil && r.kind == nestedStackKind {
		value, _ := nested.output(strings.TrimPrefix(name, "Outputs."))
		return value
	}
	return r.attribute(name)
}
