package rules_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/rules"
	"github.com/ekskit/ekskit/internal/spec"
)

func TestPolicyNamesOnEveryRoute(t *testing.T) {
	const awsPolicy = "arn:aws:iam::aws:policy/"
	for policy, says := range map[string]string{
		"AmazonS3ReadOnlyAccess": "", "AmazonEBSCSIDriverPolicy": "", awsPolicy + "service-role/AmazonEBSCSIDriverPolicy": "",
		"arn:aws:iam::111122223333:policy/AWSLoadBalancerControllerIAMPolicy": "",
		"AWSLoadBalancerControllerIAMPolicy":                                  "not known to publish",
		awsPolicy + "AWSLoadBalancerControllerIAMPolicy":                      "not known to publish",
		"AmazonS3ReadOnlyAcess":                                               "If you mean AmazonS3ReadOnlyAccess",
		awsPolicy + "AmazonEBSCSIDriverPolicy":                                "policy/service-role/AmazonEBSCSIDriverPolicy",
		"AmazonEKSClusterAdminPolicy":                                         "is an EKS access policy",
	} {
		want := map[bool]string{true: "?policy-not-aws"}[says != ""]
		for _, run := range policyRoutes(policy) {
			assert.Contains(t, raises(t, want, found(run)), says)
		}
	}
}

func policyRoutes(policy string) []func(*check.List) {
	policies := spec.Policies{Managed: list(policy)}
	return []func(*check.List){
		func(l *check.List) { rules.NodeRole(l, &spec.NodeRole{Env: here, Policies: policies}) },
		func(l *check.List) { rules.NodePolicy(l, &spec.NodePolicy{Env: here, Policies: policies}) },
		func(l *check.List) {
			rules.PodIdentity(l, &spec.PodIdentity{Env: here, Namespace: "a", ServiceAccount: "b", Policies: policies})
		},
		func(l *check.List) {
			rules.NodeRole(l, &spec.NodeRole{Env: here, Policies: spec.Policies{Refs: []spec.Object{{ID: policy}}}})
		},
		func(l *check.List) { validCluster(l, spec.Cluster{Env: here, RoleManagedPolicies: list(policy)}) },
	}
}

func TestAnotherAccountOnEveryRoute(t *testing.T) {
	for owner, foreign := range map[string]bool{account: false, "444455556666": true} {
		iam := "arn:aws:iam::" + owner
		role, policy := iam+":role/a", iam+":policy/a"
		pod := spec.PodIdentity{Env: here, Namespace: "a", ServiceAccount: "b"}
		withPod := func(edit func(*spec.PodIdentity)) spec.PodIdentity { p := pod; edit(&p); return p }
		addon := func(a spec.Addon) func(*check.List) {
			a.Env, a.Name = here, "vendor_product"
			return func(l *check.List) { rules.Addon(l, &a) }
		}
		for i, run := range append(policyRoutes(policy),
			addon(spec.Addon{ServiceAccountRoleArn: role}),
			addon(spec.Addon{PodIdentities: list(withPod(func(p *spec.PodIdentity) { p.Existing.ARN = role }))}),
			addon(spec.Addon{PodIdentities: list(withPod(func(p *spec.PodIdentity) { p.IRSA, p.Existing.ARN = true, role }))}),
			addon(spec.Addon{PodIdentities: list(withPod(func(p *spec.PodIdentity) { p.IRSA, p.OIDCProviderArn = true, iam+":oidc-provider/example.com" }))}),
			func(l *check.List) { rules.NodeRole(l, &spec.NodeRole{Env: here, PermissionsBoundary: policy}) },
			func(l *check.List) {
				rules.NodeRole(l, &spec.NodeRole{Env: here, Existing: spec.Ref{IsObject: true, ObjectARN: role}})
			},
			func(l *check.List) { validCluster(l, spec.Cluster{Env: here, ExistingRole: spec.Ref{ARN: role}}) },
			func(l *check.List) {
				rules.ClusterAttributes(l, &spec.ClusterAttributes{ClusterIdentity: prod, Env: here, NodeRoleArn: role})
			},
			func(l *check.List) {
				rules.Karpenter(l, &spec.Karpenter{Controller: spec.Controller{Env: here, Version: "1.14"}, ExistingRoleArn: role})
			},
		) {
			assert.Equal(t, map[bool]string{true: "other-account"}[foreign], strings.TrimPrefix(idsOf(t, found(run)), "?"), "route %d", i)
		}
	}
}

func TestPrincipalsAndAccessPolicies(t *testing.T) {
	const iam = "arn:aws:iam::111122223333:role/"
	for arn, want := range map[string]string{
		iam + "AWSReservedSSO_Ops_0123": "?principal-path-missing", iam + "aws-reserved/sso.amazonaws.com/eu-west-1/AWSReservedSSO_Ops_0123": "",
	} {
		raises(t, want, found(func(l *check.List) { rules.AccessEntry(l, &spec.AccessEntry{PrincipalArn: arn}) }))
		raises(t, want, found(func(l *check.List) { validCluster(l, spec.Cluster{Admins: list(arn)}) }))
	}
	for name, says := range map[string]string{
		"AmazonEKSAdminViewPolicy": "", "AdministratorAccess": "is an IAM policy", "AmazonEKSClusterPolicy": "is an IAM policy",
		"arn:aws:eks::aws:cluster-access-policy/AmazonEKSViewerPolicy": "If you mean AmazonEKSViewPolicy",
	} {
		entry := &spec.AccessEntry{PrincipalArn: iam + "Ops", Policies: []spec.AccessPolicy{{Name: name}}}
		assert.Contains(t, raises(t, map[bool]string{true: "?access-policy-unknown"}[says != ""], found(func(l *check.List) { rules.AccessEntry(l, entry) })), says)
	}
}

// validCluster judges a cluster that has nothing wrong with it but what c holds.
func validCluster(l *check.List, c spec.Cluster) {
	c.ClusterIdentity, c.Admins = prod, append(c.Admins, "arn:aws:iam::"+account+":role/Admin")
	core := spec.CoreAddon{Addon: spec.Addon{Name: "kube-proxy"}}
	c.CoreAddons = spec.CoreAddons{VpcCNI: core, KubeProxy: core, PodIdentityAgent: core}
	c.Auto.NodeRole.Env = c.Env
	rules.Cluster(l, &c)
}
