package eks

import (
	"slices"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/iamdoc"
	"github.com/ekskit/ekskit/internal/text"
	"github.com/ekskit/ekskit/internal/values"
)

// policySet is the policy props that node roles, node policies and pod identities share.
type policySet struct {
	managed    []string
	refs       []awsiam.IManagedPolicy
	inline     map[string]string
	statements []awsiam.PolicyStatement
	presets    []PolicyPreset
}

// reservedPrefix begins the names of the library's own inline policies.
const reservedPrefix = "ekskit-"

func (p policySet) hasManaged() bool {
	return len(p.managed)+len(p.refs) > 0 || slices.ContainsFunc(p.presets, PolicyPreset.isManaged)
}

func (p policySet) hasInline() bool { return len(p.inline)+len(p.statements) > 0 }

func (p policySet) check(l *check.List) {
	for i, policy := range p.managed {
		checkManagedPolicy(l, check.Index("ManagedPolicies", i), policy)
	}
	check.NotNil(l, "ManagedPolicyRefs", p.refs)
	check.NotNil(l, "Statements", p.statements)
	checkPresets(l, p.presets)
	var size iamdoc.Size
	names := map[string]bool{}
	for _, name := range check.SortedKeys(p.inline) {
		field, folded := check.Key("InlinePolicies", name), strings.ToLower(name)
		l.AwaitsLookup(name, p.inline[name])
		switch {
		case !iamdoc.IsName(name, 128) || strings.HasPrefix(folded, reservedPrefix):
			l.Report(check.PolicyName, field, "this cannot name a policy. Use 1 to 128 letters, digits and _+=,.@-, not beginning with %s.", reservedPrefix)
		case names[folded]:
			l.Report(check.Duplicate, field, "IAM ignores the letter case of names, and another policy has this one. Rename one.")
		}
		names[folded] = true
		if document, usable := iamdoc.Check(l, field, p.inline[name]); usable {
			size = size.Add(iamdoc.Render(document).Size())
		}
	}
	if size.AtLeast > iamdoc.MaxInlinePerRole {
		l.Report(check.InlinePolicySize, "InlinePolicies", "these come to %d characters, and IAM allows a role %d. Move some into a managed policy.", size.AtLeast, iamdoc.MaxInlinePerRole)
	}
}

func (p policySet) checkInStack(l *check.List, stack *cdkapp.Stack) {
	for i, policy := range p.managed {
		checkSameAccount(l, check.Index("ManagedPolicies", i), policy, stack)
	}
	for i, statement := range p.statements {
		if statement == nil {
			continue
		}
		for _, resource := range cdkapp.OrZero(statement.Resources()) {
			check.Expanded(l, check.Index("Statements", i), *resource)
		}
		for _, problem := range cdkapp.OrZero(statement.ValidateForIdentityPolicy()) {
			l.Report(check.PolicySyntax, check.Index("Statements", i), "%s", *problem)
		}
	}
}

// managedARNs returns the managed policies, each once.
func (p policySet) managedARNs(site cdkapp.Site) []string {
	policies := append([]string(nil), p.managed...)
	for _, ref := range p.refs {
		policies = append(policies, *ref.ManagedPolicyArn())
	}
	for _, preset := range p.presets {
		if preset.isManaged() {
			policies = append(policies, managedPresets[preset])
		}
	}
	for i, policy := range policies {
		policies[i], _ = iamdoc.ManagedPolicyARN(policy, site.Partition())
	}
	return distinct(policies)
}

// policyTarget is a role as something to attach policies to.
type policyTarget struct {
	key      string // the same in every app, so fit for logical ids
	identity string // the same for all views of one IAM role, as far as can be told
	name     func(cdkapp.Site) string
	arn      func(cdkapp.Site) string
	feed     *feed // whose stack consumers should leave alone
}

// sharedName makes a policy name that no other stack, in any region, can take. Two policies of one name would
// overwrite each other without an error.
func (t policyTarget) sharedName(site cdkapp.Site, name string) string {
	return text.Cut(name, 40) + "-" + text.Cut(site.Stack.Name, 50) + "-" + *awscdk.Aws_REGION() + "-" +
		text.Hash(site.Stack.Name, site.PathInStack(), t.key, name)
}

// attachInline makes a resource for each inline policy. Only the construct that makes the role may use plain names.
func (t policyTarget) attachInline(site cdkapp.Site, p policySet, ownsRole bool) []awsiam.CfnPolicy {
	name := func(name string) string {
		if ownsRole {
			return name
		}
		return t.sharedName(site, name)
	}
	var policies []awsiam.CfnPolicy
	for _, key := range check.SortedKeys(p.inline) {
		document, _ := iamdoc.Parse(p.inline[key]) // checked with the props
		policies = append(policies, t.attachDocument(site, "Policy-"+key, name(key), document, false))
	}
	for _, preset := range inlinePresets(p.presets) {
		policies = append(policies, t.attachDocument(site, "Preset-"+string(preset), name(reservedPrefix+string(preset)), preset.document(site, t.feed.cluster), false))
	}
	if len(p.statements) > 0 {
		document := awsiam.NewPolicyDocument(&awsiam.PolicyDocumentProps{Statements: &p.statements})
		policies = append(policies, t.attachStatements(site, "Statements", name(reservedPrefix+"statements"), document))
		t.warnIfStatementsCarry(site, p.statements...)
	}
	return policies
}

func (t policyTarget) attachDocument(site cdkapp.Site, id, name string, document iamdoc.Document, forHost bool) awsiam.CfnPolicy {
	rendered := iamdoc.Render(document)
	t.record(site, attachment{inline: func() iamdoc.Rendered { return rendered }, forHost: forHost})
	for _, statement := range document.Statement {
		t.feed.warnIfCarried(site, statement.Texts()...)
	}
	return t.newPolicy(site, id, &awsiam.CfnPolicyProps{PolicyName: &name, PolicyDocument: values.Of(document)})
}

func (t policyTarget) attachStatements(site cdkapp.Site, id, name string, document awsiam.PolicyDocument) awsiam.CfnPolicy {
	t.record(site, attachment{inline: func() iamdoc.Rendered {
		return iamdoc.Render(cdkapp.ResolvedJSON(site.Stack, document))
	}})
	return t.newPolicy(site, id, &awsiam.CfnPolicyProps{PolicyName: &name, PolicyDocument: document})
}

func (t policyTarget) newPolicy(site cdkapp.Site, id string, props *awsiam.CfnPolicyProps) awsiam.CfnPolicy {
	props.Roles = jsii.Strings(t.name(site))
	return awsiam.NewCfnPolicy(site.Construct, &id, props)
}

func (t policyTarget) warnIfStatementsCarry(site cdkapp.Site, statements ...awsiam.PolicyStatement) {
	for _, statement := range statements {
		for _, resource := range cdkapp.OrZero(statement.Resources()) {
			t.feed.warnIfCarried(site, *resource)
		}
	}
}

func dependables[T constructs.IDependable](resources []T) []constructs.IDependable {
	list := make([]constructs.IDependable, len(resources))
	for i, resource := range resources {
		list[i] = resource
	}
	return list
}

func tagAll(scope constructs.Construct, tags map[string]string) {
	for _, key := range check.SortedKeys(tags) {
		awscdk.Tags_Of(scope).Add(&key, jsii.String(tags[key]), nil)
	}
}
