// Package controller has what Karpenter and Cluster Autoscaler share: an IAM identity and Helm values.
package controller

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/iamdoc"
	"github.com/ekskit/ekskit/internal/text"
	"github.com/ekskit/ekskit/internal/token"
	"github.com/ekskit/ekskit/internal/values"
	"github.com/ekskit/ekskit/internal/yamldoc"
)

// Namespace is where the controllers run by default.
const Namespace = "kube-system"

// Name joins a prefix and a cluster's name into a name of at most limit characters that no other cluster gets.
func Name(prefix, cluster string, limit int) string {
	name := prefix + "-" + cluster
	if len(name) > limit {
		return text.Cut(name, limit-9) + "-" + text.Hash(name)
	}
	return name
}

// NewIdentity makes a controller's role. Under IRSA it also returns the service account's annotations, for which
// the role gets a name that is known at synthesis.
func NewIdentity(site cdkapp.Site, cluster eks.ICluster, p eks.PodIdentityProps) (*eks.PodIdentity, map[string]string) {
	if !p.IRSA && p.OIDCProviderArn == "" {
		return eks.NewPodIdentity(site.Construct, "Controller", cluster, &p), nil
	}
	p.RoleName = cmp.Or(p.RoleName, Name(p.ServiceAccount, cluster.Name(), 64))
	identity := eks.NewPodIdentity(site.Construct, "Controller", cluster, &p)
	provider, _ := iamdoc.ParseARN(p.OIDCProviderArn)
	role := iamdoc.ARN{
		Partition: cmp.Or(token.Literal(provider.Partition), site.Stack.Partition(), site.Partition()),
		Account:   cmp.Or(token.Literal(provider.Account), site.Stack.Account, *awscdk.Aws_ACCOUNT_ID()),
		Service:   "iam", Resource: "role/" + p.RoleName,
	}
	return identity, map[string]string{"eks.amazonaws.com/role-arn": role.String()}
}

// ServiceAccount is how both charts take their service account.
type ServiceAccount struct {
	Name        string            `json:"name"`
	Annotations map[string]string `json:"annotations,omitempty"`
}

// CheckValues reads the user's Helm values. reserved lists the paths that tie the chart to its AWS resources.
func CheckValues(l *check.List, source string, reserved []string) values.Tree {
	tree := values.Check(l, "ExtraHelmValues", source, yamldoc.Helm)
	for _, path := range reserved {
		if section := dropNullAbove(tree, path); section != "" {
			l.Report(check.ValueNullIgnored, "ExtraHelmValues", "%s is null or empty, which would delete %s, so it is ignored. Remove it, or set single values under it to null.", section, path)
		}
	}
	return tree
}

// WarnOfReplaced names the reserved values for which the user gives something else than the construct does.
func WarnOfReplaced(site cdkapp.Site, overrides values.Tree, own map[string]string) {
	site.Check(func(l *check.List) {
		for _, path := range check.SortedKeys(own) {
			given, set := values.Get(overrides, path)
			text := fmt.Sprint(given)
			if values.IsNull(given) {
				text = ""
			}
			if set && (text == "" && own[path] != "" || cdkapp.Differ(text, own[path])) {
				l.Report(check.ValueReserved, "ExtraHelmValues", "%s is %q, and the controller's AWS resources are made for %q. Remove it, unless you provide those yourself.", path, text, own[path])
			}
		}
	})
}

// dropNullAbove removes a null that stands for a section around a dotted path, and returns the section's own path.
func dropNullAbove(tree values.Tree, path string) string {
	keys := strings.Split(path, ".")
	for i, key := range keys[:len(keys)-1] {
		if value, given := tree[key]; given && values.IsNull(value) {
			delete(tree, key)
			return strings.Join(keys[:i+1], ".")
		}
		tree, _ = tree[key].(values.Tree)
	}
	return ""
}

// ForGitOps returns YAML for use outside CloudFormation, where a token would be garbage.
func ForGitOps(site cdkapp.Site, trees ...values.Tree) string {
	yaml := values.YAML(trees...)
	site.Check(func(l *check.List) {
		for line := range strings.Lines(yaml) {
			if token.In(line) && !token.IsPlaceholder(line) {
				l.Report(check.LiteralNeeded, "", "%q is only known at deploy time, so it cannot leave CloudFormation. Give literals, and give the stack an Env.", token.Strip(strings.TrimSpace(line)))
			}
		}
	})
	return yaml
}
