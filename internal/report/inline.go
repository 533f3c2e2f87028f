package report

import (
	"regexp"
	"strings"

	"github.com/ekskit/ekskit/internal/text"
)

const maxFieldCharacters = 2000

// Renderers give up on a code span with a long fence: GitHub's at 80 backticks.
var manyBackticks = regexp.MustCompile("`{8,}")

// shown returns one line of bounded length.
func shown(s string) string {
	s = manyBackticks.ReplaceAllStringFunc(Line(s), func(run string) string { return strings.Repeat(`\u0060`, len(run)) })
	if cut := text.Cut(s, maxFieldCharacters); cut != s {
		return cut + " …"
	}
	return s
}

// code puts a line in a code span that it cannot close.
func code(s string) string {
	fence := "`"
	for strings.Contains(s, fence) {
		fence += "`"
	}
	if strings.Trim(s, "` ") != s && strings.Trim(s, " ") != "" {
		s = " " + s + " " // a renderer strips one space from each end
	}
	return fence + s + fence
}

var (
	// A piece is a code span or a word, with the punctuation around it and the spaces after it.
	piece = regexp.MustCompile("(\\(?)(?:`([^`]+)`|([^ ]+?))(\\)?[.,;:]?(?: +|$))")
	// Other words with a digit may be references, such as GH-1 or a project's own TICKET-1.
	plainWord = regexp.MustCompile(`^(\pL+([-'/]\pL+)*'?|\d{1,6}(\.\d{1,6})*|EC2|S3|IPv[46]|…)$`)
	commitID  = regexp.MustCompile(`(?i)\b[a-f]{7,}\b`)
)

// prose keeps a sentence's code spans, and puts every word that is not plainly a word into one. Backslashes would not
// do: GitHub finds mentions, references and emoji after it has rendered the escapes, everywhere but in code.
func prose(s string) string {
	var out strings.Builder
	for _, match := range piece.FindAllStringSubmatch(shown(s), -1) {
		before, span, word, after := match[1], match[2], match[3], match[4]
		if !plainWord.MatchString(word) || commitID.MatchString(word) {
			word = code(span + word)
		}
		out.WriteString(before + word + after)
	}
	return strings.TrimRight(out.String(), " ")
}
