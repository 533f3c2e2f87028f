package eks

import (
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/token"
)

func checkSecurityGroups(l *check.List, groups []awsec2.ISecurityGroup, ids []string) {
	check.NotNil(l, "SecurityGroups", groups)
	for i, id := range ids {
		field := check.Index("SecurityGroupIDs", i)
		switch {
		case id == "":
			l.Report(check.Required, field, "is empty. Remove it or give it a value.")
		case token.IsList(id):
			l.Report(check.LiteralNeeded, field, "is a CDK list token. Give each group by itself, with awscdk.Fn_Select if need be.")
		}
		check.ID(l, field, id, "sg")
	}
}

func securityGroupIDs(groups []awsec2.ISecurityGroup, ids []string) []string {
	var all []string
	for _, group := range groups {
		all = append(all, *group.SecurityGroupId())
	}
	return distinct(append(all, ids...))
}

// distinct drops repeats and keeps the order.
func distinct(values []string) []string {
	var kept []string
	for _, value := range values {
		if !slices.Contains(kept, value) {
			kept = append(kept, value)
		}
	}
	return kept
}
