package objects

import (
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2"

	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/token"
)

// HasAssociation reports whether a site's stack may give a service account a role through a Pod Identity association.
func HasAssociation(site cdkapp.Site, serviceAccount string) bool {
	return slices.ContainsFunc(beside[awscdk.CfnResource](site), func(resource awscdk.CfnResource) bool {
		// Two of CDK's packages have a class for it, and only one of them may be imported here.
		return *resource.CfnResourceType() == "AWS::EKS::PodIdentityAssociation" &&
			!token.Differ(properties[struct{ ServiceAccount string }](resource).ServiceAccount, serviceAccount)
	})
}
