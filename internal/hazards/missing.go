package hazards

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/cfn"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/contract"
)

var (
	exportMissingRule    = declare("export-missing", "Fails; a warning if another app may publish it", theDeploy, "A stack begins to read an export or output that its producer, also in sight, does not publish")
	parameterMissingRule = declare("parameter-missing", "Fails; a warning if another app may publish it", theDeploy, "A stack begins to read an SSM parameter that its cluster, also in sight, does not publish")
	clusterFirstRule     = declare("cluster-stack-first", "Warning", theDeploy, "A stack begins to use `ImportVpc`, and the cluster's deployed stack is not known to publish its values")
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
			case !published && c.plan != nil && c.plan.judgesRead(reader, read):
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
	c.notPublished(reader, read, severity, unless)
}

func missingRule(read cfn.Lookup) *Rule {
	if read.Source == cfn.FromSSM {
		return parameterMissingRule
	}
	return exportMissingRule
}

func (c *comparison) notPublished(reader *stack, read cfn.Lookup, severity Severity, unless string) {
	name, entry, _ := contract.Parse(read.Name)
	steps := "Give the cluster the subnets, zone or role that the stack asks for, or correct the import's props."
	if entry.IsOfWholeVPC() {
		steps = c.after.wholeVpcSteps(reader, name, entry)
	}
	c.report(missingRule(read), severity, place{reader, ""}, fmt.Sprintf("The stack reads %s, which the cluster %s does not publish.%s", read.Name, name, unless), steps)
}

const deployClusterFirst = "Upgrade the library in the cluster's app, and deploy the cluster's stack first."

// publishedZones is how many zones a cluster's lists for ImportVpc have, or zero when it has none.
func (s *side) publishedZones(reader *stack, cluster string) int {
	for zones := 1; zones <= contract.MaxZones; zones++ {
		if s.Parameter(reader.Stack, contract.ZoneNames.Of(zones).Name(cluster)) != nil {
			return zones
		}
	}
	return 0
}

func (s *side) wholeVpcSteps(reader *stack, cluster string, entry contract.Entry) string {
	published := s.publishedZones(reader, cluster)
	switch _, asked := entry.ZoneList(); {
	case published == 0:
		return deployClusterFirst + " Each of its node subnets needs a Zone."
	case asked == 0:
		return "Give the cluster its VpcCIDR."
	case asked != published:
		return fmt.Sprintf("Set ZoneCount to %d in ImportVpc.", published)
	}
	return "Give the cluster such a subnet in each zone, or select other subnets."
}

// newerValues reports a stack that begins to need what the first release did not publish.
func (c *comparison) newerValues() {
	for _, reader := range c.after.stacks {
		known := reader.counterpart.wholeVpcReads()
		reads := reader.wholeVpcReads()
		for _, cluster := range check.SortedKeys(reads) {
			name, read := contract.ClusterName.Name(cluster), reads[cluster]
			inSight := c.after.Export(reader.Stack, name) != nil
			switch _, readBefore := known[cluster]; {
			case readBefore || !c.before.Supply(reader.Stack, read).IsAbsent():
			case inSight && (c.before.Export(reader.Stack, name) == nil || c.after.Supply(reader.Stack, read).IsAbsent()): // a new cluster, or another finding
			default:
				c.report(clusterFirstRule, Warning, place{reader, ""},
					fmt.Sprintf("The stack begins to read %s, which the library's first release did not publish. The deploy fails until the stack of the cluster %s has it.", read.Name, cluster),
					deployClusterFirst+" `aws ssm get-parameters-by-path --recursive --path "+strings.TrimSuffix(contract.VPCRange.Name(cluster), "/cidr")+"` shows what it has.")
			}
		}
	}
}

// wholeVpcReads returns, for each cluster, the first value for ImportVpc that a stack reads. A nil stack reads none.
func (s *stack) wholeVpcReads() map[string]cfn.Lookup {
	reads := map[string]cfn.Lookup{}
	if s != nil {
		for _, read := range slices.Backward(s.Reads) {
			if cluster, entry, _ := contract.Parse(read.Name); entry.IsOfWholeVPC() {
				reads[cluster] = read
			}
		}
	}
	return reads
}
