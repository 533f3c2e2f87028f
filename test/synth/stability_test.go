package synth_test

import (
	"slices"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/addons"
	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/karpenter"
	"github.com/ekskit/ekskit/constructs/kubectl"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

// A template depends on what a program declares, and not on the order of its lines or on how often it is synthesized.

// declareSoftware deals software of every tier out to some stacks, and declares it forwards or backwards.
func declareSoftware(t *testing.T, backwards bool, stackNames ...string) (awscdk.App, []constructs.Construct) {
	t.Helper()
	app := st.App(t)
	cluster := prod(st.StackIn(app, "cluster", account, "us-east-1"))
	var homes []awscdk.Stack
	for _, name := range stackNames {
		homes = append(homes, st.StackIn(app, name, account, "us-east-1"))
	}
	first := kubectl.ManifestProps{Kubectl: withKubectl(), First: true, YAML: "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: a}}"}
	steps := []func(awscdk.Stack) constructs.Construct{
		func(s awscdk.Stack) constructs.Construct { return eks.NewNodegroup(s, "Nodes", cluster, nil) },
		func(s awscdk.Stack) constructs.Construct { return kubectl.NewManifest(s, "First", cluster, &first) },
		func(s awscdk.Stack) constructs.Construct {
			return eks.NewAddon(s, "Dns", cluster, &eks.AddonProps{Name: "coredns"})
		},
		func(s awscdk.Stack) constructs.Construct {
			return eks.NewSelfManagedGroup(s, "Drained", cluster, &eks.SelfManagedGroupProps{DrainSeconds: 300})
		},
		func(s awscdk.Stack) constructs.Construct {
			return karpenter.New(s, "Karpenter", cluster, &karpenter.Props{Version: "1.14.1", Kubectl: &kubectl.Props{NewLayer: kubectlLayer, Shared: true}})
		},
		func(s awscdk.Stack) constructs.Construct {
			return kubectl.New(s, "Own", cluster, withKubectl()).AddManifest(new("Service"), &map[string]any{
				"apiVersion": "v1", "kind": "Service", "metadata": map[string]string{"name": "a"},
			})
		},
	}
	for _, kind := range softwareKinds() {
		steps = append(steps, func(s awscdk.Stack) constructs.Construct { return kind.create(s, cluster, true) })
	}
	each, made := slices.All(steps), make([]constructs.Construct, len(steps))
	if backwards {
		each = slices.Backward(steps)
	}
	for n, step := range each {
		made[n] = step(homes[n%len(homes)])
	}
	return app, made
}

// assertSameButForOrder allows the keys of a template to be in another order, which CloudFormation ignores.
func assertSameButForOrder(t *testing.T, want, got st.Assembly) {
	t.Helper()
	require.Len(t, got.Templates, len(want.Templates))
	for name, template := range want.Templates {
		assert.JSONEq(t, template.Text, got.Templates[name].Text, name)
	}
	assert.Equal(t, want.Dependencies, got.Dependencies)
	assert.ElementsMatch(t, want.Warnings, got.Warnings)
}

func TestTheOrderOfDeclarationChangesNothing(t *testing.T) {
	for name, stackNames := range map[string][]string{"one stack": {"a"}, "three stacks": {"a", "b", "c"}} {
		t.Run(name, func(t *testing.T) {
			forwards, _ := declareSoftware(t, false, stackNames...)
			backwards, _ := declareSoftware(t, true, stackNames...)
			assertSameButForOrder(t, st.Synth(t, forwards), st.Synth(t, backwards))
		})
	}
}

// Each of two pairs has a controller that cannot precede its chart, so only one pair can come before the other.
func TestOrdersThatExcludeEachOtherIgnoreTheOrderOfDeclaration(t *testing.T) {
	for name, oneStack := range map[string]bool{"resources": true, "stacks": false} {
		t.Run(name, func(t *testing.T) {
			build := func(ids ...string) st.Assembly {
				app, stack, cluster := workers(t)
				eks.NewNodegroup(stack, "Nodes", cluster, nil)
				for _, id := range ids {
					home, p := stack, softwareChart()
					if p.Release = id; !oneStack {
						home = st.Stack(app, id)
					}
					chart := kubectl.NewChart(home, id+"Chart", cluster, &p)
					controllers := addons.New(home, id, cluster, map[string]*addons.Props{
						"a": {MetricsServer: &addons.MetricsServerProps{}}, "b": {SecretsStore: &addons.SecretsStoreProps{}},
					}[id])
					if oneStack {
						controllers.Node().AddDependency(chart)
					}
				}
				return st.Synth(t, app)
			}
			assertSameButForOrder(t, build("a", "b"), build("b", "a"))
		})
	}
}

func TestSynthesizingAgainChangesNothing(t *testing.T) {
	app, made := declareSoftware(t, false, "a", "b")
	first := st.Synth(t, app)
	for _, construct := range made[len(made)-len(softwareKinds()):] {
		once := softwareValues(construct) // which must leave the templates alone too
		assert.Equal(t, once, softwareValues(construct), *construct.ToString())
	}
	app.Synth(&awscdk.StageSynthesisOptions{Force: new(true)})
	again := st.Synth(t, app)
	assert.Equal(t, softwareTexts(first), softwareTexts(again))
	assert.Equal(t, first.Dependencies, again.Dependencies)

	// Tokens have other numbers in a second app, and Go's maps another order.
	other, _ := declareSoftware(t, false, "a", "b")
	assert.Equal(t, softwareTexts(first), softwareTexts(st.Synth(t, other)))
}
