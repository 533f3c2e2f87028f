package cfn

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/token"
)

// Flatten returns JSON in which each CloudFormation function has become text. What is only known at deploy time is a
// token, so that rules treat it as they do one in a prop.
func Flatten(raw json.RawMessage) json.RawMessage {
	var tree any
	if json.Unmarshal(raw, &tree) != nil {
		return nil
	}
	flat, _ := json.Marshal(flatten(tree)) // it came from JSON
	return flat
}

func flatten(node any) any {
	switch node := node.(type) {
	case []any:
		for i, element := range node {
			node[i] = flatten(element)
		}
	case map[string]any:
		for key, element := range node {
			if node[key] = flatten(element); len(node) == 1 && check.IsFunctionKey(key) {
				return call(key, node[key])
			}
		}
	}
	return node
}

var substitution = regexp.MustCompile(`\$\{[^!}][^}]*\}`)

func call(function string, argument any) string {
	text, _ := argument.(string)
	list, _ := argument.([]any)
	switch {
	case function == "Ref":
		return reference("Ref", text)
	case function == "Fn::GetAtt" && len(list) == 2:
		return reference("Ref", fmt.Sprint(list[0], ".", list[1]))
	case function == "Fn::ImportValue" && token.Literal(text) != "":
		return reference("Import", text)
	case function == "Fn::Base64":
		return base64.StdEncoding.EncodeToString([]byte(text))
	case function == "Fn::Sub" && len(list) > 0:
		return call(function, list[0])
	case function == "Fn::Sub":
		return strings.ReplaceAll(substitution.ReplaceAllLiteralString(text, token.Unknown), "${!", "${")
	case function == "Fn::Join" && len(list) == 2:
		if parts, isList := list[1].([]any); isList {
			texts := make([]string, len(parts))
			for i, part := range parts {
				texts[i] = fmt.Sprint(part)
			}
			return strings.Join(texts, fmt.Sprint(list[0]))
		}
	}
	return token.Unknown
}

func reference(kind, target string) string { return "${Token[" + kind + ":" + target + "]}" }

var referenceToken = regexp.MustCompile(`^\$\{Token\[Ref:(\w+)[.\w]*\]\}$`)

// LogicalID returns the resource that a flattened Ref or Fn::GetAtt refers to, or "".
func LogicalID(flattened string) string {
	if match := referenceToken.FindStringSubmatch(flattened); match != nil {
		return match[1]
	}
	return ""
}
