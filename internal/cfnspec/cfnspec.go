// Package cfnspec says, for each resource type, which changes make CloudFormation replace a resource and which
// properties must be unique. The data is generated from CloudFormation's schemas.
package cfnspec

import (
	_ "embed"
	"strings"
	"sync"
)

// Type is what the schema says about one resource type. Properties are dotted paths, in which * stands for each
// element of a list.
type Type struct {
	// Known is false for a type that the data lacks. Any change to such a resource may replace it.
	Known bool
	// CreateOnly properties replace the resource when they change, and Conditional ones may.
	CreateOnly, Conditional []string
	// Unique lists the properties that no two resources share in full. One that ends in ? may be absent.
	Unique []string
	// RefProperty is the property or attribute whose value Ref returns, if there is one.
	RefProperty string
	// DeletesFirst is set when a replacement deletes the old resource before it creates the new one.
	DeletesFirst bool
}

//go:embed types.tsv
var table string

var types = sync.OnceValue(func() map[string]Type {
	all := map[string]Type{}
	for line := range strings.Lines(table) {
		if cells := strings.Split(strings.TrimRight(line, "\r\n"), "\t"); len(cells) > 1 {
			all[cells[0]] = Type{true, strings.Fields(cells[1]), strings.Fields(cells[2]), strings.Fields(cells[3]), cells[4], cells[5] == "delete_then_create"}
		}
	}
	return all
})

// Of returns the data of a type such as AWS::EKS::Cluster.
func Of(name string) Type { return types()[name] }
