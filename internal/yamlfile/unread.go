package yamlfile

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/check"
)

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
				entry.Report(check.FieldUnknown, "is not a known field. Remove it.")
			default:
				suggestions++
				entry.Report(check.FieldUnknown, "is not a known field. %s", suggestion(entry.Key, o.asked))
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
	best, least := "", len(key)/3+2
	for _, name := range known {
		if len(key) > 2*len(name) {
			continue
		}
		if d := distance(strings.ToLower(key), strings.ToLower(name)); d < least {
			best, least = name, d
		}
	}
	if best != "" {
		return "Did you mean " + best + "?"
	}
	return "Remove it, or check its indentation. The fields here are " + strings.Join(slices.Compact(slices.Sorted(slices.Values(known))), ", ") + "."
}

// distance counts the edits between two words.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			replace := diagonal
			if a[i] != b[j] {
				replace++
			}
			diagonal, row[j+1] = row[j+1], min(replace, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
