package assembly

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/ekskit/ekskit/internal/values"
	"github.com/ekskit/ekskit/internal/yamldoc"
)

func readJSON[T any](r *Reader, path string, into *T) error {
	source, err := r.read(path)
	if err != nil {
		return err
	}
	return unmarshal(origin{path: path}, source, into)
}

func unmarshal[T any](from origin, source string, into *T) error {
	err := json.Unmarshal([]byte(source), into)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return from.errorf(lineAt(source, syntax.Offset), "%w; the file is cut short or not JSON, so make it again", err)
	} else if err != nil {
		return from.errorf(0, "%w", err)
	}
	return nil
}

func lineAt(source string, offset int64) int {
	return 1 + strings.Count(source[:min(int(offset), len(source))], "\n")
}

func parseJSON(from origin, source string) (document, error) {
	// A decoder alone would pass over text after the value.
	if err := unmarshal(from, source, new(json.RawMessage)); err != nil {
		return document{}, err
	}
	var root any
	decoder := json.NewDecoder(strings.NewReader(source))
	decoder.UseNumber()
	_ = decoder.Decode(&root) // it is valid
	return document{from, withNumbers(root), func(path ...string) int { return lineOfKey(source, path) }}, nil
}

func withNumbers(node any) any {
	switch value := node.(type) {
	case json.Number:
		return yamldoc.Number(string(value))
	case []any:
		for i := range value {
			value[i] = withNumbers(value[i])
		}
	case values.Tree:
		for key, element := range value {
			value[key] = withNumbers(element)
		}
	}
	return node
}

// lineOfKey returns the line of the key at a path in valid JSON, or that of the last key on the way that exists.
func lineOfKey(source string, path []string) int {
	decoder := json.NewDecoder(strings.NewReader(source))
	var offset int64
	for _, key := range path {
		if open, _ := decoder.Token(); open != json.Delim('{') || !skipTo(decoder, key) {
			break
		}
		offset = decoder.InputOffset()
	}
	return lineAt(source, offset)
}

func skipTo(decoder *json.Decoder, key string) bool {
	for decoder.More() {
		if next, _ := decoder.Token(); next == key {
			return true
		}
		if decoder.Decode(new(json.RawMessage)) != nil {
			break
		}
	}
	return false
}
