package cdkapp

import (
	"fmt"
	"strconv"

	"github.com/aws/jsii-runtime-go"

	"github.com/ekskit/ekskit/internal/check"
)

// ManagedPolicyQuotaContext is the context key for an account's raised quota of managed policies per role.
const ManagedPolicyQuotaContext = "ekskit:managedPoliciesPerRole"

// CheckManagedPolicyCount warns when a role has more managed policies than the account allows.
func (s Site) CheckManagedPolicyCount(l *check.List, role string, count int) {
	quota := 10
	if setting := s.Construct.Node().TryGetContext(jsii.String(ManagedPolicyQuotaContext)); setting != nil {
		var err error
		// cdk.json gives a number, and the command line a string.
		if quota, err = strconv.Atoi(fmt.Sprint(setting)); err != nil || quota < 1 {
			l.Report(check.UnknownValue, "", "the context key %s is %v. Set it to a whole number, such as 20.", ManagedPolicyQuotaContext, setting)
			return
		}
	}
	if count > quota {
		l.Report(check.ManagedPolicyCount, "", "%s has %d managed policies, and the quota is %d. Attach fewer, or have the quota raised and set the context key %s.",
			role, count, quota, ManagedPolicyQuotaContext)
	}
}
