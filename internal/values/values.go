// Package values handles settings whose shape a chart or add-on decides, and that users give as YAML or JSON.
package values

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/yamldoc"
)

// Tree is a JSON object.
type Tree = map[string]any

// Of converts a struct with JSON tags.
func Of[T any](value T) Tree {
	var tree Tree
	raw, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(raw, &tree)
	}
	if err != nil {
		panic(fmt.Sprintf("a %T is not a JSON object: %v", value, err))
	}
	return tree
}

// Merge lays overrides over base as Helm does with two values files: objects merge, and anything else replaces, null
// too. It changes base, which afterwards shares nothing with overrides.
func Merge(base, overrides Tree) Tree {
	for key, value := range overrides {
		below, isObject := base[key].(Tree)
		if above, bothObjects := value.(Tree); isObject && bothObjects {
			base[key] = Merge(below, above)
		} else {
			base[key] = clone(value)
		}
	}
	return base
}

func clone(value any) any {
	switch value := value.(type) {
	case Tree:
		return Merge(make(Tree, len(value)), value)
	case []any:
		list := make([]any, len(value))
		for i, item := range value {
			list[i] = clone(item)
		}
		return list
	}
	return value
}

// Has reports whether there is a value at a dotted path. Null is one.
func Has(tree Tree, path string) bool {
	_, found := Get(tree, path)
	return found
}

// Get returns the value at a dotted path, and whether there is one.
func Get(tree Tree, path string) (value any, found bool) {
	key, rest, nested := strings.Cut(path, ".")
	if value, found = tree[key]; nested {
		below, _ := value.(Tree)
		return Get(below, rest)
	}
	return value, found
}

// IsNull holds for a written null, and for a key with nothing after it.
func IsNull(value any) bool { return value == nil || value == yamldoc.Blank{} }

// WithoutBlanks returns a copy of tree without the keys that have nothing after them, and their dotted paths.
func WithoutBlanks(tree Tree) (kept Tree, blanks []string) {
	var drop func(value any, path string)
	drop = func(value any, path string) {
		switch value := value.(type) {
		case Tree:
			for key, child := range value {
				if drop(child, path+key+"."); child == (yamldoc.Blank{}) {
					delete(value, key)
					blanks = append(blanks, path+key)
				}
			}
		case []any:
			for _, item := range value {
				drop(item, path)
			}
		}
	}
	kept = Merge(Tree{}, tree)
	drop(kept, "")
	slices.Sort(blanks)
	return kept, blanks
}

// Under returns the values of a key at any depth.
func Under(tree Tree, key string) (found []any) {
	for _, name := range check.SortedKeys(tree) {
		if name == key {
			found = append(found, tree[name])
		} else if below, isObject := tree[name].(Tree); isObject {
			found = append(found, Under(below, key)...)
		}
	}
	return found
}
