package values

import (
	"fmt"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/text"
)

// Shape is the keys and types that a consumer takes, written as YAML. A map lists the known keys, and '*' stands for
// any key. A list has one element, the shape of all. A scalar is text, number or boolean. A key with no value takes
// anything, and so does the empty Shape.
type Shape string

var parsedShapes sync.Map

func (s Shape) tree() any {
	parsed, known := parsedShapes.Load(s)
	if !known {
		if err := yaml.Unmarshal([]byte(strings.ReplaceAll(string(s), "\t", " ")), &parsed); err != nil {
			panic(err) // shapes are compiled in
		}
		parsedShapes.Store(s, parsed)
	}
	return parsed
}

// Misfits returns the cause and the fix for each place, up to ten, where tree is not as its consumer takes it.
func (s Shape) Misfits(tree Tree, consumer string) []string {
	if s == "" || len(tree) == 0 {
		return nil
	}
	c := shapeCheck{consumer: consumer}
	c.compare(tree, s.tree(), "")
	return c.misfits[:min(len(c.misfits), maxProblems)]
}

type shapeCheck struct {
	consumer string
	misfits  []string
}

func (c *shapeCheck) compare(value, shape any, path string) {
	scalar, _ := value.(string)
	if shape == nil || IsNull(value) || IsOpaque(scalar) || len(c.misfits) >= maxProblems {
		return
	}
	switch want, got := kindOf(shape, true), kindOf(value, false); {
	case want == "text" && (got == "a number" || got == "a boolean"):
		c.add("%s reads %.120s as %v, and needs text there. Put the value in quotes.", c.consumer, path, value)
	case want != got:
		c.add("%.120s is %s, and %s needs %s there. Write it as %[4]s.", path, got, c.consumer, want)
	case got == "a list":
		for i, element := range value.([]any) {
			c.compare(element, shape.([]any)[0], check.Index(path, i))
		}
	case got == "a map":
		c.compareKeys(value.(Tree), shape.(Tree), path)
	}
}

func (c *shapeCheck) compareKeys(object, shape Tree, path string) {
	for _, key := range check.SortedKeys(object) {
		at := strings.TrimPrefix(path+"."+key, ".")
		below, known := shape[key]
		if !known {
			below, known = shape["*"]
		}
		if known || IsOpaque(key) {
			c.compare(object[key], below, at)
		} else if len(c.misfits) < maxProblems {
			c.add("%s is not known to take %.120s. %s", c.consumer, at, text.Suggest(key, check.SortedKeys(shape), "Check its spelling and its indentation."))
		}
	}
}

func (c *shapeCheck) add(format string, args ...any) {
	c.misfits = append(c.misfits, fmt.Sprintf(format, args...))
}

func kindOf(value any, isShape bool) string {
	switch value := value.(type) {
	case Tree:
		return "a map"
	case []any:
		return "a list"
	case bool:
		return "a boolean"
	case string:
		if isShape && value != "text" {
			return "a " + value
		}
		return "text"
	default:
		return "a number"
	}
}
