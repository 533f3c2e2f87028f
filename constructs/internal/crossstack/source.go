// Package crossstack carries the values of a cluster or a node role to the stacks that read them, without ever changing
// the stack that has them.
package crossstack

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsssm"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/contract"
	"github.com/ekskit/ekskit/internal/facts"
)

// Mode is how a source came by its values.
type Mode int

// The modes.
const (
	// Imported has only the names of exports and parameters. Their publisher may be in this app.
	Imported Mode = iota
	// Published has the values, and its stack publishes them.
	Published
	// Given has the values, and hands them out as they are.
	Given
)

// Subject is whose values a source has.
type Subject struct {
	Cluster string
	// IsRole is set for a node role. The shared one has no ExportKey.
	IsRole    bool
	ExportKey string
}

func (s Subject) String() string {
	if s.IsRole {
		return facts.NodeRoleName{Cluster: s.Cluster, ExportKey: s.ExportKey}.String()
	}
	return "the cluster " + s.Cluster
}

// Source is the values of one cluster or node role.
type Source struct {
	Site    cdkapp.Site
	Subject Subject
	Mode    Mode
	// Invalid is set when the owner's props failed validation. It suppresses follow-on errors about missing values.
	Invalid bool
	// Prerequisites is what nodes in the same deployment wait for.
	Prerequisites []constructs.IDependable

	values  Values
	missing map[string][]string // the readers of each missing prop
}

// These stand in for a value whose absence has been reported, or that awaits a lookup. CDK's validator knows the form
// of a subnet's id.
const (
	Missing       = "missing"
	MissingSubnet = "subnet-00000000"
)

// Import returns a source that reads exports and parameters by name.
func Import(site cdkapp.Site, subject Subject) *Source { return &Source{Site: site, Subject: subject} }

// Give returns a source whose values are written into each reader's template.
func Give(site cdkapp.Site, subject Subject, values Values, valid bool) *Source {
	return &Source{Site: site, Subject: subject, Mode: Given, Invalid: !valid, values: values.withoutEmpty()}
}

// Publish writes values out as exports and parameters, and returns their source.
func Publish(site cdkapp.Site, subject Subject, values Values, valid bool) *Source {
	s := Give(site, subject, values, valid)
	s.Mode = Published
	id := func(entry contract.Entry) string { return cmp.Or(values.IDs[entry], entry.Key) }
	scope := constructs.NewConstruct(site.Construct, jsii.String("Contract"))
	for _, entry := range slices.SortedFunc(maps.Keys(s.values.Entries), func(a, b contract.Entry) int { return strings.Compare(id(a), id(b)) }) {
		name, value := entry.Name(subject.Cluster), s.Value(entry)
		if entry.Export {
			awscdk.NewCfnOutput(scope, jsii.String(id(entry)), &awscdk.CfnOutputProps{ExportName: &name, Value: &value})
		} else {
			awsssm.NewCfnParameter(scope, jsii.String(id(entry)), &awsssm.CfnParameterProps{Name: &name, Type: jsii.String("String"), Value: &value})
		}
	}
	cdkapp.Declare(site, &publication{source: s})
	return s
}

// publication lets an import find its publisher.
type publication struct {
	facts.Place
	source *Source
}

func (p *publication) Key() Subject { return p.source.Subject }

// Owner returns the source that has the values, or nil when they are in another app.
func (s *Source) Owner() *Source {
	if s.Mode != Imported {
		return s
	}
	if found := facts.First[*publication](s.Site.Place(), s.Subject); found != nil {
		return found.source
	}
	return nil
}

// Value returns a value as its owner has it, for checks. It is "" for an import.
func (s *Source) Value(entry contract.Entry) string { return s.values.Entries[entry] }

// ResolvesDirectly reports whether a reader gets the values as they are, and not through exports and parameters.
func (s *Source) ResolvesDirectly(reader cdkapp.Site) bool {
	owner := s.Owner()
	return owner != nil && (owner.Mode == Given || owner.Site.DeploysWith(reader))
}

// Variant tells apart the sources that have one name and different values, as far as the reader can see those.
func (s *Source) Variant(reader cdkapp.Site, of ...contract.Entry) cdkapp.Variant {
	variant := make(cdkapp.Variant, len(of))
	if s.ResolvesDirectly(reader) {
		for i, entry := range of {
			variant[i] = reader.Stable(s.Owner().Value(entry))
		}
	}
	return variant
}

// Await makes a resource wait for the prerequisites, where the order of stacks does not already see to it.
func (s *Source) Await(reader cdkapp.Site, resource constructs.IConstruct) {
	if owner := s.Owner(); owner != nil && len(owner.Prerequisites) > 0 && owner.Site.DeploysWith(reader) {
		resource.Node().AddDependency(owner.Prerequisites...)
	}
}
