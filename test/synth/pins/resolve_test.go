package pins_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/ekskit/ekskit/internal/catalog"
	"github.com/ekskit/ekskit/internal/live"
	"github.com/ekskit/ekskit/internal/pins"
)

func use(key pins.Key, in region) pins.Use {
	user := map[pins.Kind]pins.User{pins.Addon: pins.ForAddon, pins.Image: pins.ForNodegroup}[key.Kind]
	return pins.Use{Want: pins.Want{Key: key, Path: "stack/" + key.Name, User: user}, Region: in.account(), Selected: true}
}

func resolve(t require.TestingT, old pins.Set, options pins.Options, uses ...pins.Use) *pins.Update {
	update, err := pins.Resolve(&pins.File{Pins: with(old, nil)}, uses, options)
	require.NoError(t, err)
	return update
}

func with(base, more pins.Set) pins.Set {
	all := pins.Set{}
	maps.Copy(all, base)
	maps.Copy(all, more)
	return all
}

// whole turns 1.2.3+4 into v1.2.3-eksbuild.4, and 1.2.3 into its first build.
func whole(short string) string {
	if short == "" {
		return ""
	}
	short, isDefault := strings.CutSuffix(short, "*")
	version, build, numbered := strings.Cut(short, "+")
	if !numbered {
		build = "1"
	}
	if isDefault {
		build += "*"
	}
	return "v" + version + "-eksbuild." + build
}

func offering(name, offers, running string) region {
	var versions list
	for short := range strings.FieldsSeq(offers) {
		versions = append(versions, whole(short))
	}
	return region{name: "eu-west-1", offers: map[live.AddonFor]list{{Name: name, Kubernetes: 35}: versions}, running: map[string]string{name: whole(running)}}
}

func TestAddonVersionIsChosen(t *testing.T) {
	const dns, cni = "1.12.4+10 1.12.4+9 1.12.1* 1.9.3", "1.22.0 1.21.1* 1.20.4 1.20.1 1.19.6 1.19.0 1.18.0"
	for _, c := range []struct {
		name, addon, offers, pin, pinOf134, running string
		latest                                      bool
		want, note                                  string
	}{
		{name: "the default", addon: "coredns", offers: dns, want: "1.12.1"},
		{name: "the newest, by number", addon: "coredns", offers: dns, latest: true, want: "1.12.4+10"},
		{name: "up from an older pin", addon: "coredns", offers: dns, pin: "1.9.3", want: "1.12.1"},
		{name: "not below the pin", addon: "coredns", offers: dns, pin: "1.12.4+9", want: "1.12.4+9"},
		{name: "not below the live version", addon: "coredns", offers: dns, pin: "1.9.3", running: "1.12.4+9", want: "1.12.4+9"},
		{name: "not below the last minor's pin", addon: "coredns", offers: dns, pinOf134: "1.12.4+9", want: "1.12.4+9"},
		{name: "past a withdrawn pin", addon: "coredns", offers: dns, pin: "1.12.4+2", want: "1.12.4+9", note: "EKS does not offer v1.12.4-eksbuild.2"},
		{name: "back when it must", addon: "coredns", offers: dns, running: "1.13.0", want: "1.12.4+10", note: "goes back from v1.13.0"},
		{name: "no default", addon: "coredns", offers: "1.0.0 1.1.0", want: "1.1.0", note: "no default"},
		{name: "a new CNI", addon: "vpc-cni", offers: cni, want: "1.21.1"},
		{name: "one minor", addon: "vpc-cni", offers: cni, running: "1.20.1", want: "1.21.1"},
		{name: "a step from the live CNI", addon: "vpc-cni", offers: cni, running: "1.18.0", want: "1.19.6", note: "run the update again to go on toward v1.21.1"},
		{name: "a step from the pin", addon: "vpc-cni", offers: cni, pin: "1.19.0", latest: true, want: "1.20.4", note: "toward v1.22.0"},
		{name: "a step from the last minor's pin", addon: "vpc-cni", offers: cni, pinOf134: "1.18.0", want: "1.19.6", note: "run the update again"},
		{name: "no second step before a deploy", addon: "vpc-cni", offers: cni, pin: "1.19.6", running: "1.18.0", want: "1.19.6", note: "Deploy this"},
		{name: "a pin far ahead", addon: "vpc-cni", offers: cni, pin: "1.21.1", running: "1.18.0", want: "1.21.1", note: "To step from the live version"},
		{name: "no near step", addon: "vpc-cni", offers: cni, running: "1.15.0", want: "1.18.0", note: "EKS offers nothing nearer to v1.15.0"},
	} {
		t.Run(c.name, func(t *testing.T) {
			old := pins.Set{addon(35, c.addon): whole(c.pin), addon(34, c.addon): whole(c.pinOf134)}
			maps.DeleteFunc(old, func(_ pins.Key, value string) bool { return value == "" })
			update := resolve(t, old, pins.Options{Latest: c.latest}, use(addon(35, c.addon), offering(c.addon, c.offers, c.running)))
			assert.Equal(t, whole(c.want), update.Pins[addon(35, c.addon)])
			notes := strings.Join(update.Outcomes[0].Notes, "\n")
			assert.Contains(t, notes, c.note)
			assert.Equal(t, c.note == "", notes == "", notes)
		})
	}
}

func TestUpdatingAndDeployingInTurnTakesTheCNIToItsGoal(t *testing.T) {
	all := list{"1.17.0", "1.17.1", "1.18.0", "1.18.5", "1.19.2", "1.20.0", "1.20.4", "1.21.1"}
	rapid.Check(t, func(t *rapid.T) {
		start, byDefault, options := rapid.IntRange(0, len(all)-1).Draw(t, "live"), rapid.IntRange(0, len(all)-1).Draw(t, "default"), pins.Options{Latest: rapid.Bool().Draw(t, "latest")}
		offers := append(list{}, all...)
		offers[byDefault] += "*"
		in, key := offering("vpc-cni", strings.Join(rapid.Permutation(offers).Draw(t, "order"), " "), all[start]), addon(35, "vpc-cni")
		var set pins.Set
		for range 5 {
			set = resolve(t, set, options, use(key, in)).Pins
			require.False(t, resolve(t, set, options, use(key, in)).Differs(), "a second run before the deploy")
			require.Contains(t, []int{0, 1}, catalog.ParseRelease(set[key])[1]-catalog.ParseRelease(in.running["vpc-cni"])[1])
			in.running["vpc-cni"] = set[key]
		}
		if options.Latest {
			byDefault = len(all) - 1
		}
		require.Equal(t, whole(all[max(start, byDefault)]), set[key])
	})
}

func TestLiveVersionThatCannotBeReadIsANote(t *testing.T) {
	key, in := addon(35, "coredns"), offering("coredns", "1.1.0* 1.2.0", "1.2.0")
	elsewhere := use(key, in)
	elsewhere.Account = "444455556666"
	in.runningFails = &live.Failure{Action: "eks:DescribeAddon", Reason: live.Denied}
	for note, u := range map[string]pins.Use{"the cluster is in account 444455556666": elsewhere, "eks:DescribeAddon was denied": use(key, in)} {
		update := resolve(t, nil, pins.Options{}, u)
		assert.Equal(t, whole("1.1.0"), update.Pins[key])
		assert.Contains(t, update.String(), note)
	}
}

func TestFailureGivesNoUpdateAndIsSaidOnce(t *testing.T) {
	failing := func(edit func(*region)) region {
		in := offering("coredns", "1.1.0*", "")
		in.offers[live.AddonFor{Name: "kube-proxy", Kubernetes: 35}], in.parameters = list{whole("1.35.0*")}, map[string]string{standardParameter: july}
		edit(&in)
		return in
	}
	for want, in := range map[string]region{
		"eks:DescribeAddonVersions was denied": failing(func(r *region) {
			r.offersFail = &live.Failure{Action: "eks:DescribeAddonVersions", Reason: live.Denied}
		}),
		"eks:DescribeAddon got no answer":  failing(func(r *region) { r.runningFails = &live.Failure{Action: "eks:DescribeAddon", Reason: live.NoAnswer} }),
		"ssm:GetParameter was denied":      failing(func(r *region) { r.parameterFails = &live.Failure{Action: "ssm:GetParameter", Reason: live.Denied} }),
		"lacks the SSM parameter":          failing(func(r *region) { r.parameters = nil }),
		`holds "ami-0a"`:                   failing(func(r *region) { r.parameters[standardParameter] = "ami-0a" }),
		"no version of the add-on coredns": failing(func(r *region) { r.offers[live.AddonFor{Name: "coredns", Kubernetes: 35}] = list{"latest"} }),
	} {
		update, err := pins.Resolve(&pins.File{Pins: pins.Set{}}, []pins.Use{use(addon(35, "coredns"), in), use(addon(35, "kube-proxy"), in), use(image(35, standard), in)}, pins.Options{})
		require.Error(t, err, want)
		assert.Nil(t, update)
		assert.Equal(t, 1, strings.Count(err.Error(), want), err)
	}
}

func TestEachImageHasItsOwnParameter(t *testing.T) {
	const amazon, bottle = "/aws/service/eks/optimized-ami/1.32/amazon-linux-2", "/aws/service/bottlerocket/aws-k8s-1.32"
	for name, parameter := range map[string]string{
		"AL2023_x86_64_NEURON":            amazon + "023/x86_64/neuron/recommended/release_version",
		"AL2023_ARM_64_NVIDIA":            amazon + "023/arm64/nvidia/recommended/release_version",
		"AL2_x86_64":                      amazon + "/recommended/release_version",
		"AL2_x86_64_GPU":                  amazon + "-gpu/recommended/release_version",
		"AL2_ARM_64":                      amazon + "-arm64/recommended/release_version",
		"BOTTLEROCKET_x86_64":             bottle + "/x86_64/latest/image_version",
		"BOTTLEROCKET_ARM_64_FIPS":        bottle + "-fips/arm64/latest/image_version",
		"BOTTLEROCKET_x86_64_NVIDIA_FIPS": bottle + "-nvidia-fips/x86_64/latest/image_version",
	} {
		release := "1.32.9-20251120"
		if strings.HasPrefix(name, "BOTTLEROCKET") {
			release = rocket
		}
		assert.Equal(t, pins.Set{image(32, name): release}, resolve(t, nil, pins.Options{}, use(image(32, name), region{parameters: map[string]string{parameter: release}})).Pins)
	}
}

func TestImageNeverGoesBack(t *testing.T) {
	old := pins.Set{image(35, standard): "1.35.3-20260811"}
	update := resolve(t, old, pins.Options{}, use(image(35, standard), region{parameters: map[string]string{standardParameter: july}}))
	assert.False(t, update.Differs())
	assert.Contains(t, update.String(), "AWS now recommends the older "+july)

	key := image(35, "BOTTLEROCKET_x86_64")
	in := region{parameters: map[string]string{"/aws/service/bottlerocket/aws-k8s-1.35/x86_64/latest/image_version": "1.100.0-0000000a"}}
	assert.Equal(t, "1.100.0-0000000a", resolve(t, pins.Set{key: "1.99.0-99999999"}, pins.Options{}, use(key, in)).Pins[key])
}

func TestSharedPinHoldsInEveryRegion(t *testing.T) {
	ahead, behind := offering("coredns", "1.1.0 1.2.0 1.3.0*", ""), offering("coredns", "1.1.0 1.2.0*", "")
	ahead.parameters, behind.parameters, behind.name = map[string]string{standardParameter: "1.35.3-20260811"}, map[string]string{standardParameter: july}, "ap-south-1"
	other := use(image(35, standard), behind)
	other.Selected, other.Path = false, "asia/Nodes"
	for _, latest := range []bool{false, true} {
		update := resolve(t, nil, pins.Options{Latest: latest}, use(addon(35, "coredns"), ahead), use(addon(35, "coredns"), behind), use(image(35, standard), ahead), other)
		assert.Equal(t, pins.Set{addon(35, "coredns"): whole("1.2.0"), image(35, standard): july}, update.Pins)
		assert.Contains(t, update.String(), "rolls the nodes of asia/Nodes, whose stack you did not select")
	}
}

func TestKarpenterIsToldOfAVariantThatLags(t *testing.T) {
	class := use(image(35, standard), region{name: "eu-west-1", parameters: map[string]string{
		standardParameter: july, strings.Replace(standardParameter, "standard", "nvidia", 1): "1.35.2-20260701", strings.Replace(standardParameter, "x86_64", "arm64", 1): july,
	}})
	assert.Empty(t, resolve(t, nil, pins.Options{}, class).Outcomes[0].Notes)
	class.User = pins.ForKarpenter
	notes := resolve(t, nil, pins.Options{}, class).Outcomes[0].Notes
	require.Len(t, notes, 1)
	assert.Contains(t, notes[0], "AL2023_x86_64_NVIDIA is still at 1.35.2-20260701 in eu-west-1")
}

func TestOnlyPruneDeletesAndOnlyWithinTheSelectedClusters(t *testing.T) {
	in := offering("coredns", "1.1.0 1.2.0*", "1.1.0")
	foreign, unselected := addon(35, "coredns"), use(addon(35, "kube-proxy"), in)
	foreign.Cluster, unselected.Selected = "other", false
	old := pins.Set{addon(34, "coredns"): whole("1.1.0"), foreign: whole("1.0.0"), unselected.Key: whole("1.35.0")}
	want := with(old, pins.Set{addon(35, "coredns"): whole("1.2.0")})

	update := resolve(t, old, pins.Options{}, use(addon(35, "coredns"), in), unselected)
	assert.Equal(t, want, update.Pins)
	assert.Equal(t, `prod, Kubernetes 1.35
  coredns: v1.1.0-eksbuild.1 (for 1.34) -> v1.2.0-eksbuild.1
    restarts the pods of stack/coredns
Kept, although this app does not use them. If no other app does, -prune deletes them:
  prod, Kubernetes 1.34, coredns: v1.1.0-eksbuild.1
`, update.String())

	update = resolve(t, old, pins.Options{Prune: true}, use(addon(35, "coredns"), in), unselected)
	delete(want, addon(34, "coredns"))
	assert.Equal(t, want, update.Pins)
	assert.Contains(t, update.String(), "-prune deletes these, because this app does not use them:\n  prod, Kubernetes 1.34, coredns")
}
