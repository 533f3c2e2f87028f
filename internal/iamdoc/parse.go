package iamdoc

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/text"
	"github.com/ekskit/ekskit/internal/token"
)

// MaxText is far above any policy that IAM accepts, however it is indented.
const MaxText = 1 << 20

// Parse reads an identity policy: a whole document, one statement, or a list of statements.
// It refuses whatever it could only keep by changing the meaning.
func Parse(policy string) (Document, error) {
	if len(policy) > MaxText {
		return Document{}, fmt.Errorf("the text has %d bytes, and nothing over 1 MB can be an IAM policy. Check that this is the right file", len(policy))
	}
	policy = text.Clean(policy)
	if err := checkSyntax(policy); err != nil {
		return Document{}, err
	}
	p := parser{source: policy, decoder: json.NewDecoder(strings.NewReader(policy))}
	p.decoder.UseNumber()
	doc, err := p.top()
	if err != nil {
		return Document{}, fmt.Errorf("line %d: %w", lineAt(policy, p.decoder.InputOffset()), err)
	}
	return doc, doc.verify()
}

// Check is Parse with findings, warnings among them. It reports whether the policy can be used.
func Check(l *check.List, field, policy string) (Document, bool) {
	document, err := Parse(policy)
	if err != nil {
		l.Report(check.PolicySyntax, field, "%s.", strings.TrimSuffix(err.Error(), "."))
		return document, false
	}
	document.warn(l, field)
	return document, true
}

var (
	// These find what stands outside JSON's strings.
	jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	bareTag    = regexp.MustCompile(`![A-Z]\w+`)
	yamlKey    = regexp.MustCompile(`^[-\s]*[A-Z]\w+:\s`)
)

func checkSyntax(policy string) error {
	if strings.TrimSpace(policy) == "" {
		return errors.New("the text is empty. Give the policy's JSON")
	}
	if !utf8.ValidString(policy) {
		return errors.New("the text is not UTF-8. Save it as UTF-8")
	}
	syntax, failed := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(policy), new(json.RawMessage)))
	if !failed {
		return nil
	}
	fix := "Give plain JSON, with no comments or trailing commas"
	bare := jsonString.ReplaceAllString(policy, `""`)
	switch unexpanded := cmp.Or(check.Unexpanded(bareTag.FindString(bare)), check.Unexpanded(bare)); {
	case strings.Contains(syntax.Error(), "exceeded max depth"):
		return errors.New("the text is nested far deeper than any IAM policy. Check that this is the right file")
	case strings.HasPrefix(policy, "arn:"):
		fix = "An ARN belongs in ManagedPolicies"
	case token.Only(policy):
		return errors.New("the whole text is a CDK token, so it cannot be read at synthesis. Give the JSON itself, with tokens only inside its strings")
	case token.In(bare):
		fix = "A CDK token can only stand inside a string: put it in quotes"
	case yamlKey.MatchString(policy):
		fix = strings.TrimSpace("This is YAML: give the policy as JSON. " + unexpanded)
	case unexpanded != "":
		fix = unexpanded
	case strings.ContainsAny(policy, "“”\u00a0"):
		fix = "Replace its curly quotes and no-break spaces with plain ones"
	}
	return fmt.Errorf("line %d: %w. %s", lineAt(policy, syntax.Offset), syntax, fix)
}

func lineAt(source string, offset int64) int {
	return 1 + strings.Count(source[:min(int(offset), len(source))], "\n")
}

// parser follows the policy grammar token by token. Unmarshalling would drop the first of two equal keys,
// and with it perhaps a condition.
type parser struct {
	source  string
	decoder *json.Decoder
}

func (p *parser) peek() byte {
	rest := strings.TrimLeft(p.source[p.decoder.InputOffset():], " \t\r\n:,")
	if rest == "" {
		return 0
	}
	return rest[0]
}

func (p *parser) top() (Document, error) {
	var doc Document
	if p.peek() == '[' {
		doc.Version = Version
		return doc, p.statements(&doc)
	}
	var bare Statement
	var isDocument, isStatement bool
	err := p.object("a policy", func(key string) (err error) {
		switch key {
		case "Version":
			doc.Version, err = p.text(key)
		case "Id":
			doc.ID, err = p.text(key)
		case "Statement":
			err = p.statements(&doc)
		default:
			isStatement = true
			return p.statementField(&bare, key)
		}
		isDocument = true
		return err
	})
	switch {
	case err == nil && isDocument && isStatement:
		err = errors.New("the fields of a statement stand beside Version or Statement. Move them into the Statement list")
	case isStatement:
		doc = New(bare)
	}
	return doc, err
}

func (p *parser) statements(doc *Document) error {
	return p.oneOrMany(func() error {
		var statement Statement
		err := p.object("a statement", func(key string) error { return p.statementField(&statement, key) })
		doc.Statement = append(doc.Statement, statement)
		return err
	})
}

func (p *parser) statementField(s *Statement, key string) (err error) {
	switch key {
	case "Sid":
		s.Sid, err = p.text(key)
	case "Effect":
		s.Effect, err = p.text(key)
	case "Action":
		s.Action, err = p.values(key)
	case "NotAction":
		s.NotAction, err = p.values(key)
	case "Resource":
		s.Resource, err = p.values(key)
	case "NotResource":
		s.NotResource, err = p.values(key)
	case "Condition":
		s.Condition, err = p.condition()
	case "Principal", "NotPrincipal":
		err = fmt.Errorf("%s belongs in a trust or resource policy, not in a role's own. Remove it", key)
	default:
		if check.IsFunctionKey(key) {
			return errors.New(check.Function(key))
		}
		err = fmt.Errorf("%.80q is not a policy element here. A statement takes Sid, Effect, Action, NotAction, Resource, NotResource and Condition, in this letter case", key)
	}
	return err
}

func (p *parser) condition() (Condition, error) {
	condition := Condition{}
	err := p.object("Condition", func(operator string) error {
		condition[operator] = map[string]Values{}
		return p.object(operator, func(key string) (err error) {
			condition[operator][key], err = p.conditionValues(key)
			return err
		})
	})
	if len(condition) == 0 {
		return nil, err
	}
	return condition, err
}

// conditionValues takes an empty list, which IAM is not known to refuse here.
func (p *parser) conditionValues(key string) (Values, error) {
	values := Values{}
	err := p.oneOrMany(func() error {
		value, err := p.scalar(key)
		values = append(values, value)
		return err
	})
	return slices.Clip(values), err
}

func (p *parser) object(what string, field func(key string) error) error {
	if p.peek() != '{' {
		return fmt.Errorf("%.80s must be a JSON object. Put it in braces", what)
	}
	seen := map[string]bool{}
	return p.enclosed(func() error {
		key, err := p.text("a key")
		switch {
		case err != nil:
			return err
		case seen[key]:
			return fmt.Errorf("%.80q appears twice in %.80s, so one would be lost. Merge them", key, what)
		}
		seen[key] = true
		return field(key)
	})
}

func (p *parser) oneOrMany(element func() error) error {
	if p.peek() != '[' {
		return element()
	}
	return p.enclosed(element)
}

// enclosed reads an opening bracket, the elements, and the closing one.
func (p *parser) enclosed(element func() error) error {
	if _, err := p.decoder.Token(); err != nil {
		return err
	}
	for p.decoder.More() {
		if err := element(); err != nil {
			return err
		}
	}
	_, err := p.decoder.Token()
	return err
}

func (p *parser) values(what string) (Values, error) {
	var values Values
	err := p.oneOrMany(func() error {
		value, err := p.text(what)
		values = append(values, value)
		return err
	})
	if err == nil && len(values) == 0 {
		err = fmt.Errorf("%.80s is an empty list. Give it a value or remove it", what)
	}
	return slices.Clip(values), err
}

func (p *parser) text(what string) (string, error) {
	if !strings.ContainsRune(`"{[`, rune(p.peek())) {
		return "", fmt.Errorf("%.80s takes text. Put the value in quotes", what)
	}
	return p.scalar(what)
}

// scalar keeps numbers and booleans as text, which IAM reads alike and JavaScript cannot round.
func (p *parser) scalar(what string) (string, error) {
	next, err := p.decoder.Token()
	switch value := next.(type) {
	case string:
		return value, nil
	case json.Number:
		return value.String(), nil
	case bool:
		return strconv.FormatBool(value), nil
	}
	if next == json.Delim('{') {
		if key, _ := p.decoder.Token(); check.IsFunctionKey(fmt.Sprint(key)) {
			return "", errors.New(check.Function(fmt.Sprint(key)))
		}
	}
	if err == nil {
		err = fmt.Errorf("%.80s takes text or a list of texts, with nothing null or nested. For a deploy-time value, put a CDK token in the text", what)
	}
	return "", err
}
