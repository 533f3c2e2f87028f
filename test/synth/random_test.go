package synth_test

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/ekskit/ekskit/constructs/autoscaler"
	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/karpenter"
	"github.com/ekskit/ekskit/constructs/kubectl"
	"github.com/ekskit/ekskit/stacks"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

// plausible holds good values by field name, so that random props get past the first check often enough.
var plausible = map[string][]string{
	"Name": {"other", "a_b"}, "Version": {"1.35", "1.34"}, "InstanceTypes": {"m7i.large", "m6i.large", "g6.xlarge", "m7g.large"},
	"Capacity": {"SPOT", "CAPACITY_BLOCK"}, "CapacityReservationID": {"cr-0123456789abcdef0"}, "OS": {"AL2023", "BOTTLEROCKET"},
	"AMIType": {"BOTTLEROCKET_x86_64"}, "ImageID": {imageID}, "Zones": {"us-east-1a", "us-east-1b"}, "IDs": {twoSubnets[0].ID},
	"Effect": {"NoSchedule"}, "Type": {"gp2", "io2"}, "KeyArn": {keyArn}, "IMDS": {"Pods"}, "SecurityGroupIDs": {"sg-0123456789abcdef0"},
	"Scripts": {"echo é"}, "Flags": {"--v=2"}, "BottlerocketSettings": {"settings.motd = 'a'"}, "ID": {"lt-0123456789abcdef0"},
	"ManagedPolicies": {"ReadOnlyAccess"}, "InlinePolicies": {readObjects}, "Path": {"/a/"}, "ExistingRoleArn": {pathedRole}, "AccessEntry": {"Create", "None"},
	"CIDR": {"10.8.0.0/20"}, "NAT": {"None", "Single"}, "IPFamily": {"ipv6"}, "ServiceCIDR": {"192.168.0.0/24"}, "EndpointAccess": {"PrivateOnly"},
	"Admins": {adminArn}, "Configuration": {"a: b"}, "EncryptionKeyArn": {keyArn},
	"Strategy": {"lowest-price"}, "MaxPrice": {"0.25"}, "InstanceProfileArn": {existingProfileArn}, "ReleaseVersion": {"1.35.2-20260714", "1.50.0"},
	"TargetGroupArns": {"arn:aws:elasticloadbalancing:us-east-1:111122223333:targetgroup/web/0123456789abcdef"}, "Namespace": {"a", "b-*"},
	"Pools": {"system", "general-purpose"}, "ControlPlaneTier": {"standard", "tier-xl"}, "SubnetIDs": {twoSubnets[0].ID}, "DiskKeyArn": {keyArn},
	"NodeClass": {"a", "default"}, "ExpireAfter": {"1h", "Never"}, "ConsolidateAfter": {"1h"}, "Spec": {"{}", "weight: 1"},
	"RolePath": {"/a/"}, "MoreEndpoints": {"sqs", "s3", "dynamodb"}, "Endpoints": {"sqs", "ecr.api"}, "GatewaySubnetGroups": {"nodes", "pods"}, "Except": {"sts", "s3"},
	"CIDRs": {"192.168.0.0/20", "2001:db8::/32"}, "PrefixListIDs": {"pl-0123456789abcdef0"}, "VpcCIDR": {"10.0.0.0/16"}, "PodCIDR": {"100.64.0.0/16", "10.9.0.0/22"},
	"ControlPlaneSubnetGroup": {"control", "edge"}, "PrivateSubnetGroup": {"nodes", "edge"}, "PublicSubnetGroup": {"edge", "nodes"}, "SubnetGroup": {"pods", "edge"},
	"TargetRoleArn": {targetArn}, "SessionPolicy": {readObjects}, "Charts": {"oci://registry.example.com/charts"}, "Images": {"registry.example.com/public"},
	"PrincipalArn": {adminArn}, "EntryType": {"STANDARD", "EC2", "FARGATE_LINUX", "HYBRID_LINUX"},
	"ControllerVersion": {"3.5.0", "2.7.0", "0.27.6"}, "PolicyVersion": {"3.5.0", "2.7.0"}, "AddonVersion": {"v1.64.0-eksbuild.1", "v3.0.0-eksbuild.1"},
	"HostedZoneIDs": {softwareZone}, "Domains": {"example.com"}, "FileSystemIDs": {"fs-0123456789abcdef0"}, "Buckets": {"input"}, "Prefix": {"data/"},
	"BucketName": {"input", "fast--use1-az4--x-s3"}, "KeyArns": {keyArn}, "DefaultClassKeyArn": {keyArn}, "Volumes": {"driver", "cluster", "any"},
	"Secrets": {"prod/*", "*", "a"}, "Parameters": {"/prod/*", "a"}, "ExtraHelmValues": {"a: b", "a: null", "image: 1"}, "Conflicts": {string(eks.ConflictsFail)},
	"PublicKey": {edKey, rsaKey + " ops"}, "Bootstrap": {ownBootstrap, "#!/bin/sh -e\necho é", "#!/usr/bin/python"}, "ServiceAccountPattern": {"b*", "?"},
	"LoadBalancerNames": {"web", "api"}, "Metrics": {eks.AllMetrics, "GroupMinSize"}, "CPUCredits": {"standard", "unlimited"},
	"ChartValues": {"a: b", "a: null"}, "YAML": {softwareObjects, "{apiVersion: v1, kind: List, items: []}"}, "Repository": {"https://example.com"},
}

// plausibleAs has the key in plausible for the fields whose name means something else in another type.
var plausibleAs = map[string]string{
	"addons.AddonOptions.Version": "AddonVersion", "addons.Bucket.Name": "BucketName", "kubectl.ChartProps.Values": "ChartValues",
	"addons.LoadBalancerControllerProps.Version": "ControllerVersion",
}

// fill sets about one field in eight, to a plausible value or to junk. CDK objects stay nil. The largest structs get about
// four fields, since more would hardly ever be valid together.
func fill(t *rapid.T, value reflect.Value, field string) {
	switch value.Kind() {
	case reflect.Struct:
		settable := len(slices.DeleteFunc(slices.Collect(value.Type().Fields()), func(f reflect.StructField) bool { return !f.IsExported() }))
		oneIn := max(8, settable/4)
		for member := range value.Type().Fields() {
			if member.IsExported() && (rapid.IntRange(0, 999).Draw(t, "use "+member.Name)%oneIn == oneIn-1 || settable <= 3) {
				name := cmp.Or(plausibleAs[value.Type().String()+"."+member.Name], member.Name)
				if field == "PodNetwork" && name == "CIDR" {
					name = "PodCIDR" // a VPC has a CIDR too
				}
				fill(t, value.FieldByIndex(member.Index), name)
			}
		}
	case reflect.String:
		if value.Type() == reflect.TypeFor[eks.EntryType]() {
			field = "EntryType" // a disk has a Type too
		}
		good := rapid.SampledFrom(append([]string{"a"}, plausible[field]...)[min(len(plausible[field]), 1):])
		value.SetString(rapid.OneOf(good, good, good, rapid.String()).Draw(t, field))
	case reflect.Int, reflect.Int64:
		value.SetInt(rapid.OneOf(rapid.Int64Range(0, 3), rapid.Int64Range(0, 200), rapid.Int64()).Draw(t, field))
	case reflect.Bool:
		value.SetBool(rapid.Bool().Draw(t, field))
	case reflect.Slice:
		length := rapid.IntRange(0, 2).Draw(t, field)
		value.Set(reflect.MakeSlice(value.Type(), length, length))
		for i := range length {
			fill(t, value.Index(i), field)
		}
	case reflect.Map:
		key, element := reflect.New(value.Type().Key()).Elem(), reflect.New(value.Type().Elem()).Elem()
		fill(t, key, "")
		fill(t, element, field)
		value.Set(reflect.MakeMap(value.Type()))
		value.SetMapIndex(key, element)
	case reflect.Pointer:
		if value.Type().Elem().Kind() == reflect.Bool {
			value.Set(reflect.ValueOf(new(rapid.Bool().Draw(t, field))))
		}
	default:
	}
}

func random[P any](base P, seed int) P {
	return rapid.Custom(func(t *rapid.T) P {
		p := base
		fill(t, reflect.ValueOf(&p).Elem(), "")
		return p
	}).Example(seed)
}

// The cases that need the cluster or the app, and so can fail at synthesis after passing Validate.
var needsTheApp = []string{"version-skew", "image-version", "already-declared", "release-version", "subnet-group"}

func checkRandom[P interface{ Validate() error }](t *testing.T, count int, base P, build func(awscdk.Stack, *P)) {
	t.Helper()
	accepted := 0
	for seed := range count {
		p := random(base, seed)
		app := st.App(t)
		require.NotPanics(t, func() { build(st.Stack(app, "stack"), &p) }, "seed %d: %+v", seed, p)
		switch err := stacks.Synth(app); {
		case p.Validate() != nil:
			require.ErrorContains(t, err, "ekskit found", "seed %d: %+v", seed, p)
		case err != nil:
			require.Regexp(t, `^ekskit found .*(\n.*\[(`+strings.Join(needsTheApp, "|")+`)\])+$`, err.Error(), "seed %d: %+v", seed, p)
		default:
			st.Synth(t, app) // CDK's validator must accept it too
			accepted++
		}
	}
	require.Greater(t, accepted, count/10, "too few random props were valid to tell anything")
	require.Less(t, accepted, count)
}

// newClusterInOwnVpc drops the props of an existing VPC, each of which would have the cluster refused.
func newClusterInOwnVpc(s awscdk.Stack, p *eks.ClusterProps) {
	p.VpcID, p.VpcCIDR, p.ControlPlaneSubnets, p.PrivateSubnets, p.PublicSubnets, p.PodNetwork.Subnets = "", "", nil, nil, nil, nil
	p.ControlPlaneSubnetGroup, p.PrivateSubnetGroup, p.PublicSubnetGroup, p.PodNetwork.SubnetGroup = "", "", "", ""
	eks.NewCluster(s, "Cluster", p)
}

func TestRandomPropsAreRefusedOrSynthesize(t *testing.T) {
	t.Run("nodegroup", func(t *testing.T) {
		checkRandom(t, 200, props{}, func(s awscdk.Stack, p *props) { eks.NewNodegroup(s, "Nodes", importProd(s), p) })
	})
	t.Run("node role", func(t *testing.T) {
		checkRandom(t, 80, eks.NodeRoleProps{}, func(s awscdk.Stack, p *eks.NodeRoleProps) {
			cluster := importProd(s)
			group := props{NodeRole: eks.NewNodeRole(s, "Role", cluster, p)}
			if p.AutoMode { // a nodegroup refuses such a role
				group.NodeRole = nil
			}
			eks.NewNodegroup(s, "Nodes", cluster, &group)
		})
	})
	t.Run("cluster", func(t *testing.T) {
		checkRandom(t, 60, eks.ClusterProps{Name: "prod", Version: "1.35"}, newClusterInOwnVpc)
	})
	t.Run("cluster with even subnets", func(t *testing.T) {
		checkRandom(t, 40, eks.ClusterProps{Name: "prod", Version: "1.35", NewVpc: eks.VpcProps{CIDR: "10.8.0.0/24", EvenSubnets: true, DualStack: true}}, newClusterInOwnVpc)
	})
	t.Run("cluster by VPC id", func(t *testing.T) {
		checkRandom(t, 60, eks.ClusterProps{Name: "prod", Version: "1.35"}, func(s awscdk.Stack, p *eks.ClusterProps) {
			inExistingVpc(p)
			p.NewVpc = eks.VpcProps{}
			eks.NewCluster(s, "Cluster", p)
		})
	})
	t.Run("nodegroup with EFA", func(t *testing.T) {
		base := props{EFA: true, InstanceTypes: []string{"p5.48xlarge"}, Subnets: inZone("us-east-1a")}
		checkRandom(t, 80, base, func(s awscdk.Stack, p *props) { eks.NewNodegroup(s, "Nodes", importProd(s), p) })
	})
	for name, base := range map[string]eks.SelfManagedGroupProps{
		"self-managed group":          {},
		"self-managed group on AL2":   {OS: eks.AL2, ImageID: imageID, Bootstrap: ownBootstrap},
		"self-managed group on Spot":  {Capacity: eks.Spot},
		"self-managed group with EFA": {EFA: true, InstanceTypes: []string{"p5.48xlarge"}, Subnets: inZone("us-east-1a")},
	} {
		t.Run(name, func(t *testing.T) {
			checkRandom(t, 100, base, func(s awscdk.Stack, p *eks.SelfManagedGroupProps) {
				eks.NewSelfManagedGroup(s, "Nodes", importProd(s), p)
			})
		})
	}
	t.Run("Fargate profile", func(t *testing.T) {
		checkRandom(t, 80, profileFor("batch"), func(s awscdk.Stack, p *eks.FargateProfileProps) {
			eks.NewFargateProfile(s, "Profile", importProd(s), p)
		})
	})
	t.Run("Auto Mode cluster", func(t *testing.T) {
		base := eks.ClusterProps{Name: "prod", Version: "1.35", AutoMode: eks.AutoMode{Enabled: true}}
		checkRandom(t, 40, base, newClusterInOwnVpc)
	})
	t.Run("Auto Mode pools", func(t *testing.T) {
		checkRandom(t, 120, poolsNamed("a"), func(s awscdk.Stack, p *karpenter.AutoModePoolsProps) {
			karpenter.NewAutoModePools(s, "Pools", importAutoProd(s), p)
		})
	})
	t.Run("cluster without NAT", func(t *testing.T) {
		base := eks.ClusterProps{
			Name: "prod", Version: "1.35", NewVpc: eks.VpcProps{NAT: eks.NATNone, Endpoints: true},
			PodNetwork: eks.PodNetwork{CIDR: "100.64.0.0/16"}, APIClients: eks.APIClients{CIDRs: []string{"192.168.0.0/20"}},
		}
		checkRandom(t, 40, base, newClusterInOwnVpc)
	})
	t.Run("cluster in subnet groups", func(t *testing.T) {
		base := eks.ClusterProps{Name: "prod", Version: "1.35", Vpc: &myVpc{}, PrivateSubnetGroup: "nodes", PodNetwork: eks.PodNetwork{SubnetGroup: "pods"}}
		checkRandom(t, 60, base, func(s awscdk.Stack, p *eks.ClusterProps) {
			p.Vpc = vpcWithGroups(s, "us-east-1")
			eks.NewCluster(s, "Cluster", p)
		})
	})
	t.Run("endpoints", func(t *testing.T) {
		checkRandom(t, 60, eks.VpcEndpointsProps{Vpc: &myVpc{}}, func(s awscdk.Stack, p *eks.VpcEndpointsProps) {
			p.Vpc = vpcWithGroups(s, "us-east-1")
			eks.NewVpcEndpoints(s, "Endpoints", p)
		})
	})
	t.Run("imported VPC", func(t *testing.T) {
		checkRandom(t, 60, eks.ImportVpcProps{}, func(s awscdk.Stack, p *eks.ImportVpcProps) { readVpc(s, eks.ImportVpc(s, "Vpc", importProd(s), p)) })
	})
	t.Run("published cluster", func(t *testing.T) {
		checkRandom(t, 80, eks.PublishProps{Cluster: describedProd()}, func(s awscdk.Stack, p *eks.PublishProps) { eks.PublishCluster(s, "Cluster", p) })
	})
	for name, base := range map[string]eks.PodIdentityProps{
		"pod identity":                {Namespace: "a", ServiceAccount: "b"},
		"pod identity with a pattern": {Namespace: "a", ServiceAccount: "b", OIDCProviderArn: oidcProvider, ServiceAccountPattern: "*"},
		"pod identity with a target":  {Namespace: "a", ServiceAccount: "b", TargetRoleArn: targetArn, DisableSessionTags: new(true), SessionPolicy: readObjects},
	} {
		t.Run(name, func(t *testing.T) {
			checkRandom(t, 60, base, func(s awscdk.Stack, p *eks.PodIdentityProps) { eks.NewPodIdentity(s, "Pod", importProd(s), p) })
		})
	}
	t.Run("autoscaler with a mirror", func(t *testing.T) {
		checkRandom(t, 40, autoscaler.Props{Kubectl: withKubectl()}, func(s awscdk.Stack, p *autoscaler.Props) { autoscaler.New(s, "Autoscaler", importProd(s), p) })
	})
	for _, kind := range softwareKinds() {
		t.Run(kind.id, kind.tryRandom)
	}
	t.Run("kubectl", func(t *testing.T) {
		checkRandom(t, 30, kubectl.Props{LayerFile: softwareLayerFile(t)}, func(s awscdk.Stack, p *kubectl.Props) { kubectl.New(s, "Kubectl", importProd(s), p) })
	})
	t.Run("access entry", func(t *testing.T) {
		checkRandom(t, 60, eks.AccessEntryProps{PrincipalArn: adminArn}, func(s awscdk.Stack, p *eks.AccessEntryProps) { eks.NewAccessEntry(s, "Entry", importProd(s), p) })
	})
}
