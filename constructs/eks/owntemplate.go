package eks

import (
	"cmp"

	"github.com/aws/aws-cdk-go/awscdk/v2"

	"github.com/ekskit/ekskit/constructs/internal/objects"
	"github.com/ekskit/ekskit/constructs/internal/pinned"
	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/facts"
	"github.com/ekskit/ekskit/internal/machine"
	"github.com/ekskit/ekskit/internal/osfamily"
	"github.com/ekskit/ekskit/internal/pins"
	"github.com/ekskit/ekskit/internal/rules"
	"github.com/ekskit/ekskit/internal/spec"
)

// judgeOwnTemplate has the rules read the user's launch template at synthesis.
func (b *nodegroupBuilder) judgeOwnTemplate() {
	template, image, site, cluster := b.ownTemplate, b.imageForTemplate(), b.site, b.cluster.ref()
	group, plan, pinned := b.Nodegroup, b.plan, !b.runsLatestTemplate()
	site.Later(func(l *check.List) {
		data := template.Read()
		rules.OwnTemplate{
			Template: data, Group: group, Plan: plan, Image: image.choose(data), MayRunOlder: pinned, Cluster: cluster.Resolve(site.Place()),
			IsOwnGroup: func(id string) bool { return len(template.OwnGroups(id)) > 0 },
		}.Judge(l)
	})
	cdkapp.Declare(site, &facts.NetworkUse{ClusterRef: cluster, Objects: func() []spec.OwnNetworkObject {
		return template.OwnGroups(template.Read().AllSecurityGroups()...)
	}})
}

// templateImage is the image of a group whose instance type is in a launch template of this app.
type templateImage struct {
	template *objects.Template
	planned  osfamily.Image
	// fixed is set when AMIType names the image, or when the group may run an older version of the template.
	fixed bool
}

func (b *nodegroupBuilder) runsLatestTemplate() bool {
	return b.LaunchTemplate.Version == "$Latest" || cdkapp.IsAttribute(b.LaunchTemplate.Version, "LatestVersionNumber")
}

func (b *nodegroupBuilder) imageForTemplate() *templateImage {
	return &templateImage{b.ownTemplate, b.plan.Image, b.AMIType != "" || !b.runsLatestTemplate()}
}

func (t *templateImage) choose(data *machine.Template) osfamily.Image {
	if t.fixed {
		return t.planned
	}
	return machine.ImageForTemplateType(t.planned, data.InstanceType)
}

// Produce implements awscdk.IStringProducer.
func (t *templateImage) Produce(awscdk.IResolveContext) *string {
	return new(t.choose(t.template.ReadNow()).Type)
}

// templateChoosesImage reports whether the image is known only once the user's template is final.
func (b *nodegroupBuilder) templateChoosesImage() bool {
	return b.ownTemplate != nil && b.plan.Image.Type != "" && b.AMIType == "" && len(b.InstanceTypes) == 0
}

func (b *nodegroupBuilder) amiType() *string {
	if b.templateChoosesImage() {
		return awscdk.Lazy_UncachedString(b.imageForTemplate(), nil)
	}
	return cdkapp.Optional(b.plan.Image.Type)
}

// templateRelease is the pin of a templateImage.
type templateRelease struct {
	builder *nodegroupBuilder
	image   *templateImage
}

// Produce implements awscdk.IStringProducer.
func (t *templateRelease) Produce(awscdk.IResolveContext) *string {
	return cdkapp.Optional(t.pin().Value())
}

func (t *templateRelease) pin() pinned.Pin {
	return t.builder.pin(pins.ForNodegroup, t.image.choose(t.image.template.ReadNow()))
}

func (b *nodegroupBuilder) releaseVersion() *string {
	if b.ReleaseVersion == "" && b.cluster.Pins() != "" && b.templateChoosesImage() {
		release := &templateRelease{b, b.imageForTemplate()}
		b.site.OnceAllOrdered(func() { release.pin().Take() })
		return awscdk.Lazy_UncachedString(release, nil)
	}
	return cdkapp.Optional(cmp.Or(b.ReleaseVersion, b.pin(pins.ForNodegroup, b.plan.Image).Take()))
}
