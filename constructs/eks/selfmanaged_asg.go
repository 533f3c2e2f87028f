package eks

import (
	"cmp"
	"maps"
	"strconv"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsautoscaling"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/jsii-runtime-go"

	"github.com/ekskit/ekskit/constructs/internal/instancetags"
	"github.com/ekskit/ekskit/constructs/internal/objects"
	"github.com/ekskit/ekskit/internal/catalog"
	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/machine"
	"github.com/ekskit/ekskit/internal/osfamily"
	"github.com/ekskit/ekskit/internal/rules"
	"github.com/ekskit/ekskit/internal/spec"
)

const secondsPerDay = 24 * 60 * 60

// fewTags leave room for 40 from Aspects. Counting those takes two calls to Node, so it is done only above this.
const fewTags = 10

// buildAutoScalingGroup spells the defaults out, so that removing a setting undoes it.
func (b *selfManagedBuilder) buildAutoScalingGroup(template awsec2.CfnLaunchTemplate, subnets []string) awsautoscaling.CfnAutoScalingGroup {
	size, targetGroups := b.Scaling.Resolved(), cdkapp.OrZero(cdkapp.Union(b.TargetGroupArns))
	least, most := b.Refresh.HealthyRange()
	props := &awsautoscaling.CfnAutoScalingGroupProps{
		MinSize: jsii.String(strconv.Itoa(size.Min)), MaxSize: jsii.String(strconv.Itoa(size.Max)),
		VpcZoneIdentifier: cdkapp.Union(subnets), Tags: b.groupTags(), TargetGroupArns: new(append([]any{}, targetGroups...)),
		MaxInstanceLifetime: jsii.Number(b.MaxLifetimeDays * secondsPerDay), CapacityRebalance: b.Spot.Rebalance,
		DefaultInstanceWarmup: jsii.Number(b.warmupSeconds()),
		InstanceMaintenancePolicy: &awsautoscaling.CfnAutoScalingGroup_InstanceMaintenancePolicyProperty{
			MinHealthyPercentage: jsii.Number(least), MaxHealthyPercentage: jsii.Number(most),
		},
	}
	if b.Scaling.Desired != 0 {
		props.DesiredCapacity = jsii.String(strconv.Itoa(size.Desired))
	}
	if len(b.LoadBalancerNames) > 0 {
		props.LoadBalancerNames = jsii.Strings(b.LoadBalancerNames...)
	}
	if len(b.Metrics) > 0 {
		metrics := &awsautoscaling.CfnAutoScalingGroup_MetricsCollectionProperty{Granularity: jsii.String("1Minute")}
		if b.Metrics[0] != AllMetrics {
			metrics.Metrics = jsii.Strings(b.Metrics...)
		}
		props.MetricsCollection = []*awsautoscaling.CfnAutoScalingGroup_MetricsCollectionProperty{metrics}
	}
	if b.DrainSeconds != 0 { // a hook resource of its own would be deleted before the group's nodes are terminated
		props.LifecycleHookSpecificationList = []*awsautoscaling.CfnAutoScalingGroup_LifecycleHookSpecificationProperty{{
			LifecycleHookName: jsii.String(catalog.DrainHook(b.cluster.Name())), LifecycleTransition: jsii.String("autoscaling:EC2_INSTANCE_TERMINATING"),
			HeartbeatTimeout: jsii.Number(b.DrainSeconds), DefaultResult: jsii.String("CONTINUE"),
		}}
	}
	version := &awsautoscaling.CfnAutoScalingGroup_LaunchTemplateSpecificationProperty{LaunchTemplateId: template.Ref(), Version: template.AttrLatestVersionNumber()}
	if b.isMixed() {
		props.MixedInstancesPolicy = b.mixedPolicy(version)
	} else {
		props.LaunchTemplate = version
	}
	resource := awsautoscaling.NewCfnAutoScalingGroup(b.site.Construct, jsii.String("Resource"), props)
	if len(*props.Tags) > fewTags {
		b.site.Later(func(l *check.List) { rules.SelfManagedTags(l, len(*resource.Tags().TagValues())) })
	}
	own := maps.Clone(b.InstanceTags)
	b.site.Later(func(l *check.List) {
		wanted := instancetags.Of(b.site)
		if maps.Copy(wanted, own); len(wanted) > 0 {
			rules.PropagatedTags(l, objects.PropagatedTags(resource), wanted)
		}
	})
	if !b.Refresh.Disabled {
		resource.CfnOptions().SetUpdatePolicy(&awscdk.CfnUpdatePolicy{AutoScalingInstanceRefresh: b.instanceRefresh()})
	}
	return resource
}

func (b *selfManagedBuilder) isMixed() bool {
	return len(b.plan.InstanceTypes) > 1 || b.Capacity == spec.Spot
}

func (b *selfManagedBuilder) mixedPolicy(template *awsautoscaling.CfnAutoScalingGroup_LaunchTemplateSpecificationProperty) *awsautoscaling.CfnAutoScalingGroup_MixedInstancesPolicyProperty {
	var overrides []*awsautoscaling.CfnAutoScalingGroup_LaunchTemplateOverridesProperty
	for _, name := range b.plan.InstanceTypes {
		overrides = append(overrides, &awsautoscaling.CfnAutoScalingGroup_LaunchTemplateOverridesProperty{InstanceType: &name})
	}
	onDemandPercent := 100
	if b.Capacity == spec.Spot {
		onDemandPercent = b.Spot.OnDemandPercent
	}
	return &awsautoscaling.CfnAutoScalingGroup_MixedInstancesPolicyProperty{
		LaunchTemplate: &awsautoscaling.CfnAutoScalingGroup_LaunchTemplateProperty{LaunchTemplateSpecification: template, Overrides: overrides},
		InstancesDistribution: &awsautoscaling.CfnAutoScalingGroup_InstancesDistributionProperty{
			OnDemandAllocationStrategy: jsii.String("prioritized"),
			OnDemandBaseCapacity:       jsii.Number(b.Spot.OnDemandBase), OnDemandPercentageAboveBaseCapacity: jsii.Number(onDemandPercent),
			SpotAllocationStrategy: cdkapp.Optional(cmp.Or(SpotStrategy(b.Spot.Strategy), SpotPriceCapacityOptimized)),
			SpotMaxPrice:           cdkapp.Optional(b.Spot.MaxPrice),
			SpotInstancePools:      cdkapp.OptionalNumber(b.Spot.Pools),
		},
	}
}

func (b *selfManagedBuilder) warmupSeconds() int {
	if b.plan.Image.Family() == osfamily.Windows {
		return cmp.Or(b.Refresh.WarmupSeconds, 900)
	}
	return cmp.Or(b.Refresh.WarmupSeconds, 300)
}

func (b *selfManagedBuilder) instanceRefresh() *awscdk.CfnAutoScalingInstanceRefresh {
	least, most := b.Refresh.HealthyRange()
	preferences := &awscdk.CfnAutoScalingInstanceRefreshPreferences{
		MinHealthyPercentage: jsii.Number(least), MaxHealthyPercentage: jsii.Number(most),
		// Auto Scaling cannot match instances against an image that is resolved at launch.
		SkipMatching: jsii.Bool(!strings.HasPrefix(b.image(), machine.ResolvedAtLaunch)),
	}
	if len(b.Refresh.Alarms) > 0 {
		preferences.AlarmSpecification = &awscdk.CfnAutoScalingInstanceRefreshAlarmSpecification{Alarms: jsii.Strings(b.Refresh.Alarms...)}
	}
	return &awscdk.CfnAutoScalingInstanceRefresh{Strategy: jsii.String("Rolling"), Preferences: preferences}
}

// groupTags keeps the autoscaler's tags off the instances, where they would only take room.
func (b *selfManagedBuilder) groupTags() *[]*awsautoscaling.CfnAutoScalingGroup_TagPropertyProperty {
	propagated, all := machine.PropagatedTags(b.cluster.Name(), b.DrainSeconds != 0), map[string]string{}
	maps.Copy(propagated, b.Tags)
	if !b.NoAutoscaler {
		all = b.plan.AutoscalerTags(b.ResourceHints)
	}
	maps.Copy(all, propagated)
	var tags []*awsautoscaling.CfnAutoScalingGroup_TagPropertyProperty
	for _, key := range check.SortedKeys(all) {
		_, propagates := propagated[key]
		tags = append(tags, &awsautoscaling.CfnAutoScalingGroup_TagPropertyProperty{Key: &key, Value: jsii.String(all[key]), PropagateAtLaunch: propagates})
	}
	return &tags
}
