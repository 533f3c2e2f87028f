package yamldoc

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ekskit/ekskit/internal/text"
)

var shortForms = []string{
	"!And", "!Base64", "!Cidr", "!Condition", "!Contains", "!EachMemberEquals", "!EachMemberIn", "!Equals", "!FindInMap",
	"!GetAZs", "!GetAtt", "!GetStackOutput", "!If", "!ImportValue", "!Join", "!Length", "!Not", "!Or", "!Ref", "!RefAll",
	"!Select", "!Split", "!Sub", "!ToJsonString", "!Transform", "!ValueOf", "!ValueOfAll",
}

const orderedMap = "!!omap"

// Template returns a node of the CloudFormation dialect as encoding/json would give the same template, with each short
// form written out.
func (n Node) Template() (any, *Problem) {
	switch tag := n.Tag(); {
	case tag == "", tag == orderedMap && n.Kind() == List:
		return n.untagged()
	case !slices.Contains(shortForms, tag):
		return nil, problemf(n.line, Invalid, "%.80s is not a tag that CloudFormation reads. %s", tag,
			text.Suggest(tag, shortForms, "Give the template as it is deployed, after any tool that expands the tag."))
	}
	name := n.Tag()[1:]
	if name != "Ref" && name != "Condition" {
		name = "Fn::" + name
	}
	if n.Kind() != Scalar {
		argument, problem := n.untagged()
		return map[string]any{name: argument}, problem
	}
	if resource, attribute, dotted := strings.Cut(n.Text(), "."); dotted && name == "Fn::GetAtt" {
		return map[string]any{name: []any{resource, attribute}}, nil
	}
	return map[string]any{name: n.Text()}, nil
}

func (n Node) untagged() (any, *Problem) {
	switch {
	case n.Kind() == Map, n.Tag() == orderedMap:
		entries, problem := n.templateEntries()
		object := make(map[string]any, len(entries))
		for i := 0; i < len(entries) && problem == nil; i++ {
			object[entries[i].Key], problem = entries[i].Template()
		}
		return object, problem
	case n.Kind() == List:
		var problem *Problem
		list := make([]any, n.Len())
		for i := 0; i < len(list) && problem == nil; i++ {
			list[i], problem = n.Item(i).Template()
		}
		return list, problem
	}
	return n.templateScalar(), nil
}

// templateEntries keeps the last of a repeated key, as JSON and the AWS CLI do.
func (n Node) templateEntries() (entries []Entry, first *Problem) {
	report := func(key string, problem *Problem) {
		// CloudFormation calls the outcome of a repeated section undefined.
		if problem.Severity == Repeated && n.isRoot {
			problem = problemf(problem.Line, Invalid, "the section %.80s %s", key, problem.Text)
		}
		if first == nil && problem.Severity == Invalid {
			first = problem
		}
	}
	if n.Tag() != orderedMap {
		entries = n.Entries(report)
		return entries, first
	}
	n.fromCLI = true
	for i := range n.Len() {
		if n.Item(i).Kind() != Map {
			return nil, problemf(n.Item(i).line, Invalid, "this item of an ordered map has no key. Download the template again.")
		}
		entries = append(entries, n.Item(i).Entries(report)...)
	}
	return entries, first
}

func (n Node) templateKey() string {
	switch value := n.templateScalar().(type) {
	case bool:
		return strconv.FormatBool(value)
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case string:
		return value
	}
	return n.Text()
}

// LineOf returns the line of the key at a path in a template, or that of the last key on the way that exists.
func (n Node) LineOf(path ...string) int {
	line := n.line
	for _, key := range path {
		entries, _ := n.templateEntries() // Template reports the problem
		i := slices.IndexFunc(entries, func(e Entry) bool { return e.Key == key })
		if i < 0 {
			break
		}
		n, line = entries[i].Node, entries[i].KeyLine
	}
	return line
}

// Weight returns about how many bytes the node takes as indented JSON, with its aliases written out.
func (n Node) Weight() int { return weight(n.raw) }

func weight(raw *yaml.Node) int {
	if raw.Alias != nil {
		raw = raw.Alias
	}
	const indentAndPunctuation = 16
	sum := len(raw.Value) + indentAndPunctuation
	for _, child := range raw.Content {
		sum += weight(child)
	}
	return sum
}
