package changes_test

import (
	"strings"
	"testing"

	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/live"
)

const ownGroup = `nodes.Own = {"Type": "AWS::AutoScaling::AutoScalingGroup", "Properties": {"MinSize": "1", "DesiredCapacity": "2", "MaxSize": "9", "VPCZoneIdentifier": ["subnet-2"],
	"Tags": [{"Key": "kubernetes.io/cluster/prod", "Value": "owned"}], "LaunchTemplate": {"LaunchTemplateId": {"Ref": "OwnTemplate"}, "Version": "1"}}}`

func TestPlanKnowsLiveSizes(t *testing.T) {
	resized := func(n int) func(*world) { return func(w *world) { w.groups[workers].Desired = n } }
	ownResized := func(w *world) { w.sizes["nodes-Own"].Desired = 7 }
	size := func(settings ...string) (all []string) {
		for _, setting := range settings {
			all = append(all, "nodes.Group.ScalingConfig."+setting)
		}
		return all
	}
	omitted, own := size("DesiredSize = null"), edits(ownGroup, `nodes.OwnTemplate = {"Type": "AWS::EC2::LaunchTemplate"}`)
	runLive(t, []liveCase{
		{name: "resized, and left alone", meanwhile: resized(7)},
		{name: "new limits, at the template's size", edit: size("MaxSize = 12")},
		{name: "a lower maximum that the group is under", edit: size("MaxSize = 4")},
		{name: "new limits after a resize", edit: size("MaxSize = 12"), meanwhile: resized(7), want: "WARNING size-reset", says: []string{"resized to 7 nodes, and this update may set it to 2. That terminates 5 nodes"}},
		{name: "a label after a resize", edit: edits(newLabel), meanwhile: resized(7), want: "WARNING size-reset"},
		{name: "a size below the live one", edit: size("DesiredSize = 3"), meanwhile: resized(7), want: "WARNING size-reset", says: []string{"this update sets it to 3"}},
		{name: "the live size", edit: size("DesiredSize = 7"), meanwhile: resized(7)},
		{name: "a size above the live one", edit: size("DesiredSize = 8"), meanwhile: resized(7)},
		{name: "shrinking", edit: size("DesiredSize = 1"), want: "WARNING nodes-scaled-down", says: []string{"from 2 nodes to 1. That terminates 1 node,"}},
		{name: "emptying", edit: size("DesiredSize = 0", "MinSize = 0"), want: "WARNING nodes-scaled-down"},
		{name: "leaving the size out", edit: omitted, meanwhile: resized(7)},
		{name: "a maximum below the live size", both: omitted, edit: size("MaxSize = 4"), meanwhile: resized(7), want: "FAILS size-refused"},
		{name: "a minimum above the live size", both: omitted, edit: size("MinSize = 3"), want: "FAILS size-refused"},
		{name: "limits that were raised by hand", both: omitted, edit: size("MinSize = 0", "MaxSize = 10"), meanwhile: func(w *world) { w.groups[workers].Max = 30 }, want: "WARNING size-reset, WARNING nodes-scaled-down"},
		{name: "replacing a grown group", edit: edits(`nodes.Group.InstanceTypes = ["m8i.large"]`), meanwhile: resized(7), want: "WARNING size-reset, WARNING nodegroup-replaced", says: []string{"grown to 7 nodes"}},
		{name: "moving a grown group", edit: edits(`nodes.Group -> Moved`), meanwhile: resized(7), want: "WARNING size-reset, WARNING nodegroup-replaced"},
		{name: "a self-managed group, left alone", both: own, meanwhile: ownResized},
		{name: "any update of one", both: own, edit: edits(`nodes.Own.MaxSize = "10"`), meanwhile: ownResized, want: "WARNING size-reset", says: []string{"this update sets it to 2"}},
		{name: "its maximum", both: append(own, `nodes.Own.DesiredCapacity = null`), edit: edits(`nodes.Own.MaxSize = "3"`), meanwhile: ownResized, want: "WARNING nodes-scaled-down", says: []string{"terminates 4 nodes"}},
		{name: "a deleted group", meanwhile: func(w *world) { delete(w.groups, workers) }, want: "WARNING resource-missing"},
		{name: "an update of a deleted group", edit: edits(newLabel), meanwhile: func(w *world) { delete(w.groups, workers) }, want: "FAILS resource-missing"},
	})
}

func TestPlanKnowsLiveVersions(t *testing.T) {
	version := func(v string) []string { return edits(`cluster.Cluster.Version = "` + v + `"`) }
	runs := func(minor kube.Minor) func(*world) { return func(w *world) { w.clusters["prod"].Version = minor } }
	insight := func(status string) func(*world) {
		return func(w *world) {
			w.insights = []live.Insight{{Status: "PASSING"}, {ID: "i-1", Name: "Deprecated APIs", Status: status}}
		}
	}
	runLive(t, []liveCase{
		{name: "an upgrade", edit: version("1.36"), meanwhile: insight("PASSING")},
		{name: "an insight without an upgrade", meanwhile: insight("ERROR")},
		{name: "an insight's error", edit: version("1.36"), meanwhile: insight("ERROR"), want: "OUTAGE upgrade-insight", says: []string{"Deprecated APIs", "--id i-1"}},
		{name: "an insight that is not known", edit: version("1.36"), meanwhile: insight("UNKNOWN"), want: "WARNING upgrade-insight"},
		{name: "a forced upgrade", edit: append(version("1.36"), `cluster.Cluster.Force = true`), meanwhile: insight("ERROR"), want: "WARNING upgrade-insight, WARNING upgrade-forced"},
		{name: "a rollback", both: edits(`nodes.Group.Version = "1.34"`), edit: version("1.34"), meanwhile: insight("ERROR"), want: "FAILS upgrade-insight, WARNING version-rolled-back"},
		{name: "upgraded by EKS", meanwhile: runs(36), want: "WARNING version-drifted", says: []string{"Set Version to 1.36"}},
		{name: "catching up", edit: version("1.36"), meanwhile: runs(36), want: "WARNING version-drifted"},
		{name: "one step from the live version", edit: version("1.37"), meanwhile: runs(36), want: "WARNING version-drifted"},
		{name: "two steps from it", edit: version("1.36"), meanwhile: runs(34), want: "FAILS version-skipped, WARNING version-drifted"},
		{name: "a version that EKS lacks", both: version("1.37"), edit: version("1.38"), want: "FAILS version-unavailable"},
		{
			name: "another tool's old nodes", edit: version("1.36"), want: "FAILS nodes-too-old", says: []string{"legacy (1.32)"},
			meanwhile: func(w *world) {
				w.groups[live.InCluster{Cluster: "prod", Name: "legacy"}] = &live.Nodegroup{Version: 32}
			},
		},
		{name: "nodes ahead of another app's cluster", edit: edits(`nodes.Group.Version = "1.36"`), only: "nodes", want: "FAILS nodes-ahead, WARNING nodes-rolled"},
		{name: "nodes that follow its live version", edit: edits(`nodes.Group.Version = "1.36"`), only: "nodes", meanwhile: runs(36), want: "WARNING nodes-rolled"},
		{name: "nodes upgraded by hand", meanwhile: func(w *world) { w.groups[workers].Version = 36 }, want: "WARNING version-drifted"},
		{name: "nodes patched by hand", both: edits(`nodes.Group.ReleaseVersion = "1.35.1-20260101"`), meanwhile: func(w *world) { w.groups[workers].Release = "1.35.2-20260202" }, want: "WARNING version-drifted"},
		{name: "nodes with no pinned release", meanwhile: func(w *world) { w.groups[workers].Release = "1.35.2-20260202" }},
		{name: "a deleted cluster", only: "cluster", meanwhile: func(w *world) { delete(w.clusters, "prod") }, want: "WARNING resource-missing"},
		{name: "nodes for a cluster that is not there", edit: edits(`nodes.More = {"Type": "AWS::EKS::Nodegroup", "Properties": {"ClusterName": "dev"}}`), want: "FAILS resource-missing"},
	})
}

func TestPlanKnowsAddons(t *testing.T) {
	addon := edits(`cluster.Cni = {"Type": "AWS::EKS::Addon", "Properties": {"ClusterName": {"Ref": "Cluster"}, "AddonName": "vpc-cni"}}`)
	at := func(version string) string { return `cluster.Cni.AddonVersion = "v` + version + `.0-eksbuild.1"` }
	cni, upgrade := live.InCluster{Cluster: "prod", Name: "vpc-cni"}, `cluster.Cluster.Version = "1.36"`
	onlyNewer := func(w *world) {
		w.offers[live.AddonFor{Name: "vpc-cni", Kubernetes: 36}] = []live.AddonOffer{{Version: "v1.2.0-eksbuild.1"}}
	}
	picky := func(w *world) {
		w.schema.ServiceAccounts = []string{"aws-node"}
		w.schema.Validate = func(settings []byte) []live.SettingProblem {
			if strings.Contains(string(settings), `"replicas":2`) {
				return nil
			}
			return []live.SettingProblem{{Path: []string{"replicas"}, Text: "got string, want integer"}}
		}
	}
	identity := func(account string) string {
		return `cluster.Cni.PodIdentityAssociations = [{"ServiceAccount": "` + account + `", "RoleArn": "arn:aws:iam::111122223333:role/team/Existing"}]`
	}
	runLive(t, []liveCase{
		{name: "a new one", edit: addon},
		{name: "an unknown one", edit: addon, meanwhile: func(w *world) { w.offers[live.AddonFor{Name: "vpc-cni", Kubernetes: 35}] = nil }, want: "FAILS addon-unavailable"},
		{name: "a version that is not offered", edit: append(addon, at("1.3")), want: "FAILS addon-unavailable", says: []string{"such as v1.2.0-eksbuild.1"}},
		{name: "a first pin near the live version", both: addon, edit: edits(at("1.2"))},
		{name: "a first pin far from it", both: addon, edit: edits(at("1.4")), want: "WARNING addon-version-jumped", says: []string{"from v1.1.0-eksbuild.1 to v1.4.0"}},
		{name: "upgraded by hand", both: append(addon, at("1.1")), meanwhile: func(w *world) { w.addons[cni] = "v1.2.0-eksbuild.1" }, want: "WARNING version-drifted"},
		{name: "catching up", both: append(addon, at("1.1")), edit: edits(at("1.4")), meanwhile: func(w *world) { w.addons[cni] = "v1.4.0-eksbuild.1" }},
		{name: "deleted by hand", both: addon, meanwhile: func(w *world) { delete(w.addons, cni) }, want: "WARNING resource-missing"},
		{name: "left behind by an upgrade", both: addon, edit: edits(upgrade), meanwhile: onlyNewer, want: "WARNING addon-left-behind"},
		{name: "moved with an upgrade", both: addon, edit: edits(upgrade, at("1.2")), meanwhile: onlyNewer},
		{name: "another tool's, left behind", edit: edits(upgrade), meanwhile: func(w *world) { onlyNewer(w); w.addons[cni] = "v1.1.0-eksbuild.1" }, want: "WARNING addon-left-behind"},
		{name: "settings in YAML", edit: append(addon, `cluster.Cni.ConfigurationValues = "replicas: 2"`), meanwhile: picky},
		{name: "settings that are refused", edit: append(addon, `cluster.Cni.ConfigurationValues = "{\"replicas\": \"2\"}"`), meanwhile: picky, want: "FAILS addon-settings-refused", says: []string{"v1.2.0-eksbuild.1 refuses the configuration: replicas: got string"}},
		{name: "a setting that only the deploy knows", edit: append(addon, `cluster.Cni.ConfigurationValues = {"Fn::Sub": "{\"replicas\": \"${Cluster.Endpoint}\"}"}`), meanwhile: picky},
		{name: "its service account", edit: append(addon, identity("aws-node")), meanwhile: picky},
		{name: "another service account", edit: append(addon, identity("cni")), meanwhile: picky, want: "WARNING addon-settings-refused"},
		{name: "an association in its way", edit: append(addon, identity("aws-node")), meanwhile: func(w *world) { picky(w); w.has("prod", "associations", "kube-system/aws-node") }, want: "FAILS already-exists"},
	})
}
