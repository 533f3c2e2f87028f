package spec

import (
	"cmp"
	"maps"

	"github.com/ekskit/ekskit/internal/kube"
)

// The capacity types that rules tell apart.
const (
	Spot          = "SPOT"
	CapacityBlock = "CAPACITY_BLOCK"
)

// HintTagPrefix begins the tags from which Cluster Autoscaler reads the resources of an empty group.
const HintTagPrefix = "k8s.io/cluster-autoscaler/node-template/resources/"

// Nodegroup is a managed nodegroup.
type Nodegroup struct {
	Machine
	Name                            string
	Scaling                         Scaling
	Capacity, CapacityReservationID string
	Subnets                         SubnetSelection
	// Role is nil when props are validated alone.
	Role                    *RoleChoice
	Version, ReleaseVersion string
	ResourceHints, Tags     map[string]string
	PlacementGroup          string
	DetailedMonitoring      bool
	LaunchTemplate          LaunchTemplate
	Update                  Update
	Repair                  Repair
}

// HasOwnTemplate reports whether the launch template is the user's.
func (g *Nodegroup) HasOwnTemplate() bool { return g.LaunchTemplate != LaunchTemplate{} }

// HasOwnImage reports whether the image is the user's.
func (g *Nodegroup) HasOwnImage() bool { return g.ImageID != "" || g.LaunchTemplate.CustomImage }

// AllTags returns the tags of the nodegroup, with those that carry the resource hints.
func (g *Nodegroup) AllTags() map[string]string {
	if len(g.ResourceHints) == 0 {
		return g.Tags
	}
	tags := map[string]string{}
	maps.Copy(tags, g.Tags)
	for resource, amount := range g.ResourceHints {
		if kube.IsQualifiedName(resource) {
			tags[HintTagPrefix+resource] = amount
		}
	}
	return tags
}

// Scaling is the size of a group.
type Scaling struct {
	Min, Max, Desired int
	OmitDesired       bool
}

// Resolved fills in the defaults.
func (s Scaling) Resolved() Scaling {
	if s.Min == 0 && s.Max == 0 && s.Desired == 0 {
		s.Min = 2
	}
	s.Desired = cmp.Or(s.Desired, s.Min)
	s.Max = cmp.Or(s.Max, max(s.Min, s.Desired))
	return s
}

// MostRunning is how many nodes a deploy can count on at best.
func (s Scaling) MostRunning() int {
	if s = s.Resolved(); s.OmitDesired {
		return s.Max
	}
	return s.Desired
}

// SubnetSelection picks subnets for nodes.
type SubnetSelection struct {
	Public     bool
	Zones, IDs []string
}

// LaunchTemplate is a launch template of the user's own.
type LaunchTemplate struct {
	ID, Version string
	CustomImage bool
}

// Update is how EKS rolls a group's nodes.
type Update struct {
	MaxUnavailable, MaxUnavailablePercent int
	Minimal, Force                        bool
}

// Repair is how EKS deals with unhealthy nodes.
type Repair struct {
	Enabled, Disabled                                                  bool
	MaxParallel, MaxParallelPercent, MaxUnhealthy, MaxUnhealthyPercent int
	Overrides                                                          []RepairOverride
}

// RepairOverride is the response to one fault.
type RepairOverride struct {
	Condition, Reason, Action string
	WaitMinutes               int
}
