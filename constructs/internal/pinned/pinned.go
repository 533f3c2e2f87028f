// Package pinned gives constructs their pins, and records in the cloud assembly which ones they want.
package pinned

import (
	"github.com/aws/jsii-runtime-go"

	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/facts"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/osfamily"
	"github.com/ekskit/ekskit/internal/pins"
	"github.com/ekskit/ekskit/internal/rules"
	"github.com/ekskit/ekskit/internal/token"
)

// Cluster is the part of an ICluster that finds its pins.
type Cluster interface {
	Name() string
	Version() string
	Pins() string
}

// Pin is one pin, as a construct sees it. The zero value is none.
type Pin struct {
	site cdkapp.Site
	want pins.Want
}

// Addon returns the pin of an add-on.
func Addon(site cdkapp.Site, cluster Cluster, name string) Pin {
	if token.In(name) || !kube.IsEKSName(name, 100) {
		return Pin{}
	}
	return newPin(site, cluster, pins.ForAddon, pins.Key{Kubernetes: kube.ParseMinor(cluster.Version()), Kind: pins.Addon, Name: name})
}

// Image returns the pin of an image, for nodes of a Kubernetes version.
func Image(site cdkapp.Site, cluster Cluster, user pins.User, image osfamily.Image, minor kube.Minor) Pin {
	if image.ReleaseParameter(minor) == "" {
		return Pin{}
	}
	return newPin(site, cluster, user, pins.Key{Kubernetes: minor, Kind: pins.Image, Name: image.Type})
}

func newPin(site cdkapp.Site, cluster Cluster, user pins.User, key pins.Key) Pin {
	if key.Cluster = cluster.Name(); cluster.Pins() == "" || key.Kubernetes == 0 {
		return Pin{}
	}
	return Pin{site, pins.Want{Key: key, File: cluster.Pins(), Stack: site.Stack.Deployed, Path: site.Path, User: user}}
}

// Part names the part of the construct that takes the pin.
func (p Pin) Part(field string) Pin {
	p.want.Path += " " + field
	return p
}

// Value returns the pin, or "".
func (p Pin) Value() string {
	if p.want.File == "" {
		return ""
	}
	if file := Open(p.site, p.want.File); file != nil {
		return file.Pins[p.want.Key]
	}
	return ""
}

// Take is Value for the construct that writes the pin into a template.
func (p Pin) Take() string {
	if p.want.File == "" {
		return ""
	}
	data := p.want.Encode()
	return cdkapp.Once(p.site, cdkapp.Key("pin", data), func() string {
		p.site.Construct.Node().AddMetadata(jsii.String(pins.MetadataType), data, nil)
		if file := Open(p.site, p.want.File); file != nil && file.Pins[p.want.Key] == "" {
			p.declareLack(file)
		}
		return p.Value()
	})
}

// declareLack gathers by stack, because the CDK CLI shows the warnings of only the stacks that it was asked for.
func (p Pin) declareLack(file *pins.File) {
	stack := cdkapp.At(p.site.Stack.Top.CDK)
	lacking := cdkapp.Once(stack, cdkapp.Key(stack.Path, p.want.Cluster, p.want.File), func() *facts.LackingPins {
		return cdkapp.Declare(stack, &facts.LackingPins{ClusterRef: facts.ClusterRef{Name: p.want.Cluster}, Prop: p.want.File, File: file})
	})
	lacking.Wanted = append(lacking.Wanted, p.want.Key)
}

// Open reads the file of a Pins prop once for each app. For a damaged one it returns nil, and the first site gets the error.
func Open(site cdkapp.Site, prop string) *pins.File {
	return cdkapp.Once(site, prop, func() *pins.File {
		project, _ := pins.Project(".")
		file, err := pins.Read(pins.Locate(project, prop))
		if err != nil {
			site.Check(func(l *check.List) { l.Report(rules.PinsFile, "Pins", "%v", err) })
		}
		return file
	})
}
