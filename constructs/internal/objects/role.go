package objects

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/jsii-runtime-go"

	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/cfn"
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
	DeclareName(at, facts.IAMName{Kind: facts.IAMRole, Name: cdkapp.OrZero(resource.RoleName()), Lenient: true})
}

// DeclareName makes a fixed IAM name known, once for each resource.
func DeclareName(site cdkapp.Site, name facts.IAMName) {
	sameResource := func(other *facts.IAMName) bool { return other.Contains(site.Path) }
	if token.Literal(name.Name) == "" || name.Lenient && slices.ContainsFunc(facts.Find[*facts.IAMName](site.Place(), name.Key()), sameResource) {
		return
	}
	cdkapp.Declare(site, &name)
}

// readRole must wait for synthesis, when the role's policies are complete.
func readRole(at cdkapp.Site, resource awsiam.CfnRole) spec.OwnRole {
	read := values.Decode[struct {
		Trust struct {
			Statement []struct {
				Effect    string
				Action    values.OneOrMany
				Principal struct{ Service values.OneOrMany }
			}
		}
		Managed values.OneOrMany
		Inline  []json.RawMessage
	}](map[string]json.RawMessage{
		"Trust":   cfn.Flatten(cdkapp.ResolvedJSON(at.Stack, resource.AssumeRolePolicyDocument())),
		"Managed": cfn.Flatten(cdkapp.ResolvedJSON(at.Stack, resource.ManagedPolicyArns())),
		"Inline":  cdkapp.ResolvedJSON(at.Stack, resource.Policies()),
	})
	role := spec.OwnRole{Path: strings.TrimSuffix(at.Path, "/Resource"), Managed: read.Managed, HasInline: len(read.Inline) > 0}
	if resource.Node().Scope().Node().TryFindChild(jsii.String("DefaultPolicy")) != nil { // where CDK puts grants
		role.HasInline = true
	}
	for _, statement := range read.Trust.Statement {
		if statement.Effect != "Deny" {
			role.Trust = append(role.Trust, spec.Trust{Services: statement.Principal.Service, Actions: statement.Action})
		}
	}
	return role
}
