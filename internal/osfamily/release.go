package osfamily

import (
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/kube"
)

// ReleaseParameter returns the name of the public SSM parameter that holds the image's newest release, spelt as for a
// managed nodegroup. The result is "" for Windows and for an unknown image.
func (i Image) ReleaseParameter(minor kube.Minor) string {
	folder, isKnown := strings.CutSuffix(i.Parameter(minor, ""), "/image_id")
	switch {
	case !isKnown || i.Family() == Windows:
		return ""
	case i.Family() == Bottlerocket:
		return folder + "/image_version"
	}
	return folder + "/release_version"
}

// IsRelease reports whether a text has the form of that parameter's value.
func (i Image) IsRelease(minor kube.Minor, release string) bool {
	if i.Family() == Bottlerocket {
		match := bottlerocketRelease.FindStringSubmatch(release)
		return match != nil && match[2] != "" && release[0] != 'v'
	}
	match := AmazonLinuxRelease.FindStringSubmatch(release)
	return match != nil && match[1] == minor.String()
}

// AliasRelease spells such a release as Karpenter's aliases do: v20260714, or v1.50.0 for Bottlerocket.
func (i Image) AliasRelease(release string) string {
	version, suffix, _ := strings.Cut(release, "-")
	if i.Family() == Bottlerocket {
		return "v" + version
	}
	return "v" + suffix
}

// PlainImage returns the image of an OS for x86 with no accelerator, or the zero value.
func PlainImage(os string) Image {
	at := slices.IndexFunc(Images(), func(i Image) bool { return i == Image{Type: i.Type, OS: os, Arch: X86} })
	if at < 0 {
		return Image{}
	}
	return Images()[at]
}
