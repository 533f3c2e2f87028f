package eks

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"

	"github.com/ekskit/ekskit/internal/ami"
	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
)

// templateData is the part of a launch template that EKS has rules for. A raw value is nil when unset.
type templateData struct {
	ImageID, InstanceType                    json.RawMessage
	IamInstanceProfile, InstanceRequirements json.RawMessage
	InstanceInitiatedShutdownBehavior        json.RawMessage
	HibernationOptions                       json.RawMessage
	CapacityReservationSpecification         json.RawMessage
	SecurityGroupIDs, SecurityGroups         json.RawMessage
	InstanceMarketOptions                    struct{ MarketType, SpotOptions json.RawMessage }
	MetadataOptions                          struct{ InstanceMetadataTags json.RawMessage }
	NetworkInterfaces                        []templateInterface
}

type templateInterface struct{ SubnetID, Groups json.RawMessage }

// readTemplate must wait for synthesis, because CDK's LaunchTemplate fills parts in late. It cannot see overrides, so
// what the template seems to lack is only a warning.
func readTemplate(template awsec2.CfnLaunchTemplate) (data templateData) {
	// A part that is a CloudFormation function does not fit its field, and so stays unchecked.
	_ = json.Unmarshal(cdkapp.ResolvedJSON(cdkapp.At(template).Stack, template.LaunchTemplateData()), &data)
	return data
}

// inspectOwnTemplate checks the user's template when this app makes it.
func (b *nodegroupBuilder) inspectOwnTemplate() {
	template, made := cdkapp.Behind[awsec2.CfnLaunchTemplate](b.LaunchTemplate.ID)
	if !made {
		return
	}
	customImage, listsTypes, capacity, image := b.LaunchTemplate.CustomImage, len(b.InstanceTypes) > 0, b.Capacity, b.imageForTemplate(template)
	named := b.AMIType != ""
	b.site.Later(func(l *check.List) {
		data := readTemplate(template)
		data.check(l.In("LaunchTemplate"), customImage, listsTypes, capacity)
		switch name := data.instanceType(); {
		case customImage || listsTypes || data.InstanceType == nil:
		case name == "" && !named:
			l.Report(check.AMITypeGuessed, "LaunchTemplate", "its instance type is only known at deploy time, so the image is x86 with no accelerator. Set AMIType to be sure.")
		default:
			ami.CheckTemplateType(l, "LaunchTemplate", image.choose(data), name)
		}
	})
}

func (d templateData) instanceType() (name string) {
	_ = json.Unmarshal(d.InstanceType, &name) // it stays empty when it is absent, or a CloudFormation function
	return name
}

// templateImage is the image of a group whose instance type is in a launch template of this app.
type templateImage struct {
	template awsec2.CfnLaunchTemplate
	planned  ami.Image
	// fixed is set when AMIType names the image, or when the group may run an older version of the template.
	fixed bool
}

func (b *nodegroupBuilder) imageForTemplate(template awsec2.CfnLaunchTemplate) *templateImage {
	version := b.LaunchTemplate.Version
	latest := version == "$Latest" || cdkapp.IsAttribute(version, "LatestVersionNumber")
	return &templateImage{template, b.image, b.AMIType != "" || !latest}
}

func (t *templateImage) choose(data templateData) ami.Image {
	if t.fixed {
		return t.planned
	}
	return t.planned.ForTemplateType(data.instanceType())
}

// Produce implements awscdk.IStringProducer.
func (t *templateImage) Produce(awscdk.IResolveContext) *string {
	return new(t.choose(readTemplate(t.template)).Type)
}

func (b *nodegroupBuilder) amiType() *string {
	if b.image.Type != "" && b.AMIType == "" && len(b.InstanceTypes) == 0 {
		if template, made := cdkapp.Behind[awsec2.CfnLaunchTemplate](b.LaunchTemplate.ID); made {
			return awscdk.Lazy_UncachedString(b.imageForTemplate(template), nil)
		}
	}
	return cdkapp.Optional(b.image.Type)
}

func (d templateData) check(l *check.List, customImage, listsTypes bool, capacity Capacity) {
	market := strings.Trim(string(d.InstanceMarketOptions.MarketType), `"`)
	onInterface := func(has func(templateInterface) bool) bool { return slices.ContainsFunc(d.NetworkInterfaces, has) }
	refuseSet(l, check.TemplateRefused, "EKS refuses this in a nodegroup's launch template. Remove it there.", []namedProp{
		{"IamInstanceProfile", d.IamInstanceProfile != nil},
		{"InstanceRequirements", d.InstanceRequirements != nil},
		{"InstanceInitiatedShutdownBehavior", d.InstanceInitiatedShutdownBehavior != nil},
		{"HibernationOptions", d.HibernationOptions != nil},
		{"InstanceMarketOptions (Spot)", market == "spot" || d.InstanceMarketOptions.SpotOptions != nil},
		{"MetadataOptions.InstanceMetadataTags", string(d.MetadataOptions.InstanceMetadataTags) == `"enabled"`},
		{"ImageId (resolve:ssm)", strings.HasPrefix(string(d.ImageID), `"resolve:ssm:`)},
		{"InstanceType (beside InstanceTypes)", d.InstanceType != nil && listsTypes},
		{"NetworkInterfaces.SubnetId", onInterface(func(i templateInterface) bool { return i.SubnetID != nil })},
		{"NetworkInterfaces.Groups (beside the instance's)", (d.SecurityGroupIDs != nil || d.SecurityGroups != nil) &&
			onInterface(func(i templateInterface) bool { return i.Groups != nil })},
	})
	switch hasImage := d.ImageID != nil; {
	case hasImage && !customImage:
		l.Report(check.CustomImage, "CustomImage", "is false, but the template names an AMI, and EKS then refuses an AMI type. Set it to true.")
	case !hasImage && customImage:
		l.Report(check.TemplateUnfit, "CustomImage", "is true, but the template seems to name no AMI, so the nodes would get EKS's default image and never follow an upgrade. Set it to false.")
	}
	if capacity == CapacityBlock && (market != capacityBlockMarket || d.CapacityReservationSpecification == nil || d.InstanceType == nil) {
		l.Report(check.TemplateUnfit, "", "EKS refuses a capacity block unless the template holds the market type %s, the reservation and the instance type. Add them.", capacityBlockMarket)
	}
}
