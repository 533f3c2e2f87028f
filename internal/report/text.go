package report

import (
	"fmt"
	"strings"
)

func (r report) text() string {
	var out strings.Builder
	for _, e := range r.entries {
		if e.accepted {
			out.WriteString("(accepted) ")
		}
		f := e.Finding
		f.Stack, f.Resource, f.Cause, f.Steps = Line(f.Stack), Line(f.Resource), Line(f.Cause), Line(f.Steps)
		fmt.Fprintf(&out, "%s\n\n", f)
	}
	for _, unused := range r.unused {
		fmt.Fprintf(&out, "-accept %s matches no finding. Correct or remove it.\n", Line(unused))
	}
	fmt.Fprintf(&out, "findings: %d, blocking: %d\n", len(r.entries), r.blocking)
	return out.String()
}
