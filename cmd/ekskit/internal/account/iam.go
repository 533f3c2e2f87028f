package account

import (
	"context"
	"net/url"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/ekskit/ekskit/internal/live"
)

var notInIAM = absence{code: "NoSuchEntity"}

func addIAM(ctx context.Context, config aws.Config, a *live.Account) {
	client := iam.NewFromConfig(config)
	a.Role = live.Remember(func(name string) (*live.Role, error) {
		out, err := client.GetRole(ctx, &iam.GetRoleInput{RoleName: &name})
		if err != nil {
			return nil, unless(err, notInIAM)
		}
		return &live.Role{ARN: orZero(orZero(out.Role).Arn), Trust: decoded(orZero(out.Role).AssumeRolePolicyDocument)}, nil
	})
	a.InlinePolicy = live.Remember(func(policy live.InlinePolicy) (string, error) {
		out, err := client.GetRolePolicy(ctx, &iam.GetRolePolicyInput{RoleName: &policy.Role, PolicyName: &policy.Name})
		return decoded(orZero(out).PolicyDocument), unless(err, notInIAM)
	})
	a.RolePolicies = live.Remember(func(name string) (policies live.RolePolicies, err error) {
		attached := iam.NewListAttachedRolePoliciesPaginator(client, &iam.ListAttachedRolePoliciesInput{RoleName: &name})
		if policies.Managed, err = everyPage(ctx, attached, func(page *iam.ListAttachedRolePoliciesOutput) []string {
			return each(page.AttachedPolicies, func(p types.AttachedPolicy) string { return orZero(p.PolicyArn) })
		}); err != nil {
			return policies, err
		}
		inline := iam.NewListRolePoliciesPaginator(client, &iam.ListRolePoliciesInput{RoleName: &name})
		policies.Inline, err = everyPage(ctx, inline, func(page *iam.ListRolePoliciesOutput) []string { return page.PolicyNames })
		return policies, err
	})
	a.HasInstanceProfile = live.Remember(func(name string) (bool, error) {
		_, err := client.GetInstanceProfile(ctx, &iam.GetInstanceProfileInput{InstanceProfileName: &name})
		return err == nil, unless(err, notInIAM)
	})
	a.HasManagedPolicy = live.Remember(func(arn string) (bool, error) {
		_, err := client.GetPolicy(ctx, &iam.GetPolicyInput{PolicyArn: &arn})
		return err == nil, unless(err, notInIAM)
	})
	a.HasOIDCProvider = live.Remember(func(arn string) (bool, error) {
		_, err := client.GetOpenIDConnectProvider(ctx, &iam.GetOpenIDConnectProviderInput{OpenIDConnectProviderArn: &arn})
		return err == nil, unless(err, notInIAM)
	})
}

// decoded undoes the URL encoding in which IAM returns a policy.
func decoded(policy *string) string {
	if plain, err := url.PathUnescape(orZero(policy)); err == nil {
		return plain
	}
	return *policy
}
