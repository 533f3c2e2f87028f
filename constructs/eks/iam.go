package eks

import (
	"bytes"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"

	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/iamdoc"
	"github.com/ekskit/ekskit/internal/token"
)

func roleArn(role awsiam.IRole, arn string) string {
	if role != nil {
		return *role.RoleArn()
	}
	return arn
}

// roleNameIn returns the name at the end of a role's ARN, or "" when a token may hide a path.
func roleNameIn(arn string) string {
	if token.IsPlaceholder(arn) {
		return token.Placeholder
	}
	parsed, _ := iamdoc.ParseARN(arn)
	return token.Literal(parsed.Name())
}

// checkExistingRole checks a pair of props such as Role and RoleArn.
func checkExistingRole(l *check.List, field string, isObject bool, arn string) {
	check.Exclusive(l, field, isObject, field+"Arn", arn != "")
	switch parsed, visible := iamdoc.ParseARN(arn); {
	case arn == "", !visible && token.In(arn):
	case strings.HasPrefix(parsed.Resource, "instance-profile/"):
		l.Report(check.ARNSyntax, field+"Arn", "%s is an instance profile, and EKS takes a role. Give the ARN of the role inside it.", arn)
	case !parsed.IsIAM("role"):
		l.Report(check.ARNSyntax, field+"Arn", "%q is not the ARN of an IAM role. Give one such as arn:aws:iam::111122223333:role/Name, with its path.", arn)
	case parsed.IsServiceLinked():
		l.Report(check.RoleUnfit, field+"Arn", "%s is a service-linked role, which only its service can use. Give another.", arn)
	default:
		check.Expanded(l, field+"Arn", arn)
	}
}

func checkPrincipal(l *check.List, field, arn string) {
	switch parsed, visible := iamdoc.ParseARN(arn); {
	case token.IsList(arn):
		l.Report(check.LiteralNeeded, field, "is a CDK list token. Give each principal by itself.")
	case !visible && token.In(arn):
	case parsed.Service == "sts":
		l.Report(check.PrincipalUnfit, field, "%s is a session, which cannot have an access entry. Give the ARN of its IAM role, with its path, from `aws iam get-role`.", arn)
	case parsed.IsServiceLinked():
		l.Report(check.PrincipalUnfit, field, "%s is a service-linked role, which cannot have an access entry. Give another.", arn)
	case !parsed.IsIAM("role") && !parsed.IsIAM("user") && (parsed.Service != "iam" || parsed.Resource != "root"):
		l.Report(check.ARNSyntax, field, "%q is not the ARN of an IAM role or user. Give one such as arn:aws:iam::111122223333:role/Admin.", arn)
	default:
		check.Expanded(l, field, arn)
	}
}

func checkSameAccount(l *check.List, field, arn string, stack *cdkapp.Stack) {
	parsed, ok := iamdoc.ParseARN(arn)
	switch {
	case !ok || parsed.Account == "aws":
	case cdkapp.Differ(parsed.Account, stack.Account):
		l.Report(check.OtherAccount, field, "%s is in another account than this stack's, %s. Use one from the same account.", arn, stack.Account)
	case cdkapp.Differ(parsed.Partition, stack.Partition()):
		l.Report(check.OtherAccount, field, "%s is in another partition than this stack's. Begin it with arn:%s:.", arn, stack.Partition())
	}
}

func checkBoundary(l *check.List, boundary string) {
	switch {
	case boundary == "":
	case !strings.HasPrefix(boundary, "arn:") && !token.In(boundary):
		l.Report(check.ARNSyntax, "PermissionsBoundary", "%.200q is not an ARN. Give one such as arn:aws:iam::111122223333:policy/Boundary.", boundary)
	default:
		checkManagedPolicy(l, "PermissionsBoundary", boundary)
	}
}

func checkManagedPolicy(l *check.List, field, policy string) {
	arn, ok := iamdoc.ManagedPolicyARN(policy, "aws")
	switch parsed, _ := iamdoc.ParseARN(arn); {
	case strings.HasPrefix(strings.TrimSpace(policy), "{"):
		l.Report(check.ARNSyntax, field, "is a policy document. Put it in InlinePolicies.")
	case !ok || token.IsList(policy):
		l.Report(check.ARNSyntax, field, "%.200q is not one managed policy. Give its ARN, or the name of one of AWS's own, such as AmazonS3ReadOnlyAccess.", policy)
	case parsed.IsServiceLinked():
		l.Report(check.ARNSyntax, field, "%s attaches only to a service-linked role. Remove it.", policy)
	case parsed.Account == "aws" && !strings.HasPrefix(policy, "arn:") && strings.ToLower(policy) == policy:
		l.Report(check.PolicyNotAWS, field, "a bare name means one of AWS's own policies, and %q does not look like one. Give a policy of yours by its ARN.", policy)
	default:
		check.Expanded(l, field, policy)
	}
}

func boundaryArn(site cdkapp.Site, boundary string) *string {
	if boundary == "" {
		return nil
	}
	arn, _ := iamdoc.ManagedPolicyARN(boundary, site.Partition())
	return &arn
}

func checkRoleName(l *check.List, field, name string) {
	if token.Literal(name) != "" && !iamdoc.IsName(name, 64) {
		l.Report(check.RoleName, field, "IAM refuses %q. Use 1 to 64 letters, digits and _+=,.@-.", name)
	}
}

// expectTrust looks into a role that this app makes, once its trust policy is complete. That of an imported role
// cannot be seen, nor can an override.
func expectTrust(site cdkapp.Site, role awsiam.IRole, servicePrefix string) {
	made, ok := role.(awsiam.Role)
	if !ok || made.AssumeRolePolicy() == nil {
		return
	}
	site.Later(func(l *check.List) {
		if trust := cdkapp.ResolvedJSON(cdkapp.At(made).Stack, made.AssumeRolePolicy()); !bytes.Contains(trust, []byte(`"`+servicePrefix)) {
			l.Report(check.RoleTrust, "ExistingRole", "%s does not seem to trust %samazonaws.com, and EKS refuses such a role. Add that to its AssumedBy.", *made.Node().Path(), servicePrefix)
		}
	})
}
