package pins

import (
	"fmt"
	"slices"

	"github.com/ekskit/ekskit/internal/live"
	"github.com/ekskit/ekskit/internal/osfamily"
)

// resolveImage takes the newest release that every region has, since AWS publishes region by region.
func (o *Outcome) resolveImage() error {
	image := o.image()
	for _, region := range o.regions() {
		switch release, err := o.newestRelease(region, image); {
		case err != nil:
			return err
		case release == "":
			return fmt.Errorf("AWS publishes no %s for Kubernetes %s in %s, which lacks the SSM parameter %s; check the Version and the image of %s",
				o.Name, o.Kubernetes, region.Region, image.ReleaseParameter(o.Kubernetes), o.Uses[0].Path)
		case o.New == "" || o.isOlder(release, o.New):
			o.New = release
		}
	}
	if o.OldKey == o.Key && o.isOlder(o.New, o.Old) {
		o.note("AWS now recommends the older %s, and may have withdrawn the pinned release. The pin stays, because EKS may refuse to move a nodegroup back. To take the older one, delete the pin and run the update again.", o.New)
		o.New = o.Old
	}
	return o.checkVariants()
}

// newestRelease returns "" for an image that the region lacks.
func (o *Outcome) newestRelease(region *live.Account, image osfamily.Image) (string, error) {
	name := image.ReleaseParameter(o.Kubernetes)
	switch release, err := region.Parameter(name); {
	case err != nil:
		return "", fmt.Errorf("the SSM parameter %s in %s: %w", name, region.Region, err)
	case release == nil:
		return "", nil
	case !image.IsRelease(o.Kubernetes, *release):
		return "", fmt.Errorf("the SSM parameter %s in %s holds %.80q, which is not %s; upgrade ekskit, or set ReleaseVersion", name, region.Region, *release, o.form())
	default:
		return *release, nil
	}
}

// isOlder compares releases without Bottlerocket's commit, which has no order.
func (o *Outcome) isOlder(a, b string) bool {
	return compareVersions(o.image().AliasRelease(a), o.image().AliasRelease(b)) < 0
}

// checkVariants is for a Karpenter class, whose one release picks the images of all hardware.
func (o *Outcome) checkVariants() error {
	for _, use := range o.Uses {
		if use.User != ForKarpenter {
			continue
		}
		for _, variant := range slices.DeleteFunc(slices.Clone(osfamily.Images()), func(i osfamily.Image) bool { return i.OS != o.image().OS || i.FIPS || i.Type == o.Name }) {
			release, err := o.newestRelease(use.Region, variant)
			if err != nil {
				return err
			}
			if release != "" && o.isOlder(release, o.New) {
				o.note("%s is still at %s in %s, so Karpenter finds no image of this release for that hardware. If your pools use it, update later.", variant.Type, release, use.Region.Region)
			}
		}
	}
	return nil
}
