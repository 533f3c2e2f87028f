package pins

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/ekskit/ekskit/internal/text"
)

// node is a JSON value with its key and line. Unlike a map, it keeps a key that stands twice.
type node struct {
	key  string
	line int
	// value is the opening delimiter of an object or a list.
	value   json.Token
	members []node
}

var mergeMarker = regexp.MustCompile(`(?m)^(<{7}|={7}|>{7}|\|{7})`)

func parseJSON(source string) (node, error) {
	p := parser{source: source, decoder: json.NewDecoder(strings.NewReader(source))}
	if marker := mergeMarker.FindStringIndex(source); marker != nil {
		return node{}, node{line: p.lineAt(marker[0])}.errorf("a merge left its conflict markers here. Keep the newer version of each pin, remove the markers, and %s.", runAgain)
	}
	if syntax, isBroken := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(source), new(json.RawMessage))); isBroken {
		return node{}, p.explain(syntax)
	}
	return p.value(""), nil
}

// explain has words of its own for what editing by hand leaves.
func (p *parser) explain(syntax *json.SyntaxError) error {
	at := int(syntax.Offset) - 1
	switch before := strings.TrimRight(p.source[:at], " \t\n"); {
	case p.source[at] == '}' && strings.HasSuffix(before, ","):
		return node{line: p.lineAt(len(before))}.errorf("a comma follows the last entry, which JSON does not allow. Remove the comma.")
	case p.source[at] == '/' || p.source[at] == '#':
		return node{line: p.lineAt(at)}.errorf("JSON has no comments. Remove this one.")
	}
	return node{line: p.lineAt(at)}.errorf("this is not JSON: %v. Correct it, or restore the file from version control.", syntax)
}

// parser walks valid JSON.
type parser struct {
	source  string
	decoder *json.Decoder
	// newlines is how many there are before the offset counted.
	newlines, counted int
}

// lineAt takes offsets in rising order.
func (p *parser) lineAt(offset int) int {
	p.newlines, p.counted = p.newlines+strings.Count(p.source[p.counted:offset], "\n"), offset
	return p.newlines + 1
}

func (p *parser) next() json.Token {
	token, _ := p.decoder.Token() // only a number too large fails, and nil is refused wherever it stands
	return token
}

func (p *parser) value(key string) node {
	n := node{key: key, value: p.next()}
	n.line = p.lineAt(int(p.decoder.InputOffset()))
	if _, opens := n.value.(json.Delim); !opens {
		return n
	}
	for p.decoder.More() {
		name := ""
		if n.isObject() {
			name, _ = p.next().(string)
		}
		n.members = append(n.members, p.value(name))
	}
	p.next()
	return n
}

func (n node) isObject() bool { return n.value == json.Delim('{') }

// each visits the members of an object, up to the first error.
func (n node) each(visit func(node) error) error {
	if !n.isObject() {
		return n.errorf("the value of %.120q is not an object. Delete it and %s.", n.key, runAgain)
	}
	lines := map[string]int{}
	for _, member := range n.members {
		if first, seen := lines[member.key]; seen {
			return member.errorf("%.120q is already on line %d, perhaps from a merge. Keep one of the two.", member.key, first)
		}
		lines[member.key] = member.line
		if err := visit(member); err != nil {
			return err
		}
	}
	return nil
}

func (n node) unknown(known ...string) error {
	return n.errorf("the key %.80q is unknown. %s", n.key, text.Suggest(n.key, known, "Remove it: the keys here are "+strings.Join(known, " and ")+"."))
}

func (n node) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %s", n.line, fmt.Sprintf(format, args...))
}
