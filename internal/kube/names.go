package kube

import (
	"regexp"
	"strings"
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

// IsNamespace reports whether name suits a namespace.
func IsNamespace(name string) bool { return dnsLabel.MatchString(name) }
