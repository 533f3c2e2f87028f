// Package kube holds what Kubernetes and EKS define: versions, names, labels, taints and kubelet's settings.
package kube

import (
	"regexp"
	"strconv"
)

// Minor is the 35 of Kubernetes 1.35. Zero means unknown.
type Minor int

// MaxSkew is how many minors nodes may lag behind the control plane.
const MaxSkew Minor = 3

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
