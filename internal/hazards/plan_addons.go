package hazards

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ekskit/ekskit/internal/cfn"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/live"
	"github.com/ekskit/ekskit/internal/yamldoc"
)

var (
	addonUnavailableRule  = declareForPlan("addon-unavailable", "Fails", theDeploy, "EKS does not offer an add-on, or that version of it, for the cluster's Kubernetes version")
	addonIncompatibleRule = declareForPlan("addon-left-behind", "Warning", varies, "Kubernetes is upgraded, and an add-on stays at a version that EKS does not offer for the new one")
	addonSettingsRule     = declareForPlan("addon-settings-refused", "Fails; a warning for a service account", theDeploy, "An add-on's schema refuses its configuration, or EKS lists no such service account for it")
)

func (p *plan) liveAddons() {
	for _, r := range p.own(addonKind) {
		name := p.literal(r.text("AddonName"))
		if name == "" {
			continue
		}
		p.withCluster(r, "the version and settings of "+r.title(), func(clusterName string, cluster *live.Cluster) {
			minor := r.controlPlane(cluster)
			if !r.stays() || cluster == nil {
				p.addonOffered(r, live.AddonFor{Name: name, Kubernetes: minor}, "")
				return
			}
			ask(p, "the live version of "+r.title(), p.Account.AddonVersion, live.InCluster{Cluster: clusterName, Name: name}, func(installed string) {
				if installed == "" {
					p.deletedOutside(r)
					return
				}
				if p.addonDrifted(r, installed); r.updates() {
					p.addonOffered(r, live.AddonFor{Name: name, Kubernetes: minor}, installed)
				}
			})
		})
	}
}

func (p *plan) addonDrifted(r *resource, installed string) {
	deployed, next := p.literal(r.counterpart.text(addonVersionPath)), p.literal(r.text(addonVersionPath))
	if r.updates() && next != "" { // an update sends the version, whether or not that has changed
		p.retract(r.place, addonVersionRule)
		p.addonVersion(r.counterpart, installed)
	}
	if deployed != "" && deployed != installed && next != installed && next != "" {
		p.reportFor(r.stake(), versionDriftedRule, Warning, r.place,
			fmt.Sprintf("The add-on runs %s, and its deployed template says %s. Its next update sets it to %s.", installed, deployed, next),
			"Pin "+installed+" or a later version, or run `ekskit update` if the version comes from pins.")
	}
}

// addonOffered judges an add-on that is created or updated. installed is "" for a new one.
func (p *plan) addonOffered(r *resource, addon live.AddonFor, installed string) {
	if addon.Kubernetes == 0 {
		return
	}
	ask(p, "the version and settings of "+r.title(), p.Account.AddonOffers, addon, func(offers []live.AddonOffer) {
		asked := p.literal(r.text(addonVersionPath))
		switch {
		case len(offers) == 0 && installed == "":
			p.report(addonUnavailableRule, Fails, r.place, fmt.Sprintf("EKS offers no add-on %s for Kubernetes %s in %s.", short(addon.Name), addon.Kubernetes, p.Account.Region),
				"Check the name with `aws eks describe-addon-versions`.")
		case asked != "" && asked != installed && !isOffered(asked, offers):
			p.report(addonUnavailableRule, Fails, r.place, fmt.Sprintf("EKS does not offer %s of %s for Kubernetes %s.", short(asked), addon.Name, addon.Kubernetes), versionSteps(offers))
		default:
			p.addonSettings(r, live.AddonRelease{Name: addon.Name, Version: cmp.Or(asked, installed, defaultOffer(offers))})
		}
	})
}

func isOffered(version string, offers []live.AddonOffer) bool {
	return slices.ContainsFunc(offers, func(offer live.AddonOffer) bool { return offer.Version == version })
}

func defaultOffer(offers []live.AddonOffer) string {
	if len(offers) == 0 {
		return ""
	}
	return offers[max(slices.IndexFunc(offers, func(offer live.AddonOffer) bool { return offer.Default }), 0)].Version
}

func versionSteps(offers []live.AddonOffer) string {
	if len(offers) == 0 {
		return "No version of it is offered for that Kubernetes version yet. Wait for one."
	}
	return "Set its version to an offered one, such as " + defaultOffer(offers) + ", or use pins and run `ekskit update`."
}

func (p *plan) addonSettings(r *resource, release live.AddonRelease) {
	accounts := r.get(associationsPath + ".*.ServiceAccount").Strings()
	if r.text(settingsPath) == "" && len(accounts) == 0 {
		return
	}
	ask(p, "the settings of "+r.title(), p.Account.AddonSchema, release, func(schema *live.AddonSchema) {
		if problems := p.refusedSettings(r, schema); len(problems) > 0 {
			p.report(addonSettingsRule, Fails, r.place, fmt.Sprintf("The schema of %s %s refuses the configuration: %s.", release.Name, release.Version, listed(problems)),
				fmt.Sprintf("Correct it. `aws eks describe-addon-configuration --addon-name %s --addon-version %s` prints the schema.", release.Name, release.Version))
		}
		for _, account := range accounts {
			if account = p.literal(account); account != "" && !slices.Contains(schema.ServiceAccounts, account) {
				p.report(addonSettingsRule, Warning, r.place, fmt.Sprintf("The add-on gives %s a Pod Identity, and EKS lists %s for %s %s. The deploy may fail, or the pods get no role.",
					short(account), cmp.Or(listed(schema.ServiceAccounts), "no service account"), release.Name, release.Version), "Correct the service account, or use IRSA or a version that supports Pod Identity.")
			}
		}
	})
}

// refusedSettings leaves out the values that only the deploy will bring.
func (p *plan) refusedSettings(r *resource, schema *live.AddonSchema) (problems []string) {
	written := cfn.Fill(r.text(settingsPath), p.known)
	document := r.Stack.Document(written)
	if document.Kind() == cfn.Unknown {
		return nil
	}
	nodes, problem := yamldoc.Read(cfn.Readable(written.String()), yamldoc.EKS)
	if problem != nil {
		return []string{strings.TrimSuffix(problem.Text, ".")}
	} else if len(nodes) == 0 {
		return nil
	}
	settings, _ := json.Marshal(nodes[0].Value(func(*yamldoc.Problem) {})) // what is not JSON stays empty, and the schema refuses that
	for _, refused := range schema.Validate(settings) {
		if valueAt(document, refused.Path).Kind() != cfn.Unknown {
			problems = append(problems, strings.TrimPrefix(strings.Join(refused.Path, ".")+": "+refused.Text, ": "))
		}
	}
	return sortedSet(problems)
}

func valueAt(value cfn.Value, path []string) cfn.Value {
	for _, key := range path {
		if i, err := strconv.Atoi(key); err == nil && value.Kind() == cfn.List && i < len(value.Items()) {
			value = value.Items()[i]
		} else {
			value = value.Field(key)
		}
	}
	return value
}

// addonsAfterUpgrade covers the add-ons of every tool. EKS upgrades none of them with the cluster.
func (p *plan) addonsAfterUpgrade(r *resource, cluster string, to kube.Minor) {
	moving := map[string]bool{}
	for _, addon := range r.ofSameCluster(addonKind) {
		moving[addon.text("AddonName")] = addon.updates(addonVersionPath) && addon.text(addonVersionPath) != ""
	}
	what := "that the add-ons of " + r.title() + " fit Kubernetes " + to.String()
	ask(p, what, p.Account.Addons, cluster, func(names []string) {
		for _, addon := range inCluster(cluster, names) {
			if moving[addon.Name] {
				continue
			}
			ask(p, what, p.Account.AddonVersion, addon, func(installed string) {
				ask(p, what, p.Account.AddonOffers, live.AddonFor{Name: addon.Name, Kubernetes: to}, func(offers []live.AddonOffer) {
					if installed != "" && !isOffered(installed, offers) {
						p.reportFor(addonStake(addon.Name), addonIncompatibleRule, Warning, r.place,
							fmt.Sprintf("The add-on %s stays at %s, which EKS does not offer for Kubernetes %s.", addon.Name, installed, to), versionSteps(offers))
					}
				})
			})
		}
	})
}
