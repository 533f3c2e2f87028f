package changes_test

import (
	"strings"
	"testing"

	"github.com/ekskit/ekskit/internal/live"
)

const existingRole = "arn:aws:iam::111122223333:role/team/Existing"

func added(kind, properties string) []string {
	return edits(`nodes.New = {"Type": "AWS::` + kind + `", "Properties": {` + properties + `}}`)
}

func TestPlanFindsCollisions(t *testing.T) {
	var cases []liveCase
	for name, c := range map[string]struct {
		edit  []string
		plant func(*world)
	}{
		"entry": {added("EKS::AccessEntry", `"ClusterName": "prod", "PrincipalArn": "`+existingRole+`"`), func(w *world) { w.has("prod", "entries", existingRole) }},
		"add-on": {added("EKS::Addon", `"ClusterName": "prod", "AddonName": "coredns"`), func(w *world) {
			w.addons[live.InCluster{Cluster: "prod", Name: "coredns"}] = "v1"
		}},
		"association": {added("EKS::PodIdentityAssociation", `"ClusterName": "prod", "Namespace": "a", "ServiceAccount": "b"`), func(w *world) { w.has("prod", "associations", "a/b") }},
		"nodegroup": {added("EKS::Nodegroup", `"ClusterName": "prod", "NodegroupName": "gpu"`), func(w *world) {
			w.groups[live.InCluster{Cluster: "prod", Name: "gpu"}] = &live.Nodegroup{}
		}},
		"profile":          {added("EKS::FargateProfile", `"ClusterName": "prod", "FargateProfileName": "jobs"`), func(w *world) { w.has("prod", "profiles", "jobs") }},
		"role":             {added("IAM::Role", `"RoleName": "Named"`), func(w *world) { w.addRole("arn:aws:iam::111122223333:role/Named") }},
		"instance profile": {added("IAM::InstanceProfile", `"InstanceProfileName": "Named"`), func(w *world) { w.has("", "instance profiles", "Named") }},
		"policy":           {added("IAM::ManagedPolicy", `"ManagedPolicyName": "Named"`), func(w *world) { w.has("", "policies", "arn:aws:iam::111122223333:policy/Named") }},
		"provider":         {added("IAM::OIDCProvider", `"Url": "https://oidc.example/id/1"`), func(w *world) { w.has("", "providers", "arn:aws:iam::111122223333:oidc-provider/oidc.example/id/1") }},
		"log group":        {added("Logs::LogGroup", `"LogGroupName": "/app"`), func(w *world) { w.has("", "log groups", "/app") }},
		"export": {edits(`nodes.Outputs.New = {"Value": "a", "Export": {"Name": "taken"}}`), func(w *world) {
			w.stacks["other"] = &live.Stack{ID: "other", Name: "other", Exports: map[string]string{"taken": "b"}}
		}},
	} {
		cases = append(cases, liveCase{name: name + " is free", edit: c.edit}, liveCase{name: name + " is taken", edit: c.edit, meanwhile: c.plant, want: "FAILS already-exists"})
	}
	runLive(t, append(cases,
		liveCase{name: "what the comparison has refused", edit: edits(`cluster.Entry -> Moved`), want: "FAILS access-entry-replaced"},
		liveCase{name: "an entry that EKS has not created", both: edits(`cluster.Entry = null`), edit: added("EKS::AccessEntry", `"ClusterName": "prod", "PrincipalArn": {"Fn::ImportValue": "cluster-role"}`)},
		liveCase{
			name: "one that it has", both: edits(`cluster.Entry = null`), edit: added("EKS::AccessEntry", `"ClusterName": "prod", "PrincipalArn": {"Fn::ImportValue": "cluster-role"}`),
			meanwhile: func(w *world) { w.has("prod", "entries", "arn:aws:iam::111122223333:role/cluster-Role") }, want: "FAILS access-entry-exists",
		},
	))
}

func group(more ...string) []string {
	return append(added("EKS::Nodegroup", `"ClusterName": "prod", "NodeRole": "`+existingRole+`", "Subnets": ["subnet-2", "subnet-3"], "InstanceTypes": ["m7i.large"],
		"AmiType": "AL2023_x86_64_STANDARD", "ScalingConfig": {"MinSize": 3, "MaxSize": 6}`), more...)
}

func TestPlanChecksSubnets(t *testing.T) {
	free := func(n int) func(*world) {
		return func(w *world) { w.subnets["subnet-2"].Free, w.subnets["subnet-3"].Free = n, 0 }
	}
	routed := func(table live.RouteTable) func(*world) {
		return func(w *world) { table.Subnets = []string{"subnet-3"}; w.tables = append(w.tables, table) }
	}
	controlPlane := func(ids string) string { return `cluster.Cluster.ResourcesVpcConfig = {"SubnetIds": [` + ids + `]}` }
	placed, public := edits(controlPlane(`"subnet-2", "subnet-3"`)), routed(live.RouteTable{DefaultTarget: "igw-1"})
	cluster := func(ids string) []string {
		return added("EKS::Cluster", `"Name": "dev", "Version": "1.35", "ResourcesVpcConfig": {"SubnetIds": [`+ids+`]}`)
	}
	runLive(t, []liveCase{
		{name: "a new group", edit: group()},
		{name: "a missing subnet", edit: group(`nodes.New.Subnets = ["subnet-9"]`), want: "FAILS resource-missing"},
		{name: "another VPC", edit: group(), meanwhile: func(w *world) { w.subnets["subnet-3"].VPC = "vpc-2" }, want: "FAILS subnet-refused"},
		{name: "no room for nodes", edit: group(), meanwhile: free(2), want: "FAILS subnet-full"},
		{name: "no room for pods", edit: group(), meanwhile: free(20), want: "WARNING subnet-full"},
		{name: "pods on IPv6", edit: group(), meanwhile: func(w *world) { free(20)(w); w.clusters["prod"].IPv6 = true }},
		{name: "no room, and no launch", both: group(), edit: edits(`nodes.New.Labels = {"a": "b"}`), meanwhile: free(0)},
		{name: "no room for a roll", edit: edits(newKey), meanwhile: func(w *world) { free(0)(w); w.subnets["cluster-Subnet"].Free = 0 }, want: "FAILS subnet-full, WARNING nodes-rolled"},
		{name: "no route", edit: group(), meanwhile: routed(live.RouteTable{}), want: "WARNING subnet-without-way-out"},
		{name: "a deleted gateway", edit: group(), meanwhile: routed(live.RouteTable{DefaultTarget: "nat-9", Blackhole: true}), want: "FAILS subnet-without-way-out"},
		{name: "endpoints", edit: group(), meanwhile: func(w *world) {
			routed(live.RouteTable{})(w)
			w.endpoints = []live.Endpoint{{Service: "com.amazonaws.us-east-1.ecr.dkr"}}
		}},
		{name: "no table in sight", edit: group(), meanwhile: func(w *world) { w.tables = nil }, want: "NOT CHECKED not-checked"},
		{name: "public, without addresses", edit: group(), meanwhile: public, want: "FAILS subnet-without-way-out"},
		{name: "public", edit: group(), meanwhile: func(w *world) { public(w); w.subnets["subnet-3"].AssignsPublicIP = true }},
		{name: "Fargate in public", edit: added("EKS::FargateProfile", `"ClusterName": "prod", "Subnets": ["subnet-3"]`), meanwhile: public, want: "FAILS subnet-refused"},
		{name: "a new cluster", edit: cluster(`"subnet-2", "subnet-3"`)},
		{name: "in one zone", edit: cluster(`"subnet-2"`), want: "FAILS subnet-refused"},
		{name: "in the refused zone", edit: cluster(`"subnet-2", "subnet-4"`), meanwhile: func(w *world) { w.addSubnet("subnet-4", "vpc-1", 3) }, want: "FAILS subnet-refused", says: []string{"use1-az3"}},
		{name: "no room for an upgrade", both: placed, edit: edits(`cluster.Cluster.Version = "1.36"`), meanwhile: free(4), want: "FAILS subnet-full, WARNING subnet-full", says: []string{"subnet-3 has 0"}},
		{
			name: "room in another subnet of the zone", both: edits(controlPlane(`"subnet-2", "subnet-3", "subnet-4"`)), edit: edits(`cluster.Cluster.Version = "1.36"`),
			meanwhile: func(w *world) { free(5)(w); w.addSubnet("subnet-4", "vpc-1", 2) },
		},
		{
			name: "a minimum below the live size", both: group(), edit: edits(`nodes.New.ScalingConfig.MinSize = 5`),
			meanwhile: func(w *world) { free(0)(w); w.groups[live.InCluster{Cluster: "prod", Name: "nodes-New"}].Desired = 6 },
		},
		{
			name: "a roll behind a deleted gateway, with a subnet's tag", edit: edits(newKey, `cluster.Subnet.Tags = [{"Key": "a", "Value": "b"}]`),
			meanwhile: func(w *world) { w.tables[0].Blackhole = true }, want: "FAILS subnet-without-way-out, FAILS subnet-without-way-out, WARNING nodes-rolled",
		},
		{name: "other subnets in the same zones", both: placed, edit: edits(controlPlane(`"subnet-2", "subnet-4"`)), meanwhile: func(w *world) { w.addSubnet("subnet-4", "vpc-1", 2) }},
		{name: "other zones", both: placed, edit: edits(controlPlane(`"subnet-2", "subnet-4"`)), meanwhile: func(w *world) { w.addSubnet("subnet-4", "vpc-1", 0) }, want: "FAILS cluster-network-changed"},
	})
}

func TestPlanChecksInstances(t *testing.T) {
	types := func(names string) string { return `nodes.New.InstanceTypes = [` + names + `]` }
	image := func(id string) []string {
		return group(`nodes.New.AmiType = null`, `nodes.New.LaunchTemplate = {"Id": {"Ref": "Image"}}`, `nodes.Image = {"Type": "AWS::EC2::LaunchTemplate", "Properties": {"LaunchTemplateData": {"ImageId": "`+id+`"}}}`)
	}
	published := func(architecture, state string) func(*world) {
		return func(w *world) {
			w.images["ami-1"], w.parameters["/image"] = &live.Image{Architecture: architecture, State: state}, new("ami-1")
		}
	}
	limit := func(code string, n int) func(*world) { return func(w *world) { w.quotas[code] = n } }
	runLive(t, []liveCase{
		{name: "an unknown type", edit: group(types(`"m7i.large", "m99.large"`)), want: "FAILS instance-type-not-offered"},
		{name: "in none of the zones", edit: group(types(`"x2idn.large"`)), want: "FAILS instance-type-not-offered", says: []string{"keep the group to these zones: us-east-1a."}},
		{name: "in some", edit: group(types(`"x2idn.large"`), `nodes.New.Subnets = {"Ref": "Subnets"}`), want: "WARNING instance-type-not-offered"},
		{name: "with another type for the rest", edit: group(types(`"x2idn.large", "m7i.large"`))},
		{name: "an image", edit: image("ami-1"), meanwhile: published("x86_64", "available")},
		{name: "an image for Arm", edit: image("ami-1"), meanwhile: published("arm64", "available"), want: "FAILS image-mismatch"},
		{name: "one that is resolved at launch", edit: image("resolve:ssm:/image"), meanwhile: published("arm64", "available"), want: "FAILS image-mismatch"},
		{name: "EKS's image on Arm", edit: group(types(`"m7g.large"`)), want: "FAILS image-mismatch"},
		{name: "a disabled image", edit: image("ami-1"), meanwhile: published("x86_64", "disabled"), want: "FAILS resource-missing"},
		{name: "a missing image", edit: image("ami-1"), want: "FAILS resource-missing"},
		{name: "the last nodegroup", edit: group(), meanwhile: limit("L-6D54EA21", 2)},
		{name: "one too many", edit: group(), meanwhile: limit("L-6D54EA21", 1), want: "FAILS quota-exceeded"},
		{name: "a replacement at the limit", edit: edits(`nodes.Group.InstanceTypes = ["m8i.large"]`), meanwhile: limit("L-6D54EA21", 1), want: "FAILS quota-exceeded, WARNING nodegroup-replaced"},
		{name: "too large a group", edit: group(), meanwhile: limit("L-BD136A63", 5), want: "FAILS quota-exceeded"},
		{name: "just enough vCPUs", edit: group(), meanwhile: limit("L-1216C47A", 12)},
		{name: "too few", edit: group(), meanwhile: limit("L-1216C47A", 11), want: "FAILS quota-exceeded", says: []string{"needs 12 for 3 nodes"}},
		{name: "no room for a roll's extra nodes", edit: edits(newKey), meanwhile: limit("L-1216C47A", 12), want: "FAILS quota-exceeded, WARNING nodes-rolled", says: []string{"needs 16 for 4 nodes"}},
		{name: "rolling an empty group", edit: edits(newKey), meanwhile: func(w *world) { limit("L-1216C47A", 0)(w); w.groups[workers].Desired = 0 }, want: "WARNING size-reset, WARNING nodes-rolled"},
		{name: "Spot has its own", edit: group(`nodes.New.CapacityType = "SPOT"`), meanwhile: limit("L-1216C47A", 0)},
		{name: "GPUs from zero", edit: group(types(`"g6.xlarge"`), `nodes.New.ScalingConfig.MinSize = 0`), meanwhile: limit("L-DB2E81BA", 0), want: "WARNING quota-exceeded"},
	})
}

func TestPlanChecksRoles(t *testing.T) {
	trusts := func(trust string) func(*world) { return func(w *world) { w.roles["Existing"].Trust = trust } }
	association := added("EKS::PodIdentityAssociation", `"ClusterName": "prod", "Namespace": "a", "ServiceAccount": "b", "RoleArn": "`+existingRole+`"`)
	entry := func(arn string) []string {
		return added("EKS::AccessEntry", `"ClusterName": "prod", "PrincipalArn": "`+arn+`"`)
	}
	noWorker := func(w *world) {
		w.policies.Managed = []string{"arn:aws:iam::aws:policy/AmazonEC2ContainerRegistryReadOnly"}
	}
	runLive(t, []liveCase{
		{name: "a missing role", edit: entry("arn:aws:iam::111122223333:role/Gone"), want: "FAILS resource-missing"},
		{name: "a role without its path", edit: entry("arn:aws:iam::111122223333:role/Existing"), want: "FAILS resource-missing", says: []string{"Write " + existingRole}},
		{name: "a role of another account", edit: entry("arn:aws:iam::444455556666:role/Gone")},
		{name: "a role that this deploy creates", edit: append(entry("arn:aws:iam::111122223333:role/Named"), `nodes.Named = {"Type": "AWS::IAM::Role", "Properties": {"RoleName": "Named"}}`)},
		{name: "no trust in EC2", edit: group(), meanwhile: trusts(trustOf("lambda")), want: "FAILS role-trust-missing"},
		{name: "trust in pods", edit: association},
		{
			name: "no session tags", edit: association, want: "FAILS role-trust-missing", says: []string{"pods.eks.amazonaws.com sts:TagSession."},
			meanwhile: trusts(`{"Statement": {"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": "pods.eks.amazonaws.com"}}}`),
		},
		{name: "no worker policy", edit: group(), meanwhile: noWorker, want: "FAILS role-policy-missing", says: []string{"Attach AmazonEKSWorkerNodePolicy"}},
		{name: "a policy that may stand in", edit: group(), meanwhile: func(w *world) { noWorker(w); w.policies.Inline = []string{"own"} }, want: "WARNING role-policy-missing"},
		{name: "one that this deploy attaches", meanwhile: noWorker, edit: group(`nodes.Policy = {"Type": "AWS::IAM::Policy", "Properties": {"PolicyName": "p", "Roles": ["Existing"],
			"PolicyDocument": {"Statement": [{"Effect": "Allow", "Action": "eks:DescribeCluster", "Resource": "*"}]}}}`)},
	})
}

func TestPlanChecksPrerequisites(t *testing.T) {
	const provider = "arn:aws:iam::111122223333:oidc-provider/oidc.eks.us-east-1.amazonaws.com/id/1"
	irsa := added("IAM::Role", `"AssumeRolePolicyDocument": {"Statement": [{"Effect": "Allow", "Principal": {"Federated": "`+provider+`"}}]}`)
	endpoint := added("EC2::VPCEndpoint", `"VpcId": "vpc-1", "PrivateDnsEnabled": true, "ServiceName": {"Fn::Sub": "com.amazonaws.${AWS::Region}.sts"}`)
	existing := func(dns bool) func(*world) {
		return func(w *world) {
			w.endpoints = []live.Endpoint{{ID: "vpce-1", Service: "com.amazonaws.us-east-1.sts", PrivateDNS: dns}}
		}
	}
	pool := func(capacity string) []string {
		return edits(`nodes.Pool = {"Type": "Custom::AWSCDK-EKS-KubernetesResource", "Properties": {"ClusterName": "prod", "Manifest": ` +
			`"[{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: a}, spec: {template: {spec: {requirements: [{values: [` + capacity + `]}]}}}}]"}}`)
	}
	policy := func(role, name string, size int) []string {
		return added("IAM::Policy", `"PolicyName": "`+name+`", "Roles": ["`+role+`"], "PolicyDocument": {"Id": "`+strings.Repeat("x", size-len(`{"Id":""}`))+`"}`)
	}
	twoOf5000 := func(w *world) { w.policies.Inline = []string{"a", "b"} }
	runLive(t, []liveCase{
		{
			name: "an entry with only aws-auth", edit: added("EKS::AccessEntry", `"ClusterName": "prod", "PrincipalArn": "`+existingRole+`"`),
			meanwhile: func(w *world) { w.clusters["prod"].OnlyAWSAuth = true }, want: "FAILS access-entries-off",
		},
		{
			name: "a node entry with the move to entries", both: edits(`cluster.Entry = null`, `cluster.Admin = null`, `cluster.Cluster.AccessConfig.AuthenticationMode = "CONFIG_MAP"`),
			edit: append(added("EKS::AccessEntry", `"ClusterName": "prod", "PrincipalArn": {"Fn::ImportValue": "cluster-role"}`), `cluster.Cluster.AccessConfig.AuthenticationMode = "API_AND_CONFIG_MAP"`),
			want: "FAILS access-entry-exists",
		},
		{name: "IRSA", edit: irsa, meanwhile: func(w *world) { w.has("", "providers", provider) }},
		{name: "IRSA without a provider", edit: irsa, want: "FAILS resource-missing"},
		{name: "a second endpoint", edit: endpoint, meanwhile: existing(false)},
		{name: "a second one with private DNS", edit: endpoint, meanwhile: existing(true), want: "FAILS endpoint-conflict"},
		{name: "an on-demand pool", edit: pool("on-demand")},
		{name: "a Spot pool", edit: pool("spot"), meanwhile: func(w *world) { w.addRole("arn:aws:iam::111122223333:role/AWSServiceRoleForEC2Spot") }},
		{name: "one without the service-linked role", edit: pool("spot"), want: "WARNING resource-missing"},
		{name: "a policy that just fits", edit: policy("Existing", "c", 240), meanwhile: twoOf5000},
		{name: "one character more", edit: policy("Existing", "c", 241), meanwhile: twoOf5000, want: "FAILS quota-exceeded", says: []string{"have 10000 characters, and would have 10241"}},
		{name: "one that takes another's place", edit: policy("Existing", "b", 5240), meanwhile: twoOf5000},
		{name: "a policy for a missing role", edit: policy("Gone", "c", 100), want: "FAILS resource-missing"},
	})
}
