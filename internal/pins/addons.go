package pins

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ekskit/ekskit/internal/catalog"
	"github.com/ekskit/ekskit/internal/live"
)

func (o *Outcome) resolveAddon(latest bool) error {
	offered, byDefault, err := o.readOffers()
	if err != nil {
		return err
	}
	if err := o.readRunning(); err != nil {
		return err
	}
	switch o.New = offered[len(offered)-1]; {
	case latest:
	case byDefault == "":
		o.note("EKS names no default version for Kubernetes %s, so this is the newest.", o.Kubernetes)
	default:
		o.New = atLeast(offered, byDefault)
	}
	if o.keepFromGoingBack(offered); o.Name == catalog.VPCCNI {
		o.limitStep(offered)
	}
	return nil
}

// readOffers returns the versions that every region offers, oldest first, and the oldest of the regions' defaults.
func (o *Outcome) readOffers() (offered []string, byDefault string, err error) {
	for i, region := range o.regions() {
		offers, err := region.AddonOffers(live.AddonFor{Name: o.Name, Kubernetes: o.Kubernetes})
		if err != nil {
			return nil, "", fmt.Errorf("the versions of %s in %s: %w", o.Name, region.Region, err)
		}
		var here []string
		for _, offer := range offers {
			if !o.accepts(offer.Version) {
				continue
			}
			if here = append(here, offer.Version); offer.Default && (byDefault == "" || compareVersions(offer.Version, byDefault) < 0) {
				byDefault = offer.Version
			}
		}
		if len(here) == 0 {
			return nil, "", fmt.Errorf("EKS offers no version of the add-on %s for Kubernetes %s in %s; check its name and the cluster's Version, or give %s a Version", o.Name, o.Kubernetes, region.Region, o.Uses[0].Path)
		}
		if i == 0 {
			offered = here
		} else if offered = slices.DeleteFunc(offered, func(version string) bool { return !slices.Contains(here, version) }); len(offered) == 0 {
			return nil, "", fmt.Errorf("no version of the add-on %s is offered in all the regions of the clusters named %s; give each its own Pins file", o.Name, o.Cluster)
		}
	}
	slices.SortStableFunc(offered, compareVersions)
	return offered, byDefault, nil
}

func (o *Outcome) readRunning() error {
	const unknown = "The live version is unknown, so the pin may be older than it, or too far ahead: "
	for _, use := range o.Uses {
		if use.Account != "" && use.Account != use.Region.ID { // a cluster of this name here would be another one
			o.note(unknown+"the cluster is in account %s, and the credentials are for %s.", use.Account, use.Region.ID)
			continue
		}
		version, err := use.Region.AddonVersion(live.InCluster{Cluster: o.Cluster, Name: o.Name})
		switch failure, _ := errors.AsType[*live.Failure](err); {
		case failure != nil && failure.Reason == live.Denied:
			o.note(unknown+"%s %s.", failure.Action, failure.Reason)
		case err != nil:
			return fmt.Errorf("the live %s of %s in %s: %w", o.Name, o.Cluster, use.Region.Region, err)
		case o.accepts(version) && !slices.Contains(o.Running, version):
			o.Running = append(o.Running, version)
		}
	}
	slices.SortFunc(o.Running, compareVersions)
	return nil
}

// atLeast returns the oldest offered version that is not below one, or else the newest.
func atLeast(offered []string, version string) string {
	if slices.Contains(offered, version) {
		return version
	}
	at, _ := slices.BinarySearchFunc(offered, version, compareVersions)
	return offered[min(at, len(offered)-1)]
}

// floor is the newest of the present pin and the live versions, or "".
func (o *Outcome) floor() string {
	return slices.MaxFunc(append([]string{o.Old}, o.Running...), compareVersions)
}

func (o *Outcome) keepFromGoingBack(offered []string) {
	floor := o.floor()
	if compareVersions(o.New, floor) >= 0 {
		return
	}
	switch o.New = atLeast(offered, floor); {
	case compareVersions(o.New, floor) < 0:
		o.note("This goes back from %s, because EKS offers nothing newer for Kubernetes %s.", floor, o.Kubernetes)
	case o.New != floor:
		o.note("EKS does not offer %s for Kubernetes %s, and this is the next version that it does.", floor, o.Kubernetes)
	}
}

// limitStep counts from the live version where it can, so that two runs with no deploy between them skip no minor.
func (o *Outcome) limitStep(offered []string) {
	from := o.Old
	if len(o.Running) > 0 {
		from = o.Running[0]
	}
	if from == "" || compareMinors(o.New, from, 1) <= 0 {
		return
	}
	goal, next := o.New, offered[slices.IndexFunc(offered, func(version string) bool { return compareMinors(version, from, 0) > 0 })]
	for _, version := range offered {
		if compareMinors(version, next, 0) == 0 && compareVersions(version, goal) <= 0 {
			o.New = version
		}
	}
	const should = "The VPC CNI should move by one minor version at a time, but "
	if floor := o.floor(); compareVersions(o.New, floor) < 0 {
		o.New = atLeast(offered, floor)
	}
	switch {
	case compareMinors(o.New, from, 1) <= 0:
	case compareMinors(o.New, next, 0) > 0:
		o.note(should+"it runs at %s, and the pin does not go below %s. To step from the live version, delete the pin and run the update again.", from, o.floor())
	default:
		o.note(should+"EKS offers nothing nearer to %s for Kubernetes %s. If this is an upgrade, update the add-on before it.", from, o.Kubernetes)
	}
	if o.New != goal {
		o.note("The VPC CNI moves by one minor version at a time, here from %s. Deploy this, then run the update again to go on toward %s.", from, goal)
	}
}
