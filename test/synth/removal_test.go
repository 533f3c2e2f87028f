package synth_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseksv2"
	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/karpenter"
	"github.com/ekskit/ekskit/constructs/kubectl"
	"github.com/ekskit/ekskit/test/changes"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

// A version is one state of a stack, and a step is the deploy from one version to another.
type (
	version func(awscdk.Stack)
	step    struct {
		from, to string
		want     string // "SEVERITY id", worst first and separated by commas
		names    []string
	}
)

// deployInSteps synthesizes each version in an app of its own, and compares them as a user's CI would.
func deployInSteps(t *testing.T, versions map[string]version, steps []step) map[string]st.Template {
	t.Helper()
	folders, templates := map[string]string{}, map[string]st.Template{}
	for name, define := range versions {
		app := st.App(t)
		define(st.Stack(app, "stack"))
		assembly := st.Synth(t, app)
		folders[name], templates[name] = assembly.Dir, assembly.Templates["stack"]
	}
	compareInSteps(t, folders, steps)
	return templates
}

func compareInSteps(t *testing.T, folders map[string]string, steps []step) {
	t.Helper()
	for _, s := range steps {
		t.Run(s.from+" to "+s.to, func(t *testing.T) {
			findings, err := changes.Compare(folders[s.from], folders[s.to])
			require.NoError(t, err)
			var got []string
			for _, f := range findings {
				got = append(got, fmt.Sprint(f.Severity, " ", f.ID))
			}
			assert.Equal(t, s.want, strings.Join(got, ", "), "%v", findings)
			for _, name := range s.names {
				assert.Contains(t, fmt.Sprint(findings), name)
			}
		})
	}
}

func naming(parts ...string) []string { return parts }

func TestRemovingClusterProps(t *testing.T) {
	build := func(stack awscdk.Stack, p eks.ClusterProps) *eks.Cluster {
		p.Name, p.Version, p.Admins, p.VpcID, p.PrivateSubnets = "prod", "1.35", []string{adminArn}, "vpc-0123456789abcdef0", twoSubnets
		return eks.NewCluster(stack, "Cluster", &p)
	}
	cluster := func(p eks.ClusterProps) version { return func(stack awscdk.Stack) { build(stack, p) } }
	cni := func(addon eks.CoreAddon) version {
		return cluster(eks.ClusterProps{CoreAddons: eks.CoreAddons{VpcCNI: addon}})
	}
	templates := deployInSteps(t, map[string]version{
		"default": cluster(eks.ClusterProps{}),
		"limited": cluster(eks.ClusterProps{PublicCIDRs: []string{"203.0.113.0/24"}}),
		"open":    cluster(eks.ClusterProps{PublicCIDRs: []string{"0.0.0.0/0", "::/0"}, IPFamily: eks.IPv6}),
		"open v4": cluster(eks.ClusterProps{PublicCIDRs: []string{"0.0.0.0/0"}}),
		"private": cluster(eks.ClusterProps{EndpointAccess: eks.EndpointPrivateOnly}),
		"groups":  cluster(eks.ClusterProps{SecurityGroupIDs: []string{"sg-0123456789abcdef0"}}),
		"no groups": func(stack awscdk.Stack) {
			build(stack, eks.ClusterProps{}).CfnCluster().AddPropertyOverride(jsii.String("ResourcesVpcConfig.SecurityGroupIds"), []string{})
		},
		"CNI role":     cluster(eks.ClusterProps{CoreAddons: eks.CoreAddons{VpcCNIRole: true}}),
		"CNI cleared":  cni(eks.CoreAddon{ClearPodIdentities: true}),
		"CNI disabled": cni(eks.CoreAddon{Disabled: true}),
		"Windows":      cluster(eks.ClusterProps{Windows: true}),
		"CNI reset":    cni(eks.CoreAddon{Configuration: "{}"}),
		"harmless":     cluster(eks.ClusterProps{DeletionProtection: true, UpgradePolicy: eks.StandardSupport}),
		"tagged":       cluster(eks.ClusterProps{Tags: map[string]string{"a": "b"}}),
		"undone by removal": cluster(eks.ClusterProps{
			PermissionsBoundary: "arn:aws:iam::111122223333:policy/Boundary", RoleManagedPolicies: []string{"AmazonEKSVPCResourceController"},
			Logs: eks.ControlPlaneLogs{RetentionDays: eks.KeepForever, Disabled: true},
		}),
	}, []step{
		{"limited", "default", "FAILS removal-refused", naming("PublicAccessCidrs", "0.0.0.0/0")},
		{"limited", "private", "FAILS removal-refused, WARNING endpoint-restricted", naming("Keep PublicCIDRs")},
		{"limited", "open v4", "", nil},
		{"groups", "default", "WARNING removal-unconfirmed", naming("SecurityGroupIds", "[]")},
		{"groups", "no groups", "WARNING unjudged-change", nil},
		{"CNI role", "default", "OUTAGE removal-ignored", naming("[]", "ClearPodIdentities")},
		{"CNI role", "CNI cleared", "WARNING identity-changed", nil},
		{"CNI cleared", "default", "", nil},
		{"CNI role", "CNI disabled", "OUTAGE addon-role-removed", naming("ClearPodIdentities")},
		{"CNI cleared", "CNI disabled", "WARNING addon-removed", nil},
		{"Windows", "default", "FAILS removal-ignored, WARNING permissions-removed", naming(`"{}"`, "CoreAddons")},
		{"Windows", "CNI reset", "WARNING permissions-removed, WARNING unjudged-change", nil},
		{"CNI reset", "default", "", nil},
		{"harmless", "default", "", nil},
		{"default", "harmless", "", nil},
		{"tagged", "default", "WARNING node-entry-retagged", nil},
		{"undone by removal", "default", "WARNING logs-reduced, WARNING unjudged-change, WARNING permissions-removed, WARNING unjudged-change", naming("drops to 90", "PermissionsBoundary")},
	})
	assert.Equal(t, []string{"0.0.0.0/0", "::/0"}, templates["open"].One(t, "EKS::Cluster").List("ResourcesVpcConfig.PublicAccessCidrs"))
	assert.Equal(t, "[]", templates["CNI cleared"].One(t, "EKS::Addon", "VpcCni").JSON("PodIdentityAssociations"))
	assert.Equal(t, "{}", templates["CNI reset"].One(t, "EKS::Addon", "VpcCni").Text("ConfigurationValues"))
}

func TestRemovingTheLogGroup(t *testing.T) {
	logs := func(p eks.ControlPlaneLogs) version {
		return func(stack awscdk.Stack) {
			prod(stack, func(c *eks.ClusterProps) { c.Logs, c.VpcID, c.PrivateSubnets = p, "vpc-0123456789abcdef0", twoSubnets })
		}
	}
	deployInSteps(t, map[string]version{
		"declared": logs(eks.ControlPlaneLogs{}), "retained": logs(eks.ControlPlaneLogs{RetainOnDelete: true}),
		"left out": logs(eks.ControlPlaneLogs{NoLogGroup: true}), "never logged": logs(eks.ControlPlaneLogs{NoLogGroup: true, Disabled: true}),
	}, []step{
		{"declared", "left out", "OUTAGE log-group-removed", naming("/aws/eks/prod/cluster", "RetainOnDelete")},
		{"retained", "left out", "", nil},
		{"left out", "declared", "FAILS log-group-exists", naming("cdk import")},
		{"never logged", "declared", "", nil},
	})
}

func TestRemovingAddonProps(t *testing.T) {
	addon := func(p eks.AddonProps) version {
		p.Name = "aws-ebs-csi-driver"
		return func(stack awscdk.Stack) { eks.NewAddon(stack, "Ebs", importProd(stack), &p) }
	}
	identity := func(p eks.PodIdentityProps) []eks.PodIdentityProps {
		p.ServiceAccount = "ebs-csi-controller-sa"
		return []eks.PodIdentityProps{p}
	}
	irsa := identity(eks.PodIdentityProps{OIDCProviderArn: oidcProvider})
	templates := deployInSteps(t, map[string]version{
		"default":       addon(eks.AddonProps{}),
		"new role":      addon(eks.AddonProps{PodIdentities: identity(eks.PodIdentityProps{})}),
		"existing role": addon(eks.AddonProps{PodIdentities: identity(eks.PodIdentityProps{ExistingRoleArn: pathedRole})}),
		"IRSA":          addon(eks.AddonProps{PodIdentities: irsa}),
		"IRSA, cleared": addon(eks.AddonProps{PodIdentities: irsa, ClearPodIdentities: true}),
		"IRSA by ARN":   addon(eks.AddonProps{ServiceAccountRoleArn: pathedRole}),
		"configured":    addon(eks.AddonProps{Configuration: "controller: {replicaCount: 1}"}),
		"harmless":      addon(eks.AddonProps{Version: "v1.50.0-eksbuild.1", PreserveOnDelete: true, Tags: map[string]string{"a": "b"}}),
		"preserving":    addon(eks.AddonProps{Conflicts: eks.ConflictsPreserve}),
	}, []step{
		{"new role", "default", "OUTAGE removal-ignored", naming("ClearPodIdentities")},
		{"existing role", "default", "FAILS removal-ignored", naming("ClearPodIdentities")},
		{"new role", "existing role", "WARNING identity-changed", nil},
		{"new role", "IRSA", "OUTAGE removal-ignored, WARNING identity-changed, WARNING unjudged-change", naming("trust policy")},
		{"new role", "IRSA by ARN", "OUTAGE removal-ignored, WARNING identity-changed", nil},
		{"new role", "IRSA, cleared", "WARNING identity-changed, WARNING unjudged-change", nil},
		{"IRSA", "new role", "WARNING identity-changed, WARNING unjudged-change", nil},
		{"IRSA", "default", "WARNING removal-unconfirmed, WARNING identity-changed", naming("ServiceAccountRoleArn", "node role")},
		{"IRSA by ARN", "default", "WARNING removal-unconfirmed", nil},
		{"configured", "default", "FAILS removal-ignored", naming("ConfigurationValues", `"{}"`)},
		{"preserving", "default", "WARNING unjudged-change", naming("ResolveConflicts")},
		{"harmless", "default", "", nil},
	})
	cleared := templates["IRSA, cleared"].One(t, "EKS::Addon")
	assert.Equal(t, "[]", cleared.JSON("PodIdentityAssociations"))
	assert.Contains(t, cleared.Text("ServiceAccountRoleArn"), "EbsIdentity")
}

func TestRemovingNodegroupProps(t *testing.T) {
	group := func(p props, emptied ...string) version {
		return func(stack awscdk.Stack) {
			resource := eks.NewNodegroup(stack, "Nodes", importProd(stack), &p).CfnNodegroup()
			for _, property := range emptied {
				resource.AddPropertyOverride(&property, []string{})
			}
		}
	}
	override := eks.RepairOverride{Condition: "Ready", Reason: "Why", WaitMinutes: 5, Action: eks.RepairReboot}
	templates := deployInSteps(t, map[string]version{
		"default":      group(props{}),
		"repair":       group(props{Repair: eks.Repair{Enabled: true}}),
		"repair off":   group(props{Repair: eks.Repair{Disabled: true}}),
		"counts":       group(props{Repair: eks.Repair{Enabled: true, MaxParallel: 1, MaxUnhealthy: 2}}),
		"shares":       group(props{Repair: eks.Repair{Enabled: true, MaxParallelPercent: 10, MaxUnhealthyPercent: 20}}),
		"overrides":    group(props{Repair: eks.Repair{Enabled: true, Overrides: []eks.RepairOverride{override}}}),
		"no overrides": group(props{Repair: eks.Repair{Enabled: true}}, "NodeRepairConfig.NodeRepairConfigOverrides"),
		"tainted":      group(props{Taints: []eks.Taint{{Key: "a", Value: "b", Effect: eks.NoSchedule}}}),
		"untainted":    group(props{}, "Taints"),
		"pinned":       group(props{ReleaseVersion: "1.35.2-20260714"}),
		"harmless":     group(props{Labels: map[string]string{"a": "b"}, Tags: map[string]string{"a": "b"}, Update: eks.Update{MaxUnavailablePercent: 50}}),
		"no desired":   group(props{Scaling: eks.Scaling{Min: 2, OmitDesired: true}}),
	}, []step{
		{"counts", "default", "WARNING removal-unconfirmed", naming(`{"Enabled": false}`, "Repair.Disabled")},
		{"counts", "repair off", "", nil},
		{"repair off", "default", "", nil},
		{"counts", "repair", "WARNING removal-unconfirmed, WARNING removal-unconfirmed", naming("RepairedCount", "ThresholdCount")},
		{"shares", "repair", "WARNING removal-unconfirmed, WARNING removal-unconfirmed", naming("RepairedPercentage", "ThresholdPercentage")},
		{"counts", "shares", "", nil},
		{"shares", "counts", "", nil},
		{"overrides", "repair", "WARNING removal-unconfirmed", naming("[]")},
		{"overrides", "no overrides", "", nil},
		{"tainted", "default", "WARNING removal-unconfirmed", naming("Taints", "[]")},
		{"tainted", "untainted", "", nil},
		{"untainted", "default", "", nil},
		{"pinned", "default", "WARNING nodes-rolled", nil},
		{"harmless", "default", "", nil},
		{"default", "no desired", "", nil},
	})
	assert.JSONEq(t, `{"Enabled": false}`, templates["repair off"].One(t, "EKS::Nodegroup").JSON("NodeRepairConfig"))
}

func TestRemovingAccessEntryProps(t *testing.T) {
	entry := func(stack awscdk.Stack, p eks.AccessEntryProps) *eks.AccessEntry {
		p.PrincipalArn = adminArn
		return eks.NewAccessEntry(stack, "Team", importProd(stack), &p)
	}
	deployInSteps(t, map[string]version{
		"default": func(s awscdk.Stack) { entry(s, eks.AccessEntryProps{}) },
		"named":   func(s awscdk.Stack) { entry(s, eks.AccessEntryProps{Groups: []string{"team"}, Username: "team"}) },
		"viewer": func(s awscdk.Stack) {
			entry(s, eks.AccessEntryProps{Policies: []eks.AccessPolicy{{Name: eks.ViewPolicy}}})
		},
		"revoked": func(s awscdk.Stack) {
			entry(s, eks.AccessEntryProps{}).CfnAccessEntry().AddPropertyOverride(jsii.String("AccessPolicies"), []string{})
		},
	}, []step{
		{"named", "default", "WARNING access-removed, WARNING unjudged-change", nil},
		{"viewer", "default", "WARNING removal-unconfirmed", naming("AccessPolicies", "[]")},
		{"viewer", "revoked", "WARNING access-removed", nil},
	})
}

func TestRemovingChartValues(t *testing.T) {
	chart := func(inVpc bool, values *map[string]any) version {
		return func(stack awscdk.Stack) {
			kubectl.New(stack, "Kubectl", importProd(stack), &kubectl.Props{NewLayer: kubectlLayer, InVpc: inVpc}).
				AddHelmChart(jsii.String("Web"), &awseksv2.HelmChartOptions{Chart: jsii.String("web"), Values: values})
		}
	}
	release := func(p karpenter.Props) version {
		p.Kubectl = withKubectl()
		return func(stack awscdk.Stack) {
			karpenter.New(stack, "Karpenter", eks.ImportCluster(stack, "Cluster", &eks.ImportProps{Name: "prod", Version: "1.31"}), &p)
		}
	}
	deployInSteps(t, map[string]version{
		"in the VPC": chart(true, &map[string]any{"replicas": 3}),
		"set":        chart(false, &map[string]any{"replicas": 3}), "reset": chart(false, &map[string]any{"replicas": 1}),
		"empty": chart(false, &map[string]any{}), "none": chart(false, nil),
		"Karpenter 1.0": release(karpenter.Props{Version: "1.0.12", ExtraHelmValues: "replicas: 1"}),
		"Karpenter 1.1": release(karpenter.Props{Version: "1.1.7", AlsoAllow: []string{"1.0.12"}}),
	}, []step{
		{"set", "none", "FAILS removal-ignored", naming("Values", "Keep one value")},
		{"set", "empty", "FAILS removal-ignored", nil},
		{"set", "reset", "WARNING unjudged-change", nil},
		{"in the VPC", "set", "WARNING endpoint-restricted", naming("InVpc")},
		{"Karpenter 1.0", "Karpenter 1.1", "WARNING unjudged-change", naming("change to Values.replicas in")},
	})
}

func TestUndoingPropsConflictWithWhatTheyUndo(t *testing.T) {
	core := func(addons eks.CoreAddons) error {
		return eks.ClusterProps{Name: "prod", Version: "1.35", CoreAddons: addons}.Validate()
	}
	for want, err := range map[string]error{
		"Disabled: cannot be set together with Enabled": props{Repair: eks.Repair{Enabled: true, Disabled: true}}.Validate(),
		"ClearPodIdentities: cannot be set together with PodIdentities": eks.AddonProps{
			Name: "vpc-cni", ClearPodIdentities: true, PodIdentities: []eks.PodIdentityProps{{ServiceAccount: "aws-node"}},
		}.Validate(),
		"VpcCNIRole: cannot be set together with VpcCNI.ClearPodIdentities": core(eks.CoreAddons{VpcCNIRole: true, VpcCNI: eks.CoreAddon{ClearPodIdentities: true}}),
		"Disabled: cannot be set together with the add-on's settings":       core(eks.CoreAddons{VpcCNI: eks.CoreAddon{Disabled: true, ClearPodIdentities: true}}),
	} {
		assert.ErrorContains(t, err, want)
	}
}

func TestClearingTheCNIsRoleNeedsThePolicyOnTheNodes(t *testing.T) {
	cluster := func(addons eks.CoreAddons, noPolicy bool) version {
		return func(stack awscdk.Stack) {
			prod(stack, func(p *eks.ClusterProps) { p.CoreAddons, p.NodeRole.NoCNIPolicy = addons, noPolicy })
		}
	}
	cleared := eks.CoreAddons{VpcCNI: eks.CoreAddon{ClearPodIdentities: true}}
	deployInSteps(t, map[string]version{
		"own role": cluster(eks.CoreAddons{VpcCNIRole: true}, true), "nothing": cluster(cleared, true), "node role": cluster(cleared, false),
		"a comment": cluster(eks.CoreAddons{KubeProxy: eks.CoreAddon{Configuration: "# none yet\n"}}, false), "defaults": cluster(eks.CoreAddons{}, false),
	}, []step{
		{"own role", "nothing", "OUTAGE node-policy-removed, WARNING identity-changed", naming("gives up its own role")},
		{"own role", "node role", "WARNING identity-changed", nil},
		{"a comment", "defaults", "", nil},
	})
}
