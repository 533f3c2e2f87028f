package yamldoc

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/token"
)

func checkEncoding(source string) *Problem {
	number := 0
	for line := range strings.Lines(source) {
		number++
		if !utf8.ValidString(line) || strings.Contains(line, "\x00") {
			return problemf(number, Invalid, "this is not UTF-8 text. Save it as UTF-8.")
		}
		if i := strings.IndexFunc(line, isControl); i >= 0 {
			character, _ := utf8.DecodeRuneInString(line[i:])
			return problemf(number, Invalid, "this line has the control character %U, which YAML forbids. Remove it.", character)
		}
	}
	return nil
}

func isControl(r rune) bool {
	return r < ' ' && r != '\t' && r != '\n' && r != '\r' || r >= 0x7f && r < 0xa0 && r != 0x85
}

var (
	parserError   = regexp.MustCompile(`^(?s)yaml: (?:line (\d+): )?(.*)`)
	unknownAnchor = regexp.MustCompile(`^unknown anchor '(.*)' referenced`)
	tabIndent     = regexp.MustCompile(`^[ -]*\t\s*\S`)
	twoTags       = regexp.MustCompile(`(^|\s)!\w+ +!\w`)
	quoted        = regexp.MustCompile(`"[^"]*"|'[^']*'|(^|\s)#\s.*`)
)

const (
	noBreakSpace   = "this line has a no-break space, as text from a web page may. Type a plain space."
	unquotedBraces = "{{ begins a map in YAML, and no template is expanded here. Write the value, or put it in quotes."
)

// causes has the parser's complaints in plain words.
var causes = []struct{ complaint, cause string }{
	{"mapping values are not allowed", "a colon stands where no key can. Check the indentation, and put a value that holds a colon in quotes."},
	{"could not find expected ':'", "a key has no colon and space after it. Add them, or indent the line if it continues a value."},
	{"',' or '}'", "a { is not closed, or a comma is missing. Check the braces from this line on."},
	{"',' or ']'", "a [ is not closed, or a comma is missing. Check the brackets from this line on."},
	{"unexpected end of stream", "a quote is not closed. Close it."},
	{"escape", "a backslash in double quotes begins no known escape. Double it, or use single quotes."},
	{"hexdecimal", "a backslash in double quotes begins no known escape. Double it, or use single quotes."},
	{"cannot start any token", "a value begins with a character that YAML reserves, such as @, % or `. Put the value in quotes."},
	{"alphabetic or numeric", "a value begins with * or &, which mark aliases and anchors. Put the value in quotes."},
	{"exceeded max depth", "it is nested thousands of levels deep. Check that it is the right text."},
	{"", "its structure breaks here. Check the indentation, brackets and quotes from this line on."},
}

// explain finds the cause behind an error of the parser.
func explain(source string, err error, dialect *Dialect) *Problem {
	line, complaint := 1, err.Error() // the parser names no line for the first
	if match := parserError.FindStringSubmatch(complaint); match != nil {
		number, _ := strconv.Atoi(match[1])
		line, complaint = max(number, 1), match[2]
	}
	if match := unknownAnchor.FindStringSubmatch(complaint); match != nil {
		before, _, _ := strings.Cut(source, "*"+match[1])
		return problemf(1+strings.Count(before, "\n"), Invalid, "*%.80s is an alias, and no anchor above it has that name. Add the anchor, or put the value in quotes.", match[1])
	}
	if problem := suspectNear(source, line, strings.Contains(complaint, "',' or"), dialect); problem != nil {
		return problem
	}
	i := 0
	for !strings.Contains(complaint, causes[i].complaint) {
		i++
	}
	return problemf(line, Invalid, "this is not YAML or JSON: %s", causes[i].cause)
}

// suspectNear looks for a well-known mistake around a line, since the parser may name a neighbour. Inside brackets it
// names the line that opens them.
func suspectNear(source string, near int, inBrackets bool, dialect *Dialect) *Problem {
	isJSON := strings.HasPrefix(strings.TrimSpace(source), "{")
	number := 0
	for line := range strings.Lines(source) {
		if number++; number < near-1 {
			continue
		} else if number > near+2 && (!inBrackets || number > near+100) {
			break
		}
		bare := quoted.ReplaceAllString(line[:min(len(line), 4096)], "")
		switch why := check.Unexpanded(bare); {
		case tabIndent.MatchString(line) && !isJSON:
			return problemf(number, Invalid, "this line is indented with a tab, which YAML forbids. Use spaces.")
		case strings.Contains(bare, "\u00a0"):
			return problemf(number, Invalid, noBreakSpace)
		case strings.HasPrefix(line, "```"):
			return problemf(number, Invalid, "this line is a Markdown fence. Remove it.")
		case strings.HasPrefix(strings.TrimSpace(line), "//"):
			return problemf(number, Invalid, "neither YAML nor JSON has comments that begin with //. Remove this one, or begin it with #.")
		case token.Only(bare), inBrackets && token.In(bare):
			return problemf(number, Invalid, "a CDK token stands here without quotes. It can only be a value or part of one: put that value in quotes.")
		case dialect.isTemplate && twoTags.MatchString(bare):
			return problemf(number, Invalid, "a value cannot have two tags. Write the outer function in full, as in Fn::Base64: !Sub.")
		case dialect.isTemplate && inBrackets && strings.Contains(bare, "${"):
			return problemf(number, Invalid, "${ stands between brackets without quotes. Put the value in quotes.")
		case why != "" && inBrackets && !dialect.isTemplate:
			return problemf(number, Invalid, "%s", why)
		case strings.Contains(bare, "{{") && !token.In(bare):
			return problemf(number, Invalid, unquotedBraces)
		}
	}
	return nil
}

var fileName = regexp.MustCompile(`^\S+\.(ya?ml|json)$`)

// NotAMap explains a document that should have been a map of keys and values.
func (n Node) NotAMap() *Problem {
	line, written := n.Line(), n.Text()
	switch unexpanded := n.Unexpanded(); {
	case n.Kind() == List:
		return problemf(line, Invalid, "the text is a list. Give a map of keys and values, without a dash or [ in front.")
	case unexpanded != nil:
		return problemf(line, Invalid, "%s", unexpanded.Text)
	case strings.Contains(written, ":\u00a0"):
		return problemf(line, Invalid, noBreakSpace)
	case fileName.MatchString(written):
		return problemf(line, Invalid, "%.80q is the name of a file. Read the file, and give its text.", written)
	}
	return problemf(line, Invalid, "the text is the single value %.80q. Give a map of keys and values, each as key: value with a space after the colon.", written)
}
