package kube

import (
	"regexp"
	"strings"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/token"
)

var (
	eksName      = regexp.MustCompile(`^[0-9A-Za-z][0-9A-Za-z_-]*$`)
	namePart     = regexp.MustCompile(`^[0-9A-Za-z]([0-9A-Za-z_.-]{0,61}[0-9A-Za-z])?$`)
	dnsLabel     = regexp.MustCompile(`^[0-9a-z]([0-9a-z-]{0,61}[0-9a-z])?$`)
	dnsSubdomain = regexp.MustCompile(`^[0-9a-z]([0-9a-z-]*[0-9a-z])?(\.[0-9a-z]([0-9a-z-]*[0-9a-z])?)*$`)
	quantity     = regexp.MustCompile(`^(\d+(\.\d*)?|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?$`)
)

// IsEKSName reports whether name suits a cluster or nodegroup.
func IsEKSName(name string, limit int) bool { return len(name) <= limit && eksName.MatchString(name) }

// IsQualifiedName reports whether key has the form [prefix/]name.
func IsQualifiedName(key string) bool {
	prefix, name, found := strings.Cut(key, "/")
	if !found {
		return namePart.MatchString(key)
	}
	return IsSubdomain(prefix) && namePart.MatchString(name)
}

// IsLabelValue reports whether value is a label value other than the empty one.
func IsLabelValue(value string) bool { return namePart.MatchString(value) }

// IsSubdomain reports whether name suits most Kubernetes objects.
func IsSubdomain(name string) bool { return len(name) <= 253 && dnsSubdomain.MatchString(name) }

// IsQuantity reports whether s is an amount of a resource, such as 100Gi or 250m.
func IsQuantity(s string) bool { return quantity.MatchString(s) }

// CheckNamespace refuses what cannot name a namespace.
func CheckNamespace(l *check.List, field, name string) {
	if !token.In(name) && !dnsLabel.MatchString(name) {
		l.Report(check.KubernetesName, field, "%q is not a namespace name. Use 1 to 63 lower-case letters, digits and inner hyphens.", name)
	}
}

// CheckObjectName refuses what cannot name a service account or another ordinary object.
func CheckObjectName(l *check.List, field, name string) {
	if !token.In(name) && !IsSubdomain(name) {
		l.Report(check.KubernetesName, field, "%q is not a Kubernetes name. Use 1 to 253 lower-case letters, digits, and inner hyphens and dots.", name)
	}
}
