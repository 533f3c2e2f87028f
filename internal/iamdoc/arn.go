package iamdoc

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/token"
)

// ARN is an ARN taken apart. Any part may hold a token.
type ARN struct{ Partition, Service, Region, Account, Resource string }

// ParseARN splits an ARN whose colons can be seen. It fails on a token that stands for a whole ARN.
func ParseARN(arn string) (ARN, bool) {
	// A token's own text may hold colons.
	masked := token.Replace(arn, func(t string) string { return strings.Repeat("x", len(t)) })
	lengths := strings.SplitN(masked, ":", 6)
	if len(lengths) < 6 || lengths[0] != "arn" {
		return ARN{}, false
	}
	var parts [6]string
	for i, part := range lengths {
		parts[i], arn = arn[:len(part)], arn[min(len(part)+1, len(arn)):]
	}
	return ARN{parts[1], parts[2], parts[3], parts[4], parts[5]}, true
}

func (a ARN) String() string {
	return strings.Join([]string{"arn", a.Partition, a.Service, a.Region, a.Account, a.Resource}, ":")
}

var (
	accountPattern = regexp.MustCompile(`^\d{12}$`)
	namePattern    = regexp.MustCompile(`^[\w+=,.@-]+$`)
	pathPattern    = regexp.MustCompile(`^/([\x21-\x7e]+/)?$`)
)

// IsIAM reports whether the ARN names an IAM resource of a kind such as role, user or policy.
func (a ARN) IsIAM(kind string) bool {
	account := token.In(a.Account) || IsAccount(a.Account) || kind == "policy" && a.Account == "aws"
	name := token.In(a.Resource) || namePattern.MatchString(a.Name())
	return a.Service == "iam" && a.Region == "" && account && name && strings.HasPrefix(a.Resource, kind+"/")
}

// Name is the resource's name without its path.
func (a ARN) Name() string { return a.Resource[strings.LastIndex(a.Resource, "/")+1:] }

// IsServiceLinked reports whether the ARN names a role or policy that belongs to an AWS service.
func (a ARN) IsServiceLinked() bool { return strings.Contains(a.Resource, "/aws-service-role/") }

// IsAccount reports whether s is an account id.
func IsAccount(s string) bool { return accountPattern.MatchString(s) }

// IsName reports whether name suits a role (limit 64) or a policy (limit 128).
func IsName(name string, limit int) bool { return len(name) <= limit && namePattern.MatchString(name) }

// IsPath reports whether path suits a role.
func IsPath(path string) bool { return len(path) <= 512 && pathPattern.MatchString(path) }

// ManagedPolicyARN turns an ARN, or the name of an AWS managed policy, into an ARN.
// AWS's own policies move to the given partition, so that one program deploys everywhere.
func ManagedPolicyARN(policy, partition string) (string, bool) {
	arn, isARN := ParseARN(policy)
	switch {
	case isARN && arn.Account == "aws":
		arn.Partition = partition
	case isARN:
	case token.In(policy):
		return policy, true
	default:
		name := strings.TrimPrefix(policy, "/")
		name = cmp.Or(AWSPolicy(name), name)
		if strings.Contains(name, ":") || strings.Contains(name, "//") {
			return policy, false
		}
		arn = ARN{Partition: partition, Service: "iam", Account: "aws", Resource: "policy/" + name}
	}
	return arn.String(), arn.IsIAM("policy")
}

// Partition returns the partition of a region.
func Partition(region string) string {
	for prefix, partition := range map[string]string{
		"cn-": "aws-cn", "us-gov-": "aws-us-gov", "us-iso-": "aws-iso", "us-isob-": "aws-iso-b",
		"eu-isoe-": "aws-iso-e", "us-isof-": "aws-iso-f", "eusc-": "aws-eusc",
	} {
		if strings.HasPrefix(region, prefix) {
			return partition
		}
	}
	return "aws"
}

// EC2Principals returns what a node role must trust. Outside the usual partitions, EKS has demanded each name in turn.
func EC2Principals(partition string) Values {
	principals := Values{"ec2.amazonaws.com"}
	if local, ok := map[string]string{
		"aws-cn": "ec2.amazonaws.com.cn", "aws-iso": "ec2.c2s.ic.gov", "aws-iso-b": "ec2.sc2s.sgov.gov",
	}[partition]; ok {
		principals = append(principals, local)
	}
	return principals
}

// RoleName returns the name at the end of a role's ARN, or "" when a token may hide a path.
func RoleName(arn string) string {
	if token.IsPlaceholder(arn) {
		return token.Placeholder
	}
	parsed, _ := ParseARN(arn)
	return token.Literal(parsed.Name())
}

// MayEqual reports whether a managed policy is one of some AWS managed policies, or is the user's own and so could
// equal them.
func MayEqual(policy string, awsPolicies ...string) bool {
	arn, _ := ManagedPolicyARN(policy, "aws")
	return !strings.Contains(arn, ":iam::aws:policy/") || slices.Contains(awsPolicies, arn[strings.LastIndex(arn, "/")+1:])
}
