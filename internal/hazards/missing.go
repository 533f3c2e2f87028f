package hazards

import (
	"fmt"

	"github.com/ekskit/ekskit/internal/cfn"
	"github.com/ekskit/ekskit/internal/contract"
)

var (
	exportMissingRule    = declare("export-missing", "Fails; a warning if another app may publish it", theDeploy, "A stack begins to read an export or output that its producer, also in sight, does not publish")
	parameterMissingRule = declare("parameter-missing", "Fails; a warning if another app may publish it", theDeploy, "A stack begins to read an SSM parameter that its cluster, also in sight, does not publish")
)

func (c *comparison) missingValues() {
	for _, reader := range c.after.stacks {
		readBefore := map[cfn.Lookup]bool{}
		if reader.counterpart != nil {
			for _, read := range reader.counterpart.Reads {
				readBefore[read] = true
			}
		}
		for _, read := range reader.Reads {
			if !c.after.Supply(reader.Stack, read).IsAbsent() {
				continue
			}
			published := !c.before.Supply(reader.Stack, read).IsAbsent()
			switch {
			case read.Source == cfn.FromStackOutput && (published || !readBefore[read]):
				c.missingOutput(reader, read)
			case read.Source == cfn.FromStackOutput, readBefore[read]: // a removal has a finding of its own
			case read.Source == cfn.FromExport && published && !c.before.stackOf[c.before.Export(reader.Stack, read.Name).Stack].isUnpaired():
				c.report(exportMissingRule, Fails, place{reader, ""}, fmt.Sprintf("The stack imports %s, which this deploy deletes.", read.Name), "Keep the export.")
			case !published:
				c.missingFromContract(reader, read)
			}
		}
	}
}

func (c *comparison) missingOutput(reader *stack, read cfn.Lookup) {
	if producer := c.after.StackNamed(reader.Stack, read.Stack); producer != nil {
		c.report(exportMissingRule, Fails, place{reader, ""}, fmt.Sprintf("The stack reads the output %s of %s, which has no such output.", read.Name, producer.Path),
			"Keep or add the output, or stop reading it.")
	}
}

func (c *comparison) missingFromContract(reader *stack, read cfn.Lookup) {
	name, entry, isContract := contract.Parse(read.Name)
	publishes := isContract && c.after.Export(reader.Stack, contract.ClusterName.Name(name)) != nil
	if !publishes && (!isContract || c.after.withRef(reader, clusterKind, name) == nil) || cfn.TextOf(read.Name).Kind() == cfn.Unknown {
		return
	}
	severity, unless := Fails, ""
	if !publishes || entry.IsOfExtraRole() {
		severity, unless = Warning, " The deploy fails unless another app publishes it."
	}
	rule := exportMissingRule
	if read.Source == cfn.FromSSM {
		rule = parameterMissingRule
	}
	c.report(rule, severity, place{reader, ""}, fmt.Sprintf("The stack reads %s, which the cluster %s does not publish.%s", read.Name, name, unless),
		"Give the cluster the subnets, zone or role that the stack asks for, or correct the import's props.")
}
