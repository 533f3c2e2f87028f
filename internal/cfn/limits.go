package cfn

import "fmt"

// The limits of one App.
const (
	// MaxBytes bounds the templates' text, with every reference written out.
	MaxBytes = 128 << 20
	// MaxValues bounds the values that references, Fn::Split and documents add to those that the templates spell out.
	MaxValues = 2_000_000
	// MaxDepth bounds how deep values, and the references between them, are nested.
	MaxDepth = 10_000
)

// Err returns the limit that the App has passed, or nil. After that, its values mean nothing.
func (a *App) Err() error { return a.err }

func (a *App) refuse(s *Stack, format string, limit int) {
	if a.err == nil {
		a.err = fmt.Errorf("the stack %s cannot be evaluated: "+format, s.Path, limit)
	}
}

// spend reports whether the App is still within its limits.
func (s *Stack) spend(cost size) bool {
	const fix = "; compare fewer stacks at a time, or shorten a value that is used many times"
	a := s.app
	a.spent = size{a.spent.bytes + cost.bytes, a.spent.values + cost.values}
	switch {
	case a.spent.bytes > MaxBytes:
		a.refuse(s, "the templates pass %d MB once their references are written out"+fix, MaxBytes>>20)
	case a.spent.values > MaxValues:
		a.refuse(s, "references, manifests and settings add over %d values to the templates"+fix, MaxValues)
	}
	return a.err == nil
}
