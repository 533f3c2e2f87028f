# What Karpenter's controller may do, for every release. The grants are those of the CloudFormation template that
# aws/karpenter-provider-aws publishes with each release, with the two departures that are marked below.
# Policy compared with aws/karpenter-provider-aws v1.14.1.
#
# Any entry may end in "since X" and "before Y". An entry for a released version never changes: users have it deployed.

# A generation begins with each minor whose grants differ from those before. It is part of logical ids.
generations: ["0.32", "0.33", "0.34", "1.0", "1.1", "1.3", "1.7", "1.9", "1.11", "1.12", "1.13"]
newest: "1.14"

grants:
  # Launch from images and into networks that carry no tag of ours.
  - actions: [ec2:CreateFleet, ec2:RunInstances]
    resources:
      - arn:${Partition}:ec2:${Region}::image/*
      - arn:${Partition}:ec2:${Region}::snapshot/*
      - arn:${Partition}:ec2:${Region}:*:security-group/*
      - arn:${Partition}:ec2:${Region}:*:subnet/*
      - arn:${Partition}:ec2:${Region}:*:spot-instances-request/* before 0.33
      - arn:${Partition}:ec2:${Region}:*:launch-template/* before 0.34
      - arn:${Partition}:ec2:${Region}:*:capacity-reservation/* since 1.3
      - arn:${Partition}:ec2:${Region}:*:placement-group/* since 1.11

  # Launch from the cluster's own templates.
  - actions: [ec2:CreateFleet since 0.34, ec2:RunInstances since 0.34]
    resources: ["arn:${Partition}:ec2:${Region}:*:launch-template/*"]
    conditions: &ownedByANodePool
      - StringEquals aws:ResourceTag/kubernetes.io/cluster/${ClusterName} owned
      - StringLike aws:ResourceTag/karpenter.sh/nodepool *

  # Create only what is tagged for this cluster. The tag that 1.0 adds is what denies every launch of a 0.x controller.
  - actions: [ec2:CreateFleet, ec2:CreateLaunchTemplate, ec2:RunInstances]
    resources:
      - arn:${Partition}:ec2:${Region}:*:fleet/*
      - arn:${Partition}:ec2:${Region}:*:instance/*
      - arn:${Partition}:ec2:${Region}:*:launch-template/*
      - arn:${Partition}:ec2:${Region}:*:network-interface/*
      - arn:${Partition}:ec2:${Region}:*:volume/*
      - arn:${Partition}:ec2:${Region}:*:spot-instances-request/* since 0.33
      - arn:${Partition}:ec2:${Region}:*:capacity-reservation/* since 1.3 before 1.9
    conditions:
      - StringEquals aws:RequestTag/kubernetes.io/cluster/${ClusterName} owned
      - StringLike aws:RequestTag/karpenter.sh/nodepool *
      - StringEquals aws:RequestTag/eks:eks-cluster-name ${ClusterName} since 1.0

  # Tag those while creating them.
  - actions: [ec2:CreateTags]
    resources:
      - arn:${Partition}:ec2:${Region}:*:fleet/*
      - arn:${Partition}:ec2:${Region}:*:instance/*
      - arn:${Partition}:ec2:${Region}:*:launch-template/*
      - arn:${Partition}:ec2:${Region}:*:network-interface/*
      - arn:${Partition}:ec2:${Region}:*:volume/*
      - arn:${Partition}:ec2:${Region}:*:spot-instances-request/* since 0.33
    conditions:
      - StringEquals ec2:CreateAction CreateFleet CreateLaunchTemplate RunInstances
      - StringEquals aws:RequestTag/kubernetes.io/cluster/${ClusterName} owned
      - StringLike aws:RequestTag/karpenter.sh/nodepool *
      - StringEquals aws:RequestTag/eks:eks-cluster-name ${ClusterName} since 1.0

  # Name running instances.
  - actions: [ec2:CreateTags]
    resources: ["arn:${Partition}:ec2:${Region}:*:instance/*"]
    conditions:
      - StringEquals aws:ResourceTag/kubernetes.io/cluster/${ClusterName} owned
      - StringLike aws:ResourceTag/karpenter.sh/nodepool *
      - ForAllValues:StringEquals aws:TagKeys Name karpenter.sh/nodeclaim
      - ForAllValues:StringEquals aws:TagKeys eks:eks-cluster-name since 1.0
      - StringEqualsIfExists aws:RequestTag/eks:eks-cluster-name ${ClusterName} since 1.0

  - actions: [ec2:DeleteLaunchTemplate, ec2:TerminateInstances]
    resources:
      - arn:${Partition}:ec2:${Region}:*:instance/*
      - arn:${Partition}:ec2:${Region}:*:launch-template/*
    conditions: *ownedByANodePool

  - actions:
      - ec2:DescribeImages
      - ec2:DescribeInstanceTypeOfferings
      - ec2:DescribeInstanceTypes
      - ec2:DescribeInstances
      - ec2:DescribeLaunchTemplates
      - ec2:DescribeSecurityGroups
      - ec2:DescribeSpotPriceHistory
      - ec2:DescribeSubnets
      - ec2:DescribeAvailabilityZones before 1.1
      - ec2:DescribeCapacityReservations since 1.3
      - ec2:DescribePlacementGroups since 1.11
      - ec2:DescribeInstanceStatus since 1.13
    resources: ["*"]
    conditions: ["StringEquals aws:RequestedRegion ${Region}"]

  - actions: [ec2:DescribeInstanceStatus since 1.12 before 1.13]
    resources: ["*"]

  - actions: [eks:DescribeCluster]
    resources: ["arn:${Partition}:eks:${Region}:${AccountId}:cluster/${ClusterName}"]

  # A departure: upstream names China's principal only from 1.1, and older releases need it there just as much.
  - actions: [iam:PassRole]
    resources: ["${NodeRoleArn}"]
    conditions: [StringEquals iam:PassedToService ec2.amazonaws.com ec2.amazonaws.com.cn]

  - actions: [iam:CreateInstanceProfile]
    resources: &instanceProfiles
      - "* before 1.0"
      - arn:${Partition}:iam::${AccountId}:instance-profile/* since 1.0
    conditions:
      - StringEquals aws:RequestTag/kubernetes.io/cluster/${ClusterName} owned
      - StringEquals aws:RequestTag/topology.kubernetes.io/region ${Region}
      - StringLike aws:RequestTag/karpenter.k8s.aws/ec2nodeclass *
      - StringEquals aws:RequestTag/eks:eks-cluster-name ${ClusterName} since 1.0

  - actions: [iam:TagInstanceProfile]
    resources: *instanceProfiles
    conditions:
      - StringEquals aws:RequestTag/kubernetes.io/cluster/${ClusterName} owned
      - StringEquals aws:RequestTag/topology.kubernetes.io/region ${Region}
      - StringLike aws:RequestTag/karpenter.k8s.aws/ec2nodeclass *
      - StringEquals aws:ResourceTag/kubernetes.io/cluster/${ClusterName} owned
      - StringEquals aws:ResourceTag/topology.kubernetes.io/region ${Region}
      - StringLike aws:ResourceTag/karpenter.k8s.aws/ec2nodeclass *
      - StringEquals aws:RequestTag/eks:eks-cluster-name ${ClusterName} since 1.0

  - actions: [iam:AddRoleToInstanceProfile, iam:DeleteInstanceProfile, iam:RemoveRoleFromInstanceProfile]
    resources: *instanceProfiles
    conditions:
      - StringEquals aws:ResourceTag/kubernetes.io/cluster/${ClusterName} owned
      - StringEquals aws:ResourceTag/topology.kubernetes.io/region ${Region}
      - StringLike aws:ResourceTag/karpenter.k8s.aws/ec2nodeclass *

  - actions: [iam:GetInstanceProfile]
    resources: *instanceProfiles

  - actions: [iam:ListInstanceProfiles since 1.7]
    resources: ["*"]

  - actions: [pricing:GetProducts]
    resources: ["*"]

  - actions: [sqs:DeleteMessage, sqs:GetQueueUrl, sqs:ReceiveMessage, sqs:GetQueueAttributes before 0.33]
    resources: ["${QueueArn}"]

  - actions: [ssm:GetParameter]
    resources: ["arn:${Partition}:ssm:${Region}::parameter/aws/service/*"]

  # A departure: 1.12 names the cluster as the resource, which AWS does not match. This is the form of 1.13.
  - actions: [arc-zonal-shift:GetManagedResource since 1.12]
    resources: ["*"]
    conditions:
      - StringEquals arc-zonal-shift:ResourceIdentifier arn:${Partition}:eks:${Region}:${AccountId}:cluster/${ClusterName}

# The events that the interruption queue receives. Each id is part of a logical id.
events:
  - {id: Health, source: aws.health, type: AWS Health Event}
  - {id: SpotInterruption, source: aws.ec2, type: EC2 Spot Instance Interruption Warning}
  - {id: Rebalance, source: aws.ec2, type: EC2 Instance Rebalance Recommendation}
  - {id: StateChange, source: aws.ec2, type: EC2 Instance State-change Notification}
  - {id: ReservationInterruption, source: aws.ec2, type: EC2 Capacity Reservation Instance Interruption Warning since 1.10}
