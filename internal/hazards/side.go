package hazards

import (
	"cmp"
	"slices"

	"github.com/ekskit/ekskit/internal/assembly"
	"github.com/ekskit/ekskit/internal/cfn"
)

// side is the stacks before the deploy, or those after it.
type side struct {
	*cfn.App
	other     *side
	isAfter   bool
	stacks    []*stack
	resources []*resource
	byKind    map[string][]*resource

	stackOf    map[*cfn.Stack]*stack
	resourceOf map[*cfn.Resource]*resource
	indexes    map[indexName]*cfn.Index[*resource]
	groups     map[indexName]map[string][]*resource

	policies       []*policy
	policiesByRole map[roleID][]*policy
	selectedTags   map[string]bool // key=value, as Karpenter's classes select
	unmanagedRoles map[string]bool // by name
}

type stack struct {
	*cfn.Stack
	side        *side
	resources   []*resource
	counterpart *stack
	// borrowed marks a nested stack whose template only the other side has. It is taken to be unchanged.
	borrowed bool
	// unattached lists the policies that no template attaches to a role, as in Karpenter's own template.
	unattached []*policy
	zones      map[string]string // by subnet id, as the stack publishes them
}

func (c *comparison) load(before, after []assembly.Stack) error {
	c.before, c.after = newSide(before), newSide(after)
	c.before.other, c.after.other, c.after.isAfter = c.after, c.before, true
	pairStacks(c.before, c.after)
	sides := []*side{c.before, c.after}
	var apps []*cfn.App
	for _, s := range sides {
		s.borrowNestedStacks()
	}
	if c.plan == nil { // a plan's stacks are all in one account and region
		separateRealms(sides...)
	}
	for _, s := range sides {
		var stacks []*cfn.Stack
		for _, st := range s.stacks {
			stacks = append(stacks, st.Stack)
		}
		outside := s.fromOtherSide
		if c.plan != nil {
			outside = c.plan.outside(s)
		}
		apps = append(apps, cfn.NewApp(stacks, outside))
	}
	c.before.App, c.after.App = apps[0], apps[1]
	for _, s := range sides {
		if err := s.Evaluate(); err != nil {
			return err
		}
		s.listResources()
		s.listPolicies()
	}
	for _, old := range c.before.resources {
		if other := old.stack.counterpart; other != nil {
			if updated := c.after.resourceOf[other.Resource(old.ID)]; updated != nil && updated.Type == old.Type {
				old.pairWith(updated)
			}
		}
	}
	return nil
}

// fromOtherSide takes a value that only one side publishes to be unchanged. Its removal has a finding of its own.
func (s *side) fromOtherSide(reader *cfn.Stack, lookup cfn.Lookup) cfn.Value {
	if s.other.App == nil {
		return cfn.Value{}
	}
	return s.other.Supply(reader, lookup)
}

func newSide(stacks []assembly.Stack) *side {
	s := &side{
		byKind: map[string][]*resource{}, stackOf: map[*cfn.Stack]*stack{}, resourceOf: map[*cfn.Resource]*resource{},
		indexes: map[indexName]*cfn.Index[*resource]{}, groups: map[indexName]map[string][]*resource{},
	}
	for _, read := range stacks {
		s.add(read)
	}
	// A parent's path is a prefix of its nested stacks' paths, so it sorts first.
	slices.SortStableFunc(s.stacks, func(a, b *stack) int { return cmp.Compare(a.Path, b.Path) })
	return s
}

func (s *side) add(read assembly.Stack) *stack {
	st := &stack{Stack: &cfn.Stack{Stack: read, Key: read.Path}, side: s}
	s.stacks, s.stackOf[st.Stack] = append(s.stacks, st), st
	return st
}

func (s *side) listResources() {
	for _, st := range s.stacks {
		for _, evaluated := range st.Resources {
			r := &resource{Resource: evaluated, place: place{st, evaluated.ID}}
			st.resources, s.resources, s.resourceOf[evaluated] = append(st.resources, r), append(s.resources, r), r
			s.byKind[r.Type] = append(s.byKind[r.Type], r)
		}
	}
}

// top is the stack that gets deployed.
func (s *stack) top() *stack {
	if parent := s.Nest(); parent != nil {
		return s.side.stackOf[parent].top()
	}
	return s
}

// isUnpaired holds for a new stack, and for one that leaves the app. The CDK CLI does not delete the latter.
func (s *stack) isUnpaired() bool { return s.top().counterpart == nil }

type indexName struct{ kind, label string }

// nearest returns the resource of a kind, as seen from a stack, for which name gives want. label identifies name.
func (s *side) nearest(reader *stack, kind, label string, name func(*resource) string, want string) *resource {
	index := s.indexes[indexName{kind, label}]
	if index == nil {
		index = &cfn.Index[*resource]{}
		for _, r := range s.byKind[kind] {
			if key := name(r); key != "" {
				index.Add(key, r.Stack, r)
			}
		}
		s.indexes[indexName{kind, label}] = index
	}
	return index.Nearest(reader.Stack, want)
}

// withRef returns the resource of a kind that has an id or name.
func (s *side) withRef(reader *stack, kind, ref string) *resource {
	return s.nearest(reader, kind, "Ref", (*resource).ref, ref)
}

// all returns the resources of a kind for which key gives want. label identifies key.
func (s *side) all(kind, label string, key func(*resource) string, want string) []*resource {
	groups := s.groups[indexName{kind, label}]
	if groups == nil {
		groups = map[string][]*resource{}
		for _, r := range s.byKind[kind] {
			groups[key(r)] = append(groups[key(r)], r)
		}
		s.groups[indexName{kind, label}] = groups
	}
	return groups[want]
}

// having returns the resources of a kind in which a property has a value.
func (s *side) having(kind, property, value string) []*resource {
	return s.all(kind, property, func(r *resource) string { return r.text(property) }, value)
}
