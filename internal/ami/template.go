package ami

import "github.com/ekskit/ekskit/internal/check"

// ForTemplateType returns the image for the instance type of the user's own launch template. Only another
// architecture changes it: a group with an x86 accelerator deploys on i, and another image would replace that group.
func (i Image) ForTemplateType(name string) Image {
	instance, ok := ParseInstance(name)
	if !ok || !instance.archIsKnown() || instance.Arch == i.Arch {
		return i
	}
	var l check.List
	if image := Choose(&l, Request{OS: i.OS, FIPS: i.FIPS, InstanceTypes: []string{name}}); !l.Failed() {
		return image
	}
	return i
}

// CheckTemplateType warns of an image that does not suit the instance type of the user's own launch template.
func CheckTemplateType(l *check.List, field string, image Image, name string) {
	switch instance, ok := ParseInstance(name); {
	case !ok || !instance.archIsKnown() || image.Arch == "":
	case instance.Arch != image.Arch:
		l.Report(check.TemplateUnfit, field, "its instance type %s is %s, and EKS refuses that with the image %s. Set AMIType to match, once the group runs that version of the template.", name, instance.Arch, image.Type)
	case image.Accelerator != acceleratorFor(image.Family(), instance.Accelerator):
		l.Report(check.AcceleratorMismatch, field, "the image %s does not match the hardware of its instance type %s. Set AMIType, or move the type to InstanceTypes; either replaces the group.", image.Type, name)
	}
}
