package account

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ekskit/ekskit/internal/live"
)

// where selects by a filter, for which EC2 returns nothing, and no error, when there is no match.
func where(name, value string) []types.Filter {
	return []types.Filter{{Name: &name, Values: []string{value}}}
}

func addEC2(ctx context.Context, config aws.Config, a *live.Account) {
	client := ec2.NewFromConfig(config)
	addSubnets(ctx, client, a)
	addVPCs(ctx, client, a)
	a.Image = live.Remember(func(id string) (*live.Image, error) {
		pages := ec2.NewDescribeImagesPaginator(client, &ec2.DescribeImagesInput{ImageIds: []string{id}, IncludeDisabled: aws.Bool(true)})
		images, err := everyPage(ctx, pages, func(page *ec2.DescribeImagesOutput) []live.Image {
			return each(page.Images, func(i types.Image) live.Image {
				return live.Image{Architecture: string(i.Architecture), State: string(i.State)}
			})
		})
		return first(images), unless(err, absence{code: "InvalidAMIID.NotFound"}, absence{code: "InvalidAMIID.Unavailable"}, absence{code: "InvalidAMIID.Malformed"})
	})
	a.InstanceType = live.Remember(func(name string) (*live.InstanceType, error) {
		pages := ec2.NewDescribeInstanceTypesPaginator(client, &ec2.DescribeInstanceTypesInput{InstanceTypes: []types.InstanceType{types.InstanceType(name)}})
		found, err := everyPage(ctx, pages, func(page *ec2.DescribeInstanceTypesOutput) []live.InstanceType {
			return each(page.InstanceTypes, func(t types.InstanceTypeInfo) live.InstanceType {
				architectures := each(orZero(t.ProcessorInfo).SupportedArchitectures, func(a types.ArchitectureType) string { return string(a) })
				return live.InstanceType{Architectures: architectures, VCPUs: int(orZero(orZero(t.VCpuInfo).DefaultVCpus))}
			})
		})
		return first(found), unless(err, absence{code: "InvalidInstanceType"}, absence{code: "InvalidInstanceType.NotFound"})
	})
	a.HasKeyPair = live.Remember(func(name string) (bool, error) {
		out, err := client.DescribeKeyPairs(ctx, &ec2.DescribeKeyPairsInput{KeyNames: []string{name}})
		return len(orZero(out).KeyPairs) > 0, unless(err, absence{code: "InvalidKeyPair.NotFound"})
	})
	a.HasLaunchTemplate = live.Remember(func(t live.TemplateVersion) (bool, error) {
		out, err := client.DescribeLaunchTemplateVersions(ctx, &ec2.DescribeLaunchTemplateVersionsInput{LaunchTemplateId: &t.ID, Versions: []string{t.Version}})
		return len(orZero(out).LaunchTemplateVersions) > 0, unless(err,
			absence{code: "InvalidLaunchTemplateId.NotFound"}, absence{code: "InvalidLaunchTemplateId.VersionNotFound"}, absence{code: "InvalidLaunchTemplateId.Malformed"})
	})
	a.OfferedIn = live.Remember(func(name string) ([]string, error) {
		pages := ec2.NewDescribeInstanceTypeOfferingsPaginator(client, &ec2.DescribeInstanceTypeOfferingsInput{
			LocationType: types.LocationTypeAvailabilityZone, Filters: where("instance-type", name),
		})
		return everyPage(ctx, pages, func(page *ec2.DescribeInstanceTypeOfferingsOutput) []string {
			return each(page.InstanceTypeOfferings, func(o types.InstanceTypeOffering) string { return orZero(o.Location) })
		})
	})
}

func addAutoScaling(ctx context.Context, config aws.Config, a *live.Account) {
	client := autoscaling.NewFromConfig(config)
	a.ScalingGroup = live.Remember(func(name string) (*live.Size, error) {
		out, err := client.DescribeAutoScalingGroups(ctx, &autoscaling.DescribeAutoScalingGroupsInput{AutoScalingGroupNames: []string{name}})
		if group := first(orZero(out).AutoScalingGroups); group != nil {
			return new(sizeOf(group.MinSize, group.DesiredCapacity, group.MaxSize)), nil
		}
		return nil, err
	})
}
