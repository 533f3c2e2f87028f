package eksctl

import (
	"fmt"
	"strings"

	"github.com/aws/constructs-go/constructs/v10"

	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/rules"
)

// places remembers which field each construct comes from, for the findings that only synthesis can make.
type places struct {
	file string
	// at is by the construct's path below the platform, with a prop after a colon for a finer place.
	at map[string]place
}

type place struct {
	line int
	path string
}

func (p places) add(construct string, from field, paths origins) {
	p.at[construct] = place{from.Line, from.Path}
	p.addProps(construct, from, paths)
}

func (p places) addProps(construct string, from field, paths origins) {
	for prop, path := range paths {
		if f := from.Find(strings.Split(path, ".")...); f.Given() {
			p.at[construct+":"+prop] = place{f.Line, f.Path}
		}
	}
}

func (p places) find(construct, prop string) (place, bool) {
	for ; prop != ""; prop = prop[:max(strings.LastIndexAny(prop, ".["), 0)] {
		if at, known := p.at[construct+":"+prop]; known {
			return at, true
		}
	}
	for ; construct != ""; construct = construct[:max(strings.LastIndex(construct, "/"), 0)] {
		if at, known := p.at[construct]; known {
			return at, true
		}
	}
	return p.at[""], false
}

// waysOut has, by rule, the option that answers a finding whose text speaks of props.
var waysOut = map[string]string{
	"device-plugin-missing":    "Options.Kubectl installs the plugin, as eksctl does. ",
	"image-resolved-at-launch": "Options.ImageIDs takes an image's id, and Options.Pins pins EKS's Linux images. ",
	"fargate-pod-identity":     "For an add-on, set iam.withOIDC and Options.Match.AddonRoles; for other pods, use iam.serviceAccounts. ",
	"mixed-sizes":              "In the file, the switch autoScaler or the autoscaler's tags turn that on. ",
	"no-admin":                 "In the file, that is accessConfig.accessEntries. ",
	"service-cidr-unknown":     "In the file, that is kubernetesNetworkConfig.serviceIPv4CIDR. ",
	"zone-count":               "In the file, name two availabilityZones. ",
	"zones-unnamed":            "In the file, that is availabilityZones. ",
	"ssh-open-to-world":        "In the file, sourceSecurityGroupIds limits it. ",
}

// annotate covers the constructs whose paths begin with prefix below scope. With whole, all of those come from the file.
func (p places) annotate(scope constructs.Construct, prefix string, whole bool) {
	if p.at == nil { // the program built its Config itself
		return
	}
	site := cdkapp.At(scope)
	prefix = strings.TrimPrefix(site.Path+"/"+prefix, "/")
	site.Annotate(func(finding check.Finding) string {
		construct, inside := strings.CutPrefix(finding.Path, prefix)
		wayOut := waysOut[finding.ID]
		if _, needs, found := strings.Cut(finding.Text, "(for "+prefix); found && finding.ID == rules.AttributeMissing.ID { // it is reported on the cluster
			construct, inside = needs[:strings.IndexAny(needs+")", " )")], true
			if !whole {
				wayOut = "Set it in NodegroupsConfig.Cluster, from `aws eks describe-cluster`. "
			}
		}
		at, known := p.find(construct, finding.Field)
		if !inside || !known && !whole || strings.HasPrefix(finding.Text, p.file+":") {
			return ""
		}
		return wayOut + "(" + strings.TrimSuffix(fmt.Sprintf("%s:%d: %.200s", p.file, at.line, at.path), ": ") + ")"
	})
}
