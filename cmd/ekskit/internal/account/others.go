package account

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatchlogs"
	"github.com/aws/aws-sdk-go-v2/service/resourcegroupstaggingapi"
	tagtypes "github.com/aws/aws-sdk-go-v2/service/resourcegroupstaggingapi/types"
	"github.com/aws/aws-sdk-go-v2/service/servicequotas"
	quotatypes "github.com/aws/aws-sdk-go-v2/service/servicequotas/types"
	"github.com/aws/aws-sdk-go-v2/service/ssm"

	"github.com/ekskit/ekskit/internal/live"
)

func addSSM(ctx context.Context, config aws.Config, a *live.Account) {
	client := ssm.NewFromConfig(config)
	a.Parameter = live.Remember(func(name string) (*string, error) {
		out, err := client.GetParameter(ctx, &ssm.GetParameterInput{Name: &name}) // never decrypted
		return orZero(orZero(out).Parameter).Value, unless(err, absence{code: "ParameterNotFound"}, absence{code: "ParameterVersionNotFound"})
	})
}

func addLogs(ctx context.Context, config aws.Config, a *live.Account) {
	client := cloudwatchlogs.NewFromConfig(config)
	a.HasLogGroup = live.Remember(func(name string) (bool, error) {
		// Groups come in the order of their names, so one with the whole name is the first.
		pages := cloudwatchlogs.NewDescribeLogGroupsPaginator(client, &cloudwatchlogs.DescribeLogGroupsInput{LogGroupNamePrefix: &name})
		for pages.HasMorePages() {
			page, err := pages.NextPage(ctx)
			if group := first(orZero(page).LogGroups); group != nil || err != nil {
				return orZero(orZero(group).LogGroupName) == name, err
			}
		}
		return false, nil
	})
}

func addQuotas(ctx context.Context, config aws.Config, a *live.Account) {
	client := servicequotas.NewFromConfig(config)
	value := func(action string, quota *quotatypes.ServiceQuota, err error) (int, error) {
		if err == nil && orZero(quota).Value == nil {
			err = &live.Failure{Action: action, Reason: live.Unusable, Detail: "the quota has no value"}
		}
		return int(orZero(orZero(quota).Value)), err
	}
	a.Quota = live.Remember(func(q live.Quota) (int, error) {
		applied, err := client.GetServiceQuota(ctx, &servicequotas.GetServiceQuotaInput{ServiceCode: &q.Service, QuotaCode: &q.Code})
		if err == nil || unless(err, absence{code: "NoSuchResourceException"}) != nil {
			return value("servicequotas:GetServiceQuota", orZero(applied).Quota, err)
		}
		standard, err := client.GetAWSDefaultServiceQuota(ctx, &servicequotas.GetAWSDefaultServiceQuotaInput{ServiceCode: &q.Service, QuotaCode: &q.Code})
		return value("servicequotas:GetAWSDefaultServiceQuota", orZero(standard).Quota, err)
	})
}

func addTags(ctx context.Context, config aws.Config, a *live.Account) {
	client := resourcegroupstaggingapi.NewFromConfig(config)
	a.Tagged = live.Remember(func(tag live.Tag) ([]live.TaggedResource, error) {
		pages := resourcegroupstaggingapi.NewGetResourcesPaginator(client, &resourcegroupstaggingapi.GetResourcesInput{
			TagFilters: []tagtypes.TagFilter{{Key: &tag.Key, Values: []string{tag.Value}}},
		})
		return everyPage(ctx, pages, func(page *resourcegroupstaggingapi.GetResourcesOutput) []live.TaggedResource {
			return each(page.ResourceTagMappingList, func(r tagtypes.ResourceTagMapping) live.TaggedResource {
				tags := map[string]string{}
				for _, tag := range r.Tags {
					tags[orZero(tag.Key)] = orZero(tag.Value)
				}
				return live.TaggedResource{ARN: orZero(r.ResourceARN), Tags: tags}
			})
		})
	})
}
