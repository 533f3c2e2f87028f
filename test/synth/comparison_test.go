package synth_test

import (
	"fmt"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseks"
	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/karpenter"
	"github.com/ekskit/ekskit/test/changes"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

// These are the edits that are not those of one prop, which test/synth/effects covers.

func inExistingVpc(p *eks.ClusterProps) {
	p.VpcID, p.PrivateSubnets = "vpc-0123456789abcdef0", twoSubnets
}

func TestRenamedConstructs(t *testing.T) {
	build := func(group, role string) version {
		return func(stack awscdk.Stack) {
			cluster := importProd(stack)
			eks.NewNodegroup(stack, group, cluster, nil)
			eks.NewPodIdentity(stack, role, cluster, &eks.PodIdentityProps{Namespace: "a", ServiceAccount: "b", RoleName: "reader", OIDCProviderArn: oidcProvider})
		}
	}
	deployInSteps(t, map[string]version{"first": build("Nodes", "Reader"), "group": build("Workers", "Reader"), "role": build("Nodes", "Other")}, []step{
		{"first", "group", "WARNING nodegroup-replaced", nil},
		{"first", "role", "FAILS name-taken", naming("RoleName reader")},
	})
}

func TestControlPlaneSubnetsByID(t *testing.T) {
	in := func(id, zone string) version {
		return func(stack awscdk.Stack) {
			prod(stack, inExistingVpc, func(p *eks.ClusterProps) {
				p.ControlPlaneSubnets = []eks.Subnet{{ID: "subnet-0000000000000000a", Zone: "us-east-1a"}, {ID: "subnet-0000000000000000" + id, Zone: zone}}
			})
		}
	}
	deployInSteps(t, map[string]version{"b": in("b", "us-east-1b"), "other b": in("d", "us-east-1b"), "c": in("c", "us-east-1c"), "no zone": in("c", "")}, []step{
		{"b", "c", "FAILS cluster-network-changed", naming("the cluster prod", "zones")},
		{"b", "other b", "", nil},
		{"b", "no zone", "WARNING unjudged-change", naming("same set of zones")},
	})
}

func TestTwoKindsOfUpdateOnAnAwseksCluster(t *testing.T) {
	cluster := func(minor string, mode awseks.AuthenticationMode) version {
		return func(stack awscdk.Stack) {
			awseks.NewCluster(stack, jsii.String("Cluster"), &awseks.ClusterProps{
				Version: awseks.KubernetesVersion_Of(&minor), AuthenticationMode: mode, KubectlLayer: kubectlLayer(stack), DefaultCapacity: jsii.Number(0),
			})
		}
	}
	deployInSteps(t, map[string]version{
		"first": cluster("1.34", awseks.AuthenticationMode_CONFIG_MAP), "both": cluster("1.35", awseks.AuthenticationMode_API_AND_CONFIG_MAP),
	}, []step{{"first", "both", "FAILS mixed-update", naming("the version", "the authentication mode")}})
}

func TestEditsAcrossStacks(t *testing.T) {
	type platform struct{ karpenter, spareRole, publicNodes bool }
	build := func(p platform) string {
		dir := t.TempDir()
		app := awscdk.NewApp(&awscdk.AppProps{Outdir: jsii.String(dir + "/platform")})
		cluster := prod(st.Stack(app, "cluster"), inExistingVpc)
		eks.NewNodegroup(st.Stack(app, "nodes"), "Nodes", cluster, nil)
		if p.karpenter {
			stack := st.Stack(app, "karpenter")
			karpenter.New(stack, "Karpenter", cluster, &karpenter.Props{
				Version: "1.14.1", Kubectl: withKubectl(), NodePools: map[string]karpenter.NodePool{"general": {}},
				NodeClasses: map[string]karpenter.NodeClass{"default": {ImageAlias: "al2023@v20260714", SubnetIDs: []string{twoSubnets[0].ID}}},
			})
			if p.spareRole {
				eks.NewNodeRole(stack, "Spare", cluster, nil)
			}
		}
		app.Synth(nil)
		if p.publicNodes {
			team := awscdk.NewApp(&awscdk.AppProps{Outdir: jsii.String(dir + "/team")})
			stack := st.Stack(team, "team")
			eks.NewNodegroup(stack, "Nodes", importProd(stack), &props{Subnets: eks.SubnetSelection{Public: true}})
			team.Synth(nil)
		}
		return dir
	}
	compare := func(before, after string) []changes.Finding {
		findings, err := changes.Compare(before, after)
		require.NoError(t, err)
		return findings
	}
	bare, full := build(platform{}), build(platform{karpenter: true})

	removed := compare(full, bare)
	require.Len(t, removed, 1)
	assert.Equal(t, "stack-removed", removed[0].ID)
	assert.Equal(t, changes.StakeNodes, removed[0].AtStake)
	assert.Contains(t, removed[0].Cause, "the NodePool general")
	assert.Empty(t, compare(bare, full))

	for _, f := range compare(build(platform{karpenter: true, spareRole: true}), full) {
		assert.Equal(t, "export-changed", f.ID, "Karpenter's nodes do not use that role")
	}
	assert.Contains(t, fmt.Sprint(compare(bare, build(platform{publicNodes: true}))), "FAILS team/team [parameter-missing]")
}
