package yamlfile

import (
	"encoding/json"
	"strings"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/yamldoc"
)

// JSON returns a free-form value, in the order of the file. Numbers and booleans keep their type only if typed is set.
func (f Field) JSON(typed bool) string {
	var out strings.Builder
	f.writeJSON(&out, typed)
	return out.String()
}

func (f Field) writeJSON(out *strings.Builder, typed bool) {
	switch {
	case !f.Given():
		out.WriteString("null")
	case f.IsList():
		out.WriteByte('[')
		for i, item := range f.Items() {
			if i > 0 {
				out.WriteByte(',')
			}
			item.writeJSON(out, typed)
		}
		out.WriteByte(']')
	case f.IsMap():
		out.WriteByte('{')
		for i, entry := range f.Entries() {
			if i > 0 {
				out.WriteByte(',')
			}
			out.WriteString(encode(entry.Key) + ":")
			entry.writeJSON(out, typed)
		}
		out.WriteByte('}')
	case typed:
		out.WriteString(f.typedJSON())
	default:
		out.WriteString(encode(f.Text()))
	}
}

func (f Field) typedJSON() string {
	written := f.Text()
	value, problem := f.node.Scalar()
	if problem != nil && problem.Severity == yamldoc.Ambiguous {
		f.Report(check.YAMLAmbiguous, "%s", problem.Text)
	}
	if _, isText := value.(string); !isText && json.Valid([]byte(written)) {
		return written // so that 1.0 stays a float
	}
	return encode(value)
}

func encode[T any](scalar T) string {
	raw, _ := json.Marshal(scalar) // the reader returns no scalar that JSON lacks
	return string(raw)
}
