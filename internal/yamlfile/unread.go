package yamlfile

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/text"
)

var fieldUnknown = check.EksctlFiles.Error("field-unknown", "A field that eksctl does not have there")

var indexes = regexp.MustCompile(`\[\d+\]`)

// schemaPath is the path without its indexes.
func (f Field) schemaPath() string { return indexes.ReplaceAllString(f.Path, "") }

// maxSuggestions bounds the cost of a file that is not a ClusterConfig below its header.
const maxSuggestions = 100

// ReportUnread refuses the fields that were not read. unsupported has advice for the known ones, by their path
// without indexes. Those may stay if they are empty or switched off.
func (f *File) ReportUnread(unsupported map[string]string) {
	suggestions := 0
	for _, o := range f.objects {
		for _, entry := range o.entries {
			if slices.Contains(o.asked, entry.Key) {
				continue
			}
			switch advice, known := unsupported[entry.schemaPath()]; {
			case known && entry.isOff():
			case known:
				entry.Report(check.FieldUnsupported, "is not supported. %s", advice)
			case suggestions == maxSuggestions:
				entry.Report(fieldUnknown, "is not a known field. Remove it.")
			default:
				suggestions++
				entry.Report(fieldUnknown, "is not a known field. %s", suggestion(entry.Key, o.asked))
			}
		}
	}
}

func (f Field) isOff() bool {
	if f.IsMap() {
		return !slices.ContainsFunc(f.Entries(), func(entry Entry) bool { return !entry.isOff() })
	}
	value, _ := f.node.Scalar()
	return f.IsEmpty() || value == false
}

func suggestion(key string, known []string) string {
	fields := strings.Join(slices.Compact(slices.Sorted(slices.Values(known))), ", ")
	return text.Suggest(key, known, "Remove it, or check its indentation. The fields here are "+fields+".")
}
