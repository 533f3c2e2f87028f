package changes_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/internal/assembly"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/deployed"
	"github.com/ekskit/ekskit/internal/hazards"
	"github.com/ekskit/ekskit/internal/live"
)

// A liveCase deploys the base templates with the edits both, changes the account, and plans the edits edit.
type liveCase struct {
	name       string
	both, edit []string
	meanwhile  func(*world)
	only       string // the one stack that the app has; by default, it has all
	destroy    bool
	given      map[string]string
	want       string // "SEVERITY id", worst first and separated by commas
	says       []string
}

var workers = live.InCluster{Cluster: "prod", Name: "nodes-Group"}

func stacksIn(t testing.TB, pattern string) (stacks []assembly.Stack) {
	t.Helper()
	files, err := filepath.Glob(pattern)
	require.NoError(t, err)
	for _, file := range files {
		stack, err := new(assembly.Reader).Loose(file)
		require.NoError(t, err)
		stack.Format = assembly.Format
		stacks = append(stacks, stack)
	}
	slices.SortFunc(stacks, func(a, b assembly.Stack) int { return strings.Compare(a.Path, b.Path) })
	return stacks
}

func planIn(t testing.TB, w *world, request deployed.Request) []hazards.Finding {
	t.Helper()
	deploy, err := deployed.Read(w.account(), request)
	require.NoError(t, err)
	findings, err := hazards.Plan(deploy)
	require.NoError(t, err)
	return findings
}

func (c liveCase) plan(t *testing.T, denied string) (*world, []hazards.Finding) {
	t.Helper()
	w := newWorld()
	w.addSubnet("subnet-2", "vpc-1", 1)
	w.addSubnet("subnet-3", "vpc-1", 2)
	w.addRole("arn:aws:iam::" + accountID + ":role/eks")
	w.addRole("arn:aws:iam::" + accountID + ":role/team/Existing")
	if w.deploy(t, stacksIn(t, filepath.Join(folder(t, c.both...), "*.json"))); w.clusters["prod"] != nil {
		w.clusters["prod"].VPC = "vpc-1"
	}
	if w.denied = denied; c.meanwhile != nil {
		c.meanwhile(w)
	}
	app := stacksIn(t, filepath.Join(folder(t, slices.Concat(c.both, c.edit)...), "*.json"))
	app = slices.DeleteFunc(app, func(s assembly.Stack) bool { return c.only != "" && s.Path != c.only })
	return w, planIn(t, w, deployed.Request{Selected: app, App: app, Destroy: c.destroy, Parameters: c.given})
}

func summary(findings []hazards.Finding) string {
	var got []string
	for _, f := range findings {
		got = append(got, fmt.Sprint(f.Severity, " ", f.ID))
	}
	return strings.Join(got, ", ")
}

// runLive also denies each query that a case makes, and requires that no finding is then lost in silence.
func runLive(t *testing.T, cases []liveCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			w, findings := c.plan(t, "")
			all := fmt.Sprint(findings)
			require.Equal(t, c.want, summary(findings), all)
			assert.NotRegexp(t, `%!|\x{FDD2}`, all)
			for _, text := range c.says {
				assert.Contains(t, all, text)
			}
			w.lock.Lock()
			queries := check.SortedKeys(w.asked)
			w.lock.Unlock()
			for _, name := range queries {
				if _, without := c.plan(t, name); summary(without) != c.want {
					assert.Contains(t, fmt.Sprint(without), "NOT CHECKED test:"+name+" [not-checked]")
				}
			}
		})
	}
}

func TestAnUnchangedAppIsSilent(t *testing.T) {
	apps, err := filepath.Glob(filepath.Join("..", "..", "..", "examples", "*", "testdata", "snapshots", "*"))
	require.NoError(t, err)
	require.Greater(t, len(apps), 10)
	for _, app := range apps {
		byPlace := map[string][]assembly.Stack{}
		for _, stack := range stacksIn(t, filepath.Join(app, "*.json")) {
			byPlace[stack.Account+stack.Region] = append(byPlace[stack.Account+stack.Region], stack)
		}
		for _, stacks := range byPlace {
			w := newWorld()
			w.deploy(t, stacks)
			for _, key := range slices.Concat(keysOf(w.groups), keysOf(w.addons)) { // the cluster may be of another tool
				if w.clusters[key.Cluster] == nil {
					w.clusters[key.Cluster] = &live.Cluster{Version: 35}
				}
			}
			findings := slices.DeleteFunc(planIn(t, w, deployed.Request{Selected: stacks, App: stacks}), func(f hazards.Finding) bool {
				return f.ID == "export-missing" && strings.Contains(f.Cause, "no stack in") // the example imports another's cluster
			})
			assert.Empty(t, findings, app)
		}
	}
}

func keysOf[V any](values map[live.InCluster]V) (keys []live.InCluster) {
	for key := range values {
		keys = append(keys, key)
	}
	return keys
}

func TestAFirstDeployOfAnExample(t *testing.T) {
	stacks := stacksIn(t, filepath.Join("..", "..", "..", "examples", "multistack", "testdata", "snapshots", "TestApp", "*.json"))
	for want, change := range map[string]func(*world){
		"": func(*world) {},
		"us-east-1c, which in this account is the zone use1-az3": func(w *world) { w.zones[2].ID = "use1-az3" },
		"us-east-1d, which in this account is the zone use1-az3": func(w *world) { w.has("", "default zones", "us-east-1a", "us-east-1c", "us-east-1d") },
		"a zone beyond the 2 that CloudFormation lists":          func(w *world) { w.has("", "default zones", "us-east-1a", "us-east-1c") },
		"already has the log group /aws/eks/demo/cluster":        func(w *world) { w.has("", "log groups", "/aws/eks/demo/cluster") },
		"already has the cluster demo":                           func(w *world) { w.clusters["demo"] = &live.Cluster{} },
		"already has the SSM parameter /ekskit/demo/endpoint":    func(w *world) { w.parameters["/ekskit/demo/endpoint"] = new("old") },
		"quota of VPCs is 1. The deploy creates 1 beside the":    func(w *world) { w.quotas["L-F678F1CE"] = 1 },
		"quota of Elastic IP addresses is 1":                     func(w *world) { w.quotas["L-0263D0A3"] = 1 },
		"quota of clusters is 0":                                 func(w *world) { w.quotas["L-1194D53C"] = 0 },
	} {
		w := newWorld()
		change(w)
		findings := planIn(t, w, deployed.Request{Selected: stacks, App: stacks})
		assert.Contains(t, fmt.Sprint(findings), want)
		assert.Equal(t, want == "", len(findings) == 0, "%v", findings)
	}
}

func TestPlanSeesOtherApps(t *testing.T) {
	const otherSubnets = `cluster.Subnets.Value = "subnet-2,subnet-3"`
	republished := func(w *world) { w.parameters["/prod/subnets"] = new("subnet-2,subnet-3") }
	sized := edits(`nodes.Parameters.Most = {"Type": "Number", "Default": "9"}`, `nodes.Group.ScalingConfig.MaxSize = {"Ref": "Most"}`, `nodes.Group.ScalingConfig.DesiredSize = null`)
	runLive(t, []liveCase{
		{name: "nothing"},
		{name: "nothing, from the cluster's app", only: "cluster"},
		{name: "nothing, from the nodes' app", only: "nodes"},
		{name: "an export that nobody imports", edit: edits(`cluster.Outputs.Unused = null`), only: "cluster"},
		{name: "an export that another app imports", edit: edits(`cluster.Outputs.Role = null`), only: "cluster", want: "FAILS export-in-use", says: []string{"imported by nodes"}},
		{
			name: "an importer whose template cannot be read", edit: edits(`cluster.Outputs.Role = null`), only: "cluster",
			meanwhile: func(w *world) { w.templates["nodes"] = "{" }, want: "FAILS export-in-use, NOT CHECKED not-checked", says: []string{"the effect on the stack nodes"},
		},
		{
			name: "an export with a computed name", both: edits(`cluster.Outputs.Unused.Export.Name = {"Fn::Sub": "${Subnet}-x"}`), edit: edits(`cluster.Outputs.Unused.Value = "b"`), want: "FAILS export-in-use",
			meanwhile: func(w *world) { w.importers["cluster-Subnet-x"] = []string{"other"} },
		},
		{name: "subnets that another app reads", edit: edits(otherSubnets), only: "cluster", want: "WARNING nodegroup-replaced", says: []string{"at its own next deploy"}},
		{name: "a parameter that another app reads", edit: edits(`cluster.Subnets = null`), only: "cluster", want: "FAILS parameter-removed"},
		{name: "subnets that another app has changed", only: "nodes", meanwhile: republished, want: "WARNING nodegroup-replaced"},
		{name: "the same, in one app", meanwhile: republished, want: "WARNING nodegroup-replaced"},
		{name: "the same, seen from the cluster's app", edit: edits(`cluster.Cluster.Tags = []`), only: "cluster", meanwhile: republished},
		{
			name: "a changed list whose used part stays", both: edits(`nodes.Group.Subnets = [{"Fn::Select": [1, {"Ref": "Subnets"}]}]`),
			meanwhile: func(w *world) { w.parameters["/prod/subnets"] = new("cluster-Subnet,subnet-2,subnet-3") },
		},
		{name: "an upgrade past another app's nodes", both: edits(`nodes.Group.Version = "1.32"`), edit: edits(`cluster.Cluster.Version = "1.36"`), only: "cluster", want: "FAILS nodes-too-old"},
		{name: "an import that nothing exports", edit: edits(`nodes.Outputs.Copy = {"Value": {"Fn::ImportValue": "absent"}}`), want: "FAILS export-missing"},
		{name: "a cluster that nothing publishes", edit: edits(`nodes.Outputs.Copy = {"Value": {"Fn::ImportValue": "ekskit:dev:vpc-id"}}`), want: "FAILS export-missing", says: []string{"the cluster dev, which no stack"}},
		{name: "a parameter that nothing publishes", edit: edits(`nodes.Parameters.Absent = {"Type": "AWS::SSM::Parameter::Value<String>", "Default": "/absent"}`), want: "FAILS parameter-missing"},
		{name: "a new default, where the deployed value stays", both: sized, edit: edits(`nodes.Parameters.Most.Default = "0"`)},
		{name: "a parameter without a value", edit: edits(`nodes.Parameters.Layer = {"Type": "String"}`), want: "FAILS parameter-not-given", says: []string{"--parameters nodes:Layer=VALUE"}},
		{name: "one that is given", edit: edits(`nodes.Parameters.Layer = {"Type": "String"}`), given: map[string]string{"Layer": "a"}},
		{name: "a hidden one", edit: edits(`nodes.Parameters.Layer = {"Type": "String"}`), meanwhile: func(w *world) { w.stacks["nodes"].Hidden = []string{"Layer"} }},
		{name: "a given parameter", both: sized, given: map[string]string{"nodes:Most": "1"}, meanwhile: func(w *world) { w.groups[workers].Desired = 5 }, want: "FAILS size-refused"},
	})
}

func TestPlanSeesTheStateOfStacks(t *testing.T) {
	in := func(status string) func(*world) { return func(w *world) { w.stacks["nodes"].Status = status } }
	degraded := func(code string) func(*world) {
		return func(w *world) { w.groups[workers].Issues = []live.HealthIssue{{Code: code}} }
	}
	runLive(t, []liveCase{
		{name: "busy", meanwhile: in("UPDATE_IN_PROGRESS"), want: "WARNING update-under-way"},
		{name: "left half done", meanwhile: in("UPDATE_FAILED"), want: "WARNING update-under-way"},
		{name: "stuck", meanwhile: in("UPDATE_ROLLBACK_FAILED"), want: "FAILS stack-stuck"},
		{name: "rolled back", meanwhile: in("UPDATE_ROLLBACK_COMPLETE")},
		{name: "never created", edit: edits(newKey, newLabel), meanwhile: in("ROLLBACK_COMPLETE")},
		{name: "tags that the deploy removes", edit: edits(newKey), meanwhile: func(w *world) { w.stacks["nodes"].Tags = map[string]string{"a": "b"} }, want: "FAILS mixed-update"},
		{name: "a creation whose rollback failed", meanwhile: in("ROLLBACK_FAILED"), want: "WARNING update-under-way"},
		{name: "a degraded nodegroup, left alone", meanwhile: degraded("AccessDenied")},
		{name: "its roll", edit: edits(newKey), meanwhile: degraded("AccessDenied"), want: "FAILS nodegroup-degraded, WARNING nodes-rolled"},
		{name: "an issue that a roll may mend", edit: edits(newKey), meanwhile: degraded("AsgInstanceLaunchFailures"), want: "WARNING nodegroup-degraded, WARNING nodes-rolled"},
		{name: "a busy nodegroup", edit: edits(newLabel), meanwhile: func(w *world) { w.groups[workers].Status = "UPDATING" }, want: "WARNING update-under-way"},
	})
}

func TestCallsGrowLinearly(t *testing.T) {
	calls := func(count int) (total int) {
		var more []string
		for i := range count {
			more = append(more, fmt.Sprintf(`team%d.Group = {"Type": "AWS::EKS::Nodegroup", "Properties": {"ClusterName": "prod", "NodeRole": {"Fn::ImportValue": "cluster-role"}}}`, i))
		}
		w, findings := liveCase{both: more, edit: edits(`cluster.Cluster.Version = "1.36"`)}.plan(t, "")
		require.Empty(t, findings)
		w.lock.Lock()
		defer w.lock.Unlock()
		for _, n := range w.asked {
			total += n
		}
		return total
	}
	assert.Equal(t, 3*90, calls(100)-calls(10), "a template, its resources and its nodegroup")
}

func TestPlanFollowsNestedStacksAndOtherRegions(t *testing.T) {
	stacks := stacksIn(t, filepath.Join(folder(t, `outer.Nodes = {"Type": "AWS::CloudFormation::Stack"}`), "*.json"))
	stacks[1], stacks[2] = stacks[2], stacks[1]
	stacks[2].Path, stacks[2].Parent, stacks[2].Name = "outer/Nodes", "outer", ""
	w := newWorld()
	w.deploy(t, stacks)
	assert.Empty(t, planIn(t, w, deployed.Request{Selected: stacks}))
	w.parameters["/prod/subnets"] = new("cluster-Subnet")
	assert.Equal(t, "WARNING nodegroup-replaced", summary(planIn(t, w, deployed.Request{Selected: stacks})))

	stacks = stacksIn(t, filepath.Join(folder(t, noNodes, `cluster.Admin = null`, `global.Role = {"Type": "AWS::IAM::Role", "Properties": {"RoleName": "eks"}}`), "*.json"))
	assert.Equal(t, "FAILS resource-missing", summary(planIn(t, newWorld(), deployed.Request{Selected: stacks[:1]})))
	assert.Empty(t, planIn(t, newWorld(), deployed.Request{Selected: stacks[:1], Elsewhere: stacks[1:]}))
}
