package nodes

import (
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/ekskit/ekskit/internal/facts"
)

// Egress is the routes that a cluster's private subnets need to reach AWS.
type Egress struct {
	facts.Place
	facts.ClusterRef
	Routes []constructs.IDependable
}
