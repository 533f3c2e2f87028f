package synth_test

import (
	"archive/zip"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/addons"
	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/kubectl"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

// The controllers, charts and manifests, as one table for the suites that cover every construct.

// A softwareKind is a constructor with valid props, and the generic suites bound to their type.
type softwareKind struct {
	id string
	// create passes nil props unless valid is set.
	create          func(scope constructs.Construct, cluster eks.ICluster, valid bool) constructs.Construct
	tryPlaceholders func(placeholderTest)
	tryTokens       func(*tokenTest)
	tryRandom       func(*testing.T)
}

// softwareOf takes the props that create uses, and then any that set the strings which those cannot.
func softwareOf[P interface{ Validate() error }, C constructs.Construct](
	id string, create func(constructs.Construct, string, eks.ICluster, *P) C, variants ...func() P,
) softwareKind {
	build := func(s awscdk.Stack, p *P) constructs.Construct { return create(s, id, importProd(s), p) }
	return softwareKind{
		id: id,
		create: func(scope constructs.Construct, cluster eks.ICluster, valid bool) constructs.Construct {
			return create(scope, id, cluster, when(valid, variants[0]()))
		},
		tryPlaceholders: func(test placeholderTest) {
			for _, valid := range variants {
				tryEach(test, valid, func(s awscdk.Stack, p *P) { softwareValues(build(s, p)) })
			}
		},
		tryTokens: func(test *tokenTest) {
			for _, valid := range variants {
				tryTokensIn(test, valid, func(s awscdk.Stack, p *P) { build(s, p) })
			}
		},
		tryRandom: func(t *testing.T) {
			checkRandom(t, 24, variants[0](), func(s awscdk.Stack, p *P) {
				build(s, p)
				awscdk.NewCfnWaitConditionHandle(s, new("NeverEmpty"), nil) // with GitOps, some controllers create nothing
			})
		},
	}
}

// softwareValues returns a controller's Helm values, and "" for a chart or a manifest.
func softwareValues(made constructs.Construct) string {
	if controller, has := made.(interface{ HelmValues() string }); has {
		return controller.HelmValues()
	}
	return ""
}

const (
	softwareZone    = "Z0123456789ABCDEFGHIJ"
	softwareObjects = `{apiVersion: v1, kind: Service, metadata: {name: web, namespace: shop}, spec: {type: LoadBalancer}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: shop}}`
)

var softwareMirror = eks.Mirror{Charts: "oci://registry.example.com/charts", Images: "registry.example.com/public"}

// softwareProps asks for every controller. Its lists are out of order. kube may be nil.
func softwareProps(kube *kubectl.Props) addons.Props {
	type list = []string
	const targetGroup = "arn:aws:elasticloadbalancing:us-east-1:" + account + ":targetgroup/"
	return addons.Props{
		LoadBalancerController: &addons.LoadBalancerControllerProps{Version: "3.5.0", TargetGroupArns: list{targetGroup + "b/1", targetGroup + "a/1"}, Kubectl: kube},
		ExternalDNS:            &addons.ExternalDNSProps{HostedZoneIDs: list{softwareZone}, Domains: list{"example.org", "example.com"}, OwnerID: "a", TXTPrefix: "a-"},
		CertManager:            &addons.CertManagerProps{HostedZoneIDs: list{softwareZone}},
		EBS:                    &addons.EBSProps{Volumes: addons.ClusterVolumes, KeyArns: list{keyArn}, Kubectl: kube},
		EFS:                    &addons.EFSProps{FileSystemIDs: list{"fs-0123456789abcdef1", "fs-0123456789abcdef0"}},
		FSx:                    &addons.FSxProps{Buckets: list{"input"}},
		Mountpoint:             &addons.MountpointProps{Buckets: []addons.Bucket{{Name: "output", Prefix: "data/", Write: true}, {Name: "input"}}, KeyArns: list{keyArn}},
		ExternalSecrets:        &addons.ExternalSecretsProps{ChartVersion: "2.9.0", Secrets: list{"prod/*"}, Parameters: list{"/prod/*"}, KeyArns: list{keyArn}, Kubectl: kube},
		SecretsStore:           &addons.SecretsStoreProps{Addon: addons.AddonOptions{Configuration: "tolerations: [{key: a}]"}},
		CloudWatch:             &addons.CloudWatchProps{Addon: addons.AddonOptions{Version: "v5.0.0-eksbuild.1"}},
		MetricsServer:          &addons.MetricsServerProps{Addon: addons.AddonOptions{Conflicts: eks.ConflictsFail}},
		NodeMonitoringAgent:    &addons.NodeMonitoringAgentProps{},
		NvidiaDevicePlugin:     &addons.DevicePluginProps{ChartVersion: "0.20.0", Kubectl: kube},
		NeuronDevicePlugin:     &addons.DevicePluginProps{ChartVersion: "1.9.0", Kubectl: kube, ExtraHelmValues: "devicePlugin: {tolerations: [{key: a}]}"},
		EFADevicePlugin:        &addons.DevicePluginProps{ChartVersion: "v0.5.30", Kubectl: kube, Mirror: eks.Mirror{Images: softwareMirror.Images}},
		TerminationHandler:     &addons.TerminationHandlerProps{ChartVersion: "0.27.6", Kubectl: kube},
	}
}

func softwareChart() kubectl.ChartProps {
	return kubectl.ChartProps{
		Kubectl: withKubectl(), Name: "podinfo", Repository: "oci://registry.example.com/podinfo", Version: "6.9.0", Release: "web", Namespace: "shop", Values: "a: b",
	}
}

func softwareManifest() kubectl.ManifestProps {
	return kubectl.ManifestProps{Kubectl: withKubectl(), YAML: softwareObjects, Namespace: "shop"}
}

// softwareKinds has a row for each field of addons.Props, and one each for charts and manifests.
func softwareKinds() []softwareKind {
	all := func() addons.Props { return softwareProps(withKubectl()) }
	namedRole := addons.Identity{OIDCProviderArn: oidcProvider, RoleName: "a", RolePath: "/a/", PermissionsBoundary: "arn:aws:iam::" + account + ":policy/Boundary"}
	existingRole := addons.Identity{IRSA: true, ExistingRoleArn: adminArn}
	return []softwareKind{
		softwareOf("LoadBalancerController", addons.NewLoadBalancerController, func() addons.LoadBalancerControllerProps { return *all().LoadBalancerController },
			func() addons.LoadBalancerControllerProps {
				return addons.LoadBalancerControllerProps{
					Version: "2.7.0", PolicyVersion: "3.5.0", Namespace: "a", Identity: namedRole, Kubectl: withKubectl(), ExtraHelmValues: "a: b", Mirror: softwareMirror,
				}
			}),
		softwareOf("ExternalDNS", addons.NewExternalDNS, func() addons.ExternalDNSProps { return *all().ExternalDNS }),
		softwareOf("CertManager", addons.NewCertManager, func() addons.CertManagerProps { return *all().CertManager },
			func() addons.CertManagerProps { return addons.CertManagerProps{Identity: existingRole} }),
		softwareOf("EBS", addons.NewEBS, func() addons.EBSProps { return *all().EBS },
			func() addons.EBSProps { return addons.EBSProps{Kubectl: withKubectl(), DefaultClassKeyArn: keyArn} }),
		softwareOf("EFS", addons.NewEFS, func() addons.EFSProps { return *all().EFS }),
		softwareOf("FSx", addons.NewFSx, func() addons.FSxProps { return *all().FSx }),
		softwareOf("Mountpoint", addons.NewMountpoint, func() addons.MountpointProps { return *all().Mountpoint }),
		softwareOf("ExternalSecrets", addons.NewExternalSecrets, func() addons.ExternalSecretsProps { return *all().ExternalSecrets },
			func() addons.ExternalSecretsProps {
				return addons.ExternalSecretsProps{ChartVersion: "2.9.0", Secrets: []string{"a"}, Namespace: "a", Kubectl: withKubectl(), ExtraHelmValues: "a: b"}
			}),
		softwareOf("SecretsStore", addons.NewSecretsStore, func() addons.SecretsStoreProps { return *all().SecretsStore }),
		softwareOf("CloudWatch", addons.NewCloudWatch, func() addons.CloudWatchProps { return *all().CloudWatch }),
		softwareOf("MetricsServer", addons.NewMetricsServer, func() addons.MetricsServerProps { return *all().MetricsServer }),
		softwareOf("NodeMonitoringAgent", addons.NewNodeMonitoringAgent, func() addons.NodeMonitoringAgentProps { return *all().NodeMonitoringAgent }),
		softwareOf("NvidiaDevicePlugin", addons.NewNvidiaDevicePlugin, func() addons.DevicePluginProps { return *all().NvidiaDevicePlugin }),
		softwareOf("NeuronDevicePlugin", addons.NewNeuronDevicePlugin, func() addons.DevicePluginProps { return *all().NeuronDevicePlugin }),
		softwareOf("EFADevicePlugin", addons.NewEFADevicePlugin, func() addons.DevicePluginProps { return *all().EFADevicePlugin }),
		softwareOf("TerminationHandler", addons.NewTerminationHandler, func() addons.TerminationHandlerProps { return *all().TerminationHandler },
			func() addons.TerminationHandlerProps {
				return addons.TerminationHandlerProps{ChartVersion: "0.27.6", Namespace: "a", Identity: addons.Identity{IRSA: true}, Kubectl: withKubectl(), ExtraHelmValues: "a: b"}
			}),
		softwareOf("Chart", kubectl.NewChart, softwareChart),
		softwareOf("Manifest", kubectl.NewManifest, softwareManifest),
	}
}

// everySoftware makes one of each, with valid props or with nil.
func everySoftware(scope constructs.Construct, cluster eks.ICluster, valid bool) map[string]constructs.Construct {
	made := map[string]constructs.Construct{}
	for _, kind := range softwareKinds() {
		made[kind.id] = kind.create(scope, cluster, valid)
	}
	return made
}

// softwareLayerFile returns the path of an empty zip file.
func softwareLayerFile(t *testing.T) string {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "layer.zip"))
	require.NoError(t, err)
	require.NoError(t, zip.NewWriter(file).Close())
	require.NoError(t, file.Close())
	return file.Name()
}

func TestTheSuitesCoverEveryController(t *testing.T) {
	_, stack, cluster := workers(t)
	made, set := everySoftware(stack, cluster, false), reflect.TypeFor[addons.Set]()
	for field, value := range reflect.ValueOf(softwareProps(nil)).Fields() {
		assert.False(t, value.IsNil(), "softwareProps lacks %s", field.Name)
		result, _ := set.FieldByName(field.Name)
		assert.Equal(t, result.Type, reflect.TypeOf(made[field.Name]), "softwareKinds lacks %s", field.Name)
	}
}

// softwareTexts returns the templates of an assembly, by stack.
func softwareTexts(assembly st.Assembly) map[string]string {
	texts := map[string]string{}
	for name, template := range assembly.Templates {
		texts[name] = template.Text
	}
	return texts
}
