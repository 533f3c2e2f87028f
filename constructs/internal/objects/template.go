package objects

import (
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"

	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/cfn"
	"github.com/ekskit/ekskit/internal/machine"
	"github.com/ekskit/ekskit/internal/spec"
)

// Template is a launch template that the user's own code creates.
type Template struct{ resource awsec2.CfnLaunchTemplate }

// OwnTemplate returns the template with an id, or nil when this app does not create it.
func OwnTemplate(id string) *Template {
	if resource, own := cdkapp.Behind[awsec2.CfnLaunchTemplate](id); own {
		return &Template{resource}
	}
	return nil
}

// Read returns an empty template until its stack is final. Once synthesis fails, it reads on for the one report.
func (t *Template) Read() *machine.Template {
	if site := cdkapp.At(t.resource); !site.IsFinal() && !site.IsFailing() {
		return &machine.Template{}
	}
	return t.ReadNow()
}

// ReadNow is for a lazy value of the template's own stage.
func (t *Template) ReadNow() *machine.Template {
	return machine.ReadTemplate(cdkapp.ResolvedJSON(cdkapp.At(t.resource).Stack, t.resource.LaunchTemplateData()))
}

// OwnGroups describes those among some of the template's security groups that its stack creates.
func (t *Template) OwnGroups(ids ...string) (own []spec.OwnNetworkObject) {
	site := cdkapp.At(t.resource)
	for _, id := range ids {
		if logicalID := cfn.LogicalID(id); logicalID != "" {
			own = append(own, networkObject("LaunchTemplate", site.Resource(logicalID))...)
		}
	}
	return own
}
