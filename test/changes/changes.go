// Package changes tells what a change to CloudFormation templates will do to a live EKS cluster.
//
// It works on any JSON or YAML templates, not only this library's, and needs neither Node nor an AWS account. It
// follows references within a stack and through exports, SSM parameters, stack outputs and nested stacks, so it also
// sees the change to a nodegroup whose own template stays the same.
//
//	findings, err := changes.Compare("deployed/cdk.out", "cdk.out")
//
// It fails closed: a change that a cluster, its nodes or its controllers depend on is known to be harmless, or gets a
// finding. It compares templates, and cannot see drift or the stacks of apps that it is not given.
package changes

import (
	"github.com/ekskit/ekskit/internal/hazards"
)

// Severity is how bad a finding is. Higher is worse, and later releases may add levels between these.
type Severity int

// The severities.
const (
	// Warning is a change that deploys, but ends nodes, carries a risk, or is one that no rule judges.
	Warning Severity = 100
	// Fails is a change that CloudFormation or EKS refuses, or accepts and does not carry out.
	Fails Severity = 200
	// Outage is a change that deploys and then breaks the cluster or deletes data.
	Outage Severity = 300
)

func (s Severity) String() string { return hazards.Severity(s).String() }

// Stake is what a finding puts at risk. Later releases may add more.
type Stake string

// The stakes.
const (
	StakeCluster   Stake = "cluster"
	StakeNodes     Stake = "nodes"
	StakeNetwork   Stake = "network"
	StakeAccess    Stake = "access" // of people and nodes to the cluster, or of nodes and pods to AWS
	StakeStorage   Stake = "storage"
	StakeWorkloads Stake = "workloads" // what add-ons, charts and manifests install
	StakeLogs      Stake = "logs"
	StakeDeploy    Stake = "deploy" // the deploy fails, and what runs is unharmed
)

// Finding is one consequence of a change.
type Finding struct {
	// ID names the kind of finding, such as nodegroup-replaced. It stays the same between releases.
	ID       string
	Severity Severity
	// Stack is the stack's path in its app, and Resource the logical id of a resource or output.
	Stack, Resource string
	// Cause says what changes and what follows from it.
	Cause string
	// Steps is the safe sequence of deploys.
	Steps string
	// AtStake is what you lose, or may lose, if you deploy the change as it is.
	AtStake Stake
}

// Blocks reports whether the change will fail or cause an outage.
func (f Finding) Blocks() bool { return f.Severity >= Fails }

func (f Finding) String() string {
	return hazards.Finding{ID: f.ID, Severity: hazards.Severity(f.Severity), Stack: f.Stack, Resource: f.Resource, Cause: f.Cause, Steps: f.Steps, AtStake: hazards.Stake(f.AtStake)}.String()
}

// Compare returns what deploying the templates in the folder after does to the stacks deployed from before,
// worst first. Each folder is a cdk.out, a snapshot folder, or holds templates or such folders at any depth.
// A template is JSON, YAML, or the output of aws cloudformation get-template, in a file named after its stack.
// Before and after may also be two files, which are then one stack.
func Compare(before, after string) ([]Finding, error) {
	old, updated, err := load(before, after)
	if err != nil {
		return nil, err
	}
	found, err := hazards.Find(old, updated)
	if err != nil {
		return nil, err
	}
	var findings []Finding
	for _, f := range found {
		findings = append(findings, Finding{f.ID, Severity(f.Severity), f.Stack, f.Resource, f.Cause, f.Steps, Stake(f.AtStake)})
	}
	return findings, nil
}
