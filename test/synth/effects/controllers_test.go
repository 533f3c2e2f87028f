package effects_test

import (
	"slices"

	"github.com/ekskit/ekskit/constructs/autoscaler"
	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/karpenter"
)

type (
	pools   = map[string]karpenter.NodePool
	classes = map[string]karpenter.NodeClass
)

var (
	class = karpenter.NodeClass{ImageAlias: "al2023@v20260714"}
	pool  = karpenter.NodePool{
		Requirements: []karpenter.Requirement{{Key: "karpenter.k8s.aws/instance-family", Values: list{"m7i", "m6i"}}},
		Budgets:      []karpenter.Budget{{Nodes: "10%"}, {Nodes: "0", Schedule: "0 9 * * mon-fri", Duration: "8h"}},
	}

	withAutoscaler = plus(withImport, setting{"/Nodes/Scaling", eks.Scaling{Min: 2, Max: 6}}, setting{"/Autoscaler", autoscaler.Props{Kubectl: &installs}})
	withKarpenter  = plus(withImport, setting{"/Karpenter", installedKarpenter})

	installedKarpenter = karpenter.Props{Version: "1.14.1", Kubectl: &installs, NodeClasses: classes{"default": class}, NodePools: pools{"general": pool}}
)

var controllerEdits = slices.Concat(
	in(withAutoscaler, "/Autoscaler", sharedByControllers()...),
	in(withAutoscaler, "/Autoscaler",
		inPlace("Version", "1.35.9"),
		inPlace("ChartVersion", "9.99.0"),
		replaces("RolePath", rolePath).raising("identity-changed"),
		createOnly("RolePath", rolePath).given("RoleName", "controller").raising("name-taken"),
		createOnly("RolePath", rolePath).given("IRSA", true).raising("name-taken"),
		replaces("AttachToNodeRole", sharedRole).given("/Nodes/IMDS", eks.IMDSPods).undoWarns("permissions-removed", "takes the policy off the node role"),
		inPlace("Kubectl", installs).from(nil).undoWarns("chart-removed", "removing Kubectl uninstalls the chart"),
		inPlace("ExtraHelmValues", "extraArgs: {expander: least-waste}"),
	),
	in(withKarpenter, "/Karpenter", sharedByControllers()...),
	in(withKarpenter, "/Karpenter",
		inPlace("Version", "1.14.1").from("1.9.0").given("AlsoAllow", list{"1.14.1"}).along("AlsoAllow", list{"1.9.0"}),
		inPlace("AlsoAllow", list{"1.9.0"}),
		inPlace("PolicyVersion", "1.14").from("1.9").given("Version", "1.99.0").undoBlocks("karpenter-permissions-removed", "may take away what the controller needs"),
		everyday("Statements", statements),
		inPlace("ExistingRoleArn", roleArn),
		createOnly("RolePath", rolePath).raising("name-taken"),
		inPlace("IsolatedVpc", true),
		inPlace("Kubectl", installs).from(nil).undoBlocks("pool-removed", "terminates the pools' nodes"),
		inPlace("ExtraHelmValues", "logLevel: debug"),
		everyday("NodePools", pools{"general": pool, "batch": {}}).undoBlocks("pool-removed", "terminates its nodes"),
		rejected("NodePools", pools{"other": pool}).raising("pool-removed"),
		replaces("NodeClasses", classes{"other": class}).along("NodePools/general/NodeClass", "other"),
		rolls("NodeClasses", classes{"other": class}).along("NodePools/general/NodeClass", "other"),
	),
	in(withKarpenter, "/Karpenter/NodeClasses/default",
		rolls("ImageAlias", "al2023@v20260801"),
		rolls("ImageIDs", list{imageID}).along("ImageAlias", "al2023"),
		rolls("SubnetIDs", list{spare[0].ID}).from(list{private[0].ID}),
		rolls("SecurityGroupIDs", list{groupID}),
		rolls("DiskGiB", 100),
		rolls("IMDS", eks.IMDSPods),
		rolls("InstanceTags", tags),
		rolls("UserData", "#!/bin/bash\necho hello"),
		rolls("Spec", "kubelet: {maxPods: 58}"),
	),
	in(withKarpenter, "/Karpenter/NodePools/general",
		rolls("NodeClass", "other").given("/Karpenter/NodeClasses/other", class),
		rolls("Requirements", []karpenter.Requirement{{Key: "kubernetes.io/arch", Values: list{"arm64"}}}),
		rolls("Requirements/0/Key", "example.com/family"),
		rolls("Requirements/0/Operator", karpenter.NotIn),
		rolls("Requirements/0/Values", list{"c7i", "c6i"}),
		inPlace("Requirements/0/MinValues", 2),
		rolls("Labels", tags),
		rolls("Taints", taints),
		everyday("Limits", text{"cpu": "1000"}).from(text{"cpu": "100"}),
		inPlace("Weight", 10),
		rolls("ExpireAfter", "240h"),
		inPlace("OnlyWhenEmpty", true),
		inPlace("ConsolidateAfter", "5m"),
		inPlace("Budgets", nil),
		inPlace("Budgets/0/Nodes", "20%"),
		inPlace("Budgets/1/Schedule", "0 8 * * *"),
		inPlace("Budgets/1/Duration", "10h"),
		rolls("Spec", "template: {spec: {terminationGracePeriod: 1h}}"),
		inPlace("Spec", "limits: {memory: 100Gi}"),
	),
)

func sharedByControllers() []edit {
	return []edit{
		createOnly("Namespace", "scaling").raising("release-moved"),
		replaces("Namespace", "scaling").given("Kubectl", nil).raising("identity-changed"),
		replaces("IRSA", true),
		inPlace("IRSA", true).given("RoleName", "controller"),
		replaces("OIDCProviderArn", provider),
		replaces("RoleName", "controller").raising("identity-changed"),
		inPlace("PermissionsBoundary", boundary),
		createOnly("Kubectl/Shared", true).raising("provider-changed"),
		inPlace("Mirror/Charts", "oci://"+registry+"/charts"),
		inPlace("Mirror/Images", registry+"/public"),
	}
}
