package eks

import (
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/contract"
	"github.com/ekskit/ekskit/internal/token"
)

func (c *clusterView) SecurityGroup(scope constructs.Construct) awsec2.ISecurityGroup {
	reader := readerAt(scope)
	return cdkapp.OncePerStack(reader, "ClusterSecurityGroup", c.name, c.feed.variant(reader, contract.SecurityGroup), func(site cdkapp.Site) awsec2.ISecurityGroup {
		return awsec2.SecurityGroup_FromSecurityGroupId(site.Construct, jsii.String("Default"), jsii.String(c.feed.read(site, contract.SecurityGroup)), nil)
	})
}

func (c *clusterView) Vpc(scope constructs.Construct) awsec2.IVpc {
	reader := readerAt(scope)
	if source := c.feed.source(); source != nil && source.vpc != nil && source.site.DeploysWith(reader) {
		return source.vpc()
	}
	return cdkapp.OncePerStack(reader, "ClusterVpc", c.name, c.feed.variant(reader, contract.VPC, contract.Subnets(false, "")), c.importVpc)
}

// subnetsInSight returns the private subnets if the reader gets their values directly and each has a zone.
func (c *clusterView) subnetsInSight(reader cdkapp.Site) []Subnet {
	source := c.feed.source()
	if source == nil || !source.inSightOf(reader) || slices.ContainsFunc(source.privateSubnets, func(s Subnet) bool { return s.Zone == "" }) {
		return nil
	}
	return source.privateSubnets
}

// importVpc gives CDK the subnets as one list token where it cannot tell their number or their zones.
func (c *clusterView) importVpc(site cdkapp.Site) awsec2.IVpc {
	attributes := &awsec2.VpcAttributes{VpcId: jsii.String(c.feed.read(site, contract.VPC)), AvailabilityZones: awscdk.Fn_GetAzs(nil)}
	if subnets := c.subnetsInSight(site); len(subnets) > 0 {
		var zones []string
		for _, subnet := range subnets {
			zones = append(zones, subnet.Zone)
		}
		attributes.AvailabilityZones, attributes.PrivateSubnetIds = jsii.Strings(zones...), jsii.Strings(idsOf(subnets)...)
	} else if c.feed.readIfHeld(site, contract.Subnets(false, "")) != "" {
		// CDK's validator ties a finding on a parameter to its stack.
		cdkapp.Acknowledge(site.Stack.Top.CDK, "W2001", "a security group needs the VPC and not the parameter with its subnets")
		ids := c.subnetIDs(site, SubnetSelection{})
		if attributes.PrivateSubnetIds = jsii.Strings(ids...); !token.IsList(ids[0]) {
			attributes.PrivateSubnetIds = awscdk.Token_AsList(awscdk.NewIntrinsic(ids, nil), nil)
		}
	}
	annotations := awscdk.Annotations_Of(site.Construct)
	for _, warning := range []string{"vpcAttributeIsListTokenavailabilityZones", "vpcAttributeIsListTokenprivateSubnetIds", "noSubnetRouteTableId"} {
		annotations.AcknowledgeWarning(jsii.String("@aws-cdk/aws-ec2:"+warning), nil)
	}
	return awsec2.Vpc_FromVpcAttributes(site.Construct, jsii.String("Default"), attributes)
}
