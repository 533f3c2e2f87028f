package synthtest

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Template is a CloudFormation template.
type Template struct {
	Text       string `json:"-"`
	Parameters map[string]struct{ Type, Default string }
	Resources  map[string]Resource
	Outputs    map[string]struct {
		Value  any
		Export struct{ Name string }
	}
}

// Resource is a resource of a template.
type Resource struct {
	ID             string `json:"-"`
	Type           string
	Properties     map[string]any
	DependsOn      []string
	DeletionPolicy string
}

// ReadTemplate reads a template file.
func ReadTemplate(t testing.TB, path string) Template {
	t.Helper()
	raw, err := os.ReadFile(path)
	require.NoError(t, err)
	template := Template{Text: string(raw)}
	require.NoError(t, json.Unmarshal(raw, &template))
	for id, resource := range template.Resources {
		resource.ID = id
		resource.Properties, _ = template.flatten(resource.Properties).(map[string]any)
		template.Resources[id] = resource
	}
	return template
}

// flatten writes CloudFormation's functions as text: ${Name}, ${Name.Attribute}, ${import:name} and ${ssm:name}.
func (t Template) flatten(node any) any {
	switch value := node.(type) {
	case []any:
		flat := make([]any, len(value))
		for i, element := range value {
			flat[i] = t.flatten(element)
		}
		return flat
	case map[string]any:
		flat := map[string]any{}
		for key, element := range value {
			flat[key] = t.flatten(element)
			if key == "Ref" || strings.HasPrefix(key, "Fn::") && key != "Fn::If" {
				return t.functionText(key, flat[key])
			}
		}
		return flat
	default:
		return node
	}
}

func (t Template) functionText(name string, argument any) string {
	list, _ := argument.([]any)
	switch name {
	case "Ref":
		if parameter := t.Parameters[fmt.Sprint(argument)]; strings.HasPrefix(parameter.Type, "AWS::SSM::") {
			return "${ssm:" + parameter.Default + "}"
		}
		return fmt.Sprintf("${%v}", argument)
	case "Fn::GetAtt":
		return fmt.Sprintf("${%v.%v}", list[0], list[1])
	case "Fn::ImportValue":
		return fmt.Sprintf("${import:%v}", argument)
	case "Fn::Base64":
		return fmt.Sprint(argument)
	case "Fn::Join":
		if parts, ok := list[1].([]any); ok {
			return strings.Join(texts(parts), fmt.Sprint(list[0]))
		}
	}
	if list == nil {
		list = []any{argument}
	}
	return strings.TrimPrefix(name, "Fn::") + "(" + strings.Join(texts(list), " ") + ")"
}

func texts(values []any) []string {
	list := make([]string, len(values))
	for i, value := range values {
		list[i] = fmt.Sprint(value)
	}
	return list
}

// All returns the resources of a type, given without its AWS:: prefix, in the order of their ids.
func (t Template) All(resourceType string) []Resource {
	var found []Resource
	for _, id := range slices.Sorted(maps.Keys(t.Resources)) {
		if strings.TrimPrefix(t.Resources[id].Type, "AWS::") == resourceType {
			found = append(found, t.Resources[id])
		}
	}
	return found
}

// One returns the only resource of a type whose id holds each of the given texts.
func (t Template) One(tb testing.TB, resourceType string, idParts ...string) Resource {
	tb.Helper()
	found := slices.DeleteFunc(t.All(resourceType), func(r Resource) bool {
		return slices.ContainsFunc(idParts, func(part string) bool { return !strings.Contains(r.ID, part) })
	})
	require.Len(tb, found, 1, "%s %v", resourceType, idParts)
	return found[0]
}

// Exports maps export names to values.
func (t Template) Exports() map[string]string {
	exports := map[string]string{}
	for _, output := range t.Outputs {
		if output.Export.Name != "" {
			exports[output.Export.Name] = fmt.Sprint(t.flatten(output.Value))
		}
	}
	return exports
}

// Published maps the names of the template's SSM parameters to their values.
func (t Template) Published() map[string]string {
	parameters := map[string]string{}
	for _, parameter := range t.All("SSM::Parameter") {
		parameters[parameter.Text("Name")] = parameter.Text("Value")
	}
	return parameters
}

// Get returns the property at a dotted path, or nil.
func (r Resource) Get(path string) any {
	var node any = r.Properties
	for step := range strings.SplitSeq(path, ".") {
		switch value := node.(type) {
		case map[string]any:
			node = value[step]
		case []any:
			i, err := strconv.Atoi(step)
			if err != nil || i >= len(value) {
				return nil
			}
			node = value[i]
		default:
			return nil
		}
	}
	return node
}

// Text returns a property as text, and "" when it is not there.
func (r Resource) Text(path string) string {
	if value := r.Get(path); value != nil {
		return fmt.Sprint(value)
	}
	return ""
}

// List returns a list property as texts. A single value counts as a list of one.
func (r Resource) List(path string) []string {
	switch value := r.Get(path).(type) {
	case nil:
		return nil
	case []any:
		return texts(value)
	default:
		return []string{fmt.Sprint(value)}
	}
}

// JSON returns a property as JSON, with the functions in it as text.
func (r Resource) JSON(path string) string {
	raw, _ := json.Marshal(r.Get(path)) // it came from JSON
	return string(raw)
}

// PropertiesJSON returns all the properties as JSON does one.
func (r Resource) PropertiesJSON() string {
	raw, _ := json.Marshal(r.Properties) // they came from JSON
	return string(raw)
}

// ComesAfter reports whether CloudFormation creates one resource after another, and so deletes it before.
func (t Template) ComesAfter(later, earlier Resource) bool {
	seen := map[string]bool{}
	var reaches func(Resource) bool
	reaches = func(r Resource) bool {
		needs := slices.Clone(r.DependsOn)
		for _, match := range reference.FindAllStringSubmatch(r.PropertiesJSON(), -1) {
			needs = append(needs, match[1])
		}
		return slices.ContainsFunc(needs, func(id string) bool {
			first := !seen[id]
			seen[id] = true
			return id == earlier.ID || first && reaches(t.Resources[id])
		})
	}
	return reaches(later)
}

var reference = regexp.MustCompile(`\$\{(\w+)[.}]`)
