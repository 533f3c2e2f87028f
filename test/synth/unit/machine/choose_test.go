package machine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/machine"
)

func TestImageFollowsTheHardware(t *testing.T) {
	for _, test := range []struct {
		os, want string
		fips     bool
		types    []string
	}{
		{"", "AL2023_x86_64_STANDARD", false, []string{"m7i-flex.large", "t3a.micro", "g4ad.xlarge", "u-6tb1.metal", "u7i-12tb.224xlarge", "i7ie.metal-24xl", "vt1.3xlarge"}},
		{"", "AL2023_ARM_64_STANDARD", false, []string{"t4g.nano", "c7gn.large", "im4gn.large", "is4gen.large", "x2gd.metal", "hpc7g.4xlarge"}},
		{"", "AL2023_x86_64_NVIDIA", false, []string{"g4dn.xlarge", "g6e.xlarge", "gr6.4xlarge", "p5en.48xlarge", "p6-b200.48xlarge"}},
		{"", "AL2023_ARM_64_NVIDIA", false, []string{"g5g.xlarge", "p6e-gb200.36xlarge"}},
		{"", "AL2023_x86_64_NEURON", false, []string{"inf2.xlarge", "trn1n.32xlarge"}},
		{"BOTTLEROCKET", "BOTTLEROCKET_x86_64", false, []string{"m7i.large", "inf2.xlarge"}},
		{"BOTTLEROCKET", "BOTTLEROCKET_ARM_64_NVIDIA", false, []string{"g5g.xlarge"}},
		{"BOTTLEROCKET", "BOTTLEROCKET_x86_64_FIPS", true, []string{"m7i.large"}},
		{"BOTTLEROCKET", "BOTTLEROCKET_x86_64_NVIDIA_FIPS", true, []string{"g6.xlarge"}},
		{"AL2", "AL2_x86_64_GPU", false, []string{"g6.xlarge", "inf2.xlarge"}},
		{"AL2", "AL2_ARM_64", false, []string{"a1.large"}},
		{"WINDOWS_FULL_2022", "WINDOWS_FULL_2022_x86_64", false, []string{"m7i.large", "g6.xlarge"}},
	} {
		for _, instanceType := range test.types {
			var l check.List
			image := machine.Choose(&l, machine.Request{OS: test.os, FIPS: test.fips, InstanceTypes: []string{instanceType}})
			assert.Equal(t, test.want, image.Type, instanceType)
			assert.Empty(t, l.Findings(), instanceType)
		}
	}
}

func TestOverrideDecidesTheOS(t *testing.T) {
	image := machine.Choose(new(check.List), machine.Request{Override: "BOTTLEROCKET_x86_64_NEWER", InstanceTypes: []string{"m7i.large"}})
	assert.Equal(t, "/dev/xvdb", image.Family().DataDevice)
}

func TestIPv6NeedsNitro(t *testing.T) {
	for instanceType, warnings := range map[string]int{"m4.large": 1, "i3.large": 1, "i3.metal": 0, "i3en.large": 0, "m5.large": 0} {
		var l check.List
		machine.Choose(&l, machine.Request{InstanceTypes: []string{instanceType}, IPv6: true})
		if assert.Len(t, l.Findings(), warnings, instanceType) && warnings > 0 {
			assert.Equal(t, "ipv6-needs-nitro", l.Findings()[0].ID)
		}
	}
}

func FuzzParseInstance(f *testing.F) {
	for _, seed := range []string{"m7g.large", "u-6tb1.metal", "m.large", "..", "p6e-gb200.36xlarge"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, name string) {
		if instance, ok := machine.ParseInstance(name); ok {
			assert.Equal(t, name, instance.Family+"."+instance.Size)
		}
	})
}
