package cfn

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/values"
)

// A cell is the result for one named part of a template, and the resources that it comes from.
type cell struct {
	value Value
	uses  []Use
}

type cellName struct{ section, id string }

// Use is a reference from a property to a resource, directly or through exports, parameters and nested stacks.
type Use struct {
	Property string // at the top level
	Resource *Resource
}

// evaluation is the work on one cell.
type evaluation struct {
	stack    *Stack
	property string
	uses     []Use
}

func (s *Stack) once(name cellName, compute func(*evaluation) Value) *cell {
	if known := s.cells[name]; known != nil {
		return known
	}
	result := &cell{value: unknown(anyShape, "cycle")} // what a broken template gets when it leads back here
	s.cells[name] = result
	e := evaluation{stack: s}
	result.value = compute(&e)
	seen := map[Use]bool{}
	result.uses = slices.DeleteFunc(e.uses, func(use Use) (again bool) {
		again, seen[use] = seen[use], true
		return again
	})
	return result
}

// take makes another cell's value a part of this one.
func (e *evaluation) take(other *cell) Value {
	cost := size{values: len(other.uses) - 1} // the reference itself is spelled out
	if cost.add(other.value); !e.stack.spend(cost) {
		return Value{}
	}
	for _, use := range other.uses {
		e.uses = append(e.uses, Use{e.property, use.Resource})
	}
	return other.value
}

func (e *evaluation) evaluate(source any) Value {
	app := e.stack.app
	app.depth++
	defer func() { app.depth-- }()
	if app.depth > MaxDepth {
		app.refuse(e.stack, "its values and references are nested over %d levels deep; shorten the chain", MaxDepth)
	}
	if app.err != nil {
		return Value{}
	}
	switch source := source.(type) {
	case nil:
		return Value{}
	case string:
		e.stack.spend(size{bytes: len(source)})
		return e.resolveDynamic(marks.Replace(source))
	case float64:
		return TextOf(strconv.FormatFloat(source, 'f', -1, 64))
	case []any:
		return ListOf(e.each(source)...)
	case values.Tree:
		return e.object(source)
	}
	return TextOf(fmt.Sprint(source))
}

// each keeps the place of an element that is absent.
func (e *evaluation) each(sources []any) []Value {
	results := make([]Value, len(sources))
	for i, source := range sources {
		results[i] = e.evaluate(source)
	}
	return results
}

func (e *evaluation) object(source values.Tree) Value {
	fields := make(map[string]Value, len(source))
	for _, key := range check.SortedKeys(source) {
		switch name, isName := source[key].(string); {
		case len(source) > 1:
		case key == "Condition" && isName:
			return e.stack.holds(name)
		case check.IsFunctionKey(key):
			return e.call(key, source[key])
		}
		fields[key] = e.evaluate(source[key])
	}
	return ObjectOf(fields)
}
