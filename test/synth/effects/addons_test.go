package effects_test

import (
	"slices"

	"github.com/ekskit/ekskit/constructs/addons"
	"github.com/ekskit/ekskit/constructs/eks"
)

const (
	hostedZone = "Z0123456789ABCDEFGHIJ"
	fileSystem = "fs-0123456789abcdef0"
	bucket     = "amzn-s3-demo-bucket"
)

// controllers has the props that each controller's cases start from, by its field of addons.Props.
var controllers = map[string]value{
	"LoadBalancerController": addons.LoadBalancerControllerProps{Version: "3.5.0", Kubectl: &installs},
	"ExternalDNS":            addons.ExternalDNSProps{HostedZoneIDs: list{hostedZone}},
	"CertManager":            addons.CertManagerProps{HostedZoneIDs: list{hostedZone}},
	"EBS":                    addons.EBSProps{},
	"EFS":                    addons.EFSProps{FileSystemIDs: list{fileSystem}},
	"FSx":                    addons.FSxProps{},
	"Mountpoint":             addons.MountpointProps{Buckets: []addons.Bucket{{Name: bucket}}},
	"ExternalSecrets":        addons.ExternalSecretsProps{Secrets: list{"prod/*"}, ChartVersion: "2.9.0", Kubectl: &installs},
	"SecretsStore":           addons.SecretsStoreProps{},
	"CloudWatch":             addons.CloudWatchProps{},
	"MetricsServer":          addons.MetricsServerProps{},
	"NodeMonitoringAgent":    addons.NodeMonitoringAgentProps{},
	"NvidiaDevicePlugin":     addons.DevicePluginProps{ChartVersion: "0.20.0", Kubectl: &installs},
	"NeuronDevicePlugin":     addons.DevicePluginProps{ChartVersion: "1.9.0", Kubectl: &installs},
	"EFADevicePlugin":        addons.DevicePluginProps{ChartVersion: "v0.5.30", Kubectl: &installs},
	"TerminationHandler":     addons.TerminationHandlerProps{ChartVersion: "0.27.6", Kubectl: &installs},
}

// of places edits in an app that has one controller.
func of(controller string, edits ...edit) []edit {
	return in(plus(importedFor("Controllers", addons.Props{}), setting{"/Controllers/" + controller, controllers[controller]}), "/Controllers/"+controller, edits...)
}

// added has a case for each controller that joins a stack, and names the finding for its removal.
func added(removal string, names ...string) (edits []edit) {
	for _, name := range names {
		edits = append(edits, everyday(name, controllers[name]).undoRaising(removal))
	}
	return edits
}

var addonEdits = slices.Concat(
	in(plus(importedFor("Controllers", addons.Props{}), setting{"/Stacks/Entry", "Controllers"}, setting{"/Entry", viewer}), "/Controllers", slices.Concat(
		added("addon-removed", "ExternalDNS", "CertManager", "EBS", "EFS", "FSx", "Mountpoint", "SecretsStore", "MetricsServer", "NodeMonitoringAgent"),
		[]edit{
			everyday("CloudWatch", addons.CloudWatchProps{}).undoBlocks("log-group-removed", "removing it deletes the log groups"),
			everyday("CloudWatch", addons.CloudWatchProps{RetainOnDelete: true}).undoRaising("addon-removed"),
		},
		added("chart-removed", "LoadBalancerController", "ExternalSecrets", "NvidiaDevicePlugin", "NeuronDevicePlugin", "EFADevicePlugin", "TerminationHandler"),
	)...),

	of("EFS", in(nil, "Identity",
		replaces("IRSA", true).raising("identity-changed"),
		inPlace("IRSA", true).given("RoleName", "controller").undoWarns("removal-unconfirmed", "unconfirmed whether an add-on drops the IRSA role"),
		inPlace("IRSA", true).given("ExistingRoleArn", roleArn).warning("identity-changed"),
		replaces("OIDCProviderArn", provider).raising("identity-changed"),
		replaces("RoleName", "controller").raising("identity-changed"),
		replaces("RolePath", rolePath).raising("identity-changed"),
		createOnly("RolePath", rolePath).given("RoleName", "controller").raising("name-taken"),
		createOnly("RolePath", rolePath).given("IRSA", true).raising("name-taken"),
		inPlace("PermissionsBoundary", boundary),
		replaces("ExistingRole", existingRole).raising("identity-changed"),
		replaces("ExistingRoleArn", roleArn).raising("identity-changed"),
		granting("Statements", statements),
		inPlace("NoPolicy", true).warning("permissions-removed"),
	)...),
	// These get an IRSA role in other ways: through an add-on's settings, and through a chart's values.
	of("CertManager", replaces("Identity/IRSA", true).raising("identity-changed")),
	of("LoadBalancerController", replaces("Identity/IRSA", true).raising("identity-changed")),

	of("MetricsServer",
		inPlace("Addon/Version", "v0.8.0-eksbuild.1"),
		everyday("Addon/Version", "v0.8.1-eksbuild.1").from("v0.8.0-eksbuild.1").undoRaising("addon-version-jumped"),
		inPlace("Addon/Configuration", "replicas: 3"),
		everyday("Addon/Conflicts", eks.ConflictsFail),
		everyday("Addon/PreserveOnDelete", true),
	),
	of("EBS",
		inPlace("Addon/GitOps", true).warning("addon-removed"),
		inPlace("Volumes", addons.ClusterVolumes).raising("permissions-removed"),
		granting("KeyArns", list{keyArn}),
		inPlace("Kubectl", installs).undoRaising("object-removed"),
		createOnly("DefaultClassKeyArn", keyArn).given("Kubectl", installs).raising("object-immutable"),
		inPlace("NoDefaultClass", true),
		inPlace("NoDefaultClass", true).given("Kubectl", installs).along("Kubectl", nil).warning("object-removed"),
	),
	of("EFS", granting("FileSystemIDs", list{fileSystem, "fs-0123456789abcdef1"})),
	of("FSx", granting("Buckets", list{bucket})),
	of("Mountpoint",
		granting("Buckets", []addons.Bucket{{Name: bucket}, {Name: bucket + "2"}}),
		inPlace("Buckets/0/Name", bucket+"2").raising("permissions-removed"),
		inPlace("Buckets/0/Prefix", "data/").from("logs/").raising("permissions-removed"),
		granting("Buckets/0/Prefix", nil).given("Buckets/0/Prefix", "data/"),
		granting("Buckets/0/Write", true),
		granting("Buckets/0/Delete", true).given("Buckets/0/Write", true),
		granting("KeyArns", list{keyArn}),
	),
	of("ExternalDNS",
		inPlace("HostedZoneIDs", list{hostedZone, "Z1123456789ABCDEFGHIJ"}).undoRaising("permissions-removed"),
		inPlace("Domains", list{"example.com"}),
		inPlace("OwnerID", "blue").raising("records-orphaned"),
		inPlace("TXTPrefix", "owner-").raising("records-orphaned"),
		inPlace("DeleteRecords", true).warning("records-deleted"),
	),
	of("CertManager",
		granting("HostedZoneIDs", list{hostedZone, "Z1123456789ABCDEFGHIJ"}),
		inPlace("HostedZoneIDs", nil).warning("identity-changed"),
	),
	of("SecretsStore", inPlace("SyncSecrets", true), inPlace("Rotate", true)),
	of("CloudWatch",
		everyday("RetentionDays", 365).undoRaising("logs-reduced"),
		everyday("RetainOnDelete", true),
		blocks("NoLogGroups", true, "log-group-removed", "setting it deletes the groups"),
		blocks("NoLogGroups", true, "log-group-removed", "setting it deletes the groups").given("Addon/GitOps", true),
		everyday("NoLogGroups", true).given("RetainOnDelete", true).along("RetainOnDelete", nil).undoBlocks("log-group-exists", "clearing it fails"),
		inPlace("NoContainerLogs", true),
		inPlace("MonitorAllServices", true),
	),

	of("LoadBalancerController", slices.Concat(sharedByCharts("replicaCount: 3"), namespaceEdits(), []edit{
		inPlace("Version", "3.5.0").from("2.11.0").warning("crds-stale").undoRaising("permissions-removed"),
		granting("PolicyVersion", "3.5.0").given("Version", "2.11.0"),
		granting("TargetGroupArns", list{targetGroup}),
		inPlace("IsolatedVpc", true).warning("permissions-removed"),
	})...),
	of("ExternalSecrets", slices.Concat(sharedByCharts("replicaCount: 2"), namespaceEdits(), []edit{
		inPlace("Mirror/Images", registry+"/public"),
		inPlace("ChartVersion", "2.9.0").from("1.1.0"),
		granting("Secrets", list{"prod/*", "shared/*"}),
		inPlace("Secrets", nil).warning("identity-changed"),
		granting("Parameters", list{"/prod/*"}),
		granting("KeyArns", list{keyArn}),
		granting("Find", true),
	})...),
	of("TerminationHandler", slices.Concat(sharedByCharts("replicas: 2"), namespaceEdits(), []edit{inPlace("ChartVersion", "0.27.6").from("0.27.0")})...),
	of("NvidiaDevicePlugin", append(sharedByCharts("failOnInitError: false"), inPlace("ChartVersion", "0.20.0").from("0.17.1"))...),
)

// granting widens a policy, which gets no finding. Undoing it warns.
func granting(path string, to value) edit {
	return everyday(path, to).undoRaising("permissions-removed")
}

func sharedByCharts(values string) []edit {
	return []edit{
		inPlace("Kubectl", installs).from(nil).undoWarns("chart-removed", "removing Kubectl uninstalls the chart"),
		inPlace("ExtraHelmValues", values),
	}
}

func namespaceEdits() []edit {
	return []edit{
		createOnly("Namespace", "platform").raising("release-moved"),
		replaces("Namespace", "platform").given("Kubectl", nil).raising("identity-changed"),
	}
}
