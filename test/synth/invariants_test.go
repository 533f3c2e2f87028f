package synth_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseks"
	"github.com/aws/aws-cdk-go/awscdk/v2/awskms"
	"github.com/aws/aws-cdk-go/awscdk/v2/awss3"
	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/autoscaler"
	"github.com/ekskit/ekskit/constructs/awsauth"
	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/karpenter"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

func underEachReferenceStrength(t *testing.T, test func(t *testing.T, context st.Context)) {
	t.Helper()
	for name, value := range map[string]any{"strong": "strong", "weak": "weak", "unset": nil} {
		t.Run(name, func(t *testing.T) { test(t, st.Context{"@aws-cdk/core:defaultCrossStackReferences": value}) })
	}
}

// consume uses everything that an ICluster offers.
func consume(t *testing.T, stack awscdk.Stack, cluster eks.ICluster, n int) {
	t.Helper()
	eks.NewNodegroup(stack, "Plain", cluster, nil)
	eks.NewNodegroup(stack, "Custom", cluster, &eks.NodegroupProps{
		ImageID: imageID, SecurityGroupIDs: []string{"sg-0123456789abcdef0"}, Subnets: eks.SubnetSelection{Public: true, Zones: []string{"us-east-1a"}},
	})
	eks.NewNodegroup(stack, "Reachable", cluster, &eks.NodegroupProps{SSH: everySSHProp(), OS: eks.AL2, ImageID: imageID, Bootstrap: ownBootstrap})
	eks.NewNodegroup(stack, "OwnRole", cluster, &eks.NodegroupProps{NodeRole: eks.NewNodeRole(stack, "Role", cluster, nil)})
	eks.NewNodePolicy(stack, "Policy", cluster, &eks.NodePolicyProps{InlinePolicies: map[string]string{"read": readObjects}})
	eks.NewAccessEntry(stack, "Entry", cluster, &eks.AccessEntryProps{PrincipalArn: fmt.Sprint(adminArn, n)})
	eks.NewPodIdentity(stack, "Identity", cluster, &eks.PodIdentityProps{Namespace: "apps", ServiceAccount: fmt.Sprint("app", n)})
	eks.NewAddon(stack, "Addon", cluster, &eks.AddonProps{Name: fmt.Sprint("addon", n)})
	if n == 0 {
		karpenter.New(stack, "Karpenter", cluster, &karpenter.Props{Version: "1.14"})
		autoscaler.New(stack, "Autoscaler", cluster, nil)
	}
	peer := awsec2.NewSecurityGroup(stack, jsii.String("Peer"), &awsec2.SecurityGroupProps{Vpc: cluster.Vpc(stack)})
	cluster.SecurityGroup(stack).Connections().AllowFrom(peer, awsec2.Port_HTTPS(), nil)
	key := awskms.NewKey(stack, jsii.String("Key"), nil)
	key.GrantDecrypt(cluster.NodeRole().Grantee(stack))

	// By reflection, so that a method added to ICluster is covered too.
	read := 0
	for method := range reflect.TypeFor[eks.ICluster]().Methods() {
		if method.IsExported() && method.Type.NumIn() == 1 && method.Type.Out(0).Kind() == reflect.String {
			value := reflect.ValueOf(cluster).MethodByName(method.Name).Call([]reflect.Value{reflect.ValueOf(stack)})[0].String()
			awscdk.NewCfnOutput(stack, &method.Name, &awscdk.CfnOutputProps{Value: &value})
			read++
		}
	}
	require.GreaterOrEqual(t, read, 9)
}

func TestConsumersNeverChangeTheProducer(t *testing.T) {
	underEachReferenceStrength(t, func(t *testing.T, context st.Context) {
		withConsumers := func(count int) st.Assembly {
			app := st.App(t, context)
			cluster := prod(st.Stack(app, "cluster"))
			for n := range count {
				stack := st.Stack(app, fmt.Sprint("consumer", n))
				if n%2 == 0 {
					consume(t, stack, cluster, n)
				} else {
					consume(t, stack, importProd(stack), n)
				}
			}
			return st.Synth(t, app)
		}
		alone := withConsumers(0).Templates["cluster"].Text
		for _, count := range []int{1, 20} {
			assembly := withConsumers(count)
			assert.Equal(t, alone, assembly.Templates["cluster"].Text, "with %d consumers", count)
			assert.Empty(t, assembly.Dependencies["cluster"])
			for n := range count {
				name := fmt.Sprint("consumer", n)
				assert.Equal(t, []string{"cluster"}, assembly.Dependencies[name])
				assert.NotContains(t, assembly.Templates[name].Text, "GetStackOutput")
			}
		}
	})
}

func TestConsumerIsTheSameHandedOrImported(t *testing.T) {
	underEachReferenceStrength(t, func(t *testing.T, context st.Context) {
		together := st.App(t, context)
		cluster := prod(st.Stack(together, "cluster"))
		consume(t, st.Stack(together, "consumer"), cluster, 0)

		apart := st.App(t, context)
		stack := st.Stack(apart, "consumer")
		consume(t, stack, importProd(stack), 0)

		importedFirst := st.App(t, context)
		stack = st.Stack(importedFirst, "consumer")
		consume(t, stack, importProd(stack), 0)
		prod(st.Stack(importedFirst, "cluster"))

		want := st.Synth(t, together).Templates["consumer"].Text
		assert.Equal(t, want, st.Synth(t, apart).Templates["consumer"].Text)
		late := st.Synth(t, importedFirst)
		assert.Equal(t, want, late.Templates["consumer"].Text)
		assert.Equal(t, []string{"cluster"}, late.Dependencies["consumer"])
	})
}

func TestIClusterCannotReachAwsAuth(t *testing.T) {
	// Nothing that an ICluster returns is a construct, so there is no path to one that could write.
	for _, view := range []reflect.Type{reflect.TypeFor[eks.ICluster](), reflect.TypeFor[eks.INodeRole](), reflect.TypeFor[awsauth.Cluster]()} {
		for method := range view.Methods() {
			if !method.IsExported() {
				continue
			}
			require.Equal(t, 1, method.Type.NumOut(), method.Name)
			assert.Contains(t, []string{"bool", "string", "[]string", "eks.IPFamily", "eks.AuthenticationMode", "eks.INodeRole", "awsiam.IPrincipal", "awsec2.IVpc", "awsec2.ISecurityGroup"},
				method.Type.Out(0).String(), method.Name)
		}
	}

	needed := reflect.TypeOf(awsauth.ClusterFromCDK).In(2)
	assert.True(t, reflect.TypeFor[awseks.Cluster]().AssignableTo(needed))
	assert.False(t, reflect.TypeFor[awseks.ICluster]().AssignableTo(needed), "an imported CDK cluster must not compile")
	assert.False(t, reflect.TypeFor[eks.ICluster]().AssignableTo(needed))
	assert.False(t, reflect.TypeFor[eks.ICluster]().AssignableTo(reflect.TypeOf(awsauth.NewNodeRole).In(2)))
	assert.False(t, reflect.TypeFor[eks.ICluster]().AssignableTo(reflect.TypeOf(awsauth.NewFargateProfile).In(2)))

	underEachReferenceStrength(t, func(t *testing.T, context st.Context) {
		awsAuthWith := func(consumers bool) (string, st.Assembly) {
			app := st.App(t, context)
			stack := st.Stack(app, "legacy")
			cluster := awsauth.ClusterFromCDK(stack, "Nodes", legacyCluster(stack, awseks.AuthenticationMode_CONFIG_MAP), &eks.FromCDKProps{Name: "legacy", Version: "1.35"})
			if consumers {
				eks.NewNodegroup(st.Stack(app, "workers"), "Nodes", cluster, nil)
			}
			assembly := st.Synth(t, app)
			return assembly.Templates["legacy"].One(t, "Custom::AWSCDK-EKS-KubernetesResource").Text("Manifest"), assembly
		}
		alone, _ := awsAuthWith(false)
		used, assembly := awsAuthWith(true)
		assert.Equal(t, alone, used)
		assert.NotContains(t, assembly.Templates["workers"].Text, "aws-auth")
	})
}

func TestOnlyAwsauthImportsTheLegacyPackage(t *testing.T) {
	list := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}} `, "./constructs/...", "./stacks/...", "./internal/...")
	list.Dir, list.Stderr = st.Root(), os.Stderr
	out, err := list.Output()
	require.NoError(t, err)
	var importers []string
	for line := range strings.Lines(string(out)) {
		if strings.Contains(line, "/awscdk/v2/awseks ") {
			importers = append(importers, filepath.Base(strings.Fields(line)[0]))
		}
		assert.NotContains(t, line, "testify", "the library pulls in no test tool")
	}
	assert.Equal(t, []string{"awsauth"}, importers)
}

func TestDecisionsNeedNoJsii(t *testing.T) {
	list := exec.CommandContext(t.Context(), "go", "list", "-test", "-f", `{{.ImportPath}} {{join .Deps " "}} `, "./internal/...")
	list.Dir, list.Stderr = st.Root(), os.Stderr
	out, err := list.Output()
	require.NoError(t, err)
	var importers []string
	for line := range strings.Lines(string(out)) {
		if strings.Contains(line, "jsii-runtime-go") {
			importers = append(importers, filepath.Base(strings.Fields(line)[0]))
		}
	}
	assert.Equal(t, []string{"cdkapp"}, importers, "the other internal packages and their tests are plain Go")
}

func TestPlainCloudFormationByDefault(t *testing.T) {
	underEachReferenceStrength(t, func(t *testing.T, context st.Context) {
		for _, family := range []eks.IPFamily{eks.IPv4, eks.IPv6} {
			app := st.App(t, context, flagsThatAddAssets)
			cluster := prod(st.StackIn(app, "cluster", account, "us-east-1"), func(p *eks.ClusterProps) {
				p.IPFamily, p.CoreAddons.VpcCNIRole = family, true
			})
			consumer := st.StackIn(app, "consumer", account, "us-east-1")
			consume(t, consumer, cluster, 0)
			awss3.NewBucket(consumer, jsii.String("Bucket"), nil).GrantRead(cluster.NodeRole().Grantee(consumer), nil)

			assertPlainCloudFormation(t, st.Synth(t, app), "EC2|EKS|IAM|SSM|Logs|KMS|S3|SQS|Events")
		}
	})
}

// flagsThatAddAssets would show a function or an asset that CDK adds by itself.
var flagsThatAddAssets = st.Context{"@aws-cdk/aws-ec2:restrictDefaultSecurityGroup": true, "aws:cdk:disable-asset-staging": nil}

func assertPlainCloudFormation(t *testing.T, assembly st.Assembly, services string) {
	t.Helper()
	for name, template := range assembly.Templates {
		for _, resource := range template.Resources {
			assert.Regexp(t, `^AWS::(`+services+`)::`, resource.Type, "%s in %s", resource.ID, name)
		}
	}
	assets, err := filepath.Glob(filepath.Join(assembly.Dir, "asset.*"))
	require.NoError(t, err)
	assert.Empty(t, assets)
	manifest, err := os.ReadFile(filepath.Join(assembly.Dir, "manifest.json"))
	require.NoError(t, err)
	assert.NotContains(t, string(manifest), `"missing"`, "synthesis needs no lookup")
}
