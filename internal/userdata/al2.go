package userdata

import (
	"strings"

	"github.com/ekskit/ekskit/internal/ami"
	"github.com/ekskit/ekskit/internal/check"
)

func renderAL2(l *check.List, in Input) string {
	checkScripts(l, in.Scripts, callsBootstrapScript, "bootstrap.sh already runs after your scripts. Remove the line.")
	refuseKubelet(l, ami.AL2, in)
	parts := scriptParts(l, in)
	if in.Join != nil {
		parts = append(parts, part{shellScript, al2Bootstrap(l, in)})
	}
	return multipartDocument(parts, in.Base64)
}

func al2Bootstrap(l *check.List, in Input) string {
	join := in.Join
	command := "/etc/eks/bootstrap.sh " + shellQuoted(join.Name)
	option := func(name, value string) {
		if value != "" {
			command += " \\\n  " + name + " " + shellQuoted(value)
		}
	}
	option("--apiserver-endpoint", join.Endpoint)
	option("--b64-cluster-ca", join.CertificateAuthority)
	option("--dns-cluster-ip", join.DNSAddress)
	if join.IPv6 {
		option("--ip-family", "ipv6")
		option("--service-ipv6-cidr", join.ServiceCIDR)
	}
	if in.Kubelet.MaxPods != 0 {
		option("--use-max-pods", "false")
	}
	option("--kubelet-extra-args", allFlags(l, in))
	return "#!/bin/bash\nset -o errexit\n" + command + "\n"
}

func shellQuoted(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }
