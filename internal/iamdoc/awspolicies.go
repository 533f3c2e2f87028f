package iamdoc

import (
	_ "embed"
	"strings"
	"sync"

	"github.com/ekskit/ekskit/internal/check"
)

// The names and paths of AWS's managed policies, deprecated ones included, as the IAMTrail project recorded them on
// 22 August 2026.
//
//go:embed aws_policies.txt
var awsPolicyList string

var awsPolicies = sync.OnceValue(func() map[string]string {
	byName := map[string]string{}
	for _, policy := range strings.Fields(awsPolicyList) {
		byName[policy[strings.LastIndex(policy, "/")+1:]] = policy
	}
	return byName
})

// AWSPolicy returns the path and name of one of AWS's managed policies, or "" when there is none of that name.
func AWSPolicy(name string) string { return awsPolicies()[name] }

// AWSPolicyNames lists the names of AWS's managed policies.
var AWSPolicyNames = sync.OnceValue(func() []string { return check.SortedKeys(awsPolicies()) })
