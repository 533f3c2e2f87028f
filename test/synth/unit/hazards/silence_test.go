package hazards_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/internal/assembly"
	"github.com/ekskit/ekskit/internal/cfnspec"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/hazards"
	"github.com/ekskit/ekskit/internal/values"
)

// The tests here know what a cluster depends on from how their apps are built, and not from the comparison.

func pick[T any](random *rand.Rand, among []T) T { return among[random.IntN(len(among))] }

func resourcesOf(s assembly.Stack) values.Tree { return assembly.Object(s.Template["Resources"]) }

func propertiesOf(entry any) values.Tree {
	if assembly.Object(entry)["Properties"] == nil {
		assembly.Object(entry)["Properties"] = values.Tree{}
	}
	return assembly.Object(assembly.Object(entry)["Properties"])
}

func typeOf(entry any) string { return assembly.Object(entry)["Type"].(string) }

// rewritten returns a deep copy of a stack, after an edit to its text.
func rewritten(t *testing.T, s assembly.Stack, edit func(string) string) assembly.Stack {
	t.Helper()
	raw, err := json.Marshal(s.Template)
	require.NoError(t, err)
	s.Template = nil
	require.NoError(t, json.Unmarshal([]byte(edit(string(raw))), &s.Template))
	return s
}

// remove deletes a resource, and what refers to it in its stack, as its author would have to.
func remove(t *testing.T, s assembly.Stack, id string) {
	t.Helper()
	delete(resourcesOf(s), id)
	for _, other := range check.SortedKeys(resourcesOf(s)) {
		if entry := resourcesOf(s)[other]; entry != nil && strings.Contains(fmt.Sprint(propertiesOf(entry)), id) {
			remove(t, s, other)
		}
	}
}

// harm deletes or replaces one resource in a random way. It returns the new stacks, and what it did.
func harm(t *testing.T, random *rand.Rand, before []assembly.Stack, at int, id string) ([]assembly.Stack, string) {
	t.Helper()
	after := slices.Clone(before)
	s := rewritten(t, before[at], strings.Clone)
	createOnly := slices.DeleteFunc(slices.Clone(cfnspec.Of(typeOf(resourcesOf(s)[id])).CreateOnly), func(path string) bool { return strings.Contains(path, ".") })
	way := pick(random, []string{"deleted", "switched off", "renamed", "replaced"})
	// CloudFormation attaches a managed policy's successor before it detaches the old one, so no permission is lost.
	if way == "replaced" && len(createOnly) == 0 || typeOf(resourcesOf(s)[id]) == "AWS::IAM::ManagedPolicy" {
		way = "deleted"
	}
	switch way {
	case "deleted":
		remove(t, s, id)
	case "switched off":
		section(&s, "Conditions")["Off"] = values.Tree{"Fn::Equals": []any{"a", "b"}}
		assembly.Object(resourcesOf(s)[id])["Condition"] = "Off"
	case "renamed":
		s = rewritten(t, s, func(text string) string { return regexp.MustCompile(`\b`+id+`\b`).ReplaceAllString(text, id+"Moved") })
	default:
		property := pick(random, createOnly)
		propertiesOf(resourcesOf(s)[id])[property], way = "another", "replaced through "+property
	}
	// An everyday edit beside it must hide nothing.
	for _, other := range check.SortedKeys(resourcesOf(s)) {
		if entry := resourcesOf(s)[other]; random.IntN(4) == 0 && typeOf(entry) == "AWS::IAM::Role" {
			propertiesOf(entry)["Description"] = "edited"
		}
	}
	after[at] = s
	return after, fmt.Sprintf("%s of %s is %s", id, s.Path, way)
}

func requireFinding(t *testing.T, before, after []assembly.Stack, what string) {
	t.Helper()
	findings, err := hazards.Find(before, after)
	require.NoError(t, err, what)
	// A warning that an export changes says nothing about the cluster.
	assert.True(t, slices.ContainsFunc(findings, func(f hazards.Finding) bool { return f.AtStake != "deploy" || f.Severity >= hazards.Fails }), "%s: %v", what, findings)
	for _, f := range findings {
		assert.NotEmpty(t, f.AtStake, f)
		assert.NotContains(t, f.String(), "%!")
		assert.Equal(t, strings.ToValidUTF8(f.String(), ""), strings.Map(func(r rune) rune { return min(r, '~') }, f.String()), "a placeholder shows")
	}
}

// notNeeded matches flow logs, and the functions that run kubectl or compute a value during a deploy.
var notNeeded = regexp.MustCompile(`Flows|Kubectl|AWSCDKCfnUtils`)

func TestNoLossInAPlatformIsSilent(t *testing.T) {
	stored := storedStacks(t)
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 1))
		prefix := pick(random, []string{"plain/", "live/wide/"})
		before := slices.DeleteFunc(slices.Clone(stored), func(s assembly.Stack) bool { return !strings.HasPrefix(s.Path, prefix) })
		require.Len(t, before, 4)
		type target struct {
			stack int
			id    string
		}
		var targets []target
		for i, s := range before {
			for _, id := range check.SortedKeys(resourcesOf(s)) {
				// A parameter matters only through those who read it, and the patches of Karpenter's CRDs only when they run.
				if entry := resourcesOf(s)[id]; !notNeeded.MatchString(id) && typeOf(entry) != "AWS::SSM::Parameter" && typeOf(entry) != "Custom::AWSCDK-EKS-KubernetesPatch" {
					targets = append(targets, target{i, id})
				}
			}
		}
		chosen := pick(random, targets)
		after, what := harm(t, random, before, chosen.stack, chosen.id)
		requireFinding(t, before, after, fmt.Sprintf("seed %d: %s", seed, what))
	}
}

// A route carries a value from the stack of a producer to that of its reader, and returns the reader's expression.
type route func(name string, value any, producer, reader *assembly.Stack) any

func section(s *assembly.Stack, name string) values.Tree {
	if s.Template[name] == nil {
		s.Template[name] = values.Tree{}
	}
	return assembly.Object(s.Template[name])
}

func publishInSSM(name string, value any, producer *assembly.Stack) {
	section(producer, "Resources")["Stored"+name] = values.Tree{"Type": "AWS::SSM::Parameter", "Properties": values.Tree{"Name": "/" + name, "Value": value}}
}

var routes = []route{
	func(name string, value any, producer, _ *assembly.Stack) any {
		section(producer, "Outputs")[name] = values.Tree{"Value": value, "Export": values.Tree{"Name": name}}
		return values.Tree{"Fn::ImportValue": name}
	},
	func(name string, value any, producer, _ *assembly.Stack) any {
		section(producer, "Outputs")[name] = values.Tree{"Value": value}
		return values.Tree{"Fn::GetStackOutput": values.Tree{"StackName": producer.Name, "OutputName": name}}
	},
	func(name string, value any, producer, reader *assembly.Stack) any {
		publishInSSM(name, value, producer)
		section(reader, "Parameters")[name] = values.Tree{"Type": "AWS::SSM::Parameter::Value<String>", "Default": "/" + name}
		return values.Tree{"Ref": name}
	},
	func(name string, value any, producer, _ *assembly.Stack) any {
		publishInSSM(name, value, producer)
		return "{{resolve:ssm:/" + name + "}}"
	},
	func(name string, value any, producer, reader *assembly.Stack) any {
		producer.Parent, producer.Path = reader.Path, reader.Path+"/Nest"+name
		section(reader, "Resources")["Nest"+name] = values.Tree{"Type": "AWS::CloudFormation::Stack"}
		section(producer, "Outputs")[name] = values.Tree{"Value": value}
		return values.Tree{"Fn::GetAtt": []any{"Nest" + name, "Outputs." + name}}
	},
}

func disguised(random *rand.Rand, value any, s *assembly.Stack) any {
	section(s, "Conditions")["Open"] = values.Tree{"Fn::Equals": []any{values.Tree{"Ref": "AWS::AccountId"}, "1"}}
	return pick(random, []any{
		value, []any{value}, values.Tree{"Fn::Join": []any{"-", []any{"a", value}}}, values.Tree{"Fn::Sub": []any{"a${v}", values.Tree{"v": value}}},
		values.Tree{"Fn::Select": []any{1.0, values.Tree{"Fn::Split": []any{"/", value}}}}, values.Tree{"Fn::If": []any{"Open", "a", value}},
	})
}

func TestNoLossAlongAChainOfReferencesIsSilent(t *testing.T) {
	roots := []string{"AWS::EKS::Cluster", "AWS::EKS::Nodegroup", "AWS::EKS::Addon", "AWS::EKS::FargateProfile", "AWS::EKS::PodIdentityAssociation", "Custom::AWSCDK-EKS-HelmChart"}
	kinds := []string{
		"AWS::EC2::Subnet", "AWS::EC2::LaunchTemplate", "AWS::IAM::Role", "AWS::Logs::LogGroup", "AWS::EC2::SecurityGroup", "AWS::EC2::PlacementGroup", "AWS::KMS::Key", "AWS::EFS::FileSystem",
		"AWS::SQS::Queue", "AWS::S3::Bucket", "AWS::RDS::DBCluster", "AWS::Unheard::Of", "Custom::Own",
	}
	for seed := range uint64(1000) {
		random := rand.New(rand.NewPCG(seed, 2))
		newStack := func(i int) assembly.Stack {
			return assembly.Stack{Info: assembly.Info{Path: fmt.Sprint("s", i), Name: fmt.Sprint("s", i)}, Template: values.Tree{}}
		}
		stacks, user := []assembly.Stack{newStack(0)}, values.Tree{"Type": pick(random, roots)}
		section(&stacks[0], "Resources")["Root"] = user
		var places []int
		for i := range 1 + random.IntN(4) {
			id, reader := fmt.Sprint("Link", i), len(stacks)-1
			value := pick(random, []any{values.Tree{"Ref": id}, values.Tree{"Fn::GetAtt": []any{id, "Arn"}}})
			if random.IntN(3) > 0 {
				stacks = append(stacks, newStack(i+1))
				value = pick(random, routes)(fmt.Sprint("Value", i), value, &stacks[reader+1], &stacks[reader])
			}
			propertiesOf(user)["Setting"] = disguised(random, value, &stacks[reader])
			user, places = values.Tree{"Type": pick(random, kinds)}, append(places, len(stacks)-1)
			section(&stacks[len(stacks)-1], "Resources")[id] = user
		}
		unchanged, err := hazards.Find(stacks, stacks)
		require.NoError(t, err)
		require.Empty(t, unchanged, "seed %d", seed)

		link := random.IntN(len(places))
		after, what := harm(t, random, stacks, places[link], fmt.Sprint("Link", link))
		requireFinding(t, stacks, after, fmt.Sprintf("seed %d: %s", seed, what))
	}
}

func TestTheDataHasEveryTypeThatTheLibraryWrites(t *testing.T) {
	for _, s := range storedStacks(t) {
		for _, entry := range resourcesOf(s) {
			assert.True(t, cfnspec.Of(typeOf(entry)).Known || strings.HasPrefix(typeOf(entry), "Custom::"), "add the service of %s to the generator", typeOf(entry))
		}
	}
}

// storedStacks are those of the program that sets every prop, and leaves each at its default somewhere too.
func storedStacks(t *testing.T) (stacks []assembly.Stack) {
	t.Helper()
	files, err := filepath.Glob(filepath.Join("..", "..", "..", "release", "testdata", "stored", "*.json"))
	require.NoError(t, err)
	for _, file := range files {
		stack, err := assembly.ReadTemplate(file)
		require.NoError(t, err)
		stacks = append(stacks, stack)
	}
	return stacks
}
