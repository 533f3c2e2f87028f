package effects_test

import (
	"slices"

	"github.com/ekskit/ekskit/constructs/eks"
)

var pinEdits = slices.Concat(
	in(withNewVpc, "/Cluster", pinsEdits()...),
	in(withImport, "/Import", pinsEdits()...),
	in(withAttributes, "/Attributes", pinsEdits()...),
	in(withCDKCluster, "/FromCDK", pinsEdits()...),
)

// pinsEdits goes from one file to another, which is what an update does to one.
func pinsEdits() []edit {
	const folder = "test/synth/effects/testdata/" // from the repository's cdk.json
	return []edit{
		inPlace("Pins", folder+"addons.pins.json").from(folder+"july.pins.json").given("/Addon/Name", "coredns"),
		rolls("Pins", folder+"images.pins.json").from(folder + "july.pins.json"),
		rolls("Pins", folder+"images.pins.json").from(folder+"july.pins.json").given("/Nodes", nil).given("/SelfManaged", eks.SelfManagedGroupProps{}),
	}
}
