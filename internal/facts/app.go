// Package facts holds what the constructs of one app have declared, for the rules that need more than one construct.
// A fact is a struct that embeds Place and has a typed key.
package facts

import (
	"reflect"
	"slices"
)

// App is the facts of one app. The zero value is ready to use.
type App struct {
	byType   map[reflect.Type][]Fact
	byKey    map[index][]Fact
	watchers map[index][]watcher
	count    int
}

// Fact is a pointer to a struct that embeds Place.
type Fact interface{ Where() *Place }

// Keyed is a fact that can be looked up. Its key holds within an account and region, unless it is an AccountWide.
type Keyed[K comparable] interface {
	Fact
	Key() K
}

// AccountWide is a key that may mean the same in every region.
type AccountWide interface{ IsAccountWide() bool }

type index struct {
	kind reflect.Type
	key  any
}

type watcher struct {
	from Place
	seen func(Fact)
}

// At returns the place of a construct.
func (a *App) At(stack *Stack, path string) Place {
	if a.byKey == nil {
		a.byType, a.byKey, a.watchers = map[reflect.Type][]Fact{}, map[index][]Fact{}, map[index][]watcher{}
	}
	return Place{Path: path, Stack: stack, app: a}
}

// Declare records a fact at a place.
func Declare[F Keyed[K], K comparable](at Place, fact F) F {
	app, kind := at.app, reflect.TypeFor[F]()
	app.count++
	at.order = app.count
	*fact.Where() = at
	i := index{kind, fact.Key()}
	app.byType[kind], app.byKey[i] = append(app.byType[kind], fact), append(app.byKey[i], fact)
	for _, w := range app.watchers[i] {
		if w.from.sees(fact, i.key) {
			w.seen(fact)
		}
	}
	return fact
}

// All returns every fact of a type, in the order of declaration.
func All[F Fact](app *App) []F { return typed[F](app.byType[reflect.TypeFor[F]()]) }

// Everywhere returns the facts with a key, whatever their account and region.
func Everywhere[F Keyed[K], K comparable](from Place, key K) []F {
	return typed[F](from.app.byKey[index{reflect.TypeFor[F](), key}])
}

// Find returns the facts with a key that hold where from deploys.
func Find[F Keyed[K], K comparable](from Place, key K) []F {
	return slices.DeleteFunc(Everywhere[F](from, key), func(fact F) bool { return !from.sees(fact, key) })
}

// First returns the first fact that Find would, or nil.
func First[F Keyed[K], K comparable](from Place, key K) F {
	return Nth(from, key, 1, func(F) bool { return true })
}

// Nth returns the nth of the facts that Find would and that count, or nil. It looks no further than that one.
func Nth[F Keyed[K], K comparable](from Place, key K, n int, counts func(F) bool) (none F) {
	at := index{reflect.TypeFor[F](), key}
	for _, fact := range from.app.byKey[at] {
		if from.sees(fact, at.key) && counts(fact.(F)) {
			if n--; n == 0 {
				return fact.(F)
			}
		}
	}
	return none
}

// Earlier returns the first fact with the same key if that is another one.
func Earlier[F Keyed[K], K comparable](fact F) (first F, exists bool) {
	first = First[F](*fact.Where(), fact.Key())
	return first, Fact(first) != Fact(fact)
}

// Watch calls seen for the facts that Find returns now and for those declared later, so that the order in which a
// program creates its constructs does not matter.
func Watch[F Keyed[K], K comparable](from Place, key K, seen func(F)) {
	for _, fact := range Find[F](from, key) {
		seen(fact)
	}
	i := index{reflect.TypeFor[F](), key}
	from.app.watchers[i] = append(from.app.watchers[i], watcher{from, func(fact Fact) { seen(fact.(F)) }})
}

func typed[F Fact](all []Fact) []F {
	list := make([]F, len(all))
	for i, fact := range all {
		list[i] = fact.(F)
	}
	return list
}
