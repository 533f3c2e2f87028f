package synth_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseksv2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awskms"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsssm"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/autoscaler"
	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/karpenter"
	"github.com/ekskit/ekskit/constructs/kubectl"
	"github.com/ekskit/ekskit/stacks"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

// The CDK CLI does its lookups only after a synthesis that succeeds, in which CDK has made their values up.

// eachText calls visit for every string under value that is set, map keys included, with a function that replaces it.
// owner names the struct field that holds the string.
func eachText(value reflect.Value, owner string, store func(reflect.Value), visit func(owner, text string, replace func(string))) {
	switch value.Kind() {
	case reflect.String:
		if value.String() != "" {
			visit(owner, value.String(), func(text string) { store(reflect.ValueOf(text).Convert(value.Type())) })
		}
	case reflect.Pointer:
		if !value.IsNil() {
			eachText(value.Elem(), owner, value.Elem().Set, visit)
		}
	case reflect.Slice:
		for i := range value.Len() {
			eachText(value.Index(i), owner, value.Index(i).Set, visit)
		}
	case reflect.Map:
		keys := value.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		for _, key := range keys {
			element := value.MapIndex(key)
			eachText(key, owner, func(renamed reflect.Value) {
				value.SetMapIndex(key, reflect.Value{})
				value.SetMapIndex(renamed, element)
			}, visit)
			eachText(element, owner, func(edited reflect.Value) { value.SetMapIndex(key, edited) }, visit)
		}
	case reflect.Struct:
		edited := reflect.New(value.Type()).Elem()
		edited.Set(value)
		for field, member := range edited.Fields() {
			eachText(member, value.Type().String()+"."+field.Name, func(v reflect.Value) { member.Set(v); store(edited) }, visit)
		}
	}
}

// nthText returns the name of the nth string of some props, and a function that replaces it, or nil past the last.
func nthText[P any](p *P, n int) (prop string, edit func(string)) {
	value, seen := reflect.ValueOf(p).Elem(), 0
	eachText(value, "", value.Set, func(owner, _ string, replace func(string)) {
		if seen++; seen == n+1 {
			prop, edit = owner, replace
		}
	})
	return prop, edit
}

// textProps adds the names of the struct fields under a type that hold strings.
func textProps(t reflect.Type, owner string, names map[string]bool) {
	switch t.Kind() {
	case reflect.String:
		names[owner] = true
	case reflect.Map:
		textProps(t.Key(), owner, names)
		textProps(t.Elem(), owner, names)
	case reflect.Pointer, reflect.Slice:
		textProps(t.Elem(), owner, names)
	case reflect.Struct:
		for field := range t.Fields() {
			if strings.Contains(t.PkgPath(), "/ekskit/") {
				textProps(field.Type, t.String()+"."+field.Name, names)
			}
		}
	}
}

// A placeholderTest remembers which props there are, and which have held a placeholder.
type placeholderTest struct {
	t          *testing.T
	all, tried map[string]bool
}

// tryEach takes valid props, and puts a placeholder in each of their strings in turn.
func tryEach[P interface{ Validate() error }](test placeholderTest, valid func() P, build func(awscdk.Stack, *P)) {
	t := test.t
	t.Helper()
	textProps(reflect.TypeFor[P](), "", test.all)
	require.NoError(t, valid().Validate())
	for n := 0; ; n++ {
		p := valid()
		prop, edit := nthText(&p, n)
		if edit == nil {
			return
		}
		edit("dummy-value-for-/platform/setting")
		require.NoError(t, p.Validate(), prop)
		app := st.App(t)
		require.NotPanics(t, func() { build(st.StackIn(app, "stack", account, "eu-west-1"), &p) }, prop)
		if err := stacks.Synth(app); err != nil {
			t.Errorf("%s: %v", prop, err) // and go on, so that one prop hides no other
		}
		test.tried[prop] = true
	}
}

func TestEveryStringPropTakesAPlaceholder(t *testing.T) {
	type (
		list = []string
		text = map[string]string
	)
	const (
		iam      = "arn:aws:iam::" + account + ":"
		boundary = iam + "policy/Boundary"
		groupID  = "sg-0123456789abcdef0"
		vpcID    = "vpc-0123456789abcdef0"
	)
	test := placeholderTest{t, map[string]bool{}, map[string]bool{}}
	subnets := func() []eks.Subnet {
		return []eks.Subnet{{ID: "subnet-0a", Zone: "eu-west-1a"}, {ID: "subnet-0b", Zone: "eu-west-1b"}}
	}
	mirror := eks.Mirror{Charts: "oci://registry.example.com/charts", Images: "registry.example.com/public"}
	taints := func() []eks.Taint { return []eks.Taint{{Key: "a", Value: "b", Effect: eks.NoSchedule}} }
	// Each cluster gets the consumers that read the most from it.
	use := func(stack awscdk.Stack, cluster eks.ICluster) {
		eks.NewNodegroup(stack, "Nodes", cluster, &props{ImageID: imageID, Subnets: eks.SubnetSelection{Zones: list{"eu-west-1a"}}})
		eks.NewSelfManagedGroup(stack, "Fabric", cluster, &eks.SelfManagedGroupProps{InstanceTypes: list{"p4d.24xlarge"}, EFA: true, Subnets: inZone("eu-west-1a")})
		eks.NewFargateProfile(stack, "Fargate", cluster, new(profileFor("a")))
		eks.NewNodePolicy(stack, "Policy", cluster, &eks.NodePolicyProps{Presets: []eks.PolicyPreset{eks.PresetAutoscaler}})
		eks.NewPodIdentity(stack, "Pod", cluster, &eks.PodIdentityProps{Namespace: "a", ServiceAccount: "b", IRSA: true})
		autoscaler.New(stack, "Autoscaler", cluster, nil).HelmValues()
		karpenter.New(stack, "Karpenter", cluster, &karpenter.Props{Version: "1.14.1"}).HelmValues()
	}

	newCluster := func(s awscdk.Stack, p *eks.ClusterProps) { use(s, eks.NewCluster(s, "Cluster", p)) }
	tryEach(test, func() eks.ClusterProps {
		return eks.ClusterProps{
			Name: "prod", Version: "1.35", Pins: "ekskit.pins.json", IPFamily: eks.IPv4, ServiceCIDR: "172.24.0.0/16",
			NewVpc: eks.VpcProps{CIDR: "10.8.0.0/16", Zones: list{"eu-west-1a", "eu-west-1b"}, NAT: eks.NATSingle},
		}
	}, newCluster)
	tryEach(test, func() eks.ClusterProps {
		return eks.ClusterProps{
			Name: "prod", Version: "1.35", CoreAddons: eks.CoreAddons{NoUnmanaged: true},
			NewVpc: eks.VpcProps{CIDR: "10.8.0.0/24", Zones: list{"eu-west-1a", "eu-west-1b"}, EvenSubnets: true, DualStack: true, ResourceHostnames: true},
		}
	}, newCluster)
	tryEachOfNetworks(test)
	tryEach(test, func() eks.ClusterProps {
		return eks.ClusterProps{
			Name: "prod", Version: "1.35", VpcID: vpcID, PrivateSubnets: subnets(), PublicSubnets: subnets()[:1], ControlPlaneSubnets: subnets(),
			EndpointAccess: eks.EndpointPublicAndPrivate, PublicCIDRs: list{"203.0.113.0/24"}, SecurityGroupIDs: list{groupID}, ServiceCIDR: "172.24.0.0/16",
			Admins: list{adminArn}, AuthenticationMode: eks.AuthAPI, RoleManagedPolicies: list{"ReadOnlyAccess"}, PermissionsBoundary: boundary,
			EncryptionKeyArn: "alias/eks", Logs: eks.ControlPlaneLogs{Types: []eks.LogType{eks.LogAPI}}, UpgradePolicy: eks.StandardSupport, Tags: text{"a": "b"},
			Windows: true, CoreAddons: eks.CoreAddons{
				VpcCNI:    eks.CoreAddon{Configuration: "env: {}", PodIdentities: []eks.PodIdentityProps{{ServiceAccount: "aws-node"}}},
				KubeProxy: eks.CoreAddon{Version: "v1.35.0-eksbuild.1", Conflicts: eks.ConflictsFail, ServiceAccountRoleArn: adminArn, Tags: text{"a": "b"}},
			},
		}
	}, newCluster)
	tryEach(test, func() eks.ClusterProps {
		return eks.ClusterProps{Name: "prod", Version: "1.35", ExistingRoleArn: adminArn, NodeRole: eks.NodeRoleProps{ExistingRoleArn: pathedRole}}
	}, func(s awscdk.Stack, p *eks.ClusterProps) { eks.NewCluster(s, "Cluster", p) })
	tryEach(test, func() eks.ClusterProps {
		return eks.ClusterProps{
			Name: "prod", Version: "1.35", ControlPlaneTier: eks.TierXL, AuthenticationMode: eks.AuthAPI, ExistingRoleArn: adminArn,
			AutoMode: eks.AutoMode{Enabled: true, Pools: []eks.BuiltInPool{eks.SystemPool, eks.GeneralPurposePool}, NodeRole: eks.NodeRoleProps{ExistingRoleArn: pathedRole}},
		}
	}, func(s awscdk.Stack, p *eks.ClusterProps) {
		assert.NotEmpty(t, karpenter.NewAutoModePools(s, "Pools", eks.NewCluster(s, "Cluster", p), new(poolsNamed("a"))).Manifests())
	})
	tryEach(test, func() eks.ImportProps {
		return eks.ImportProps{Name: "prod", Version: "1.35", Pins: "ekskit.pins.json", IPFamily: eks.IPv6, AuthenticationMode: eks.AuthAPI}
	}, func(s awscdk.Stack, p *eks.ImportProps) {
		prod(st.Stack(awscdk.Stage_Of(s), "cluster"), func(p *eks.ClusterProps) { p.IPFamily = eks.IPv6 })
		use(s, eks.ImportCluster(s, "Cluster", p))
	})
	tryEach(test, func() eks.ClusterAttributes {
		return eks.ClusterAttributes{
			Name: "prod", Version: "1.35", IPFamily: eks.IPv6, AuthenticationMode: eks.AuthAPI, NodeRoleArn: pathedRole,
			PrivateSubnets: subnets(), PublicSubnets: subnets()[:1], VpcID: vpcID, SecurityGroupID: groupID,
			Endpoint: "https://example.com", CertificateAuthority: "Q0E=", ServiceCIDR: "fd00::/108", OIDCIssuer: "https://example.com/id/1",
			VpcCIDR: "10.8.0.0/16", Pins: "ekskit.pins.json",
		}
	}, func(s awscdk.Stack, p *eks.ClusterAttributes) { use(s, eks.ClusterFromAttributes(s, "Cluster", p)) })
	tryEach(test, func() eks.FromCDKProps {
		return eks.FromCDKProps{Name: "prod", Version: "1.35", Pins: "ekskit.pins.json", AuthenticationMode: eks.AuthAPI, ServiceCIDR: "172.20.0.0/16", PrivateSubnets: subnets()[:1], PublicSubnets: subnets()[1:]}
	}, func(s awscdk.Stack, p *eks.FromCDKProps) { use(s, eks.ClusterFromCDK(s, "Cluster", v2Cluster(s), p)) })

	for _, valid := range []func() props{
		func() props {
			return props{
				InstanceTypes: list{"m7g.large"}, Capacity: eks.OnDemand, Name: "a", OS: eks.AL2023, AMIType: "AL2023_ARM_64_STANDARD",
				Version: "1.35", ReleaseVersion: "1.35.2-20260714", Subnets: eks.SubnetSelection{Zones: list{"eu-west-1a"}},
				Labels: text{"a": "b"}, Taints: taints(), ResourceHints: text{"cpu": "1"}, Tags: text{"a": "b"}, InstanceTags: text{"a": "b"},
				Disk: eks.Disk{Type: eks.IO2, IOPS: 100, KeyArn: "alias/a", Device: "/dev/xvda"}, ExtraDisks: []eks.ExtraDisk{{DiskGiB: 1, Disk: eks.Disk{Device: "/dev/xvdf"}}},
				IMDS: eks.IMDSPods, SecurityGroupIDs: list{groupID}, KeyPair: "a", PlacementGroup: "a", Scripts: list{"true"},
				NodeConfig: "{apiVersion: node.eks.aws/v1alpha1, kind: NodeConfig, spec: {}}",
				Kubelet: eks.Kubelet{
					KubeReserved: text{"cpu": "1"}, SystemReserved: text{"cpu": "1"}, EvictionHard: text{"memory.available": "5%"}, ClusterDNS: list{"10.0.0.10"}, Flags: list{"--v=2"},
				},
				Repair: eks.Repair{Enabled: true, Overrides: []eks.RepairOverride{{Condition: "Ready", Reason: "Why", WaitMinutes: 1, Action: eks.RepairReboot}}},
			}
		},
		func() props {
			return props{
				OS: eks.Bottlerocket, ImageID: imageID, BottlerocketSettings: "settings.motd = 'a'", Labels: text{"a": "b"}, Taints: taints(), InstanceTypes: list{"p5.48xlarge"},
				Capacity: eks.CapacityBlock, CapacityReservationID: "cr-0a", Subnets: eks.SubnetSelection{IDs: list{"subnet-0a"}},
			}
		},
		func() props {
			return props{EFA: true, InstanceTypes: list{"p5.48xlarge"}, Subnets: inZone("eu-west-1a")}
		},
		func() props {
			return props{OS: eks.AL2, ImageID: imageID, Labels: text{"a": "b"}, Bootstrap: ownBootstrap, SSH: everySSHProp()}
		},
		func() props { return props{LaunchTemplate: eks.LaunchTemplate{ID: "lt-0a", Version: "1"}} },
	} {
		tryEach(test, valid, func(s awscdk.Stack, p *props) { eks.NewNodegroup(s, "Nodes", importProd(s), p) })
	}

	tryEachOfOtherCompute(test)

	tryEach(test, func() eks.NodeRoleProps {
		return eks.NodeRoleProps{
			ManagedPolicies: list{"ReadOnlyAccess"}, InlinePolicies: text{"read": readObjects}, Presets: []eks.PolicyPreset{eks.PresetXRay},
			Name: "a", Path: "/a/", PermissionsBoundary: boundary, AccessEntry: eks.AccessEntryCreate, InstanceProfileName: "a", ExportKey: "a",
		}
	}, func(s awscdk.Stack, p *eks.NodeRoleProps) {
		cluster := importProd(s)
		role := eks.NewNodeRole(s, "Role", cluster, p)
		role.InstanceProfileName(s)
		eks.NewNodegroup(s, "Nodes", cluster, &props{NodeRole: role})
	})
	tryEach(test, func() eks.ImportNodeRoleProps { return eks.ImportNodeRoleProps{ExportKey: "a"} }, func(s awscdk.Stack, p *eks.ImportNodeRoleProps) {
		cluster := importProd(s)
		eks.NewNodegroup(s, "Nodes", cluster, &props{NodeRole: eks.ImportNodeRole(s, "Role", cluster, p)})
	})
	tryEach(test, func() eks.NodePolicyProps {
		return eks.NodePolicyProps{ManagedPolicies: list{"ReadOnlyAccess"}, InlinePolicies: text{"read": readObjects}, Presets: []eks.PolicyPreset{eks.PresetXRay}}
	}, func(s awscdk.Stack, p *eks.NodePolicyProps) { eks.NewNodePolicy(s, "Policy", prod(s), p) })
	for _, valid := range []func() eks.AccessEntryProps{
		func() eks.AccessEntryProps {
			return eks.AccessEntryProps{
				PrincipalArn: adminArn, Groups: list{"a"}, Username: "a", Policies: []eks.AccessPolicy{{Name: eks.EditPolicy, Namespaces: list{"a"}}},
				Type: eks.EntryStandard, Tags: text{"a": "b"},
			}
		},
		func() eks.AccessEntryProps {
			return eks.AccessEntryProps{PrincipalArn: pathedRole, Type: eks.EntryAutoMode, Policies: []eks.AccessPolicy{{Name: eks.AutoNodePolicy}}}
		},
	} {
		tryEach(test, valid, func(s awscdk.Stack, p *eks.AccessEntryProps) { eks.NewAccessEntry(s, "Entry", importProd(s), p) })
	}
	for _, valid := range []func() eks.PodIdentityProps{
		func() eks.PodIdentityProps {
			return eks.PodIdentityProps{
				Namespace: "a", ServiceAccount: "b", ManagedPolicies: list{"ReadOnlyAccess"}, Presets: []eks.PolicyPreset{eks.PresetXRay},
				Tags: text{"a": "b"}, RoleName: "a", PermissionsBoundary: boundary, OIDCProviderArn: oidcProvider, RolePath: "/a/", ServiceAccountPattern: "b*",
			}
		},
		func() eks.PodIdentityProps {
			return eks.PodIdentityProps{Namespace: "a", ServiceAccount: "b", ExistingRoleArn: adminArn, InlinePolicies: text{"read": readObjects}}
		},
	} {
		tryEach(test, valid, func(s awscdk.Stack, p *eks.PodIdentityProps) {
			eks.NewPodIdentity(s, "Pod", importProd(s), p).RoleName()
		})
	}
	tryEach(test, func() eks.PodIdentityProps {
		return eks.PodIdentityProps{
			Namespace: "a", ServiceAccount: "b", RoleName: "a", RolePath: "/a/", TargetRoleArn: targetArn, DisableSessionTags: new(true), SessionPolicy: readObjects,
		}
	}, func(s awscdk.Stack, p *eks.PodIdentityProps) {
		identity := eks.NewPodIdentity(s, "Pod", importProd(s), p)
		awsiam.NewRole(s, new("Target"), &awsiam.RoleProps{AssumedBy: identity.TargetPrincipal()})
	})
	for _, valid := range []func() eks.AddonProps{
		func() eks.AddonProps {
			return eks.AddonProps{Name: "external-dns", Namespace: "a", PodIdentities: []eks.PodIdentityProps{{ServiceAccount: "a"}}}
		},
		func() eks.AddonProps {
			return eks.AddonProps{Name: "coredns", Version: "v1.1.1-eksbuild.1", Configuration: "a: b", Conflicts: eks.ConflictsFail, ServiceAccountRoleArn: adminArn, Tags: text{"a": "b"}}
		},
	} {
		tryEach(test, valid, func(s awscdk.Stack, p *eks.AddonProps) { eks.NewAddon(s, "Addon", importProd(s), p) })
	}

	tryEach(test, func() eks.ExternalComputeProps {
		return eks.ExternalComputeProps{Labels: text{"a": "b"}, Taints: taints(), Namespaces: list{"a"}}
	}, func(s awscdk.Stack, p *eks.ExternalComputeProps) {
		eks.DeclareExternalCompute(s, "Compute", importProd(s), p)
	})

	tryEach(test, func() autoscaler.Props {
		return autoscaler.Props{
			Version: "1.35.1", ChartVersion: "9.58.0", Namespace: "a", OIDCProviderArn: oidcProvider, RoleName: "a", PermissionsBoundary: boundary,
			ExtraHelmValues: "a: b", Kubectl: &kubectl.Props{NewLayer: kubectlLayer, OIDCProviderArn: oidcProvider, RolePath: "/a/"},
			RolePath: "/a/", Mirror: mirror,
		}
	}, func(s awscdk.Stack, p *autoscaler.Props) {
		autoscaler.New(s, "Autoscaler", importProd(s), p).HelmValues()
	})
	for _, valid := range []func() karpenter.Props{
		func() karpenter.Props {
			return karpenter.Props{
				Version: "1.14.1", AlsoAllow: list{"1.12.2"}, PolicyVersion: "1.14", Namespace: "a", OIDCProviderArn: oidcProvider, RoleName: "a",
				PermissionsBoundary: boundary, ExtraHelmValues: "a: b", Kubectl: withKubectl(), RolePath: "/a/", Mirror: mirror,
			}
		},
		func() karpenter.Props {
			return karpenter.Props{
				Version: "1.14.1", ExistingRoleArn: adminArn,
				NodeClasses: map[string]karpenter.NodeClass{"a": {
					ImageAlias: "al2023", ImageIDs: list{imageID}, SubnetIDs: list{"subnet-0a"}, SecurityGroupIDs: list{groupID}, IMDS: eks.IMDSPods,
					InstanceTags: text{"a": "b"}, UserData: "true", Spec: "kubelet: {}",
				}},
				NodePools: map[string]karpenter.NodePool{"a": {
					NodeClass: "a", Requirements: []karpenter.Requirement{{Key: "a", Operator: karpenter.Gt, Values: list{"1"}}}, Labels: text{"a": "b"}, Taints: taints(),
					Limits: text{"cpu": "1"}, ExpireAfter: "1h", ConsolidateAfter: "1h", Budgets: []karpenter.Budget{{Nodes: "1", Schedule: "@daily", Duration: "1h"}}, Spec: "weight: 1",
				}},
			}
		},
	} {
		tryEach(test, valid, func(s awscdk.Stack, p *karpenter.Props) {
			k := karpenter.New(s, "Karpenter", importProd(s), p)
			assert.NotEmpty(t, k.HelmValues()+k.Manifests())
		})
	}

	tryEachOfSoftware(test)

	tryEach(test, func() stacks.AddonsStackProps {
		return stacks.AddonsStackProps{Addons: map[string]eks.AddonProps{"coredns": {}}, PodIdentities: map[string]eks.PodIdentityProps{"a": {Namespace: "a", ServiceAccount: "b"}}}
	}, func(s awscdk.Stack, p *stacks.AddonsStackProps) {
		stacks.NewAddonsStack(awscdk.Stage_Of(s), "addons", importProd(s), p)
	})
	tryEach(test, func() stacks.NodegroupStackProps {
		return stacks.NodegroupStackProps{
			SelfManagedGroups: map[string]eks.SelfManagedGroupProps{"a": {}}, FargateProfiles: map[string]eks.FargateProfileProps{"a": profileFor("a")},
		}
	}, func(s awscdk.Stack, p *stacks.NodegroupStackProps) {
		stacks.NewNodegroupStack(awscdk.Stage_Of(s), "nodes", importProd(s), p)
	})
	tryEach(test, func() stacks.PlatformProps {
		return stacks.PlatformProps{
			StackProps: awscdk.StackProps{StackName: new("live")}, Cluster: eks.ClusterProps{Name: "prod", Version: "1.35"},
			AccessEntries:   map[string]eks.AccessEntryProps{"a": {PrincipalArn: adminArn}},
			NodegroupStacks: map[string]stacks.NodegroupStackProps{"nodes": {Nodegroups: map[string]props{"a": {}}}},
			Addons:          map[string]eks.AddonProps{"coredns": {}}, PodIdentities: map[string]eks.PodIdentityProps{"a": {Namespace: "a", ServiceAccount: "b"}},
		}
	}, func(s awscdk.Stack, p *stacks.PlatformProps) { stacks.NewPlatform(awscdk.Stage_Of(s), "prod", p) })

	require.Greater(t, len(test.all), 150)
	for prop := range test.all {
		assert.True(t, test.tried[prop], "no props above set %s", prop)
	}
}

// tryEachOfOtherCompute is for self-managed groups, Fargate profiles and Auto Mode's pools.
func tryEachOfOtherCompute(test placeholderTest) {
	type (
		list  = []string
		text  = map[string]string
		group = eks.SelfManagedGroupProps
	)
	const groupID = "sg-0123456789abcdef0"
	for _, valid := range []func() group{
		func() group {
			return group{
				InstanceTypes: list{"m7g.large", "m6g.large"}, Capacity: eks.Spot, Spot: eks.SpotOptions{Strategy: eks.SpotLowestPrice, MaxPrice: "0.25"},
				OS: eks.AL2023, AMIType: "AL2023_ARM_64_STANDARD", Version: "1.35", ReleaseVersion: "1.35.2-20260714", Subnets: inZone("eu-west-1a"),
				Labels: text{"a": "b"}, Taints: []eks.Taint{{Key: "a", Value: "b", Effect: eks.NoSchedule}}, ResourceHints: text{"cpu": "1"},
				Tags: text{"a": "b"}, InstanceTags: text{"a": "b"}, Disk: eks.Disk{KeyArn: "alias/a"}, IMDS: eks.IMDSPods, SecurityGroupIDs: list{groupID},
				KeyPair: "a", PlacementGroup: "a", Scripts: list{"true"}, NodeConfig: "{apiVersion: node.eks.aws/v1alpha1, kind: NodeConfig, spec: {}}",
				TargetGroupArns: list{"arn:aws:elasticloadbalancing:eu-west-1:" + account + ":targetgroup/web/0123456789abcdef"}, Refresh: eks.Refresh{Alarms: list{"a"}},
			}
		},
		func() group {
			return group{
				OS: eks.Bottlerocket, ImageID: imageID, BottlerocketSettings: "settings.motd = 'a'", InstanceProfileArn: existingProfileArn, EFA: true,
				InstanceTypes: list{"p5.48xlarge"}, Capacity: eks.CapacityBlock, CapacityReservationID: "cr-0a", Subnets: eks.SubnetSelection{IDs: list{"subnet-0a"}},
			}
		},
		func() group {
			return group{
				OS: eks.AL2, ImageID: imageID, Bootstrap: ownBootstrap, SSH: everySSHProp(), InstanceTypes: list{"t3.large"}, CPUCredits: eks.CreditsStandard,
				LoadBalancerNames: list{"web"}, Metrics: list{"GroupMinSize"}, Capacity: eks.Spot, Spot: eks.SpotOptions{Strategy: eks.SpotLowestPrice, Pools: 3},
			}
		},
		func() group { return group{OS: eks.Bottlerocket, ReleaseVersion: "1.50.0"} },
	} {
		tryEach(test, valid, func(s awscdk.Stack, p *group) { eks.NewSelfManagedGroup(s, "Nodes", importProd(s), p) })
	}

	for _, valid := range []func() eks.FargateProfileProps{
		func() eks.FargateProfileProps {
			return eks.FargateProfileProps{
				Selectors: []eks.FargateSelector{{Namespace: "a", Labels: text{"a": "b"}}}, Subnets: inZone("eu-west-1a"), ManagedPolicies: list{"ReadOnlyAccess"},
				PermissionsBoundary: "arn:aws:iam::" + account + ":policy/Boundary", AccessEntry: eks.AccessEntryCreate, Tags: text{"a": "b"}, RolePath: "/a/",
			}
		},
		func() eks.FargateProfileProps {
			return eks.FargateProfileProps{
				Selectors: []eks.FargateSelector{{Namespace: "a"}}, Subnets: eks.SubnetSelection{IDs: list{"subnet-0a"}},
				ExistingRoleArn: pathedRole, InlinePolicies: text{"read": readObjects},
			}
		},
	} {
		tryEach(test, valid, func(s awscdk.Stack, p *eks.FargateProfileProps) {
			assert.NotEmpty(test.t, eks.NewFargateProfile(s, "Profile", importProd(s), p).RoleName())
		})
	}

	newPools := func(s awscdk.Stack, p *karpenter.AutoModePoolsProps) {
		karpenter.NewAutoModePools(s, "Pools", importAutoProd(s), p).Manifests() // which refuses what is only known at deploy time
	}
	tryEach(test, func() karpenter.AutoModePoolsProps {
		return karpenter.AutoModePoolsProps{NodeRole: eks.NodeRoleProps{ExistingRoleArn: pathedRole}, NodeClasses: map[string]karpenter.AutoModeClass{"a": {}}}
	}, newPools)
	tryEach(test, func() karpenter.AutoModePoolsProps {
		return karpenter.AutoModePoolsProps{
			NodeRole: eks.NodeRoleProps{Name: "a"},
			NodeClasses: map[string]karpenter.AutoModeClass{"a": {
				SubnetIDs: list{"subnet-0a"}, SecurityGroupIDs: list{groupID}, DiskKeyArn: "alias/a", InstanceTags: text{"a": "b"}, Spec: "snatPolicy: Random",
			}},
			NodePools: map[string]karpenter.NodePool{"a": {
				NodeClass: "a", Requirements: []karpenter.Requirement{{Key: "eks.amazonaws.com/instance-cpu", Operator: karpenter.Gt, Values: list{"1"}}},
				ExpireAfter: "1h", Spec: "weight: 1",
			}},
		}
	}, newPools)
}

// tryEachOfSoftware is for controllers, charts and manifests.
func tryEachOfSoftware(test placeholderTest) {
	for _, kind := range softwareKinds() {
		kind.tryPlaceholders(test)
	}
	layer := softwareLayerFile(test.t)
	// Each has its own copy of the shared function's props, so that one at a time has the placeholder.
	charts := func() map[string]kubectl.ChartProps {
		return map[string]kubectl.ChartProps{"a": {Kubectl: &kubectl.Props{LayerFile: layer, RolePath: "/a/"}, Repository: "https://example.com", Version: "1.0.0"}}
	}
	manifests := func() map[string]kubectl.ManifestProps {
		return map[string]kubectl.ManifestProps{"a": {Kubectl: &kubectl.Props{LayerFile: layer, RolePath: "/a/"}, YAML: softwareObjects}}
	}

	tryEach(test, func() stacks.AddonsStackProps {
		return stacks.AddonsStackProps{Charts: charts(), Manifests: manifests()}
	}, func(s awscdk.Stack, p *stacks.AddonsStackProps) {
		stacks.NewAddonsStack(awscdk.Stage_Of(s), "addons", importProd(s), p)
	})
	tryEach(test, func() stacks.PlatformProps {
		return stacks.PlatformProps{Cluster: eks.ClusterProps{Name: "prod", Version: "1.35"}, Charts: charts(), Manifests: manifests()}
	}, func(s awscdk.Stack, p *stacks.PlatformProps) { stacks.NewPlatform(awscdk.Stage_Of(s), "prod", p) })
}

// tryEachOfNetworks is for endpoints, subnet groups, the pods' addresses, and the VPCs that teams import.
func tryEachOfNetworks(test placeholderTest) {
	type list = []string
	const groupID = "sg-0123456789abcdef0"
	subnets := func(digit string) []eks.Subnet {
		return []eks.Subnet{{ID: "subnet-a" + digit, Zone: "eu-west-1a"}, {ID: "subnet-b" + digit, Zone: "eu-west-1b"}}
	}
	use := func(stack awscdk.Stack, cluster eks.ICluster) {
		eks.NewNodegroup(stack, "Nodes", cluster, &props{ImageID: imageID, OwnSecurityGroup: true})
		readVpc(stack, eks.ImportVpc(stack, "Counted", cluster, &eks.ImportVpcProps{ZoneCount: 2}))
		readVpc(stack, eks.ImportVpc(stack, "Named", cluster, &eks.ImportVpcProps{Zones: list{"eu-west-1a", "eu-west-1b"}}))
	}
	for _, valid := range []func() eks.ClusterProps{
		func() eks.ClusterProps {
			return eks.ClusterProps{
				Name: "prod", Version: "1.35", RolePath: "/a/", PodNetwork: eks.PodNetwork{CIDR: "100.64.0.0/16"},
				NewVpc:     eks.VpcProps{CIDR: "10.8.0.0/16", Zones: list{"eu-west-1a", "eu-west-1b"}, NAT: eks.NATNone, Endpoints: true, MoreEndpoints: list{"sqs"}},
				APIClients: eks.APIClients{CIDRs: list{"192.168.0.0/20"}, PrefixListIDs: list{"pl-0123456789abcdef0"}, SecurityGroupIDs: list{groupID}},
			}
		},
		func() eks.ClusterProps {
			return eks.ClusterProps{
				Name: "prod", Version: "1.35", ServiceCIDR: "172.24.0.0/16", VpcID: "vpc-0123456789abcdef0", VpcCIDR: "10.8.0.0/16",
				PrivateSubnets: subnets("0"), PublicSubnets: subnets("1"), PodNetwork: eks.PodNetwork{Subnets: subnets("2")},
				CoreAddons: eks.CoreAddons{VpcCNI: eks.CoreAddon{Configuration: "env: {}"}},
			}
		},
	} {
		tryEach(test, valid, func(s awscdk.Stack, p *eks.ClusterProps) { use(s, eks.NewCluster(s, "Cluster", p)) })
	}
	tryEach(test, func() eks.ClusterProps {
		return eks.ClusterProps{
			Name: "prod", Version: "1.35", ServiceCIDR: "172.24.0.0/16", Vpc: &myVpc{}, VpcCIDR: "10.0.0.0/16", VpcEgress: eks.VpcEgress{Endpoints: list{"ec2"}},
			ControlPlaneSubnetGroup: "control", PrivateSubnetGroup: "nodes", PublicSubnetGroup: "edge", PodNetwork: eks.PodNetwork{SubnetGroup: "pods"},
		}
	}, func(s awscdk.Stack, p *eks.ClusterProps) {
		p.Vpc = vpcWithGroups(s, "eu-west-1")
		use(s, eks.NewCluster(s, "Cluster", p))
	})
	tryEach(test, func() eks.FromCDKProps {
		return eks.FromCDKProps{Name: "prod", Version: "1.35", ServiceCIDR: "172.20.0.0/16", PrivateSubnetGroup: "Private", PublicSubnetGroup: "Public"}
	}, func(s awscdk.Stack, p *eks.FromCDKProps) {
		cluster := eks.ClusterFromCDK(s, "Cluster", v2Cluster(s), p)
		eks.NewNodegroup(s, "Public", cluster, &props{Subnets: eks.SubnetSelection{Public: true}})
		readVpc(s, eks.ImportVpc(s, "Vpc", cluster, nil))
	})
	tryEach(test, func() eks.PublishProps {
		return eks.PublishProps{Cluster: eks.ClusterAttributes{
			Name: "prod", Version: "1.35", VpcID: "vpc-0123456789abcdef0", VpcCIDR: "10.8.0.0/16", SecurityGroupID: groupID, NodeRoleArn: "arn:aws:iam::" + account + ":role/a",
			PrivateSubnets: subnets("0"), PublicSubnets: subnets("1"),
			Endpoint: "https://example.com", CertificateAuthority: "Q0E=", ServiceCIDR: "10.100.0.0/16", OIDCIssuer: "https://example.com/id/1",
		}}
	}, func(s awscdk.Stack, p *eks.PublishProps) {
		use(st.StackIn(awscdk.Stage_Of(s), "team", account, "eu-west-1"), eks.PublishCluster(s, "Cluster", p))
	})
	tryEach(test, func() eks.VpcEndpointsProps {
		return eks.VpcEndpointsProps{Vpc: &myVpc{}, SubnetGroup: "nodes", GatewaySubnetGroups: list{"nodes"}, MoreEndpoints: list{"sqs"}, Except: list{"sts"}, CIDRs: list{"10.0.0.0/16"}}
	}, func(s awscdk.Stack, p *eks.VpcEndpointsProps) {
		p.Vpc = vpcWithGroups(s, "eu-west-1")
		eks.NewVpcEndpoints(s, "Endpoints", p)
	})
	tryEach(test, func() eks.ImportVpcProps { return eks.ImportVpcProps{Zones: list{"eu-west-1a", "eu-west-1b"}} }, func(s awscdk.Stack, p *eks.ImportVpcProps) {
		cluster := prod(s, func(c *eks.ClusterProps) { c.NewVpc.Zones = list{"eu-west-1a", "eu-west-1b"} })
		readVpc(s, eks.ImportVpc(s, "Vpc", cluster, p))
		team := st.StackIn(awscdk.Stage_Of(s), "team", account, "eu-west-1")
		readVpc(team, eks.ImportVpc(team, "Vpc", cluster, p))
	})
}

func TestAppWideSettingsTakeAPlaceholder(t *testing.T) {
	const placeholder = "dummy-value-for-/platform/setting"
	for name, c := range map[string]struct {
		path string
		tags map[string]string
	}{"path": {path: placeholder}, "key": {tags: map[string]string{placeholder: "a"}}, "value": {tags: map[string]string{"a": placeholder}}} {
		for _, tagsFirst := range []bool{false, true} {
			app := st.App(t, st.Context{eks.RolePathContext: c.path})
			stack := st.StackIn(app, "stack", account, "eu-west-1")
			if tagsFirst {
				eks.TagInstances(app, c.tags)
			}
			everyConstruct(stack, importProd(stack), true)
			if !tagsFirst {
				eks.TagInstances(app, c.tags)
			}
			assert.NoError(t, stacks.Synth(app), name)
		}
	}
}

// Until its lookup, a VPC has made-up subnets, groups, zones and range.
func TestAVpcBeforeItsLookupPassesTheFirstSynthesis(t *testing.T) {
	type list = []string
	cluster := func(edit func(*eks.ClusterProps, awsec2.IVpc)) func(awscdk.Stack, awsec2.IVpc) eks.ICluster {
		return func(s awscdk.Stack, vpc awsec2.IVpc) eks.ICluster {
			return prod(s, func(p *eks.ClusterProps) { p.Vpc, p.ServiceCIDR = vpc, "172.24.0.0/16"; edit(p, vpc) })
		}
	}
	for name, create := range map[string]func(awscdk.Stack, awsec2.IVpc) eks.ICluster{
		"defaults": cluster(func(*eks.ClusterProps, awsec2.IVpc) {}),
		"range":    cluster(func(p *eks.ClusterProps, _ awsec2.IVpc) { p.VpcCIDR = "10.8.0.0/16" }),
		"its range": cluster(func(p *eks.ClusterProps, vpc awsec2.IVpc) {
			p.VpcCIDR, p.APIClients.CIDRs = *vpc.VpcCidrBlock(), list{*vpc.VpcCidrBlock()}
		}),
		"groups": cluster(func(p *eks.ClusterProps, _ awsec2.IVpc) {
			p.ControlPlaneSubnetGroup, p.PrivateSubnetGroup, p.PublicSubnetGroup, p.PodNetwork.SubnetGroup = "control", "nodes", "edge", "pods"
		}),
		"made-up groups": cluster(func(p *eks.ClusterProps, _ awsec2.IVpc) {
			p.PrivateSubnetGroup, p.PublicSubnetGroup, p.PodNetwork.SubnetGroup = "Public", "Private", "Isolated"
		}),
		"its subnets for pods": cluster(func(p *eks.ClusterProps, vpc awsec2.IVpc) {
			p.PodNetwork.Subnets = eks.SubnetsOf(vpc.IsolatedSubnets())
		}),
		"given subnets for pods": cluster(func(p *eks.ClusterProps, _ awsec2.IVpc) {
			p.PodNetwork.Subnets = []eks.Subnet{{ID: "subnet-0a", Zone: "eu-west-1a"}, {ID: "subnet-0b", Zone: "eu-west-1b"}}
		}),
		"CDK's cluster": func(s awscdk.Stack, vpc awsec2.IVpc) eks.ICluster {
			return eks.ClusterFromCDK(s, "Cluster", awseksv2.NewCluster(s, new("Made"), &awseksv2.ClusterProps{
				ClusterName: new("prod"), Version: awseksv2.KubernetesVersion_V1_35(), Vpc: vpc,
				DefaultCapacityType: awseksv2.DefaultCapacityType_NODEGROUP, DefaultCapacity: new(0.0),
			}), &eks.FromCDKProps{Name: "prod", Version: "1.35", ServiceCIDR: "172.20.0.0/16", PrivateSubnetGroup: "nodes", PublicSubnetGroup: "edge"})
		},
		"published": func(s awscdk.Stack, vpc awsec2.IVpc) eks.ICluster {
			a := describedProd()
			a.VpcID, a.VpcCIDR, a.PrivateSubnets, a.PublicSubnets = *vpc.VpcId(), *vpc.VpcCidrBlock(), eks.SubnetsOf(vpc.PrivateSubnets()), eks.SubnetsOf(vpc.PublicSubnets())
			return eks.PublishCluster(s, "Cluster", &eks.PublishProps{Cluster: a})
		},
	} {
		t.Run(name, func(t *testing.T) {
			app := st.App(t)
			stack := st.StackIn(app, "cluster", account, "eu-west-1")
			made := create(stack, awsec2.Vpc_FromLookup(stack, new("Vpc"), &awsec2.VpcLookupOptions{VpcName: new("main")}))
			for _, user := range []awscdk.Stack{stack, st.StackIn(app, "team", account, "eu-west-1")} {
				eks.NewNodegroup(user, "Nodes", made, &props{ImageID: imageID, OwnSecurityGroup: true, Subnets: inZone("eu-west-1a")})
				readVpc(user, eks.ImportVpc(user, "Counted", made, nil))
				readVpc(user, eks.ImportVpc(user, "Named", made, &eks.ImportVpcProps{Zones: list{"eu-west-1a", "eu-west-1b"}}))
			}
			assert.NoError(t, stacks.Synth(app))
		})
	}
	for name, p := range map[string]eks.VpcEndpointsProps{"defaults": {}, "a group": {SubnetGroup: "nodes", MoreEndpoints: list{"dynamodb"}}, "a made-up group": {SubnetGroup: "Public"}} {
		t.Run("endpoints with "+name, func(t *testing.T) {
			app := st.App(t)
			stack := st.StackIn(app, "network", account, "eu-west-1")
			p.Vpc = awsec2.Vpc_FromLookup(stack, new("Vpc"), &awsec2.VpcLookupOptions{VpcName: new("main")})
			endpoints := eks.NewVpcEndpoints(stack, "Endpoints", &p)
			assert.NotNil(t, endpoints.CfnEndpoint("s3"), "the program may go on to set its policy")
			assert.NotNil(t, endpoints.CfnSecurityGroup())
			assert.NoError(t, stacks.Synth(app))
		})
	}
}

func TestCDKsOwnLookupsPassTheFirstSynthesis(t *testing.T) {
	app := st.App(t)
	stack := st.StackIn(app, "cluster", account, "eu-west-1")
	parameter := func(name string) string { return *awsssm.StringParameter_ValueFromLookup(stack, &name, nil, nil) }
	role := func(name string) awsiam.IRole {
		return awsiam.Role_FromLookup(stack, &name, &awsiam.RoleLookupOptions{RoleName: &name})
	}
	vpc := awsec2.Vpc_FromLookup(stack, new("Vpc"), &awsec2.VpcLookupOptions{VpcName: new("main")})
	var subnetIDs []string
	for _, subnet := range eks.SubnetsOf(vpc.PrivateSubnets()) {
		subnetIDs = append(subnetIDs, subnet.ID)
	}
	named := func(name string, p eks.ClusterProps) *eks.Cluster {
		p.Name, p.Version, p.Admins = name, "1.35", []string{*role(name + "Ops").RoleArn(), *role(name + "Dev").RoleArn()}
		return eks.NewCluster(stack, name, &p)
	}

	cluster := named("a", eks.ClusterProps{
		Vpc: vpc, ExistingRole: role("ControlPlane"), NodeRole: eks.NodeRoleProps{ExistingRole: role("Nodes"), AccessEntry: eks.AccessEntryCreate},
		EncryptionKey:  awskms.Key_FromLookup(stack, new("Key"), &awskms.KeyLookupOptions{AliasName: new("alias/eks")}),
		SecurityGroups: []awsec2.ISecurityGroup{awsec2.SecurityGroup_FromLookupById(stack, new("Group"), new("sg-0a"))},
	})
	named("b", eks.ClusterProps{VpcID: parameter("/vpc"), PrivateSubnets: []eks.Subnet{{ID: strings.Split(parameter("/subnets"), ",")[0]}}})
	named("c", eks.ClusterProps{VpcID: *vpc.VpcId(), PrivateSubnets: eks.SubnetsOf(vpc.SelectSubnets(&awsec2.SubnetSelection{SubnetGroupName: new("eks")}).Subnets)})
	zones := *stack.AvailabilityZones()
	own := named("d", eks.ClusterProps{NewVpc: eks.VpcProps{Zones: []string{*zones[0], *zones[1]}}})
	eks.NewNodegroup(stack, "Zonal", own, &props{Subnets: eks.SubnetSelection{Zones: []string{"eu-west-1a"}}})

	image := awsec2.MachineImage_Lookup(&awsec2.LookupMachineImageProps{Name: new("eks-*")}).GetImage(stack).ImageId
	eks.NewNodegroup(stack, "Custom", cluster, &props{ImageID: *image, Subnets: eks.SubnetSelection{IDs: append(subnetIDs, eks.SubnetsOf(vpc.IsolatedSubnets())[0].ID)}})
	eks.NewAccessEntry(stack, "Viewer", cluster, &eks.AccessEntryProps{PrincipalArn: *role("ViewerRole").RoleArn()})
	eks.NewPodIdentity(stack, "Pod", cluster, &eks.PodIdentityProps{Namespace: "a", ServiceAccount: "b", ExistingRoleArn: *role("App").RoleArn()}).Grantee()
	k := karpenter.New(stack, "Karpenter", cluster, &karpenter.Props{
		Version: "1.14.1", ExistingRoleArn: *role("Controller").RoleArn(),
		NodeClasses: map[string]karpenter.NodeClass{"default": {ImageAlias: "al2023@" + parameter("/image"), SubnetIDs: subnetIDs}},
	})
	assert.Contains(t, k.Manifests(), subnetIDs[1])
	assert.NoError(t, stacks.Synth(app))
}

func TestMistakesBesideAPlaceholder(t *testing.T) {
	const placeholder = "dummy-value-for-/a"
	require.ErrorContains(t, props{ReleaseVersion: placeholder, Scaling: eks.Scaling{Min: 2, Max: 1}}.Validate(), "scaling-range")

	// Until the OS is known, nothing says whether it takes these settings.
	app, stack, cluster := workers(t)
	eks.NewNodegroup(stack, "Nodes", cluster, &props{OS: placeholder, BottlerocketSettings: "settings.motd = 'a'"})
	st.Raises(t, app, "?lookup-pending")
	assert.Contains(t, strings.Join(st.Synth(t, app).Warnings, "\n"), "only Bottlerocket reads these. Remove them, or set OS to eks.Bottlerocket. This is checked again")
}

func TestDynamicReferenceCannotBeSplit(t *testing.T) {
	app, stack, cluster := workers(t)
	eks.NewPodIdentity(stack, "Pod", cluster, &eks.PodIdentityProps{Namespace: "a", ServiceAccount: "b", OIDCProviderArn: "{{resolve:ssm:/provider}}"})
	assert.Contains(t, st.Refused(t, app, "literal-needed"), "cannot split the dynamic reference")
}

func TestValuesDerivedFromPlaceholders(t *testing.T) {
	const placeholder = "dummy-value-for-/a"
	app, stack, cluster := workers(t)
	eks.NewNodegroup(stack, "Upper", cluster, &props{Capacity: eks.Capacity(strings.ToUpper(placeholder))})
	filtered := eks.ClusterFromAttributes(stack, "Filtered", &eks.ClusterAttributes{Name: "other", Version: "1.35", NodeRoleArn: placeholder})
	eks.NewNodegroup(stack, "Nodes", filtered, nil)
	for _, name := range []string{"a", "b"} {
		eks.NewPodIdentity(stack, name, cluster, &eks.PodIdentityProps{
			Namespace: "apps", ServiceAccount: name, ExistingRoleArn: "arn:aws:iam::123456789012:role/DUMMY_ARN",
			InlinePolicies: map[string]string{"big": policyOfSize(6000, "arn:")},
		})
	}
	require.NoError(t, stacks.Synth(app))

	_, template, _ := synthNodegroup(t, props{NodeConfig: "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec:\n  kubelet:\n    flags: [--a=" + placeholder + "]"})
	assert.Contains(t, template.Text("LaunchTemplateData.UserData"), placeholder, "text around a placeholder is kept")
}
