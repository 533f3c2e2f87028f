package hazards

import (
	"fmt"
	"slices"
	"strings"
)

var (
	nameTakenRule       = declare("name-taken", "Fails", theDeploy, "A resource of any type with a fixed name is replaced, or gets a new logical id")
	typeChangedRule     = declare("type-changed", "Fails", theDeploy, "A logical id gets another resource type")
	providerChangedRule = declare("provider-changed", "Fails", theDeploy, "A custom resource, such as a chart or manifest, moves to another Lambda function")
)

const keepIDSteps = "Restore the construct's path, or pin the old id with OverrideLogicalId."

// resourcesOfAnyType reports what CloudFormation itself refuses, whether or not a cluster depends on it.
func (c *comparison) resourcesOfAnyType() {
	refused := map[string]bool{}
	for _, f := range c.findings {
		if f.Severity >= Fails {
			refused[f.Stack+" "+f.Resource] = true
		}
	}
	for _, old := range c.before.resources {
		if old.lost || old.clusterIsLost() {
			continue
		}
		c.typeOrProvider(old)
		if twin := old.collision(); twin != nil && !refused[old.String()] && !refused[twin.String()] {
			c.nameTaken(old, twin)
		}
	}
}

func (c *comparison) typeOrProvider(old *resource) {
	if old.stack.counterpart == nil {
		return
	}
	switch updated := c.after.resourceOf[old.stack.counterpart.Resource(old.ID)]; {
	case updated == nil:
	case updated.DeclaredType != old.DeclaredType:
		old.settled = true
		c.report(typeChangedRule, Fails, updated.place, fmt.Sprintf("The type changes from %s to %s, which CloudFormation refuses.", old.DeclaredType, updated.DeclaredType),
			"Give the new resource a logical id of its own.")
	case len(old.changed("ServiceToken")) > 0:
		old.judge("ServiceToken")
		c.report(providerChangedRule, Fails, updated.place, "The custom resource gets another ServiceToken, which CloudFormation refuses.",
			"Keep the construct path, name and stack of the function behind it.")
	}
}

// collision returns the new resource that CloudFormation creates while this one still has its name.
func (r *resource) collision() *resource {
	if r.stays() {
		return nil
	}
	switch twin := r.namesake(); {
	case twin == nil || twin.stays():
		return nil
	case twin == r.counterpart && r.Spec.DeletesFirst:
		return nil
	case twin != r.counterpart && r.isDeleted() && twin.stack.deploysAfter(r.stack):
		return nil
	case twin != r.counterpart && twin.counterpart != nil && twin.counterpart.UniqueName() == r.UniqueName():
		return nil // another stage's resource of the same name
	default:
		return twin
	}
}

func (s *stack) deploysAfter(old *stack) bool {
	earlier := old.top().counterpart
	return slices.ContainsFunc(s.top().DependsOn, func(path string) bool { return earlier.Path == path || strings.HasSuffix(earlier.Path, "/"+path) })
}

func (c *comparison) nameTaken(old, twin *resource) {
	old.settled = true
	var properties []string
	for _, path := range old.Spec.Unique {
		if path = strings.TrimSuffix(path, "?"); !old.get(path).IsAbsent() {
			properties = append(properties, path+" "+old.text(path))
		}
	}
	name := listed(properties)
	if old.Type == "AWS::IAM::Policy" {
		c.reportFor(access, nameTakenRule, Fails, twin.place,
			fmt.Sprintf("This policy has the same name and roles as %s. CloudFormation either refuses it, or overwrites the old one and then deletes both.", old),
			"Give the policy a new name too.")
		return
	}
	if twin == old.counterpart {
		c.report(nameTakenRule, Fails, twin.place,
			fmt.Sprintf("%s replaces this %s. CloudFormation creates the new one first, while the old one still has %s.", old.replacementCause(), old.Type, name),
			"Undo the change, or change the name in the same deploy.")
		return
	}
	c.report(nameTakenRule, Fails, twin.place,
		fmt.Sprintf("This %s is created with %s, which %s still has at that time.", old.Type, name, old),
		keepIDSteps+" To move it for good, retain it, remove it, and adopt it with `cdk import`.")
}
