package hazards

import (
	"fmt"

	"github.com/ekskit/ekskit/internal/cfn"
)

var (
	exportInUseRule   = declare("export-in-use", "Fails", theDeploy, "An export changes or is deleted while a stack imports it")
	exportChangedRule = declare("export-changed", "Warning", theDeploy, "An export changes or is deleted, and no compared stack imports it")
)

func (c *comparison) exports() {
	importers := map[*cfn.Output][]*stack{}
	for _, reader := range c.before.stacks {
		for _, read := range reader.Reads {
			if export := c.before.Export(reader.Stack, read.Name); read.Source == cfn.FromExport && export != nil {
				importers[export] = append(importers[export], reader)
			}
		}
	}
	for _, producer := range c.before.stacks {
		for _, output := range producer.Outputs {
			if output.Export != "" {
				c.export(producer, output, importers[output])
			}
		}
	}
}

func (c *comparison) export(producer *stack, old *cfn.Output, importers []*stack) {
	happens := "is deleted"
	if now := producer.counterpart; now != nil {
		if updated := c.after.Export(now.Stack, old.Export); updated != nil && updated.Stack == now.Stack {
			if happens = "changes"; updated.Value().Equal(old.Value()) {
				return
			}
		}
	}
	// What is destroyed goes before its producer, but a deploy updates the producer first.
	var users []string
	for _, importer := range importers {
		if producer.counterpart != nil && !c.destroys(importer) || producer.counterpart == nil && importer.counterpart != nil {
			users = append(users, importer.Path)
		}
	}
	at := place{producer, old.ID}
	if c.plan != nil {
		c.plan.exportChanges(at, old.Export, happens)
	}
	switch {
	case len(users) > 0:
		c.exportInUse(at, old.Export, happens, users)
	case producer.counterpart != nil:
		c.report(exportChangedRule, Warning, at, fmt.Sprintf("The export %s %s. No stack here imports it, but the deploy fails if another app does.", old.Export, happens),
			"Check with `aws cloudformation list-imports`, and move the importers first.")
	}
}

func (c *comparison) exportInUse(at place, name, happens string, users []string) {
	c.report(exportInUseRule, Fails, at, fmt.Sprintf("The export %s %s while it is imported by %s.", name, happens, listed(users)),
		"Keep the export as it is, and deploy or destroy those stacks so that they no longer import it. Change it in a second deploy.")
}
