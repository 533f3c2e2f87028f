package changes_test

import (
	"strings"
	"testing"

	"github.com/ekskit/ekskit/internal/live"
)

func TestPlanChecksThatNewNodesCanJoin(t *testing.T) {
	const rolled, certificate = "WARNING nodes-rolled", "LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0t"
	data := func(setting string) []string { return edits("nodes.Template.LaunchTemplateData." + setting) }
	endpoint := func(digit string) string {
		return "https://" + strings.Repeat(digit, 32) + ".gr7.us-east-1.eks.amazonaws.com"
	}
	bootstrap := func(digit, ca, services string) []string {
		return data(`UserData = "spec:\n  cluster:\n    apiServerEndpoint: ` + endpoint(digit) + `\n    certificateAuthority: ` + certificate + ca + `\n    cidr: ` + services + `\n"`)
	}
	described := func(w *world) {
		c := w.clusters["prod"]
		c.Endpoint, c.CertificateAuthority, c.ServiceRange = endpoint("A"), certificate+"live", "172.20.0.0/16"
	}
	noEntries := func(w *world) { clear(w.names) }
	own := edits(ownGroup, `nodes.Profile = {"Type": "AWS::IAM::InstanceProfile", "Properties": {"Roles": [{"Fn::ImportValue": "name"}]}}`,
		`nodes.OwnTemplate = {"Type": "AWS::EC2::LaunchTemplate", "Properties": {"LaunchTemplateData": {"IamInstanceProfile": {"Arn": {"Fn::GetAtt": "Profile.Arn"}}}}}`,
		`cluster.Outputs.Name = {"Value": {"Ref": "Role"}, "Export": {"Name": "name"}}`)
	release := edits(`nodes.Group.ReleaseVersion = "1.35.2-20260714"`)
	linux := edits(`nodes.Group.AmiType = "AL2023_x86_64_STANDARD"`)
	cluster := added("EKS::Cluster", `"Name": "dev", "ResourcesVpcConfig": {"SubnetIds": ["subnet-2", "subnet-3"]}`)
	runLive(t, []liveCase{
		{name: "a deleted role", edit: edits(newKey), meanwhile: func(w *world) { delete(w.roles, "cluster-Role") }, want: "FAILS resource-missing, " + rolled},
		{name: "a detached policy", edit: edits(newKey), meanwhile: func(w *world) { w.policies.Managed = w.policies.Managed[2:] }, want: "FAILS role-policy-missing, " + rolled},
		{name: "a deleted entry", edit: edits(newKey), meanwhile: noEntries, want: "FAILS resource-missing, " + rolled, says: []string{"--type EC2_LINUX"}},
		{name: "the same, with no new node", edit: edits(newLabel), meanwhile: noEntries},
		{name: "a growing self-managed group", both: own, edit: edits(`nodes.Own.DesiredCapacity = "3"`)},
		{name: "one without its entry", both: own, edit: edits(`nodes.Own.DesiredCapacity = "3"`), meanwhile: noEntries, want: "FAILS resource-missing"},
		{name: "a missing key", edit: data(`KeyName = "gone"`), want: "FAILS resource-missing, " + rolled},
		{name: "a security group", edit: data(`SecurityGroupIds = ["sg-1"]`), meanwhile: func(w *world) { w.securityGroups = []live.SecurityGroup{{ID: "sg-1"}} }, want: rolled},
		{name: "a missing one", edit: data(`NetworkInterfaces = [{"Groups": ["sg-1"]}]`), want: "FAILS resource-missing, " + rolled},
		{name: "a launch template", edit: group(`nodes.New.LaunchTemplate = {"Id": "lt-1", "Version": "1"}`)},
		{name: "a version that it lacks", edit: group(`nodes.New.LaunchTemplate = {"Id": "lt-1", "Version": "3"}`), want: "FAILS resource-missing"},
		{name: "an unknown release", both: linux, edit: release, want: "WARNING resource-missing, " + rolled},
		{name: "a published one", both: linux, edit: release, want: rolled, meanwhile: func(w *world) {
			w.parameters["/aws/service/eks/optimized-ami/1.35/amazon-linux-2023/x86_64/standard/amazon-eks-node-al2023-x86_64-standard-1.35-v20260714/image_id"] = new("ami-1")
		}},
		{name: "the cluster's values", edit: bootstrap("a", "live", "172.20.0.0/16"), meanwhile: described, want: rolled},
		{name: "another service's address", edit: data(`UserData = "curl https://` + strings.Repeat("0", 32) + `.example.com"`), meanwhile: described, want: rolled},
		{name: "an old endpoint", edit: bootstrap("B", "live", "172.20.0.0/16"), meanwhile: described, want: "FAILS bootstrap-stale, " + rolled},
		{name: "another range", edit: bootstrap("A", "live", "10.100.0.0/16"), meanwhile: described, want: "FAILS bootstrap-stale, " + rolled},
		{name: "an old CA", edit: bootstrap("A", "old", "172.20.0.0/16"), meanwhile: described, want: "WARNING bootstrap-stale, " + rolled},
		{name: "a VPC without DNS", edit: cluster, meanwhile: func(w *world) { w.noDNS = true }, want: "WARNING subnet-refused"},
		{name: "one without IPv6", edit: append(cluster, `nodes.New.KubernetesNetworkConfig = {"IpFamily": "ipv6"}`), want: "FAILS subnet-refused"},
	})
}
