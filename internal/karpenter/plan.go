package karpenter

import (
	"slices"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/spec"
)

var (
	karpenterVersionUnknown = check.Karpenter.Error("karpenter-version-unknown", "A release whose policy is not known")
	karpenterStopSkipped    = check.Karpenter.Warning("karpenter-stop-skipped", "`AlsoAllow` across a mandatory stop")
	karpenterPolicyPinned   = check.Karpenter.Warning("karpenter-policy-pinned", "A `PolicyVersion` other than the release's known one")
)

// Plan is the releases of one installation.
type Plan struct {
	Version Version
	// Allowed chooses the policies and the events.
	Allowed     []Version
	Generations []string
}

func parseVersion(l *check.List, field, text string) (Version, bool) {
	if l.AwaitsLookup(text) {
		text = Newest().String() + ".0"
	}
	version, ok := Parse(text)
	switch {
	case text == "":
		l.Report(check.Required, field, "is missing. Name a Karpenter release, such as %q.", Newest().String()+".0")
	case !ok:
		l.Report(check.VersionFormat, field, "%q is not a Karpenter release. Give a literal such as 1.2.3.", text)
	}
	return version, ok
}

// PlanFor reads the props that name releases. Allowed is empty when Version cannot be used.
func PlanFor(l *check.List, p *spec.Karpenter) (pl Plan) {
	allow := func(field string, version Version, wayOut string) {
		switch generation := Generation(version); {
		case generation != "":
			pl.Allowed = append(pl.Allowed, version)
			if !slices.Contains(pl.Generations, generation) {
				pl.Generations = append(pl.Generations, generation)
			}
		case version.Compare(Newest()) > 0:
			l.Report(karpenterVersionUnknown, field, "no policy is known for Karpenter %s. Upgrade this library, or "+wayOut+" and add what its release notes ask for as Statements.", version, Newest())
		default:
			l.Report(karpenterVersionUnknown, field, "no policy is known for Karpenter %s. Use a release from %s to %s.", version, Oldest(), Newest())
		}
	}
	version, ok := parseVersion(l, "Version", p.Version)
	if !ok {
		return pl
	}
	pl.Version = version
	if p.PolicyVersion == "" {
		allow("Version", version, "set PolicyVersion to %q")
	} else if policy, ok := parseVersion(l, "PolicyVersion", p.PolicyVersion); ok {
		allow("PolicyVersion", policy, "set it to %q")
		if own := Generation(version); own != "" && own != Generation(policy) {
			l.Report(karpenterPolicyPinned, "PolicyVersion", "the policy of Karpenter %s is known, and differs from this one. Move this to AlsoAllow, and remove it a deploy later.", version)
		}
	}
	path := []Version{version}
	for i, text := range p.AlsoAllow {
		if other, ok := parseVersion(l, check.Index("AlsoAllow", i), text); ok {
			allow(check.Index("AlsoAllow", i), other, "list %q instead")
			path = append(path, other)
		}
	}
	checkPath(l, path)
	return pl
}

func checkPath(l *check.List, versions []Version) {
	slices.SortFunc(versions, Version.Compare)
	for i := range len(versions) - 1 {
		if stop := SkippedStop(versions[i], versions[i+1]); stop != "" {
			l.Report(karpenterStopSkipped, "AlsoAllow", "Karpenter cannot move straight between %s and %s, since its stored objects would not be converted. Stop at %s.", versions[i], versions[i+1], stop)
		}
	}
}
