package report_test

import (
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	renderer "github.com/yuin/goldmark/renderer/html"

	"github.com/ekskit/ekskit/internal/report"
	"github.com/ekskit/ekskit/test/changes"
)

func TestMarkdown(t *testing.T) {
	output, _ := write(t, []changes.Finding{outage, warning}, "-format", "markdown", "-accept", "cluster-removed,typo")
	assert.Equal(t, strings.ReplaceAll(`**Findings: 2, blocking: 0, accepted: 1**

#### WARNING 'live/nodes': 'nodes-rolled'

- **Cause:** Nodes go from 1.35 to 1.36 (on 'm5.large').
- **At stake:** nodes
- **Safe way:** Run 'cdk deploy --exclusively', then wait.

#### OUTAGE (accepted) 'prod' 'Cluster': 'cluster-removed'

- **Cause:** The cluster is deleted.
- **At stake:** cluster
- **Safe way:** Keep it.

'-accept typo' matches no finding. Correct or remove it.
`, "'", "`"), output)
}

func TestMarkdownFitsAComment(t *testing.T) {
	for _, s := range []string{"a", strings.Repeat("` ", 5000), strings.Repeat("😀", 10_000), strings.Repeat("\x00", 10_000)} {
		output, _ := write(t, slices.Repeat(everywhere(s), 1000), "-format", "markdown", "-accept", strings.Repeat("unused,", 2000)+"unused")
		findings, unused := strings.Count(output, "\n#### "), strings.Count(output, "matches no finding")
		assert.Less(t, len(output), 61_000)
		assert.Positive(t, findings)
		assert.Contains(t, output, fmt.Sprintf("Findings left out to fit a comment: %d.", 1000-findings))
		assert.Contains(t, output, fmt.Sprintf("entries left out to fit a comment: %d.", 2001-unused))
	}
}

var (
	codeElement = regexp.MustCompile(`<code>[^<]*</code>`)
	element     = regexp.MustCompile(`<[^>]*>`)
	// What GitHub looks for in rendered text outside code: mentions, references, commits, emoji and math.
	activeOnGitHub = regexp.MustCompile(`(?i)[@#$]|GH-\d|\b[0-9a-f]{7,}\b|:[\w+-]+:`)
)

func toHTML(t *testing.T, markdown string) string {
	t.Helper()
	var out strings.Builder
	gfm := goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote), goldmark.WithRendererOptions(renderer.WithUnsafe()))
	require.NoError(t, gfm.Convert([]byte(markdown), &out))
	return out.String()
}

// shown is one line, with long runs of backticks escaped, and cut as the manual says.
func shown(s string) string {
	s = regexp.MustCompile("`{8,}").ReplaceAllStringFunc(report.Line(s), func(run string) string { return strings.Repeat(`\u0060`, len(run)) })
	if characters := []rune(s); len(characters) > 2000 {
		return string(characters[:2000]) + " …"
	}
	return s
}

func FuzzMarkdownStaysText(f *testing.F) {
	for _, s := range hostile {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		render := func(s string) string { return toHTML(t, printed(t, "markdown", s)) }
		page := render(s)
		outsideCode := codeElement.ReplaceAllString(page, " ")
		assert.Equal(t, element.FindAllString(codeElement.ReplaceAllString(render("a"), " "), -1), element.FindAllString(outsideCode, -1), page)
		assert.NotRegexp(t, activeOnGitHub, outsideCode)

		visible := html.UnescapeString(element.ReplaceAllString(page, ""))
		withoutBackticks := strings.NewReplacer("`", "").Replace
		assert.Contains(t, visible, shown(s), "a name keeps every character")
		_, cause, _ := strings.Cut(visible, "\nCause:")
		cause, _, _ = strings.Cut(cause, "\n")
		assert.Equal(t, strings.Trim(withoutBackticks(shown(s)), " "), strings.Trim(withoutBackticks(cause), " "))
	})
}
