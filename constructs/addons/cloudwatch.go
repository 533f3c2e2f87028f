package addons

import (
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2/awslogs"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/findings"
	"github.com/ekskit/ekskit/constructs/internal/loggroup"
	"github.com/ekskit/ekskit/internal/catalog"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/iamdoc"
	"github.com/ekskit/ekskit/internal/rules"
	"github.com/ekskit/ekskit/internal/values"
)

// CloudWatchProps describes CloudWatch Observability: Container Insights and container logs.
type CloudWatchProps struct {
	// RetentionDays is how long the log groups keep events, or eks.KeepForever. Default: 90. In place.
	RetentionDays int
	// RetainOnDelete keeps the log groups when they leave the stack. Default: they are deleted with their events. In place.
	RetainOnDelete bool
	// NoLogGroups leaves the log groups to the agents, which create them with no retention. Set it if the groups exist
	// already. Default: false. In place; setting it deletes the groups unless they are retained, and clearing it fails
	// once the agents have created them.
	NoLogGroups bool
	// NoContainerLogs collects metrics only. Default: false. In place.
	NoContainerLogs bool
	// MonitorAllServices has Application Signals inject its agent into the pods behind every Service. Default: false, although
	// the add-on's own default is true from version 5. In place.
	MonitorAllServices bool
	// Identity is how the controller gets its role.
	Identity Identity
	// Addon is the settings of the add-on.
	Addon AddonOptions
}

// Validate returns every error that can be found without an app or the cluster.
func (p CloudWatchProps) Validate() error { return check.Props(p, CloudWatchProps.check) }

// Findings returns the errors of Validate and the warnings, as values.
func (p CloudWatchProps) Findings() []findings.Finding {
	return check.Found[findings.Finding](p, CloudWatchProps.check)
}

func (p CloudWatchProps) check(l *check.List) { p.judge(alone(l)) }

func (p CloudWatchProps) judge(j judge) values.Tree {
	rules.Retention(j.List, p.RetentionDays)
	check.Exclusive(j.List, "NoLogGroups", p.NoLogGroups, "RetentionDays or RetainOnDelete, which belong to the groups", p.RetentionDays != 0 || p.RetainOnDelete)
	version, isPin := p.Addon.version(j.pin)
	check.Exclusive(rules.ForVersion(j.List, isPin), "MonitorAllServices", p.MonitorAllServices, "an Addon.Version before v4, which lacks the setting", lacksAutoMonitor(version))
	j.identity(p.Identity)
	return j.addon(p.Addon)
}

func lacksAutoMonitor(version string) bool { return catalog.ParseRelease(version).Before("4.0.0") }

// CloudWatch is the CloudWatch agent and Fluent Bit, with their log groups.
type CloudWatch struct {
	Controller
	groups []awslogs.CfnLogGroup
}

// NewCloudWatch defines the agents that send metrics and container logs to CloudWatch, under AWS's
// CloudWatchAgentServerPolicy.
func NewCloudWatch(scope constructs.Construct, id string, cluster eks.ICluster, props *CloudWatchProps) *CloudWatch {
	c := &CloudWatch{}
	p := begin(c, scope, id, cluster, catalog.Find(catalog.CloudWatch), props)
	i := &c.installer
	c.addIdentity(p.Identity, iamdoc.New(), i.Record.Policy)
	if !p.NoLogGroups {
		for _, name := range []string{"application", "dataplane", "host", "performance"} {
			c.addLogGroup(p, name)
		}
	}
	s := settings{chart: c.withRegion(values.Tree{"clusterName": i.Cluster.Name()}, "region", true)}
	s.both = func(string) values.Tree {
		tree := values.At("containerLogs.enabled", !p.NoContainerLogs)
		if version, _ := p.Addon.version(c.pin()); lacksAutoMonitor(version) {
			return tree
		}
		return values.Merge(tree, values.At("manager.applicationSignals.autoMonitor.monitorAllServices", p.MonitorAllServices))
	}
	c.installAddon(p.Addon, s)
	return c
}

// addLogGroup has the group outlast the agents, which would create it again.
func (c *CloudWatch) addLogGroup(p CloudWatchProps, name string) {
	group := loggroup.New(c, "Logs-"+name, "/aws/containerinsights/"+c.installer.Cluster.Name()+"/"+name, p.RetentionDays, p.RetainOnDelete)
	c.groups, c.installer.Needs = append(c.groups, group), append(c.installer.Needs, group)
}

// CfnLogGroups returns the log groups.
func (c *CloudWatch) CfnLogGroups() []awslogs.CfnLogGroup { return slices.Clone(c.groups) }
