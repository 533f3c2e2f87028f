// Package spec describes what a user asks for in plain Go, whichever props, text or CDK objects said it. Rules judge
// specs, and builders turn them into resources. Fields bear the names of the props, which findings quote.
//
// What only an app can tell, such as the account or the ARN of a CDK object, is zero when props are validated alone.
package spec

import (
	"cmp"
	"slices"

	"github.com/ekskit/ekskit/internal/iamdoc"
	"github.com/ekskit/ekskit/internal/token"
)

// Env is an account and a region. Each is empty when it is only known at deploy time.
type Env struct{ Account, Region string }

// Partition is the region's partition, or "" when the region is not known.
func (e Env) Partition() string {
	if e.Region == "" {
		return ""
	}
	return iamdoc.Partition(e.Region)
}

// String describes the account and region for a message.
func (e Env) String() string {
	return cmp.Or(e.Account, "any account") + "/" + cmp.Or(e.Region, "any region")
}

// MayEqual is false when the accounts or the regions are known to differ.
func (e Env) MayEqual(other Env) bool {
	return !token.Differ(e.Account, other.Account) && !token.Differ(e.Region, other.Region)
}

// Equals is true only when the account and the region are known.
func (e Env) Equals(other Env) bool { return e == other && e.Account != "" && e.Region != "" }

// Ref is a pair of props such as Key and KeyArn.
type Ref struct {
	ARN       string
	IsObject  bool
	ObjectARN string
}

// Given reports whether either prop is set.
func (r Ref) Given() bool { return r.IsObject || r.ARN != "" }

// Value returns the ARN, whichever prop gave it.
func (r Ref) Value() string { return cmp.Or(r.ObjectARN, r.ARN) }

// Object is an element of a list of CDK objects.
type Object struct {
	Nil bool
	ID  string // or ARN
}

// SecurityGroups is the props SecurityGroups and SecurityGroupIDs.
type SecurityGroups struct {
	Objects []Object
	IDs     []string
}

// All returns the id of each group once.
func (g SecurityGroups) All() []string { return Distinct(append(idsOf(g.Objects), g.IDs...)) }

func idsOf(objects []Object) (ids []string) {
	for _, object := range objects {
		if object.ID != "" {
			ids = append(ids, object.ID)
		}
	}
	return ids
}

// Distinct drops repeats and keeps the order.
func Distinct(values []string) (kept []string) {
	for _, value := range values {
		if !slices.Contains(kept, value) {
			kept = append(kept, value)
		}
	}
	return kept
}

// FirstNonEmpty returns a copy of the first list that has an element.
func FirstNonEmpty[T any](lists ...[]T) []T {
	for _, list := range lists {
		if len(list) > 0 {
			return slices.Clone(list)
		}
	}
	return nil
}

// Strings converts the values of an enum.
func Strings[T ~string](values []T) (converted []string) {
	for _, value := range values {
		converted = append(converted, string(value))
	}
	return converted
}
