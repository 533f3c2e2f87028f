// Package kube holds the rules of Kubernetes and EKS for versions, names, labels and taints.
package kube

import (
	"regexp"
	"strconv"

	"github.com/ekskit/ekskit/internal/check"
)

// Minor is the 35 of Kubernetes 1.35. Zero means unknown.
type Minor int

const (
	// OldestSupported is the oldest version that is still in extended support.
	OldestSupported Minor = 32
	// OldestStandard is the oldest version that costs no extended support fee.
	OldestStandard Minor = 35
	// Newest is the newest version that this release knows.
	Newest Minor = 37
	// MaxSkew is how many minors nodes may lag behind the control plane.
	MaxSkew Minor = 3
)

var versionPattern = regexp.MustCompile(`^1\.([1-9]\d{0,2})$`)

// ParseMinor reads a version such as 1.35. It returns zero for anything else.
func ParseMinor(version string) Minor {
	match := versionPattern.FindStringSubmatch(version)
	if match == nil {
		return 0
	}
	minor, _ := strconv.Atoi(match[1]) // the pattern admits only digits
	return Minor(minor)
}

func (m Minor) String() string { return "1." + strconv.Itoa(int(m)) }

// CheckVersion is ParseMinor with an error for what it cannot read.
func CheckVersion(l *check.List, field, version string) Minor {
	minor := ParseMinor(version)
	switch {
	case version == "":
		l.Report(check.Required, field, "is missing. Name the Kubernetes version, such as %q.", OldestStandard)
	case !check.Literal(l, field, version):
	case minor == 0:
		l.Report(check.VersionFormat, field, "%q is not a Kubernetes version as EKS writes it. Give major and minor only, such as %q.", version, OldestStandard)
	}
	return minor
}
