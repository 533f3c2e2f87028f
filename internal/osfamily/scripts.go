package osfamily

import (
	"errors"
	"io"
	"regexp"
	"strings"
	"unicode"

	"github.com/ekskit/ekskit/internal/check"
)

// Where a command begins: at the start of a line or after an operator.
const commandStart = `(^|[;&|(]\s*)((sudo|exec|bash|sh)\s+)*`

var (
	callsBootstrapScript = regexp.MustCompile(commandStart + `/etc/eks/bootstrap\.sh\b`)
	// StartsKubelet matches a command that starts kubelet on Amazon Linux.
	StartsKubelet = regexp.MustCompile(commandStart + `((/usr/bin/)?nodeadm\s+init\b|systemctl\s+(re)?start\s+kubelet\b)`)
	mimeHeader    = regexp.MustCompile(`(?i)^(MIME-Version|Content-Type):`)
)

// scriptParts gives each script the content type that its first line calls for.
func scriptParts(l *check.List, in Input) []part {
	parts := make([]part, len(in.Scripts))
	for i, script := range in.Scripts {
		// A raw Go string often opens with a line break, and only the very first line names the interpreter.
		switch opening := strings.TrimLeftFunc(script, unicode.IsSpace); {
		case mimeHeader.MatchString(opening):
			l.Report(userDataSyntax, check.Index("Scripts", i), "is already a MIME document, which cannot be wrapped again. Pass its parts as Scripts and NodeConfig.")
		case strings.HasPrefix(opening, "#cloud-config"):
			parts[i] = part{"text/cloud-config", opening}
		case strings.HasPrefix(opening, "#cloud-boothook"):
			parts[i] = part{"text/cloud-boothook", opening}
		case strings.HasPrefix(opening, "#!"):
			parts[i] = part{shellScript, opening}
		default:
			parts[i] = part{shellScript, "#!/bin/bash\n" + script}
		}
	}
	return parts
}

var (
	hereDocument = regexp.MustCompile(`(?:^|[^<])<<-?\s*\\?["']?([A-Za-z_][\w-]*)`)
	feedsAShell  = regexp.MustCompile(commandStart + `(ba)?sh\b[^>]*$`)
	topLevelKey  = regexp.MustCompile(`^[a-z_]+:`)
	quotedText   = regexp.MustCompile(`\b(echo|printf)\s+(-\w+\s+)*('[^']*'|"[^"]*")`)
)

// CommandLines leaves out comments, and the text that a script writes into files.
func CommandLines(script string) (lines []string) {
	isCloudConfig := strings.HasPrefix(strings.TrimSpace(script), "#cloud-config")
	end, inFiles := "", false
	for raw := range strings.Lines(quotedText.ReplaceAllString(script, "$1")) {
		line := strings.TrimSpace(raw)
		if isCloudConfig && topLevelKey.MatchString(raw) {
			inFiles = strings.HasPrefix(raw, "write_files:")
		}
		switch {
		case end != "" && line == end:
			end = ""
		case end != "" || inFiles || strings.HasPrefix(line, "#"):
		default:
			lines = append(lines, line)
			if match := hereDocument.FindStringSubmatch(line); match != nil && !feedsAShell.MatchString(line) {
				end = match[1]
			}
		}
	}
	return lines
}

var bootstrapsCluster = regexp.MustCompile(`(?m)(?:/etc/eks/bootstrap\.sh|-EKSClusterName)[ \t]+["']?([A-Za-z0-9][\w-]*)["']?(?:[ \t;]|$)`)

// clusterInScript returns the name that a script passes to one of EKS's bootstrap scripts, if it is written out.
func clusterInScript(script string) string {
	for _, line := range CommandLines(script) {
		isCall := callsBootstrapScript.MatchString(line) || strings.Contains(line, "-EKSClusterName")
		if match := bootstrapsCluster.FindStringSubmatch(line); isCall && match != nil {
			return match[1]
		}
	}
	return ""
}

// These match text of each format, wherever it was put.
var (
	LooksLikeNodeConfig = regexp.MustCompile(`\A(\s*(#[^!].*|---)?\n)*\s*(\{\s*)?"?(apiVersion"?:\s*["']?node\.eks\.aws/|kind"?:\s*["']?NodeConfig\b)`)
	LooksLikePowerShell = regexp.MustCompile(`\A\s*((?i)<(powershell|script)>|(Write|Set|Get|New|Invoke|Install|Start)-[A-Z][A-Za-z]+\s|\$[A-Za-z]+ = )`)
	LooksLikeTOML       = regexp.MustCompile(`\A(\s*(#[^!].*)?\n)*\s*\[settings[.\]]`)
	LooksLikeLinux      = regexp.MustCompile(`^\s*(#!.*\b(ba)?sh\b|#cloud-|(?i:MIME-Version:))`)
	// LooksLikeOtherCloudInit matches the formats of cloud-init other than a script, #cloud-config and #cloud-boothook.
	LooksLikeOtherCloudInit = regexp.MustCompile(`(?i)\A\s*(##\s*template:\s*jinja|#(include(-once)?|part-handler|cloud-config-(archive|jsonp))\s*(\n|\z))`)
)

// readAmazonLinux takes a MIME document apart. readBare reads any other text.
func readAmazonLinux(l *check.List, data UserData, readNodeConfig, readBare func(string) []Settings) (all []Settings) {
	if !mimeHeader.MatchString(strings.TrimSpace(data.Text)) {
		if data.Bootstrapper == ByEKS {
			l.Report(userDataSyntax, "", "is not a MIME multipart document, which EKS needs on Amazon Linux to add its bootstrap, so the nodegroup fails. Wrap it in awsec2.NewMultipartUserData, or use Scripts with a generated template.")
			return nil
		}
		return readBare(data.Text)
	}
	parts, err := readMultipart(data.Text)
	// Karpenter accepts a last boundary that lacks its closing dashes.
	if err != nil && (len(parts) == 0 || data.Bootstrapper == ByKarpenter && !errors.Is(err, io.EOF)) {
		l.Report(userDataSyntax, "", "begins like a MIME multipart document, but its parts cannot be read. Check the boundary, the empty line after each header, and the closing boundary that ends in --.")
	}
	for _, p := range parts {
		switch p.contentType {
		case nodeConfigType:
			all = append(all, readNodeConfig(p.body)...)
		case shellScript, "text/cloud-config", "text/cloud-boothook":
			all = append(all, data.scripts(p.body)...)
		}
	}
	return all
}
