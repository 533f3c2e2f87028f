package check

import (
	"fmt"
	"regexp"
	"strings"
)

var (
	// The forms of a shell, Fn::Sub and Terraform. IAM's own have a prefix and one colon, or are ${*}, ${?} or ${$}.
	// A CDK token has brackets, and $$ is an escape.
	variable = regexp.MustCompile(`(?:^|[^$])(\$\{ ?(?:AWS::\w+|[A-Za-z_][\w.-]*(?::[-=?+][^{}]*)?) ?\})|(?:^|[^$\w])(\$[A-Z][A-Z0-9_]{2,})\b`)
	function = regexp.MustCompile(`^(?:(?:!|Fn::)(?:Sub|GetAtt|Join|ImportValue|FindInMap|Select|Split|If|Base64|GetAZs|Cidr|ToJsonString|Transform)|!Ref)(?:\s|$)`)
)

// Unexpanded returns the cause and the fix when s holds a variable such as ${BUCKET}, or begins with a CloudFormation
// function such as !Ref. Otherwise it returns "". Do not ask it about scripts, where variables are normal.
func Unexpanded(s string) string {
	if name := function.FindString(s); name != "" {
		return Function(strings.TrimSpace(name))
	}
	if strings.HasPrefix(s, "arn::") {
		return "the ARN has no partition, as when a variable was not set. Begin it with arn:aws:, or your own partition."
	}
	if !strings.Contains(s, "$") {
		return ""
	}
	for _, match := range variable.FindAllStringSubmatch(s, 8) {
		switch name := match[1] + match[2]; {
		case name == "$LATEST": // a Lambda version
		case strings.HasPrefix(name, "${AWS::"):
			return fmt.Sprintf("%.80s is a CloudFormation variable, which nothing expands here. Write the value, or in Go use a token such as awscdk.Aws_REGION().", name)
		default:
			return fmt.Sprintf("%.80s is a variable, which nothing expands here. Write the value, or expand the text first.", name)
		}
	}
	return ""
}

// Function returns the cause and the fix for a CloudFormation function, such as !Ref or Fn::Sub, in users' text.
func Function(name string) string {
	return fmt.Sprintf("%.80s is a CloudFormation function, which nothing evaluates here. Write the value, or in Go put a CDK token in its place.", name)
}

// IsFunctionKey reports whether an object with only this key is a CloudFormation function.
func IsFunctionKey(key string) bool { return key == "Ref" || strings.HasPrefix(key, "Fn::") }

// Expanded warns of a value that Unexpanded has something to say about.
func Expanded(l *List, field, value string) {
	if why := Unexpanded(value); why != "" {
		l.Report(NotExpanded, field, "%s", why)
	}
}
