// Package effects_test edits each prop in turn, and requires of the comparison the effect that the prop's comment states.
package effects_test

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/internal/cfnspec"
	"github.com/ekskit/ekskit/test/changes"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

func TestMain(m *testing.M) {
	// The validator is the largest cost of a small app, and test/synth runs it.
	if err := os.Setenv("CDK_VALIDATION", "false"); err != nil {
		panic(err)
	}
	jsii.Close() // so that it reads the environment again
	st.Main(m)
}

var edits = slices.Concat(
	clusterEdits, networkEdits, importEdits, nodegroupEdits, selfManagedEdits, fargateEdits, autoModeEdits, roleEdits, workloadEdits,
	controllerEdits, addonEdits, kubectlEdits, stackEdits, pinEdits,
)

func TestEveryStatedEffectHasACase(t *testing.T) {
	props, tried := readProps(t), map[string][]effect{}
	for _, e := range edits {
		name := propAt(t, e.path)
		require.Contains(t, props, name, "%s is not a prop", e.path)
		if e.does.quote == "" {
			tried[name] = append(tried[name], e.does.effect)
		}
		for _, quote := range []string{e.does.quote, e.undoing.quote} {
			assert.Contains(t, props[name].comment+props[name].typeComment, quote, "a case of %s quotes an exception that its comment does not make", name)
		}
	}
	for name, p := range props {
		stated := statedEffects(p.comment)
		assert.True(t, p.isGroup || len(stated) > 0, "%s states no effect", name)
		assert.Equal(t, stated, distinct(tried[name]), "%s needs a case for each effect that it states, and for no other: %s", name, p.comment)
	}
}

func TestEveryEditHasItsEffect(t *testing.T) {
	assemblies := map[string]st.Assembly{} // most cases start from the same few apps
	synth := func(sub *testing.T, settings []setting) st.Assembly {
		key := fmt.Sprintf("%#v", settings)
		if _, done := assemblies[key]; !done {
			app := st.App(t) // its folder outlives the case
			define(app, settings)
			assemblies[key] = st.Synth(sub, app)
		}
		return assemblies[key]
	}
	for _, e := range slices.Concat(edits, appWideEdits) {
		t.Run(propAt(t, e.path)+"/"+string(e.does.effect), func(t *testing.T) {
			before, after := synth(t, e.before), synth(t, slices.Concat(e.before, e.changes, []setting{e.setting}))
			same := maps.EqualFunc(before.Templates, after.Templates, func(a, b st.Template) bool { return a.Text == b.Text })
			require.Equal(t, e.onlyValidation, same, "whether the templates stay the same")
			e.does.check(t, "the edit", before, after)
			if e.undoing.effect != "" {
				e.undoing.check(t, "undoing the edit", after, before)
			}
		})
	}
}

func (o outcome) check(t *testing.T, deploy string, before, after st.Assembly) {
	t.Helper()
	findings, err := changes.Compare(before.Dir, after.Dir)
	require.NoError(t, err)
	if unmet := o.unmet(findings); unmet != "" {
		t.Errorf("%s must raise %s, but raises %v", deploy, unmet, findings)
	}
	if o.effect == isReplaced && o.silent {
		assert.True(t, changesCreateOnly(before, after), "%s must replace a resource", deploy)
	}
}

func changesCreateOnly(before, after st.Assembly) bool {
	for stack, template := range before.Templates {
		for id, old := range template.Resources {
			updated, stays := after.Templates[stack].Resources[id]
			if stays && slices.ContainsFunc(cfnspec.Of(old.Type).CreateOnly, func(path string) bool { return old.JSON(path) != updated.JSON(path) }) {
				return true
			}
		}
	}
	return false
}
