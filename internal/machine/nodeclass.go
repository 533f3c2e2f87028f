package machine

import (
	"strings"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/osfamily"
	"github.com/ekskit/ekskit/internal/spec"
	"github.com/ekskit/ekskit/internal/values"
)

// nodeClassOverrides is the part of a class's Spec that the plan reads.
type nodeClassOverrides struct {
	AMIFamily           string
	AMISelectorTerms    []struct{ Alias string }
	BlockDeviceMappings []rawDisk
	MetadataOptions     rawMetadataOptions
	Kubelet             osfamily.KubeletConfig
	Tags                map[string]string
	UserData            string
}

// ForNodeClass plans a Karpenter class. What its Spec gives takes the place of the typed props.
func ForNodeClass(l *check.List, c *spec.NodeClass, cluster Cluster) *Plan {
	p := &Plan{
		Cluster: cluster, Launcher: Karpenter, Bootstrapper: osfamily.ByKarpenter, Version: cluster.Version,
		Image: osfamily.Image{OS: AliasOf(c).OS}, ImageOrigin: check.Origin{Field: "ImageAlias"}, OwnImage: len(c.ImageIDs) > 0,
	}
	p.addInstance(&c.Machine)

	origin, overrides := check.RawIn("Spec"), values.Decode[nodeClassOverrides](c.Overrides)
	p.overrideImage(origin, overrides)
	if values.Has(c.Overrides, "blockDeviceMappings") {
		p.readDisks(origin.At("blockDeviceMappings"), overrides.BlockDeviceMappings)
	}
	p.readMetadataOptions(origin.At("metadataOptions"), overrides.MetadataOptions)
	p.Tags = append(p.Tags, Tags{origin.At("tags"), overrides.Tags})

	data := osfamily.UserData{Origin: check.RawIn("UserData"), Text: c.UserData, Bootstrapper: p.Bootstrapper}
	if values.Has(c.Overrides, "userData") {
		data.Origin, data.Text = origin.At("userData"), overrides.UserData
	}
	switch family := p.Image.KnownFamily(); {
	case p.Bootstrapper == osfamily.ByUser:
		p.readUserData(l, osfamily.GuessFamily(data.Text), data)
	case family != nil:
		p.readUserData(l, family, data)
		p.Settings = append(p.Settings, overrides.Kubelet.Settings(origin.At("kubelet")))
	}
	return p
}

// AliasOf returns the image that a class's ImageAlias names, or the zero value.
func AliasOf(c *spec.NodeClass) osfamily.Alias {
	name, _, _ := strings.Cut(c.ImageAlias, "@")
	return osfamily.Aliases()[name]
}

func (p *Plan) overrideImage(origin check.Origin, overrides nodeClassOverrides) {
	for _, term := range overrides.AMISelectorTerms {
		name, _, _ := strings.Cut(term.Alias, "@")
		if p.OwnImage = name == ""; !p.OwnImage {
			p.Image, p.ImageOrigin = osfamily.Image{OS: osfamily.Aliases()[name].OS}, origin.At("amiSelectorTerms")
		}
	}
	if overrides.AMIFamily == "Custom" {
		p.Bootstrapper = osfamily.ByUser
	}
	for _, alias := range osfamily.Aliases() {
		if alias.AMIFamily == overrides.AMIFamily && alias.OS != p.Image.OS {
			p.Image, p.ImageOrigin = osfamily.Image{OS: alias.OS}, origin.At("amiFamily")
		}
	}
}
