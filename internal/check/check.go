// Package check has what all rules share: the rule as a value, its findings, and the list that gathers them so that
// they can be reported at once.
package check

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/nils"
	"github.com/ekskit/ekskit/internal/token"
)

// List gathers findings. The zero value is ready to use.
type List struct {
	parent              *List
	origin              Origin
	lenient, errorsOnly bool
	findings            []Finding
	// awaitsLookup is set once a value that decides what else is valid has turned out to be a placeholder.
	awaitsLookup bool
}

// Origin says which prop a value came from.
type Origin struct {
	Field string
	// Raw is set for a value that was read out of text, or out of a CDK object. The library may misread those, and
	// such programs have deployed before, so what would be an error is a warning.
	Raw bool
}

// RawIn is the origin of a value inside the text or object of a prop.
func RawIn(field string) Origin { return Origin{field, true} }

// At returns the origin of a part.
func (o Origin) At(field string) Origin { return Origin{joinFields(o.Field, field), o.Raw} }

// In returns a list for a nested struct. What it is given also reaches l, under field.
func (l *List) In(field string) *List { return l.From(Origin{Field: field}) }

// From is In for any origin. Rules name the typed props, so under a raw origin only a map's key is kept of that name.
func (l *List) From(origin Origin) *List {
	return &List{parent: l, origin: origin, lenient: origin.Raw}
}

// Lenient returns a list in which errors become warnings. It is for a route by which the mistake has deployed before.
func (l *List) Lenient() *List { return &List{parent: l, lenient: true} }

// ErrorsOnly returns a list that drops warnings. It is for the props of a part that goes on to report its own.
func (l *List) ErrorsOnly() *List { return &List{parent: l, errorsOnly: true} }

// Report records a finding of a rule. When a value in an error's message holds a variable such as ${ACCOUNT}, that is
// the likely cause, and the message says so.
func (l *List) Report(rule *Rule, field, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	for _, arg := range args {
		if value, _ := arg.(string); !rule.Warning && !strings.Contains(text, Unexpanded(value)) {
			text += " " + Unexpanded(value)
		}
	}
	l.Add(Finding{ID: rule.ID, Field: field, Text: text, Warning: rule.Warning})
}

// Add records findings.
func (l *List) Add(findings ...Finding) {
	for _, f := range findings {
		if l.origin.Raw {
			f.Field = keyIn(f.Field)
		}
		if f.Warning = f.Warning || l.lenient; f.Warning && l.errorsOnly {
			continue
		}
		l.findings = append(l.findings, f)
		if l.parent != nil {
			f.Field = joinFields(l.origin.Field, f.Field)
			l.parent.Add(f)
		}
	}
}

func keyIn(field string) string {
	if at := strings.Index(field, `["`); at >= 0 {
		return field[at:]
	}
	return ""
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
			provisional.Report(LookupPending, f.Field, "%s This is checked again once the CDK CLI has done its lookups.", f.Text)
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

// Found is Props for the Findings method, which returns warnings too.
func Found[F Public, P any](props P, check func(P, *List)) []F {
	var l List
	check(nils.Plain(props), &l)
	return Convert[F](l.Findings())
}

// AddPublic records what a Findings method returned.
func AddPublic[F Public](l *List, findings []F) { l.Add(Convert[Finding](findings)...) }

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
