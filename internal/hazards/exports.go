package hazards

import (
	"fmt"
	"slices"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/values"
)

var (
	exportInUseRule   = declare("export-in-use", "Fails", "An export changes or is deleted while a stack imports it")
	exportChangedRule = declare("export-changed", "Warning", "An export changes or is deleted, and no compared stack imports it")
)

func (c *comparison) exports() {
	importers := c.before.importers()
	for _, name := range check.SortedKeys(c.before.exports) {
		for _, old := range c.before.exports[name] {
			c.export(name, old, importers[old.place])
		}
	}
}

func (c *comparison) export(name string, old output, importers []*stack) {
	producer, happens := old.stack.counterpart, "goes"
	if i := slices.IndexFunc(c.after.exports[name], func(o output) bool { return o.stack == producer }); i >= 0 {
		if textOf(c.after.exports[name][i].evaluate()) == textOf(old.evaluate()) {
			return
		}
		happens = "changes"
	}
	// What is destroyed goes before its producer, but a deploy updates the producer first.
	var users []string
	for _, importer := range importers {
		if producer != nil || importer.counterpart != nil {
			users = append(users, importer.Path)
		}
	}
	switch {
	case len(users) > 0:
		c.report(exportInUseRule, Fails, old.place, fmt.Sprintf("The export %s %s while it is imported by %s.", name, happens, listed(users)),
			"Keep the export as it is, and deploy or destroy those stacks so that they no longer import it. Change it in a second deploy.")
	case producer != nil:
		c.report(exportChangedRule, Warning, old.place, fmt.Sprintf("The export %s %s. No stack here imports it, but the deploy fails if another app does.", name, happens),
			"Check with `aws cloudformation list-imports`, and move the importers first.")
	}
}

// importers maps each export to the stacks that import it.
func (s *set) importers() map[place][]*stack {
	importers := map[place][]*stack{}
	for _, reader := range s.stacks {
		eachImport(reader.Template, func(argument any) {
			export, found := nearest(reader, s.exports[textOf(reader.evaluate(argument))], stackOfOutput)
			if found && !slices.Contains(importers[export.place], reader) {
				importers[export.place] = append(importers[export.place], reader)
			}
		})
	}
	return importers
}

func eachImport(node any, visit func(argument any)) {
	switch value := node.(type) {
	case []any:
		for _, element := range value {
			eachImport(element, visit)
		}
	case values.Tree:
		for key, element := range value {
			if key == "Fn::ImportValue" {
				visit(element)
			}
			eachImport(element, visit)
		}
	}
}
