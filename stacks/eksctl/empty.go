package eksctl

import "github.com/ekskit/ekskit/internal/check"

const (
	forGood       = ", and that cannot change for the life of the cluster"
	replacesGroup = ", and changing that later replaces the nodegroup"
	noBoundary    = "the role gets no permissions boundary"
	noPolicies    = "the role gets none of the policies that were meant"
	// unremarkable is for a field whose empty value is normal or has a message of its own.
	unremarkable = ""
)

// whenEmpty says what is lost when a field has no value. eksctl takes these files too.
var whenEmpty = map[string]string{
	"availabilityZones":                       "the cluster gets the region's first three zones" + forGood,
	"vpc.id":                                  "the cluster gets a new VPC" + forGood,
	"vpc.cidr":                                "a new VPC gets 192.168.0.0/16" + forGood,
	"vpc.publicAccessCIDRs":                   "a public endpoint is open to the whole internet",
	"vpc.controlPlaneSubnetIDs":               "the control plane gets the default subnets, whose zones cannot change for the life of the cluster",
	"vpc.controlPlaneSecurityGroupIDs":        "the control plane gets no security group from here",
	"vpc.clusterEndpoints.publicAccess":       "the cluster gets a public endpoint",
	"kubernetesNetworkConfig.ipFamily":        "the cluster uses IPv4" + forGood,
	"kubernetesNetworkConfig.serviceIPv4CIDR": "services get the default range" + forGood,
	"iam.serviceRoleARN":                      "the control plane gets a new role" + forGood,
	"iam.serviceRolePermissionsBoundary":      noBoundary,
	"cloudWatch.clusterLogging.enableTypes":   "the control plane writes no logs",

	"cloudWatch.clusterLogging.logRetentionInDays":         "the logs are kept forever",
	"accessConfig.bootstrapClusterCreatorAdminPermissions": "the cluster's creator becomes its admin",
	"accessConfig.accessEntries.kubernetesGroups":          "the principal joins no group",
	"iam.podIdentityAssociations.permissionsBoundaryARN":   noBoundary,
	"iam.podIdentityAssociations.permissionPolicyARNs":     noPolicies,

	"addons.version":               "the add-on gets EKS's default version",
	"addons.serviceAccountRoleARN": "the add-on does not get the role that was meant",
	"addons.attachPolicyARNs":      noPolicies,
	"addons.permissionsBoundary":   noBoundary,

	"addons.podIdentityAssociations.permissionsBoundaryARN": noBoundary,
	"addons.podIdentityAssociations.permissionPolicyARNs":   noPolicies,

	"managedNodeGroups.ami":                      "the nodes run EKS's own image" + replacesGroup,
	"managedNodeGroups.instanceType":             "the nodes get the default type unless instanceTypes has some" + replacesGroup,
	"managedNodeGroups.instanceTypes":            "the nodes get the default type unless instanceType has one" + replacesGroup,
	"managedNodeGroups.privateNetworking":        "the nodes go in public subnets" + replacesGroup,
	"managedNodeGroups.subnets":                  "the nodes go in the default subnets" + replacesGroup,
	"managedNodeGroups.availabilityZones":        "the nodes are not held to any zone" + replacesGroup,
	"managedNodeGroups.volumeKmsKeyID":           "the disk is encrypted with the account's default key",
	"managedNodeGroups.securityGroups.attachIDs": "the nodes get only the cluster security group",
	"managedNodeGroups.iam.instanceRoleARN":      "the nodes get a new role" + replacesGroup,
	"managedNodeGroups.iam.attachPolicyARNs":     noPolicies,

	"managedNodeGroups.iam.instanceRolePermissionsBoundary": noBoundary,
	"managedNodeGroups.additionalVolumes.volumeKmsKeyID":    "the disk is encrypted with the account's default key",

	"managedNodeGroups.capacityReservation.capacityReservationTarget.capacityReservationID": "the nodes do not use the reservation",

	"metadata.version":                      unremarkable,
	"secretsEncryption.keyARN":              unremarkable,
	"managedNodeGroups.launchTemplate.id":   unremarkable,
	"managedNodeGroups.placement.groupName": unremarkable,
	"managedNodeGroups.taints.value":        unremarkable,
	// eksctl's --dry-run writes these as "".
	"managedNodeGroups.releaseVersion":       unremarkable,
	"iam.podIdentityAssociations.roleARN":    unremarkable,
	"addons.podIdentityAssociations.roleARN": unremarkable,
}

// required reads a field without which eksctl refuses its section. Such a file deploys here, so this only warns.
func required(section object, key, result string) string {
	f := section.Get(key)
	if section.IsMap() && f.IsEmpty() {
		f.Report(check.EksctlEmpty, "has no value, which eksctl refuses. Here %s. Give it a value, or remove the section if that is meant.", result)
	}
	return f.Text()
}
