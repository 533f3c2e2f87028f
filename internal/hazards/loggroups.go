package hazards

import (
	"fmt"
	"strconv"

	"github.com/ekskit/ekskit/internal/cfn"
)

var (
	logGroupRemovedRule = declare("log-group-removed", "Outage", logs, "The log group of a cluster that stays is deleted, with its logs")
	logGroupExistsRule  = declare("log-group-exists", "Fails", theDeploy, "A log group is declared for a cluster that already logs, or gets a new logical id")
	logsReducedRule     = declare("logs-reduced", "Warning", logs, "A cluster's log group gets a shorter retention, or the cluster stops sending a type of log")
)

const logTypesPath = "Logging.ClusterLogging.EnabledTypes"

// loggingCluster returns the cluster that a log group belongs to, provided that the cluster survives the deploy.
func (r *resource) loggingCluster() *resource {
	groupOf := func(cluster *resource) string { return "/aws/eks/" + cluster.ref() + "/cluster" }
	if cluster := r.stack.side.nearest(r.stack, clusterKind, "log group", groupOf, r.text("LogGroupName")); cluster != nil && cluster.stays() {
		return cluster
	}
	return nil
}

// movedLogGroup returns the group of the same name that the other side has under another logical id.
func (r *resource) movedLogGroup() *resource {
	if twin := r.namesake(); twin != nil && twin.counterpart == nil {
		return twin
	}
	return nil
}

func (c *comparison) logGroups() {
	for _, old := range c.before.byKind[logGroupKind] {
		switch {
		case old.stays() && old.isNeeded():
			c.retention(old, old.counterpart)
		case old.isDeleted() && old.loggingCluster() != nil && old.movedLogGroup() == nil:
			old.settled = true
			c.report(logGroupRemovedRule, Outage, old.place, fmt.Sprintf("The log group %s is deleted with all the logs in it, while its cluster stays.", old.text("LogGroupName")),
				"Deploy Logs.RetainOnDelete first, and leave the group out in a later deploy.")
		}
	}
	for _, added := range c.after.byKind[logGroupKind] {
		switch cluster := added.loggingCluster(); {
		case added.counterpart != nil || cluster == nil:
		case added.movedLogGroup() != nil:
			added.movedLogGroup().settled = true
			c.report(logGroupExistsRule, Fails, added.place,
				fmt.Sprintf("The log group moves here from %s. CloudFormation takes it for a new one, whose name is taken.", added.movedLogGroup()), undoMoveSteps(added.movedLogGroup(), added))
		case len(cluster.counterpart.get(logTypesPath).Items()) > 0:
			c.report(logGroupExistsRule, Fails, added.place, fmt.Sprintf("The cluster already sends logs, so EKS has created %s, and CloudFormation cannot create it again.", added.text("LogGroupName")),
				"Leave the group out (Logs.NoLogGroup), or adopt it with `cdk import`.")
		}
	}
}

func (c *comparison) retention(old, updated *resource) {
	const path = "RetentionInDays"
	if old.get(path).Kind() == cfn.Unknown || updated.get(path).Kind() == cfn.Unknown {
		return
	}
	old.judge(path)
	was, _ := strconv.Atoi(old.text(path)) // without one, logs never expire
	if is, _ := strconv.Atoi(updated.text(path)); is > 0 && (was == 0 || is < was) {
		c.report(logsReducedRule, Warning, updated.place, fmt.Sprintf("RetentionInDays drops to %d, and older logs are deleted for good.", is), "Export the logs that you must keep first.")
	}
}

func (c *comparison) logTypes(old, updated *resource) {
	old.judge("Logging")
	if lost := cfn.Lost(old.get(logTypesPath+".*.Type"), updated.get(logTypesPath+".*.Type")); len(lost) > 0 {
		c.report(logsReducedRule, Warning, updated.place, fmt.Sprintf("The control plane stops sending these logs: %s.", listed(cfn.ListOf(lost...).Strings())),
			"Check that no audit or alarm relies on them.")
	}
}
