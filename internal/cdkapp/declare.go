package cdkapp

import (
	"reflect"
	"strings"

	"github.com/aws/constructs-go/constructs/v10"
)

type memoKey struct {
	kind reflect.Type
	key  string
}

// Key joins the parts of a key so that no other parts give the same one. A construct's path may hold any other separator.
func Key(parts ...string) string { return strings.Join(parts, "\x00") }

// Once returns what create returned the first time that the app was asked for this type and key.
func Once[T any](s Site, key string, create func() T) T {
	at := memoKey{reflect.TypeFor[T](), key}
	if known, ok := s.registry.memory[at].(T); ok {
		return known
	}
	value := create()
	s.registry.memory[at] = value
	return value
}

// Declared is a fact that one construct made known to the others.
type Declared[T any] struct {
	Site  Site
	Value T
}

type topic[T any] struct {
	declared []Declared[T]
	watchers []Declared[func(Declared[T])]
}

func topicOf[T any](s Site, key string) *topic[T] {
	return Once(s, key, func() *topic[T] { return &topic[T]{} })
}

// Declare makes a fact known to the constructs that deploy to the same account and region.
func Declare[T any](s Site, key string, value T) {
	t, fact := topicOf[T](s, key), Declared[T]{s, value}
	t.declared = append(t.declared, fact)
	for _, watcher := range t.watchers {
		if watcher.Site.Stack.sharesEnvironment(s.Stack) {
			watcher.Value(fact)
		}
	}
}

// Everywhere returns the facts declared so far, whatever their account and region.
func Everywhere[T any](s Site, key string) []Declared[T] { return topicOf[T](s, key).declared }

// Find returns the facts declared so far in the account and region of s.
func Find[T any](s Site, key string) []Declared[T] {
	var found []Declared[T]
	for _, fact := range Everywhere[T](s, key) {
		if fact.Site.Stack.sharesEnvironment(s.Stack) {
			found = append(found, fact)
		}
	}
	return found
}

// First returns the first fact that Find would.
func First[T any](s Site, key string) (Declared[T], bool) {
	for _, fact := range Everywhere[T](s, key) {
		if fact.Site.Stack.sharesEnvironment(s.Stack) {
			return fact, true
		}
	}
	return Declared[T]{}, false
}

// Watch calls seen for the facts that Find returns now and for those declared later, so that the order
// in which a program makes its constructs does not matter.
func Watch[T any](s Site, key string, seen func(Declared[T])) {
	for _, fact := range Find[T](s, key) {
		seen(fact)
	}
	t := topicOf[T](s, key)
	t.watchers = append(t.watchers, Declared[func(Declared[T])]{s, seen})
}

// Egress is declared under a cluster's name: the routes that its private subnets need to reach AWS.
type Egress struct{ Routes []constructs.IDependable }
