package hazards

import (
	"cmp"
	"encoding/json"
	"path"
	"regexp"
	"slices"

	"github.com/ekskit/ekskit/internal/assembly"
	"github.com/ekskit/ekskit/internal/cfn"
	"github.com/ekskit/ekskit/internal/cfnspec"
)

func (s *side) byPath() map[string]*stack {
	stacks := map[string]*stack{}
	for _, st := range s.stacks {
		stacks[st.Path] = st
	}
	return stacks
}

func link(a, b *stack) {
	a.counterpart, b.counterpart, b.Key = b, a, a.Key
	// A stack that gains an Env stays where it is.
	a.Account, a.Region = cmp.Or(a.Account, b.Account), cmp.Or(a.Region, b.Region)
	b.Account, b.Region = cmp.Or(b.Account, a.Account), cmp.Or(b.Region, a.Region)
}

// pairStacks links each stack with its other self: by path, or by name when only its construct id has changed.
func pairStacks(before, after *side) {
	oldStacks, newStacks, unpaired := before.byPath(), after.byPath(), map[string][]*stack{}
	for _, updated := range after.stacks {
		if old := oldStacks[updated.Path]; old != nil {
			link(old, updated)
		} else if updated.Name != "" {
			unpaired[updated.Name] = append(unpaired[updated.Name], updated)
		}
	}
	for _, old := range before.stacks {
		candidates := unpaired[old.Name]
		if parent := oldStacks[old.Parent]; parent != nil && parent.counterpart != nil {
			candidates = []*stack{newStacks[parent.counterpart.Path+"/"+path.Base(old.Path)]}
		}
		if i := slices.IndexFunc(candidates, func(s *stack) bool {
			return s != nil && s.counterpart == nil && old.counterpart == nil && old.MayReach(s.Stack)
		}); i >= 0 {
			link(old, candidates[i])
		}
	}
}

// borrowNestedStacks copies to the other side each nested stack that its parent there declares without a template.
func (s *side) borrowNestedStacks() {
	stacks := s.byPath()
	for _, nested := range s.stacks {
		parent, id := stacks[nested.Parent], path.Base(nested.Path)
		if nested.counterpart == nil && parent != nil && parent.counterpart != nil && assembly.Object(parent.counterpart.Template["Resources"])[id] != nil {
			copied := nested.Stack.Stack
			copied.Parent, copied.Path = parent.counterpart.Path, parent.counterpart.Path+"/"+id
			link(nested, s.other.add(copied))
			nested.counterpart.borrowed = true
		}
	}
}

// separateRealms finds the folders, such as stages, that hold the same cluster, export or other fixed name on one side.
// They must deploy to different accounts or regions, whether or not they say so, and so nothing in one may stand in
// for the other's.
func separateRealms(sides ...*side) {
	separate := map[string]bool{}
	for _, s := range sides {
		firstIn, folderOf := map[string]string{}, map[string]string{}
		for _, st := range s.stacks {
			folder := cmp.Or(folderOf[st.Parent], st.folder())
			folderOf[st.Path] = folder
			for _, name := range st.exclusiveNames() {
				if first, seen := firstIn[name]; !seen {
					firstIn[name] = folder
				} else if first != folder {
					separate[first], separate[folder] = true, true
				}
			}
		}
	}
	for _, s := range sides {
		stacks := s.byPath()
		for _, st := range s.stacks {
			if parent := stacks[st.Parent]; parent != nil {
				st.Realm = parent.Realm
				continue
			}
			folder := st.folder()
			for !separate[folder] && path.Dir(folder) != "." && path.Dir(folder) != folder {
				folder = path.Dir(folder)
			}
			if separate[folder] {
				st.Realm = folder
			}
		}
	}
	for _, old := range sides[0].stacks { // a stack that moves into a stage under its old name stays where it is
		if updated := old.counterpart; updated != nil {
			old.Realm = cmp.Or(updated.Realm, old.Realm)
			updated.Realm = old.Realm
		}
	}
}

func (s *stack) folder() string { return path.Dir(s.Path) }

// exclusiveNames returns the names that an account and region can hold only once, as far as they do not depend on
// the stack.
func (s *stack) exclusiveNames() (names []string) {
	add := func(kind string, parts ...any) {
		written, _ := json.Marshal(parts) // it came from JSON
		name := environmentValue.ReplaceAllString(string(written), "$1")
		if len(parts) > 0 && !slices.ContainsFunc(parts, func(part any) bool { return part == nil }) && !localValue.MatchString(name) {
			names = append(names, kind+name)
		}
	}
	for _, output := range assembly.Object(s.Template["Outputs"]) {
		add("export", assembly.Object(assembly.Object(output)["Export"])["Name"])
	}
	for _, entry := range assembly.Object(s.Template["Resources"]) {
		kind, _ := assembly.Object(entry)["Type"].(string)
		properties := assembly.Object(assembly.Object(entry)["Properties"])
		var parts []any
		for _, property := range cfnspec.Of(kind).Unique {
			parts = append(parts, properties[property])
		}
		if add(kind, parts...); kind == cfn.CustomClusterType {
			add(clusterKind, assembly.Object(properties["Config"])["name"])
		}
	}
	return names
}

var (
	// environmentValue matches the references that all stacks of an account and region resolve alike.
	environmentValue = regexp.MustCompile(`\{"Ref":"AWS::(Region|AccountId|Partition|URLSuffix)"\}`)
	// localValue matches the functions whose result depends on their stack.
	localValue = regexp.MustCompile(`"(Ref|Fn::(GetAtt|Sub|If|FindInMap|Transform))"`)
)
