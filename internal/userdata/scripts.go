package userdata

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/ekskit/ekskit/internal/check"
)

// Where a command begins: at the start of a line or after an operator.
const commandStart = `(^|[;&|(]\s*)((sudo|exec|bash|sh)\s+)*`

var (
	callsBootstrapScript = regexp.MustCompile(commandStart + `/etc/eks/bootstrap\.sh\b`)
	startsKubelet        = regexp.MustCompile(commandStart + `((/usr/bin/)?nodeadm\s+init\b|systemctl\s+(re)?start\s+kubelet\b)`)
	mimeHeader           = regexp.MustCompile(`(?i)^(MIME-Version|Content-Type):`)
)

// scriptParts gives each script the content type that its first line calls for.
func scriptParts(l *check.List, in Input) []part {
	if in.Join == nil {
		checkScripts(l, in.Scripts, startsKubelet, "EKS starts kubelet after your scripts, and starting it earlier breaks that. Remove the line if it runs at first boot, and use Kubelet for settings.")
	}
	parts := make([]part, len(in.Scripts))
	for i, script := range in.Scripts {
		// A raw Go string often opens with a line break, and only the very first line names the interpreter.
		switch opening := strings.TrimLeftFunc(script, unicode.IsSpace); {
		case mimeHeader.MatchString(opening):
			l.Report(check.UserDataSyntax, check.Index("Scripts", i), "is already a MIME document, which cannot be wrapped again. Pass its parts as Scripts and NodeConfig.")
		case strings.HasPrefix(opening, "#cloud-config"):
			parts[i] = part{"text/cloud-config", opening}
		case strings.HasPrefix(opening, "#cloud-boothook"):
			parts[i] = part{"text/cloud-boothook", opening}
		case strings.HasPrefix(opening, "#!"):
			parts[i] = part{shellScript, opening}
		default:
			parts[i] = part{shellScript, "#!/bin/bash\n" + script}
		}
		if mistaken := slices.IndexFunc(otherFormats, func(f format) bool { return f.pattern.MatchString(script) }); mistaken >= 0 {
			l.Report(check.ScriptFormat, check.Index("Scripts", i), "looks like %s. %s", otherFormats[mistaken].name, otherFormats[mistaken].fix)
		}
	}
	return parts
}

// A format is text that people put among their scripts, and that would run as something else.
type format struct {
	pattern   *regexp.Regexp
	name, fix string
}

var otherFormats = []format{
	{
		regexp.MustCompile(`\A(\s*(#[^!].*|---)?\n)*\s*(\{\s*)?"?(apiVersion"?:\s*["']?node\.eks\.aws/|kind"?:\s*["']?NodeConfig\b)`),
		"a NodeConfig, but runs under bash", "Move it to NodeConfig.",
	},
	{
		regexp.MustCompile(`(?i)\A\s*(##\s*template:\s*jinja|#(include(-once)?|part-handler|cloud-config-(archive|jsonp))\s*(\n|\z))`),
		"a format of cloud-init that Scripts does not take, and is not read as one", "Write a shell script or #cloud-config, or use a launch template of your own.",
	},
	{
		regexp.MustCompile(`\A\s*((?i)<(powershell|script)>|(Write|Set|Get|New|Invoke|Install|Start)-[A-Z][A-Za-z]+\s|\$[A-Za-z]+ = )`),
		"a script for Windows, but runs under bash", "Set OS to a Windows one, or rewrite it.",
	},
	{
		regexp.MustCompile(`\A(\s*(#[^!].*)?\n)*\s*\[settings[.\]]`),
		"settings for Bottlerocket, but runs under bash", "Set OS to eks.Bottlerocket, and move it to BottlerocketSettings.",
	},
}

// checkScripts warns of the scripts in which a pattern matches a line that seems to run.
func checkScripts(l *check.List, scripts []string, pattern *regexp.Regexp, why string) {
	for i, script := range scripts {
		lines := commandLines(script)
		if at := slices.IndexFunc(lines, pattern.MatchString); at >= 0 {
			l.Report(check.ScriptBootstraps, check.Index("Scripts", i), "%.80q: %s", lines[at], why)
		}
	}
}

var (
	hereDocument = regexp.MustCompile(`(?:^|[^<])<<-?\s*\\?["']?([A-Za-z_][\w-]*)`)
	feedsAShell  = regexp.MustCompile(commandStart + `(ba)?sh\b[^>]*$`)
	topLevelKey  = regexp.MustCompile(`^[a-z_]+:`)
	quotedText   = regexp.MustCompile(`\b(echo|printf)\s+(-\w+\s+)*('[^']*'|"[^"]*")`)
)

// commandLines leaves out comments, and the text that a script writes into files.
func commandLines(script string) (lines []string) {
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
