package changes_test

import (
	"strings"
	"testing"
)

const nodesLast = `nodes.Metadata = {"ekskit:snapshot": {"Format": 1, "Path": "nodes", "Name": "nodes", "DependsOn": ["cluster"]}}`

// moving returns the edits that put a resource into the stack cluster, and those that move it to the stack nodes.
func moving(kind, properties string) (both, edit []string) {
	resource := `.Moving = {"Type": "AWS::` + kind + `", "Properties": {` + properties + `}}`
	return edits(nodesLast, "cluster"+resource), edits(`cluster.Moving = null`, "nodes"+resource)
}

func TestAMoveToALaterStackLeavesAGap(t *testing.T) {
	const gap, outage = "WARNING install-moved", "OUTAGE install-moved"
	for _, c := range [][4]string{
		{"EKS::Addon", `"AddonName": "metrics-server"`, gap, "FAILS install-moved"},
		{"EKS::Addon", `"AddonName": "vpc-cni"`, outage, "FAILS install-moved"},
		{"EKS::Addon", `"AddonName": "vpc-cni", "PreserveOnDelete": true`, gap, "FAILS install-moved"},
		{"EKS::PodIdentityAssociation", `"Namespace": "a", "ServiceAccount": "b"`, gap, "FAILS install-moved"},
		{"EKS::AccessEntry", `"PrincipalArn": "` + existingRole + `"`, "WARNING access-entry-replaced", "FAILS access-entry-replaced"},
		{"EKS::AccessEntry", `"PrincipalArn": "` + existingRole + `", "Type": "EC2_LINUX"`, "OUTAGE access-entry-replaced", "FAILS access-entry-replaced"},
		{"EKS::Nodegroup", `"NodegroupName": "fixed"`, "WARNING nodegroup-replaced", "FAILS nodegroup-name-taken"},
	} {
		both, edit := moving(c[0], `"ClusterName": "prod", `+c[1])
		run(t, []scenario{{c[1], both, edit, c[2]}, {"in no order", both[1:], edit, c[3]}})
	}
}

func TestPlanCountsWhatAnEarlierStackRemoves(t *testing.T) {
	full := func(w *world) { w.quotas["L-0263D0A3"], w.policies.Inline = 1, []string{"a", "b"} }
	address, movedAddress := moving("EC2::EIP", "")
	policy, movedPolicy := moving("IAM::Policy", `"PolicyName": "a", "Roles": ["Existing"], "PolicyDocument": {"Id": "`+strings.Repeat("x", 5000)+`"}`)
	movedPolicy = append(movedPolicy, `nodes.Moving.PolicyName = "c"`)
	embedded := edits(nodesLast, `cluster.Role.Policies = [{"PolicyName": "a"}]`)
	runLive(t, []liveCase{
		{name: "an address", both: address, edit: movedAddress, meanwhile: full},
		{name: "in no order", both: address[1:], edit: movedAddress, meanwhile: full, want: "FAILS quota-exceeded"},
		{name: "a policy", both: policy, edit: movedPolicy, meanwhile: full},
		{name: "a policy in no order", both: policy[1:], edit: movedPolicy, meanwhile: full, want: "FAILS quota-exceeded"},
		{name: "one from inside the role", both: embedded, edit: append(movedPolicy[1:], `nodes.Moving.Roles = ["cluster-Role"]`, `cluster.Role.Policies = null`), meanwhile: full},
	})
}
