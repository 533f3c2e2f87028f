package osfamily

import (
	"strings"
	"unicode/utf8"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/text"
	"github.com/ekskit/ekskit/internal/token"
)

// UserData is a whole document that the user wrote, for a launch template or a Karpenter class.
type UserData struct {
	Origin       check.Origin
	Text         string
	Bootstrapper Bootstrapper
	family       *Family
}

// Bootstrapper is who writes the part of the user data that joins the node to its cluster.
type Bootstrapper int

// The bootstrappers.
const (
	ByEKS Bootstrapper = iota
	ByLibrary
	ByKarpenter
	ByUser
)

// Read returns the settings in user data. It reports text that the family does not take.
func (f *Family) Read(l *check.List, data UserData) []Settings {
	data.family, data.Text = f, text.Clean(data.Text)
	if strings.TrimSpace(token.Strip(data.Text)) == "" || !utf8.ValidString(data.Text) { // it may be compressed
		return nil
	}
	l = l.From(data.Origin)
	if size := len(token.Strip(data.Text)); size > ec2Limit || data.Bootstrapper != ByUser {
		if checkSize(l, size); size > ec2Limit*4 {
			return nil
		}
	}
	return f.read(l, data)
}

// IsBlank reports whether the user data has no more than comments, such as the #! line that CDK writes by itself.
func (d UserData) IsBlank() bool {
	return !token.In(d.Text) && strings.Join(CommandLines(powershellTag.ReplaceAllString(d.Text, "")), "") == ""
}

func (d UserData) scripts(scripts ...string) []Settings {
	return withFlags(Settings{Origin: d.Origin, Scripts: scripts, Family: d.family})
}

// GuessFamily returns the family for which user data was written. It is for an image about which nothing is known.
func GuessFamily(data string) *Family {
	switch {
	case strings.Contains(data, nodeConfigVersion):
		return AL2023
	case LooksLikeTOML.MatchString(data):
		return Bottlerocket
	case powershellTag.MatchString(data):
		return Windows
	default:
		return AL2
	}
}
