package userdata

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/token"
	"github.com/ekskit/ekskit/internal/values"
	"github.com/ekskit/ekskit/internal/yamldoc"
)

var shellLike = regexp.MustCompile(`^\s*#!|(?m)^\s*(sudo |set -|source |export |echo |yum |dnf |systemctl |/etc/eks/bootstrap\.sh)`)

// CheckNodeConfig checks the user's own NodeConfig, which nodeadm gets as it is.
func CheckNodeConfig(l *check.List, field, source string) {
	config := values.ReadPassedOn(source, yamldoc.Nodeadm)
	refusal := nodeadmRefusal(config, source)
	switch {
	case refusal == "":
		config.Warn(l, field)
		for _, doubt := range nodeConfigDoubts(config, source) {
			l.Report(check.SettingsDoubtful, field, "%s", doubt)
		}
	case token.In(source): // what is missing may come at deploy time
		l.Report(check.SettingsDoubtful, field, "%s", refusal)
	default:
		l.Report(check.UserDataSyntax, field, "%s", refusal)
	}
}

func nodeadmRefusal(config values.Reading, source string) string {
	header := fmt.Sprintf("Begin it with the lines apiVersion: %s and kind: %s, and put the settings under spec.", nodeConfigVersion, nodeConfigKind)
	_, specIsMap := config.Tree["spec"].(values.Tree)
	switch recognised := config.Tree["apiVersion"] == nodeConfigVersion && config.Tree["kind"] == nodeConfigKind; {
	case recognised && (specIsMap || config.Tree["spec"] == nil):
		return ""
	case recognised:
		return "its spec is not a map, which nodeadm needs. Indent the settings under spec, each as key: value."
	case mimeHeader.MatchString(strings.TrimSpace(source)):
		return "is a whole MIME document. Give only its NodeConfig part here, and put its commands in Scripts."
	case shellLike.MatchString(source) && !strings.Contains(source, nodeConfigVersion) || strings.HasPrefix(source, "#!"):
		return "is a shell script, but AL2023 has no bootstrap.sh and takes only a NodeConfig in YAML here. Put commands in Scripts, and kubelet's settings in a NodeConfig."
	case config.Tree == nil:
		return config.Err().Error()
	}
	for _, key := range []string{"apiVersion", "kind"} {
		if why := check.Unexpanded(fmt.Sprint(config.Tree[key])); why != "" {
			return why
		}
	}
	return "nodeadm does not take it for a NodeConfig. " + header
}

// nodeConfigDoubts returns what keeps a node from joining, or has no effect, but lets a stack with no nodes deploy.
func nodeConfigDoubts(config values.Reading, source string) (doubts []string) {
	if err := config.Err(); err != nil {
		doubts = append(doubts, err.Error())
	}
	if strings.HasPrefix(strings.TrimSpace(source), "{") && !token.In(source) && !json.Valid([]byte(source)) {
		doubts = append(doubts, "begins with {, so nodeadm reads it as JSON, which it is not. Write strict JSON, or YAML without the outer braces.")
	}
	if config.Tree["spec"] == nil {
		doubts = append(doubts, "has no spec, so it sets nothing. Put the settings under spec.")
	}
	for _, path := range nodeConfigTexts {
		if at, value := findNonText(config.Tree, strings.Split(path, ".")); value != nil {
			doubts = append(doubts, fmt.Sprintf("nodeadm reads %.120s as %v, and stops because it needs text there. Put the value in quotes.", at[1:], value))
		}
	}
	return doubts
}

// nodeConfigTexts has the text fields in which people write something that YAML takes for a number or a boolean.
var nodeConfigTexts = []string{"spec.cluster.name", "spec.cluster.id", "spec.kubelet.maxPodsExpression", "spec.instance.environment.*.*"}

// findNonText returns the first number or boolean at a path, in which * is any key.
func findNonText(value any, path []string) (at string, found any) {
	switch value := value.(type) {
	case values.Tree:
		for _, key := range check.SortedKeys(value) {
			if len(path) > 0 && (path[0] == "*" || path[0] == key) {
				if at, found = findNonText(value[key], path[1:]); found != nil {
					return "." + key + at, found
				}
			}
		}
	case bool, int, uint64, float64:
		if len(path) == 0 {
			return "", value
		}
	}
	return "", nil
}
