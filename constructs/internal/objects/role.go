package objects

import (
	"slices"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"

	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/facts"
	"github.com/ekskit/ekskit/internal/spec"
	"github.com/ekskit/ekskit/internal/token"
	"github.com/ekskit/ekskit/internal/values"
)

// IsOwnRole reports whether this app creates a role.
func (r Reader) IsOwnRole(role spec.Ref) bool {
	if !r.InApp {
		return false
	}
	_, own := cdkapp.Behind[awsiam.CfnRole](role.Value())
	return own
}

// DeclareRole has the rules look into an existing role, if the user's own code in this app creates it.
func DeclareRole(site cdkapp.Site, role spec.Ref, identity facts.Role, use facts.RoleUse) {
	resource, own := cdkapp.Behind[awsiam.CfnRole](role.Value())
	if !own {
		return
	}
	at := cdkapp.At(resource)
	cdkapp.Declare(site, &facts.OwnRole{Role: identity, Use: use, Read: func() spec.OwnRole { return readRole(at, resource) }})
	DeclareName(at, facts.IAMName{Kind: facts.IAMRole, Name: cdkapp.Maybe(resource.RoleName), Lenient: true})
}

// DeclareName makes a fixed IAM name known, once for each resource.
func DeclareName(site cdkapp.Site, name facts.IAMName) {
	sameResource := func(other *facts.IAMName) bool { return other.Contains(site.Path) }
	if token.Literal(name.Name) == "" || name.Lenient && slices.ContainsFunc(facts.Find[*facts.IAMName](site.Place(), name.Key()), sameResource) {
		return
	}
	cdkapp.Declare(site, &name)
}

// document is a trust or permissions policy.
type document struct {
	Statement several[struct {
		Effect    string
		Action    values.OneOrMany
		Principal struct{ Service values.OneOrMany }
	}]
}

// allows returns the statements that allow something. One that cannot be read, as with NotAction, may allow anything.
func (d document) allows() (statements []spec.Trust) {
	anything := spec.Trust{Services: []string{token.Unknown}, Actions: []string{token.Unknown}}
	if len(d.Statement) == 0 {
		return []spec.Trust{anything}
	}
	for _, statement := range d.Statement {
		switch {
		case statement.Effect == "Deny":
		case len(statement.Action) == 0:
			statements = append(statements, anything)
		default:
			statements = append(statements, spec.Trust{Services: statement.Principal.Service, Actions: statement.Action})
		}
	}
	return statements
}

// policy is one of a role's own, or a resource that names roles.
type policy struct {
	PolicyDocument  document
	Roles, RoleName values.OneOrMany
}

func readRole(at cdkapp.Site, resource awsiam.CfnRole) spec.OwnRole {
	read := properties[struct {
		RoleName                 string
		AssumeRolePolicyDocument document
		ManagedPolicyArns        values.OneOrMany
		Policies                 several[policy]
	}](resource)
	return spec.OwnRole{
		Path: strings.TrimSuffix(at.Path, "/Resource"), Trust: read.AssumeRolePolicyDocument.allows(), Managed: read.ManagedPolicyArns,
		Actions: func() (actions []string) {
			for _, p := range slices.Concat(read.Policies, policiesNaming(at, resolved[string](at, resource.Ref()), read.RoleName)) {
				for _, statement := range p.PolicyDocument.allows() {
					actions = append(actions, statement.Actions...)
				}
			}
			return actions
		},
	}
}

// policiesNaming returns the policies of a stack that attach themselves to a role, as CDK's grants do.
func policiesNaming(at cdkapp.Site, names ...string) (policies []policy) {
	for _, resource := range beside[awscdk.CfnResource](at) {
		switch resource.(type) {
		case awsiam.CfnPolicy, awsiam.CfnManagedPolicy, awsiam.CfnRolePolicy:
			p := properties[policy](resource)
			if slices.ContainsFunc(slices.Concat(p.Roles, p.RoleName), func(name string) bool { return slices.Contains(names, name) }) {
				policies = append(policies, p)
			}
		}
	}
	return policies
}
