package e2e_test

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	ec2api "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/aws/smithy-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func errorCode(t testing.TB, err error) string {
	t.Helper()
	var refusal smithy.APIError
	require.ErrorAs(t, err, &refusal)
	return refusal.ErrorCode()
}

// allPages reads a paginator of the SDK's to its end.
func allPages[Page, Options, Item any](t testing.TB, paginator interface {
	HasMorePages() bool
	NextPage(context.Context, ...func(*Options)) (Page, error)
}, items func(Page) []Item,
) (all []Item) {
	t.Helper()
	for paginator.HasMorePages() {
		page, err := paginator.NextPage(t.Context())
		require.NoError(t, err)
		all = append(all, items(page)...)
	}
	return all
}

// checkFaults needs an account with several stacks, roles, parameters and add-ons.
func checkFaults(t *testing.T, aws cloud, cluster string) {
	t.Log("in each protocol, pages of one hold what a single page does")
	for action, list := range map[string]func() []string{
		"cloudformation:DescribeStacks": func() []string {
			return allPages(t, cloudformation.NewDescribeStacksPaginator(aws.cfn, nil), func(p *cloudformation.DescribeStacksOutput) (ids []string) {
				for _, stack := range p.Stacks {
					ids = append(ids, *stack.StackId)
				}
				return ids
			})
		},
		"ec2:DescribeSubnets": func() []string {
			return allPages(t, ec2api.NewDescribeSubnetsPaginator(aws.ec2, nil), func(p *ec2api.DescribeSubnetsOutput) (ids []string) {
				for _, subnet := range p.Subnets {
					ids = append(ids, *subnet.SubnetId)
				}
				return ids
			})
		},
		"iam:ListRoles": func() []string {
			return allPages(t, iam.NewListRolesPaginator(aws.iam, nil), func(p *iam.ListRolesOutput) (arns []string) {
				for _, role := range p.Roles {
					arns = append(arns, *role.Arn)
				}
				return arns
			})
		},
		"ssm:DescribeParameters": func() []string {
			return allPages(t, ssm.NewDescribeParametersPaginator(aws.ssm, nil), func(p *ssm.DescribeParametersOutput) (names []string) {
				for _, parameter := range p.Parameters {
					names = append(names, *parameter.Name)
				}
				return names
			})
		},
		"eks:ListAddons": func() []string {
			return allPages(t, eks.NewListAddonsPaginator(aws.eks, &eks.ListAddonsInput{ClusterName: &cluster}), func(p *eks.ListAddonsOutput) []string { return p.Addons })
		},
	} {
		whole := list()
		require.Greater(t, len(whole), 1, action)
		calls := aws.under(faults{PageSize: 1}, func() { assert.Equal(t, whole, list()) })
		assert.Equal(t, map[string]int{action: len(whole)}, countByAction(calls))
	}

	t.Log("the SDK takes each refusal for what it is")
	for _, c := range []struct {
		action, denial string
		call           func() error
	}{
		{"cloudformation:ListExports", "AccessDenied", func() error { _, err := aws.cfn.ListExports(t.Context(), nil); return err }},
		{"ec2:DescribeVpcs", "UnauthorizedOperation", func() error { _, err := aws.ec2.DescribeVpcs(t.Context(), nil); return err }},
		{"eks:ListClusters", "AccessDeniedException", func() error { _, err := aws.eks.ListClusters(t.Context(), nil); return err }},
		{"ssm:DescribeParameters", "AccessDeniedException", func() error { _, err := aws.ssm.DescribeParameters(t.Context(), nil); return err }},
	} {
		aws.under(faults{Deny: []string{c.action}}, func() { assert.Equal(t, c.denial, errorCode(t, c.call())) })
		aws.under(faults{Throttle: map[string]int{c.action: 1}}, func() {
			assert.Contains(t, retry.DefaultThrottleErrorCodes, errorCode(t, c.call()))
			assert.NoError(t, c.call())
		})
	}

	t.Log("a call can be late, or get no answer")
	for _, f := range []faults{{DelayMS: 5000}, {Ignore: []string{"eks:ListClusters"}}} {
		aws.under(f, func() {
			ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
			defer cancel()
			_, err := aws.eks.ListClusters(ctx, nil)
			assert.ErrorIs(t, err, context.DeadlineExceeded)
		})
	}

	t.Log("a mistake in a test's request is refused")
	for _, c := range []struct{ path, body, refusal string }{
		{"faults", `{"deny": ["eks:ListCluster"]}`, "no faults for eks:ListCluster"},
		{"faults", `{"pages": 1}`, "pages"},
		{"faults", `{"page_size": -1}`, "whole numbers"},
		{"insights/absent", `[]`, "absent"},
		{"insights/" + cluster, `[{"name": "a", "version": "1.36", "status": "BAD"}]`, "cannot be BAD"},
		{"quotas/eks/L-0", `1`, "no quota L-0"},
		{"weather", `{}`, "no PUT /_emulator/weather"},
	} {
		status, answer := aws.send(http.MethodPut, "/_emulator/"+c.path, []byte(c.body))
		assert.Equal(t, http.StatusBadRequest, status, c.path)
		assert.Contains(t, string(answer), c.refusal)
	}
}
