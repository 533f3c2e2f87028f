package assembly

import (
	"fmt"
	"strings"

	"github.com/ekskit/ekskit/internal/check"
)

// origin is where a text came from.
type origin struct {
	path string
	// quoted is set for a text that the file holds as one string, so that its lines are not the file's.
	quoted bool
}

func (o origin) errorf(line int, format string, args ...any) error {
	place := o.path
	if line > 0 && o.quoted {
		place += fmt.Sprintf(", line %d of the template in it", line)
	} else if line > 0 {
		place += fmt.Sprintf(":%d", line)
	}
	return fmt.Errorf("%s: %w", place, fmt.Errorf(format, args...))
}

// document is parsed JSON or YAML.
type document struct {
	origin
	root   any
	lineOf func(path ...string) int
}

const expandFirst = "give the expanded template, which `aws cloudformation get-template --template-stage Processed` prints"

func (d document) checkShape() error {
	malformed := func(cause string, path ...string) error {
		return d.errorf(d.lineOf(path...), "not a CloudFormation template: %s; correct the file, or move it away", cause)
	}
	if Object(d.root) == nil {
		return malformed("it is not a JSON object or a YAML map")
	}
	for _, section := range []string{"Resources", "Outputs", "Parameters"} {
		entries, present := Object(d.root)[section]
		if present && Object(entries) == nil {
			return malformed(section+" is not an object", section)
		}
		for _, id := range check.SortedKeys(Object(entries)) {
			entry := Object(Object(entries)[id])
			_, typed := entry["Type"].(string)
			switch incomplete := entry == nil || section == "Resources" && !typed; {
			case incomplete && strings.HasPrefix(id, "Fn::"):
				return d.errorf(d.lineOf(section, id), "%.80s in %s is only expanded at deploy time, so what it makes cannot be compared; %s", id, section, expandFirst)
			case entry == nil:
				return malformed(fmt.Sprintf("%.80s in %s is incomplete", id, section), section, id)
			case incomplete:
				return malformed(fmt.Sprintf("%.80s in %s is incomplete without a Type", id, section), section, id)
			case entry["Properties"] != nil && Object(entry["Properties"]) == nil:
				return malformed(fmt.Sprintf("the Properties of %.80s are not an object", id), section, id, "Properties")
			}
		}
	}
	return nil
}
