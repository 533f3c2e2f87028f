package eks

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/iamdoc"
)

// ManagedPolicyQuotaContext is the context key that tells the library of an
// account's raised quota of managed policies per role. Its value is a number. Default: 10.
const ManagedPolicyQuotaContext = "ekskit:managedPoliciesPerRole"

// attachment is one policy on a role, from anywhere in the app.
type attachment struct {
	managed string                 // an ARN, or
	inline  func() iamdoc.Rendered // a document, which can grow until synthesis
	forHost bool
}

func (a attachment) servesPods() bool {
	if a.inline != nil {
		return !a.forHost && !a.inline().ServesHost()
	}
	return !iamdoc.IsHostPolicy(a.managed)
}

func (t policyTarget) record(site cdkapp.Site, a attachment) {
	if _, seen := cdkapp.First[attachment](site, t.identity); !seen {
		site.Later(func(l *check.List) { t.checkQuotas(l, site) })
	}
	cdkapp.Declare(site, t.identity, a)
}

func (t policyTarget) recordManaged(site cdkapp.Site, arns []string) {
	for _, arn := range arns {
		t.record(site, attachment{managed: arn})
	}
	t.feed.warnIfCarried(site, arns...)
}

// mayGrant reports whether some construct attaches an AWS managed policy to the role, or a managed one that could equal it.
func (t policyTarget) mayGrant(site cdkapp.Site, awsPolicy string) bool {
	return slices.ContainsFunc(cdkapp.Find[attachment](site, t.identity), func(a cdkapp.Declared[attachment]) bool {
		return a.Value.inline == nil && mayEqual(a.Value.managed, awsPolicy)
	})
}

// checkQuotas adds up what all the app's stacks attach to the role.
func (t policyTarget) checkQuotas(l *check.List, site cdkapp.Site) {
	var managed, sources []string
	var size iamdoc.Size
	for _, a := range cdkapp.Find[attachment](site, t.identity) {
		if a.Value.inline == nil {
			managed = append(managed, a.Value.managed)
			continue
		}
		size = size.Add(a.Value.inline().Size())
		sources = append(sources, a.Site.Path)
	}
	const fix = "Move some into a managed policy, or onto another role."
	switch limit := iamdoc.MaxInlinePerRole; {
	case size.AtLeast > limit:
		l.Report(check.InlinePolicySize, "", "the inline policies of %s come to at least %d characters, and IAM allows %d. They are at %s. %s",
			t.identity, size.AtLeast, limit, abridged(sources), fix)
	case size.Likely > limit:
		l.Report(check.InlinePolicySizeLikely, "", "the inline policies of %s may come to %d characters once their tokens are resolved, and IAM allows %d. They are at %s. %s",
			t.identity, size.Likely, limit, abridged(sources), fix)
	}
	site.CheckManagedPolicyCount(l, t.identity, len(distinct(managed)))
}

func abridged(paths []string) string {
	const shown = 5
	paths = slices.Compact(paths)
	if len(paths) <= shown {
		return strings.Join(paths, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(paths[:shown], ", "), len(paths)-shown)
}

// roleUse is a nodegroup that runs under a role.
type roleUse struct{ podsMayReach bool }

// useRole notes a nodegroup's role, and warns when policies meant for pods are out of every pod's reach.
func (t policyTarget) useRole(site cdkapp.Site, use roleUse) {
	_, seen := cdkapp.First[roleUse](site, t.identity)
	cdkapp.Declare(site, t.identity, use)
	if seen {
		return
	}
	site.Later(func(l *check.List) {
		if slices.ContainsFunc(cdkapp.Find[roleUse](site, t.identity), func(u cdkapp.Declared[roleUse]) bool { return u.Value.podsMayReach }) {
			return
		}
		for _, a := range cdkapp.Find[attachment](site, t.identity) {
			if a.Value.servesPods() {
				l.Report(check.PodsCannotReachRole, "IMDS", "%s has workload policies (see %s), but at hop limit 1 only the host and pods on its network can use them. Give those pods a NewPodIdentity, or set IMDS to eks.IMDSPods.",
					t.identity, a.Site.Path)
				return
			}
		}
	})
}
