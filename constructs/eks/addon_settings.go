package eks

import (
	"encoding/json"
	"regexp"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/token"
	"github.com/ekskit/ekskit/internal/values"
	"github.com/ekskit/ekskit/internal/yamldoc"
)

var addonVersionPattern = regexp.MustCompile(`^v\d+\.\d+\.\d+-[0-9A-Za-z]+(\.[0-9A-Za-z]+)+$`)

func checkAddonSettings(l *check.List, version, configuration string) {
	if token.Literal(version) != "" && !addonVersionPattern.MatchString(version) {
		l.Report(check.AddonVersion, "Version", "%q is not an add-on version. Give a whole one, such as v1.12.4-eksbuild.1, from `aws eks describe-addon-versions`.", version)
	}
	values.CheckAddon(l, "Configuration", configuration)
}

func withWindowsIPAM(configuration string) (string, error) {
	settings := values.Read(configuration, yamldoc.EKS)
	if err := settings.Err(); err != nil {
		return "", err
	}
	settings.Tree["enableWindowsIpam"] = "true"
	merged, err := json.Marshal(settings.Tree)
	return string(merged), err
}
