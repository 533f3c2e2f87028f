package eks

import (
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"

	"github.com/ekskit/ekskit/constructs/internal/objects"
	"github.com/ekskit/ekskit/internal/spec"
)

// Subnet is an existing subnet.
type Subnet struct {
	// ID is the subnet's id. Required. Replaces the nodegroups in the subnet.
	ID string
	// Zone is the name of the subnet's availability zone. Default: unknown, so selecting by zone does not find the
	// subnet. Replaces the nodegroups that select it by zone.
	Zone string
}

// SubnetsOf describes CDK subnets, such as those of vpc.SelectSubnets(...).Subnets.
func SubnetsOf(subnets *[]awsec2.ISubnet) []Subnet {
	var described []Subnet
	for _, subnet := range objects.Subnets(subnets) {
		described = append(described, Subnet(subnet))
	}
	return described
}

func subnetSpecs(subnets []Subnet) (specs []spec.Subnet) {
	for _, subnet := range subnets {
		specs = append(specs, spec.Subnet(subnet))
	}
	return specs
}

func nodeSubnets(private, public []Subnet) spec.NodeSubnets {
	return spec.NodeSubnets{Private: subnetSpecs(private), Public: subnetSpecs(public)}
}

// SubnetSelection picks subnets for nodes. The zero value is all of the cluster's private node subnets.
type SubnetSelection struct {
	// Public picks the public node subnets instead. Default: false. Replaces a nodegroup.
	Public bool
	// Zones keeps only the subnets in these zones, given as literal names such as us-east-1a. Default: all zones.
	// Replaces a nodegroup.
	Zones []string
	// IDs names subnets of the cluster's VPC directly. IDs cannot be combined with Public or Zones. Default: none.
	// Replaces a nodegroup.
	IDs []string
}
