package addons

import (
	"github.com/aws/constructs-go/constructs/v10"
	"strings"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/findings"
	"github.com/ekskit/ekskit/constructs/internal/objects"
	"github.com/ekskit/ekskit/internal/catalog"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/rules"
	"github.com/ekskit/ekskit/internal/spec"
	"github.com/ekskit/ekskit/internal/values"
)

// MountpointProps describes the Mountpoint for Amazon S3 CSI driver. Buckets is required.
type MountpointProps struct {
	// Buckets lists what volumes may mount. Required, unless Identity.NoPolicy is set, as it can be when every volume uses
	// its pod's role. In place.
	Buckets []Bucket
	// KeyArns lists your own KMS keys that encrypt the buckets. Default: none. In place.
	KeyArns []string
	// Identity is how the controller gets its role.
	Identity Identity
	// Addon is the settings of the add-on.
	Addon AddonOptions
}

// Bucket is a bucket, or a part of one, that Mountpoint may read.
type Bucket struct {
	// Name is the bucket's name. A directory bucket needs Write and Delete, because IAM grants it as a whole. Required.
	// In place.
	Name string
	// Prefix limits the driver to the keys that begin with it, such as data/. A volume must then mount that prefix, or one
	// below it. Default: the whole bucket. In place.
	Prefix string
	// Write allows creating and overwriting objects. Default: false. In place.
	Write bool
	// Delete allows deleting objects, and needs Write. Default: false. In place.
	Delete bool
}

// Validate returns every error that can be found without an app or the cluster.
func (p MountpointProps) Validate() error { return check.Props(p, MountpointProps.check) }

// Findings returns the errors of Validate and the warnings, as values.
func (p MountpointProps) Findings() []findings.Finding {
	return check.Found[findings.Finding](p, MountpointProps.check)
}

func (p MountpointProps) check(l *check.List) { p.judge(alone(l)) }

func (p MountpointProps) judge(j judge) values.Tree {
	rules.Mounts(j.List, p.mounts(j.reader), !p.Identity.NoPolicy)
	for i, bucket := range p.Buckets {
		rules.ExpectForm(j.In(check.Index("Buckets", i)), "Name", j.reader.Form(bucket.Name), spec.NameForm)
	}
	version, isPin := p.Addon.version(j.pin)
	rules.MountpointVersion(rules.ForVersion(j.List, isPin), version, !p.Identity.usesIRSA() && len(p.Buckets) > 0)
	j.keys(p.KeyArns)
	j.identity(p.Identity)
	return j.addon(p.Addon)
}

func (p MountpointProps) mounts(reader objects.Reader) (mounts []catalog.Mount) {
	for _, bucket := range p.Buckets {
		isDirectory := strings.HasSuffix(bucket.Name, "--x-s3") || reader.Form(bucket.Name) == spec.DirectoryBucketForm
		mounts = append(mounts, catalog.Mount{Name: bucket.Name, Prefix: bucket.Prefix, Write: bucket.Write, Delete: bucket.Delete, Directory: isDirectory})
	}
	return mounts
}

// Mountpoint is the Mountpoint for Amazon S3 CSI driver.
type Mountpoint struct{ Controller }

// NewMountpoint defines the driver that mounts S3 buckets. Every volume that does not use its pod's role uses the driver's.
// Pod Identity needs version 2 of the driver. At hop limit 1, put the bucket's region in the volume's mount options.
func NewMountpoint(scope constructs.Construct, id string, cluster eks.ICluster, props *MountpointProps) *Mountpoint {
	c := &Mountpoint{}
	p := begin(c, scope, id, cluster, catalog.Find(catalog.Mountpoint), props)
	c.addIdentity(p.Identity, catalog.MountpointPolicy(c.scope(), p.mounts(objects.ReaderAt(c.installer.Site)), p.KeyArns), "")
	var names []string
	for _, bucket := range p.Buckets {
		names = append(names, bucket.Name)
	}
	c.declareGrants(p.Identity, "Buckets", names)
	c.installAddon(p.Addon, settings{})
	return c
}
