package spec

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/catalog"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/values"
)

// Controller is what Karpenter and Cluster Autoscaler share.
type Controller struct {
	// Cluster is zero when props are validated alone.
	Cluster ClusterIdentity
	Env     Env
	Version string
	// UsesPodIdentity is false under IRSA, and with a role that the controller gets from elsewhere.
	UsesPodIdentity bool
	// InstallsChart is set when Kubectl is given.
	InstallsChart bool
}

// Karpenter is an installation of Karpenter.
type Karpenter struct {
	Controller
	AlsoAllow                      []string
	PolicyVersion, ExistingRoleArn string
	// NamesOwnRole is set when a prop describes a new role for the controller.
	NamesOwnRole bool
	WindowsRole  bool
	// NodeEntryUnstated is set for an existing node role with no word on its access entry.
	NodeEntryUnstated bool
	NodePools         map[string]*NodePool
	NodeClasses       map[string]*NodeClass
}

// DiscoveryTag is on the subnets that a class finds by default.
const DiscoveryTag = "karpenter.sh/discovery"

// NodeClass is an EC2NodeClass.
type NodeClass struct {
	Machine
	ImageAlias, UserData string
	ImageIDs, SubnetIDs  []string
	// Overrides is what Spec lays over the rest.
	Overrides values.Tree
}

// WantsPin reports whether the class takes the release of its images from the cluster's pins.
func (c *NodeClass) WantsPin() bool {
	return strings.HasSuffix(c.ImageAlias, "@pinned") && !values.Has(c.Overrides, "amiSelectorTerms")
}

// HasOwnRole reports whether the nodes run under another role than Karpenter's node role.
func (c *NodeClass) HasOwnRole() bool {
	return values.Has(c.Overrides, "instanceProfile") || values.Has(c.Overrides, "role")
}

// DiscoversSubnets reports whether the class finds its subnets by DiscoveryTag.
func (c *NodeClass) DiscoversSubnets() bool {
	return len(c.SubnetIDs) == 0 && !values.Has(c.Overrides, "subnetSelectorTerms")
}

// NetworkIDs returns the subnets and security groups that the class names, by prop.
func (c *NodeClass) NetworkIDs() map[string][]string {
	type term struct{ ID string }
	overrides := values.Decode[struct{ SubnetSelectorTerms, SecurityGroupSelectorTerms []term }](c.Overrides)
	ids := map[string][]string{"SubnetIDs": c.SubnetIDs, "SecurityGroupIDs": c.SecurityGroups.IDs}
	for _, term := range slices.Concat(overrides.SubnetSelectorTerms, overrides.SecurityGroupSelectorTerms) {
		ids["Spec"] = append(ids["Spec"], term.ID)
	}
	return ids
}

// NodePool says which nodes Karpenter may launch.
type NodePool struct {
	NodeClass                     string
	Requirements                  []Requirement
	Labels, Limits                map[string]string
	Taints, StartupTaints         []kube.Taint
	Weight                        int
	OnlyWhenEmpty                 bool
	ExpireAfter, ConsolidateAfter string
	Budgets                       []Budget
	// Overrides is what Spec lays over the rest.
	Overrides values.Tree
}

// Requirement is a condition on a node's label.
type Requirement struct {
	Key       string   `json:"key"`
	Operator  string   `json:"operator"`
	Values    []string `json:"values,omitempty"`
	MinValues int      `json:"minValues,omitempty"`
}

// Budget is a limit on disruption.
type Budget struct {
	Nodes    string `json:"nodes"`
	Schedule string `json:"schedule,omitempty"`
	Duration string `json:"duration,omitempty"`
}

// FromOverrides reads the pool's Spec into the same fields as its typed props.
func (p *NodePool) FromOverrides() *NodePool {
	type requirement struct {
		Key, Operator string
		Values        []values.Text
		MinValues     int
	}
	o := values.Decode[struct {
		Template struct {
			Metadata struct{ Labels map[string]values.Text }
			Spec     struct {
				NodeClassRef          struct{ Name string }
				Requirements          []requirement
				Taints, StartupTaints []kube.Taint
				ExpireAfter           string
			}
		}
		Disruption struct {
			ConsolidateAfter string
			Budgets          []struct{ Nodes, Schedule, Duration values.Text }
		}
		Limits map[string]values.Text
		Weight int
	}](p.Overrides)
	node := o.Template.Spec
	read := &NodePool{
		NodeClass: node.NodeClassRef.Name, Labels: values.Texts(o.Template.Metadata.Labels), Limits: values.Texts(o.Limits), Taints: node.Taints,
		StartupTaints: node.StartupTaints, Weight: o.Weight, ExpireAfter: node.ExpireAfter, ConsolidateAfter: o.Disruption.ConsolidateAfter,
	}
	for _, r := range node.Requirements {
		read.Requirements = append(read.Requirements, Requirement{r.Key, r.Operator, Strings(r.Values), r.MinValues})
	}
	for _, b := range o.Disruption.Budgets {
		read.Budgets = append(read.Budgets, Budget{cmp.Or(string(b.Nodes), "10%"), string(b.Schedule), string(b.Duration)})
	}
	return read
}

// Effective returns the class, the labels and the taints that the pool's nodes get.
func (p *NodePool) Effective() (class string, labels map[string]string, taints []kube.Taint) {
	raw := p.FromOverrides()
	labels, taints = map[string]string{}, p.Taints
	maps.Copy(labels, p.Labels)
	maps.Copy(labels, raw.Labels)
	if values.Has(p.Overrides, "template.spec.taints") {
		taints = raw.Taints
	}
	return cmp.Or(raw.NodeClass, p.NodeClass), labels, taints
}

// Autoscaler is an installation of Cluster Autoscaler.
type Autoscaler struct {
	Controller
	AttachesToNodeRole, NamesOwnRole bool
}

var autoscalerRelease = regexp.MustCompile(`^v?(1\.\d+)\.\d+$`)

// StatedMinor returns the Kubernetes minor that Version is for, and whether Version is a release.
func (a *Autoscaler) StatedMinor() (kube.Minor, bool) {
	match := autoscalerRelease.FindStringSubmatch(a.Version)
	if match == nil {
		return 0, false
	}
	return kube.ParseMinor(match[1]), true
}

// Release returns the release to run. For a minor that the catalogue lacks, it guesses the first patch.
func (a *Autoscaler) Release() string {
	cluster := catalog.Version(kube.ParseMinor(a.Cluster.Version))
	if _, stated := a.StatedMinor(); stated {
		return strings.TrimPrefix(a.Version, "v")
	} else if cluster.Autoscaler == catalog.Unreleased {
		return cluster.Minor.String() + ".0"
	}
	return cluster.Autoscaler
}
