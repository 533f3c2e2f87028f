package hazards

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/live"
	"github.com/ekskit/ekskit/internal/machine"
	"github.com/ekskit/ekskit/internal/osfamily"
)

var (
	typeNotOfferedRule = declareForPlan("instance-type-not-offered", "Fails; a warning if other zones are left", nodes, "The region lacks one of a group's instance types, or one of its zones has none of them")
	imageMismatchRule  = declareForPlan("image-mismatch", "Fails", nodes, "A group's image is for another architecture than one of its instance types")
)

// instanceTypes returns the types of a group, or none unless all are known.
func (p *plan) instanceTypes(r *resource) (names []string) {
	written := slices.Concat(r.get("InstanceTypes").Strings(), r.get("MixedInstancesPolicy.LaunchTemplate.Overrides.*.InstanceType").Strings())
	if template := r.launchTemplate(); len(written) == 0 && template != nil {
		written = template.get("LaunchTemplateData.InstanceType").Strings()
	}
	for _, name := range written {
		if names = append(names, p.literal(name)); p.literal(name) == "" {
			return nil
		}
	}
	return names
}

func (p *plan) instances(r *resource, subnets []subnet) {
	names, what := p.instanceTypes(r), "the instance types of "+r.String()
	askAll(p, what, p.Account.InstanceType, names, func(types []*live.InstanceType) {
		if i := slices.Index(types, nil); i >= 0 {
			p.report(typeNotOfferedRule, Fails, r.place, fmt.Sprintf("EC2 has no instance type %s in %s.", short(names[i]), p.Account.Region), "Choose types that `aws ec2 describe-instance-types` lists.")
			return
		}
		p.withArchitecture(r, func(image, architecture string) {
			if i := slices.IndexFunc(types, func(t *live.InstanceType) bool { return !slices.Contains(t.Architectures, architecture) }); i >= 0 {
				p.report(imageMismatchRule, Fails, r.place, fmt.Sprintf("The image %s is for %s, and %s runs %s.", image, architecture, names[i], listed(types[i].Architectures)),
					"Choose an image and instance types of one architecture.")
			}
		})
		askAll(p, what, p.Account.OfferedIn, names, func(zones [][]string) { p.offeredInZones(r, names, slices.Concat(zones...), subnets) })
	})
}

func (p *plan) offeredInZones(r *resource, names, offered []string, subnets []subnet) {
	var zones, lacking []string
	for _, s := range subnets {
		if zones = append(zones, s.Zone.Name); s.Zone.Name != "" && !slices.Contains(offered, s.Zone.Name) {
			lacking = append(lacking, s.Zone.Name)
		}
	}
	if len(names) == 0 || len(lacking) == 0 {
		return
	}
	severity, effect := Warning, "A launch there fails, and that can fail the deploy."
	if len(lacking) == len(zones) {
		severity, effect = Fails, "The group has no other zone."
	}
	p.report(typeNotOfferedRule, severity, r.place, fmt.Sprintf("EC2 does not offer %s in %s. %s", strings.Join(names, " or "), listed(sortedSet(lacking)), effect),
		"Add a type that is offered there, or keep the group to these zones: "+strings.Join(sortedSet(offered), ", ")+".")
}

// withArchitecture reads a group's image, and reports one that cannot be launched.
func (p *plan) withArchitecture(r *resource, judge func(image, architecture string)) {
	id, what := "", "the image of "+r.String()
	if template := r.launchTemplate(); template != nil {
		id = p.literal(template.text(imagePath))
	}
	missing := func(cause string) {
		p.reportFor(nodes, resourceMissingRule, Fails, r.place, cause, "Choose an image that exists in this region, and have it shared with this account.")
	}
	describe := func(id string) {
		ask(p, what, p.Account.Image, id, func(image *live.Image) {
			switch {
			case image == nil:
				missing(fmt.Sprintf("There is no image %s in %s.", short(id), p.where()))
			case image.State != "available":
				missing(fmt.Sprintf("The image %s is %s, and cannot be launched.", id, image.State))
			default:
				judge(id, image.Architecture)
			}
		})
	}
	switch parameter, isResolved := strings.CutPrefix(id, machine.ResolvedAtLaunch); {
	case isResolved:
		ask(p, what, p.Account.Parameter, parameter, func(value *string) {
			if value == nil {
				missing(fmt.Sprintf("The image comes from the SSM parameter %s, which %s does not have.", short(parameter), p.where()))
			} else {
				describe(*value)
			}
		})
	case id != "":
		describe(id)
	default:
		if architecture := osfamily.ParseType(r.text("AmiType")).LowerArch(); architecture != "" {
			judge(r.text("AmiType"), architecture)
		}
	}
}
