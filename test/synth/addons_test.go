package synth_test

import (
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awss3"
	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/autoscaler"
	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/karpenter"
	"github.com/ekskit/ekskit/stacks"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

func TestAddonWithItsOwnRole(t *testing.T) {
	app, stack, cluster := workers(t)
	eks.NewAddon(stack, "Ebs", cluster, &eks.AddonProps{
		Name: "aws-ebs-csi-driver", Version: "v1.50.0-eksbuild.1", Configuration: "\ufeffcontroller:\r\n  replicaCount: 1", Conflicts: eks.ConflictsPreserve,
		PodIdentities: []eks.PodIdentityProps{{ServiceAccount: "ebs-csi-controller-sa", ManagedPolicies: []string{"AmazonEBSCSIDriverPolicy"}}},
	})
	eks.NewAddon(stack, "Efs", cluster, &eks.AddonProps{Name: "aws-efs-csi-driver", PodIdentities: []eks.PodIdentityProps{{ServiceAccount: "efs", OIDCProviderArn: oidcProvider}}})
	template := st.Synth(t, app).Templates["workers"]
	role := template.One(t, "IAM::Role", "Ebs")
	assert.JSONEq(t, `{"ClusterName": "${import:ekskit:prod:cluster-name}", "AddonName": "aws-ebs-csi-driver", "AddonVersion": "v1.50.0-eksbuild.1",
		"ConfigurationValues": "controller:\n  replicaCount: 1", "ResolveConflicts": "PRESERVE",
		"PodIdentityAssociations": [{"ServiceAccount": "ebs-csi-controller-sa", "RoleArn": "${`+role.ID+`.Arn}"}]}`, template.One(t, "EKS::Addon", "Ebs").PropertiesJSON())
	assert.JSONEq(t, `{"Effect": "Allow", "Action": ["sts:AssumeRole", "sts:TagSession"], "Principal": {"Service": "pods.eks.amazonaws.com"}, "Condition": {"StringEquals": {
		"aws:RequestTag/eks-cluster-arn": "${import:ekskit:prod:cluster-arn}", "aws:RequestTag/kubernetes-namespace": "kube-system",
		"aws:RequestTag/kubernetes-service-account": "ebs-csi-controller-sa"}}}`, role.JSON("AssumeRolePolicyDocument.Statement.0"))
	assert.Contains(t, template.One(t, "EKS::Addon", "Efs").Text("ServiceAccountRoleArn"), "EfsIdentity")
	assert.Empty(t, template.All("EKS::PodIdentityAssociation"), "the add-on owns its associations")
}

func TestAccessEntryAndPodIdentity(t *testing.T) {
	app, stack, cluster := workers(t)
	eks.NewAccessEntry(stack, "Team", cluster, &eks.AccessEntryProps{
		PrincipalArn: pathedRole, Groups: []string{"team"}, Username: "team:{{SessionName}}",
		Policies: []eks.AccessPolicy{{Name: eks.EditPolicy, Namespaces: []string{"team-*"}}, {Name: "arn:aws:eks::aws:cluster-access-policy/" + eks.ViewPolicy}},
	})
	bucket := awss3.NewBucket(stack, jsii.String("Bucket"), nil)
	bucket.GrantRead(eks.NewPodIdentity(stack, "New", cluster, &eks.PodIdentityProps{Namespace: "team", ServiceAccount: "new"}).Grantee(), nil)
	bucket.GrantPut(eks.NewPodIdentity(stack, "Old", cluster, &eks.PodIdentityProps{Namespace: "team", ServiceAccount: "old", ExistingRoleArn: adminArn}).Grantee(), nil)

	template := st.Synth(t, app).Templates["workers"]
	const prefix = "arn:${AWS::Partition}:eks::aws:cluster-access-policy/"
	assert.JSONEq(t, `{"ClusterName": "${import:ekskit:prod:cluster-name}", "PrincipalArn": "`+pathedRole+`", "Type": "STANDARD", "KubernetesGroups": ["team"], "Username": "team:{{SessionName}}",
		"AccessPolicies": [{"PolicyArn": "`+prefix+`AmazonEKSEditPolicy", "AccessScope": {"Type": "namespace", "Namespaces": ["team-*"]}},
			{"PolicyArn": "`+prefix+`AmazonEKSViewPolicy", "AccessScope": {"Type": "cluster"}}]}`, template.One(t, "EKS::AccessEntry").PropertiesJSON())
	assert.Equal(t, adminArn, template.One(t, "EKS::PodIdentityAssociation", "Old").Text("RoleArn"))
	grants := map[string]string{}
	for _, policy := range template.All("IAM::Policy") {
		grants[policy.Text("Roles.0")] = policy.JSON("PolicyDocument")
	}
	assert.Contains(t, grants["${"+template.One(t, "IAM::Role").ID+"}"], "s3:GetObject")
	assert.Contains(t, grants["Admin"], "s3:PutObject")
}

func TestDuplicatesAcrossStacks(t *testing.T) {
	identity := eks.PodIdentityProps{Namespace: "kube-system", ServiceAccount: "app"}
	for name, build := range map[string]func(a, b awscdk.Stack, cluster eks.ICluster){
		"a core add-on": func(_, b awscdk.Stack, c eks.ICluster) {
			eks.NewAddon(b, "Agent", c, &eks.AddonProps{Name: "eks-pod-identity-agent"})
		},
		"an association that an add-on has": func(a, b awscdk.Stack, c eks.ICluster) {
			eks.NewAddon(a, "Addon", c, &eks.AddonProps{Name: "eks-node-monitoring-agent", PodIdentities: []eks.PodIdentityProps{identity}})
			eks.NewPodIdentity(b, "Identity", importProd(b), &identity)
		},
		"an autoscaler": func(a, b awscdk.Stack, c eks.ICluster) {
			autoscaler.New(a, "Autoscaler", c, nil)
			autoscaler.New(b, "Autoscaler", c, nil)
		},
	} {
		t.Run(name, func(t *testing.T) {
			app := st.App(t)
			a := st.Stack(app, "a")
			build(a, st.Stack(app, "b"), prod(a))
			assert.Contains(t, st.Refused(t, app, "already-declared"), "already declared at a/")
		})
	}

	app := st.App(t)
	cluster := prod(st.Stack(app, "cluster"), func(p *eks.ClusterProps) { p.CoreAddons.PodIdentityAgent.Disabled = true })
	eks.NewPodIdentity(st.Stack(app, "apps"), "Identity", cluster, &identity)
	st.Warned(t, app, "agent-missing")
}

func TestAddonThatNeedsNodes(t *testing.T) {
	inClusterStack := func(name string, nodes *props) awscdk.App {
		app := st.App(t)
		stack := st.Stack(app, "cluster")
		cluster := prod(stack)
		eks.NewAddon(stack, "Extra", cluster, &eks.AddonProps{Name: name})
		if nodes != nil {
			eks.NewNodegroup(stack, "Nodes", cluster, nodes)
		}
		return app
	}
	st.Warned(t, inClusterStack("coredns", nil), "needs-nodes")
	st.Warned(t, inClusterStack("coredns", &props{Scaling: eks.Scaling{Max: 3}}), "needs-nodes")
	assert.Empty(t, st.Synth(t, inClusterStack("eks-node-monitoring-agent", nil)).Warnings)
	assert.Equal(t, []string{"may-need-nodes"}, st.Synth(t, inClusterStack("vendor_product", nil)).WarningIDs())
	template := st.Synth(t, inClusterStack("coredns", &props{})).Templates["cluster"]
	assert.True(t, template.ComesAfter(template.One(t, "EKS::Addon", "Extra"), template.One(t, "EKS::Nodegroup")))
	assert.Equal(t, true, template.One(t, "EKS::Addon", "Extra").Get("PreserveOnDelete"))

	for waits, warnings := range map[bool][]string{true: nil, false: {"may-need-nodes"}} {
		app := st.App(t)
		cluster, stack := prod(st.Stack(app, "cluster")), st.Stack(app, "addons")
		eks.NewAddon(stack, "Dns", cluster, &eks.AddonProps{Name: "coredns"})
		if waits {
			eks.WaitForNodes(stack, cluster)
		}
		eks.NewNodegroup(st.Stack(app, "workers"), "Nodes", cluster, nil)
		assert.Equal(t, warnings, st.Synth(t, app).WarningIDs())
	}
}

func platformProps() stacks.PlatformProps {
	return stacks.PlatformProps{
		Cluster:       eks.ClusterProps{Name: "platform", Version: "1.35"},
		AccessEntries: map[string]eks.AccessEntryProps{"admin": {PrincipalArn: adminArn}},
		NodegroupStacks: map[string]stacks.NodegroupStackProps{
			"system": {Nodegroups: map[string]props{"system": {}}},
			"gpu":    {Nodegroups: map[string]props{"gpu": {Scaling: eks.Scaling{Max: 4}}}},
		},
		Addons:        map[string]eks.AddonProps{"coredns": {}},
		PodIdentities: map[string]eks.PodIdentityProps{"coredns": {Namespace: "apps", ServiceAccount: "app"}},
		Autoscaler:    &autoscaler.Props{},
		Karpenter:     &karpenter.Props{Version: "1.14"},
	}
}

func TestPlatformOrdersItsStacks(t *testing.T) {
	app := st.App(t)
	p := platformProps()
	require.NoError(t, p.Validate())
	p.Env = &awscdk.Environment{Account: jsii.String(account), Region: jsii.String("eu-west-1")}
	platform := stacks.NewPlatform(awscdk.NewStage(app, jsii.String("live"), nil), "eks", &p)
	awscdk.Tags_Of(platform).Add(jsii.String("team"), jsii.String("platform"), nil)

	assembly := st.Synth(t, app)
	assert.Empty(t, assembly.Warnings)
	assert.Equal(t, map[string][]string{
		"live/eks/cluster":   nil,
		"live/eks/system":    {"live/eks/cluster"},
		"live/eks/gpu":       {"live/eks/cluster"},
		"live/eks/addons":    {"live/eks/cluster", "live/eks/system"},
		"live/eks/karpenter": {"live/eks/addons", "live/eks/cluster", "live/eks/system"},
	}, assembly.Dependencies)
	assert.Equal(t, "live-eks-gpu", *platform.NodegroupStack("gpu").StackName())
	assert.Equal(t, "eu-west-1", *platform.KarpenterStack().Region())
	assert.Equal(t, "coredns", assembly.Templates["live/eks/addons"].One(t, "EKS::Addon").Text("AddonName"))
	assert.Equal(t, "platform", assembly.Templates["live/eks/gpu"].One(t, "EKS::Nodegroup").Text("Tags.team"))
}

func TestPlatformValidatesEverythingWithoutAnApp(t *testing.T) {
	p := platformProps()
	p.Cluster.Version, p.Karpenter.Version, p.Autoscaler.Version = "", "9.9", "new"
	p.NodegroupStacks["addons"] = stacks.NodegroupStackProps{Nodegroups: map[string]props{"a": {DiskGiB: -1}}}
	for _, problem := range []string{
		"Cluster.Version: is missing", "Karpenter.Version: no policy", "Autoscaler.Version:",
		`NodegroupStacks["addons"]: the platform has`, `NodegroupStacks["addons"].Nodegroups["a"].DiskGiB: -1`,
	} {
		assert.ErrorContains(t, p.Validate(), problem)
	}
}
