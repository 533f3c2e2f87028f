package values

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// YAML writes trees as a stream of documents, which mean the same in YAML 1.1 and 1.2.
func YAML(trees ...Tree) string {
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	for _, tree := range trees {
		if err := encoder.Encode(tree); err != nil {
			panic(err) // a tree holds only what JSON can
		}
	}
	return out.String()
}
