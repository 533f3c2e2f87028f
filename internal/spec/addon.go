package spec

import (
	"cmp"
	"regexp"

	"github.com/ekskit/ekskit/internal/catalog"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/values"
	"github.com/ekskit/ekskit/internal/yamldoc"
)

// AddonVersion matches a version such as v1.12.4-eksbuild.1, and captures its major and minor.
var AddonVersion = regexp.MustCompile(`^v(\d+\.\d+)\.\d+-[0-9A-Za-z]+(\.[0-9A-Za-z]+)+$`)

// Addon is an EKS add-on.
type Addon struct {
	Env Env
	// ClusterVersion is zero when it is not known.
	ClusterVersion                          kube.Minor
	Name, Version, Configuration, Conflicts string
	Namespace                               string
	// PodIdentities have the add-on's own namespace where the props give none.
	PodIdentities         []PodIdentity
	ClearPodIdentities    bool
	ServiceAccountRoleArn string
	Tags                  map[string]string
}

// Record returns the add-on's record, with the namespace that it is installed in.
func (a *Addon) Record() catalog.Addon {
	record := catalog.Find(a.Name)
	record.Namespace = cmp.Or(a.Namespace, record.Namespace)
	return record
}

// HasRole reports whether the props give the add-on an IAM role.
func (a *Addon) HasRole() bool { return len(a.PodIdentities) > 0 || a.ServiceAccountRoleArn != "" }

// Settings returns the configuration as far as it can be read.
func (a *Addon) Settings() values.Tree {
	if a.Configuration == "" {
		return nil
	}
	return values.ReadPassedOn(a.Configuration, yamldoc.EKS).Tree
}

// EBS is the props of the EBS driver that decide its default class and its policy.
type EBS struct {
	Env                                                 Env
	KeyArn, Version                                     string
	NoDefaultClass, HasKubectl, GitOps, OnlyThisCluster bool
	// Pinned is set when Version is a pin.
	Pinned bool
	// AsksForOwnClass is set when the configuration turns on the add-on's own default class.
	AsksForOwnClass bool
}

// Form is what a token will be at deploy time.
type Form int

// The forms.
const (
	UnknownForm Form = iota
	ARNForm
	// NameForm is a name or an id.
	NameForm
	// DirectoryBucketForm is the name of a directory bucket.
	DirectoryBucketForm
)
