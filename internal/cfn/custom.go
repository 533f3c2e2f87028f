package cfn

import (
	"cmp"
	"strings"
)

// The custom resources of CDK whose results follow from their properties.
const (
	CustomClusterType = "Custom::AWSCDK-EKS-Cluster"
	customJSONType    = "Custom::AWSCDKCfnJson"
)

// plainCluster turns the properties of awseks' custom resource, which are those of EKS's API, into CloudFormation's.
func plainCluster(properties Value) Value {
	config, yes := capitalized(properties.Field("Config")), TextOf("true")
	var logTypes []Value
	for _, setup := range config.Get("Logging.ClusterLogging").Items() {
		if setup.Field("Enabled").Equal(yes) {
			for _, name := range setup.Field("Types").Items() {
				logTypes = append(logTypes, Value{}.With("Type", name))
			}
		}
	}
	access := config.Field("AccessConfig")
	for key, byDefault := range map[string]Value{"AuthenticationMode": TextOf("CONFIG_MAP"), "BootstrapClusterCreatorAdminPermissions": yes} {
		access = access.With(key, cmp.Or(access.Field(key), byDefault))
	}
	return config.
		With("Logging", Value{}.With("ClusterLogging", Value{}.With("EnabledTypes", ListOf(logTypes...)))).
		With("AccessConfig", access).
		With("BootstrapSelfManagedAddons", cmp.Or(config.Field("BootstrapSelfManagedAddons"), yes)).
		With("ServiceToken", properties.Field("ServiceToken"))
}

func capitalized(v Value) Value {
	switch v.Kind() {
	case List:
		items := make([]Value, len(v.items))
		for i, item := range v.items {
			items[i] = capitalized(item)
		}
		return ListOf(items...)
	case Object:
		fields := map[string]Value{}
		for key, field := range v.fields {
			if key != "tags" { // whose keys are the user's
				field = capitalized(field)
			}
			fields[strings.ToUpper(key[:min(len(key), 1)])+key[min(len(key), 1):]] = field
		}
		return ObjectOf(fields)
	default:
		return v
	}
}
