package objects

import (
	"encoding/json"
	"strings"

	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/facts"
	"github.com/ekskit/ekskit/internal/spec"
	"github.com/ekskit/ekskit/internal/values"
)

// DeclareManifests has the rules look into the charts and manifests that a stack applies to a cluster through CDK's
// own resources. name is the cluster's name as those get it.
func DeclareManifests(site cdkapp.Site, cluster facts.ClusterRef, name string) {
	cdkapp.Once(site, cdkapp.Key("manifests", site.Stack.Path, cluster.Name), func() *facts.Manifests {
		stack := cdkapp.At(site.Stack.CDK)
		return cdkapp.Declare(stack, &facts.Manifests{ClusterRef: cluster, Read: func() []spec.KubernetesObject { return readManifests(stack, name) }})
	})
}

// installer is the properties of each of CDK's kubectl resources.
type installer struct{ ClusterName, Manifest, Values string }

func readManifests(stack cdkapp.Site, clusterName string) (found []spec.KubernetesObject) {
	cluster := resolved[string](stack, clusterName)
	for _, resource := range cdkapp.ResourcesUnder(stack.Construct) {
		if kind := *resource.CfnResourceType(); kind != "Custom::AWSCDK-EKS-KubernetesResource" && kind != "Custom::AWSCDK-EKS-HelmChart" {
			continue
		}
		site := cdkapp.At(resource)
		read := properties[installer](resource)
		if site.Stack == stack.Stack && read.ClusterName != cluster {
			continue
		}
		path := strings.TrimSuffix(site.Path, "/Resource/Default")
		for _, object := range values.Decode[[]values.Tree](json.RawMessage(read.Manifest)) {
			found = append(found, spec.KubernetesObject{Path: path, Tree: object})
		}
		if read.Values != "" {
			found = append(found, spec.KubernetesObject{Path: path, IsChart: true, Tree: values.Decode[values.Tree](json.RawMessage(read.Values))})
		}
	}
	return found
}
