package release_test

const (
	anyExample = `\w+ `
	awsPolicy  = ` Policy::arn:<AWS::Partition>:iam::aws:policy/`
	ownARN     = ` Resource::arn:<AWS::Partition>:`
	ipv6CNI    = anyExample + `IAM5 \w+[Ii]pv6[Cc]ni\w+`
	scaler     = anyExample + `IAM5 \w+[Aa]utoscaler\w+`
	karpenter  = `(karpenter|fargate|production) IAM5 KarpenterPolicy\w+`
	balancers  = `production IAM5 ControllersLoadBalancerControllerPolicy\w+`
	drainer    = `selfmanaged IAM5 ControllersTerminationHandlerControllerPolicy\w+`
	ownAccount = `:<AWS::Region>:<AWS::AccountId>:`
)

// acknowledged maps a pattern for "example rule logical-id detail" to the reason why the finding stays.
// docs/security.md gives users the same reasons.
var acknowledged = map[string]string{
	anyExample + `IAM4 \w+` + awsPolicy + `AmazonEKS(ClusterPolicy|WorkerNodePolicy|_CNI_Policy|VPCResourceController)`: "AWS keeps these in step with what EKS needs; a copy would fall behind",
	anyExample + `IAM4 \w+` + awsPolicy + `AmazonEC2ContainerRegistryPullOnly`:                                          "Nodes pull EKS's own images from registries in AWS's accounts",
	anyExample + `VPC7 ClusterVpc\w+`: "Flow logs cost money and need a destination, so they are left to the user",

	`(eksctl|mixednodes|selfmanaged) IAM4 \w+` + awsPolicy + `(AmazonSSMManagedInstanceCore|AWSXRayDaemonWriteAccess|service-role/AmazonEBSCSIDriverPolicy)`: "The example asks for this policy, itself or through eksctl's defaults",
	`mixednodes IAM5 InferenceRolePolicyreadmodels\w+ Resource::arn:aws:s3:::amzn-s3-demo-bucket/models/\*`:                                                  "The example's own policy, for the objects under one prefix",
	`importedcluster IAM5 RoleGrants\w+ (Action::s3:(GetBucket|GetObject|List)\*|Resource::.*:amzn-s3-demo-bucket/\*)`:                                       "What CDK's GrantRead writes for one bucket",

	`fargate IAM4 Fargate\w+` + awsPolicy + `AmazonEKSFargatePodExecutionRolePolicy`: "AWS keeps this in step with what Fargate needs to pull images, EKS's own among them",

	`automode IAM4 \w+` + awsPolicy + `AmazonEKS(Compute|BlockStorage|LoadBalancing|Networking|WorkerNodeMinimal)Policy`: "AWS keeps these in step with what Auto Mode needs; a copy would fall behind",
	`automode IAM5 ClusterRole\w+( Resource::\*|` + ownARN + `ec2:\*:\*:(volume|snapshot)/\*)`:                           "Auto Mode creates these at run time with the user's tags; a condition requires the cluster's own tag in each request",
	`automode IAM4 Identitiesreports\w+` + awsPolicy + `AmazonS3ReadOnlyAccess`:                                          "The example asks for this policy",

	`selfmanaged AS3 SelfManaged\w+`:      "Notifications of scaling need a topic and someone who reads it, so they are left to the user",
	`selfmanaged EC26 SelfManagedspot\w+`: "The disks are encrypted; the rule throws on a group whose launch template is inside a mixed instances policy",

	`company EC23 EndpointsSecurityGroup\w+`: "It admits only the VPC's range; the rule throws on a range that is known at deploy time",
	`company VPC7 Vpc\w+`:                    "The example's own VPC: flow logs cost money and need a destination",
	`company (IAM5 Pipeline\w+DefaultPolicy\w+ .*|S1 PipelineArtifactsBucket\w+)`: "The roles and the bucket of CDK Pipelines, as CDK writes them",

	`shop EC23 BalancerSecurityGroup\w+`: "It admits only the VPC's range; the rule throws on a range that is known at deploy time",
	`shop ELB2 Balancer\w+`:              "The example's own load balancer: access logs need a bucket",
	`shop RDS10 Database\w+`:             "The example's own database, which a reader must be able to destroy; CDK keeps a snapshot",
	`shop SMG4 DatabaseSecret\w+`:        "The example's own database: its pods log in with IAM, and rotation needs a function and an endpoint",

	ipv6CNI + ` Resource::\*`:                           "Describe calls that take no resource",
	ipv6CNI + ownARN + `ec2:\*:\*:network-interface/\*`: "The interfaces are created with the nodes",

	scaler + ` Resource::\*`: "Describe calls that take no resource",
	scaler + ownARN + `(autoscaling:.*:autoScalingGroup:\*:autoScalingGroupName/\*|eks:.*:nodegroup/\w+/\*/\*)`: "EKS generates these names; the path or a tag condition keeps the grant to one cluster",

	karpenter + ` Resource::\*`: "Reads that take no resource, and the zonal shift read, which a condition keeps to the cluster",
	karpenter + ownARN + `(ec2:.*:(fleet|instance|launch-template|network-interface|spot-instances-request|volume)|iam::.*:instance-profile)/\*`: "Karpenter makes these at run time; tag conditions keep every write to the cluster's own",
	karpenter + ownARN + `ec2:.*:(capacity-reservation|image|placement-group|security-group|snapshot|subnet)/\*`:                                 "What a launch uses, which an EC2NodeClass picks at run time",
	karpenter + ownARN + `ssm:<AWS::Region>::parameter/aws/service/\*`:                                                                           "AWS's public parameters, which name the images",
	`(karpenter|fargate|production) SQS3 KarpenterQueue\w+`:                                                                                      "A warning is of no use after the five minutes for which the queue keeps it",

	balancers + ` Resource::\*`: "Reads of the networks, certificates and web ACLs that it finds at run time, and writes to WAF and Shield, which no tag limits; IsolatedVpc leaves those writes out",
	balancers + ownARN + `(elasticloadbalancing` + ownAccount + `|ec2` + ownAccount + `security-group(-rule)?/)\*`:                                               "The controller makes these at run time; conditions keep its writes to the cluster's tag, and inbound rules to its VPC. SetRulePriorities checks the tag only where IAM supplies it",
	balancers + ownARN + `ec2:<AWS::Region>:\*:vpc/ekskit:production:vpc-id`:                                                                                     "The cluster's one VPC, which another account may own and share",
	balancers + ownARN + `iam::\*:role/aws-service-role/elasticloadbalancing.amazonaws.com/\*`:                                                                   "The service-linked role that an account's first load balancer needs; a condition names the service",
	balancers + ownARN + `((elasticloadbalancing` + ownAccount + `loadbalancer/app|wafv2` + ownAccount + `regional/webacl)/\*|waf-regional` + ownAccount + `\*)`: "An Ingress names its web ACL at run time. No tag limits this to the cluster's balancers; IsolatedVpc leaves it out",

	`production IAM5 Controllers(ExternalDNS|CertManager)ControllerPolicy\w+ Resource::\*`:                                            "Listing hosted zones takes no resource",
	`production IAM5 ControllersCertManagerControllerPolicy\w+` + ownARN + `route53:::change/\*`:                                      "It reads the status of its changes, whose ids Route 53 generates",
	`production IAM4 ControllersEBSControllerRole\w+` + awsPolicy + `AmazonEBSCSIDriverEKSClusterScopedPolicy`:                        "AWS keeps this in step with what the driver needs; a copy would fall behind",
	`production IAM5 ControllersEBSControllerPolicy\w+` + ownARN + `ec2` + ownAccount + `instance/\*`:                                 "Nodes are launched at run time; a tag condition keeps attaching and detaching to the cluster's own",
	`production IAM5 ControllersExternalSecretsControllerPolicy\w+` + ownARN + `secretsmanager` + ownAccount + `secret:production/\*`: "The example asks for the secrets under one prefix",

	drainer + ` Resource::\*`: "Describe calls that take no resource",
	drainer + ownARN + `autoscaling` + ownAccount + `autoScalingGroup:\*:autoScalingGroupName/\*`: "The groups may be in any stack or app; a tag condition keeps the grant to those that this cluster drains",
	`selfmanaged SQS3 ControllersTerminationHandlerQueue\w+`:                                      "The queue keeps an event for two hours, the longest that a hook holds a node; after that it is of no use",

	`fargate (IAM4|L1) AWSCDKCfnUtilsProvider\w+( .*)?`: "CDK's function that builds IRSA's trust conditions from an issuer that is only known at deploy time",
	`(karpenter|fargate|automode|selfmanaged|production) (IAM4|IAM5|L1) ((Karpenter|AutoMode|Autoscaler)Kubectl|Kubectl[0-9a-f]{8})Provider\w+( .*)?`: "The functions and roles of CDK's kubectl provider, as CDK writes them",
	`legacycluster \w+ (Cluster(9EE0221C|KubectlHandlerRole|CreationRole|DefaultVpc)|CustomVpc|\w*Handler|Provider)\w*( .*)?`:                         "What awseks makes: it stands for a cluster that exists already",
}
