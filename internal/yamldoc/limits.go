package yamldoc

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// meter walks documents as their readers will, through aliases and merge keys, so that those need no limits of their
// own. It stops at the first limit, which bounds its own cost.
type meter struct {
	limits        limits
	values, bytes int
}

func (m *meter) add(node *yaml.Node, depth int) *Problem {
	line := node.Line
	if node.Alias != nil {
		node = node.Alias
	}
	m.values, m.bytes = m.values+1, m.bytes+len(node.Value)+len(foreignTag(node))
	switch {
	case depth > m.limits.depth:
		return problemf(line, Invalid, "the text is nested over %d levels deep, or an alias is inside its own anchor. Flatten it.", m.limits.depth)
	case m.values > m.limits.values || m.bytes > maxExpandedBytes:
		return problemf(line, Invalid, "the text is too large once its aliases are written out: the limits are %d keys and values, and %d MB. Shorten it, or use fewer aliases.",
			m.limits.values, maxExpandedBytes>>20)
	}
	for _, child := range node.Content {
		if problem := m.add(child, depth+1); problem != nil {
			return problem
		}
	}
	return nil
}

// estimateValues counts keys and values by their punctuation. The parser cannot be stopped half way, and takes some
// 200 bytes for each.
func estimateValues(source string) (count int) {
	inBraces := false
	for line := range strings.Lines(source) {
		if strings.HasPrefix(strings.TrimLeft(line, " "), "#") {
			continue
		}
		for i := range len(line) {
			spaceFollows := i+1 == len(line) || line[i+1] <= ' '
			quotePrecedes := i > 0 && (line[i-1] == '"' || line[i-1] == '\'')
			switch c := line[i]; {
			case c == '{' || c == '[':
				count, inBraces = count+1, c == '{'
			case c == '}' || c == ']':
				inBraces = false
			case c == ',' && inBraces, !inBraces && (c == ':' && (spaceFollows || quotePrecedes) || c == '?' && spaceFollows):
				count += 2
			case c == ',', c == '-' && spaceFollows:
				count++
			}
		}
	}
	return count
}
