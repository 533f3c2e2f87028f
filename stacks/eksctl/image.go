package eksctl

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/internal/machine"
	"github.com/ekskit/ekskit/internal/osfamily"
	"github.com/ekskit/ekskit/internal/rules"
	"github.com/ekskit/ekskit/internal/yamlfile"
)

var amiFamilies = map[string]eks.OS{
	"AmazonLinux2023": eks.AL2023, "AmazonLinux2": eks.AL2, "Bottlerocket": eks.Bottlerocket, "BottlerocketFips": eks.Bottlerocket,
	"WindowsServer2019CoreContainer": eks.WindowsCore2019, "WindowsServer2019FullContainer": eks.WindowsFull2019,
	"WindowsServer2022CoreContainer": eks.WindowsCore2022, "WindowsServer2022FullContainer": eks.WindowsFull2022,
	"WindowsServer2025CoreContainer": eks.WindowsCore2025, "WindowsServer2025FullContainer": eks.WindowsFull2025,
	// Canonical's images join through a bootstrap.sh with the options of AL2's.
	"Ubuntu2004": eks.AL2, "Ubuntu2204": eks.AL2, "Ubuntu2404": eks.AL2, "Ubuntu2604": eks.AL2,
	"UbuntuPro2004": eks.AL2, "UbuntuPro2204": eks.AL2, "UbuntuPro2404": eks.AL2, "UbuntuPro2604": eks.AL2,
}

var ubuntuFamily = regexp.MustCompile(`(?i)^Ubuntu(Pro)?(2[0246])04$`)

const ubuntuRootDevice = "/dev/sda1"

func (r *reader) readImage(g *group) {
	family, ami := g.o.Get("amiFamily"), g.o.Get("ami")
	g.OS, g.FIPS = yamlfile.Choice(family, eks.AL2023, amiFamilies), strings.EqualFold(family.Text(), "BottlerocketFips")
	switch g.ImageID = ami.Text(); g.ImageID {
	case "", "auto", "auto-ssm": // these mean the family's own image
		g.ImageID = lookUp(r, "ImageIDs", r.options.ImageIDs, g.Name)
	default:
		if family.IsEmpty() {
			family.Refuse("is missing, and the bootstrap of a custom AMI depends on it. Name the family that the image was built from.")
		}
	}
	g.FIPS = g.FIPS && g.ImageID == ""
	if release := ubuntuFamily.FindStringSubmatch(family.Text()); release != nil {
		if g.ubuntu = true; g.ImageID == "" {
			r.findUbuntuImage(g, release[1] != "", release[2])
		}
	}
}

func (r *reader) findUbuntuImage(g *group, pro bool, year string) {
	family, product, arch, disk := g.o.Get("amiFamily"), "eks", "amd64", "gp3"
	if pro {
		product = "eks-pro"
	}
	if len(g.InstanceTypes) > 0 {
		if instance, _ := machine.ParseInstance(g.InstanceTypes[0]); instance.Arch == osfamily.Arm {
			arch = "arm64"
		}
	}
	if year < "24" {
		disk = "gp2"
	}
	parameter := fmt.Sprintf("/aws/service/canonical/ubuntu/%s/%s.04/%s/stable/current/%s/hvm/ebs-%s/ami-id", product, year, r.platform.Cluster.Version, arch, disk)
	switch g.ImageID = machine.ResolvedAtLaunch + parameter; {
	case year == "20":
		family.Refuse("Canonical's images of Ubuntu 20.04 end before the Kubernetes versions that EKS supports. Use Ubuntu2404.")
	case g.managed:
		family.Fail(rules.EksctlLookup, "EKS has no Ubuntu image of its own, and Canonical's is not looked up. Write its id as ami, or give it as Options.ImageIDs[%.80q]. `aws ssm get-parameter --name %s` prints it.", g.Name, parameter)
		g.ImageID = "ami-00000000" // so that nothing else is reported for lack of it
	}
}

// readInstanceTypes takes the one type, the listed ones, or the result of a selector.
func (r *reader) readInstanceTypes(g *group, listed field) {
	single, selector := g.o.Get("instanceType"), g.o.Get("instanceSelector").Object()
	for _, key := range []string{"vCPUs", "memory", "gpus", "neuron_devices", "cpuArchitecture", "allow", "deny"} {
		selector.Get(key).Text() // only EC2 can say what they match
	}
	one := single.Text()
	if one == "mixed" && !g.managed {
		one = ""
	}
	switch g.InstanceTypes = listed.Texts(); {
	case one != "" && len(g.InstanceTypes) > 0:
		single.Refuse("cannot be set together with instanceTypes. Keep one.")
	case selector.IsOff():
		if one != "" || len(g.InstanceTypes) == 0 && g.o.Find("launchTemplate").IsEmpty() {
			g.InstanceTypes = []string{cmp.Or(one, "m5.large")}
		}
	case one != "":
		single.Refuse("cannot be set together with instanceSelector. Keep one.")
	case len(g.InstanceTypes) > 0:
		selector.Report(rules.EksctlIgnored, "is not evaluated, and the group gets the types that it lists. Remove it.")
	default:
		if g.InstanceTypes = slices.Clone(lookUp(r, "InstanceTypes", r.options.InstanceTypes, g.Name)); len(g.InstanceTypes) == 0 {
			selector.Fail(rules.EksctlLookup, "is not evaluated, since the types that match change over time. List them in %s, or give them as Options.InstanceTypes[%.80q]. `eksctl create cluster --dry-run` prints them.",
				strings.TrimPrefix(listed.Path, g.o.Path+"."), g.Name)
		}
	}
}
