// Package cfn evaluates CloudFormation templates without an account. It resolves functions, conditions, exports, SSM
// parameters and nested stacks, and records which resource uses which. What only a deploy can tell is Unknown.
//
// Each resource, output, parameter and condition is evaluated once. Time and memory are linear in the size of the
// templates with their references and documents written out, and limits bound that size.
package cfn

import (
	"path"
	"strings"

	"github.com/ekskit/ekskit/internal/assembly"
	"github.com/ekskit/ekskit/internal/check"
)

// Source is where a stack gets a value from.
type Source int

// The sources.
const (
	FromParameter Source = iota // a template parameter, as given at deploy time
	FromExport
	FromSSM
	FromStackOutput
	FromZones // the region's zones, for Fn::GetAZs
	// FromStale is asked for each SSM-typed parameter, and its answer wins over any producer. A stack keeps the value that
	// it was deployed with until its next deploy.
	FromStale
)

// Lookup names a value outside a template.
type Lookup struct {
	Source Source
	Name   string
	Stack  string // for FromStackOutput
}

// Outside supplies what the templates do not say, as a live account can. It returns the zero Value when it cannot tell.
// Its answer takes the place of a parameter's default. For the other sources, it is asked only when the App has no producer.
type Outside func(reader *Stack, lookup Lookup) Value

// App is a set of stacks that can read each other's values.
type App struct {
	Stacks []*Stack

	outside    Outside
	byPath     map[string]*Stack
	byName     Index[*Stack]
	exports    Index[*Output]
	parameters Index[*Resource]
	// computedIn holds the folders in which an SSM parameter's name is known only at deploy time.
	computedIn Index[bool]

	spent size
	depth int
	err   error
}

// Stack is one template. Its exported results are complete after App.Evaluate.
type Stack struct {
	assembly.Stack
	// Key tells the stack's resources from those of others. Give one deployed stack the same Key in each App.
	Key string
	// Realm tells apart stacks that state no environment, and yet cannot be in the same one. It may be empty.
	Realm string

	// Resources and Outputs leave out those whose condition is false, and are sorted by id.
	Resources []*Resource
	Outputs   []*Output
	// Reads lists the exports, SSM parameters and stack outputs that the template reads.
	Reads []Lookup

	app       *App
	folders   []string // its path and each folder above it, ending in ""
	resources map[string]*Resource
	outputs   map[string]*Output
	cells     map[cellName]*cell
	hasRead   map[Lookup]bool
}

// Output is an entry of a template's Outputs.
type Output struct {
	Stack      *Stack
	ID, Export string
}

// Value returns what the output holds.
func (o *Output) Value() Value { return o.cell().value }

func (o *Output) cell() *cell {
	return o.Stack.once(cellName{"Outputs", o.ID}, func(e *evaluation) Value {
		return e.evaluate(o.Stack.declared("Outputs", o.ID)["Value"])
	})
}

// NewApp links stacks to each other. outside may be nil.
func NewApp(stacks []*Stack, outside Outside) *App {
	a := &App{Stacks: stacks, outside: outside, byPath: map[string]*Stack{}}
	for _, s := range stacks {
		s.app, s.folders, a.byPath[s.Path] = a, []string{s.Path}, s
		for i := strings.LastIndex(s.Path, "/"); i >= 0; i = strings.LastIndex(s.Path[:i], "/") {
			s.folders = append(s.folders, s.Path[:i])
		}
		s.folders = append(s.folders, "")
		a.byName.Add(s.Name, s, s)
		s.keep(func(string) bool { return true })
	}
	// A condition or a name may itself read an export or a parameter, which the first round cannot resolve.
	for range 2 {
		a.forget()
		a.index()
	}
	a.forget()
	return a
}

func (a *App) forget() {
	a.spent = size{}
	for _, s := range a.Stacks {
		s.cells, s.hasRead, s.Reads = map[cellName]*cell{}, map[Lookup]bool{}, nil
	}
}

// keep lists the resources and outputs whose condition passes a test.
func (s *Stack) keep(mayHold func(condition string) bool) {
	var resources []*Resource
	var outputs []*Output
	for _, id := range s.ids("Resources") {
		if r := newResource(s, id); mayHold(r.condition) {
			resources = append(resources, r)
		}
	}
	for _, id := range s.ids("Outputs") {
		if condition, _ := s.declared("Outputs", id)["Condition"].(string); mayHold(condition) {
			outputs = append(outputs, &Output{Stack: s, ID: id})
		}
	}
	s.Resources, s.Outputs, s.resources, s.outputs = resources, outputs, map[string]*Resource{}, map[string]*Output{}
	for _, r := range resources {
		s.resources[r.ID] = r
	}
	for _, o := range outputs {
		s.outputs[o.ID] = o
	}
}

func (a *App) index() {
	var exports Index[*Output]
	var parameters Index[*Resource]
	var computedIn Index[bool]
	for _, s := range a.Stacks { // a parent comes before its nested stacks
		enabled := s.Nest() == nil || s.Holder() != nil
		s.keep(func(condition string) bool { return enabled && s.holds(condition).String() != "false" })
		e := evaluation{stack: s}
		for _, o := range s.Outputs {
			if o.Export = e.evaluate(assembly.Object(s.declared("Outputs", o.ID)["Export"])["Name"]).String(); o.Export != "" {
				exports.Add(o.Export, s, o)
			}
		}
		for _, r := range s.Resources {
			if r.Type != parameterType {
				continue
			}
			name := e.evaluate(r.declaredProperties()["Name"]).String()
			if parameters.Add(name, s, r); hasPlaceholder(name) {
				computedIn.Add(path.Dir(Readable(name)), s, true)
			}
		}
	}
	a.exports, a.parameters, a.computedIn = exports, parameters, computedIn
}

// Evaluate evaluates every part of every template. It fails when they pass a limit.
func (a *App) Evaluate() error {
	for _, s := range a.Stacks {
		for _, name := range s.ids("Parameters") { // CloudFormation reads an SSM parameter even if nothing uses it
			s.parameter(name)
		}
		for _, r := range s.Resources {
			r.Properties()
		}
		for _, o := range s.Outputs {
			o.Value()
		}
	}
	return a.err
}

func (s *Stack) ids(section string) []string {
	return check.SortedKeys(assembly.Object(s.Template[section]))
}

func (s *Stack) declared(section, id string) map[string]any {
	return assembly.Object(assembly.Object(s.Template[section])[id])
}

// Nest returns the stack that this one is nested in, or nil.
func (s *Stack) Nest() *Stack {
	if len(s.Parent) >= len(s.Path) {
		return nil
	}
	return s.app.byPath[s.Parent]
}

// Holder returns the resource that deploys a nested stack, or nil.
func (s *Stack) Holder() *Resource {
	if parent := s.Nest(); parent != nil {
		return parent.resources[path.Base(s.Path)]
	}
	return nil
}

// MayReach reports whether two stacks may be in one account and region.
func (s *Stack) MayReach(other *Stack) bool {
	differ := func(a, b string) bool { return a != "" && b != "" && a != b }
	return !differ(s.Account, other.Account) && !differ(s.Region, other.Region) && !differ(s.Realm, other.Realm)
}

// Resource returns the resource with a logical id, or nil.
func (s *Stack) Resource(id string) *Resource { return s.resources[id] }

// Export returns the output that a stack gets by importing a name, or nil.
func (a *App) Export(reader *Stack, name string) *Output { return a.exports.Nearest(reader, name) }

// Parameter returns the SSM parameter that a stack gets by reading a name, or nil.
func (a *App) Parameter(reader *Stack, name string) *Resource {
	return a.parameters.Nearest(reader, name)
}

// StackNamed returns the stack that a stack means by a name, or nil.
func (a *App) StackNamed(reader *Stack, name string) *Stack { return a.byName.Nearest(reader, name) }

// Supply returns what this App publishes for a lookup, so that it can be the Outside of another.
func (a *App) Supply(reader *Stack, lookup Lookup) Value { return a.produce(reader, lookup).value }
