// Package findings gives programs the errors and warnings of this library as values, and lets their own constructs add
// to its report.
//
//	err := stacks.Synth(app)
//	for _, finding := range findings.InApp(app) {
//		log.Println(finding.ID, finding.Path, finding.Warning)
//	}
//
// Each props type also has a Findings method, which needs no app and no Node process.
package findings

import (
	"cmp"

	"github.com/aws/constructs-go/constructs/v10"

	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
)

// Finding is one error or warning.
type Finding struct {
	// ID names the check, as docs/checks.md lists it. It stays the same between releases.
	ID string
	// Path is the construct's path. It is empty for props that were validated alone.
	Path string
	// Field is the prop, such as Scaling.Min. It is empty for the construct as a whole.
	Field string
	// Text gives the value, the cause and the fix. Its wording may change between releases.
	Text string
	// Warning is false for an error, which fails synthesis.
	Warning bool
}

// String returns the finding as a line of the report.
func (f Finding) String() string { return check.Finding(f).Error() }

// InError returns the findings in an error from Validate or stacks.Synth, even a wrapped one. They are all errors.
// It returns nil for nil, and for a failure that is not this library's.
func InError(err error) []Finding { return check.Convert[Finding](check.Findings(err)) }

// InApp returns the errors of the app that holds scope, and its warnings that are not acknowledged, ordered by path.
// Call it after synthesis, whether that failed or not: some warnings need the whole app.
func InApp(scope constructs.IConstruct) []Finding {
	return check.Convert[Finding](cdkapp.Findings(cdkapp.AtAny(scope).Construct))
}

// Report adds findings about one of your own constructs or stacks to the app's report. An error fails synthesis, and is
// listed with the library's. A warning is acknowledged as ekskit:<ID>. Path is ignored, and an empty ID becomes custom.
func Report(scope constructs.IConstruct, found ...Finding) {
	cdkapp.AtAny(scope).Check(func(l *check.List) { add(l, found) })
}

// ReportAtSynthesis is Report for a check that needs the whole app. The check may run more than once. It runs
// after the library's checks, whose findings it can read with InApp.
func ReportAtSynthesis(scope constructs.IConstruct, find func() []Finding) {
	if site := cdkapp.AtAny(scope); find != nil {
		site.Last(func(l *check.List) { add(l, find()) })
	}
}

func add(l *check.List, found []Finding) {
	for _, finding := range found {
		finding.ID, finding.Text = cmp.Or(finding.ID, "custom"), cmp.Or(finding.Text, "findings.Report was given no Text.")
		l.Add(check.Finding(finding))
	}
}
