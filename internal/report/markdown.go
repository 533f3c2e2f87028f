package report

import (
	"fmt"
	"slices"
	"strings"
)

// GitHub takes 65,536 characters in a comment. The rest is for the closing notes and for a caller's own heading.
const maxMarkdownBytes = 60_000

func (r report) markdown() string {
	var out strings.Builder
	fmt.Fprintf(&out, "**Findings: %d, blocking: %d, accepted: %d**\n", len(r.entries), r.blocking, r.accepted)
	// An accepted finding must not take the room of one that blocks.
	entries := slices.Concat(
		slices.DeleteFunc(slices.Clone(r.entries), func(e entry) bool { return e.accepted }),
		slices.DeleteFunc(slices.Clone(r.entries), func(e entry) bool { return !e.accepted }),
	)
	if cut := fill(&out, entries, entry.markdown); cut > 0 {
		fmt.Fprintf(&out, "\n**Findings left out to fit a comment: %d.** `-format text` prints them all.\n", cut)
	}
	if cut := fill(&out, r.unused, unusedMarkdown); cut > 0 {
		fmt.Fprintf(&out, "\n**Unused `-accept` entries left out to fit a comment: %d.**\n", cut)
	}
	return out.String()
}

// fill writes items until one does not fit, and returns how many are left.
func fill[T any](out *strings.Builder, items []T, render func(T) string) int {
	for i, item := range items {
		block := render(item)
		if out.Len()+len(block) > maxMarkdownBytes {
			return len(items) - i
		}
		out.WriteString(block)
	}
	return 0
}

func (e entry) markdown() string {
	heading := e.Severity.String()
	if e.accepted {
		heading += " (accepted)"
	}
	for _, name := range []string{e.Stack, e.Resource} {
		if name != "" {
			heading += " " + code(shown(name))
		}
	}
	// A label begins each line, so that users' text cannot begin a block.
	return fmt.Sprintf("\n#### %s: %s\n\n- **Cause:** %s\n- **At stake:** %s\n- **Safe way:** %s\n",
		heading, code(shown(e.ID)), prose(e.Cause), prose(string(e.AtStake)), prose(e.Steps))
}

func unusedMarkdown(accept string) string {
	return fmt.Sprintf("\n%s matches no finding. Correct or remove it.\n", code(shown("-accept "+accept)))
}
