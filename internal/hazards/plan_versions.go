package hazards

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/live"
)

var (
	versionDriftedRule     = declareForPlan("version-drifted", "Warning", varies, "A cluster, a nodegroup or an add-on runs another version than its deployed template says")
	versionUnavailableRule = declareForPlan("version-unavailable", "Fails", theDeploy, "EKS does not offer the Kubernetes version in the region")
	insightRule            = declareForPlan("upgrade-insight", "Outage for an error, or fails on a rollback; a warning if that is forced, or for another status", workloads, "One of EKS's insights does not pass for the new version")
	resourceMissingRule    = declareForPlan("resource-missing", "Fails if the deploy needs it; otherwise a warning", varies, "A cluster, group, add-on, subnet, security group, launch template, key pair, image, role, access entry or OIDC provider that the templates count on does not exist")
)

// withCluster reads the cluster that a resource belongs to. The judge gets nil for one that this deploy creates, and is
// not called for one that is missing.
func (p *plan) withCluster(r *resource, what string, judge func(name string, cluster *live.Cluster)) {
	name := p.literal(r.clusterName())
	if own := r.cluster(); own != nil && !own.stays() {
		judge(name, nil)
	} else if name != "" {
		ask(p, what, p.Account.Cluster, name, func(cluster *live.Cluster) {
			switch {
			case cluster != nil:
				judge(name, cluster)
			case r.Type == clusterKind:
				p.deletedOutside(r)
			case r.updates():
				p.reportFor(theDeploy, resourceMissingRule, Fails, place{r.stack, ""}, fmt.Sprintf("The stack uses the cluster %s, which %s does not have.", name, p.where()), "Check the cluster's name, the account and the region.")
			}
		})
	}
}

// deletedOutside reports a resource that its stack still lists.
func (p *plan) deletedOutside(r *resource) {
	severity, effect := Warning, "The deploy does not create it again."
	if r.updates() {
		severity, effect = Fails, "Its update fails."
	}
	p.reportFor(r.stake(), resourceMissingRule, severity, r.place, fmt.Sprintf("Something other than CloudFormation has deleted %s. %s", r.title(), effect),
		"Remove it from the app in one deploy, and add it again in the next.")
}

// controlPlane is the version of a resource's cluster once the cluster's own stack is deployed, or zero.
func (r *resource) controlPlane(cluster *live.Cluster) kube.Minor {
	own := r.cluster()
	if own != nil && own.updates("Version") && own.text("Version") != "" {
		return kube.ParseMinor(own.text("Version"))
	}
	if cluster == nil {
		return 0
	}
	return cluster.Version
}

func (p *plan) liveClusters() {
	for _, r := range p.own(clusterKind) {
		to := kube.ParseMinor(r.text("Version"))
		if to != 0 && r.updates("Version") {
			p.versionOffered(r, to)
		}
		p.withCluster(r, "the live version of "+r.title(), func(name string, cluster *live.Cluster) {
			if cluster == nil {
				return
			}
			p.underWay(r, cluster.Status)
			if from := kube.ParseMinor(r.counterpart.text("Version")); from != 0 && from != cluster.Version {
				p.clusterDrifted(r, from, cluster.Version, to)
			}
			switch {
			case !r.updates("Version"):
			case to == cluster.Version-1:
				p.insights(r, live.Upgrade{Cluster: name, To: to, Back: true})
			case to == cluster.Version+1:
				p.insights(r, live.Upgrade{Cluster: name, To: to})
				p.oldestNodes(r, name, to)
				p.addonsAfterUpgrade(r, name, to)
			}
		})
	}
}

func (p *plan) versionOffered(r *resource, version kube.Minor) {
	ask(p, "that EKS offers Kubernetes "+version.String(), p.Account.KubernetesVersions, live.All{}, func(offered []kube.Minor) {
		// An upgrade out of a version that has ended must pass through the next one, offered or not.
		if len(offered) > 0 && !slices.Contains(offered, version) && (!r.stays() || version > slices.Max(offered)) {
			p.report(versionUnavailableRule, Fails, r.place, fmt.Sprintf("EKS offers Kubernetes %s to %s in %s, and not %s.", slices.Min(offered), slices.Max(offered), p.Account.Region, version),
				"Choose one of those.")
		}
	})
}

func (p *plan) clusterDrifted(r *resource, deployed, actual, next kube.Minor) {
	cause := fmt.Sprintf("The cluster runs Kubernetes %s, and its deployed template says %s. EKS or a person has changed it.", actual, deployed)
	steps := fmt.Sprintf("Set Version to %s, and deploy that alone.", actual)
	switch {
	case !r.updates("Version"):
		cause += " Nodegroups, pins and checks still follow the template."
	case next == actual:
		cause += " The deploy asks for the version that it has, and it is unconfirmed whether CloudFormation accepts that."
		steps = "Deploy this change alone. If it fails with \"No updates are to be performed\", upgrade to the next minor instead."
	default:
		steps = fmt.Sprintf("Count from %s when you choose the next version.", actual)
	}
	p.reportFor(theCluster, versionDriftedRule, Warning, r.place, cause, steps)
	if r.updates("Version") && next != 0 {
		p.retract(r.place, versionSkippedRule, versionRolledBackRule, upgradeForcedRule)
		p.versionStep(r, actual, next)
	}
}

func (p *plan) insights(r *resource, upgrade live.Upgrade) {
	ask(p, "the upgrade insights of "+r.title(), p.Account.Insights, upgrade, func(insights []live.Insight) {
		for _, insight := range insights {
			severity := Warning
			if insight.Status == "ERROR" && r.text("Force") != "true" { // EKS stops a rollback for that, and lets an upgrade break what it will
				severity = map[bool]Severity{true: Fails, false: Outage}[upgrade.Back]
			}
			if insight.Status != "PASSING" {
				p.report(insightRule, severity, r.place, fmt.Sprintf("For Kubernetes %s, the insight %q has the status %s. %s", upgrade.To, short(insight.Name), insight.Status, short(insight.Reason)),
					fmt.Sprintf("Mend what `aws eks describe-insight --cluster-name %s --id %s` names. EKS refreshes its insights once a day, or on `aws eks start-insights-refresh`.", upgrade.Cluster, insight.ID))
			}
		}
	})
}

// oldestNodes covers the nodegroups of every tool, at the versions that they run when the control plane moves.
func (p *plan) oldestNodes(r *resource, cluster string, to kube.Minor) {
	what, reported := "the versions of the nodegroups of "+r.title(), map[string]bool{}
	for _, group := range r.ofSameCluster(nodegroupKind) {
		if group.stays() && p.compared[keyOf(nodesTooOldRule, group.place)] {
			reported[p.physicalID(group.counterpart)] = true
		}
	}
	ask(p, what, p.Account.Nodegroups, cluster, func(names []string) {
		askAll(p, what, p.Account.Nodegroup, inCluster(cluster, names), func(groups []*live.Nodegroup) {
			var behind []string
			for i, group := range groups {
				// EKS cannot tell which version an image of the user's own has.
				if group != nil && !strings.HasPrefix(group.Release, "ami-") && group.Version != 0 && group.Version < to-kube.MaxSkew && !reported[cluster+"/"+names[i]] {
					behind = append(behind, fmt.Sprintf("%s (%s)", names[i], group.Version))
				}
			}
			if len(behind) > 0 {
				p.report(nodesTooOldRule, Fails, r.place, fmt.Sprintf("These nodegroups would be over %d minors behind the control plane at %s: %s.", kube.MaxSkew, to, listed(behind)), "Upgrade the nodes first.")
			}
		})
	})
}

func inCluster(cluster string, names []string) (keys []live.InCluster) {
	for _, name := range names {
		keys = append(keys, live.InCluster{Cluster: cluster, Name: name})
	}
	return keys
}

// liveSkew judges new or upgraded nodes by the control plane that they will find.
func (p *plan) liveSkew(r *resource) {
	nodes := r.nodeVersion()
	if nodes == 0 || r.stays() && nodes == r.counterpart.nodeVersion() || r.cluster() != nil && r.cluster().updates("Version") {
		return
	}
	p.withCluster(r, "the version of the cluster of "+r.String(), func(_ string, cluster *live.Cluster) {
		p.retract(r.place, nodesAheadRule, nodesTooOldRule)
		if cluster.Version != 0 {
			p.skew(r, nodes, cluster.Version)
		}
	})
}

func (p *plan) nodegroupDrifted(r *resource, group *live.Nodegroup) {
	deployed, actual := r.counterpart.text("Version"), group.Version.String()
	steps := "Set the group's version to " + actual + "."
	if kube.ParseMinor(deployed) == 0 || group.Version == 0 || deployed == actual {
		deployed, actual = p.literal(r.counterpart.text("ReleaseVersion")), group.Release
		steps = "Pin " + actual + " or a later release, or run `ekskit update` if the release comes from pins."
	}
	if deployed == "" || actual == "" || deployed == actual || r.text("ReleaseVersion") == actual || r.text("Version") == actual {
		return
	}
	p.reportFor(nodes, versionDriftedRule, Warning, r.place,
		fmt.Sprintf("The nodes run %s, and the deployed template says %s. The group's next roll asks for the template's version, which EKS may refuse as a step back.", actual, deployed), steps)
}
