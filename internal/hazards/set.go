package hazards

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/assembly"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/values"
)

// set is the stacks of one side of a comparison.
type set struct {
	stacks []*stack
	byPath map[string]*stack
	byKind map[string][]*resource
	other  *set

	exports    map[string][]output // by export name
	parameters map[string][]*resource
}

type stack struct {
	assembly.Stack
	set         *set
	resources   []*resource
	byID        map[string]*resource
	key         string // the same on both sides for one deployed stack
	counterpart *stack
	resolving   map[string]bool // guards against references that go in a circle
}

type resource struct {
	place
	kind       string
	legacy     bool // a cluster that is a custom resource
	retained   bool // when it leaves its stack
	properties values.Tree
	evaluated  map[string]any
	identified string
}

type output struct {
	place
	value any
}

const (
	clusterKind       = "AWS::EKS::Cluster"
	legacyClusterKind = "Custom::AWSCDK-EKS-Cluster"
	nodegroupKind     = "AWS::EKS::Nodegroup"
	entryKind         = "AWS::EKS::AccessEntry"
	templateKind      = "AWS::EC2::LaunchTemplate"
	roleKind          = "AWS::IAM::Role"
	parameterKind     = "AWS::SSM::Parameter"
	logGroupKind      = "AWS::Logs::LogGroup"
	nestedStackKind   = "AWS::CloudFormation::Stack"
)

func newSet(stacks []assembly.Stack) *set {
	s := &set{byPath: map[string]*stack{}, byKind: map[string][]*resource{}}
	for _, read := range stacks {
		st := &stack{Stack: read, set: s, key: read.Path, byID: map[string]*resource{}, resolving: map[string]bool{}}
		declared := assembly.Object(read.Template["Resources"])
		for _, id := range check.SortedKeys(declared) {
			entry := assembly.Object(declared[id])
			r := &resource{place: place{st, id}, kind: textOf(entry["Type"]), properties: assembly.Object(entry["Properties"]), evaluated: map[string]any{}}
			if r.kind == legacyClusterKind {
				r.kind, r.legacy, r.properties = clusterKind, true, legacyClusterProperties(r.properties)
			}
			r.retained = strings.HasPrefix(textOf(entry["DeletionPolicy"]), "Retain")
			st.resources, st.byID[id], s.byKind[r.kind] = append(st.resources, r), r, append(s.byKind[r.kind], r)
		}
		s.stacks, s.byPath[st.Path] = append(s.stacks, st), st
	}
	return s
}

// legacyClusterProperties reads the custom resource of CDK's awseks as if it were a plain cluster.
func legacyClusterProperties(properties values.Tree) values.Tree {
	config := assembly.Object(properties["Config"])
	access, network := assembly.Object(config["accessConfig"]), assembly.Object(config["kubernetesNetworkConfig"])
	mode := access["authenticationMode"]
	if mode == nil {
		mode = "CONFIG_MAP"
	}
	var logTypes []any
	for _, setup := range listOf(assembly.Object(config["logging"])["clusterLogging"]) {
		if textOf(assembly.Object(setup)["enabled"]) == "true" {
			logTypes = append(logTypes, listOf(assembly.Object(setup)["types"])...)
		}
	}
	return values.Tree{
		"Name": config["name"], "Version": config["version"], "RoleArn": config["roleArn"],
		"BootstrapSelfManagedAddons": config["bootstrapSelfManagedAddons"],
		"Logging":                    values.Tree{"ClusterLogging": values.Tree{"EnabledTypes": logTypes}},
		"KubernetesNetworkConfig":    values.Tree{"IpFamily": network["ipFamily"], "ServiceIpv4Cidr": network["serviceIpv4Cidr"]},
		"AccessConfig": values.Tree{
			"AuthenticationMode":                      mode,
			"BootstrapClusterCreatorAdminPermissions": access["bootstrapClusterCreatorAdminPermissions"],
		},
	}
}

// pair links each stack with its other self: by path, or by name when only its construct id has changed.
func pair(before, after *set) {
	before.other, after.other = after, before
	link := func(old, updated *stack) {
		old.counterpart, updated.counterpart, updated.key = updated, old, old.key
		// A stack that gains an Env stays where it is.
		old.Account, old.Region = cmp.Or(old.Account, updated.Account), cmp.Or(old.Region, updated.Region)
		updated.Account, updated.Region = cmp.Or(updated.Account, old.Account), cmp.Or(updated.Region, old.Region)
	}
	for _, old := range before.stacks {
		if updated := after.byPath[old.Path]; updated != nil {
			link(old, updated)
		}
	}
	for _, old := range before.stacks { // a parent comes before its nested stacks
		if i := slices.IndexFunc(after.stacks, func(s *stack) bool { return old.counterpart == nil && s.counterpart == nil && old.isSameAs(s) }); i >= 0 {
			link(old, after.stacks[i])
		}
	}
	before.dropDisabled()
	after.dropDisabled()
	before.index()
	after.index()
}

func (s *stack) isSameAs(updated *stack) bool {
	if parent := s.parent(); parent != nil {
		return parent.counterpart != nil && parent.counterpart == updated.parent() && path.Base(s.Path) == path.Base(updated.Path)
	}
	return s.Name != "" && s.address() == updated.address()
}

func (s *stack) address() string { return path.Join(s.Account, s.Region, s.Name) }
func (s *stack) parent() *stack  { return s.set.byPath[s.Parent] }

// top is the stack that gets deployed.
func (s *stack) top() *stack {
	if parent := s.parent(); parent != nil && len(parent.Path) < len(s.Path) {
		return parent.top()
	}
	return s
}

func (s *set) index() {
	exports, parameters := map[string][]output{}, map[string][]*resource{}
	for _, st := range s.stacks {
		outputs := assembly.Object(st.Template["Outputs"])
		for _, id := range check.SortedKeys(outputs) {
			if o := assembly.Object(outputs[id]); o["Export"] != nil {
				name := textOf(st.evaluate(assembly.Object(o["Export"])["Name"]))
				exports[name] = append(exports[name], output{place{st, id}, o["Value"]})
			}
		}
	}
	for _, parameter := range s.byKind[parameterKind] {
		name := textOf(parameter.stack.evaluate(parameter.properties["Name"]))
		parameters[name] = append(parameters[name], parameter)
	}
	s.exports, s.parameters = exports, parameters
	for _, resources := range s.byKind { // what was evaluated for the names could not follow references yet
		for _, r := range resources {
			clear(r.evaluated)
			r.identified = ""
		}
	}
}

// counterpart returns the same resource on the other side, or nil.
func (r *resource) counterpart() *resource {
	if other := r.stack.counterpart; other != nil && other.byID[r.id] != nil && other.byID[r.id].kind == r.kind {
		return other.byID[r.id]
	}
	return nil
}

// nearest picks, from things of one name, the one that a stack means: in its environment, and closest in path.
// Stages often repeat a name in accounts that the templates do not state.
func nearest[T any](reader *stack, candidates []T, stackOf func(T) *stack) (best T, found bool) {
	longest := -1
	for _, candidate := range candidates {
		if owner := stackOf(candidate); reader.mayReach(owner) && sharedFolders(reader.Path, owner.Path) > longest {
			best, found, longest = candidate, true, sharedFolders(reader.Path, owner.Path)
		}
	}
	return best, found
}

func (s *stack) mayReach(other *stack) bool {
	differ := func(a, b string) bool { return a != "" && b != "" && a != b }
	return !differ(s.Account, other.Account) && !differ(s.Region, other.Region)
}

func sharedFolders(a, b string) (shared int) {
	as, bs := strings.Split(a, "/"), strings.Split(b, "/")
	for shared < min(len(as), len(bs)) && as[shared] == bs[shared] {
		shared++
	}
	return shared
}

func stackOfResource(r *resource) *stack { return r.stack }
func stackOfOutput(o output) *stack      { return o.stack }

// named returns the resource of a kind, as seen from a stack, for which name gives want.
func (s *set) named(reader *stack, kind, want string, name func(*resource) string) *resource {
	var matching []*resource
	for _, r := range s.byKind[kind] {
		if want != "" && name(r) == want {
			matching = append(matching, r)
		}
	}
	found, _ := nearest(reader, matching, stackOfResource)
	return found
}
