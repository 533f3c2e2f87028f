package cdkapp

import (
	"fmt"

	"github.com/ekskit/ekskit/internal/facts"
)

// Place returns where the construct stands among the app's facts.
func (s Site) Place() facts.Place { return s.registry.facts.At(&s.Stack.Stack, s.Path) }

// Declare makes a fact about a construct known to the rules, and to the constructs that watch for it.
func Declare[F facts.Keyed[K], K comparable](s Site, fact F) F {
	s.registry.sites[s.Path] = s
	return facts.Declare(s.Place(), fact)
}

// Context returns a context value as text, or "". cdk.json can give a number where the command line gives a string.
func (s Site) Context(key string) string {
	if value := s.Construct.Node().TryGetContext(&key); value != nil {
		return fmt.Sprint(value)
	}
	return ""
}
