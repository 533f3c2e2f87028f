package eks

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/jsii-runtime-go"

	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/contract"
	"github.com/ekskit/ekskit/internal/iamdoc"
	"github.com/ekskit/ekskit/internal/token"
	"github.com/ekskit/ekskit/internal/values"
)

// trustPolicy admits one service account of one cluster. EKS sends the three tags with each Pod Identity session.
//
// Policy compared with eksctl-io/eksctl v0.230.0.
func (p PodIdentityProps) trustPolicy(site cdkapp.Site, cluster *clusterView) values.Tree {
	if p.usesIRSA() {
		if p.OIDCProviderArn == "" {
			p.OIDCProviderArn = cluster.OIDCProviderArn(site.Construct)
		}
		return p.webIdentityTrust(site)
	}
	trust := iamdoc.Trust(iamdoc.Values{"pods.eks.amazonaws.com"}, "sts:AssumeRole", "sts:TagSession")
	trust.Condition = iamdoc.Condition{"StringEquals": {
		"aws:RequestTag/eks-cluster-arn":            {cluster.feed.read(site, contract.ClusterARN)},
		"aws:RequestTag/kubernetes-namespace":       {p.Namespace},
		"aws:RequestTag/kubernetes-service-account": {p.ServiceAccount},
	}}
	return values.Of(iamdoc.New(trust))
}

func (p PodIdentityProps) webIdentityTrust(site cdkapp.Site) values.Tree {
	issuer := site.After(p.OIDCProviderArn, ":oidc-provider/")
	claims := values.Tree{issuer + ":aud": "sts.amazonaws.com", issuer + ":sub": "system:serviceaccount:" + p.Namespace + ":" + p.ServiceAccount}
	condition := values.Tree{"StringEquals": claims}
	if token.In(issuer) { // CloudFormation cannot compute a key by itself
		condition["StringEquals"] = awscdk.NewCfnJson(site.Construct, jsii.String("Claims"), &awscdk.CfnJsonProps{Value: claims})
	}
	return values.Tree{"Version": iamdoc.Version, "Statement": []values.Tree{{
		"Effect": "Allow", "Action": "sts:AssumeRoleWithWebIdentity", "Principal": values.Tree{"Federated": p.OIDCProviderArn}, "Condition": condition,
	}}}
}
