package iamdoc

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/token"
)

var policyDoubtful = check.IAM.Warning("policy-doubtful", "Policy variables without `Version` 2012-10-17, a malformed action name, or a condition with an empty list")

var (
	sidPattern    = regexp.MustCompile(`^[0-9A-Za-z]*$`)
	actionPattern = regexp.MustCompile(`^(\*|[0-9A-Za-z-]+:[0-9A-Za-z*?_-]+)$`)
)

// firstVersion is what IAM assumes for a policy that names none. It has no variables.
const firstVersion = "2008-10-17"

// verify applies the rules that the grammar cannot, and fills in a missing version so that nothing changes.
func (d *Document) verify() error {
	if len(d.Statement) == 0 {
		return errors.New("the policy has no statement. Add one, or remove the policy")
	}
	sids := map[string]bool{}
	for i, s := range d.Statement {
		err := s.verify()
		if err == nil && s.Sid != "" && sids[s.Sid] {
			err = fmt.Errorf("the Sid %.80q is used twice. Rename one", s.Sid)
		}
		if err != nil {
			return fmt.Errorf("statement %d: %w", i+1, err)
		}
		sids[s.Sid] = true
	}
	switch {
	case d.Version == "" && slices.ContainsFunc(d.Statement, Statement.hasVariable):
		d.Version = firstVersion
	case d.Version == "":
		d.Version = Version
	case d.Version != Version && d.Version != firstVersion:
		return refuse(d.Version, "%.80q is not a version of the policy language. Write %q", d.Version, Version)
	}
	return nil
}

func (s Statement) hasVariable() bool {
	return slices.ContainsFunc(s.Texts(), func(text string) bool { return strings.Contains(token.Strip(text), "${") })
}

// refuse names a variable in the value, which is then the real cause.
func refuse(value, format string, args ...any) error {
	if why := check.Unexpanded(value); why != "" {
		return errors.New(why)
	}
	return fmt.Errorf(format, args...)
}

func (s Statement) verify() error {
	switch {
	case s.Effect != "Allow" && s.Effect != "Deny":
		return refuse(s.Effect, `the Effect is %.80q. Write "Allow" or "Deny"`, s.Effect)
	case (s.Action == nil) == (s.NotAction == nil):
		return errors.New("give exactly one of Action and NotAction")
	case (s.Resource == nil) == (s.NotResource == nil):
		return errors.New("give exactly one of Resource and NotResource")
	case !token.In(s.Sid) && !sidPattern.MatchString(s.Sid):
		return refuse(s.Sid, "IAM refuses the Sid %.80q. Use only letters and digits", s.Sid)
	}
	for _, action := range slices.Concat(s.Action, s.NotAction) {
		if action != "*" && !token.In(action) && !strings.Contains(action, ":") {
			return refuse(action, "%.80q is not an action. Write service:Name, such as s3:GetObject", action)
		}
	}
	for _, resource := range slices.Concat(s.Resource, s.NotResource) {
		if resource != "*" && !strings.HasPrefix(resource, "arn:") && !token.In(resource) {
			return refuse(resource, "%.80q is not a resource. Write an ARN or *", resource)
		}
		if before, _, found := strings.Cut(resource, "${AWS::"); found && !token.In(before) && strings.Count(before, ":") < 5 {
			// IAM takes a variable only after an ARN's fifth colon.
			return refuse(resource[len(before):], "%.120q holds a CloudFormation variable. Write the value", resource)
		}
	}
	for _, operator := range check.SortedKeys(s.Condition) {
		if token.In(operator) || slices.ContainsFunc(check.SortedKeys(s.Condition[operator]), token.In) {
			return errors.New("a condition key holds a CDK token, and CloudFormation cannot compute keys. Use a literal, or pass a CDK statement with awscdk.CfnJson")
		}
	}
	return nil
}

// warn reports what IAM may take, but not as it was meant. It names each variable once.
func (d Document) warn(l *check.List, field string) {
	const most = 10
	said := map[string]bool{}
	isNews := func(cause string) bool {
		if cause == "" || said[cause] || len(said) == most {
			return false
		}
		said[cause] = true
		return true
	}
	for i, s := range d.Statement {
		actions := slices.Concat(s.Action, s.NotAction)
		for _, text := range slices.Concat(actions, s.Texts()) {
			if why := check.Unexpanded(text); isNews(why) {
				l.Report(check.NotExpanded, field, "statement %d: %s", i+1, why)
			}
		}
		for _, doubt := range s.doubts(d.Version) {
			if isNews(doubt) {
				l.Report(policyDoubtful, field, "statement %d: %s", i+1, doubt)
			}
		}
	}
}

func (s Statement) doubts(version string) (doubts []string) {
	if version == firstVersion && s.hasVariable() {
		doubts = append(doubts, fmt.Sprintf(`without "Version": %q, IAM reads ${...} as plain text. Set that version.`, Version))
	}
	for _, action := range slices.Concat(s.Action, s.NotAction) {
		if !token.In(action) && !actionPattern.MatchString(action) && check.Unexpanded(action) == "" {
			doubts = append(doubts, fmt.Sprintf("%.80q is unlike any action, so IAM refuses it or it matches nothing. Write service:Name, such as s3:GetObject.", action))
		}
	}
	for _, operator := range check.SortedKeys(s.Condition) {
		for _, key := range check.SortedKeys(s.Condition[operator]) {
			if len(s.Condition[operator][key]) == 0 {
				doubts = append(doubts, fmt.Sprintf("the condition on %.80q has an empty list, which no value matches. Give it a value or remove it.", key))
			}
		}
	}
	return doubts
}

// Texts returns the resources, condition keys and condition values: the places for variables and tokens.
func (s Statement) Texts() []string {
	texts := slices.Concat(s.Resource, s.NotResource)
	for _, operator := range check.SortedKeys(s.Condition) {
		for _, key := range check.SortedKeys(s.Condition[operator]) {
			texts = append(append(texts, key), s.Condition[operator][key]...)
		}
	}
	return texts
}
