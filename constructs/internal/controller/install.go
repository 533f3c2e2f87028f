package controller

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseksv2"
	"github.com/aws/jsii-runtime-go"

	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/values"
)

// Chart is a Helm release that bears its chart's name.
type Chart struct {
	Name, Repository, Version, Namespace string
	Values                               values.Tree
}

// Install adds the release, and has CloudFormation wait until its pods are ready.
func (c Chart) Install(site cdkapp.Site, id string, cluster awseksv2.ICluster) awseksv2.HelmChart {
	props := &awseksv2.HelmChartProps{
		Cluster: cluster, Chart: &c.Name, Release: &c.Name, Repository: &c.Repository, Version: &c.Version, Namespace: &c.Namespace,
		Wait: jsii.Bool(true), Timeout: awscdk.Duration_Minutes(jsii.Number(10)),
	}
	if len(c.Values) > 0 {
		props.Values = &c.Values
	}
	return awseksv2.NewHelmChart(site.Construct, &id, props)
}

// Apply adds one Kubernetes object.
func Apply(site cdkapp.Site, id string, cluster awseksv2.ICluster, object values.Tree) awseksv2.KubernetesManifest {
	return awseksv2.NewKubernetesManifest(site.Construct, &id, &awseksv2.KubernetesManifestProps{
		Cluster: cluster, Manifest: &[]*values.Tree{&object}, Prune: jsii.Bool(false),
	})
}
