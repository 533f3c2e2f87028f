package synth_test

import (
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/stretchr/testify/assert"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/internal/check"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

func terraformCluster() eks.ClusterAttributes {
	return eks.ClusterAttributes{
		Name: "prod", Version: "1.35", VpcID: "vpc-0123456789abcdef0", VpcCIDR: "10.8.0.0/16", SecurityGroupID: "sg-0123456789abcdef0",
		PrivateSubnets: twoSubnets, PublicSubnets: []eks.Subnet{{ID: "subnet-0123456789abcdefa", Zone: "us-east-1a"}, {ID: "subnet-0123456789abcdefb", Zone: "us-east-1b"}},
		Endpoint: "https://0123.gr7.us-east-1.eks.amazonaws.com", CertificateAuthority: "Y2E=", ServiceCIDR: "172.20.0.0/16", OIDCIssuer: "https://oidc.eks.us-east-1.amazonaws.com/id/0123",
	}
}

func TestAPublishedClusterHasTheSameContract(t *testing.T) {
	attributes := terraformCluster()
	own, _ := synthCluster(t, inExistingVpc, func(p *eks.ClusterProps) {
		p.PublicSubnets, p.VpcCIDR, p.ServiceCIDR = attributes.PublicSubnets, attributes.VpcCIDR, attributes.ServiceCIDR
	})
	use := func(stack awscdk.Stack, cluster eks.ICluster) {
		eks.NewNodegroup(stack, "Nodes", cluster, &eks.NodegroupProps{ImageID: imageID})
		addBalancer(stack, eks.ImportVpc(stack, "Vpc", cluster, &eks.ImportVpcProps{ZoneCount: 2}), true)
	}
	app := st.App(t)
	use(st.Stack(app, "workers"), eks.PublishCluster(st.Stack(app, "contract"), "Cluster", &eks.PublishProps{Cluster: attributes}))
	assembly := st.Synth(t, app)
	published := assembly.Templates["contract"]
	assert.Empty(t, assembly.Warnings)
	assert.Equal(t, check.SortedKeys(own.Exports()), check.SortedKeys(published.Exports()))
	assert.Equal(t, check.SortedKeys(own.Published()), check.SortedKeys(published.Published()))
	assert.Equal(t, "arn:${AWS::Partition}:eks:${AWS::Region}:${AWS::AccountId}:cluster/prod", published.Exports()["ekskit:prod:cluster-arn"])
	assert.Equal(t, "172.20.0.10", published.Published()["/ekskit/prod/dns-address"])
	assert.Equal(t, "prod", published.One(t, "EKS::AccessEntry").Text("ClusterName"))
	assert.Empty(t, published.All("EKS::Cluster"))
	assert.Equal(t, []string{"contract"}, assembly.Dependencies["workers"])

	other, stack, imported := workers(t)
	use(stack, imported)
	assert.Equal(t, assembly.Templates["workers"].Text, st.Synth(t, other).Templates["workers"].Text)
}

func TestPublishingAnExistingNodeRole(t *testing.T) {
	app, attributes := st.App(t), terraformCluster()
	attributes.NodeRoleArn, attributes.AuthenticationMode = pathedRole, eks.AuthConfigMap
	eks.PublishCluster(st.Stack(app, "contract"), "Cluster", &eks.PublishProps{Cluster: attributes})
	template := st.Synth(t, app).Templates["contract"]
	assert.Subset(t, template.Exports(), map[string]string{"ekskit:prod:node-role-arn": pathedRole, "ekskit:prod:node-role-name": "nodes"})
	assert.Len(t, template.Resources, len(template.All("SSM::Parameter")))
}

func TestPublishingSaysWhatIsMissing(t *testing.T) {
	for _, c := range []struct {
		id   string
		edit func(*eks.PublishProps)
	}{
		{"?contract-incomplete", func(p *eks.PublishProps) { p.Cluster.ServiceCIDR = "" }},
		{"?contract-incomplete", func(p *eks.PublishProps) { p.Cluster.PublicSubnets = p.Cluster.PublicSubnets[:1] }},
		{"required", func(p *eks.PublishProps) { p.Cluster.SecurityGroupID = "" }},
		{"needs-access-entries", func(p *eks.PublishProps) { p.Cluster.AuthenticationMode = eks.AuthConfigMap }},
		{"conflicting-props", func(p *eks.PublishProps) { p.Cluster.NodeRoleArn, p.NodeRole.ExistingRoleArn = pathedRole, pathedRole }},
	} {
		app, props := st.App(t), eks.PublishProps{Cluster: terraformCluster()}
		c.edit(&props)
		eks.NewNodegroup(st.Stack(app, "workers"), "Nodes", eks.PublishCluster(st.Stack(app, "contract"), "Cluster", &props), nil)
		st.Raises(t, app, c.id)
	}
	app := st.App(t)
	eks.PublishCluster(st.Stack(app, "contract"), "Cluster", &eks.PublishProps{Cluster: terraformCluster()})
	prod(st.Stack(app, "cluster"))
	st.Refused(t, app, "already-declared")
}

func TestPublishingInAnotherRegionIsRefused(t *testing.T) {
	for region, edit := range map[string]func(*eks.ClusterAttributes){
		"us-east-1a":    func(a *eks.ClusterAttributes) { a.Endpoint, a.OIDCIssuer = "", "" },
		"us-east-1":     func(*eks.ClusterAttributes) {},
		"us-gov-west-1": func(a *eks.ClusterAttributes) { a.Endpoint = "https://0123.gr7.us-gov-west-1.eks.amazonaws.com" },
	} {
		app, attributes := st.App(t), terraformCluster()
		edit(&attributes)
		eks.PublishCluster(st.StackIn(app, "contract", account, "eu-west-1"), "Cluster", &eks.PublishProps{Cluster: attributes})
		assert.Contains(t, st.Refused(t, app, "import-mismatch"), "is in "+region+",")
	}
}
