package karpenter

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/internal/check"
	releases "github.com/ekskit/ekskit/internal/karpenter"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/token"
	"github.com/ekskit/ekskit/internal/values"
)

// NodePool says which nodes Karpenter may launch, and when it may terminate them. "Rolls" means that Karpenter replaces
// the nodes as drifted, within Budgets.
type NodePool struct {
	// NodeClass is the name of the EC2NodeClass. Default: "default". Rolls.
	NodeClass string
	// Requirements narrows the choice of instances. Nodes are on-demand unless a requirement names
	// karpenter.sh/capacity-type, and of any architecture unless a requirement says otherwise. Default: none. Rolls the
	// nodes that no longer fit.
	Requirements []Requirement
	// Labels are applied to the nodes. Default: none. Rolls.
	Labels map[string]string
	// Taints are applied to the nodes. Default: none. Rolls.
	Taints []eks.Taint
	// Limits caps the pool's total resources, as in {"cpu": "1000"}. Default: no cap. In place.
	Limits map[string]string
	// Weight, from 1 to 100, makes Karpenter prefer this pool to pools with a lower weight. Default: none. In place.
	Weight int
	// ExpireAfter is a node's maximum lifetime, such as 720h, or Never. Default: Karpenter's. Rolls.
	ExpireAfter string
	// OnlyWhenEmpty keeps Karpenter from moving pods to save cost. Default: false. In place.
	OnlyWhenEmpty bool
	// ConsolidateAfter is how long a node must be unchanged before Karpenter terminates it, or Never. Default: 1m.
	// In place.
	ConsolidateAfter string
	// Budgets limits how many nodes are disrupted at once. Default: Karpenter's, 10%. In place.
	Budgets []Budget
	// Spec is YAML or JSON that is merged over the generated spec, unchecked, for settings that have no field here.
	// Default: none. Rolls if it changes the template.
	Spec string
}

// Requirement is a condition on a node's label.
type Requirement struct {
	// Key is a label such as karpenter.sh/capacity-type. Required. Rolls the nodes that no longer fit.
	Key string
	// Operator compares the label with Values. Default: In. Rolls the nodes that no longer fit.
	Operator Operator
	// Values has one whole number for Gt, Gte, Lt and Lte, and none for Exists and DoesNotExist. Required for the
	// others. Rolls the nodes that no longer fit.
	Values []string
	// MinValues, from 1 to 50, is how many different values must stay possible. Default: none. In place.
	MinValues int
}

// Operator compares a label with values.
type Operator string

// The operators of a Requirement.
const (
	In           Operator = "In"
	NotIn        Operator = "NotIn"
	Exists       Operator = "Exists"
	DoesNotExist Operator = "DoesNotExist"
	Gt           Operator = "Gt"
	Lt           Operator = "Lt"
	Gte          Operator = "Gte" // from Karpenter 1.9
	Lte          Operator = "Lte" // from Karpenter 1.9
)

// Budget is a limit on disruption.
type Budget struct {
	// Nodes is a number or a percentage, such as "0" or "20%". Required. In place.
	Nodes string
	// Schedule is when the budget begins, as a cron expression in UTC. It needs Duration. Default: always. In place.
	Schedule string
	// Duration is how long the budget then applies, in hours and minutes, such as 8h. Required with Schedule. In place.
	Duration string
}

func (p NodePool) nodeClass() string { return cmp.Or(p.NodeClass, "default") }

func (p NodePool) taints() (taints []kube.Taint) {
	for _, taint := range p.Taints {
		taints = append(taints, kube.Taint{Key: taint.Key, Value: taint.Value, Effect: string(taint.Effect)})
	}
	return taints
}

var (
	durationPattern       = regexp.MustCompile(`^((\d+[smh])+|Never)?$`)
	budgetNodesPattern    = regexp.MustCompile(`^((100|\d{1,2})%|\d+)$`)
	budgetDurationPattern = regexp.MustCompile(`^((\d+[hm]|\d+h\d+m)(0s)?)?$`)
	cronPattern           = regexp.MustCompile(`^(@(annually|yearly|monthly|weekly|daily|midnight|hourly)|\s*(\S+\s+){4}\S+\s*)?$`)
	// Karpenter or kubelet sets these itself.
	reservedLabels = []string{"karpenter.sh/nodepool", "kubernetes.io/hostname"}
)

func (p NodePool) check(l *check.List) {
	kube.CheckObjectName(l, "NodeClass", p.nodeClass())
	for i, requirement := range p.Requirements {
		requirement.check(l.In(check.Index("Requirements", i)))
	}
	for _, key := range check.SortedKeys(p.Labels) {
		if value := p.Labels[key]; !isName(key) || slices.Contains(reservedLabels, key) || token.Literal(value) != "" && !kube.IsLabelValue(value) {
			l.Report(check.LabelSyntax, check.Key("Labels", key), "Karpenter refuses this label. Use a Kubernetes label of your own.")
		}
	}
	kube.CheckTaints(l, "Taints", p.taints())
	for _, resource := range check.SortedKeys(p.Limits) {
		if amount := p.Limits[resource]; !isName(resource) || !kube.IsQuantity(amount) && !token.In(amount) {
			l.Report(check.NodePoolSetting, check.Key("Limits", resource), "%q is not an amount of a Kubernetes resource. Give a pair such as memory and 1000Gi.", amount)
		}
	}
	check.Between(l, "Weight", p.Weight, 1, 100)
	checkPattern(l, "ExpireAfter", p.ExpireAfter, durationPattern, "720h or Never")
	checkPattern(l, "ConsolidateAfter", p.ConsolidateAfter, durationPattern, "5m or Never")
	for i, budget := range p.Budgets {
		in := l.In(check.Index("Budgets", i))
		checkPattern(in, "Nodes", budget.Nodes, budgetNodesPattern, "3 or 20 with a percent sign")
		checkPattern(in, "Schedule", budget.Schedule, cronPattern, "0 9 * * mon-fri")
		checkPattern(in, "Duration", budget.Duration, budgetDurationPattern, "8h or 1h30m")
		if (budget.Schedule == "") != (budget.Duration == "") {
			in.Report(check.Required, "", "Schedule and Duration only work together. Give both or neither.")
		}
	}
	checkSpec(l, p.Spec)
}

func (p NodePool) checkRelease(l *check.List, version releases.Version) {
	for i, requirement := range p.Requirements {
		if operator := requirement.Operator; (operator == Gte || operator == Lte) && !version.AtLeast("1.9") {
			l.Report(check.NodePoolSetting, check.Index("Requirements", i), "Karpenter %s refuses the operator %s, which came with 1.9. Use Gt or Lt with the next number.", version, operator)
		}
	}
}

func isName(key string) bool { return kube.IsQualifiedName(key) || token.IsPlaceholder(key) }

func checkPattern(l *check.List, field, value string, pattern *regexp.Regexp, example string) {
	if !token.In(value) && !pattern.MatchString(value) {
		l.Report(check.NodePoolSetting, field, "Karpenter refuses %q. Write it like %s.", value, example)
	}
}

func (r Requirement) check(l *check.List) {
	if !isName(r.Key) || slices.Contains(reservedLabels, r.Key) {
		l.Report(check.LabelSyntax, "Key", "Karpenter refuses %q. Use a node label, such as kubernetes.io/arch.", r.Key)
	}
	check.OneOf(l, "Operator", r.Operator, In, NotIn, Exists, DoesNotExist, Gt, Gte, Lt, Lte)
	check.Between(l, "MinValues", r.MinValues, 1, 50)
	_, notNumber := strconv.ParseUint(strings.Join(r.Values, " "), 10, 63)
	switch operator := cmp.Or(r.Operator, In); {
	case slices.ContainsFunc(r.Values, token.IsPlaceholder): // one looked-up text may be split into several
	case slices.ContainsFunc(r.Values, token.IsList):
		l.Report(check.LiteralNeeded, "Values", "is a CDK list token. Give each value by itself.")
	case operator == In && len(r.Values) < max(r.MinValues, 1):
		l.Report(check.NodePoolSetting, "Values", "has %d values, and In needs at least %d. Add some.", len(r.Values), max(r.MinValues, 1))
	case slices.Contains([]Operator{Gt, Gte, Lt, Lte}, operator) && notNumber != nil && (len(r.Values) != 1 || !token.In(r.Values[0])):
		l.Report(check.NodePoolSetting, "Values", "%s compares with one whole number. Give exactly that.", operator)
	case (operator == Exists || operator == DoesNotExist) && len(r.Values) > 0:
		l.Report(check.SettingsDoubtful, "Values", "%s ignores values. Remove them, or use In.", operator)
	}
}

type nodePoolSpec struct {
	Template struct {
		Metadata struct {
			Labels map[string]string `json:"labels,omitempty"`
		} `json:"metadata,omitzero"`
		Spec struct {
			NodeClassRef map[string]string `json:"nodeClassRef"`
			Requirements []requirementSpec `json:"requirements"`
			Taints       []kube.Taint      `json:"taints,omitempty"`
			ExpireAfter  string            `json:"expireAfter,omitempty"`
		} `json:"spec"`
	} `json:"template"`
	Disruption struct {
		Policy  string       `json:"consolidationPolicy"`
		After   string       `json:"consolidateAfter"`
		Budgets []budgetSpec `json:"budgets,omitempty"`
	} `json:"disruption"`
	Limits map[string]string `json:"limits,omitempty"`
	Weight int               `json:"weight,omitempty"`
}

type requirementSpec struct {
	Key       string   `json:"key"`
	Operator  Operator `json:"operator"`
	Values    []string `json:"values,omitempty"`
	MinValues int      `json:"minValues,omitempty"`
}

type budgetSpec struct {
	Nodes    string `json:"nodes"`
	Schedule string `json:"schedule,omitempty"`
	Duration string `json:"duration,omitempty"`
}

const capacityType = "karpenter.sh/capacity-type"

func (p NodePool) manifest(name string) manifest {
	spec := nodePoolSpec{Limits: p.Limits, Weight: p.Weight}
	spec.Template.Metadata.Labels = p.Labels
	node := &spec.Template.Spec
	node.NodeClassRef = map[string]string{"group": nodeClassGroup, "kind": nodeClassKind, "name": p.nodeClass()}
	node.Taints, node.ExpireAfter, node.Requirements = p.taints(), p.ExpireAfter, []requirementSpec{}
	for _, requirement := range p.Requirements {
		requirement.Operator = cmp.Or(requirement.Operator, In)
		node.Requirements = append(node.Requirements, requirementSpec(requirement))
	}
	// Left alone, Karpenter would prefer Spot.
	if p.Labels[capacityType] == "" && !slices.ContainsFunc(p.Requirements, func(r Requirement) bool { return r.Key == capacityType }) {
		node.Requirements = append(node.Requirements, requirementSpec{Key: capacityType, Operator: In, Values: []string{"on-demand"}})
	}
	disruption := &spec.Disruption
	disruption.Policy, disruption.After = "WhenEmptyOrUnderutilized", cmp.Or(p.ConsolidateAfter, "1m")
	for _, budget := range p.Budgets {
		disruption.Budgets = append(disruption.Budgets, budgetSpec(budget))
	}
	if p.OnlyWhenEmpty {
		disruption.Policy = "WhenEmpty"
	}
	m := newManifest("karpenter.sh/v1", "NodePool", name, values.Of(spec), readSpec(p.Spec))
	m.nodeClass = p.nodeClass()
	return m
}
