package eksctl

import (
	"regexp"
	"strings"
)

// fileWords has the file's word for each prop and constant that the constructs' messages name.
var fileWords = map[string]string{
	"AL2023": "AmazonLinux2023", "AL2": "AmazonLinux2", "OS": "amiFamily", "eks.Bottlerocket": "Bottlerocket",
	"WINDOWS_CORE_2019": "WindowsServer2019CoreContainer", "WINDOWS_FULL_2019": "WindowsServer2019FullContainer",
	"WINDOWS_CORE_2022": "WindowsServer2022CoreContainer", "WINDOWS_FULL_2022": "WindowsServer2022FullContainer",
	"WINDOWS_CORE_2025": "WindowsServer2025CoreContainer", "WINDOWS_FULL_2025": "WindowsServer2025FullContainer",
	"BOTTLEROCKET": "Bottlerocket", "ImageID": "ami", "ReleaseVersion": "releaseVersion", "InstanceTypes": "instanceTypes",

	"Min": "minSize", "Max": "maxSize", "Desired": "desiredCapacity", "DiskGiB": "volumeSize", "ThroughputMiBps": "volumeThroughput",
	"Scripts": "preBootstrapCommands", "Scripts and NodeConfig": "preBootstrapCommands and overrideBootstrapCommand",
	"use Kubelet or NodeConfig": "use overrideBootstrapCommand", "use Kubelet": "use maxPodsPerNode or overrideBootstrapCommand",
	"BottlerocketSettings": "bottlerocket.settings", "LaunchTemplate": "launchTemplate", "CapacityReservationID": "capacityReservationID",
	"Pass a number, or the template's LatestVersionNumber": "Give the version's number",

	"MaxUnavailable": "maxUnavailable", "MaxUnavailablePercent": "maxUnavailablePercentage",
	"MaxParallel": "maxParallelNodesRepairedCount", "MaxParallelPercent": "maxParallelNodesRepairedPercentage",
	"MaxUnhealthy": "maxUnhealthyNodeThresholdCount", "MaxUnhealthyPercent": "maxUnhealthyNodeThresholdPercentage",
	"GP3": "gp3", "Enabled": "enabled", "WaitMinutes": "minRepairWaitTimeMins", "set Version": "set metadata.version",

	"VpcID": "vpc.id", "PrivateSubnets": "vpc.subnets.private", "PublicSubnets": "vpc.subnets.public",
	"ControlPlaneSubnets": "vpc.controlPlaneSubnetIDs", "PublicCIDRs": "vpc.publicAccessCIDRs", "ServiceCIDR": "serviceIPv4CIDR",
	"EndpointPrivateOnly": "publicAccess: false", "Public or Zones": "availabilityZones", "Use eks.KeepForever or one": "Remove it to keep the logs, or use one",

	"ClusterAdminPolicy": "AmazonEKSClusterAdminPolicy", "eks.ViewPolicy": "AmazonEKSViewPolicy",
	"ManagedPolicies": "the list of policy ARNs", "InlinePolicies": "attachPolicy or permissionPolicy",
	"ServiceAccountRoleArn": "serviceAccountRoleARN", "PodIdentities": "podIdentityAssociations",
	"TargetRoleArn": "targetRoleARN", "DisableSessionTags": "disableSessionTags", "SessionPolicy": "policy", "ServiceAccountPattern": "subjectPattern",
	"EntryStandard": "the type STANDARD", "eks.AutoNodePolicy": "AmazonEKSAutoNodePolicy", "KeyPair": "publicKeyName",
	"SpotLowestPrice": "lowest-price", "AllMetrics alone": "none for all", "InstanceProfileArn": "instanceProfileARN", "goes in NodeRole": "goes in instanceRoleARN",
	"or set NoAutoscaler": "or turn autoScaler off", "Set ImageID": "Set ami", "SelfManagedGroups": "nodeGroups",
	"PolicyVersion": "Platform.Karpenter.PolicyVersion in Go",
}

// goWords matches a quoted value, which is the user's own, or a key of fileWords, or another constant of package eks.
var goWords = func() *regexp.Regexp {
	alternatives := []string{`eks\.[A-Z]\w*`}
	for word := range fileWords {
		alternatives = append(alternatives, regexp.QuoteMeta(word))
	}
	words := regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\b(?:` + strings.Join(alternatives, "|") + `)\b`)
	words.Longest()
	return words
}()

// inFileWords rewrites a message of the constructs for someone who has only the file.
func inFileWords(message string) string {
	if strings.HasPrefix(message, "line ") { // of a document inside the file
		message = "in its " + message
	}
	return goWords.ReplaceAllStringFunc(message, func(word string) string {
		if own, known := fileWords[word]; known {
			return own
		}
		return strings.TrimPrefix(word, "eks.")
	})
}
