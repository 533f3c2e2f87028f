package synth_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/addons"
	"github.com/ekskit/ekskit/constructs/kubectl"
	"github.com/ekskit/ekskit/stacks"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

// A tokenTest gathers the props that refuse a token, with the id of their error.
type tokenTest struct {
	t       *testing.T
	refused map[string]string
	lists   int
}

// tryTokensIn takes valid props, and puts a token in each of their strings, and a list token in each of their lists.
func tryTokensIn[P interface{ Validate() error }](test *tokenTest, valid func() P, build func(awscdk.Stack, *P)) {
	t := test.t
	t.Helper()
	synth := func(prop string, p P) (refusal string) {
		app := st.App(t)
		require.NotPanics(t, func() { build(st.Stack(app, "stack"), &p) }, prop)
		err := stacks.Synth(app)
		assert.Equal(t, p.Validate() == nil, err == nil, "Validate and synthesis differ on %s: %v", prop, err)
		if err != nil {
			assert.Regexp(t, `^ekskit found .*(\n.*\])+$`, err.Error(), prop)
			return strings.Trim(err.Error()[strings.LastIndex(err.Error(), "["):], "[]")
		}
		text := st.Synth(t, app).Templates["stack"].Text
		assert.NotContains(t, text, "Token[", prop)
		assert.Contains(t, text, `"Fn::ImportValue": "given"`, "the token in %s is not in the template", prop)
		return ""
	}
	given := awscdk.Fn_ImportValue(new("given"))
	for n := 0; ; n++ {
		p := valid()
		prop, replace := nthText(&p, n)
		if replace == nil {
			break
		}
		replace(*given)
		if id := synth(prop, p); id != "" {
			test.refused[prop] = id
		}
	}
	for field := range reflect.TypeFor[P]().Fields() {
		p := valid()
		if list := reflect.ValueOf(&p).Elem().FieldByIndex(field.Index); field.Type == reflect.TypeFor[[]string]() && list.Len() > 0 {
			list.Set(reflect.ValueOf([]string{*(*awscdk.Fn_Split(new(","), given, nil))[0]}))
			assert.Equal(t, "literal-needed", synth(field.Name, p), "a list token in %T.%s", p, field.Name)
			test.lists++
		}
	}
}

func TestSoftwareTakesTokensOrSaysWhyNot(t *testing.T) {
	test := &tokenTest{t: t, refused: map[string]string{}}
	for _, kind := range softwareKinds() {
		kind.tryTokens(test)
	}
	layer := softwareLayerFile(t)
	tryTokensIn(test, func() kubectl.Props { return kubectl.Props{LayerFile: layer, RolePath: "/a/", Shared: true} },
		func(s awscdk.Stack, p *kubectl.Props) { kubectl.New(s, "Kubectl", importProd(s), p) })

	assert.GreaterOrEqual(t, test.lists, 11)
	want := map[string]string{}
	for id, props := range map[string][]string{
		// These decide the shape of the template, or are read at synthesis.
		"literal-needed": {
			"addons.LoadBalancerControllerProps.Version", "addons.LoadBalancerControllerProps.PolicyVersion",
			"kubectl.Props.LayerFile", "kubectl.ManifestProps.Namespace",
		},
		// The scheme decides how the chart is named.
		"mirror":        {"eks.Mirror.Charts"},
		"unknown-value": {"addons.EBSProps.Volumes", "addons.AddonOptions.Conflicts"},
		// Only the values inside these may be tokens.
		"settings-syntax": {
			"addons.AddonOptions.Configuration", "addons.DevicePluginProps.ExtraHelmValues", "addons.ExternalSecretsProps.ExtraHelmValues",
			"addons.LoadBalancerControllerProps.ExtraHelmValues", "addons.TerminationHandlerProps.ExtraHelmValues", "kubectl.ChartProps.Values", "kubectl.ManifestProps.YAML",
		},
	} {
		for _, prop := range props {
			want[prop] = id
		}
	}
	assert.Equal(t, want, test.refused)
}

func TestTokensInsideSoftwareSettingsReachTheTemplate(t *testing.T) {
	app, stack, cluster := workers(t)
	var names []string
	settings := func(name string) string {
		names = append(names, name+"-text", name+"-list")
		return "text: a-" + *awscdk.Fn_ImportValue(new(name + "-text")) + "\nlist: ['" + *awscdk.Fn_ImportValue(new(name + "-list")) + "']"
	}
	p, chart, manifest := softwareProps(withKubectl()), softwareChart(), softwareManifest()
	p.LoadBalancerController.ExtraHelmValues, p.ExternalDNS.Addon.Configuration, chart.Values = settings("controller"), settings("addon"), settings("chart")
	manifest.YAML = "apiVersion: example.com/v1\nkind: Thing\nmetadata: {name: a}\n" + settings("manifest")
	addons.NewLoadBalancerController(stack, "Ingress", cluster, p.LoadBalancerController)
	addons.NewExternalDNS(stack, "Dns", cluster, p.ExternalDNS)
	kubectl.NewChart(stack, "Chart", cluster, &chart)
	kubectl.NewManifest(stack, "Manifest", cluster, &manifest)
	text := st.Synth(t, app).Templates["workers"].Text
	assert.NotContains(t, text, "Token[")
	for _, name := range names {
		assert.Contains(t, text, `"Fn::ImportValue": "`+name+`"`)
	}
}
