// Package values handles settings whose shape a chart or add-on decides, and that users give as YAML or JSON.
package values

import (
	"encoding/json"
	"fmt"
	"strings"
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
	key, rest, nested := strings.Cut(path, ".")
	value, found := tree[key]
	if below, isObject := value.(Tree); nested {
		return isObject && Has(below, rest)
	}
	return found
}
