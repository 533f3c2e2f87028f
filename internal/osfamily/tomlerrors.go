package osfamily

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/token"
)

var (
	tomlString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'[^']*'|#\s.*`)
	yamlPair   = regexp.MustCompile(`^\s*[\w.-]+:(\s|$)`)
)

const mimeForBottlerocket = "is a MIME document, and Bottlerocket takes only TOML. Give its settings, with a bootstrap container for commands."

// explainTOML gives the cause of a parser's error and the fix, without the parser's Go types.
func explainTOML(source string, err error) string {
	if token.Only(source) {
		return "the whole text is a CDK token, so it cannot be read at synthesis. Give the TOML itself, with tokens only inside its strings."
	}
	where, bare := "", ""
	if positioned, ok := errors.AsType[*toml.DecodeError](err); ok {
		number, _ := positioned.Position()
		where = fmt.Sprintf("line %d: ", number)
		if lines := strings.Split(source, "\n"); number >= 1 && number <= len(lines) {
			bare = tomlString.ReplaceAllString(lines[number-1], "")
		}
	}
	_, value, _ := strings.Cut(bare, "=")
	switch complaint, why := strings.ReplaceAll(err.Error(), "toml: ", ""), check.Unexpanded(strings.TrimSpace(value)); {
	case mimeHeader.MatchString(strings.TrimSpace(source)):
		return mimeForBottlerocket
	case shellLike.MatchString(source):
		return "is a shell script, and Bottlerocket has no shell. Give TOML settings, with a bootstrap container for commands."
	case token.In(bare):
		return where + "a CDK token can only stand inside a string. Put it in quotes."
	case why != "":
		return where + why
	case yamlPair.MatchString(bare):
		return where + "this is YAML, and Bottlerocket takes TOML. Write key = value, under a header such as [settings.kubernetes]."
	case strings.Contains(complaint, "strconv."):
		return where + "this number is malformed or too large. Correct it, or put it in quotes."
	case strings.Contains(complaint, "cannot store"):
		return where + "this key is both a value and a table or list. Keep one of the two."
	default:
		return fmt.Sprintf("%s%.200s. Give valid TOML.", where, complaint)
	}
}

// firstUnexpanded returns a one-line setting that holds a variable, other than a container's commands, or "".
func firstUnexpanded(value any) string {
	var children []any
	switch value := value.(type) {
	case string:
		if !strings.Contains(value, "\n") && check.Unexpanded(value) != "" {
			return value
		}
	case []any:
		children = value
	case table:
		for _, key := range check.SortedKeys(value) {
			if !strings.HasPrefix(key, "command") {
				children = append(children, value[key])
			}
		}
	}
	for _, child := range children {
		if found := firstUnexpanded(child); found != "" {
			return found
		}
	}
	return ""
}
