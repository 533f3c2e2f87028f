package eks

import (
	"cmp"
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2/awsautoscaling"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/ekskit/ekskit/constructs/internal/crossstack"
	"github.com/ekskit/ekskit/constructs/internal/objects"
	"github.com/ekskit/ekskit/constructs/internal/roles"
	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/facts"
	"github.com/ekskit/ekskit/internal/machine"
	"github.com/ekskit/ekskit/internal/pins"
	"github.com/ekskit/ekskit/internal/rules"
	"github.com/ekskit/ekskit/internal/spec"
	"github.com/ekskit/ekskit/internal/text"
	"github.com/ekskit/ekskit/internal/token"
)

// SelfManagedGroup is an Auto Scaling group of nodes, with its launch template and instance profile.
type SelfManagedGroup struct {
	constructs.Construct
	role     INodeRole
	resource awsautoscaling.CfnAutoScalingGroup
	template awsec2.CfnLaunchTemplate
	profile  awsiam.CfnInstanceProfile
	efa      efaResources
	ssh      sshResources
	ownGroup *ownSecurityGroup
}

// selfManagedBuilder holds what the steps of NewSelfManagedGroup share.
type selfManagedBuilder struct {
	*spec.SelfManagedGroup
	groupBuilder
}

// NewSelfManagedGroup defines an Auto Scaling group whose instances join the cluster, in the cluster's stack or any
// other of the same account and region. EKS does not manage or drain these nodes: prefer NewNodegroup
// unless you need your own instance profile, target groups or a mix of Spot and on-demand.
func NewSelfManagedGroup(scope constructs.Construct, id string, cluster ICluster, props *SelfManagedGroupProps) *SelfManagedGroup {
	g := &SelfManagedGroup{}
	site, p := cdkapp.Init(g, scope, id), cdkapp.Props(props)
	s := p.spec(objects.ReaderAt(site))
	b := selfManagedBuilder{s, newGroupBuilder(site, id, cluster, &s.Group, p.NodeRole)}
	valid := site.Check(func(l *check.List) { b.plan = rules.SelfManagedGroup(l, s, b.machineCluster()) })
	subnets, compute := b.subnets(valid), b.compute(facts.SelfManagedGroup)
	compute.AwaitsDrain = s.DrainSeconds != 0
	if s.InstanceProfileArn != "" && !s.NamesRole {
		compute.Role, s.Role = nil, nil
	} else {
		g.role, compute.Admission = b.role, b.admission()
	}
	if !valid { // build something, so that the rest of the program runs and reports its own problems
		*s = spec.SelfManagedGroup{Group: spec.Group{OwnSecurityGroup: s.OwnSecurityGroup}, InstanceProfileArn: crossstack.Missing}
		b.plan = machine.ForSelfManagedGroup(new(check.List), s, machine.Cluster{})
	}

	data := b.templateData(b.image(), !b.isMixed())
	if !b.EFA {
		data.SecurityGroupIds = b.securityGroups()
	}
	profile := b.InstanceProfileArn
	if profile == "" {
		shared := b.sharedProfile()
		g.profile, profile = shared.resource, shared.arn
	}
	data.IamInstanceProfile = &awsec2.CfnLaunchTemplate_IamInstanceProfileProperty{Arn: &profile}
	b.addInstanceOptions(data)
	g.template, g.efa, g.ssh, g.ownGroup = b.buildLaunchTemplate(data), b.efa, b.ssh, b.ownGroup
	g.resource = b.buildAutoScalingGroup(g.template, subnets)
	if compute.Role != nil && g.profile == nil {
		b.role.readARN(site) // so that the stack with the role's entry deploys first
	}
	b.declare(g.resource, compute, slices.Concat(b.TargetGroupArns, b.LoadBalancerNames, b.Refresh.Alarms, []string{b.InstanceProfileArn})...)
	return g
}

func (b *selfManagedBuilder) addInstanceOptions(data *awsec2.CfnLaunchTemplate_LaunchTemplateDataProperty) {
	if b.CPUCredits != "" {
		data.CreditSpecification = &awsec2.CfnLaunchTemplate_CreditSpecificationProperty{CpuCredits: &b.CPUCredits}
	}
	if b.Enclaves {
		data.EnclaveOptions = &awsec2.CfnLaunchTemplate_EnclaveOptionsProperty{Enabled: true}
	}
}

// admission is nil for a role of another app, whose stack sees to that.
func (b *selfManagedBuilder) admission() *facts.Admission {
	role := b.role.definition()
	if role == nil || role.source.Invalid || role.hasEntry {
		return nil
	}
	return &facts.Admission{Role: role.identity(), Stated: role.admittedElsewhere}
}

// image never returns a value that CloudFormation could resolve to another image at a later deploy.
func (b *selfManagedBuilder) image() string {
	release := cmp.Or(b.ReleaseVersion, b.pin(pins.ForSelfManaged, b.plan.Image).Take())
	parameter := b.plan.Image.Parameter(b.plan.Version, token.Literal(release))
	switch {
	case b.ImageID != "":
		return b.ImageID
	case release == "":
		return machine.ResolvedAtLaunch + parameter
	}
	return crossstack.ReadParameter(b.site, parameter, "Image", "AWS::EC2::Image::Id")
}

type instanceProfile struct {
	resource awsiam.CfnInstanceProfile
	arn      string
}

// sharedProfile returns the one profile that a stack has for a role, since an account has a quota of them. Another role
// gets another profile, so that running nodes keep their role until they are replaced.
func (b *selfManagedBuilder) sharedProfile() instanceProfile {
	name, stack := b.role.readName(b.site), b.site.Stack
	return cdkapp.Once(b.site, cdkapp.Key("instance profile", stack.Path, name), func() instanceProfile {
		id := "NodeProfile" + text.Hash(b.site.Stable(name))
		resource, exists := stack.CDK.Node().TryFindChild(&id).(awsiam.CfnInstanceProfile) // two tokens may name one role
		if !exists {
			resource = awsiam.NewCfnInstanceProfile(stack.CDK, &id, &awsiam.CfnInstanceProfileProps{Roles: cdkapp.Union([]string{name}), Path: roles.Path(b.site, "")})
		}
		return instanceProfile{resource, *resource.AttrArn()}
	})
}

// NodeRole returns the role under which the nodes run, or nil when only InstanceProfileArn was given.
func (g *SelfManagedGroup) NodeRole() INodeRole { return g.role }

// CfnAutoScalingGroup returns the Auto Scaling group. Its name is Ref.
func (g *SelfManagedGroup) CfnAutoScalingGroup() awsautoscaling.CfnAutoScalingGroup {
	return g.resource
}

// CfnLaunchTemplate returns the launch template.
func (g *SelfManagedGroup) CfnLaunchTemplate() awsec2.CfnLaunchTemplate { return g.template }

// CfnInstanceProfile returns the instance profile, which the stack's other groups under the same role share. It is nil
// with InstanceProfileArn.
func (g *SelfManagedGroup) CfnInstanceProfile() awsiam.CfnInstanceProfile { return g.profile }

// SecurityGroup returns the nodes' security group, or nil without OwnSecurityGroup. A connection to it or from it, as in
// database.Connections().AllowDefaultPortFrom(group.SecurityGroup(), nil), opens both directions.
func (g *SelfManagedGroup) SecurityGroup() awsec2.ISecurityGroup { return g.ownGroup.asObject() }

// CfnEFASecurityGroup returns the security group for EFA traffic, or nil without EFA.
func (g *SelfManagedGroup) CfnEFASecurityGroup() awsec2.CfnSecurityGroup { return g.efa.securityGroup }

// CfnPlacementGroup returns the placement group that EFA brings, or nil when the library creates none.
func (g *SelfManagedGroup) CfnPlacementGroup() awsec2.CfnPlacementGroup { return g.efa.placementGroup }

// CfnKeyPair returns the key pair that imports SSH.PublicKey, or nil.
func (g *SelfManagedGroup) CfnKeyPair() awsec2.CfnKeyPair { return g.ssh.keyPair }

// CfnSSHSecurityGroup returns the security group that opens port 22, or nil when SSH admits nobody.
func (g *SelfManagedGroup) CfnSSHSecurityGroup() awsec2.CfnSecurityGroup { return g.ssh.securityGroup }

// ToString returns the construct's path.
func (g *SelfManagedGroup) ToString() *string { return g.Node().Path() }
