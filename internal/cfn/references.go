package cfn

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"github.com/ekskit/ekskit/internal/assembly"
	"github.com/ekskit/ekskit/internal/iamdoc"
)

func (e *evaluation) reference(name string) Value {
	s := e.stack
	switch r := s.resources[name]; {
	case r != nil:
		return e.take(&cell{r.Ref(), []Use{{Resource: r}}})
	case s.declared("Parameters", name) != nil:
		return e.take(s.parameter(name))
	case name == "AWS::NoValue":
		return Value{}
	}
	return s.pseudo(name)
}

func (s *Stack) pseudo(name string) Value {
	known := ""
	switch {
	case name == "AWS::Region":
		known = s.Region
	case name == "AWS::AccountId":
		known = s.Account
	case name == "AWS::StackName":
		known = s.Name
	case name == "AWS::Partition" && s.Region != "":
		known = iamdoc.Partition(s.Region)
	case name == "AWS::URLSuffix" && s.Region != "" && iamdoc.Partition(s.Region) == "aws":
		known = "amazonaws.com"
	}
	switch {
	case known != "":
		return TextOf(known)
	case name == "AWS::StackName" || name == "AWS::StackId":
		return unknown(oneID, name, TextOf(s.Key))
	}
	return unknown(oneID, name)
}

func (e *evaluation) dottedAttribute(dotted string) Value {
	id, name, _ := strings.Cut(dotted, ".")
	return e.attribute(id, name)
}

func (e *evaluation) attribute(id, name string) Value {
	r := e.stack.resources[id]
	if r == nil {
		return unknown(anyShape, id+"."+name)
	}
	if nested := r.Nested(); nested != nil {
		if output := nested.outputs[strings.TrimPrefix(name, "Outputs.")]; output != nil {
			return e.take(output.cell())
		}
	}
	return e.take(&cell{r.Attribute(name), []Use{{Resource: r}}})
}

func (s *Stack) parameter(name string) *cell {
	return s.once(cellName{"Parameters", name}, func(e *evaluation) Value {
		kind, _ := s.declared("Parameters", name)["Type"].(string)
		value := e.givenParameter(name)
		switch {
		case value.IsAbsent():
			return unknown(anyShape, name)
		case strings.HasPrefix(kind, "AWS::SSM::Parameter::Value"):
			current := e.read(Lookup{Source: FromSSM, Name: value.String()})
			value = cmp.Or(s.ask(Lookup{Source: FromStale, Name: value.String()}), current)
		}
		if strings.Contains(kind, "List") && value.Kind() != List && !strings.Contains(value.String(), anyShape) {
			return e.split(value.String(), ",")
		}
		return value
	})
}

func (e *evaluation) givenParameter(name string) Value {
	s := e.stack
	if holder := s.Holder(); holder != nil {
		passed := assembly.Object(holder.declaredProperties()["Parameters"])[name]
		inParent := holder.Stack.once(cellName{s.Path, name}, func(e *evaluation) Value { return e.evaluate(passed) })
		if !inParent.value.IsAbsent() {
			return e.take(inParent)
		}
	}
	if given := s.ask(Lookup{Source: FromParameter, Name: name}); !given.IsAbsent() {
		return e.take(&cell{value: given})
	}
	return e.evaluate(s.declared("Parameters", name)["Default"])
}

func (s *Stack) ask(lookup Lookup) Value {
	if s.app.outside == nil {
		return Value{}
	}
	return s.app.outside(s, lookup)
}

// A reference with a version number is left alone: its value cannot change.
var dynamicReference = regexp.MustCompile(`\{\{resolve:ssm:([\w./-]+)\}\}`)

func (e *evaluation) resolveDynamic(text string) Value {
	if !strings.Contains(text, "{{resolve:ssm:") {
		return TextOf(text)
	}
	return TextOf(dynamicReference.ReplaceAllStringFunc(text, func(reference string) string {
		return e.read(Lookup{Source: FromSSM, Name: dynamicReference.FindStringSubmatch(reference)[1]}).String()
	}))
}

func (e *evaluation) read(lookup Lookup) Value {
	s := e.stack
	if !s.hasRead[lookup] {
		s.hasRead[lookup], s.Reads = true, append(s.Reads, lookup)
	}
	if found := s.app.produce(s, lookup); !found.value.IsAbsent() {
		return e.take(found)
	}
	if given := s.ask(lookup); !given.IsAbsent() {
		return e.take(&cell{value: given})
	}
	return unknown(anyShape, lookup.Name, TextOf(lookup.Stack), TextOf(string(rune('0'+lookup.Source))))
}

func (a *App) produce(reader *Stack, lookup Lookup) *cell {
	switch lookup.Source {
	case FromExport:
		if export := a.Export(reader, lookup.Name); export != nil {
			return export.cell()
		}
	case FromStackOutput:
		if producer := a.StackNamed(reader, lookup.Stack); producer != nil && producer.outputs[lookup.Name] != nil {
			return producer.outputs[lookup.Name].cell()
		}
	case FromSSM:
		if parameter := a.Parameter(reader, lookup.Name); parameter != nil {
			return &cell{parameter.Properties().Get("Value"), parameter.Uses()}
		}
		// The name of a zone's parameter may itself be computed at deploy time. Its value is then some part of the whole.
		folder := path.Dir(lookup.Name)
		if whole := a.Parameter(reader, folder); whole != nil && a.computedIn.Nearest(reader, folder) {
			return &cell{unknown(anyShape, lookup.Name, whole.Properties().Get("Value")), whole.Uses()}
		}
	case FromParameter, FromZones, FromStale:
	}
	return &cell{}
}
