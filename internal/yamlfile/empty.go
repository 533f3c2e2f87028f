package yamlfile

import (
	"slices"

	"github.com/ekskit/ekskit/internal/check"
)

// ReportEmpty warns of the fields that were read and are empty, as an unset variable leaves them. An explicit null is
// taken as meant. results says what follows for a field, by its path without indexes, or has "" if nothing need be
// said. Any other field is reported only if it takes a single value.
func (f *File) ReportEmpty(results map[string]string) {
	for _, o := range f.objects {
		for _, entry := range o.entries {
			if !entry.IsEmpty() || !slices.Contains(o.asked, entry.Key) {
				continue
			}
			switch result, listed := results[entry.schemaPath()]; {
			case result != "" && (entry.isBlank() || entry.IsList()):
				entry.Report(check.EksctlEmpty, "is empty, so %s. Give it a value, or remove it if that is meant.", result)
			case !listed && f.single[entry.Path]:
				entry.Report(check.EksctlEmpty, "is empty, so it gets its default. Give it a value, or remove it if that is meant.")
			}
		}
	}
}
