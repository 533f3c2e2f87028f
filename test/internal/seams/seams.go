// Package seams holds what the tests of package snapshot replace. They are in another module, which users do not download.
package seams

import (
	"testing"

	"github.com/ekskit/ekskit/internal/hazards"
)

// The functions that package snapshot calls.
var (
	FindHazards = hazards.Find
	IsVerbose   = testing.Verbose
)
