package controller

import (
	"encoding/json"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseksv2"
	"github.com/aws/jsii-runtime-go"

	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/values"
)

// Chart is a Helm release that bears its chart's name.
type Chart struct {
	Name, Repository, Version, Namespace string
	Values                               values.Tree
}

// Install adds the release, and has CloudFormation wait until its pods are ready.
func (c Chart) Install(site cdkapp.Site, id string, cluster awseksv2.ICluster) awseksv2.HelmChart {
	c.Values = withoutBlanks(site, "ExtraHelmValues", c.Values)
	props := &awseksv2.HelmChartProps{
		Cluster: cluster, Chart: &c.Name, Release: &c.Name, Repository: &c.Repository, Version: &c.Version, Namespace: &c.Namespace,
		Wait: jsii.Bool(true), Timeout: awscdk.Duration_Minutes(jsii.Number(10)),
	}
	exact := lostInJavaScript(c.Values)
	if len(c.Values) > 0 && !exact {
		props.Values = &c.Values
	}
	site.Check(c.checkCharacters)
	chart := awseksv2.NewHelmChart(site.Construct, &id, props)
	if exact {
		setJSON(site, chart, "Values", c.Values)
	}
	return chart
}

// checkCharacters knows that CDK's handler writes the values with Python's json.dumps, which escapes a character
// beyond U+FFFF as a surrogate pair. Helm 3.19 and 4.2 refuse those.
func (c Chart) checkCharacters(l *check.List) {
	encoded, _ := json.Marshal(c.Values) // a tree holds only what JSON can
	for _, character := range string(encoded) {
		if character > 0xffff {
			l.Report(check.ValueUnreadable, "ExtraHelmValues", "CDK passes %#U on in a form that Helm cannot read, so the install would fail. Remove it.", character)
			return
		}
	}
}

// Apply adds one Kubernetes object.
func Apply(site cdkapp.Site, id string, cluster awseksv2.ICluster, object values.Tree) awseksv2.KubernetesManifest {
	object = withoutBlanks(site, id, object)
	props := &awseksv2.KubernetesManifestProps{Cluster: cluster, Manifest: &[]*values.Tree{}, Prune: jsii.Bool(false)}
	exact := lostInJavaScript(object)
	if !exact {
		props.Manifest = &[]*values.Tree{&object}
	}
	manifest := awseksv2.NewKubernetesManifest(site.Construct, &id, props)
	if exact {
		setJSON(site, manifest, "Manifest", []any{object})
	}
	return manifest
}

// withoutBlanks keeps what deployed stacks have. Passed on as null, a blank key would delete a whole section of a
// chart's defaults, without which many charts do not render.
func withoutBlanks(site cdkapp.Site, field string, tree values.Tree) values.Tree {
	kept, blanks := values.WithoutBlanks(tree)
	if len(blanks) > 0 {
		site.Check(func(l *check.List) {
			l.Report(check.YAMLAmbiguous, field, "nothing follows %.200s, which is left out and not passed on as null. Remove the key, or write null after it.", strings.Join(blanks, ", "))
		})
	}
	return kept
}
