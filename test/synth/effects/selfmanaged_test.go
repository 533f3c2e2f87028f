package effects_test

import (
	"slices"

	"github.com/ekskit/ekskit/constructs/eks"
)

const targetGroup = "arn:aws:elasticloadbalancing:" + region + ":" + account + ":targetgroup/web/73e2d6bc24d8a067"

var withGroup = importedFor("SelfManaged", eks.SelfManagedGroupProps{})

var selfManagedEdits = slices.Concat(
	in(withGroup, "/SelfManaged", sharedByGroups()...),
	in(withGroup, "/SelfManaged",
		rolls("InstanceTypes", list{"c7g.large"}),
		rolls("InstanceTypes", list{"m6i.large", "m7i.large"}),
		rolls("Capacity", eks.Spot),
		rolls("CapacityReservationID", "cr-0123456789abcdef1"),
		rolls("Subnets", eks.SubnetSelection{Zones: list{zoneA}}),
		rolls("NodeRole", definedRole).given("/Role", eks.NodeRoleProps{}),
		rolls("InstanceProfileArn", iam+"instance-profile/nodes"),
		rolls("OS", eks.Bottlerocket),
		rolls("FIPS", true).given("OS", eks.Bottlerocket),
		rolls("AMIType", "AL2023_x86_64_NVIDIA"),
		rolls("ImageID", imageID),
		rolls("Labels", tags),
		rolls("Taints", taints),
		rolls("CPUCredits", eks.CreditsUnlimited).given("InstanceTypes", list{"t3.large"}),
		rolls("Enclaves", true).given("InstanceTypes", list{"m7i.xlarge"}),

		inPlace("Scaling", eks.Scaling{Min: 3, Max: 9}),
		inPlace("ResourceHints", text{"ephemeral-storage": "90Gi"}).given("Scaling/Max", 5),
		inPlace("NoAutoscaler", true),
		everyday("Tags", tags),
		everyday("TargetGroupArns", list{targetGroup}).undoWarns("target-group-removed", ""),
		everyday("LoadBalancerNames", list{"web"}).undoWarns("removal-unconfirmed", "unconfirmed whether removing the last one detaches it"),
		everyday("LoadBalancerNames", list{"web", "api"}).from(list{"web"}).undoWarns("target-group-removed", ""),
		everyday("Metrics", list{eks.AllMetrics}).undoWarns("removal-unconfirmed", "unconfirmed whether removing the prop stops them"),
		inPlace("Metrics", list{eks.AllMetrics}).from(list{"GroupMinSize"}),
		inPlace("MaxLifetimeDays", 30),
		inPlace("DrainSeconds", 300).warning("drain-untagged").undoWarns("removal-unconfirmed", "unconfirmed whether removing the prop deletes the hook"),
		inPlace("DrainSeconds", 600).from(300),
		inPlace("Refresh", eks.Refresh{SurgePercent: 50, WarmupSeconds: 60}),
		everyday("Refresh/SurgePercent", 50),
		everyday("Refresh/UnavailablePercent", 25),
		everyday("Refresh/WarmupSeconds", 600),
		everyday("Refresh/Alarms", list{"errors"}),
		inPlace("Refresh/Disabled", true),
	),
	in(plus(withGroup, setting{"/SelfManaged/Capacity", eks.Spot}), "/SelfManaged/Spot",
		rolls("OnDemandBase", 1),
		rolls("OnDemandPercent", 25),
		rolls("Strategy", eks.SpotCapacityOptimized),
		rolls("MaxPrice", "0.05"),
		rolls("Pools", 4).given("Strategy", eks.SpotLowestPrice).undoWarns("removal-unconfirmed", "to go back to the default, set 2"),
		rolls("Pools", 2).from(4).given("Strategy", eks.SpotLowestPrice),
		inPlace("Rebalance", true),
	),
)
