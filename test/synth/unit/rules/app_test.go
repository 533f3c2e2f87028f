package rules_test

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ekskit/ekskit/internal/catalog"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/facts"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/rules"
	"github.com/ekskit/ekskit/internal/spec"
)

// app is the facts of an app whose stack "cluster" creates the cluster prod, with an admin and the Pod Identity agent.
type app struct {
	facts   facts.App
	stacks  map[string]*facts.Stack
	cluster facts.ClusterRef
	count   int
}

func newApp(edits ...func(*facts.Cluster)) *app {
	a := &app{stacks: map[string]*facts.Stack{}}
	cluster := &facts.Cluster{ClusterIdentity: prod, VPC: "cluster/Vpc", DiscoveryTags: true}
	for _, edit := range edits {
		edit(cluster)
	}
	a.cluster = facts.ClusterRef{Name: prod.Name, Known: facts.Declare(a.at("cluster"), cluster)}
	a.admit("cluster", "arn:aws:iam::111122223333:role/Admin")
	return a
}

// at returns a new place in a stack. Stacks deploy in the order in which they are first named.
func (a *app) at(stack string) facts.Place {
	if a.stacks[stack] == nil {
		earlier := map[string]bool{}
		for name := range a.stacks {
			earlier[name] = true
		}
		a.stacks[stack] = &facts.Stack{Path: stack, Deployed: stack, Dependencies: func() map[string]bool { return earlier }}
	}
	a.count++
	return a.facts.At(a.stacks[stack], fmt.Sprint(stack, "/", a.count))
}

func (a *app) admit(stack, arn string) {
	facts.Declare(a.at(stack), &facts.Access{AccessKey: facts.AccessKey{Cluster: prod.Name, Principal: facts.Role{ARN: arn}}})
}

func (a *app) compute(stack string, compute facts.Compute) {
	compute.ClusterRef = a.cluster
	facts.Declare(a.at(stack), &compute)
}

func (a *app) addon(stack, name, configuration string) {
	record, at := catalog.Find(name), a.at(stack)
	facts.Declare(at, &facts.Addon{Cluster: a.cluster, Record: record, Settings: tree(configuration)})
	if record.Runs != catalog.DaemonSets {
		facts.Declare(at, &facts.Workload{ClusterRef: a.cluster, Certain: true, Pods: facts.PodsOf(record, tree(configuration))})
	}
}

func (a *app) judge() (findings []check.Finding) {
	for _, verdict := range rules.App(&a.facts) {
		findings = append(findings, verdict.Findings...)
	}
	return findings
}

func TestEveryKindOfComputeCountsAlike(t *testing.T) {
	critical := []kube.Taint{{Key: "CriticalAddonsOnly", Value: "true", Effect: "NoSchedule"}}
	for _, kind := range list(facts.ManagedNodegroup, facts.KarpenterPool, facts.External) {
		for _, test := range []struct {
			compute                    facts.Compute
			addon, configuration, want string
		}{
			{facts.Compute{Nodes: 1}, "cert-manager", "", ""},
			{facts.Compute{Nodes: 0}, "cert-manager", "", "?may-need-nodes"},
			{facts.Compute{Nodes: 1, Taints: critical}, "kube-state-metrics", "", "?may-need-nodes"},
			{facts.Compute{Nodes: 1, Taints: critical}, "kube-state-metrics", "tolerations: [{key: CriticalAddonsOnly, operator: Exists}]", ""},
			{facts.Compute{Nodes: 1, Taints: critical}, catalog.CoreDNS, "", ""},
			{facts.Compute{Nodes: 1, Taints: critical}, catalog.CoreDNS, "tolerations: [{key: other}]", "?may-need-nodes"},
			{facts.Compute{Nodes: 1, Taints: []kube.Taint{{Key: "a", Effect: "PreferNoSchedule"}}}, "cert-manager", "", ""},
			{facts.Compute{Nodes: 1, Namespaces: list("kube-*")}, catalog.CoreDNS, "", ""},
			{facts.Compute{Nodes: 1, Namespaces: list("kube-*")}, "cert-manager", "", "?may-need-nodes"},
			{facts.Compute{Nodes: 1, Windows: true}, catalog.CoreDNS, "", "?may-need-nodes ?windows-needs-linux ?windows-not-enabled"},
		} {
			a := newApp()
			test.compute.Kind = kind
			a.compute("nodes", test.compute)
			a.addon("addons", test.addon, test.configuration)
			raises(t, test.want, a.judge())
		}
	}
}

func TestComputeMustComeFirst(t *testing.T) {
	a := newApp()
	a.addon("cluster", catalog.CoreDNS, "")
	a.compute("later", facts.Compute{Nodes: 2})
	raises(t, "?needs-nodes", a.judge())
	a.compute("later", facts.Compute{Kind: facts.External, Nodes: 1, Running: true})
	raises(t, "", a.judge())

	a = newApp()
	a.addon("addons", catalog.CoreDNS, "")
	a.compute("addons", facts.Compute{Kind: facts.KarpenterPool, Nodes: facts.Unlimited})
	assert.Contains(t, raises(t, "?may-need-nodes", a.judge()), "Move it to a stacks.AddonsStack")
	facts.Declare(a.at("addons"), &facts.WaitingStack{ClusterRef: a.cluster})
	assert.NotContains(t, raises(t, "?may-need-nodes", a.judge()), "AddonsStack")
}

func TestExternalComputeCanBringTheAgent(t *testing.T) {
	for source, want := range map[facts.ClusterSource]string{facts.Created: "?agent-missing", facts.CreatedByCDK: "?agent-unseen"} {
		a := newApp(func(c *facts.Cluster) { c.Source = source })
		facts.Declare(a.at("apps"), &facts.PodIdentity{Cluster: a.cluster, Namespace: "apps", ServiceAccount: "web"})
		a.compute("apps", facts.Compute{Kind: facts.External, Nodes: 1})
		a.compute("apps", facts.Compute{Kind: facts.External, Nodes: 1, HasPodIdentityAgent: true, Namespaces: list("other")})
		raises(t, want, a.judge())
		a.compute("apps", facts.Compute{Kind: facts.External, Nodes: 1, HasPodIdentityAgent: true})
		raises(t, "", a.judge())
	}
}

func TestCreatorAlreadyHasAnEntry(t *testing.T) {
	for creatorIsAdmin, want := range map[bool]string{true: "?entry-may-exist", false: ""} {
		a := newApp(func(c *facts.Cluster) { c.CreatorIsAdmin = creatorIsAdmin })
		a.admit("people", "arn:aws:iam::111122223333:role/cdk-hnb659fds-cfn-exec-role-111122223333-eu-west-1")
		raises(t, want, a.judge())
	}
}

func TestALiteralRoleIsOneAcrossRegions(t *testing.T) {
	for role, want := range map[facts.Role]string{
		{ARN: "arn:aws:iam::111122223333:role/nodes"}: "?managed-policy-count", {Node: facts.NodeRoleName{Cluster: "prod"}}: "",
	} {
		a := newApp()
		for i := range 12 {
			at := a.at(list("eu-west-1", "us-east-2")[i%2])
			at.Stack.Env = spec.Env{Account: account, Region: at.Stack.Path}
			facts.Declare(at, &facts.Policy{Role: role, Managed: strconv.Itoa(i), Quota: func() string { return "" }})
		}
		raises(t, want, a.judge())
	}
}
