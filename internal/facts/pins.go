package facts

import "github.com/ekskit/ekskit/internal/pins"

// LackingPins is the pins of one cluster that a stack wants, and its file does not have.
type LackingPins struct {
	Place
	ClusterRef
	// Prop is the path as the user gave it.
	Prop   string
	File   *pins.File
	Wanted []pins.Key
}
