package synth_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/eks"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

func TestEFAOnBothKindsOfGroup(t *testing.T) {
	const own = "sg-0123456789abcdef0"
	types, zone := []string{"p4d.24xlarge"}, eks.SubnetSelection{Zones: []string{"us-east-1a"}}
	for kind, define := range map[string]func(awscdk.Stack, eks.ICluster){
		"EKS::Nodegroup": func(stack awscdk.Stack, cluster eks.ICluster) {
			eks.NewNodegroup(stack, "Training", cluster, &eks.NodegroupProps{InstanceTypes: types, EFA: true, Subnets: zone, SecurityGroupIDs: []string{own}})
		},
		scalingGroup: func(stack awscdk.Stack, cluster eks.ICluster) {
			eks.NewSelfManagedGroup(stack, "Training", cluster, &eks.SelfManagedGroupProps{InstanceTypes: types, EFA: true, Subnets: zone, SecurityGroupIDs: []string{own}, ReleaseVersion: pinned})
		},
	} {
		app, stack, cluster := workers(t)
		define(stack, cluster)
		awscdk.Tags_Of(app).Add(jsii.String("team"), jsii.String("ml"), nil)
		assembly := st.Synth(t, app)
		assert.Empty(t, assembly.Warnings)
		template := assembly.Templates["workers"]
		launch, efa, placement := template.One(t, "EC2::LaunchTemplate"), "${"+template.One(t, "EC2::SecurityGroup").ID+".GroupId}", template.One(t, "EC2::PlacementGroup")

		assert.Nil(t, launch.Get("LaunchTemplateData.SecurityGroupIds"), "EC2 refuses groups in both places")
		require.Len(t, launch.List("LaunchTemplateData.NetworkInterfaces"), 4)
		for card := range 4 {
			assert.JSONEq(t, fmt.Sprintf(`{"NetworkCardIndex": %d, "DeviceIndex": %d, "InterfaceType": "efa", "DeleteOnTermination": true,
				"Groups": ["${import:ekskit:prod:security-group-id}", %q, %q]}`, card, min(card, 1), own, efa), launch.JSON(fmt.Sprint("LaunchTemplateData.NetworkInterfaces.", card)))
		}
		for rule, peer := range map[string]string{"EC2::SecurityGroupIngress": "SourceSecurityGroupId", "EC2::SecurityGroupEgress": "DestinationSecurityGroupId"} {
			assert.JSONEq(t, fmt.Sprintf(`{"GroupId": %q, %q: %[1]q, "IpProtocol": "-1"}`, efa, peer), template.One(t, rule).PropertiesJSON())
			assert.True(t, template.ComesAfter(template.One(t, kind), template.One(t, rule)))
		}
		assert.Equal(t, "${"+placement.ID+"}", launch.Text("LaunchTemplateData.Placement.GroupName"))
		assert.JSONEq(t, `{"Strategy": "cluster"}`, placement.PropertiesJSON(), "its tags are create-only")
		for _, group := range template.All(scalingGroup) {
			assert.Equal(t, "4", groupTags(group)[nodeTemplate+"resources/vpc.amazonaws.com/efa"])
		}
	}
}

func TestEFAPlacement(t *testing.T) {
	placement := func(edit func(*eks.NodegroupProps)) (name string, created int) {
		props := eks.NodegroupProps{InstanceTypes: []string{"p5.48xlarge"}, EFA: true, Subnets: eks.SubnetSelection{Zones: []string{"us-east-1a"}}}
		edit(&props)
		_, launch, assembly := synthNodegroup(t, props)
		return launch.Text("LaunchTemplateData.Placement.GroupName"), len(assembly.Templates["workers"].All("EC2::PlacementGroup"))
	}
	here, _ := placement(func(*eks.NodegroupProps) {})
	there, _ := placement(func(p *eks.NodegroupProps) { p.Subnets.Zones[0] = "us-east-1b" })
	assert.NotEqual(t, here, there, "a placement group stays in its zone")

	name, created := placement(func(p *eks.NodegroupProps) { p.PlacementGroup = "mine" })
	assert.Equal(t, "mine 0", fmt.Sprint(name, " ", created))
	name, created = placement(func(p *eks.NodegroupProps) {
		p.Capacity, p.CapacityReservationID = eks.CapacityBlock, "cr-0123456789abcdef0"
	})
	assert.Equal(t, " 0", fmt.Sprint(name, " ", created))
}

func TestEFAOnlyNeedsANewerCNI(t *testing.T) {
	for version, want := range map[string][]string{"v1.18.4-eksbuild.1": {"efa-only-needs-cni"}, "v1.18.5-eksbuild.1": nil, "": nil} {
		app := st.App(t)
		cluster := prod(st.Stack(app, "cluster"), func(p *eks.ClusterProps) { p.CoreAddons.VpcCNI.Version = version })
		eks.NewNodegroup(st.Stack(app, "nodes"), "Training", cluster, &eks.NodegroupProps{
			InstanceTypes: []string{"p5.48xlarge"}, EFA: true, EFAOnly: true, Subnets: eks.SubnetSelection{Zones: []string{"us-east-1a"}},
		})
		st.Warned(t, app, append(want, "device-plugin-missing")...)
	}
}

func TestCardsWithoutIPNetworkingGetEFAOnly(t *testing.T) {
	_, launch, _ := synthNodegroup(t, eks.NodegroupProps{InstanceTypes: []string{"p6e-gb200.36xlarge"}, EFA: true, Subnets: eks.SubnetSelection{Zones: []string{"us-east-1a"}}})
	interfaces := launch.JSON("LaunchTemplateData.NetworkInterfaces")
	assert.Equal(t, 4, strings.Count(interfaces, `"efa-only"`))
	assert.NotContains(t, interfaces, `"efa"`)
}
