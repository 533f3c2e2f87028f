package nils_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ekskit/ekskit/internal/nils"
)

type props struct {
	Value  fmt.Stringer
	List   []fmt.Stringer
	Nested *props
	ByName map[string]props
	hidden fmt.Stringer
}

func holding(value fmt.Stringer) props {
	inner := props{Value: value, List: []fmt.Stringer{new(strings.Builder), value}}
	return props{Value: value, List: inner.List, Nested: &inner, ByName: map[string]props{"a": inner, "b": {}}}
}

func TestPlainReachesEveryPlaceAndLeavesTheOriginal(t *testing.T) {
	var typed *strings.Builder
	given := holding(typed)
	assert.Equal(t, holding(nil), nils.Plain(given))
	assert.Equal(t, holding(typed), given)
	assert.NotEqual(t, holding(nil), given, "the comparison tells the two kinds of nil apart")
	assert.Equal(t, props{hidden: typed}, nils.Plain(props{hidden: typed}))
}

func TestIsAndIsEmpty(t *testing.T) {
	filled := new(strings.Builder)
	filled.WriteString("a")
	for _, test := range []struct {
		value        fmt.Stringer
		isNil, empty bool
	}{{nil, true, true}, {(*strings.Builder)(nil), true, true}, {new(strings.Builder), false, true}, {filled, false, false}} {
		assert.Equal(t, test.isNil, nils.Is(test.value))
		assert.Equal(t, test.empty, nils.IsEmpty(test.value))
	}
}
