package synth_test

import (
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseksv2"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/assert"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/stacks"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

func TestDeclaredComputeSilencesTheChecksAndChangesNoTemplate(t *testing.T) {
	build := func(compute *eks.ExternalComputeProps) awscdk.App {
		app := st.App(t)
		stack := st.Stack(app, "cluster")
		cluster := prod(stack, func(p *eks.ClusterProps) { p.CoreAddons.PodIdentityAgent.Disabled = true })
		eks.NewAddon(stack, "Dns", cluster, &eks.AddonProps{Name: "coredns"})
		eks.NewPodIdentity(stack, "Web", cluster, &eks.PodIdentityProps{Namespace: "apps", ServiceAccount: "web"})
		if compute != nil {
			eks.DeclareExternalCompute(app, "Auto", cluster, compute)
		}
		return app
	}
	without, with := st.Synth(t, build(nil)), st.Synth(t, build(&eks.ExternalComputeProps{HasPodIdentityAgent: true}))
	assert.Equal(t, []string{"agent-missing", "needs-nodes"}, without.WarningIDs())
	assert.Empty(t, with.Warnings)
	assert.Equal(t, without.Templates["cluster"].Text, with.Templates["cluster"].Text)
	st.Warned(t, build(&eks.ExternalComputeProps{Namespaces: []string{"apps"}}), "agent-missing", "may-need-nodes")
	st.Refused(t, build(&eks.ExternalComputeProps{MinNodes: -1, Taints: []eks.Taint{{Key: "a"}}}), "out-of-range", "taint-syntax")
}

func TestWhatNeedsNodesWaitsForTheirCreator(t *testing.T) {
	app := st.App(t)
	cluster, stack := prod(st.Stack(app, "cluster")), st.Stack(app, "fargate")
	eks.NewAddon(stack, "Dns", cluster, &eks.AddonProps{Name: "coredns"})
	stacks.NewAddonsStack(app, "addons", cluster, &stacks.AddonsStackProps{Addons: map[string]eks.AddonProps{"metrics-server": {}}})
	awseksv2.NewCfnFargateProfile(stack, jsii.String("Profile"), &awseksv2.CfnFargateProfileProps{
		ClusterName: jsii.String(cluster.Ref(stack)), PodExecutionRoleArn: jsii.String(adminArn),
		Selectors: []*awseksv2.CfnFargateProfile_SelectorProperty{{Namespace: jsii.String("kube-system")}},
	})
	// The stack holds the add-on too, which must not wait for itself.
	eks.DeclareExternalCompute(stack, "Fargate", cluster, &eks.ExternalComputeProps{CreatedBy: stack.Node().FindChild(jsii.String("Profile")).(constructs.Construct)})
	eks.DeclareExternalCompute(app, "Whole", cluster, &eks.ExternalComputeProps{CreatedBy: stack})
	assembly := st.Synth(t, app)
	assert.Empty(t, assembly.Warnings)
	template := assembly.Templates["fargate"]
	assert.True(t, template.ComesAfter(template.One(t, "EKS::Addon"), template.One(t, "EKS::FargateProfile")))
	assert.Equal(t, []string{"cluster", "fargate"}, assembly.Dependencies["addons"])

	app, _, imported := workers(t)
	eks.DeclareExternalCompute(app, "Nowhere", imported, &eks.ExternalComputeProps{CreatedBy: app})
	st.Refused(t, app, "cannot-wait")
}

func TestComputeDeclaredOnTheAppReachesAStage(t *testing.T) {
	app := st.App(t)
	for _, name := range []string{"declared", "imported", "without"} {
		stack := st.Stack(awscdk.NewStage(app, &name, nil), "cluster")
		cluster := eks.ICluster(prod(stack, func(p *eks.ClusterProps) { p.Name = strings.Replace(name, "without", "declared", 1) }))
		eks.NewAddon(stack, "Dns", cluster, &eks.AddonProps{Name: "coredns"})
		if name == "imported" {
			cluster = eks.ImportCluster(app, "Import", &eks.ImportProps{Name: name, Version: "1.35"})
		}
		if name != "without" {
			eks.DeclareExternalCompute(app, name+"Compute", cluster, nil)
		}
	}
	st.Synth(t, app)
	assert.Equal(t, []string{"without/cluster/Dns needs-nodes"}, idsAt(app))
}
