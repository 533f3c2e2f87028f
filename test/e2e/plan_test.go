package e2e_test

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const plannedCluster = "e2e_prod"

// The steps share one account, since a deploy costs far more than a plan.
func TestPlan(t *testing.T) {
	t.Parallel()
	cdk, aws := emulated(t)
	plan := newPlanner(cdk, aws, append(prepareAccount(t, aws), "scenario=plans", "version=1.35", "stacks=9")...)

	t.Log("a first deploy has no findings, but its consumer must wait")
	plan.run("platform").assertFinds(t, 0)
	plan.run("team").assertFinds(t, 1, expected{"fails export-missing team", "which no stack in the account " + account})
	cdk.deploy(plan.app("platform"))
	plan.run("team").assertFinds(t, 0)
	cdk.deploy(plan.app("team"))

	planUnchanged(t, plan)
	planFailures(t, plan)
	planNewcomer(t, plan)
	planUpgrade(t, plan)
	planTeardown(t, plan)
	planResize(t, plan, cdk)
	planCollision(t, plan, cdk)
	planChangedParameter(t, plan, cdk)
	planGrowingFleet(t, plan)
	checkCallsAgainstThePolicy(t, plan)
}

func planUnchanged(t *testing.T, plan *planner) {
	t.Log("an unchanged app has no findings, however the answers come")
	for _, app := range []string{"platform", "team"} {
		plain, paged := plan.under(faults{}, app), plan.under(faults{PageSize: 1}, app)
		plain.assertFinds(t, 0)
		paged.assertFinds(t, 0)
		assert.Greater(t, len(paged.calls), len(plain.calls))

		throttle := countByAction(plain.calls)
		for action := range throttle {
			throttle[action] = 2
		}
		throttled := plan.under(faults{Throttle: throttle}, app)
		throttled.assertFinds(t, 0)
		assert.Len(t, throttled.calls, len(plain.calls)+2*len(throttle))
	}
}

func planUpgrade(t *testing.T, plan *planner) {
	t.Log("an upgrade meets an insight, a version that is not offered and a schema")
	plan.aws.setInsights(plannedCluster,
		insight{Name: "Fine", Version: "1.36", Status: "PASSING"},
		insight{Name: "Later", Version: "1.37", Status: "ERROR"},
		insight{Name: "Removed APIs", Version: "1.36", Status: "ERROR", Reason: "A client still calls one."},
	)
	plan.run("upgraded").assertFinds(t, 1,
		expected{"outage upgrade-insight cluster", `"Removed APIs" has the status ERROR. A client still calls one.`},
		expected{"fails addon-unavailable general", "v1.12.0-eksbuild.1 of coredns for Kubernetes 1.36"},
		expected{"fails addon-settings-refused general", "replicas"},
		expected{"warning addon-version-jumped general", "coredns"},
		expected{"warning unjudged-change general", "metrics-server"},
		expected{"warning nodes-rolled general", "A change to Version"},
		expected{"warning nodes-rolled general", "A change to LaunchTemplate"},
	)
}

func planResize(t *testing.T, plan *planner, cdk cli) {
	t.Log("a change of limits resets the sizes that an autoscaler chose")
	aws := plan.aws
	plan.run("widened").assertFinds(t, 0)
	aws.resizeNodegroup(aws.nodegroup(plannedCluster, "general-"), 7)
	aws.resize(aws.scalingGroup("general-"), 4)
	plan.run("platform").assertFinds(t, 0)
	plan.run("widened").assertFinds(t, 0,
		expected{"warning size-reset general", "resized to 7 nodes, and this update may set it to 2"},
		expected{"warning size-reset general", "resized to 4 nodes, and this update sets it to 2"},
	)
	cdk.deploy(plan.app("widened"), "--exclusively", "general")
	assert.EqualValues(t, 2, *aws.nodegroup(plannedCluster, "general-").ScalingConfig.DesiredSize)
	assert.EqualValues(t, 2, *aws.scalingGroup("general-").DesiredCapacity)
}

func planCollision(t *testing.T, plan *planner, cdk cli) {
	t.Log("someone has made the access entry that a new stack declares")
	const principal = "arn:aws:iam::" + account + ":role/Ops"
	_, err := plan.aws.eks.CreateAccessEntry(t.Context(), &eks.CreateAccessEntryInput{ClusterName: new(plannedCluster), PrincipalArn: new(principal)})
	require.NoError(t, err)
	plan.run("opened").assertFinds(t, 1, expected{"fails already-exists access", "already has an access entry for " + principal})
	output, err := cdk.try("deploy", "--app", plan.app("opened"), "--require-approval", "never", "--exclusively", "access")
	require.Error(t, err)
	assert.Contains(t, output, principal+" already has an access entry")

	t.Log("without the entry, the stack that was rolled back counts as new")
	_, err = plan.aws.eks.DeleteAccessEntry(t.Context(), &eks.DeleteAccessEntryInput{ClusterName: new(plannedCluster), PrincipalArn: new(principal)})
	require.NoError(t, err)
	plan.run("opened").assertFinds(t, 0)
}

func planChangedParameter(t *testing.T, plan *planner, cdk cli) {
	t.Log("the cluster's subnets reach the other app through SSM, and replace its groups")
	later := expected{"warning nodegroup-replaced team", "at its own next deploy"}
	plan.run("narrowed").assertFinds(t, 0,
		later, later, expected{"warning nodegroup-replaced general", "Subnets"}, expected{"warning nodes-rolled general", "VPCZoneIdentifier"},
	)
	cdk.deploy(plan.app("narrowed"), "--exclusively", "cluster")
	now := expected{"warning nodegroup-replaced team", "A change to Subnets"}
	plan.run("team").assertFinds(t, 0, now, now)
	before := plan.aws.nodegroup(plannedCluster, "team-shared")
	cdk.deploy(plan.app("team"))
	assert.NotEqual(t, *before.NodegroupArn, *plan.aws.nodegroup(plannedCluster, "team-shared").NodegroupArn)
	plan.run("team").assertFinds(t, 0)
}
