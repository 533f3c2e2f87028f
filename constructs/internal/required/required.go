// Package required lets the packages around eks take a nil cluster without panicking.
package required

import (
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/internal/catalog"
	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/nils"
	"github.com/ekskit/ekskit/internal/text"
)

// Cluster returns cluster. For a nil or empty one it reports an error and returns a stand-in.
func Cluster(scope constructs.Construct, cluster eks.ICluster) eks.ICluster {
	if !nils.IsEmpty(cluster) {
		return cluster
	}
	site := cdkapp.At(scope)
	site.Check(check.NilCluster)
	return eks.ImportCluster(scope, "MissingCluster", &eks.ImportProps{Name: "missing-" + text.Hash(site.Path), Version: catalog.OldestStandard().String()})
}
