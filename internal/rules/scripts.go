package rules

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/osfamily"
)

var _ = nodeRules.Add(check.Nodes.Warning("script-bootstraps", "A script that seems to run the bootstrap or start kubelet"), func(r check.Reporter, n node) {
	report := func(i int, lines []string, command *regexp.Regexp, why string) {
		if at := slices.IndexFunc(lines, command.MatchString); at >= 0 {
			r.Report(check.Index("Scripts", i), "%.80q: %s", lines[at], why)
		}
	}
	for i, script := range n.Scripts {
		lines, by := osfamily.CommandLines(script), n.Plan.Bootstrapper
		// A user who writes the bootstrap must call the script, on every OS that has one.
		if n.Family.CallsBootstrap != nil && (by != osfamily.ByUser || n.Family == osfamily.AL2023) {
			report(i, lines, n.Family.CallsBootstrap, n.Family.BootstrapAdvice)
		}
		if by == osfamily.ByEKS || by == osfamily.ByKarpenter {
			report(i, lines, osfamily.StartsKubelet, "the bootstrap starts kubelet after your scripts, and starting it earlier breaks that. Remove the line if it runs at first boot, and give kubelet's settings where the OS takes them.")
		}
	}
})

var _ = nodeRules.Add(check.Nodes.Warning("script-format", "A NodeConfig, TOML, a Jinja template, `#include` or a script for another OS where a script is expected"), func(r check.Reporter, n node) {
	for i, script := range n.Scripts {
		switch field := check.Index("Scripts", i); {
		case n.Family == osfamily.Bottlerocket:
		case n.Family == osfamily.Windows:
			if osfamily.LooksLikeLinux.MatchString(strings.TrimPrefix(strings.TrimSpace(script), "<powershell>")) {
				r.Report(field, "looks like a script for Linux, but runs as PowerShell. Choose a Linux OS, or rewrite it.")
			}
		case osfamily.LooksLikeNodeConfig.MatchString(script):
			r.Report(field, "looks like a NodeConfig, but runs under bash. Give it to AL2023 as NodeConfig, or as a MIME part of the type application/node.eks.aws.")
		case osfamily.LooksLikeOtherCloudInit.MatchString(script) && !n.Origin.Raw:
			r.Report(field, "looks like a format of cloud-init that Scripts does not take, and is not read as one. Write a shell script or #cloud-config, or use a launch template of your own.")
		case osfamily.LooksLikePowerShell.MatchString(script):
			r.Report(field, "looks like a script for Windows, but runs under bash. Choose a Windows OS, or rewrite it.")
		case osfamily.LooksLikeTOML.MatchString(script):
			r.Report(field, "looks like settings for Bottlerocket, but runs under bash. Choose Bottlerocket, which on a nodegroup takes them as BottlerocketSettings.")
		}
	}
})
