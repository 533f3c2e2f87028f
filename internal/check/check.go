// Package check collects the problems found in props, so that all of them can be reported at once.
package check

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/nils"
	"github.com/ekskit/ekskit/internal/token"
)

// Finding is one problem. Its ID is listed in docs/checks.md.
type Finding struct {
	ID      string
	Field   string // path of the prop, such as Scaling.Min; may be empty
	Text    string // the value, the cause and the fix
	Warning bool
}

// Message is the finding without its id.
func (f Finding) Message() string {
	if f.Field == "" {
		return f.Text
	}
	return f.Field + ": " + f.Text
}

func (f Finding) Error() string { return f.Message() + " [" + f.ID + "]" }

// List gathers findings. The zero value is ready to use.
type List struct {
	parent   *List
	prefix   string
	findings []Finding
	// awaitsLookup is set once a value that decides what else is valid has turned out to be a placeholder.
	awaitsLookup bool
}

// In returns a list for a nested struct. What it is given also reaches l, under field.
func (l *List) In(field string) *List { return &List{parent: l, prefix: field} }

// Errorf records something that AWS is known to refuse, or from which no template can be written. When a value in the
// message holds a variable such as ${ACCOUNT}, that is the likely cause, and the message says so.
func (l *List) Errorf(id, field, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	for _, arg := range args {
		value, _ := arg.(string)
		if why := Unexpanded(value); !strings.Contains(text, why) {
			text += " " + why
		}
	}
	l.Add(Finding{ID: id, Field: field, Text: text})
}

// Warnf records something doubtful.
func (l *List) Warnf(id, field, format string, args ...any) {
	l.Add(Finding{ID: id, Field: field, Text: fmt.Sprintf(format, args...), Warning: true})
}

// Add records a finding.
func (l *List) Add(f Finding) {
	l.findings = append(l.findings, f)
	if l.parent != nil {
		f.Field = joinFields(l.prefix, f.Field)
		l.parent.Add(f)
	}
}

// Include records the findings of an error that Err returned.
func (l *List) Include(err error) {
	for _, f := range Findings(err) {
		l.Add(f)
	}
}

// AwaitsLookup reports whether a value on which other checks depend is the placeholder of a lookup. If so, the list's
// errors may follow from that alone, and count as warnings until the app runs again with the real value.
func (l *List) AwaitsLookup(values ...string) bool {
	if !slices.ContainsFunc(values, token.IsPlaceholder) {
		return false
	}
	for ; l != nil; l = l.parent {
		l.awaitsLookup = true
	}
	return true
}

// Findings returns everything recorded, in order.
func (l *List) Findings() []Finding {
	if !l.awaitsLookup {
		return l.findings
	}
	var provisional List
	for _, f := range l.findings {
		if f.Warning {
			provisional.Add(f)
		} else {
			provisional.Warnf("lookup-pending", f.Field, "%s This is checked again once the CDK CLI has done its lookups.", f.Text)
		}
	}
	return provisional.findings
}

// Failed reports whether an error was recorded, even one that awaits a lookup. Nothing may be built from such props.
func (l *List) Failed() bool {
	return slices.ContainsFunc(l.findings, func(f Finding) bool { return !f.Warning })
}

// Err joins the errors, one to a line. It is nil when there are only warnings.
func (l *List) Err() error {
	var errs []error
	for _, f := range l.Findings() {
		if !f.Warning {
			errs = append(errs, f)
		}
	}
	return errors.Join(errs...)
}

// Run applies a check to a new list and returns its errors.
func Run(check func(*List)) error {
	var l List
	check(&l)
	return l.Err()
}

// Props is Run for the Validate method of a props type.
func Props[P any](props P, check func(P, *List)) error {
	return Run(func(l *List) { check(nils.Plain(props), l) })
}

// Findings takes an error from Err apart again.
func Findings(err error) []Finding {
	var joined interface{ Unwrap() []error }
	if !errors.As(err, &joined) {
		return nil
	}
	var findings []Finding
	for _, e := range joined.Unwrap() {
		if f, ok := errors.AsType[Finding](e); ok {
			findings = append(findings, f)
		}
	}
	return findings
}

// Index names an element of a slice prop.
func Index(field string, i int) string { return fmt.Sprintf("%s[%d]", field, i) }

// Key names an element of a map prop.
func Key(field, key string) string { return fmt.Sprintf("%s[%.80q]", field, key) }

func joinFields(outer, inner string) string {
	if outer == "" || inner == "" || strings.HasPrefix(inner, "[") {
		return outer + inner
	}
	return outer + "." + inner
}
