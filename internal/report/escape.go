package report

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// CI runners obey ##[command], ##vso[command] and the like anywhere in a line of their log.
var logCommand = regexp.MustCompile(`##\w*\[`)

func withoutLogCommands(s string) string {
	return logCommand.ReplaceAllStringFunc(s, func(command string) string { return `#\u0023` + command[2:] })
}

// isHidden is true for what breaks a line, drives a terminal, reorders text or cannot be seen.
func isHidden(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) }

// Line makes users' text safe as part of one line of a terminal or a CI log. What is not safe becomes a Go escape.
func Line(s string) string {
	var line strings.Builder
	for _, r := range s {
		if isHidden(r) {
			line.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			line.WriteRune(r)
		}
	}
	s = withoutLogCommands(line.String())
	// GitHub Actions obeys ::command:: at the start of a line, even an indented one.
	if indent, rest, found := strings.Cut(s, "::"); found && strings.TrimSpace(indent) == "" {
		return fmt.Sprintf(`%s\u003a:%s`, indent, rest)
	}
	return s
}
