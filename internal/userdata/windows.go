package userdata

import (
	"regexp"
	"strings"

	"github.com/ekskit/ekskit/internal/ami"
	"github.com/ekskit/ekskit/internal/check"
)

var (
	callsWindowsBootstrap = regexp.MustCompile(`(?i)Start-EKSBootstrap`)
	powershellBlock       = regexp.MustCompile(`(?is)^\s*<powershell>\n?(.*)</powershell>\s*$`)
	powershellTag         = regexp.MustCompile(`(?i)</?powershell>`)
	linuxScript           = regexp.MustCompile(`^\s*(#!.*\b(ba)?sh\b|#cloud-)`)
	// PowerShell also ends a quoted string at a curly quote.
	powershellQuote = regexp.MustCompile(`['‘’‚‛]`)
)

func renderWindows(l *check.List, in Input) string {
	checkScripts(l, in.Scripts, callsWindowsBootstrap, "the bootstrap script already runs after your scripts. Remove the line.")
	refuseKubelet(l, ami.Windows, in)
	var body strings.Builder
	for i, script := range in.Scripts {
		if match := powershellBlock.FindStringSubmatch(script); match != nil {
			script = match[1]
		}
		if linuxScript.MatchString(script) {
			l.Report(check.ScriptFormat, check.Index("Scripts", i), "looks like a script for Linux, but runs as PowerShell. Choose a Linux OS, or rewrite it.")
		}
		if powershellTag.MatchString(script) {
			l.Report(check.UserDataSyntax, check.Index("Scripts", i), "holds a <powershell> tag, which would end the user data early. Pass each block as a script of its own.")
		}
		body.WriteString(strings.TrimSuffix(script, "\n") + "\n")
	}
	if in.Join != nil {
		body.WriteString(windowsBootstrap(l, in))
	}
	if body.Len() == 0 {
		return ""
	}
	return "<powershell>\n" + body.String() + "</powershell>\n"
}

func windowsBootstrap(l *check.List, in Input) string {
	join := in.Join
	command := `& "$env:ProgramFiles\Amazon\EKS\Start-EKSBootstrap.ps1"`
	for _, parameter := range [][2]string{
		{"EKSClusterName", join.Name},
		{"APIServerEndpoint", join.Endpoint},
		{"Base64ClusterCA", join.CertificateAuthority},
		{"ServiceCIDR", join.ServiceCIDR},
		{"DNSClusterIP", join.DNSAddress},
		{"KubeletExtraArgs", allFlags(l, in)},
	} {
		if parameter[1] != "" {
			command += " `\n  -" + parameter[0] + " '" + powershellQuote.ReplaceAllString(parameter[1], "$0$0") + "'"
		}
	}
	if powershellTag.MatchString(command) {
		l.Report(check.UserDataSyntax, "Kubelet.Flags", "holds a <powershell> tag, which would end the user data early. Remove it.")
	}
	return command + "\n"
}
