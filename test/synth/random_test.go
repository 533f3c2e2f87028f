package synth_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/stacks"
	st "github.com/ekskit/ekskit/test/internal/synthtest"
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
}

// fill sets about one field in eight, to a plausible value or to junk. CDK objects stay nil.
func fill(t *rapid.T, value reflect.Value, field string) {
	switch value.Kind() {
	case reflect.Struct:
		for member := range value.Type().Fields() {
			if rapid.IntRange(0, 999).Draw(t, "use "+member.Name)%8 == 7 || value.NumField() <= 3 {
				fill(t, value.FieldByIndex(member.Index), member.Name)
			}
		}
	case reflect.String:
		good := rapid.SampledFrom(append([]string{"a"}, plausible[field]...)[min(len(plausible[field]), 1):])
		value.SetString(rapid.OneOf(good, good, good, rapid.String()).Draw(t, field))
	case reflect.Int:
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
		var key, element string
		fill(t, reflect.ValueOf(&key).Elem(), "")
		fill(t, reflect.ValueOf(&element).Elem(), field)
		value.Set(reflect.ValueOf(map[string]string{key: element}))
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
var needsTheApp = []string{"version-skew", "image-version", "already-declared", "release-version"}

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

func TestRandomPropsAreRefusedOrSynthesize(t *testing.T) {
	t.Run("nodegroup", func(t *testing.T) {
		checkRandom(t, 200, props{}, func(s awscdk.Stack, p *props) { eks.NewNodegroup(s, "Nodes", importProd(s), p) })
	})
	t.Run("node role", func(t *testing.T) {
		checkRandom(t, 80, eks.NodeRoleProps{}, func(s awscdk.Stack, p *eks.NodeRoleProps) {
			cluster := importProd(s)
			eks.NewNodegroup(s, "Nodes", cluster, &props{NodeRole: eks.NewNodeRole(s, "Role", cluster, p)})
		})
	})
	t.Run("cluster", func(t *testing.T) {
		checkRandom(t, 60, eks.ClusterProps{Name: "prod", Version: "1.35"}, func(s awscdk.Stack, p *eks.ClusterProps) { eks.NewCluster(s, "Cluster", p) })
	})
}
