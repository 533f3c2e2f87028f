package hazards

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/cfn"
)

var (
	unjudgedChangeRule  = declare("unjudged-change", "Warning", varies, "Something that a cluster, its nodes or its controllers depend on changes, and no rule covers the change")
	unjudgedRemovalRule = declare("unjudged-removal", "Warning", varies, "Such a thing is deleted or replaced, and no rule covers that")
	storageReplacedRule = declare("storage-replaced", "Outage", storage, "A file system, volume, bucket or database that pods use is replaced by an empty one, and not retained")
	discoveryTagRule    = declare("discovery-tag-removed", "Warning", varies, "A tag by which Karpenter, the autoscaler or a load balancer controller finds a resource is removed or changed")
)

const checkSteps = "Try the change on a cluster that does not matter, or read what the resource's documentation says about it."

// unjudged reports what no rule has settled among the things that a cluster depends on.
func (c *comparison) unjudged() {
	for _, old := range c.before.resources {
		c.undecidedCondition(old)
		switch updated := old.counterpart; {
		case old.settled || old.stack.isUnpaired():
		case !old.stays() && old.reliance != nil:
			c.unjudgedRemoval(old)
		case !old.stays(), old.Properties().Equal(updated.Properties()):
		case old.Type == parameterKind: // its value is judged in those who read it
		case old.isNeeded(), old.reliance != nil && old.Type == securityGroupKind: // the way to what pods use
			c.unjudgedChange(old, old)
		case updated.isNeeded():
			c.unjudgedChange(old, updated)
		}
	}
}

// dependent is a sentence that says what depends on the resource.
func (r *resource) dependent() string {
	if root := r.reliance.root; root != r {
		return fmt.Sprintf(" It matters to %s in the stack %s.", root.title(), root.stack.Path)
	}
	return ""
}

func (c *comparison) unjudgedRemoval(old *resource) {
	at, what := old.place, "is deleted"
	if old.isReplaced() {
		at, what = old.counterpart.place, "is replaced, for a change to "+listed(old.replacing)
	}
	switch via := old.reliance.via; {
	case old.isLeftRunning():
	case old.isReplaced() && holdsData(old.Type) && !old.isRetained():
		c.report(storageReplacedRule, Outage, at, fmt.Sprintf("This %s %s. The new one lacks the data, and the old one is deleted.%s", old.DeclaredType, what, old.dependent()),
			"Add the new one beside it, copy the data, move the pods, and remove the old one in a later deploy.")
	case via != nil && via.counterpart == nil && via.isDeleted() && !holdsData(old.Type) && !slices.Contains(policyKinds, via.Type):
		// It is deleted along with what used it, which is judged in its place.
	default:
		c.reportFor(old.stake(), unjudgedRemovalRule, Warning, at, fmt.Sprintf("This %s %s, and no rule judges what follows.%s", old.DeclaredType, what, old.dependent()),
			"Check that nothing live still uses it. Deploy what takes its place first, and remove it in a later deploy.")
	}
}

// undecidedCondition comes before any rule's judgement, since the rules take such a resource to exist.
func (c *comparison) undecidedCondition(old *resource) {
	if updated := old.counterpart; updated != nil && old.reliance != nil && updated.Exists().Kind() == cfn.Unknown && !old.Exists().Equal(updated.Exists()) {
		c.reportFor(old.stake(), unjudgedRemovalRule, Warning, updated.place,
			fmt.Sprintf("This %s gets a condition that the templates do not decide, so the deploy may delete it.%s", old.DeclaredType, old.dependent()),
			"Check the parameters that the deploy is given.")
	}
}

func (c *comparison) unjudgedChange(old, needed *resource) {
	updated := old.counterpart
	c.discoveryTags(old, needed)
	before, after := old.withDocuments(), updated.withDocuments()
	paths := slices.DeleteFunc(cfn.Diff(before, after), func(path string) bool {
		return isUnder(path, old.judged) || isEveryday(old.Type, path, before.Get(path), after.Get(path))
	})
	if len(paths) == 0 {
		return
	}
	mayReplace := ""
	if !old.Spec.Known && strings.HasPrefix(old.Type, "AWS::") || len(old.changed(old.Spec.Conditional...)) > 0 {
		mayReplace = " CloudFormation may replace the resource for it."
	}
	c.reportFor(needed.stake(), unjudgedChangeRule, Warning, updated.place,
		fmt.Sprintf("No rule judges the change to %s in %s.%s%s", describe(paths, before, after), old.title(), mayReplace, needed.dependent()), checkSteps)
}

// withDocuments returns the properties with their documents read, so that a finding can name a key.
func (r *resource) withDocuments() cfn.Value {
	properties := r.Properties()
	for _, name := range properties.Keys() {
		switch value := properties.Field(name); {
		case isOfEKS(r.Type) && (name == "Values" || name == "ConfigurationValues"):
			properties = properties.With(name, r.Stack.Document(value))
		case name == trustPath || name == "PolicyDocument" || name == "KeyPolicy":
			properties = properties.With(name, canonical(r.Stack.Document(value)))
		}
	}
	return properties
}

// plainValue matches numbers, switches and versions. Other values may be secrets, and findings end up in pull requests.
var plainValue = regexp.MustCompile(`^(true|false|v?\d{1,9}(\.\d{1,9}){0,3}[A-Za-z]{0,2})$`)

// describe lists the paths at which two values differ.
func describe(paths []string, before, after cfn.Value) string {
	described := slices.Clone(paths)
	for i, path := range paths {
		if was, is := before.Get(path), after.Get(path); was.Kind() == cfn.Text && is.Kind() == cfn.Text && plainValue.MatchString(was.String()) && plainValue.MatchString(is.String()) {
			described[i] = fmt.Sprintf("%s (from %s to %s)", path, was, is)
		}
	}
	return listed(described)
}

// isUnder reports whether a dotted path is one of some paths, or lies below one.
func isUnder(path string, roots []string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return path == root || strings.HasPrefix(path, root+".") })
}

func (c *comparison) discoveryTags(old, needed *resource) {
	before, after := old.tags(), old.counterpart.tags()
	if lost := slices.DeleteFunc(old.discoveryTags(), func(key string) bool { return before.Field(key).Equal(after.Field(key)) }); len(lost) > 0 {
		effect := "Load balancers or the autoscaler may no longer find this resource."
		if slices.ContainsFunc(lost, func(key string) bool { return !hasAnyPrefix(key, "kubernetes.io/", "k8s.io/") }) {
			effect = "Karpenter no longer finds this resource, and replaces the nodes that use it."
		}
		c.reportFor(needed.stake(), discoveryTagRule, Warning, old.counterpart.place, fmt.Sprintf("The tag %s is removed or changed. %s", listed(lost), effect),
			"Point the controller at another resource first.")
	}
}
