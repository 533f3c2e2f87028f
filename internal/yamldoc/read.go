// Package yamldoc reads users' YAML and JSON as the program that consumes it would, within fixed limits and at a
// cost that is linear in the size of the text with its aliases written out.
package yamldoc

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ekskit/ekskit/internal/text"
)

// Severity says what a Problem means for the text.
type Severity int

const (
	// Invalid text has no reading.
	Invalid Severity = iota
	// Ambiguous text has a reading that its author may not expect.
	Ambiguous
	// Repeated is a key that one map has twice. The last counts.
	Repeated
	// Unexpanded text holds a variable, tag or function that nothing replaces.
	Unexpanded
)

// Problem is something to say about one line.
type Problem struct {
	Line     int // 0 for the text as a whole
	Severity Severity
	Text     string // the cause and the fix
}

func (p *Problem) Error() string {
	if p.Line == 0 {
		return p.Text
	}
	return fmt.Sprintf("line %d: %s", p.Line, p.Text)
}

func problemf(line int, severity Severity, format string, args ...any) *Problem {
	return &Problem{line, severity, fmt.Sprintf(format, args...)}
}

// Read returns the documents of a text, without the empty ones. It reports only what keeps the whole from being
// read. The nodes report the rest when they are asked for their values.
func Read(source string, dialect *Dialect) ([]Node, *Problem) {
	if len(source) > dialect.limits.bytes {
		return nil, problemf(0, Invalid, "the text is over %d MB. Check that it is the right one.", dialect.limits.bytes>>20)
	}
	if estimateValues(text.Clean(source)) > min(2*dialect.limits.values, propLimits.values) { // the estimate may be high
		return nil, problemf(0, Invalid, "the text has over %d keys and values. Check that it is the right one.", dialect.limits.values)
	}
	source = text.ForYAML(source)
	if problem := checkEncoding(source); problem != nil {
		return nil, problem
	}
	var documents []Node
	size := meter{limits: dialect.limits}
	decoder := yaml.NewDecoder(strings.NewReader(source))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, explain(source, err, dialect)
		}
		root := Node{dialect: dialect}.child(document.Content[0])
		if root.Kind() == Null && (len(documents) > 0 || !dialect.keepsEmptyDocuments) {
			continue
		}
		if problem := size.add(document.Content[0], 0); problem != nil {
			return nil, problem
		}
		documents = append(documents, root)
	}
}
