package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/catalog"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/spec"
	"github.com/ekskit/ekskit/internal/text"
	"github.com/ekskit/ekskit/internal/token"
)

// prop is a prop and whether it is set.
type prop struct {
	name string
	set  bool
}

// reportSet gives the same finding for each prop that is set.
func reportSet(r check.Reporter, why string, props []prop) {
	for _, p := range props {
		if p.set {
			r.Report(p.name, "%s", why)
		}
	}
}

func checkDistinct(l *check.List, field string, values []string) {
	seen := map[string]bool{}
	for i, value := range values {
		if value != "" && seen[value] && !token.IsPlaceholder(value) {
			l.Report(check.Duplicate, check.Index(field, i), "%q is listed twice. Remove one.", value)
		}
		seen[value] = true
	}
}

func checkNotNil(l *check.List, field string, objects []spec.Object) {
	for i, object := range objects {
		check.NotNil(l, check.Index(field, i), object.Nil)
	}
}

// kubernetesVersion is kube.ParseMinor with an error for what it cannot read.
func checkVersion(l *check.List, field, version string) {
	switch {
	case version == "":
		l.Report(check.Required, field, "is missing. Name the Kubernetes version, such as %q.", catalog.OldestStandard())
	case !check.Literal(l, field, version):
	case kube.ParseMinor(version) == 0:
		l.Report(check.VersionFormat, field, "%q is not a Kubernetes version as EKS writes it. Give major and minor only, such as %q.", version, catalog.OldestStandard())
	}
}

func checkNamespace(l *check.List, field, name string) {
	if !token.In(name) && !kube.IsNamespace(name) {
		l.Report(kubernetesName, field, "%q is not a namespace name. Use 1 to 63 lower-case letters, digits and inner hyphens.", name)
	}
}

func checkObjectName(l *check.List, field, name string) {
	if !token.In(name) && !kube.IsSubdomain(name) {
		l.Report(kubernetesName, field, "%q is not a Kubernetes name. Use 1 to 253 lower-case letters, digits, and inner hyphens and dots.", name)
	}
}

// abridged lists a few of many paths.
func abridged(paths []string) string {
	const shown = 5
	paths = slices.Compact(paths)
	if len(paths) <= shown {
		return strings.Join(paths, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(paths[:shown], ", "), len(paths)-shown)
}

// didYouMean returns a sentence, with a space before it, if a known word is at most a few letters away.
func didYouMean(word string, known []string) string {
	near := slices.DeleteFunc(slices.Clone(known), func(name string) bool { return max(len(name)-len(word), len(word)-len(name)) > 3 })
	if closest := text.Closest(word, near); closest != "" && text.Distance(strings.ToLower(word), strings.ToLower(closest)) <= 3 {
		return " If you mean " + closest + ", write that."
	}
	return ""
}

// partsOf returns the list for the props of constructs inside another. In an app, each reports its own warnings.
func partsOf(l *check.List, inApp bool) *check.List {
	if inApp {
		return l.ErrorsOnly()
	}
	return l
}
