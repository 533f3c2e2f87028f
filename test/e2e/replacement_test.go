package e2e_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/test/changes"
)

// editedApp is the deployed scenario "edits".
type editedApp struct {
	t        *testing.T
	cdk      cli
	aws      cloud
	settings []string
	assembly string
}

// An outcome is what the comparison said of an edit, and what the deploy then did to nodegroups.
type outcome struct {
	warnings, blockers []string // the findings' ids
	steps              []string // an action and a physical id each, oldest first
	output             string
}

// edit compares and then deploys, and requires that the deploy fails exactly when a finding blocks.
// An edit that deploys is kept for the next.
func (a *editedApp) edit(stacks []string, settings ...string) (o outcome) {
	a.t.Helper()
	settings = slices.Concat(a.settings, settings)
	assembly := a.cdk.synth(settings...)
	findings, err := changes.Compare(a.assembly, assembly)
	require.NoError(a.t, err)
	for _, finding := range findings {
		if finding.Blocks() {
			o.blockers = append(o.blockers, finding.ID)
		} else {
			o.warnings = append(o.warnings, finding.ID)
		}
	}

	for _, e := range a.aws.during("nodes", func() {
		o.output, err = a.cdk.try(append([]string{"deploy", "--app", assembly, "--require-approval", "never", "--exclusively"}, stacks...)...)
	}) {
		if e.resourceType == "AWS::EKS::Nodegroup" {
			o.steps = append(o.steps, e.action+" "+e.physicalID)
		}
	}
	require.Equal(a.t, len(o.blockers) > 0, err != nil, "the findings and the deploy disagree:\n%v\n%s", findings, o.output)
	if err == nil {
		a.settings, a.assembly = settings, assembly
	}
	return o
}

// groups requires that the cluster has these two nodegroups and no other.
func (a *editedApp) groups() (generated, fixed *ekstypes.Nodegroup) {
	a.t.Helper()
	require.Len(a.t, a.aws.nodegroupNames("edited"), 2)
	return a.aws.nodegroup("edited", "nodes-generated"), a.aws.nodegroup("edited", "fixed")
}

func (a *editedApp) nodesTemplate() string {
	a.t.Helper()
	template, err := os.ReadFile(filepath.Join(a.assembly, "nodes.template.json"))
	require.NoError(a.t, err)
	return string(template)
}

func step(action string, group *ekstypes.Nodegroup) string {
	return action + " " + *group.ClusterName + "/" + *group.NodegroupName
}

func TestFindingsAgreeWithTheDeploy(t *testing.T) {
	t.Parallel()
	cdk, aws := emulated(t)
	app := &editedApp{t: t, cdk: cdk, aws: aws, settings: []string{"scenario=edits"}}
	app.assembly = cdk.synth(app.settings...)
	cdk.deploy(app.assembly)
	first, fixed := app.groups()
	nodes := []string{"nodes"}

	t.Log("a new label is set in place")
	got := app.edit(nodes, "team=data")
	assert.Empty(t, slices.Concat(got.blockers, got.warnings))
	assert.Equal(t, []string{step("UPDATE", first)}, got.steps)
	labelled, _ := app.groups()
	assert.Equal(t, *first.NodegroupArn, *labelled.NodegroupArn)
	assert.Equal(t, "data", labelled.Labels["team"])

	t.Log("new instance types replace a group")
	got = app.edit(nodes, "generatedType=m7i.large")
	assert.Contains(t, got.warnings, "nodegroup-replaced")
	second, _ := app.groups()
	assert.NotEqual(t, *first.NodegroupName, *second.NodegroupName)
	assert.Equal(t, []string{"m7i.large"}, second.InstanceTypes)
	assert.Equal(t, []string{step("UPDATE", second), step("DELETE", first)}, got.steps)

	assertRefused := func(got outcome) {
		t.Helper()
		assert.Contains(t, got.blockers, "nodegroup-name-taken")
		assert.Contains(t, got.output, "NodeGroup already exists with name fixed")
		assert.EqualValues(t, "UPDATE_ROLLBACK_COMPLETE", aws.stackStatus("nodes"))
		generatedNow, fixedNow := app.groups()
		assert.Equal(t, second, generatedNow)
		assert.Equal(t, fixed, fixedNow)
	}

	t.Log("new instance types collide under a fixed name, and the other group's replacement is undone")
	got = app.edit(nodes, "fixedType=m7i.large", "generatedType=c7i.large")
	assertRefused(got)
	require.Len(t, got.steps, 4)
	assert.Equal(t, []string{step("UPDATE_FAILED", fixed), step("UPDATE", second)}, got.steps[1:3])

	t.Log("a new construct id collides under a fixed name")
	got = app.edit(nodes, "fixedID=moved")
	assertRefused(got)
	assert.Equal(t, []string{"CREATE_FAILED "}, got.steps)

	t.Log("new subnets replace a group through the cluster's parameter")
	template := app.nodesTemplate()
	got = app.edit([]string{"cluster", "nodes"}, "droppedSubnets=1")
	assert.Equal(t, template, app.nodesTemplate())
	assert.Contains(t, got.warnings, "nodegroup-replaced")
	third, _ := app.groups()
	assert.Equal(t, second.Subnets[:1], third.Subnets)
	assert.Equal(t, []string{step("UPDATE", third), step("DELETE", second)}, got.steps)
}
