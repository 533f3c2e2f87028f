package cfn

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/ekskit/ekskit/internal/text"
)

// An unknown part of a text is a placeholder of bounded size, so that text can be joined and parsed around it.
// The marks are Unicode noncharacters, and the evaluator takes them out of what a template says.
const (
	// anyShape opens a value that may be a list, or text with any delimiter in it.
	anyShape = "\uFDD0"
	// oneID opens an id, name or ARN, which has no comma.
	oneID   = "\uFDD1"
	closing = "\uFDD2"
)

var (
	placeholder = regexp.MustCompile("[" + anyShape + oneID + "]([^#]*)#[0-9a-f]*" + closing)
	marks       = strings.NewReplacer(anyShape, `\uFDD0`, oneID, `\uFDD1`, closing, `\uFDD2`)
)

func hasPlaceholder(s string) bool { return strings.Contains(s, closing) }

// unknown stands for a value that its label and inputs decide.
func unknown(opening, label string, inputs ...Value) Value {
	all := []Value{TextOf(label)}
	for _, input := range inputs {
		all = append(all, ListOf(input)) // an absent input keeps its place
	}
	shown := strings.Map(func(r rune) rune {
		if r <= ' ' || r > '~' || strings.ContainsRune(`"\#,`, r) {
			return -1
		}
		return r
	}, text.Cut(Readable(label), 160))
	return TextOf(opening + shown + "#" + ListOf(all...).Digest() + closing)
}

// either is the result of an Fn::If whose test is unknown.
func either(test, then, otherwise Value) Value {
	if then.Equal(otherwise) {
		return then
	}
	result := unknown(anyShape, "Fn::If", test, then, otherwise)
	result.choice = &choice{test, then, otherwise}
	result.size.add(then)
	result.size.add(otherwise)
	return result
}

// Readable writes each placeholder in a text as ${what it stands for}.
func Readable(s string) string {
	if !hasPlaceholder(s) {
		return s
	}
	return placeholder.ReplaceAllString(s, "$${${1}}")
}

// Fill replaces each placeholder in a text for which known has a value. The keys are the Strings of Unknown values.
func Fill(s string, known map[string]string) Value {
	if whole, isKnown := known[s]; isKnown {
		return TextOf(whole)
	}
	return TextOf(placeholder.ReplaceAllStringFunc(s, func(part string) string { return cmp.Or(known[part], part) }))
}

// Without returns a text with its placeholders left out.
func Without(s string) string { return placeholder.ReplaceAllString(s, "") }
