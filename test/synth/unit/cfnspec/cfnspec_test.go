package cfnspec_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ekskit/ekskit/internal/cfnspec"
)

func TestTypes(t *testing.T) {
	assert.Subset(t, cfnspec.Of("AWS::EKS::Cluster").CreateOnly, []string{"Name", "RoleArn", "EncryptionConfig", "KubernetesNetworkConfig.IpFamily"})
	assert.NotContains(t, cfnspec.Of("AWS::EKS::Cluster").CreateOnly, "Version")
	assert.Contains(t, cfnspec.Of("AWS::EC2::Subnet").Conditional, "Ipv6CidrBlock")
	assert.True(t, cfnspec.Of("AWS::EC2::SubnetRouteTableAssociation").DeletesFirst)
	assert.False(t, cfnspec.Of("AWS::IAM::Role").DeletesFirst)
	assert.Equal(t, cfnspec.Type{}, cfnspec.Of("Custom::Anything"))

	for name, want := range map[string]struct {
		unique []string
		ref    string
	}{
		"AWS::IAM::Role":            {[]string{"RoleName"}, "RoleName"},
		"AWS::SQS::Queue":           {[]string{"QueueName"}, "QueueUrl"},
		"AWS::EKS::Addon":           {[]string{"AddonName", "ClusterName"}, ""},
		"AWS::Route53::HostedZone":  {[]string{}, "Id"},
		"AWS::EC2::InternetGateway": {[]string{}, "InternetGatewayId"},
	} {
		assert.True(t, cfnspec.Of(name).Known, name)
		assert.Equal(t, want.unique, cfnspec.Of(name).Unique, name)
		assert.Equal(t, want.ref, cfnspec.Of(name).RefProperty, name)
	}
}
