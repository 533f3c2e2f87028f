package stored

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/kubectl"
	"github.com/ekskit/ekskit/stacks/eksctl"
)

// Nobody has the private halves of these.
const (
	edKey  = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIIvMwE1QWrC13vDryUbzuv2wpjVIkm4xzjV/gfY8P3Tz"
	rsaKey = "ssh-rsa AAAAB3NzaC1yc2EAAAADAQABAAABAQDKvcpNNfz8gbRm5eVOVIqYHzAZohVHG/Hz/y0LlFpDPCWx/sc0yZgekcvxMyyvBccx3nONfrwsZqMvjt9ZDM0wzv7RjAsflhn8haEnyD90tqtEoX50+xKiyxb8zRjVyfd9EIt2LZK2eKppkwEFmZzSVgmSh9pWL/xMowGgAxllmBAImL5Uz6KWMf/PVHhV4FJ9DMRNNFN9osKkYveUXtVvoNBqWpTwZ3oA2d5dnxk6P0WeCbySF1JkxbLsQKqLr8jzwHJlSxAn+R14Spl2HfkjrUKat9UPVWR3E3QnoPFtfXP7BXxX56I1BhZWmSTUbwAnwOCB5DXYnuIpBoDD0HUR"
)

// nodeOptions has both sizes of even subnets, and the user data around a bootstrap of the user's own.
func nodeOptions(app awscdk.App) {
	cluster := eks.NewCluster(newStack(app, "even"), "Cluster", &eks.ClusterProps{
		Name: "even", Version: "1.32", Admins: list{iam + "role/Admin"}, Windows: true, OIDCProvider: true,
		NewVpc: eks.VpcProps{EvenSubnets: true, DualStack: true, ResourceHostnames: true}, CoreAddons: eks.CoreAddons{NoUnmanaged: true},
	})
	small := eks.NewCluster(newStack(app, "even-small"), "Cluster", &eks.ClusterProps{
		Name: "small", Version: "1.32", Admins: list{iam + "role/Admin"}, IPFamily: eks.IPv6,
		NewVpc: eks.VpcProps{EvenSubnets: true, CIDR: "10.8.0.0/24", ZoneCount: 5, NAT: eks.NATSingle},
	})

	const bootstrap = "#!/bin/bash -e\n/etc/eks/bootstrap.sh \"$CLUSTER_NAME\" --kubelet-extra-args \"$KUBELET_EXTRA_ARGS\""
	stack := newStack(app, "even-nodes")
	ssh := eks.SSH{PublicKey: edKey + " ops", CIDRs: list{"192.168.0.0/20", "2001:db8::/32"}, SecurityGroupIDs: list{groupID}}
	addNodegroups(stack, cluster, map[string]eks.NodegroupProps{
		"Reachable": {SSH: ssh},
		"Fabric":    {SSH: ssh, OwnSecurityGroup: true, EFA: true, InstanceTypes: list{"p4d.24xlarge"}, Subnets: eks.SubnetSelection{Zones: list{"eu-west-1a"}}},
		"AL2":       {OS: eks.AL2, ImageID: imageID, Labels: tags, Taints: taints, Kubelet: kubelet, Scripts: list{"echo hello"}, Bootstrap: bootstrap},
		"Windows": {
			OS: eks.WindowsCore2022, ImageID: imageID, Labels: tags, Taints: taints, SSH: eks.SSH{PublicKey: rsaKey},
			NodeRole:  eks.NewNodeRole(stack, "WindowsRole", cluster, &eks.NodeRoleProps{Windows: true}),
			Bootstrap: "& $EKSBootstrapScriptFile -EKSClusterName $EKSClusterName -KubeletExtraArgs $KubeletExtraArgs",
		},
	})
	eks.NewSelfManagedGroup(stack, "Bursting", cluster, &eks.SelfManagedGroupProps{
		InstanceTypes: list{"t3.large", "t3a.large"}, CPUCredits: eks.CreditsUnlimited, SSH: ssh, LoadBalancerNames: list{"web"}, Metrics: list{"GroupInServiceInstances"},
		Capacity: eks.Spot, Spot: eks.SpotOptions{Strategy: eks.SpotLowestPrice, Pools: 4},
	})
	eks.NewSelfManagedGroup(stack, "Enclaves", cluster, &eks.SelfManagedGroupProps{InstanceTypes: list{"m7i.xlarge"}, Enclaves: true, Metrics: list{eks.AllMetrics}})
	eks.NewSelfManagedGroup(stack, "OnIpv6", small, &eks.SelfManagedGroupProps{OS: eks.AL2, ImageID: imageID, Bootstrap: bootstrap})

	eks.NewPodIdentity(stack, "Runners", cluster, &eks.PodIdentityProps{Namespace: "ci", ServiceAccount: "runner-1", ServiceAccountPattern: "runner-*", IRSA: true})
	eks.NewPodIdentity(stack, "Builders", cluster, &eks.PodIdentityProps{Namespace: "ci", ServiceAccount: "builder-1", ServiceAccountPattern: "builder-?", OIDCProviderArn: provider})
}

const matchedConfig = `apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: matched, region: eu-west-2, version: "1.35"}
iam:
  withOIDC: true
  serviceAccounts:
    - metadata: {name: reader, namespace: apps, labels: {team: data}}
      attachPolicyARNs: ["arn:aws:iam::aws:policy/AmazonS3ReadOnlyAccess"]
    - metadata: {name: dns, namespace: kube-system}
      wellKnownPolicies: {externalDNS: true}
      roleOnly: true
iamIdentityMappings:
  - {arn: "arn:aws:iam::111122223333:role/Admin", username: admin, groups: ["system:masters"]}
  - {arn: "arn:aws:iam::111122223333:user/viewer", username: viewer, groups: [viewers]}
addons: [{name: aws-ebs-csi-driver}]
managedNodeGroups:
  - name: managed
    ssh: {allow: true, publicKey: "` + edKey + `", sourceSecurityGroupIds: [` + groupID + `]}
nodeGroups:
  - name: own
    privateNetworking: true
    ssh: {allow: true, publicKey: "` + rsaKey + `"}
fargateProfiles:
  - {name: batch, selectors: [{namespace: batch, labels: {team: data}}]}
remoteNetworkConfig:
  remoteNodeNetworks: [{cidrs: [10.80.0.0/16]}]
  remotePodNetworks: [{cidrs: [10.85.0.0/16]}]
`

// fromMatchedFile has the sections of a file that fromFile lacks.
func fromMatchedFile(app awscdk.App) error {
	options := eksctl.Options{Match: eksctl.MatchV1(), Kubectl: &kubectl.Props{NewLayer: layer}}
	config, err := options.Parse("matched.yaml", []byte(matchedConfig))
	if err == nil {
		config.NewPlatform(app)
	}
	return err
}
