package account

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/ekskit/ekskit/internal/live"
)

// CloudFormation has one code for all of these.
var (
	noSuchStack = absence{"ValidationError", "does not exist"}
	notImported = absence{"ValidationError", "is not imported by any stack"}
)

func addCloudFormation(ctx context.Context, config aws.Config, a *live.Account) {
	client := cloudformation.NewFromConfig(config)
	stacks := func(name *string) ([]*live.Stack, error) {
		pages := cloudformation.NewDescribeStacksPaginator(client, &cloudformation.DescribeStacksInput{StackName: name})
		return everyPage(ctx, pages, func(page *cloudformation.DescribeStacksOutput) (stacks []*live.Stack) {
			for _, stack := range page.Stacks {
				if stack.StackStatus != types.StackStatusDeleteComplete {
					stacks = append(stacks, stackOf(stack))
				}
			}
			return stacks
		})
	}
	a.Stacks = live.Remember(func(live.All) ([]*live.Stack, error) { return stacks(nil) })
	a.Stack = live.Remember(func(name string) (*live.Stack, error) {
		found, err := stacks(&name)
		return orZero(first(found)), unless(err, noSuchStack)
	})
	template := func(stage types.TemplateStage) live.Query[string, string] {
		return live.Remember(func(id string) (string, error) {
			out, err := client.GetTemplate(ctx, &cloudformation.GetTemplateInput{StackName: &id, TemplateStage: stage})
			return orZero(orZero(out).TemplateBody), err
		})
	}
	a.Template, a.ExpandedTemplate = template(types.TemplateStageOriginal), template(types.TemplateStageProcessed)
	a.Resources = live.Remember(func(id string) (map[string]string, error) {
		pages := cloudformation.NewListStackResourcesPaginator(client, &cloudformation.ListStackResourcesInput{StackName: &id})
		resources, err := everyPage(ctx, pages, func(page *cloudformation.ListStackResourcesOutput) []types.StackResourceSummary {
			return page.StackResourceSummaries
		})
		ids := map[string]string{}
		for _, r := range resources {
			if orZero(r.PhysicalResourceId) != "" && r.ResourceStatus != types.ResourceStatusDeleteComplete {
				ids[orZero(r.LogicalResourceId)] = *r.PhysicalResourceId
			}
		}
		return ids, err
	})
	a.Importers = live.Remember(func(export string) ([]string, error) {
		pages := cloudformation.NewListImportsPaginator(client, &cloudformation.ListImportsInput{ExportName: &export})
		names, err := everyPage(ctx, pages, func(page *cloudformation.ListImportsOutput) []string { return page.Imports })
		return names, unless(err, notImported, noSuchStack)
	})
}

// hiddenValue stands for a parameter with NoEcho.
const hiddenValue = "****"

func stackOf(s types.Stack) *live.Stack {
	stack := &live.Stack{
		ID: orZero(s.StackId), Name: orZero(s.StackName), RootID: orZero(s.RootId), Status: string(s.StackStatus), TerminationProtection: orZero(s.EnableTerminationProtection),
		Parameters: map[string]string{}, Resolved: map[string]string{}, Outputs: map[string]string{}, Exports: map[string]string{}, Tags: map[string]string{},
	}
	for _, p := range s.Parameters {
		if orZero(p.ParameterValue) != hiddenValue {
			stack.Parameters[orZero(p.ParameterKey)] = orZero(p.ParameterValue)
		} else {
			stack.Hidden = append(stack.Hidden, orZero(p.ParameterKey))
		}
		if resolved := orZero(p.ResolvedValue); resolved != "" && resolved != hiddenValue {
			stack.Resolved[orZero(p.ParameterKey)] = resolved
		}
	}
	for _, o := range s.Outputs {
		if stack.Outputs[orZero(o.OutputKey)] = orZero(o.OutputValue); orZero(o.ExportName) != "" {
			stack.Exports[*o.ExportName] = orZero(o.OutputValue)
		}
	}
	for _, tag := range s.Tags {
		stack.Tags[orZero(tag.Key)] = orZero(tag.Value)
	}
	return stack
}
