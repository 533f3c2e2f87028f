package stacks

import (
	"fmt"
	"reflect"
	"regexp"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/findings"
	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/nils"
	"github.com/ekskit/ekskit/internal/rules"
	"github.com/ekskit/ekskit/internal/text"
	"github.com/ekskit/ekskit/internal/token"
)

var stackNamePattern = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9-]{0,127}$`)

// initStack makes the CDK stack behind stack. A name on which CDK would panic is reported with the other problems.
func initStack(stack awscdk.Stack, scope constructs.Construct, id string, props awscdk.StackProps, checkProps func(*check.List)) {
	name := id
	if props.StackName != nil {
		name = *props.StackName
	} else if !nils.Is(scope) && cdkapp.At(scope).Path != "" {
		name = "prefix-" + text.Cut(id, 100) // CDK prefixes the name, and shortens the result
	}
	valid := stackNamePattern.MatchString(name) && id != ""
	if !valid {
		props.StackName = jsii.String("invalid-" + text.Hash(id, name))
	}
	cdkapp.InitStack(stack, scope, id, &props).Check(func(l *check.List) {
		if !valid && !token.IsPlaceholder(name) {
			l.Report(rules.StackName, "", "CloudFormation refuses %q in a stack's name. Use up to 128 letters, digits and hyphens, beginning with a letter, as the id or as StackName.", strings.TrimPrefix(name, "prefix-"))
		}
		checkProps(l)
	})
}

// checkIDs refuses the map keys that cannot be construct ids.
func checkIDs[V any](l *check.List, field string, entries map[string]V) {
	for _, id := range check.SortedKeys(entries) {
		if !usableID(id) && !token.IsPlaceholder(id) {
			l.Report(rules.ConstructID, check.Key(field, id), "this key names a construct. Use letters, digits, '-', '_' and '.', beginning with a letter or digit, other than Default and Resource.")
		}
	}
}

var idPattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]*$`)

// CDK leaves Default and Resource out of logical ids.
func usableID(id string) bool {
	return idPattern.MatchString(id) && id != "Default" && id != "Resource"
}

type validated interface{ Findings() []findings.Finding }

// validateEach adds the findings about the values of a map.
func validateEach[V validated](l *check.List, field string, entries map[string]V) {
	for _, id := range check.SortedKeys(entries) {
		check.AddPublic(l.In(check.Key(field, id)), entries[id].Findings())
	}
}

func validateOptional[V validated](l *check.List, field string, props *V) {
	if props != nil {
		check.AddPublic(l.In(field), (*props).Findings())
	}
}

// group keeps the keys of one map from meeting other construct ids.
func group(scope constructs.Construct, id string) constructs.Construct {
	return constructs.NewConstruct(scope, &id)
}

// makeEach makes a construct for each usable key of a map.
func makeEach[P, C any](scope constructs.Construct, cluster eks.ICluster, entries map[string]P, create func(constructs.Construct, string, eks.ICluster, *P) C) map[string]C {
	made := map[string]C{}
	for _, key := range check.SortedKeys(entries) {
		if usableID(key) {
			made[key] = create(scope, key, cluster, new(entries[key]))
		}
	}
	return made
}

// present explains a method call on nil, which is what a platform returns for a stack that it lacks.
func present[S any](stack *S) *S {
	if stack == nil {
		panic(fmt.Errorf("ekskit: this %s is nil. A platform has one only if its props ask for it: check them, and the key", reflect.TypeFor[S]().Name()))
	}
	return stack
}
