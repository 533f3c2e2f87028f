package values_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ekskit/ekskit/internal/values"
	"github.com/ekskit/ekskit/internal/yamldoc"
)

func TestMergeKeepsNullAndSharesNothing(t *testing.T) {
	overrides := values.Read("a: &shared {x: 1}\nb: *shared\nc: null", yamldoc.Helm).Tree
	merged := values.Merge(values.Tree{"c": values.Tree{"x": 1}}, overrides)
	values.Merge(merged, values.Tree{"a": values.Tree{"x": 2}})
	assert.Equal(t, values.Tree{"a": values.Tree{"x": 2}, "b": values.Tree{"x": 1}, "c": nil}, merged)
	assert.Equal(t, values.Tree{"x": 1}, overrides["a"])
}

func TestYAMLQuotesTextThatLooksLikeSomethingElse(t *testing.T) {
	for _, text := range []string{"no", "Y", "off", "true", "null", "~", "", "1e3", "0123", "0x1F", "1_000", "1.10", "1:30", ".inf", "2024-01-02", "<<"} {
		assert.Equal(t, `"`+text+`": "`+text+`"`+"\n", values.YAML(values.Tree{text: text}))
	}
	assert.Equal(t, "a: null\nb: 9007199254740993\n", values.YAML(values.Read("a:\nb: 9007199254740993", yamldoc.Helm).Tree))
}
