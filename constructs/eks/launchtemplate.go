package eks

import (
	"maps"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/jsii-runtime-go"

	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/contract"
	"github.com/ekskit/ekskit/internal/machine"
	"github.com/ekskit/ekskit/internal/spec"
	"github.com/ekskit/ekskit/internal/text"
)

// buildLaunchTemplate makes the template that every group gets, since a live group can never gain one.
// Any change to what it writes rolls every node of every user.
func (b *nodegroupBuilder) buildLaunchTemplate() awsec2.CfnLaunchTemplate {
	data := &awsec2.CfnLaunchTemplate_LaunchTemplateDataProperty{
		ImageId:             cdkapp.Optional(b.ImageID),
		KeyName:             cdkapp.Optional(b.KeyPair),
		BlockDeviceMappings: b.blockDevices(),
		TagSpecifications:   b.tagSpecifications(),
		MetadataOptions: &awsec2.CfnLaunchTemplate_MetadataOptionsProperty{
			HttpEndpoint: jsii.String("enabled"), HttpTokens: jsii.String("required"), HttpPutResponseHopLimit: jsii.Number(b.plan.HopLimit),
		},
	}
	if extra := b.SecurityGroups.All(); len(extra) > 0 {
		// With any group in the template, EKS stops adding the cluster's.
		data.SecurityGroupIds = jsii.Strings(spec.Distinct(append([]string{b.cluster.source.Read(b.site, contract.SecurityGroup)}, extra...))...)
	}
	if b.PlacementGroup != "" {
		data.Placement = &awsec2.CfnLaunchTemplate_PlacementProperty{GroupName: &b.PlacementGroup}
	}
	if b.DetailedMonitoring {
		data.Monitoring = &awsec2.CfnLaunchTemplate_MonitoringProperty{Enabled: true}
	}
	if b.plan.UserData != "" {
		data.UserData = awscdk.Fn_Base64(&b.plan.UserData)
	}
	if b.CapacityReservationID != "" {
		data.CapacityReservationSpecification = &awsec2.CfnLaunchTemplate_CapacityReservationSpecificationProperty{
			CapacityReservationTarget: &awsec2.CfnLaunchTemplate_CapacityReservationTargetProperty{CapacityReservationId: &b.CapacityReservationID},
		}
	}
	if b.typeInTemplate() {
		data.InstanceType = &b.plan.InstanceTypes[0]
		data.InstanceMarketOptions = &awsec2.CfnLaunchTemplate_InstanceMarketOptionsProperty{MarketType: jsii.String(machine.CapacityBlockMarket)}
	}
	return awsec2.NewCfnLaunchTemplate(b.site.Construct, jsii.String("LaunchTemplate"), &awsec2.CfnLaunchTemplateProps{LaunchTemplateData: data})
}

func (b *nodegroupBuilder) blockDevices() (mappings []*awsec2.CfnLaunchTemplate_BlockDeviceMappingProperty) {
	for _, d := range b.plan.Disks {
		mappings = append(mappings, &awsec2.CfnLaunchTemplate_BlockDeviceMappingProperty{DeviceName: &d.Device, Ebs: &awsec2.CfnLaunchTemplate_EbsProperty{
			VolumeType: &d.Type, VolumeSize: cdkapp.OptionalNumber(d.GiB), // without a size, the disk has that of the image's snapshot
			Iops: cdkapp.OptionalNumber(d.IOPS), Throughput: cdkapp.OptionalNumber(d.ThroughputMiBps),
			Encrypted: true, KmsKeyId: cdkapp.Optional(d.Key.Value()), DeleteOnTermination: true,
		}})
	}
	return mappings
}

func (b *nodegroupBuilder) tagSpecifications() (specifications []*awsec2.CfnLaunchTemplate_TagSpecificationProperty) {
	tags := map[string]string{"Name": b.cluster.Name() + "-" + text.Cut(b.id, 100)}
	maps.Copy(tags, b.InstanceTags)
	for _, resourceType := range []string{"instance", "volume", "network-interface"} {
		specifications = append(specifications, &awsec2.CfnLaunchTemplate_TagSpecificationProperty{ResourceType: &resourceType, Tags: cdkapp.CfnTags(tags)})
	}
	return specifications
}
