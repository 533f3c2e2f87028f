package hazards

import (
	"cmp"
	"fmt"
	"strings"
)

// Severity is how bad a finding is. Higher is worse.
type Severity int

// The severities. Package changes has the same numbers.
const (
	Warning Severity = (iota + 1) * 100
	Fails
	Outage
	// NotChecked is for a plan that could not read something. It blocks, since what was not read may be of any severity.
	NotChecked Severity = 150
)

func (s Severity) String() string {
	return cmp.Or(map[Severity]string{Warning: "WARNING", NotChecked: "NOT CHECKED", Fails: "FAILS", Outage: "OUTAGE"}[s], "NONE")
}

// Stake is what a finding puts at risk. Package changes has the same words.
type Stake string

const (
	theCluster Stake = "cluster"
	nodes      Stake = "nodes"
	network    Stake = "network"
	access     Stake = "access"
	storage    Stake = "storage"
	workloads  Stake = "workloads"
	logs       Stake = "logs"
	theDeploy  Stake = "deploy"
	// varies marks a rule whose findings take the stake of their resource.
	varies Stake = ""
)

// Finding is one consequence of a change.
type Finding struct {
	ID              string
	Severity        Severity
	Stack, Resource string
	Cause, Steps    string
	AtStake         Stake
}

func (f Finding) String() string {
	stake := ""
	if f.AtStake != theDeploy && f.AtStake != varies {
		stake = fmt.Sprintf("\n  At stake: %s", f.AtStake)
	}
	return fmt.Sprintf("%s %s [%s]\n  %s%s\n  Safe way: %s", f.Severity, strings.TrimSpace(f.Stack+" "+f.Resource), f.ID, f.Cause, stake, f.Steps)
}
