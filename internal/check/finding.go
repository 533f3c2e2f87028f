package check

import (
	"fmt"
	"strings"
)

// Finding is one case of a rule.
type Finding struct {
	ID      string
	Path    string // of the construct; empty without an app
	Field   string // path of the prop, such as Scaling.Min; may be empty
	Text    string // the value, the cause and the fix
	Warning bool
}

// Message is the finding without its path and id.
func (f Finding) Message() string {
	if f.Field == "" {
		return f.Text
	}
	return f.Field + ": " + f.Text
}

func (f Finding) Error() string {
	if f.Path == "" {
		return f.Message() + " [" + f.ID + "]"
	}
	return f.Path + ": " + f.Message() + " [" + f.ID + "]"
}

// Public is satisfied by Finding and by its twin in package findings, which this package cannot import.
type Public interface {
	~struct {
		ID      string
		Path    string
		Field   string
		Text    string
		Warning bool
	}
}

// Convert turns findings of one type into the other.
func Convert[To, From Public](findings []From) (converted []To) {
	for _, finding := range findings {
		converted = append(converted, To(finding))
	}
	return converted
}

// Problems is the errors of a whole app, as one error.
type Problems []Finding

func (p Problems) Error() string {
	lines := []string{fmt.Sprintf("ekskit found %d problems:", len(p))}
	if len(p) == 1 {
		lines[0] = "ekskit found 1 problem:"
	}
	for _, finding := range p {
		lines = append(lines, "  "+finding.Error())
	}
	return strings.Join(lines, "\n")
}

// Findings returns the findings in an error, however it was wrapped or joined.
func Findings(err error) (findings []Finding) {
	switch err := err.(type) { //nolint:errorlint // this is the walk of the error's tree
	case Finding:
		return []Finding{err}
	case Problems:
		return err
	case interface{ Unwrap() error }:
		return Findings(err.Unwrap())
	case interface{ Unwrap() []error }:
		for _, part := range err.Unwrap() {
			findings = append(findings, Findings(part)...)
		}
	}
	return findings
}
