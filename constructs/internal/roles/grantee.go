package roles

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/jsii-runtime-go"

	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/spec"
)

// grantee is a role as one stack sees it. What CDK's Grant methods give it becomes a policy in that stack.
type grantee struct {
	awsiam.ArnPrincipal
	target   Target
	site     cdkapp.Site
	document awsiam.PolicyDocument
	policy   awsiam.CfnPolicy
}

// Grantee returns the one principal that a stack has for the role. variant tells apart two roles with one key.
func (t Target) Grantee(reader cdkapp.Site, variant cdkapp.Variant) awsiam.IPrincipal {
	return cdkapp.OncePerStack(reader, "RoleGrants", t.Key, variant, func(site cdkapp.Site) *grantee {
		g := &grantee{target: t, site: site}
		t.ARN(g.site) // orders the stacks
		awsiam.NewArnPrincipal_Override(g, awscdk.Lazy_UncachedString(&arnPerStack{t}, nil))
		return g
	})
}

// arnPerStack is the role's ARN as the stack that it lands in reads it. Some grants write it into a resource's own
// policy, which may be in the very stack that exports the role.
type arnPerStack struct{ target Target }

// Produce implements awscdk.IStringProducer.
func (a *arnPerStack) Produce(context awscdk.IResolveContext) *string {
	return jsii.String(a.target.ARN(cdkapp.At(awscdk.Stack_Of(context.Scope()))))
}

// PrincipalAccount tells CDK that the role is in the stack's account, so that a grant needs no resource policy.
func (g *grantee) PrincipalAccount() *string { return g.site.Stack.CDK.Account() }

// AddToPrincipalPolicy implements awsiam.IPrincipal.
func (g *grantee) AddToPrincipalPolicy(statement awsiam.PolicyStatement) *awsiam.AddToPrincipalPolicyResult {
	if g.policy == nil { // not before now, because IAM refuses an empty policy
		g.document = awsiam.NewPolicyDocument(nil)
		g.policy = g.target.attachStatements(g.site, "Policy", g.target.sharedName(g.site, spec.ReservedPolicyPrefix+"grants"), g.document)
	}
	g.document.AddStatements(statement)
	g.target.warnOfAutoExports(g.site, statement)
	return &awsiam.AddToPrincipalPolicyResult{StatementAdded: jsii.Bool(true), PolicyDependable: g.policy}
}
