package hazards

import "fmt"

var (
	logGroupRemovedRule = declare("log-group-removed", "Outage", "The log group of a cluster that stays is deleted, with its logs")
	logGroupExistsRule  = declare("log-group-exists", "Fails", "A log group is declared for a cluster that already logs, or gets a new logical id")
)

// logGroupName is the group that a declared one has, or that EKS writes a cluster's logs to.
func (r *resource) logGroupName() string {
	if r.kind == clusterKind {
		return "/aws/eks/" + r.ref() + "/cluster"
	}
	return r.text("LogGroupName")
}

// loggingCluster returns the cluster that a log group belongs to, provided that the cluster is on both sides.
func (r *resource) loggingCluster() *resource {
	cluster := r.stack.set.named(r.stack, clusterKind, r.logGroupName(), (*resource).logGroupName)
	if cluster == nil || cluster.counterpart() == nil || len(cluster.replacedBy(cluster.counterpart())) > 0 {
		return nil
	}
	return cluster
}

// movedLogGroup returns the group of the same name that the other side has under another logical id.
func (r *resource) movedLogGroup() *resource {
	if twin := r.stack.set.other.named(r.stack, logGroupKind, r.logGroupName(), (*resource).logGroupName); twin != nil && twin.counterpart() == nil {
		return twin
	}
	return nil
}

func (c *comparison) logGroups() {
	for _, old := range c.before.byKind[logGroupKind] {
		if old.isDeleted() && old.loggingCluster() != nil && old.movedLogGroup() == nil {
			c.report(logGroupRemovedRule, Outage, old.place, fmt.Sprintf("The log group %s is deleted with all the logs in it, while its cluster stays.", old.logGroupName()),
				"Deploy Logs.RetainOnDelete first, and leave the group out in a later deploy.")
		}
	}
	for _, added := range c.after.byKind[logGroupKind] {
		if added.counterpart() != nil {
			continue
		}
		switch cluster := added.loggingCluster(); {
		case cluster == nil:
		case added.movedLogGroup() != nil:
			c.report(logGroupExistsRule, Fails, added.place,
				fmt.Sprintf("The log group moves here from %s. CloudFormation takes it for a new one, whose name is taken.", added.movedLogGroup().place),
				"Restore the construct's path, or pin the old id with OverrideLogicalId.")
		case len(listOf(cluster.counterpart().get("Logging.ClusterLogging.EnabledTypes"))) > 0:
			c.report(logGroupExistsRule, Fails, added.place, fmt.Sprintf("The cluster already sends logs, so EKS has created %s, and CloudFormation cannot create it again.", added.logGroupName()),
				"Leave the group out (Logs.NoLogGroup), or adopt it with `cdk import`.")
		}
	}
}
