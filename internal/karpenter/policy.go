package karpenter

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/ekskit/ekskit/internal/iamdoc"
)

//go:embed policy.yaml
var policySource []byte

type policyData struct {
	Generations []string
	Newest      string
	Grants      []struct{ Actions, Resources, Conditions []string }
	Events      []Event
}

var data = sync.OnceValue(func() (d policyData) {
	if err := yaml.Unmarshal(policySource, &d); err != nil {
		panic(err) // the file is compiled in
	}
	return d
})

var rangeSuffix = regexp.MustCompile(`^(.*?)(?: since ([\d.]+))?(?: before ([\d.]+))?$`)

// holds strips the range from an entry, and reports whether v lies in it.
func holds(entry string, v Version) (string, bool) {
	match := rangeSuffix.FindStringSubmatch(entry)
	return match[1], (match[2] == "" || v.AtLeast(match[2])) && (match[3] == "" || !v.AtLeast(match[3]))
}

// pick returns the entries that hold for v, without their ranges.
func pick(entries []string, v Version) (picked []string) {
	for _, entry := range entries {
		if text, ok := holds(entry, v); ok {
			picked = append(picked, text)
		}
	}
	return picked
}

// Newest is the newest minor whose policy is known.
func Newest() Version { return mustParse(data().Newest) }

// Oldest is the oldest one.
func Oldest() Version { return mustParse(data().Generations[0]) }

// Generation names the policy of a release by the first minor that had it. It is "" when the policy is not known.
func Generation(v Version) string {
	if v.minorOnly().Compare(Newest()) > 0 || v.Major == 0 && v.Minor > 37 { // 1.0 followed 0.37
		return ""
	}
	for _, first := range slices.Backward(data().Generations) {
		if v.AtLeast(first) {
			return first
		}
	}
	return ""
}

// Actions returns the actions that any generation is granted.
func Actions() (actions []string) {
	for _, grant := range data().Grants {
		for _, entry := range grant.Actions {
			action, _, _ := strings.Cut(entry, " ")
			actions = append(actions, action)
		}
	}
	return actions
}

// Scope is what a policy is about. All but ClusterName, which stands in condition keys, may be tokens.
type Scope struct{ Partition, Region, Account, ClusterName, NodeRoleArn, QueueArn string }

// Policies returns a generation's grants as two documents, because one could pass IAM's limit for a managed policy.
func Policies(generation string, s Scope) (ec2, other iamdoc.Document) {
	v := mustParse(generation)
	replacer := strings.NewReplacer("${Partition}", s.Partition, "${Region}", s.Region, "${AccountId}", s.Account,
		"${ClusterName}", s.ClusterName, "${NodeRoleArn}", s.NodeRoleArn, "${QueueArn}", s.QueueArn)
	fill := func(entries []string) (filled iamdoc.Values) {
		for _, entry := range pick(entries, v) {
			filled = append(filled, replacer.Replace(entry))
		}
		return filled
	}
	ec2, other = iamdoc.New(), iamdoc.New()
	for _, grant := range data().Grants {
		statement := iamdoc.Statement{Effect: "Allow", Action: fill(grant.Actions), Resource: fill(grant.Resources), Condition: conditionOf(fill(grant.Conditions))}
		switch {
		case len(statement.Action) == 0:
		case strings.HasPrefix(statement.Action[0], "ec2:"):
			ec2.Statement = append(ec2.Statement, statement)
		default:
			other.Statement = append(other.Statement, statement)
		}
	}
	return ec2, other
}

// conditionOf reads entries of the form "operator key value...".
func conditionOf(entries []string) iamdoc.Condition {
	condition := iamdoc.Condition{}
	for _, entry := range entries {
		words := strings.Fields(entry)
		operator, key := words[0], words[1]
		if condition[operator] == nil {
			condition[operator] = map[string]iamdoc.Values{}
		}
		condition[operator][key] = append(condition[operator][key], words[2:]...)
	}
	return condition
}

// Event is a kind of EventBridge event on which Karpenter drains a node.
type Event struct{ ID, Source, Type string }

// Events returns the events that any of the versions acts on.
func Events(versions []Version) []Event {
	var events []Event
	for _, event := range data().Events {
		for _, v := range versions {
			if text, ok := holds(event.Type, v); ok {
				events = append(events, Event{event.ID, event.Source, text})
				break
			}
		}
	}
	return events
}
