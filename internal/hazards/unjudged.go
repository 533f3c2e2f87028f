package hazards

import (
	"fmt"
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
		switch updated := old.counterpart; {
		case old.settled || old.stack.isUnpaired() || old.Type == parameterKind: // a parameter is judged by those who read it
		case !old.stays() && old.reliance != nil:
			c.unjudgedRemoval(old)
		case !old.stays():
		case old.isNeeded():
			c.unjudgedChange(old, old)
		case updated.isNeeded():
			c.unjudgedChange(old, updated)
		}
	}
	for _, added := range c.after.resources {
		if added.counterpart == nil && added.isNeeded() && added.mayRestrict() {
			c.reportFor(added.stake(), unjudgedChangeRule, Warning, added.place,
				fmt.Sprintf("This new %s can restrict or redirect what already runs, and no rule judges it.%s", added.DeclaredType, added.dependent()), checkSteps)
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
	case old.counterpart == nil && old.isRetained():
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

func (c *comparison) unjudgedChange(old, needed *resource) {
	updated := old.counterpart
	if !old.Exists().Equal(updated.Exists()) && updated.Exists().Kind() == cfn.Unknown {
		c.reportFor(needed.stake(), unjudgedRemovalRule, Warning, updated.place,
			fmt.Sprintf("This %s gets a condition that the templates do not decide, so the deploy may delete it.%s", old.DeclaredType, needed.dependent()),
			"Check the parameters that the deploy is given.")
	}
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
		fmt.Sprintf("No rule judges the change to %s in %s.%s%s", listed(paths), old.title(), mayReplace, needed.dependent()), checkSteps)
}

// withDocuments returns the properties with the settings of a chart or add-on read, so that a finding can name a key.
func (r *resource) withDocuments() cfn.Value {
	for _, name := range []string{"Values", "ConfigurationValues"} {
		if settings := r.get(name); !settings.IsAbsent() && isOfEKS(r.Type) {
			return r.Properties().With(name, settings.Document())
		}
	}
	return r.Properties()
}

// isUnder reports whether a dotted path is one of some paths, or lies below one.
func isUnder(path string, roots []string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return path == root || strings.HasPrefix(path, root+".") })
}

func (c *comparison) discoveryTags(old, needed *resource) {
	before, after := old.tags(), old.counterpart.tags()
	if lost := slices.DeleteFunc(old.discoveryTags(), func(key string) bool { return before.Field(key).Equal(after.Field(key)) }); len(lost) > 0 {
		c.reportFor(needed.stake(), discoveryTagRule, Warning, old.counterpart.place,
			fmt.Sprintf("The tag %s is removed or changed, so a controller that selects by it no longer finds this resource. Karpenter replaces the nodes that use it.", listed(lost)),
			"Point the controller at another resource first.")
	}
}

// mayRestrict reports whether a new resource changes the network or the objects that were already there.
func (r *resource) mayRestrict() bool {
	switch r.Type {
	case patchKind:
		return !r.isKarpentersPatch() && (r.cluster() == nil || r.cluster().counterpart != nil)
	case "AWS::EC2::VPCEndpoint":
		return r.reliance.via != nil && r.reliance.via.stays() && (r.text("PrivateDnsEnabled") == "true" || !r.get("PolicyDocument").IsAbsent())
	case "AWS::EC2::SubnetNetworkAclAssociation", "AWS::EC2::NetworkAclEntry", "AWS::EC2::VPCDHCPOptionsAssociation",
		"AWS::Route53Resolver::FirewallRuleGroupAssociation", "AWS::Route53Resolver::ResolverRuleAssociation", "AWS::AutoScaling::ScheduledAction":
		return r.reliance.via != nil && r.reliance.via.stays()
	}
	return false
}
