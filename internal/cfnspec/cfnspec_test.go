package cfnspec

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTypes(t *testing.T) {
	assert.Subset(t, Of("AWS::EKS::Cluster").CreateOnly, []string{"Name", "RoleArn", "EncryptionConfig", "KubernetesNetworkConfig.IpFamily"})
	assert.NotContains(t, Of("AWS::EKS::Cluster").CreateOnly, "Version")
	assert.Contains(t, Of("AWS::EC2::Subnet").Conditional, "Ipv6CidrBlock")
	assert.True(t, Of("AWS::EC2::SubnetRouteTableAssociation").DeletesFirst)
	assert.False(t, Of("AWS::IAM::Role").DeletesFirst)
	assert.Equal(t, Type{}, Of("Custom::Anything"))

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
		assert.True(t, Of(name).Known, name)
		assert.Equal(t, want.unique, Of(name).Unique, name)
		assert.Equal(t, want.ref, Of(name).RefProperty, name)
	}
}
