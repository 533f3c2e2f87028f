// Package report prints the findings of a comparison for a command, and decides its exit code.
package report

import (
	"errors"
	"flag"
	"io"

	"github.com/ekskit/ekskit/internal/hazards"
	"github.com/ekskit/ekskit/test/changes"
)

// Options holds the flags of a report. The zero value prints text and accepts nothing.
type Options struct {
	accepted acceptances
	strict   bool
	render   func(report) string
}

var formats = map[string]func(report) string{"text": report.text, "json": report.json, "markdown": report.markdown}

// Register adds -accept, -format and -strict to a command's flags.
func (o *Options) Register(flags *flag.FlagSet) {
	flags.Var(&o.accepted, "accept", "a `finding` that is meant, and does not set the exit code; repeat the flag or use commas for more")
	flags.BoolVar(&o.strict, "strict", false, "also exit with 1 for a warning that is not accepted")
	flags.Func("format", "the `form` of the output: text (the default), json or markdown", func(name string) error {
		if o.render = formats[name]; o.render == nil {
			return errors.New("give text, json or markdown")
		}
		return nil
	})
}

// Write prints the findings, and reports whether one of them blocks the deploy.
func (o *Options) Write(w io.Writer, findings []changes.Finding) (blocked bool, err error) {
	r, render := o.judge(findings), o.render
	if render == nil {
		render = report.text
	}
	_, err = io.WriteString(w, render(r))
	return r.blocking > 0, err
}

type report struct {
	entries            []entry
	unused             []string
	blocking, accepted int
}

type entry struct {
	changes.Finding
	accepted, blocking bool
}

func (o *Options) judge(findings []changes.Finding) report {
	accepted, unused := o.accepted.match(findings)
	r := report{unused: unused}
	for i, finding := range findings {
		e := entry{Finding: finding, accepted: accepted[i]}
		if e.accepted {
			r.accepted++
		} else if e.blocking = finding.Blocks() || finding.Severity == changes.Severity(hazards.NotChecked) || o.strict; e.blocking {
			r.blocking++
		}
		r.entries = append(r.entries, e)
	}
	return r
}
