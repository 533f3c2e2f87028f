// Package assembly reads the templates of a cdk.out folder, a snapshot folder or loose files into one form, without Node.
package assembly

import (
	"encoding/json"
	"maps"
	"os"
	"strings"

	"github.com/ekskit/ekskit/internal/text"
	"github.com/ekskit/ekskit/internal/values"
)

// Stack is a template and what a deploy sends along with it.
type Stack struct {
	Info
	Template values.Tree
	// byCDK and downloaded say where a loose template shows that it came from, for Align.
	byCDK, downloaded bool
}

// Info is what a template does not say about its stack. A snapshot file keeps it in the template's Metadata.
type Info struct {
	// Format is the version of the snapshot format. It is zero for a file that this library did not write.
	Format                int               `json:"Format"`
	Path                  string            `json:"Path"`
	Name                  string            `json:"Name,omitempty"`
	Account               string            `json:"Account,omitempty"`
	Region                string            `json:"Region,omitempty"`
	Parent                string            `json:"Parent,omitempty"` // of a nested stack, whose Path ends in its logical id
	DependsOn             []string          `json:"DependsOn,omitempty"`
	Tags                  map[string]string `json:"Tags,omitempty"`
	TerminationProtection bool              `json:"TerminationProtection,omitempty"`
}

const (
	// Format is the snapshot format that this release writes, and the newest that it reads.
	Format = 1
	// Suffix ends the name of a template file.
	Suffix = ".template.json"

	infoKey = "ekskit:snapshot"
)

// Object returns node as a JSON object, or nil.
func Object(node any) values.Tree {
	object, _ := node.(values.Tree)
	return object
}

// ReadTemplate reads a snapshot file or a plain JSON template. Only the former has an Info.
func ReadTemplate(path string) (Stack, error) { return new(Reader).template(path) }

func (r *Reader) template(path string) (Stack, error) {
	source, err := r.read(path)
	if err != nil {
		return Stack{}, err
	}
	d, err := parseJSON(origin{path: path}, source)
	if err != nil {
		return Stack{}, err
	}
	return d.stack()
}

func (d document) stack() (Stack, error) {
	if err := d.checkShape(); err != nil {
		return Stack{}, err
	}
	stack := Stack{Template: Object(d.root)}
	metadata := Object(stack.Template["Metadata"])
	if info, isSnapshot := metadata[infoKey]; isSnapshot {
		raw, _ := json.Marshal(info) // it came from JSON
		if err := json.Unmarshal(raw, &stack.Info); err != nil || stack.Format < 1 || stack.Format > Format {
			return Stack{}, d.errorf(0, "this is not snapshot format %d; upgrade ekskit, or make the file again", Format)
		}
		delete(metadata, infoKey)
		dropIfEmpty(stack.Template, "Metadata")
	}
	return stack, nil
}

// IsSnapshot reports whether this library wrote a file, even one that a merge has since broken.
func IsSnapshot(path string) bool {
	raw, err := os.ReadFile(path)
	return err == nil && strings.HasSuffix(path, Suffix) && strings.Contains(text.Clean(string(raw)), `"`+infoKey+`"`)
}

func dropIfEmpty(tree values.Tree, key string) {
	if len(Object(tree[key])) == 0 {
		delete(tree, key)
	}
}

// Document returns the template with the Info in its Metadata, as a snapshot file holds it.
func (s Stack) Document() values.Tree {
	document, metadata := maps.Clone(s.Template), values.Tree{infoKey: values.Of(s.Info)}
	maps.Copy(metadata, Object(s.Template["Metadata"]))
	document["Metadata"] = metadata
	return document
}
