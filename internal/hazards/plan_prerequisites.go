package hazards

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/cfn"
	"github.com/ekskit/ekskit/internal/iamdoc"
	"github.com/ekskit/ekskit/internal/live"
)

var entriesRefusedRule = declareForPlan("access-entries-off", "Fails", theDeploy, "An access entry is created on a cluster that has only `aws-auth`")

// prerequisites judges what new resources take for granted, and another tool or the account must have provided.
func (p *plan) prerequisites() {
	for _, r := range p.created(entryKind) {
		if cluster := r.cluster(); cluster != nil && cluster.updates(authenticationPath) {
			p.entryAtTheSwitch(r)
			continue
		}
		p.withCluster(r, "the authentication mode for "+r.String(), func(name string, cluster *live.Cluster) {
			if cluster.OnlyAWSAuth {
				p.report(entriesRefusedRule, Fails, r.place, fmt.Sprintf("The cluster %s has the authentication mode CONFIG_MAP, and so takes no access entry.", name),
					"Move the cluster to API_AND_CONFIG_MAP first, or state its AuthenticationMode and map the role in aws-auth.")
			}
		})
	}
	// A provider's ARN cannot be told from its resource, so one that this deploy creates may be the one.
	if len(p.created(oidcProviderKind))+len(p.created("Custom::AWSCDKOpenIdConnectProvider")) == 0 {
		for _, r := range p.own(roleKind) {
			p.trustedProviders(r)
		}
	}
	if len(p.created("AWS::IAM::ServiceLinkedRole")) == 0 {
		for _, r := range p.own(manifestKind) {
			p.spotRole(r)
		}
	}
}

// entryAtTheSwitch goes by a maintainer's word in containers-roadmap issue 185.
func (p *plan) entryAtTheSwitch(r *resource) {
	if group := r.computeWithSameAccess(); group != nil && r.cluster().stays() && !r.cluster().counterpart.takesEntries() {
		p.report(accessEntryExistsRule, Fails, r.place, fmt.Sprintf("When the cluster begins to take access entries, EKS creates one for this role, because of %s.", group.title()),
			"Deploy the authentication mode alone. Then leave the entry out, or adopt it with `cdk import`.")
	}
}

func (p *plan) trustedProviders(r *resource) {
	for _, written := range r.document(trustPath).Get("Statement.*.Principal.Federated").Strings() {
		arn, _ := iamdoc.ParseARN(p.literal(written))
		if !r.updates(trustPath) || arn.Account != p.Account.ID || !strings.HasPrefix(arn.Resource, "oidc-provider/oidc.eks") {
			continue
		}
		ask(p, "the OIDC provider "+arn.String(), p.Account.HasOIDCProvider, arn.String(), func(exists bool) {
			if !exists {
				p.reportFor(access, resourceMissingRule, Fails, r.place, fmt.Sprintf("The role trusts %s, which does not exist, so its pods get no credentials.", arn),
					"Create the cluster's OIDC provider first, or use Pod Identity.")
			}
		})
	}
}

// spotRole is for Karpenter, which unlike Auto Scaling may not create the service-linked role for Spot.
func (p *plan) spotRole(r *resource) {
	const name = "AWSServiceRoleForEC2Spot"
	asksForSpot := func(r *resource) bool {
		return r != nil && slices.ContainsFunc(r.objects(), func(o *object) bool {
			return o.isPool() && o.Get("spec.template.spec.nodeClassRef.group").String() != "eks.amazonaws.com" &&
				slices.ContainsFunc(o.Get("spec.template.spec.requirements.*.values").Possible(), cfn.TextOf("spot").Equal)
		})
	}
	if !asksForSpot(r) || asksForSpot(r.counterpart) {
		return
	}
	ask(p, "the role "+name, p.Account.Role, name, func(role *live.Role) {
		if role == nil {
			p.reportFor(nodes, resourceMissingRule, Warning, r.place, "The pool asks for Spot instances, and the account lacks the role "+name+", so Karpenter can launch none.",
				"Run `aws iam create-service-linked-role --aws-service-name spot.amazonaws.com` once.")
		}
	})
}
