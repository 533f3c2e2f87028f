package hazards

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/cfn"
	"github.com/ekskit/ekskit/internal/contract"
	"github.com/ekskit/ekskit/internal/live"
)

// outside gives a side what the templates do not say. A value with a producer in sight stays symbolic on both sides, so
// that a replacement reaches its readers. An answer that fails leaves the value unknown, and the rules report that.
func (p *plan) outside(s *side) cfn.Outside {
	return func(reader *cfn.Stack, lookup cfn.Lookup) cfn.Value {
		deployed := p.Stacks[reader.Path]
		switch lookup.Source {
		case cfn.FromParameter:
			return p.templateParameter(s, reader, lookup.Name)
		case cfn.FromZones:
			return p.zones()
		case cfn.FromStale:
			if deployed == nil || deployed.Bystander { // what is stale in a bystander is not this deploy's doing
				return cfn.Value{}
			}
			return p.staleValue(s, reader, deployed, lookup.Name)
		}
		if value := s.fromOtherSide(reader, lookup); !value.IsAbsent() {
			return value
		}
		value, _ := p.published(lookup)
		return value
	}
}

// templateParameter follows the CDK CLI, which keeps a parameter's previous value unless it is given another.
func (p *plan) templateParameter(s *side, reader *cfn.Stack, name string) cfn.Value {
	deployed := p.Stacks[reader.Path]
	if reader.Parent != "" { // it gets what its parent passes, or else the default
		return cfn.Value{}
	}
	if s.isAfter && (deployed == nil || !deployed.Bystander) {
		for _, key := range []string{reader.Name + ":" + name, reader.Path + ":" + name, name} {
			if given := p.Given[key]; given != "" {
				return cfn.TextOf(given)
			}
		}
	}
	if deployed != nil {
		if previous, has := deployed.Parameters[name]; has {
			return cfn.TextOf(previous)
		}
	}
	return cfn.Value{}
}

// zones is the result of Fn::GetAZs: the zones with a default subnet, or all if none has one.
func (p *plan) zones() cfn.Value {
	go p.Account.DefaultZones.Warm(live.All{})
	all, err := p.Account.Zones(live.All{})
	withDefault, other := p.Account.DefaultZones(live.All{})
	if err != nil || other != nil {
		return cfn.Value{}
	}
	var names []cfn.Value
	for _, zone := range all {
		if len(withDefault) == 0 || slices.Contains(withDefault, zone.Name) {
			names = append(names, cfn.TextOf(zone.Name))
		}
	}
	return cfn.ListOf(names...)
}

// staleValue is for an SSM parameter that has changed since its reader's last deploy.
func (p *plan) staleValue(s *side, reader *cfn.Stack, deployed *Deployed, name string) cfn.Value {
	was := ""
	for key, resolved := range deployed.Resolved {
		if deployed.Parameters[key] == name {
			was = resolved
		}
	}
	if was == "" {
		return cfn.Value{}
	}
	lookup := cfn.Lookup{Source: cfn.FromSSM, Name: name}
	switch is, err := p.Account.Parameter(name); {
	case err != nil:
		p.Unread = append(p.Unread, Unread{"the SSM parameter " + name, err})
	case is != nil && *is == was:
	case !s.isAfter:
		return cfn.TextOf(was)
	case s.App != nil && s.Supply(reader, lookup).Equal(s.other.Supply(reader, lookup)): // this deploy does not change it again
		return cfn.TextOf(*cmp.Or(is, &was))
	}
	return cfn.Value{}
}

// published returns what the account has for an export, a stack's output or an SSM parameter.
func (p *plan) published(lookup cfn.Lookup) (cfn.Value, error) {
	switch {
	case cfn.TextOf(lookup.Name).Kind() != cfn.Text, lookup.Source == cfn.FromStackOutput: // the output may be of another region
	case lookup.Source == cfn.FromSSM:
		value, err := p.Account.Parameter(lookup.Name)
		if value == nil {
			return cfn.Value{}, err
		}
		return cfn.TextOf(*value), nil
	case p.exporters[lookup.Name] != nil:
		return cfn.TextOf(p.exporters[lookup.Name].Exports[lookup.Name]), nil
	default:
		_, err := p.Account.Stacks(live.All{})
		return cfn.Value{}, err
	}
	return cfn.Value{}, nil
}

// judgesRead reports a value that a stack reads, and that neither a template in sight nor the account has. It returns
// false when the account cannot tell.
func (p *plan) judgesRead(reader *stack, read cfn.Lookup) bool {
	if !p.isOwn(reader) {
		return true
	}
	if read.Source == cfn.FromStackOutput || cfn.TextOf(read.Name).Kind() != cfn.Text {
		return false
	}
	noun := map[cfn.Source]string{cfn.FromExport: "export", cfn.FromSSM: "SSM parameter"}[read.Source]
	cluster, _, isContract := contract.Parse(read.Name)
	clusterExport, at := contract.ClusterName.Name(cluster), place{reader, ""}
	switch value, err := p.published(read); {
	case err != nil:
		p.Unread = append(p.Unread, Unread{"the " + noun + " " + read.Name, err})
		return false
	case !value.IsAbsent():
	case strings.HasPrefix(read.Name, "/aws/service/"):
		p.report(parameterMissingRule, Fails, at, fmt.Sprintf("The stack reads %s, which AWS does not publish in %s.", read.Name, p.Account.Region), releaseSteps)
	case !isContract:
		p.report(missingRule(read), Fails, at, fmt.Sprintf("The stack reads the %s %s, which %s does not have.", noun, short(read.Name), p.where()), "Correct the name, or deploy what publishes it first.")
	case p.exporters[clusterExport] == nil && p.after.Export(reader.Stack, clusterExport) == nil && p.after.withRef(reader, clusterKind, cluster) == nil:
		p.report(exportMissingRule, Fails, at, fmt.Sprintf("The stack uses the cluster %s, which no stack in %s publishes.", cluster, p.where()),
			"Check the cluster's name, the account and the region, and deploy the cluster's stack first.")
	default:
		p.notPublished(reader, read, Fails, "")
	}
	p.retract(at, clusterFirstRule)
	return true
}

func (p *plan) where() string { return "the account " + p.Account.ID + " in " + p.Account.Region }

// publishedValues retracts the warnings about readers that may be out of sight, since the plan has looked for them.
func (p *plan) publishedValues() {
	if _, err := p.Account.Stacks(live.All{}); err != nil {
		return
	}
	for _, s := range p.before.stacks {
		p.retract(place{s, ""}, parameterChangedRule)
	}
}

// exportChanges judges a changed or deleted export by its importers in the account.
func (p *plan) exportChanges(at place, name, happens string) {
	if !p.isOwn(at.stack) || p.Destroys { // a teardown has one finding for all of a stack's exports
		p.retract(at, exportInUseRule, exportChangedRule)
		return
	}
	p.pending = append(p.pending, func() { // the account's ids are not known before then
		if name := p.literal(name); name != "" {
			ask(p, "the stacks that import "+name, p.Account.Importers, name, func(importers []string) {
				if p.retract(at, exportInUseRule, exportChangedRule); len(importers) > 0 {
					p.exportInUse(at, name, happens, sortedSet(importers))
				}
			})
		}
	})
}

// learnValues pairs what the deployed templates leave unknown with the account's ids and outputs.
func (p *plan) learnValues() {
	p.known = map[string]string{}
	learn := func(value cfn.Value, actual string) {
		if value.Kind() == cfn.Unknown && actual != "" {
			p.known[value.String()] = actual
		}
	}
	for _, s := range p.before.stacks {
		if deployed := p.Stacks[s.Path]; deployed != nil {
			for _, r := range s.resources {
				learn(r.Ref(), deployed.Resources[r.ID])
			}
			for _, output := range s.Outputs {
				learn(output.Value(), deployed.Outputs[output.ID])
			}
		}
	}
}

// literal returns a value as the account has it, or "" for one that only the deploy will bring.
func (p *plan) literal(value string) string {
	if filled := cfn.Fill(value, p.known); filled.Kind() == cfn.Text {
		return filled.String()
	}
	return ""
}

// physicalID is that of a deployed resource, or "".
func (p *plan) physicalID(old *resource) string {
	if deployed := p.Stacks[old.stack.Path]; deployed != nil {
		return deployed.Resources[old.ID]
	}
	return ""
}
